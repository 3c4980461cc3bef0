// From a change to the watchers that it concerns. A watcher with id N has the functions `recheckN`, which brings one
// root up to date and may be called any number of times, and `dropN`, for a root that is surely out. A view has
// `admitN` too, for one that surely meets its conditions.
// Triggers run only when all of a step's writes are done: inline, or deferred to a journal that `settle` replays.
import type { Value } from "../../../algebra/csets/schema.ts";
import { effects, isTotal, type Quantity, quantityOf } from "../../../model/effects.ts";
import { atomRef, substitute } from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Expr } from "../../../model/model.ts";
import { RealList } from "../../../runtime/structures/arrays.ts";
import { type Dependency, isView, type RangeKey, type Route, type Watcher } from "../../plan/matching/watchers.ts";
import { backOf, type FieldRef, fieldAt, isPacked, systemOf, targetOf } from "../../plan/storage/storage.ts";
import { partition } from "../../plan/terms.ts";
import { LONG_LOOP } from "../../tally.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, dispatch, isEmpty, type Js, js, named, run, someName, when } from "../js/code.ts";
import { crossingsOf, hasTrajectories } from "../storage/flowing.ts";
import { hop } from "../storage/rows.ts";
import { allOf } from "./join.ts";
import { Marking } from "./marking.ts";
import { Projections } from "./projections.ts";
import { emitRangeTrigger } from "./range-triggers.ts";

interface Subscriber {
  readonly watcher: Watcher;
  readonly route?: Route;
  readonly only?: Value;
  readonly range?: RangeKey;
}

/** What a firing's pattern and `set` fix about a write. */
export interface KnownWrite {
  readonly old?: Value;
  readonly now?: Value;
}

const keyOf = (read: Dependency) => (read.kind === "global" ? `${read.index}` : `${read.ref.table} ${read.ref.field}`);
const drop = ({ id }: Watcher, root: Js) => run(named("drop", id), root);

export class Triggers {
  /** Runs at the end of `settle`. */
  readonly cleanup: Code[] = [];
  private readonly emitter: Emitter;
  private readonly watchers: readonly Watcher[];
  private readonly subscribers: Map<string, Subscriber[]>;
  private readonly marking: Marking;
  /** 1 once every direct watcher has checked all its roots. */
  private readonly filled: Js;
  private readonly entries: Code[] = [];

  constructor(emitter: Emitter) {
    this.emitter = emitter;
    this.watchers = emitter.plan.watchers.filter(({ upkeep }) => upkeep !== "eager");
    this.subscribers = groupBy(
      this.watchers.flatMap((watcher) => watcher.reads.map((read) => ({ ...read, watcher }))),
      keyOf,
    );
    this.filled = emitter.module.int();
    this.marking = new Marking(emitter);
  }

  /** Has a watcher recheck one root, or all of them for root 0. */
  invalidate(which: Watcher | number, root: Js): Js {
    const watcher = typeof which === "number" ? this.emitter.plan.watchers[which] : which;
    if (watcher.upkeep === "marked") return this.marking.mark(watcher, root);
    return run(named("recheck", watcher.id), watcher.table === undefined ? "" : root);
  }

  /** As `invalidate`, but not before the step's writes are done. */
  invalidateLater(watcher: number, root: Js): Code {
    return this.defer(`recheck ${watcher}`, root, 0, () => this.invalidate(watcher, "x"));
  }

  /** After a hidden field has changed. */
  changed(ref: FieldRef, part: Js): Code {
    // As a counter is first filled, a walk for each member would make the start quadratic. All roots are yet to be checked.
    const isCounter = fieldAt(this.emitter.plan, ref).kind === "total";
    const [far, near] = partition(
      this.subscribersOf(ref),
      ({ route }) => isCounter && !!route && route.hops.length > 0,
    );
    return [this.propagate(near, part), when(js`${this.filled} === 1`, this.propagate(far, part))];
  }

  changedGlobal(index: number | undefined): Code {
    const [ranged, others] = partition(this.subscribers.get(`${index}`) ?? [], ({ range }) => !!range);
    return [ranged.map((each) => this.rangeTrigger(index as number, each).changed), this.propagate(others, 0)];
  }

  /** After a system of exact flows has taken a new step, which concerns all who read this value but the system itself. */
  flowed(quantity: Quantity, part: Js, system: number): Code {
    return this.propagate(
      this.subscribers.get(quantityOf(quantity))?.filter(({ watcher }) => watcher.id !== system) ?? [],
      part,
    );
  }

  /** After a write to a stored field or a key, whose value was `old`. */
  written(ref: FieldRef, part: Js, old: Js, known: KnownWrite = {}): Code {
    const { emitter } = this;
    if (known.old !== undefined && known.old === known.now) return [];
    // Any write stops a flowing value, even one that leaves it as it is.
    if (systemOf(emitter.plan, ref) !== undefined) return this.propagate(this.subscribersOf(ref), part);
    const now = emitter.read(ref, part);
    const [always, guarded] = partition(this.subscribersOf(ref), ({ only }) => only === undefined);
    const byValue = groupBy(guarded, ({ only }) => emitter.encode(ref, only as Value));
    const onValue = (value: Js, fixed: Value | undefined, out: boolean, other: Value | undefined): Code => {
      if (fixed !== undefined) return this.propagate(byValue.get(emitter.encode(ref, fixed)) ?? [], part, out);
      const possible = [...byValue].filter(([code]) => other === undefined || code !== emitter.encode(ref, other));
      return dispatch(
        value,
        possible.map(([code, those]) => [code, this.propagate(those, part, out)]),
      );
    };
    const { inverse } = fieldAt(emitter.plan, ref);
    const code = [
      onValue(old, known.old, true, known.now),
      onValue(now, known.now, false, known.old),
      this.propagate(always, part),
      inverse && [this.changed(inverse, old), this.changed(inverse, now)],
    ];
    return known.old !== undefined && known.now !== undefined ? code : when(js`${now} !== ${old}`, code);
  }

  /** After a part has been created or deleted, with these of its fields known. */
  existence(table: number, part: Js, born: boolean, known: ReadonlyMap<number, Value> = new Map()): Code {
    const { emitter } = this;
    const { fields, size } = emitter.plan.tables[table];
    const mayHold = ({ reads }: Watcher) =>
      reads.every((read) => {
        if (read.kind === "global" || read.only === undefined || read.route?.hops.length !== 0) return true;
        return (known.get(read.ref.field) ?? read.only) === read.only;
      });
    return [
      this.notify(
        this.watchers.filter((watcher) => watcher.table === table && mayHold(watcher)),
        part,
        !born,
      ),
      fields.map(({ inverse }, field) => inverse && this.changed(inverse, emitter.read({ table, field }, part))),
      this.changedGlobal(size),
    ];
  }

  /** A statement that has `entry` run once the step's writes are done. It reads its two values as `x` and `old`. */
  defer(key: string, x: Js, old: Js, entry: () => Code): Code {
    const { module } = this.emitter;
    const { name, number } = module.once(`deferred ${key}`, (): { name?: Js; number?: number } => {
      const code = entry();
      if (isEmpty(code)) return {};
      const name = module.define("deferred", ["x", "old"], code);
      // Marks can be made at any time. Only what reads a root has to wait.
      const waits = someName(
        code,
        ({ stem, id }) =>
          stem === "drop" || (stem === "recheck" && this.emitter.plan.watchers[id as number].table !== undefined),
      );
      return { name, number: waits ? this.entries.push(run(name, "x", "old")) - 1 : undefined };
    });
    if (number === undefined) return name && run(name, x, old);
    const write = () => [
      js`const at = ${this.journal}.claim(3), items = ${this.journal}.items;`,
      "items[at] = entry; items[at + 1] = x; items[at + 2] = old;",
    ];
    return run(module.shared(named("defer"), ["entry", "x", "old"], write), number, x, old);
  }

  /** Statements that have every watcher check all its roots. */
  invalidateAll(): Code {
    const { emitter } = this;
    return [
      [...this.subscribers].map(([key, those]) =>
        those.map((each) => each.range && this.rangeTrigger(Number(key), each).start),
      ),
      this.watchers
        .toSorted((a, b) => a.level - b.level)
        .map((watcher) =>
          watcher.upkeep === "direct" && watcher.table !== undefined
            ? emitter.eachPart(watcher.table, "x", this.invalidate(watcher, "x"))
            : this.invalidate(watcher, 0),
        ),
      assign(this.filled, 1),
    ];
  }

  /** Defines `settle`, which brings every watcher up to date after a step. The journal names slots, so it goes before `closeGaps`. */
  finish(first: Code, closeGaps: Code): void {
    const { module } = this.emitter;
    const replay = () => [
      block(
        js`for (let i = 0, items = ${this.journal}.items; i < ${this.journal}.size; i += 3)`,
        "const x = items[i + 1] | 0, old = items[i + 2];",
        dispatch("items[i] | 0", this.entries.entries()),
      ),
      js`${this.journal}.size = 0;`,
    ];
    const replaying =
      this.entries.length > 0 && js`if (${this.journal}.size !== 0) ${module.define("replay", [], replay())}();`;
    const locating = (on: string) => hasTrajectories(this.emitter) && js`${crossingsOf(this.emitter)}.active = ${on};`;
    module.define(
      named("settle"),
      [],
      first,
      replaying,
      closeGaps,
      locating("true"),
      this.marking.flushAll(),
      locating("false"),
      this.cleanup,
    );
  }

  private get journal(): Js {
    const { module } = this.emitter;
    return module.once("journal", () => module.structure("journal", () => new RealList()));
  }

  private subscribersOf(ref: FieldRef): Subscriber[] {
    return this.subscribers.get(keyOf({ kind: "field", ref })) ?? [];
  }

  private rangeTrigger(index: number, subscriber: Subscriber) {
    const { watcher, range } = subscriber;
    const make = () =>
      emitRangeTrigger(this.emitter, watcher.subject, index, range as RangeKey, (root) =>
        this.invalidate(watcher, root),
      );
    return this.emitter.module.once(subscriber, make);
  }

  /** Invalidates a root for each of these watchers, or drops it if it is `out`. */
  private notify(watchers: readonly Watcher[], root: Js, out = false): Code {
    const distinct = new Set(out ? watchers : watchers.map((watcher) => this.marking.leaderOf(watcher)));
    return [...distinct].map((watcher) => (out ? drop(watcher, root) : this.invalidate(watcher, root)));
  }

  /** Walks back from `part` to the roots that read it. With `out`, they have lost the value that they need. */
  private propagate(subscribers: readonly Subscriber[], part: Js, out = false): Code {
    const { emitter } = this;
    const { plan } = emitter;
    const [routed, wide] = partition(subscribers, ({ route }) => !!route);
    const walks = [...groupBy(routed, ({ route }) => JSON.stringify(route?.hops)).values()].map((those) => {
      const watchers = those.map(({ watcher }) => watcher);
      const subjects = [...new Set(watchers.map(({ subject }) => subject))];
      const walk = (hops: readonly FieldRef[], from: Js): Code => {
        const via = hops.at(-1);
        if (!via) return this.notify(watchers, from, out);
        const back = backOf(plan, via);
        const size = fieldAt(plan, back).kind === "preimage" && emitter.read(back, from);
        const tally =
          size &&
          when(
            js`${size} > ${LONG_LOOP}`,
            subjects.map((subject) => emitter.countRechecks(subject, via.table, size)),
          );
        if (hops.length === 1 && !out && isPacked(plan, back))
          return [tally, this.recheckRow([...new Set(watchers)], back, from)];
        const to = emitter.module.fresh("p");
        const rest = [emitter.visit, walk(hops.slice(0, -1), to)];
        // A deleted part still holds its link, though the target's inverse no longer leads to it.
        const isStale = fieldAt(plan, via).kind === "unique inverse" && plan.tables[targetOf(plan, via)].mortal;
        return [
          tally,
          hop(emitter, back, from, to, isStale ? when(js`${emitter.follow(via, to)} === ${from}`, rest) : rest),
        ];
      };
      return walk(those[0].route?.hops ?? [], part);
    });
    return [
      this.notify(
        wide.map(({ watcher }) => watcher),
        0,
      ),
      walks,
    ];
  }

  /** Invalidates the roots in a packed row. A simple view tests them there, where their links are at hand. */
  private recheckRow(watchers: readonly Watcher[], via: FieldRef, from: Js): Code {
    const { emitter } = this;
    const isSimple = (condition: Expr) => isTotal(condition) && !effects(condition).searches;
    const views = watchers.filter(isView).filter((view) => view.upkeep === "direct" && view.conditions.every(isSimple));
    const plain = emitter.module.fresh("root");
    if (views.length === 0) return hop(emitter, via, from, plain, [emitter.visit, this.notify(watchers, plain)]);
    const [{ root }] = views;
    const x = nameOf(root);
    const projections = new Projections(emitter, [{ atom: root, access: { kind: "hop", from: atomRef(root), via } }]);
    const scope = new Expressions(emitter).projecting(projections);
    const rechecks = watchers.map((watcher) => {
      const view = views.find((each) => each === watcher);
      if (!view) return this.invalidate(watcher, x);
      const conditions = view.conditions.map((condition) =>
        substitute(condition, new Map([[view.root.id, atomRef(root)]])),
      );
      return js`if (${allOf(scope, conditions)}) ${named("admit", view.id)}(${x}); else ${drop(view, x)}`;
    });
    return hop(emitter, via, from, x, [emitter.visit, rechecks], projections.of(root.id));
  }
}
