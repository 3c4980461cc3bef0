// Flows in continuous time. A system takes one step ahead of the run, and takes it anew when the step ends or when
// something that its terms read has changed. It is either one small system for each part, or one over many parts and vars.
import { RunError } from "../../model/errors.ts";
import { controlSize, type Ode, Stepper } from "../integrators/stepper.ts";
import { nextUp } from "../scheduling/instants.ts";
import { NO_REALS, widen } from "../structures/arrays.ts";
import type { Heap } from "../structures/heap.ts";
import type { Crossings } from "./crossings.ts";
import { type FlowingColumn, FlowVector, type Terms } from "./flow-vector.ts";
import { earliest } from "./pulses.ts";
import type { Trajectories } from "./trajectories.ts";

/** The offsets of what a system remembers before the stepper's own numbers. */
enum LastStep {
  /** When its step started, and when that was to end. */
  Started,
  Planned,
  /** How many steps in a row were cut to almost nothing. */
  Chatter,
  /** Whether a step has failed since it was last disturbed. */
  Failed,
  Own,
}
const MOST_CHATTER = 2000;

/** That memory, for each part or for the one coupled system. */
export class StepControl {
  numbers = NO_REALS;
  width: number;

  constructor(size: number) {
    this.width = LastStep.Own + controlSize(size);
  }

  reserve(capacity: number): void {
    this.numbers = widen(this.numbers, this.width * capacity);
  }
}

export interface SystemWiring {
  readonly crossings: Crossings;
  /** When the step of each key ends. A key whose step has ended is taken out. */
  readonly ends: Heap;
  readonly control: StepControl;
  /** Whether its terms read neither the time nor another system. */
  readonly autonomous: boolean;
  /** Whether its conditions or terms can jump as values flow. */
  readonly jumps: boolean;
  /** Whether `findPulses` has anything to look at. */
  readonly mayPulse: boolean;
  /** For each quantity, whether it may feed its own growth. */
  readonly regrows: readonly boolean[];
  moveTo(time: number): void;
  /** The error for a value that cannot be followed. */
  fail(why: "diverged" | "chatter", quantity: number, slot: number, time: number): Error;
}

const stepper = new Stepper();

abstract class ExactSystem<Wiring extends SystemWiring> implements Ode {
  size = 0;
  /** Whether its steps end at round times. */
  protected abstract readonly aligned: boolean;
  protected y = NO_REALS;
  protected fault: RunError | undefined;
  protected readonly wiring: Wiring;
  private readonly pulses: number[] = [];

  constructor(wiring: Wiring) {
    this.wiring = wiring;
  }

  abstract derivative(time: number, y: Float64Array, dy: Float64Array): void;
  abstract mayRegrow(entry: number): boolean;
  /** Freezes the values at this time, puts them in `y`, and gives the place of the system's control numbers. */
  protected abstract open(key: number, now: number): number;
  /** Has the values follow the step that was just taken, or with a length of 0 stand still. */
  protected abstract install(now: number, length: number): void;
  /** At a crossing, whether to stand still until the `Immediate` rules have fired, which may well undo a new step. */
  protected abstract pause(now: number): boolean;
  /** Adds times within the step at which a term may do what the step has not seen. */
  protected abstract findPulses(from: number, to: number, times: number[]): void;
  /** Evaluates every condition and term once more, so that each locates its next crossing. */
  protected abstract locate(now: number): void;
  protected abstract fail(why: "diverged" | "chatter", entry: number, now: number): Error;

  restart(key: number, now: number): void {
    const { crossings, ends, control, autonomous, jumps, moveTo } = this.wiring;
    const wasDue = ends.position[key] === 0;
    crossings.active = false;
    crossings.epoch = now;
    const at = this.open(key, now);
    const { numbers } = control;
    const started = numbers[at + LastStep.Started];
    const planned = numbers[at + LastStep.Planned];
    if (now - started > 1e-8 * Math.max(now, Math.min(1, planned - started))) numbers[at + LastStep.Chatter] = 0;
    else if (wasDue && now < planned && ++numbers[at + LastStep.Chatter] > MOST_CHATTER)
      throw this.fail("chatter", this.fastest(now), now);
    if (!wasDue) numbers[at + LastStep.Failed] = 0;
    if (wasDue && now < planned && numbers[at + LastStep.Failed] === 0 && this.pause(now)) {
      numbers[at + LastStep.Started] = numbers[at + LastStep.Planned] = now;
      ends.set(key, now);
      crossings.active = true;
      return;
    }

    const length = this.step(now, numbers, at + LastStep.Own);
    let end = now + length;
    if (length === 0) {
      // It is an error only if the run goes on from here, with nothing changed.
      if (numbers[at + LastStep.Failed] === 1 && now > started)
        throw this.fault ?? this.fail("diverged", stepper.culprit, now);
      numbers[at + LastStep.Failed] = 1;
      end = nextUp(now);
    } else if (length === Infinity || (autonomous && this.isAtRest())) {
      this.install(now, 0);
      end = Infinity;
    }
    numbers[at + LastStep.Started] = now;
    numbers[at + LastStep.Planned] = end < Infinity ? end : now;
    ends.set(key, end);
    crossings.active = true;
    if (jumps && end < Infinity) {
      crossings.owner = { ends, key };
      this.locate(now);
      crossings.owner = undefined;
    }
    moveTo(now);
  }

  /** Gives the step's length: 0 if it failed, and Infinity if nothing flows. */
  private step(now: number, control: Float64Array, at: number): number {
    const { pulses } = this;
    if (this.size === 0) return Infinity;
    for (let longest = Infinity; ; ) {
      this.fault = undefined;
      const length = stepper.step(this, this.y, now, longest, control, at, this.aligned);
      this.install(now, length);
      if (length === 0 || longest < Infinity || !this.wiring.mayPulse) return length;
      this.wiring.moveTo(now);
      this.findPulses(now, now + length, pulses);
      if (pulses.length === 0) return length;
      longest = earliest(pulses.splice(0), now, Infinity) - now;
      if (!(longest < length)) return length;
      this.install(now, 0);
    }
  }

  private isAtRest(): boolean {
    for (let i = 0; i < this.size; i++) if (stepper.rate[i] !== 0) return false;
    return true;
  }

  /** The entry to name when the system chatters: the one whose rate the switch has just changed most. */
  private fastest(now: number): number {
    const [rate, before] = [new Float64Array(this.size), stepper.rate];
    this.derivative(now, this.y, rate);
    const jump = (i: number) => Math.abs(rate[i] - (before[i] ?? 0));
    return rate.reduce((worst, _, i) => (jump(i) > jump(worst) ? i : worst), 0);
  }
}

export interface PartWiring extends SystemWiring {
  readonly values: readonly Trajectories[];
  readonly hasImmediates: boolean;
  derivative(slot: number, y: Float64Array, dy: Float64Array): void;
  findPulses(slot: number, from: number, to: number, times: number[]): void;
}

/** The fields of a table whose parts each flow on their own. Its keys are slots. */
export class PartSystems extends ExactSystem<PartWiring> {
  /** Many parts' steps then end at once, and are renewed in the order of their slots: block time steps. */
  protected readonly aligned = true;
  private slot = 0;
  private readonly spare: Float64Array;

  constructor(wiring: PartWiring) {
    super(wiring);
    this.size = wiring.values.length;
    this.y = new Float64Array(this.size);
    this.spare = new Float64Array(this.size);
  }

  /** For a part that is gone. */
  forget(slot: number): void {
    const { ends, control } = this.wiring;
    if (ends.position[slot] !== 0) ends.remove(slot);
    for (let i = control.width * slot, end = i + control.width; i < end; i++) control.numbers[i] = 0;
  }

  derivative(time: number, y: Float64Array, dy: Float64Array): void {
    this.wiring.moveTo(time);
    try {
      this.wiring.derivative(this.slot, y, dy);
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      // The solution may never come to a trial state, so this counts only if the stepper cannot get past it.
      this.fault = error;
      dy.fill(Number.NaN, 0, this.size);
    }
  }

  mayRegrow(entry: number): boolean {
    return this.wiring.regrows[entry];
  }

  protected open(slot: number, now: number): number {
    const { values, control } = this.wiring;
    this.slot = slot;
    for (let i = 0; i < values.length; i++) this.y[i] = values[i].freeze(slot, now);
    return control.width * slot;
  }

  protected install(now: number, length: number): void {
    const { values } = this.wiring;
    for (let i = 0; i < values.length; i++) {
      if (length > 0) values[i].follow(this.slot, now, length, stepper.coefficients, 4 * i);
      else values[i].freeze(this.slot, now);
    }
  }

  protected pause(now: number): boolean {
    const { values, hasImmediates } = this.wiring;
    if (hasImmediates) for (const value of values) value.expire(this.slot, now);
    return hasImmediates;
  }

  protected findPulses(from: number, to: number, times: number[]): void {
    this.wiring.findPulses(this.slot, from, to, times);
  }

  protected locate(now: number): void {
    this.derivative(now, this.y, this.spare);
  }

  protected fail(why: "diverged" | "chatter", entry: number, now: number): Error {
    return this.wiring.fail(why, entry, this.slot, now);
  }
}

export interface ExactColumn extends FlowingColumn {
  readonly values: Trajectories;
  /** The range of its slots. */
  readonly first: number;
  last(): number;
  /** Has those who read this value rechecked. */
  changed(slot: number): void;
}

export interface CoupledWiring extends SystemWiring {
  readonly flows: readonly Terms[];
  readonly quantities: readonly ExactColumn[];
}

/** Values that depend on each other across parts, or vars, as one vector. */
export class CoupledSystem extends ExactSystem<CoupledWiring> {
  protected readonly aligned = false;
  private readonly vector: FlowVector;
  private spare = NO_REALS;

  constructor(wiring: CoupledWiring) {
    super(wiring);
    this.vector = new FlowVector(wiring);
  }

  derivative(time: number, y: Float64Array, dy: Float64Array): void {
    this.vector.derivative(time, y, dy);
    this.fault = this.vector.fault;
  }

  mayRegrow(entry: number): boolean {
    return this.wiring.regrows[this.vector.quantityAt(entry)];
  }

  protected open(_: number, now: number): number {
    const { vector } = this;
    const { quantities, control } = this.wiring;
    for (const { values, column, first, last, changed } of quantities) {
      for (let slot = first, end = last(), cells = column(); slot <= end; slot++) {
        if (values.moves(slot)) changed(slot);
        cells[slot] = values.freeze(slot, now);
      }
    }
    vector.load();
    this.size = vector.size;
    this.y = vector.y;
    const width = LastStep.Own + controlSize(this.size);
    if (width !== control.width) {
      control.numbers = widen(control.numbers, width).fill(0, LastStep.Own);
      control.width = width;
    }
    return 0;
  }

  protected install(now: number, length: number): void {
    const { vector } = this;
    const slots = vector.slots.items;
    this.wiring.quantities.forEach(({ values, changed }, q) => {
      for (let i = vector.starts[q], end = vector.end(q); i < end; i++) {
        if (length > 0) values.follow(slots[i], now, length, stepper.coefficients, 4 * i);
        else values.freeze(slots[i], now);
        changed(slots[i]);
      }
    });
  }

  /** Rechecking all its readers twice would cost more than a step. */
  protected pause(): boolean {
    return false;
  }

  protected findPulses(from: number, to: number, times: number[]): void {
    this.vector.switches(from, to, times);
  }

  protected locate(now: number): void {
    this.wiring.moveTo(now);
    for (const flow of this.wiring.flows) if (!flow.fixed) flow.list();
    this.spare = widen(this.spare, this.size);
    this.derivative(now, this.y, this.spare);
  }

  protected fail(why: "diverged" | "chatter", entry: number, now: number): Error {
    return this.wiring.fail(why, this.vector.quantityAt(entry), this.vector.slots.items[entry], now);
  }
}
