// An `Immediate` rule with `per` must know after each event whether it has a completion. For two roots that the basis
// does not lead to, that would be a search of a table. A semi-join keeps the first roots that have a partner instead.
import { isTotal } from "../../../model/effects.ts";
import { all, atomRef, exists, mapPattern, substitute } from "../../../model/expressions.ts";
import type { Atom, Expr, Pattern } from "../../../model/model.ts";
import type { Planner } from "../planner.ts";
import { isGlobal, partition, readsOnly } from "../terms.ts";
import { pathsCompared } from "./congruence.ts";
import { labelled } from "./labels.ts";
import { findRoots } from "./roots.ts";

export interface Semijoin {
  /** Whether the pattern has a match, from counters. */
  readonly hasMatch: Expr;
  /** For roots that are joined: a condition on one of them, which just those meet that are in a match. */
  readonly hasPartner?: Expr;
}

/** Nothing unless the pattern reads no outer atom, and has two roots that share one key, or nothing at all. */
export function semijoin(planner: Planner, pattern: Pattern): Semijoin | undefined {
  const { layout } = planner;
  if (!isGlobal(exists(pattern))) return undefined;
  const { roots, conditions } = findRoots(
    layout,
    mapPattern(pattern, (expr) => labelled(planner, expr)),
  );
  if (roots.length !== 2 || !conditions.every(isTotal)) return undefined;
  const [gates, local] = partition(conditions, isGlobal);
  const ownOf = (root: Atom) => local.filter((condition) => readsOnly(condition, root));
  const some = (root: Atom, tests: readonly Expr[]) => exists({ atoms: [root], conditions: tests, overlap: true });
  const across = local.filter((condition) => roots.every((root) => !readsOnly(condition, root)));
  if (across.length === 0) return { hasMatch: all([...gates, ...roots.map((root) => some(root, ownOf(root)))]) };

  // A counter has one key, and can leave out one part.
  const [joins, others] = partition(across, (condition) => pathsCompared("==", condition) !== undefined);
  const keepsApart = (condition: Expr) => pathsCompared("!=", condition)?.every(({ kind }) => kind === "variable");
  if (joins.length !== 1 || !others.every(keepsApart)) return undefined;
  // A join starts from the root with the most conditions of its own.
  const [first, second] = roots.toSorted((a, b) => ownOf(b).length - ownOf(a).length);
  const partner = layout.atom(second.object);
  const asPartner = (condition: Expr) => substitute(condition, new Map([[second.id, atomRef(partner)]]));
  const hasPartner = some(partner, [...across, ...ownOf(second)].map(asPartner));
  return { hasMatch: all([...gates, some(first, [...ownOf(first), hasPartner])]), hasPartner };
}
