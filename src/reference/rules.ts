// Which matches of a rule carry a clock, what their timers read, and how a basis is completed.

import { memoize } from "../algebra/csets/cset.ts";
import type { Type } from "../algebra/csets/schema.ts";
import { Fault } from "../model/errors.ts";
import { atomRef, children, freeVariables, patternExprs, unequal } from "../model/expressions.ts";
import type { Atom, Expr, Pattern, Rule } from "../model/model.ts";
import { FORMS } from "../random/distributions.ts";
import { dangling, effectOf } from "./effect.ts";
import { bind, draw, type EvalScope, type MatchedParts, matches, numeric } from "./evaluate.ts";
import { holds } from "./parts.ts";

/** L, in which a deleted atom overlaps no other. */
export const leftSide = memoize(({ pattern, deleted }: Rule): Pattern => {
  if (!pattern.overlap) return pattern;
  const apart = pattern.atoms.flatMap((a) =>
    pattern.atoms
      .filter((b) => deleted.includes(a.id) && b !== a && b.object === a.object)
      .map((b) => unequal(atomRef(a), atomRef(b))),
  );
  return { ...pattern, conditions: [...apart, ...pattern.conditions] };
});

/** Some atoms of a pattern, with the fields and conditions that read none of its others. */
export function restrict(pattern: Pattern, atoms: readonly Atom[]): Pattern {
  const within = (expr: Expr) => pattern.atoms.every((a) => atoms.includes(a) || !freeVariables(expr).has(a.id));
  return {
    ...pattern,
    atoms: atoms.map((atom) => ({ ...atom, fields: atom.fields.filter(({ value }) => within(value)) })),
    conditions: pattern.conditions.filter(within),
  };
}

const basisOf = memoize((rule: Rule) => restrict(leftSide(rule), rule.pattern.atoms.slice(0, rule.basis)));

/** The rule cut down to what decides its dangling condition, none of which is random, and the ids that this reads. */
const linkChanges = memoize((rule: Rule): { rule: Rule; reads: ReadonlySet<number> } => {
  const doomed = rule.pattern.atoms.filter(({ id }) => rule.deleted.includes(id));
  const matters = (type: Type) => type.kind === "part" && doomed.some(({ object }) => object === type.object);
  const assignments = rule.assignments.filter(({ target }) => matters(target.type));
  const creations = rule.creations
    .map((creation) => {
      const fields = creation.atom.fields.filter(({ value }) => matters(value.type));
      return { ...creation, atom: { ...creation.atom, fields } };
    })
    .filter(({ atom, count }) => !count || atom.fields.length > 0);
  const exprs = [
    ...assignments.flatMap(({ target, value }) => [target, value]),
    ...creations.flatMap(({ atom, count }) => [...(count ? [count] : []), ...atom.fields.map(({ value }) => value)]),
  ];
  const merged = rule.merges?.flatMap(({ from, into }) => [from, into]) ?? [];
  const reads = new Set([
    ...rule.deleted,
    ...(doomed.length > 0 ? merged : []),
    ...exprs.flatMap((expr) => [...freeVariables(expr)]),
  ]);
  for (const { variable, value } of rule.lets.toReversed())
    if (reads.has(variable.id)) for (const id of freeVariables(value)) reads.add(id);
  const lets = rule.lets.filter(({ variable }) => reads.has(variable.id));
  // A copy that would link to a deleted part is not made.
  return { rule: { ...rule, lets, creations, assignments, clones: undefined }, reads };
});

/** The links that `dangling block` holds against this match. */
export function blockers(rule: Rule, match: MatchedParts, scope: EvalScope): ReturnType<typeof dangling> {
  return rule.dangling === "block" ? dangling(scope.state, effectOf(linkChanges(rule).rule, match, scope)) : [];
}

/** The enabled matches of L or, with `per`, of the basis, that start with `given`. Each has one clock. Oldest parts first. */
export function enabled(rule: Rule, scope: EvalScope, given: MatchedParts = []): MatchedParts[] {
  const basis = basisOf(rule);
  const rest = rule.pattern.atoms.slice(basis.atoms.length);
  const basisDecides = rest.every(({ id }) => !linkChanges(rule).reads.has(id));
  if (!given.every((part, i) => holds(scope.state, basis.atoms[i].object, part))) return [];
  return matches(basis, scope, given)
    .filter((match) => !basisDecides || blockers(rule, match, scope).length === 0)
    .filter((match) => rule.timer.kind !== "immediate" || completions(rule, match, scope).length > 0);
}

const valueAt = (expr: Expr, rule: Rule, match: MatchedParts, scope: EvalScope): number =>
  numeric(expr, bind(scope, rule.pattern.atoms, match));

function nonNegative(what: string, value: number): number {
  if (value >= 0 && value < Infinity) return value;
  throw new Fault(`a ${what} cannot be ${value}`);
}

export interface WeightedMatch {
  readonly match: MatchedParts;
  /** Above 0. The completion is chosen in proportion to it. */
  readonly weight: number;
}

/** The matches of L that the clock of `basis` may fire when it rings. */
export function completions(rule: Rule, basis: MatchedParts, scope: EvalScope): WeightedMatch[] {
  const { choice } = rule;
  const valued = matches(leftSide(rule), scope, basis)
    .filter((match) => blockers(rule, match, scope).length === 0)
    .map((match) => ({ match, weight: choice ? valueAt(choice.value, rule, match, scope) : 1 }));
  if (choice?.kind !== "prefer") return valued.filter(({ weight }) => nonNegative("weight", weight) > 0);
  const best = valued.reduce((most, { weight }) => Math.max(most, weight), -Infinity);
  return valued.filter(({ weight }) => weight === best).map(({ match }) => ({ match, weight: 1 }));
}

/** The present rate of a rate clock, or the delay of any other if it starts now. */
export function timerValue(rule: Rule, match: MatchedParts, scope: EvalScope): number {
  const { timer } = rule;
  switch (timer.kind) {
    case "rate":
      return nonNegative("rate", valueAt(timer.rate, rule, match, scope));
    case "delay":
      return nonNegative("delay", valueAt(timer.delay, rule, match, scope));
    case "drawn": {
      const delay = draw(timer.distribution, bind(scope, rule.pattern.atoms, match));
      // An exponential of rate 0 never rings.
      return delay === Infinity ? delay : nonNegative("delay", delay);
    }
    case "immediate":
      return 0;
  }
}

/** The vars that any expression of a rule reads. */
export const varsRead = memoize((rule: Rule): Set<number> => {
  const { pattern, timer, lets, creations, assignments, choice, chance, priority } = rule;
  const indices = (expr?: Expr): number[] =>
    expr?.kind === "var" ? [expr.index] : expr ? children(expr).flatMap(indices) : [];
  const timing =
    timer.kind === "drawn"
      ? timer.distribution.args
      : timer.kind === "immediate"
        ? []
        : [timer.kind === "rate" ? timer.rate : timer.delay];
  const stored = [...lets, ...assignments, ...creations.flatMap(({ atom }) => atom.fields)].map(({ value }) => value);
  const excepted = rule.clones?.flatMap(({ except }) => except.flatMap(patternExprs)) ?? [];
  const places = [
    ...excepted,
    ...assignments.flatMap(({ target }) => children(target)),
    ...creations.map(({ count }) => count),
  ];
  return new Set(
    [...patternExprs(pattern), ...timing, ...stored, ...places, choice?.value, chance, priority].flatMap(indices),
  );
});

/** The present rate of an exponential delay, which follows it. Nothing for any other timer. */
export function exponentialRate(rule: Rule, match: MatchedParts, scope: EvalScope): number | undefined {
  if (rule.timer.kind !== "drawn") return undefined;
  const { form, args } = rule.timer.distribution;
  if (FORMS[form].family !== "Exponential") return undefined;
  const value = nonNegative("rate", valueAt(args[0], rule, match, scope));
  return FORMS[form].parameters[0] === "rate" ? value : 1 / value;
}

export const priorityOf = (rule: Rule, match: MatchedParts, scope: EvalScope): number =>
  rule.priority ? valueAt(rule.priority, rule, match, scope) : 0;

export function chanceOf(rule: Rule, match: MatchedParts, scope: EvalScope): number {
  const chance = rule.chance ? valueAt(rule.chance, rule, match, scope) : 1;
  if (chance >= 0 && chance <= 1) return chance;
  throw new Fault(`a chance cannot be ${chance}`);
}
