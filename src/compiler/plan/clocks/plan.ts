// The plan of a rule: how its matches and their clocks are kept. It is plain data, which `explain` prints.

import { InputError } from "../../../model/errors.ts";
import { all, apply, constant, exists, freeVariables, REAL, readsClock, unequal } from "../../../model/expressions.ts";
import type { Atom, Expr, Pattern, Rule, Timer } from "../../../model/model.ts";
import { fixedDelay } from "../../../model/timers.ts";
import { subjectOf } from "../../emit/context.ts";
import { splitBasis } from "../matching/basis.ts";
import { type Completion, planCompletion } from "../matching/completion.ts";
import { type MatchSet, overRoots, planMatches } from "../matching/matches.ts";
import { draftProduct, hoist, multiply, type Product } from "../matching/product.ts";
import { readsOf } from "../matching/reads.ts";
import type { Rooted } from "../matching/roots.ts";
import { planSearch, type Search } from "../matching/search.ts";
import { isGlobal } from "../matching/terms.ts";
import type { Watcher } from "../matching/watchers.ts";
import type { Planner } from "../planner.ts";
import { rateFactors, readsElapsed, termsOf } from "./rate-terms.ts";

export interface Basics {
  readonly rule: Rule;
  readonly index: number;
  /** The pattern whose matches have clocks: L, or the basis. */
  readonly clock: Pattern;
  readonly rooted: Rooted;
  readonly completion?: Completion;
}

/** Candidates whose rate is their weight times `scale`, which holds the factors and conditions that read no atom. */
export type Term = { readonly scale: Expr } & (
  | { readonly product: Product }
  | { readonly set: MatchSet; readonly weight: Expr }
);

/** Matches that race as one channel. */
export interface Raced {
  readonly kind: "raced";
  /** Just one if the rate follows the clock, or if the matches are listed. */
  readonly terms: readonly Term[];
  /** The whole rate, and its factors that do read atoms. */
  readonly rate: Expr;
  readonly local: Expr;
  /** Finds the matches themselves, when draws keep missing or a factor is bad. */
  readonly search: () => Search;
  /** Hears of all that can end a sleep. */
  readonly waker?: Watcher;
  /** Hears of what `scale` reads, when that follows the clock. */
  readonly rebounder?: Watcher;
  /** Hears of all that the total reads, when rules are many. */
  readonly staler?: Watcher;
}

export type Clocks =
  | Raced
  /** Each match has a time of its own at which to ring, or to look at its rate again. */
  | { readonly kind: "hazards"; readonly set: MatchSet; readonly rate: Expr }
  | { readonly kind: "delays"; readonly set: MatchSet; readonly timer: Delay; readonly fixed?: number }
  | { readonly kind: "immediate"; readonly set: MatchSet; readonly gate: Expr; readonly priority: Expr };

export type Delay = Extract<Timer, { kind: "delay" | "drawn" }>;

export interface RulePlan extends Basics {
  readonly clocks: Clocks;
}

export interface Circumstances {
  /** Whether clocks may be handed over from another program, and so need not be in order. */
  readonly resumed: boolean;
  readonly manyRates: boolean;
}

const ZERO = constant(0, REAL);

/** That a basis has a completion. Weights that are all 0 are none. */
export function completable({ choice }: Rule, rest: Pattern): Expr {
  const weighs = choice?.kind === "weight" ? [unequal(choice.value, ZERO)] : [];
  return exists({ ...rest, conditions: [...rest.conditions, ...weighs] });
}

export function planBasics(planner: Planner, rule: Rule, index: number): Basics & { rest?: Pattern } {
  planner.subject = subjectOf(rule);
  const { clock: stated, completion: rest } = splitBasis(planner, rule);
  const needsCompletion = rule.timer.kind === "immediate" && rest;
  const clock = needsCompletion ? { ...stated, conditions: [...stated.conditions, completable(rule, rest)] } : stated;
  const completion = rest && planCompletion(planner, rest, rule.choice);
  return { rule, index, clock, rooted: planner.rooted(clock, "maintained"), completion, rest };
}

/** A watcher with no roots of its own, for any change to what these roots read. */
function watchAll(planner: Planner, roots: readonly Atom[], conditions: readonly Expr[], values: Expr[]): Watcher {
  const sizes = roots.map(({ object }) => planner.layout.size(object));
  const reads = readsOf(planner, roots, conditions, [...values, ...sizes]);
  const anywhere = reads.map((read) =>
    read.kind === "field" ? { ...read, route: undefined } : { ...read, threshold: undefined },
  );
  return planner.watch(undefined, anywhere, { idle: true });
}

function planRaced(planner: Planner, rooted: Rooted, rate: Expr, factors: Expr[], manyRates: boolean): Raced {
  const { roots } = rooted;
  const { gates, local: conditions } = hoist(planner, rooted);
  const scaleOf = (some: readonly Expr[]) => {
    const scale = multiply(some.filter(isGlobal));
    return planner.lower(gates.length > 0 ? apply("if", REAL, all(gates), scale, ZERO) : scale, "maintained");
  };
  const ownOf = (some: readonly Expr[]) => some.filter((factor) => !isGlobal(factor));
  const followsClock = readsClock(rate);
  const split = followsClock ? [factors] : termsOf(planner, factors);
  const drafts = split.map((term) => draftProduct(planner, roots, conditions, ownOf(term)));
  const listed = (): Term => {
    const weight = planner.maintain(multiply(ownOf(factors)));
    const set = planMatches(planner, { ...rooted, conditions }, { identity: false, live: [weight] });
    return { scale: scaleOf(factors), weight, set };
  };
  const terms = drafts.every((draft) => draft !== undefined)
    ? drafts.map((plant, i) => ({ scale: scaleOf(split[i]), product: plant() }))
    : [listed()];
  if (terms.length > 1) planner.strategies.add("sum of terms");
  const products = terms.flatMap((term) => ("product" in term ? [term.product] : []));
  const scales = terms.map(({ scale }) => scale);
  const whole = rooted.conditions.map((condition) => planner.lower(condition, "ring"));
  const [wholeRate, local] = [rate, multiply(ownOf(factors))].map((expr) => planner.lower(expr, "ring"));
  if (followsClock) planner.strategies.add("thinning");
  const totals = products.flatMap(({ trees }) => trees.map(({ view }) => planner.total(view)));
  return {
    kind: "raced",
    terms,
    rate: wholeRate,
    local,
    search: () => planner.layout.once(whole, () => planSearch(planner, roots, whole, "ring")),
    waker: products.some(({ residual }) => residual.length > 0)
      ? watchAll(planner, roots, whole, [wholeRate])
      : undefined,
    rebounder: followsClock ? watchAll(planner, [], [], scales) : undefined,
    staler: manyRates ? watchAll(planner, [], [], [...scales, ...totals]) : undefined,
  };
}

/** The clocks of a rule that keeps one for each match: any delay, or a rate that reads `elapsed`. */
export function planDelays(
  planner: Planner,
  rooted: Rooted,
  stated: Delay,
  resumed: boolean,
): Clocks & { kind: "delays" } {
  const read = (expr: Expr) => planner.lower(overRoots(rooted, expr), "ring");
  const timer: Delay =
    stated.kind === "delay"
      ? { ...stated, delay: read(stated.delay) }
      : { ...stated, distribution: { ...stated.distribution, args: stated.distribution.args.map(read) } };
  const atStart = timer.kind === "delay" ? [timer.delay] : timer.distribution.args;
  const value = fixedDelay(timer) ?? Number.NaN;
  const fixed = value >= 0 && value < Infinity && !resumed ? value : undefined;
  return { kind: "delays", set: planMatches(planner, rooted, { identity: true, atStart }), timer, fixed };
}

function planClocks(planner: Planner, { rule, rooted }: Basics, { resumed, manyRates }: Circumstances): Clocks {
  const { timer } = rule;
  const { strategies } = planner;
  if (timer.kind === "immediate") {
    strategies.add("immediate");
    const { gates, local: conditions } = hoist(planner, rooted);
    const stated = overRoots(rooted, rule.priority ?? ZERO);
    const priority = isGlobal(stated) ? planner.lower(stated, "ring") : planner.maintain(stated);
    const set = planMatches(
      planner,
      { ...rooted, conditions },
      { identity: false, live: isGlobal(priority) ? [] : [priority] },
    );
    return { kind: "immediate", set, gate: planner.lower(all(gates), "maintained"), priority };
  }
  const perAgent = planner.layout.model.schedule.streams === "per_agent";
  if (perAgent && rooted.roots.length > 1 && rule.basis === undefined) {
    throw new InputError({
      place: rule.place,
      message: `rule ${rule.name} has several roots, so under "streams per_agent" its clocks belong to no one agent`,
      mend: 'say whose they are with "per", or use a stepped regime',
    });
  }
  if (timer.kind !== "rate") {
    const clocks = planDelays(planner, rooted, timer, resumed);
    strategies.add(clocks.fixed === undefined ? "heap" : "queue");
    return clocks;
  }
  const rate = overRoots(rooted, timer.rate);
  const factors = rateFactors(rate);
  const isOwnClock = (factor: Expr) => readsElapsed(factor) || (readsClock(factor) && freeVariables(factor).size > 0);
  if (!perAgent && !factors.some(isOwnClock)) return planRaced(planner, rooted, rate, factors, manyRates);
  if (readsClock(rate)) strategies.add("thinning for each match");
  const live = planner.maintain(rate);
  return {
    kind: "hazards",
    rate: live,
    set: planMatches(planner, rooted, { identity: readsElapsed(rate), live: [live] }),
  };
}

export function planRule(planner: Planner, rule: Rule, index: number, circumstances: Circumstances): RulePlan {
  const basics = planBasics(planner, rule, index);
  return { ...basics, clocks: planClocks(planner, basics, circumstances) };
}
