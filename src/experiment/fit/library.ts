// Fitting in the library. It gives what `pushout fit` gives.
import { availableParallelism } from "node:os";
import type { Spec } from "../../algebra/csets/types.ts";
import { dataPaths, Source } from "../../formats/data.ts";
import { csvLine } from "../../formats/tables/csv.ts";
import { dateColumn } from "../../formats/tables/date-column.ts";
import { readText } from "../../loader/data.ts";
import { type Diagnostic, InputError } from "../../model/errors.ts";
import type { TypedModel } from "../../model/values/typed.ts";
import { checkKeys, paramsIn, withSettings } from "../../simulation/settings.ts";
import type { Columns } from "../../simulation/simulation.ts";
import { checkCounts, type EnsembleOptions, readerOf } from "../sweep/study.ts";
import { DEFAULT_DRAWS, DEFAULT_PARTICLES, MOST_DRAWS, MOST_PARTICLES } from "./defaults.ts";
import { estimateLikelihood, type FitMethod, type FitRequest, fitModel } from "./fit.ts";
import { datingOf, readObserved } from "./observed.ts";
import { type ParamSummary, posteriorText, summaryOf } from "./summary.ts";

/** Columns of one length: `time` or `date`, and some observables. A missing cell is null, undefined or NaN. */
export type ObservedColumns<O extends string = string> = {
  readonly time?: ArrayLike<number>;
  readonly date?: readonly string[];
} & { readonly [Name in O]?: ArrayLike<number | string | boolean | null | undefined> };

const SHARED = ["params", "schedule", "seed", "maxEvents", "data", "threads", "queue", "signal"] as const;

interface FilterOptions<O extends string, P extends string> extends Pick<EnsembleOptions<P>, (typeof SHARED)[number]> {
  /** The path of a table, or its columns. */
  readonly observed: string | ObservedColumns<O>;
  /** Default: as many as `fit` finds it needs, and 1,000 for `likelihood`. */
  readonly particles?: number;
}

export interface LikelihoodOptions<O extends string = string, P extends string = string> extends FilterOptions<O, P> {
  /** How many estimates. Default 1. */
  readonly runs?: number;
}

export interface FitOptions<O extends string = string, P extends string = string> extends FilterOptions<O, P> {
  /** Default 1,000. */
  readonly draws?: number;
  /** Whether the result has a `forecast`, which takes one more filter for each draw. */
  readonly forecast?: boolean;
  readonly onProgress?: (message: string) => void;
}

export interface FitResult<O extends string = string, P extends string = string> {
  /** Equally weighted, each with the params that were fitted. `sweep` takes them as `settings`. */
  readonly draws: readonly { readonly [Name in P]?: number }[];
  readonly summary: { readonly [Name in P]?: ParamSummary };
  /** Which method was used, with its diagnostics. */
  readonly method: FitMethod;
  /** Whether there are no `problems`. */
  readonly converged: boolean;
  readonly problems: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
  /** The summary and diagnostics as the command prints them. */
  readonly text: string;
  /** For each draw, a run through the data's times that is conditioned on the data, and then goes on to `until`. */
  readonly forecast?: readonly Columns<O>[];
}

/** Columns are read as a file would be, so that they mean the same. */
function sourceFor(observed: string | ObservedColumns): Source {
  if (typeof observed === "string") return new Source(observed, readText({ path: observed }));
  const entries = Object.entries(observed ?? {}).flatMap(([name, cells]) => (cells ? { name, cells } : []));
  const length = entries[0]?.cells.length;
  if (!length || entries.some(({ cells }) => cells.length !== length))
    throw new InputError({ message: "observed must be the path of a table, or columns that all have the same length" });
  const cell = (value: number | string | boolean | null | undefined) =>
    Number.isNaN(value) ? undefined : (value ?? undefined);
  const rows = Array.from({ length }, (_, row) => csvLine(entries.map(({ cells }) => cell(cells[row]))));
  return new Source("observed", csvLine(entries.map(({ name }) => name)) + rows.join(""));
}

function checkCount(name: string, value: number | undefined, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= 1 && value <= most)) return;
  throw new InputError({ message: `${name} must be a whole number from 1 to ${most}, and not ${value}` });
}

function requestOf(written: TypedModel, options: FilterOptions<string, string>, own: readonly string[]) {
  checkKeys(options, [...SHARED, "observed", "particles", ...own], "option");
  checkCounts(options);
  const { seed, maxEvents, particles, threads = availableParallelism(), queue, signal } = options;
  checkCount("particles", particles, MOST_PARTICLES);
  const model = withSettings(written, options);
  const read = readerOf(options.data);
  const data = new Map(dataPaths(model).map((file) => [file.path, read(file)]));
  const source = sourceFor(options.observed);
  const observed = readObserved(source, model);
  const held = paramsIn(options);
  const request: FitRequest = { model, data, observed, held, seed, maxEvents, particles, threads, queue, signal };
  return { request, notes: source.notes };
}

/** Draws from the posterior of the params that have priors and are not set. Check `converged` before you use them. */
export async function fit<S extends Spec = Spec, O extends string = string, P extends string = string>(
  written: TypedModel<S, O, P>,
  options: NoInfer<FitOptions<O, P>>,
): Promise<FitResult<O, P>> {
  const { request, notes } = requestOf(written, options, ["draws", "forecast", "onProgress"]);
  const { draws: size = DEFAULT_DRAWS, onProgress: say } = options;
  checkCount("draws", size, MOST_DRAWS);
  const posterior = await fitModel({ ...request, say }, size, options.forecast === true);
  const { params, draws, method, problems, warnings, forecast } = posterior;
  const byName = <T>(of: (k: number) => T) =>
    Object.fromEntries(params.map(({ name }, k) => [name, of(k)])) as { [Name in P]?: T };
  const dateOf = forecast && dateColumn(datingOf(request.model, forecast.times));
  return {
    draws: draws.map((draw) => byName((k) => draw[k])),
    summary: byName((k) => summaryOf(draws.map((draw) => draw[k]))),
    ...{ method, converged: problems.length === 0, problems, warnings: [...notes, ...warnings] },
    text: posteriorText(posterior),
    forecast: forecast?.paths.map((path) =>
      Object.fromEntries([
        ["time", forecast.times],
        ...(dateOf ? [["date", forecast.times.map(dateOf)]] : []),
        ...request.model.observables.map(({ name }, k) => [name, path[k].map((value) => value ?? undefined)]),
      ]),
    ),
  };
}

/** The logs of independent, unbiased estimates of the likelihood at the model's own params, by a particle filter. */
export async function likelihood<S extends Spec = Spec, O extends string = string, P extends string = string>(
  written: TypedModel<S, O, P>,
  options: NoInfer<LikelihoodOptions<O, P>>,
): Promise<readonly number[]> {
  const { request } = requestOf(written, options, ["runs"]);
  const { particles = DEFAULT_PARTICLES, runs = 1 } = options;
  return (await estimateLikelihood(request, particles, runs)).logliks;
}
