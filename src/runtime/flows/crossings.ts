// Event location. While a watcher is rechecked, each condition on flowing values that it evaluates finds when it will next
// turn, and ends the step of a system that it reads there. That system's next step then has the watcher rechecked. This
// is how a kinetic data structure uses its certificates.
import { nextUp } from "../scheduling/instants.ts";
import type { Interval } from "../scheduling/intervals.ts";
import { rangeOf, type TimeFunction } from "../scheduling/thinning.ts";
import type { Heap } from "../structures/heap.ts";
import { isClosed, meeting } from "./bounds/meetings.ts";
import { firstChange, type ModelledFunction, stepFunction } from "./bounds/search.ts";
import { hasTie } from "./bounds/taylor-operations.ts";
import { type Trajectories, tidy } from "./trajectories.ts";

/**
 * Right at a crossing, rounding can turn a condition back and forth, and the slower the crossing the longer. So a search
 * waits until the values have parted: for between these shares of the time.
 */
const [LEAST_WAIT, MOST_WAIT] = [1e-11, 1e-7];

export class Crossings {
  /** Whether conditions locate their crossings. Anything that only looks must leave no trace. */
  active = false;
  /** While a system takes a step, its start: the time at which the conditions in its terms are read. */
  epoch = 0;
  /** The system whose step ends first, of those that a condition has read: its end, and where that is kept. */
  private horizon = Infinity;
  private ends: Heap | undefined;
  private key = 0;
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
    if (values.end(slot) < this.horizon) this.limit(ends, key, values.end(slot));
    return values.range(slot, from, to);
  }

  /** Any other value that jumps as flowing values change. */
  locate(jumping: ModelledFunction, time: number): void {
    this.cutAt(jumping, time, (horizon) => {
      const f = stepFunction(jumping);
      const scale = Math.max(time, Math.min(1, horizon - time));
      const value = f.at(time);
      const after = (gap: number) => Math.min(horizon, Math.max(nextUp(time), time + gap));
      const changeFrom = (soon: number) => (Object.is(f.at(soon), value) ? firstChange(f, value, soon, horizon) : soon);
      let gap = LEAST_WAIT * scale;
      const change = changeFrom(after(gap));
      if (change > after(MOST_WAIT * scale)) return change;
      while (gap < MOST_WAIT * scale && hasTie(() => jumping.model(after(gap), after(gap)))) gap *= 4;
      return changeFrom(after(gap));
    });
  }

  /** Whether two values are equal, given their difference and whether they are so exactly. */
  meet(gap: ModelledFunction, time: number, isExact: boolean): boolean {
    const { active } = this;
    this.active = false;
    const isEqual = isExact || isClosed(gap, time);
    if (!active) return isEqual;
    this.cutAt(gap, time, (horizon) => {
      const f = meeting(gap, isEqual);
      const change = firstChange(f, Number(isEqual), time, horizon);
      const short = tidy(change);
      return short > time && short <= horizon && f.at(short) !== Number(isEqual) ? short : change;
    });
    return isEqual;
  }

  /** Ends the first step to end of those that `f` reads, at the time that `search` finds before then. */
  private cutAt(f: TimeFunction, time: number, search: (horizon: number) => number): void {
    const { owner } = this;
    this.active = false;
    this.horizon = Infinity;
    if (owner) this.limit(owner.ends, owner.key, owner.ends.timeOf(owner.key));
    // The first finds the systems that are read now, and the second those that other branches would read.
    rangeOf(f, time, time);
    if (this.horizon < Infinity) rangeOf(f, time, this.horizon);
    const { horizon, ends, key } = this;
    // If that step has already been cut shorter, this will be asked again then.
    if (ends && horizon < Infinity) cut(ends, key, search(Math.min(horizon, ends.timeOf(key))));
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
