// The vars and fields that a rule reads, and the sums that only add to one.
import type { Schema } from "../../../algebra/csets/schema.ts";
import { atomRef, children, fieldOf, freeVariables, isRandom, patternExprs } from "../../../model/expressions.ts";
import type { Assignment, Expr, Pattern, Rule, Timer } from "../../../model/model.ts";
import { numberType } from "../expressions/calls.ts";
import { fold } from "../expressions/fold.ts";
import { MatchFacts } from "./facts.ts";

export type StoredValue = Assignment["target"];

export const statedFields = ({ atoms }: Pattern, schema: Schema): Expr[] =>
  atoms.flatMap((atom) => atom.fields.map(({ field }) => fieldOf(schema, atomRef(atom), field)));

/** Each var and field that is read, in aggregates too. */
export function readsOf(expr: Expr, schema: Schema): StoredValue[] {
  const inner = [...(expr.kind === "aggregate" ? statedFields(expr.pattern, schema) : []), ...children(expr)];
  const reads = inner.flatMap((child) => readsOf(child, schema));
  return expr.kind === "var" || expr.kind === "field" ? [expr, ...reads] : reads;
}

export const patternReads = (pattern: Pattern, schema: Schema): StoredValue[] =>
  [...statedFields(pattern, schema), ...patternExprs(pattern)].flatMap((expr) => readsOf(expr, schema));

/** Whether these are one var, or one field of an object, of whichever parts. */
export const sameColumn = (a: StoredValue, b: StoredValue): boolean =>
  a.kind === "var"
    ? b.kind === "var" && a.index === b.index
    : b.kind === "field" && a.object === b.object && a.field === b.field;

function timerExprs(timer: Timer): readonly Expr[] {
  if (timer.kind === "drawn") return timer.distribution.args;
  return timer.kind === "immediate" ? [] : [timer.kind === "rate" ? timer.rate : timer.delay];
}

export function ruleReads(rule: Rule, schema: Schema): StoredValue[] {
  const exprs = [
    ...timerExprs(rule.timer),
    rule.choice?.value,
    rule.chance,
    rule.priority,
    ...rule.lets.map(({ value }) => value),
    ...rule.creations.flatMap(({ count, atom }) => [count, ...atom.fields.map(({ value }) => value)]),
    ...rule.assignments.flatMap(({ target, value }) => [...children(target), value]),
  ];
  const patterns = [rule.pattern, ...(rule.clones ?? []).flatMap(({ except }) => except)];
  return [
    ...patterns.flatMap((each) => patternReads(each, schema)),
    ...exprs.flatMap((expr) => (expr ? readsOf(expr, schema) : [])),
  ];
}

interface SignedTerm {
  readonly positive: boolean;
  readonly value: Expr;
}

/** The other terms of a sum, if `isSought` holds of one that is added. */
function otherTerms(sum: Expr, isSought: (term: Expr) => boolean, positive = true): SignedTerm[] | undefined {
  if (isSought(sum)) return positive ? [] : undefined;
  if (sum.kind !== "apply" || (sum.op !== "+" && sum.op !== "-")) return undefined;
  const left = { positive, value: sum.args[0] };
  const right = { positive: positive === (sum.op === "+"), value: sum.args[1] };
  const inLeft = otherTerms(left.value, isSought, left.positive);
  if (inLeft) return [...inLeft, right];
  const inRight = otherTerms(right.value, isSought, right.positive);
  return inRight && [left, ...inRight];
}

/** `set v = v + e` becomes `set v += e` if the rule reads v nowhere else, so that its firings add up and do not conflict. */
export function withIncrements(rule: Rule, schema: Schema): Rule {
  const facts = new MatchFacts(rule.pattern, schema);
  const atoms = new Set(rule.pattern.atoms.map(({ id }) => id));
  // An aggregate's atom or a let may stand for any part.
  const anyPart = (read: Expr) => [...freeVariables(read)].some((id) => !atoms.has(id));
  let reads: StoredValue[] | undefined;
  const increment = (assignment: Assignment): Assignment => {
    const { target, op, value } = assignment;
    const isTarget = (term: Expr) => (term.kind === "var" || term.kind === "field") && facts.same(term, target);
    const [first, ...rest] = (op === "=" && !isRandom(target) && otherTerms(value, isTarget)) || [];
    if (!first) return assignment;
    reads ??= ruleReads(rule, schema);
    const readings = reads.filter((read) => sameColumn(read, target) && (anyPart(read) || isTarget(read)));
    if (readings.length > 1) return assignment;
    const add = (sum: Expr, term: SignedTerm) =>
      fold(term.positive === first.positive ? "+" : "-", numberType([sum, term.value]), [sum, term.value]);
    return { target, op: first.positive ? "+=" : "-=", value: rest.reduce(add, first.value) };
  };
  return { ...rule, assignments: rule.assignments.map(increment) };
}
