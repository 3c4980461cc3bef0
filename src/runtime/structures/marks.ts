import { NO_INTS, widen } from "./arrays.ts";

/** The dirty slots: a bit for each, and a list of the words of 32 that have any set. */
export class Marks {
  bits = NO_INTS;
  words = NO_INTS;

  reserve(capacity: number): void {
    this.bits = widen(this.bits, (capacity >> 5) + 1);
    this.words = widen(this.words, this.bits.length);
  }

  /** Puts a list of `count` words in order if it is long, so that all that follows runs through memory in order. */
  sort(count: number): void {
    const { bits, words } = this;
    if (count < 16 || count * 64 < bits.length) return;
    for (let word = 0, at = 0; at < count; word++) {
      words[at] = word;
      at += Number(bits[word] !== 0);
    }
  }
}
