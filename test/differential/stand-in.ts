// The reference playing the engine's part, to test the generator and the referee by themselves.

import { Fault, RunError } from "../../src/model/errors.ts";
import type { Model } from "../../src/model/model.ts";
import { Random } from "../../src/random/random.ts";
import { execute } from "../../src/reference/blocks.ts";
import type { EvalScope } from "../../src/reference/evaluate.ts";
import { observe } from "../../src/reference/observe.ts";
import { round } from "../../src/reference/round.ts";
import type { Engine, Step } from "./referee/engine.ts";
import { type Due, events } from "./referee/events.ts";
import { type Clock, Ledger } from "./referee/ledger.ts";

function asRunError<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault ? new RunError(error) : error;
  }
}

/** A rate that reads a clock is held between steps, which gives possible times but not their law. */
export class StandIn implements Engine {
  readonly ledger: Ledger;
  private readonly agenda: Generator<Due, void>;
  private waiting?: Due;
  private row?: EvalScope;

  constructor(model: Model, seed: number) {
    this.ledger = asRunError(() => new Ledger(model, new Random(seed, 1)));
    this.agenda = events(this.ledger);
  }

  step = (limit: number) => asRunError(() => this.meet(limit));

  private meet(limit: number): Step | undefined {
    const { ledger } = this;
    const { model, random } = ledger;
    const demand = this.waiting ?? this.agenda.next().value;
    this.waiting = undefined;
    if (!demand) return undefined;
    if (demand.kind === "fault") throw demand.fault;
    if (demand.kind === "block") {
      ledger.advance(execute(model, model.blocks[demand.block].body, ledger.scope), []);
      return { ...demand, time: ledger.time };
    }
    if (demand.kind === "round") return this.ring("round", demand.clocks);
    if (demand.kind === "flow") throw new Error("the stand-in has no flows");
    if (demand.kind !== "wait")
      return this.ring(demand.kind === "immediate" ? "immediate" : "round", [
        demand.clocks[random.below(demand.clocks.length)],
      ]);

    const end = Math.min(limit, demand.until);
    const race = ledger
      .running(({ timer }) => timer.kind === "rate")
      .map((clock) => ({ clock, time: ledger.time + random.exponential() / Math.abs(ledger.rate(clock)) }))
      .filter(({ time }) => time < end);
    for (const { clock, time } of race.sort((a, b) => a.time - b.time)) {
      ledger.time = time;
      if (ledger.rate(clock) > 0) return this.ring("round", [clock]);
    }
    ledger.time = end;
    if (end === demand.until) return this.meet(limit);
    this.waiting = demand;
    return undefined;
  }

  private ring(kind: "round" | "immediate", clocks: Clock[]): Step {
    const { ledger } = this;
    const outcome = round(ledger.model, clocks, ledger.scope);
    ledger.advance(outcome, clocks);
    return { kind, time: ledger.time, firings: outcome.firings, rejected: outcome.rejected };
  }

  state = () => this.ledger.state;

  clocks(rule: number) {
    const { kind } = this.ledger.model.rules[rule].timer;
    return [...this.ledger.clocks[rule].values()].map((clock) => ({
      match: clock.matched,
      started: clock.started,
      due: clock.due,
      rate: kind === "rate" ? this.ledger.rate(clock) : undefined,
      priority: kind === "immediate" ? this.ledger.priority(clock) : undefined,
    }));
  }

  totalRate = (rule: number) => this.clocks(rule).reduce((sum, { rate = 0 }) => sum + rate, 0);

  observe() {
    this.row = { ...this.ledger.scope, before: this.row };
    return asRunError(() => observe(this.ledger.model, this.row as EvalScope));
  }
}
