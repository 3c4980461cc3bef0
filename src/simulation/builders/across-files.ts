// What can be judged only with all the files that describe an object: how they spell ids, and which fields they fill.
import { quoted } from "../../formats/data.ts";
import { type DataTable, idField } from "../../formats/tables/columns.ts";
import { checkSpellings, type IdList } from "../../formats/tables/ids.ts";
import { resembled } from "../../formats/tables/names.ts";
import type { Model } from "../../model/model.ts";

export interface FileTable extends DataTable {
  readonly isNetwork: boolean;
  /** A file that is read later may bring newcomers. */
  readonly inInit: boolean;
}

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

/**
 * Files of one object with no id in common may be two groups, such as adults and children. But a table that describes
 * none of a network's nodes has named them in another way, and would double them.
 */
function checkOverlap(model: Model, tables: readonly FileTable[]): void {
  const lists = tables.flatMap((table) =>
    idList(model, table).flatMap((list) => (list.texts.length > 0 ? { ...table, ...list } : [])),
  );
  const sets = lists.map(({ texts }) => new Set(texts));
  const isApart = (i: number, others: readonly unknown[]) =>
    others.every((_, k) => k === i || !lists[i].texts.some((text) => sets[k].has(text)));
  for (const [i, { source, texts, offsetOf, object, isNetwork, inInit }] of lists.entries()) {
    const table =
      isNetwork && inInit && isApart(i, lists) ? lists.find((other) => !other.isNetwork && other.inInit) : undefined;
    const other = table ?? (i > 0 && isApart(i, lists.slice(0, i)) ? lists[0] : undefined);
    if (!other) continue;
    const message = `no id here is in ${other.source.path}, so the two files make different parts of ${model.schema.objects[object].name}`;
    const mend = `if they are the same parts, give them the same ids: this file has ${quoted(texts[0])}, and that one ${quoted(other.texts[0])}`;
    if (table) throw source.fault(offsetOf(0), message, `${mend}; if not, list this file's ids in a table too`);
    source.note(offsetOf(0), message, mend);
  }
}

export function checkTables(model: Model, tables: readonly FileTable[]): void {
  for (const object of new Set(tables.map((table) => table.object))) {
    const alike = tables.filter((table) => table.object === object);
    checkSpellings(alike.flatMap((table) => idList(model, table)));
    checkOverlap(model, alike);
    for (const table of alike) checkGaps(model, table, alike);
  }
}
