// The bootstrap particle filter (Gordon, Salmond and Smith, 1993), with systematic resampling at each row of the data.

import { RunError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { argumentFault, FORMS, type Form, logLikelihood } from "../../random/distributions.ts";
import type { Random } from "../../random/random.ts";
import type { Particle, Particles } from "../../simulation/particles/particles.ts";
import type { Prepared } from "../../simulation/prepare.ts";
import type { FitTaskResult, Observed } from "./problem.ts";
import { systematic } from "./samplers/weights.ts";

/** The model with further observables after its own: the two arguments of the distribution of each column of the data. */
export function withNoiseArguments(model: Model, { columns }: Observed): Model {
  const added = columns.flatMap(({ observable }) => {
    const { name, place, noise } = model.observables[observable];
    return noise ? [0, 1].map((k) => ({ name, place, value: noise.args[k] ?? noise.args[0] })) : [];
  });
  return { ...model, observables: [...model.observables, ...added] };
}

/** The rows of a particle's ancestors, the latest first. */
export interface Lineage {
  readonly row: readonly number[];
  readonly earlier: Lineage | undefined;
}

export interface Filtered extends Pick<FitTaskResult, "loglik" | "worst" | "failure" | "failedShare"> {
  /** One particle, drawn by its weight, if `recorded` was given. */
  readonly drawn?: { readonly particle: Particle; readonly lineage: Lineage | undefined };
}

/** How much less likely `seen` is than is usual for draws of the distribution, in logs. At z sds of a normal it is z²/2. */
function surprise(form: Form, seen: number, a: number, b: number, random: Random): number {
  if (form.discrete && logLikelihood(form, 0, a, b) === 0) return seen === 0 ? 0 : Infinity;
  const usual = [0, 1, 2].map(() => logLikelihood(form, form.draw(random, a, b), a, b)).sort((x, y) => x - y)[1];
  return usual - logLikelihood(form, seen, a, b) || 0;
}

/**
 * `prepared` is of a model `withNoiseArguments`. The observables `recorded` are kept for each particle's ancestors.
 * A particle that fails gets no weight, and the others go on: the estimate is of the data and a run without failure.
 */
export function filter(
  engine: Particles,
  prepared: Prepared,
  { times, columns }: Observed,
  count: number,
  random: Random,
  recorded?: readonly number[],
): Filtered {
  const { observables } = prepared.model;
  const forms = columns.map(({ observable }) => FORMS[observables[observable].noise?.form ?? -1]);
  const width = 2 * columns.length;
  const sources = Array.from({ length: width }, (_, k) => observables.length - width + k);
  const [args, bestArgs] = [new Float64Array(width), new Float64Array(width)];
  const weights = new Float64Array(count);
  const explained = new Uint8Array(columns.length);

  const score = (row: number, column: number): number => {
    const seen = columns[column].values[row];
    if (Number.isNaN(seen)) return 0;
    const a = args[2 * column];
    const b = args[2 * column + 1];
    // A missing value, such as the mean of no parts, explains nothing.
    if (Number.isNaN(a + b)) return -Infinity;
    const density = logLikelihood(forms[column], seen, a, b);
    if (density < Infinity) return density;
    const { name, place } = observables[columns[column].observable];
    const fault = argumentFault(forms[column], a, b) ?? `its distribution has no finite density at ${seen}`;
    throw new RunError({ place, message: `observable ${name}, at time ${times[row]}: ${fault}` });
  };

  let failure: RunError | undefined;
  let failed = 0;
  const fail = (error: unknown) => {
    if (!(error instanceof RunError)) throw error;
    failure = error;
    if (++failed === count) throw error;
  };

  let particles = engine.begin(prepared, count, random, fail);
  let parents: Int32Array = new Int32Array(count).map((_, k) => Math.floor((k * particles.length) / count));
  let lineages: (Lineage | undefined)[] = [];
  let survival = 1 - failed / count;
  let loglik = Math.log(survival);
  let worst: Filtered["worst"];
  for (const [row, time] of times.entries()) {
    for (let k = 0, next = 0; k < particles.length; k++) {
      while (next < count && parents[next] < k) next++;
      if (parents[next] !== k && particles[k]) engine.release(particles[k]);
    }
    const children = new Array<Particle>(count);
    const extended: Lineage[] = [];
    let best = -Infinity;
    explained.fill(0);
    failed = 0;
    for (let k = 0; k < count; k++) {
      const parent = particles[parents[k]];
      let weight = 0;
      try {
        // A parent's last child takes its place.
        const child =
          k + 1 < count && parents[k + 1] === parents[k]
            ? engine.advanceCopy(parent, time, random)
            : engine.advance(parent, time, random);
        children[k] = child;
        engine.measure(child, sources, args);
        for (let column = 0; column < columns.length; column++) {
          const density = score(row, column);
          if (density > -Infinity) explained[column] = 1;
          weight += density;
        }
        if (recorded) {
          const values: number[] = [];
          engine.measure(child, recorded, values);
          extended[k] = { row: values, earlier: lineages[parents[k]] };
        }
      } catch (error) {
        fail(error);
        weight = -Infinity;
      }
      weights[k] = weight;
      if (weight > best) {
        best = weight;
        bestArgs.set(args);
      }
    }
    particles = children;
    lineages = extended;
    survival *= 1 - failed / count;
    if (best === -Infinity) {
      const column = explained.includes(0)
        ? explained.indexOf(0)
        : columns.findIndex(({ values }) => values[row] >= -Infinity);
      worst = { row, column, surprise: Infinity };
      loglik = -Infinity;
      break;
    }
    for (const [column, { values }] of columns.entries()) {
      if (Number.isNaN(values[row])) continue;
      const gap = surprise(forms[column], values[row], bestArgs[2 * column], bestArgs[2 * column + 1], random);
      if (!worst || gap > worst.surprise) worst = { row, column, surprise: gap };
    }
    let total = 0;
    for (let k = 0; k < count; k++) total += weights[k] = Math.exp(weights[k] - best);
    loglik += best + Math.log(total / count);
    parents = systematic(weights, count, random);
  }
  const chosen = recorded && loglik > -Infinity ? parents[random.below(count)] : -1;
  for (const [k, particle] of particles.entries()) if (k !== chosen && particle) engine.release(particle);
  return {
    ...{ loglik, worst },
    ...(failure && { failure: failure.diagnostic, failedShare: 1 - survival }),
    ...(chosen >= 0 && { drawn: { particle: particles[chosen], lineage: lineages[chosen] } }),
  };
}
