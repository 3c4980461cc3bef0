// Finds the delimiter, the header and the first row of data from the top of a delimited file.

import { quoted, type Source } from "../data.ts";
import { folded } from "./columns.ts";
import { isNumber } from "./numbers.ts";
import { type Delimiter, extent, firstRows, type TextRow } from "./rows.ts";

export interface FileLayout {
  readonly delimiter: Delimiter;
  readonly names: readonly { readonly name: string; readonly offset: number }[];
  readonly header?: TextRow;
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
const TITLE_MEND = 'if it is not data, put "#" before it; if it is, put a header above it';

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
function commonDelimiter(samples: Samples): Delimiter {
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

const END_WORD =
  /^(from|to|source|target|src|tgt|dst|dest|ego|alter|sender|receiver|recipient|parent|child|[ijuv])_?(node|vertex)?_?(id|name)?$/;
const NUMBERED = /^(\p{L}{2,}?)_?[12]$|^(\p{L}{2,})_[abij]$/u;

/** Whether two ends read as column names (`ego, alter` or `gene1, gene2`) and like nothing below them. */
function readAsHeadings(ends: readonly string[], below: readonly string[]): boolean {
  const words = (cell: string) => folded(cell.replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2"));
  const others = below.map(words);
  const named = ends.map(words);
  if (named.every((end) => END_WORD.test(end))) return !others.some((cell) => cell.length < 2 || END_WORD.test(cell));
  const [a, b] = named.map((end) => NUMBERED.exec(end)?.slice(1).join(""));
  return a !== undefined && a === b && !others.some((cell) => cell.startsWith(a));
}

/** With no header that is known by its names, only words above numbers can be told from data. */
function bareLayout(source: Source, samples: Samples, expectation: Expectation): FileLayout {
  const { columns } = expectation;
  const delimiter = columns?.length === 1 ? "" : commonDelimiter(samples);
  const rows = firstRows(source, delimiter, SAMPLE);
  const width = commonWidth(rows);
  const numeric = (column: number, below: readonly TextRow[]) =>
    below.length > 0 && below.every(({ cells }) => isNumber(cells[column] ?? ""));

  const top = rows.findIndex((row) => row.delimiter === delimiter && extent(row) === width);
  const hasNumbers = rows[top]?.cells.some((_, column) => numeric(column, rows.slice(top + 1)));
  const titled =
    hasNumbers && rows.slice(0, top).every(({ cells }) => !isNumber(cells[0]) && !isNumber(cells[1] ?? ""));
  const skipped = titled ? top : 0;
  const [first, ...below] = rows.slice(skipped);
  const names = columns ?? expectation.unnamed(first, width);
  const layout = { delimiter, names: names.map((name) => ({ name, offset: first.offsets[0] })) };
  const start = rows[skipped - 1]?.end ?? 0;

  const ends = expectation.ends(names);
  const words = !first.cells.some(isNumber);
  if (words && ends.length > 0 && ends.every((end) => numeric(end, below))) {
    return { ...layout, header: first, start: first.end };
  }
  const recurs = first.cells.some((cell, column) => cell && below.some(({ cells }) => cells[column] === cell));
  const endsOf = ({ cells }: TextRow) => ends.map((end) => cells[end] ?? "");
  const aboveNumbers = first.cells.some((cell, column) => cell !== "" && numeric(column, below));
  const headings = ends.length > 0 && below.length > 0 && readAsHeadings(endsOf(first), below.flatMap(endsOf));
  if (first.delimiter !== delimiter || (words && !recurs && (aboveNumbers || headings))) {
    const line = source.text.slice(first.offsets[0], first.end);
    throw source.fault(first.offsets[0], `${quoted(line)} could be a heading or a row of data`, TITLE_MEND);
  }
  return { ...layout, start };
}

export function findLayout(source: Source, expectation: Expectation): FileLayout {
  const samples: Samples = new Map([...DELIMITERS, " " as const].map((d) => [d, firstRows(source, d, SAMPLE)]));
  if ([...samples.values()].some((rows) => rows.length === 0)) throw source.fault(0, "the file has no rows");
  const header = findHeader(samples, expectation);
  if (!header) return bareLayout(source, samples, expectation);

  const { columns = header.cells } = expectation;
  const given = expectation.columns?.map(folded) ?? [];
  const moved = header.cells.findIndex((cell, index) => given.includes(folded(cell)) && given[index] !== folded(cell));
  if (moved >= 0) {
    const message = `the header has ${quoted(header.cells[moved])} in another place than "columns" has`;
    throw source.fault(header.offsets[moved], message, 'leave "columns" out');
  }
  const names = columns.map((name, index) => ({ name, offset: header.offsets[index] ?? header.end }));
  return { delimiter: header.cells.length === 1 ? "" : header.delimiter, names, header, start: header.end };
}
