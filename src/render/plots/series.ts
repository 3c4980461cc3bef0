// Long columns made short enough to draw, and sorted into panels.

import type { Value } from "../../algebra/csets/schema.ts";
import { groupBy } from "../../model/group-by.ts";

/** NaN, null and undefined are missing. */
export type PlotColumn = ArrayLike<Value | null | undefined>;

/** Points in one figure, shared among its lines. */
const POINTS = 30_000;
/** Observables share a panel while the largest is at most this many times the smallest. */
const SCALE_RATIO = 20;

/** A value as it is plotted: a number, an enum's name, or null. */
export function plotted(value: PlotColumn[number]): number | string | null {
  if (typeof value === "string") return value;
  return value !== null && Number.isFinite(Number(value)) ? Number(value) : null;
}

export function range(columns: readonly PlotColumn[]): [least: number, greatest: number] {
  let [least, greatest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const column of columns) {
    for (let row = 0; row < column.length; row++) {
      const value = plotted(column[row]);
      if (typeof value !== "number") continue;
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
  }
  return least <= greatest ? [least, greatest] : [0, 0];
}

export const isWorded = (column: PlotColumn): boolean =>
  Array.prototype.some.call(column, (value) => typeof value === "string");

/** The rows to draw of one of a figure's `lines`: both ends, and in each stretch the extremes and a gap if it has one. */
export function thinned(columns: readonly PlotColumn[], lines: number): number[] {
  const { length } = columns[0];
  const stretches = Math.min(500, Math.max(25, Math.floor(POINTS / lines / columns.length / 2)));
  if (length <= 2 * stretches) return Array.from({ length }, (_, row) => row);
  const kept = new Set([0, length - 1]);
  const stretch = Math.ceil(length / stretches);
  for (const column of columns) {
    for (let start = 0; start < length; start += stretch) {
      let [low, high, gap] = [-1, -1, -1];
      for (let row = start; row < Math.min(length, start + stretch); row++) {
        const value = plotted(column[row]);
        if (value === null) gap = row;
        else if (low < 0) low = high = row;
        else if (value < (column[low] ?? value)) low = row;
        else if (value > (column[high] ?? value)) high = row;
      }
      for (const row of [low, high, gap]) if (row >= 0) kept.add(row);
    }
  }
  return [...kept].sort((a, b) => a - b);
}

/** Parts `items` into panels of like scale, keeping their order. One that is in words stands alone. */
export function byScale<T>(items: readonly T[], columnsOf: (item: T) => readonly PlotColumn[]): T[][] {
  const peaks = new Map(items.map((item) => [item, Math.max(...range(columnsOf(item)).map(Math.abs))]));
  const tops = new Map<number, number>();
  let top = Number.POSITIVE_INFINITY;
  for (const peak of [...peaks.values()].sort((a, b) => b - a)) {
    // What is always zero reads the same on any scale.
    if (peak > 0 && peak * SCALE_RATIO < top) top = peak;
    tops.set(peak, top);
  }
  return [
    ...groupBy(items, (item) => (columnsOf(item).some(isWorded) ? item : tops.get(peaks.get(item) ?? 0))).values(),
  ];
}
