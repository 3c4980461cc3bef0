// Runs over posterior draws. Each draw is a setting of its own, and those of one scenario are summarised as one.
import { InputError } from "../../model/errors.ts";
import type { RunResult } from "../design.ts";
import type { Sheet } from "./plan.ts";

/** A sweep as its summaries and figures see it. Without draws, that is as it is. */
export interface Pools {
  readonly sheet: Sheet;
  /** Of each scenario. */
  readonly runs: number;
  /** How many runs in a row share a draw. Runs are independent only from one such group to the next. */
  readonly runsPerDraw: number;
  /** A result as a run of its scenario. */
  pooled(result: RunResult): RunResult;
}

export function poolsOf(sheet: Sheet, runs: number): Pools {
  const { draws, factors, rows, seeds } = sheet.grid;
  if (!draws) return { sheet, runs, runsPerDraw: 1, pooled: (result) => result };
  const first = (setting: number) => setting - (setting % draws.count);
  const shapeAt = (setting: number) => JSON.stringify([sheet.shapeOf[setting], sheet.datings?.[setting]]);
  if (rows.some((_, setting) => shapeAt(setting) !== shapeAt(first(setting))))
    throw new InputError({ message: "the draws cannot be pooled, since they change the observables or their times" });
  const scenarios = <T>(items: readonly T[]) => items.filter((_, setting) => setting === first(setting));
  const undrawn = <T>(items: readonly T[]) => items.slice(0, -draws.factors);
  return {
    sheet: {
      grid: { factors: undrawn(factors), rows: scenarios(rows).map(undrawn), seeds: seeds && scenarios(seeds) },
      labels: scenarios(sheet.labels).map(undrawn),
      shapes: sheet.shapes,
      shapeOf: scenarios(sheet.shapeOf),
      datings: sheet.datings && scenarios(sheet.datings),
    },
    runs: runs * draws.count,
    runsPerDraw: runs,
    pooled: (result) => ({
      ...result,
      setting: Math.floor(result.setting / draws.count),
      run: (result.setting % draws.count) * runs + result.run,
    }),
  };
}
