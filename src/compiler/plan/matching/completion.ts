// How the rest of L is found when the clock of a basis rings.
import { atomRef, substitute } from "../../../model/expressions.ts";
import type { Atom, Expr, Pattern, Rule } from "../../../model/model.ts";
import type { Planner } from "../planner.ts";
import type { Rooted } from "./roots.ts";
import { isDrawable, planSearch, type Search } from "./search.ts";
import { isGlobal, isSafe, readsOnly } from "./terms.ts";
import type { View } from "./watchers.ts";

export interface Completion {
  readonly rooted: Rooted;
  readonly search: Search;
  readonly choice?: Rule["choice"];
  /** Whether each root can be drawn on its own, with a miss drawn again. After a few misses all are listed. */
  readonly drawable: boolean;
  /** For one free root with a weight or a preference of its own: the view to draw it from. */
  readonly weighted?: View;
  /** For each lowered condition, what the model wrote. */
  readonly origins: ReadonlyMap<Expr, Expr | Atom | undefined>;
}

function weightedView(
  planner: Planner,
  { steps }: Search,
  { kind, value: weight }: NonNullable<Rule["choice"]>,
): View | undefined {
  if (steps.length !== 1) return undefined;
  const [{ atom, access }] = steps;
  if (access.kind !== "bag" || isGlobal(weight) || !readsOnly(weight, atom) || !isSafe(planner.layout, weight)) {
    return undefined;
  }
  const { root, conditions } = access.view;
  return planner.view(root, conditions, {
    weight: substitute(weight, new Map([[atom.id, atomRef(root)]])),
    fold: kind === "prefer" ? "best" : undefined,
  });
}

export function planCompletion(planner: Planner, pattern: Pattern, stated: Rule["choice"]): Completion {
  const rooted = planner.rooted(pattern, "ring");
  const lower = (expr: Expr) => planner.lower(expr, "ring");
  const search = planSearch(planner, rooted.roots, rooted.conditions.map(lower), "ring", true);
  const origins = new Map(rooted.conditions.map((condition) => [lower(condition), rooted.origins.get(condition)]));
  const choice = stated && { kind: stated.kind, value: lower(substitute(stated.value, rooted.paths)) };
  const weighted = choice && weightedView(planner, search, choice);
  const drawable = isDrawable(planner.layout, search) && (!choice || weighted !== undefined);
  planner.strategies.add(drawable ? "drawn completion" : "searched completion");
  return { rooted, search, choice, drawable, weighted, origins };
}
