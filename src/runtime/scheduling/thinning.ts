// A rate that follows the clock is sampled by thinning: candidates come at a rate that bounds it over a window,
// and each is kept with the ratio of the true rate to that bound. No pulse is missed, and there is no step error.
import { Fault } from "../../model/errors.ts";
import { EVERYTHING, type Interval, OPERATIONS } from "./intervals.ts";

export function checkedRate(rate: number): number {
  if (rate >= 0 && rate < Infinity) return rate;
  throw new Fault(`a rate must be finite and not negative, and this one is ${rate}`);
}

const UNBOUNDED = "this rate has no finite bound here; for a hazard such as elapsed ^ -0.5, use a Weibull delay";

/** Windows are never narrower than this share of the time. */
const FINEST = 1e-13;
/** So few rings are expected in such a window that the rates at its ends may stand in for a bound. */
const NEGLIGIBLE = 1e-8;
/** How many intervals may be tried in a hunt for the time at which a rate goes bad. */
const PROBES = 100;

export interface TimeFunction {
  at(time: number): number;
  over(from: number, to: number): Interval;
}

/**
 * The factor of a rate that follows time, given the `signs` of the other factors: bit 0 if they are positive for some
 * match, and bit 1 if negative. With both, it gives some match a negative rate wherever it is not 0.
 */
export function withSign(factor: TimeFunction, signs: number): TimeFunction {
  if (signs === 1) return factor;
  const { negate, abs } = OPERATIONS;
  const turn = (range: Interval) => negate(signs === 2 ? range : abs(range, range), range);
  return {
    at: (time) => -(signs === 2 ? factor.at(time) : Math.abs(factor.at(time))),
    over: (from, to) => turn(factor.over(from, to)),
  };
}

/** The window that `open` chose last. */
export class ThinningWindow {
  end = Infinity;
  bound = 0;
  width = 1;

  /** A window from `now` in which few of the candidates of `clocks` such clocks are wasted. It tries `width` first. */
  open(hazard: TimeFunction, now: number, width: number, clocks: number): void {
    const rate = hazard.at(now);
    if (rate === Infinity) throw new Fault(UNBOUNDED);
    checkedRate(rate);
    const scale = Math.max(now, 1e-3);
    for (this.width = Math.min(width, 1e9 * scale); ; this.width /= 2) {
      this.end = now + Math.max(this.width, FINEST * scale);
      const [low, high] = rangeOf(hazard, now, this.end);
      const isFinest = this.width <= FINEST * scale;
      this.bound = high;
      if (high < Infinity && (isFinest || low >= high / 2 || high * this.width * clocks <= 1)) {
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
