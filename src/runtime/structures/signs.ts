// A view holds the magnitudes of its members' factors. Their signs are kept beside it, to tell at once whether the
// product of one factor from each view can be negative.
import { NO_INTS, widen } from "./arrays.ts";

/** A set of signs is a union of these. Zero has neither. */
export const POSITIVE = 1;
export const NEGATIVE = 2;

export const signOf = (value: number): number => (value > 0 ? POSITIVE : value < 0 ? NEGATIVE : 0);

/** The signs that a product can have, given those of its two factors. */
export const multiplySigns = (a: number, b: number): number =>
  (a & POSITIVE ? b : 0) | (a & NEGATIVE ? (b >> 1) | ((b & 1) << 1) : 0);

/** The magnitude of `scale`, or NaN if its product with a factor that has one of these signs is negative. */
export const scaleFor = (signs: number, scale: number): number =>
  (signs & (scale < 0 ? POSITIVE : scale > 0 ? NEGATIVE : 0)) === 0 ? Math.abs(scale) : Number.NaN;

const NO_BYTES: Uint8Array = new Uint8Array(0);

/** A set of signs for each member, and their union under each key. A view with no key has them all under 0. */
export class Signs {
  members = NO_BYTES;
  /** For each key, how many members can be positive, and then how many negative. */
  counts = widen(NO_INTS, 2);

  reserve(capacity: number): void {
    this.members = widen(this.members, capacity);
  }

  reserveKeys(capacity: number): void {
    this.counts = widen(this.counts, 2 * capacity);
  }

  of(key: number): number {
    return (this.counts[2 * key] > 0 ? POSITIVE : 0) | (this.counts[2 * key + 1] > 0 ? NEGATIVE : 0);
  }

  /** Returns whether the key's union has changed. */
  set(key: number, slot: number, signs: number): boolean {
    const old = this.members[slot];
    if (old === signs) return false;
    const before = this.of(key);
    this.members[slot] = signs;
    this.counts[2 * key] += (signs & 1) - (old & 1);
    this.counts[2 * key + 1] += (signs >> 1) - (old >> 1);
    return this.of(key) !== before;
  }
}
