// Reads two columns of a table as a time series.
import { REAL } from "../../model/expressions.ts";
import type { Series } from "../../model/model.ts";
import { didYouMean } from "../../model/nearest.ts";
import { quoted, type Source } from "../data.ts";
import { folded, indexOfName } from "./columns.ts";
import { type FileLayout, findLayout } from "./layout.ts";
import { readRows } from "./table.ts";

/** The names of a time column, the surer ones first. */
const TIME_NAMES = [/^(t|time)$/, /^(time_.*|(second|minute|hour|day|week|month|year|step)s?)$/];

/** The places of the time and of the value among the columns. */
function chooseColumns(source: Source, { names }: FileLayout, column: string | undefined): [number, number] {
  const texts = names.map(({ name }) => name);
  const named = [...texts.keys()].filter((index) => texts[index] !== "");
  const listed = `the columns are ${quoted(named.map((index) => texts[index]).join(", "))}`;
  const refuse = (message: string, mend: string) => source.fault(names[0].offset, message, mend);
  const alike = named.filter((index) => column !== undefined && folded(texts[index]) === folded(column));
  const wanted = column === undefined ? undefined : indexOfName(texts, column);
  if (column !== undefined && alike.length === 0) {
    throw refuse(`there is no column ${quoted(column)}`, didYouMean(column, texts, listed));
  }
  if (wanted === -1 || alike.filter((index) => texts[index] === column).length > 1) {
    throw refuse(`more than one column could be ${quoted(String(column))}`, "rename one of them");
  }
  const others = named.filter((index) => index !== wanted);
  const times =
    TIME_NAMES.map((words) => others.filter((index) => words.test(folded(texts[index])))).find(
      (found) => found.length > 0,
    ) ?? (named.length === 2 ? [others[0]] : []);
  if (times.length !== 1) {
    throw refuse(
      `it is not clear which column is the time: ${listed}`,
      'name just one "time", in the header or in "columns"',
    );
  }
  const values = wanted === undefined ? others.filter((index) => index !== times[0]) : [wanted];
  if (values.length !== 1)
    throw refuse(`it is not clear which column is the value: ${listed}`, 'name it, as in column = "beta"');
  return [times[0], values[0]];
}

/** The rows that have a value, by rising time. */
export function readSeries(source: Source, { file, column }: Series): { times: Float64Array; values: Float64Array } {
  const isKnown = (cell: string) => TIME_NAMES.some((words) => words.test(cell)) || cell === (column && folded(column));
  const layout = findLayout(source, {
    columns: file.columns,
    score: (cells) => cells.map(folded).filter(isKnown).length,
    ends: () => [0],
    unnamed(first, width) {
      if (width === 2 && column === undefined) return ["time", "value"];
      const wanted = column === undefined ? `the time among the ${width} columns` : `a column ${quoted(column)}`;
      const mend = `add a header, or name the columns in order, as in columns = "time, ${column ?? "value"}"`;
      throw source.fault(first.offsets[0], `no header names ${wanted}`, mend);
    },
  });
  const fills = chooseColumns(source, layout, column).map((index, field) => ({ index, field }));
  const fields = fills.map(({ index }) => ({ name: layout.names[index].name, type: REAL }));
  const table = readRows(source, layout, {
    schema: { objects: [{ name: "", fields }], equations: [] },
    object: 0,
    fills,
  });
  const [times, values] = table.columns.map((each) => each.values);

  const rows = new Int32Array(table.rows).map((_, row) => row).filter((row) => !Number.isNaN(values[row]));
  if (rows.length === 0)
    throw source.fault(layout.names[fills[1].index].offset, `column "${fields[1].name}" has no values`);
  for (const row of rows) {
    const field = [times[row], values[row]].findIndex((number) => !Number.isFinite(number));
    if (field >= 0)
      throw source.fault(table.offsetOf(row, field), `"${fields[field].name}" needs a finite number here`);
  }
  rows.sort((a, b) => times[a] - times[b] || a - b);
  for (let i = 1; i < rows.length; i++) {
    const [first, again] = [rows[i - 1], rows[i]];
    if (times[first] !== times[again] || values[first] === values[again]) continue;
    const { line } = source.placeAt(table.offsetOf(first));
    const message = `the value at ${times[again]} is ${values[again]} here, but ${values[first]} on line ${line}`;
    throw source.fault(table.offsetOf(again, 1), message, "keep one row for each time");
  }
  return { times: Float64Array.from(rows, (row) => times[row]), values: Float64Array.from(rows, (row) => values[row]) };
}
