// A watcher that reads counters cannot be rechecked at once. Its roots are marked dirty, and each is rechecked once,
// when all lower levels are up to date.
import { groupBy } from "../../../model/group-by.ts";
import { IntList } from "../../../runtime/structures/arrays.ts";
import { Marks } from "../../../runtime/structures/marks.ts";
import type { Watcher } from "../../plan/matching/watchers.ts";
import type { Emitter } from "../emitter.ts";
import { assign, block, type Code, dispatch, type Js, js, named, run } from "../js/code.ts";

const FEW_GROUPS = 8;

export class Marking {
  private readonly emitter: Emitter;
  /** Watchers that read the same things share their marks. The first of them stands for the group. */
  private readonly leaders = new Map<number, Watcher>();
  private readonly levels: Map<number, Watcher[][]>;

  constructor(emitter: Emitter) {
    this.emitter = emitter;
    const likeness = ({ table, level, reads }: Watcher) =>
      JSON.stringify([table, level, reads.map((read) => JSON.stringify(read)).sort()]);
    const groups = [
      ...groupBy(
        emitter.plan.watchers.filter(({ upkeep }) => upkeep === "marked"),
        likeness,
      ).values(),
    ];
    this.levels = groupBy(
      groups.toSorted(([a], [b]) => a.level - b.level),
      ([{ level }]) => level,
    );
    for (const group of groups) for (const { id } of group) this.leaders.set(id, group[0]);
  }

  leaderOf(watcher: Watcher): Watcher {
    return this.leaders.get(watcher.id) ?? watcher;
  }

  /** Marks one root, or all of them for root 0. */
  mark(watcher: Watcher, root: Js): Js {
    const leader = this.leaderOf(watcher);
    const { size, slots } = this.marks(leader);
    const waiting = this.waiting(leader.level);
    const name = this.emitter.module.shared(named("mark", leader.id), ["x"], () => [
      waiting && js`if (${size} === 0) ${waiting}.push(${leader.id});`,
      slots
        ? [
            js`const word = x >> 5, old = ${slots.bits}[word];`,
            js`${slots.bits}[word] = old | 1 << x;`,
            js`if (old === 0) ${slots.words}[${size}++] = word;`,
          ]
        : assign(size, 1),
    ]);
    return run(name, root);
  }

  /** Statements that recheck all that is marked, level by level. */
  flushAll(): Code {
    return [...this.levels].map(([level, groups]) => {
      const waiting = this.waiting(level);
      if (!waiting) return groups.map((group) => js`if (${this.marks(group[0]).size} !== 0) ${this.flush(group)}`);
      const cases = groups.map((group) => [group[0].id, this.flush(group)] as const);
      return block(js`while (${waiting}.size !== 0)`, dispatch(js`${waiting}.pop()`, cases));
    });
  }

  private flush(group: readonly Watcher[]): Js {
    const { emitter } = this;
    const { module } = emitter;
    const [{ table }] = group;
    const { size, slots } = this.marks(group[0]);
    const rechecks = group.map(({ id }) => run(named("recheck", id), slots ? "x" : ""));
    if (table === undefined || !slots) return run(module.define("flush", [], assign(size, 0), rechecks));
    const counts = group.map(({ subject }) => emitter.countRechecks(subject, table, js`${emitter.table(table)}.size`));
    const everywhere = module.define("recheckAll", [], counts, emitter.eachPart(table, "x", [emitter.visit, rechecks]));
    const eachWord = block(
      "for (let i = 0; i < count; i++)",
      js`const word = ${slots.words}[i];`,
      js`let bits = ${slots.bits}[word];`,
      js`${slots.bits}[word] = 0;`,
      js`if (word === 0 && (bits & 1) !== 0) { bits ^= 1; ${everywhere}(); }`,
      block(
        "while (bits !== 0)",
        "const lowest = bits & -bits, x = word << 5 | 31 - Math.clz32(lowest);",
        "bits ^= lowest;",
        emitter.visit,
        rechecks,
      ),
    );
    return run(
      module.define(
        "flush",
        [],
        js`const count = ${size};`,
        assign(size, 0),
        js`${slots.marks}.sort(count);`,
        eachWord,
      ),
    );
  }

  private marks({ id, table }: Watcher): { size: Js; slots?: { marks: Js; bits: Js; words: Js } } {
    const { module } = this.emitter;
    return module.once(`marks ${id}`, () => {
      const size = module.int();
      if (table === undefined) return { size };
      const marks = module.structure("marks", () => new Marks(), table);
      const [bits, words] = ["bits", "words"].map((name) => module.bind(name, js`${marks}.${name}`, table));
      return { size, slots: { marks, bits, words } };
    });
  }

  /** At a level with too many groups to ask each in turn: the list of those that have marks. */
  private waiting(level: number): Js | undefined {
    const { module } = this.emitter;
    if ((this.levels.get(level)?.length ?? 0) <= FEW_GROUPS) return undefined;
    return module.once(`waiting ${level}`, () => module.structure("waiting", () => new IntList()));
  }
}
