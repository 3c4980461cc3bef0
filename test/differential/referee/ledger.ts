// The world as the reference has it: a state, a time, and the clocks that the states so far have left running.

import { memoize } from "../../../src/algebra/csets/cset.ts";
import { contains, readsClock } from "../../../src/model/expressions.ts";
import type { Model, Rule } from "../../../src/model/model.ts";
import type { State } from "../../../src/model/state.ts";
import type { Random } from "../../../src/random/random.ts";
import { initialise } from "../../../src/reference/blocks.ts";
import type { EvalScope } from "../../../src/reference/evaluate.ts";
import { readsFlowing } from "../../../src/reference/flows.ts";
import type { Ring } from "../../../src/reference/round.ts";
import { enabled, exponentialRate, priorityOf, timerValue } from "../../../src/reference/rules.ts";

export interface Clock extends Ring {
  /** The same for as long as the clock runs. */
  readonly id: number;
  readonly started: number;
  /** Whether it is a delay that rings at every turn. */
  readonly isShort: boolean;
  /** The rate that an exponential delay follows. */
  readonly hazard?: number;
  /** A rate that holds until the next step. */
  readonly steadyRate?: number;
  /** For a delay. */
  due?: number;
  /** Its due time before the step began, which an engine may show until the step has ended. */
  unscaled?: number;
  /** Why its due time is still the reference's own guess, if it is. */
  guess?: "new" | "rescaled" | "woken";
}

export const isDelay = ({ timer }: Rule) => timer.kind === "delay" || timer.kind === "drawn";
const hasTimelessRate = memoize(({ timer }: Rule) => timer.kind === "rate" && !readsClock(timer.rate));
export const isInTurn = ({ ties }: Rule) => ties === "in_turn";
export const readsElapsed = ({ timer }: Rule) =>
  timer.kind === "rate" && contains(timer.rate, ({ kind }) => kind === "elapsed");

/** Every fixed time in a random model is a whole number of these. */
const TICKS = 60;

/** The fraction that `time` stands for, if it is one. */
export function fraction(time: number): number | undefined {
  const nearest = Math.round(time * TICKS) / TICKS;
  return Math.abs(nearest - time) < 1e-13 ? nearest : undefined;
}

/** What is left of an exponential wait at `from` is stretched as its rate falls. One that is due stays due. */
function rescaled(clock: Clock, hazard: number | undefined, from: number): Clock {
  if (hazard === clock.hazard || (clock.due as number) <= from) return { ...clock, hazard };
  if (clock.hazard === 0 || clock.guess === "woken") return { ...clock, hazard, guess: "woken" };
  const due = from + (((clock.due as number) - from) * (clock.hazard as number)) / (hazard as number);
  return { ...clock, hazard, due, guess: "rescaled" };
}

export class Ledger {
  time = 0;
  state: State;
  stopped = false;
  /** How far the flowing values may be from the engine's, beyond rounding, relative to 1 + their size. */
  slack = 0;
  private made = 0;
  /** For each rule, by the births of the match. */
  clocks: Map<string, Clock>[];

  constructor(
    readonly model: Model,
    readonly random: Random,
  ) {
    this.state = initialise(model, random).state;
    this.clocks = model.rules.map(() => new Map());
    this.clocks = this.clocksAfter(this.state, []);
  }

  get scope(): EvalScope {
    return { state: this.state, time: this.time, random: this.random };
  }

  get stepped(): boolean {
    return this.model.schedule.update !== "events";
  }

  /** Whether values flow between one step and the next. */
  get isExact(): boolean {
    return !this.stepped && this.model.flows.length > 0 && this.model.schedule.integrator === "adaptive";
  }

  /** Whether a rate changes between steps, and only as flowing values do. */
  followsOnlyFlows = memoize(
    (rule: Rule) =>
      this.isExact && hasTimelessRate(rule) && rule.timer.kind === "rate" && readsFlowing(this.model, rule.timer.rate),
  );

  /** Whether a rate changes between steps, and only with `time` and `elapsed`. */
  followsOnlyTime = memoize(
    (rule: Rule) =>
      rule.timer.kind === "rate" &&
      !hasTimelessRate(rule) &&
      !(this.isExact && readsFlowing(this.model, rule.timer.rate)),
  );

  isSteady = (rule: Rule) => hasTimelessRate(rule) && !this.followsOnlyFlows(rule);

  /** A turn finds its matches when it comes, so a stepped regime keeps only the clocks that remember something. */
  isKept(rule: Rule): boolean {
    const { timer } = rule;
    if (!this.stepped) return true;
    if (timer.kind === "rate") return readsElapsed(rule);
    return timer.kind !== "delay" || timer.delay.kind !== "constant" || this.wait(rule, Number(timer.delay.value)) > 0;
  }

  /** Whether the engine's value is the reference's. `spread` allows for one that is computed from many flowing values. */
  isNear(theirs: unknown, ours: unknown, spread = 50): boolean {
    if (theirs === ours) return true;
    if (typeof theirs !== "number" || typeof ours !== "number") return false;
    if (this.model.flows.length === 0) return Math.abs(theirs - ours) <= 1e-9 * Math.abs(ours);
    // Two integers are ints, which are exact however large.
    if (Number.isInteger(theirs) && Number.isInteger(ours)) return false;
    return Math.abs(theirs - ours) <= (1e-9 + spread * this.slack) * (1 + Math.abs(ours));
  }

  isLike(theirs: readonly unknown[], ours: readonly unknown[]): boolean {
    return theirs.length === ours.length && ours.every((value, i) => this.isNear(theirs[i], value, 1));
  }

  /** Under a stepped regime, `DiscreteHazard(d)` with d ≤ Δ rings at every turn, so it is due as it starts. */
  wait({ timer }: Rule, delay: number): number {
    return this.stepped && timer.kind === "delay" && delay <= this.model.schedule.step ? 0 : delay;
  }

  /** The clock of a ring, whose match may have been completed. */
  clockOf({ rule, matched }: Ring): Clock | undefined {
    return this.clocks[rule].get(matched.slice(0, this.model.rules[rule].basis).join());
  }

  isRunning(clock: Clock): boolean {
    return this.clockOf(clock)?.id === clock.id;
  }

  /** A clock runs on through a step that leaves its match enabled, unless it rang. */
  clocksAfter(state: State, rang: readonly Ring[]): Map<string, Clock>[] {
    const scope = { ...this.scope, state };
    const spent = new Set(rang.map((ring) => this.clockOf(ring)));
    return this.model.rules.map((rule, index) => {
      const clocks = enabled(rule, scope).map((matched): Clock => {
        const old = this.clockOf({ rule: index, matched });
        // Read now, so that a bad rate is a fault of the step that makes it.
        const rate = rule.timer.kind === "rate" ? timerValue(rule, matched, scope) : undefined;
        const steadyRate = this.isSteady(rule) ? rate : undefined;
        const hazard = this.hazardOf({ rule: index, matched }, state);
        if (old && !spent.has(old)) return { ...rescaled(old, hazard, this.time), steadyRate };
        const wait = isDelay(rule) ? this.wait(rule, timerValue(rule, matched, scope)) : undefined;
        const isShort = this.stepped && rule.timer.kind === "delay" && wait === 0;
        // In steps a delay rings late, and keeps its period.
        const started = this.stepped && old?.due !== undefined && !old.isShort && !isShort ? old.due : this.time;
        const due = wait === undefined ? undefined : (fraction(started + wait) ?? started + wait);
        return { rule: index, matched, id: this.made++, started, due, isShort, guess: "new", hazard, steadyRate };
      });
      return new Map(clocks.map((clock) => [clock.matched.join(), clock]));
    });
  }

  /** Moves to the end of the next step. From there an exponential delay runs at its rate in the step after. */
  beginStep(end: number): void {
    this.time = end;
    for (const clocks of this.clocks)
      for (const [key, clock] of clocks) {
        const hazard = this.hazardOf(clock, this.state);
        if (hazard !== clock.hazard) clocks.set(key, { ...rescaled(clock, hazard, end), unscaled: clock.due });
      }
  }

  private hazardOf({ rule, matched }: Ring, state: State): number | undefined {
    const time = this.time + this.model.schedule.step / 2;
    return exponentialRate(this.model.rules[rule], matched, { state, time });
  }

  advance({ state, stopped = false }: { state: State; stopped?: boolean }, rang: readonly Ring[]): void {
    this.clocks = this.clocksAfter(state, rang);
    this.state = state;
    this.stopped ||= stopped;
  }

  running(test: (rule: Rule) => boolean): Clock[] {
    return this.clocks.flatMap((clocks, rule) => (test(this.model.rules[rule]) ? [...clocks.values()] : []));
  }

  rate({ rule, matched, started, steadyRate }: Clock, time = this.time): number {
    return steadyRate ?? timerValue(this.model.rules[rule], matched, { ...this.scope, time, elapsed: time - started });
  }

  priority({ rule, matched }: Ring): number {
    return priorityOf(this.model.rules[rule], matched, this.scope);
  }
}
