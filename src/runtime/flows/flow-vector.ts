// The generated terms of some flows as a system of equations, whose vector holds the values that some match changes.
// Nothing here outlasts a step but what can be listed again.
import { RunError } from "../../model/errors.ts";
import { IntList, NO_REALS, widen } from "../structures/arrays.ts";

/** The generated code of one flow. */
export interface Terms {
  /** Whether its matches are the same at every step. */
  readonly fixed: boolean;
  /** Lists its matches, and counts them. */
  list(): number;
  /** Adds each match's terms to the rates of its quantities. */
  add(matches: number): void;
  /** Adds to `times` those from `from` to `to` at which a term is known to switch. */
  switches(matches: number, from: number, to: number, times: number[]): void;
}

/** A real field, or a var as a column with one slot in use. */
export interface FlowingColumn {
  column(): Float64Array;
  /** By slot, and all 0 between uses. */
  rates(): Float64Array;
  /** For each `change` of it, the slot that each match changes. */
  readonly targets: readonly IntList[];
}

export interface VectorWiring<Column extends FlowingColumn = FlowingColumn> {
  readonly flows: readonly Terms[];
  readonly quantities: readonly Column[];
  moveTo(time: number): void;
}

export class FlowVector {
  size = 0;
  y = NO_REALS;
  /** The slot behind each entry of the vector, and where the entries of each quantity start. */
  readonly slots = new IntList();
  readonly starts: number[];
  /** The last that a term has met since `load`. */
  fault: RunError | undefined;
  private readonly wiring: VectorWiring;
  private readonly matches: number[] = [];

  constructor(wiring: VectorWiring) {
    this.wiring = wiring;
    this.starts = wiring.quantities.map(() => 0);
  }

  /** Lists the matches, and fills `y` from the store. */
  load(): void {
    this.list();
    this.fault = undefined;
    const { y, starts } = this;
    const slots = this.slots.items;
    this.wiring.quantities.forEach((quantity, q) => {
      const column = quantity.column();
      for (let i = starts[q], last = this.end(q); i < last; i++) y[i] = column[slots[i]];
    });
  }

  switches(from: number, to: number, times: number[]): void {
    const { matches } = this;
    for (const [f, flow] of this.wiring.flows.entries()) if (matches[f] > 0) flow.switches(matches[f], from, to, times);
  }

  quantityAt(entry: number): number {
    return this.starts.findLastIndex((start) => start <= entry);
  }

  /** Terms read the store, so the trial state is put there. With `only`, the share of that one flow. */
  derivative(time: number, y: Float64Array, dy: Float64Array, only = -1): void {
    const { flows, quantities, moveTo } = this.wiring;
    const { starts, matches } = this;
    const slots = this.slots.items;
    this.store(y);
    moveTo(time);
    let failed = false;
    try {
      for (let f = 0; f < flows.length; f++) {
        if (matches[f] > 0 && (only < 0 || only === f)) flows[f].add(matches[f]);
      }
    } catch (error) {
      if (!(error instanceof RunError)) throw error;
      // The solution may never come to a trial state, so this counts only if the integrator cannot get past it.
      this.fault = error;
      failed = true;
    }
    for (let q = 0; q < quantities.length; q++) {
      const rate = quantities[q].rates();
      const start = starts[q];
      const end = this.end(q);
      if (this.isBlock(start, end)) {
        const block = rate.subarray(slots[start], slots[end - 1] + 1);
        dy.set(block, start);
        block.fill(0);
        continue;
      }
      for (let i = start; i < end; i++) {
        dy[i] = rate[slots[i]];
        rate[slots[i]] = 0;
      }
    }
    if (failed) dy.fill(Number.NaN, 0, this.size);
  }

  end(quantity: number): number {
    return quantity + 1 < this.starts.length ? this.starts[quantity + 1] : this.size;
  }

  store(y: Float64Array): void {
    const { quantities } = this.wiring;
    const slots = this.slots.items;
    for (let q = 0; q < quantities.length; q++) {
      const column = quantities[q].column();
      const start = this.starts[q];
      const end = this.end(q);
      if (this.isBlock(start, end)) column.set(y.subarray(start, end), slots[start]);
      else for (let i = start; i < end; i++) column[slots[i]] = y[i];
    }
  }

  /** Whether these entries are many, and their slots have no gap, so that they are best copied at once. */
  private isBlock(start: number, end: number): boolean {
    return end - start >= 128 && this.slots.items[end - 1] - this.slots.items[start] === end - 1 - start;
  }

  private list(): void {
    const { flows, quantities } = this.wiring;
    const { matches, slots } = this;
    const first = matches.length === 0;
    if (!first && flows.every(({ fixed }) => fixed)) return;
    flows.forEach((flow, f) => {
      if (first || !flow.fixed) matches[f] = flow.list();
    });
    // Entries go by slot, so that most keep their places from step to step, as the integrator's estimates assume.
    slots.size = 0;
    quantities.forEach(({ rates, targets }, q) => {
      const marks = rates();
      for (const { items, size } of targets) for (let m = 0; m < size; m++) marks[items[m]] = 1;
      this.starts[q] = slots.size;
      for (let slot = 0; slot < marks.length; slot++) {
        if (marks[slot] !== 0) slots.push(slot);
        marks[slot] = 0;
      }
    });
    this.size = slots.size;
    this.y = widen(this.y, slots.items.length);
  }
}
