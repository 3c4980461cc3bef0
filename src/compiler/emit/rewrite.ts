// What a firing or a `set` does. All of it is worked out on the state before, and only then committed.
import type { Value } from "../../algebra/csets/schema.ts";
import { quantityOf } from "../../model/effects.ts";
import { atomRef } from "../../model/expressions.ts";
import { wrap } from "../../model/geometry.ts";
import type { Atom, Expr } from "../../model/model.ts";
import { exactInt } from "../../model/operators.ts";
import { representative } from "../../model/varying.ts";
import { RealList } from "../../runtime/structures/arrays.ts";
import type { Claim, NewLink, RewritePlan } from "../plan/rewrite.ts";
import { backOf, type FieldRef, fieldAt, refOf, targetOf } from "../plan/storage/storage.ts";
import { readsAny } from "../plan/terms.ts";
import { emitCopies } from "./copies.ts";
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
import { addMerge, mergeAll } from "./storage/merges.ts";
import type { Writes } from "./storage/writes.ts";

/** A value that has been worked out: a literal, or a local. */
interface Operand {
  readonly code: Js;
  readonly constant?: Value;
  /** Whether it may stand for a part that is yet to be made, as minus one less its place among the creations. */
  readonly mayBeNew?: boolean;
}

/** So many new targets of one unique link are compared in pairs. */
const FEW_TAKERS = 4;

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
  /** How many of the creations are not copies. */
  private readonly written: number;
  private readonly merges: Record<"from" | "into", Operand>[];
  private readonly writes: { readonly part: Js; readonly value: Operand; readonly length?: Js }[];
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
      plan.loops.map((loop) => scope.defineSums(loop)),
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

    const local = (code: Js): Operand => {
      const name = module.fresh("value");
      evaluate.push(define(name, code));
      keep(name);
      return { code: name, mayBeNew: true };
    };

    const { copies, cloned } = plan;
    const deleted = plan.deletions.map(({ atom }) => atom);
    const copying = copies && emitCopies(scope, copies, batchOf(emitter), { cloned, deleted });
    evaluate.push(copying?.run);
    this.written = copies?.shape.written ?? plan.creations.length;
    this.creations = plan.creations.map(({ count, atom: { object, fields } }, index) => {
      if (!count) {
        const clone = copies?.shape.clones.findIndex(({ creation }) => creation === index) ?? -1;
        const fieldValue = ({ field, value }: Atom["fields"][number]) =>
          copying && copies?.clones[clone]?.follows.includes(field)
            ? local(js`${copying.copier}.field(${clone}, ${field})`)
            : operand(value);
        return { values: fields.map(fieldValue) };
      }
      const [size, first, batch] = [module.fresh("count"), module.fresh("first"), batchOf(emitter)];
      for (const name of [size, first]) keep(name);
      const copied = copying && index >= this.written && index - this.written;
      const pushes = fields.map(({ value }) => js`${batch}.push(${scope.number(value)});`);
      evaluate.push(
        copying && typeof copied === "number"
          ? js`const ${size} = ${copying.copier}.counts[${copied}], ${first} = ${copying.copier}.firsts[${copied}];`
          : [defineCount(scope, size, count), define(first, js`${batch}.size`)],
        module.reserve(object, size),
        around(js`for (let i = 0; i < ${size}; i++)`, pushes),
      );
      const all = emitter.plan.schema.objects[object].fields;
      const values = all.map(({ type }, field) => {
        const item = js`${batch}.items[${first} + i * ${all.length} + ${field}]`;
        if (type.kind !== "part") return { code: item };
        return { code: js`(${item} | 0)`, mayBeNew: index >= this.written || mayBeNew(fields[field].value) };
      });
      return { values, many: { count: size, first } };
    });
    this.merges = plan.merges.map(({ from, into }) => ({ from: operand(atomRef(from)), into: operand(atomRef(into)) }));
    this.writes = plan.writes.map(({ target, value, wrap }) => ({
      length: wrap && scope.value(wrap),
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
    const many = this.creations[this.written]?.many ?? this.creations.find((creation) => creation.many)?.many;
    return many && js`${batchOf(this.emitter)}.size = ${many.first};`;
  }

  /** Runs `broken` if two parts would be left on one unique target. */
  checkUnique(broken: (link: FieldRef) => Code): Code {
    const { emitter, plan } = this;
    return plan.links.map(({ link }, i) => {
      const field = fieldAt(emitter.plan, link);
      const takers = plan.links.filter((other) => other.link === link);
      if (field.kind !== "stored" || !field.unique || takers[0] !== plan.links[i]) return [];
      const occupied = takers.map(
        (taker) =>
          taker.mayBeTaken && this.eachTarget(taker, (target) => when(this.isHeld(link, target), broken(link))),
      );
      if (!takers.some(({ by, index }) => by === "creation" && this.creations[index].many)) {
        const clash = (a: NewLink, b: NewLink) =>
          this.eachTarget(a, (x) => this.eachTarget(b, (y) => when(js`${x} === ${y}`, broken(link))));
        if (takers.length <= FEW_TAKERS)
          return [occupied, takers.map((a, k) => takers.slice(0, k).map((b) => clash(a, b)))];
      }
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
    return body(on === "write" ? this.writes[index].part : nameOf({ id: index }));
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
    // Copies may link to each other, so all their slots are taken first.
    const copies = plan.copies && module.fresh("copies");
    const orCopy = (code: Js) =>
      copies ? js`${code} < 0 ? ${copies}[${-1 - this.written} - ${code}] : ${code}` : code;
    const resolve = ({ code, mayBeNew }: Operand) =>
      mayBeNew
        ? js`(${slots.slice(0, this.written).reduce((rest: Js, slot, i) => js`${code} === ${-1 - i} ? ${slot} : ${rest}`, orCopy(code))})`
        : code;
    const allocations = this.creations.map(({ many }, i) => {
      const slot = store.allocate(plan.creations[i].atom.object);
      if (!many) return define(slots[i], slot);
      return copies && i >= this.written && js`for (let i = 0; i < ${many.count}; i++) ${copies}.push(${slot});`;
    });
    const copy = module.fresh("copy");

    const creations = this.creations.map(({ values, many }, i) => {
      const { object: table, id } = plan.creations[i].atom;
      // A clone that is merged away at once takes no unique target.
      const isUnset = (field: number) =>
        plan.merges.some(({ from }) => from.id === id) && emitter.plan.schema.objects[table].fields[field].unique;
      const make = (slot: Js) => [
        store.create(
          table,
          slot,
          values.map((value, field) => (isUnset(field) ? 0 : resolve(value))),
        ),
        logged && js`born.push(S.born, ${i < this.written ? i : -1 - table});`,
      ];
      if (many)
        return block(
          js`for (let i = 0; i < ${many.count}; i++)`,
          define("made", copies && i >= this.written ? js`${copies}[${copy}++]` : store.allocate(table)),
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
      const { part, value, length } = this.writes[i];
      const old = module.fresh("old");
      const sum = js`${old} ${op[0]} ${value.code}`;
      const total = length
        ? module.call(wrap, sum, length)
        : target.type.kind === "int"
          ? module.call(exactInt, sum)
          : sum;
      const now = op === "=" ? resolve(value) : total;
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
    const merges = this.merges.map(({ from, into }, i) =>
      addMerge(emitter, plan.merges[i].from.object, resolve(from), resolve(into)),
    );
    return [copies && js`const ${copies} = []; let ${copy} = 0;`, allocations, creations, writes, merges];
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
        plan.merges.length > 0 ||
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
      plan.merges.length > 0 && mergeAll(store),
      plan.cascades && gone.map(({ table, part }) => store.cascade(table, part, false)),
      this.usesBatch && assign(js`${batchOf(emitter)}.size`, 0),
      store.labels.update,
      gone.map(({ table, part, known }) => store.triggers.existence(table, part, false, new Map(known))),
      inline,
      gone.map(({ table, part, closes }) => closes && store.gaps.close(table, part)),
    ];
  }

  /** The parts that are deleted or merged away. */
  private deletedFrom(table: number): Js[] {
    const going = [...this.plan.deletions.map(({ atom }) => atom), ...this.plan.merges.map(({ from }) => from)];
    return going.filter(({ object }) => object === table).map(nameOf);
  }

  /** Whether a part that is there now points at a target through a unique link, and will go on doing so. */
  private isHeld(link: FieldRef, target: Js): Js {
    const { emitter, plan } = this;
    const inverse = backOf(emitter.plan, link);
    const moved = plan.links.flatMap((each) =>
      each.link === link && each.by === "write" ? this.writes[each.index].part : [],
    );
    return and([
      js`${target} > 0`,
      js`${emitter.read(inverse, target)} !== 0`,
      ...[...this.deletedFrom(link.table), ...moved].map((part) => js`${emitter.follow(inverse, target)} !== ${part}`),
    ]);
  }

  /** A link of a part that this firing deletes is left alone, so that it takes no target. */
  private survives(ref: FieldRef, part: Js): Js {
    const going = fieldAt(this.emitter.plan, ref).type.kind === "part" ? this.deletedFrom(ref.table) : [];
    return and(going.map((other) => js`${other} !== ${part}`));
  }

  /** Runs `visit` with each target as it will be after the merges. */
  private eachTarget({ link, by, index }: NewLink, visit: (target: Js) => Code): Code {
    if (by === "merge")
      return when(this.isHeld(link, this.merges[index].from.code), visit(this.merges[index].into.code));
    const merges = this.merges.filter((_, i) => this.plan.merges[i].from.object === targetOf(this.emitter.plan, link));
    const body = (target: Js) =>
      visit(merges.reduce((rest, { from, into }) => js`(${target} === ${from.code} ? ${into.code} : ${rest})`, target));
    if (by === "write") return when(this.survives(link, this.writes[index].part), body(this.writes[index].value.code));
    const { values, many } = this.creations[index];
    return many
      ? around(js`for (let i = 0; i < ${many.count}; i++)`, body(values[link.field].code))
      : body(values[link.field].code);
  }
}
