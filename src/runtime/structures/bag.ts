import { NO_INTS, widen } from "./arrays.ts";

/** A set of slots, packed into `items[1..size]` so that a random one is found at once. */
export class Bag {
  items = NO_INTS;
  position = NO_INTS;
  size = 0;

  reserve(capacity: number): void {
    this.items = widen(this.items, capacity);
    this.position = widen(this.position, capacity);
  }

  add(slot: number): void {
    const at = ++this.size;
    this.items[at] = slot;
    this.position[slot] = at;
  }

  remove(slot: number): void {
    const { items, position } = this;
    const at = position[slot];
    const last = items[this.size--];
    items[at] = last;
    position[last] = at;
    position[slot] = 0;
  }
}

/** A bag whose members leave only just after being drawn, so that it need not keep each one's position. */
export class UnindexedBag {
  items = NO_INTS;
  size = 0;
  /** The place of the member that was drawn last. */
  drawn = 0;

  reserve(capacity: number): void {
    this.items = widen(this.items, capacity);
  }

  add(slot: number): void {
    this.items[++this.size] = slot;
  }

  remove(slot: number): void {
    const { items, drawn, size } = this;
    items[drawn <= size && items[drawn] === slot ? drawn : items.indexOf(slot)] = items[size];
    this.size = size - 1;
  }
}
