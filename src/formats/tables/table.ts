// Reads delimited text as a table of one object's fields.
import type { Schema } from "../../algebra/csets/schema.ts";
import { LIMITS } from "../../model/limits.ts";
import { quoted, type Source } from "../data.ts";
import { CellReader, type DataTable, indexOfName, matchFields, NumberList } from "./columns.ts";
import { type FileLayout, findLayout } from "./layout.ts";
import { extent, nextRow, type TextRow } from "./rows.ts";
import { withoutTotals } from "./totals.ts";

/** A row may lack cells at its end only where a delimiter shows which ones it has. */
function checkWidth(source: Source, row: TextRow, { names, delimiter, header }: FileLayout): void {
  if (row.unclosed !== undefined) throw source.fault(row.unclosed, "this quote is never closed");
  const count = row.cells.length;
  if (count === names.length) return;
  const long = extent(row) > names.length;
  if (!long && (count > names.length || (header && row.delimiter !== " "))) return;
  const [unnamed, listed] = [header ? "" : ', or name every column in "columns"', names.map(({ name }) => name)];
  const parted = row.delimiter === delimiter ? "" : ` and no ${JSON.stringify(delimiter)}`;
  throw source.fault(
    row.offsets[long ? names.length : 0],
    `this row has ${count} ${count === 1 ? "cell" : "cells"}${parted}, but the columns are ${quoted(listed.join(", "))}`,
    long && !parted
      ? `put quotes around a cell that holds the delimiter${unnamed}`
      : 'put "#" before a line that is not data',
  );
}

/** Reads the rows into the columns that `fills` picks, and shows each row to `visit`. */
export function readRows(
  source: Source,
  layout: FileLayout,
  into: { schema: Schema; object: number; fills: readonly { index: number; field: number }[] },
  visit?: (row: TextRow) => void,
): DataTable {
  const { delimiter, header, names } = layout;
  const { schema, object, fills } = into;
  const reader = new CellReader(source, schema);
  const columns = fills.map(({ index, field }) => reader.column(object, field, names[index].offset));
  const starts = new NumberList();
  // Files that were joined end to end repeat their header.
  const isHeader = ({ cells }: TextRow) => header?.cells.every((cell, index) => cell === cells[index]);
  let from = layout.start;
  for (let row = nextRow(source, from, delimiter); row; from = row.end, row = nextRow(source, from, delimiter)) {
    if (isHeader(row)) continue;
    checkWidth(source, row, layout);
    if (starts.length === LIMITS.parts) throw source.fault(row.end, `the file has over ${LIMITS.parts} rows`);
    starts.push(from);
    for (let i = 0; i < fills.length; i++) {
      columns[i].add(row.cells[fills[i].index] ?? "", row.offsets[fills[i].index] ?? row.end);
    }
    visit?.(row);
  }
  return {
    source,
    object,
    rows: starts.length,
    columns: columns.map((column) => column.finish()),
    offsetOf: cellFinder(source, layout, starts.view(), fills),
  };
}

const FOOTNOTE = /^((data )?sources?|(foot)?notes?|quelle|anmerkung(en)?|fuente|fonte)\s*:|^©/i;

/** For a table whose rows are things of one kind, and which may end with their totals or a footnote. */
export function readRecords(source: Source, layout: FileLayout, into: Parameters<typeof readRows>[2]): DataTable {
  let last: TextRow | undefined;
  const table = readRows(source, layout, into, (row) => {
    last = row;
    if (extent(row) > 1 || layout.names.length === 1 || !FOOTNOTE.test(row.cells[0])) return;
    const message = `${quoted(row.cells[0])} could be a footnote or a row of data`;
    throw source.fault(row.offsets[0], message, 'put "#" before each line that is not data');
  });
  return withoutTotals(table, last);
}

function cellFinder(
  source: Source,
  { delimiter }: FileLayout,
  starts: Float64Array,
  fills: readonly { index: number; field: number }[],
): DataTable["offsetOf"] {
  return (index, field) => {
    const row = nextRow(source, starts[index], delimiter) as TextRow;
    return row.offsets[fills.find((fill) => fill.field === field)?.index ?? 0] ?? row.end;
  };
}

export function readTable(source: Source, schema: Schema, object: number, columns?: readonly string[]): DataTable {
  const { name, fields } = schema.objects[object];
  const fieldNames = fields.map((field) => field.name);
  const layout = findLayout(source, {
    columns,
    score: (cells) => new Set(cells.map((cell) => indexOfName(fieldNames, cell)).filter((field) => field >= 0)).size,
    ends: () => [],
    unnamed(first) {
      throw source.fault(
        first.offsets[0],
        `no header names a field of ${name} (${fieldNames.join(", ") || "it has none"})`,
        `add a header, or name the file's columns in order, as in columns = "${fieldNames.join(", ")}"`,
      );
    },
  });
  const fills = matchFields(source, fields, layout.names);
  if (fills.length === 0 && fields.length > 0) {
    throw source.fault(layout.start, `"columns" names no field of ${name} (${fieldNames.join(", ")})`);
  }
  return readRecords(source, layout, { schema, object, fills });
}
