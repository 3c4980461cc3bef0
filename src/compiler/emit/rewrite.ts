// What a firing or a `set` does. All of it is worked out on the state before, and only then committed.
import type { Value } from "../../algebra/csets/schema.ts";
import { quantityOf } from "../../model/effects.ts";
import { atomRef } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import { exactInt } from "../../model/operators.ts";
import { representative } from "../../model/varying.ts";
import { RealList } from "../../runtime/structures/arrays.ts";
import type { Claim, NewLink, RewritePlan } from "../plan/rewrite.ts";
import { backOf, type FieldRef, fieldAt, refOf } from "../plan/storage/storage.ts";
import { readsAny } from "../plan/terms.ts";
import { type Emitter, nameOf } from "./emitter.ts";
import type { Expressions } from "./expressions.ts";
import {
  and,
  around,
  assign,
  block,
  type Code,
  define,
  isName,
  type Js,
  js,
  type Name,
  textOf,
  when,
} from "./js/code.ts";
import { presentValue, writeValue } from "./storage/flowing.ts";
import type { Writes } from "./storage/writes.ts";

/** A value that has been worked out: a literal, or a local. */
interface Operand {
  readonly code: Js;
  readonly constant?: Value;
  /** Whether it may stand for a part that is yet to be made, as minus one less its place among the creations. */
  readonly mayBeNew?: boolean;
}

const hasRepeats = (items: number[]) => new Set(items).size < items.length;

/** Holds the fields of the parts that `N of` is about to make. */
export const batchOf = ({ module }: Emitter): Js =>
  module.once("batch", () => module.structure("batch", () => new RealList()));

export function uniqueFault(emitter: Emitter, { table, field }: FieldRef): Code {
  const { name, fields } = emitter.plan.schema.objects[table];
  return emitter.fault(
    `two parts of ${name} would point at one target through the unique link "${fields[field].name}"`,
  );
}

export function defineCount(scope: Expressions, name: Js, count: Expr): Code {
  return [
    define(name, scope.value(count)),
    when(js`${name} < 0`, scope.emitter.fault('"{} of" is a negative number of parts', name)),
  ];
}

export class RewriteCode {
  /** Declares `locals`, and fails on two writes that cannot both hold. */
  readonly evaluate: Code[] = [];
  /** What a round must keep between working a firing out and committing it. */
  readonly locals = new Map<string, { readonly name: Name; readonly isInteger: boolean }>();
  private readonly emitter: Emitter;
  private readonly store: Writes;
  private readonly plan: RewritePlan;
  private readonly writes: { readonly part: Js; readonly value: Operand }[];
  /** For `N of`, `many` says how many, and where their values start in the batch. */
  private readonly creations: { readonly values: readonly Operand[]; readonly many?: { count: Js; first: Js } }[];

  constructor(store: Writes, scope: Expressions, plan: RewritePlan) {
    const { emitter } = store;
    const { module } = emitter;
    const { evaluate } = this;
    this.emitter = emitter;
    this.store = store;
    this.plan = plan;
    const unborn = new Set(plan.creations.map(({ atom }) => atom.id));
    const mayBeNew = (expr: Expr) => expr.type.kind === "part" && readsAny(expr, unborn);
    for (const { variable, value } of plan.lets) if (mayBeNew(value)) unborn.add(variable.id);
    evaluate.push(
      plan.creations.map(({ atom }, i) => atom.name !== "" && define(nameOf(atom), -1 - i)),
      scope.defineAll(plan.lets),
    );
    const keep = (name: Name, isInteger = true) => this.locals.set(textOf(name), { name, isInteger });
    const operand = (expr: Expr): Operand => {
      const code = scope.number(expr);
      if (expr.kind === "constant") return { code, constant: representative(expr) };
      const name = isName(code) ? code : module.fresh("value");
      if (name !== code) evaluate.push(define(name, code));
      keep(name, expr.type.kind !== "int" && expr.type.kind !== "real");
      return { code: name, mayBeNew: mayBeNew(expr) };
    };

    this.creations = plan.creations.map(({ count, atom: { object, fields } }) => {
      if (!count) return { values: fields.map(({ value }) => operand(value)) };
      const [size, first, batch] = [module.fresh("count"), module.fresh("first"), batchOf(emitter)];
      for (const name of [size, first]) keep(name);
      const pushes = fields.map(({ value }) => js`${batch}.push(${scope.number(value)});`);
      evaluate.push(
        defineCount(scope, size, count),
        module.reserve(object, size),
        js`const ${first} = ${batch}.size;`,
        around(js`for (let i = 0; i < ${size}; i++)`, pushes),
      );
      const values = fields.map(({ value }, field) => {
        const item = js`${batch}.items[${first} + i * ${fields.length} + ${field}]`;
        return { code: value.type.kind === "part" ? js`(${item} | 0)` : item, mayBeNew: mayBeNew(value) };
      });
      return { values, many: { count: size, first } };
    });
    this.writes = plan.writes.map(({ target, value }) => ({
      part: target.kind === "field" ? operand(target.of).code : 0,
      value: operand(value),
    }));
    for (const { atom } of plan.deletions) operand(atomRef(atom));
    for (const [i, { target, op }] of plan.writes.entries()) {
      for (const [k, earlier] of plan.writes.slice(0, i).entries()) {
        if (quantityOf(earlier.target) !== quantityOf(target) || (earlier.op !== "=" && op !== "=")) continue;
        const name =
          target.kind === "var"
            ? emitter.plan.vars[target.index]
            : emitter.plan.schema.objects[target.object].fields[target.field].name;
        evaluate.push(
          when(
            js`${this.writes[k].part} === ${this.writes[i].part}`,
            emitter.fault(`"${name}" is set twice at once, and only += and -= add up`),
          ),
        );
      }
    }
  }

  get usesBatch(): boolean {
    return this.creations.some(({ many }) => many);
  }

  /** Gives back the room that a rejected firing took in the batch. */
  get discard(): Code {
    const many = this.creations.find((creation) => creation.many)?.many;
    return many && js`${batchOf(this.emitter)}.size = ${many.first};`;
  }

  /** Runs `broken` if two parts would be left on one unique target. */
  checkUnique(broken: (link: FieldRef) => Code): Code {
    const { emitter, plan } = this;
    return plan.links.map(({ link }, i) => {
      const field = fieldAt(emitter.plan, link);
      const takers = plan.links.filter((other) => other.link === link);
      if (field.kind !== "stored" || !field.unique || takers[0] !== plan.links[i]) return [];
      const inverse = backOf(emitter.plan, link);
      const leaving = [
        ...this.deletedFrom(link.table),
        ...takers.flatMap(({ by, index }) => (by === "write" ? [this.writes[index].part] : [])),
      ];
      const isTaken = (target: Js) =>
        and([
          js`${target} > 0`,
          js`${emitter.read(inverse, target)} !== 0`,
          ...leaving.map((part) => js`${emitter.follow(inverse, target)} !== ${part}`),
        ]);
      const occupied = takers.map(
        (taker) => taker.mayBeTaken && this.eachTarget(taker, (target) => when(isTaken(target), broken(link))),
      );
      if (takers.length === 1 && (takers[0].by === "write" || !this.creations[takers[0].index].many)) return occupied;
      const gathered = takers.map((taker) => this.eachTarget(taker, (target) => js`taken.push(${target});`));
      return [
        occupied,
        block("", "const taken = [];", gathered, when(emitter.module.call(hasRepeats, "taken"), broken(link))),
      ];
    });
  }

  valueOf(write: number): Js {
    return this.writes[write].value.code;
  }

  /** Runs `body` with the slot of each existing part that is claimed, or 0 for a var. */
  eachClaimed({ on, index }: Claim, body: (slot: Js) => Code): Code {
    if (on === "link") return this.eachTarget(this.plan.links[index], (slot) => when(js`${slot} > 0`, body(slot)));
    return body(on === "write" ? this.writes[index].part : nameOf(this.plan.deletions[index].atom));
  }

  /**
   * The creations and writes. Their triggers are deferred, or else `inline` is given them to run after the deletions.
   * If `logged`, each new part's birth and the number of its creation are pushed on `born`. `recorded` gives the
   * value that a round has chosen for a write to a record.
   */
  commit({
    inline,
    logged = false,
    recorded,
  }: {
    inline?: Code[];
    logged?: boolean;
    recorded?: (write: number) => Js | undefined;
  }): Code {
    const { emitter, store, plan } = this;
    const { module } = emitter;
    const slots = this.creations.map(({ many }) => (many ? 0 : module.fresh("made")));
    const resolve = ({ code, mayBeNew }: Operand) =>
      mayBeNew
        ? js`(${slots.reduce((rest: Js, slot, i) => js`${code} === ${-1 - i} ? ${slot} : ${rest}`, code)})`
        : code;
    const allocations = plan.creations.map(
      ({ count, atom }, i) => !count && define(slots[i], store.allocate(atom.object)),
    );

    const creations = this.creations.map(({ values, many }, i) => {
      const table = plan.creations[i].atom.object;
      const make = (slot: Js) => [
        store.create(table, slot, values.map(resolve)),
        logged && js`born.push(S.born, ${i});`,
      ];
      if (many)
        return block(
          js`for (let i = 0; i < ${many.count}; i++)`,
          define("made", store.allocate(table)),
          make("made"),
          store.deferExistence(table, "made", true),
        );
      const known = new Map(
        values.flatMap(({ constant }, field) => (constant === undefined ? [] : [[field, constant] as const])),
      );
      inline?.push(store.triggers.existence(table, slots[i], true, known));
      return [make(slots[i]), !inline && store.deferExistence(table, slots[i], true)];
    });

    const writes = plan.writes.map(({ target, op, old: was }, i) => {
      const { part, value } = this.writes[i];
      const old = module.fresh("old");
      const sum = js`${old} ${op[0]} ${value.code}`;
      const now = op === "=" ? resolve(value) : target.type.kind === "int" ? module.call(exactInt, sum) : sum;
      if (target.kind === "var") {
        inline?.push(store.varWritten(target.index, old));
        return [
          define(old, presentValue(emitter, target.index, target.index)),
          writeValue(emitter, target.index, target.index, recorded?.(i) ?? now),
          !inline && store.deferVar(target.index, old),
        ];
      }
      const ref = refOf(target);
      const known = { old: was, now: op === "=" ? value.constant : undefined };
      inline?.push(store.triggers.written(ref, part, old, known));
      return [
        define(old, was === undefined || !inline ? presentValue(emitter, ref, part) : emitter.encode(ref, was)),
        when(this.survives(ref, part), store.set(ref, part, now, known), !inline && store.deferWritten(ref, part, old)),
      ];
    });
    return [allocations, creations, writes];
  }

  /** All of one firing on its own, with its triggers. */
  commitAlone(): Code {
    const { emitter, store, plan } = this;
    const inline: Code[] = [];
    const code = this.commit({ inline, logged: emitter.logs });
    const gone = plan.deletions.map(({ atom, known }) => {
      const table = atom.object;
      // Batches, cascades and writes to keys leave slots in the journal, and then a gap must wait for `settle`.
      const defers =
        this.usesBatch ||
        plan.cascades ||
        plan.writes.some(({ target }) => target.kind === "field" && target.object === table);
      return {
        table,
        part: nameOf(atom),
        known,
        closes: emitter.plan.tables[table].dense && this.deletedFrom(table).length === 1 && !defers,
      };
    });
    return [
      code,
      gone.map(({ table, part, closes }) => [store.erase(table, part), !closes && store.gaps.open(table, part, false)]),
      plan.cascades && gone.map(({ table, part }) => store.cascade(table, part, false)),
      this.usesBatch && assign(js`${batchOf(emitter)}.size`, 0),
      gone.map(({ table, part, known }) => store.triggers.existence(table, part, false, new Map(known))),
      inline,
      gone.map(({ table, part, closes }) => closes && store.gaps.close(table, part)),
    ];
  }

  private deletedFrom(table: number): Js[] {
    return this.plan.deletions.flatMap(({ atom }) => (atom.object === table ? [nameOf(atom)] : []));
  }

  /** A link of a part that this firing deletes is left alone, so that it takes no target. */
  private survives(ref: FieldRef, part: Js): Js {
    const going = fieldAt(this.emitter.plan, ref).type.kind === "part" ? this.deletedFrom(ref.table) : [];
    return and(going.map((other) => js`${other} !== ${part}`));
  }

  private eachTarget({ link, by, index }: NewLink, body: (target: Js) => Code): Code {
    if (by === "write") return when(this.survives(link, this.writes[index].part), body(this.writes[index].value.code));
    const { values, many } = this.creations[index];
    return many
      ? around(js`for (let i = 0; i < ${many.count}; i++)`, body(values[link.field].code))
      : body(values[link.field].code);
  }
}
