// One run of a prepared model. Looking at it, and stopping to look, never change where it goes.

import type { Value } from "../algebra/csets/schema.ts";
import type { Clock, Dynamics } from "../compiler/program.ts";
import { placeOf } from "../compiler/tally.ts";
import { type Checkpoint, type Origin, type Portable, writeCheckpoint } from "../formats/states/checkpoint.ts";
import { type Diagnostic, InputError, RunError } from "../model/errors.ts";
import type { State } from "../model/state.ts";
import { hasSteppedFlows } from "../model/timers.ts";
import { VERSION } from "../model/version.ts";
import { Memory } from "../runtime/memory.ts";
import { multiplesBy } from "../runtime/scheduling/calendar.ts";
import { readable, snap } from "../runtime/scheduling/instants.ts";
import type { Scheduler } from "../runtime/scheduling/scheduler.ts";
import type { Store } from "../runtime/store.ts";
import {
  deltaColumns,
  giveRecord,
  lastMultiple,
  startWithClocks,
  takeClocks,
  takeRecord,
} from "./checkpoints/hand-over.ts";
import { type Raw, restoreRaw, saveRaw } from "./checkpoints/raw.ts";
import { scheduleTexts } from "./checkpoints/schedule-texts.ts";
import { portableState, storedObjects } from "./checkpoints/stored-objects.ts";
import { RunHost, type Step, type Turn } from "./host.ts";
import { eventsOf, type LoggedEvent } from "./log.ts";
import { atTime, beginRow, brokenInvariant, type DeltaOrigins } from "./observing.ts";
import type { Prepared } from "./prepare.ts";
import { link, type ProgramCache } from "./reuse/programs.ts";
import { BUDGET, runInit, schedulerFor } from "./starting.ts";
import { type InitialState, newStore, stateOf, storeOf } from "./states/states.ts";
import { type RunStats, statsOf, warningsOf } from "./statistics.ts";
import { originOf, Streams } from "./streams.ts";

export type { LoggedEvent, RunStats, Step };

export interface RunOptions {
  readonly seed: number;
  /** From 1. */
  readonly run?: number;
  readonly maxEvents?: number;
  /** Starts from the same world, and then draws independently. Checkpoints do not record this. */
  readonly twin?: boolean;
  /** A state to start from, in place of the `init` blocks. */
  readonly state?: InitialState;
  /** Lets the run take over the program of the last one that was given this cache, which must have ended. */
  readonly cache?: ProgramCache;
  /** These two need a model prepared with `log`. They are called when the step has been committed. */
  readonly onEvent?: (event: LoggedEvent) => void;
  readonly onStep?: (step: Step) => void;
  /** With `log`, under a stepped regime: at the start of each pass, when a turn comes to a rule, and when rates compete. */
  readonly onTurn?: (turn: Turn) => void;
}

export interface Row {
  readonly time: number;
  /** One for each observable; undefined where it is missing. */
  readonly values: readonly (Value | undefined)[];
}

export interface Profile {
  readonly looks: number;
  readonly rules: readonly { readonly name: string; readonly seconds: number; readonly matches: number | undefined }[];
}

export class Run {
  readonly prepared: Prepared;
  readonly origin: Origin;
  /** All that is due before this time has happened. */
  time = 0;
  private readonly host: RunHost;
  private readonly streams: Streams;
  private readonly memory: Memory;
  private readonly program: Dynamics;
  private readonly scheduler: Scheduler;
  private ended: RunStats["ended"];
  /** The time of the last row, and the value then of all that a `delta` reads. */
  private sampled = -1;
  private before: DeltaOrigins | undefined;
  /** `before` at the last multiple of `sample`: an extra row at `until` must leave no trace in a checkpoint. */
  private regular: DeltaOrigins | undefined;
  private steps: Step[] | undefined;

  /** `from` is for `resume`, which sees to it that a checkpoint fits. */
  constructor(prepared: Prepared, options: RunOptions, from?: Omit<Checkpoint<Raw>, "release">) {
    const { seed, run = 1, maxEvents, onEvent, onStep, onTurn } = options;
    const { portable, raw } = from ?? {};
    const { model, compiled } = prepared;
    const state = portable && !raw ? portableState(model.schema, portable) : options.state;
    this.prepared = prepared;
    this.origin = portable?.origin ?? originOf(seed, run);
    const cache = from ? undefined : options.cache;
    const streams = new Streams(this.origin, model, cache?.random);
    this.streams = streams;
    const store = state ? storeOf(model, compiled.strings, state) : newStore(model, compiled.strings);
    const first = new RunHost(prepared, store, streams);
    first.maxEvents = maxEvents ?? Infinity;
    const report = (step: Step) => {
      if (onEvent) for (const event of eventsOf(model, step)) onEvent(event);
    };
    if (!state && !from) runInit(prepared, store, first, (block) => report({ time: 0, kind: "block", block }));
    streams.begin(options.twin);
    const memory = raw ? restoreRaw(raw, prepared, store, first, streams) : new Memory(compiled.dynamics.shape, store);
    const linkage = cache ? cache.link(memory, first) : link(memory, first);
    const { host } = linkage;
    this.host = host;
    this.memory = linkage.memory;
    this.program = linkage.program;
    // V8 puts a function that is assigned straight to a property among the old objects, where it would keep each
    // run of an ensemble alive until a full collection.
    const stepped = (step: Step) => {
      report(step);
      onStep?.(step);
      this.steps?.push(step);
    };
    const afterTurn = () => {
      host.committed("round");
      this.scheduler.exhaust();
    };
    host.onTurn = onTurn;
    host.onStep = stepped;
    host.afterTurn = afterTurn;
    host.program = this.program;
    host.deltas = new Float64Array(this.program.deltas.length);
    this.scheduler = schedulerFor(model, this.program, host, portable?.past ?? -1);
    if (!portable) this.program.start();
    else if (!raw) startWithClocks(model, this.program, host, portable);
    if (portable) this.takeUp(portable);
  }

  /** Whether a `stop` has ended the run. */
  get stopped(): boolean {
    return this.ended === "stop";
  }

  /** Does about `budget` events of what is due by `limit`. Returns false once all of that has happened. */
  work(limit: number, budget = BUDGET): boolean {
    const { host, program } = this;
    if (this.ended === "error") throw new RunError({ message: "this run has failed, and cannot go on" });
    try {
      const more = this.scheduler.advance(limit, this.prepared.options.log ? 1 : budget);
      host.discharge();
      if (!more && host.stopped) this.ended = "stop";
      this.time = Math.max(this.time, more || host.stopped || limit === Infinity ? program.now() : limit);
      return more;
    } catch (error) {
      this.ended = "error";
      throw error;
    }
  }

  /** Runs through all that happens up to and at `time`. */
  advance(time: number): void {
    const limit = snap(time);
    while (this.work(limit));
  }

  /**
   * The next step that is due by `limit`, or nothing. A stepped regime takes all of one Δ at once, and then
   * hands out its steps one by one. It needs a model prepared with `log`.
   */
  step(limit: number): Step | undefined {
    this.steps ??= [];
    while (this.steps.length === 0 && this.work(snap(limit), 1));
    return this.steps.shift();
  }

  /** The time of the row after the last one, or nothing if the run has reached `until` or been stopped. */
  nextSample(until = this.prepared.model.schedule.until): number | undefined {
    if (until === undefined) {
      throw new InputError({
        message: "the run has no end",
        mend: 'give --until, or "until" in the model\'s schedule',
      });
    }
    const { sample } = this.prepared.model.schedule;
    if (this.sampled >= (this.stopped ? this.time : snap(until))) {
      this.ended ??= "until";
      return undefined;
    }
    return this.sampled < 0 ? 0 : Math.min(snap((multiplesBy(this.sampled, sample) + 1) * sample), snap(until));
  }

  /** The row for the present time. Invariants are tested, and the next `delta` counts from here. */
  sample(): Row {
    const { model } = this.prepared;
    const values = this.measure(true);
    const broken = this.atPresent(() => brokenInvariant(model, this.program, this.time));
    this.sampled = this.time;
    if (this.time === lastMultiple(this.time, model.schedule.sample)) this.regular = this.before;
    if (!broken) return { time: readable(this.time), values };
    this.ended = "error";
    throw broken;
  }

  *rows(until?: number): Generator<Row> {
    for (let time = this.nextSample(until); time !== undefined; time = this.nextSample(until)) {
      while (this.work(time));
      yield this.sample();
    }
  }

  /** The observables as they are now. */
  observe(): Row["values"] {
    return this.measure(false);
  }

  state(): State {
    return stateOf(this.prepared.model, this.present());
  }

  /** The clocks that are kept for a rule. Those of counted rates are walked only for a model prepared with `log`. */
  clocks(rule: number): Clock[] {
    const clocks: Clock[] = [];
    this.atPresent(() => this.program.eachClock(rule, (clock) => clocks.push(clock)));
    return clocks;
  }

  /** The rate at which a rule's candidates are drawn, null ones too, if it reads no clock. */
  totalRate(rule: number): number | undefined {
    return this.program.totalRate(rule);
  }

  /**
   * For each rule, its number of matches; for a counted product, of candidates. A number that is not kept is
   * searched for only in a model prepared with `log` or `profile`, and only if that is quick.
   */
  matchCounts(): (number | undefined)[] {
    return this.prepared.model.rules.map((_, rule) => this.program.matches(rule));
  }

  /** An object's arrays as the engine holds them, by slot: values are codes, and links are slots. Not to be changed. */
  columns(object: number): { slots: Int32Array; births: Float64Array; columns: readonly ArrayLike<number>[] } {
    const table = this.present().tables[object];
    return { slots: table.parts(), births: table.births, columns: table.columns };
  }

  /** The text of each code in a string column. */
  get strings(): readonly string[] {
    return this.memory.store.codes.strings;
  }

  vars(): Value[] {
    const { codes, vars } = this.present();
    return this.prepared.model.vars.map(({ type }, index) => codes.decode(type, vars[index]));
  }

  /** For a model prepared with `profile`: the parts looked at since it started, and each rule's time and matches. */
  profile(): Profile {
    const { looks } = this.host;
    const seconds = this.secondsByRule();
    const matches = this.matchCounts();
    this.host.looks = looks;
    const rules = this.prepared.model.rules.map(({ name }, rule) => ({
      name,
      seconds: seconds[rule],
      matches: matches[rule],
    }));
    return { looks, rules };
  }

  /** The times of `profile` alone, which can be read after a failure too. */
  secondsByRule(): number[] {
    return this.prepared.model.rules.map((_, rule) => this.host.spent[rule] / 1000);
  }

  /** For each rule, the parts that it has looked at again in crowds, since something that they share changed. */
  rechecksByRule(): number[] {
    return this.prepared.model.rules.map((_, rule) => this.host.tally[placeOf(rule, "rechecks")]);
  }

  stats(): RunStats {
    return statsOf(this.prepared, this.host, this.ended);
  }

  warnings(): Diagnostic[] {
    return warningsOf(this.prepared, this.host);
  }

  /** Does whatever is still due at the present time. */
  finishInstant(): void {
    while (this.work(this.time));
  }

  /** The run as it is now, by names. Another can go on from it only if the instant is finished. */
  portable(): Portable {
    const { prepared, program, host, time, sampled, origin, stopped } = this;
    const { model } = prepared;
    const { store } = this.memory;
    const vars = this.vars();
    const past = model.schedule.update === "events" ? time : program.now();
    return {
      objects: storedObjects(model.schema, store),
      born: store.born,
      vars: model.vars.map(({ name }, index) => [name, vars[index]]),
      params: model.params.map(({ name, value }) => [name, value]),
      schedule: scheduleTexts(model),
      ...{ origin, time, past, stopped, sampled },
      flowed: hasSteppedFlows(model)
        ? lastMultiple(past, model.schedule.step)
        : model.flows.length > 0
          ? past
          : undefined,
      clocks: takeClocks(model, program),
      deltas: { columns: deltaColumns(model), before: this.regular },
      ...takeRecord(prepared, host),
    };
  }

  /** Finishes the instant first. The result shares arrays with the run, so it must be used before the run goes on. */
  save(): Checkpoint<Raw> {
    this.finishInstant();
    const raw = saveRaw(this.prepared, this.memory, this.host, this.streams);
    return { release: VERSION, portable: this.portable(), raw };
  }

  /** The bytes that `resume` goes on from. It finishes the instant first. */
  checkpoint(): Uint8Array {
    return writeCheckpoint(this.save());
  }

  private takeUp(portable: Portable): void {
    const { time, sampled, stopped, deltas } = portable;
    const { model } = this.prepared;
    giveRecord(this.prepared, this.host, portable);
    this.time = time;
    this.host.stopped = stopped;
    if (stopped) this.ended = "stop";
    // Under a shorter `sample`, the rows that would lie before this time can no longer be given.
    const { sample } = model.schedule;
    const passed = multiplesBy(time, sample) - Number(time === lastMultiple(time, sample));
    this.sampled = passed < 0 ? sampled : Math.max(sampled, snap(passed * sample));
    const same = deltas.columns.join() === deltaColumns(model).join();
    if (same && deltas.before?.length === this.program.deltas.length) this.before = this.regular = [...deltas.before];
    else if (sampled >= 0) {
      // What these deltas read was not kept. It is known only if the last regular row was at this very time.
      if (time === sampled && time === lastMultiple(time, sample)) this.measure(true);
      this.before ??= this.program.deltas.map(() => undefined);
      this.regular = this.before;
    }
  }

  /** The store, with each flowing value as it is at the run's time. */
  private present(): Store {
    this.atPresent(this.program.sync);
    return this.memory.store;
  }

  private atPresent<T>(look: () => T): T {
    return atTime(this.program, this.time, look);
  }

  private measure(isRow: boolean): Row["values"] {
    const { host, program } = this;
    const { observables } = this.prepared.model;
    const { codes } = this.memory.store;
    const read = () =>
      observables.map(({ value: { type } }, i) => {
        const code = program.observables[i]();
        return code === undefined ? undefined : codes.decode(type, code);
      });
    return this.atPresent(() => {
      const origins = beginRow(program, host, this.before);
      if (isRow) this.before = origins;
      return observables.some(({ noise }) => noise) ? this.streams.withNoise(this.time, read) : read();
    });
  }
}
