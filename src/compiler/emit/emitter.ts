// What all the code of one program is written against: its unit, its plan, and the names of what is stored.
import type { Type, Value } from "../../algebra/csets/schema.ts";
import { Fault } from "../../model/errors.ts";
import type { Atom, Variable } from "../../model/model.ts";
import type { Codes } from "../../runtime/store.ts";
import { narrow, packRows } from "../../runtime/structures/constants.ts";
import { Groups } from "../../runtime/structures/groups.ts";
import { Tuples } from "../../runtime/structures/tuples.ts";
import type { Subject } from "../plan/matching/watchers.ts";
import type { Planner } from "../plan/planner.ts";
import { denseTables } from "../plan/storage/dense.ts";
import type { FieldRef, Layout } from "../plan/storage/layout.ts";
import { block, type Code, numeral, when } from "./js/code.ts";
import { Unit } from "./js/unit.ts";
import { totalOf } from "./storage/holders.ts";
import { spanOf } from "./storage/rows.ts";

/** Where a fault arose. The host is given the birth numbers of `atoms` with it. */
export interface Site extends Subject {
  readonly atoms: readonly Atom[];
}

/** What a program reports to its host beyond the counts of its firings. Neither changes a trajectory. */
export interface Instruments {
  /** Each firing and rejection, with its parts. */
  readonly log?: boolean;
  /** The parts that it looks at. */
  readonly profile?: boolean;
}

export const nameOf = ({ id }: Pick<Variable, "id">): string => (id < 0 ? `w${-id}` : `v${id}`);

export class Emitter {
  readonly planner: Planner;
  readonly layout: Layout;
  readonly unit: Unit;
  readonly codes: Codes;
  readonly logs: boolean;
  /** When profiling, a statement that counts one part looked at. */
  readonly look: Code;
  /** A statement that counts parts which are looked at again together, since something that they share has changed. */
  readonly recheck: (subject: Subject, count: string) => Code;
  readonly now: string;
  readonly elapsed: string;
  /** The tables that are kept with no gaps among their slots. */
  readonly dense: ReadonlySet<number>;
  /** Counts the code written so far that can throw. */
  risks = 0;

  constructor(
    planner: Planner,
    codes: Codes,
    { log = false, profile = false }: Instruments,
    recheck: Emitter["recheck"],
  ) {
    this.planner = planner;
    this.layout = planner.layout;
    this.unit = new Unit((table) => this.layout.tables[table].grows);
    this.codes = codes;
    this.recheck = recheck;
    this.dense = denseTables(planner);
    this.logs = log;
    this.look = profile && "H.looks++;";
    this.now = this.unit.real();
    this.elapsed = this.unit.real();
  }

  literal(type: Type, value: Value): string {
    return numeral(this.codes.encode(type, value));
  }

  /** Notes that this code may throw a Fault. */
  mayThrow(code: string): string {
    this.risks++;
    return code;
  }

  /** A call that may throw a Fault. */
  risky(callee: unknown, ...args: string[]): string {
    return this.mayThrow(`${this.unit.constant(callee)}(${args.join(", ")})`);
  }

  /** A statement that throws. Each `{}` of the message is filled with one of `values`. */
  fault(message: string, ...values: string[]): string {
    const make = (...found: unknown[]) => new Fault(message.replace(/\{\}/g, () => String(found.shift())));
    return `throw ${this.risky(make, ...values)};`;
  }

  /** Has any fault in `body` name its subject and the parts of `atoms`. */
  guard(subject: Subject, atoms: readonly Atom[], body: () => Code): Code {
    const before = this.risks;
    const code = body();
    if (this.risks === before) return code;
    const site: Site = { ...subject, atoms };
    const rethrow = `throw H.locate(error, ${this.unit.constant(site)}, ${this.birthsOf(atoms)});`;
    return [block("try", code), block("catch (error)", rethrow)];
  }

  table(table: number): string {
    return this.unit.once(`table ${table}`, () => this.unit.bind("table", `M.tables[${table}]`));
  }

  births(table: number): string {
    return this.unit.once(`births ${table}`, () => this.unit.bind("births", `M.tables[${table}].births`, table));
  }

  birthsOf(atoms: readonly Atom[]): string {
    return `[${atoms.map((atom) => `${this.births(atom.object)}[${nameOf(atom)}]`).join(", ")}]`;
  }

  alive(table: number, slot: string): string {
    return this.layout.tables[table].mortal ? `${this.births(table)}[${slot}] !== 0` : "true";
  }

  eachSlot(table: number, slot: string, body: Code): Code {
    const top = this.unit.fresh("top");
    return block(`for (let ${slot} = 1, ${top} = ${this.table(table)}.top; ${slot} <= ${top}; ${slot}++)`, body);
  }

  eachPart(table: number, slot: string, body: Code): Code {
    return this.eachSlot(table, slot, when(this.alive(table, slot), body));
  }

  /** The array behind a stored field, a key or an owner. */
  column(ref: FieldRef): string {
    const { table, field } = ref;
    const { unit, layout } = this;
    const { kind, type } = layout.plan(ref);
    if (kind === "owner") {
      layout.nameOwner(ref);
      return this.owners(ref);
    }
    return unit.once(`column ${table} ${field}`, () => {
      if (kind !== "stored") return unit.column(kind, table, Int32Array);
      if (type.kind !== "int" || layout.varies(ref) || layout.tables[table].grows || this.dense.has(table)) {
        return unit.bind("field", `M.tables[${table}].columns[${field}]`, table);
      }
      return unit.bind("field", `${unit.constant(narrow)}(M.tables[${table}], ${field})`);
    });
  }

  /** What is kept of a part's owner: 0 if it has none. */
  owned(ref: FieldRef, part: string): string {
    return `${this.owners(ref)}[${part}]`;
  }

  private owners(ref: FieldRef): string {
    const column = () => this.unit.column("owner", ref.table, this.layout.namesOwner(ref) ? Int32Array : Uint8Array);
    return this.unit.once(`owners ${ref.table} ${ref.field}`, column);
  }

  /** A number that is 0 just if no part points here, for an owner or sources. */
  pointedAt(inverse: FieldRef, part: string): string {
    return this.layout.plan(inverse).kind === "owner" ? this.owned(inverse, part) : this.read(inverse, part);
  }

  /** The inverse index behind a field of sources. It is packed if nothing can change it. */
  sources(ref: FieldRef): { groups: string } | { rows: string; start: string; items: string } {
    return this.unit.once(`sources ${ref.table} ${ref.field}`, () => {
      const link = this.layout.reverse(ref);
      if (!this.isPacked(ref)) {
        return { groups: this.unit.structure("sources", () => new Groups(), link.table, ref.table) };
      }
      const rows = this.unit.bind(
        "rows",
        `${this.unit.constant(packRows)}(M.tables[${link.table}], ${link.field}, M.tables[${ref.table}])`,
      );
      return { rows, start: this.unit.bind("start", `${rows}.start`), items: this.unit.bind("items", `${rows}.items`) };
    });
  }

  isPacked(ref: FieldRef): boolean {
    const { layout } = this;
    return (
      layout.plan(ref).kind === "sources" &&
      !layout.varies(ref) &&
      !layout.tables[ref.table].grows &&
      layout.plan(layout.reverse(ref)).kind === "stored"
    );
  }

  tuples(table: number): string {
    const { arity } = this.layout.tables[table];
    return this.unit.once(`tuples ${table}`, () => this.unit.structure("tuples", () => new Tuples(arity), table));
  }

  /** An expression for the slot of this tuple, or 0. The tuple stays in the probe. */
  find(table: number, values: readonly string[]): string {
    const parameters = values.map((_, i) => `x${i}`);
    const tuples = this.tuples(table);
    const body = () => [parameters.map((x, i) => `${tuples}.probe[${i}] = ${x};`), `return ${tuples}.find();`];
    return `${this.unit.shared(`find${table}`, parameters, body)}(${values.join(", ")})`;
  }

  /** A field's value as a number. */
  read(ref: FieldRef, part: string): string {
    const plan = this.layout.plan(ref);
    if (plan.kind === "total") return totalOf(this, plan.view, part);
    if (plan.kind !== "sources") return `${this.column(ref)}[${part}]`;
    const index = this.sources(ref);
    if ("groups" in index) return spanOf(this, ref, part).size;
    const size = () => `return ${spanOf(this, ref, "x").size};`;
    return `${this.unit.shared(`size${ref.table}_${ref.field}`, ["x"], size)}(${part})`;
  }
}
