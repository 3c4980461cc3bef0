// The generated event loop. Rates race by Gillespie's direct method, against the earliest clock that is due.

import { LIMITS } from "../../../model/limits.ts";
import { Bag } from "../../../runtime/structures/bag.ts";
import { Heap } from "../../../runtime/structures/heap.ts";
import { SumTree } from "../../../runtime/structures/sum-tree.ts";
import { block, type Code } from "../js/code.ts";
import type { Unit } from "../js/unit.ts";

/** Up to this many, it is quickest to look at every rule after every event. */
export const FEW = 16;

/** One rule's part in the race: a total rate or a time, and what to do when it wins. */
interface Entry {
  readonly value: string;
  readonly wins: Code;
}

function sized<T extends { reserve(capacity: number): void }>(structure: T, capacity: number): T {
  structure.reserve(capacity);
  return structure;
}

/** Entries of one kind. When they are many, their values are kept, and each must say when its own is stale. */
export class Field {
  readonly entries: Entry[] = [];
  readonly many: boolean;
  private readonly unit: Unit;
  private readonly count: number;
  private readonly stales: string;

  constructor(unit: Unit, count: number) {
    this.unit = unit;
    this.count = count;
    this.many = count > FEW;
    const allStale = () => {
      const bag = sized(new Bag(), count + 1);
      for (let entry = 1; entry <= count; entry++) bag.add(entry);
      return bag;
    };
    this.stales = this.many ? unit.structure("stale", allStale) : "";
  }

  /** A statement for the entry that will be added next to run whenever its value may have changed. */
  get stale(): Code {
    const entry = this.entries.length + 1;
    return this.many && `if (${this.stales}.position[${entry}] === 0) ${this.stales}.add(${entry});`;
  }

  add(value: string, wins: Code): void {
    this.entries.push({ value, wins });
  }

  /** Keeps the values in a structure. Returns its name, a statement that updates it, and one that runs a winner. */
  keep(make: () => SumTree | Heap): { kept: string; update: string; win: (entry: string) => string } {
    const { unit, stales, count } = this;
    const table = (of: (entry: Entry) => Code) =>
      unit.bind(
        "entries",
        `[undefined, ${this.entries.map((entry) => unit.define(unit.fresh("entry"), [], of(entry)))}]`,
      );
    const values = table(({ value }) => `return ${value};`);
    const winners = table(({ wins }) => wins);
    const kept = unit.structure("kept", () => sized(make(), count + 1));
    const refresh = [
      `const entry = ${stales}.items[${stales}.size];`,
      `${kept}.set(entry, ${values}[entry]());`,
      `${stales}.remove(entry);`,
    ];
    const update = unit.define(unit.fresh("update"), [], block(`while (${stales}.size !== 0)`, refresh));
    return { kept, update: `${update}();`, win: (entry) => `${winners}[${entry}]();` };
  }

  /** As times: an expression for the earliest, and a statement that runs an entry whose time is `now`. */
  earliest(now: string): { next: string; first: Code } {
    const { entries, unit } = this;
    if (!this.many) {
      const next =
        entries.length === 1 ? entries[0].value : `Math.min(${entries.map(({ value }) => value).join(", ")})`;
      const first = entries.map(({ value, wins }, i) => block(`${i > 0 ? "else " : ""}if (${value} <= ${now})`, wins));
      return { next: entries.length === 0 ? "Infinity" : next, first };
    }
    const { kept, update, win } = this.keep(() => new Heap());
    return {
      next: `${unit.define(unit.fresh("earliest"), [], update, `return ${kept}.times[1];`)}()`,
      first: win(`${kept}.slots[1]`),
    };
  }
}

export interface Contest {
  readonly now: string;
  /** When the next rate rings. It is kept across pauses, and is negative when it must be drawn. */
  readonly drawn: string;
  readonly rates: Field;
  /** Times at which a rule must look again, such as the end of a thinning window. They form no round. */
  readonly wakes: Field;
  /** When the next delay is due, and the statement that rings all that are. */
  readonly due: string;
  readonly ring: Code;
  /** Where to keep the origin of the present time for `later`, if fixed delays can start at random times. */
  readonly origin: string | undefined;
  /** Whether the loop must hand back, for an `Immediate` rule, a `when` block or a limit. */
  readonly interrupts: string;
}

/**
 * Defines `race(limit, before, budget)`. It does at most `budget` events, at times up to `limit` and short of
 * `before`, and says whether it stopped right after one.
 */
export function emitRace(unit: Unit, { now, drawn, rates, wakes, due, ring, origin, interrupts }: Contest): string {
  const sums = rates.many ? [] : rates.entries.map((_, i) => `sum${i}`);
  let add: Code = rates.entries.map(({ value }, i) => `${sums[i]} = ${i > 0 ? `${sums[i - 1]} + ` : ""}${value};`);
  let total = sums.at(-1) ?? "0";
  let choose: Code = rates.entries[0]?.wins;
  if (rates.many) {
    const { kept, update, win } = rates.keep(() => new SumTree());
    [add, total, choose] = [update, `${kept}.nodes[1]`, win(`${kept}.draw(R)`)];
  } else if (sums.length > 1) {
    const arms = rates.entries.map(({ wins }, i) => block(`${i > 0 ? "else " : ""}if (u < ${sums[i]})`, wins));
    choose = [`const u = R.uniform() * ${total};`, arms];
  }
  const wake = wakes.earliest(now);
  const repeats = unit.int();
  return unit.define(
    "race",
    ["limit", "before", "budget"],
    block(
      "for (;;)",
      `const due = ${due};`,
      `let time = due, wake = Infinity${sums.map((sum) => `, ${sum} = 0`).join("")};`,
      block(
        `if (due > ${now})`,
        add,
        `if (${drawn} < 0) ${drawn} = ${total} > 0 ? ${now} + R.exponential() / ${total} : Infinity;`,
        `if (${drawn} < time) time = ${drawn};`,
        wakes.entries.length > 0 && [`wake = ${wake.next};`, "if (wake < time) time = wake;"],
      ),
      // Whatever comes next from outside the loop comes at a fixed time.
      block("if (time > limit || time >= before)", origin && `${origin} = 0;`, "return false;"),
      `if (time !== ${now}) ${repeats} = 0;`,
      `else if (++${repeats} > ${LIMITS.rounds - 1000}) H.lingers(${repeats}, time === due);`,
      `${now} = time;`,
      origin && `${origin} = time;`,
      `${drawn} = -1;`,
      block("if (time === due)", ring),
      wakes.entries.length > 0 && block("else if (time === wake)", wake.first),
      block("else", choose),
      "settle();",
      `if (--budget === 0 || ${interrupts}) return true;`,
    ),
  );
}
