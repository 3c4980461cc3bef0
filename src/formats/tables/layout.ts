// Finds the delimiter, the header and the first row of data from the top of a delimited file.

import { quoted, type Source } from "../data.ts";
import { writtenDate } from "./dates.ts";
import { isMissingWord } from "./ids.ts";
import { type ColumnName, folded } from "./names.ts";
import { isNumber } from "./numbers.ts";
import { commentAbove, type Delimiter, extent, firstRows, isQuoted, type TextRow } from "./rows.ts";

export interface FileLayout {
  readonly delimiter: Delimiter;
  readonly names: readonly ColumnName[];
  readonly header?: TextRow;
  /** Whether the file has names that the reader knows, in its header or in a comment. */
  readonly recognised?: boolean;
  /** Where the data starts. */
  readonly start: number;
}

/** What a reader knows of the file that it wants. */
export interface Expectation {
  /** The names given for a file with no header. */
  readonly columns?: readonly string[];
  /** How many of these cells are names that the reader knows; 0 if they are no header. */
  score(cells: readonly string[]): number;
  /** The names of `width` columns that nothing names, or a refusal. */
  unnamed(first: TextRow, width: number): readonly string[];
  /** Which of the columns hold the ends of edges. */
  ends(names: readonly string[]): readonly number[];
}

const SAMPLE = 100;
const DELIMITERS = ["\t", ";", ","] as const;
export const TITLE_MEND = 'if it is not data, put "# " before it; if it is, put a header above it';

type Samples = ReadonlyMap<Delimiter, readonly TextRow[]>;

/** The row that names the most fields. Those above it are titles, so they must not look like rows of the table. */
function findHeader(samples: Samples, { score, columns }: Expectation): TextRow | undefined {
  const delimited = new Set(
    DELIMITERS.flatMap((d) => samples.get(d)?.flatMap((row) => (row.delimiter === d ? row.end : [])) ?? []),
  );
  const given = new Set(columns?.map(folded));
  let best: { row: TextRow; rank: number } | undefined;
  for (const [delimiter, rows] of samples) {
    for (const [index, row] of rows.entries()) {
      if (row.delimiter !== delimiter || (delimiter === " " && delimited.has(row.end))) continue;
      const width = extent(row);
      const known = Math.max(score(row.cells), row.cells.filter((cell) => cell && given.has(folded(cell))).length);
      const sure = known >= Math.min(2, width);
      if (known === 0 || (columns && !sure)) continue;
      const alike = (others: readonly TextRow[]) => others.filter((other) => extent(other) === width).length;
      if (width > 1 && alike(rows.slice(0, index)) >= (sure ? 3 : 1)) continue;
      const below = rows.slice(index + 1);
      if (delimiter === " " && known < width && below.length > 0 && alike(below) === 0) continue;
      const rank = known + (width > 1 ? 0.5 : 0);
      if (!best || rank > best.rank || (rank === best.rank && row.end < best.row.end)) best = { row, rank };
    }
  }
  return best?.row;
}

/** The delimiter of most rows, where no header shows it. In `1 2 0,5` the comma is a decimal mark. */
export function commonDelimiter(samples: Samples): Delimiter {
  const decimal = ({ cells }: TextRow) =>
    cells.length > 2 && cells.every((cell) => !cell.includes(",") || isNumber(cell));
  const common = DELIMITERS.find((delimiter) => {
    const rows = samples.get(delimiter) ?? [];
    return 2 * rows.filter((row) => row.delimiter === delimiter).length >= rows.length;
  });
  return common === undefined || (common === "," && samples.get(" ")?.every(decimal)) ? " " : common;
}

function commonWidth(rows: readonly TextRow[]): number {
  const counts = new Map<number, number>();
  for (const row of rows) counts.set(extent(row), (counts.get(extent(row)) ?? 0) + 1);
  return [...counts].reduce((most, next) => (next[1] >= most[1] ? next : most))[0];
}

export const isValue = (cell: string) => isNumber(cell) || writtenDate(cell) !== undefined;

const namesOf = ({ cells, offsets }: TextRow) => cells.map((name, index) => ({ name, offset: offsets[index] }));

/** With no header that is known by its names, only words above numbers can be told from data. */
function bareLayout(source: Source, samples: Samples, expectation: Expectation): FileLayout {
  const { columns } = expectation;
  const delimiter = columns?.length === 1 ? "" : commonDelimiter(samples);
  const rows = firstRows(source, delimiter, SAMPLE);
  // NumPy and others write the header as a comment.
  const comment = columns ? undefined : commentAbove(source, rows[0]);
  if (comment?.cells.length === rows[0].cells.length && expectation.score(comment.cells) > 0) {
    return { delimiter, names: namesOf(comment), recognised: true, start: rows[0].start };
  }
  const width = commonWidth(rows);
  const numeric = (column: number, below: readonly TextRow[]) =>
    below.length > 0 && below.every(({ cells }) => isValue(cells[column] ?? ""));

  const top = rows.findIndex((row) => row.delimiter === delimiter && extent(row) === width);
  const hasNumbers = rows[top]?.cells.some((_, column) => numeric(column, rows.slice(top + 1)));
  const titled = hasNumbers && rows.slice(0, top).every(({ cells }) => !isValue(cells[0]) && !isValue(cells[1] ?? ""));
  const skipped = titled ? top : 0;
  const [first, ...below] = rows.slice(skipped);
  const names = columns ?? expectation.unnamed(first, width);
  const layout = { delimiter, names: names.map((name) => ({ name, offset: first.offsets[0] })) };
  const start = rows[skipped - 1]?.end ?? 0;

  const ends = expectation.ends(names);
  const words = !first.cells.some(isValue);
  if (words && ends.length > 0 && ends.every((end) => numeric(end, below))) {
    return { ...layout, header: first, start: first.end };
  }
  const recurs = first.cells.some((cell, column) => cell && below.some(({ cells }) => cells[column] === cell));
  // A word above numbers is no data, unless it is a gap in a row that is like the others.
  const isHeading = (cell: string, column: number) =>
    cell !== "" && numeric(column, below) && !(recurs && isMissingWord(cell));
  if (first.delimiter !== delimiter || (words && first.cells.some(isHeading))) {
    const line = source.text.slice(first.offsets[0], first.end);
    throw source.fault(first.offsets[0], `${quoted(line)} could be a heading or a row of data`, TITLE_MEND);
  }
  return { ...layout, start };
}

/** The header of a file of one column may have spaces, as in `age (years)`. */
function loneHeading(source: Source, { score, columns }: Expectation): TextRow | undefined {
  return columns ? undefined : firstRows(source, "", 1).find(({ cells }) => score(cells) > 0);
}

/** R's `write.table` starts each row with its name, in quotes, and has no heading for that column. */
function hasRowNames(source: Source, header: TextRow, delimiter: Delimiter): boolean {
  const rows = firstRows(source, delimiter, SAMPLE, header.end);
  const isNamed = ({ cells, offsets }: TextRow) =>
    cells.length === header.cells.length + 1 &&
    cells.at(-1) !== "" &&
    /^\d+$/.test(cells[0]) &&
    isQuoted(source, offsets[0]);
  return rows.length > 0 && rows.every(isNamed);
}

/** The first rows, as each delimiter would split them. */
export function samplesOf(source: Source): Samples {
  const samples: Samples = new Map([...DELIMITERS, " " as const].map((d) => [d, firstRows(source, d, SAMPLE)]));
  if ([...samples.values()].some((rows) => rows.length === 0)) throw source.fault(0, "the file has no rows");
  return samples;
}

export function findLayout(source: Source, expectation: Expectation): FileLayout {
  const samples = samplesOf(source);
  const header = findHeader(samples, expectation) ?? loneHeading(source, expectation);
  if (!header) return bareLayout(source, samples, expectation);

  const { columns = header.cells } = expectation;
  const given = expectation.columns?.map(folded) ?? [];
  const moved = header.cells.findIndex((cell, index) => given.includes(folded(cell)) && given[index] !== folded(cell));
  if (moved >= 0) {
    const message = `the header has ${quoted(header.cells[moved])} in another place than "columns" has`;
    throw source.fault(header.offsets[moved], message, 'leave "columns" out');
  }
  const names = columns.map((name, index) => ({ name, offset: header.offsets[index] ?? header.end }));
  const delimiter = header.cells.length === 1 ? "" : header.delimiter;
  if (!expectation.columns && hasRowNames(source, header, delimiter)) names.unshift({ name: "", offset: header.start });
  return { delimiter, names, header, recognised: true, start: header.end };
}
