// What the readers of ACSet JSON share: its tables, rows and cells, and the words for their faults.
import { describeRows } from "../../algebra/csets/constraints.ts";
import { admits, describeType } from "../../algebra/csets/cset.ts";
import type { AttributeType, Schema, Value } from "../../algebra/csets/schema.ts";
import { brief, type JsonFile } from "../json.ts";

/** JSON has no such numbers, so they are written as strings. */
export const NON_FINITE: readonly unknown[] = ["NaN", "Infinity", "-Infinity"];

export function tablesIn(file: JsonFile, { objects }: Schema): Map<string, unknown> {
  const root = file.object(file.root, "an instance");
  if (root.has("Ob") && root.has("Hom") && !objects.some(({ name }) => name === "Ob"))
    throw file.fault("this is a schema, not an instance");
  return root;
}

/** An empty table under another name is some other program's attribute type, and holds nothing to lose. */
export function refuseForeignTable(file: JsonFile, { objects }: Schema, table: string, rows: unknown, hint = ""): void {
  if (Array.isArray(rows) && rows.length === 0) return;
  const mend = `it has ${objects.map(({ name }) => name).join(", ")}${hint}`;
  throw file.fault(`the table "${table}" is not an object of the schema`, mend);
}

/** A row's values in the order of `fields`, and whether it has the `_id` of the new form. `row` counts from 0. */
export function readRow(file: JsonFile, item: unknown, table: string, row: number, fields: readonly string[]) {
  const cells: unknown[] = fields.map(() => undefined);
  let numbered = false;
  for (const [key, value] of file.object(item, `${table} ${row + 1}`)) {
    const field = fields.indexOf(key);
    if (field >= 0) cells[field] = value ?? undefined;
    else if (key !== "_id")
      throw file.fault(
        `${table} ${row + 1} has "${key}", which is not a field`,
        `${table} has ${fields.join(", ") || "none"}`,
      );
    else if (value === row + 1) numbered = true;
    else throw file.fault(`${table} ${row + 1} has the _id ${brief(value)}`, "an _id must be its row's number, from 1");
  }
  return { cells, numbered };
}

export const isVariableCell = (value: unknown): value is { _var: unknown } =>
  typeof value === "object" && value !== null && "_var" in value;

export function readAttribute(value: unknown, type: AttributeType, wrong: (why: string) => never): Value {
  if (type.kind === "real" && NON_FINITE.includes(value)) return Number(value);
  return admits(type, value) ? value : wrong(`is ${brief(value)}, which is not ${describeType(type)}`);
}

export const brokenLink = (value: unknown, target: string, size: number): string =>
  `is ${brief(value)}, but a link is a row number, and ${target} has ${describeRows(size, 1)}`;
