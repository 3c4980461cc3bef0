// A spreadsheet's last row may hold the totals of the others, and is then no row of data.

import { quoted } from "../data.ts";
import type { DataTable, FieldColumn } from "./columns.ts";
import type { TextRow } from "./rows.ts";

export const TOTAL = /^((grand )?totals?|sum|summe|gesamt|ergebnis|somme|suma|totale|totaal):?$/i;
/** pandas heads its margins `All`, and they may be sums or means. */
const SUMMARY = /^(all|overall|mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio):?$/i;
export const FOOTNOTE = /^((data )?sources?|(foot)?notes?|quelle|anmerkung(en)?|fuente|fonte)\s*:|^©/i;
/** A spreadsheet saves its numbers as it shows them, rounded. */
const ROUNDING = 0.01;

/** `last` is the table's last row. It stays if its numbers are no sums: a lockdown may be "total". */
export function withoutTotals(table: DataTable, last: TextRow | undefined): DataTable {
  const rows = table.rows - 1;
  const at = last?.cells.findIndex((cell) => TOTAL.test(cell) || SUMMARY.test(cell)) ?? -1;
  if (!last || rows < 1 || at < 0) return table;
  const isTotal = TOTAL.test(last.cells[at]);
  // A word such as "all" is common in data, so it heads a summary only as the row's first cell, and only this once.
  const recurs = ({ labels, values }: FieldColumn) =>
    labels?.[values[rows]] === last.cells[at] && values.indexOf(values[rows]) < rows;
  if (!isTotal && (rows < 2 || last.cells.slice(0, at).some(Boolean) || table.columns.some(recurs))) return table;
  const sums = table.columns
    .filter(({ labels, dated, values }) => !labels && !dated && !Number.isNaN(values[rows]))
    .map(({ values }) => {
      const given = values.subarray(0, rows).filter((value) => !Number.isNaN(value));
      const sum = given.reduce((total, value) => total + value, 0);
      const expected = isTotal ? [sum] : [sum, sum / given.length];
      return expected.some(
        (each) => each === values[rows] || Math.abs(each - values[rows]) < ROUNDING * Math.abs(each),
      );
    });
  if (sums.length > 0 && !sums.includes(true)) {
    const message = `the last row, ${quoted(last.cells[at])}, is read as data, since its numbers are no ${isTotal ? "sums" : "sums or means"}`;
    table.source.note(last.offsets[at], message, 'if it is not data, put "# " before it; if it is, move it up');
    return table;
  }
  // Among words alone, only the first cell can be a heading.
  if (sums.length === 0 && last.cells.slice(0, at).some(Boolean)) return table;
  if (sums.length > 0 && !sums.includes(false)) {
    const columns = table.columns.map((column) => ({ ...column, values: column.values.subarray(0, rows) }));
    return { ...table, rows, columns };
  }
  throw table.source.fault(
    last.offsets[at],
    `the last row, ${quoted(last.cells[at])}, could be the totals of the others or a row of data`,
    'if it is not data, put "# " before it; if it is, move it up',
  );
}
