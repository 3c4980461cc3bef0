import { NO_INTS, NO_REALS, widen } from "./arrays.ts";

/** So few entries are all kept in order. */
const FEW = 512;
/** Of more, about one in this many is. */
const SHARE = 32;

/**
 * A time for some slots, earliest first. Only the entries up to a horizon form a heap, in which four children to a node
 * make for few moves. The rest follow in no order, so the heap stays in the cache, and a late time is cheap to change.
 */
export class Heap {
  /** From index 1; `times[1]` is Infinity when there are none. */
  times: Float64Array = Float64Array.of(0, Infinity);
  slots = NO_INTS;
  position = NO_INTS;
  /** By slot, what rounding took off its time. It decides between equal times. */
  remainders = NO_REALS;
  size = 0;
  /** How many entries are no later than the horizon. It is 0 only if there are none at all. */
  private near = 0;
  private horizon = Infinity;
  /** How many more times may be set within the horizon before it is chosen anew. */
  private patience = FEW;
  private readonly hasRemainders: boolean;

  constructor(hasRemainders = false) {
    this.hasRemainders = hasRemainders;
  }

  reserve(capacity: number): void {
    this.position = widen(this.position, capacity);
    if (this.hasRemainders) this.remainders = widen(this.remainders, capacity);
  }

  timeOf(slot: number): number {
    return this.times[this.position[slot]];
  }

  set(slot: number, time: number): void {
    let at = this.position[slot];
    if (at === 0) {
      at = ++this.size;
      if (at >= this.slots.length) this.grow();
    }
    if (time > this.horizon) {
      if (at <= this.near) at = this.vacate(at);
      this.times[at] = time;
      this.slots[at] = slot;
      this.position[slot] = at;
      if (this.near === 0) this.divide();
      return;
    }
    if (at > this.near) {
      if (at !== ++this.near) this.move(this.near, at);
      at = this.near;
    }
    this.place(at, slot, time);
    if (--this.patience === 0) this.divide();
  }

  remove(slot: number): void {
    let at = this.position[slot];
    this.position[slot] = 0;
    if (at <= this.near) at = this.vacate(at);
    const last = this.size--;
    if (at !== last) this.move(last, at);
    if (this.near === 0) this.divide();
  }

  pop(): number {
    const slot = this.slots[1];
    this.remove(slot);
    return slot;
  }

  private grow(): void {
    this.slots = widen(this.slots, 2 * this.size + 6);
    this.times = widen(this.times, 2 * this.size + 6);
  }

  /** Closes the heap over an entry, and gives the place that is left just after it. */
  private vacate(at: number): number {
    const last = this.near--;
    if (at === last) return last;
    if (this.times[last] === this.times[at] && !this.hasRemainders) this.move(last, at);
    else this.place(at, this.slots[last], this.times[last]);
    return last;
  }

  private move(from: number, to: number): void {
    const slot = this.slots[from];
    this.times[to] = this.times[from];
    this.slots[to] = slot;
    this.position[slot] = to;
  }

  /** Takes the earliest of a few spread entries as the horizon, and builds the heap. The work since has paid for that. */
  private divide(): void {
    const { times, slots, size } = this;
    let horizon = Infinity;
    if (size > FEW) for (let i = 0.5; i < SHARE; i++) horizon = Math.min(horizon, times[Math.ceil((size * i) / SHARE)]);
    this.horizon = horizon;
    this.patience = size + FEW;
    if (size === 0) times[1] = Infinity;
    if (horizon === Infinity && this.near === size) return;
    this.near = 0;
    for (let at = 1; at <= size; at++) {
      const time = times[at];
      if (time > horizon) continue;
      const slot = slots[at];
      if (at !== ++this.near) this.move(this.near, at);
      this.place(this.near, slot, time);
    }
  }

  /** Of two slots with one time, whether the first is the earlier. */
  private precedes(slot: number, other: number): boolean {
    return this.hasRemainders && this.remainders[slot] < this.remainders[other];
  }

  private place(from: number, slot: number, time: number): void {
    const { times, slots, position, near } = this;
    let at = from;
    for (let next = (at + 2) >> 2; at > 1 && times[next] >= time; at = next, next = (at + 2) >> 2) {
      if (times[next] === time && !this.precedes(slot, slots[next])) break;
      times[at] = times[next];
      slots[at] = slots[next];
      position[slots[at]] = at;
    }
    for (let first = 4 * at - 2; at >= from && first <= near; first = 4 * at - 2) {
      let next = first;
      for (let child = Math.min(first + 3, near); child > first; child--) {
        if (times[child] <= times[next] && (times[child] < times[next] || this.precedes(slots[child], slots[next])))
          next = child;
      }
      if (times[next] >= time && (times[next] > time || !this.precedes(slots[next], slot))) break;
      times[at] = times[next];
      slots[at] = slots[next];
      position[slots[at]] = at;
      at = next;
    }
    times[at] = time;
    slots[at] = slot;
    position[slot] = at;
  }
}
