// Whether a rule matches a part, and why not, by the reference's plain search.
import { children, freeVariables } from "../../model/expressions.ts";
import type { Atom, Expr, Model, Rule } from "../../model/model.ts";
import { matches, type Scope } from "../../reference/evaluate.ts";
import { holds } from "../../reference/parts.ts";
import { blockers, leftSide, restrict, timerValue } from "../../reference/rules.ts";
import { whyNot } from "../../reference/why-not.ts";

export interface MatchStatus {
  /** One for each atom that the part might stand for and does not. */
  readonly obstacles: readonly string[];
  /** Of L, or of the basis, that hold the part. */
  readonly matches: number;
  /** Of those together. The engine keeps no clock for each of them if it only counts them. */
  readonly rate?: number;
}

/** Above this many tuples, the order in which L is written is too slow to search in. */
const PLAIN_SEARCH = 1e6;

const readsElapsed = (expr: Expr): boolean => expr.kind === "elapsed" || children(expr).some(readsElapsed);

/** Atoms that name others go first, since they leave those little choice. */
function searchOrder(atoms: readonly Atom[], { state }: Scope): readonly Atom[] {
  if (atoms.reduce((tuples, { object }) => tuples * state.births[object].length, 1) <= PLAIN_SEARCH) return atoms;
  const ties = ({ fields }: Atom) => fields.filter(({ value }) => freeVariables(value).size > 0).length;
  return atoms.toSorted((a, b) => ties(b) - ties(a));
}

function matchesHolding(rule: Rule, scope: Scope, part: number): (readonly number[])[] {
  const basis = restrict(leftSide(rule), rule.pattern.atoms.slice(0, rule.basis));
  return basis.atoms.flatMap((role, k) => {
    if (!holds(scope.state, role.object, part)) return [];
    const atoms = [role, ...searchOrder(basis.atoms, scope).filter((atom) => atom !== role)];
    return matches({ ...basis, atoms }, scope, [part])
      .map((match) => basis.atoms.map((atom) => match[atoms.indexOf(atom)]))
      .filter((match) => match.indexOf(part) === k)
      .filter((match) => match.length < rule.pattern.atoms.length || blockers(rule, match, scope).length === 0);
  });
}

export function matchStatus(model: Model, scope: Scope, rule: Rule, part: number): MatchStatus {
  const reordered = { ...rule, pattern: { ...rule.pattern, atoms: searchOrder(rule.pattern.atoms, scope) } };
  const found = matchesHolding(rule, scope, part);
  const rated = rule.timer.kind === "rate" && !readsElapsed(rule.timer.rate);
  return {
    obstacles: whyNot(model, scope.state, reordered, part).map(({ message }) => message),
    matches: found.length,
    rate: rated ? found.reduce((sum, match) => sum + timerValue(rule, match, scope), 0) : undefined,
  };
}
