// The typed builder. Each method gives a new builder, whose type has learnt the names that were declared.
import { fieldNamed, objectNamed } from "../../algebra/csets/cset.ts";
import { totalSchema } from "../../algebra/csets/partial.ts";
import type { AttributeType, EnumType, Value } from "../../algebra/csets/schema.ts";
import type { FieldName, ObjectName, Spec, TargetOf, TypedSchema, ValueOf } from "../../algebra/csets/types.ts";
import type { Place } from "../../model/errors.ts";
import type { Clause } from "../../model/syntax.ts";
import type { TypedModel } from "../../model/values/typed.ts";
import { BlockScope } from "./block.ts";
import { checkBuilt } from "./checked.ts";
import { Clauses, type FlowScope, type RuleScope } from "./clauses.ts";
import type { BuilderContext } from "./context.ts";
import {
  type ScheduleOptions,
  scheduleDeclaration,
  spaceDeclaration,
  type ViewOptions,
  viewDeclaration,
} from "./declarations.ts";
import {
  type BuildState,
  type Callback,
  type DeclarationStep,
  declarationsOf,
  type Globals,
  invoke,
  letStep,
  type ModelDraft,
  observeStep,
  resolved,
  valueSteps,
  valuesOf,
} from "./draft.ts";
import { WRITTEN } from "./effects.ts";
import { droppingNothing } from "./expressions/dropped.ts";
import type { Expr, Operand } from "./expressions/expr.ts";
import { named, written, writtenCondition } from "./expressions/node.ts";
import { Query } from "./expressions/query.ts";
import type { PartOf, Reading, Ref, Settable, Writing } from "./expressions/ref.ts";
import type { Distribution } from "./expressions/timers.ts";
import { caller } from "./place.ts";

/** A rule that was made apart from any model, as `abmRule` makes them. */
export interface TimedRule<S extends Spec = Spec, Name extends string = string> {
  readonly name: Name;
  readonly place: Place;
  readonly schema: TypedSchema<S>;
  readonly clauses: (context: BuilderContext) => Clause[];
}

declare const LET: unique symbol;

/** Marks a `let`, which is not known until the build. */
export interface Let {
  readonly [LET]: true;
}

type Widened<V> = V extends number ? number : V extends boolean ? boolean : string;

/** What reads a declared value. */
type DeclaredReader<S extends Spec, V> = [V] extends [Expr<infer T>]
  ? Expr<T>
  : [V] extends [PartOf<infer O extends keyof S>]
    ? Ref<S, O>
    : Expr<Widened<V>>;

type Given<T, G> = T | ((globals: G) => T);
/** The params and vars among the globals. */
type Values<G> = { [K in keyof G as G[K] extends Let ? never : K]: G[K] };
type VarsOf<G> = {
  -readonly [K in keyof G as G[K] extends Settable ? K : never]: G[K] extends Expr<infer T extends Value> ? T : never;
};
type Reads<S extends Spec, G, T> = (query: Query<S>, globals: G) => T;
type Does<S extends Spec, G, D> = (block: BlockScope<S, D>, globals: G) => void;
type Result<S extends Spec> = Operand<Value> | PartOf<ObjectName<S>>;
type Observed = Operand<Value> | Distribution;
type Ends = readonly [Operand<number>, Operand<number>];
type IndexOver<S extends Spec, G> =
  EnumType | Given<Ends, G> | ObjectName<S> | { object: ObjectName<S>; labels: readonly Operand<Value>[] };
type Members<Over> = Over extends EnumType ? ValueOf<Over> : Over extends string | { object: string } ? string : number;
type IndexReader<S extends Spec, Over> = Over extends keyof S
  ? Ref<S, Over>
  : Over extends { object: infer O extends keyof S }
    ? Ref<S, O>
    : Expr<Members<Over>>;
/** A type does not know the order of its keys, so the columns of several indices are known only by their start. */
type Suffix<I> = { [K in keyof I]: keyof I extends K ? Members<I[K]> : string }[keyof I];
type AttributeName<S extends Spec, O extends keyof S> = {
  [F in FieldName<S, O>]: [TargetOf<S[O][F]>] extends [never] ? F : never;
}[FieldName<S, O>];
type ColouringName<S extends Spec> = { [O in ObjectName<S>]: O | `${O}.${AttributeName<S, O>}` }[ObjectName<S>];

/**
 * `G` is what callbacks are handed: the params, vars and lets. `P`, `O` and `R` are the names of the params, the
 * output columns and the rules, and `D` those of the fields that have been given a default.
 */
export class ModelBuilder<
  S extends Spec,
  G = unknown,
  P extends string = never,
  O extends string = never,
  R extends string = never,
  D = never,
> {
  readonly #draft: ModelDraft;

  constructor(draft: ModelDraft) {
    this.#draft = draft;
  }

  /** Constants that `--set` can replace: values, timers or distributions. A function is handed the earlier ones. */
  params<V extends Record<string, Value | Expr<unknown>>>(
    values: Given<V, Pick<G, P & keyof G>>,
  ): ModelBuilder<S, G & { readonly [K in keyof V]: DeclaredReader<S, V[K]> }, P | (keyof V & string), O, R, D> {
    return this.#with(...this.#values("param", values, caller()));
  }

  /** Global values that rules, blocks and flows may change. An integer is an `int`: see `typed`. */
  vars<V extends Record<string, Operand<Value>>>(
    values: Given<V, Pick<G, P & keyof G>>,
  ): ModelBuilder<S, G & { readonly [K in keyof V]: DeclaredReader<S, V[K]> & Settable }, P, O, R, D> {
    return this.#with(...this.#values("var", values, caller()));
  }

  /** A named expression, worked out where it is used. */
  let<N extends string, V extends Result<S>>(
    name: N,
    body: Reads<S, G, V>,
  ): ModelBuilder<S, G & { readonly [K in N]: DeclaredReader<S, V> & Let }, P, O, R, D>;
  /** A named expression with parameters, each of an object or an attribute type. */
  let<N extends string, const A extends Record<string, ObjectName<S> | AttributeType>, V extends Result<S>>(
    name: N,
    parameters: A,
    body: Reads<S, G & { readonly [K in keyof A]: Reading<S, A[K]> }, V>,
  ): ModelBuilder<
    S,
    G & { readonly [K in N]: ((values: { [F in keyof A]: Writing<A[F]> }) => DeclaredReader<S, V>) & Let },
    P,
    O,
    R,
    D
  >;
  let(name: string, ...rest: [Callback] | [Parameters<typeof letStep>[1], Callback]): unknown {
    const [parameters, body] = rest.length === 1 ? [{}, rest[0]] : rest;
    return this.#with(letStep(name, parameters, body, caller()));
  }

  /** A default that is worked out for each new part, so it may be random or read params. */
  default<X extends ObjectName<S>, F extends AttributeName<S, X>>(
    object: X,
    field: F,
    value: Reads<S, G, NoInfer<Writing<S[X][F]>>>,
  ): ModelBuilder<S, G, P, O, R, D | `${X}.${F}`> {
    const { schema, defaults } = this.#draft;
    fieldNamed(schema, objectNamed(schema, object), field);
    const given = { place: caller(), value };
    return new ModelBuilder({ ...this.#draft, defaults: new Map(defaults).set(`${object}.${field}`, given) });
  }

  rule<N extends string>(
    name: N,
    write: (rule: RuleScope<S, D>, globals: G) => void,
  ): ModelBuilder<S, G, P, O, R | N, D> {
    return this.#with(clausesStep("rule", { name, place: caller(), clauses: scoped(write) }));
  }

  /** Rules made by `abmRule`. A function that makes them is handed the params and vars. */
  rules<N extends string>(rules: Given<readonly TimedRule<S, N>[], Values<G>>): ModelBuilder<S, G, P, O, R | N, D> {
    return this.#with(...resolved(rules, valuesOf(this.#draft)).map((rule) => clausesStep("rule", rule)));
  }

  /** Continuous change. */
  flow<N extends string>(name: N, write: (flow: FlowScope<S>, globals: G) => void): ModelBuilder<S, G, P, O, R | N, D> {
    return this.#with(clausesStep("flow", { name, place: caller(), clauses: scoped(write) }));
  }

  /** Runs at time 0, before any clock starts. */
  init(body: Does<S, G, D>): ModelBuilder<S, G, P, O, R, D> {
    const place = caller();
    return this.#with({ write: (build) => ({ kind: "init", body: statements(body, build), place }) });
  }

  at(time: Given<Operand<number>, G>, body: Does<S, G, D>): ModelBuilder<S, G, P, O, R, D> {
    return this.#with(blockStep("at", (_, globals) => resolved(time, globals), body, caller()));
  }

  /** Runs at each multiple of the period, but not at 0. */
  every(period: Given<Operand<number>, G>, body: Does<S, G, D>): ModelBuilder<S, G, P, O, R, D> {
    return this.#with(blockStep("every", (_, globals) => resolved(period, globals), body, caller()));
  }

  /** Runs each time the condition turns true. */
  when(condition: Reads<S, G, Expr<boolean>>, body: Does<S, G, D>): ModelBuilder<S, G, P, O, R, D> {
    return this.#with(blockStep("when", condition, body, caller()));
  }

  /** An output column. Given a distribution it is noisy: it prints a draw, and a fit scores the data by it. */
  observe<N extends string>(name: N, value: Reads<S, G, Observed>): ModelBuilder<S, G, P, O | N, R, D>;
  /**
   * A column `name_VALUE` for each value of an index, or `name_VALUE_VALUE` for two. An index is an enum, as in
   * `{ state: Health }`; a range, `{ k: [1, 5] }`; or parts, `{ b: "Band" }` or `{ b: { object: "Band", labels } }`.
   */
  observe<N extends string, const I extends Record<string, IndexOver<S, G>>>(
    name: N,
    indices: I,
    value: Reads<S, G & { readonly [K in keyof I]: IndexReader<S, I[K]> }, Observed>,
  ): ModelBuilder<S, G, P, O | `${N}_${Suffix<I>}`, R, D>;
  observe(name: string, ...rest: [Callback] | [Parameters<typeof observeStep>[1], Callback]): unknown {
    const [index, body] = rest.length === 1 ? [{}, rest[0]] : rest;
    return this.#with(observeStep(name, index, body, caller()));
  }

  /** Must hold at every sample, or the run fails. */
  invariant(condition: Reads<S, G, Expr<boolean>>): ModelBuilder<S, G, P, O, R, D> {
    const place = caller();
    return this.#with({
      write: (build) => ({ kind: "invariant", value: read("invariant", condition, build, place), place }),
    });
  }

  schedule(options: Given<ScheduleOptions<R>, G>): ModelBuilder<S, G, P, O, R, D> {
    const place = caller();
    return this.#with({ write: ({ globals }) => scheduleDeclaration(resolved(options, globals), place) });
  }

  /** The axes, as in `{ x: { wrap: 100 }, y: "open" }`. An object with a `real` field for each lives in the space. */
  space(axes: Given<Readonly<Record<string, "open" | { wrap: Operand<number> }>>, G>): ModelBuilder<S, G, P, O, R, D> {
    const place = caller();
    return this.#with({ write: ({ globals }) => spaceDeclaration(resolved(axes, globals), place) });
  }

  /** How the playground and `pushout draw --state` first show the state. It never changes a run. */
  view(options: Given<ViewOptions<ColouringName<S>>, G>): ModelBuilder<S, G, P, O, R, D> {
    const place = caller();
    return this.#with({ write: ({ globals }) => viewDeclaration(resolved(options, globals), place) });
  }

  /** Runs the callbacks and checks what they wrote. Throws an `InputError` with every fault that the checker finds. */
  build(): TypedModel<S, [O] extends [never] ? ObjectName<S> : O, P, VarsOf<G>> {
    return checkBuilt(declarationsOf(this.#draft));
  }

  #values(kind: "param" | "var", given: object, place: Place) {
    return droppingNothing(() => valueSteps(kind, resolved(given, valuesOf(this.#draft)), place));
  }

  #with(...steps: DeclarationStep[]): never {
    return new ModelBuilder({ ...this.#draft, steps: [...this.#draft.steps, ...steps] }) as never;
  }
}

function read(
  kind: "at" | "every" | "when" | "invariant",
  callback: Callback,
  { context, globals }: BuildState,
  place: Place,
) {
  const write = kind === "at" || kind === "every" ? written : writtenCondition;
  return write(invoke(callback, new Query(context), globals), place);
}

function statements(body: Callback, { context, globals }: BuildState) {
  const block = new BlockScope(context);
  invoke(body, block, globals);
  return block[WRITTEN];
}

function blockStep(kind: "at" | "every" | "when", value: Callback, body: Callback, place: Place): DeclarationStep {
  return { write: (build) => ({ kind, value: read(kind, value, build, place), body: statements(body, build), place }) };
}

interface Written extends Pick<TimedRule, "name" | "place"> {
  readonly clauses: (context: BuilderContext, globals: Globals) => Clause[];
}

function scoped(write: Callback): Written["clauses"] {
  return (context, globals) => {
    const scope = new Clauses(context);
    invoke(write, scope, globals);
    return scope[WRITTEN];
  };
}

function clausesStep(kind: "rule" | "flow", { name, place, clauses }: Written): DeclarationStep {
  return {
    subject: `${kind} ${name}`,
    write: ({ context, globals }) => ({ kind, name: named(name, place), clauses: clauses(context, globals), place }),
  };
}

/** Starts a model on a schema. */
export function model<S extends Spec>(schema: TypedSchema<S>): ModelBuilder<S> {
  return new ModelBuilder({ schema: totalSchema(schema), place: caller(), steps: [], defaults: new Map() });
}
