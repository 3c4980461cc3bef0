// Weighted samples.
import type { Random } from "../../../random/random.ts";

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const greatest = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity);

export function sdOf(values: readonly number[]): number {
  const mean = sum(values) / values.length;
  return Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / values.length);
}

export function logSumExp(logs: readonly number[]): number {
  const top = greatest(logs);
  return Number.isFinite(top) ? top + Math.log(sum(logs.map((log) => Math.exp(log - top)))) : top;
}

/** Weights that sum to 1. */
export function normalised(logs: readonly number[]): number[] {
  const total = logSumExp(logs);
  return logs.map((log) => Math.exp(log - total));
}

/** The effective sample size (Kish) of weights that sum to 1. */
export const effectiveSize = (weights: readonly number[]): number => 1 / sum(weights.map((weight) => weight ** 2));

/** Systematic resampling: `count` indices in rising order, each as often as its weight says to within one. */
export function systematic(weights: ArrayLike<number>, count: number, random: Random): Int32Array {
  let total = 0;
  let last = 0;
  for (let k = 0; k < weights.length; k++) {
    total += weights[k];
    if (weights[k] > 0) last = k;
  }
  const chosen = new Int32Array(count);
  const offset = random.uniform();
  for (let i = 0, k = 0, reached = weights[0]; i < count; i++) {
    while (k < last && reached <= ((i + offset) * total) / count) reached += weights[++k];
    chosen[i] = k;
  }
  return chosen;
}
