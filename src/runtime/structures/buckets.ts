import { type IntList, NO_INTS, type RealList, widen } from "./arrays.ts";

/** The places of a list of slots, sorted into one bucket for each slot that it holds. */
export class Buckets {
  size = 0;
  slots = NO_INTS;
  ends = NO_INTS;
  /** Where each place of the list goes. */
  private places = NO_INTS;
  private counts = NO_INTS;

  /** `slots` and `ends` are not replaced while the list has no more than this `room`. */
  constructor(room: number) {
    this.slots = new Int32Array(room);
    this.ends = new Int32Array(room);
  }

  /** No slot is above `top`. */
  sort({ items, size }: IntList, top: number): void {
    const counts = widen(this.counts, top + 1).fill(0);
    const [slots, ends] = [this.slots, this.ends].map((array) => widen(array, Math.min(items.length, top)));
    const places = widen(this.places, items.length);
    for (let i = 0; i < size; i++) counts[items[i]]++;
    let buckets = 0;
    for (let slot = 1, end = 0; slot <= top; slot++) {
      if (counts[slot] === 0) continue;
      const start = end;
      end += counts[slot];
      counts[slot] = start;
      slots[buckets] = slot;
      ends[buckets++] = end;
    }
    for (let i = 0; i < size; i++) places[i] = counts[items[i]]++;
    Object.assign(this, { size: buckets, slots, ends, places, counts });
  }

  /** Copies another list of the same length, in the order of the buckets. */
  arrange<List extends IntList | RealList>({ items, size }: List, into: List): void {
    const { places } = this;
    const sorted = widen(into.items, items.length);
    for (let i = 0; i < size; i++) sorted[places[i]] = items[i];
    into.items = sorted;
  }
}
