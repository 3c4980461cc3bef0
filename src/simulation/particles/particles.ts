// Many runs of one model that are advanced in turn and copied, as a particle filter needs. Linking is slow, and
// generated code is fastest with one instance, so particles take turns in one linked program wherever they can.
import type { Dynamics, Linked } from "../../compiler/program.ts";
import type { Origin } from "../../formats/states/checkpoint.ts";
import { type Diagnostic, RunError } from "../../model/errors.ts";
import type { Random } from "../../random/random.ts";
import { Memory } from "../../runtime/memory.ts";
import { snap } from "../../runtime/scheduling/instants.ts";
import type { Scheduler } from "../../runtime/scheduling/scheduler.ts";
import type { Codes, Store } from "../../runtime/store.ts";
import { type Column, isEqual } from "../../runtime/structures/arrays.ts";
import { RunHost } from "../host.ts";
import { atTime, beginRow, brokenInvariant, type DeltaOrigins } from "../observing.ts";
import type { Prepared } from "../prepare.ts";
import { BUDGET, runInit, schedulerFor } from "../starting.ts";
import { newStore } from "../states/states.ts";
import { warningsOf } from "../statistics.ts";
import { originOf, Streams } from "../streams.ts";
import { bytesOf, constantsOf, type SavedState, StateLayout } from "./layout.ts";

/** The memory that a particle takes, and the part of that which is on the JavaScript heap. */
export interface Footprint {
  readonly bytes: number;
  readonly onHeap: number;
}

/** A run that is paused. */
export class Particle {
  /** -1 until its clocks are started. */
  time = -1;
  stopped = false;
  deltas: DeltaOrigins | undefined;

  constructor(
    readonly shared: SharedProgram,
    readonly codes: Codes,
    /** Out of date while the particle is its program's resident. */
    readonly saved: SavedState,
  ) {}

  get linked(): LinkedProgram {
    return this.shared.linked;
  }
}

/** The program in which some particles take turns. If one breaks it, it is linked anew to the world of `origin`. */
interface SharedProgram {
  linked: LinkedProgram;
  readonly origin: Origin;
}

class LinkedProgram {
  readonly memory: Memory;
  readonly streams: Streams;
  readonly host: RunHost;
  readonly program: Dynamics & Linked;
  readonly layout: StateLayout;
  readonly constants: Column[];
  /** The particle whose state is in the memory. */
  resident: Particle | undefined;
  scheduler: Scheduler | undefined;
  /** Set while it runs, so a failure leaves it set: its scratch space may be half used. */
  broken = false;

  constructor(prepared: Prepared, store: Store, maxEvents: number) {
    const { dynamics, plan } = prepared.compiled;
    this.streams = new Streams(originOf(0, 1), prepared.model);
    this.host = new RunHost(prepared, store, this.streams);
    this.memory = new Memory(dynamics.shape, store);
    this.layout = layoutOf(prepared, this.memory, this.host, this.streams);
    this.constants = constantsOf(store, plan.dynamics.tables);
    this.program = dynamics.link(this.memory, this.host);
    const { host } = this;
    host.program = this.program;
    host.maxEvents = maxEvents;
    host.deltas = new Float64Array(this.program.deltas.length);
    host.afterTurn = () => {
      host.committed("round");
      this.scheduler?.exhaust();
    };
  }

  serves(store: Store): boolean {
    const { tables } = this.host.prepared.compiled.plan.dynamics;
    return constantsOf(store, tables).every((array, i) => isEqual(array, this.constants[i]));
  }

  /** Puts the state of `parent` in the memory, where it is from now on that of `child`. */
  admit(parent: Particle, child: Particle): void {
    const { resident, layout } = this;
    if (resident && resident !== child) layout.save(resident.saved);
    if (resident !== parent && layout.load(parent.saved)) this.program.rebind();
    this.resident = child;
    this.memory.store.codes = parent.codes;
    this.host.stopped = parent.stopped;
  }
}

const layoutOf = ({ compiled }: Prepared, memory: Memory, { tally, held }: RunHost, { order }: Streams) =>
  new StateLayout(memory, compiled.plan.dynamics.tables, [tally, held, order]);

/** One population at a time: `begin` ends the particles of the one before. */
export class Particles {
  /** For each form of the model, the program that was linked last, which the next world is tried in. */
  private readonly programs = new WeakMap<Prepared["compiled"], LinkedProgram>();
  private readonly spare: SavedState[] = [];

  constructor(private readonly maxEvents = Infinity) {}

  /**
   * `count` worlds as `init` leaves them, or just one if it draws nothing. With `onFailure`, a world that fails by
   * chance is left out.
   */
  begin(prepared: Prepared, count: number, random: Random, onFailure?: (error: RunError) => void): Particle[] {
    let linked = this.programs.get(prepared.compiled);
    if (linked?.broken) linked = undefined;
    if (linked) {
      linked.resident = undefined;
      linked.host.prepared = prepared;
    }
    const worlds: Particle[] = [];
    let shared: SharedProgram | undefined;
    for (let k = 0, differs = true; differs && k < count; k++) {
      const origin = originOf(random.word() >>> 0, random.word() >>> 0);
      const streams = new Streams(origin, prepared.model);
      const store = newStore(prepared.model, prepared.compiled.strings);
      const host = new RunHost(prepared, store, streams);
      const before = streams.random.state.slice();
      try {
        runInit(prepared, store, host);
      } catch (error) {
        if (!onFailure || !(error instanceof RunError) || isEqual(before, streams.random.state)) throw error;
        onFailure(error);
        continue;
      }
      differs = !isEqual(before, streams.random.state) || hasFixedOrder(prepared);
      if (!linked?.serves(store)) linked = new LinkedProgram(prepared, store, this.maxEvents);
      this.programs.set(prepared.compiled, linked);
      if (shared?.linked !== linked) shared = { linked, origin };
      const world = this.blank(shared, store.codes);
      const memory = new Memory(prepared.compiled.dynamics.shape, store);
      layoutOf(prepared, memory, new RunHost(prepared, store, streams), streams).save(world.saved);
      worlds.push(world);
    }
    return worlds;
  }

  /** Runs a particle on to `time`. Its draws come from a stream that is seeded from `random`. */
  advance(particle: Particle, time: number, random: Random): Particle {
    return this.run(particle, particle, time, random);
  }

  /** The same for a copy, whose future is independent of the parent's: its pending delays are drawn again. */
  advanceCopy(parent: Particle, time: number, random: Random): Particle {
    return this.run(parent, this.blank(parent.shared, parent.codes), time, random);
  }

  /** Some observables of the particle that was advanced last, as codes. NaN is a missing value. */
  measure({ linked, time }: Particle, observables: readonly number[], into: Float64Array | number[]): void {
    const { program } = linked;
    linked.broken = true;
    atTime(program, time, () => {
      for (let i = 0; i < observables.length; i++) into[i] = program.observables[observables[i]]() ?? Number.NaN;
    });
    linked.broken = false;
  }

  /** Takes back a particle that is no longer needed, for the sake of its arrays. */
  release(particle: Particle): void {
    if (particle.linked.resident === particle) particle.linked.resident = undefined;
    this.spare.push(particle.saved);
  }

  /** The memory that the particle which was advanced last takes, with its program's if it shares none. */
  footprint({ linked }: Particle, sharesProgram: boolean): Footprint {
    const saved: SavedState = [];
    linked.layout.save(saved);
    // A program has a working copy, what it has made of the constants, and closures about as large as their text.
    const held = sharesProgram ? saved : [saved, saved, linked.constants, linked.constants];
    const closures = sharesProgram ? 0 : linked.host.prepared.compiled.dynamics.source.length;
    return { bytes: bytesOf(held, true) + closures, onHeap: bytesOf(held, false) + closures };
  }

  /** Those of the run of the particle that was advanced last. */
  warnings({ linked: { host } }: Particle): Diagnostic[] {
    return warningsOf(host.prepared, host);
  }

  private blank(shared: SharedProgram, codes: Codes): Particle {
    return new Particle(shared, codes, this.spare.pop() ?? []);
  }

  private relink(shared: SharedProgram): void {
    const { prepared } = shared.linked.host;
    const store = newStore(prepared.model, prepared.compiled.strings);
    runInit(prepared, store, new RunHost(prepared, store, new Streams(shared.origin, prepared.model)));
    shared.linked = new LinkedProgram(prepared, store, this.maxEvents);
    this.programs.set(prepared.compiled, shared.linked);
  }

  private run(parent: Particle, child: Particle, time: number, random: Random): Particle {
    if (parent.linked.broken) this.relink(parent.shared);
    const { linked } = parent;
    const { program, host } = linked;
    const { model } = host.prepared;
    linked.admit(parent, child);
    linked.broken = true;
    linked.streams.branch(random);
    const begun = parent.time >= 0;
    const past = !begun ? -1 : model.schedule.update === "events" ? parent.time : program.now();
    const scheduler = schedulerFor(model, program, host, past);
    linked.scheduler = scheduler;
    let { deltas } = parent;
    if (!begun) {
      program.start();
      while (scheduler.advance(0, BUDGET));
      deltas = atTime(program, 0, () => beginRow(program, host, undefined));
    } else if (child !== parent && !parent.stopped) program.redraw(parent.time);
    const limit = snap(time);
    while (scheduler.advance(limit, BUDGET));
    child.stopped = host.stopped;
    child.time = host.stopped ? program.now() : limit;
    child.deltas = atTime(program, child.time, () => {
      const origins = beginRow(program, host, deltas);
      const broken = brokenInvariant(model, program, child.time);
      if (broken) throw broken;
      return origins;
    });
    linked.broken = false;
    return child;
  }
}

/** Whether each run has an order of agents of its own. */
const hasFixedOrder = ({ model: { schedule } }: Prepared) =>
  [schedule, ...schedule.phases].some(({ update }) => update === "fixed_random");
