// Making, walking and rewriting checked expressions.
import type { Schema, Type, Value } from "../algebra/csets/schema.ts";
import { effects } from "./effects.ts";
import type { Aggregate, Atom, Expr, Pattern } from "./model.ts";
import type { Operator } from "./values/operators.ts";

export const INT: Type = { kind: "int" };
export const REAL: Type = { kind: "real" };
export const BOOL: Type = { kind: "bool" };
export const STRING: Type = { kind: "string" };
export const partOf = (object: number): Type => ({ kind: "part", object });

export const constant = (value: Value, type: Type): Expr => ({ kind: "constant", type, value });
export const apply = (op: Operator, type: Type, ...args: Expr[]): Expr => ({ kind: "apply", type, op, args });
export const not = (of: Expr): Expr => apply("not", BOOL, of);
export const equal = (a: Expr, b: Expr): Expr => apply("==", BOOL, a, b);
export const unequal = (a: Expr, b: Expr): Expr => apply("!=", BOOL, a, b);
export const all = (conditions: readonly Expr[]): Expr =>
  conditions.length === 0 ? constant(true, BOOL) : conditions.reduce((a, b) => apply("and", BOOL, a, b));

export function atomRef({ id, name, object }: Pick<Atom, "id" | "name" | "object">): Expr {
  return { kind: "variable", type: partOf(object), id, name };
}

/** The object of an expression that gives a part. */
export function objectOf({ type }: Expr): number {
  if (type.kind !== "part") throw new TypeError(`expected a part, not ${type.kind}`);
  return type.object;
}

export function fieldOf(schema: Schema, of: Expr, field: number): Expr {
  const object = objectOf(of);
  return { kind: "field", type: schema.objects[object].fields[field].type, of, object, field };
}

export function aggregate(op: Aggregate, type: Type, pattern: Pattern, term?: Expr): Expr {
  return { kind: "aggregate", type, op, pattern, ...(term && { term }) };
}

export const exists = (pattern: Pattern): Expr => aggregate("exists", BOOL, pattern);

export function patternExprs({ atoms, conditions }: Pattern): Expr[] {
  return [...atoms.flatMap((atom) => atom.fields.map(({ value }) => value)), ...conditions];
}

export function mapPattern(pattern: Pattern, change: (expr: Expr) => Expr): Pattern {
  const atoms = pattern.atoms.map((atom) => ({
    ...atom,
    fields: atom.fields.map(({ field, value }) => ({ field, value: change(value) })),
  }));
  return { atoms, conditions: pattern.conditions.map(change), ...(pattern.overlap && { overlap: true }) };
}

export function mapChildren(expr: Expr, change: (child: Expr) => Expr): Expr {
  switch (expr.kind) {
    case "constant":
    case "variable":
    case "var":
    case "time":
    case "elapsed":
    case "random":
      return expr;
    case "field":
    case "series":
    case "delta":
    case "component_size":
      return { ...expr, of: change(expr.of) };
    case "connected":
      return { ...expr, of: change(expr.of), to: change(expr.to) };
    case "apply":
      return { ...expr, args: expr.args.map(change) };
    case "function":
      return { ...expr, args: expr.args.map(change), ...(expr.bound && { bound: change(expr.bound) }) };
    case "aggregate":
      return {
        ...expr,
        pattern: mapPattern(expr.pattern, change),
        ...(expr.term && { term: change(expr.term) }),
        ...(expr.level && { level: change(expr.level) }),
        ...(expr.weight && { weight: change(expr.weight) }),
      };
    case "bind":
      return { ...expr, value: change(expr.value), body: change(expr.body) };
    case "draw":
      return { ...expr, distribution: { ...expr.distribution, args: expr.distribution.args.map(change) } };
  }
}

export function children(expr: Expr): Expr[] {
  const found: Expr[] = [];
  mapChildren(expr, (child) => {
    found.push(child);
    return child;
  });
  return found;
}

export function contains(expr: Expr, test: (part: Expr) => boolean): boolean {
  return test(expr) || children(expr).some((child) => contains(child, test));
}

export const isRandom = (expr: Expr): boolean => effects(expr).draws;
export const readsClock = (expr: Expr): boolean => effects(expr).readsTime || effects(expr).readsElapsed;
export const freeVariables = (expr: Expr): ReadonlySet<number> => effects(expr).variables;

export function substitute(expr: Expr, values: ReadonlyMap<number, Expr>): Expr {
  if (expr.kind === "variable") return values.get(expr.id) ?? expr;
  if (![...freeVariables(expr)].some((id) => values.has(id))) return expr;
  return mapChildren(expr, (child) => substitute(child, values));
}

export function conjuncts(expr: Expr): Expr[] {
  return expr.kind === "apply" && expr.op === "and" ? expr.args.flatMap(conjuncts) : [expr];
}

/** A path and the shorter ones that it goes through: `e.tgt.at`, `e.tgt`, `e`. */
export const prefixes = (path: Expr): Expr[] => [path, ...(path.kind === "field" ? prefixes(path.of) : [])];
