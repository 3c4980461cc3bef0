// The results of a sweep as CSV: every row of every run, or a summary of each setting.

import { csvLine } from "../../formats/tables/csv.ts";
import { dateColumn } from "../../formats/tables/date-column.ts";
import type { RunResult } from "../design.ts";
import type { Sheet } from "./plan.ts";
import { STATISTICS, type SummarisedRun, summarise } from "./summary.ts";

/** Takes the results in order, and gives the text that each completes. */
export type CsvFormatter = (result: RunResult) => Iterable<string>;

/** A factor whose name is taken is headed `param.NAME`, `schedule.NAME` or `label.NAME`. */
function headerOf({ grid: { factors } }: Sheet, others: readonly string[]): string {
  const all = [...factors.map(({ name }) => name), ...others];
  const taken = (name: string) => all.indexOf(name) !== all.lastIndexOf(name);
  return csvLine([...factors.map(({ kind, name }) => (taken(name) ? `${kind}.${name}` : name)), ...others]);
}

/** The start of a row: a setting's values, then `more`, then a comma. */
function leadOf({ labels }: Sheet, setting: number, ...more: number[]): string {
  return csvLine([...labels[setting].map((label) => label ?? undefined), ...more, undefined]).slice(0, -1);
}

const timeHeadingsOf = ({ datings }: Sheet) => (datings ? ["time", "date"] : ["time"]);

/** A setting with no start, among others that have one, has empty dates. */
function timeCellsOf({ datings }: Sheet, setting: number): (time: number) => (number | string | undefined)[] {
  const dateOf = dateColumn(datings?.[setting]);
  return (time) => (datings ? [time, dateOf?.(time)] : [time]);
}

/** Puts the header before the first row, so that a sweep that is refused prints nothing. */
function headed(header: string, table: CsvFormatter): CsvFormatter {
  let begun = false;
  return function* (result) {
    if (!begun) yield header;
    begun = true;
    yield* table(result);
  };
}

export function tidyTable(sheet: Sheet): CsvFormatter {
  const observables = [...new Set(sheet.shapes.flat())];
  const places = sheet.shapes.map((shape) => observables.map((name) => shape.indexOf(name)));
  return headed(
    headerOf(sheet, ["run", ...timeHeadingsOf(sheet), ...observables]),
    function* ({ setting, run, times, columns }) {
      const [lead, when] = [leadOf(sheet, setting, run), timeCellsOf(sheet, setting)];
      const own = places[sheet.shapeOf[setting]].map((place): RunResult["columns"][number] => columns[place] ?? []);
      for (const [row, time] of times.entries())
        yield lead + csvLine([...when(time), ...own.map((column) => column[row])]);
    },
  );
}

/** Holds the runs of one setting at a time, and leaves out those that failed. */
export function summaryTable(sheet: Sheet, runs: number): CsvFormatter {
  let held: SummarisedRun[] = [];
  const header = headerOf(sheet, [...timeHeadingsOf(sheet), "observable", "runs", "stopped", ...STATISTICS]);
  return headed(header, function* ({ setting, run, times, columns, afterStop, failure }) {
    if (!failure) held.push({ times, columns, afterStop });
    if (run < runs) return;
    const [lead, names] = [leadOf(sheet, setting), sheet.shapes[sheet.shapeOf[setting]]];
    const when = timeCellsOf(sheet, setting);
    for (const row of summarise(held))
      yield lead + csvLine([...when(row.time), names[row.observable], row.runs, row.stopped, ...row.statistics]);
    held = [];
  });
}
