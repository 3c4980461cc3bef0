// Flows that advance once a step, as in operator splitting: under a stepped regime, `integrator split` or `euler`.
import type { Finding, Integrator, System } from "../integrators/index.ts";
import { NO_REALS, widen } from "../structures/arrays.ts";
import { type FlowingColumn, FlowVector, type VectorWiring } from "./flow-vector.ts";
import { pulsesOf } from "./pulses.ts";

export type Trouble = (Finding | { kind: "chatter"; index: number }) & {
  /** The place in the system of the flow that is most to blame. */
  readonly flow: number;
  readonly quantity: number;
  readonly slot: number;
};

interface SteppedColumn extends FlowingColumn {
  /** Writes a value as a rule would, if anything needs to know of it. */
  write?(slot: number, value: number): void;
}

interface SteppedWiring extends VectorWiring<SteppedColumn> {
  readonly readsTime: boolean;
  /** Called once for each kind of trouble with each quantity. It throws if the run cannot go on. */
  report(trouble: Trouble, from: number): void;
}

const NUDGE = 1e-6;

export class SteppedFlows extends FlowVector implements System {
  readonly readsTime: boolean;
  private readonly code: SteppedWiring;
  private readonly integrator: Integrator;
  private readonly reported = new Set<string>();
  private before = NO_REALS;

  constructor(code: SteppedWiring, integrator: Integrator) {
    super(code);
    this.code = code;
    this.integrator = integrator;
    this.readsTime = code.readsTime;
  }

  /** Advances the stored values over the step from `from` to `end`, and leaves the time at `end`. */
  advance(from: number, step: number, end: number): void {
    const { quantities, moveTo } = this.code;
    this.load();
    this.before = widen(this.before, this.y.length);
    const { y, before, starts, integrator } = this;
    const slots = this.slots.items;
    before.set(y);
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
    this.switches(from, from + step, times);
    return pulsesOf(times, from, step, brief);
  }

  private report(finding: Finding | { kind: "chatter"; index: number }, from: number): void {
    if (finding.kind === "diverged" && this.fault) throw this.fault;
    const quantity = this.quantityAt(finding.index);
    const key = `${finding.kind} ${quantity}`;
    if (this.reported.has(key)) return;
    this.reported.add(key);
    const flow = this.culprit(finding, finding.kind === "diverged" ? finding.time : from);
    this.code.report({ ...finding, flow, quantity, slot: this.slots.items[finding.index] }, from);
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
    const scores = this.code.flows.map((_, flow) => {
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
