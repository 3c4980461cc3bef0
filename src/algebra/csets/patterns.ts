// A pattern is a partial instance whose parts have names, so that links and maps can be written without row numbers.
import { AlgebraError } from "../errors.ts";
import { checked, checkTypes } from "./constraints.ts";
import { byObject, cell, empty, fieldNamed, rowNamed, tabulate } from "./cset.ts";
import { openTables, toPartial, totalSchema } from "./partial.ts";
import type { Term } from "./terms.ts";
import type { CellOf, CSet, NameIn, Naming, ObjectName, Open, PartName, Spec, TargetOf, TypedSchema } from "./types.ts";

export interface NamedPattern<S extends Spec = Spec, N extends PartName = PartName> extends CSet<Open<S>>, Naming<N> {
  readonly names: readonly (readonly string[])[];
}

/** For each object, its parts by name. */
type PatternData = { readonly [object: string]: readonly string[] | { readonly [name: string]: object } };

type NamesOf<P> = {
  [O in keyof P & string]: readonly [O, P[O] extends readonly string[] ? P[O][number] : keyof P[O] & string];
}[keyof P & string];

type StatedAs<S extends Spec, F, N extends PartName> = string extends keyof S
  ? Term
  : [TargetOf<F>] extends [never]
    ? CellOf<F, Term>
    : NameIn<N, TargetOf<F>>;

/** P with each field as the schema wants it, so that a wrong object, field, value or name is a compile error. */
type Fitting<S extends Spec, P, N extends PartName> = {
  readonly [O in keyof P]: O extends ObjectName<S>
    ? P[O] extends readonly string[]
      ? P[O]
      : {
          readonly [Name in keyof P[O]]: {
            readonly [F in keyof P[O][Name]]: F extends keyof S[O] ? StatedAs<S, S[O][F], N> | undefined : never;
          };
        }
    : never;
};

/**
 * A partial instance with named parts, whose links give the names of their targets. Given a pattern in place of a
 * schema, it adds to that: a name that is already there has its fields changed, and `undefined` opens one.
 */
export function pattern<S extends Spec, const P extends PatternData, N extends PartName = never>(
  base: NamedPattern<S, N> | TypedSchema<S>,
  parts: P & NoInfer<Fitting<S, P, N | NamesOf<P>>>,
): NamedPattern<S, N | NamesOf<P>>;
export function pattern(base: NamedPattern | TypedSchema, parts: PatternData): NamedPattern {
  if ("tables" in base && !base.names) throw new AlgebraError("a pattern starts from a schema or another pattern");
  const old = "tables" in base ? openTables(base) : empty(totalSchema(base));
  const { schema } = old;
  const given = byObject(schema, parts).map(
    (listed = []) => new Map(Array.isArray(listed) ? listed.map((name) => [name, {}]) : Object.entries(listed)),
  );
  const names = given.map((more, object) => [
    ...new Set([...("tables" in base ? base.names[object] : []), ...more.keys()]),
  ]);
  const twice = names.flat().find((name, index, all) => all.indexOf(name) < index);
  if (twice !== undefined) throw new AlgebraError(`the name "${twice}" is given to parts of two objects`);

  const rows = names.map((listed, object) =>
    listed.map((name, row) => {
      const { fields } = schema.objects[object];
      const cells = fields.map((_, field) => cell(old, object, field, row));
      for (const [fieldName, term] of Object.entries<Term | undefined>(given[object].get(name) ?? {})) {
        const field = fieldNamed(schema, object, fieldName);
        const { type } = fields[field];
        const isLink = type.kind === "part" && term !== undefined;
        cells[field] = isLink ? rowNamed({ ...empty(schema), names }, type.object, String(term)) : term;
      }
      return cells;
    }),
  );
  return withNames(
    tabulate(schema, rows, (cells, _, field) => cells[field]),
    names,
  );
}

/** The pattern with these tables, in which an open field is `undefined`. */
export function withNames<S extends Spec>(
  tables: CSet<S, Term | undefined>,
  names: NamedPattern["names"],
): NamedPattern<S> {
  checkTypes(tables);
  return Object.freeze({ ...checked(toPartial(tables)), names: Object.freeze(names.map((all) => Object.freeze(all))) });
}
