// From a change to the watchers that it concerns. A watcher with id N has the functions `lookN`, which brings
// one root up to date and may be called any number of times, and `dropN`, for a root that is surely out.
// A view has `admitN` too, for one that surely meets its conditions.
// Triggers run only when all of a step's writes are done, either inline or from the journal.

import type { Value } from "../../../algebra/csets/schema.ts";
import { atomRef, contains, substitute } from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Expr } from "../../../model/model.ts";
import { RealList } from "../../../runtime/structures/arrays.ts";
import { reachesAll } from "../../plan/matching/reads.ts";
import { cannotFail, partition } from "../../plan/matching/terms.ts";
import type { Read, Route, Threshold, Watcher } from "../../plan/matching/watchers.ts";
import type { FieldRef } from "../../plan/storage/layout.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { and, around, block, type Code, dispatch, isEmpty, when } from "../js/code.ts";
import { hop } from "../storage/rows.ts";
import { type Crossing, emitCrossing } from "./crossings.ts";
import { Marking } from "./marking.ts";
import { Projections } from "./projections.ts";

interface Reader {
  readonly watcher: Watcher;
  readonly route?: Route;
  readonly only?: Value;
  readonly threshold?: Threshold;
}

/** What a firing's pattern and `set` fix about a write. */
export interface Known {
  readonly old?: Value;
  readonly now?: Value;
}

/** A walk to more roots than this is counted against their rule. */
const CROWD = 64;

const keyOf = (read: Read) => (read.kind === "global" ? `${read.index}` : `${read.ref.table} ${read.ref.field}`);

export class Triggers {
  private readonly g: Emitter;
  private readonly watchers: readonly Watcher[];
  private readonly readers: Map<string, Reader[]>;
  private readonly marking: Marking;
  /** 1 once every direct watcher has had its first look. */
  private readonly filled: string;
  private readonly entries: Code[] = [];
  /** Counts the code written so far that looks at a root or drops it, and so must wait until the writes are done. */
  private looks = 0;
  /** Runs at the end of `settle`. */
  readonly tidying: Code[] = [];

  constructor(g: Emitter) {
    this.g = g;
    this.watchers = [...g.planner.watchers];
    const reads = this.watchers.flatMap((watcher) => watcher.reads.map((read) => ({ ...read, watcher })));
    this.readers = groupBy(reads, keyOf);
    this.filled = g.unit.int();
    this.marking = new Marking(g, this.watchers);
  }

  /** Has a watcher look at one root, or at all of them for root "0". */
  touch(watcher: Watcher, root: string): string {
    if (watcher.direct && watcher.table !== undefined) this.looks++;
    if (watcher.direct) return `look${watcher.id}(${watcher.table === undefined ? "" : root});`;
    return this.marking.mark(watcher, root);
  }

  /** After a hidden field has changed. */
  changed(ref: FieldRef, part: string): Code {
    const readers = this.readers.get(keyOf({ kind: "field", ref })) ?? [];
    // As a counter is first filled, a walk for each member would make the start quadratic. All roots are yet to be looked at.
    const isTotal = this.g.layout.plan(ref).kind === "total";
    const [far, near] = partition(readers, ({ route }) => isTotal && !!route && route.hops.length > 0);
    return [this.tell(near, part, false), when(`${this.filled} === 1`, this.tell(far, part, false))];
  }

  changedGlobal(index: number): Code {
    const [crossing, others] = partition(this.readers.get(`${index}`) ?? [], ({ threshold }) => !!threshold);
    return [crossing.map((reader) => this.crossing(index, reader).changed), this.tell(others, "0", false)];
  }

  /** After a write to a stored field or a key, whose value was `old`. */
  written(ref: FieldRef, part: string, old: string, known: Known = {}): Code {
    const { g } = this;
    if (known.old !== undefined && known.old === known.now) return [];
    const { type } = g.layout.plan(ref);
    const now = g.read(ref, part);
    const readers = this.readers.get(keyOf({ kind: "field", ref })) ?? [];
    const [always, guarded] = partition(readers, ({ only }) => only === undefined);
    const byValue = groupBy(guarded, ({ only }) => g.codes.encode(type, only as Value));
    const onValue = (value: string, fixed: Value | undefined, out: boolean, other: Value | undefined): Code => {
      if (fixed !== undefined) return this.tell(byValue.get(g.codes.encode(type, fixed)) ?? [], part, out);
      const possible = [...byValue].filter(([code]) => other === undefined || code !== g.codes.encode(type, other));
      return dispatch(
        value,
        possible.map(([code, those]) => [code, this.tell(those, part, out)]),
      );
    };
    const inverse = g.layout.inverse(ref);
    const code = [
      onValue(old, known.old, true, known.now),
      onValue(now, known.now, false, known.old),
      this.tell(always, part, false),
      inverse && [this.changed(inverse, old), this.changed(inverse, now)],
    ];
    return known.old !== undefined && known.now !== undefined ? code : around(`if (${now} !== ${old})`, code);
  }

  /** After a part has come, with these of its fields known, or gone. */
  existence(table: number, part: string, born: boolean, known: ReadonlyMap<number, Value> = new Map()): Code {
    const { g } = this;
    const { layout } = g;
    const mayHold = ({ reads }: Watcher) =>
      reads.every((read) => {
        if (read.kind === "global" || read.only === undefined || read.route?.hops.length !== 0) return true;
        return (known.get(read.ref.field) ?? read.only) === read.only;
      });
    const rooted = this.watchers.filter((watcher) => watcher.table === table && mayHold(watcher));
    const targets = [...layout.tables[table].fields.keys()].map((field) => {
      const inverse = layout.inverse({ table, field });
      return inverse && this.changed(inverse, g.read({ table, field }, part));
    });
    return [
      [...new Set(rooted.map((watcher) => (born ? this.touch(watcher, part) : this.drop(watcher, part))))],
      targets,
      this.changedGlobal(layout.size(table).index),
    ];
  }

  /** A statement that has `settle` run `entry` later, which reads its two values as `x` and `old`. */
  note(key: string, x: string, old: string, entry: () => Code): Code {
    const { unit } = this.g;
    const { name, number } = unit.once(`note ${key}`, (): { name?: string; number?: number } => {
      const before = this.looks;
      const code = entry();
      if (isEmpty(code)) return {};
      const name = unit.define(unit.fresh("noted"), ["x", "old"], code);
      return { name, number: this.looks === before ? undefined : this.entries.push(`${name}(x, old);`) - 1 };
    });
    // Marks can be made at any time.
    if (number === undefined) return name && `${name}(${x}, ${old});`;
    const journal = this.journal();
    const write = () => [
      `const at = ${journal}.claim(3), items = ${journal}.items;`,
      "items[at] = entry; items[at + 1] = x; items[at + 2] = old;",
    ];
    return `${unit.shared("note", ["entry", "x", "old"], write)}(${number}, ${x}, ${old});`;
  }

  /** Statements that have a watcher look at a root once the step is whole. */
  later(watcher: Watcher, root: string): Code {
    if (!watcher.direct) return this.touch(watcher, root);
    return this.note(`look ${watcher.id}`, root, "0", () => this.touch(watcher, "x"));
  }

  /** Statements that have every watcher look at all its roots. */
  lookEverywhere(): Code {
    const ordered = this.watchers.toSorted((a, b) => a.level - b.level);
    return [
      [...this.readers].map(([key, those]) =>
        those.map((each) => each.threshold && this.crossing(Number(key), each).start),
      ),
      ordered.map((watcher) =>
        watcher.direct && watcher.table !== undefined
          ? this.g.eachPart(watcher.table, "x", this.touch(watcher, "x"))
          : this.touch(watcher, "0"),
      ),
      `${this.filled} = 1;`,
    ];
  }

  /** Defines `settle`, which makes a step whole. All notes must have been written by now; none outlasts `closeGaps`. */
  finish(closeGaps: Code): void {
    const { unit } = this.g;
    unit.define(
      "settle",
      [],
      this.entries.length > 0 && `if (${this.journal()}.size !== 0) ${this.replay()}();`,
      closeGaps,
      this.marking.flushAll(),
      this.tidying,
    );
  }

  private crossing(index: number, reader: Reader): Crossing {
    const touch = (root: string) => this.touch(reader.watcher, root);
    return this.g.unit.once(reader, () =>
      emitCrossing(this.g, reader.watcher.subject, index, reader.threshold as Threshold, touch),
    );
  }

  private drop({ id }: Watcher, root: string): string {
    this.looks++;
    return `drop${id}(${root});`;
  }

  private replay(): string {
    const journal = this.journal();
    return this.g.unit.define(
      "replay",
      [],
      block(
        `for (let i = 0, items = ${journal}.items; i < ${journal}.size; i += 3)`,
        "const x = items[i + 1] | 0, old = items[i + 2];",
        dispatch("items[i] | 0", this.entries.entries()),
      ),
      `${journal}.size = 0;`,
    );
  }

  /** Walks back from `part` to the roots that read it. With `out`, they have lost the value that they need. */
  private tell(readers: readonly Reader[], part: string, out: boolean): Code {
    const { g } = this;
    const [wide, routed] = partition(readers, (reader) => reachesAll(reader as Reader & Read));
    const walks = [...groupBy(routed, ({ route }) => JSON.stringify(route?.hops)).values()].map((those) => {
      const walk = (hops: readonly FieldRef[], from: string): Code => {
        const via = hops.at(-1);
        if (!via)
          return [...new Set(those.map(({ watcher }) => (out ? this.drop(watcher, from) : this.touch(watcher, from))))];
        const back = g.layout.reverse(via);
        const tally = g.layout.plan(back).kind === "sources" && this.countCrowd(those, g.read(back, from));
        if (hops.length === 1 && !out && g.isPacked(back)) return [tally, this.touchRow(those, back, from)];
        const to = g.unit.fresh("p");
        const rest = [g.look, walk(hops.slice(0, -1), to)];
        // A deleted part still holds its link, though it owns the target no more.
        const stale = g.layout.plan(via).kind === "owner" && g.layout.tables[g.layout.target(via)].mortal;
        return [tally, hop(g, back, from, to, stale ? block(`if (${g.read(via, to)} === ${from})`, rest) : rest)];
      };
      return walk(those[0].route?.hops ?? [], part);
    });
    return [[...new Set(wide.map(({ watcher }) => this.touch(watcher, "0")))], walks];
  }

  private countCrowd(readers: readonly Reader[], size: string): Code {
    const subjects = new Set(readers.map(({ watcher }) => watcher.subject));
    return when(
      `${size} > ${CROWD}`,
      [...subjects].map((subject) => this.g.recheck(subject, size)),
    );
  }

  /** Touches the roots in a packed row. A view tests them there, where their links are at hand. */
  private touchRow(readers: readonly Reader[], via: FieldRef, from: string): Code {
    const { g } = this;
    const scope = new Expressions(g, "maintained");
    const atom = g.layout.once(`row ${via.table} ${via.field}`, () => g.planner.atom(g.layout.target(via)));
    const x = nameOf(atom);
    const projections = new Projections(g, [{ atom, via }]);
    const isSimple = (condition: Expr) =>
      cannotFail(g.layout, condition) && !contains(condition, ({ kind }) => kind === "aggregate");
    const looks = [...new Set(readers.map(({ watcher }) => watcher))].map((watcher) => {
      const { id } = watcher;
      const view = watcher.direct ? g.planner.views.find((each) => each.id === id) : undefined;
      if (!view?.conditions.every(isSimple)) return this.touch(watcher, x);
      const own = new Map([[view.root.id, atomRef(atom)]]);
      const tests = view.conditions.map((condition) => scope.value(projections.apply(substitute(condition, own))));
      return `if (${and(tests)}) admit${id}(${x}); else ${this.drop(watcher, x)}`;
    });
    return hop(g, via, from, x, [g.look, looks], projections.namesFor(atom));
  }

  private journal(): string {
    return this.g.unit.once("journal", () => this.g.unit.structure("journal", () => new RealList()));
  }
}
