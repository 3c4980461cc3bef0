// How much error each entry may have, and what counts as zero. Every measure is relative to the entry's own field,
// so no result depends on the choice of units.

import type { Trial } from "./methods/schemes.ts";
import { fieldEnd, type Ode, type Problem } from "./problem.ts";
import { EMPTY, indexOfNonFinite, magnitude, noise, reserve } from "./vectors.ts";

/** The error allowed in one substep, as shares of the entry and of the largest entry in its field. */
export interface Tolerance {
  readonly entry: number;
  readonly field: number;
}

/** A field that falls below this share of its peak within one step is followed less closely. */
const FADED = 1e-6;
/** A negative value within this share of its field's peak may be the scheme's doing. */
const NEGLIGIBLE = 1e-6;
const ROUNDING = 16 * Number.EPSILON;
const UNDERFLOW = 1e-300;

export class Accuracy implements Ode {
  /** The entry with the largest error, as of the last `measure`. */
  worst = 0;
  evaluations = 0;
  /** Whether the derivative has been undefined just below zero in this step. */
  undefinedBelowZero = false;
  private peaks = EMPTY;
  /** For each field, how much of its rate is rounding. */
  private blur = EMPTY;
  private lifted = EMPTY;
  private nudged = EMPTY;
  private near = EMPTY;
  private far = EMPTY;
  private readonly problem: Problem;

  constructor(problem: Problem) {
    this.problem = problem;
  }

  get size(): number {
    return this.problem.size;
  }

  begin(): void {
    this.evaluations = 0;
    this.undefinedBelowZero = false;
    this.peaks = reserve(this.peaks, this.problem.fields.length).fill(0);
    this.blur = reserve(this.blur, this.problem.fields.length).fill(0);
  }

  /** Finds how the last bits of `y` move its `rate`. A field that rests at zero by cancellation is all rounding. */
  gaugeRounding(time: number, rate: Float64Array): void {
    const { problem } = this;
    this.near = this.nudge(time, ROUNDING, this.near);
    this.far = this.nudge(time, 2 * ROUNDING, this.far);
    const { near, far } = this;
    for (let field = 0; field < problem.fields.length; field++) {
      let most = 0;
      for (let i = problem.fields[field], end = fieldEnd(problem, field); i < end; i++) {
        // A discontinuity lies in one of the two intervals only.
        const change = Math.min(Math.abs(near[i] - rate[i]), Math.abs(far[i] - near[i]));
        if (change > most && change < Infinity) most = change;
      }
      this.blur[field] = most;
    }
  }

  private nudge(time: number, share: number, spare: Float64Array): Float64Array {
    const { y, size } = this.problem;
    this.nudged = reserve(this.nudged, size);
    for (let i = 0; i < size; i++) this.nudged[i] = y[i] * (1 + share * (1 + noise(i, 0) / 2));
    const rate = reserve(spare, size);
    this.derivative(time, this.nudged, rate);
    return rate;
  }

  /** The derivative. Stages dip just below zero ahead of a front, where a root or a power has no value. */
  derivative(time: number, y: Float64Array, rate: Float64Array): void {
    const { system, size } = this.problem;
    this.evaluations++;
    system.derivative(time, y, rate);
    if (indexOfNonFinite(rate, size) < 0) return;
    this.lifted = reserve(this.lifted, size);
    this.liftToZero(y, this.lifted);
    system.derivative(time, this.lifted, rate);
    this.undefinedBelowZero ||= indexOfNonFinite(rate, size) < 0;
  }

  isNegligible(i: number, size: number): boolean {
    return size <= NEGLIGIBLE * this.peaks[this.problem.fields.findLastIndex((start) => start <= i)];
  }

  /** Copies `source`, with zero for its negligible negative values. */
  liftToZero(source: Float64Array, target: Float64Array): void {
    const { problem } = this;
    for (let field = 0; field < problem.fields.length; field++) {
      const start = problem.fields[field];
      const end = fieldEnd(problem, field);
      const least = -NEGLIGIBLE * Math.max(this.peaks[field], magnitude(source, start, end));
      for (let i = start; i < end; i++) target[i] = source[i] < 0 && source[i] >= least ? 0 : source[i];
    }
  }

  /** The trial's largest error as a multiple of what is allowed; infinite if anything is not finite. */
  measure({ next, error }: Trial, h: number, tolerance: Tolerance): number {
    const { problem, peaks } = this;
    const { y, fields } = problem;
    let most = 0;
    for (let field = 0; field < fields.length; field++) {
      const start = fields[field];
      const end = fieldEnd(problem, field);
      const now = magnitude(y, start, end);
      peaks[field] = Math.max(peaks[field], now);
      const scale = Math.max(now, magnitude(next, start, end), FADED * peaks[field]);
      const floor = UNDERFLOW + h * this.blur[field] + tolerance.field * scale;
      for (let i = start; i < end; i++) {
        const ratio = Math.abs(error[i]) / (floor + tolerance.entry * Math.max(Math.abs(y[i]), Math.abs(next[i])));
        const finite = Number.isFinite(error[i]) && Number.isFinite(next[i]);
        if (finite && ratio <= most) continue;
        this.worst = i;
        if (!finite) return Infinity;
        most = ratio;
      }
    }
    return most;
  }
}
