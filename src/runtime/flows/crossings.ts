// Event location. While a watcher is rechecked, each condition on flowing values that it evaluates finds when it will next
// turn, and ends the step of a system that it reads there. That system's next step then has the watcher rechecked. This
// is how a kinetic data structure uses its certificates.
import { nextUp } from "../scheduling/instants.ts";
import { type Interval, swept } from "../scheduling/intervals.ts";
import { rangeOf, type TimeFunction } from "../scheduling/thinning.ts";
import type { Heap } from "../structures/heap.ts";
import type { Trajectories } from "./trajectories.ts";

/** The most stretches of time that are kept at once, and the most often that they are halved, in a search for a change. */
const [WIDEST, DEEPEST] = [128, 40];

function valueAt(f: TimeFunction, time: number): number {
  try {
    return f.at(time);
  } catch {
    return Number.NaN;
  }
}

/**
 * How far towards `to` the values at WIDEST times may stand in for bounds. Intervals never decide `a > b` for two values
 * that flow alike, so the search must settle for points somewhere. But a steady flow takes steps far longer than the run
 * so far, and a periodic function of it could hide any number of changes between the points.
 */
function samplingHorizon(f: TimeFunction, from: number, to: number): number {
  const furthest = from > 0 ? Math.min(to, 1.25 * from) : to;
  for (let depth = 0, end = furthest; depth < DEEPEST; depth++, end = (from + end) / 2) {
    swept.periods = 0;
    rangeOf(f, from, end);
    if (swept.periods <= 4) return end;
  }
  return furthest;
}

/**
 * The first time in (from, to] at which a piecewise constant function is no longer `value`, or Infinity. If there are
 * too many stretches to search, it gives a time up to which it has searched.
 */
function firstChange(f: TimeFunction, value: number, from: number, to: number, readsFlows: boolean): number {
  const differs = (time: number) => !Object.is(valueAt(f, time) + 0, value + 0);
  let changed: Interval | undefined;
  // Breadth first, so that a stretch which intervals cannot decide does not use up the search.
  let open: Interval[] = [[from, to]];
  let [searched, decided] = [Infinity, false];
  for (let depth = 0; depth < DEEPEST && open.length > 0; depth++) {
    if (open.length > WIDEST && readsFlows) {
      const end = samplingHorizon(f, from, to);
      if (end < to) return Math.min(end, firstChange(f, value, from, end, true));
      break;
    }
    if (open.length > WIDEST) {
      open.length = WIDEST / 2;
      [searched, changed] = [open[open.length - 1][1], undefined];
    }
    const next: Interval[] = [];
    for (const [start, end] of open) {
      const [low, high] = rangeOf(f, start, end);
      if (low === value && high === value) {
        decided = true;
        continue;
      }
      next.push([start, (start + end) / 2], [(start + end) / 2, end]);
      if (!differs(end)) continue;
      changed = [start, end];
      break;
    }
    open = next;
  }
  if (!changed) return decided ? searched : Infinity;
  let [before, after] = changed;
  for (let middle = (before + after) / 2; middle > before && middle < after; middle = (before + after) / 2) {
    if (differs(middle)) after = middle;
    else before = middle;
  }
  return after;
}

export class Crossings {
  /** Whether conditions locate their crossings. Anything that only looks must leave no trace. */
  active = false;
  /** While a system takes a step, its start: the time at which the conditions in its terms are read. */
  epoch = 0;
  /** The system whose step ends first, of those that a condition has read: its end, and where that is kept. */
  private horizon = Infinity;
  private ends: Heap | undefined;
  private key = 0;
  private readsFlows = false;
  /** The system whose own terms are being read, which a switch in time must stop even if it reads no flowing value. */
  owner: { readonly ends: Heap; readonly key: number } | undefined;

  /** A flowing value against a threshold that stands still. See `Trajectories.locate` for `truths`. */
  compare(
    values: Trajectories,
    slot: number,
    ends: Heap,
    key: number,
    threshold: number,
    time: number,
    truths: number,
  ): boolean {
    const side = values.compare(slot, threshold, time);
    if (Number.isNaN(side)) return truths === 0b101;
    if (this.active) cut(ends, key, values.locate(slot, threshold, time, truths));
    return ((truths >> (side + 1)) & 1) === 1;
  }

  range(values: Trajectories, slot: number, ends: Heap, key: number, from: number, to: number): Interval {
    this.readsFlows = true;
    if (values.end(slot) < this.horizon) this.limit(ends, key, values.end(slot));
    return values.range(slot, from, to);
  }

  /** Any other value that jumps as flowing values change. */
  locate(f: TimeFunction, time: number): void {
    const { owner } = this;
    this.active = false;
    this.horizon = Infinity;
    this.readsFlows = false;
    if (owner) this.limit(owner.ends, owner.key, owner.ends.timeOf(owner.key));
    // The first finds the systems that are read now, and the second those that other branches would read.
    rangeOf(f, time, time);
    if (this.horizon < Infinity) rangeOf(f, time, this.horizon);
    const { horizon, ends, key } = this;
    if (ends && horizon < Infinity) {
      // Right at a crossing, rounding can turn a condition back and forth.
      const soon = Math.min(
        horizon,
        Math.max(nextUp(time), time + 1e-11 * Math.max(time, Math.min(1, horizon - time))),
      );
      const value = valueAt(f, time);
      cut(
        ends,
        key,
        Object.is(valueAt(f, soon) + 0, value + 0) ? firstChange(f, value, soon, horizon, this.readsFlows) : soon,
      );
    }
    this.active = true;
  }

  private limit(ends: Heap, key: number, horizon: number): void {
    this.ends = ends;
    this.key = key;
    this.horizon = horizon;
  }
}

function cut(ends: Heap, key: number, time: number): void {
  if (time < Infinity && time < ends.timeOf(key)) ends.set(key, time);
}
