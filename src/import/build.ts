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
  /** What the file calls a param, var or let in words, where that says more than its name. */
  readonly labels?: ReadonlyMap<string, string>;
}

export interface ImportOptions {
  /** Whether SBML reactions fire at random or are differential equations. Default: as the file says. */
  readonly as?: "rules" | "flows";
  /** SBML ids that get a column besides the usual ones. */
  readonly observe?: readonly string[];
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

export const sum = (terms: readonly Expr[]): Expr =>
  terms.length === 0
    ? int(0)
    : terms.reduce((left, right) => {
        const positive = withoutMinus(right);
        return positive ? chain("-", left, positive) : chain("+", left, right);
      });

/** The opposite of a term, if it is written with a minus in front. */
export function withoutMinus(term: Expr): Expr | undefined {
  if (term.kind === "number") return term.value < 0 ? { ...term, value: -term.value } : undefined;
  if (term.kind === "unary") return term.op === "-" ? term.of : undefined;
  if (term.kind !== "binary" || (term.op !== "*" && term.op !== "/")) return undefined;
  const left = withoutMinus(term.left);
  return left && { ...term, left };
}

/** A product, with no factor of 1 or -1 written. */
export function times(factor: Expr, value: Expr): Expr {
  if (factor.kind !== "number" || Math.abs(factor.value) !== 1) return chain("*", factor, value);
  return factor.value > 0 ? value : negate(value);
}

export function operandsOf(expr: Expr): Expr[] {
  if (expr.kind === "unary") return [expr.of];
  if (expr.kind === "binary") return [expr.left, expr.right];
  if (expr.kind === "if") return [expr.condition, expr.yes, expr.no];
  return expr.kind === "call" ? expr.args.map(({ value }) => value) : [];
}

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

/** A flow that always runs, from the rate at which it changes each var. */
export const flow = (name: string, changes: readonly (readonly [string, Expr])[]): Declaration => ({
  kind: "flow",
  name: named(name),
  clauses: changes.map(([target, by]) => ({ kind: "change", target: ref(target), by, place })),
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
