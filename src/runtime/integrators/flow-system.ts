// Joins the generated terms of some flows to an integrator. Its vector holds the values that some match changes.
// Nothing here outlasts a step but what can be listed again; the integrator has the memory.
import { RunError } from "../../model/errors.ts";
import { IntList, NO_REALS, widen } from "../structures/arrays.ts";
import type { Finding, Integrator, System } from "./index.ts";
import { pulsesOf } from "./pulses.ts";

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
  /** Writes a value as a rule would, if anything needs to know of it. */
  write?(slot: number, value: number): void;
}

export type Trouble = (Finding | { kind: "chatter"; index: number }) & {
  /** The place in the system of the flow that is most to blame. */
  readonly flow: number;
  readonly quantity: number;
  readonly slot: number;
};

export interface Wiring {
  readonly flows: readonly Terms[];
  readonly quantities: readonly FlowingColumn[];
  readonly readsTime: boolean;
  moveTo(time: number): void;
  /** Called once for each kind of trouble with each quantity. It throws if the run cannot go on. */
  report(trouble: Trouble, from: number): void;
}

const NUDGE = 1e-6;

export class FlowSystem implements System {
  size = 0;
  readonly readsTime: boolean;
  private readonly wiring: Wiring;
  private readonly integrator: Integrator;
  private readonly matches: number[] = [];
  /** The slot behind each entry of the vector, and where the entries of each quantity start. */
  private readonly slots = new IntList();
  private readonly starts: number[];
  private readonly reported = new Set<string>();
  private y = NO_REALS;
  private before = NO_REALS;
  private fault: RunError | undefined;

  constructor(wiring: Wiring, integrator: Integrator) {
    this.wiring = wiring;
    this.integrator = integrator;
    this.readsTime = wiring.readsTime;
    this.starts = wiring.quantities.map(() => 0);
  }

  /** Advances the stored values over the step from `from` to `end`, and leaves the time at `end`. */
  advance(from: number, step: number, end: number): void {
    const { quantities, moveTo } = this.wiring;
    this.list();
    const { y, before, starts, integrator } = this;
    const slots = this.slots.items;
    quantities.forEach((quantity, q) => {
      const column = quantity.column();
      for (let i = starts[q], last = this.end(q); i < last; i++) y[i] = before[i] = column[slots[i]];
    });
    this.fault = undefined;
    try {
      for (const finding of integrator.advance(this, y, from, step, starts)) this.report(finding, from);
      if (this.size > 0 && integrator.chatter >= 0) this.report({ kind: "chatter", index: integrator.chatter }, from);
    } finally {
      this.store(y);
      moveTo(end);
    }
    // What keeps up with a write may read the part's other fields, so all go back before any is written.
    quantities.forEach(({ column, write }, q) => {
      const values = column();
      if (write) for (let i = starts[q], last = this.end(q); i < last; i++) values[slots[i]] = before[i];
    });
    quantities.forEach(({ write }, q) => {
      if (write)
        for (let i = starts[q], last = this.end(q); i < last; i++) if (y[i] !== before[i]) write(slots[i], y[i]);
    });
  }

  pulses(from: number, step: number, brief: number): number[] {
    const times: number[] = [];
    for (const [f, flow] of this.wiring.flows.entries()) {
      if (this.matches[f] > 0) flow.switches(this.matches[f], from, from + step, times);
    }
    return pulsesOf(times, from, step, brief);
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

  private end(quantity: number): number {
    return quantity + 1 < this.starts.length ? this.starts[quantity + 1] : this.size;
  }

  private store(y: Float64Array): void {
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
    this.before = widen(this.before, slots.items.length);
  }

  private report(finding: Finding | { kind: "chatter"; index: number }, from: number): void {
    if (finding.kind === "diverged" && this.fault) throw this.fault;
    const quantity = this.starts.findLastIndex((start) => start <= finding.index);
    const key = `${finding.kind} ${quantity}`;
    if (this.reported.has(key)) return;
    this.reported.add(key);
    const flow = this.culprit(finding, finding.kind === "diverged" ? finding.time : from);
    this.wiring.report({ ...finding, flow, quantity, slot: this.slots.items[finding.index] }, from);
  }

  /** The flow with the largest term at this entry or, for an instability, the one that responds most to it. */
  private culprit({ kind, index }: Pick<Trouble, "kind" | "index">, time: number): number {
    const dy = new Float64Array(this.size);
    const term = (flow: number, state: Float64Array, shift = 0) => {
      const trial = state.slice();
      trial[index] += shift * NUDGE * (Math.abs(trial[index]) || 1);
      this.derivative(time, trial, dy, flow);
      return dy[index];
    };
    const { y, before } = this;
    const scores = this.wiring.flows.map((_, flow) => {
      const size = Math.abs(term(flow, y));
      if (kind === "negative") return -term(flow, before);
      if (kind === "jump") return Math.abs(term(flow, before)) + size;
      if (kind === "diverged") return Number.isNaN(size) ? Infinity : size;
      // Chatter is as wide as a substep, so the threshold may lie some way off.
      const reach = kind === "chatter" ? 1e4 : 1;
      return Math.abs(term(flow, y, reach) - term(flow, y, -reach)) + 1e-12 * size;
    });
    return scores.reduce((worst, score, flow) => (score > scores[worst] ? flow : worst), 0);
  }
}
