// Comparing types and naming them in messages.
import type { Schema, Type } from "../../../algebra/csets/schema.ts";
import { BOOL, INT, REAL, STRING } from "../../../model/expressions.ts";
import type { Param } from "../../../model/model.ts";

/** The type of a value, or "timer" or "distribution", which only a param can hold. */
export type Sort = Param["sort"];

export const PRIMITIVES: ReadonlyMap<string, Type> = new Map(
  [INT, REAL, BOOL, STRING].map((type) => [type.kind, type]),
);

export const isNumber = ({ kind }: Sort): boolean => kind === "int" || kind === "real";

export function sameSort(a: Sort, b: Sort): boolean {
  if (a.kind === "enum" && b.kind === "enum") return a.name === b.name;
  if (a.kind === "part" && b.kind === "part") return a.object === b.object;
  return a.kind === b.kind;
}

export const fits = (given: Sort, wanted: Sort): boolean =>
  sameSort(given, wanted) || (given.kind === "int" && wanted.kind === "real");

/** The type that holds both, if there is one. */
export function joined(a: Type, b: Type): Type | undefined {
  if (fits(a, b)) return b;
  return fits(b, a) ? a : undefined;
}

export function sortName(schema: Schema, sort: Sort): string {
  if (sort.kind === "enum") return `a value of ${sort.name}`;
  if (sort.kind === "part") return `a part of ${schema.objects[sort.object].name}`;
  return sort.kind === "int" ? "an int" : `a ${sort.kind}`;
}

/** How to get a `wanted` from a `given`. */
export function conversion(schema: Schema, given: Sort, wanted: Sort): string {
  if (given.kind === "real" && wanted.kind === "int")
    return "make it an integer with round(...), floor(...) or ceil(...)";
  if (given.kind === "bool" && isNumber(wanted)) return 'write "if ... then 1 else 0"';
  if (isNumber(given) && wanted.kind === "bool") return 'compare it, as in "... > 0"';
  if (wanted.kind === "bool") return "write true, false or a comparison";
  if (wanted.kind === "enum") return `the values of ${wanted.name} are ${wanted.values.join(", ")}`;
  if (wanted.kind === "part") return `name an atom of ${schema.objects[wanted.object].name}, or follow a link to one`;
  if (given.kind === "part") return `read one of the fields of ${schema.objects[given.object].name}`;
  return wanted.kind === "string"
    ? "put text in double quotes"
    : `give ${wanted.kind === "real" ? "a number" : sortName(schema, wanted)}`;
}
