// What both a rule and a block may do: create, set and let.
import type { Value } from "../../algebra/csets/schema.ts";
import type { ObjectName, Spec } from "../../algebra/csets/types.ts";
import type { Place } from "../../model/errors.ts";
import type * as Syntax from "../../model/syntax.ts";
import type { Expr, Operand } from "./expressions/expr.ts";
import { named, nodeOf, written } from "./expressions/node.ts";
import { CONTEXT, type NewFields, Query } from "./expressions/query.ts";
import type { PartOf, Ref, Settable } from "./expressions/ref.ts";
import { caller } from "./place.ts";

export const WRITTEN = Symbol("written");

type EffectSyntax = Extract<Syntax.Statement, { kind: "create" | "set" | "let" }>;

/** The argument may be left out if every field has a default. */
type Stating<Fields, Given = Fields> = Record<never, never> extends Fields ? [fields?: Given] : [fields: Given];

export class Effects<S extends Spec, Defaults, Item> extends Query<S> {
  /** The clauses or statements so far. */
  [WRITTEN]: (Item | EffectSyntax)[] = [];
  #creating: Syntax.Creation[] | undefined;

  /** A new part. For a cycle of links, give a function of the part itself, and create the others inside it. */
  create<O extends ObjectName<S>>(
    object: O,
    ...[fields]: Stating<
      NewFields<S, O, Defaults>,
      NewFields<S, O, Defaults> | ((self: Ref<S, O>) => NewFields<S, O, Defaults>)
    >
  ): Ref<S, O> {
    const place = caller();
    const { atom, part, state } = this[CONTEXT].atom<Ref<S, O>>(object, place);
    const outer = this.#creating;
    const creations = outer ?? [];
    creations.push({ atom });
    this.#creating = creations;
    state(typeof fields === "function" ? fields(part) : fields);
    this.#creating = outer;
    if (!outer) this[WRITTEN].push({ kind: "create", creations, place });
    return part;
  }

  /** That many new parts. Their fields are worked out anew for each. */
  createMany<O extends ObjectName<S>>(
    count: Operand<number>,
    object: O,
    ...[fields]: Stating<NewFields<S, O, Defaults>>
  ): void {
    const place = caller();
    const { atom, state } = this[CONTEXT].atom(object, place);
    state(fields);
    this[WRITTEN].push({ kind: "create", creations: [{ count: written(count, place), atom }], place });
  }

  /** Changes an attribute, a link or a var in place. */
  set<Target extends Settable>(
    target: Target,
    value: NoInfer<Target extends Expr<infer T> ? Operand<T> : Target extends PartOf<infer O> ? PartOf<O> : never>,
  ): void {
    this.#assign(target, "=", value, caller());
  }

  /** `+=`. Unlike two `set`s, two of these in one round do not conflict. */
  add(target: Expr<number> & Settable, amount: Operand<number>): void {
    this.#assign(target, "+=", amount, caller());
  }

  /** `-=` */
  subtract(target: Expr<number> & Settable, amount: Operand<number>): void {
    this.#assign(target, "-=", amount, caller());
  }

  /** Works a value out once, so that several uses share one random draw. */
  let<T extends Value>(value: Expr<T>): Expr<T>;
  let<O extends ObjectName<S>>(value: PartOf<O>): Ref<S, O>;
  let(value: unknown): unknown {
    const place = caller();
    const name = this[CONTEXT].fresh("value");
    this[WRITTEN].push({ kind: "let", name: named(name, place), value: written(value, place), place });
    return this[CONTEXT].variable(() => name, nodeOf(value)?.type);
  }

  #assign(target: unknown, op: Syntax.Assignment["op"], value: unknown, place: Place): void {
    const assignment = { target: written(target, place), op, value: written(value, place, nodeOf(target)?.type) };
    this[WRITTEN].push({ kind: "set", assignments: [assignment], place });
  }
}
