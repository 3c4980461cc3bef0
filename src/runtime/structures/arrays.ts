export type Column = Uint8Array | Int32Array | Float64Array;
export type ColumnType = new (length: number) => Column;

/** A longer copy. New room is zero, which everywhere means "none", so untouched pages cost no memory. */
export function widen<A extends Column>(array: A, length: number): A {
  if (length <= array.length) return array;
  const wider = new (array.constructor as ColumnType)(length) as A;
  if (array.length > 0) wider.set(array);
  return wider;
}

/** Whether two arrays hold the same values, with -0 apart from 0 and NaN equal to itself. */
export function isEqual(a: Column, b: Column): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false;
  return true;
}

// Shared by every structure that is still empty, since making a typed array is slow.
export const NO_INTS: Int32Array = new Int32Array(0);
export const NO_REALS: Float64Array = new Float64Array(0);

export class IntList {
  items = NO_INTS;
  size = 0;

  /** `items` is not replaced until it holds more than `room`. */
  constructor(room = 0) {
    this.items = widen(NO_INTS, room);
  }

  push(item: number): void {
    if (this.size === this.items.length) this.items = widen(this.items, 2 * this.size + 16);
    this.items[this.size++] = item;
  }

  pop(): number {
    return this.items[--this.size];
  }
}

export class RealList {
  items = NO_REALS;
  size = 0;

  constructor(room = 0) {
    this.items = widen(NO_REALS, room);
  }

  push(item: number): void {
    const at = this.claim(1);
    this.items[at] = item;
  }

  /** Adds `count` places and returns the first. It may replace `items`. */
  claim(count: number): number {
    const first = this.size;
    this.size += count;
    if (this.size > this.items.length) this.items = widen(this.items, 2 * this.size + 6);
    return first;
  }
}

/** A structure that no table makes grow, with its room. */
export function sized<T extends { reserve(capacity: number): void }>(structure: T, capacity: number): T {
  structure.reserve(capacity);
  return structure;
}
