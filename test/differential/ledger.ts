// The world as the reference has it: a state, a time, and the clocks that the states so far have left running.

import { memoize } from "../../src/algebra/csets/cset.ts";
import { contains, readsClock } from "../../src/model/expressions.ts";
import type { Model, Rule } from "../../src/model/model.ts";
import type { State } from "../../src/model/state.ts";
import type { Random } from "../../src/random/random.ts";
import { initialise } from "../../src/reference/blocks.ts";
import type { EvalScope } from "../../src/reference/evaluate.ts";
import type { Ring } from "../../src/reference/round.ts";
import { enabled, priorityOf, timerValue } from "../../src/reference/rules.ts";

export interface Clock extends Ring {
  readonly started: number;
  /** A rate that holds until the next step. */
  readonly steadyRate?: number;
  /** For a delay. */
  due?: number;
  /** Whether its due time is still the reference's own guess. */
  fresh: boolean;
}

export const isDelay = ({ timer }: Rule) => timer.kind === "delay" || timer.kind === "drawn";
export const isSteady = memoize(({ timer }: Rule) => timer.kind === "rate" && !readsClock(timer.rate));
export const readsElapsed = ({ timer }: Rule) =>
  timer.kind === "rate" && contains(timer.rate, ({ kind }) => kind === "elapsed");

/** Every fixed time in a random model is a whole number of these. */
const TICKS = 60;

/** The fraction that `time` stands for, if it is one. */
export function fraction(time: number): number | undefined {
  const nearest = Math.round(time * TICKS) / TICKS;
  return Math.abs(nearest - time) < 1e-13 ? nearest : undefined;
}

export class Ledger {
  time = 0;
  state: State;
  stopped = false;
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

  /** Under a stepped regime, `DiscreteHazard(d)` with d ≤ Δ rings at every turn, so it is due as it starts. */
  wait({ timer }: Rule, delay: number): number {
    return this.stepped && timer.kind === "delay" && delay <= this.model.schedule.step ? 0 : delay;
  }

  /** The clock of a ring, whose match may have been completed. */
  clockOf({ rule, matched }: Ring): Clock | undefined {
    return this.clocks[rule].get(matched.slice(0, this.model.rules[rule].basis).join());
  }

  /** A clock runs on through a step that leaves its match enabled, unless it rang. */
  clocksAfter(state: State, rang: readonly Ring[]): Map<string, Clock>[] {
    const { time } = this;
    const scope = { ...this.scope, state };
    const spent = new Set(rang.map((ring) => this.clockOf(ring)));
    return this.model.rules.map((rule, index) => {
      const clocks = enabled(rule, scope).map((matched): Clock => {
        const old = this.clockOf({ rule: index, matched });
        // Read now, so that a bad rate is a fault of the step that makes it.
        const rate = rule.timer.kind === "rate" ? timerValue(rule, matched, scope) : undefined;
        const steadyRate = isSteady(rule) ? rate : undefined;
        if (old && !spent.has(old)) return { ...old, steadyRate };
        const due = isDelay(rule) ? time + this.wait(rule, timerValue(rule, matched, scope)) : undefined;
        return { rule: index, matched, started: time, due: due && (fraction(due) ?? due), fresh: true, steadyRate };
      });
      return new Map(clocks.map((clock) => [clock.matched.join(), clock]));
    });
  }

  advance({ state, stopped = false }: { state: State; stopped?: boolean }, rang: readonly Ring[]): void {
    this.clocks = this.clocksAfter(state, rang);
    this.state = state;
    this.stopped ||= stopped;
  }

  running(test: (rule: Rule) => boolean): Clock[] {
    return this.clocks.flatMap((clocks, rule) => (test(this.model.rules[rule]) ? [...clocks.values()] : []));
  }

  rate({ rule, matched, started, steadyRate }: Clock): number {
    return steadyRate ?? timerValue(this.model.rules[rule], matched, { ...this.scope, elapsed: this.time - started });
  }

  priority({ rule, matched }: Ring): number {
    return priorityOf(this.model.rules[rule], matched, this.scope);
  }
}
