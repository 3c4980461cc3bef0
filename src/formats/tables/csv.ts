// Writes CSV in which text stays text, for a spreadsheet and for our own readers.
/// <reference path="./papaparse.d.ts" />
import Papa from "papaparse";
import type { Value } from "../../algebra/csets/schema.ts";

/**
 * What a spreadsheet would run as a formula, which a signed number is not. Such text is written after an apostrophe.
 * So is text that only looks escaped, so that reading can always take one apostrophe off.
 */
const FORMULA = /^(?![+-]((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|Infinity)$)(['\s]*[=+\-@].|'*[\t\r])/s;

/** Quotes tell an empty string from a missing value, and keep text from being taken for a comment or two cells. */
const needsQuotes = (text: string) => /^$|^[#%\s]|\s$|[;\t]/.test(text);

const GAP = /^(n\/?a|<na>|nan|null|none|\\n|[.?\u2013-])$/i;

function cell(value: Value | undefined): string {
  if (value === undefined) return "";
  if (typeof value !== "string") return String(Number(value));
  return Papa.unparse([[value]], { escapeFormulae: FORMULA, quotes: needsQuotes });
}

export const csvLine = (values: readonly (Value | undefined)[]): string => `${values.map(cell).join(",")}\n`;

/** A part's text, which `table` may read back, and must then not take for a gap. */
export const textCell = (text: string): string => (GAP.test(text) ? `"${text}"` : cell(text));

export const unescapeFormula = (cell: string): string =>
  cell[0] === "'" && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell;
