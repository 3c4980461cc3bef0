// What all the code of one program is written against: its plan, its module, and the names of what is stored.
import type { Type, Value } from "../../algebra/csets/schema.ts";
import { Fault } from "../../model/errors.ts";
import type { Atom, Series, Variable } from "../../model/model.ts";
import { seriesKey } from "../../model/values/curve.ts";
import type { Codes } from "../../runtime/store.ts";
import { narrow, packRows } from "../../runtime/structures/constants.ts";
import { Groups } from "../../runtime/structures/groups.ts";
import { Tuples } from "../../runtime/structures/tuples.ts";
import type { MaterializedView, Subject } from "../plan/matching/watchers.ts";
import type { ProgramPlan } from "../plan/plan.ts";
import { backOf, type FieldRef, fieldAt, isPacked } from "../plan/storage/storage.ts";
import type { FaultSite } from "../program.ts";
import { type Count, countWork, LONG_LOOP, placeOf, siteOf, type WorkCause } from "../tally.ts";
import { assign, block, type Code, call, type Js, js, type Name, named, run, when } from "./js/code.ts";
import { Module } from "./js/module.ts";

export const nameOf = ({ id }: Pick<Variable, "id">): Name => named(id < 0 ? "w" : "v", Math.abs(id));

export const tallied = (rule: number, count: Count): Js => js`T[${placeOf(rule, count)}]`;

/** Code for the parts that point at one: how many there are, and once `names` are declared, the one at a place from 0. */
export interface Preimage {
  readonly names: readonly Js[];
  readonly size: Js;
  at(place: Js): Js;
}

export class Emitter<Plan extends ProgramPlan = ProgramPlan> {
  readonly plan: Plan;
  readonly module: Module;
  readonly codes: Codes;
  readonly logs: boolean;
  /** When profiling, a statement that counts one part visited. */
  readonly visit: Code;
  readonly now: Js;
  readonly elapsed: Js;
  /** 1 during `sweep`. */
  private readonly sweeping: Js;

  constructor(plan: Plan, codes: Codes) {
    this.plan = plan;
    this.module = new Module((table) => plan.tables[table].grows);
    this.codes = codes;
    this.logs = plan.options.log === true;
    this.visit = plan.options.profile && "H.looks++;";
    this.now = this.module.real();
    this.elapsed = this.module.real();
    this.sweeping = this.module.int();
  }

  view(id: number): MaterializedView {
    return this.plan.watchers[id] as MaterializedView;
  }

  encode(ref: FieldRef | Type, value: Value): number {
    return this.codes.encode("kind" in ref ? ref : fieldAt(this.plan, ref).type, value);
  }

  /** A statement that throws. Each `{}` of the message is filled with one of `values`. */
  fault(message: string, ...values: Js[]): Js {
    const make = (...found: unknown[]) => new Fault(message.replace(/\{\}/g, () => String(found.shift())));
    return js`throw ${this.module.call(make, ...values)};`;
  }

  /** Has any fault in `body` name its subject and the parts of `atoms`. */
  guard(subject: Subject, atoms: readonly Atom[], ...body: Code[]): Code {
    const site: FaultSite = {
      ...subject,
      atoms: atoms.filter(({ object }) => this.plan.tables[object].kind === "object"),
    };
    const rethrow = js`throw H.locate(error, ${this.module.constant(site)}, ${this.birthsOf(site.atoms)});`;
    return [block("try", body), block("catch (error)", rethrow)];
  }

  /** A statement that counts parts of a table as looked at for a rule. */
  countWork(rule: number | undefined, cause: WorkCause, table: number, parts: Js): Code {
    if (rule === undefined) return undefined;
    const body = () =>
      js`if (${this.sweeping} === 0) ${this.module.call(countWork, "T", "M.tables", "rule", "site", "parts")};`;
    return run(
      this.module.shared(named("countWork"), ["rule", "site", "parts"], body),
      rule,
      siteOf(cause, table),
      parts,
    );
  }

  /** The same for a loop of this length, if it is long. */
  countLoop(rule: number | undefined, cause: WorkCause, table: number, length: Js): Code {
    return when(js`${length} > ${LONG_LOOP}`, this.countWork(rule, cause, table, length));
  }

  /** For each step of a loop whose length is not known in advance, such as one that may stop early. */
  countEach(rule: number | undefined, cause: WorkCause, table: number, counter: Js): Code {
    return when(js`(++${counter} & ${LONG_LOOP - 1}) === 0`, this.countWork(rule, cause, table, LONG_LOOP));
  }

  /** Statements that count parts which are rechecked together, since something that they share has changed. */
  countRechecks({ rule }: Subject, table: number, count: Js): Code {
    return (
      rule !== undefined && [
        js`${tallied(rule, "rechecks")} += ${count};`,
        this.countLoop(rule, "recheck", table, count),
      ]
    );
  }

  /** For what may rightly touch every part, as a block may. The work that it causes is not counted against any rule. */
  sweep(...body: Code[]): Code {
    return [assign(this.sweeping, 1), body, assign(this.sweeping, 0)];
  }

  table(table: number): Name {
    return this.module.once(`table ${table}`, () => this.module.bind("table", js`M.tables[${table}]`));
  }

  births(table: number): Name {
    return this.module.once(`births ${table}`, () => this.module.bind("births", js`M.tables[${table}].births`, table));
  }

  birth(table: number, slot: Js): Js {
    return js`${this.births(table)}[${slot}]`;
  }

  birthsOf(atoms: readonly Atom[]): Js {
    return js`[${atoms.map((atom) => this.birth(atom.object, nameOf(atom)))}]`;
  }

  alive(table: number, slot: Js): Js {
    return this.plan.tables[table].mortal ? js`${this.birth(table, slot)} !== 0` : "true";
  }

  eachSlot(table: number, slot: Js, body: Code): Code {
    const top = this.module.fresh("top");
    return block(js`for (let ${slot} = 1, ${top} = ${this.table(table)}.top; ${slot} <= ${top}; ${slot}++)`, body);
  }

  eachPart(table: number, slot: Js, body: Code): Code {
    return this.eachSlot(table, slot, when(this.alive(table, slot), body));
  }

  /** The array behind a stored field, a key or a unique inverse. */
  column({ table, field }: FieldRef): Name {
    const { module } = this;
    const { grows, dense, fields } = this.plan.tables[table];
    const plan = fields[field];
    return module.once(`column ${table} ${field}`, () => {
      if (plan.kind === "unique inverse")
        return module.column("inverse", table, plan.identified ? Int32Array : Uint8Array);
      if (plan.kind !== "stored") return module.column("key", table, Int32Array);
      if (plan.type.kind !== "int" || plan.varies || grows || dense)
        return module.bind("field", js`M.tables[${table}].columns[${field}]`, table);
      return module.derive("field", module.call(narrow, js`M.tables[${table}]`, field));
    });
  }

  /** The structure behind a preimage that can change. */
  groups(ref: FieldRef): Name {
    const make = () => this.module.structure("preimage", () => new Groups(), backOf(this.plan, ref).table, ref.table);
    return this.module.once(`preimage ${ref.table} ${ref.field}`, make);
  }

  /** With `far`, a preimage that never changes gives not its parts but where that link of each leads. */
  preimage(ref: FieldRef, part: Js, far?: number): Preimage {
    const { module } = this;
    const first = module.fresh("first");
    if (!isPacked(this.plan, ref)) {
      const [groups, members] = [this.groups(ref), module.fresh("members")];
      // If a table grows meanwhile, the groups move to another array, and this one stays as it is.
      return {
        names: [js`${members} = ${groups}.items`, js`${first} = ${groups}.start(${part})`],
        size: js`${groups}.size(${part})`,
        at: (place) => js`${members}[${first} + ${place}]`,
      };
    }
    const [rowOf, rows, stride] = module.once(`packed ${ref.table} ${ref.field} ${far}`, () => {
      const { table, field } = backOf(this.plan, ref);
      const link = [js`M.tables[${table}]`, field, js`M.tables[${ref.table}]`, far ?? "undefined"];
      const packed = module.derive("packed", module.call(packRows, ...link));
      return ["rowOf", "rows", "stride"].map((array) => module.bind(array, js`${packed}.${array}`));
    });
    const base = module.fresh("base");
    return {
      names: [
        js`${first} = ${rowOf}[${part}] + 1`,
        js`${base} = ${far === undefined ? js`${stride}[0] * ` : ""}${part}`,
      ],
      size: js`${rows}[${rowOf}[${part}]]`,
      at: (place) => js`(${base} + ${rows}[${first} + ${place}])`,
    };
  }

  tuples(table: number): Name {
    const { arity } = this.plan.tables[table];
    return this.module.once(`tuples ${table}`, () => this.module.structure("tuples", () => new Tuples(arity), table));
  }

  /** An expression for the slot of this tuple, or 0. The tuple stays in the probe. */
  find(table: number, values: readonly Js[]): Js {
    const parameters = values.map((_, i) => `x${i}`);
    const tuples = this.tuples(table);
    const body = () => [parameters.map((x, i) => js`${tuples}.probe[${i}] = ${x};`), js`return ${tuples}.find();`];
    return call(this.module.shared(named("find", table), parameters, body), ...values);
  }

  curve(series: Series): Name {
    const key = seriesKey(series);
    return this.module.once(key, () => this.module.bind("curve", js`H.curves.get(${this.module.constant(key)})`));
  }

  /** A field, other than a view's total, as a number. An inverse is 0 just if no part points here. */
  read(ref: FieldRef, part: Js): Js {
    return fieldAt(this.plan, ref).kind === "preimage"
      ? this.preimage(ref, part).size
      : js`${this.column(ref)}[${part}]`;
  }

  /** As `read`, for a field that is followed to the part that it leads to. */
  follow(ref: FieldRef, part: Js): Js {
    const plan = fieldAt(this.plan, ref);
    if (plan.kind === "unique inverse" && !plan.identified)
      throw new TypeError("the plan keeps only a flag of this inverse");
    return this.read(ref, part);
  }
}
