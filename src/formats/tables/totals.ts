// A spreadsheet's last row may hold the totals of the others, and is then no row of data.

import { quoted } from "../data.ts";
import type { DataTable } from "./columns.ts";
import type { TextRow } from "./rows.ts";

export const TOTAL = /^((grand )?totals?|sum|summe|gesamt|ergebnis|somme|suma|totale|totaal):?$/i;
export const FOOTNOTE = /^((data )?sources?|(foot)?notes?|quelle|anmerkung(en)?|fuente|fonte)\s*:|^©/i;
/** A spreadsheet saves its numbers as it shows them, rounded. */
const ROUNDING = 0.01;

/** `last` is the table's last row. It stays if its numbers are no sums: a lockdown may be "total". */
export function withoutTotals(table: DataTable, last: TextRow | undefined): DataTable {
  const rows = table.rows - 1;
  const at = last?.cells.findIndex((cell) => TOTAL.test(cell)) ?? -1;
  if (!last || rows < 1 || at < 0) return table;
  const sums = table.columns
    .filter(({ labels, dated, values }) => !labels && !dated && !Number.isNaN(values[rows]))
    .map(({ values }) => {
      const sum = values.subarray(0, rows).reduce((sum, value) => sum + (value || 0), 0);
      return sum === values[rows] || Math.abs(sum - values[rows]) < ROUNDING * Math.abs(sum);
    });
  if (sums.length > 0 && !sums.includes(true)) {
    const message = `the last row, ${quoted(last.cells[at])}, is read as data, since its numbers are no sums`;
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
