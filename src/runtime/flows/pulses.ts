// A flow's term may switch on and off between the times at which an integrator looks. These find where to look.
import type { Interval } from "../scheduling/intervals.ts";
import { rangeOf, type TimeFunction } from "../scheduling/thinning.ts";

/** A switch is placed to within this share of the step. */
const FINEST = 1e-10;
const PROBES = 100_000;

/** Adds the `times` at which a condition or an integer may change: it is constant where its interval is a point. */
export function findSwitches(value: TimeFunction, from: number, to: number, times: number[]): void {
  const finest = Math.max(FINEST * (to - from), 4 * Number.EPSILON * to);
  const pending: Interval[] = [[from, to]];
  for (let probes = 0; probes < PROBES && pending.length > 0; probes++) {
    const [start, end] = pending.pop() as Interval;
    const [low, high] = rangeOf(value, start, end);
    if (low === high || high - low === Infinity) continue;
    const middle = (start + end) / 2;
    if (end - start > finest) pending.push([middle, end], [start, middle]);
    else times.push(middle);
  }
}

/** The middle of each stretch between two switches that is shorter than `brief`, in order and counted from `from`. */
export function pulsesOf(switches: readonly number[], from: number, step: number, brief: number): number[] {
  const times = Float64Array.from(switches).sort();
  const middles: number[] = [];
  for (let i = 1; i < times.length; i++) {
    const length = times[i] - times[i - 1];
    if (length < brief && length > 2 * FINEST * step) middles.push(times[i - 1] - from + length / 2);
  }
  return middles;
}

/**
 * Adds a time at which a smooth function strays far from what its values at the stages of a step suggest, if there is
 * one. It is a branch and bound search, which goes first where the interval strays most.
 */
export function findPulse(f: TimeFunction, from: number, to: number, times: number[]): void {
  const [lowest, highest] = rangeOf(f, from, to);
  if (lowest === highest) return;
  const at = (time: number) => {
    const [low, high] = rangeOf(f, time, time);
    return (low + high) / 2;
  };
  // Only times that the stepper looks at: a pulse at any other would widen the margin, and so hide itself.
  const samples = [0, 0.3, 0.8, 1].map((s) => at(from + s * (to - from)));
  const [least, most] = [Math.min(...samples), Math.max(...samples)];
  const margin = most - least + 1e-7 * Math.max(-least, most);
  const excess = ([low, high]: Interval) => Math.max(least - margin - low, high - most - margin);
  const stretch = (start: number, end: number) => ({ start, end, excess: excess(rangeOf(f, start, end)) });
  const open = [{ start: from, end: to, excess: excess([lowest, highest]) }];
  for (let probes = 0; probes < 100 && open[0]?.excess > 0; probes++) {
    const { start, end } = open[0];
    const middle = (start + end) / 2;
    if (excess([at(middle), at(middle)]) > 0) return void times.push(middle);
    open.splice(0, 1, stretch(start, middle), stretch(middle, end));
    open.sort((a, b) => b.excess - a.excess || 0);
  }
}
