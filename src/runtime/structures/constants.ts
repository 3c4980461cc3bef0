// Compact copies of what never changes after `init`. They are made when a program is linked, and are no part of its state.

import type { Table } from "../store.ts";
import type { Column } from "./arrays.ts";

/**
 * A list of slots for each key. At `rowOf[key]` in `rows` stands its length, and then each slot less `stride[0]` times
 * the key. Neighbouring keys with equal rows share one, which keeps a regular graph in the cache.
 */
export interface PackedRows {
  readonly rowOf: Uint16Array | Int32Array;
  readonly rows: Int32Array;
  readonly stride: Int32Array;
}

/** The slots of `key` are `slots[start[key]..start[key + 1])`. */
function pack(start: Int32Array, slots: Int32Array, stride: number): PackedRows {
  const keys = start.length - 1;
  const rowOf = new Int32Array(keys);
  const rows = new Int32Array(start[keys] + keys + 1);
  let [row, used] = [0, 1];
  for (let key = 1; key < keys; key++) {
    const first = start[key];
    const length = start[key + 1] - first;
    let same = rows[row] === length;
    for (let i = 0; same && i < length; i++) same = rows[row + 1 + i] === slots[first + i] - stride * key;
    if (!same) {
      row = used;
      rows[used++] = length;
      for (let i = 0; i < length; i++) rows[used++] = slots[first + i] - stride * key;
    }
    rowOf[key] = row;
  }
  return {
    rowOf: used < 2 ** 16 ? new Uint16Array(rowOf) : rowOf,
    // Otherwise its length depends only on the number of edges, so that another run's network is likely to fit.
    rows: used < rows.length / 2 ? rows.slice(0, used) : rows,
    stride: Int32Array.of(stride),
  };
}

/**
 * The inverse of a link: for each target, its sources in the order of their slots. With `far`, another link of the
 * sources stands in their place, so that a row of neighbours is read from one place.
 */
export function packRows({ columns, births, top }: Table, field: number, target: Table, far?: number): PackedRows {
  const targets = columns[field];
  const ends = far === undefined ? undefined : columns[far];
  const keys = target.top + 1;
  const start = new Int32Array(keys + 1);
  for (let slot = 1; slot <= top; slot++) if (births[slot] !== 0) start[targets[slot]]++;
  for (let key = 1; key <= keys; key++) start[key] += start[key - 1];
  const slots = new Int32Array(start[keys]);
  for (let slot = top; slot > 0; slot--)
    if (births[slot] !== 0) slots[--start[targets[slot]]] = ends ? ends[slot] : slot;
  // In a regular graph, the slots of a part's edges rise by its degree from one part to the next.
  return pack(start, slots, ends ? 1 : Math.round(slots.length / Math.max(1, target.top)));
}

/** A column of ints in the narrowest array that holds them, since less memory is fewer cache misses. */
export function narrow({ columns, top }: Table, field: number): Column {
  const values = columns[field].subarray(0, top + 1);
  let low = 0;
  let high = 0;
  for (let slot = 1; slot <= top; slot++) {
    low = Math.min(low, values[slot]);
    high = Math.max(high, values[slot]);
  }
  if (low >= 0 && high < 2 ** 8) return new Uint8Array(values);
  return low >= -(2 ** 31) && high < 2 ** 31 ? new Int32Array(values) : values;
}

/** Copies an array, or each array of a record, over one of the same kind and length. False if one is of another. */
export function refill(target: object, source: object): boolean {
  if (!ArrayBuffer.isView(source)) {
    const arrays = Object.values(source);
    return Object.values(target).every((array, i) => refill(array, arrays[i]));
  }
  const [to, from] = [target as Column, source as Column];
  if (to.constructor !== from.constructor || to.length !== from.length) return false;
  to.set(from);
  return true;
}
