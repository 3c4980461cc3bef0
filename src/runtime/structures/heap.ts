import { NO_INTS, NO_REALS, widen } from "./arrays.ts";

/** A time for some slots, earliest first. Four children to a node make for few moves. */
export class Heap {
  /** From index 1; `times[1]` is Infinity when there are none. */
  times: Float64Array = Float64Array.of(0, Infinity);
  slots = NO_INTS;
  position = NO_INTS;
  /** By slot, what rounding took off its time. It decides between equal times. */
  remainders = NO_REALS;
  size = 0;

  reserve(capacity: number): void {
    this.position = widen(this.position, capacity);
    this.remainders = widen(this.remainders, capacity);
  }

  timeOf(slot: number): number {
    return this.times[this.position[slot]];
  }

  set(slot: number, time: number): void {
    let at = this.position[slot];
    if (at === 0) {
      at = ++this.size;
      if (at >= this.slots.length) {
        this.slots = widen(this.slots, 2 * at + 6);
        this.times = widen(this.times, 2 * at + 6);
      }
    }
    this.place(at, slot, time);
  }

  remove(slot: number): void {
    const at = this.position[slot];
    const last = this.size--;
    this.position[slot] = 0;
    if (at !== last) this.place(at, this.slots[last], this.times[last]);
    else if (last === 1) this.times[1] = Infinity;
  }

  pop(): number {
    const slot = this.slots[1];
    this.remove(slot);
    return slot;
  }

  private place(from: number, slot: number, time: number): void {
    const { times, slots, position, remainders, size } = this;
    let at = from;
    for (let next = (at + 2) >> 2; at > 1 && times[next] >= time; at = next, next = (at + 2) >> 2) {
      if (times[next] === time && remainders[slots[next]] <= remainders[slot]) break;
      times[at] = times[next];
      slots[at] = slots[next];
      position[slots[at]] = at;
    }
    for (let first = 4 * at - 2; at >= from && first <= size; first = 4 * at - 2) {
      let next = first;
      for (let child = Math.min(first + 3, size); child > first; child--) {
        if (
          times[child] <= times[next] &&
          (times[child] < times[next] || remainders[slots[child]] < remainders[slots[next]])
        )
          next = child;
      }
      if (times[next] >= time && (times[next] > time || remainders[slots[next]] >= remainders[slot])) break;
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
