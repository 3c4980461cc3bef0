// The tables, fields and globals that a program keeps. Indexes and counters are hidden fields and vars beside the
// model's own, so an expression that reads them is an ordinary expression.

import type { Type } from "../../../algebra/csets/schema.ts";
import type { Expr, Space, Variable } from "../../../model/model.ts";

export interface FieldRef {
  readonly table: number;
  readonly field: number;
}

export type FieldKind =
  /**
   * With `handedOver`, one step may both free a target of this unique link and take it. With `watcher`, it flows exactly in that system.
   * A coordinate that flows has the length at which it `wraps`, if it does.
   */
  | {
      readonly kind: "stored";
      readonly unique: boolean;
      readonly handedOver: boolean;
      readonly watcher?: number;
      readonly wraps?: number;
    }
  /** The parts that are within a grid's reach of this one. With `link`, that leads back. */
  | { readonly kind: "near"; readonly grid: number; link?: FieldRef }
  /** A link to the part of a key table that stands for the values of these fields. */
  | { readonly kind: "key"; readonly of: readonly number[] }
  /** The part that points here through a unique link, or 0. Unless `identified`, a flag says only whether one does. */
  | { readonly kind: "unique inverse"; readonly link: FieldRef; identified: boolean }
  /** The parts that point here. As a value it is their number. */
  | { readonly kind: "preimage"; readonly link: FieldRef }
  | { readonly kind: "total"; readonly watcher: number };

export type FieldPlan = FieldKind & {
  readonly type: Type;
  /** Whether it can change while its part lives. */
  readonly varies: boolean;
  /** For a link that is indexed, the field that leads back along it. */
  inverse?: FieldRef;
};

export type GlobalPlan =
  | { readonly kind: "var"; readonly watcher?: number }
  | { readonly kind: "size"; readonly table: number }
  | { readonly kind: "total" | "memo"; readonly watcher: number };

export interface TablePlan {
  /** `unit` has one part, which is the match of an empty pattern. `keys` and `matches` hold tuples. */
  readonly kind: "object" | "unit" | "keys" | "matches";
  /** What it holds and how many it may, for the message when there are too many. */
  readonly holds: string;
  readonly limit: number;
  readonly arity: number;
  readonly fields: FieldPlan[];
  readonly grows: boolean;
  /** Whether its slots can be empty. */
  readonly mortal: boolean;
  /** Whether a deletion from it may take other parts along. */
  readonly cascades: boolean;
  /** Whether its parts can be merged. */
  readonly merges?: boolean;
  /** For keys that label components, the objects that join those. Such a key holds a serial number. */
  through?: readonly number[];
  /** The first rule that reads those labels, against which relabelling is counted. */
  reader?: number;
  /** Whether each deleted part's slot goes to the last part, so that there are no gaps. */
  dense: boolean;
  /** The global that holds its size, if anything reads that. */
  size?: number;
}

/** An index of where the parts of a table are. */
export interface GridPlan {
  readonly id: number;
  readonly table: number;
  /** Whether each write keeps it up to date. Otherwise it is rebuilt when it is next needed. */
  readonly kept: boolean;
  /** The fields that a radius reads, each with the variable that stands for the most of it in any part. */
  readonly maxima: readonly { readonly ref: FieldRef; readonly variable: Variable }[];
  /** The most that the radius can be for any two parts, if that is known. */
  readonly reach?: Expr;
  /** The `near` fields that lead here and that a watcher reads, each with the grid of its own table. */
  readonly watchedFrom: { readonly via: FieldRef; readonly grid: number }[];
}

export interface Storage {
  readonly grids: readonly GridPlan[];
  /** The length of each axis, or Infinity; and for each object in the space, its field for each. */
  readonly space?: { readonly lengths: readonly number[]; readonly coordinates: Space["coordinates"] };
  readonly tables: readonly TablePlan[];
  readonly globals: readonly GlobalPlan[];
}

export const refOf = ({ object, field }: { object: number; field: number }): FieldRef => ({ table: object, field });

export const fieldAt = ({ tables }: Storage, { table, field }: FieldRef): FieldPlan => tables[table].fields[field];

export const isSameField = (a: FieldRef, b: FieldRef): boolean => a.table === b.table && a.field === b.field;

export const coordinatesOf = ({ space }: Storage, table: number): FieldRef[] =>
  space?.coordinates[table]?.map((field) => ({ table, field })) ?? [];

/** The grid that a `near` field looks in. */
export function gridAt(storage: Storage, ref: FieldRef): GridPlan | undefined {
  const plan = fieldAt(storage, ref);
  return plan.kind === "near" ? storage.grids[plan.grid] : undefined;
}

/** Whether parts of this table can come or go. */
export const turnsOver = ({ tables }: Storage, table: number): boolean => tables[table].grows || tables[table].mortal;

/** The table that a link or an inverse leads to. */
export function targetOf(storage: Storage, ref: FieldRef): number {
  const plan = fieldAt(storage, ref);
  if (plan.kind === "preimage") return plan.link.table;
  if (plan.type.kind !== "part") throw new TypeError("not a link");
  return plan.type.object;
}

/** The field that leads back along a link or an inverse. */
export function backOf(storage: Storage, ref: FieldRef): FieldRef {
  const plan = fieldAt(storage, ref);
  const back = "link" in plan ? plan.link : plan.inverse;
  if (!back) throw new TypeError("the plan has no inverse of this link");
  return back;
}

/** Whether a preimage never changes, and so is one array in compressed sparse row form. */
export function isPacked(storage: Storage, ref: FieldRef): boolean {
  const plan = fieldAt(storage, ref);
  if (plan.kind !== "preimage") return false;
  return !plan.varies && !storage.tables[ref.table].grows && fieldAt(storage, plan.link).kind === "stored";
}

/** The links of the objects that join parts into a component. */
export function jointsOf({ tables }: Storage, { through }: { through: readonly number[] }): FieldRef[] {
  return through.flatMap((table) =>
    tables[table].fields.flatMap(({ kind, type }, field) =>
      kind === "stored" && type.kind === "part" ? [{ table, field }] : [],
    ),
  );
}

/** The key links that lead to a table of labels. */
export function labelsOf({ tables }: Storage, keys: number): FieldRef[] {
  return tables.flatMap(({ fields }, table) =>
    fields.flatMap(({ kind, type }, field) =>
      kind === "key" && type.kind === "part" && type.object === keys ? { table, field } : [],
    ),
  );
}

/** The system in which a var, given by its index, or a field flows exactly, if it does. */
export function systemOf(storage: Storage, place: FieldRef | number): number | undefined {
  const plan = typeof place === "number" ? storage.globals[place] : fieldAt(storage, place);
  return plan.kind === "var" || plan.kind === "stored" ? plan.watcher : undefined;
}
