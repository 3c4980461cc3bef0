// Puts the rows of a table into the world.

import { quoted, Source } from "../../formats/data.ts";
import { type DataTable, type FieldColumn, idField } from "../../formats/tables/columns.ts";
import { checkSpellings, isMissingWord, refuseMissingId } from "../../formats/tables/ids.ts";
import { axisOf } from "../../model/space.ts";
import { wrap } from "../../model/values/geometry.ts";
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

/** For each row of a table whose first column is the ids, the part that has its id, or 0. */
export function partsWithIds(world: BuilderWorld, table: DataTable): Int32Array {
  const { find } = idFinder(world, table.object, table, table.columns[0]);
  return new Int32Array(table.rows).map((_, row) => find(row));
}

/** No table of a link's targets is there to catch a slip in their ids. */
function checkNewIds(table: DataTable, columns: readonly FieldColumn[]): void {
  // Its notes were due before the run.
  const source = new Source(table.source.path, table.source.text);
  const lists = columns.flatMap(({ type, labels, values, field }) => {
    const offsetOf = (label: number) => table.offsetOf(values.indexOf(label), field);
    return type.kind === "string" ? [{ source, texts: labels as readonly string[], offsetOf }] : [];
  });
  for (const { texts, offsetOf } of lists)
    for (const [label, text] of texts.entries())
      if (isMissingWord(text)) refuseMissingId(source, text, offsetOf(label));
  checkSpellings(lists);
}

/** Makes a part of `object` for each different id in the columns that link to it, and gives the parts of their rows. */
function createTargets(world: BuilderWorld, object: number, table: DataTable): Map<FieldColumn, Float64Array> {
  const { schema } = world.model;
  const columns = table.columns.filter(({ field }) => {
    const { type } = schema.objects[table.object].fields[field];
    return type.kind === "part" && type.object === object;
  });
  checkNewIds(table, columns);
  const made = new NumberMap(table.rows * columns.length);
  const [create, values, field] = [world.creator(object), blankValues(world, object), idField(schema, object)];
  const partFor = (id: number) => {
    if (made.get(id) === 0) {
      if (field >= 0) values[field] = id;
      world.reserve(object, 1);
      made.set(id, create(values));
    }
    return made.get(id);
  };
  return new Map(columns.map((column) => [column, encoded(world, column).map(partFor)]));
}

/** A column's value for each row as the world holds it: for a link, the part that it names. */
export function fieldValues(world: BuilderWorld, table: DataTable, column: FieldColumn): Float64Array {
  const { type } = world.model.schema.objects[table.object].fields[column.field];
  const length = axisOf(world.model.space, table.object, column.field)?.length;
  if (length?.kind === "constant")
    return column.values.map((x) => (Number.isNaN(x) ? x : wrap(x, Number(length.value))));
  if (type.kind !== "part") return encoded(world, column);
  const { name } = world.model.schema.objects[type.object];
  if (idField(world.model.schema, type.object) < 0) {
    const message = `this column is a link, but ${name} has no id to know its parts by`;
    throw table.source.fault(table.offsetOf(0, column.field), message, `add "id: string" to "object ${name}"`);
  }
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

/** Makes or fills in one part for each row, and gives those parts. Links create those of `targets` that have no parts. */
export function fillTable(world: BuilderWorld, table: DataTable, targets: readonly number[] = []): Int32Array {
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
  const absent = targets.filter((target) => world.parts(target).length === 0);
  const made = new Map(absent.flatMap((target) => [...createTargets(world, target, table)]));
  const cells = now.map((column) =>
    known && column === idColumn ? known.ids : (made.get(column) ?? fieldValues(world, table, column)),
  );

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
