// `pushout sweep`
import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ALL_RUNS, modelOf, type RunResult, type Setting, type Shard, shareOf } from "../../experiment/design.ts";
import { fingerprints } from "../../experiment/fingerprint.ts";
import { type Manifest, makeFolder, manifestIn, openFolder } from "../../experiment/sweep/folder.ts";
import type { Grid } from "../../experiment/sweep/grid.ts";
import { plan } from "../../experiment/sweep/plan.ts";
import { readSettings } from "../../experiment/sweep/settings-file.ts";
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
import { type ModelOptions, read, type StartOptions } from "../load.ts";
import { LostDraft, type Output, OutputFiles } from "../output/file.ts";
import { say, sources, warn } from "../output/messages.ts";
import { withProgress } from "../output/progress.ts";
import { consumersOf, deliver, provenanceOf, type ResultConsumers, tableOf } from "../output/results.ts";
import { stdout } from "../output/sink.ts";
import { begin, noteBranches, openWithStart } from "../run/start.ts";

interface SweepFlags extends ModelOptions, StartOptions, FigureOptions {
  readonly vary?: readonly string[];
  readonly lhs?: number;
  readonly settings?: string;
  readonly paired?: boolean;
  readonly runs: number;
  readonly seed?: number;
  readonly maxEvents?: number;
  readonly summary?: boolean;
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
  { vary = [], lhs, settings, paired }: SweepFlags,
  overrides: Setting,
  seed: number,
): Grid {
  const source = settings === undefined ? undefined : new Source(settings, read({ path: settings }));
  const listed = source && readSettings(source, model);
  warn(source?.notes ?? []);
  const grid = sweepGrid(model, vary.map(variation), { seed, lhs, listed, paired });
  const { params = [] } = parseOverrides(overrides);
  for (const { kind, name } of grid.factors) {
    const fixed = kind === "param" ? params.some((set) => set.name === name) : kind === "schedule" && name in overrides;
    const flag = kind === "param" ? "--set" : flagOf(name);
    if (fixed) throw new InputError({ message: `"${name}" is varied, and also fixed by ${flag}` });
  }
  return grid;
}

function variationOf({ vary = [], lhs, settings, paired }: SweepFlags): string[] {
  const flags = [...vary.map((text) => ["--vary", text]), ["--lhs", lhs?.toString()], ["--settings", settings]];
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

async function intoFolder(
  out: string,
  manifest: Manifest,
  { shard, summary }: SweepFlags,
  rest: (done: number) => AsyncIterable<RunResult>,
  consumers: ResultConsumers,
): Promise<void> {
  const results = openFolder(out, manifest, shard ?? ALL_RUNS).resume(rest);
  if (!shard) {
    const name = summary ? "summary.csv" : "results.csv";
    return save(out, name, (output) => deliver(results, tableOf(manifest, summary), output, consumers));
  }
  for await (const result of results) consumers.outcomes.add(result);
  say(`shard ${shard.index}/${shard.of} is done; "pushout merge" joins the shards once all are`);
}

export async function sweep(path: string, options: SweepFlags): Promise<void> {
  const { runs, maxEvents, threads, out, shard = ALL_RUNS } = options;
  const backend = await backendOf(options.queue);
  const { written, model, files, start, origin, kept } = await openWithStart(path, options);
  const [overrides, seed] = [overridesOf(options), seedOf(options, origin?.seed)];
  const { design, sheet, warnings } = plan(model, gridOf(model, options, overrides, seed), {
    seed,
    runs,
    maxEvents,
    start,
    read,
  });
  // A fault in a data file or a first state is found here, and not once by every run.
  const prepared = prepare(modelOf(design.declarations, design.settings[0]), design.data, {
    resumed: origin !== undefined,
  });
  if (start) begin(prepared, start, { seed });
  if (origin) noteBranches(origin);
  warn([...warnings, ...prepared.warnings]);

  const inputs = fingerprints(path, written, design.data, start);
  const manifest = {
    pushout: VERSION,
    ...inputs,
    overrides,
    kept,
    seed,
    runs,
    maxEvents,
    variation: variationOf(options),
    sheet,
  };
  // A figure's path is checked before the runs, and may be in the folder that they are about to make.
  const drawn = [options.plot, options.report].flatMap((file) => (file ? resolve(dirname(file)) : []));
  if (out !== undefined && drawn.includes(resolve(out))) makeFolder(out);
  const consumers = await consumersOf(manifest, options);
  const { outcomes, figures } = consumers;
  const total = shareOf(runs * design.settings.length, shard);
  const rest = (skip: number) => {
    if (skip > 0) say(`${skip} of ${total} runs were done already, with seed ${seed}`);
    const results = execute(design, { threads, shard, skip, backend, prepared, signal: catchSignals() });
    return withProgress(results, total, { skipped: skip, printed: out === undefined });
  };
  if (out === undefined) await deliver(rest(0), tableOf(manifest, options.summary), stdout, consumers);
  else await intoFolder(out, manifest, options, rest, consumers);
  stdout.flush();
  await figures?.write({ model, sources: files, stats: outcomes.stats, ...provenanceOf(manifest) });
  outcomes.conclude();
}
