// Numbers as spreadsheets write them, with either decimal mark.
import { quoted, type Source } from "../data.ts";
import type { Delimiter } from "./rows.ts";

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
function decimalMark(cell: string): "." | "," | undefined {
  const last = Math.max(cell.lastIndexOf("."), cell.lastIndexOf(","));
  if (last < 0) return undefined;
  const repeated = cell.indexOf(cell[last]) < last;
  return (cell[last] === ".") === repeated ? "," : ".";
}

interface NumberCell {
  readonly cell: string;
  readonly offset: number;
  /** Its column's. */
  readonly name: string;
}

/** Settles numbers such as `1.200` by the other numbers of their file, or refuses them. */
export class DecimalMarks {
  private readonly source: Source;
  private readonly shown = new Set<string>();
  private readonly doubts = new Map<"point" | "whole point" | "comma", NumberCell>();

  constructor(source: Source) {
    this.source = source;
  }

  see(number: NumberCell, whole: boolean): void {
    const mark = decimalMark(number.cell);
    if (!mark) return;
    const kind = mark === "," ? "comma" : whole ? "whole point" : "point";
    if (!isDoubtful(number.cell)) this.shown.add(mark);
    else if (!this.doubts.has(kind)) this.doubts.set(kind, number);
  }

  /**
   * A point in a real is decimal unless something suggests decimal commas. Other doubtful marks need another cell to
   * show them decimal. The `others` are looked at only if the numbers that were read show no mark.
   */
  settle(others: Iterable<string>, delimiter?: Delimiter): void {
    const { shown, doubts } = this;
    if (doubts.size === 0) return;
    // Spreadsheets write semicolons where the comma is the decimal mark.
    let suspect = delimiter === ";";
    if (shown.size === 0) {
      for (const other of others) {
        const cell = other.replace(/\s?[%€]$/, "");
        const mark = decimalMark(cell);
        if (!mark || !isNumber(cell)) continue;
        suspect ||= mark === ",";
        // Between commas, a quoted "1,2" may be a list.
        if (!isDoubtful(cell) && (mark === "." || delimiter !== ",")) shown.add(mark);
      }
    }
    const [point, comma] = [shown.has("."), shown.has(",")];
    const settled = { point: !comma && (point || !suspect), "whole point": point && !comma, comma: comma && !point };
    for (const [kind, doubt] of doubts) if (!settled[kind]) throw this.doubtful(doubt);
  }

  doubtful({ cell, offset, name }: NumberCell): Error {
    const readings = `${parseNumber(cell)} or ${cell.replace(/[.,]/, "")}`;
    const mend = "save the file with commas between cells, decimal points and no thousands separators";
    return this.source.fault(offset, `${quoted(cell)} in column "${name}" could be ${readings}`, mend);
  }
}
