// What stands behind each value of the builder: a piece of syntax, and as much of its type as writing it needs.
import type { AttributeType, Type } from "../../../algebra/csets/schema.ts";
import { InputError, type Place } from "../../../model/errors.ts";
import type * as Syntax from "../../../model/syntax.ts";

export const NODE = Symbol.for("pushout.node");

export interface ExprNode {
  /** Names and fields take the place where they are used. */
  at(place: Place): Syntax.Expr;
  /** Known for enums and parts at least. */
  readonly type?: Type;
  /** The annotation, if this becomes a param or a var. */
  readonly stated?: AttributeType;
  /** The prior, if this becomes a param. */
  readonly prior?: Syntax.Expr;
  readonly isDistribution?: boolean;
}

export const named = (text: string, place: Place): Syntax.Name => ({ text, place });
export const nameNode = (text: string, type?: Type): ExprNode => ({
  at: (place) => ({ kind: "name", text, place }),
  type,
});
export const fixedNode = (syntax: Syntax.Expr, type?: Type): ExprNode => ({ at: () => syntax, type });
export const typeName = (type: AttributeType): string => (type.kind === "enum" ? type.name : type.kind);

export function nodeOf(value: unknown): ExprNode | undefined {
  return typeof value === "object" && value !== null && NODE in value ? (value[NODE] as ExprNode) : undefined;
}

function literal(value: unknown, place: Place): Syntax.Expr {
  if (typeof value === "number") return { kind: "number", value: value + 0, real: !Number.isSafeInteger(value), place };
  if (typeof value === "boolean") return { kind: "bool", value, place };
  if (typeof value === "string") return { kind: "string", value, place };
  throw new InputError({
    place,
    message: `a value or an expression is needed here, not ${value == null ? value : `this ${typeof value}`}`,
    mend: typeof value === "function" ? "wrap a plain function in fn(type, reads, function)" : undefined,
  });
}

function asEnum(syntax: Syntax.Expr): Syntax.Expr {
  if (syntax.kind === "string") return { kind: "name", text: syntax.value, place: syntax.place };
  return syntax.kind === "if" ? { ...syntax, yes: asEnum(syntax.yes), no: asEnum(syntax.no) } : syntax;
}

/** A plain value or an expression as syntax. Text is an enum's value where `wanted` is an enum. */
export function written(value: unknown, place: Place, wanted?: Type): Syntax.Expr {
  const syntax = nodeOf(value)?.at(place) ?? literal(value, place);
  return wanted?.kind === "enum" ? asEnum(syntax) : syntax;
}

/** As `written`, but refuses a plain boolean, which is what JavaScript's own `===` makes of two expressions. */
export function writtenCondition(value: unknown, place: Place): Syntax.Expr {
  if (typeof value !== "boolean") return written(value, place);
  throw new InputError({
    place,
    message: `this condition is the plain boolean ${value}: JavaScript's ===, !== and ! act once, as the model is built`,
    mend: `compare with .eq() or .ne(), and negate with .not(); for a constant, write typed(bool, ${value})`,
  });
}

export function binary(op: Syntax.BinaryOperator, a: unknown, b: unknown, place: Place): Syntax.Expr {
  const type = nodeOf(a)?.type ?? nodeOf(b)?.type;
  const left = written(a, place, type);
  const right = op === "and" || op === "or" ? writtenCondition(b, place) : written(b, place, type);
  return { kind: "binary", op, left, right, place };
}

/** `a op b op c`, from the left. */
export function chain(op: Syntax.BinaryOperator, operands: readonly Syntax.Expr[]): Syntax.Expr {
  return operands.reduce((left, right) => ({ kind: "binary", op, left, right, place: left.place }));
}

export function argumentsOf(values: readonly unknown[], options: object, place: Place): Syntax.Argument[] {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return [
    ...values.map((value) => ({ value: written(value, place) })),
    ...given.map(([name, value]) => ({ name: named(name, place), value: written(value, place) })),
  ];
}

export function call(callee: string, values: readonly unknown[], place: Place, options: object = {}): Syntax.Expr {
  return { kind: "call", callee: named(callee, place), args: argumentsOf(values, options, place), place };
}
