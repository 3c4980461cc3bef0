// A fit from start to end: its refusals, the sampler that suits its data, and the forecast.
import type { DataFiles } from "../../formats/data.ts";
import { type Diagnostic, InputError, RunError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { FORMS } from "../../random/distributions.ts";
import { Random } from "../../random/random.ts";
import { Evaluator, type EvaluatorOptions, threadsFor } from "./evaluator.ts";
import { bytesText, requireRoom, spareMemory } from "./memory.ts";
import { cellText, dataText, forecastTimes } from "./observed.ts";
import type { FitProblem, FitTaskResult, Observed, SimulatedPath } from "./problem.ts";
import { type AbcAnswer, sampleByAbc } from "./samplers/abc.ts";
import { JointPrior } from "./samplers/densities.ts";
import { type ExactAnswer, hardestCell, isUnexplained, PARTICLES, sampleExactly } from "./samplers/exact.ts";
import { type FitContext, NothingRuns, Trials, type TriedPoint } from "./samplers/trials.ts";
import { STREAMS, TaskRunner } from "./tasks.ts";

export interface FitRequest extends EvaluatorOptions {
  readonly model: Model;
  readonly data: DataFiles;
  readonly observed: Observed;
  readonly seed: number;
  readonly maxEvents?: number;
  readonly particles?: number;
  /** The params that were set from outside. They keep their values, even if they have priors. */
  readonly held: ReadonlySet<string>;
  readonly say?: (progress: string) => void;
}

export type FitMethod =
  | ({ readonly kind: "particle filter"; readonly bytesPerParticle: number } & Omit<ExactAnswer, "draws" | "problems">)
  | ({ readonly kind: "abc" } & Omit<AbcAnswer, "draws" | "problems">);

export interface Posterior {
  /** The params that were fitted. */
  readonly params: readonly Model["params"][number][];
  /** Equally weighted and in random order, each with a value for each of `params`. */
  readonly draws: readonly (readonly number[])[];
  readonly method: FitMethod;
  /** Which of the data was used, in words. */
  readonly dataText: string;
  /** How many filters or simulations were run. */
  readonly evaluations: number;
  /** Each is a reason not to trust the draws. */
  readonly problems: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
  /** For each draw, a run that is conditioned on the data and then goes on past it. */
  readonly forecast?: { readonly times: readonly number[]; readonly paths: readonly SimulatedPath[] };
}

/** A fit is unsound if more than this share of the runs fail at the points that it tries last. */
const MOST_FAILURES = 0.05;

const plainColumns = ({ model, observed }: FitRequest) =>
  observed.columns.map(({ observable }) => model.observables[observable]).filter(({ noise }) => !noise);

function problemOf({ model, data, observed, seed, maxEvents }: FitRequest, params: readonly number[]): FitProblem {
  return { declarations: model.declarations, data, seed, maxEvents, observed, params };
}

/** Runs one particle at the model's own params, and refuses if filters of the `least` size would not fit in memory. */
function probeOf(request: FitRequest, threads: number, least: number) {
  const runner = new TaskRunner(problemOf(request, []));
  const footprint = runner.probe(spareMemory() / threads / least);
  // The workers of a queue have memory of their own, of which nothing is known here.
  const check = (particles: number) =>
    request.queue === undefined ? requireRoom(footprint, particles, threads) : undefined;
  check(least);
  return { runner, bytesPerParticle: footprint.bytes, warnings: footprint.warnings, requireRoom: check };
}

/** The indices of the params that a fit draws. */
export function fittedParams({ params }: Model, held: FitRequest["held"]): number[] {
  const fitted = [...params.keys()].filter((index) => params[index].prior && !held.has(params[index].name));
  if (fitted.length === 0) {
    if (params.some(({ prior }) => prior)) {
      throw new InputError({
        message: "every param that has a prior is set, so there is nothing to fit",
        mend: "leave the unknown ones unset, or ask for the likelihood at these values",
      });
    }
    const { name = "beta", value = 0.3 } = params.find(({ sort }) => sort.kind === "real") ?? {};
    throw new InputError({
      message: "no param has a prior, so there is nothing to fit",
      mend: `give one to each unknown param, as in: param ${name} = ${value} ~ Uniform(min = 0, max = ${4 * Math.abs(Number(value)) || 1})`,
    });
  }
  return fitted;
}

function failureAt(names: readonly string[], { task, failure }: TriedPoint, lead: string): Diagnostic {
  const values = names.map((name, k) => `${name} = ${Number(task.values[k].toPrecision(6))}`).join(", ");
  const mend = "give priors that allow only values with which the model runs";
  return { place: failure?.place, message: `${lead}; with ${values}: ${failure?.message}`, mend };
}

/** Where the draws pile up against a bound of a flat prior, it is the prior and not the data that holds them in. */
function edgeWarnings(params: Posterior["params"], draws: Posterior["draws"]): Diagnostic[] {
  return params.flatMap(({ name, place, prior }, k) => {
    const form = prior && FORMS[prior.form];
    if (!form?.family.includes("Uniform") || !prior) return [];
    const scale = form.family === "LogUniform" ? Math.log : (x: number) => x;
    const bounds = form.support(prior.args[0], prior.args[1]);
    const margin = (scale(bounds[1]) - scale(bounds[0])) / 50;
    const near = (bound: number) => draws.filter((draw) => Math.abs(scale(draw[k]) - scale(bound)) <= margin).length;
    const reached = bounds.find((bound) => bound !== 0 && near(bound) > draws.length / 4);
    if (reached === undefined) return [];
    const message = `the draws of ${name} pile up at ${reached}, where its prior ends`;
    return [{ place, message, mend: "widen the prior, unless nothing beyond that is possible" }];
  });
}

export async function fitModel(request: FitRequest, size: number, withForecast: boolean): Promise<Posterior> {
  const { model, observed, seed, particles, say = () => {} } = request;
  const fitted = fittedParams(model, request.held);
  const params = fitted.map((index) => model.params[index]);
  const names = params.map(({ name }) => name);
  const problem = problemOf(request, fitted);
  const plain = plainColumns(request);
  if (plain.length > 0 && particles !== undefined) throw needsNoise("--particles", plain[0]);
  const cellsOfDraw = LIMITS.runCells / size / model.observables.length;
  const later = withForecast ? forecastTimes(model, observed, cellsOfDraw - observed.times.length) : [];
  const least = plain.length > 0 ? 1 : (particles ?? PARTICLES.first);
  const { bytesPerParticle, requireRoom, warnings } = probeOf(request, threadsFor(problem, request), least);
  say(
    plain.length > 0
      ? `fitting by approximate Bayesian computation, since the observable ${plain[0].name} has no noise`
      : `fitting by a particle filter, at ${bytesText(bytesPerParticle)} for each particle`,
  );

  const evaluator = new Evaluator(problem, request);
  const prior = new JointPrior(params.flatMap((param) => param.prior ?? []));
  const trials = new Trials(prior, (tasks) => evaluator.evaluate(tasks));
  const random = new Random(seed, STREAMS.sampler);
  const context: FitContext = {
    ...{ prior, observed, random, trials, size, say },
    cellText: (cell) => cellText(model, observed, cell),
  };
  const sample = async () => {
    if (plain.length > 0) return { kind: "abc", ...(await sampleByAbc(context)) } as const;
    const answer = await sampleExactly(context, { particles, requireRoom });
    return { kind: "particle filter", bytesPerParticle, ...answer } as const;
  };
  try {
    const { draws: sampled, problems, ...method } = await sample();
    const order = [...sampled.keys()];
    random.shuffle(order, order.length);
    const tasks = order.slice(0, size).map((k) => sampled[k].task);
    const draws = tasks.map(({ values }) => values);

    const { lastFailure, failed, count, recentFailures } = trials;
    const lead = `the model failed at ${failed} of the ${count} points that were tried, and each run that failed was taken as impossible`;
    const failures = lastFailure ? [failureAt(names, lastFailure, lead)] : [];
    const unsound = recentFailures > MOST_FAILURES;
    const posterior = {
      ...{ params, draws, method, evaluations: count, dataText: dataText(model, observed) },
      problems: [...problems, ...(unsound ? failures : [])],
      warnings: [...warnings, ...edgeWarnings(params, draws), ...(unsound ? [] : failures)],
    };
    if (!withForecast) return posterior;
    say(later.length > 0 ? "forecasting from each draw" : "tracing each draw through the data");
    // The filter that a draw was accepted with is run again, so that its particles and the draw go together.
    const results = await evaluator.evaluate(
      tasks.map((task, stream) => ({ ...task, forecast: { times: later, stream } })),
    );
    const paths = results.map(({ path, failure }, k) => {
      if (path) return path;
      const { message, place } = failureAt(names, { ...sampled[order[k]], failure }, "the forecast failed");
      throw new RunError({ message, place });
    });
    return { ...posterior, forecast: { times: [...observed.times, ...later], paths } };
  } catch (error) {
    if (!(error instanceof NothingRuns && trials.lastFailure)) throw error;
    throw new RunError(failureAt(names, trials.lastFailure, "the model failed at every point that was tried"));
  } finally {
    await evaluator.close();
  }
}

const needsNoise = (flag: string, { name, place }: Model["observables"][number]) =>
  new InputError({
    place,
    message: `${flag} is for a particle filter, which needs a distribution for the observable ${name}`,
    mend: `write it as in: observe ${name} ~ Poisson(mean = ...)`,
  });

export interface LikelihoodEstimates {
  /** Each is the log of an unbiased estimate. */
  readonly logliks: readonly number[];
  readonly bytesPerParticle: number;
  readonly warnings: readonly Diagnostic[];
  /** If nearly all filters found some cell of the data impossible, or all but so. */
  readonly unexplained?: Diagnostic;
}

/** `runs` independent filters at the model's own params. */
export async function estimateLikelihood(
  request: FitRequest,
  particles: number,
  runs: number,
): Promise<LikelihoodEstimates> {
  const { model, observed } = request;
  const [plain] = plainColumns(request);
  if (plain) throw needsNoise("--likelihood", plain);
  const problem = problemOf(request, []);
  const options = { ...request, threads: Math.min(request.threads, runs) };
  const { runner, bytesPerParticle, warnings } = probeOf(request, threadsFor(problem, options), particles);
  const evaluator = new Evaluator(problem, options, runner);
  let results: FitTaskResult[];
  try {
    results = await evaluator.evaluate(
      Array.from({ length: runs }, (_, stream) => ({ stream, values: [], particles })),
    );
  } finally {
    await evaluator.close();
  }
  const failure = results.find((result) => result.failure)?.failure;
  if (failure) throw new RunError(failure);
  const hardest = hardestCell(results);
  const unexplained = hardest && {
    message: `no particle can explain ${cellText(model, observed, hardest)}`,
    mend: "check that value and the params, or give more --particles",
  };
  const logliks = results.map(({ loglik }) => loglik);
  return { logliks, bytesPerParticle, warnings, ...(isUnexplained(hardest) && { unexplained }) };
}
