// `pushout fit`
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { fingerprints, sha256 } from "../../experiment/fingerprint.ts";
import { DEFAULT_DRAWS, DEFAULT_PARTICLES } from "../../experiment/fit/defaults.ts";
import {
  estimateLikelihood,
  type FitRequest,
  fitModel,
  fittedParams,
  type Posterior,
} from "../../experiment/fit/fit.ts";
import { FitJournal, identityOf } from "../../experiment/fit/journal.ts";
import { bytesText } from "../../experiment/fit/memory.ts";
import { datingOf, emptyForecastWarnings, readObserved } from "../../experiment/fit/observed.ts";
import { logSumExp } from "../../experiment/fit/samplers/weights.ts";
import { posteriorText, summaryOf } from "../../experiment/fit/summary.ts";
import { Source } from "../../formats/data.ts";
import { csvLine } from "../../formats/tables/csv.ts";
import { timeCells, timeHeadings } from "../../formats/tables/date-column.ts";
import { parseOverrides } from "../../frontend/language/overrides.ts";
import { describe, InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { VERSION } from "../../model/version.ts";
import { toSvg } from "../../render/plots/figure.ts";
import { prepare } from "../../simulation/prepare.ts";
import { claimFigure } from "../figures/file.ts";
import { checkShown, shownNames } from "../figures/plots.ts";
import { catchSignals } from "../interrupt.ts";
import { commandLine, newSeed, overridesOf } from "../invocation.ts";
import { type ModelOptions, modelFiles, openData, openModel, read } from "../load.ts";
import { type OutputFile, OutputFiles, writeWhole } from "../output/file.ts";
import { say, show, sources, warn } from "../output/messages.ts";
import { stdout } from "../output/sink.ts";

interface FitFlags extends ModelOptions {
  readonly data: string;
  readonly seed?: number;
  readonly draws?: number;
  readonly particles?: number;
  readonly likelihood?: boolean;
  readonly runs?: number;
  readonly maxEvents?: number;
  readonly threads?: number;
  readonly queue?: string;
  readonly out?: string;
  readonly forecast?: string;
  readonly plot?: string;
  readonly report?: string;
  readonly show?: readonly string[];
}

async function printLikelihood(request: FitRequest, { particles = DEFAULT_PARTICLES, runs = 1 }: FitFlags) {
  const { logliks, bytesPerParticle, warnings, unexplained } = await estimateLikelihood(request, particles, runs);
  stdout.write("run,loglik\n");
  for (const [k, loglik] of logliks.entries()) stdout.write(csvLine([k + 1, loglik]));
  stdout.flush();
  warn(warnings);
  const zeros = logliks.filter((loglik) => loglik === -Infinity).length;
  say(`A filter has ${particles} ${particles === 1 ? "particle" : "particles"} of ${bytesText(bytesPerParticle)}.`);
  if (unexplained && zeros === runs) {
    show([{ ...unexplained, message: `the particles have collapsed: ${unexplained.message}` }]);
    process.exitCode = 1;
    return;
  }
  const spread = zeros > 0 ? `${zeros} of them are 0` : `the sd of their logs is ${summaryOf(logliks).sd.toFixed(2)}`;
  const pooled = (logSumExp(logliks) - Math.log(runs)).toFixed(3);
  if (runs > 1) say(`The log of the mean of the ${runs} estimates is ${pooled}, and ${spread}.`);
  if (unexplained) warn([unexplained]);
}

function writeForecast(open: OutputFile, model: Model, { times, paths }: NonNullable<Posterior["forecast"]>): void {
  const dating = datingOf(model, times);
  const output = open();
  try {
    output.write(csvLine(["draw", ...timeHeadings(dating), ...model.observables.map(({ name }) => name)]));
    for (const [draw, path] of paths.entries()) {
      const cellsAt = (row: number) => path.map((column) => column[row] ?? undefined);
      output.write(times.map((time, row) => csvLine([draw + 1, ...timeCells(dating, time), ...cellsAt(row)])).join(""));
    }
    output.commit();
  } finally {
    output.discard();
  }
}

/** The command that repeats a fit and its figure. */
function commandOf(path: string, options: FitFlags, seed: number): string {
  const { data, draws, particles, maxEvents, show: shown } = options;
  const valued = Object.entries({ draws, particles, show: shown?.join(",") });
  const rest = valued.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, `${value}`]));
  const invocation = { path, overrides: overridesOf(options), seed, maxEvents };
  return commandLine("fit", invocation, ["--data", data], [...rest, "--report", "report.html"]);
}

export async function fit(path: string, options: FitFlags): Promise<void> {
  const { particles, maxEvents, queue, out, draws: size = DEFAULT_DRAWS } = options;
  if (options.runs !== undefined && !options.likelihood)
    throw new InputError({ message: "--runs is for --likelihood", mend: "a fit takes --draws" });
  if (options.show && options.plot === undefined && options.report === undefined)
    throw new InputError({ message: "--show is for a figure", mend: "add --plot or --report" });
  const model = openModel(path, options);
  const held = new Set(parseOverrides({ set: options.set }).params?.map(({ name }) => name));
  if (!options.likelihood) fittedParams(model, held);
  const files = modelFiles();
  const data = openData(model);
  warn(prepare(model, data).warnings);
  const source = new Source(options.data, read({ path: options.data }));
  const observed = readObserved(source, model);
  warn(source.notes);
  if (options.forecast !== undefined) warn(emptyForecastWarnings(model, observed));
  const shown = shownNames(options.show);
  checkShown(
    model.observables.map(({ name }) => name),
    shown,
  );

  const journal = out === undefined ? undefined : await FitJournal.read(out);
  const seed = options.seed ?? journal?.identity?.seed ?? newSeed("fit");
  const request: FitRequest = {
    ...{ model, data, observed, held, seed, maxEvents, particles, queue, journal, say },
    threads: options.threads ?? availableParallelism(),
    // Only a queue has to be tidied. Otherwise a signal may end the process at once, even within a long filter.
    signal: queue === undefined ? undefined : catchSignals(),
    onIdle: (server) => say(`no worker of version ${VERSION} has yet taken a job at ${server}`),
  };
  if (options.likelihood) return printLikelihood(request, options);

  journal?.open(identityOf(path, request, size));
  if (journal?.size) say(`going on from ${journal.size} evaluations in ${out}`);
  const outputs = new OutputFiles([...sources.keys()]);
  const claim = (file: string | undefined) => (file === undefined ? undefined : outputs.claim(file));
  const [drawsFile, forecastFile, reportFile] = [out && join(out, "draws.csv"), options.forecast, options.report].map(
    claim,
  );
  const writePlot = options.plot === undefined ? undefined : claimFigure(outputs, options.plot);
  const record = {
    ...fingerprints(path, model, data),
    observed: { path: options.data, sha256: sha256(source.text) },
    ...{ seed, overrides: overridesOf(options), versions: { pushout: VERSION, node: process.versions.node } },
  };

  const posterior = await fitModel(request, size, Boolean(forecastFile ?? reportFile ?? writePlot));
  const { params, draws, problems, warnings, forecast } = posterior;
  const table = [params.map(({ name }) => name), ...draws].map(csvLine).join("");
  if (drawsFile) writeWhole(drawsFile, table);
  if (forecastFile && forecast) writeForecast(forecastFile, model, forecast);
  const text = posteriorText(posterior);
  say(`\n${text}`);
  warn(warnings);
  show(problems);
  if (problems.length > 0) process.exitCode = 1;

  // The draws come last, so that a reader who leaves early costs no figure, and come even if a figure fails.
  try {
    if (!writePlot && !reportFile) return;
    const title = `${basename(path)}, fitted to ${basename(options.data)}`;
    const plot = (await import("../figures/fit.ts")).plotOfFit(model, observed, posterior, title, shown);
    await writePlot?.(await toSvg(plot));
    if (!reportFile) return;
    await (await import("../figures/report.ts")).writeReport(reportFile, path, {
      ...{ title, model, sources: files, plots: () => [plot], command: commandOf(path, options, seed) },
      findings: [text, ...[...problems, ...warnings].map(describe)].join("\n"),
      set: options.set,
      record: { ...record, method: posterior.method },
    });
  } finally {
    stdout.write(table);
  }
}
