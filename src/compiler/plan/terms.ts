// The shapes of expression that the planner looks for: paths, equalities and facts.
import type { Value } from "../../algebra/csets/schema.ts";
import { isSpeculable, isTotal } from "../../model/effects.ts";
import { apply, BOOL, children, constant, equal, freeVariables, mapChildren } from "../../model/expressions.ts";
import type { Expr, Variable } from "../../model/model.ts";
import { COMPARISONS } from "../../model/values/operators.ts";
import { representative } from "../../model/varying.ts";

export type FieldExpr = Extract<Expr, { kind: "field" }>;
export type AggregateExpr = Extract<Expr, { kind: "aggregate" }>;

/** A variable and the value that it is given. */
export interface Definition {
  readonly variable: Variable;
  readonly value: Expr;
}

const identities = new WeakMap<object, number>();
let identified = 0;

function identity(thing: object): number {
  if (!identities.has(thing)) identities.set(thing, identified++);
  return identities.get(thing) as number;
}

/** One expression for each signature. */
export function distinct(exprs: readonly Expr[]): Expr[] {
  return [...new Map(exprs.map((expr) => [signature(expr), expr])).values()];
}

/** Text that is equal for two expressions that differ only in the names of their own and the `bound` variables. */
export function signature(expr: Expr, bound: readonly Variable[] = []): string {
  const inner = (scope: readonly Variable[]) => children(expr).map((child) => signature(child, scope));
  switch (expr.kind) {
    case "constant": {
      const value = representative(expr);
      return typeof value === "string" ? JSON.stringify(value) : `${value}:${1 / Number(value) < 0}`;
    }
    case "variable": {
      const depth = bound.findLastIndex(({ id }) => id === expr.id);
      return depth < 0 ? `$${expr.id}` : `#${depth}`;
    }
    case "var":
      return `@${expr.index}`;
    case "field":
      return `${inner(bound)}.${expr.field}${expr.type.kind === "bool" ? "?" : ""}`;
    case "apply":
      return `${expr.op}:${expr.type.kind}(${inner(bound)})`;
    case "aggregate": {
      const { atoms, overlap } = expr.pattern;
      const shape = atoms.map(({ object, fields }) => `${object}[${fields.map(({ field }) => field)}]`);
      return `${expr.op}{${shape} ${overlap} ${expr.through} ${inner([...bound, ...atoms])}}`;
    }
    case "function":
      return `function${identity(expr.call)}(${inner(bound)})`;
    default:
      return `${expr.kind}${identity(expr)}`;
  }
}

/** The variable from which a path, a chain of fields, starts. */
export function baseOf(expr: Expr): number | undefined {
  return expr.kind === "variable" ? expr.id : expr.kind === "field" ? baseOf(expr.of) : undefined;
}

/** `expr` with each occurrence of a path replaced. */
export function replacePath(expr: Expr, path: Expr, by: Expr): Expr {
  if (baseOf(expr) === baseOf(path) && signature(expr) === signature(path)) return by;
  return mapChildren(expr, (child) => replacePath(child, path, by));
}

export const readsAny = (expr: Expr, ids: { has(id: number): boolean }): boolean =>
  [...freeVariables(expr)].some((id) => ids.has(id));

export const readsOnly = (expr: Expr, ...variables: Pick<Variable, "id">[]): boolean =>
  [...freeVariables(expr)].every((id) => variables.some((variable) => variable.id === id));

export const isGlobal = (expr: Expr): boolean => freeVariables(expr).size === 0;

export const variablesIn = (exprs: readonly (Expr | undefined)[]): Set<number> =>
  new Set(exprs.flatMap((expr) => (expr ? [...freeVariables(expr)] : [])));

/** Both ways to read an equality. */
export function sides(condition: Expr): (readonly Expr[])[] {
  return condition.kind === "apply" && condition.op === "==" ? [condition.args, condition.args.toReversed()] : [];
}

/** What a condition fixes about the field at the end of a path. */
export interface FieldFact {
  readonly of: FieldExpr;
  readonly value: Value;
}

export function factOf(condition: Expr): FieldFact | undefined {
  const negated = condition.kind === "apply" && condition.op === "not";
  const flag = negated ? condition.args[0] : condition;
  const claims = flag.kind === "field" ? [[flag, constant(!negated, flag.type)]] : sides(condition);
  for (const [of, value] of claims) {
    if (of.kind === "field" && of.type.kind !== "part" && value.kind === "constant" && baseOf(of) !== undefined) {
      return { of, value: value.value };
    }
  }
  return undefined;
}

export const mayOverflow = (expr: Expr): boolean => isSpeculable(expr) && !isTotal(expr);

/** `expr`, or `fallback` where it overflows. */
export const otherwise = (expr: Expr, fallback: Value): Expr =>
  mayOverflow(expr) ? apply("otherwise", expr.type, expr, constant(fallback, expr.type)) : expr;

/**
 * A condition made fit to be tested ahead of its guards: where it would overflow it lets the match through, and
 * whoever uses the match tests the original. A join stays an equality, since no part has an overflowed key.
 */
export function relax(condition: Expr): Expr {
  if (!mayOverflow(condition)) return condition;
  const join = sides(condition).find(
    ([path, key]) =>
      path.kind === "field" &&
      isTotal(path) &&
      key.type.kind === "int" &&
      !isGlobal(key) &&
      !readsAny(key, freeVariables(path)),
  );
  return join
    ? equal(join[0], otherwise(join[1], Number.NaN))
    : apply("otherwise", BOOL, condition, constant(true, BOOL));
}

export function partition<T>(items: readonly T[], test: (item: T) => boolean): [T[], T[]] {
  return [items.filter(test), items.filter((item) => !test(item))];
}

/** The first item with the highest score. */
export function best<T>(items: readonly T[], score: (item: T) => number): T {
  const scores = items.map(score);
  return items[scores.indexOf(Math.max(...scores))];
}

export const isLocated = (expr: Expr): boolean => expr.kind === "apply" && expr.op === "located";

/** A constant that a value is compared with. As the value rises, the outcome is settled once it is `at` the constant, or else `past` it. */
export interface Bound {
  readonly value: Extract<Expr, { kind: "constant" }>;
  readonly stops: "at" | "past";
}

export function boundOf(expr: Expr): Bound | undefined {
  if (expr.kind !== "apply" || !COMPARISONS.includes(expr.op)) return undefined;
  const value = expr.args.find((arg) => arg.kind === "constant");
  const isReached = (value === expr.args[0] ? [">", "<="] : ["<", ">="]).includes(expr.op);
  return value && { value, stops: isReached ? "at" : "past" };
}
