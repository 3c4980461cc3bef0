// What `update events` asks for next, and the referee that holds an engine to it.
import { Fault, RunError } from "../../../src/model/errors.ts";
import { Blocks, type Demand } from "./blocks.ts";
import { caught, Disagreement, insist, json } from "./compare.ts";
import { Ended, MOST } from "./ending.ts";
import type { Rung, Step } from "./engine.ts";
import { RATES_THAT_FLOW } from "./flows.ts";
import { fraction, isDelay, isInTurn, type Ledger } from "./ledger.ts";
import { Referee } from "./referee.ts";
import { InTurn } from "./ties.ts";

/**
 * Whoever meets a wait moves the time to `until`, or to an earlier time at which one rate clock rings or a condition
 * on flowing values turns. For the last, it sets `crossed`.
 */
export type Wait = { kind: "wait"; until: number; crossed?: boolean };
export type Due = Demand | Wait;

const STEADY_RATES = "the number of rings at steady rates";
const RATES_IN_TIME = "the number of rings at rates that read the time";

/** The delays that are due: one round, and then those that fire in turn. */
function* ringing(ledger: Ledger, blocks: Blocks): Generator<Demand, void> {
  const due = ledger.running(isDelay).filter(({ due }) => due === ledger.time);
  const together = due.filter(({ rule }) => !isInTurn(ledger.model.rules[rule]));
  const inTurn = new InTurn(
    ledger,
    due.filter((clock) => !together.includes(clock)),
  );
  if (together.length > 0) yield { kind: "round", clocks: together };
  for (;;) {
    yield* blocks.immediates();
    // A clock that has rung or been dropped is no longer running.
    inTurn.update();
    const { clocks } = inTurn.next();
    if (clocks.length === 0) return;
    yield { kind: "in turn", clocks };
  }
}

/** The agenda ends only after a `stop`. */
export function* events(ledger: Ledger): Generator<Due, void> {
  const blocks = new Blocks(ledger);
  const { flows, schedule } = ledger.model;
  const isSplit = flows.length > 0 && !ledger.isExact;
  const endOf = (steps: number) => (isSplit ? (fraction(steps * schedule.step) as number) : Infinity);
  const nextDue = () => Math.min(...ledger.running(isDelay).map(({ due }) => due as number));
  for (let steps = 1; ; ) {
    if (ledger.time === endOf(steps)) yield { kind: "flow", flows, from: endOf(steps++ - 1) };
    yield* blocks.immediates();
    yield* blocks.timed();
    do {
      yield* ringing(ledger, blocks);
      yield* blocks.whens();
    } while (nextDue() === ledger.time);
    if (ledger.stopped) return;

    const wait: Wait = { kind: "wait", until: Math.min(blocks.next, nextDue(), endOf(steps)) };
    yield wait;
    if (ledger.time < wait.until && !wait.crossed) {
      yield* blocks.immediates();
      yield* blocks.whens();
    }
  }
}

export class EventReferee extends Referee {
  protected play(): void {
    for (const demand of events(this.ledger)) {
      if (demand.kind === "wait") this.wait(demand);
      else this.meet(demand);
    }
  }

  private wait(wait: Wait): void {
    const { ledger, tally } = this;
    const { until } = wait;
    for (;;) {
      const step = this.peek();
      if (step instanceof RunError) {
        this.explain(step, until);
        return;
      }
      const time = step === "pause" ? this.limit : (step as Rung).time;
      insist(time >= ledger.time && time <= this.limit, () => `the time went from ${ledger.time} to ${time}`);
      insist(step === "pause" ? time < until : time <= until, () => `the engine passed over what is due at ${until}`);
      const steadyRate = ledger.running(ledger.isSteady).reduce((sum, clock) => sum + ledger.rate(clock), 0);
      const expected = steadyRate * (time - ledger.time);
      tally.wager(STEADY_RATES, -expected, expected);
      this.wagerOnRatesInTime(time);
      const announced = ledger.isExact && step !== "pause" && step.kind === "flow";
      this.moveTo(time, { announced, mayTie: step === "pause" || step.kind === "round" || time === until });
      if (announced) {
        wait.crossed = true;
        if (this.cross()) return;
        continue;
      }
      if (time === until) return;
      if (step !== "pause") {
        this.ringRate(step);
        return;
      }
      this.ahead = undefined;
      ledger.state = this.reconciled(ledger.state);
      this.compare();
      if (time >= MOST.time) throw new Ended("time");
      this.limit += (1 + this.random.below(12)) / 4;
    }
  }

  /**
   * Follows a step of the flows, unless another comes within rounding of it: a value may round to its threshold just
   * before it crosses. Gives whether the crossing is over.
   */
  private cross(): boolean {
    const { ledger } = this;
    const { clocks } = ledger;
    // Most of these are only the ends of the integrator's steps, so they count for less.
    const failure = caught(Disagreement, () => this.commit({ state: ledger.state }, [], 1 / 4));
    const next = this.peek();
    const goesOn =
      next !== "pause" && !(next instanceof RunError) && next.kind === "flow" && next.time - ledger.time < 1e-10;
    if (failure && !goesOn) throw failure;
    if (failure) ledger.clocks = clocks;
    return !goesOn;
  }

  /** The integral of those rates up to `time` is estimated without bias, from points on a randomly shifted grid. */
  private wagerOnRatesInTime(time: number): void {
    const { ledger } = this;
    const clocks = ledger.running(ledger.followsOnlyTime);
    const points = clocks.length > 0 ? Math.ceil(4 * (time - ledger.time)) : 0;
    const [width, shift] = [(time - ledger.time) / points, this.random.uniform()];
    let expected = 0;
    for (let i = 0; i < points; i++)
      for (const clock of clocks) expected += width * ledger.rate(clock, ledger.time + (i + shift) * width);
    this.tally.wager(RATES_IN_TIME, -expected, expected);
  }

  private moveTo(time: number, options: Parameters<Referee["flows"]["flowTo"]>[1]): void {
    if (!this.ledger.isExact) this.ledger.time = time;
    else if (caught(Fault, () => this.flows.flowTo(time, options)))
      throw new Ended("a fault that the engine has not met");
  }

  /** A failure comes from a rate clock that rings, or else from what is due at `until`. */
  private explain(failure: RunError, until: number): void {
    const { ledger } = this;
    const visit = () => {
      const rates = ledger.running(({ timer }) => timer.kind === "rate");
      if (rates.some((clock) => this.canFail({ kind: "round", clocks: [clock] }))) throw new Ended("a run error");
    };
    const complaint = `only the engine fails, after ${ledger.time}: ${failure.message}`;
    visit();
    const missed = caught(Disagreement, () => this.moveTo(Math.min(until, this.limit), { visit }));
    visit();
    insist(!missed && until <= this.limit, () => complaint);
  }

  private ringRate(step: Step): void {
    const { ledger, tally } = this;
    const complaint = () => `only one clock with a rate above 0 may ring here, and the engine gave ${json(step)}`;
    insist(step.kind === "round", complaint);
    const [ring] = [...step.firings, ...step.rejected];
    const kinds = [
      [STEADY_RATES, ledger.isSteady],
      [RATES_IN_TIME, ledger.followsOnlyTime],
      [RATES_THAT_FLOW, ledger.followsOnlyFlows],
    ] as const;
    const kind = ring && kinds.find(([, test]) => test(this.model.rules[ring.rule]));
    if (kind) tally.wager(kind[0], 1, 0);
    if (kind?.[0] === RATES_THAT_FLOW) tally.add("a rate that follows flows rings");
    const rivals = kind
      ? ledger.running(kind[1])
      : ledger
          .running(({ timer }) => timer.kind === "rate")
          .filter((clock) => clock === (ring && ledger.clockOf(ring)));
    this.ringOne(step, rivals, (clock) => ledger.rate(clock), complaint);
  }
}
