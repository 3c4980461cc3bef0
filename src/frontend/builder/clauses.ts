// The clauses of rules and flows.
import type { ObjectName, Spec } from "../../algebra/csets/types.ts";
import { InputError, type Place } from "../../model/errors.ts";
import type { Clause, Name } from "../../model/syntax.ts";
import { Effects, WRITTEN } from "./effects.ts";
import type { Expr, Operand } from "./expressions/expr.ts";
import { named, nodeOf, written, writtenCondition } from "./expressions/node.ts";
import { CONTEXT, type Fields, OPEN, opened, type Query, type Selection } from "./expressions/query.ts";
import type { PartOf, Ref, Settable } from "./expressions/ref.ts";
import type { Timer } from "./expressions/timers.ts";
import { caller } from "./place.ts";

/** A selection of one atom. */
type OnePart = { [OPEN](): { parts: [unknown] } };

function atomName(part: unknown, verb: string, method: string, place: Place): Name {
  const syntax = written(part, place);
  if (syntax.kind === "name") return named(syntax.text, place);
  throw new InputError({ place, message: `a rule ${verb} only its atoms`, mend: `match it with ${method}(object)` });
}

export class Clauses<S extends Spec, Defaults = never> extends Effects<S, Defaults, Clause> {
  /** A part that is matched and stays. It differs from the rule's other atoms. */
  keep<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): Ref<S, O> {
    return this.#match("keep", object, fields, caller());
  }

  /** An atom of the basis: there is one clock for each match of these, and the rest is chosen when it rings. */
  per<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): Ref<S, O> {
    return this.#match("per", object, fields, caller());
  }

  /** A part that is matched and goes. */
  delete<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): Ref<S, O>;
  /** Deletes an atom of `per`. */
  delete(part: PartOf<ObjectName<S>>): void;
  delete(what: unknown, fields?: object): unknown {
    const place = caller();
    if (typeof what === "string") return this.#match("delete", what, fields, place);
    this[WRITTEN].push({
      kind: "delete",
      pattern: { atoms: [{ object: atomName(what, "deletes", "delete", place), fields: [] }] },
      place,
    });
    return undefined;
  }

  /**
   * A new part with the fields of a kept one, but for those given, and a copy of all that points at it.
   * Parts of the objects or selections in `except` are not copied.
   */
  clone<O extends ObjectName<S>>(
    part: PartOf<O>,
    fields?: Fields<S, NoInfer<O>>,
    { except = [] }: { readonly except?: readonly (ObjectName<S> | OnePart)[] } = {},
  ): Ref<S, O> {
    const place = caller();
    const context = this[CONTEXT];
    const of = atomName(part, "clones", "keep", place);
    const type = nodeOf(part)?.type;
    const copy = context.atom<Ref<S, O>>(
      type?.kind === "part" ? context.schema.objects[type.object].name : of.text,
      place,
    );
    copy.state(fields);
    const patterns = except.map((each) => opened(context, each, undefined, place).pattern);
    const as = atomName(copy.part, "clones", "keep", place);
    this[WRITTEN].push({ kind: "clone", of, as, fields: copy.atom.fields, except: patterns, place });
    return copy.part;
  }

  /** `from` goes, and every link to it points at `into`. Each is a kept atom or a clone. */
  merge<O extends ObjectName<S>>(from: PartOf<O>, into: PartOf<NoInfer<O>>): void {
    const place = caller();
    const [a, b] = [from, into].map((part) => atomName(part, "merges", "keep", place));
    this[WRITTEN].push({ kind: "merge", from: a, into: b, place });
  }

  /** A positive application condition. */
  require<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): void;
  require<Parts extends readonly unknown[]>(selection: Selection<S, Parts>): void;
  require(what: unknown, fields?: object): void {
    this.#condition("require", what, fields, caller());
  }

  /** A negative application condition. */
  forbid<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): void;
  forbid<Parts extends readonly unknown[]>(selection: Selection<S, Parts>): void;
  forbid(what: unknown, fields?: object): void {
    this.#condition("forbid", what, fields, caller());
  }

  when(condition: Expr<boolean>): void {
    const place = caller();
    this[WRITTEN].push({ kind: "when", value: writtenCondition(condition, place), place });
  }

  timer(timer: Timer): void {
    this.#value("timer", timer, caller());
  }

  /** With `per`: complete with the highest value, ties at random. */
  prefer(value: Operand<number>): void {
    this.#value("prefer", value, caller());
  }

  /** With `per`: complete in proportion to the value. */
  weight(value: Operand<number>): void {
    this.#value("weight", value, caller());
  }

  /** When the clock rings, fire only with this probability. */
  chance(probability: Operand<number>): void {
    this.#value("chance", probability, caller());
  }

  priority(value: Operand<number>): void {
    this.#value("priority", value, caller());
  }

  /** What a link into a deleted part does: `block` the rule (DPO), or `cascade` the deletion to its owner (SPO). */
  dangling(policy: "block" | "cascade"): void {
    const place = caller();
    this[WRITTEN].push({ kind: "dangling", policy: named(policy, place), place });
  }

  /** Whether clocks that ring at one instant fire `together`, all reading one state, or `in_turn`, one at a time. */
  ties(policy: "together" | "in_turn"): void {
    const place = caller();
    this[WRITTEN].push({ kind: "ties", policy: named(policy, place), place });
  }

  /** Lets atoms stand for the same part. */
  overlap(): void {
    this[WRITTEN].push({ kind: "overlap", place: caller() });
  }

  /** Says that a symmetric pattern is meant to have a clock for each order of its parts, so that it gets no warning. */
  eachOrder(): void {
    this[WRITTEN].push({ kind: "each_order", place: caller() });
  }

  /** Adds a term to the time derivative of a `real` attribute or var. */
  change(target: Expr<number> & Settable, by: Operand<number>): void {
    const place = caller();
    this[WRITTEN].push({ kind: "change", target: written(target, place), by: written(by, place), place });
  }

  #match<Part>(kind: "keep" | "per" | "delete", object: string, fields: object | undefined, place: Place): Part {
    const { pattern, parts } = opened(this[CONTEXT], object, fields, place);
    this[WRITTEN].push({ kind, pattern, place });
    return parts[0];
  }

  #condition(kind: "require" | "forbid", what: unknown, fields: object | undefined, place: Place): void {
    this[WRITTEN].push({ kind, pattern: opened(this[CONTEXT], what, fields, place).pattern, place });
  }

  #value(kind: "timer" | "prefer" | "weight" | "chance" | "priority", value: unknown, place: Place): void {
    this[WRITTEN].push({ kind, value: written(value, place), place });
  }
}

export interface RuleScope<S extends Spec, Defaults = never> extends Omit<Clauses<S, Defaults>, "change"> {}

export interface FlowScope<S extends Spec>
  extends Query<S>,
    Pick<Clauses<S>, "keep" | "require" | "forbid" | "when" | "change"> {}
