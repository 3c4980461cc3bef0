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

/** An agent's number is its slot, plus the slots of all earlier tables of the pass. */
export class Pass {
  /** By agent: its birth number, and which of the pass's tables it is in. */
  births = NO_REALS;
  tables = NO_INTS;
  /** By table: what is added to its slots. */
  offsets = NO_INTS;
  /** By agent: its `priority` under `incentive`; NaN if it has no clock. */
  priorities = NO_REALS;
  /** By agent: how many turns it has had in this pass. Kept only with `streams per_agent`. */
  taken = NO_INTS;
  /** The agents: once each after `gather`, and in the order of their turns after `order`. */
  turns: IntList;

  /** `turns.items` is not replaced while the tables have fewer slots than `room`, and each agent has one turn. */
  constructor(room = 0) {
    this.turns = new IntList(room);
  }

  gather(tables: readonly Table[]): void {
    let end = 1;
    for (const { top } of tables) end += top;
    if (end > this.births.length) {
      const room = end + (end >> 2);
      this.births = widen(this.births, room);
      this.tables = widen(this.tables, room);
      this.priorities = widen(this.priorities, room);
      this.taken = widen(this.taken, room);
    }
    this.offsets = widen(this.offsets, tables.length);
    if (end > this.turns.items.length) this.turns.items = new Int32Array(this.births.length);
    this.turns.size = 0;
    for (let index = 0, offset = 0; index < tables.length; offset += tables[index++].top) {
      this.offsets[index] = offset;
      if (tables.length > 1) this.tables.fill(index, offset + 1, offset + 1 + tables[index].top);
      this.list(tables[index], offset);
    }
  }

  order(update: Exclude<Update, "events">, chance: Chance): void {
    const { turns, births } = this;
    const { size } = turns;
    const { random } = chance;
    if (chance.select) this.taken.fill(0);
    if (update === "random" || update === "poisson") {
      const agents = turns.items.slice(0, size);
      turns.size = 0;
      for (const agent of agents) {
        if (update === "random") turns.push(agents[random.below(size)]);
        else {
          chance.select?.(-births[agent]);
          for (let count = poisson(random, 1); count > 0; count--) turns.push(agent);
        }
      }
    }
    if (update === "uniform" || update === "incentive" || update === "poisson") this.shuffle(chance);
    if (update === "ordered" || update === "reversed" || update === "fixed_random") {
      const order = turns.items.subarray(0, size);
      sortByKey(order, births);
      if (update === "reversed") order.reverse();
      if (update === "fixed_random") {
        const places = new Float64Array(births.length);
        for (const agent of order) places[agent] = Math.floor(chance.place(births[agent]) * RANKS);
        sortByKey(order, places);
      }
    }
    if (update === "incentive") {
      const { priorities } = this;
      const idle = (agent: number) => Number(Number.isNaN(priorities[agent]));
      const byPriority = (a: number, b: number) => idle(a) - idle(b) || priorities[b] - priorities[a] || 0;
      turns.items.set(Array.from(turns.items.subarray(0, size)).sort(byPriority));
    }
  }

  private list({ births, top }: Table, offset: number): void {
    const { items } = this.turns;
    const own = this.births;
    let { size } = this.turns;
    // Each slot is written down and kept only if it is in use, since a branch on that would often be mispredicted.
    for (let slot = 1; slot <= top; slot++) {
      const birth = births[slot];
      own[offset + slot] = birth;
      items[size] = offset + slot;
      size += +(birth !== 0);
    }
    this.turns.size = size;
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
