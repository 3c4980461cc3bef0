// Watchers that cannot look at once mark their roots, and look at each once when all lower levels are whole.

import { groupBy } from "../../../model/group-by.ts";
import { IntList } from "../../../runtime/structures/arrays.ts";
import { Marks } from "../../../runtime/structures/marks.ts";
import type { Watcher } from "../../plan/matching/watchers.ts";
import type { Emitter } from "../emitter.ts";
import { block, type Code, dispatch } from "../js/code.ts";

const FEW_GROUPS = 8;

export class Marking {
  private readonly g: Emitter;
  /** Watchers that read the same things share their marks. The first of them stands for the group. */
  private readonly leaders = new Map<number, Watcher>();
  private readonly levels: Map<number, Watcher[][]>;

  constructor(g: Emitter, watchers: readonly Watcher[]) {
    this.g = g;
    const likeness = ({ table, level, reads }: Watcher) =>
      JSON.stringify([table, level, reads.map((read) => JSON.stringify(read)).sort()]);
    const groups = [
      ...groupBy(
        watchers.filter(({ direct }) => !direct),
        likeness,
      ).values(),
    ];
    this.levels = groupBy(
      groups.toSorted(([a], [b]) => a.level - b.level),
      ([{ level }]) => level,
    );
    for (const group of groups) for (const { id } of group) this.leaders.set(id, group[0]);
  }

  /** Marks one root, or all of them for root "0". */
  mark(watcher: Watcher, root: string): string {
    const leader = this.leaders.get(watcher.id) ?? watcher;
    const { size, slots } = this.marks(leader);
    const waiting = this.waiting(leader.level);
    const name = this.g.unit.shared(`mark${leader.id}`, ["x"], () => [
      waiting && `if (${size} === 0) ${waiting}.push(${leader.id});`,
      slots
        ? [
            `const word = x >> 5, old = ${slots.bits}[word];`,
            `${slots.bits}[word] = old | 1 << x;`,
            `if (old === 0) ${slots.words}[${size}++] = word;`,
          ]
        : `${size} = 1;`,
    ]);
    return `${name}(${root});`;
  }

  /** Statements that look at all that is marked, level by level. */
  flushAll(): Code {
    return [...this.levels].map(([level, groups]) => {
      const waiting = this.waiting(level);
      if (!waiting) return groups.map((group) => `if (${this.marks(group[0]).size} !== 0) ${this.flush(group)}();`);
      const cases = groups.map((group) => [group[0].id, `${this.flush(group)}();`] as const);
      return block(`while (${waiting}.size !== 0)`, dispatch(`${waiting}.pop()`, cases));
    });
  }

  private flush(group: readonly Watcher[]): string {
    const { g } = this;
    const [leader] = group;
    const { table } = leader;
    const { size, slots } = this.marks(leader);
    const looks = group.map(({ id }) => `look${id}(${table === undefined ? "" : "x"});`);
    if (table === undefined || !slots) return g.unit.define(`flush${leader.id}`, [], `${size} = 0;`, looks);
    const everywhere = g.unit.define(
      `lookAll${leader.id}`,
      [],
      group.map(({ subject }) => g.recheck(subject, `${g.table(table)}.size`)),
      g.eachPart(table, "x", [g.look, looks]),
    );
    return g.unit.define(
      `flush${leader.id}`,
      [],
      `const count = ${size};`,
      `${size} = 0;`,
      `${slots.marks}.sort(count);`,
      block(
        "for (let i = 0; i < count; i++)",
        `const word = ${slots.words}[i];`,
        `let bits = ${slots.bits}[word];`,
        `${slots.bits}[word] = 0;`,
        `if (word === 0 && (bits & 1) !== 0) { bits ^= 1; ${everywhere}(); }`,
        block(
          "while (bits !== 0)",
          "const lowest = bits & -bits, x = word << 5 | 31 - Math.clz32(lowest);",
          "bits ^= lowest;",
          g.look,
          looks,
        ),
      ),
    );
  }

  private marks({ id, table }: Watcher): { size: string; slots?: { marks: string; bits: string; words: string } } {
    const { unit } = this.g;
    return unit.once(`marks ${id}`, () => {
      const size = unit.int();
      if (table === undefined) return { size };
      const marks = unit.structure("marks", () => new Marks(), table);
      const [bits, words] = ["bits", "words"].map((name) => unit.bind(name, `${marks}.${name}`, table));
      return { size, slots: { marks, bits, words } };
    });
  }

  /** At a level with too many groups to ask each in turn: the list of those that have marks. */
  private waiting(level: number): string | undefined {
    const { unit } = this.g;
    if ((this.levels.get(level)?.length ?? 0) <= FEW_GROUPS) return undefined;
    return unit.once(`waiting ${level}`, () => unit.structure("waiting", () => new IntList()));
  }
}
