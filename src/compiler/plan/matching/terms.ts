// What the planner asks of an expression.
import type { Value } from "../../../algebra/csets/schema.ts";
import { children, constant, contains, freeVariables, mapChildren } from "../../../model/expressions.ts";
import type { Expr, Variable } from "../../../model/model.ts";
import type { Layout } from "../storage/layout.ts";

export type FieldExpr = Extract<Expr, { kind: "field" }>;

const identities = new WeakMap<object, number>();
let identified = 0;

function identity(thing: object): number {
  if (!identities.has(thing)) identities.set(thing, identified++);
  return identities.get(thing) as number;
}

/** Text that is equal for two expressions that differ only in the names of their own and the `bound` variables. */
export function signature(expr: Expr, bound: readonly Variable[] = []): string {
  const inner = (scope: readonly Variable[]) => children(expr).map((child) => signature(child, scope));
  switch (expr.kind) {
    case "constant":
      return typeof expr.value === "string"
        ? JSON.stringify(expr.value)
        : `${expr.value}:${1 / Number(expr.value) < 0}`;
    case "variable": {
      const depth = bound.findLastIndex(({ id }) => id === expr.id);
      return depth < 0 ? `$${expr.id}` : `#${depth}`;
    }
    case "var":
      return `@${expr.index}`;
    case "field":
      return `${inner(bound)}.${expr.field}`;
    case "apply":
      return `${expr.op}:${expr.type.kind}(${inner(bound)})`;
    case "aggregate": {
      const { atoms, overlap } = expr.pattern;
      const shape = atoms.map(({ object, fields }) => `${object}[${fields.map(({ field }) => field)}]`);
      return `${expr.op}{${shape} ${overlap} ${inner([...bound, ...atoms])}}`;
    }
    case "function":
      return `function${identity(expr.call)}(${inner(bound)})`;
    default:
      return `${expr.kind}${identity(expr)}`;
  }
}

/** The variable from which a chain of fields starts. */
export function baseOf(expr: Expr): number | undefined {
  return expr.kind === "variable" ? expr.id : expr.kind === "field" ? baseOf(expr.of) : undefined;
}

/** Whether no two matches with these roots lead to the same part by this path. */
export function isOneToOne(layout: Layout, path: Expr, roots: readonly Variable[]): boolean {
  if (path.kind !== "field") return path.kind === "variable" && roots.length === 1 && path.id === roots[0].id;
  const plan = layout.plan({ table: path.object, field: path.field });
  return (plan.kind === "owner" || (plan.kind === "stored" && plan.unique)) && isOneToOne(layout, path.of, roots);
}

export const readsAny = (expr: Expr, ids: { has(id: number): boolean }): boolean =>
  [...freeVariables(expr)].some((id) => ids.has(id));

export const readsOnly = (expr: Expr, ...variables: Pick<Variable, "id">[]): boolean =>
  [...freeVariables(expr)].every((id) => variables.some((variable) => variable.id === id));

export const isGlobal = (expr: Expr): boolean => freeVariables(expr).size === 0;

/** Both ways to read an equality. */
export function sides(condition: Expr): [Expr, Expr][] {
  if (condition.kind !== "apply" || condition.op !== "==") return [];
  const [a, b] = condition.args;
  return [
    [a, b],
    [b, a],
  ];
}

/** A condition that fixes the field at the end of a path. */
export interface Fact {
  readonly of: FieldExpr;
  readonly value: Value;
}

export function factOf(condition: Expr): Fact | undefined {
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

const isNonzero = (expr: Expr) => expr.kind === "constant" && expr.value !== 0;

const mayBeInfinite = (expr: Expr) =>
  expr.kind === "apply" && (expr.op === "/" ? !isNonzero(expr.args[1]) : ["log", "sqrt", "exp", "^"].includes(expr.op));

/**
 * Whether an expression may be evaluated early, often, or for a part that earlier conditions would turn away:
 * it draws nothing, reads no clock, and cannot fail (short of an int past 2^53).
 */
export function isSafe(layout: Layout, expr: Expr): boolean {
  return !contains(expr, (e) => {
    switch (e.kind) {
      case "constant":
      case "variable":
      case "field":
      case "component_size":
        return false;
      case "var": {
        const plan = layout.globals[e.index];
        return plan.kind === "memo" && !isSafe(layout, plan.memo.value);
      }
      case "aggregate":
        return e.op !== "count" && e.op !== "exists" && e.op !== "sum";
      case "apply":
        if (e.op === "/") return !e.args.some(isNonzero);
        if (e.op === "%") return !isNonzero(e.args[1]);
        return (e.op === "floor" || e.op === "ceil" || e.op === "round") && contains(e, mayBeInfinite);
      default:
        return true;
    }
  });
}

const OVERFLOWS = ["+", "-", "*", "floor", "ceil", "round", "sum"];

/** Whether it cannot even pass 2^53, and so may be evaluated in states in which the model never would. */
export function cannotFail(layout: Layout, expr: Expr): boolean {
  const overflows = (e: Expr) => "op" in e && e.type.kind === "int" && OVERFLOWS.includes(e.op);
  return isSafe(layout, expr) && !contains(expr, overflows);
}

/** `expr` with each occurrence of a path replaced. */
export function replacePath(expr: Expr, path: Expr, by: Expr): Expr {
  if (baseOf(expr) === baseOf(path) && signature(expr) === signature(path)) return by;
  return mapChildren(expr, (child) => replacePath(child, path, by));
}

export function partition<T>(items: readonly T[], test: (item: T) => boolean): [T[], T[]] {
  return [items.filter(test), items.filter((item) => !test(item))];
}

/** The first item with the highest score. */
export function best<T>(items: readonly T[], score: (item: T) => number): T {
  const scores = items.map(score);
  return items[scores.indexOf(Math.max(...scores))];
}
