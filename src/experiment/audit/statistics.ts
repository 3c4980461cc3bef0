// Intervals for means, and a randomisation test of many paired differences at once. NaN is a missing value.
import jStat from "jstat";
import type { Random } from "../../random/random.ts";

export interface Estimate {
  /** How many values are not missing. */
  readonly count: number;
  readonly mean: number;
  readonly sd: number;
  /** A 95% interval for the mean. */
  readonly low: number;
  readonly high: number;
}

/** The chance of any false alarm among all the differences that are tested together. */
export const LEVEL = 0.05;
const FLIPS = 1999;
/** Quantiles of the standard normal. */
const Z_975 = 1.959963984540054;
const Z_80 = 0.8416212335729143;

export const present = (values: readonly number[]): number[] => values.filter((value) => !Number.isNaN(value));
export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

function moments(values: readonly number[]) {
  const count = values.length;
  const mean = values.every((value) => value === values[0]) ? (values[0] ?? Number.NaN) : sum(values) / count;
  return { count, mean, sd: count > 1 ? Math.sqrt(sum(values.map((x) => (x - mean) ** 2)) / (count - 1)) : Number.NaN };
}

/** Student's interval, with Hall's cubic transformation to take out the skew. */
export function estimateMean(all: readonly number[]): Estimate {
  const values = present(all);
  const { count, mean, sd } = moments(values);
  if (count < 3) return { count, mean, sd, low: Number.NaN, high: Number.NaN };
  const skew = sd > 0 ? (count * sum(values.map((x) => ((x - mean) / sd) ** 3))) / ((count - 1) * (count - 2)) : 0;
  const a = skew / (6 * Math.sqrt(count));
  const unskewed = (t: number) => (Math.abs(a) < 1e-9 ? t : (Math.cbrt(1 + 6 * a * (t - a)) - 1) / (2 * a));
  const bound = (t: number) => mean - (unskewed(t) * sd) / Math.sqrt(count);
  const t = jStat.studentt.inv(1 - LEVEL / 2, count - 1);
  return { count, mean, sd, low: bound(t), high: bound(-t) };
}

/**
 * The same, allowing for an outcome too rare to be in the sample, from `least` to `most`. Each end is at least as far out
 * as Student's with one more value at that extreme, in the manner of Agresti and Coull. If all n values are alike, that
 * moves it by about 3 / n of the way to the extreme: the rule of three.
 */
export function estimateBoundedMean(all: readonly number[], least: number, most: number): Estimate {
  const estimate = estimateMean(all);
  if (Number.isNaN(estimate.low)) return estimate;
  const t = jStat.studentt.inv(1 - LEVEL / 2, estimate.count - 1);
  const end = (extreme: number, side: number) => {
    const { count, mean, sd } = moments([...present(all), extreme]);
    return mean + (side * t * sd) / Math.sqrt(count);
  };
  return { ...estimate, low: Math.min(estimate.low, end(least, -1)), high: Math.max(estimate.high, end(most, 1)) };
}

/** Wilson's interval, for values that are 0 or 1. */
export function estimateShare(all: readonly number[]): Estimate {
  const { count, mean, sd } = moments(present(all));
  const pull = Z_975 ** 2 / count;
  const half = Math.sqrt(pull * mean * (1 - mean) + pull ** 2 / 4);
  const bound = (side: number) => (mean + pull / 2 + side * half) / (1 + pull);
  return { count, mean, sd, low: mean === 0 ? 0 : bound(-1), high: mean === 1 ? 1 : bound(1) };
}

export interface PairedTest {
  /** How many pairs have both values. */
  readonly pairs: number;
  readonly difference: number;
  /** Half the width of an interval for the difference. All the intervals hold together at 95%. */
  readonly margin: number;
  /** Σd / √Σd², which ranks the evidence. */
  readonly score: number;
  /** Adjusted for all the tests. */
  readonly p: number;
  /** The true difference that would be found four times in five. Infinite with too few pairs to find any. */
  readonly detectable: number;
  /** The fewest pairs that must differ for any difference to be found. */
  readonly fewest: number;
}

/** Scaled to length 1. A missing pair becomes 0, which no change of sign alters. */
function direction(differences: readonly number[]): Float64Array {
  const values = Float64Array.from(differences, (value) => value || 0);
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (largest === 0) return values;
  const length = Math.sqrt(values.reduce((total, value) => total + (value / largest) ** 2, 0));
  return values.map((value) => value / largest / length);
}

/** For each random choice of signs, the largest score of any test; in rising order. */
function largestScores(directions: readonly Float64Array[], random: Random): Float64Array {
  const live = directions.filter((values) => values.some((value) => value !== 0));
  const signs = new Float64Array(live[0]?.length ?? 0);
  return Float64Array.from({ length: FLIPS }, () => {
    for (let k = 0; k < signs.length; k++) signs[k] = random.word() < 0 ? -1 : 1;
    let largest = 0;
    for (const values of live) {
      let score = 0;
      for (let k = 0; k < signs.length; k++) score += signs[k] * values[k];
      largest = Math.max(largest, Math.abs(score));
    }
    return largest;
  }).sort();
}

/**
 * Westfall and Young's maximum test. Each list has one difference for each pair of runs. A pair's sign is flipped
 * in all the lists at once, so tests that say the same thing count as one.
 */
export function testTogether(lists: readonly (readonly number[])[], random: Random): PairedTest[] {
  const directions = lists.map(direction);
  // A tie must count against a finding, whatever the rounding.
  const largest = largestScores(directions, random).map((score) => score + 1e-9);
  const critical = largest[FLIPS - LEVEL * (FLIPS + 1)];
  return lists.map((list, k) => {
    const { count: pairs, mean: difference, sd } = moments(present(list));
    const score = Math.abs(directions[k].reduce((total, value) => total + value, 0));
    const p = (FLIPS - largest.findLastIndex((other) => other < score)) / (FLIPS + 1);
    const test = { pairs, difference, score, p, fewest: Math.floor(critical ** 2) + 1 };
    if (pairs < Math.max(2, test.fewest)) return { ...test, margin: Infinity, detectable: Infinity };
    // The critical score as Student's t, and the normal approximation to the noncentral t.
    const t = critical * Math.sqrt((pairs - 1) / (pairs - critical ** 2));
    const error = sd / Math.sqrt(pairs);
    return { ...test, margin: t * error, detectable: (t + Z_80 * Math.sqrt(1 + t ** 2 / (2 * (pairs - 1)))) * error };
  });
}
