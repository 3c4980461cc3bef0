// From a span with a timer to the clauses of a rule.
import { byObject, type Part, sameSchema, showPart } from "../../algebra/csets/cset.ts";
import { totalSchema } from "../../algebra/csets/partial.ts";
import { linksInto, type Value } from "../../algebra/csets/schema.ts";
import { isVariable } from "../../algebra/csets/terms.ts";
import type { NameIn, ObjectName, PartName, Parts, Spec } from "../../algebra/csets/types.ts";
import { requireOptions } from "../../algebra/errors.ts";
import { fibres } from "../../algebra/morphisms/homomorphism.ts";
import type { NamedRule } from "../../algebra/rewriting/named-rule.ts";
import type { Rule } from "../../algebra/rewriting/rule.ts";
import type { Place } from "../../model/errors.ts";
import { partOf } from "../../model/expressions.ts";
import type * as Syntax from "../../model/syntax.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import type { BuilderContext } from "../builder/context.ts";
import { Expr, type Operand } from "../builder/expressions/expr.ts";
import { chain, fixedNode, named, written, writtenCondition } from "../builder/expressions/node.ts";
import { CONTEXT, Query } from "../builder/expressions/query.ts";
import type { Ref } from "../builder/expressions/ref.ts";
import type { Timer } from "../builder/expressions/timers.ts";
import type { TimedRule } from "../builder/model.ts";
import { caller } from "../builder/place.ts";
import { changing } from "./changes.ts";
import { conditionOf } from "./conditions.ts";
import { areApart, NamedInstance, refuse, samePart } from "./named-instance.ts";

/** What rides beside a span reads the match through this. */
export class SpanMatch<S extends Spec, N extends PartName = PartName> extends Query<S> {
  readonly #L: NamedInstance;

  constructor(context: BuilderContext, L: NamedInstance) {
    super(context);
    this.#L = L;
  }

  /** The part that a row of L, or a named part of a pattern, is matched to. */
  part<O extends ObjectName<S>>(object: O, row: number | NameIn<N, O> = 0): Ref<S, O> {
    const place = caller();
    const part = partIn(this.#L, this[CONTEXT].object(object, place), row, place);
    return this[CONTEXT].variable(() => this.#L.name(part).text, partOf(part.object));
  }

  /** The value that an attribute variable of L is matched to. */
  variable<T extends Value = number>(name: string): Expr<T> {
    const cell = this.#L.binder(name) ?? refuse(caller(), `L has no variable ${name}`, "put it in a field of L");
    return new Expr(fixedNode(this.#L.read(cell), cell.type));
  }
}

function partIn(L: NamedInstance, object: number, which: number | string, place: Place): Part {
  const names = L.instance.names?.[object] ?? [];
  const row = typeof which === "number" ? which : names.indexOf(which);
  const found = L.parts.find((part) => samePart(part, { object, row }));
  const mend = typeof which === "number" ? "rows count from 0" : didYouMean(which, names, "name it in a pattern");
  return found ?? refuse(place, `L has no ${L.schema.objects[object].name} ${which}`, mend);
}

type OfMatch<S extends Spec, N extends PartName, T> = T | ((match: SpanMatch<S, N>) => T);

export interface AbmOptions<S extends Spec, N extends PartName = PartName> {
  /** A guard, beside the span's own conditions. */
  readonly when?: OfMatch<S, N, Expr<boolean>>;
  /** For each variable of R that L lacks. Each is worked out once in a firing. */
  readonly values?: OfMatch<S, N, { readonly [variable: string]: Operand<Value> }>;
  /** The parts of L that a clock belongs to. Default: all. */
  readonly per?: Parts<S, N>;
  readonly prefer?: OfMatch<S, N, Operand<number>>;
  readonly weight?: OfMatch<S, N, Operand<number>>;
  readonly chance?: OfMatch<S, N, Operand<number>>;
  readonly priority?: OfMatch<S, N, Operand<number>>;
  /** Whether clocks that ring at one instant fire as one round, or one at a time. Default: together. */
  readonly ties?: "together" | "in_turn";
  /** Says that a symmetric L is meant to have a clock for each order of its parts, so that it gets no warning. */
  readonly eachOrder?: boolean;
}

function matching(
  { left, right, distinct, semantics }: Rule,
  L: NamedInstance,
  per: Parts<Spec>,
  context: BuilderContext,
): Syntax.Clause[] {
  const { place } = L;
  const { schema } = context;
  const [overL, overR] = [fibres(left), fibres(right)];
  const isDeleted = ({ object, row }: Part) => overL[object][row].length === 0;
  const stated = L.cells.flatMap((cell) => {
    const source = isVariable(cell.term) ? L.binder(cell.term.variable) : undefined;
    return source === cell ? [] : [{ cell, value: source ? L.read(source) : L.value(cell) }];
  });
  const basis = byObject(schema, per).flatMap((rows = [], object) => rows.map((row) => partIn(L, object, row, place)));
  const clauses = L.parts.flatMap((part): Syntax.Clause[] => {
    const pattern = { atoms: [L.atom(part, stated)] };
    if (!basis.includes(part)) return [{ kind: isDeleted(part) ? "delete" : "keep", pattern, place }];
    const again = { atoms: [{ object: L.name(part), fields: [] }] };
    const clause = { kind: "per", pattern, place } as const;
    return isDeleted(part) ? [clause, { kind: "delete", pattern: again, place }] : [clause];
  });
  if (L.parts.some((part) => isDeleted(part) && linksInto(schema, part.object).length > 0)) {
    clauses.push({ kind: "dangling", policy: named(semantics === "DPO" ? "block" : "cascade", place), place });
  }

  const apart = L.pairs().filter((pair) => areApart(distinct, pair));
  const free = L.pairs().filter((pair) => !areApart(distinct, pair) && !L.separates(pair, apart));
  const isMergedAway = ({ object, row }: Part) =>
    overL[object][row].slice(0, 1).some((kept) => overR[object][right.components[object][kept]][0] !== kept);
  // DPO itself refuses a match that puts another row on a deleted part.
  const doomed = free.find((pair) => pair.some(isMergedAway) || (semantics !== "DPO" && pair.some(isDeleted)));
  if (doomed) {
    const [a, b] = doomed.map((part) => showPart(schema, part));
    const message = `${a} and ${b} of L may be one part, and in a timed model a part that is deleted or merged away is never matched twice`;
    refuse(place, message, 'list both in "monic", and write another rule for when they coincide');
  }
  if (free.length === 0) return clauses;
  const tests = apart.map((pair) => chain("!=", [L.ref(pair[0]), L.ref(pair[1])]));
  return [...clauses, { kind: "overlap", place }, ...tests.map((value) => ({ kind: "when" as const, value, place }))];
}

/** A span with a timer, for a model's `rules`. */
export function abmRule<S extends Spec, Name extends string, N extends PartName = PartName>(
  name: Name,
  span: NamedRule<S, N>,
  timer: NoInfer<OfMatch<S, N, Timer>>,
  options: NoInfer<AbmOptions<S, N>> = {},
): TimedRule<S, Name> {
  const place = caller();
  requireOptions(`rule ${name}`, options, [
    "when",
    "values",
    "per",
    "prefer",
    "weight",
    "chance",
    "priority",
    "ties",
    "eachOrder",
  ]);
  const schema = totalSchema<S>(span.left.dom.schema);
  const clauses = (context: BuilderContext): Syntax.Clause[] => {
    if (!sameSchema(schema, context.schema)) {
      refuse(place, "the span is on another schema than the model", "make both from one schema");
    }
    const L = new NamedInstance(span.left.codom, context, place);
    const match = new SpanMatch<S, N>(context, L);
    const read = <T>(given: OfMatch<S, N, T>): T =>
      typeof given === "function" ? (given as (match: SpanMatch<S, N>) => T)(match) : given;
    const stated = { ...options, timer };
    const beside = (["when", "timer", "prefer", "weight", "chance", "priority"] as const).flatMap((kind) =>
      stated[kind] === undefined
        ? []
        : [{ kind, value: (kind === "when" ? writtenCondition : written)(read<unknown>(stated[kind]), place), place }],
    );
    return [
      ...matching(span, L, options.per ?? {}, context),
      ...span.ac.map((condition) => ({ kind: "when" as const, value: conditionOf(condition, L, context), place })),
      ...changing(span, L, read(options.values ?? {}), context),
      ...beside,
      ...(options.ties ? [{ kind: "ties" as const, policy: named(options.ties, place), place }] : []),
      ...(options.eachOrder ? [{ kind: "each_order" as const, place }] : []),
    ];
  };
  return { name, place, schema, clauses };
}
