// Exact samplers, for arguments that have been checked.
import type { Random } from "./random.ts";

/** Marsaglia and Tsang (2000), with scale 1. */
export function gamma(random: Random, shape: number): number {
  if (shape < 1) return gamma(random, shape + 1) * Math.exp(-random.exponential() / shape);
  const d = shape - 1 / 3;
  const c = 1 / Math.sqrt(9 * d);
  for (;;) {
    const x = random.normal();
    const w = 1 + c * x;
    if (w <= 0) continue;
    const v = w * w * w;
    const u = random.uniform();
    if (u < 1 - 0.0331 * x * x * x * x || Math.log(u) < (x * x) / 2 + d * (1 - v + Math.log(v))) return d * v;
  }
}

/** Splits large n at the median order statistic, which is a beta variate. */
export function binomial(random: Random, n: number, p: number): number {
  if (n <= 32) {
    let successes = 0;
    for (let i = 0; i < n; i++) if (random.uniform() < p) successes++;
    return successes;
  }
  const rank = Math.ceil(n / 2);
  const left = gamma(random, rank);
  const x = left / (left + gamma(random, n + 1 - rank));
  return x >= p ? binomial(random, rank - 1, p / x) : rank + binomial(random, n - rank, (p - x) / (1 - x));
}

/** Counts arrivals, and jumps over most of them at once when the mean is large. */
export function poisson(random: Random, mean: number): number {
  if (mean > 32) {
    const jump = Math.floor(0.875 * mean);
    const arrival = gamma(random, jump);
    return arrival < mean ? jump + poisson(random, mean - arrival) : binomial(random, jump - 1, mean / arrival);
  }
  let arrivals = 0;
  for (let time = random.exponential(); time < mean; time += random.exponential()) arrivals++;
  return arrivals;
}

export function uniformInt(random: Random, min: number, max: number): number {
  const n = max - min + 1;
  if (n < 2 ** 31) return min + random.below(n);
  for (const limit = 2 ** 53 - (2 ** 53 % n); ; ) {
    const x = random.uniform() * 2 ** 53;
    if (x < limit) return min + (x % n);
  }
}

export function geometric(random: Random, p: number): number {
  return 1 + Math.floor(random.exponential() / -Math.log1p(-p));
}

/** X / (X + Y) for two gamma variates, taken in logs since small shapes would underflow both. */
export function beta(random: Random, a: number, b: number): number {
  const logVariate = (shape: number) => Math.log(gamma(random, shape + 1)) - random.exponential() / shape;
  return 1 / (1 + Math.exp(logVariate(b) - logVariate(a)));
}

/** A Poisson count whose mean is a gamma variate. */
export function negativeBinomial(random: Random, mean: number, size: number): number {
  return poisson(random, (gamma(random, size) / size) * mean);
}

/**
 * A draw given that it exceeds `bound`, by rejection. Each round tries a plain draw, which is quick in the bulk, and
 * then `tail`, which is quick far out and gives undefined when it rejects. Either is exact, so their mixture is too.
 */
export function above(bound: number, plain: () => number, tail: () => number | undefined): number {
  for (;;) {
    const x = plain();
    const found = x > bound ? x : tail();
    if (found !== undefined) return found;
  }
}

/**
 * One try at the tail that starts at `start`, under an exponential envelope, or a geometric one if `discrete`.
 * From there on, the log density must fall by at least `decay` for each unit.
 */
export function underEnvelope(
  random: Random,
  start: number,
  decay: number,
  logDensity: (x: number) => number,
  discrete = false,
): number | undefined {
  if (!(decay > 0)) return undefined;
  const distance = random.exponential() / decay;
  const x = start + (discrete ? Math.floor(distance) : distance);
  if (x === start) return x;
  return random.exponential() >= logDensity(start) - logDensity(x) - decay * (x - start) ? x : undefined;
}
