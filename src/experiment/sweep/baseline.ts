// Paired differences between each scenario of a sweep and its baseline.
import { InputError } from "../../model/errors.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { estimateBoundedMean } from "../audit/statistics.ts";
import { valueAt } from "../design.ts";
import type { Sheet } from "./plan.ts";
import { numericColumns, quantile, type SummarisedRun, timesOf } from "./summary.ts";

const sameValue = (label: string | null, text: string) =>
  label === text || (Boolean(label) && text !== "" && Number(label) === Number(text));

/** The settings that `written` names: "scenario=none", "masks=0,testing=false", or a value that only one column has. */
function named({ grid: { factors }, labels }: Pick<Sheet, "grid" | "labels">, written: string): number[] {
  const names = factors.map(({ name }) => name);
  const valuesOf = (factor: number) => [...new Set(labels.map((row) => row[factor] ?? ""))];
  const holders = [...names.keys()].filter((k) => labels.some((row) => sameValue(row[k], written.trim())));
  if (holders.length > 1) {
    const mend = `write ${holders.map((k) => `${names[k]}=${written}`).join(" or ")}`;
    throw new InputError({ message: `--baseline ${written} could be a value of more than one column`, mend });
  }
  // A comma inside brackets, as in a timer's arguments, parts nothing.
  const items = written.split(/,(?![^(]*\))(?=\s*[\p{L}\p{N}_ ]+=)/u);
  const wanted = holders.length === 1 ? [[holders[0], written.trim()] as const] : items.map(entryOf);
  function entryOf(item: string): readonly [number, string] {
    const [, name = item, text = ""] = /^\s*([^=]*?)\s*=\s*(.*?)\s*$/s.exec(item) ?? [];
    const factor = names.indexOf(name);
    if (factor >= 0 && labels.some((row) => sameValue(row[factor], text))) return [factor, text];
    const choices = factor >= 0 ? valuesOf(factor) : names.map((each, k) => `${each}=${labels[0][k] ?? ""}`);
    const mend = didYouMean(
      text,
      factor >= 0 ? choices : [],
      `choose, for example: ${choices.slice(0, 5).join(" or ")}`,
    );
    throw new InputError({ message: `--baseline ${item.trim()} is no setting of this sweep`, mend });
  }
  return [...labels.keys()].filter((setting) => wanted.every(([k, text]) => sameValue(labels[setting][k], text)));
}

/**
 * For each setting, the one that it is compared with. If `written` names several, that is the one which agrees with it
 * on all in which they differ. `true` names the first setting.
 */
export function baselinesOf(sheet: Pick<Sheet, "grid" | "labels">, written: string | true): number[] {
  const { grid, labels } = sheet;
  if (labels.length < 2)
    throw new InputError({ message: "--baseline needs scenarios to compare", mend: "add --vary or --settings" });
  const candidates = written === true ? [0] : named(sheet, written);
  const refuse = (why: string, mend: string) => new InputError({ message: `--baseline ${written} ${why}`, mend });
  if (candidates.length === 0) throw refuse("is no setting of this sweep", "name values that one setting has together");
  if (candidates.length === labels.length) throw refuse("names every setting", "name a value that only some have");
  const free = [...grid.factors.keys()].filter((k) =>
    candidates.some((c) => labels[c][k] !== labels[candidates[0]][k]),
  );
  const keyOf = (setting: number) => JSON.stringify(free.map((k) => labels[setting][k]));
  const byKey = new Map(candidates.map((setting) => [keyOf(setting), setting]));
  if (byKey.size < candidates.length) throw refuse("names a setting that is there twice", "leave one of them out");
  const timing = grid.factors.findIndex(
    ({ kind, name }, k) => kind === "schedule" && ["start", "sample", "until"].includes(name) && !free.includes(k),
  );
  return labels.map((row, setting) => {
    const baseline = byKey.get(keyOf(setting));
    const others = free.map((k) => grid.factors[k].name).join(", ");
    if (baseline === undefined)
      throw refuse(`names several settings, and none with the ${others} of setting ${setting + 1}`, "name just one");
    if (timing >= 0 && row[timing] !== labels[baseline][timing]) throw otherTimes();
    return baseline;
  });
}

/** Whether each scenario has the random streams of its baseline. */
export function isPaired(sheet: Sheet, written: string | true): boolean {
  const { seeds } = sheet.grid;
  return baselinesOf(sheet, written).every((baseline, setting) => seeds?.[baseline] === seeds?.[setting]);
}

const otherTimes = () =>
  new InputError({
    message: "--baseline compares rows of one time, and a scenario has them at other times than its baseline",
    mend: "give them the same --start, --sample and --until",
  });

export const DIFFERENCES = ["pairs", "baseline", "scenario", "difference", "low", "high", "q05", "median", "q95"];

export interface DifferenceRow {
  readonly time: number;
  readonly observable: string;
  /** In the order of `DIFFERENCES`; undefined where there are too few values. */
  readonly statistics: readonly (number | undefined)[];
}

/** The runs of a setting in order, with a gap for each that failed. */
export interface Arm {
  readonly observables: readonly string[];
  readonly runs: readonly (SummarisedRun | undefined)[];
}

/** Only the last row of a stopped run lies between the sample times. */
function keepsTo(all: readonly number[], { times, afterStop }: SummarisedRun): boolean {
  const regular = afterStop ? times.slice(0, -1) : times;
  return (afterStop !== undefined || times.length === all.length) && regular.every((time, row) => time === all[row]);
}

/** The least and the greatest that a run might have in a row: what some run has there, or began with, as one that dies out keeps. */
function rangeOf(runs: readonly SummarisedRun[], observable: number, row: number): [number, number] {
  const values = runs.flatMap((run) => [0, row].flatMap((at) => valueAt(run, observable, at) ?? []));
  return typeof values[0] === "boolean" ? [0, 1] : extremesOf(values.map(Number));
}

const extremesOf = (values: readonly number[]): [number, number] => [
  values.reduce((a, b) => Math.min(a, b), Infinity),
  values.reduce((a, b) => Math.max(a, b), -Infinity),
];

/**
 * The mean of `changes`. Its interval allows for a rare pair that they lack: one that does not differ, or one with the
 * difference of `strays`. Where no change has some sign, but some have the other, nor has that pair.
 */
function estimateChange(changes: readonly number[], strays: readonly number[]) {
  const [least, most] = extremesOf([0, ...changes]);
  const [lowest, highest] = extremesOf([least, most, ...strays]);
  const estimate = estimateBoundedMean(
    changes,
    least < 0 || most === 0 ? lowest : 0,
    most > 0 || least === 0 ? highest : 0,
  );
  // Nothing has varied, so nothing shows how large a rare difference would be.
  return lowest === highest ? { ...estimate, low: Number.NaN, high: Number.NaN } : estimate;
}

/** The scenario less the baseline. Each `runsPerDraw` pairs in a row are averaged first, since they are not independent. */
export function* differences(scenario: Arm, baseline: Arm, runsPerDraw: number): Generator<DifferenceRow> {
  const whole = [...scenario.runs.keys()].filter((k) => scenario.runs[k] && baseline.runs[k]);
  if (whole.length === 0) return;
  const [own, other] = [scenario, baseline].map(({ runs }) => whole.map((k) => runs[k] as SummarisedRun));
  const times = timesOf([...own, ...other]);
  if (![...own, ...other].every((run) => keepsTo(times, run))) throw otherTimes();
  const compared = numericColumns(other).map((column) => baseline.observables[column]);
  const names = numericColumns(own).flatMap((column) => scenario.observables[column]);
  const shared = names.filter((name) => compared.includes(name));
  for (const [row, time] of times.entries()) {
    for (const observable of shared) {
      const [mine, theirs] = [scenario, baseline].map(({ observables }) => observables.indexOf(observable));
      const draws = new Map<number, { count: number; own: number; other: number }>();
      let pairs = 0;
      for (const [k, run] of whole.entries()) {
        const [x, y] = [valueAt(own[k], mine, row), valueAt(other[k], theirs, row)];
        if (x === undefined || y === undefined) continue;
        const draw = Math.floor(run / runsPerDraw);
        const sums = draws.get(draw) ?? { count: 0, own: 0, other: 0 };
        draws.set(draw, { count: sums.count + 1, own: sums.own + Number(x), other: sums.other + Number(y) });
        pairs++;
      }
      const sums = [...draws.values()];
      const meanOf = (side: "own" | "other") =>
        sums.reduce((sum, each) => sum + each[side] / each.count, 0) / sums.length;
      const changes = sums.map((each) => (each.own - each.other) / each.count);
      const [ownMean, otherMean] = [meanOf("own"), meanOf("other")];
      const { mean, low, high } = estimateChange(changes, [
        ...rangeOf(own, mine, row).map((value) => value - otherMean),
        ...rangeOf(other, theirs, row).map((value) => ownMean - value),
      ]);
      const sorted = Float64Array.from(changes).sort();
      const spread = [0.05, 0.5, 0.95].map((share) => quantile(sorted, share));
      const statistics = [pairs, otherMean, ownMean, mean, low, high, ...spread];
      yield { time, observable, statistics: statistics.map((value) => (Number.isNaN(value) ? undefined : value)) };
    }
  }
}
