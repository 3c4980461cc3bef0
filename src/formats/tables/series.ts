// Reads a table's column of times, with one column of values as a time series, or several as observations.
import { REAL } from "../../model/expressions.ts";
import type { Series } from "../../model/model.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { quoted, type Source } from "../data.ts";
import type { DataTable } from "./columns.ts";
import { writtenDate } from "./dates.ts";
import { type FileLayout, findLayout } from "./layout.ts";
import { folded, indexOfHeading, matchFields, stem } from "./names.ts";
import { nextRow } from "./rows.ts";
import { readRows } from "./table.ts";
import { GIVE_UNIT, refuseCodedDates, refuseOtherUnit, refuseSplitTime } from "./time-units.ts";

const TIME = /^(t|time)$/;
const DATE = /^(date|date_?time|timestamp)$/;
const TIME_UNIT = /^(time_.*|(second|minute|hour|day|week|month|year|step)s?)$/;

const namesTime = (heading: string) => [TIME, DATE, TIME_UNIT].some((words) => words.test(stem(heading)));

const listed = ({ names }: FileLayout) =>
  `the columns are ${quoted(names.flatMap(({ name }) => name || []).join(", "))}`;

/** The place of the time among the columns, of which `taken` are known to be values. */
function timeColumn(source: Source, layout: FileLayout, taken: readonly number[], start: string | undefined): number {
  const { names, delimiter } = layout;
  const free = [...names.keys()].filter((index) => !taken.includes(index));
  const named = free.filter((index) => names[index].name !== "");
  const called = (words: RegExp) => free.filter((index) => words.test(stem(names[index].name)));
  const cells = nextRow(source, layout.start, delimiter)?.cells ?? [];
  const dates = [called(DATE), free.filter((index) => writtenDate(cells[index] ?? ""))];
  const byRank = [
    called(TIME),
    ...(start === undefined ? [called(TIME_UNIT), ...dates] : [...dates, called(TIME_UNIT)]),
    named.length + Math.min(taken.length, 1) === 2 ? [named[0]] : [],
  ];
  const times = byRank.find((found) => found.length > 0);
  if (times?.length === 1) return times[0];
  const mend = 'name just one "time", in the header or in "columns"';
  throw source.fault(names[0].offset, `it is not clear which column is the time: ${listed(layout)}`, mend);
}

/** Reads the columns at `indices`, the time first. Gives the rows that have some value, by rising time. */
function readTimed(source: Source, layout: FileLayout, indices: readonly number[], start: string | undefined) {
  const fields = indices.map((index) => ({ name: layout.names[index].name || "time", type: REAL }));
  const table = readRows(source, layout, {
    types: { schema: { objects: [{ name: "", fields }], equations: [] }, start },
    object: 0,
    fills: indices.map((index, field) => ({ index, field, role: field === 0 ? "time" : "amount" })),
  });
  const [times, ...values] = table.columns.map((each) => each.values);
  const given = (row: number) => values.some((column) => !Number.isNaN(column[row]));
  const all = new Int32Array(table.rows).map((_, row) => row);
  if (!all.some(given)) throw source.fault(layout.names[indices[1]].offset, `column "${fields[1].name}" has no values`);
  const rows = all.filter((row) => given(row) || Number.isFinite(times[row]));
  for (const row of rows) {
    const field = Number.isFinite(times[row])
      ? table.columns.findIndex((column) => Math.abs(column.values[row]) === Infinity)
      : 0;
    if (field >= 0) {
      throw source.fault(table.offsetOf(row, field), `"${fields[field].name}" needs a finite number here`);
    }
  }
  return { table, rows: rows.sort((a, b) => times[a] - times[b] || a - b) };
}

const gather = ({ columns }: DataTable, field: number, rows: Int32Array) =>
  Float64Array.from(rows, (row) => columns[field].values[row]);

/** The place of the column that a series names. */
function namedColumn(source: Source, layout: FileLayout, column: string): number {
  const texts = layout.names.map(({ name }) => name);
  const tests = [
    (text: string) => text === column,
    (text: string) => folded(text) === folded(column),
    (text: string) => stem(text) === folded(column),
  ];
  const test = tests.find((each) => texts.some(each));
  const refuse = (message: string, mend: string) => source.fault(layout.names[0].offset, message, mend);
  if (!test) throw refuse(`there is no column ${quoted(column)}`, didYouMean(column, texts, listed(layout)));
  if (texts.filter(test).length > 1)
    throw refuse(`more than one column could be ${quoted(column)}`, "rename one of them");
  return texts.findIndex(test);
}

/** The rows that have a value, by rising time. Dates are given as days since `start`. */
export function readSeries(
  source: Source,
  { file, column, scale }: Series,
  start?: string,
): { times: Float64Array; values: Float64Array } {
  const layout = findLayout(source, {
    columns: file.columns,
    score: (cells) =>
      cells.filter((cell) => namesTime(cell) || (column && indexOfHeading([column], cell) === 0)).length,
    ends: () => [0],
    unnamed(first, width) {
      if (width === 2 && column === undefined) return ["time", "value"];
      const wanted = column === undefined ? `the time among the ${width} columns` : `a column ${quoted(column)}`;
      const mend = `add a header, or name the columns in order, as in columns = "time, ${column ?? "value"}"`;
      throw source.fault(first.offsets[0], `no header names ${wanted}`, mend);
    },
  });
  const { names } = layout;
  const wanted = column === undefined ? [] : [namedColumn(source, layout, column)];
  const time = timeColumn(source, layout, wanted, start);
  const others = wanted.length > 0 ? wanted : [...names.keys()].filter((index) => index !== time && names[index].name);
  if (others.length !== 1) {
    const message = `it is not clear which column is the value: ${listed(layout)}`;
    throw source.fault(names[0].offset, message, 'name it, as in column = "beta"');
  }

  const { table, rows: timed } = readTimed(source, layout, [time, others[0]], start);
  const [{ values: times, dated }, { values }] = table.columns;
  if (dated && scale.unit !== 1) {
    throw source.fault(names[time].offset, 'these dates are counted in days, so "unit" does not apply', "leave it out");
  }
  if (dated)
    refuseSplitTime(
      source,
      names.filter((_, index) => index !== others[0]),
    );
  else if (scale.unit === 1) {
    if (scale.start === 0) refuseCodedDates(source, names[time], times, start);
    if (start !== undefined) refuseOtherUnit(source, names[time], GIVE_UNIT);
  }
  const rows = timed.filter((row) => !Number.isNaN(values[row]));
  for (let i = 1; i < rows.length; i++) {
    const [first, again] = [rows[i - 1], rows[i]];
    if (times[first] !== times[again] || values[first] === values[again]) continue;
    const line = source.lineAt(table.offsetOf(first));
    const message = `the value at ${dated ? "this date" : times[again]} is ${values[again]} here, but ${values[first]} on line ${line}`;
    throw source.fault(table.offsetOf(again, 1), message, "keep one row for each time");
  }
  return { times: gather(table, 0, rows), values: gather(table, 1, rows) };
}

export interface Observations {
  /** Rising, with any repeats. Dates are given as days since the start. */
  readonly times: Float64Array;
  /** Under the names that were asked for. NaN is a missing cell. */
  readonly columns: readonly { readonly name: string; readonly values: Float64Array }[];
}

/** The columns of a table that are named like one of `observables`. A row with a time is kept even if it has no value. */
export function readObservations(source: Source, observables: readonly string[], start?: string): Observations {
  const listing = `name a column for one of ${quoted(observables.join(", "))}`;
  const layout = findLayout(source, {
    score: (cells) => cells.filter((cell) => namesTime(cell) || indexOfHeading(observables, cell) >= 0).length,
    ends: () => [0],
    unnamed(first) {
      throw source.fault(first.offsets[0], "no header names a time or an observable", listing);
    },
  });
  const fields = observables.map((name) => ({ name }));
  const fills = matchFields(source, fields, layout.names);
  const taken = fills.map(({ index }) => index);
  const time = fills.length > 0 ? timeColumn(source, layout, taken, start) : -1;
  const absent = observables.filter((_, field) => !fills.some((fill) => fill.field === field));
  for (const [index, { name, offset }] of layout.names.entries()) {
    if (index === time || taken.includes(index) || namesTime(name)) continue;
    const mend = didYouMean(stem(name), absent, "");
    if (mend && fills.length === 0) throw source.fault(offset, `no observable is named ${quoted(name)}`, mend);
    if (mend) source.note(offset, `column ${quoted(name)} is not read, since no observable has its name`, mend);
  }
  if (fills.length === 0) {
    throw source.fault(layout.names[0].offset, `no column is named for an observable: ${listed(layout)}`, listing);
  }
  const { table, rows } = readTimed(source, layout, [time, ...taken], start);
  const [{ values: times, dated }] = table.columns;
  if (dated)
    refuseSplitTime(
      source,
      layout.names.filter((_, index) => !taken.includes(index)),
    );
  else refuseCodedDates(source, layout.names[time], times, start);
  if (!dated && start !== undefined)
    refuseOtherUnit(source, layout.names[time], "write dates, or days since the start");
  const columns = fills.map(({ field }, k) => ({ name: observables[field], values: gather(table, k + 1, rows) }));
  return { times: gather(table, 0, rows), columns };
}
