// A rule under a stepped regime. A turn finds its agent's matches when it comes, so clocks are kept only where they
// must remember something: a delay longer than a step, or `elapsed`.
import { isTotal, readsElapsed } from "../../../model/effects.ts";
import { aggregate, all, apply, BOOL, constant, INT, REAL, substitute } from "../../../model/expressions.ts";
import type { Atom, Expr, Phase, Update } from "../../../model/model.ts";
import { hasFixedDelay, withinStep } from "../../../model/timers.ts";
import { FORMS } from "../../../random/distributions.ts";
import { type DelayTimer, planDelays } from "../clocks/clocks.ts";
import { completable, type RuleHead, relaxed } from "../firing.ts";
import { type CompletionPlan, planCompletion } from "../matching/completion.ts";
import { planJoin } from "../matching/join.ts";
import type { Join } from "../matching/join-plan.ts";
import { type MatchSet, planMatches } from "../matching/matches.ts";
import { factorsOf, multiply, neverNegative } from "../matching/product.ts";
import { planPaths, planRoots, type Rooted } from "../matching/roots.ts";
import { type Definition, partition, readsAny } from "../terms.ts";

export type SteppedUpdate = Exclude<Update, "events">;

/** The matches of one agent. */
export interface AgentMatches {
  readonly roots: readonly Atom[];
  readonly paths: readonly Definition[];
  readonly conditions: readonly Expr[];
  readonly join: Join;
}

export type TurnTimer =
  | { readonly kind: "every turn"; readonly set?: undefined }
  | { readonly kind: "delay"; readonly set: MatchSet; readonly timer: DelayTimer }
  /** A delay whose remainder is rescaled whenever its rate changes. */
  | { readonly kind: "exponential"; readonly set: MatchSet; readonly rate: Expr }
  | {
      readonly kind: "rate";
      /** The matches that have a completion. */
      readonly competing: AgentMatches;
      readonly rate: Expr;
      /** Keeps when each clock started, if the rate reads `elapsed`. */
      readonly set?: MatchSet;
      /** When an agent may have many matches: their total rate from counters, and how to draw one. */
      readonly counted?: { readonly total: Expr; readonly totalIfNegative?: Expr; readonly draw: CompletionPlan };
    };

export interface TurnClocks {
  readonly kind: "turns";
  /** The stand-in for a rule with an empty L is the one part of the unit table. */
  readonly agent: Atom;
  readonly own: AgentMatches;
  readonly timer: TurnTimer;
  /** Under `incentive`. */
  readonly priority?: Expr;
}

const ZERO = constant(0, REAL);

export const regimeOf = (phase: Phase, update: Update): SteppedUpdate => phase.update ?? (update as SteppedUpdate);

function countedRate({ planner }: RuleHead, { roots, conditions }: Rooted, rate: Expr) {
  const ids = new Set(roots.map(({ id }) => id));
  const readsPartner = (expr: Expr) => readsAny(expr, ids);
  if (roots.length === 0 || !conditions.every(isTotal)) return undefined;
  const [theirs, agents] = partition(conditions, readsPartner);
  const [varying, common] = partition(
    factorsOf(rate, (factor) => !readsPartner(factor)),
    readsPartner,
  );
  const pattern = { atoms: roots, conditions: theirs, overlap: true };
  const weight = varying.length > 0 ? multiply(varying) : undefined;
  const totalOf = (sum: Expr) =>
    planner.lower(apply("if", REAL, all(agents), multiply([sum, ...common]), ZERO), "maintained");
  if (!weight)
    return { total: totalOf(aggregate("count", INT, pattern)), draw: planCompletion(planner, pattern, undefined) };
  // A factor of the other sign spoils a sum. If both are spoilt, the turn goes through the matches one by one.
  const totalIfAll = (op: ">=" | "<=") =>
    totalOf(
      aggregate(
        "sum",
        REAL,
        pattern,
        apply("if", REAL, apply(op, BOOL, weight, ZERO), weight, constant(Number.NaN, REAL)),
      ),
    );
  return {
    total: totalIfAll(">="),
    totalIfNegative: neverNegative(weight) ? undefined : totalIfAll("<="),
    draw: planCompletion(planner, pattern, { kind: "weight", value: apply("abs", REAL, weight) }),
  };
}

export function planTurns(head: RuleHead, regime: SteppedUpdate): TurnClocks {
  const { planner, rule, clock, rest } = head;
  const { layout } = planner;
  const agent = clock.atoms[0] ?? layout.atom(layout.unit);
  const matchesWith = (more: readonly Expr[]) => {
    const pattern = { ...clock, atoms: clock.atoms.slice(1), conditions: [...clock.conditions, ...more] };
    const rooted = relaxed(planRoots(planner, pattern, "maintained"));
    const conditions = rooted.conditions.map((condition) => planner.lower(condition, "maintained"));
    const join = planJoin(planner, rooted.roots, conditions, "maintained", true);
    return { rooted, matches: { roots: rooted.roots, paths: planPaths(planner, rooted), conditions, join } };
  };
  const own = matchesWith([]);

  const planTimer = ({ timer } = rule): TurnTimer => {
    if (timer.kind === "immediate") throw new TypeError("an Immediate rule takes no turn");
    if (timer.kind === "drawn" && FORMS[timer.distribution.form].family === "Exponential") {
      const { form, args } = timer.distribution;
      const stated = FORMS[form].parameters[0] === "rate" ? args[0] : apply("/", REAL, constant(1, REAL), args[0]);
      const rate = planner.maintain(substitute(stated, head.rooted.paths));
      return { kind: "exponential", rate, set: planMatches(planner, head.rooted, { identity: true, live: [rate] }) };
    }
    if (timer.kind !== "rate") {
      const { step } = layout.model.schedule;
      return hasFixedDelay(timer, (delay) => delay >= 0 && withinStep(delay, step))
        ? { kind: "every turn" }
        : { kind: "delay", ...planDelays(head, timer) };
    }
    const { rooted, matches: competing } = rest ? matchesWith([completable(rule, rest)]) : own;
    const stated = substitute(timer.rate, rooted.paths);
    const rate = planner.lower(stated, "maintained");
    if (!readsElapsed(rate)) return { kind: "rate", competing, rate, counted: countedRate(head, rooted, stated) };
    return { kind: "rate", competing, rate, set: planMatches(planner, head.rooted, { identity: true }) };
  };
  const timer = planTimer();
  const priority = regime === "incentive" ? planner.lower(rule.priority ?? ZERO, "firing") : undefined;
  return { kind: "turns", agent, own: own.matches, timer, priority };
}
