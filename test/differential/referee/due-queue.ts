// The long delays that are due at the start of a turn, sorted by due time into the places that their rules hold.
import type { Clock, Ledger } from "./ledger.ts";

/** Clocks in no known order, and the places from `start` up to `end` that they fill. */
interface Group {
  clocks: Clock[];
  readonly start: number;
  readonly end: number;
}

export class DueQueue {
  private readonly groups: Group[] = [];
  /** The earliest place that the next clock can have, and the end of the places that are open. */
  private place = 0;
  private end = 0;

  /** `rules` are as declared. Of equal due times the turn's order decides, which is not known yet if it is shuffled. */
  constructor(
    private readonly ledger: Ledger,
    private readonly due: readonly Clock[],
    rules: readonly number[],
  ) {
    const direction = { declared: 1, reversed: -1, shuffled: 0 }[ledger.model.schedule.rule_order];
    const compare = (a: Clock, b: Clock) =>
      (a.due as number) - (b.due as number) || direction * (rules.indexOf(a.rule) - rules.indexOf(b.rule));
    const sorted = due.toSorted(compare);
    for (let start = 0; start < sorted.length; ) {
      const clocks = sorted.filter((clock) => compare(clock, sorted[start]) === 0);
      this.groups.push({ clocks, start, end: start + clocks.length });
      start += clocks.length;
    }
  }

  /** The turn has come to this rule. */
  open(rule: number): void {
    this.end += this.due.filter((clock) => clock.rule === rule).length;
  }

  /** The clocks that may ring next. One that has been dropped has used up its place. */
  ready(): Clock[] {
    const group = this.groups.find((each) => this.running(each).length > 0);
    return group && Math.max(this.place, group.start) < this.end ? this.running(group) : [];
  }

  take({ id }: Clock): void {
    const [group] = this.groups.filter(({ clocks }) => clocks.some((clock) => clock.id === id));
    this.place = Math.max(this.place, group.start) + 1;
  }

  /** The turn leaves the rule. Gives the clocks of which some should have rung by now. */
  close(): Clock[] {
    this.place = this.end;
    const isLate = (group: Group) =>
      this.running(group).length > Math.max(0, group.end - Math.max(group.start, this.end));
    return this.groups.filter(isLate).flatMap((group) => this.running(group));
  }

  private running({ clocks }: Group): Clock[] {
    return clocks.filter((clock) => this.ledger.isRunning(clock)).map((clock) => this.ledger.clockOf(clock) as Clock);
  }
}
