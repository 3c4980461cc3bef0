// Cells of text become typed values, by what their fields are declared to be.
import type { AttributeType, Field, Schema } from "../../algebra/csets/schema.ts";
import { startDay } from "../../model/values/dates.ts";
import { quoted, type Source } from "../data.ts";
import { type FieldColumn, idField, NumberList, TextIndex } from "./columns.ts";
import { areSerialDates, compactDay, type DateCell, daysSince, needsStart, WRITE_ISO, writtenDate } from "./dates.ts";
import { looksMissing, refuseMissingId } from "./ids.ts";
import { indexOfName, wordsOf } from "./names.ts";
import { DecimalMarks, isDoubtful, parseNumber } from "./numbers.ts";
import { type Delimiter, isQuoted } from "./rows.ts";

const MISSING = /^(|na|n\/a|#n\/a|<na>|nan|nat|null)$/i;
const DATE_WORD = /^(date|day|time|onset)$/;
const FALSE = /^(false|f|no|n|0|0\.0)$/i;
const TRUE = /^(true|t|yes|y|1|1\.0)$/i;

/** What a reader needs to know of the model. */
export interface CellTypes {
  readonly schema: Schema;
  /** The date of time 0. */
  readonly start?: string;
}

/** Numbers that are a `time` may be dates, and an `amount` may not. Others may be if the model has a start. */
export type NumberRole = "time" | "amount";

const NO_NUMBER_MENDS: Record<NumberRole, string> = {
  time: 'if its row is not data, put "# " before it',
  amount: "if the value is not known, leave the cell empty",
};

/** What the cells of one file share: one can settle the decimal mark, or the order of day and month, of another. */
interface FileCells {
  readonly source: Source;
  readonly start?: string;
  readonly marks: DecimalMarks;
  readonly dates: DateCell[];
  readonly dateTexts: TextIndex;
}

interface ColumnReader {
  add(cell: string, offset: number): void;
  /** `days` has the value of each of the file's dates. */
  finish(offsetOf: (row: number) => number, days: readonly number[]): Omit<FieldColumn, "field" | "type">;
}

function textColumn({ source }: FileCells, name: string, holds: "id" | "link" | "text"): ColumnReader {
  const values = new NumberList();
  const texts = new TextIndex(source);
  const missing: { row: number; cell: string; offset: number }[] = [];
  let [bare, inQuotes] = [0, 0];
  return {
    add(written, offset) {
      // An accent may be saved as a character of its own, or with its letter.
      const cell = holds === "text" ? written : written.normalize();
      if (holds === "id") refuseMissingId(source, cell, offset);
      const absent = cell === "" || looksMissing(source, cell, offset);
      if (!absent) isQuoted(source, offset) ? inQuotes++ : bare++;
      else if (cell !== "") missing.push({ row: values.length, cell, offset });
      values.push(absent ? Number.NaN : texts.indexOf(cell, offset));
    },
    finish() {
      const column = values.view();
      // R puts all text in quotes, and its NA in none.
      if (missing.length > 0 && (bare > 0 || inQuotes === 0)) {
        for (const { row, cell, offset } of missing) column[row] = texts.indexOf(cell, offset);
        const [{ cell, offset }] = missing;
        const mend = "if it stands for a missing value, leave the cell empty; if it is text, put it in quotes";
        source.note(offset, `${cell} in column "${name}" is read as text`, mend);
      }
      return { values: column, labels: texts.texts };
    },
  };
}

function notA(source: Source, name: string, cell: string, offset: number, wanted: string, mend?: string): number {
  if (MISSING.test(cell)) return Number.NaN;
  throw source.fault(offset, `${quoted(cell)} in column "${name}" is not ${wanted}`, mend);
}

function choiceColumn({ source }: FileCells, name: string, choices?: readonly string[]): ColumnReader {
  const values = new NumberList();
  const wanted = choices ? `one of ${choices.join(", ")}` : "true or false";
  return {
    add(written, offset) {
      const cell = written.trim();
      const index = choices ? indexOfName(choices, cell) : [FALSE, TRUE].findIndex((words) => words.test(cell));
      values.push(index >= 0 ? index : notA(source, name, cell, offset, wanted));
    },
    finish: () => ({ values: values.view(), labels: choices ?? [false, true] }),
  };
}

/** Turns a column such as 20200301, 20200323 into days, if that is what it holds. */
function readCompactDates(file: FileCells, values: Float64Array, offsetOf: (row: number) => number): boolean {
  if (values.some((value) => value < 1e7 || value >= 1e8)) return false;
  const given = values.filter((value) => !Number.isNaN(value));
  if (4 * given.filter((value) => compactDay(value) !== undefined).length <= 3 * given.length) return false;
  const { source, start } = file;
  for (const [row, value] of values.entries()) {
    if (Number.isNaN(value)) continue;
    if (start === undefined) throw needsStart(source, offsetOf(row), String(value));
    const day = compactDay(value);
    if (day === undefined) throw source.fault(offsetOf(row), `the calendar has no day "${value}"`);
    values[row] = day - startDay(start);
  }
  return true;
}

function numberColumn(file: FileCells, name: string, whole: boolean, role?: NumberRole): ColumnReader {
  const { source, start, marks, dates, dateTexts } = file;
  const values = new NumberList();
  /** The first cell of each kind. A column of dates holds indices into `dates` until it is finished. */
  const first: { number?: number; date?: number } = {};
  const read = (cell: string, offset: number): number => {
    const number = parseNumber(cell);
    if (whole ? Number.isSafeInteger(number) : !Number.isNaN(number)) {
      marks.see({ cell, offset, name }, whole);
      first.number ??= offset;
      return number;
    }
    if (isDoubtful(cell)) throw marks.doubtful({ cell, offset, name });
    const date = role === "amount" ? undefined : writtenDate(cell);
    if (!date) {
      const mend = role !== "amount" && /^\d+[-/]\w+/.test(cell) ? WRITE_ISO : role && NO_NUMBER_MENDS[role];
      const numeric = whole ? `a whole number${Number.isInteger(number) ? " below 2^53" : ""}` : "a number";
      return notA(source, name, cell, offset, first.date === undefined ? numeric : "a date", mend);
    }
    if (start === undefined) throw needsStart(source, offset, cell);
    first.date ??= offset;
    const index = dateTexts.indexOf(cell, offset);
    dates[index] ??= { cell, offset, date };
    return index;
  };
  return {
    add: (cell, offset) => values.push(read(cell.trim(), offset)),
    finish(offsetOf, days) {
      const column = values.view();
      if (first.date === undefined) {
        const mayBeDates = role === "time" || (role === undefined && start !== undefined);
        const dated = mayBeDates && readCompactDates(file, column, offsetOf);
        if (dated && role === undefined) {
          source.note(first.number ?? 0, `column "${name}" is read as dates, in days since the start`, WRITE_ISO);
        }
        if (role === undefined && start !== undefined && areSerialDates(column, start)) {
          const message = `column "${name}" looks like dates that a spreadsheet saved as numbers`;
          if (wordsOf(name).some((word) => DATE_WORD.test(word)))
            throw source.fault(first.number ?? 0, message, WRITE_ISO);
          source.note(first.number ?? 0, `${message}, and is read as it stands`, `if so, ${WRITE_ISO}`);
        }
        return { values: column, dated };
      }
      if (first.number !== undefined) {
        const message = `column "${name}" has a number here, but a date on line ${source.lineAt(first.date)}`;
        throw source.fault(first.number, message, WRITE_ISO);
      }
      const times = column.map((index) => days[index] ?? Number.NaN);
      const partial = whole ? times.findIndex((time) => !Number.isNaN(time) && !Number.isInteger(time)) : -1;
      if (partial < 0) return { values: times, dated: true };
      throw source.fault(offsetOf(partial), `this date has a time of day, but "${name}" is an int`, "make it a real");
    },
  };
}

/** Reads the cells of one file into a column for each field that it fills. */
export class CellReader {
  private readonly file: FileCells;
  private readonly schema: Schema;
  private readonly columns: { field: number; type: AttributeType; reader: ColumnReader }[] = [];

  constructor(source: Source, { schema, start }: CellTypes) {
    this.file = { source, start, marks: new DecimalMarks(source), dates: [], dateTexts: new TextIndex(source) };
    this.schema = schema;
  }

  /** Starts the column of a field. */
  column(object: number, field: number, role?: NumberRole): Pick<ColumnReader, "add"> {
    const declared = this.schema.objects[object].fields[field];
    const { name } = declared;
    const type = this.cellType(declared);
    const isId = field === idField(this.schema, object);
    const isLink = declared.type.kind === "part";
    let reader: ColumnReader;
    if (type.kind === "string") reader = textColumn(this.file, name, isId ? "id" : isLink ? "link" : "text");
    else if (type.kind === "enum") reader = choiceColumn(this.file, name, type.values);
    else if (type.kind === "bool") reader = choiceColumn(this.file, name);
    else reader = numberColumn(this.file, name, type.kind === "int", isId || isLink ? "amount" : role);
    this.columns.push({ field, type, reader });
    return reader;
  }

  /** `others` are all the file's cells, since one that is not read may still show its decimal mark. */
  finish(
    offsetOf: (row: number, field: number) => number,
    others?: { cells: Iterable<string>; delimiter: Delimiter },
  ): FieldColumn[] {
    const { source, start, marks, dates } = this.file;
    marks.settle(others?.cells ?? [], others?.delimiter);
    const days = start === undefined ? [] : daysSince(source, dates, start);
    return this.columns.map(({ field, type, reader }) => ({
      field,
      type,
      ...reader.finish((row) => offsetOf(row, field), days),
    }));
  }

  /** A link's cells are its target's ids, or any text if those have none and are made from the column. */
  private cellType({ type }: Field): AttributeType {
    if (type.kind !== "part") return type;
    const id = this.schema.objects[type.object].fields[idField(this.schema, type.object)]?.type;
    return id && id.kind !== "part" ? id : { kind: "string" };
  }
}
