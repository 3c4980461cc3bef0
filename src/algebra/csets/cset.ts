// Reading and making instances by number, and finding those numbers from names.
import { AlgebraError } from "../errors.ts";
import type { AttributeType, Schema, Type, Value } from "./schema.ts";
import { type Bindings, isVariable, type Term } from "./terms.ts";
import type { CSet, Spec, TypedSchema } from "./types.ts";

export interface Part {
  readonly object: number;
  readonly row: number;
}

export function range(size: number): number[] {
  return Array.from({ length: size }, (_, index) => index);
}

/** The rows of each object. */
export function rowNumbers(X: CSet<Spec, unknown>): number[][] {
  return X.tables.map(({ size }) => range(size));
}

export function parts(X: CSet<Spec, unknown>): Part[] {
  return X.tables.flatMap(({ size }, object) => range(size).map((row) => ({ object, row })));
}

/** The frozen instance that has one row for each of `elements`. */
export function tabulate<S extends Spec, E, V>(
  schema: TypedSchema<S>,
  elements: readonly (readonly E[])[],
  cell: (element: E, object: number, field: number, type: Type) => V,
): CSet<S, V> {
  const tables = schema.objects.map(({ fields }, object) => {
    const columns = fields.map(({ type }, field) =>
      Object.freeze(elements[object].map((element) => cell(element, object, field, type))),
    );
    return Object.freeze({ size: elements[object].length, columns: Object.freeze(columns) });
  });
  return Object.freeze({ schema, tables: Object.freeze(tables) });
}

/** The initial object. */
export function empty<S extends Spec>(schema: TypedSchema<S>): CSet<S, Value> {
  const none = schema.objects.map((): Value[] => []);
  return tabulate(schema, none, (value) => value);
}

export function cell<V>(X: CSet<Spec, V>, object: number, field: number, row: number): V {
  return X.tables[object].columns[field][row];
}

export function linkColumn(X: CSet, object: number, field: number): readonly number[] {
  return X.tables[object].columns[field] as readonly number[];
}

/** Where a path of fields leads from a part. */
export function follow(X: CSet, { object, row }: Part, path: readonly number[]): Term {
  if (path.length === 0) return row;
  const { type } = X.schema.objects[object].fields[path[0]];
  const next = cell(X, object, path[0], row);
  return type.kind === "part" ? follow(X, { object: type.object, row: next as number }, path.slice(1)) : next;
}

/** Every attribute of every part. */
export function attributeCells(X: CSet): (Part & { field: number; type: AttributeType; term: Term })[] {
  return X.schema.objects.flatMap(({ fields }, object) =>
    fields.flatMap(({ type }, field) =>
      type.kind === "part"
        ? []
        : X.tables[object].columns[field].map((term, row) => ({ object, row, field, type, term })),
    ),
  );
}

/** The variables of an instance are those that occur in it. */
export function variables(X: CSet): string[] {
  return [...new Set(attributeCells(X).flatMap(({ term }) => (isVariable(term) ? [term.variable] : [])))];
}

export function substitute<S extends Spec>(X: CSet<S>, bindings: Bindings): CSet<S> {
  return tabulate(X.schema, rowNumbers(X), (row, object, field) => {
    const term = cell(X, object, field, row);
    return isVariable(term) ? (bindings.get(term.variable) ?? term) : term;
  });
}

/** The same instance, known to hold no variable. */
export function ground<S extends Spec>(X: CSet<S>): CSet<S, Value> {
  const [name] = variables(X);
  if (name !== undefined) throw new AlgebraError(`the variable ${name} has no value`);
  return X as CSet<S, Value>;
}

export function showPart(schema: Schema, { object, row }: Part): string {
  return `${schema.objects[object].name} ${row}`;
}

function indexNamed(items: readonly { name: string }[], name: string, missing: string): number {
  const index = items.findIndex((item) => item.name === name);
  if (index >= 0) return index;
  throw new AlgebraError(`${missing} "${name}" (it has ${items.map((item) => item.name).join(", ") || "none"})`);
}

export function objectNamed(schema: Schema, name: string): number {
  return indexNamed(schema.objects, name, "the schema has no object");
}

export function fieldNamed(schema: Schema, object: number, name: string): number {
  return indexNamed(schema.objects[object].fields, name, `${schema.objects[object].name} has no field`);
}

/** The row of a part that is given by its number, or by its name in a pattern. */
export function rowNamed({ schema, names }: CSet, object: number, part: number | string): number {
  if (typeof part === "number") return part;
  const known = (names?.[object] ?? []).map((name) => ({ name }));
  return indexNamed(known, part, `the pattern has no ${schema.objects[object].name} named`);
}

/** A record keyed by object names, as a list by object number. */
export function byObject<T>(schema: Schema, named: { readonly [object: string]: T | undefined }): (T | undefined)[] {
  const list = schema.objects.map((): T | undefined => undefined);
  for (const [name, value] of Object.entries(named)) list[objectNamed(schema, name)] = value;
  return list;
}

/** The fields of a path, given as names or as one text with dots. */
export function fieldPath(schema: Schema, object: number, path: string | readonly string[]): number[] {
  const names = typeof path === "string" ? path.split(".").filter(Boolean) : path;
  const fields: number[] = [];
  for (const name of names) {
    const type = pathType(schema, object, fields);
    if (type.kind !== "part") throw new AlgebraError(`the path "${names.join(".")}" goes on past an attribute`);
    fields.push(fieldNamed(schema, type.object, name));
  }
  return fields;
}

export function pathType(schema: Schema, object: number, path: readonly number[]): Type {
  if (path.length === 0) return { kind: "part", object };
  const { type } = schema.objects[object].fields[path[0]];
  return type.kind === "part" ? pathType(schema, type.object, path.slice(1)) : type;
}

export function pathNames(schema: Schema, object: number, path: readonly number[]): string[] {
  if (path.length === 0) return [];
  const { name, type } = schema.objects[object].fields[path[0]];
  return type.kind === "part" ? [name, ...pathNames(schema, type.object, path.slice(1))] : [name];
}

/** Equal for equal types, and for no others. */
export function typeKey(type: Type): string {
  if (type.kind === "enum") return JSON.stringify([type.name, type.values]);
  return type.kind === "part" ? String(type.object) : type.kind;
}

export function sameType(a: Type, b: Type): boolean {
  return typeKey(a) === typeKey(b);
}

export function sameSchema(a: Schema, b: Schema): boolean {
  const key = ({ objects }: Schema) =>
    JSON.stringify(objects.map(({ name, fields }) => [name, fields.map((field) => [field.name, typeKey(field.type)])]));
  return a === b || key(a) === key(b);
}

export function admits(type: AttributeType, value: unknown): value is Value {
  switch (type.kind) {
    case "int":
      return Number.isInteger(value) && Math.abs(value as number) <= 2 ** 53;
    case "real":
      return typeof value === "number";
    case "bool":
      return typeof value === "boolean";
    case "string":
      return typeof value === "string";
    case "enum":
      return type.values.includes(value as string);
  }
}

export function describeType(type: AttributeType): string {
  if (type.kind === "enum") return `a value of ${type.name} (${type.values.join(", ")})`;
  return type.kind === "int" ? "an int" : `a ${type.kind}`;
}

/** A function of an immutable value, worked out once. */
export function memoize<K extends object, T>(compute: (key: K) => T): (key: K) => T {
  const known = new WeakMap<K, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}
