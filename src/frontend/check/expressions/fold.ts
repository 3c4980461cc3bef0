// Working out what reads only params.
import type { Type } from "../../../algebra/csets/schema.ts";
import { Fault, type Place } from "../../../model/errors.ts";
import { apply, children, constant, contains, REAL } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { type Constant, originOf, withOrigin } from "../../../model/origins.ts";
import { type Operator, operate } from "../../../model/values/operators.ts";
import { derived, holding } from "../../../model/varying.ts";
import { refuse } from "../report.ts";

/** Lets can double an expression at each step. Past this many terms, its value is shown in its place. */
const MOST_SHOWN = 100;

/** A new constant of the same value. */
export const restated = (expr: Constant, type = expr.type, param = expr.param): Constant =>
  holding({ kind: "constant" as const, type, ...(param && { param }) }, "value", expr);

const tunable = (expr: Constant): Constant => withOrigin(restated(expr), { ...originOf(expr), tunable: true });

export const asParam = (expr: Constant, param: string): Constant =>
  withOrigin(restated(expr, expr.type, param), { ...originOf(expr), tunable: true, written: undefined });

/** Keeps a declared `real` real when what stands for it is an int, so that no type depends on a param's value. */
export function widened(expr: Expr, type: Type): Expr {
  if (expr.type.kind !== "int" || type.kind !== "real") return expr;
  if (expr.kind === "constant") return withOrigin(restated(expr, type), originOf(expr));
  return apply("*", REAL, expr, constant(1, REAL));
}

const termsShown = (expr: Expr): number =>
  children(originOf(expr).written ?? expr).reduce((terms, child) => terms + termsShown(child), 1);

function operateOn(op: Operator, type: Type, args: readonly Expr[]): Constant {
  const rest = { kind: "constant", type } as const;
  const result = args.every((arg) => arg.kind === "constant")
    ? derived(rest, args, (...values) => operate(op, type, values, (value) => value))
    : { ...rest, value: operate(op, type, args, (arg) => evaluate(arg).value) };
  const written = apply(op, type, ...args);
  return withOrigin(result, {
    tunable: args.some((arg) => originOf(arg).tunable),
    ...(termsShown(written) <= MOST_SHOWN && { written }),
  });
}

const readsOnlyParams = (expr: Expr): boolean => !contains(expr, ({ kind }) => kind !== "constant" && kind !== "apply");

/** `op` applied to `args`. What would fault is left to the run, which may never reach it. */
export function fold(op: Operator, type: Type, args: readonly Expr[]): Expr {
  const [first] = args;
  if (op === "if" && first.kind === "constant") {
    const taken = widened(args[first.value ? 1 : 2], type);
    return taken.kind === "constant" && originOf(first).tunable ? tunable(taken) : taken;
  }
  // A guard may keep `and` or `or` from a second operand that reads only params but would fault.
  const guarded = (op === "and" || op === "or") && first.kind === "constant" && readsOnlyParams(args[1]);
  if (guarded || args.every((arg) => arg.kind === "constant")) {
    try {
      return operateOn(op, type, args);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
    }
  }
  return apply(op, type, ...args);
}

function holds(type: Type, value: unknown): boolean {
  if (type.kind === "enum") return type.values.includes(value as string);
  if (type.kind === "int") return Number.isSafeInteger(value);
  return typeof value === (type.kind === "real" ? "number" : type.kind === "bool" ? "boolean" : "string");
}

function evaluate(expr: Expr): Constant {
  if (expr.kind === "constant") return expr;
  if (expr.kind === "function") {
    const value = expr.call(...expr.args.map((arg) => evaluate(arg).value));
    if (!holds(expr.type, value)) throw new Fault(`the function gave ${String(value)}, which is not of its type`);
    return { kind: "constant", type: expr.type, value };
  }
  if (expr.kind !== "apply") throw new TypeError(`a constant expression has no ${expr.kind}`);
  if (expr.op === "if") return evaluate(fold("if", expr.type, expr.args.with(0, evaluate(expr.args[0]))));
  return operateOn(expr.op, expr.type, expr.args);
}

/** The value of an expression that reads only params. */
export function settle(expr: Expr, place: Place): Constant {
  try {
    return evaluate(expr);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return refuse(place, error.message, 'change the params that it reads, or guard it with "if"');
  }
}
