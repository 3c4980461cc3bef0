// Typed expressions. JavaScript's operators cannot be overloaded, so each is a method.
import type { AttributeType, Value } from "../../../algebra/csets/schema.ts";
import type { ValueOf } from "../../../algebra/csets/types.ts";
import { InputError } from "../../../model/errors.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { COMPARISONS, FUNCTIONS } from "../../../model/values/operators.ts";
import { caller } from "../place.ts";
import { mustBeUsed } from "./dropped.ts";
import { binary, call, type ExprNode, fixedNode, NODE, named, nameNode, typeName, written } from "./node.ts";

declare const VALUE: unique symbol;

/** An expression, or a plain value in its place. */
export type Operand<T> = T | Expr<T>;

const TESTS: readonly string[] = [...COMPARISONS, "and", "or", "not", "exists", "connected"];

function isCondition(syntax: Syntax.Expr): boolean {
  if (syntax.kind === "function") return syntax.type.text === "bool";
  return TESTS.includes("op" in syntax ? syntax.op : "callee" in syntax ? syntax.callee.text : "");
}

export function expr<T>(syntax: Syntax.Expr, type?: ExprNode["type"]): Expr<T> {
  const node = fixedNode(syntax, type);
  return new Expr(isCondition(syntax) ? mustBeUsed(node, syntax.place) : node);
}

const operator = (op: Syntax.BinaryOperator) =>
  function (this: unknown, other: unknown) {
    return expr(binary(op, this, other, caller()));
  };

const prefix = (op: "-" | "not") =>
  function (this: unknown) {
    const place = caller();
    return expr({ kind: "unary", op, of: written(this, place), place });
  };

const builtIn = (name: string) =>
  function (this: unknown, ...rest: unknown[]) {
    return expr(call(name, [this, ...rest], caller()));
  };

type Arithmetic = (this: Expr<number>, other: Operand<number>) => Expr<number>;
type Ordering = (this: Expr<number>, other: Operand<number>) => Expr<boolean>;
type Logic = (this: Expr<boolean>, other: Expr<boolean>) => Expr<boolean>;
type Unary<T> = (this: Expr<T>) => Expr<T>;

/** A value of type T that is worked out as the model runs. */
export class Expr<T> {
  declare readonly [VALUE]: T;
  readonly [NODE]: ExprNode;

  constructor(node: ExprNode) {
    this[NODE] = node;
  }

  eq(other: Operand<T>): Expr<boolean> {
    return expr(binary("==", this, other, caller()));
  }

  ne(other: Operand<T>): Expr<boolean> {
    return expr(binary("!=", this, other, caller()));
  }

  [Symbol.toPrimitive](): never {
    throw new InputError({
      place: caller(),
      message: "an expression has no value until the model runs, so JavaScript's operators cannot take it",
      mend: "use its methods, as in beta.times(2) and p.age.lt(18), or hand it to a plain function with fn",
    });
  }

  declare readonly plus: Arithmetic;
  declare readonly minus: Arithmetic;
  declare readonly times: Arithmetic;
  declare readonly div: Arithmetic;
  /** Takes the sign of the divisor. */
  declare readonly mod: Arithmetic;
  declare readonly pow: Arithmetic;
  declare readonly min: Arithmetic;
  declare readonly max: Arithmetic;
  /** `y.atan2(x)` is the angle of the point (x, y), from -π to π. */
  declare readonly atan2: Arithmetic;
  declare readonly lt: Ordering;
  declare readonly le: Ordering;
  declare readonly gt: Ordering;
  declare readonly ge: Ordering;
  declare readonly and: Logic;
  declare readonly or: Logic;
  declare readonly not: Unary<boolean>;
  declare readonly neg: Unary<number>;
  declare readonly abs: Unary<number>;
  declare readonly sqrt: Unary<number>;
  declare readonly exp: Unary<number>;
  declare readonly log: Unary<number>;
  declare readonly sin: Unary<number>;
  declare readonly cos: Unary<number>;
  declare readonly tanh: Unary<number>;
  declare readonly floor: Unary<number>;
  declare readonly ceil: Unary<number>;
  /** Halves go up. */
  declare readonly round: Unary<number>;
}

const OPERATORS = {
  ...({ plus: "+", minus: "-", times: "*", div: "/", mod: "%", pow: "^" } as const),
  ...({ lt: "<", le: "<=", gt: ">", ge: ">=", and: "and", or: "or" } as const),
};

Object.assign(
  Expr.prototype,
  Object.fromEntries(Object.entries(OPERATORS).map(([name, op]) => [name, operator(op)])),
  Object.fromEntries([...FUNCTIONS, "min", "max", "atan2"].map((name) => [name, builtIn(name)])),
  { not: prefix("not"), neg: prefix("-") },
);

export const time = new Expr<number>({ at: (place) => ({ kind: "time", place }) });

/** In a timer, the time since its clock started. */
export const elapsed = new Expr<number>({ at: (place) => ({ kind: "elapsed", place }) });

/** The days from the schedule's `start` to a date such as "2020-03-23". */
export function date(text: string): Expr<number> {
  return expr({ kind: "date", text, place: caller() });
}

/** Uniform in [0, 1), drawn anew at each use. To use one draw twice, bind it with `let`. */
export function random(): Expr<number> {
  return expr(call("random", [], caller()));
}

/** In an observable, the change since the row before. */
export function delta(value: Operand<number>): Expr<number> {
  return expr(call("delta", [value], caller()));
}

/** A plain value as an expression of this type: an integer as a `real`, or text as an enum's value. */
export function typed<T extends AttributeType>(type: T, value: Operand<NoInfer<ValueOf<T>>>): Expr<ValueOf<T>> {
  const place = caller();
  const syntax = written(value, place, type);
  const widened = () =>
    syntax.kind === "number" ? { ...syntax, real: true } : binary("*", value, typed({ kind: "real" }, 1), place);
  return new Expr({ ...fixedNode(type.kind === "real" ? widened() : syntax, type), stated: type });
}

type ValuesRead<R> = { readonly [K in keyof R]: R[K] extends Expr<infer T> ? T : never };

/**
 * A plain function as an expression. It is handed the values of `reads` and called again whenever one changes, so it
 * must depend on nothing else. In a rate, one that reads the clock needs a `bound` that it never exceeds.
 */
export function fn<T extends AttributeType, R extends Record<string, Expr<Value>>>(
  type: T,
  reads: R,
  compute: (values: ValuesRead<R>) => NoInfer<ValueOf<T>>,
  { bound }: { readonly bound?: Operand<number> } = {},
): Expr<ValueOf<T>> {
  const place = caller();
  const names = Object.keys(reads);
  const syntax = {
    kind: "function" as const,
    place,
    call: (...values: Value[]) =>
      compute(Object.fromEntries(names.map((name, i) => [name, values[i]])) as ValuesRead<R>),
    args: names.map((name) => written(reads[name], place)),
    type: named(typeName(type), place),
    ...(bound !== undefined && { bound: written(bound, place) }),
  };
  return expr(syntax, type);
}

export const byName = (name: string, type?: ExprNode["type"]) => new Expr<never>(nameNode(name, type));
