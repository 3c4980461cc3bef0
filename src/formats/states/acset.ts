// Instances in the JSON form of ACSets.jl: a list of rows for each table, with links counted from 1. The new form
// gives each row an `_id`, and each attribute type a table with one row for each of its variables.

import { describeRows, isRow, violations } from "../../algebra/csets/constraints.ts";
import { tabulate } from "../../algebra/csets/cset.ts";
import type { Instance } from "../../algebra/csets/instance.ts";
import type { Schema, Type, Value } from "../../algebra/csets/schema.ts";
import { isVariable, type Term, variable } from "../../algebra/csets/terms.ts";
import type { CSet, Spec, TypedSchema } from "../../algebra/csets/types.ts";
import { InputError } from "../../model/errors.ts";
import { brief, JsonFile } from "../json.ts";
import { brokenLink, isVariableCell, readAttribute, readRow, refuseForeignTable, tablesIn } from "./acset-rows.ts";
import { withTypeNames } from "./acset-schema.ts";
import { StateReader } from "./state-reader.ts";

export { type AcsetSchema, readAcsetSchema, writeAcsetSchema } from "./acset-schema.ts";

/** How a file is laid out, beside the instance that it holds. */
export interface AcsetLayout {
  /** Default: new. */
  readonly form?: "old" | "new";
  /** The attribute-type tables, each with the names of its variables, whether or not they occur. */
  readonly variables?: ReadonlyMap<string, readonly string[]>;
}

export interface Acset<S extends Spec = Spec> extends Required<AcsetLayout> {
  readonly instance: CSet<S>;
}

/** Reads an instance of a known schema. An attribute left out takes the schema's default. */
export function readAcset<S extends Spec>(text: string, name: string, schema: TypedSchema<S>): Acset<S> {
  const file = new JsonFile(text, name);
  const { attributeTypes, codomains } = withTypeNames(schema);
  const root = tablesIn(file, schema);
  let form: "old" | "new" = "old";
  const readTable = (table: string, fields: readonly string[]) =>
    file.list(root.has(table) ? root.get(table) : [], `the table ${table}`).map((item, row) => {
      const { cells, numbered } = readRow(file, item, table, row, fields);
      if (numbered) form = "new";
      return { what: `${table} ${row + 1}`, cells };
    });

  const tables = schema.objects.map(({ name, fields }) =>
    readTable(
      name,
      fields.map(({ name }) => name),
    ),
  );
  const variables = new Map<string, string[]>();
  for (const [name, rows] of root) {
    if (schema.objects.some((object) => object.name === name)) continue;
    if (!attributeTypes.some((type) => type.name === name)) refuseForeignTable(file, schema, name, rows);
    variables.set(
      name,
      readTable(name, []).map((_, index) => `${name}#${index + 1}`),
    );
  }

  const instance = tabulate(schema, tables, ({ what, cells }, object, field, type): Term => {
    const [value, codomain, declared] = [cells[field], codomains[object][field], schema.objects[object].fields[field]];
    const wrong = (why: string): never => {
      throw file.fault(`${declared.name} of ${what} ${why}`);
    };
    if (type.kind === "part") {
      const { length } = tables[type.object];
      if (typeof value === "number" && isRow(value - 1, length)) return value - 1;
      return wrong(value === undefined ? "is missing" : brokenLink(value, codomain, length));
    }
    if (value === undefined) return declared.default ?? wrong("is missing, and has no default");
    if (!isVariableCell(value)) return readAttribute(value, type, wrong);
    const names = variables.get(codomain) ?? [];
    const number = value._var;
    if (typeof number === "number" && isRow(number - 1, names.length)) return variable(names[number - 1]);
    return wrong(`is variable ${brief(number)}, but the table ${codomain} has ${describeRows(names.length, 1)}`);
  });
  const [violation] = violations(instance as CSet, 1);
  if (violation) throw file.fault(violation);
  return { instance: instance as CSet<S>, variables, form };
}

/** Reads a small instance with no variables. An attribute left out where `hasDefault` allows is `undefined`. */
export function readAcsetState(
  text: string,
  name: string,
  schema: Schema,
  hasDefault: (object: number, field: number) => boolean,
): Instance<Value | undefined> {
  const { tables: coded, strings, gaps } = new StateReader(name, schema, hasDefault).write(text).end();
  const decoded = (type: Type, code: number): Value | undefined => {
    if (type.kind === "enum" || type.kind === "string") return (type.kind === "enum" ? type.values : strings)[code];
    return type.kind === "bool" ? code === 1 : code;
  };
  const tables = coded.map(({ size, columns }, object) => ({
    size,
    columns: schema.objects[object].fields.map(({ type }, field) =>
      Array.from(columns[field], (code) => decoded(type, code)),
    ),
  }));
  for (const { object, field, rows } of gaps)
    for (const row of Array.from(rows)) tables[object].columns[field][row] = undefined;
  return { schema, tables };
}

/** A table to write. A link is the number of a row, from 0. */
export interface TableCells {
  readonly size: number;
  cell(field: number, row: number): Term;
}

/** Rows in each piece of text. */
const ROWS_AT_ONCE = 4096;

export function checkWritable({ objects }: Schema): void {
  const clash = objects.find(({ fields }) => fields.some(({ name }) => name === "_id"));
  if (clash)
    throw new InputError({ message: `${clash.name} has a field _id, which ACSet JSON keeps for the row's number` });
}

/** The text of an instance, piece by piece, with one row to a line. */
export function* acsetPieces(
  schema: Schema,
  tables: readonly TableCells[],
  { form = "new", variables }: AcsetLayout = {},
): Generator<string> {
  checkWritable(schema);
  const { objects, codomains } = withTypeNames(schema);
  const numbers = new Map(
    [...(variables ?? [])].map(([type, names]) => [type, new Map(names.map((name, index) => [name, index + 1]))]),
  );
  const numberOf = (type: string, name: string) => {
    const known = numbers.get(type) ?? new Map<string, number>();
    numbers.set(type, known.set(name, known.get(name) ?? known.size + 1));
    return known.get(name);
  };
  let separator = "";
  function* table(name: string, size: number, cells: (row: number) => string[]): Generator<string> {
    let text = `${separator}  ${JSON.stringify(name)}: [`;
    separator = ",\n";
    for (let row = 0; row < size; row++) {
      const id = form === "new" ? [`"_id":${row + 1}`] : [];
      text += `${row > 0 ? "," : ""}\n    {${id.concat(cells(row))}}`;
      if ((row + 1) % ROWS_AT_ONCE > 0) continue;
      yield text;
      text = "";
    }
    yield text + (size > 0 ? "\n  ]" : "]");
  }

  yield "{\n";
  for (const [object, { name, fields }] of objects.entries()) {
    const { size, cell } = tables[object];
    const keys = fields.map((field) => `${JSON.stringify(field.name)}:`);
    yield* table(name, size, (row) =>
      fields.map(({ type }, field) => {
        const term = cell(field, row);
        if (isVariable(term)) return `${keys[field]}{"_var":${numberOf(codomains[object][field], term.variable)}}`;
        return keys[field] + writeValue(type.kind === "part" ? (term as number) + 1 : term);
      }),
    );
  }
  for (const [name, known] of numbers) yield* table(name, known.size, () => []);
  yield "\n}\n";
}

/** Attribute-type tables are written only if `layout` lists them or a variable needs them. */
export function writeAcset({ schema, tables }: Instance<Term>, layout: AcsetLayout = {}): string {
  const cells = tables.map(({ size, columns }): TableCells => ({ size, cell: (field, row) => columns[field][row] }));
  return [...acsetPieces(schema, cells, layout)].join("");
}

export function writeValue(value: Value): string {
  if (Object.is(value, -0)) return "-0.0";
  return JSON.stringify(typeof value === "number" && !Number.isFinite(value) ? String(value) : value);
}
