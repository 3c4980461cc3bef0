import { NO_INTS, NO_REALS, widen } from "./arrays.ts";

/** A hash index from tuples of integers to slots. The tuple at hand is written to `probe`. */
export class Tuples {
  readonly arity: number;
  probe: Float64Array;
  /** The tuple of a slot starts at `slot * arity`. */
  values = NO_REALS;
  heads = NO_INTS;
  next = NO_INTS;

  constructor(arity: number) {
    this.arity = arity;
    this.probe = new Float64Array(arity);
  }

  reserve(capacity: number): void {
    const { heads, next } = this;
    this.values = widen(this.values, capacity * this.arity);
    this.heads = new Int32Array(2 ** Math.ceil(Math.log2(capacity)));
    this.next = new Int32Array(capacity);
    for (const head of heads) for (let slot = head; slot !== 0; slot = next[slot]) this.chain(slot);
  }

  /** The slot that holds the probe, or 0. */
  find(): number {
    const { arity, probe, values } = this;
    for (let slot = this.heads[this.bucket(probe, 0)]; slot !== 0; slot = this.next[slot]) {
      let i = 0;
      while (i < arity && values[slot * arity + i] === probe[i]) i++;
      if (i === arity) return slot;
    }
    return 0;
  }

  insert(slot: number): void {
    for (let i = 0; i < this.arity; i++) this.values[slot * this.arity + i] = this.probe[i];
    this.chain(slot);
  }

  remove(slot: number): void {
    const { heads, next } = this;
    const bucket = this.bucket(this.values, slot * this.arity);
    let before = heads[bucket];
    if (before === slot) heads[bucket] = next[slot];
    else {
      while (next[before] !== slot) before = next[before];
      next[before] = next[slot];
    }
  }

  private chain(slot: number): void {
    const bucket = this.bucket(this.values, slot * this.arity);
    this.next[slot] = this.heads[bucket];
    this.heads[bucket] = slot;
  }

  private bucket(values: Float64Array, from: number): number {
    let hash = 0;
    for (let i = from; i < from + this.arity; i++) {
      hash = Math.imul(hash ^ values[i] ^ (values[i] / 4294967296), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    return hash & (this.heads.length - 1);
  }
}
