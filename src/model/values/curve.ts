// What a time series means: a value at every time, and its exact range over any window.
import type { Series } from "../model.ts";

/** The curve of each series of a model, by `seriesKey`. */
export type Curves = ReadonlyMap<string, Curve>;

export const seriesKey = (series: Series): string => JSON.stringify(series);

/** How many of these ascending times are at or before `time`. */
export function countBy(times: Float64Array, time: number): number {
  let low = 0;
  for (let high = times.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A segment tree: the values from index n, and the best of its two children at each index before. */
function treeOf(values: Float64Array, best: (a: number, b: number) => number): Float64Array {
  const tree = new Float64Array(2 * values.length);
  tree.set(values, values.length);
  for (let i = values.length - 1; i > 0; i--) tree[i] = best(tree[2 * i], tree[2 * i + 1]);
  return tree;
}

/** The first value holds before the first time, and the last after the last. */
export class Curve {
  private readonly times: Float64Array;
  private readonly values: Float64Array;
  private readonly interpolate: boolean;
  private readonly lowest: Float64Array;
  private readonly highest: Float64Array;

  /** `times` ascend, and there is at least one. */
  constructor(times: Float64Array, values: Float64Array, interpolate: boolean) {
    this.times = times;
    this.values = values;
    this.interpolate = interpolate;
    this.lowest = treeOf(values, Math.min);
    this.highest = treeOf(values, Math.max);
  }

  at(time: number): number {
    const { times, values } = this;
    const next = countBy(times, time);
    if (next === 0) return values[0];
    const a = values[next - 1];
    if (!this.interpolate || next === times.length) return a;
    const b = values[next];
    const value = a + (b - a) * ((time - times[next - 1]) / (times[next] - times[next - 1]));
    // Rounding must not take it past a row's value, least of all below 0.
    return a < b ? Math.min(value, b) : Math.max(value, b);
  }

  /** The times of the rows from `from` to `to`. */
  rows(from: number, to: number): Float64Array {
    const { times } = this;
    const first = countBy(times, from);
    return times.subarray(times[first - 1] === from ? first - 1 : first, countBy(times, to));
  }

  over([from, to]: readonly [number, number]): [low: number, high: number] {
    const { times, lowest, highest } = this;
    let low = Math.min(this.at(from), this.at(to));
    let high = Math.max(this.at(from), this.at(to));
    const take = (node: number) => {
      low = Math.min(low, lowest[node]);
      high = Math.max(high, highest[node]);
    };
    let right = times.length + countBy(times, to);
    for (let left = times.length + countBy(times, from); left < right; left >>= 1, right >>= 1) {
      if (left & 1) take(left++);
      if (right & 1) take(--right);
    }
    return [low, high];
  }
}
