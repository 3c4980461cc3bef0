// The pieces of syntax that a translation is made of.
import type { Place } from "../model/errors.ts";
import type { Assignment, BinaryOperator, Clause, Declaration, Expr, Name } from "../model/syntax.ts";

/** A run of declarations under one comment. */
export interface Section {
  readonly comment?: string;
  readonly declarations: readonly Declaration[];
}

export interface Translation {
  /** Completes "Imported from FILE, ...". */
  readonly origin: string;
  /** What a reader must know about how the file was understood. */
  readonly notes: readonly string[];
  readonly sections: readonly Section[];
}

/** The place of what stands for nothing in the file. */
export const place: Place = { file: "", line: 0, column: 0 };

export const named = (text: string): Name => ({ text, place });
export const ref = (text: string): Expr => ({ kind: "name", text, place });
export const bool = (value: boolean): Expr => ({ kind: "bool", value, place });
export const real = (value: number): Expr => ({ kind: "number", value, real: true, place });
export const TIME: Expr = { kind: "time", place };

/** Large whole numbers are reals, since a product of ints may not pass 2^53. */
export const number = (value: number): Expr =>
  Number.isInteger(value) && Math.abs(value) < 1e6 ? int(value) : real(value);

export const int = (value: number): Expr => ({ kind: "number", value, real: false, place });
export const negate = (of: Expr): Expr => ({ kind: "unary", op: "-", of, place });
export const not = (of: Expr): Expr => ({ kind: "unary", op: "not", of, place });
export const choice = (condition: Expr, yes: Expr, no: Expr): Expr => ({ kind: "if", condition, yes, no, place });

/** `a op b op c`, from the left. */
export const chain = (op: BinaryOperator, ...operands: Expr[]): Expr =>
  operands.reduce((left, right) => ({ kind: "binary", op, left, right, place }));

export const call = (callee: string, ...args: Expr[]): Expr => ({
  kind: "call",
  callee: named(callee),
  args: args.map((value) => ({ value })),
  place,
});

export const assign = (target: string, op: Assignment["op"], value: Expr): Assignment => ({
  target: ref(target),
  op,
  value,
});

/** The clause or statement `set`, if there is anything to set. */
export const set = (assignments: readonly Assignment[]) =>
  assignments.length > 0 ? [{ kind: "set", assignments, place } as const] : [];

/** The clause `when`, if there is any condition. */
export const when = (...conditions: Expr[]): Clause[] =>
  conditions.length > 0 ? [{ kind: "when", value: chain("and", ...conditions), place }] : [];

export const priority = (value: Expr): Clause => ({ kind: "priority", value, place });
export const timer = (value: Expr): Clause => ({ kind: "timer", value, place });
export const atRate = (rate: Expr): Clause => timer(call("ContinuousHazard", rate));
export const IMMEDIATE = timer(ref("Immediate"));

export const rule = (name: string, clauses: readonly Clause[]): Declaration => ({
  kind: "rule",
  name: named(name),
  clauses,
  place,
});

export const declare = (kind: "param" | "var" | "observe", name: string, value: Expr): Declaration => ({
  kind,
  name: named(name),
  value,
  place,
});

/** A `let` of some reals. */
export const define = (name: string, value: Expr, parameters: readonly string[] = []): Declaration => ({
  kind: "let",
  name: named(name),
  parameters: parameters.map((parameter) => ({ name: named(parameter), type: named("real") })),
  value,
  place,
});
