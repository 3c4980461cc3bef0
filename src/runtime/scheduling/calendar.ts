import type { Block } from "../../model/model.ts";
import { countBy } from "../../model/values/curve.ts";
import { snap } from "./instants.ts";

interface Entry {
  readonly block: number;
  time: number;
}

/** How many multiples of `period` come at or before `time`. */
export function multiplesBy(time: number, period: number): number {
  let count = Math.max(0, Math.floor(time / period) - 1);
  while (snap((count + 1) * period) <= time) count++;
  return count;
}

/** By block, the instants of those that play a contact list. */
export type Timetables = readonly ({ readonly instants: Float64Array } | undefined)[];

/** When the `at` and `every` blocks and the changes of contact lists are due. */
export class Calendar {
  /** Latest first. */
  private readonly once: Entry[] = [];
  private readonly repeating: (Entry & { count: number })[] = [];
  readonly #timeOf: (block: number, count: number) => number;
  /** The time of the next block. */
  next = Infinity;
  /** For the contact list that was taken last, the number of its instant. */
  turn = 0;

  /** All that is due at or before `past` has run. */
  constructor(blocks: readonly Block[], past: number, timetables: Timetables = []) {
    this.#timeOf = (block, count) => {
      const each = blocks[block];
      return each.kind === "every" ? snap(count * each.time) : (timetables[block]?.instants[count] ?? Infinity);
    };
    blocks.forEach((each, block) => {
      if (each.kind === "at" && snap(each.time) > past) this.once.push({ block, time: snap(each.time) });
      const instants = timetables[block]?.instants;
      const count = each.kind === "every" ? multiplesBy(past, each.time) + 1 : instants && countBy(instants, past);
      if (count !== undefined) this.repeating.push({ block, count, time: this.#timeOf(block, count) });
    });
    this.once.sort((a, b) => b.time - a.time || b.block - a.block);
    this.next = this.first()?.time ?? Infinity;
  }

  /** The earliest block that is due by `now`, and of those the first in the file. */
  take(now: number): number | undefined {
    if (this.next > now) return undefined;
    const entry = this.first() as Entry;
    const repeating = this.repeating.find((each) => each === entry);
    if (repeating) {
      this.turn = repeating.count++;
      repeating.time = this.#timeOf(entry.block, repeating.count);
    } else this.once.pop();
    this.next = this.first()?.time ?? Infinity;
    return entry.block;
  }

  private first(): Entry | undefined {
    let first = this.once.at(-1);
    for (const entry of this.repeating) {
      if (!first || (entry.time - first.time || entry.block - first.block) < 0) first = entry;
    }
    return first;
  }
}
