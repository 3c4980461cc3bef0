// A partial instance may leave fields open. It is an ordinary C-set on the schema in which each field
// f: X → Y has become a span X ← X.f → Y. The objects keep their numbers, and the spans come after them.

import { AlgebraError, ConstraintError } from "../errors.ts";
import { cell, linkColumn, memoize, rowNumbers, showPart, tabulate } from "./cset.ts";
import type { ObjectType, Schema } from "./schema.ts";
import { sameTerm, type Term } from "./terms.ts";
import type { CSet, Open, Spec, TypedSchema } from "./types.ts";

/** The two legs of a field's span. */
const OWNER = 0;
const VALUE = 1;

export interface FieldSpan {
  /** The object of the partial schema that stands for this field. */
  readonly span: number;
  readonly object: number;
  readonly field: number;
}

const spansOf = memoize((schema: Schema): readonly FieldSpan[] =>
  schema.objects
    .flatMap(({ fields }, object) => fields.map((_, field) => ({ object, field })))
    .map((place, index) => ({ ...place, span: schema.objects.length + index })),
);

/** None for a schema of total instances. */
export function fieldSpans({ total }: TypedSchema): readonly FieldSpan[] {
  return total ? spansOf(total) : [];
}

const spanSchema = memoize((total: Schema): TypedSchema => {
  const spans = spansOf(total).map(({ object, field }): ObjectType => {
    const { name, type, unique } = total.objects[object].fields[field];
    return {
      name: `${total.objects[object].name}.${name}`,
      fields: [
        { name: "owner", type: { kind: "part", object }, unique: true },
        { name: "value", type, unique },
      ],
    };
  });
  const objects = [...total.objects.map(({ name }) => ({ name, fields: [] })), ...spans];
  return Object.freeze({ objects, equations: [], total });
});

export function partialSchema<S extends Spec>(schema: TypedSchema<S>): TypedSchema<Open<S>> {
  return spanSchema(totalSchema(schema)) as TypedSchema<Open<S>>;
}

/** The schema that a partial schema was made from. Any other is its own. */
export function totalSchema<S extends Spec>(schema: TypedSchema<Open<S>> | TypedSchema<S>): TypedSchema<S> {
  return schema.total ?? schema;
}

export function isPartial(X: CSet<Spec, unknown>): boolean {
  return X.schema.total !== undefined;
}

/** For each part of a field's span, the row whose field it is. */
export function owners(X: CSet, span: number): readonly number[] {
  return linkColumn(X, span, OWNER);
}

const spanForm = memoize((X: CSet<Spec, Term | undefined>): CSet => {
  const spans = spansOf(X.schema);
  const all = rowNumbers(X);
  const filled = spans.map(({ object, field }) =>
    all[object].filter((row) => cell(X, object, field, row) !== undefined),
  );
  return tabulate(spanSchema(X.schema), [...all, ...filled], (row, span, leg) => {
    const { object, field } = spans[span - all.length];
    return leg === OWNER ? row : (cell(X, object, field, row) as Term);
  });
});

/** The partial form of a total instance, or of tables whose open fields are `undefined`. */
export function toPartial<S extends Spec>(X: CSet<S, Term | undefined>): CSet<Open<S>> {
  return (isPartial(X) ? X : spanForm(X)) as CSet<Open<S>>;
}

/** Tables on the total schema, with `undefined` for each open field. The inverse of `toPartial`. */
export function openTables<S extends Spec>(X: CSet<Open<S>> | CSet<S>): CSet<S, Term | undefined> {
  if (!isPartial(X)) return X;
  const schema = totalSchema<S>(X.schema);
  const columns = schema.objects.map(({ fields }) => fields.map(() => new Map<number, Term>()));
  for (const { span, object, field } of fieldSpans(X.schema)) {
    for (const [index, row] of owners(X, span).entries()) {
      const value = cell(X, span, VALUE, index);
      if (!sameTerm(columns[object][field].get(row) ?? value, value)) {
        const { name } = schema.objects[object].fields[field];
        throw new ConstraintError(`${showPart(schema, { object, row })} has two values for ${name}`);
      }
      columns[object][field].set(row, value);
    }
  }
  return tabulate(schema, rowNumbers(X), (row, object, field) => columns[object][field].get(row));
}

/** Open attributes take their defaults. Any other open field is an error. */
export function toTotal<S extends Spec>(X: CSet<Open<S>> | CSet<S, Term | undefined>): CSet<S> {
  const open = openTables<S>(X as CSet<S>);
  return tabulate(open.schema, rowNumbers(open), (row, object, field) => {
    const { name, default: fallback } = open.schema.objects[object].fields[field];
    const term = cell(open, object, field, row) ?? fallback;
    if (term === undefined)
      throw new AlgebraError(`${showPart(open.schema, { object, row })} has no value for ${name}`);
    return term;
  });
}
