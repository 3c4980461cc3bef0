// Each way to state a distribution, with the arguments that it accepts, an exact sampler and its density.
import { logGamma } from "./densities.ts";
import * as laws from "./laws.ts";
import type { Random } from "./random.ts";
import { beta, binomial, gamma, geometric, negativeBinomial, poisson, uniformInt } from "./samplers.ts";

export interface Form {
  readonly family: string;
  readonly parameters: readonly string[];
  readonly discrete: boolean;
  /** What `accepts` asks of finite arguments, in words. The other functions take only what it accepts. */
  readonly needs: string;
  accepts(a: number, b: number): boolean;
  draw(random: Random, a: number, b: number): number;
  /** The least and the greatest value, which may be infinite. */
  support(a: number, b: number): readonly [low: number, high: number];
  /** The log of the mass, if it is discrete or has only one value. -Infinity outside the support. */
  logDensity(x: number, a: number, b: number): number;
  /** A draw given that it exceeds `bound`, exact however far out that is. The greatest value, if none exceeds it. */
  drawAbove(random: Random, bound: number, a: number, b: number): number;
}

const weibullFits = new Map<number, { power: number; logMean: number }>();

/** 1 / shape for a coefficient of variation, and the log of the mean at scale 1. */
function fitWeibull(variation: number): { power: number; logMean: number } {
  if (variation < 1e-5) {
    // Rounding would swamp the equation below, and its first-order solution is good to 1e-5 here.
    const power = (variation * Math.sqrt(6)) / Math.PI;
    return { power, logMean: logGamma(1 + power) };
  }
  const known = weibullFits.get(variation);
  if (known) return known;
  const wanted = Math.log1p(variation * variation);
  let [low, high] = [0, 1024];
  for (let i = 0; i < 64; i++) {
    const power = (low + high) / 2;
    if (logGamma(1 + 2 * power) - 2 * logGamma(1 + power) < wanted) low = power;
    else high = power;
  }
  if (weibullFits.size > 1000) weibullFits.clear();
  const fit = { power: high, logMean: logGamma(1 + high) };
  weibullFits.set(variation, fit);
  return fit;
}

function form(
  family: string,
  parameters: string[],
  draw: Form["draw"],
  lawOf: (a: number, b: number) => laws.Law,
  { needs = `${parameters.join(" and ")} above 0`, accepts, discrete = false }: Partial<Form> = {},
): Form {
  const positive = (a: number, b: number) => a > 0 && (parameters.length === 1 || b > 0);
  return {
    ...{ family, parameters, draw, needs, discrete, accepts: accepts ?? positive },
    support: (a, b) => lawOf(a, b).support,
    logDensity(x, a, b) {
      const law = lawOf(a, b);
      const [low, high] = law.support;
      if (!(x >= low && x <= high) || !(discrete ? Number.isInteger(x) : Number.isFinite(x))) return -Infinity;
      return low === high ? 0 : law.logDensity(x);
    },
    drawAbove(random, bound, a, b) {
      const law = lawOf(a, b);
      const [low, high] = law.support;
      if (bound < low) return draw(random, a, b);
      return bound >= high ? high : Math.max(bound, law.above(random, discrete ? Math.floor(bound) : bound));
    },
  };
}

const logVariance = (mean: number, sd: number) => Math.log1p((sd * sd) / (mean * mean));

/** A model names a form by its index, so new ones go at the end. */
export const FORMS: readonly Form[] = [
  form(
    "Exponential",
    ["rate"],
    (r, rate) => r.exponential() / rate,
    (rate) => laws.weibull(1, 1 / rate),
    {
      needs: "a rate of 0 or more",
      accepts: (rate) => rate >= 0,
    },
  ),
  form(
    "Exponential",
    ["mean"],
    (r, mean) => r.exponential() * mean,
    (mean) => laws.weibull(1, mean),
  ),
  form("Gamma", ["shape", "scale"], (r, shape, scale) => gamma(r, shape) * scale, laws.gamma),
  form(
    "Gamma",
    ["shape", "rate"],
    (r, shape, rate) => gamma(r, shape) / rate,
    (shape, rate) => laws.gamma(shape, 1 / rate),
  ),
  form(
    "Gamma",
    ["mean", "sd"],
    (r, mean, sd) => (gamma(r, (mean * mean) / (sd * sd)) * sd * sd) / mean,
    (mean, sd) => laws.gamma((mean / sd) ** 2, (sd * sd) / mean),
  ),
  form("Weibull", ["shape", "scale"], (r, shape, scale) => scale * r.exponential() ** (1 / shape), laws.weibull),
  form(
    "Weibull",
    ["mean", "sd"],
    (r, mean, sd) => {
      const { power, logMean } = fitWeibull(sd / mean);
      return mean * Math.exp(power * Math.log(r.exponential()) - logMean);
    },
    (mean, sd) => {
      const { power, logMean } = fitWeibull(sd / mean);
      return laws.weibull(1 / power, mean * Math.exp(-logMean));
    },
  ),
  form("LogNormal", ["mu", "sigma"], (r, mu, sigma) => Math.exp(mu + sigma * r.normal()), laws.logNormal, {
    needs: "a sigma of 0 or more",
    accepts: (_, sigma) => sigma >= 0,
  }),
  form(
    "LogNormal",
    ["mean", "sd"],
    (r, mean, sd) => {
      const variance = logVariance(mean, sd);
      return mean * Math.exp(Math.sqrt(variance) * r.normal() - variance / 2);
    },
    (mean, sd) => laws.logNormal(Math.log(mean) - logVariance(mean, sd) / 2, Math.sqrt(logVariance(mean, sd))),
  ),
  form("Uniform", ["min", "max"], (r, min, max) => min + (max - min) * r.uniform(), laws.uniform, {
    needs: "min no greater than max",
    accepts: (min, max) => min <= max,
  }),
  form("Normal", ["mean", "sd"], (r, mean, sd) => mean + sd * r.normal(), laws.normal, {
    needs: "an sd of 0 or more",
    accepts: (_, sd) => sd >= 0,
  }),
  form("UniformInt", ["min", "max"], uniformInt, laws.uniformInt, {
    discrete: true,
    needs: "whole numbers less than 2^53 apart, with min no greater than max",
    accepts: (min, max) => [min, max, max - min].every(Number.isSafeInteger) && min <= max,
  }),
  form("Geometric", ["p"], geometric, laws.geometric, {
    discrete: true,
    needs: "p above 0 and at most 1",
    accepts: (p) => p > 0 && p <= 1,
  }),
  form("Poisson", ["mean"], poisson, laws.poisson, {
    discrete: true,
    needs: "a mean from 0 to 1e15",
    accepts: (mean) => mean >= 0 && mean <= 1e15,
  }),
  form("Binomial", ["n", "p"], binomial, laws.binomial, {
    discrete: true,
    needs: "a whole n of 0 or more, and p from 0 to 1",
    accepts: (n, p) => Number.isSafeInteger(n) && n >= 0 && p >= 0 && p <= 1,
  }),
  form("Beta", ["a", "b"], beta, laws.beta),
  form("NegativeBinomial", ["mean", "size"], negativeBinomial, laws.negativeBinomial, {
    discrete: true,
    needs: "a size above 0, and a mean from 0 to 1e13 (times the size, if that is below 1)",
    accepts: (mean, size) => size > 0 && mean >= 0 && mean <= 1e13 * Math.min(1, size),
  }),
  form(
    "LogUniform",
    ["min", "max"],
    (r, min, max) => Math.min(max, min * Math.exp((Math.log(max) - Math.log(min)) * r.uniform())),
    (min, max) => laws.exponentiated(laws.uniform(Math.log(min), Math.log(max)), [min, max]),
    {
      needs: "min above 0 and no greater than max",
      accepts: (min, max) => min > 0 && min <= max,
    },
  ),
];

/** What is wrong with these arguments, if anything. */
export function argumentFault({ family, parameters, needs, accepts }: Form, a: number, b = 0): string | undefined {
  const finite = Number.isFinite(a) && Number.isFinite(b);
  if (finite && accepts(a, b)) return undefined;
  const given = parameters.map((name, i) => `${name} = ${i === 0 ? a : b}`).join(", ");
  return `${family}(${given}) needs ${finite ? needs : "finite arguments"}`;
}

/** Whether it is stated by a mean that `accepts` does not let be 0. As noise, such a mean gives 0 with certainty. */
export const needsPositiveMean = ({ parameters, accepts }: Form): boolean => parameters[0] === "mean" && !accepts(0, 1);

/** The log likelihood of an observation `x` under this noise. NaN if the arguments have a fault. */
export function logLikelihood(form: Form, x: number, a: number, b = 0): number {
  if (a === 0 && needsPositiveMean(form)) return x === 0 ? 0 : -Infinity;
  return argumentFault(form, a, b) ? Number.NaN : form.logDensity(x, a, b);
}
