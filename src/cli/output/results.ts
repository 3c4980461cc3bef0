// Where the results of many runs go: into a table, and to those who tally and draw them.
import type { RunResult } from "../../experiment/design.ts";
import type { Manifest } from "../../experiment/sweep/folder.ts";
import { settingOf } from "../../experiment/sweep/grid.ts";
import { type CsvFormatter, summaryTable, tidyTable } from "../../experiment/sweep/tables.ts";
import type { Account, FigureOptions, Figures } from "../figures/figures.ts";
import { catchSignals } from "../interrupt.ts";
import { commandFor, commandLine, type Invocation } from "../invocation.ts";
import { type Output, OutputFiles } from "./file.ts";
import { sources } from "./messages.ts";
import { Outcomes } from "./outcomes.ts";

export interface ResultConsumers {
  readonly outcomes: Outcomes;
  readonly figures: Figures | undefined;
}

export async function deliver(
  results: AsyncIterable<RunResult>,
  table: CsvFormatter,
  output: Pick<Output, "write">,
  { outcomes, figures }: ResultConsumers,
): Promise<void> {
  const signal = catchSignals();
  for await (const result of results) {
    signal.throwIfAborted();
    for (const text of table(result)) output.write(text);
    outcomes.add(result);
    figures?.add(result);
  }
}

export const tableOf = ({ sheet, runs }: Manifest, summary?: boolean): CsvFormatter =>
  summary ? summaryTable(sheet, runs) : tidyTable(sheet);

const invocationOf = (manifest: Manifest): Invocation => ({ ...manifest, path: manifest.model.path });

export async function consumersOf(manifest: Manifest, options: FigureOptions): Promise<ResultConsumers> {
  const { sheet, runs, start } = manifest;
  const invocation = invocationOf(manifest);
  const outcomes = new Outcomes((setting, run) => {
    const seed = sheet.grid.seeds?.[setting] ?? manifest.seed;
    return commandFor({ ...invocation, seed }, run, settingOf(sheet.grid, setting));
  });
  if ((options.plot ?? options.report ?? options.show ?? options.figure ?? options.data) === undefined)
    return { outcomes, figures: undefined };
  const outputs = new OutputFiles([...sources.keys(), invocation.path, start?.path ?? [], options.data ?? []].flat());
  const { Figures } = await import("../figures/figures.ts");
  // An axis shows dates only if they are the same for all the settings.
  const dates = new Set(sheet.datings?.map((dating) => dating.start));
  const subject = { path: invocation.path, sheet, runs, start: dates.size === 1 ? [...dates][0] : undefined };
  return { outcomes, figures: new Figures(outputs, options, subject) };
}

/** A report lists this many settings, and only counts more. */
const LISTED = 100;

/** What a report says of a sweep's making. */
export function provenanceOf(manifest: Manifest): Pick<Account, "command" | "record"> {
  const { sheet, variation, ...record } = manifest;
  const command = commandLine("sweep", invocationOf(manifest), variation, ["--runs", `${manifest.runs}`]);
  // The command names a file of settings, and the reader of the page may not have it.
  const settingsFile = variation.includes("--settings")
    ? { path: variation[variation.indexOf("--settings") + 1] }
    : undefined;
  const listed = settingsFile && sheet.labels.length <= LISTED;
  const named = (row: readonly (string | null)[]) =>
    sheet.grid.factors.flatMap(({ name }, k) => (row[k] === null ? [] : `${name}=${row[k]}`)).join(", ");
  return {
    command,
    record: { ...record, settingsFile, settings: listed ? sheet.labels.map(named) : sheet.labels.length },
  };
}
