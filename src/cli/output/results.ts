// Where the results of many runs go: into a table, and to those who tally and draw them.
import type { RunResult } from "../../experiment/design.ts";
import type { TableFolder } from "../../experiment/part-tables/folder.ts";
import { baselinesOf, isPaired } from "../../experiment/sweep/baseline.ts";
import type { Manifest } from "../../experiment/sweep/folder.ts";
import { settingOf } from "../../experiment/sweep/grid.ts";
import { poolsOf } from "../../experiment/sweep/pools.ts";
import { type CsvFormatter, differenceTable, summaryTable, tidyTable } from "../../experiment/sweep/tables.ts";
import type { Account, FigureOptions, Figures } from "../figures/figures.ts";
import { catchSignals } from "../interrupt.ts";
import { commandFor, commandLine, type Invocation } from "../invocation.ts";
import { type Output, OutputFiles } from "./file.ts";
import { say, sources } from "./messages.ts";
import { Outcomes } from "./outcomes.ts";

export interface ResultConsumers {
  readonly outcomes: Outcomes;
  readonly figures: Figures | undefined;
  /** Gives a result as the figures take it. */
  readonly pooled?: (result: RunResult) => RunResult;
  readonly folder?: TableFolder;
}

export async function deliver(
  results: AsyncIterable<RunResult>,
  table: CsvFormatter,
  output: Pick<Output, "write">,
  { outcomes, figures, pooled, folder }: ResultConsumers,
): Promise<void> {
  const signal = catchSignals();
  for await (const result of results) {
    signal.throwIfAborted();
    for (const text of table(result)) output.write(text);
    outcomes.add(result);
    figures?.add(pooled?.(result) ?? result);
    folder?.add(result.tables);
  }
}

/** The flags that choose what is printed. */
export interface ResultFlags {
  readonly summary?: boolean;
  readonly baseline?: string | true;
}

export function tableOf({ sheet, runs }: Manifest, { summary, baseline }: ResultFlags): CsvFormatter {
  if (baseline === undefined) return summary ? summaryTable(poolsOf(sheet, runs)) : tidyTable(sheet);
  const pools = poolsOf(sheet, runs);
  if (!isPaired(pools.sheet, baseline))
    say("note: these scenarios were run without --paired, so their differences are less sharp than they could be");
  return differenceTable(pools, baselinesOf(pools.sheet, baseline));
}

/** The outputs of a sweep may be none of the files that it reads. */
export const outputsOf = ({ model, data, start }: Manifest, options: FigureOptions): OutputFiles =>
  new OutputFiles(
    [...sources.keys(), ...[model, ...data].map(({ path }) => path), start?.path ?? [], options.data ?? []].flat(),
  );

const invocationOf = (manifest: Manifest): Invocation => ({ ...manifest, path: manifest.model.path });

export async function consumersOf(
  manifest: Manifest,
  options: FigureOptions,
  outputs: OutputFiles,
): Promise<ResultConsumers> {
  const { grid } = manifest.sheet;
  const invocation = invocationOf(manifest);
  const outcomes = new Outcomes((setting, run) => {
    const seed = grid.seeds?.[setting] ?? manifest.seed;
    return commandFor({ ...invocation, seed }, run, settingOf(grid, setting));
  });
  if ((options.plot ?? options.report ?? options.show ?? options.figure ?? options.data) === undefined)
    return { outcomes, figures: undefined };
  const { sheet, runs, pooled } = poolsOf(manifest.sheet, manifest.runs);
  const { Figures } = await import("../figures/figures.ts");
  // An axis shows dates only if they are the same for all the settings.
  const dates = new Set(sheet.datings?.map((dating) => dating.start));
  const subject = { path: invocation.path, sheet, runs, start: dates.size === 1 ? [...dates][0] : undefined };
  return { outcomes, pooled, figures: new Figures(outputs, options, subject) };
}

/** A report lists this many settings, and only counts more. */
const LISTED = 100;

/** What a report says of a sweep's making. */
export function provenanceOf(manifest: Manifest): Pick<Account, "command" | "record" | "set" | "settings"> {
  const { sheet: all, variation, tables, ...record } = manifest;
  const { sheet } = poolsOf(all, manifest.runs);
  const command = commandLine("sweep", invocationOf(manifest), variation, ["--runs", `${manifest.runs}`]);
  // The command names a file of settings, and the reader of the page may not have it.
  const [settingsFile, drawsFile] = ["--settings", "--draws"].map((flag) =>
    variation.includes(flag) ? { path: variation[variation.indexOf(flag) + 1] } : undefined,
  );
  const listed = settingsFile && sheet.labels.length <= LISTED;
  const named = (row: readonly (string | null)[]) =>
    sheet.grid.factors.flatMap(({ name }, k) => (row[k] === null ? [] : `${name}=${row[k]}`)).join(", ");
  return {
    command,
    set: manifest.overrides.set,
    settings: all.labels,
    record: { ...record, settingsFile, drawsFile, settings: listed ? sheet.labels.map(named) : sheet.labels.length },
  };
}
