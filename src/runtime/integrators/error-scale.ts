// How much error each value may have in a step of the stepper. Errors are relative to the value itself, down to a
// floor, so no result depends on the choice of units.
//
// The floor is a small share of the value's peak. A value that starts at rest at zero, as ahead of a front, has no
// relative accuracy at first however short the step, so it also borrows a floor from the rest of the system.
// A value that may regrow loses its floor as it falls, since growth would magnify any error that the floor allows.
// Peaks are kept in the system's control numbers: positive for a value with a scale of its own, else zero or negative.

import type { Trial } from "./methods/schemes.ts";
import type { Ode } from "./problem.ts";
import { EMPTY, indexOfNonFinite, noise, reserve } from "./vectors.ts";

export interface StepTolerance {
  readonly relative: number;
  /** A value below this share of its peak is followed less closely. */
  readonly faded: number;
  /** The share of the system's scale that is borrowed. */
  readonly borrowed: number;
}

const UNDERFLOW = 1e-300;
/** A value this many times its floor does not feel it. */
const CLEAR = 100;
const ROUNDING = 16 * Number.EPSILON;

export class ErrorScale {
  /** The error allowed in each value, as of the last `measure`. */
  allowed = EMPTY;
  /** The value with the largest error, likewise. */
  worst = 0;
  /** Whether `blur` has been gauged in this step. */
  gauged = false;
  /** How much of each rate is rounding error. */
  private blur = EMPTY;
  private nudged = EMPTY;
  private near = EMPTY;
  private far = EMPTY;
  private peaks = EMPTY;
  private at = 0;
  private size = 0;
  private borrows = false;

  /** Starts a step from `y`, and updates the peaks, which are at `peaks[at]` and on. */
  begin(y: Float64Array, rate: Float64Array, size: number, peaks: Float64Array, at: number, fresh: boolean): void {
    if (size > this.allowed.length) this.resize(size);
    this.peaks = peaks;
    this.at = at;
    this.size = size;
    this.gauged = false;
    this.borrows = false;
    for (let i = 0; i < size; i++) {
      const value = Math.abs(y[i]);
      const peak = peaks[at + i];
      if (peak > 0 || (fresh && (value > 0 || rate[i] !== 0))) peaks[at + i] = Math.max(peak, value, UNDERFLOW);
      else {
        if (-value < peak) peaks[at + i] = -value;
        this.borrows = true;
      }
    }
  }

  peak(i: number): number {
    return Math.abs(this.peaks[this.at + i]);
  }

  /** Whether value i has a scale of its own, and has never been larger. */
  isAtPeak(y: Float64Array, i: number): boolean {
    return y[i] !== 0 && Math.abs(y[i]) === this.peaks[this.at + i];
  }

  /** The trial's largest error as a multiple of what is allowed; infinite if anything is not finite. */
  measure(ode: Ode, y: Float64Array, { next, error }: Trial, h: number, tolerance: StepTolerance): number {
    const { size, peaks, at, allowed } = this;
    const borrowed = this.borrows ? tolerance.borrowed * this.systemScale(next) : 0;
    let most = 0;
    let worst = 0;
    for (let i = 0; i < size; i++) {
      const peak = peaks[at + i];
      const value = Math.max(Math.abs(y[i]), Math.abs(next[i]));
      let floor = peak > 0 ? tolerance.faded * peak : borrowed - tolerance.faded * peak;
      const isInTrough = value < CLEAR * floor && Math.abs(peak) > CLEAR * floor && y[i] * Math.sign(next[i]) > 0;
      if (isInTrough && ode.mayRegrow?.(i)) floor = 0;
      let limit = UNDERFLOW + tolerance.relative * (floor + value);
      if (this.gauged) limit += h * this.blur[i];
      allowed[i] = limit;
      const ratio = limit < Infinity ? Math.abs(error[i]) / limit : Infinity;
      if (ratio <= most || most === Infinity) continue;
      most = Number.isNaN(ratio) ? Infinity : ratio;
      worst = i;
    }
    this.worst = worst;
    return most;
  }

  /** Whether an error of this size in value i is within what the last `measure` allowed. */
  isNegligible(i: number, size: number): boolean {
    return size <= this.allowed[i];
  }

  /** The smallest scale that a value has of its own, but no more than the largest borrower has reached. */
  private systemScale(next: Float64Array): number {
    let own = Infinity;
    let reached = 0;
    for (let i = 0; i < this.size; i++) {
      const scale = Math.max(this.peak(i), Math.abs(next[i]));
      if (this.peaks[this.at + i] > 0) own = Math.min(scale, own);
      else if (scale > reached) reached = scale;
    }
    return Math.min(own, reached);
  }

  /**
   * Finds how the last bits of `y` and the time move the `rate`. A value at zero by cancellation is all rounding. A rate
   * may move only once in many ticks of the time, so after `forced` steps that met no tolerance it looks further.
   */
  gaugeRounding(ode: Ode, time: number, y: Float64Array, rate: Float64Array, h: number, forced: number): void {
    const { size, blur, nudged, near, far } = this;
    const tick = Math.min(Number.EPSILON * Math.abs(time), h / 2) * (1 + forced ** 3);
    blur.fill(0, 0, size);
    // Two directions, since in one the changes to two terms may cancel.
    for (let seed = 0; seed < 2; seed++) {
      for (let times = 1; times <= 2; times++) {
        for (let i = 0; i < size; i++) nudged[i] = y[i] * (1 + times * ROUNDING * noise(i, seed));
        ode.derivative(time + times * tick, nudged, times === 1 ? near : far);
      }
      for (let i = 0; i < size; i++) {
        // A discontinuity lies in one of the two intervals only.
        const change = Math.min(Math.abs(near[i] - rate[i]), Math.abs(far[i] - near[i]));
        if (change > blur[i] && change < Infinity) blur[i] = change;
      }
    }
    this.gauged = true;
  }

  /** `ode`, but where it has no value, trial values that have dipped negligibly below zero since `y` count as zero. */
  lifted(ode: Ode, y: Float64Array, tolerance: StepTolerance): Ode {
    const { size, nudged } = this;
    const derivative = (time: number, state: Float64Array, dy: Float64Array): void => {
      ode.derivative(time, state, dy);
      if (indexOfNonFinite(dy, size) < 0) return;
      const borrowed = tolerance.borrowed * this.systemScale(state);
      for (let i = 0; i < size; i++) {
        const floor = tolerance.faded * this.peak(i) + (this.peaks[this.at + i] > 0 ? 0 : borrowed);
        nudged[i] = y[i] >= 0 && state[i] < 0 && state[i] >= -floor ? 0 : state[i];
      }
      ode.derivative(time, nudged, dy);
    };
    return { size, derivative };
  }

  private resize(size: number): void {
    this.allowed = reserve(this.allowed, size);
    this.blur = reserve(this.blur, size);
    this.nudged = reserve(this.nudged, size);
    this.near = reserve(this.near, size);
    this.far = reserve(this.far, size);
  }
}
