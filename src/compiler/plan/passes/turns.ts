// The plan of a rule under a stepped regime. A turn finds its agent's matches when it comes, so clocks are kept
// only where they must remember something: a delay longer than a step, or `elapsed`.

import { aggregate, all, apply, BOOL, constant, INT, REAL } from "../../../model/expressions.ts";
import type { Atom, Expr, Rule } from "../../../model/model.ts";
import { fixedDelay, withinStep } from "../../../model/timers.ts";
import type { DelayClocks } from "../../emit/clocks/delays.ts";
import { type Basics, completable, planBasics, planDelays } from "../clocks/plan.ts";
import { readsElapsed } from "../clocks/rate-terms.ts";
import { type Completion, planCompletion } from "../matching/completion.ts";
import { type MatchSet, overRoots, planMatches } from "../matching/matches.ts";
import { factorsOf, multiply } from "../matching/product.ts";
import type { Rooted } from "../matching/roots.ts";
import { planSearch, type Search } from "../matching/search.ts";
import { isSafe, partition, readsAny } from "../matching/terms.ts";
import type { Planner } from "../planner.ts";

/** The matches of one agent. */
export interface AgentMatches {
  readonly rooted: Rooted;
  readonly search: Search;
}

export type TurnClocks =
  | { readonly kind: "every turn" }
  | DelayClocks
  | {
      readonly kind: "rate";
      /** Those that compete: the matches that have a completion. */
      readonly competing: AgentMatches;
      readonly rate: Expr;
      /** Keeps when each clock started, if the rate reads `elapsed`. */
      readonly set?: MatchSet;
      /** When an agent may have many matches: their total rate from counters, and how to draw one. */
      readonly counted?: { readonly total: Expr; readonly draw: Completion };
    };

export interface TurnPlan extends Basics {
  /** The stand-in for a rule with an empty L is the one part of the unit table. */
  readonly agent: Atom;
  readonly own: AgentMatches;
  readonly turn: TurnClocks;
}

const ZERO = constant(0, REAL);

function countedRate(planner: Planner, { roots, conditions }: Rooted, rate: Expr) {
  const ids = new Set(roots.map(({ id }) => id));
  const [theirs, agents] = partition(conditions, (condition) => readsAny(condition, ids));
  if (roots.length === 0 || !conditions.every((condition) => isSafe(planner.layout, condition))) return undefined;
  const [varying, common] = partition(
    factorsOf(rate, (factor) => !readsAny(factor, ids)),
    (factor) => readsAny(factor, ids),
  );
  const pattern = { atoms: roots, conditions: theirs, overlap: true };
  const weight = varying.length > 0 ? multiply(varying) : undefined;
  // A negative factor spoils the sum, and the turn then goes through the matches one by one.
  const term = weight && apply("if", REAL, apply(">=", BOOL, weight, ZERO), weight, constant(Number.NaN, REAL));
  const sum = term ? aggregate("sum", REAL, pattern, term) : aggregate("count", INT, pattern);
  const total = apply("if", REAL, all(agents), multiply([sum, ...common]), ZERO);
  return {
    total: planner.lower(total, "maintained"),
    draw: planCompletion(planner, pattern, weight && { kind: "weight", value: weight }),
  };
}

export function planTurn(planner: Planner, rule: Rule, index: number): TurnPlan {
  const { rest, ...basics } = planBasics(planner, rule, index);
  const { clock, rooted } = basics;
  const { timer } = rule;
  const agent = clock.atoms[0] ?? planner.atom(planner.layout.unit);
  const matchesWith = (more: readonly Expr[]): AgentMatches => {
    const own = planner.rooted(
      { ...clock, atoms: clock.atoms.slice(1), conditions: [...clock.conditions, ...more] },
      "maintained",
    );
    const conditions = own.conditions.map((condition) => planner.lower(condition, "maintained"));
    return { rooted: own, search: planSearch(planner, own.roots, conditions, "maintained", true) };
  };
  const own = matchesWith([]);

  const clocks = (): TurnClocks => {
    if (timer.kind === "immediate") throw new TypeError("an Immediate rule takes no turn");
    if (timer.kind !== "rate") {
      const delay = fixedDelay(timer) ?? -1;
      if (delay >= 0 && withinStep(delay, planner.layout.model.schedule.step)) return { kind: "every turn" };
      return planDelays(planner, rooted, timer, true);
    }
    const competing = rest ? matchesWith([completable(rule, rest)]) : own;
    const stated = overRoots(competing.rooted, timer.rate);
    const rate = planner.lower(stated, "maintained");
    if (readsElapsed(rate))
      return { kind: "rate", competing, rate, set: planMatches(planner, rooted, { identity: true }) };
    return { kind: "rate", competing, rate, counted: countedRate(planner, competing.rooted, stated) };
  };
  return { ...basics, agent, own, turn: clocks() };
}
