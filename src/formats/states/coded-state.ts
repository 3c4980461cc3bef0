import { violations } from "../../algebra/csets/constraints.ts";
import type { Schema } from "../../algebra/csets/schema.ts";
import type { CSet } from "../../algebra/csets/types.ts";

/** A state in flat columns of numbers, which stay outside the JavaScript heap however large the world is. */
export interface CodedTables {
  /** Links count rows from 0, bools are 0 and 1, enums count their values, and strings count into `strings`. */
  readonly tables: readonly { readonly size: number; readonly columns: readonly ArrayLike<number>[] }[];
  readonly strings: readonly string[];
}

/** A state as its file gives it. An attribute that the file leaves out holds 0, until its default is filled in. */
export interface SavedState extends CodedTables {
  readonly gaps: readonly { readonly object: number; readonly field: number; readonly rows: ArrayLike<number> }[];
}

/** The first breach of a `unique` link or an equation. Equal values have equal codes, so codes will do for values. */
export function firstViolation(schema: Schema, { tables }: CodedTables): string | undefined {
  const [violation] = violations({ schema, tables } as CSet, 1);
  return violation;
}
