// Finds the rows of delimited text. Papa Parse splits them; this adds each cell's offset, comments and runs of spaces.
/// <reference path="./papaparse.d.ts" />
import Papa from "papaparse";
import { LIMITS } from "../../model/limits.ts";
import type { Source } from "../data.ts";
import { unescapeFormula } from "./csv.ts";

/** A space stands for any run of spaces and tabs, and "" for a file of one column. */
export type Delimiter = "\t" | ";" | "," | " " | "";

export interface TextRow {
  /** Trimmed, unless quoted. */
  readonly cells: readonly string[];
  readonly offsets: readonly number[];
  /** What separates this row's cells: a space if it lacks the file's delimiter. */
  readonly delimiter: Delimiter;
  readonly start: number;
  /** Where the next row is looked for. */
  readonly end: number;
  /** The offset of a quote that opens a cell and does not close at the cell's end. */
  readonly unclosed?: number;
}

// A data file holds no NUL, so that stands for no delimiter.
const PARSERS = new Map(
  ["\t", ";", ",", " ", ""].map((delimiter) => [delimiter, new Papa.Parser({ delimiter: delimiter || "\0" })]),
);
const LINE_BREAK = /[\r\n]/g;
const NOT_BLANK = /[^ \t\ufeff]/g;
/** An odd run of quotes, which is where a quoted cell can end. */
const LONE_QUOTE = /(?<!")"(?:"")*(?!")/g;
/** A formula that failed in the first column is a bad cell, and no comment. */
export const SPREADSHEET_ERROR = /^#(N\/A\b|DIV\/0!|(VALUE|REF|NUM|NULL)!|NAME\?)/;

/** The offset of the last character of the first match at or after `from`, or else of the text's end. */
function seek(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : text.length;
}

export const isQuoted = ({ text }: Source, offset: number): boolean => text[offset] === '"';

function split(source: Source, start: number, delimiter: Delimiter): TextRow {
  const { text } = source;
  const parser = PARSERS.get(delimiter) as Papa.Parser;
  const cells: string[] = [];
  const offsets: number[] = [];
  const lineEnd = seek(LINE_BREAK, text, start);
  // Each pass reads from `at` to `end`. Another follows for a quote after blanks, or a quoted line break.
  passes: for (let at = start, end = lineEnd; ; ) {
    const line = text.slice(at, end);
    const spaced = delimiter === " " && line.includes("\t") && !line.includes('"') ? line.replaceAll("\t", " ") : line;
    const { data, errors } = parser.parse(spaced);
    const broken = errors.length > 0 ? at + errors[0].index - 1 : -1;
    for (const cell of data[0] ?? []) {
      if (at === broken) {
        const close = errors[0].code === "MissingQuotes" ? seek(LONE_QUOTE, text, end) : text.length;
        if (close < text.length) {
          end = seek(LINE_BREAK, text, close);
          continue passes;
        }
        const rest = text.slice(at, lineEnd);
        return { cells: [...cells, rest], offsets: [...offsets, at], delimiter, start, end: lineEnd, unclosed: at };
      }
      const inQuotes = text[at] === '"';
      const value = inQuotes ? cell : cell.trim();
      const first = value.length === cell.length ? at : at + cell.length - cell.trimStart().length;
      if (first > at && value[0] === '"') {
        at = first;
        continue passes;
      }
      if (delimiter !== " " || inQuotes || value !== "") {
        cells.push(unescapeFormula(value));
        offsets.push(first);
      }
      if (cells.length > LIMITS.dataColumns) throw source.fault(start, `a row has over ${LIMITS.dataColumns} cells`);
      at += cell.length;
      // Past the quotes, of which each inner one is doubled, and any blanks after them.
      if (inQuotes) for (at += cell.split('"').length + 1; at < end && text[at] !== delimiter; ) at++;
      at++;
    }
    return { cells, offsets, delimiter, start, end };
  }
}

/** The row that begins at `start`, be it empty or a comment. */
export function rowAt(source: Source, start: number, delimiter: Delimiter): TextRow {
  const row = split(source, start, delimiter);
  return row.cells.length === 1 && delimiter !== "" && delimiter !== " " ? split(source, start, " ") : row;
}

/**
 * The first row at or after the line that starts at `from`, past rows with nothing in them. A line that starts with
 * `#` or `%` is a comment, unless `isData` says otherwise of its offset.
 */
export function nextRow(
  source: Source,
  from: number,
  delimiter: Delimiter,
  isData?: (start: number) => boolean,
): TextRow | undefined {
  const { text } = source;
  for (let at = from; at < text.length; at++) {
    if (text[at] === "\n" || text[at] === "\r") continue;
    const first = seek(NOT_BLANK, text, at);
    const marked =
      text[first] === "%" || (text[first] === "#" && !SPREADSHEET_ERROR.test(text.slice(first, first + 8)));
    if (marked && !isData?.(at)) {
      at = seek(LINE_BREAK, text, at);
      continue;
    }
    const row = rowAt(source, at, delimiter);
    if (extent(row) > 0) return row;
    at = row.end;
  }
  return undefined;
}

/** The cells of the comment just above a row, without its mark. */
export function commentAbove(source: Source, row: TextRow): TextRow | undefined {
  const above = source.text.slice(0, row.start).trimEnd();
  const start = Math.max(above.lastIndexOf("\n"), above.lastIndexOf("\r")) + 1;
  const marks = /^\s*[#%]+ */.exec(above.slice(start));
  return marks ? rowAt(source, start + marks[0].length, row.delimiter) : undefined;
}

/** How many cells a row has, up to its last that is not empty. */
export function extent({ cells }: TextRow): number {
  let count = cells.length;
  while (count > 0 && cells[count - 1] === "") count--;
  return count;
}

export function firstRows(source: Source, delimiter: Delimiter, count: number, from = 0): TextRow[] {
  const rows: TextRow[] = [];
  for (let row = nextRow(source, from, delimiter); row; row = nextRow(source, row.end, delimiter)) {
    if (rows.push(row) === count) break;
  }
  return rows;
}
