// The runs of one setting, as the bands of a plot.

import { STATISTICS, type SummarisedRun, summarise } from "../../experiment/sweep/summary.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Band } from "../../render/plots/time.ts";

const SHARES = { q05: 0.05, q25: 0.25, q75: 0.75, q95: 0.95 };

/** `names` are those of the runs' columns. */
export function bandsOf(
  runs: readonly SummarisedRun[],
  names: readonly string[],
  setting: string,
  quantiles: readonly (keyof typeof SHARES)[],
): Band[] {
  return [...groupBy([...summarise(runs)], ({ observable }) => observable)].map(([observable, rows]) => {
    const column = (name: (typeof STATISTICS)[number]) =>
      rows.map(({ statistics }) => statistics[STATISTICS.indexOf(name)]);
    return {
      setting,
      observable: names[observable],
      time: rows.map(({ time }) => time),
      mean: column("mean"),
      quantiles: quantiles.map((name) => ({ p: SHARES[name], values: column(name) })),
    };
  });
}
