// A functor F: C → D between schemas turns each D-set X into the C-set F ; X. This is Δ, or pullback, migration.
// Σ goes the other way, and leaves open whatever D adds.

import { AlgebraError } from "../errors.ts";
import { arrow, type Homomorphism } from "../morphisms/homomorphism.ts";
import { fromComponents } from "../morphisms/maps.ts";
import type { RowSets } from "../morphisms/search.ts";
import { checked } from "./constraints.ts";
import {
  byObject,
  cell,
  fieldNamed,
  fieldPath,
  objectNamed,
  type Part,
  pathType,
  rowNumbers,
  sameSchema,
  sameType,
  showPart,
  tabulate,
} from "./cset.ts";
import { isPartial, openTables, toPartial, toTotal } from "./partial.ts";
import type { NamedPattern } from "./patterns.ts";
import { sameTerm, type Term } from "./terms.ts";
import type { CSet, FieldName, ObjectName, Open, PartName, Path, Spec, TypedSchema } from "./types.ts";

export interface Functor<C extends Spec = Spec, D extends Spec = Spec> {
  readonly dom: TypedSchema<C>;
  readonly codom: TypedSchema<D>;
  readonly objects: readonly number[];
  /** For each object and field of C, a path of D. */
  readonly fields: readonly (readonly (readonly number[])[])[];
}

/** For each object of C, an object of D, alone or with paths for the fields. What is left out keeps its name. */
export type FunctorSpec<C extends Spec, D extends Spec> = {
  readonly [O in ObjectName<C>]?: {
    [P in ObjectName<D>]: P | readonly [P, { readonly [F in FieldName<C, O>]?: Path<D, P> }];
  }[ObjectName<D>];
};

export function functor<C extends Spec, D extends Spec>(
  dom: TypedSchema<C>,
  codom: TypedSchema<D>,
  spec: NoInfer<FunctorSpec<C, D>> = {},
): Functor<C, D> {
  const given = byObject(dom, spec as Record<string, string | [string, Record<string, string>]>).map((image, object) =>
    Array.isArray(image) ? image : ([image ?? dom.objects[object].name, {}] as const),
  );
  const objects = given.map(([name]) => objectNamed(codom, name));
  const fields = dom.objects.map(({ name: owner, fields }, object) => {
    const paths = new Map(
      Object.entries<string>(given[object][1]).map(([name, path]) => [fieldNamed(dom, object, name), path]),
    );
    return fields.map(({ name, type }, field) => {
      const text = paths.get(field) ?? name;
      const path = fieldPath(codom, objects[object], text);
      const wanted = type.kind === "part" ? { ...type, object: objects[type.object] } : type;
      if (sameType(pathType(codom, objects[object], path), wanted)) return path;
      throw new AlgebraError(`not a functor: ${owner}.${name} goes to "${text}", which ends at another type`);
    });
  });
  return { dom, codom, objects, fields };
}

/** Migration from C to D, along a functor from C to D. */
export interface Sigma<C extends Spec = Spec, D extends Spec = Spec> {
  readonly along: Functor<C, D>;
}

/** A functor stands for its Δ, which runs against it. */
export type Migration<From extends Spec = Spec, To extends Spec = Spec> = Functor<To, From> | Sigma<From, To>;

/** The spec `To`, partial if S is. */
export type Migrated<S extends Spec, To extends Spec> = S extends Open<Spec> ? Open<To> : To;

export function sigma<C extends Spec, D extends Spec>(F: Functor<C, D>): Sigma<C, D> {
  for (const [object, paths] of F.fields.entries()) {
    const field = paths.findIndex((path) => path.length !== 1);
    if (field < 0) continue;
    const { name, fields } = F.dom.objects[object];
    throw new AlgebraError(`Σ needs each field to go to one field, but ${name}.${fields[field].name} goes to a path`);
  }
  return { along: F };
}

/** For each object after a migration, the objects whose rows it takes, one after the other. */
function sources(F: Migration): number[][] {
  if (!("along" in F)) return F.objects.map((object) => [object]);
  const { objects, codom } = F.along;
  return codom.objects.map((_, image) => [...objects.keys()].filter((object) => objects[object] === image));
}

/** Where some rows of X are after a migration. */
export function migrateRows(F: Migration, X: CSet<Spec, unknown>, rows: RowSets): number[][] {
  return sources(F).map((objects) => objects.flatMap((object) => rows[object].map((row) => shift(F, X, object) + row)));
}

/** How many rows of other objects Σ puts before those of this one. */
function shift(F: Migration, X: CSet<Spec, unknown>, object: number): number {
  if (!("along" in F)) return 0;
  const { objects } = F.along;
  return X.tables.reduce((sum, { size }, k) => (k < object && objects[k] === objects[object] ? sum + size : sum), 0);
}

/** The end of a path, or nothing if a field on the way is open. */
function reached(X: CSet<Spec, Term | undefined>, { object, row }: Part, path: readonly number[]): Term | undefined {
  if (path.length === 0) return row;
  const { type } = X.schema.objects[object].fields[path[0]];
  const next = cell(X, object, path[0], row);
  if (type.kind !== "part" || next === undefined) return next;
  return reached(X, { object: type.object, row: next as number }, path.slice(1));
}

/** What the fields of a part that Σ sends to one field state. */
function pushed(F: Sigma, X: CSet<Spec, Term | undefined>, part: Part, image: number): Term | undefined {
  const { object, row } = part;
  const [term, ...others] = X.schema.objects[object].fields.flatMap(({ type }, field) => {
    const term = cell(X, object, field, row);
    if (F.along.fields[object][field][0] !== image || term === undefined) return [];
    return type.kind === "part" ? shift(F, X, type.object) + (term as number) : term;
  });
  if (others.every((other) => sameTerm(term, other))) return term;
  throw new AlgebraError(`${showPart(X.schema, part)} has different values in fields that the functor makes one`);
}

/**
 * A partial instance stays partial, and a pattern keeps its names. In a total one, the fields that Σ adds take their
 * defaults. Equations and `unique` links are checked on the result.
 */
export function migrate<From extends Spec, To extends Spec, N extends PartName>(
  F: Migration<From, To>,
  X: NamedPattern<NoInfer<From>, N>,
): NamedPattern<To, readonly [string, N[1]]>;
export function migrate<From extends Spec, To extends Spec, S extends From, V extends Term>(
  F: Migration<From, To>,
  X: CSet<S, V>,
): CSet<Migrated<S, To>, V>;
export function migrate(F: Migration, X: CSet): CSet {
  const [from, to, end] = "along" in F ? [F.along.dom, F.along.codom, "domain"] : [F.codom, F.dom, "codomain"];
  const open = openTables(X);
  if (!sameSchema(open.schema, from)) throw new AlgebraError(`the instance must be on the functor's ${end}`);
  const rows = rowNumbers(open);
  const origins = sources(F).map((objects) =>
    objects.flatMap((object) => rows[object].map((row) => ({ object, row }))),
  );
  const tables = tabulate(to, origins, (part, object, field) =>
    "along" in F ? pushed(F, open, part, field) : reached(open, part, F.fields[object][field]),
  );
  const result = checked<CSet>(isPartial(X) ? toPartial(tables) : toTotal(tables));
  const { names } = X;
  if (!names) return result;
  return Object.freeze({ ...result, names: origins.map((all) => all.map(({ object, row }) => names[object][row])) });
}

export function migrateMap<From extends Spec, To extends Spec, S extends From>(
  F: Migration<From, To>,
  f: Homomorphism<S>,
): Homomorphism<Migrated<S, To>>;
export function migrateMap(F: Migration, f: Homomorphism): Homomorphism {
  if ("along" in F && !isPartial(f.dom)) {
    throw new AlgebraError("Σ migrates maps and rules only if they are partial, since it leaves new fields open");
  }
  const [X, Y] = [migrate(F, f.dom), migrate(F, f.codom)];
  return (isPartial(X) ? fromComponents : arrow)(X, Y, migrateRows(F, f.codom, f.components));
}
