// Rows of one table that have the same id.
import { quoted, type Source } from "../data.ts";
import type { FieldColumn } from "./columns.ts";
import type { FileLayout } from "./layout.ts";
import { parseNumber } from "./numbers.ts";
import type { TextRow } from "./rows.ts";

/** The row numbers that pandas and R write. */
const ROW_NAMES = /^(|Unnamed: 0)$/;

function repeatedValues({ values, labels }: FieldColumn): Set<number> {
  if (labels?.length === values.length) return new Set();
  return new Set(values.toSorted().filter((value, k, sorted) => value === sorted[k + 1]));
}

/** They make one part, so they are refused if any of their cells differ, whether or not the model reads it. */
export function checkRepeats(
  source: Source,
  { names }: FileLayout,
  ids: { column: FieldColumn; index: number },
  rowOf: (row: number) => TextRow,
): void {
  const repeated = repeatedValues(ids.column);
  if (repeated.size === 0) return;
  /** For each id and column, the first row that fills that cell. */
  const givers = new Map<number, TextRow[]>();
  let noted = false;
  for (const [k, id] of ids.column.values.entries()) {
    if (!repeated.has(id)) continue;
    const row = rowOf(k);
    const earlier = givers.get(id) ?? [];
    const first = earlier[ids.index];
    givers.set(id, earlier);
    const shown = `the id ${quoted(row.cells[ids.index])}`;
    for (const [index, { name }] of names.entries()) {
      const cell = row.cells[index];
      if (!cell || ROW_NAMES.test(name)) continue;
      earlier[index] ??= row;
      const other = earlier[index].cells[index];
      if (other === cell || parseNumber(other) === parseNumber(cell)) continue;
      const there = `${quoted(other)} on line ${source.lineAt(earlier[index].start)}`;
      const mend = "give each its own id or, if they are the same, keep one row";
      throw source.fault(row.offsets[index], `${shown} has ${name} ${quoted(cell)} here, but ${there}`, mend);
    }
    if (!first || noted) continue;
    const message = `${shown} is also on line ${source.lineAt(first.start)}, and rows with one id make one part`;
    source.note(row.offsets[ids.index], message, "give each its own id, or keep one row");
    noted = true;
  }
}
