// Each family of distributions in one parametrisation: its support, its density and its upper tail.
import {
  LOG_ROOT_TWO_PI,
  logAtEnd,
  logBeta,
  logBinomial,
  logGammaDensity,
  logNegativeBinomial,
  logPoisson,
} from "./densities.ts";
import type { Random } from "./random.ts";
import * as sample from "./samplers.ts";

/** One distribution. Its functions are called only within the support, and only if that is more than a point. */
export interface Law {
  readonly support: readonly [low: number, high: number];
  logDensity(x: number): number;
  /** A draw given that it exceeds `bound`, which is an integer if the distribution is discrete. */
  above(random: Random, bound: number): number;
}

export function weibull(shape: number, scale: number): Law {
  return {
    support: [scale === Infinity ? scale : 0, Infinity],
    logDensity: (x) =>
      x === 0
        ? logAtEnd(shape, -Math.log(scale))
        : Math.log(shape / scale) + (shape - 1) * Math.log(x / scale) - (x / scale) ** shape,
    above(random, bound) {
      const [hazard, more] = [(bound / scale) ** shape, random.exponential()];
      return hazard > 1 ? bound * (1 + more / hazard) ** (1 / shape) : scale * (hazard + more) ** (1 / shape);
    },
  };
}

export function gamma(shape: number, scale: number): Law {
  const logDensity = (x: number) => logGammaDensity(x / scale, shape) - Math.log(scale);
  return {
    support: [0, Infinity],
    logDensity,
    above: (random, bound) =>
      sample.above(
        bound,
        () => sample.gamma(random, shape) * scale,
        () => sample.underEnvelope(random, bound, bound && 1 / scale - Math.max(0, shape - 1) / bound, logDensity),
      ),
  };
}

export function normal(mean: number, sd: number): Law {
  return {
    support: sd === 0 ? [mean, mean] : [-Infinity, Infinity],
    logDensity: (x) => -(((x - mean) / sd) ** 2) / 2 - Math.log(sd) - LOG_ROOT_TWO_PI,
    above(random, bound) {
      const z = (bound - mean) / sd;
      const tail = () => sample.underEnvelope(random, z, z, (x) => (-(x - z) * (x + z)) / 2);
      return mean + sd * sample.above(z, () => random.normal(), tail);
    },
  };
}

export function uniform(min: number, max: number): Law {
  return {
    support: [min, max],
    logDensity: () => -Math.log(max - min),
    above: (random, bound) => max - (max - bound) * random.uniform(),
  };
}

/** The law of e^X. */
export function exponentiated(law: Law, support: Law["support"]): Law {
  return {
    support,
    logDensity: (x) => (x === 0 ? -Infinity : law.logDensity(Math.log(x)) - Math.log(x)),
    above: (random, bound) => Math.exp(law.above(random, Math.log(bound))),
  };
}

export function logNormal(mu: number, sigma: number): Law {
  return exponentiated(normal(mu, sigma), sigma === 0 ? [Math.exp(mu), Math.exp(mu)] : [0, Infinity]);
}

export function beta(a: number, b: number): Law {
  // In y = -log(1 - x), the tail is that of an exponential.
  const logInY = (y: number) => (a - 1) * Math.log(-Math.expm1(-y)) - b * y;
  return {
    support: [0, 1],
    logDensity: (x) => logBeta(x, a, b),
    above(random, bound) {
      const decay = bound && b - (Math.max(0, a - 1) * (1 - bound)) / bound;
      const tail = () => {
        const y = sample.underEnvelope(random, -Math.log1p(-bound), decay, logInY);
        return y && -Math.expm1(-y);
      };
      return sample.above(bound, () => sample.beta(random, a, b), tail);
    },
  };
}

export function uniformInt(min: number, max: number): Law {
  return {
    support: [min, max],
    logDensity: () => -Math.log(max - min + 1),
    above: (random, bound) => sample.uniformInt(random, bound + 1, max),
  };
}

export function geometric(p: number): Law {
  return {
    support: [1, p === 1 ? 1 : Infinity],
    logDensity: (k) => Math.log(p) + (k - 1) * Math.log1p(-p),
    above: (random, bound) => bound + sample.geometric(random, p),
  };
}

/** A count for which no mass from k on is followed by one more than `ratio(k)` times as large. */
function count(
  support: Law["support"],
  draw: (random: Random) => number,
  logDensity: Law["logDensity"],
  ratio: (k: number) => number,
): Law {
  const within = (k: number) => (k > support[1] ? -Infinity : logDensity(k));
  return {
    support,
    logDensity,
    above: (random, bound) =>
      sample.above(
        bound,
        () => draw(random),
        () => sample.underEnvelope(random, bound + 1, -Math.log(ratio(bound + 1)), within, true),
      ),
  };
}

export function poisson(mean: number): Law {
  return count(
    [0, mean && Infinity],
    (random) => sample.poisson(random, mean),
    (k) => logPoisson(k, mean),
    (k) => mean / (k + 1),
  );
}

export function binomial(n: number, p: number): Law {
  return count(
    [p === 1 ? n : 0, p && n],
    (random) => sample.binomial(random, n, p),
    (k) => logBinomial(k, n - k, p, 1 - p),
    (k) => ((n - k) * p) / ((k + 1) * (1 - p)),
  );
}

export function negativeBinomial(mean: number, size: number): Law {
  return count(
    [0, mean && Infinity],
    (random) => sample.negativeBinomial(random, mean, size),
    (k) => logNegativeBinomial(k, mean, size),
    (k) => (mean / (mean + size)) * Math.max(1, (k + size) / (k + 1)),
  );
}
