// What every regime asks for alike: blocks and `Immediate` firings. Each demand must be met before the next is asked for.

import { Fault } from "../../../src/model/errors.ts";
import type { Flow } from "../../../src/model/model.ts";
import { evaluate } from "../../../src/reference/evaluate.ts";
import { caught } from "./compare.ts";
import type { Clock, Ledger } from "./ledger.ts";

export type Demand =
  | { kind: "block"; block: number }
  /** The condition of this `when` block has no value, so the run fails. */
  | { kind: "fault"; block: number; fault: Fault }
  /** Exactly these clocks ring. */
  | { kind: "round"; clocks: Clock[] }
  /** Any one of these clocks rings: an `Immediate` one, or the next of those that fire in turn. */
  | { kind: "immediate"; clocks: Clock[] }
  | { kind: "in turn"; clocks: Clock[] }
  /** These flows advance over the step that began at `from`. */
  | { kind: "flow"; flows: readonly Flow[]; from: number };

export class Blocks {
  private readonly runs: number[];
  private readonly wasTrue: boolean[];

  constructor(private readonly ledger: Ledger) {
    this.runs = ledger.model.blocks.map(() => 0);
    this.wasTrue = ledger.model.blocks.map(() => false);
  }

  /** When the next `at` or `every` block is due. */
  get next(): number {
    return Math.min(...this.times());
  }

  *immediates(): Generator<Demand, void> {
    const { ledger } = this;
    for (;;) {
      const ready = ledger.running(({ timer }) => timer.kind === "immediate");
      if (ready.length === 0) return;
      const highest = Math.max(...ready.map((clock) => ledger.priority(clock)));
      yield { kind: "immediate", clocks: ready.filter((clock) => ledger.priority(clock) === highest) };
    }
  }

  /** Those due by now: earliest first, and then in file order. */
  *timed(): Generator<Demand, void> {
    while (this.next <= this.ledger.time) yield* this.run(this.times().indexOf(this.next));
  }

  *whens(): Generator<Demand, void> {
    const { ledger, wasTrue } = this;
    for (let again = true; again; ) {
      again = false;
      for (const [i, block] of ledger.model.blocks.entries()) {
        if (block.kind !== "when") continue;
        // The condition is read again right after its own block.
        for (;;) {
          const holds = caught(Fault, () => evaluate(block.condition, ledger.scope) as boolean);
          if (holds instanceof Fault) return yield { kind: "fault", block: i, fault: holds };
          const hasTurned = holds && !wasTrue[i];
          wasTrue[i] = holds;
          if (!hasTurned) break;
          again = true;
          yield* this.run(i);
        }
      }
    }
  }

  private times(): number[] {
    return this.ledger.model.blocks.map((block, i) => {
      if (block.kind === "every") return block.time * (this.runs[i] + 1);
      return block.kind === "at" && this.runs[i] === 0 ? block.time : Infinity;
    });
  }

  private *run(block: number): Generator<Demand, void> {
    this.runs[block]++;
    yield { kind: "block", block };
    yield* this.immediates();
  }
}
