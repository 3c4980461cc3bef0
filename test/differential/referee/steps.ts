// The referee of the stepped regimes. The engine says whose turn it is; all that a turn must do is worked out here.
import { Fault, RunError } from "../../../src/model/errors.ts";
import type { Update } from "../../../src/model/model.ts";
import { holds } from "../../../src/reference/parts.ts";
import type { Ring } from "../../../src/reference/round.ts";
import { completions, timerValue } from "../../../src/reference/rules.ts";
import { Blocks, type Demand } from "./blocks.ts";
import { caught, insist, insistSame, json, near } from "./compare.ts";
import { DueQueue } from "./due-queue.ts";
import { Ended, MOST } from "./ending.ts";
import type { Rung, Step } from "./engine.ts";
import { type Clock, fraction, isInTurn } from "./ledger.ts";
import { Orders } from "./orders.ts";
import { Referee } from "./referee.ts";
import { ringText } from "./replay.ts";
import { InTurn } from "./ties.ts";

/** The agent of a rule with an empty L, older than every part. */
const STAND_IN = 0;

const isSameMatch = (a: Clock, b: Clock) => a.rule === b.rule && a.matched.join() === b.matched.join();
const agentOf = ({ matched }: Ring) => matched[0] ?? STAND_IN;
const totalOf = (rivals: Map<Clock, number>) => [...rivals.values()].reduce((a, b) => a + b, 0);
const ringsOf = ({ firings, rejected }: Rung) => [...firings, ...rejected];

export class StepReferee extends Referee {
  /** The long delays that have rung in this turn and are still enabled. None rings again as a short one. */
  private rung: Clock[] = [];
  private blocks!: Blocks;
  private readonly orders = new Orders(this.tally);

  protected play(): void {
    this.blocks = new Blocks(this.ledger);
    // The engine need not read a rate, a priority or a completion as soon as the reference does.
    if (caught(Fault, () => this.takeSteps())) throw new Ended("a fault that the engine has not met");
  }

  private takeSteps(): void {
    const { ledger, blocks } = this;
    const { step, phases, update } = this.model.schedule;
    this.meetAll(blocks.immediates());
    for (let count = 0; !ledger.stopped; count++) {
      const from = ledger.time;
      this.limit = fraction(count * step) as number;
      ledger.beginStep(this.limit);
      this.meetAll(blocks.timed());
      for (const phase of count > 0 ? phases : []) {
        const flows = phase.flows.map((flow) => this.model.flows[flow]);
        if (flows.length > 0) this.meet({ kind: "flow", flows, from });
        this.meetAll(blocks.immediates());
        if (phase.rules.length > 0) this.phase(phase.rules, phase.update ?? update);
      }
      this.meetAll(blocks.whens());
      const next = this.peek();
      const gave = () => (next instanceof RunError ? next.message : json(next));
      insist(next === "pause", () => `the step that ends at ${ledger.time} is over, and the engine gave ${gave()}`);
      this.ahead = undefined;
      this.compare();
      if (count > 1) this.tally.add("a third step or later");
      if (count >= MOST.time) throw new Ended("time");
    }
  }

  private meetAll(demands: Iterable<Demand>): void {
    for (const demand of demands) this.meet(demand);
  }

  /** What the engine did next. A failure that none of these rounds can cause is left for what follows to explain. */
  private next(rounds: Clock[][]): Step | "pause" {
    const next = this.peek();
    if (!(next instanceof RunError)) return next;
    if (rounds.some((clocks) => this.canFail({ kind: "round", clocks }))) throw new Ended("a run error");
    return "pause";
  }

  /** The round that the engine gave next, if that is what it gave. */
  private round(possible: Clock[][]): Rung | undefined {
    const next = this.next(possible);
    if (next === "pause" || next.kind !== "round") return undefined;
    insist(next.time === this.ledger.time, () => `within a step the time is ${this.ledger.time}, not ${next.time}`);
    return next;
  }

  /** Goes through the rules as `rule_order` allows, until `take` says that it is over. */
  private inOrder(rules: readonly number[], take: (allowed: number[]) => number | undefined): void {
    const order = this.model.schedule.rule_order;
    const left = order === "reversed" ? rules.toReversed() : [...rules];
    while (left.length > 0) {
      const rule = take(order === "shuffled" ? left : left.slice(0, 1));
      if (rule === undefined) return;
      if (order === "shuffled") this.tally.choice("shuffled rules", Array(left.length).fill(1), left.indexOf(rule));
      left.splice(left.indexOf(rule), 1);
    }
  }

  private phase(rules: readonly number[], update: Update): void {
    if (this.model.schedule.mode === "by_agent") this.pass([rules], update);
    else
      this.inOrder(rules, (allowed) => {
        const passes = allowed.map((rule) => [rule]);
        return this.pass(passes, update)[0];
      });
  }

  private objectOf(rule: number): number | undefined {
    return this.model.rules[rule].pattern.atoms[0]?.object;
  }

  private agents(rule: number): readonly number[] {
    const object = this.objectOf(rule);
    return object === undefined ? [STAND_IN] : this.ledger.state.births[object];
  }

  private clocks(rules: readonly number[], agent: number): Clock[] {
    return rules.flatMap((rule) => [...this.ledger.clocks[rule].values()].filter((clock) => agentOf(clock) === agent));
  }

  /** One of the passes that may come next. Gives its rules. */
  private pass(allowed: (readonly number[])[], update: Update): readonly number[] {
    const { ledger, tally } = this;
    const pass = this.next([]);
    const complaint = () => `a pass of ${json(allowed)} comes next, and the engine gave ${json(pass)}`;
    insist(pass !== "pause" && pass.kind === "pass", complaint);
    const rules = allowed.find((some) => some.join() === pass.rules.join());
    insist(rules, complaint);
    this.ahead = undefined;

    const agents = [...new Set(rules.flatMap((rule) => this.agents(rule)))].sort((a, b) => a - b);
    const turns = pass.agents.map((birth) => (birth < 1 ? STAND_IN : birth));
    const priority = (agent: number) => Math.max(...this.clocks(rules, agent).map((clock) => ledger.priority(clock)));
    this.orders.check(update, agents, turns, priority);
    const rulesOf = new Map(agents.map((agent) => [agent, rules.filter((rule) => this.agents(rule).includes(agent))]));
    const steps = tally.count("steps");
    if (update === "synchronous") this.together(rulesOf);
    else for (const agent of turns) this.turn(agent, rulesOf.get(agent) as number[], update);

    const { mode, rule_order, streams } = this.model.schedule;
    if (tally.count("steps") > steps)
      for (const setting of [mode, `rule_order ${rule_order}`, streams]) tally.add(`${update}, ${setting}`);
    return rules;
  }

  private turn(agent: number, rules: readonly number[], update: Update): void {
    const object = this.objectOf(rules[0]);
    let competed = false;
    const long = this.due(rules, agent).filter(({ isShort }) => !isShort);
    const queue = new DueQueue(this.ledger, long, rules);
    this.rung = [];
    this.inOrder(rules, (allowed) => {
      if (object !== undefined && !holds(this.ledger.state, object, agent)) {
        this.tally.add("a deleted agent loses its turn");
        return undefined;
      }
      const turn = this.next([]);
      insist(
        turn !== "pause" && turn.kind === "turn" && Math.floor(turn.agent) === agent && allowed.includes(turn.rule),
        () => `the turn of ${agent} comes to one of the rules ${allowed.join()}, and the engine gave ${json(turn)}`,
      );
      this.ahead = undefined;
      if (!this.isRate(turn.rule)) {
        this.ringByDueTime(queue, turn.rule);
        this.ringShortDelays(turn.rule, agent);
      } else if (!competed) {
        competed = true;
        this.compete(rules, agent, update);
      }
      return turn.rule;
    });
  }

  private isRate(rule: number): boolean {
    return this.model.rules[rule].timer.kind === "rate";
  }

  private due(rules: readonly number[], agent: number): Clock[] {
    return this.clocks(rules, agent).filter(({ due }) => due !== undefined && due <= this.ledger.time);
  }

  /** The places that a rule's long delays hold go to the next of the agent's by due time. */
  private ringByDueTime(queue: DueQueue, rule: number): void {
    const { ledger, tally } = this;
    queue.open(rule);
    for (let ready = queue.ready(); ready.length > 0; ready = queue.ready()) {
      const step = this.round(ready.map((clock) => [clock]));
      const rings = step ? ringsOf(step) : [];
      const chosen = rings.length === 1 ? ready.indexOf(ledger.clockOf(rings[0]) as Clock) : -1;
      if (!step || chosen < 0) break;
      const peers = ready.filter((clock) => clock.rule === ready[chosen].rule);
      tally.choice("delays due at one time", Array(peers.length).fill(1), peers.indexOf(ready[chosen]));
      if (ready[chosen].rule !== rule) tally.add("a delay takes another rule's place");
      queue.take(ready[chosen]);
      this.rung.push(ready[chosen]);
      this.fire(step);
    }
    const passed = queue.close();
    insist(
      passed.length === 0,
      () =>
        `by due time [${passed.map((clock) => ringText(ledger, clock))}] ring here, and the engine gave ${json(this.peek())}`,
    );
  }

  private ringShortDelays(rule: number, agent: number): void {
    const { ledger, tally } = this;
    const short = () =>
      this.due([rule], agent).filter((clock) => clock.isShort && !this.rung.some((each) => isSameMatch(each, clock)));
    const waiting = new Set(short().map(({ matched }) => matched.join()));
    const listed = waiting.size;
    const mayBePassed = new Set<string>();
    for (;;) {
      const ready = short().filter(({ matched }) => waiting.has(matched.join()));
      const keys = ready.map(({ matched }) => matched.join());
      // One that is not enabled when it comes up is passed over, though a later firing may enable it again.
      for (const key of waiting) if (!keys.includes(key)) mayBePassed.add(key);
      const step = this.round(ready.map((clock) => [clock]));
      const complaint = () =>
        `the clocks due are [${ready.map((clock) => ringText(ledger, clock))}], and the engine gave ${json(this.peek())}`;
      if (!step) {
        insist(
          keys.every((key) => mayBePassed.has(key)),
          complaint,
        );
        if (waiting.size > 0) tally.add("a due clock is dropped within its turn");
        return;
      }
      const rings = ringsOf(step);
      const chosen = rings.length === 1 ? ready.indexOf(ledger.clockOf(rings[0]) as Clock) : -1;
      insist(chosen >= 0, complaint);
      if (mayBePassed.size === 0) tally.choice("delays in a turn", Array(ready.length).fill(1), chosen);
      if (listed > 1) tally.add("several delays in a turn");
      waiting.delete(keys[chosen]);
      this.fire(step);
    }
  }

  /** `after` is called after each step. */
  private fire(step: Rung, after = () => {}): void {
    const forgetDropped = () => {
      this.rung = this.rung.filter((clock) =>
        this.clocks([clock.rule], agentOf(clock)).some((each) => isSameMatch(each, clock)),
      );
    };
    this.ring(step);
    forgetDropped();
    after();
    for (const demand of this.blocks.immediates()) {
      this.meet(demand);
      forgetDropped();
      after();
      this.tally.add("an Immediate firing within a pass");
    }
  }

  /** The agent's rate clocks that have a completion, with their rates at the middle of the step. */
  private rivals(rules: readonly number[], agent: number): Map<Clock, number> {
    const { ledger, model } = this;
    const time = ledger.time - model.schedule.step / 2;
    const rated = this.clocks(rules, agent)
      .filter(({ rule, matched }) => this.isRate(rule) && completions(model.rules[rule], matched, ledger.scope).length)
      .map((clock) => {
        const scope = { ...ledger.scope, time, elapsed: Math.max(0, time - clock.started) };
        return [clock, timerValue(model.rules[clock.rule], clock.matched, scope)] as const;
      });
    return new Map(rated.filter(([, rate]) => rate > 0));
  }

  private compete(rules: readonly number[], agent: number, update: Update): void {
    const rivals = this.rivals(rules, agent);
    this.compareRate(this.next([]), agent, rivals);
    const step = this.round([...rivals.keys()].map((clock) => [clock]));
    this.race(rivals, step ? ringsOf(step) : [], update);
    if (step) this.fire(step);
  }

  private compareRate(race: Step | "pause", agent: number, rivals: Map<Clock, number>): void {
    const total = totalOf(rivals);
    insist(
      race !== "pause" && race.kind === "race" && Math.floor(race.agent) === agent && near(race.rate, total),
      () => `the clocks of ${agent} compete with the total rate ${total}, and the engine gave ${json(race)}`,
    );
    this.ahead = undefined;
  }

  /** At most one of an agent's rate clocks rings, and each with its own probability. */
  private race(rivals: Map<Clock, number>, rings: readonly Ring[], update: Update): void {
    const { ledger, model, tally } = this;
    const [clocks, rates] = [[...rivals.keys()], [...rivals.values()]];
    const hazard = totalOf(rivals) * model.schedule.step;
    const linear = update === "random" || update === "poisson";
    const chance = linear ? Math.min(1, hazard) : 1 - Math.exp(-hazard);
    const chosen = rings.length === 1 ? clocks.indexOf(ledger.clockOf(rings[0]) as Clock) : -1;
    insist(
      rings.length === 0 ? hazard < (linear ? 1 : 25) : chosen >= 0,
      () => `of [${clocks.map((clock) => ringText(ledger, clock))}] with rates ${rates}, these rang: ${json(rings)}`,
    );
    const kinds = [
      linear ? "in a random number of turns" : "in one turn",
      clocks.every(({ rule }) => ledger.isSteady(model.rules[rule])) ? "at steady rates" : "at rates that read a clock",
      clocks.length > 1 ? "of several clocks" : "of one clock",
    ];
    for (const kind of kinds) tally.bet(`a ring ${kind}`, chosen >= 0, chance);
    if (chosen < 0) return;
    tally.choice("rate clocks in a turn", rates, chosen);
    if (clocks.some(({ rule }) => rule !== clocks[0].rule)) tally.add("rules compete");
  }

  /** All turns at once, as one round, and then the clocks that fire in turn. */
  private together(rulesOf: Map<number, number[]>): void {
    const { ledger } = this;
    const waits = ({ rule }: Ring) => isInTurn(this.model.rules[rule]);
    const allDue = [...rulesOf].flatMap(([agent, rules]) => this.due(rules, agent));
    const races = new Map([...rulesOf].map(([agent, rules]) => [agent, this.rivals(rules, agent)]));
    const allRated = [...races.values()].flatMap((rivals) => [...rivals.keys()]);
    const [due, rated] = [allDue, allRated].map((clocks) => clocks.filter((clock) => !waits(clock)));
    const inTurn = new InTurn(ledger, allDue.filter(waits), allRated.filter(waits));
    const possible = [due, ...rated.map((clock) => [...due, clock]), [...due, ...rated]];
    for (let next = this.next(possible); next !== "pause"; next = this.next(possible)) {
      if (next.kind === "turn") this.ahead = undefined;
      else if (next.kind === "race") {
        const agent = Math.floor(next.agent);
        this.compareRate(next, agent, races.get(agent) ?? new Map());
      } else break;
    }
    const given = this.round(possible);
    const step = given && !ringsOf(given).some(waits) ? given : undefined;
    const rings = step ? ringsOf(step) : [];
    const names = (some: Ring[]) => some.map((ring) => ringText(ledger, ledger.clockOf(ring) ?? ring));
    const raced = rings.filter((ring) => rated.includes(ledger.clockOf(ring) as Clock));
    insistSame("the delays that rang differ", names(rings.filter((ring) => !raced.includes(ring))), names(due));
    for (const [agent, rivals] of races) {
      const own = raced.filter((ring) => agentOf(ring) === agent);
      if (own.length > 0) inTurn.drop((clock) => rivals.has(clock));
      // A clock that fires in turn may win its race and be dropped unseen.
      if (![...rivals.keys()].some(waits)) this.race(rivals, own, "synchronous");
      else insist(own.length <= 1, () => `several rate clocks of ${agent} rang: ${json(own)}`);
    }
    if (step) this.fire(step, () => inTurn.update());
    this.oneByOne(inTurn);
  }

  private oneByOne(inTurn: InTurn): void {
    const { ledger, tally } = this;
    for (;;) {
      const { clocks, must, isUniform } = inTurn.next();
      const step = this.round(clocks.map((clock) => [clock]));
      const rings = step ? ringsOf(step) : [];
      const chosen = rings.length === 1 ? clocks.indexOf(ledger.clockOf(rings[0]) as Clock) : -1;
      insist(
        step ? chosen >= 0 : !must,
        () =>
          `next in turn is one of [${clocks.map((clock) => ringText(ledger, clock))}], and the engine gave ${json(this.peek())}`,
      );
      if (!step) return;
      const clock = clocks[chosen];
      if (isUniform) tally.choice("in turn ties", Array(clocks.length).fill(1), chosen);
      this.noteInTurn(clocks);
      inTurn.take(clock);
      if (this.isRate(clock.rule)) {
        tally.add("a rate clock fires in turn");
        inTurn.drop((other) => this.isRate(other.rule) && agentOf(other) === agentOf(clock));
      }
      this.fire(step, () => inTurn.update());
    }
  }
}
