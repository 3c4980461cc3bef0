// The mean, spread and quantiles of one setting's runs, at each time.
import { type RunResult, valueAt } from "../design.ts";

export const STATISTICS = ["mean", "sd", "min", "q05", "q25", "median", "q75", "q95", "max"] as const;
const QUANTILES = [0, 0.05, 0.25, 0.5, 0.75, 0.95, 1];

export type SummarisedRun = Pick<RunResult, "times" | "columns" | "afterStop">;

export interface SummaryRow {
  readonly time: number;
  /** An index into the runs' columns. */
  readonly observable: number;
  /** How many runs have a value. */
  readonly runs: number;
  /** How many runs had been ended by `stop` before this time. Each keeps its last state. */
  readonly stopped: number;
  /** In the order of `STATISTICS`; undefined where there are too few values. */
  readonly statistics: readonly (number | undefined)[];
}

/** Linear between the order statistics: Hyndman and Fan's type 7, the default of R and NumPy. */
export function quantile(sorted: Float64Array, share: number): number {
  const rank = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below === above ? below : below + (rank % 1) * (above - below);
}

function statisticsOf(values: Float64Array): SummaryRow["statistics"] {
  const { length } = values.sort();
  const mean = values[0] === values[length - 1] ? values[0] : values.reduce((sum, x) => sum + x, 0) / length;
  const sd = Math.sqrt(values.reduce((sum, x) => sum + (x - mean) ** 2, 0) / (length - 1));
  const all = [mean, sd, ...QUANTILES.map((share) => quantile(values, share))];
  return all.map((value) => (length === 0 || Number.isNaN(value) ? undefined : value));
}

/** The sample times, and the end of the longest run. The moment at which some other run stops is no row. */
export function timesOf(runs: readonly SummarisedRun[]): readonly number[] {
  const end = ({ times }: SummarisedRun) => times[times.length - 1];
  return runs.reduce((longest, run) => (end(run) > end(longest) ? run : longest)).times;
}

/** The observables that are not words. */
export const numericColumns = (runs: readonly SummarisedRun[]): number[] =>
  [...runs[0].columns.keys()].filter(
    (k) => !runs.some(({ columns }) => columns[k].some((value) => typeof value === "string")),
  );

export function* summarise(runs: readonly SummarisedRun[]): Generator<SummaryRow> {
  if (runs.length === 0) return;
  const numeric = numericColumns(runs);
  const values = new Float64Array(runs.length);
  for (const [row, time] of timesOf(runs).entries()) {
    const stopped = runs.filter(({ times }) => times[times.length - 1] < time).length;
    for (const observable of numeric) {
      let count = 0;
      for (const run of runs) {
        const value = valueAt(run, observable, row);
        if (value !== undefined) values[count++] = Number(value);
      }
      yield { time, observable, runs: count, stopped, statistics: statisticsOf(values.subarray(0, count)) };
    }
  }
}
