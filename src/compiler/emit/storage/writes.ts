// Changes to the store. Each keeps the indexes right at once; watchers hear of it later, through triggers.

import { linksInto, type Value } from "../../../algebra/csets/schema.ts";
import { IntList } from "../../../runtime/structures/arrays.ts";
import type { FieldRef } from "../../plan/storage/layout.ts";
import type { Emitter } from "../emitter.ts";
import { around, block, type Code, dispatch, when } from "../js/code.ts";
import { type Drawn, EagerViews } from "../matching/eager.ts";
import type { Known, Triggers } from "../matching/triggers.ts";
import { Gaps } from "./gaps.ts";
import { spanOf } from "./rows.ts";

export class Writes {
  readonly g: Emitter;
  readonly triggers: Triggers;
  readonly gaps: Gaps;
  private readonly eager: EagerViews;

  constructor(g: Emitter, triggers: Triggers) {
    this.g = g;
    this.triggers = triggers;
    this.eager = new EagerViews(g);
    this.gaps = new Gaps(g, this.eager);
  }

  /** An expression for an empty slot. It may replace the table's arrays. */
  allocate(table: number): string {
    const { g } = this;
    const t = g.table(table);
    const { limit } = g.layout.tables[table];
    g.risks++;
    const body = () => [
      `if (${t}.free.size !== 0) return ${t}.free.pop();`,
      block(`if (${t}.top + 1 === ${t}.capacity || ${t}.size >= ${limit})`, g.unit.reserve(table, "1")),
      `return ++${t}.top;`,
    ];
    return `${g.unit.shared(`allocate${table}`, [], body)}()`;
  }

  /** Makes a part in an allocated slot. */
  create(table: number, part: string, values: readonly string[], drawn?: Drawn): string {
    const { g, eager } = this;
    for (const [field, value] of values.entries()) this.mayChangeOwner({ table, field }, value, 0, drawn);
    const parameters = values.map((_, field) => `a${field}`);
    const name = g.unit.shared(`create${table}`, ["x", ...parameters], () => [
      parameters.map((value, field) => `${g.column({ table, field })}[x] = ${value};`),
      this.index(table, "x", true, parameters),
      `${g.births(table)}[x] = ++S.born;`,
      `${g.table(table)}.size++;`,
      eager.whole("enter", table, "x"),
    ]);
    return `${name}(${[part, ...values].join(", ")});`;
  }

  set(ref: FieldRef, part: string, value: string, known: Known = {}, drawn?: Drawn): Code {
    const { g, eager } = this;
    const { table, field } = ref;
    const keys = this.keysOf(table).filter(({ of }) => of.includes(field));
    if (keys.length === 0 && !g.layout.inverse(ref) && !eager.reads(ref))
      return `${g.column(ref)}[${part}] = ${value};`;
    const [old, now] = [known.old, known.now].map((each) =>
      each === undefined ? each : g.codes.encode(g.layout.plan(ref).type, each),
    );
    eager.mayLeaveField(ref, part, old, now, drawn);
    this.mayChangeOwner(ref, "", 1);
    this.mayChangeOwner(ref, value, 0, drawn);
    const rekey = ({ ref: key }: { ref: FieldRef }) =>
      block(
        "",
        `const old = ${g.read(key, "x")};`,
        this.unlink(key, "x"),
        this.enkey(key, "x"),
        this.noteWritten(key, "x", "old"),
      );
    const variant = [old, now].map((code) =>
      code === undefined ? "" : g.unit.once(`code ${code}`, () => g.unit.fresh("")),
    );
    const name = g.unit.shared(`set${table}_${field}_${variant.join("to")}`, ["x", "value"], () => [
      // No trigger follows a write that changes nothing, so no watcher may see it half done.
      (old === undefined || now === undefined || old === now) &&
        block(`if (${g.read(ref, "x")} === value)`, `${g.column(ref)}[x] = value;`, "return;"),
      this.unlink(ref, "x"),
      eager.field("leave", ref, "x", g.read(ref, "x"), old, now),
      `${g.column(ref)}[x] = value;`,
      eager.field("enter", ref, "x", "value", now),
      this.link(ref, "x", true, "value"),
      keys.map(rekey),
    ]);
    return `${name}(${part}, ${value});`;
  }

  /** Its fields stay readable until the slot is used again, which with `hold` is not before `release`. */
  remove(table: number, part: string, hold: boolean): Code {
    return [this.erase(table, part), this.gaps.open(table, part, hold)];
  }

  /** Takes a part out of the state, and leaves its slot to the caller. */
  erase(table: number, part: string, facts?: ReadonlyMap<number, Value>, drawn?: Drawn): Code {
    const { g, eager } = this;
    const refs = [...g.layout.tables[table].fields.keys()].map((field) => ({ table, field }));
    eager.mayLeaveTable(table, part, facts, drawn);
    for (const ref of refs) this.mayChangeOwner(ref, "", 1);
    const name = g.unit.shared(`remove${table}`, ["x"], () => [
      `${g.births(table)}[x] = 0;`,
      `${g.table(table)}.size--;`,
      eager.whole("leave", table, "x"),
      refs.map((ref) => this.unlink(ref, "x")),
    ]);
    return `${name}(${part});`;
  }

  /** Frees the slots that were held. */
  releaseAll(): Code {
    const { g } = this;
    return g.layout.tables.map(
      ({ kind, mortal }, table) => mortal && kind === "object" && `${g.table(table)}.release();`,
    );
  }

  /** Deletes all that points at a deleted part, and all that points at those. */
  cascade(table: number, part: string, hold: boolean): Code {
    const { g } = this;
    const { layout, unit } = g;
    if (linksInto(layout.model.schema, table).length === 0) return [];
    const name = unit.shared(hold ? "cascadeHeld" : "cascade", ["table", "x"], () => {
      const gone = unit.structure("gone", () => new IntList());
      const sweep = (target: number) =>
        linksInto(layout.model.schema, target).map(({ object, field }) => {
          const inverse = layout.reverse({ table: object, field });
          const first = () => {
            const span = spanOf(g, inverse, "x");
            return span.at(span.first);
          };
          return block(
            `while (${g.read(inverse, "x")} !== 0)`,
            `const y = ${layout.plan(inverse).kind === "owner" ? g.read(inverse, "x") : first()};`,
            this.remove(object, "y", hold),
            this.noteExistence(object, "y", false),
            layout.changes.cascading.has(object) && `${gone}.push(${object}); ${gone}.push(y);`,
          );
        });
      const cases = [...layout.changes.cascading].map((target) => [target, sweep(target)] as const);
      return block(
        "for (;;)",
        dispatch("table", cases),
        `if (${gone}.size === 0) return;`,
        `x = ${gone}.pop();`,
        `table = ${gone}.pop();`,
      );
    });
    return `${name}(${table}, ${part});`;
  }

  noteWritten(ref: FieldRef, part: string, old: string): Code {
    const whole = this.g.layout.plan(ref).type.kind === "part" ? "(old | 0)" : "old";
    return this.triggers.note(`field ${ref.table} ${ref.field}`, part, old, () =>
      this.triggers.written(ref, "x", whole),
    );
  }

  noteVar(index: number, old: string): Code {
    return this.triggers.note(`var ${index}`, "0", old, () => this.varWritten(index, "old"));
  }

  varWritten(index: number, old: string): Code {
    return around(`if (V[${index}] !== ${old})`, this.triggers.changedGlobal(index));
  }

  noteExistence(table: number, part: string, born: boolean): Code {
    return this.triggers.note(`${born} ${table}`, part, "0", () => this.triggers.existence(table, "x", born));
  }

  /** Statements that index the parts which are there when the program starts. */
  indexAll(): Code {
    const { g } = this;
    const each = (verb: string, code: (table: number) => Code) =>
      g.layout.tables.map(({ kind }, table) => {
        const body = kind === "object" && around("", code(table));
        return body && `${g.unit.define(`${verb}All${table}`, [], g.eachPart(table, "x", body))}();`;
      });
    return [
      g.layout.tables.map(
        ({ kind }, table) =>
          kind === "unit" && [`${g.table(table)}.size = ${g.table(table)}.top = 1;`, `${g.births(table)}[1] = 0.5;`],
      ),
      each("index", (table) => this.index(table, "x", false)),
      each("enter", (table) => this.eager.whole("enter", table, "x")),
    ];
  }

  private keysOf(table: number) {
    return this.g.layout.tables[table].fields.flatMap((plan, field) =>
      plan.kind === "key" ? [{ ref: { table, field }, of: plan.of }] : [],
    );
  }

  private index(table: number, part: string, running: boolean, values: readonly string[] = []): Code {
    return this.g.layout.tables[table].fields.map(({ kind }, field) =>
      kind === "key" ? this.enkey({ table, field }, part) : this.link({ table, field }, part, running, values[field]),
    );
  }

  private ownerOf(link: FieldRef): FieldRef | undefined {
    const inverse = this.g.layout.inverse(link);
    return inverse && this.g.layout.plan(inverse).kind === "owner" ? inverse : undefined;
  }

  /** Whether, within a step, the part that takes a target may get there before the last one has left. */
  private isHandedOver({ table, field }: FieldRef): boolean {
    return this.g.layout.changes.handedOver.has(`${table} ${field}`);
  }

  private mayChangeOwner(link: FieldRef, target: string, had: 0 | 1, drawn?: Drawn): void {
    const owner = this.ownerOf(link);
    if (owner) this.eager.mayLeaveField(owner, target, had, 1 - had, drawn);
  }

  /** Gives `target` an owner, where it had none, or the other way round. One that is gone or yet to be is in no view. */
  private changeOwner(owner: FieldRef, value: string, had: 0 | 1): Code {
    const { g, eager } = this;
    const lives = g.layout.turnsOver(owner.table) ? `${g.births(owner.table)}[target] !== 0` : "true";
    return [
      when(lives, eager.field("leave", owner, "target", "", had)),
      `${g.owned(owner, "target")} = ${value};`,
      when(lives, eager.field("enter", owner, "target", "", 1 - had)),
    ];
  }

  /** Unless `running`, no view has been filled yet. */
  private link(ref: FieldRef, part: string, running = false, value?: string): Code {
    const { g } = this;
    const inverse = g.layout.inverse(ref);
    if (!inverse) return [];
    const target = value ?? g.read(ref, part);
    if (!this.ownerOf(ref)) {
      const index = g.sources(inverse);
      return "groups" in index && `${index.groups}.add(${target}, ${part});`;
    }
    const owner = g.owned(inverse, "target");
    const name = g.layout.namesOwner(inverse) ? part : "1";
    const takesOver = `${owner} = ${name};`;
    let takes = running && this.eager.reads(inverse) ? this.changeOwner(inverse, name, 0) : takesOver;
    if (takes !== takesOver && this.isHandedOver(ref))
      takes = [`if (${owner} !== 0) ${takesOver}`, block("else", takes)];
    // A builder may leave a link open for a while, and no part owns nothing.
    return block("", `const target = ${target};`, block("if (target !== 0)", takes));
  }

  private unlink(ref: FieldRef, part: string): Code {
    const { g } = this;
    const inverse = g.layout.inverse(ref);
    const release = g.layout.plan(ref).kind === "key" && this.releaseKey(g.layout.target(ref), g.read(ref, part));
    if (!inverse) return release;
    const target = g.read(ref, part);
    if (this.ownerOf(ref)) {
      return block(
        "",
        `const target = ${target};`,
        block(
          `if (${this.isHandedOver(ref) ? `${g.read(inverse, "target")} === ${part}` : "target !== 0"})`,
          this.changeOwner(inverse, "0", 1),
        ),
      );
    }
    const index = g.sources(inverse);
    return ["groups" in index && `${index.groups}.remove(${target}, ${part});`, release];
  }

  private uses(keys: number): string {
    return this.g.unit.once(`uses ${keys}`, () => this.g.unit.column("uses", keys, Int32Array));
  }

  /** Points a key link at the part for its fields' values, which is made if need be. */
  private enkey(ref: FieldRef, part: string): Code {
    const { g } = this;
    const keys = g.layout.target(ref);
    const [{ of }] = this.keysOf(ref.table).filter((key) => key.ref.field === ref.field);
    const values = of.map((field) => g.read({ table: ref.table, field }, part));
    return block(
      "",
      `let key = ${g.find(keys, values)};`,
      block("if (key === 0)", `key = ${this.allocate(keys)};`, this.insertTuple(keys, "key")),
      `${this.uses(keys)}[key]++;`,
      `${g.column(ref)}[${part}] = key;`,
      this.link(ref, part),
    );
  }

  /** A key that no part has is forgotten once the step is whole, so that memory stays flat. */
  private releaseKey(keys: number, key: string): Code {
    const { g } = this;
    const uses = this.uses(keys);
    const unused = `${g.table(keys)}.held`;
    g.unit.once(`forget ${keys}`, () =>
      this.triggers.tidying.push(
        block(
          `while (${unused}.size !== 0)`,
          `const key = ${unused}.pop();`,
          block(`if (${uses}[key] === 0 && ${g.alive(keys, "key")})`, this.removeTuple(keys, "key")),
        ),
      ),
    );
    return `if (--${uses}[${key}] === 0) ${unused}.push(${key});`;
  }

  /** Gives a slot the tuple that was last looked for. */
  insertTuple(table: number, slot: string): Code {
    const { g } = this;
    return [`${g.tuples(table)}.insert(${slot});`, `${g.births(table)}[${slot}] = 1;`, `${g.table(table)}.size++;`];
  }

  removeTuple(table: number, slot: string): Code {
    const { g } = this;
    const t = g.table(table);
    return [
      `${g.tuples(table)}.remove(${slot});`,
      `${g.births(table)}[${slot}] = 0;`,
      `${t}.size--;`,
      `${t}.free.push(${slot});`,
    ];
  }
}
