// Clocks that are due together but fire one at a time: those of rules with `ties in_turn`, or the delays of one turn.
import type { Schedule } from "../../model/model.ts";
import type { Random } from "../../random/random.ts";
import { IntList, RealList } from "../structures/arrays.ts";

/** A record is a rule, a key to sort by, how many birth numbers follow, those, and then whatever its rule needs. */
export const RECORD_HEAD = 3;

export class WaitingLine {
  records = new RealList();
  private starts = new IntList();
  private next = 0;

  get waiting(): number {
    return this.starts.size - this.next;
  }

  clear(): void {
    this.records.size = this.starts.size = this.next = 0;
  }

  /** Gives the place of a new record, of which all after the head is left to fill. */
  add(rule: number, key: number, births: number, rest: number): number {
    if (this.waiting === 0) this.clear();
    const at = this.records.claim(RECORD_HEAD + births + rest);
    const { items } = this.records;
    items[at] = rule;
    items[at + 1] = key;
    items[at + 2] = births;
    this.starts.push(at);
    return at;
  }

  /** The place of the next record. */
  take(): number {
    return this.starts.items[this.next++];
  }

  /** Shuffles the last `count`. */
  shuffle(random: Random, count: number): void {
    if (count > 1) random.shuffle(this.starts.items.subarray(this.starts.size - count), count);
  }

  /** Least key first. Equal keys stay in order. */
  sort(): void {
    const { items } = this.records;
    this.sortBy((a, b) => items[a + 1] - items[b + 1] || 0);
  }

  /** In the order of a conflict policy, with minus the priority as the key. */
  order(policy: Schedule["conflict"], random: Random): void {
    const { items } = this.records;
    const older = (a: number, b: number) => {
      let i = RECORD_HEAD;
      while (i < RECORD_HEAD + items[a + 2] - 1 && items[a + i] === items[b + i]) i++;
      return items[a + i] - items[b + i];
    };
    if (policy === "first") this.sortBy((a, b) => items[a] - items[b] || older(a, b));
    else this.shuffle(random, this.waiting);
    if (policy === "priority") this.sort();
  }

  private sortBy(compare: (a: number, b: number) => number): void {
    const { items, size } = this.starts;
    if (this.waiting > 1) items.set(Array.from(items.subarray(this.next, size)).sort(compare), this.next);
  }
}
