// The results of a sweep as CSV: every row of every run, a summary of each setting, or differences from a baseline.

import { csvLine } from "../../formats/tables/csv.ts";
import { dateColumn } from "../../formats/tables/date-column.ts";
import type { PartTables } from "../../simulation/states/part-rows.ts";
import type { Design, RunResult } from "../design.ts";
import { DIFFERENCES, differences } from "./baseline.ts";
import type { Sheet } from "./plan.ts";
import type { Pools } from "./pools.ts";
import { STATISTICS, type SummarisedRun, summarise } from "./summary.ts";

/** Takes the results in order, and gives the text that each completes. */
export type CsvFormatter = (result: RunResult) => Iterable<string>;

/** A factor whose name is taken is headed `param.NAME`, `schedule.NAME` or `label.NAME`. */
function headerOf({ grid: { factors } }: Sheet, others: readonly string[]): string {
  const all = [...factors.map(({ name }) => name), ...others];
  const taken = (name: string) => all.indexOf(name) !== all.lastIndexOf(name);
  return csvLine([...factors.map(({ kind, name }) => (taken(name) ? `${kind}.${name}` : name)), ...others]);
}

/** Most labels are these, and need no escaping. */
const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;

/** The start of a row: a setting's values, then `more`, then a comma. */
function leadOf({ labels }: Sheet, setting: number, ...more: number[]): string {
  const cell = (label: string | null) =>
    label === null ? "" : PLAIN_NUMBER.test(label) ? label : csvLine([label]).slice(0, -1);
  return [...labels[setting].map(cell), ...more, ""].join(",");
}

/** The design whose runs also write their parts to files in `folder`. */
export function withPartTables(design: Design, sheet: Sheet, tables: PartTables, folder: string): Design {
  const { at, objects, dated } = tables;
  const leads = sheet.labels.map((_, setting) => leadOf(sheet, setting));
  return { ...design, tables: { at, objects, dated, folder, leads } };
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
export function summaryTable({ sheet, runs, pooled }: Pools): CsvFormatter {
  let held: SummarisedRun[] = [];
  const header = headerOf(sheet, [...timeHeadingsOf(sheet), "observable", "runs", "stopped", ...STATISTICS]);
  return headed(header, function* (result) {
    const { setting, run, times, columns, afterStop, failure } = pooled(result);
    if (!failure) held.push({ times, columns, afterStop });
    if (run < runs) return;
    const [lead, names] = [leadOf(sheet, setting), sheet.shapes[sheet.shapeOf[setting]]];
    const when = timeCellsOf(sheet, setting);
    for (const row of summarise(held))
      yield lead + csvLine([...when(row.time), names[row.observable], row.runs, row.stopped, ...row.statistics]);
    held = [];
  });
}

/** `baselines` has the setting that each is compared with. A setting's runs are held until its comparisons are made. */
export function differenceTable(
  { sheet, runs, runsPerDraw, pooled }: Pools,
  baselines: readonly number[],
): CsvFormatter {
  const held = new Map<number, (SummarisedRun | undefined)[]>();
  const armOf = (setting: number) => ({
    observables: sheet.shapes[sheet.shapeOf[setting]],
    runs: held.get(setting) ?? [],
  });
  const lastUse = new Map(baselines.map((baseline, setting) => [baseline, setting]));
  let next = 0;
  const header = headerOf(sheet, [...timeHeadingsOf(sheet), "observable", ...DIFFERENCES]);
  return headed(header, function* (result) {
    const { setting, run, times, columns, afterStop, failure } = pooled(result);
    if (run === 1) held.set(setting, []);
    held.get(setting)?.push(failure ? undefined : { times, columns, afterStop });
    if (run < runs) return;
    for (; next <= setting && baselines[next] <= setting; next++) {
      const baseline = baselines[next];
      if (baseline !== next) {
        const [lead, when] = [leadOf(sheet, next), timeCellsOf(sheet, next)];
        for (const { time, observable, statistics } of differences(armOf(next), armOf(baseline), runsPerDraw))
          yield lead + csvLine([...when(time), observable, ...statistics]);
        held.delete(next);
      }
      if (lastUse.get(baseline) === next) held.delete(baseline);
    }
  });
}
