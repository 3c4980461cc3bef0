// `pushout sweep`
import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ALL_RUNS, modelOf, type Setting, type Shard, shareOf } from "../../experiment/design.ts";
import { fingerprints } from "../../experiment/fingerprint.ts";
import { isPaired } from "../../experiment/sweep/baseline.ts";
import { makeFolder, manifestIn, openFolder } from "../../experiment/sweep/folder.ts";
import type { Grid } from "../../experiment/sweep/grid.ts";
import { rowsIn } from "../../experiment/sweep/journal.ts";
import { plan } from "../../experiment/sweep/plan.ts";
import { poolsOf } from "../../experiment/sweep/pools.ts";
import { readDraws, readSettings } from "../../experiment/sweep/settings-file.ts";
import { withPartTables } from "../../experiment/sweep/tables.ts";
import { sweepGrid, type Variation } from "../../experiment/sweep/vary.ts";
import { type ExecuteOptions, execute } from "../../experiment/workers/executor.ts";
import { Source } from "../../formats/data.ts";
import { flagOf, parseOverrides } from "../../frontend/language/overrides.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { VERSION } from "../../model/version.ts";
import { prepare } from "../../simulation/prepare.ts";
import type { FigureOptions } from "../figures/figures.ts";
import { catchSignals } from "../interrupt.ts";
import { newSeed, overridesOf } from "../invocation.ts";
import { type ModelOptions, type OpenedModel, read, type StartOptions } from "../load.ts";
import { LostDraft, type Output, OutputFiles } from "../output/file.ts";
import { say, sources, warn } from "../output/messages.ts";
import { layoutOf, type TableFlags, withTables } from "../output/part-tables.ts";
import { withProgress } from "../output/progress.ts";
import { consumersOf, deliver, outputsOf, provenanceOf, type ResultFlags, tableOf } from "../output/results.ts";
import { stdout } from "../output/sink.ts";
import { begin, noteBranches, openWithStart } from "../run/start.ts";

interface SweepFlags extends ModelOptions, StartOptions, FigureOptions, ResultFlags, TableFlags {
  readonly draws?: string;
  readonly vary?: readonly string[];
  readonly lhs?: number;
  readonly settings?: string;
  readonly paired?: boolean;
  readonly runs: number;
  readonly seed?: number;
  readonly maxEvents?: number;
  readonly threads?: number;
  readonly out?: string;
  readonly shard?: Shard;
  readonly queue?: string;
}

function variation(written: string): Variation {
  const split = written.indexOf("=");
  if (split > 0) return [written.slice(0, split), written.slice(split + 1)];
  const mend = "for example: --vary beta=0.1:0.5:0.1 or --vary update=uniform,random";
  throw new InputError({ message: `--vary takes name=values, not "${written}"`, mend });
}

export function gridOf(
  model: Model,
  { vary = [], lhs, settings, paired, draws }: SweepFlags,
  overrides: Setting,
  seed: number,
): Grid {
  const gridIn = (path: string | undefined, reader: typeof readSettings) => {
    if (path === undefined) return undefined;
    const source = new Source(path, read({ path }));
    const grid = reader(source, model);
    warn(source.notes);
    return grid;
  };
  const [listed, drawn] = [gridIn(settings, readSettings), gridIn(draws, readDraws)];
  const grid = sweepGrid(model, vary.map(variation), { seed, lhs, listed, paired, draws: drawn });
  const { params = [] } = parseOverrides(overrides);
  for (const { kind, name } of grid.factors) {
    const fixed = kind === "param" ? params.some((set) => set.name === name) : kind === "schedule" && name in overrides;
    const flag = kind === "param" ? "--set" : flagOf(name);
    const how = drawn?.factors.some((factor) => factor.name === name) ? `drawn in "${draws}"` : "varied";
    if (fixed) throw new InputError({ message: `"${name}" is ${how}, and also fixed by ${flag}` });
  }
  return grid;
}

function variationOf({ vary = [], lhs, settings, paired, draws }: SweepFlags): string[] {
  const flags = [
    ...vary.map((text) => ["--vary", text]),
    ["--lhs", lhs?.toString()],
    ["--settings", settings],
    ["--draws", draws],
  ];
  return [...flags.filter((flag): flag is string[] => flag[1] !== undefined).flat(), ...(paired ? ["--paired"] : [])];
}

/** `saved` is the seed of a checkpoint. */
function seedOf({ seed, out, shard }: SweepFlags, saved: number | undefined): number {
  if (shard && (out === undefined || seed === undefined))
    throw new InputError({ message: "--shard needs --out, and a --seed that is the same for all the shards" });
  return seed ?? (out === undefined ? undefined : manifestIn(out)?.seed) ?? saved ?? newSeed("sweep");
}

async function backendOf(address: string | undefined): Promise<ExecuteOptions["backend"]> {
  if (address === undefined) return undefined;
  const onIdle = (server: string) => say(`no worker of version ${VERSION} has yet taken a job at ${server}`);
  return (await import("../../experiment/workers/queue/client.ts")).onQueue({ address, version: VERSION, onIdle });
}

/**
 * The table appears in the folder only once it is whole. Other drafts of it are then removed: each was left by a
 * sweep that was killed, or belongs to this same sweep in another process, which would write the same bytes.
 */
async function save(out: string, name: string, write: (output: Output) => Promise<void>) {
  const path = join(out, name);
  const output = new OutputFiles([...sources.keys()]).claim(path)();
  try {
    await write(output);
    output.commit();
  } catch (error) {
    if (!(error instanceof LostDraft && existsSync(path))) throw error;
  } finally {
    output.discard();
  }
  for (const file of readdirSync(out))
    if (file.startsWith(name) && file.endsWith(".partial")) rmSync(join(out, file), { force: true });
  say(`wrote ${path}`);
}

/** Scenarios that are compared share their streams, unless a folder holds them already with streams of their own. */
function planOf({ model, start }: OpenedModel, given: SweepFlags, seed: number) {
  const { runs, maxEvents, baseline, out } = given;
  const planned = (flags: SweepFlags) => ({
    ...plan(model, gridOf(model, flags, overridesOf(flags), seed), { seed, runs, maxEvents, start, read }),
    variation: variationOf(flags),
  });
  const begun = out === undefined ? undefined : manifestIn(out);
  const asGiven = planned(given);
  if (baseline === undefined || isPaired(poolsOf(asGiven.sheet, runs).sheet, baseline)) return asGiven;
  return begun && !begun.variation.includes("--paired") ? asGiven : planned({ ...given, paired: true });
}

const tableName = ({ summary, baseline }: ResultFlags) =>
  baseline !== undefined ? "differences.csv" : summary ? "summary.csv" : "results.csv";

export async function sweep(path: string, options: SweepFlags): Promise<void> {
  const { runs, maxEvents, threads, out, shard = ALL_RUNS } = options;
  if (options.queue !== undefined && options.tables !== undefined)
    throw new InputError({
      message: "--tables cannot come through --queue, whose workers write no files",
      mend: "use --shard",
    });
  const backend = await backendOf(options.queue);
  const opened = await openWithStart(path, options);
  const { written, model, files, start, origin, kept } = opened;
  const seed = seedOf(options, origin?.seed);
  const { design, sheet, warnings, variation } = planOf(opened, options, seed);
  // A fault in a data file or a first state is found here, and not once by every run.
  const prepared = prepare(modelOf(design.declarations, design.settings[0]), design.data, {
    resumed: origin !== undefined,
    fromState: start !== undefined,
  });
  if (start) begin(prepared, start, { seed });
  if (origin) noteBranches(origin);
  warn([...warnings, ...prepared.warnings]);

  // A folder that was begun with --tables goes on keeping the parts.
  const tables = layoutOf(model, options, sheet) ?? (out === undefined ? undefined : manifestIn(out)?.tables);
  const inputs = fingerprints(path, written, design.data, start);
  const overrides = overridesOf(options);
  const manifest = { pushout: VERSION, ...inputs, overrides, kept, seed, runs, maxEvents, variation, sheet, tables };
  const table = tableOf(manifest, options);
  // A figure's path is checked before the runs, and may be in the folder that they are about to make.
  const drawn = [options.plot, options.report].flatMap((file) => (file ? resolve(dirname(file)) : []));
  if (out !== undefined && drawn.includes(resolve(out))) makeFolder(out);
  const outputs = outputsOf(manifest, options);
  const consumers = await consumersOf(manifest, options, outputs);
  const { outcomes, figures } = consumers;
  const journal = out === undefined ? undefined : openFolder(out, manifest, shard);
  const total = shareOf(runs * design.settings.length, shard);
  await withTables(options.shard ? undefined : options.tables, tables, outputs, async (folder) => {
    const spool = out === undefined ? folder?.drafts : rowsIn(out);
    const asked = tables && spool !== undefined ? withPartTables(design, sheet, tables, spool) : design;
    const rest = (skip: number) => {
      if (skip > 0) say(`${skip} of ${total} runs were done already, with seed ${seed}`);
      const results = execute(asked, { threads, shard, skip, backend, prepared, signal: catchSignals() });
      return withProgress(results, total, { skipped: skip, printed: out === undefined });
    };
    const results = journal?.resume(rest) ?? rest(0);
    const print = (output: Pick<Output, "write">) => deliver(results, table, output, { ...consumers, folder });
    if (out === undefined) await print(stdout);
    else if (!options.shard) await save(out, tableName(options), print);
    else {
      for await (const result of results) outcomes.add(result);
      const merge = `pushout merge${options.tables === undefined ? "" : ` --tables ${options.tables}`}`;
      say(`shard ${shard.index}/${shard.of} is done; "${merge}" joins the shards once all are`);
    }
    stdout.flush();
  });
  await figures?.write({ model, sources: files, stats: outcomes.stats, ...provenanceOf(manifest) });
  outcomes.conclude();
}
