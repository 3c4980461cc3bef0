import { later } from "../scheduling/instants.ts";
import { NO_INTS, NO_REALS, widen } from "./arrays.ts";

/** Clocks that all run for the same delay, and so ring in the order in which they started. */
export class Queue {
  /** From `head` to `tail`. A clock that was dropped leaves a tombstone, 0. */
  slots = NO_INTS;
  times = NO_REALS;
  position = NO_INTS;
  head = 1;
  tail = 1;
  size = 0;
  lastStart = -1;
  lastDue = 0;

  reserve(capacity: number): void {
    this.position = widen(this.position, capacity);
  }

  timeOf(slot: number): number {
    return this.times[this.position[slot]];
  }

  start(slot: number, now: number, delay: number, origin = 0): void {
    if (now !== this.lastStart) this.advance(now, delay, origin);
    if (this.tail >= this.slots.length) this.compact();
    const at = this.tail++;
    this.slots[at] = slot;
    this.times[at] = this.lastDue;
    this.position[slot] = at;
    this.size++;
  }

  remove(slot: number): void {
    this.slots[this.position[slot]] = 0;
    this.position[slot] = 0;
    if (--this.size === 0) this.head = this.tail = 1;
    else while (this.slots[this.head] === 0) this.head++;
  }

  next(): number {
    return this.size === 0 ? Infinity : this.times[this.head];
  }

  pop(): number {
    const slot = this.slots[this.head];
    this.remove(slot);
    return slot;
  }

  /** Takes all clocks that are due, and counts them. They lie at the front of `slots` until the next one starts. */
  takeDue(now: number): number {
    const { slots, times, position, tail } = this;
    let count = 0;
    let at = this.head;
    for (; at < tail && (times[at] <= now || slots[at] === 0); at++) {
      const slot = slots[at];
      position[slot] = 0;
      slots[count] = slot;
      count += Number(slot !== 0);
    }
    this.head = at;
    this.size -= count;
    if (this.size === 0) this.head = this.tail = 1;
    return count;
  }

  private advance(now: number, delay: number, origin: number): void {
    this.lastStart = now;
    this.lastDue = Math.max(this.lastDue, later(now, delay, origin));
  }

  private compact(): void {
    const { slots, times, position } = this;
    let to = 1;
    for (let from = this.head; from < this.tail; from++) {
      if (slots[from] === 0) continue;
      slots[to] = slots[from];
      times[to] = times[from];
      position[slots[to]] = to++;
    }
    this.head = 1;
    this.tail = to;
    if (2 * to < slots.length) return;
    this.slots = widen(slots, 4 * to + 4);
    this.times = widen(times, 4 * to + 4);
  }
}
