// Whether two models agree in distribution: a permutation test on the largest Kolmogorov-Smirnov distance over all
// observables and times. Whole runs change sides, so the level is exact whatever the ties, the correlations and the
// number of comparisons (the max-T method of Westfall and Young).
import type { Value } from "../algebra/csets/schema.ts";
import { InputError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { didYouMean } from "../model/text/nearest.ts";
import { Random } from "../random/random.ts";
import type { Prepared } from "../simulation/prepare.ts";
import { prepare } from "../simulation/prepare.ts";
import { Run } from "../simulation/run.ts";
import { checkKeys } from "../simulation/settings.ts";

export interface AgreementOptions {
  /** Of each model. Default: 400. */
  readonly runs?: number;
  /** The chance of a false alarm, over all the comparisons together. Default: 0.001. */
  readonly significance?: number;
  /** Default: all that both models have. */
  readonly observables?: readonly string[];
  /** Default: 0, and ten times evenly spread up to the first model's `until`. */
  readonly times?: readonly number[];
  /** Default: 1. */
  readonly seed?: number;
  readonly data?: Prepared["data"];
}

export interface Agreement {
  /** Corrected for the number of comparisons. */
  readonly p: number;
  readonly comparisons: number;
  /** The largest gap between two empirical distribution functions, and the gap above which the models would differ. */
  readonly distance: number;
  readonly threshold: number;
}

export class DistributionsDiffer extends Error {
  override readonly name = "DistributionsDiffer";
}

type Observation = Value | undefined;

/** Both models' values of one observable at one time. */
interface PooledSample {
  readonly name: string;
  readonly time: number;
  readonly values: readonly Observation[];
  /** The runs in order of value, and for each whether the next has a larger one. */
  readonly order: Int32Array;
  readonly rises: Uint8Array;
}

/** Sums that differ only in their order of addition must tie. */
const rounded = (cell: Observation): Observation =>
  typeof cell === "string" || cell === undefined || Number.isInteger(cell)
    ? cell
    : Number(Number(cell).toPrecision(12));

function compare(a: Observation, b: Observation): number {
  if (a === undefined || b === undefined) return Number(b === undefined) - Number(a === undefined);
  if (typeof a !== typeof b) return typeof a < typeof b ? -1 : 1;
  return Number(a > b) - Number(a < b);
}

function comparison(name: string, time: number, values: readonly Observation[]): PooledSample {
  const order = Int32Array.from(values.keys()).sort((a, b) => compare(values[a], values[b]));
  const rises = Uint8Array.from(order, (run, i) => Number(compare(values[run], values[order[i + 1]]) < 0));
  return { name, time, values, order, rises };
}

/** In runs, with the last run below the gap. `sides` holds 1 or -1 for each run. */
function gapOf({ order, rises }: PooledSample, sides: Int32Array): { gap: number; at: number } {
  let [lead, gap, at] = [0, 0, 0];
  for (let i = 0; i < order.length; i++) {
    lead += sides[order[i]];
    if (rises[i] === 0 || Math.abs(lead) <= gap) continue;
    gap = Math.abs(lead);
    at = order[i];
  }
  return { gap, at };
}

function namesOf(models: readonly Model[], given?: readonly string[]): readonly string[] {
  const [first, second] = models.map(({ observables }) => observables.map(({ name }) => name));
  const shared = first.filter((name) => second.includes(name));
  const unknown = given?.find((name) => !shared.includes(name));
  if (unknown !== undefined) {
    const mend = didYouMean(unknown, shared, `they share ${shared.join(", ") || "none"}`);
    throw new InputError({ message: `"${unknown}" is not an observable of both models`, mend });
  }
  if ((given ?? shared).length > 0) return given ?? shared;
  throw new InputError({ message: "there is no observable to compare", mend: "give both models one of the same name" });
}

function timesOf({ schedule: { until } }: Model, given?: readonly number[]): readonly number[] {
  const times = given ?? (until === undefined ? [] : Array.from({ length: 11 }, (_, i) => (until * i) / 10));
  if (times.length > 0 && times.every((time) => time >= 0 && time < Infinity)) return times.toSorted((a, b) => a - b);
  throw new InputError({
    message: "there must be finite times, 0 or later, at which to compare",
    mend: 'give "times", or "until" in the first model\'s schedule',
  });
}

function complaint(worst: PooledSample, at: number, runs: number, { p, comparisons }: Agreement): string {
  const { name, time, values } = worst;
  const limit = values[at];
  const below = (side: readonly Observation[]) => side.filter((value) => compare(value, limit) <= 0).length;
  const what =
    limit === undefined ? "missing" : typeof limit === "string" ? `"${limit}" or before` : `at most ${limit}`;
  return (
    `the models differ: at time ${Number(time.toPrecision(12))}, ${name} is ${what} in ${below(values.slice(0, runs))} ` +
    `of ${runs} runs of the first and ${below(values.slice(runs))} of the second ` +
    `(p = ${Number(p.toPrecision(2))}, corrected for ${comparisons} comparisons)`
  );
}

/** Throws DistributionsDiffer if some observable's distribution at some time is not the same in both models. */
export function assertSameDistribution(first: Model, second: Model, options: AgreementOptions = {}): Agreement {
  checkKeys(options, ["runs", "significance", "observables", "times", "seed", "data"], "option");
  const { runs = 400, significance = 0.001, seed = 1, data } = options;
  if (!(significance >= 1e-5 && significance < 1))
    throw new InputError({ message: `significance must be at least 0.00001 and below 1, and not ${significance}` });
  // With fewer, even two samples that do not overlap would too often arise by chance.
  if (!Number.isSafeInteger(runs) || runs < 20)
    throw new InputError({ message: `runs must be a whole number, 20 or more, and not ${runs}` });
  const names = namesOf([first, second], options.observables);
  const times = timesOf(first, options.times);

  const tables = [first, second].flatMap((model, side) => {
    const prepared = prepare(model, data);
    const columns = names.map((name) => model.observables.findIndex((observable) => observable.name === name));
    return Array.from({ length: runs }, (_, i) => {
      const run = new Run(prepared, { seed, run: side * runs + i + 1 });
      return times.map((time) => {
        run.advance(time);
        const { values } = run.sample();
        return columns.map((column) => rounded(values[column]));
      });
    });
  });
  const all = times.flatMap((time, row) =>
    names.map((name, column) =>
      comparison(
        name,
        time,
        tables.map((table) => table[row][column]),
      ),
    ),
  );

  const sides = Int32Array.from(tables, (_, run) => (run < runs ? 1 : -1));
  const worst = all.map((each) => ({ each, ...gapOf(each, sides) })).reduce((a, b) => (b.gap > a.gap ? b : a));
  const varying = all.filter(({ rises }) => rises.includes(1));
  const random = new Random(seed, 0);
  const shuffles = Math.max(1000, Math.ceil(4 / significance)) - 1;
  const byChance = Float64Array.from({ length: shuffles }, () => {
    random.shuffle(sides, sides.length);
    return varying.reduce((most, each) => Math.max(most, gapOf(each, sides).gap), 0);
  }).sort();
  const threshold = byChance[shuffles - Math.floor(significance * (shuffles + 1))];
  const p = (1 + byChance.filter((gap) => gap >= worst.gap).length) / (shuffles + 1);
  const agreement = { p, comparisons: all.length, distance: worst.gap / runs, threshold: threshold / runs };
  if (worst.gap > threshold) throw new DistributionsDiffer(complaint(worst.each, worst.at, runs, agreement));
  return agreement;
}
