// The storage of a program while it is being planned. Asking for a hidden field or var is what adds it.
import { links, type Type } from "../../../algebra/csets/schema.ts";
import { effects, type HiddenRead, isSteady, quantityOf } from "../../../model/effects.ts";
import { BOOL, INT, objectOf, partOf } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Atom, Expr, Model, Variable } from "../../../model/model.ts";
import type { Changes } from "./changes.ts";
import {
  coordinatesOf,
  type FieldPlan,
  type FieldRef,
  fieldAt,
  type GlobalPlan,
  type GridPlan,
  gridAt,
  jointsOf,
  refOf,
  type Storage,
  type TablePlan,
  targetOf,
  turnsOver,
} from "./storage.ts";

/** The effects of reading a counter, which is at most the size of a table. */
export const COUNTER = { remote: true, magnitude: LIMITS.parts };

const HIDDEN_TABLE = { cascades: false, dense: false };

export class Layout implements Storage {
  readonly model: Model;
  readonly tables: TablePlan[];
  readonly globals: GlobalPlan[];
  readonly grids: GridPlan[] = [];
  readonly space?: NonNullable<Storage["space"]>;
  private readonly flowing: ReadonlySet<string>;
  private readonly inBlocks: ReadonlySet<number>;
  private readonly made = new Map<string, unknown>();
  /** The name of each grid's reach. */
  private readonly reaches: (string | undefined)[] = [];
  private variables = 0;

  constructor(model: Model, { created, deleted, cascading, merged, written, handedOver, inBlocks }: Changes) {
    this.model = model;
    this.inBlocks = inBlocks;
    this.flowing = new Set(model.flows.flatMap(({ changes }) => changes.map(({ target }) => quantityOf(target))));
    const { space } = model;
    const lengths =
      space?.axes.map(({ length }) => (length?.kind === "constant" ? Number(length.value) : Infinity)) ?? [];
    this.space = space && { lengths, coordinates: space.coordinates };
    this.globals = model.vars.map(() => ({ kind: "var" }));
    this.tables = model.schema.objects.map(({ name, fields }, object) => ({
      ...{ kind: "object", holds: `parts of ${name}`, limit: LIMITS.parts, arity: 0, dense: false },
      fields: fields.map(({ type, unique = false }, field) => {
        const has = (set: ReadonlySet<string>) => set.has(`${object} ${field}`);
        const length = lengths[space?.coordinates[object]?.indexOf(field) ?? -1];
        return {
          ...(length < Infinity && has(this.flowing) && { wraps: length }),
          kind: "stored",
          type,
          unique,
          varies: has(written),
          handedOver: has(handedOver),
        };
      }),
      grows: created.has(object),
      mortal: deleted.has(object),
      cascades: cascading.has(object),
      merges: merged.has(object),
    }));
    for (const link of links(model.schema)) if (link.unique) this.reverse(refOf(link));
  }

  /** What `make` gave the first time that this key was asked for. */
  once<T>(key: string, make: () => T): T {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key) as T;
  }

  /** The model's variables have ids from 0 up, and the planner's are negative. */
  variable(): Variable {
    return { id: -++this.variables, name: "" };
  }

  atom(object: number): Atom {
    return { ...this.variable(), object, fields: [] };
  }

  read(of: Expr, field: number): HiddenRead & { kind: "field" } {
    const object = objectOf(of);
    const { kind, type } = this.tables[object].fields[field];
    const stands = type.kind === "int" ? COUNTER : { remote: true };
    return { kind: "field", type, of, object, field, ...(kind !== "stored" && { stands }) };
  }

  /** Whether a part points at `target` through a unique link. It is the link's inverse, read as a bool. */
  isPointedAt(target: Expr, link: FieldRef): Expr {
    return { kind: "field", type: BOOL, of: target, object: objectOf(target), field: this.reverse(link).field };
  }

  /**
   * Whether one step can turn a link or an inverse from one part to another. A unique link cannot take a target that is
   * held, so its inverse mostly leads to none in between.
   */
  maySwitch(ref: FieldRef): boolean {
    const plan = fieldAt(this, ref);
    if (!plan.varies || plan.kind !== "unique inverse") return plan.varies;
    const [link, { table }] = [fieldAt(this, plan.link), plan.link];
    return (
      link.kind !== "stored" ||
      link.handedOver ||
      this.tables[table].cascades ||
      this.inBlocks.has(table) ||
      !!this.tables[ref.table].merges
    );
  }

  /** Whether a lowered expression reads only its variable's own fields, and each change to those is a write. */
  isLocal(expr: Expr): boolean {
    const { remote, quantities } = effects(expr);
    return isSteady(expr) && !remote && ![...quantities].some((quantity) => this.flowing.has(quantity));
  }

  flows({ table, field }: FieldRef): boolean {
    return this.flowing.has(`${table} ${field}`);
  }

  addField(table: number, plan: FieldPlan): FieldRef {
    return { table, field: this.tables[table].fields.push(plan) - 1 };
  }

  addGlobal(type: Type, plan: GlobalPlan, stands: HiddenRead["stands"]): HiddenRead & { kind: "var" } {
    return { kind: "var", type, index: this.globals.push(plan) - 1, stands };
  }

  addTuples(kind: "keys" | "matches", holds: string, arity: number): number {
    const limit = kind === "keys" ? LIMITS.parts : LIMITS.matches;
    return this.tables.push({ ...HIDDEN_TABLE, kind, holds, limit, arity, fields: [], grows: true, mortal: true }) - 1;
  }

  get unit(): number {
    const plan = { kind: "unit", holds: "worlds", limit: 1, arity: 0, grows: false, mortal: false } as const;
    return this.once("unit", () => this.tables.push({ ...HIDDEN_TABLE, ...plan, fields: [] }) - 1);
  }

  size(table: number): Expr & { kind: "var" } {
    const read = this.once(`size ${table}`, () => this.addGlobal(INT, { kind: "size", table }, COUNTER));
    this.tables[table].size = read.index;
    return read;
  }

  /** The field that leads back along a link or an inverse. A link gets its inverse index here. */
  reverse(link: FieldRef): FieldRef {
    const plan = fieldAt(this, link);
    if (plan.kind === "near") return plan.link ?? this.watchNear(link, plan);
    if ("link" in plan) return plan.link;
    const shared = { link, varies: plan.varies || turnsOver(this, link.table) };
    plan.inverse ??= this.addField(
      targetOf(this, link),
      plan.kind === "stored" && plan.unique
        ? { ...shared, kind: "unique inverse", type: partOf(link.table), identified: false }
        : { ...shared, kind: "preimage", type: INT },
    );
    return plan.inverse;
  }

  /** Notes that code will follow this field to the parts that it leads to, for which a flag would not do. */
  follow(ref: FieldRef): FieldRef {
    const plan = fieldAt(this, ref);
    if (plan.kind === "unique inverse") plan.identified = true;
    return ref;
  }

  /** The hidden field that leads from a part to those near it in such a grid. Grids whose reach has one `name` are shared. */
  near(from: number, wanted: Omit<GridPlan, "id" | "watchedFrom">, name?: string): FieldRef {
    const key = JSON.stringify([wanted.table, wanted.kept, wanted.maxima, name]);
    const grid = this.once(`grid ${key}`, () => {
      this.reaches[this.grids.length] = name;
      return this.grids.push({ ...wanted, id: this.grids.length, watchedFrom: [] }) - 1;
    });
    const varies =
      turnsOver(this, wanted.table) || coordinatesOf(this, wanted.table).some((ref) => fieldAt(this, ref).varies);
    return this.once(`near ${from} ${grid}`, () =>
      this.addField(from, { kind: "near", type: partOf(wanted.table), grid, varies }),
    );
  }

  private watchNear(via: FieldRef, plan: FieldPlan & { kind: "near" }): FieldRef {
    const { id, watchedFrom, ...grid } = this.grids[plan.grid];
    plan.link = this.near(grid.table, { ...grid, table: via.table }, this.reaches[id]);
    watchedFrom.push({ via, grid: (gridAt(this, plan.link) as GridPlan).id });
    return plan.link;
  }

  /** Hidden links that are equal for two parts just when parts of these objects join them: one for each object that can be joined. */
  labels(through: readonly number[]): FieldRef[] {
    return this.once(`labels ${[...new Set(through)].sort()}`, () => {
      const keys = this.addTuples("keys", "components", 1);
      this.tables[keys].through = [...new Set(through)];
      const joints = jointsOf(this, { through });
      for (const link of joints) this.follow(this.reverse(link));
      return [...new Set(joints.map((link) => targetOf(this, link)))].map((table) => {
        const label = this.addField(table, { kind: "key", type: partOf(keys), of: [], varies: true });
        this.reverse(label);
        return label;
      });
    });
  }

  /** A hidden link that is equal for two parts just when these fields are. Each `user` has its own key tables. */
  key(table: number, of: readonly number[], user = ""): FieldRef {
    const fields = of.map((field) => fieldAt(this, { table, field }));
    const types = JSON.stringify(fields.map(({ type }) => type));
    const keys = this.once(`keys ${user} ${types}`, () => this.addTuples("keys", "different keys", of.length));
    const plan = { kind: "key", type: partOf(keys), of, varies: fields.some(({ varies }) => varies) } as const;
    return this.once(`key ${user} ${table} ${of}`, () => this.addField(table, plan));
  }
}
