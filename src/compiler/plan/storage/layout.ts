// The tables and fields that the engine keeps. Indexes and counters are hidden fields and vars beside the
// model's own, so an expression that reads them is an ordinary expression.
import { linksInto, type Type } from "../../../algebra/csets/schema.ts";
import { INT, objectOf, partOf } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Expr, Model, Variable } from "../../../model/model.ts";
import type { Memo, View } from "../matching/watchers.ts";
import type { Changes } from "./changes.ts";

export interface FieldRef {
  readonly table: number;
  readonly field: number;
}

export type FieldPlan = { readonly type: Type } & (
  | { readonly kind: "stored"; readonly unique: boolean }
  /** A link to the part of a key table that stands for the values of these fields. */
  | { readonly kind: "key"; readonly of: readonly number[] }
  /** The part that points here through a unique link, or none. */
  | { readonly kind: "owner"; readonly link: FieldRef }
  /** The parts that point here. As a value it is their number. */
  | { readonly kind: "sources"; readonly link: FieldRef }
  | { readonly kind: "total"; readonly view: View }
);

export type GlobalPlan =
  | { readonly kind: "var" }
  | { readonly kind: "size"; readonly table: number }
  | { readonly kind: "total"; readonly view: View }
  | { readonly kind: "memo"; readonly memo: Memo };

export interface TablePlan {
  /** `unit` has one part, which is the match of an empty pattern. `keys` and `matches` hold tuples. */
  readonly kind: "object" | "unit" | "keys" | "matches";
  readonly holds: string;
  readonly limit: number;
  readonly arity: number;
  readonly fields: FieldPlan[];
  readonly grows: boolean;
  readonly mortal: boolean;
}

export class Layout {
  readonly model: Model;
  readonly changes: Changes;
  readonly tables: TablePlan[];
  readonly globals: GlobalPlan[];
  /** Goes up whenever something is added, so that code which was generated without it can be made again. */
  version = 0;
  private readonly made = new Map<unknown, unknown>();
  private variables = 0;

  constructor(model: Model, changes: Changes) {
    this.model = model;
    this.changes = changes;
    this.globals = model.vars.map(() => ({ kind: "var" }));
    this.tables = model.schema.objects.map(({ name, fields }, object) => ({
      kind: "object",
      holds: `parts of ${name}`,
      limit: LIMITS.parts,
      arity: 0,
      fields: fields.map(({ type, unique = false }) => ({ kind: "stored", type, unique })),
      grows: changes.created.has(object),
      mortal: changes.deleted.has(object),
    }));
    for (const target of this.tables.keys()) {
      for (const { object, field, unique } of linksInto(model.schema, target)) {
        if (unique) this.reverse({ table: object, field });
      }
    }
  }

  once<T>(key: unknown, make: () => T): T {
    if (!this.made.has(key)) {
      this.made.set(key, make());
      this.version++;
    }
    return this.made.get(key) as T;
  }

  /** The model's variables have ids from 0 up, and ours are negative. */
  variable(): Variable {
    return { id: -++this.variables, name: "" };
  }

  plan({ table, field }: FieldRef): FieldPlan {
    return this.tables[table].fields[field];
  }

  read(of: Expr, field: number): Expr {
    const object = objectOf(of);
    return { kind: "field", type: this.tables[object].fields[field].type, of, object, field };
  }

  addField(table: number, plan: FieldPlan): FieldRef {
    return { table, field: this.tables[table].fields.push(plan) - 1 };
  }

  addGlobal(type: Type, plan: GlobalPlan): Expr & { kind: "var" } {
    return { kind: "var", type, index: this.globals.push(plan) - 1 };
  }

  addTuples(kind: "keys" | "matches", holds: string, arity: number): number {
    const limit = kind === "keys" ? LIMITS.parts : LIMITS.matches;
    return this.tables.push({ kind, holds, limit, arity, fields: [], grows: true, mortal: true }) - 1;
  }

  get unit(): number {
    const plan = { kind: "unit", holds: "worlds", limit: 1, arity: 0, grows: false, mortal: false } as const;
    return this.once("unit", () => this.tables.push({ ...plan, fields: [] }) - 1);
  }

  size(table: number): Expr & { kind: "var" } {
    return this.once(`size ${table}`, () => this.addGlobal(INT, { kind: "size", table }));
  }

  /** The table that a link, an owner or sources lead to. */
  target(ref: FieldRef): number {
    const plan = this.plan(ref);
    if (plan.kind === "sources") return plan.link.table;
    if (plan.type.kind !== "part") throw new TypeError("not a link");
    return plan.type.object;
  }

  /** The field that leads back along `ref`. Asking for it is what gives a link an inverse index. */
  reverse(ref: FieldRef): FieldRef {
    const plan = this.plan(ref);
    if (plan.kind === "owner" || plan.kind === "sources") return plan.link;
    const inverse: FieldPlan =
      plan.kind === "stored" && plan.unique
        ? { kind: "owner", type: partOf(ref.table), link: ref }
        : { kind: "sources", type: INT, link: ref };
    return this.once(`reverse ${ref.table} ${ref.field}`, () => this.addField(this.target(ref), inverse));
  }

  /** The inverse index of a link, if anything has asked for one. */
  inverse({ table, field }: FieldRef): FieldRef | undefined {
    return this.made.get(`reverse ${table} ${field}`) as FieldRef | undefined;
  }

  /** Notes that some code asks which part an owner is. Where none does, a flag says whether there is one. */
  nameOwner({ table, field }: FieldRef): void {
    this.once(`named ${table} ${field}`, () => true);
  }

  namesOwner({ table, field }: FieldRef): boolean {
    return this.made.has(`named ${table} ${field}`);
  }

  /** A hidden link that is equal for two parts just when these fields are. Each `owner` has its own key tables. */
  key(table: number, of: readonly number[], owner = ""): FieldRef {
    const signature = JSON.stringify(of.map((field) => this.plan({ table, field }).type));
    const keys = this.once(`keys ${owner} ${signature}`, () => this.addTuples("keys", "different keys", of.length));
    return this.once(`key ${owner} ${table} ${of}`, () =>
      this.addField(table, { kind: "key", type: partOf(keys), of }),
    );
  }

  /** Whether a stored field can be set while this program runs. */
  isWritten({ table, field }: FieldRef): boolean {
    return this.changes.written.has(`${table} ${field}`);
  }

  flows({ table, field }: FieldRef): boolean {
    return this.model.flows.some(({ changes }) =>
      changes.some(({ target }) => target.kind === "field" && target.object === table && target.field === field),
    );
  }

  /** Whether parts of this table can come or go. */
  turnsOver(table: number): boolean {
    const { grows, mortal } = this.tables[table];
    return grows || mortal;
  }

  /** Whether this field of a living part can ever change. */
  varies(ref: FieldRef): boolean {
    const plan = this.plan(ref);
    switch (plan.kind) {
      case "stored":
        return this.isWritten(ref);
      case "key":
        return plan.of.some((field) => this.isWritten({ table: ref.table, field }));
      case "owner":
      case "sources":
        return this.turnsOver(plan.link.table) || this.varies(plan.link);
      case "total":
        return true;
    }
  }
}
