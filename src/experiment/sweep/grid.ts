// The settings of a sweep as a table: a column for each thing that varies, and a row for each setting.
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { type Model, SCHEDULE_ENTRIES } from "../../model/model.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import type { Setting } from "../design.ts";

export interface Factor {
  /** A label goes into the output and changes nothing. */
  readonly kind: "param" | "schedule" | "label";
  readonly name: string;
}

export interface Grid {
  readonly factors: readonly Factor[];
  /** Values as a flag would spell them. Null leaves the model's own. */
  readonly rows: readonly (readonly (string | null)[])[];
  /** For each row, the seed of its runs. Without it the settings are paired: all have the sweep's own seed. */
  readonly seeds?: readonly number[];
  /** If each scenario is `count` rows in a row, one for each posterior draw, which fill the last `factors` columns. */
  readonly draws?: { readonly count: number; readonly factors: number };
}

/** One setting, which changes nothing. */
export const PLAIN: Grid = { factors: [], rows: [[]] };

/** All that can vary, by name. A param hides a schedule entry of its name, which is then `schedule.NAME`. */
export function factorsOf({ params }: Model): Map<string, Factor> {
  const factors = new Map<string, Factor>(params.map(({ name }) => [name, { kind: "param", name }]));
  for (const name of SCHEDULE_ENTRIES)
    factors.set(factors.has(name) ? `schedule.${name}` : name, { kind: "schedule", name });
  return factors;
}

export function factorNamed(model: Model, written: string): Factor {
  const factors = factorsOf(model);
  const name = written.trim().normalize().replaceAll("-", "_");
  const entry = name.replace(/^schedule\./, "");
  const factor = factors.get(name) ?? (SCHEDULE_ENTRIES.includes(entry) && { kind: "schedule" as const, name: entry });
  if (factor) return factor;
  throw new InputError({
    message: `cannot vary "${written}", which is neither a param nor a schedule entry`,
    mend: didYouMean(name, factors.keys(), `choose from: ${[...factors.keys()].join(", ")}`),
  });
}

export function limitSettings(count: number): void {
  if (count > LIMITS.settings) throw new InputError({ message: `a sweep has at most ${LIMITS.settings} settings` });
}

/** Every row of each grid with every row of the others. The last grid varies fastest. */
export function cross(grids: readonly Grid[]): Grid {
  const factors = grids.flatMap((grid) => grid.factors);
  const twice = factors.find((a, k) => factors.slice(0, k).some((b) => a.kind === b.kind && a.name === b.name));
  if (twice) throw new InputError({ message: `"${twice.name}" is varied twice`, mend: "give its values in one list" });
  limitSettings(grids.reduce((count, { rows }) => count * rows.length, 1));
  let { rows } = PLAIN;
  for (const grid of grids) rows = rows.flatMap((row) => grid.rows.map((more) => [...row, ...more]));
  return { factors, rows };
}

/** Far enough apart that sweeps with the seeds 1, 2, 3 and so on share no streams. */
const SEED_SPACING = 10n ** 9n;

/** Crosses the three. Each row of `sampled` with each of `draws` has a seed of its own, and the first has `seed`. */
export function crossIndependent(sampled: Grid, paired: Grid, draws: Grid | undefined, seed: number): Grid {
  const count = draws?.rows.length ?? 1;
  const grid = {
    ...cross([sampled, paired, draws ?? PLAIN]),
    ...(draws && { draws: { count, factors: draws.factors.length } }),
  };
  if (sampled.rows.length * count === 1) return grid;
  const streamOf = (row: number) => Math.floor(row / (paired.rows.length * count)) * count + (row % count);
  const seedOf = (row: number) => Number((BigInt(seed) + BigInt(streamOf(row)) * SEED_SPACING) % 2n ** 53n);
  return { ...grid, seeds: grid.rows.map((_, row) => seedOf(row)) };
}

/** Posterior draws with their numbers, which tell equal ones apart. */
export const numbered = ({ factors, rows }: Grid): Grid => ({
  factors: [{ kind: "label", name: "draw" }, ...factors],
  rows: rows.map((row, k) => [`${k + 1}`, ...row]),
});

export function settingOf({ factors, rows }: Grid, row: number): Setting {
  const set: string[] = [];
  const schedule: Record<string, string | string[]> = {};
  for (const [k, { kind, name }] of factors.entries()) {
    const text = rows[row][k];
    if (text === null) continue;
    if (kind === "param") set.push(`${name}=${text}`);
    if (kind === "schedule") schedule[name] = name === "phase" ? text.split(";").map((phase) => phase.trim()) : text;
  }
  return { ...schedule, set };
}
