// `pushout run`: opens the model and the output files, has the runs made, and writes their record.
import type { Start } from "../../experiment/design.ts";
import { InputError } from "../../model/errors.ts";
import { type Prepared, prepare } from "../../simulation/prepare.ts";
import { Run } from "../../simulation/run.ts";
import { catchSignals, Interrupted } from "../interrupt.ts";
import { commandFor, commandLine, newSeed, overridesOf } from "../invocation.ts";
import { openData, openPlain } from "../load.ts";
import { OutputFiles, writeWhole } from "../output/file.ts";
import { say, sources, warn } from "../output/messages.ts";
import { Outcomes } from "../output/outcomes.ts";
import type { RunRecord } from "../output/record.ts";
import { ClosedPipe, stdout } from "../output/sink.ts";
import { Stats } from "../output/stats.ts";
import { type RunJob, runLive } from "./live.ts";
import type { RunFlags } from "./options.ts";

/** Gives what cut the runs short from outside, if anything did. */
async function simulate(
  job: RunJob,
  flags: RunFlags,
  outputs: OutputFiles,
): Promise<Interrupted | ClosedPipe | undefined> {
  const perform = async (folder?: RunJob["folder"]) => {
    if (job.runs === undefined) await runLive({ ...job, folder });
    else await (await import("./ensemble.ts")).runEnsemble({ ...job, folder }, job.runs);
    stdout.flush();
  };
  try {
    if ((flags.tables ?? flags.tablesAt ?? flags.tablesOf) === undefined) await perform();
    else {
      const { layoutOf, withTables } = await import("../output/part-tables.ts");
      await withTables(flags.tables, layoutOf(job.prepared.model, flags), outputs, perform);
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof ClosedPipe || error instanceof Interrupted)) throw error;
    job.outcomes.stats.cut = error instanceof ClosedPipe ? "closed" : "interrupted";
    return error;
  }
}

async function beginner(prepared: Prepared, start: Start | undefined, { runs }: RunFlags): Promise<RunJob["begin"]> {
  if (!start) return (options) => new Run(prepared, options);
  const { begin } = await import("./start.ts");
  return (options) => {
    const { run, reason } = begin(prepared, start, options);
    if (reason && runs === undefined) say(`note: this is no exact continuation of "${start.path}": ${reason}`);
    return run;
  };
}

/** `before` is the record that `--from` names. Code that only some flags need is loaded for them alone. */
async function runModel(path: string, options: RunFlags, before?: RunRecord): Promise<void> {
  const given = (...flags: (keyof RunFlags)[]) => flags.some((flag) => options[flag] !== undefined);
  const records = given("from", "stats", "report") ? await import("../output/record.ts") : undefined;
  const starts = given("init", "resume") ? await import("./start.ts") : undefined;
  const stats = new Stats();
  const began = performance.now();
  const opened = starts ? await starts.openWithStart(path, options) : openPlain(path, options);
  const { model, files, start, origin } = opened;
  const data = openData(model);
  stats.seconds.setup += (performance.now() - began) / 1000;

  const outputs = new OutputFiles([...sources.keys(), start?.path ?? [], options.data ?? []].flat());
  const [statsFile, eventsFile] = [options.stats, options.events].map((file) =>
    file === undefined ? undefined : outputs.claim(file),
  );
  if (/\.(csv|tsv|xlsx?|parquet|gz)$/i.test(options.stats ?? ""))
    throw new InputError({
      message: `--stats writes JSON, which "${options.stats}" would not seem to be`,
      mend: "end its name in .json",
    });
  const format =
    options.events === undefined
      ? undefined
      : (await import("./event-log.ts")).eventFormat(options.events, model, options.runs !== undefined);
  const keep = given("save", "species", "speciesBy", "checkpoint")
    ? (await import("./ending.ts")).claimEnding(outputs, model, options)
    : undefined;
  const figures = given("plot", "report", "show", "data")
    ? (await import("../figures/figures.ts")).figuresOfRun(outputs, options, model, path)
    : undefined;
  const profiler = options.profile ? new (await import("./profile.ts")).Profiler(model) : undefined;
  const compiling = { log: given("events"), profile: options.profile, resumed: given("resume") };
  const prepared = stats.timed("setup", () => prepare(model, data, { ...compiling, fromState: given("init") }));
  warn(prepared.warnings);

  const { runs, maxEvents } = options;
  const seed = options.seed ?? origin?.seed ?? newSeed();
  const run = runs === undefined ? (options.run ?? origin?.run) : undefined;
  const invocation = { path, overrides: overridesOf(options), seed, maxEvents, start };
  const record = records?.recordOf(invocation, options, opened, data);
  if (before && record) records?.checkUnchanged(String(options.from), before, record);

  const outcomes = new Outcomes(runs ? (_, run) => commandFor(invocation, run) : undefined, stats);
  if (origin && runs) starts?.noteBranches(origin);
  const begin = await beginner(prepared, start, options);
  if (eventsFile) catchSignals();
  const log = eventsFile?.();
  try {
    if (format) log?.write(format.header);
    const cut = await simulate(
      {
        ...options,
        prepared,
        seed,
        run,
        start,
        begin,
        outcomes,
        log: log && format && ((event, run) => log.write(format.line(event, run))),
        keep,
        profiler,
        figures,
      },
      options,
      outputs,
    );
    const profile = profiler?.rows(stats);
    if (statsFile && records && record) writeWhole(statsFile, records.statsJson(stats, model, { profile, ...record }));
    log?.commit();
    if (profiler) say(profiler.table(stats));
    const command = runs ? commandLine("run", invocation, [], ["--runs", `${runs}`]) : commandFor(invocation, run ?? 1);
    if (cut) figures?.giveUp();
    else await figures?.write({ model, sources: files, stats, command, record, set: invocation.overrides.set });
    if (cut instanceof Interrupted) throw cut;
  } finally {
    log?.discard();
  }
  outcomes.conclude();
}

export async function run(path: string | undefined, options: RunFlags): Promise<void> {
  if (options.from !== undefined) {
    const { readRecord, recordedOptions } = await import("../output/record.ts");
    const before = readRecord(options.from);
    const recorded = recordedOptions(before, options);
    if (recorded.runs !== undefined && (options.save ?? options.checkpoint ?? options.species) !== undefined)
      throw new InputError({
        message: "--save, --species and --checkpoint keep a single run",
        mend: "pick one with --run",
      });
    return runModel(path ?? before.model.path, recorded, before);
  }
  if (path === undefined) throw new InputError({ message: "run needs a model, or --from with the record of a run" });
  if (options.draws === undefined && !options.summary) return runModel(path, options);
  return (await import("../commands/sweep.ts")).sweep(path, { ...options, runs: options.runs ?? 1 });
}
