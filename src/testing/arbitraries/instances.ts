import fc from "fast-check";
import { byObject, fieldNamed, linkColumn, type Part, range } from "../../algebra/csets/cset.ts";
import { toData } from "../../algebra/csets/rows.ts";
import { links, type Type, type Value } from "../../algebra/csets/schema.ts";
import type { CSet, ObjectName, Spec, TypedSchema, ValueOf } from "../../algebra/csets/types.ts";
import { arrow, type Homomorphism } from "../../algebra/morphisms/homomorphism.ts";
import { inclusion } from "../../algebra/morphisms/maps.ts";
import { fill, type RequestedPart } from "./fill.ts";

export interface InstanceConstraints<S extends Spec> {
  /** For each object. Default: 4. */
  readonly maxParts?: number;
  /** By default there are few values, so that they often meet: -2 to 3 for a number, in halves for a real. */
  readonly values?: { readonly [O in ObjectName<S>]?: { readonly [F in keyof S[O]]?: fc.Arbitrary<ValueOf<S[O][F]>> } };
}

export interface MapConstraints<S extends Spec> extends InstanceConstraints<S> {
  /** Default: false. */
  readonly monic?: boolean;
}

const choice = fc.nat(59);

function anyValue(type: Type): fc.Arbitrary<Value> {
  switch (type.kind) {
    case "part":
      return choice;
    case "int":
      return fc.integer({ min: -2, max: 3 });
    case "real":
      return fc.integer({ min: -4, max: 6 }).map((halves) => halves / 2);
    case "bool":
      return fc.boolean();
    case "string":
      return fc.constantFrom("", "a", "b");
    case "enum":
      return fc.constantFrom(...type.values);
  }
}

/** For each object, the cells of one row. */
export function rowChoices<S extends Spec>(
  schema: TypedSchema<S>,
  { values = {} }: InstanceConstraints<S>,
): fc.Arbitrary<Value[]>[] {
  return byObject(schema, values as Record<string, Record<string, fc.Arbitrary<Value>>>).map((given = {}, object) => {
    const own = new Map(
      Object.entries(given).map(([name, arbitrary]) => [fieldNamed(schema, object, name), arbitrary]),
    );
    return fc.tuple(...schema.objects[object].fields.map(({ type }, field) => own.get(field) ?? anyValue(type)));
  });
}

export function requested<S extends Spec>(
  schema: TypedSchema<S>,
  constraints: InstanceConstraints<S>,
): fc.Arbitrary<RequestedPart[][]> {
  const size = { maxLength: constraints.maxParts ?? 4, size: "max" } as const;
  return fc.tuple(
    ...rowChoices(schema, constraints).map((row) =>
      fc.array(
        row.map((cells) => ({ cells })),
        size,
      ),
    ),
  );
}

/** Has fast-check print an instance as the data that makes it. */
export function printable<S extends Spec>(X: CSet<S>): CSet<S, Value> {
  const print = { value: () => JSON.stringify(toData(X)) };
  return Object.freeze(Object.defineProperty({ ...X }, fc.toStringMethod, print)) as CSet<S, Value>;
}

function rowCells(X: CSet, object: number, row: number) {
  return X.tables[object].columns.map((column) => column[row]);
}

/** The inclusion of X into X with those of the requested parts that the constraints allow. */
export function grow<S extends Spec>(X: CSet<S>, more: readonly (readonly RequestedPart[])[]): Homomorphism<S> {
  const all = X.tables.map(({ size }, object) => [
    ...range(size).map((row) => ({ cells: rowCells(X, object, row), fixed: true })),
    ...more[object],
  ]);
  return inclusion(X, printable(fill(X.schema, all).instance));
}

type Picks = readonly (readonly { readonly row: number; readonly link: number }[])[];

export function picks(schema: TypedSchema, maxLength = 4): fc.Arbitrary<Picks> {
  return fc.tuple(...schema.objects.map(() => fc.array(fc.record({ row: choice, link: choice }), { maxLength })));
}

/** A map into Y, from copies of the picked parts and of all that they lead to. */
export function cover<S extends Spec>(Y: CSet<S>, picked: Picks, monic: boolean): Homomorphism<S> {
  const copies = Y.tables.map((): RequestedPart[] => []);
  const has = ({ object, row }: Part) => copies[object].some(({ over }) => over === row);
  function copy({ object, row }: Part, link: number): void {
    const targetsOver = rowCells(Y, object, row);
    const cells = Y.schema.objects[object].fields.map(({ type }, field) =>
      type.kind === "part" ? link >> field : targetsOver[field],
    );
    copies[object].push({ cells, over: row, targetsOver });
    for (const { field, target } of links(Y.schema).filter((each) => each.object === object)) {
      const needed = { object: target, row: linkColumn(Y, object, field)[row] };
      if (!has(needed)) copy(needed, 0);
    }
  }
  for (const [object, { size }] of Y.tables.entries()) {
    for (const { row, link } of size > 0 ? picked[object] : []) {
      const part = { object, row: row % size };
      if (!monic || !has(part)) copy(part, link);
    }
  }
  const { instance, granted } = fill(Y.schema, copies);
  return arrow(
    printable(instance),
    Y,
    granted.map((rows) => rows.map(({ over }) => over as number)),
  );
}

/** Instances that honour the schema's `unique` links and equations. They shrink by parts and by values. */
export function arbitraryInstance<S extends Spec>(
  schema: TypedSchema<S>,
  constraints: InstanceConstraints<NoInfer<S>> = {},
): fc.Arbitrary<CSet<S, Value>> {
  return requested(schema, constraints).map((wished) => printable(fill(schema, wished).instance));
}

/** Homomorphisms between such instances. `maxParts` bounds the codomain. */
export function arbitraryHomomorphism<S extends Spec>(
  schema: TypedSchema<S>,
  constraints: MapConstraints<NoInfer<S>> = {},
): fc.Arbitrary<Homomorphism<S>> {
  return fc
    .tuple(arbitraryInstance(schema, constraints), picks(schema, constraints.maxParts))
    .map(([Y, picked]) => cover(Y, picked, constraints.monic ?? false));
}
