// How a rule's clocks are kept under `update events`, and those of an `Immediate` rule under any regime.
import { effects, isSteady, readsElapsed } from "../../../model/effects.ts";
import { InputError } from "../../../model/errors.ts";
import { all, constant, REAL, readsClock, substitute } from "../../../model/expressions.ts";
import type { Expr, Timer } from "../../../model/model.ts";
import { hasFixedDelay } from "../../../model/timers.ts";
import type { RuleHead } from "../firing.ts";
import { type MatchSet, planMatches } from "../matching/matches.ts";
import { hoist } from "../matching/product.ts";
import { isGlobal } from "../terms.ts";
import { type DirectMethod, followsOwnTime, planDirectMethod } from "./direct-method.ts";
import { rateFactors } from "./rate-terms.ts";

/** Up to this many channels, it is quickest to look at each after every event. */
export const FEW_CHANNELS = 32;

export type DelayTimer = Extract<Timer, { kind: "delay" | "drawn" }>;

/** Each match has a time at which to ring. With a `fixed` delay they ring in the order in which they started. */
export interface DelayClocks {
  readonly kind: "delays";
  readonly set: MatchSet;
  readonly timer: DelayTimer;
  readonly fixed?: Expr;
}

/** Each match has a time at which to ring or to look at its rate again, as in the next reaction method. */
export interface PerMatchClocks {
  readonly kind: "per match";
  readonly set: MatchSet;
  readonly rate: Expr;
}

/** `gate` holds the conditions that read no atom. A priority that flows is read anew for each firing. */
export interface ImmediateClocks {
  readonly kind: "immediate";
  readonly set: MatchSet;
  readonly gate: Expr;
  readonly priority: Expr;
}

export type EventClocks = DirectMethod | PerMatchClocks | DelayClocks | ImmediateClocks;

export function planDelays({ planner, rooted }: RuleHead, stated: DelayTimer): Omit<DelayClocks, "kind"> {
  const read = (expr: Expr) => planner.lower(substitute(expr, rooted.paths), "firing");
  const timer: DelayTimer =
    stated.kind === "delay"
      ? { ...stated, delay: read(stated.delay) }
      : { ...stated, distribution: { ...stated.distribution, args: stated.distribution.args.map(read) } };
  const atStart = timer.kind === "delay" ? [timer.delay] : timer.distribution.args;
  return { set: planMatches(planner, rooted, { identity: true, atStart }), timer };
}

function planImmediate({ planner, rule, rooted }: RuleHead): ImmediateClocks {
  planner.strategies.add("immediate");
  const { gates, local: conditions } = hoist(planner, rooted);
  const stated = substitute(rule.priority ?? constant(0, REAL), rooted.paths);
  const priority = isGlobal(stated) || !isSteady(stated) ? planner.lower(stated, "firing") : planner.maintain(stated);
  const set = planMatches(
    planner,
    { ...rooted, conditions },
    { identity: false, live: isGlobal(priority) || !isSteady(priority) ? [] : [priority] },
  );
  return { kind: "immediate", set, gate: planner.lower(all(gates), "maintained"), priority };
}

export function planClocks(head: RuleHead, manyRates: boolean): EventClocks {
  const { planner, rule, rooted } = head;
  const { timer } = rule;
  if (timer.kind === "immediate") return planImmediate(head);
  const perAgent = planner.layout.model.schedule.streams === "per_agent";
  if (perAgent && rooted.roots.length > 1 && rule.basis === undefined) {
    throw new InputError({
      place: rule.place,
      message: `rule ${rule.name} has several roots, so under "streams per_agent" its clocks belong to no one agent`,
      mend: 'use "streams shared" or a stepped regime; "per" would give each agent one clock in place of one for each match, so multiply its rate by count(...) of the other atoms to keep the same total',
    });
  }
  if (timer.kind !== "rate") {
    const isFixed = hasFixedDelay(timer, (delay) => delay >= 0 && delay < Infinity) && !head.options.resumed;
    const fixed = isFixed && timer.kind === "delay" ? timer.delay : undefined;
    planner.strategies.add(fixed ? "queue" : "heap");
    return { kind: "delays", ...planDelays(head, timer), fixed };
  }
  const rate = substitute(timer.rate, rooted.paths);
  const factors = rateFactors(rate);
  // A lone root that follows its own time needs no more than its own clock, unless it shares a factor with others.
  const isShared = (factor: Expr) => (isGlobal(factor) || !readsClock(factor)) && effects(factor).remote;
  const isSolitary = rooted.roots.length === 1 && factors.some(followsOwnTime) && !factors.some(isShared);
  const direct = !perAgent && !readsElapsed(rate) && !isSolitary && planDirectMethod(head, rate, factors, manyRates);
  if (direct) return direct;
  if (readsClock(rate)) planner.strategies.add("thinning for each match");
  const live = planner.maintain(rate);
  return {
    kind: "per match",
    rate: live,
    set: planMatches(planner, rooted, { identity: readsElapsed(rate), live: [live] }),
  };
}
