// Follows one run of an engine step by step, and throws a Disagreement where it leaves the reference.
import { Fault, RunError } from "../../../src/model/errors.ts";
import { contains } from "../../../src/model/expressions.ts";
import type { Model } from "../../../src/model/model.ts";
import type { State } from "../../../src/model/state.ts";
import { Random } from "../../../src/random/random.ts";
import { execute } from "../../../src/reference/blocks.ts";
import type { EvalScope } from "../../../src/reference/evaluate.ts";
import { observe } from "../../../src/reference/observe.ts";
import { holds, pointers, read } from "../../../src/reference/parts.ts";
import { attempt, type Ring, round } from "../../../src/reference/round.ts";
import { completions } from "../../../src/reference/rules.ts";
import { blockWork, ruleWork } from "../work.ts";
import { compareWithAlgebra } from "./algebra.ts";
import type { Demand } from "./blocks.ts";
import { caught, compareClocks, compareState, Disagreement, insist, insistSame, json, stateLines } from "./compare.ts";
import { Ended, type Ending, MOST } from "./ending.ts";
import type { Engine, Rung, Step } from "./engine.ts";
import { mayGoUnmet, mayGoUnmetIn } from "./faults.ts";
import { FlowFollower } from "./flows.ts";
import { type Clock, isDelay, Ledger } from "./ledger.ts";
import { replay, ringText } from "./replay.ts";
import type { Tally } from "./tally.ts";

/** How many of the reference's own random choices are tried, to find the run error that the engine met. */
const TRIES = 200;

export { caught, Ended };

/** The parts with a link that points elsewhere than it did. */
function repointed(before: State, after: State): number[] {
  return pointers(before)
    .filter(
      ({ link: { object, field }, from, to }) => holds(after, object, from) && read(after, object, field, from) !== to,
    )
    .map(({ from }) => from);
}

export abstract class Referee {
  /** The rules that have fired and the blocks that have run, by index. */
  readonly fired = new Set<number>();
  readonly ran = new Set<number>();
  firedInTurn = false;
  private readonly history: Step[] = [];
  protected ledger!: Ledger;
  protected flows!: FlowFollower;
  private engine!: Engine;
  private before?: State;
  private row?: EvalScope;
  private rowFailed = false;
  protected limit = 0;
  private work = 0;
  private steps = 0;
  /** What the engine did last, if the ledger has yet to follow. */
  protected ahead?: Step | RunError | "pause";

  constructor(
    protected readonly model: Model,
    protected readonly tally: Tally,
    protected readonly random = new Random(0),
    /** Whether each firing is also held to the algebra, as those that clone or merge always are. */
    private readonly withAlgebra = false,
  ) {}

  follow(start: () => Engine): Ending {
    const engine = caught(RunError, start);
    const ledger = caught(Fault, () => new Ledger(this.model, this.random));
    if (ledger instanceof Fault)
      return engine instanceof RunError ? "a run error" : "a fault that the engine has not met";
    if (engine instanceof RunError) throw new Disagreement(`only the engine fails in init: ${engine.message}`);
    [this.engine, this.ledger] = [engine, ledger];
    this.flows = new FlowFollower(ledger, this.tally);
    try {
      this.compare();
      this.play();
      return "stop";
    } catch (error) {
      if (error instanceof Ended) return error.ending;
      if (error instanceof Disagreement && ledger.time <= this.flows.tiedUntil) return "a near tie";
      throw error;
    }
  }

  /** Whether a flow has moved a value. */
  get flowed(): boolean {
    return this.flows?.moved ?? false;
  }

  /** The last steps, and the state that the very last one started from. */
  trace(): string {
    const steps = this.history.map((step, i) => `${i + 1}: ${json(step)}`).slice(-10);
    return [...steps, "the state before:", ...(this.before ? stateLines(this.before) : [])].join("\n");
  }

  /** Follows the regime, and returns only after a `stop`. */
  protected abstract play(): void;

  protected peek(): Step | RunError | "pause" {
    if (!this.ahead) {
      this.ahead = caught(RunError, () => this.engine.step(this.limit)) ?? "pause";
      if (this.ahead !== "pause" && !(this.ahead instanceof RunError)) this.history.push(this.ahead);
    }
    return this.ahead;
  }

  protected meet(demand: Demand): void {
    const { ledger, model } = this;
    const step = this.peek();
    if (demand.kind === "fault") {
      if (step instanceof RunError) throw new Ended("a run error");
      const block = model.blocks[demand.block];
      if (block.kind === "when" && mayGoUnmet(block.condition)) throw new Ended("a fault that the engine has not met");
      throw new Disagreement(
        `only the reference fails, in the condition of block ${demand.block}: ${demand.fault.message}`,
      );
    }
    const wanted = () =>
      demand.kind === "block"
        ? `block ${demand.block}`
        : demand.kind === "flow"
          ? "advance of the flows"
          : `${demand.kind} of ${demand.clocks.map((clock) => ringText(ledger, clock)).join(" ")}`;
    if (step instanceof RunError) {
      if (demand.kind === "flow" && /unstable/.test(step.message) && this.flows.mayBeUnstable(demand.flows))
        throw new Ended("a run error");
      if (this.canFail(demand)) throw new Ended("a run error");
      throw new Disagreement(`only the engine fails, at the ${wanted()}: ${step.message}`);
    }
    const complaint = () => `at ${ledger.time} comes the ${wanted()}, and the engine gave ${json(step)}`;
    insist(
      step !== "pause" &&
        step.kind === (demand.kind === "in turn" ? "round" : demand.kind) &&
        step.time === ledger.time,
      complaint,
    );
    if (demand.kind === "block") {
      insist(step.kind === "block" && step.block === demand.block, complaint);
      this.ran.add(demand.block);
      const { body } = model.blocks[demand.block];
      this.work += blockWork(body, ledger.state);
      if (this.work > MOST.work) throw new Ended("size");
      const outcome = caught(Fault, () => execute(model, body, ledger.scope));
      if (outcome instanceof Fault && outcome.message.includes("2^53") && mayGoUnmetIn(body))
        throw new Ended("a fault that the engine has not met");
      this.commit(outcome, []);
    } else if (demand.kind === "flow") {
      this.tally.add(`flows advance by ${model.schedule.integrator}${ledger.stepped ? ", in a phase" : ""}`);
      this.commit({ state: this.flows.afterStep(demand.flows, demand.from) }, []);
    } else if (demand.kind === "round" && step.kind === "round") {
      const names = (rings: Ring[]) => rings.map((ring) => ringText(ledger, ledger.clockOf(ring) ?? ring));
      insistSame("the clocks that rang differ", names([...step.firings, ...step.rejected]), names(demand.clocks));
      this.ring(step);
    } else {
      if (demand.kind === "in turn") this.noteInTurn(demand.clocks);
      this.ringOne(step as Rung, demand.clocks, () => 1, complaint, `${demand.kind} ties`);
    }
  }

  protected noteInTurn(rivals: readonly Clock[]): void {
    this.firedInTurn = true;
    this.tally.add(`a clock rings in turn, under conflict ${this.model.schedule.conflict}`);
    if (rivals.length > 1) this.tally.add("a choice of clocks in turn");
  }

  /** A step in which one of `rivals` rings, chosen by weight. */
  protected ringOne(
    step: Rung,
    rivals: Clock[],
    weight: (clock: Clock) => number,
    complaint: () => string,
    what = "rate clocks",
  ): void {
    const rings = [...step.firings, ...step.rejected];
    const chosen = rings.length === 1 ? rivals.indexOf(this.ledger.clockOf(rings[0]) as Clock) : -1;
    insist(chosen >= 0 && weight(rivals[chosen]) > 0, complaint);
    this.tally.choice(what, rivals.map(weight), chosen);
    this.ring(step);
  }

  protected ring(step: Rung): void {
    // The engine need not work out all that a firing would have written, if it then rejects it.
    const lost = step.rejected.filter(({ reason }) => reason === "unique" || reason === "conflict");
    if (lost.some((ring) => caught(Fault, () => attempt(this.model, ring, this.ledger.scope)) instanceof Fault))
      throw new Ended("a fault that the engine has not met");
    // Nor need it test the candidates that it did not draw.
    const isFaulty = ({ rule, matched }: Ring) => {
      const { basis } = this.model.rules[rule];
      const complete = () => completions(this.model.rules[rule], matched.slice(0, basis), this.ledger.scope);
      return basis !== undefined && caught(Fault, complete) instanceof Fault;
    };
    if ([...step.firings, ...step.rejected].some(isFaulty)) throw new Ended("a fault that the engine has not met");
    for (const { rule } of step.firings) this.fired.add(rule);
    this.tally.add("firings", step.firings.length);
    const replayed = () => {
      const { model, ledger, tally } = this;
      const outcome = replay(ledger, step, this.engine.state(), tally);
      for (const firing of step.firings) {
        const { clones, merges } = model.rules[firing.rule];
        if (this.withAlgebra || clones || merges) compareWithAlgebra(model, firing, ledger.scope, tally);
      }
      return outcome;
    };
    this.commit(caught(Fault, replayed), [...step.firings, ...step.rejected]);
  }

  protected commit(outcome: Parameters<Ledger["advance"]>[0] | Fault, rang: Ring[], weight = 1): void {
    const { ledger, tally } = this;
    this.ahead = undefined;
    this.before = ledger.state;
    if (outcome instanceof Fault) throw new Disagreement(`only the reference fails: ${outcome.message}`);
    this.work += this.model.rules.reduce((sum, rule) => sum + ruleWork(rule, outcome.state), 0);
    if (this.work > MOST.work) throw new Ended("size");
    const { state: earlier } = ledger;
    const delays = ledger.running(isDelay).filter(({ due }) => (due as number) > ledger.time);
    // The engine need not test a condition or read a rate as soon as the reference does.
    if (caught(Fault, () => ledger.advance({ ...outcome, state: this.reconciled(outcome.state) }, rang)))
      throw new Ended("a fault that the engine has not met");
    for (const clock of delays) tally.add(ledger.isRunning(clock) ? "a delay runs on" : "a delay is dropped");
    const clocked = new Set(delays.flatMap(({ matched }) => matched));
    if (repointed(earlier, ledger.state).some((part) => clocked.has(part))) tally.add("a link moves under a delay");
    if (ledger.state.births.some(({ length }, object) => length > 32 && earlier.births[object].length <= 32))
      tally.add("an object grows past 32 parts");
    tally.add("steps");
    this.compare();
    this.steps += weight;
    if (this.steps >= (ledger.stepped ? MOST.stepsInTurns : MOST.steps)) throw new Ended("steps");
  }

  protected reconciled(state: State): State {
    return this.model.flows.length > 0 ? this.flows.reconciled(this.engine.state(), state) : state;
  }

  protected compare(): void {
    const { engine, ledger, model } = this;
    compareState(engine, ledger);
    compareClocks(engine, ledger, this.tally);
    this.compareRows();
    const coming = ledger.running(isDelay).flatMap(({ rule }) => model.rules[rule].creations);
    const parts = ledger.state.births.flat().length + coming.reduce((sum, { count }) => sum + (count ? 4 : 1), 0);
    if (parts > MOST.parts || ledger.running(() => true).length > MOST.clocks) throw new Ended("size");
  }

  /** A row that fails does not end the trial: the steps after it show that an observable is read only when asked. */
  private compareRows(): void {
    const { engine, ledger, model, rowFailed } = this;
    const row = { ...ledger.scope, before: rowFailed ? undefined : this.row };
    const theirs = caught(RunError, () => engine.observe());
    const ours = caught(Fault, () => observe(model, row));
    this.row = row;
    this.rowFailed = ours instanceof Fault;
    if (ours instanceof Fault) {
      const mayPass = model.observables.some(({ value }) => mayGoUnmet(value));
      insist(theirs instanceof RunError || mayPass, () => `only the reference fails to observe: ${ours.message}`);
      this.tally.add("an observable overflows");
      return;
    }
    // After a row that failed, a `delta` has nothing to count from.
    const isKnown = (i: number) => !rowFailed || !contains(model.observables[i].value, ({ kind }) => kind === "delta");
    insist(!(theirs instanceof RunError), () => `only the engine fails to observe: ${theirs}`);
    const agrees = (i: number) =>
      model.observables[i].value.type.kind === "int" ? theirs[i] === ours[i] : ledger.isNear(theirs[i], ours[i]);
    insist(
      theirs.length === ours.length && ours.every((_, i) => agrees(i) || !isKnown(i)),
      () => `the engine observes ${json(theirs)}, and the reference ${json(ours)}`,
    );
  }

  /** Whether some way to meet the demand is a fault in the reference, or leaves a state that is. */
  protected canFail(demand: Exclude<Demand, { kind: "fault" }>): boolean {
    const { ledger, model } = this;
    if (demand.kind === "flow")
      return (
        caught(Fault, () => ledger.clocksAfter(this.flows.afterStep(demand.flows, demand.from), [])) instanceof Fault
      );
    if (demand.kind === "immediate" || demand.kind === "in turn")
      return demand.clocks.some((one) => this.canFail({ kind: "round", clocks: [one] }));
    const seen = new Set<string>();
    const tryOnce = () => {
      const rang = demand.kind === "block" ? [] : demand.clocks;
      const { state } =
        demand.kind === "block"
          ? execute(model, model.blocks[demand.block].body, ledger.scope)
          : round(model, rang, ledger.scope);
      const key = stateLines(state).join();
      if (!seen.has(key)) ledger.clocksAfter(state, rang);
      seen.add(key);
    };
    const rules = demand.kind === "block" ? [] : demand.clocks.map(({ rule }) => model.rules[rule]);
    const isOpen = rules.length > 1 || rules.some(({ basis, chance }) => basis !== undefined || chance);
    return Array.from({ length: isOpen ? TRIES : 1 }).some(() => caught(Fault, tryOnce));
  }
}
