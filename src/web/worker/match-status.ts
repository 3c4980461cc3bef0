// Whether a rule matches a part, and why not, by the reference's search.
import { contains } from "../../model/expressions.ts";
import type { Model, Rule } from "../../model/model.ts";
import type { EvalScope, MatchedParts } from "../../reference/evaluate.ts";
import { holds } from "../../reference/parts.ts";
import { blockers, leftSide, restrict, timerValue } from "../../reference/rules.ts";
import { type AtomStatus, atomStatuses, matchesThrough } from "../../reference/why-not.ts";

export interface MatchStatus {
  readonly atoms: readonly AtomStatus[];
  /** Whether `per` gives the part a clock that has no completion, so that nothing would fire if it rang now. */
  readonly idle: boolean;
  /** Of the clocks whose matches hold the part. The engine keeps no clock for each of them if it only counts them. */
  readonly rate?: number;
}

/** The matches of L, or with `per` of the basis, that hold the part. Each has a clock. */
function clockedMatches(rule: Rule, scope: EvalScope, part: number): MatchedParts[] {
  const basis = restrict(leftSide(rule), rule.pattern.atoms.slice(0, rule.basis));
  return basis.atoms.flatMap((atom, k) =>
    (holds(scope.state, atom.object, part) ? matchesThrough(basis, scope, atom, part) : [])
      .filter((match) => match.indexOf(part) === k)
      .filter((match) => match.length < rule.pattern.atoms.length || blockers(rule, match, scope).length === 0),
  );
}

export function matchStatus(model: Model, scope: EvalScope, rule: Rule, part: number): MatchStatus {
  const { timer } = rule;
  const atoms = atomStatuses(model, scope, rule, part);
  const clocked = timer.kind === "immediate" ? [] : clockedMatches(rule, scope, part);
  const rated = clocked.length > 0 && timer.kind === "rate" && !contains(timer.rate, ({ kind }) => kind === "elapsed");
  return {
    atoms,
    idle: clocked.length > 0 && atoms.every(({ matches }) => matches === 0),
    rate: rated ? clocked.reduce((sum, match) => sum + timerValue(rule, match, scope), 0) : undefined,
  };
}
