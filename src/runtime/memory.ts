// All that a generated program keeps between calls: the store, and its own indexes, counters and clocks.

import { type Store, Table } from "./store.ts";
import { type Column, type ColumnType, widen } from "./structures/arrays.ts";

export interface Structure {
  reserve?(capacity: number): void;
  reserveKeys?(capacity: number): void;
}

/** A column of a table, or a structure that grows with the tables of its `members` and its `keys`. */
export type CellShape =
  | { readonly column: ColumnType; readonly members: number; readonly keys?: undefined }
  | { readonly make: () => object; readonly members?: number; readonly keys?: number };

export interface Shape {
  /** Tables of the program's own, numbered after the store's. */
  readonly tables: readonly { readonly holds: string; readonly limit: number }[];
  readonly cells: readonly CellShape[];
  readonly ints: number;
  readonly reals: number;
}

export class Memory {
  readonly store: Store;
  readonly tables: Table[];
  readonly cells: object[];
  readonly ints: Int32Array;
  readonly reals: Float64Array;
  readonly #shape: Shape;

  constructor(shape: Shape, store: Store) {
    this.#shape = shape;
    this.store = store;
    this.tables = [...store.tables, ...shape.tables.map(({ holds, limit }) => new Table(holds, limit))];
    this.ints = new Int32Array(shape.ints);
    this.reals = new Float64Array(shape.reals);
    this.cells = shape.cells.map((cell) => {
      if ("column" in cell) return new cell.column(this.tables[cell.members].capacity);
      const structure: Structure = cell.make();
      if (cell.members !== undefined) structure.reserve?.(this.tables[cell.members].capacity);
      if (cell.keys !== undefined) structure.reserveKeys?.(this.tables[cell.keys].capacity);
      return structure;
    });
  }

  /** Makes room for `count` more parts. Returns whether any array was replaced. */
  reserve(table: number, count: number): boolean {
    if (!this.tables[table].reserve(count)) return false;
    const { capacity } = this.tables[table];
    this.#shape.cells.forEach((cell, i) => {
      const structure: Structure = this.cells[i];
      if (cell.keys === table) structure.reserveKeys?.(capacity);
      if (cell.members !== table) return;
      if ("column" in cell) this.cells[i] = widen(structure as Column, capacity);
      else structure.reserve?.(capacity);
    });
    return true;
  }
}
