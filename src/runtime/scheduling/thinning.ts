// A rate that follows the clock is sampled by thinning: candidates come at a rate that bounds it over a window,
// and each is kept with the ratio of the true rate to that bound. No pulse is missed, and there is no step error.
import { Fault } from "../../model/errors.ts";
import { EVERYTHING, type Interval, OPERATIONS } from "./intervals.ts";

export function checkedRate(rate: number): number {
  if (rate >= 0 && rate < Infinity) return rate;
  throw new Fault(`a rate must be finite and not negative, and this one is ${rate}`);
}

const UNBOUNDED = "this rate has no finite bound here; for a hazard such as elapsed ^ -0.5, use a Weibull delay";

/** Windows are never narrower than this share of the time, nor wider than that multiple of it. */
const FINEST = 1e-13;
const WIDEST = 1e9;
/** The share of the time after which a bad factor is first tried again. */
const MOMENT = 1e-4;
/** So few rings are expected in such a window that the rates at its ends may stand in for a bound. */
const NEGLIGIBLE = 1e-8;
/** How many intervals may be tried in a hunt for the time at which a rate goes bad. */
const PROBES = 100;

export interface TimeFunction {
  at(time: number): number;
  over(from: number, to: number): Interval;
}

function rateAt(hazard: TimeFunction, time: number): number {
  const rate = hazard.at(time);
  if (rate === Infinity) throw new Fault(UNBOUNDED);
  return checkedRate(rate);
}

/** The total of the rates that `each` visits. It is bad wherever one of them is. */
export function totalHazard(each: (visit: (hazard: TimeFunction) => void) => void): TimeFunction {
  return {
    at(time) {
      let sum = 0;
      each((hazard) => {
        sum += rateAt(hazard, time);
      });
      return sum;
    },
    over(from, to) {
      let [low, high, lowest] = [0, 0, 0];
      each((hazard) => {
        const range = hazard.over(from, to);
        low += range[0];
        high += range[1];
        lowest = Math.min(lowest, range[0]);
      });
      return [lowest < 0 ? lowest : low, high];
    },
  };
}

/** The chance that a factor keeps a candidate that was drawn under its signed bound. A bad value keeps none. */
export function shareOfBound(value: number, bound: number): number {
  const share = value / bound;
  return share > 0 && share < Infinity ? Math.min(share, 1) : 0;
}

const scaleOf = (now: number) => Math.max(now, 1e-3);

/** Whether a factor is negative at `now`, or else where it first leaves 0 within `width`. */
function startsNegative(factor: TimeFunction, now: number, width: number): boolean {
  let value = factor.at(now);
  if (value !== 0) return value < 0;
  const [low, high] = rangeOf(factor, now, now + width);
  if (low >= 0 || high <= 0) return low < 0;
  try {
    for (let step = FINEST * scaleOf(now); value === 0 && step < width; step *= 16) value = factor.at(now + step);
  } catch {
    return false;
  }
  return value < 0;
}

const negated = (factor: TimeFunction): TimeFunction => ({
  at: (time) => -factor.at(time),
  over: (from, to) => OPERATIONS.negate(factor.over(from, to)),
});

/** Whether a window of this `width` from `now`, in which a rate has this range, is one that `open` would take for one clock. */
export function isGoodWindow(low: number, high: number, now: number, width: number): boolean {
  const scale = scaleOf(now);
  return (
    low >= 0 &&
    high < Infinity &&
    (low >= high / 2 || high * width <= 1) &&
    width > FINEST * scale &&
    width <= WIDEST * scale
  );
}

/** The window that `open` chose last. */
export class ThinningWindow {
  end = Infinity;
  bound = 0;
  width = 1;

  /**
   * A window from `now` in which few of the candidates of `clocks` such clocks are wasted, or whose bound is at most
   * `enough`. It tries `width` first.
   */
  open(hazard: TimeFunction, now: number, width: number, clocks: number, enough = 0): void {
    const rate = rateAt(hazard, now);
    const scale = scaleOf(now);
    for (this.width = Math.min(width, WIDEST * scale); ; this.width /= 2) {
      this.end = now + Math.max(this.width, FINEST * scale);
      const [low, high] = rangeOf(hazard, now, this.end);
      const isFinest = this.width <= FINEST * scale;
      this.bound = high;
      if (high < Infinity && (isFinest || low >= high / 2 || high <= enough || high * this.width * clocks <= 1)) {
        if (low < 0) this.end = firstBadTime(hazard, now, this.end) ?? this.end;
        return;
      }
      if (!isFinest) continue;
      // It goes bad right here, which is an error only if the run goes on.
      this.bound = rate;
      if (isBad(hazard, this.end)) return;
      // Intervals may overshoot at a single time, as for sqrt(time - floor(time)) at 1.
      this.bound = Math.max(rate, hazard.at(this.end));
      const span = this.end - now;
      if (this.bound * span < NEGLIGIBLE && rangeOf(hazard, this.end, this.end + span)[1] < Infinity) return;
      throw new Fault(UNBOUNDED);
    }
  }

  /**
   * As `open`, for one factor of a rate. The factor keeps its sign throughout the window, and the bound has that sign.
   * The bound of a bad factor is NaN, since that is an error only if a match has it.
   */
  openSigned(factor: TimeFunction, now: number, width: number, clocks: number, enough = 0): void {
    try {
      const isNegative = startsNegative(factor, now, width);
      this.open(isNegative ? negated(factor) : factor, now, width, clocks, enough);
      if (isNegative) this.bound = -this.bound;
    } catch {
      this.bound = Number.NaN;
      // Taking a range is what locates the crossings that could mend it.
      rangeOf(factor, now, now);
    }
  }

  /** Has the window last for `width`, or for a moment if that is 0. */
  wait(now: number, width: number): void {
    this.width = Math.max(width, MOMENT * scaleOf(now));
    this.end = now + this.width;
  }
}

export function rangeOf(hazard: TimeFunction, from: number, to: number): Interval {
  try {
    return hazard.over(from, to);
  } catch {
    return EVERYTHING;
  }
}

function isBad(hazard: TimeFunction, time: number): boolean {
  try {
    checkedRate(hazard.at(time));
    return false;
  } catch {
    return true;
  }
}

/** Intervals can reach below 0 when the rate does not, so only a time at which it really is bad counts. */
function firstBadTime(hazard: TimeFunction, from: number, to: number): number | undefined {
  const pending: Interval[] = [[from, to]];
  let bad: number | undefined;
  for (let probes = 0; probes < PROBES && pending.length > 0; probes++) {
    const [start, end] = pending.shift() as Interval;
    if (rangeOf(hazard, start, end)[0] >= 0) continue;
    if (isBad(hazard, end)) {
      bad = end;
      pending.length = 0;
    }
    const middle = (start + end) / 2;
    if (end - start > 1e-10 * end) pending.push([start, middle], [middle, end]);
  }
  return bad;
}
