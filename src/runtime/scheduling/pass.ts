// A pass: its agents, and the order of their turns.
import type { Update } from "../../model/model.ts";
import type { Random } from "../../random/random.ts";
import { poisson } from "../../random/samplers.ts";
import type { Table } from "../store.ts";
import { IntList, NO_INTS, NO_REALS, widen } from "../structures/arrays.ts";
import { sortByKey } from "../structures/sort.ts";

/** Where the order of a pass comes from. */
export interface Chance {
  readonly random: Random;
  /** An agent's place in the order that holds for the whole run. */
  place(birth: number): number;
  /** With `streams per_agent`: turns `random` to this agent's stream for this pass. */
  select?(birth: number): void;
}

const RANKS = 2 ** 30;

export class Pass {
  /** For each agent: its slot, its birth number, and which of the pass's tables it is in. */
  slots = NO_INTS;
  births = NO_REALS;
  tables = NO_INTS;
  /** For each agent, its `priority` under `incentive`; NaN if it has no clock. */
  priorities = NO_REALS;
  /** For each agent, how many turns it has had in this pass. Kept only with `streams per_agent`. */
  taken = NO_INTS;
  size = 0;
  /** The agents, by number, in the order of their turns. */
  turns = new IntList();
  /** The agent's slot for each turn. */
  lineup = NO_INTS;

  gather(tables: readonly Table[]): void {
    this.size = tables.reduce((size, table) => size + table.size, 0);
    if (this.size > this.slots.length) {
      const room = this.size + (this.size >> 2);
      this.slots = widen(this.slots, room);
      this.births = widen(this.births, room);
      this.tables = widen(this.tables, room);
      this.priorities = widen(this.priorities, room);
      this.taken = widen(this.taken, room);
    }
    let agent = 0;
    for (const [index, { births, top }] of tables.entries()) {
      this.tables.fill(index, agent, agent + tables[index].size);
      for (let slot = 1; slot <= top; slot++) {
        if (births[slot] === 0) continue;
        this.slots[agent] = slot;
        this.births[agent++] = births[slot];
      }
    }
  }

  order(update: Exclude<Update, "events">, chance: Chance): void {
    this.orderTurns(update, chance);
    const { items, size } = this.turns;
    this.lineup = widen(this.lineup, items.length);
    const { lineup, slots } = this;
    for (let turn = 0; turn < size; turn++) lineup[turn] = slots[items[turn]];
  }

  private orderTurns(update: Exclude<Update, "events">, chance: Chance): void {
    const { size, turns, births } = this;
    const { random } = chance;
    if (chance.select) this.taken.fill(0);
    if (update === "poisson") {
      turns.size = 0;
      for (let agent = 0; agent < size; agent++) {
        chance.select?.(-births[agent]);
        for (let count = poisson(random, 1); count > 0; count--) turns.push(agent);
      }
      this.shuffle(chance);
      return;
    }
    turns.items = widen(turns.items, this.slots.length);
    turns.size = size;
    const order = turns.items.subarray(0, size);
    for (let i = 0; i < size; i++) order[i] = update === "random" ? random.below(size) : i;
    if (update === "ordered" || update === "reversed") sortByKey(order, births);
    if (update === "reversed") order.reverse();
    if (update === "fixed_random") {
      sortByKey(order, births);
      sortByKey(
        order,
        births.subarray(0, size).map((birth) => Math.floor(chance.place(birth) * RANKS)),
      );
    }
    if (update === "uniform" || update === "incentive") this.shuffle(chance);
    if (update === "incentive") {
      const { priorities } = this;
      const idle = (agent: number) => Number(Number.isNaN(priorities[agent]));
      order.set(Array.from(order).sort((a, b) => idle(a) - idle(b) || priorities[b] - priorities[a] || 0));
    }
  }

  /** With a stream for each agent, each turn draws its own place, so that one agent more leaves the rest in order. */
  private shuffle(chance: Chance): void {
    const { items, size } = this.turns;
    if (!chance.select) {
      chance.random.shuffle(items, size);
      return;
    }
    const agents = items.slice(0, size);
    const places = new Float64Array(size);
    for (let turn = 0; turn < size; turn++) {
      if (turn === 0 || agents[turn] !== agents[turn - 1]) chance.select(this.births[agents[turn]]);
      places[turn] = chance.random.below(RANKS);
    }
    const order = agents.map((_, turn) => turn);
    sortByKey(order, places);
    items.set(order.map((turn) => agents[turn]));
  }
}
