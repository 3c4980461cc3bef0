// Reads delimited text as a table of one object's fields.
import { LIMITS } from "../../model/limits.ts";
import { quoted, type Source } from "../data.ts";
import { CellReader, type CellTypes, type NumberRole } from "./cells.ts";
import { type DataTable, gapsOf, idField, NumberList } from "./columns.ts";
import { MarkedLines } from "./comments.ts";
import { type FileLayout, findLayout } from "./layout.ts";
import { indexOfHeading, matchFields } from "./names.ts";
import { isNumber } from "./numbers.ts";
import { checkRepeats } from "./repeats.ts";
import { extent, nextRow, rowAt, type TextRow } from "./rows.ts";
import { FOOTNOTE, withoutTotals } from "./totals.ts";

/** Which columns of a file fill which fields of an object. */
interface Filling {
  readonly types: CellTypes;
  readonly object: number;
  readonly fills: readonly { readonly index: number; readonly field: number; readonly role?: NumberRole }[];
}

/** A row may lack cells at its end only where a delimiter shows which ones it has. */
function checkWidth(source: Source, row: TextRow, { names, delimiter, header }: FileLayout): void {
  if (row.unclosed !== undefined)
    throw source.fault(row.unclosed, "this quote is never closed, or not at the end of its cell");
  // Spaces may stand for a tab between numbers. Otherwise a line without the delimiter is one cell, such as a remark.
  const stray = row.delimiter !== delimiter && (delimiter !== "\t" || !row.cells.every(isNumber));
  const count = stray ? 1 : row.cells.length;
  if (count === names.length) return;
  const long = !stray && extent(row) > names.length;
  if (!long && (count > names.length || (header && row.delimiter !== " "))) return;
  const [unnamed, listed] = [header ? "" : ', or name every column in "columns"', names.map(({ name }) => name)];
  const parted = row.delimiter === delimiter ? "" : ` and no ${JSON.stringify(delimiter)}`;
  throw source.fault(
    row.offsets[long ? names.length : 0],
    `this row has ${count} ${count === 1 ? "cell" : "cells"}${parted}, but the columns are ${quoted(listed.join(", "))}`,
    long && !parted
      ? `put quotes around a cell that holds the delimiter${unnamed}`
      : 'put "# " before a line that is not data',
  );
}

/** Reads the rows into the columns that `fills` picks, and shows each row to `visit`. */
export function readRows(
  source: Source,
  layout: FileLayout,
  { types, object, fills }: Filling,
  visit?: (row: TextRow) => void,
): DataTable & { rowOf(row: number): TextRow } {
  const { delimiter, header } = layout;
  const reader = new CellReader(source, types);
  const columns = fills.map(({ field, role }) => reader.column(object, field, role));
  const starts = new NumberList();
  const marked = new MarkedLines(source, layout);
  const after = (from: number) => nextRow(source, from, delimiter, marked.isData);
  // Files that were joined end to end repeat their header.
  const isHeader = ({ cells }: TextRow) => header?.cells.every((cell, index) => cell === cells[index]);
  for (let row = after(layout.start); row; row = after(row.end)) {
    if (isHeader(row)) continue;
    checkWidth(source, row, layout);
    if (starts.length === LIMITS.parts) throw source.fault(row.end, `the file has over ${LIMITS.parts} rows`);
    starts.push(row.start);
    for (let i = 0; i < fills.length; i++) {
      columns[i].add(row.cells[fills[i].index] ?? "", row.offsets[fills[i].index] ?? row.end);
    }
    visit?.(row);
  }
  marked.report();
  const { rowOf, offsetOf } = cellFinder(source, layout, starts.view(), fills);
  function* allCells() {
    for (let row = 0; row < starts.length; row++) yield* rowOf(row).cells;
  }
  return {
    source,
    object,
    rows: starts.length,
    columns: reader.finish(offsetOf, { cells: allCells(), delimiter }),
    rowOf,
    offsetOf,
  };
}

/** For a table whose rows are things of one kind, and which may end with their totals or a footnote. */
export function readRecords(source: Source, layout: FileLayout, into: Filling): ReturnType<typeof readRows> {
  let last: TextRow | undefined;
  const table = readRows(source, layout, into, (row) => {
    last = row;
    if (extent(row) > 1 || layout.names.length === 1 || !FOOTNOTE.test(row.cells[0])) return;
    const message = `${quoted(row.cells[0])} could be a footnote or a row of data`;
    throw source.fault(row.offsets[0], message, 'put "# " before each line that is not data');
  });
  return { ...table, ...withoutTotals(table, last) };
}

// Apart from `readRows`, so that a table keeps no reader alive.
function cellFinder(source: Source, { delimiter }: FileLayout, starts: Float64Array, fills: Filling["fills"]) {
  const rowOf = (row: number) => rowAt(source, starts[row], delimiter);
  const offsetOf = (row: number, field?: number) => {
    const { offsets, end } = rowOf(row);
    return offsets[fills.find((fill) => fill.field === field)?.index ?? 0] ?? end;
  };
  return { rowOf, offsetOf };
}

export function readTable(source: Source, types: CellTypes, object: number, columns?: readonly string[]): DataTable {
  const { name, fields } = types.schema.objects[object];
  const fieldNames = fields.map((field) => field.name);
  const layout = findLayout(source, {
    columns,
    score: (cells) => new Set(cells.map((cell) => indexOfHeading(fieldNames, cell)).filter((field) => field >= 0)).size,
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
  const table = readRecords(source, layout, { types, object, fills });
  const id = fills.findIndex(({ field }) => field === idField(types.schema, object));
  if (id >= 0) checkRepeats(source, layout, { column: table.columns[id], index: fills[id].index }, table.rowOf);
  return { ...table, gaps: gapsOf(fields, layout.names, fills) };
}
