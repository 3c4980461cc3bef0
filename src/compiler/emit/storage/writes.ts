// Changes to the store. Each keeps the indexes and eager views right at once; other watchers hear of it through triggers.
import { linksInto } from "../../../algebra/csets/schema.ts";
import { IntList } from "../../../runtime/structures/arrays.ts";
import {
  backOf,
  type FieldRef,
  fieldAt,
  isPacked,
  refOf,
  systemOf,
  targetOf,
  turnsOver,
} from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { around, assign, block, type Code, call, define, dispatch, type Js, js, named, run, when } from "../js/code.ts";
import { type KnownWrite, Triggers } from "../matching/triggers.ts";
import { EagerViews } from "./eager-views.ts";
import { startTrajectory, writeValue } from "./flowing.ts";
import { Gaps } from "./gaps.ts";
import { Grids } from "./grids.ts";
import { Labels } from "./labels.ts";

export class Writes {
  readonly emitter: Emitter;
  readonly triggers: Triggers;
  readonly gaps: Gaps;
  readonly labels: Labels;
  readonly grids: Grids;
  private readonly eager: EagerViews;

  constructor(emitter: Emitter) {
    this.emitter = emitter;
    this.triggers = new Triggers(emitter);
    this.eager = new EagerViews(emitter);
    this.gaps = new Gaps(emitter, this.eager);
    this.grids = new Grids(emitter, this.triggers);
    this.labels = new Labels(emitter, this.triggers, (link) => [
      this.unlink(link),
      block("if (key === 0)", this.intern(link)),
      block("else", this.holdKey(link)),
    ]);
  }

  /** An expression for an empty slot. It may replace the table's arrays. */
  allocate(table: number): Js {
    const { module, plan } = this.emitter;
    const t = this.emitter.table(table);
    const body = () => [
      js`if (${t}.free.size !== 0) return ${t}.free.pop();`,
      when(js`${t}.top + 1 === ${t}.capacity || ${t}.size >= ${plan.tables[table].limit}`, module.reserve(table, 1)),
      js`return ++${t}.top;`,
    ];
    return call(module.shared(named("allocate", table), [], body));
  }

  /** Makes a part in an allocated slot. */
  create(table: number, part: Js, values: readonly Js[]): Js {
    const { emitter } = this;
    const parameters = values.map((_, field) => `a${field}`);
    const name = emitter.module.shared(named("create", table), ["x", ...parameters], () => [
      parameters.map((value, field) => assign(emitter.read({ table, field }, "x"), value)),
      this.index(table, true, parameters),
      this.grids.created(table, "x"),
      assign(emitter.birth(table, "x"), "++S.born"),
      js`${emitter.table(table)}.size++;`,
      this.eager.all("enter", table, "x"),
    ]);
    return run(name, part, ...values);
  }

  set(ref: FieldRef, part: Js, value: Js, known: KnownWrite = {}): Code {
    const { emitter, eager } = this;
    const { module, plan } = emitter;
    const { table, field } = ref;
    const keys = plan.tables[table].fields.flatMap((each, key) =>
      each.kind === "key" && each.of.includes(field) ? [{ table, field: key }] : [],
    );
    if (keys.length === 0 && !fieldAt(plan, ref).inverse && !eager.reads(ref))
      return [writeValue(emitter, ref, part, value), this.grids.written(ref, part)];
    const [old, now] = [known.old, known.now].map((each) => (each === undefined ? each : emitter.encode(ref, each)));
    const cell = emitter.read(ref, "x");
    const rekey = (key: FieldRef) =>
      block(
        "",
        define("old", emitter.read(key, "x")),
        this.unlink(key),
        this.intern(key),
        this.deferWritten(key, "x", "old"),
      );
    const body = () => [
      // No trigger follows a write that changes nothing, so no watcher may see it half done.
      (old === undefined || now === undefined || old === now) &&
        when(js`${cell} === value`, assign(cell, "value"), "return;"),
      this.labels.cut(table, field),
      this.unlink(ref),
      eager.field("leave", ref, "x", cell, old, now),
      assign(cell, "value"),
      eager.field("enter", ref, "x", "value", now),
      this.link(ref, true, "value"),
      this.labels.joined(table, field),
      keys.map(rekey),
      this.grids.written(ref, "x"),
    ];
    return run(
      module.once(`set ${table} ${field} ${old} ${now}`, () => module.define("set", ["x", "value"], body())),
      part,
      value,
    );
  }

  /** Takes a part out of the state, and leaves its slot to the caller. Its fields stay readable until the slot is used again. */
  erase(table: number, part: Js): Js {
    const { emitter } = this;
    const name = emitter.module.shared(named("erase", table), ["x"], () => [
      assign(emitter.birth(table, "x"), 0),
      js`${emitter.table(table)}.size--;`,
      this.eager.all("leave", table, "x"),
      this.labels.cut(table),
      this.grids.erased(table, "x"),
      emitter.plan.tables[table].fields.map((_, field) => this.unlink({ table, field })),
    ]);
    return run(name, part);
  }

  /** Deletes a part, with its triggers deferred. With `hold`, its slot is not used again before `releaseAll`. */
  remove(table: number, part: Js, hold: boolean): Code {
    return [this.erase(table, part), this.gaps.open(table, part, hold), this.deferExistence(table, part, false)];
  }

  releaseAll(): Code {
    const { emitter } = this;
    return emitter.plan.tables.map(
      ({ kind, mortal }, table) => mortal && kind === "object" && js`${emitter.table(table)}.release();`,
    );
  }

  /** Deletes all that points at a deleted part, and all that points at those. */
  cascade(table: number, part: Js, hold: boolean): Code {
    const { emitter } = this;
    const { plan, module } = emitter;
    if (!plan.tables[table].cascades || linksInto(plan.schema, table).length === 0) return [];
    const name = module.shared(named(hold ? "cascadeHeld" : "cascade"), ["table", "x"], () => {
      const gone = module.structure("gone", () => new IntList());
      const sweep = (target: number) =>
        linksInto(plan.schema, target).map((link) =>
          this.drain(backOf(plan, refOf(link)), "x", [
            this.remove(link.object, "y", hold),
            js`${gone}.push(${link.object}); ${gone}.push(y);`,
          ]),
        );
      const cases = plan.tables.map(({ cascades }, target) => [target, cascades && sweep(target)] as const);
      return block(
        "for (;;)",
        dispatch("table", cases),
        js`if (${gone}.size === 0) return;`,
        js`x = ${gone}.pop();`,
        js`table = ${gone}.pop();`,
      );
    });
    return run(name, table, part);
  }

  /** Runs `body` with `y` as each part that points at a target. It must take that part's link away. */
  drain(inverse: FieldRef, target: Js, body: Code): Code {
    const { emitter } = this;
    const preimage = fieldAt(emitter.plan, inverse).kind === "preimage" && emitter.preimage(inverse, target);
    const first = preimage
      ? js`const ${preimage.names}, y = ${preimage.at(0)};`
      : define("y", emitter.follow(inverse, target));
    return block(js`while (${emitter.read(inverse, target)} !== 0)`, first, body);
  }

  deferWritten(ref: FieldRef, part: Js, old: Js): Code {
    const was = fieldAt(this.emitter.plan, ref).type.kind === "part" ? "(old | 0)" : "old";
    return this.triggers.defer(`field ${ref.table} ${ref.field}`, part, old, () =>
      this.triggers.written(ref, "x", was),
    );
  }

  deferVar(index: number, old: Js): Code {
    return this.triggers.defer(`var ${index}`, 0, old, () => this.varWritten(index, "old"));
  }

  varWritten(index: number, old: Js): Code {
    return when(
      systemOf(this.emitter.plan, index) === undefined ? js`V[${index}] !== ${old}` : "true",
      this.triggers.changedGlobal(index),
    );
  }

  deferExistence(table: number, part: Js, born: boolean): Code {
    return this.triggers.defer(`${born} ${table}`, part, 0, () => this.triggers.existence(table, "x", born));
  }

  /** Statements that index the parts which are there when the program starts. */
  indexAll(): Code {
    const { emitter } = this;
    const { tables } = emitter.plan;
    const each = (stem: string, code: (table: number) => Code) =>
      tables.map(({ kind }, table) => {
        const body = kind === "object" && around("", code(table));
        return body && run(emitter.module.define(stem, [], emitter.eachPart(table, "x", body)));
      });
    return [
      tables.map(
        ({ kind }, table) =>
          kind === "unit" &&
          js`${emitter.table(table)}.size = ${emitter.table(table)}.top = 1; ${emitter.birth(table, 1)} = 0.5;`,
      ),
      this.grids.start,
      emitter.plan.vars.map((_, index) => startTrajectory(emitter, index, index)),
      each("indexAll", (table) => this.index(table, false)),
      each("enterAll", (table) => this.eager.all("enter", table, "x")),
      this.grids.fill,
    ];
  }

  /** Stores the tuple that is in the hash index's probe under this slot. */
  insertTuple(table: number, slot: Js): Code {
    const { emitter } = this;
    return [
      js`${emitter.tuples(table)}.insert(${slot});`,
      assign(emitter.birth(table, slot), 1),
      js`${emitter.table(table)}.size++;`,
    ];
  }

  removeTuple(table: number, slot: Js): Code {
    const { emitter } = this;
    const t = emitter.table(table);
    return [
      js`${emitter.tuples(table)}.remove(${slot});`,
      assign(emitter.birth(table, slot), 0),
      js`${t}.size--;`,
      js`${t}.free.push(${slot});`,
    ];
  }

  // The methods below generate code for the part whose slot is named `x`.

  private index(table: number, running: boolean, values: readonly Js[] = []): Code {
    const indexes = this.emitter.plan.tables[table].fields.map(({ kind }, field) =>
      kind === "key"
        ? this.intern({ table, field })
        : [this.link({ table, field }, running, values[field]), startTrajectory(this.emitter, { table, field }, "x")],
    );
    return [indexes, this.labels.joined(table)];
  }

  /** Has `target`'s unique inverse lead to a part where it led to none, or the other way round. */
  private occupy(inverse: FieldRef, value: Js, had: 0 | 1): Code {
    const { emitter, eager } = this;
    // A part that is gone, or is yet to be made, is in no view.
    const lives = turnsOver(emitter.plan, inverse.table) ? js`${emitter.birth(inverse.table, "target")} !== 0` : "true";
    return [
      when(lives, eager.field("leave", inverse, "target", "", had)),
      assign(emitter.read(inverse, "target"), value),
      when(lives, eager.field("enter", inverse, "target", "", 1 - had)),
    ];
  }

  /** Adds the part to a link's inverse index. Unless `running`, no view has been filled yet. */
  private link(ref: FieldRef, running = false, value?: Js): Code {
    const { emitter } = this;
    const link = fieldAt(emitter.plan, ref);
    const { inverse } = link;
    if (!inverse || isPacked(emitter.plan, inverse)) return [];
    const [index, target] = [fieldAt(emitter.plan, inverse), value ?? emitter.read(ref, "x")];
    if (index.kind !== "unique inverse") return js`${emitter.groups(inverse)}.add(${target}, x);`;
    const [cell, holder] = [emitter.read(inverse, "target"), index.identified ? "x" : 1];
    let takes: Code = assign(cell, holder);
    if (running && this.eager.reads(inverse)) {
      const fromVacant = this.occupy(inverse, holder, 0);
      // When one step both frees a unique target and takes it, the new part may arrive before the old has left.
      takes =
        link.kind === "stored" && link.handedOver
          ? [when(js`${cell} !== 0`, takes), block("else", fromVacant)]
          : fromVacant;
    }
    // A builder may leave a link unset (0). Slot 0 has no entry in the inverse index.
    return block("", define("target", target), when("target !== 0", takes));
  }

  private unlink(ref: FieldRef): Code {
    const { emitter } = this;
    const link = fieldAt(emitter.plan, ref);
    const { inverse } = link;
    const release = link.kind === "key" && this.releaseKey(ref);
    if (!inverse || isPacked(emitter.plan, inverse)) return release;
    const target = emitter.read(ref, "x");
    if (link.kind !== "stored" || !link.unique) return [js`${emitter.groups(inverse)}.remove(${target}, x);`, release];
    const holds = link.handedOver ? js`${emitter.follow(inverse, "target")} === x` : "target !== 0";
    return block("", define("target", target), when(holds, this.occupy(inverse, 0, 1)));
  }

  private referenceCounts(keys: number): Js {
    const { module } = this.emitter;
    return module.once(`references ${keys}`, () => module.column("references", keys, Int32Array));
  }

  /** Points a key link at the part for its fields' values, which is made if need be. */
  private intern(ref: FieldRef): Code {
    const { emitter } = this;
    const [plan, keys] = [fieldAt(emitter.plan, ref), targetOf(emitter.plan, ref)];
    const values = emitter.plan.tables[keys].through
      ? [js`++${emitter.module.once("serial", () => emitter.module.real())}`]
      : (plan.kind === "key" ? plan.of : []).map((field) => emitter.read({ table: ref.table, field }, "x"));
    return block(
      "",
      js`let key = ${emitter.find(keys, values)};`,
      when("key === 0", assign("key", this.allocate(keys)), this.insertTuple(keys, "key")),
      this.holdKey(ref),
    );
  }

  private holdKey(ref: FieldRef): Code {
    const counts = this.referenceCounts(targetOf(this.emitter.plan, ref));
    return [js`${counts}[key]++;`, assign(this.emitter.read(ref, "x"), "key"), this.link(ref)];
  }

  /** A key that no part has is forgotten at the end of `settle`, so that memory stays flat. */
  private releaseKey(ref: FieldRef): Code {
    const { emitter } = this;
    const keys = targetOf(emitter.plan, ref);
    const [counts, unused, key] = [this.referenceCounts(keys), js`${emitter.table(keys)}.held`, emitter.read(ref, "x")];
    emitter.module.once(`forget ${keys}`, () => {
      const forget = when(js`${counts}[key] === 0 && ${emitter.alive(keys, "key")}`, this.removeTuple(keys, "key"));
      this.triggers.cleanup.push(block(js`while (${unused}.size !== 0)`, js`const key = ${unused}.pop();`, forget));
    });
    return js`if (--${counts}[${key}] === 0) ${unused}.push(${key});`;
  }
}
