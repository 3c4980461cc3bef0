// Whether a regime allows the turns of a pass in this order, and wagers on the orders that it leaves to chance.
import type { Update } from "../../../src/model/model.ts";
import { insist, insistSame } from "./compare.ts";
import type { Tally } from "./tally.ts";

export class Orders {
  /** Under `fixed_random`, "a b" for each agent a that has gone before an agent b. */
  private readonly fixed = new Set<string>();
  private readonly placed = new Set<number>();
  private last: readonly number[] = [];

  constructor(private readonly tally: Tally) {}

  /** `agents` are oldest first. `priority` is -Infinity for one with no clock. */
  check(
    update: Update,
    agents: readonly number[],
    turns: readonly number[],
    priority: (agent: number) => number,
  ): void {
    const complaint = () => `under ${update}, the agents ${agents.join()} cannot take the turns ${turns.join()}`;
    if (update === "random" || update === "poisson")
      insist(
        turns.every((agent) => agents.includes(agent)),
        complaint,
      );
    else insistSame(complaint(), turns.map(String), agents.map(String));

    if (update === "ordered") insist(turns.join() === agents.join(), complaint);
    if (update === "reversed") insist(turns.join() === agents.toReversed().join(), complaint);
    if (update === "uniform") this.shuffled(update, turns);
    if (update === "fixed_random") this.held(turns, complaint);
    if (update === "random") {
      insist(turns.length === agents.length, complaint);
      this.drawn(agents, turns);
    }
    if (update === "poisson") {
      for (const agent of agents) this.poisson(turns.filter((turn) => turn === agent).length);
      this.shuffled(update, turns);
    }
    if (update === "incentive") {
      const priorities = turns.map(priority);
      insist(
        priorities.every((p, i) => i === 0 || p <= priorities[i - 1]),
        () => `${complaint()}: their priorities are ${priorities.join()}`,
      );
      for (const tied of new Set(priorities.filter(Number.isFinite)))
        this.shuffled(
          update,
          turns.filter((_, i) => priorities[i] === tied),
        );
    }
    this.last = turns;
  }

  /** Each item is any of those that are left, whatever its age, its place last time, or the item before it. */
  shuffled(what: string, items: readonly number[], last = this.last): void {
    for (const [i, item] of items.entries()) {
      const left = items.slice(i);
      this.among(`${what}, against age`, left, item, (other) => other);
      this.among(`${what}, against the last order`, left, item, (other) => last.indexOf(other));
      this.among(`${what}, against the one before`, left, item, (other) => Number(other === items[i - 1]));
    }
  }

  /** Wagers on the rank of the chosen one's score among those of all the options. */
  private among(what: string, options: readonly number[], chosen: number, score: (option: number) => number): void {
    const scores = options.map(score);
    const rank = (of: number) => scores.reduce((sum, other) => sum + Math.sign(of - other), 0) / scores.length;
    const variance = scores.reduce((sum, each) => sum + rank(each) ** 2, 0) / scores.length;
    this.tally.wager(what, rank(score(chosen)), variance);
  }

  private held(turns: readonly number[], complaint: () => string): void {
    for (const [i, a] of turns.entries()) {
      for (const b of turns.slice(i + 1)) {
        insist(!this.fixed.has(`${b} ${a}`), () => `${complaint()}: ${b} has gone before ${a}`);
        this.fixed.add(`${a} ${b}`);
      }
    }
    const fresh = turns.filter((agent) => !this.placed.has(agent));
    this.shuffled("fixed_random", fresh, []);
    if (fresh.length > 0 && fresh.length < turns.length) this.tally.add("a new part takes a place");
    for (const agent of fresh) this.placed.add(agent);
  }

  private drawn(agents: readonly number[], turns: readonly number[]): void {
    for (const [i, agent] of turns.entries()) {
      this.among("random, against age", agents, agent, (other) => other);
      this.among("random, with replacement", agents, agent, (other) => Number(turns.slice(0, i).includes(other)));
    }
  }

  private poisson(turns: number): void {
    this.tally.wager("poisson turns", turns - 1, 1);
    this.tally.bet("no poisson turn", turns === 0, Math.exp(-1));
  }
}
