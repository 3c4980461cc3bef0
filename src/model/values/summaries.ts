// What `sd`, `quantile` and a weighted `pick` mean on values.
import { Fault } from "../errors.ts";
import { Missing } from "./operators.ts";

/** The sample standard deviation, with n - 1 below the line. */
export function standardDeviation(values: readonly number[]): number {
  if (values.length < 2) throw new Missing("the sd of fewer than two matches has no value");
  // Measured from one of them, equal values give exactly 0.
  const mean = values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / values.length;
  return Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1));
}

export function levelFault(level: number): string | undefined {
  return level >= 0 && level <= 1 ? undefined : `the level of a quantile must be from 0 to 1, not ${level}`;
}

/** Interpolates between order statistics, as R and NumPy do by default (Hyndman and Fan's type 7). */
export function quantile(values: readonly number[], level: number): number {
  const fault = levelFault(level);
  if (fault) throw new Fault(fault);
  if (values.length === 0) throw new Missing("a quantile of no matches has no value");
  const sorted = Float64Array.from(values).sort();
  if (Number.isNaN(sorted.at(-1))) return Number.NaN;
  const rank = level * (sorted.length - 1);
  const [below, above, share] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)], rank % 1];
  return below === above ? below : (1 - share) * below + share * above;
}

/** The index whose share of the total weight holds `uniform`, which is in [0, 1). */
export function weightedIndex(weights: readonly number[], uniform: number): number {
  const bad = weights.find((weight) => !(weight >= 0 && weight < Infinity));
  if (bad !== undefined) throw new Fault(`a weight must be finite and 0 or more, not ${bad}`);
  const last = weights.findLastIndex((weight) => weight > 0);
  if (last < 0) throw new Fault("pick has no match with a weight above 0 to choose from");
  let rest = uniform * weights.reduce((sum, weight) => sum + weight, 0);
  for (let index = 0; index < last; index++) {
    rest -= weights[index];
    if (rest < 0) return index;
  }
  return last;
}
