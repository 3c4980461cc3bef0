// Compact copies of what never changes after `init`. They are made when a program is linked, and are no part of its state.

import type { Table } from "../store.ts";
import type { Column } from "./arrays.ts";

/**
 * The inverse of a link: the sources of `key` are `items[start[key]..start[key + 1])`. There are no `items` if they
 * would be the slots in order, as they are for the `src` of a grid or a network.
 */
export interface PackedRows {
  readonly start: Int32Array;
  readonly items: Int32Array | undefined;
}

export function packRows({ columns, births, top }: Table, field: number, target: Table): PackedRows {
  const targets = columns[field];
  const keys = target.top + 1;
  const start = new Int32Array(keys + 1);
  let inOrder = true;
  for (let slot = 1; slot <= top; slot++) {
    if (births[slot] !== 0) start[targets[slot]]++;
    if (births[slot] === 0 || targets[slot] < targets[slot - 1]) inOrder = false;
  }
  for (let key = 1; key <= keys; key++) start[key] += start[key - 1];
  if (inOrder) return { start: start.copyWithin(1, 0), items: undefined };
  const items = new Int32Array(start[keys]);
  for (let slot = top; slot > 0; slot--) if (births[slot] !== 0) items[--start[targets[slot]]] = slot;
  return { start, items };
}

/**
 * Another link of the sources in packed rows, so that a row is read from one place. At `rowOf[key]` in `rows` stands
 * the row's length, and then each target less the key. Neighbouring keys with equal rows share one, which keeps a
 * regular graph in the cache.
 */
export function project({ start, items }: PackedRows, link: Column) {
  const keys = start.length - 1;
  const rowOf = new Int32Array(keys);
  const rows = new Int32Array(start[keys] + keys + 1);
  let [row, used] = [0, 1];
  for (let key = 1; key < keys; key++) {
    const first = start[key];
    const length = start[key + 1] - first;
    let same = rows[row] === length;
    rows[used] = length;
    for (let i = 0; i < length; i++) {
      const offset = link[items ? items[first + i] : first + i + 1] - key;
      rows[used + 1 + i] = offset;
      same &&= rows[row + 1 + i] === offset;
    }
    if (!same) {
      row = used;
      used += 1 + length;
    }
    rowOf[key] = row;
  }
  return used < 2 ** 16 ? { rowOf: new Uint16Array(rowOf), rows: rows.slice(0, used) } : { rowOf, rows };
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
export function refill(target: object | undefined, source: object | undefined): boolean {
  if (!target || !source) return target === source;
  if (!ArrayBuffer.isView(source)) {
    const arrays = Object.values(source);
    return Object.values(target).every((array, i) => refill(array, arrays[i]));
  }
  const [to, from] = [target as Column, source as Column];
  if (to.constructor !== from.constructor || to.length !== from.length) return false;
  to.set(from);
  return true;
}
