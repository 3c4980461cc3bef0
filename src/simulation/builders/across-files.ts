// What can be judged only with all the files that describe an object: how they spell ids, and which fields they fill.
import { quoted } from "../../formats/data.ts";
import { type DataTable, idField } from "../../formats/tables/columns.ts";
import { checkSpellings, type IdList } from "../../formats/tables/ids.ts";
import { resembled } from "../../formats/tables/names.ts";
import type { Model } from "../../model/model.ts";

const idColumn = ({ schema }: Model, { object, columns }: DataTable) =>
  columns.find(({ field }) => field === idField(schema, object));

function idList(model: Model, table: DataTable): IdList[] {
  const column = idColumn(model, table);
  if (column?.type.kind !== "string") return [];
  const offsetOf = (index: number) => table.offsetOf(column.values.indexOf(index), column.field);
  return [{ source: table.source, texts: column.labels as readonly string[], offsetOf }];
}

/** Whether `other` has a row for every part of `table`. */
function covers(model: Model, other: DataTable, table: DataTable): boolean {
  const [theirs, ours] = [other, table].map((each) => {
    const column = idColumn(model, each);
    return column && Array.from(column.values, (value) => column.labels?.[value] ?? value);
  });
  const known = new Set(theirs);
  return ours?.every((id) => known.has(id)) ?? false;
}

/** A field that no column fills keeps its default, which is seldom meant if a column has nearly its name. */
function checkGaps(model: Model, table: DataTable, others: readonly DataTable[]): void {
  const { source, object, gaps } = table;
  if (!gaps || table.rows === 0) return;
  const { name, fields } = model.schema.objects[object];
  const fillers = others.filter(({ columns }) => columns.some(({ field }) => gaps.fields.includes(field)));
  const elsewhere = fillers.filter((other) => covers(model, other, table)).flatMap(({ columns }) => columns);
  const unfilled = gaps.fields.filter((field) => !elsewhere.some((column) => column.field === field));
  const namesOf = (some: readonly number[]) => some.map((field) => fields[field].name);
  for (const column of gaps.unread) {
    const lost = resembled(column.name, namesOf(unfilled));
    const meant = lost ?? resembled(column.name, namesOf(gaps.fields));
    if (meant === undefined) continue;
    const message = `column ${quoted(column.name)} is not read, and no column here fills the field "${meant}" of ${name}`;
    const mend = `if it is that field, name it ${meant}; if not, give it a name that is less alike, in the file or in "columns"`;
    if (lost) throw source.fault(column.offset, message, mend);
    source.note(column.offset, message, mend);
  }
  const empty = table.columns.filter(({ values }) => values.every(Number.isNaN)).map(({ field }) => field);
  const defaulted = namesOf([...unfilled, ...empty].filter((field) => model.defaults[object][field])).map(quoted);
  if (defaulted.length === 0) return;
  const [them, their] = defaulted.length === 1 ? ["field", "its default"] : ["fields", "their defaults"];
  source.note(gaps.offset, `no column fills the ${them} ${defaulted.join(", ")}, so a new ${name} takes ${their}`);
}

/** Two files of one object with no id in common have most likely named the same parts in two ways. */
function checkOverlap(model: Model, lists: readonly IdList[], object: number): void {
  const filled = lists.filter(({ texts }) => texts.length > 0);
  if (filled.length < 2) return;
  const seen = new Set(filled[0].texts);
  for (const { source, texts, offsetOf } of filled.slice(1)) {
    if (!texts.some((text) => seen.has(text))) {
      const message = `no id here is in ${filled[0].source.path}, so the two files make different parts of ${model.schema.objects[object].name}`;
      source.note(
        offsetOf(0),
        message,
        `if they are the same parts, give them the same ids: this file has ${quoted(texts[0])}, and that one ${quoted(filled[0].texts[0])}`,
      );
    }
    for (const text of texts) seen.add(text);
  }
}

export function checkTables(model: Model, tables: readonly DataTable[]): void {
  for (const object of new Set(tables.map((table) => table.object))) {
    const alike = tables.filter((table) => table.object === object);
    const lists = alike.flatMap((table) => idList(model, table));
    checkSpellings(lists);
    checkOverlap(model, lists, object);
    for (const table of alike) checkGaps(model, table, alike);
  }
}
