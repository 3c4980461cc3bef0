// Finds when something that follows flowing values next changes, by bisection of what bounds cannot rule out.
import type { Interval } from "../../scheduling/intervals.ts";
import { rangeOf, type TimeFunction } from "../../scheduling/thinning.ts";
import type { TaylorModel } from "./taylor-models.ts";
import { attempt } from "./taylor-operations.ts";

/** A function of time that can also be bounded by a Taylor model, which is tighter than `over` and slower. */
export interface ModelledFunction extends TimeFunction {
  model(from: number, to: number): TaylorModel;
}

/** A function that is constant between jumps, with its quick and its tight bound. None of them throws. */
export interface StepFunction extends TimeFunction {
  tightly(from: number, to: number): Interval;
}

export const modelOver = (f: ModelledFunction, from: number, to: number): TaylorModel =>
  attempt(() => f.model(from, to));

export function valueAt(f: TimeFunction, time: number): number {
  try {
    return f.at(time) + 0;
  } catch {
    return Number.NaN;
  }
}

export const stepFunction = (f: ModelledFunction): StepFunction => ({
  at: (time) => valueAt(f, time),
  over: (from, to) => rangeOf(f, from, to),
  tightly: (from, to) => modelOver(f, from, to).range,
});

/** How many stretches one search may bound by intervals alone, which is enough if they lead straight to a change; and in all. */
const [QUICK_PROBES, PROBES] = [150, 4000];
/** The shortest stretch, as a share of the time. A meeting lasts several times as long. */
const FINEST = 2 ** -43;
/** What has no bounds, such as a plain function of the builder, is sampled at this share of the time. */
const SAMPLING = 1 / 500;

/**
 * The first time in (from, to] at which `f` is no longer `value`, or Infinity. If there are too many stretches to search,
 * it gives a time up to which it has searched.
 */
export function firstChange(f: StepFunction, value: number, from: number, to: number): number {
  const differs = (time: number) => !Object.is(f.at(time), value);
  const isOpen = ([low, high]: Interval) => low !== value || high !== value;
  /** The ends of the stretches that are still to be searched, the nearest last. */
  const ends = [to];
  let start = from;
  let isTight = false;
  for (let probes = 0; ends.length > 0; probes++) {
    if (probes > PROBES && start > from) return start;
    const end = ends[ends.length - 1];
    const middle = (start + end) / 2;
    isTight ||= probes > QUICK_PROBES;
    let range = f.over(start, end);
    if (isOpen(range)) {
      if (isTight) range = f.tightly(start, end);
      const isShort = end - start <= FINEST * Math.max(end, FINEST * to);
      const isSampled = () => {
        if (!isTight || end - start > Math.min(SAMPLING * Math.max(start, to / 1000), (to - from) / 128)) return false;
        const [low, high] = f.tightly(middle, middle);
        return low !== high;
      };
      // A bound that is one other value may differ from the values only by rounding.
      if (!isShort && (range[0] === range[1] ? isOpen(range) && differs(middle) : !isSampled())) {
        ends.push(middle);
        continue;
      }
      if (differs(end)) return bisect(differs, start, end);
      isTight = true;
    }
    start = ends.pop() as number;
  }
  return Infinity;
}

function bisect(differs: (time: number) => boolean, before: number, after: number): number {
  for (let middle = (before + after) / 2; middle > before && middle < after; middle = (before + after) / 2) {
    if (differs(middle)) after = middle;
    else before = middle;
  }
  return after;
}
