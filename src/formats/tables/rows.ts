// Splits delimited text into rows and cells. Beyond CSV it knows comment lines and runs of spaces, and it keeps
// each cell's offset.
import { LIMITS } from "../../model/limits.ts";
import type { Source } from "../data.ts";

/** A space stands for any run of spaces and tabs, and "" for a file of one column. */
export type Delimiter = "\t" | ";" | "," | " " | "";

export interface Row {
  /** Trimmed, unless quoted. */
  readonly cells: readonly string[];
  readonly offsets: readonly number[];
  /** What parts this row: a space if it lacks the file's delimiter. */
  readonly delimiter: Delimiter;
  /** Where the next row is looked for. */
  readonly end: number;
  /** The offset of a quote that opens a cell and does not close it. */
  readonly unclosed?: number;
}

const [TAB, LF, CR, SPACE, QUOTE, HASH, PERCENT, BOM] = [...'\t\n\r "#%\ufeff'].map((c) => c.charCodeAt(0));
const isBlank = (code: number) => code === SPACE || code === TAB || code === BOM;
const endsLine = (code: number) => code === LF || code === CR || Number.isNaN(code);

/** A formula that failed in the first column is a bad cell, and no comment. */
const isSpreadsheetError = (text: string, at: number) =>
  /^\s*#(N\/A\b|DIV\/0!|(VALUE|REF|NUM|NULL)!|NAME\?)/.test(text.slice(at, at + 24));

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text.charCodeAt(at + 1) === QUOTE) at = text.indexOf('"', at + 2);
  return at;
}

function skipBlanks(text: string, from: number, except: number): number {
  let at = from;
  while (isBlank(text.charCodeAt(at)) && text.charCodeAt(at) !== except) at++;
  return at;
}

function split(source: Source, start: number, delimiter: Delimiter): Row {
  const { text } = source;
  const spaced = delimiter === " ";
  const mark = spaced || delimiter === "" ? -1 : delimiter.charCodeAt(0);
  const cells: string[] = [];
  const offsets: number[] = [];
  let unclosed: number | undefined;
  for (let at = skipBlanks(text, start, mark); ; at = skipBlanks(text, at + 1, mark)) {
    const first = at;
    if (spaced && endsLine(text.charCodeAt(at))) return { cells, offsets, delimiter, end: at, unclosed };
    let cell: string | undefined;
    if (text.charCodeAt(at) === QUOTE) {
      const close = closingQuote(text, at);
      const inside = close < 0 ? "" : text.slice(at + 1, close);
      const after = spaced ? close + 1 : skipBlanks(text, close + 1, mark);
      const next = text.charCodeAt(after);
      if (close >= 0 && (endsLine(next) || next === mark || (spaced && isBlank(next)))) {
        cell = inside.replaceAll('""', '"');
        at = after;
      } else if (close < 0 || /[\r\n]/.test(inside)) unclosed ??= first;
    }
    if (cell === undefined) {
      let code = text.charCodeAt(at);
      while (code !== mark && !endsLine(code) && !(spaced && isBlank(code))) code = text.charCodeAt(++at);
      cell = text.slice(first, at).trim();
    }
    cells.push(cell);
    offsets.push(first);
    if (cells.length > LIMITS.dataColumns) throw source.fault(start, `a row has over ${LIMITS.dataColumns} cells`);
    if (endsLine(text.charCodeAt(at))) return { cells, offsets, delimiter, end: at, unclosed };
  }
}

/** The first row at or after the line that starts at `from`, past comments and rows with nothing in them. */
export function nextRow(source: Source, from: number, delimiter: Delimiter): Row | undefined {
  const { text } = source;
  for (let at = from; at < text.length; at++) {
    const first = text.charCodeAt(skipBlanks(text, at, -1));
    if ((first === HASH && !isSpreadsheetError(text, at)) || first === PERCENT || endsLine(first)) {
      while (!endsLine(text.charCodeAt(at))) at++;
      continue;
    }
    let row = split(source, at, delimiter);
    if (row.cells.length === 1 && delimiter !== "" && delimiter !== " ") row = split(source, at, " ");
    if (extent(row) > 0) return row;
    at = row.end;
  }
  return undefined;
}

/** How many cells a row has, up to its last that is not empty. */
export function extent({ cells }: Row): number {
  let count = cells.length;
  while (count > 0 && cells[count - 1] === "") count--;
  return count;
}

export function firstRows(source: Source, delimiter: Delimiter, count: number): Row[] {
  const rows: Row[] = [];
  for (let row = nextRow(source, 0, delimiter); row; row = nextRow(source, row.end, delimiter)) {
    if (rows.push(row) === count) break;
  }
  return rows;
}
