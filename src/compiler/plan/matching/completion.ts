// How the rest of L is found when the clock of a basis rings.
import { isSpeculable } from "../../../model/effects.ts";
import { atomRef, conjuncts, freeVariables, substitute } from "../../../model/expressions.ts";
import type { Atom, Expr, Pattern, Rule } from "../../../model/model.ts";
import { show, showAtom } from "../../../model/text/show.ts";
import type { Planner } from "../planner.ts";
import { type Definition, isGlobal, otherwise, readsOnly } from "../terms.ts";
import { planJoin } from "./join.ts";
import { isCertain, isDrawable, type Join, type JoinStep } from "./join-plan.ts";
import { planPaths, planRoots } from "./roots.ts";
import type { MaterializedView } from "./watchers.ts";

export interface CompletionPlan {
  readonly roots: readonly Atom[];
  readonly paths: readonly Definition[];
  readonly join: Join;
  readonly choice?: Rule["choice"];
  /** Whether rejection sampling is tried first. After a few rejections the matches are enumerated. */
  readonly drawable: boolean;
  /** Whether a semi-join leaves only candidates that are in a match, so that to list them costs no more than the matches. */
  readonly semijoined: boolean;
  /** Whether the first draw is sure to be a match, so that nothing is ever enumerated. */
  readonly certain: boolean;
  /** For one free root with a weight or a preference of its own: the view to draw it from. */
  readonly weighted?: number;
  /** What stops a candidate at each of the join's `testsOf`, in the model's words; and last, that no weight is above 0. */
  readonly obstacles: readonly string[];
}

/** The tests that a match must pass, in order: that an atom has a candidate, or that a condition holds. */
export const testsOf = ({ before, steps, after }: Join): (Expr | JoinStep)[] => [
  ...before,
  ...steps.flatMap((step) => [step, ...step.conditions]),
  ...after,
];

function weightedView(
  planner: Planner,
  { steps }: Join,
  { kind, value }: NonNullable<Rule["choice"]>,
): number | undefined {
  if (steps.length !== 1) return undefined;
  const [{ atom, access }] = steps;
  if (access.kind !== "view" || isGlobal(value) || !readsOnly(value, atom) || !isSpeculable(value)) return undefined;
  const { root, conditions } = planner.watchers[access.view] as MaterializedView;
  const weight = substitute(otherwise(value, Number.NaN), new Map([[atom.id, atomRef(root)]]));
  const { id } = planner.view(root, conditions, { weight, fold: kind === "prefer" ? "best" : undefined });
  planner.drawn.add(id);
  return id;
}

function obstaclesOf(
  { layout: { model } }: Planner,
  rule: Rule,
  join: Join,
  origins: ReadonlyMap<Expr, Expr | Atom | undefined>,
): string[] {
  const atomText = ({ id, object }: Atom) =>
    showAtom(model, rule.pattern.atoms.find((atom) => atom.id === id) ?? { id, name: "", object, fields: [] });
  const obstacle = (test: Expr | JoinStep) => {
    if ("access" in test) {
      const own = rule.pattern.conditions
        .flatMap(conjuncts)
        .filter((c) => [...freeVariables(c)].join() === `${test.atom.id}`);
      const filter = test.access.kind === "view" ? own.map((condition) => show(model, condition)) : [];
      return atomText(test.atom) + (filter.length > 0 ? ` where ${filter.join(" and ")}` : "");
    }
    const origin = origins.get(test);
    return !origin ? "a condition" : "kind" in origin ? show(model, origin) : atomText(origin);
  };
  return [...testsOf(join).map(obstacle), "every weight is 0"];
}

/** For the basis of a rule, the obstacles are described in the model's terms, and only the `wanted` atoms get names. */
export function planCompletion(
  planner: Planner,
  pattern: Pattern,
  stated: Rule["choice"],
  basis?: { rule: Rule; wanted: ReadonlySet<number>; hasPartner?: Expr },
): CompletionPlan {
  const implied = basis?.hasPartner ? [basis.hasPartner] : [];
  const rooted = planRoots(planner, { ...pattern, conditions: [...pattern.conditions, ...implied] }, "firing");
  const lower = (expr: Expr) => planner.lower(expr, "firing");
  const join = planJoin(planner, rooted.roots, rooted.conditions.map(lower), "firing", true);
  const choice = stated && { kind: stated.kind, value: lower(substitute(stated.value, rooted.paths)) };
  const weighted = choice && weightedView(planner, join, choice);
  const drawable = isDrawable(planner.layout, join) && (!choice || weighted !== undefined);
  const certain = drawable && !choice && isCertain(join);
  planner.strategies.add(certain ? "certain completion" : drawable ? "drawn completion" : "searched completion");
  const written = [...rooted.origins].filter(([, origin]) => origin !== basis?.hasPartner);
  const origins = new Map(
    written.flatMap(([condition, origin]) =>
      rooted.conditions.includes(condition) ? [[lower(condition), origin]] : [],
    ),
  );
  const obstacles = basis ? obstaclesOf(planner, basis.rule, join, origins) : [];
  return {
    roots: rooted.roots,
    paths: planPaths(planner, rooted, basis?.wanted),
    join,
    choice,
    drawable,
    semijoined: implied.length > 0,
    certain,
    weighted,
    obstacles,
  };
}
