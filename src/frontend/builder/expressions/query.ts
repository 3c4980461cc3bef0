// Patterns, and the expressions that range over them.
import type { NewRow, ObjectName, Spec } from "../../../algebra/csets/types.ts";
import type { Place } from "../../../model/errors.ts";
import { partOf } from "../../../model/expressions.ts";
import type * as Syntax from "../../../model/syntax.ts";
import type { BuilderContext } from "../context.ts";
import { caller } from "../place.ts";
import { byName, type Expr, expr, type Operand } from "./expr.ts";
import { call, chain, fixedNode, named, written, writtenCondition } from "./node.ts";
import { type PartOf, type Ref, type Writing, wrap } from "./ref.ts";

export const CONTEXT = Symbol("context");
export const OPEN = Symbol("open");

/** The compiler lets any key into `{}`. */
type ExactFields<S extends Spec, O extends keyof S, Stated> = [keyof S[O]] extends [never]
  ? Record<string, never>
  : Stated;

/** Some fields of a part of O. */
export type Fields<S extends Spec, O extends keyof S> = ExactFields<
  S,
  O,
  { readonly [F in keyof S[O]]?: Writing<S[O][F]> }
>;

/** The fields of a new part of O: all that have no default. `Given` lists the `Object.field`s that a model gives one. */
export type NewFields<S extends Spec, O extends ObjectName<S>, Given = never> = Fields<S, O> & {
  readonly [F in keyof S[O] & string as `${O}.${F}` extends Given
    ? never
    : undefined extends NewRow<S, O>[F & keyof NewRow<S, O>]
      ? never
      : F]: Writing<S[O][F]>;
};

type OverSyntax = Extract<Syntax.Expr, { kind: "over" }>;

type SelectionStep =
  | { readonly place: Place; readonly object: string; readonly fields?: object | ((...parts: never) => object) }
  | { readonly place: Place; readonly where: (...parts: never) => Expr<boolean> };

/** The matches of a pattern. Each callback is handed the parts so far, in order. */
export class Selection<S extends Spec, Parts extends readonly unknown[]> {
  readonly #context: BuilderContext;
  readonly #steps: readonly SelectionStep[];

  constructor(context: BuilderContext, steps: readonly SelectionStep[]) {
    this.#context = context;
    this.#steps = steps;
  }

  /** One more atom, which is a different part from the others. */
  and<O extends ObjectName<S>>(
    object: O,
    fields?: Fields<S, O> | ((...parts: Parts) => Fields<S, O>),
  ): Selection<S, [...Parts, Ref<S, O>]> {
    return new Selection(this.#context, [...this.#steps, { place: caller(), object, fields }]);
  }

  where(condition: (...parts: Parts) => Expr<boolean>): Selection<S, Parts> {
    return new Selection(this.#context, [...this.#steps, { place: caller(), where: condition }]);
  }

  count(): Expr<number> {
    return this.#over("count", caller());
  }

  exists(): Expr<boolean> {
    return this.#over("exists", caller());
  }

  sum(term: (...parts: Parts) => Operand<number>): Expr<number> {
    return this.#over("sum", caller(), term);
  }

  mean(term: (...parts: Parts) => Operand<number>): Expr<number> {
    return this.#over("mean", caller(), term);
  }

  min(term: (...parts: Parts) => Operand<number>): Expr<number> {
    return this.#over("min", caller(), term);
  }

  max(term: (...parts: Parts) => Operand<number>): Expr<number> {
    return this.#over("max", caller(), term);
  }

  /** In observables and blocks, the sample standard deviation. */
  sd(term: (...parts: Parts) => Operand<number>): Expr<number> {
    return this.#over("sd", caller(), term);
  }

  median(term: (...parts: Parts) => Operand<number>): Expr<number> {
    return this.#over("median", caller(), term);
  }

  /** In observables and blocks. The level is from 0 to 1. */
  quantile(level: Operand<number>, term: (...parts: Parts) => Operand<number>): Expr<number> {
    const place = caller();
    return this.#over("quantile", place, term, { level: written(level, place) });
  }

  /** In observables and blocks, how many complexes, joined by parts of those objects, hold the first part of a match. */
  components(...through: [ObjectName<S>, ...ObjectName<S>[]]): Expr<number> {
    const place = caller();
    return this.#over("components", place, undefined, { through: through.map((name) => named(name, place)) });
  }

  /** In a block, the first part of a random match, drawn anew at each use: uniformly, or in proportion to `weight`. */
  pick(weight?: (...parts: Parts) => Operand<number>): Parts[0] {
    const place = caller();
    const { pattern, parts } = this[OPEN]();
    const type = partOf(this.#context.object(pattern.atoms[0].object.text, place));
    return wrap(
      this.#context.schema,
      fixedNode({ ...over("pick", pattern, place), ...(weight && { weight: written(weight(...parts), place) }) }, type),
    );
  }

  /** The pattern with atoms of its own, so that a selection may be used inside itself. */
  [OPEN](): { pattern: Syntax.Pattern; parts: Parts } {
    const [atoms, parts, conditions]: [Syntax.Atom[], unknown[], Syntax.Expr[]] = [[], [], []];
    for (const step of this.#steps) {
      if ("where" in step) conditions.push(writtenCondition(step.where(...(parts as never)), step.place));
      else {
        const { atom, part, state } = this.#context.atom(step.object, step.place);
        state(typeof step.fields === "function" ? step.fields(...(parts as never)) : step.fields);
        atoms.push(atom);
        parts.push(part);
      }
    }
    const pattern = { atoms, ...(conditions.length > 0 && { where: chain("and", conditions) }) };
    return { pattern, parts: parts as readonly unknown[] as Parts };
  }

  #over<T>(
    callee: string,
    place: Place,
    term?: (...parts: Parts) => Operand<number>,
    more?: Pick<OverSyntax, "level" | "through">,
  ): Expr<T> {
    const { pattern, parts } = this[OPEN]();
    return expr({ ...over(callee, pattern, place, term && written(term(...parts), place)), ...more });
  }
}

export function over(callee: string, pattern: Syntax.Pattern, place: Place, term?: Syntax.Expr): OverSyntax {
  return { kind: "over", callee: named(callee, place), pattern, ...(term && { term }), place };
}

/** The pattern of a selection, or of one object with some fields stated. */
export function opened(context: BuilderContext, what: unknown, fields: object | undefined, place: Place) {
  const selection =
    what instanceof Selection ? what : new Selection(context, [{ place, object: what as string, fields }]);
  return selection[OPEN]() as { pattern: Syntax.Pattern; parts: never[] };
}

/** What any expression may ask of the state. */
export class Query<S extends Spec> {
  readonly [CONTEXT]: BuilderContext;

  constructor(context: BuilderContext) {
    this[CONTEXT] = context;
  }

  /** The parts of an object that have these fields, those of an outer match included. */
  all<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): Selection<S, [Ref<S, O>]> {
    return new Selection(this[CONTEXT], [{ place: caller(), object, fields }]);
  }

  /** Short for `all(object, fields).count()`. */
  count<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): Expr<number> {
    const place = caller();
    return expr(over("count", opened(this[CONTEXT], object, fields, place).pattern, place));
  }

  /** Short for `all(object, fields).exists()`. */
  exists<O extends ObjectName<S>>(object: O, fields?: Fields<S, O>): Expr<boolean> {
    const place = caller();
    return expr(over("exists", opened(this[CONTEXT], object, fields, place).pattern, place));
  }

  /** Whether parts of those objects join the two. */
  connected(
    a: PartOf<ObjectName<S>>,
    b: PartOf<ObjectName<S>>,
    ...through: [ObjectName<S>, ...ObjectName<S>[]]
  ): Expr<boolean> {
    return expr(call("connected", [a, b, ...through.map((name) => byName(name))], caller()));
  }

  /** Euclidean, by the shortest way, between two parts that live in the model's space. */
  distance(a: PartOf<ObjectName<S>>, b: PartOf<ObjectName<S>>): Expr<number> {
    return expr(call("distance", [a, b], caller()));
  }

  /** The shortest signed way from one coordinate to another along their axis. */
  offset(from: Operand<number>, to: Operand<number>): Expr<number> {
    return expr(call("offset", [from, to], caller()));
  }

  /** How many parts are joined to this one by parts of those objects, itself included. */
  componentSize(part: PartOf<ObjectName<S>>, ...through: [ObjectName<S>, ...ObjectName<S>[]]): Expr<number> {
    return expr(call("component_size", [part, ...through.map((name) => byName(name))], caller()));
  }
}
