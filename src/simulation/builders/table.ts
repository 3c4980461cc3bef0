// Puts the rows of a table into the world.

import { quoted } from "../../formats/data.ts";
import { type DataTable, type FieldColumn, idField } from "../../formats/tables/columns.ts";
import { wrap } from "../../model/geometry.ts";
import { axisOf } from "../../model/space.ts";
import type { BuilderWorld } from "../world.ts";
import { NumberMap } from "./number-map.ts";
import { blankValues } from "./parts.ts";

const SHARED = -1;

export function cellText({ values, labels }: FieldColumn, row: number): string {
  return Number.isNaN(values[row]) ? "empty" : quoted(String(labels ? labels[values[row]] : values[row]));
}

/** The column in the world's codes. */
function encoded(world: BuilderWorld, { type, values, labels }: FieldColumn): Float64Array {
  if (!labels) return values;
  const codes = Float64Array.from(labels, (label) => world.encode(type, label));
  return values.map((label) => (Number.isNaN(label) ? label : codes[label]));
}

/** Finds the parts of `object` by the ids in a column, with room for `more` ids. */
function idFinder(world: BuilderWorld, object: number, table: DataTable, column: FieldColumn, more = 0) {
  const { schema } = world.model;
  const parts = world.parts(object);
  const byId = new NumberMap(parts.length + more);
  const field = idField(schema, object);
  for (const part of parts) {
    const id = world.get(object, field, part);
    byId.set(id, byId.get(id) === 0 ? part : SHARED);
  }
  const ids = encoded(world, column);
  const refuse = (row: number, howMany: string) => {
    const message = `${howMany} ${schema.objects[object].name} has the id ${cellText(column, row)}`;
    return table.source.fault(table.offsetOf(row, column.field), message);
  };
  /** The part with this row's id, or 0. */
  const find = (row: number): number => {
    const part = byId.get(ids[row]);
    if (part === SHARED) throw refuse(row, "more than one");
    return part;
  };
  return { ids, byId, find, refuse };
}

/** A column's value for each row as the world holds it: for a link, the part that it names. */
export function fieldValues(world: BuilderWorld, table: DataTable, column: FieldColumn): Float64Array {
  const { type } = world.model.schema.objects[table.object].fields[column.field];
  const length = axisOf(world.model.space, table.object, column.field)?.length;
  if (length?.kind === "constant")
    return column.values.map((x) => (Number.isNaN(x) ? x : wrap(x, Number(length.value))));
  if (type.kind !== "part") return encoded(world, column);
  const { ids, find, refuse } = idFinder(world, type.object, table, column);
  return ids.map((_, row) => {
    const part = find(row);
    if (part === 0) throw refuse(row, "no");
    return part;
  });
}

/** Refuses an empty cell whose field has no default. */
export function checkCells({ model }: BuilderWorld, table: DataTable): void {
  const { name, fields } = model.schema.objects[table.object];
  for (const { field, values } of table.columns) {
    const row = model.defaults[table.object][field] ? -1 : values.findIndex(Number.isNaN);
    if (row < 0) continue;
    const mend =
      fields[field].type.kind === "part" ? "a link must name a part" : `fill it in, or give it one in "object ${name}"`;
    const message = `"${fields[field].name}" has no value here, and no default`;
    throw table.source.fault(table.offsetOf(row, field), message, mend);
  }
}

/** Refuses to make a part from this row if a field has no column and no default, and is not `given`. */
export function checkColumns(
  { model }: BuilderWorld,
  table: DataTable,
  row: number,
  given: readonly number[] = [],
): void {
  const { name, fields } = model.schema.objects[table.object];
  const filled = [...given, ...table.columns.map(({ field }) => field)];
  const lacking = fields.find((_, field) => !filled.includes(field) && !model.defaults[table.object][field]);
  if (!lacking) return;
  const message = `this makes a new ${name}, but the file does not give its "${lacking.name}"`;
  const mend = `add that column${lacking.type.kind === "part" ? "" : `, or a default in "object ${name}"`}`;
  throw table.source.fault(table.offsetOf(row), message, mend);
}

/** Makes or fills in one part for each row, and gives those parts. */
export function fillTable(world: BuilderWorld, table: DataTable): Int32Array {
  const { object, rows, columns } = table;
  const { schema } = world.model;
  checkCells(world, table);
  const idColumn = columns.find(({ field }) => field === idField(schema, object));
  const known = idColumn && idFinder(world, object, table, idColumn, rows);
  // A link to the table's own object may name a later row, so it is set once all rows are in.
  const later = columns.filter(({ field }) => {
    const { type } = schema.objects[object].fields[field];
    return type.kind === "part" && type.object === object;
  });
  const now = columns.filter((column) => !later.includes(column));
  const cells = now.map((column) => (known && column === idColumn ? known.ids : fieldValues(world, table, column)));

  const parts = new Int32Array(rows).map((_, row) => known?.find(row) ?? 0);
  if (parts.includes(0)) checkColumns(world, table, parts.indexOf(0));
  world.reserve(object, parts.filter((part) => part === 0).length);
  const create = world.creator(object);
  const values = blankValues(world, object);
  for (const { field } of later) values[field] = 0;
  for (let row = 0; row < rows; row++) {
    parts[row] ||= known?.find(row) ?? 0;
    if (parts[row] !== 0) {
      for (let i = 0; i < now.length; i++) {
        if (!Number.isNaN(cells[i][row])) world.set(object, now[i].field, parts[row], cells[i][row]);
      }
      continue;
    }
    for (let i = 0; i < now.length; i++) values[now[i].field] = cells[i][row];
    parts[row] = create(values);
    if (known && !Number.isNaN(known.ids[row])) known.byId.set(known.ids[row], parts[row]);
  }
  for (const column of later) {
    fieldValues(world, table, column).forEach((target, row) => {
      world.set(object, column.field, parts[row], target);
    });
  }
  return parts;
}
