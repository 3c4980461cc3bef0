// An instance (a C-set) is one table for each object of a schema. Parts are rows, numbered from 0.
import type { Schema, Value } from "./schema.ts";

export interface Table<V = Value> {
  readonly size: number;
  /** One column for each field of the object. */
  readonly columns: readonly (readonly V[])[];
}

export interface Instance<V = Value> {
  readonly schema: Schema;
  readonly tables: readonly Table<V>[];
}
