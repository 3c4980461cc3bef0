// The clocks of `ties in_turn` rules that rang at one instant, and which of them may fire next.
import { firstToLast } from "../../../src/reference/round.ts";
import type { Clock, Ledger } from "./ledger.ts";

export class InTurn {
  /** A lower rank goes first, and equal ranks in any order. One that is `optional` may be passed over. */
  private waiting: { clock: Clock; rank: number; optional: boolean }[];

  /** Made before the round, on whose first state priorities are read. `perhaps` are rate clocks that may have rung. */
  constructor(
    private readonly ledger: Ledger,
    rung: readonly Clock[],
    perhaps: readonly Clock[] = [],
  ) {
    const { conflict } = ledger.model.schedule;
    this.waiting = [...rung, ...perhaps].toSorted(firstToLast).map((clock, place) => ({
      clock,
      rank: conflict === "first" ? place : conflict === "priority" ? -ledger.priority(clock) : 0,
      optional: perhaps.includes(clock),
    }));
  }

  /** To be called after each step. A rule that keeps no clocks is tested at its place, which the log does not show. */
  update(): void {
    const { ledger } = this;
    this.waiting = this.waiting.filter((entry) => {
      const rule = ledger.model.rules[entry.clock.rule];
      if (!ledger.stepped || (rule.timer.kind !== "rate" && ledger.isKept(rule))) return ledger.isRunning(entry.clock);
      entry.optional ||= !ledger.clockOf(entry.clock);
      return true;
    });
  }

  /** The clocks that may fire next, and whether one must. */
  next(): { clocks: Clock[]; must: boolean; isUniform: boolean } {
    const { ledger } = this;
    const enabled = this.waiting.filter(({ clock }) => ledger.clockOf(clock));
    const first = Math.min(...enabled.filter(({ optional }) => !optional).map(({ rank }) => rank));
    const allowed = enabled.filter(({ rank }) => rank <= first);
    return {
      clocks: allowed.map(({ clock }) => ledger.clockOf(clock) as Clock),
      must: first < Infinity,
      isUniform: allowed.every(({ optional }) => !optional),
    };
  }

  /** To be called before the firing is committed. */
  take(clock: Clock): void {
    const [taken] = this.waiting.filter((entry) => this.ledger.clockOf(entry.clock) === clock);
    this.waiting = this.waiting.filter((entry) => entry !== taken && entry.rank >= taken.rank);
  }

  drop(test: (clock: Clock) => boolean): void {
    this.waiting = this.waiting.filter(({ clock }) => !test(clock));
  }
}
