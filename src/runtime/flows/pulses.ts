// A flow's term may switch on and off between the times at which an integrator looks. These find where to look.
import type { Interval } from "../scheduling/intervals.ts";
import { rangeOf, type TimeFunction } from "../scheduling/thinning.ts";
import { magnitudeOf, type TaylorModel } from "./bounds/taylor-models.ts";
import { attempt } from "./bounds/taylor-operations.ts";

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

/** The first of `times` after `from`, or else `to`. */
export const earliest = (times: readonly number[], from: number, to: number): number =>
  times.reduce((first, time) => (time > from && time < first ? time : first), to);

/**
 * The share of a value that the roughness of a term may add to it unseen: in a step that is let stand, and in one that
 * must be shortened anyway. Such errors have one sign, so they add up over a run.
 */
const [TOLERATED, AIMED] = [1e-8, 1e-11];
/** The shortest step to be asked for, as a share of the one that was taken. */
const SHORTEST = 1e-12;

/**
 * If a term is rough within a step, by enough to matter to a value that ranges over `values`, adds a time at which the
 * step must end instead. That is at a kink or a jump, or as near to a smooth pulse as its flank is still gentle.
 */
export function findRoughness(
  term: (from: number, to: number) => TaylorModel,
  values: Interval,
  from: number,
  to: number,
  times: number[],
): void {
  const over = (start: number, end: number) => attempt(() => term(start, end));
  const error = (end: number) => {
    const { rough, quartic } = over(from, end);
    return rough && rough / (magnitudeOf(values) / (end - from) + Math.abs(quartic[0]));
  };
  let high = earliest(times, from, to);
  // What is rough even at an instant has no bounds, and no step would be short enough.
  if (error(high) <= TOLERATED || over(from, from).rough > 0) return;
  const shortest = Math.max(SHORTEST * (to - from), 8 * Number.EPSILON * from);
  let low = from;
  let hasAsked = false;
  while (high - low > shortest) {
    const middle = (low + high) / 2;
    const found = error(middle);
    if (found <= AIMED) low = middle;
    else high = middle;
    if (low === middle && found > AIMED / 100) break;
    if (hasAsked || high - low > (low - from) / 4) continue;
    // Only a kink or a jump is worth placing closely.
    if (over(low, high).rough === 0) break;
    hasAsked = true;
  }
  times.push(low > from ? low : high);
}
