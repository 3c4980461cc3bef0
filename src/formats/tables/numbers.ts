// Numbers as spreadsheets write them, with either decimal mark.

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const COMMA = /^[+-]?\d*,\d+(e[+-]?\d+)?$/i;
const GROUPED = /^([+-]?[1-9]\d{0,2}([,.' \u00a0\u202f\u2019])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
const INFINITE = /^[+-]?inf(inity)?$/i;

/** Whether the one mark in this number could as well part the thousands: `1,234` or `1.234`. */
export function isDoubtful(cell: string): boolean {
  return /^[+\u2212-]?[1-9]\d{0,2}[.,]\d{3}$/.test(cell);
}

/** NaN if the cell is no number. The mark of a doubtful one is read as the decimal mark. */
export function parseNumber(cell: string): number {
  if (PLAIN.test(cell)) return Number(cell);
  if (cell.startsWith("\u2212")) return parseNumber(`-${cell.slice(1)}`);
  if (COMMA.test(cell)) return Number(cell.replace(",", "."));
  if (INFINITE.test(cell)) return cell.startsWith("-") ? -Infinity : Infinity;
  const [, whole, separator, fraction = ""] = GROUPED.exec(cell) ?? [];
  return whole ? Number(`${whole.replaceAll(separator, "")}.${fraction}`) : Number.NaN;
}

export const isNumber = (cell: string): boolean => !Number.isNaN(parseNumber(cell));

/** The decimal mark that a number beyond doubt shows its file to use. `1.234.567` shows a comma. */
export function decimalMark(cell: string): "." | "," | undefined {
  const last = Math.max(cell.lastIndexOf("."), cell.lastIndexOf(","));
  if (last < 0) return undefined;
  const repeated = cell.indexOf(cell[last]) < last;
  return (cell[last] === ".") === repeated ? "," : ".";
}
