// Instances by name: writing them, reading them, and changing them. Every result is checked and frozen.
import { current, type Draft, produce } from "immer";
import { AlgebraError } from "../errors.ts";
import { checked, checkTypes, describeRows, isRow } from "./constraints.ts";
import { byObject, empty, fieldNamed, objectNamed, range } from "./cset.ts";
import type { Table } from "./instance.ts";
import { isPartial, openTables, partialSchema, toPartial, toTotal } from "./partial.ts";
import type { Schema, Value } from "./schema.ts";
import type { Term } from "./terms.ts";
import type { CSet, Data, NewRow, ObjectName, Open, Row, Spec, TypedSchema } from "./types.ts";

type DraftTables = Draft<Table<Term | undefined>[]>;

function edit<S extends Spec, V extends Term>(X: CSet<S, V>, change: (tables: DraftTables, schema: Schema) => void) {
  const { schema, tables } = openTables<S>(X);
  const next = Object.freeze({ schema, tables: produce(tables, (draft) => void change(draft, schema)) });
  checkTypes(next);
  if (isPartial(X)) return checked(toPartial(next)) as CSet<S> as CSet<S, V>;
  const isTotal = next.tables.every(({ columns }) => columns.every((column) => !column.includes(undefined)));
  return checked(isTotal ? (next as CSet<S>) : toTotal<S>(next)) as CSet<S, V>;
}

function write(columns: (Term | undefined)[][], schema: Schema, object: number, row: number, fields: object): void {
  for (const [name, term] of Object.entries(fields)) columns[fieldNamed(schema, object, name)][row] = term;
}

/** X with more rows after its own. Their links count X's rows too. */
export function addParts<S extends Spec, V extends Term>(X: CSet<S, V>, data: NoInfer<Data<S, V>>): CSet<S, V> {
  return edit(X, (tables, schema) => {
    const added = byObject(schema, data as Record<string, number | readonly object[]>);
    for (const [object, given = []] of added.entries()) {
      if (typeof given === "number" && !isRow(given, Number.POSITIVE_INFINITY)) {
        throw new AlgebraError(`${schema.objects[object].name} cannot have ${given} rows`);
      }
      const records = typeof given === "number" ? range(given).map(() => ({})) : given;
      if (records.length === 0) continue;
      // Plain columns, since a draft would take each cell through a proxy.
      const { size, columns: old } = current(tables[object]);
      const columns = old.map((column) => column.concat(records.map(() => undefined)));
      for (const [index, fields] of records.entries()) write(columns, schema, object, size + index, fields);
      tables[object] = { size: size + records.length, columns };
    }
  });
}

/** X with some fields of one part changed. In a partial instance, `undefined` opens a field. */
export function setFields<S extends Spec, V extends Term, O extends ObjectName<S>>(
  X: CSet<S, V>,
  name: O,
  row: number,
  fields: NoInfer<Partial<NewRow<S, O, V>>>,
): CSet<S, V> {
  return edit(X, (tables, schema) => {
    const object = objectNamed(schema, name);
    const { size } = tables[object];
    if (!isRow(row, size)) throw new AlgebraError(`there is no ${name} ${row}: it has ${describeRows(size)}`);
    write(tables[object].columns, schema, object, row, fields);
  });
}

export function instance<S extends Spec>(schema: TypedSchema<S>, data?: NoInfer<Data<S>>): CSet<S, Value>;
export function instance<S extends Spec>(schema: TypedSchema<S>, data: NoInfer<Data<S, Term>>): CSet<S>;
export function instance<S extends Spec>(schema: TypedSchema<S>, data: Data<S, Term> = {}): CSet<S> {
  return addParts<S, Term>(empty(schema), data);
}

/** A partial instance: the fields left out are open, whether or not they have defaults. */
export function partial<S extends Spec>(
  schema: TypedSchema<S>,
  data: NoInfer<Data<Open<S>, Term>> = {},
): CSet<Open<S>> {
  return instance(partialSchema(schema), data);
}

/** One record for each part. Open fields are absent. */
export function rows<S extends Spec, V extends Term, O extends ObjectName<S>>(X: CSet<S, V>, name: O): Row<S, O, V>[] {
  const { schema, tables } = openTables<S>(X);
  const object = objectNamed(schema, name);
  const { size, columns } = tables[object];
  return range(size).map((row) => {
    const entries = schema.objects[object].fields.map(({ name }, field) => [name, columns[field][row]]);
    return Object.fromEntries(entries.filter(([, term]) => term !== undefined));
  });
}

/** The data that `instance` or `partial` would make X from. */
export function toData<S extends Spec, V extends Term>(X: CSet<S, V>): { [O in ObjectName<S>]: Row<S, O, V>[] } {
  const names = openTables<S>(X).schema.objects.map(({ name }) => name);
  return Object.fromEntries(names.map((name) => [name, rows(X, name)])) as { [O in ObjectName<S>]: Row<S, O, V>[] };
}
