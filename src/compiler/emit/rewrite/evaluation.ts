// The first half of a firing or a `set`: every value is worked out on the state before, and nothing changes yet.
import type { Value } from "../../../algebra/csets/schema.ts";
import { quantityOf } from "../../../model/effects.ts";
import { atomRef } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import { representative } from "../../../model/varying.ts";
import { RealList } from "../../../runtime/structures/arrays.ts";
import type { RewritePlan } from "../../plan/rewrite.ts";
import { type FieldRef, fieldAt } from "../../plan/storage/storage.ts";
import { readsAny } from "../../plan/terms.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import type { Expressions } from "../expressions.ts";
import { and, around, type Code, define, isName, type Js, js, type Name, textOf, when } from "../js/code.ts";
import type { Writes } from "../storage/writes.ts";
import { emitCopies } from "./copies.ts";

/** A value that has been worked out: a literal, or a local. */
export interface Operand {
  readonly code: Js;
  readonly constant?: Value;
  /** Whether it may stand for a part that is yet to be made, encoded as -1 - its index among the creations. */
  readonly mayBeNew?: boolean;
}

/** The batch: a buffer for the fields of the parts that `N of` or a clone is about to make. */
export const batchOf = ({ module }: Emitter): Js =>
  module.once("batch", () => module.structure("batch", () => new RealList()));

export function defineCount(scope: Expressions, name: Js, count: Expr): Code {
  return [
    define(name, scope.value(count)),
    when(js`${name} < 0`, scope.emitter.fault('"{} of" is a negative number of parts', name)),
  ];
}

export class EvaluatedRewrite {
  /** Statements that declare `locals`, and fail on two writes that cannot both hold. */
  readonly evaluate: Code[] = [];
  /** What a round must keep between working a firing out and committing it. */
  readonly locals = new Map<string, { readonly name: Name; readonly isInteger: boolean }>();
  readonly emitter: Emitter;
  readonly store: Writes;
  readonly plan: RewritePlan;
  /** How many of the creations are not copies. */
  readonly written: number;
  readonly merges: Record<"from" | "into", Operand>[];
  readonly writes: { readonly part: Js; readonly value: Operand; readonly length?: Js }[];
  /** For `N of`, `many` says how many, and where their values start in the batch. */
  readonly creations: { readonly values: readonly Operand[]; readonly many?: { count: Js; first: Js } }[];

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

  valueOf(write: number): Js {
    return this.writes[write].value.code;
  }

  /** The parts that are deleted or merged away. */
  deletedFrom(table: number): Js[] {
    const going = [...this.plan.deletions.map(({ atom }) => atom), ...this.plan.merges.map(({ from }) => from)];
    return going.filter(({ object }) => object === table).map(nameOf);
  }

  /** A link of a part that this firing deletes is left alone, so that it takes no target. */
  survives(ref: FieldRef, part: Js): Js {
    const going = fieldAt(this.emitter.plan, ref).type.kind === "part" ? this.deletedFrom(ref.table) : [];
    return and(going.map((other) => js`${other} !== ${part}`));
  }
}
