// The picture of a fit: the data over the fitted bands and the forecast, and each posterior against its prior.
import type { Posterior } from "../../experiment/fit/fit.ts";
import type { Observed } from "../../experiment/fit/problem.ts";
import type { Model } from "../../model/model.ts";
import { FORMS } from "../../random/distributions.ts";
import { Random } from "../../random/random.ts";
import type { PlotSpec } from "../../render/plots/figure.ts";
import { fitPlot } from "../../render/plots/fit.ts";
import type { ParamDraws } from "../../render/plots/posterior.ts";
import { bandsOf } from "./bands.ts";

function paramDraws({ params, draws }: Posterior): ParamDraws[] {
  return params.flatMap(({ name, prior }, k) => {
    if (!prior) return [];
    const [form, [a, b]] = [FORMS[prior.form], prior.args];
    const random = new Random(k);
    const sample = Float64Array.from({ length: 1000 }, () => form.draw(random, a, b)).sort();
    const [low, high] = form.support(a, b);
    return {
      name,
      draws: draws.map((draw) => draw[k]),
      discrete: form.discrete,
      priorRange: [Number.isFinite(low) ? low : sample[5], Number.isFinite(high) ? high : sample[994]],
      priorDensity: (value) => Math.exp(form.logDensity(value, a, b)),
    };
  });
}

/** `shown` are the observables to draw. Default: those that the data has. */
export function plotOfFit(
  { observables, schedule }: Model,
  observed: Observed,
  posterior: Posterior,
  title: string,
  shown?: readonly string[],
): PlotSpec {
  const columns = observed.columns.map(({ observable, values }) => ({ name: observables[observable].name, values }));
  const names = [...new Set(shown ?? columns.map(({ name }) => name))];
  const indices = names.map((name) => observables.findIndex((observable) => observable.name === name));
  const { times = [], paths = [] } = posterior.forecast ?? {};
  const runs = paths.map((path) => ({
    times,
    columns: indices.map((k) => path[k].map((value) => value ?? undefined)),
  }));
  const bands = bandsOf(runs, names, "", ["q05", "q25", "q75", "q95"]);
  return fitPlot(bands, paramDraws(posterior), {
    title,
    start: schedule.start,
    data: { times: observed.times, columns },
  });
}
