// Ensembles and sweeps in the library. They give the runs that the command gives.

import type { Value } from "../../algebra/csets/schema.ts";
import type { Spec } from "../../algebra/csets/types.ts";
import type { DataFiles, DataPath } from "../../formats/data.ts";
import { dateColumn } from "../../formats/tables/date-column.ts";
import { readText } from "../../loader/data.ts";
import { InputError } from "../../model/errors.ts";
import type { TypedModel } from "../../model/values/typed.ts";
import { VERSION } from "../../model/version.ts";
import { checkKeys, type Settings, withSettings } from "../../simulation/settings.ts";
import type { Columns } from "../../simulation/simulation.ts";
import type { RunResult } from "../design.ts";
import { TableFolder } from "../part-tables/folder.ts";
import { layOutTables, type PartTableChoice } from "../part-tables/layout.ts";
import { execute } from "../workers/executor.ts";
import { factorNamed, type Grid } from "./grid.ts";
import { plan, type Sheet } from "./plan.ts";
import { withPartTables } from "./tables.ts";
import { sweepGrid } from "./vary.ts";

export interface EnsembleOptions<Params extends string = string> extends Settings<Params> {
  readonly seed: number;
  /** Of each setting. Default 1. */
  readonly runs?: number;
  readonly maxEvents?: number;
  /** The text of data files, by the path that the model gives. Without it, they are read from disk. */
  readonly data?: DataFiles;
  /** Default: one for each core. */
  readonly threads?: number;
  /** The address of a queue whose workers do the runs. */
  readonly queue?: string;
  readonly signal?: AbortSignal;
  /** Posterior draws of some params. Each has `runs` runs, under every setting. */
  readonly draws?: readonly Readonly<Partial<Record<Params, Value>>>[];
  /** Where to write a CSV file of each object's parts. The files appear once the last run has been read. */
  readonly tables?: PartTableChoice & { readonly folder: string };
}

export interface SweepOptions<Params extends string = string> extends EnsembleOptions<Params> {
  /** For each param or schedule entry, its values, or their text as `--vary` takes it. */
  readonly vary?: Readonly<Record<string, string | readonly Value[]>>;
  /** The size of a Latin hypercube over each "low:high" of `vary`. */
  readonly lhs?: number;
  /** Settings one by one. They are crossed with `vary`. */
  readonly settings?: readonly Readonly<Record<string, Value>>[];
  /** Whether the settings of `lhs` and `settings` share their random streams. Default: each has its own. */
  readonly paired?: boolean;
}

export interface StudyRun<O extends string = string> extends Pick<RunResult, "run" | "stats" | "warnings" | "failure"> {
  /** The value of each thing that varies, as text. */
  readonly setting: Readonly<Record<string, string | null>>;
  /** With `run`, it repeats this run in `simulate`. */
  readonly seed: number;
  readonly columns: Columns<O>;
}

const ENSEMBLE_OPTIONS = [
  "params",
  "schedule",
  "seed",
  "runs",
  "maxEvents",
  "data",
  "threads",
  "queue",
  "signal",
  "draws",
  "tables",
];
const LEAST = { seed: 0, runs: 1, maxEvents: 0, threads: 1, lhs: 1 };

export function checkCounts(options: SweepOptions): void {
  for (const [name, least] of Object.entries(LEAST)) {
    const value = options[name as keyof typeof LEAST];
    if (value === undefined ? name !== "seed" : Number.isSafeInteger(value) && value >= least) continue;
    throw new InputError({ message: `${name} must be a whole number, ${least} or more, and not ${value}` });
  }
}

function listedGrid(model: TypedModel, settings: readonly Partial<Record<string, Value>>[], option: string): Grid {
  if (settings.length === 0) throw new InputError({ message: `${option} is empty` });
  const names = [...new Set(settings.flatMap(Object.keys))];
  return {
    factors: names.map((name) => factorNamed(model, name)),
    rows: settings.map((row) => names.map((name) => (Object.hasOwn(row, name) ? String(row[name]) : null))),
  };
}

/** Given data stands in for the disk wholly, so that a misspelt path cannot let another file be read in silence. */
export function readerOf(data: DataFiles | undefined): (file: DataPath) => string {
  if (!data) return readText;
  return ({ path, place }) => {
    const text = data.get(path);
    if (text !== undefined) return text;
    throw new InputError({
      place,
      message: `"data" has no file "${path}"`,
      mend: `it has ${[...data.keys()].join(", ") || "none"}`,
    });
  };
}

function tableFolder({ schema }: TypedModel, { grid, datings }: Sheet, { tables, queue }: EnsembleOptions) {
  if (!tables) return undefined;
  checkKeys(tables, ["folder", "at", "of"], "option of tables");
  if (typeof tables.folder !== "string") throw new InputError({ message: "tables needs a folder" });
  if (queue !== undefined)
    throw new InputError({ message: "tables cannot come through a queue, whose workers write no files" });
  const leading = { factors: grid.factors, many: true, dated: datings !== undefined };
  return new TableFolder(tables.folder, layOutTables(schema, tables, leading));
}

async function* filling(folder: TableFolder, results: AsyncIterable<RunResult>): AsyncGenerator<RunResult> {
  try {
    for await (const result of results) {
      folder.add(result.tables);
      yield result;
    }
    folder.commit();
  } finally {
    folder.discard();
  }
}

/** The runs in order, by setting and then by run. One that fails has a `failure`, and the others go on. */
export async function* sweep<S extends Spec = Spec, O extends string = string, P extends string = string>(
  written: TypedModel<S, O, P>,
  options: NoInfer<SweepOptions<P>>,
): AsyncGenerator<StudyRun<O>> {
  checkKeys(options, [...ENSEMBLE_OPTIONS, "vary", "lhs", "settings", "paired"], "option");
  checkCounts(options);
  const {
    seed,
    runs = 1,
    maxEvents,
    data,
    threads,
    queue: address,
    signal,
    vary = {},
    lhs,
    settings,
    paired,
  } = options;
  const model = withSettings(written, options);
  const listed = settings && listedGrid(model, settings, "settings");
  const draws = options.draws && listedGrid(model, options.draws, "draws");
  const grid = sweepGrid(model, Object.entries(vary), { seed, lhs, listed, paired, draws });
  const read = readerOf(data);
  const { design, sheet } = plan(model, grid, { seed, runs, maxEvents, read });
  const backend =
    address === undefined
      ? undefined
      : (await import("../workers/queue/client.ts")).onQueue({ address, version: VERSION });

  const hidden = ({ kind, name }: Grid["factors"][number]) =>
    kind === "schedule" && model.params.some((param) => param.name === name);
  const keys = grid.factors.map((factor) => (hidden(factor) ? `schedule.${factor.name}` : factor.name));
  const folder = tableFolder(model, sheet, options);
  const results = execute(folder ? withPartTables(design, sheet, folder.layout, folder.drafts) : design, {
    threads,
    signal,
    backend,
  });
  for await (const result of folder ? filling(folder, results) : results) {
    const { setting, run, times, columns, stats, warnings, failure } = result;
    const observed = sheet.shapes[sheet.shapeOf[setting]].map((name, k) => [name, columns[k] ?? []]);
    const dateOf = dateColumn(sheet.datings?.[setting]);
    yield {
      setting: Object.fromEntries(keys.map((key, k) => [key, sheet.labels[setting][k]])),
      seed: design.seeds?.[setting] ?? seed,
      run,
      columns: Object.fromEntries([["time", times], ...(dateOf ? [["date", times.map(dateOf)]] : []), ...observed]),
      stats,
      warnings,
      failure,
    };
  }
}

/** Runs 1 to `runs` of one model. */
export function ensemble<S extends Spec = Spec, O extends string = string, P extends string = string>(
  model: TypedModel<S, O, P>,
  options: NoInfer<EnsembleOptions<P>>,
): AsyncGenerator<StudyRun<O>> {
  checkKeys(options, ENSEMBLE_OPTIONS, "option");
  return sweep(model, options);
}
