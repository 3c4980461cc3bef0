// Flowing values in continuous time. Each is a quartic in time over its system's present step: the dense output.
import { nextUp } from "../scheduling/instants.ts";
import type { Interval } from "../scheduling/intervals.ts";
import { NO_REALS, widen } from "../structures/arrays.ts";
import { modelOf, type TaylorModel, ROUNDING as VALUE_ROUNDING } from "./bounds/taylor-models.ts";

/**
 * The offsets in a value's record. With s = (time - Start) * Scale, it is Value + s * (C1 + s * (C2 + s * (C3 + s * C4))).
 * Offsets are enums because esbuild writes those in place, whereas it makes a constant a variable to be loaded.
 */
enum Path {
  Start,
  Scale,
  End,
  Value,
  C1,
  C2,
  C3,
  C4,
  /** -1 or 1 if the value has just passed through a threshold that it still equals, and else 0. */
  Side,
  /** The threshold that it reaches at End, or NaN; and its side from then on. */
  Target,
  NextSide,
  /** When it last reached a threshold. */
  Arrived,
  /** Its speed times the time, when it last moved. The rounding of that time is still in the value. */
  Travel,
  Width,
}

/** Times closer than this share of themselves differ only by rounding. */
const ROUNDING = 1e-12;

/** A time that is a short decimal but for rounding is that decimal, so that a clock made of a flow meets samples and delays. */
export function tidy(time: number): number {
  const short = Math.round(time * 1e6) / 1e6;
  return Math.abs(short - time) <= ROUNDING * time ? short : time;
}

/** The values of one field by slot, or of the vars by index. */
export class Trajectories {
  data = NO_REALS;

  reserve(capacity: number): void {
    this.data = widen(this.data, Path.Width * capacity);
  }

  at(slot: number, time: number): number {
    const at = Path.Width * slot;
    return this.valueAt(at, (time - this.data[at + Path.Start]) * this.data[at + Path.Scale]);
  }

  /** Until when its polynomial holds. */
  end(slot: number): number {
    return this.data[Path.Width * slot + Path.End];
  }

  moves(slot: number): boolean {
    return this.data[Path.Width * slot + Path.Scale] !== 0;
  }

  /** Makes it a constant, as a write does. */
  set(slot: number, value: number): void {
    const at = Path.Width * slot;
    this.data[at + Path.Side] = 0;
    this.data[at + Path.Arrived] = -1;
    this.data[at + Path.Travel] = 0;
    this.hold(at, value);
  }

  /** Stops it at its value of this time, which is exactly the threshold if it has reached one. Gives that value. */
  freeze(slot: number, time: number): number {
    const { data } = this;
    const at = Path.Width * slot;
    const target = data[at + Path.Target];
    const arrives =
      !Number.isNaN(target) && data[at + Path.End] - time <= (data[at + Path.NextSide] === 0 ? ROUNDING * time : 0);
    const value = arrives ? target : this.at(slot, time);
    if (arrives) data[at + Path.Arrived] = time;
    if (arrives || value !== data[at + Path.Value]) {
      const scale = data[at + Path.Scale];
      data[at + Path.Side] = arrives ? data[at + Path.NextSide] : 0;
      data[at + Path.Travel] = time * scale * this.slopeAt(at, (time - data[at + Path.Start]) * scale);
    }
    this.hold(at, value);
    return value;
  }

  /** Says that a frozen value holds only for this instant. */
  expire(slot: number, time: number): void {
    this.data[Path.Width * slot + Path.End] = time;
  }

  /** Has a frozen value follow a step, whose four coefficients start at `from`. */
  follow(slot: number, time: number, length: number, coefficients: Float64Array, from: number): void {
    const { data } = this;
    const at = Path.Width * slot;
    data[at + Path.Start] = time;
    data[at + Path.Scale] = 1 / length;
    data[at + Path.End] = time + length;
    for (let i = 0; i < 4; i++) data[at + Path.C1 + i] = coefficients[from + i];
  }

  range(slot: number, from: number, to: number): Interval {
    const at = Path.Width * slot;
    const a = (from - this.data[at + Path.Start]) * this.data[at + Path.Scale];
    const b = (to - this.data[at + Path.Start]) * this.data[at + Path.Scale];
    const reach = this.reach(at, a, b);
    const x = this.valueAt(at, reach === 0 ? a : (a + b) / 2) - reach;
    const y = this.valueAt(at, reach === 0 ? b : (a + b) / 2) + reach;
    return [Math.min(x, y), Math.max(x, y)];
  }

  /** Its polynomial over a window. */
  model(slot: number, from: number, to: number): TaylorModel {
    const { data } = this;
    const at = Path.Width * slot;
    const scale = data[at + Path.Scale];
    const middle = (from + to) / 2;
    const s = (middle - data[at + Path.Start]) * scale;
    const r = ((to - from) / 2) * scale;
    const [value, slope] = [this.valueAt(at, s), this.slopeAt(at, s)];
    const [c2, c3, c4] = [data[at + Path.C2], data[at + Path.C3], data[at + Path.C4]];
    const travel = Math.max(Math.abs(middle * scale * slope), Math.abs(data[at + Path.Travel]));
    return modelOf(
      [value, r * slope, r * r * (c2 + s * (3 * c3 + s * 6 * c4)), r * r * r * (c3 + s * 4 * c4), r * r * r * r * c4],
      0,
      0,
      VALUE_ROUNDING * (Math.abs(value) + travel),
    );
  }

  /** -1, 0 or 1 as it is below, at or above a threshold; NaN if either is no number. */
  compare(slot: number, threshold: number, time: number): number {
    const value = this.at(slot, time);
    if (value !== threshold) return Math.sign(value - threshold);
    return value === this.data[Path.Width * slot + Path.Value] ? this.data[Path.Width * slot + Path.Side] : 0;
  }

  /**
   * Ends its step where a comparison with a threshold may next turn, and gives that end. Bits 0 to 2 of `truths` are the
   * comparison's truth below, at and above the threshold. A crossing takes two ends: the value arrives, which may stop
   * its flow, and if it goes on it has passed one unit of rounding later.
   */
  locate(slot: number, threshold: number, time: number, truths: number): number {
    const { data } = this;
    const at = Path.Width * slot;
    const start = data[at + Path.Start];
    const scale = data[at + Path.Scale];
    const end = data[at + Path.End];
    if (scale === 0 || (data[at + Path.Target] === threshold && data[at + Path.NextSide] === 0)) return end;
    let from = time;
    for (let gap = Math.max(Number.EPSILON * time, 1e-20 / scale); this.at(slot, from) === threshold; gap *= 8) {
      if (from === end) return end;
      from = Math.min(end, time + gap);
    }
    const side = Math.sign(this.at(slot, from) - threshold);
    if (((truths >> (side + 1)) ^ (truths >> (this.compare(slot, threshold, time) + 1))) & 1) {
      // A value that starts from rest really leaves the threshold, so that `v > 0` still guards `1 / v`.
      return data[at + Path.Arrived] === time
        ? this.cut(at, nextUp(time), threshold, side)
        : this.cut(at, from, Number.NaN, 0);
    }
    const s = this.firstRoot(at, threshold, side, (from - start) * scale, (end - start) * scale, 0);
    return s >= 0 ? this.cut(at, Math.min(end, Math.max(from, tidy(start + s / scale))), threshold, 0) : end;
  }

  private hold(at: number, value: number): void {
    const { data } = this;
    data[at + Path.Scale] = data[at + Path.C1] = data[at + Path.C2] = data[at + Path.C3] = data[at + Path.C4] = 0;
    data[at + Path.End] = Infinity;
    data[at + Path.Value] = value;
    data[at + Path.Target] = Number.NaN;
  }

  private cut(at: number, time: number, target: number, side: number): number {
    const { data } = this;
    if (time === data[at + Path.End] && !Number.isNaN(data[at + Path.Target])) return time;
    data[at + Path.Target] = target;
    data[at + Path.NextSide] = side;
    data[at + Path.End] = time;
    return time;
  }

  private valueAt(at: number, s: number): number {
    const { data } = this;
    return (
      data[at + Path.Value] +
      s * (data[at + Path.C1] + s * (data[at + Path.C2] + s * (data[at + Path.C3] + s * data[at + Path.C4])))
    );
  }

  private slopeAt(at: number, s: number): number {
    const { data } = this;
    return (
      data[at + Path.C1] + s * (2 * data[at + Path.C2] + s * (3 * data[at + Path.C3] + s * 4 * data[at + Path.C4]))
    );
  }

  /** How far it can stray from its value midway between a and b, by its Taylor series there; or 0 if it is monotone. */
  private reach(at: number, a: number, b: number): number {
    const { data } = this;
    const s = (a + b) / 2;
    const r = (b - a) / 2;
    const first = Math.abs(this.slopeAt(at, s));
    const second = r * Math.abs(data[at + Path.C2] + s * (3 * data[at + Path.C3] + s * 6 * data[at + Path.C4]));
    const third = r * r * Math.abs(data[at + Path.C3] + s * 4 * data[at + Path.C4]);
    const fourth = r * r * r * Math.abs(data[at + Path.C4]);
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
    let low = a;
    let high = b;
    let s = middle;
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
