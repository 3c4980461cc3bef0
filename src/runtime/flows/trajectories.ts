// Flowing values in continuous time. Each is a quartic in time over its system's present step: the dense output.
import { nextUp } from "../scheduling/instants.ts";
import type { Interval } from "../scheduling/intervals.ts";
import { NO_REALS, widen } from "../structures/arrays.ts";

// A value's record. With s = (time - START) * SCALE, it is VALUE + s * (c1 + s * (c2 + s * (c3 + s * c4))).
const [START, SCALE, END, VALUE, C1, C2, C3, C4] = [0, 1, 2, 3, 4, 5, 6, 7];
/** -1 or 1 if the value has just passed through a threshold that it still equals, and else 0. */
const SIDE = 8;
/** The threshold that it reaches at END, or NaN; and its side from then on. */
const [TARGET, NEXT_SIDE] = [9, 10];
/** When it last reached a threshold. */
const ARRIVED = 11;
const WIDTH = 12;

/** Times closer than this share of themselves differ only by rounding. */
const ROUNDING = 1e-12;

/** A time that is a short decimal but for rounding is that decimal, so that a clock made of a flow meets samples and delays. */
function tidy(time: number): number {
  const short = Math.round(time * 1e6) / 1e6;
  return Math.abs(short - time) <= ROUNDING * time ? short : time;
}

/** The values of one field by slot, or of the vars by index. */
export class Trajectories {
  data = NO_REALS;

  reserve(capacity: number): void {
    this.data = widen(this.data, WIDTH * capacity);
  }

  at(slot: number, time: number): number {
    const at = WIDTH * slot;
    return this.valueAt(at, (time - this.data[at + START]) * this.data[at + SCALE]);
  }

  /** Until when its polynomial holds. */
  end(slot: number): number {
    return this.data[WIDTH * slot + END];
  }

  moves(slot: number): boolean {
    return this.data[WIDTH * slot + SCALE] !== 0;
  }

  /** Makes it a constant, as a write does. */
  set(slot: number, value: number): void {
    const at = WIDTH * slot;
    this.data[at + SIDE] = 0;
    this.data[at + ARRIVED] = -1;
    this.hold(at, value);
  }

  /** Stops it at its value of this time, which is exactly the threshold if it has reached one. Gives that value. */
  freeze(slot: number, time: number): number {
    const { data } = this;
    const at = WIDTH * slot;
    const target = data[at + TARGET];
    const arrives =
      !Number.isNaN(target) && data[at + END] - time <= (data[at + NEXT_SIDE] === 0 ? ROUNDING * time : 0);
    const value = arrives ? target : this.at(slot, time);
    if (arrives) data[at + ARRIVED] = time;
    if (arrives || value !== data[at + VALUE]) data[at + SIDE] = arrives ? data[at + NEXT_SIDE] : 0;
    this.hold(at, value);
    return value;
  }

  /** Has a frozen value follow a step, whose four coefficients start at `from`. */
  follow(slot: number, time: number, length: number, coefficients: Float64Array, from: number): void {
    const { data } = this;
    const at = WIDTH * slot;
    data[at + START] = time;
    data[at + SCALE] = 1 / length;
    data[at + END] = time + length;
    for (let i = 0; i < 4; i++) data[at + C1 + i] = coefficients[from + i];
  }

  range(slot: number, from: number, to: number): Interval {
    const at = WIDTH * slot;
    const a = (from - this.data[at + START]) * this.data[at + SCALE];
    const b = (to - this.data[at + START]) * this.data[at + SCALE];
    const reach = this.reach(at, a, b);
    const [x, y] =
      reach === 0
        ? [this.valueAt(at, a), this.valueAt(at, b)]
        : [this.valueAt(at, (a + b) / 2) - reach, this.valueAt(at, (a + b) / 2) + reach];
    return x <= y ? [x, y] : [y, x];
  }

  /** -1, 0 or 1 as it is below, at or above a threshold; NaN if either is no number. */
  compare(slot: number, threshold: number, time: number): number {
    const value = this.at(slot, time);
    if (value !== threshold) return Math.sign(value - threshold);
    return value === this.data[WIDTH * slot + VALUE] ? this.data[WIDTH * slot + SIDE] : 0;
  }

  /**
   * Ends its step where a comparison with a threshold may next turn, and gives that end. Bits 0 to 2 of `truths` are the
   * comparison's truth below, at and above the threshold. A crossing takes two ends: the value arrives, which may stop
   * its flow, and if it goes on it has passed one unit of rounding later.
   */
  locate(slot: number, threshold: number, time: number, truths: number): number {
    const { data } = this;
    const at = WIDTH * slot;
    const [start, scale, end] = [data[at + START], data[at + SCALE], data[at + END]];
    if (scale === 0 || (data[at + TARGET] === threshold && data[at + NEXT_SIDE] === 0)) return end;
    let from = time;
    for (let gap = Math.max(Number.EPSILON * time, 1e-20 / scale); this.at(slot, from) === threshold; gap *= 8) {
      if (from === end) return end;
      from = Math.min(end, time + gap);
    }
    const side = Math.sign(this.at(slot, from) - threshold);
    if (((truths >> (side + 1)) ^ (truths >> (this.compare(slot, threshold, time) + 1))) & 1) {
      // A value that starts from rest really leaves the threshold, so that `v > 0` still guards `1 / v`.
      return data[at + ARRIVED] === time
        ? this.cut(at, nextUp(time), threshold, side)
        : this.cut(at, from, Number.NaN, 0);
    }
    const s = this.firstRoot(at, threshold, side, (from - start) * scale, (end - start) * scale, 0);
    return s >= 0 ? this.cut(at, Math.min(end, Math.max(from, tidy(start + s / scale))), threshold, 0) : end;
  }

  private hold(at: number, value: number): void {
    const { data } = this;
    data[at + SCALE] = data[at + C1] = data[at + C2] = data[at + C3] = data[at + C4] = 0;
    data[at + END] = Infinity;
    data[at + VALUE] = value;
    data[at + TARGET] = Number.NaN;
  }

  private cut(at: number, time: number, target: number, side: number): number {
    const { data } = this;
    if (time === data[at + END] && !Number.isNaN(data[at + TARGET])) return time;
    data[at + TARGET] = target;
    data[at + NEXT_SIDE] = side;
    data[at + END] = time;
    return time;
  }

  private valueAt(at: number, s: number): number {
    const { data } = this;
    return data[at + VALUE] + s * (data[at + C1] + s * (data[at + C2] + s * (data[at + C3] + s * data[at + C4])));
  }

  private slopeAt(at: number, s: number): number {
    const { data } = this;
    return data[at + C1] + s * (2 * data[at + C2] + s * (3 * data[at + C3] + s * 4 * data[at + C4]));
  }

  /** How far it can stray from its value midway between a and b, by its Taylor series there; or 0 if it is monotone. */
  private reach(at: number, a: number, b: number): number {
    const { data } = this;
    const [s, r] = [(a + b) / 2, (b - a) / 2];
    const first = Math.abs(this.slopeAt(at, s));
    const second = r * Math.abs(data[at + C2] + s * (3 * data[at + C3] + s * 6 * data[at + C4]));
    const third = r * r * Math.abs(data[at + C3] + s * 4 * data[at + C4]);
    const fourth = r * r * r * Math.abs(data[at + C4]);
    return first >= 2 * second + 3 * third + 4 * fourth ? 0 : r * (first + second + third + fourth);
  }

  /** The first s from a to b at which it reaches the threshold from this side, or -1. */
  private firstRoot(at: number, threshold: number, side: number, a: number, b: number, depth: number): number {
    const reach = depth < 50 ? this.reach(at, a, b) : 0;
    const middle = (a + b) / 2;
    if (reach > 0) {
      if (side * (this.valueAt(at, middle) - threshold) > reach) return -1;
      const early = this.firstRoot(at, threshold, side, a, middle, depth + 1);
      return early >= 0 ? early : this.firstRoot(at, threshold, side, middle, b, depth + 1);
    }
    if (!(side * (this.valueAt(at, b) - threshold) <= 0)) return -1;
    // Newton's method, kept within the bracket by bisection.
    let [low, high, s] = [a, b, middle];
    for (let i = 0; i < 200; i++) {
      const gap = this.valueAt(at, s) - threshold;
      if (side * gap > 0) low = s;
      else high = s;
      const next = gap === 0 ? s : s - gap / this.slopeAt(at, s);
      if (Math.abs(next - s) <= 4 * Number.EPSILON * s || high - low <= Number.EPSILON * high) break;
      s = next > low && next < high ? next : (low + high) / 2;
    }
    return s;
  }
}
