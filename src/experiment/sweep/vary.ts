// What `--vary name=values` stands for: lists, ranges, and the intervals of a Latin hypercube.
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { Random } from "../../random/random.ts";
import { type Factor, factorNamed, type Grid, limitSettings } from "./grid.ts";

/** A name, and its values as `--vary` spells them or else one by one. */
export type Variation = readonly [name: string, values: string | readonly (string | number | boolean)[]];

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i;
const WHOLE = /^[+-]?\d+$/;
const RANGE_MEND = "write a range as first:last:step, such as 0.1:0.5:0.1";

const fault = (name: string, message: string, mend?: string) =>
  new InputError({ message: `--vary ${name}: ${message}`, mend });

/** Parts a list at the commas that are outside brackets and quotes. */
function itemsOf(name: string, text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const [piece] of text.matchAll(/"[^"]*"|./gs)) {
    if (piece === "(") depth++;
    if (piece === ")") depth--;
    if (piece === '"') throw fault(name, "a quote is never closed");
    if (piece === "," && depth === 0) items.push("");
    else items[items.length - 1] += piece;
  }
  if (depth !== 0) throw fault(name, "its brackets do not match");
  if (items.some((item) => item.trim() === "")) throw fault(name, "a value is missing");
  return items.map((item) => item.trim());
}

/** The two or three numbers of a range. */
function boundsOf(item: string): string[] | undefined {
  const bounds = item.split(":").map((bound) => bound.trim());
  return bounds.length > 1 && bounds.every((bound) => NUMBER.test(bound)) ? bounds : undefined;
}

/** Counts in whole multiples of the last decimal place, so that no value drifts and the end is not missed. */
function range(name: string, bounds: readonly string[]): string[] {
  const written = bounds.join(":");
  if (bounds.length > 3) throw fault(name, `${written} is no range`, RANGE_MEND);
  if (bounds.length === 2 && !bounds.every((bound) => WHOLE.test(bound)))
    throw fault(name, `${written} needs a step`, `${RANGE_MEND}, or sample it with --lhs`);
  const decimals = [bounds[0], bounds[1], bounds[2] ?? "1"].map((bound) => {
    const [, sign, whole, fraction, power = "0"] = NUMBER.exec(bound) as string[];
    return { digits: BigInt(`${sign}${whole}${fraction}`), power: Number(power) - fraction.length };
  });
  const unit = Math.min(...decimals.map(({ power }) => power));
  const [first, last, step] = decimals.map(({ digits, power }) => digits * 10n ** BigInt(power - unit));
  const steps = step === 0n ? 0 : Number((last - first) / step);
  if (steps < 1 && (first !== last || bounds.length === 3))
    throw fault(name, `no step of ${bounds[2] ?? 1} fits between ${bounds[0]} and ${bounds[1]}`, RANGE_MEND);
  limitSettings(steps + 1);
  return Array.from({ length: steps + 1 }, (_, k) => String(Number(`${first + BigInt(k) * step}e${unit}`)));
}

function valuesOf([name, values]: Variation): string[] {
  if (values.length === 0) throw fault(name, "it has no values");
  if (typeof values !== "string") return values.map(String);
  return itemsOf(name, values).flatMap((item) => {
    const bounds = boundsOf(item);
    return bounds ? range(name, bounds) : (/^"([^"]*)"$/.exec(item)?.[1] ?? item);
  });
}

/** One value from each of `count` equal parts of an interval, in random order. */
function strata(model: Model, { kind, name }: Factor, bounds: string[], count: number, random: Random): string[] {
  const [low, high] = bounds.map(Number);
  if (!(low < high)) throw fault(name, `the interval ${bounds.join(":")} is empty`, "write it as least:greatest");
  const sort = kind === "param" && model.params.find((param) => param.name === name)?.sort.kind;
  const whole = sort === "int" && bounds.every((bound) => WHOLE.test(bound));
  const values = Array.from({ length: count }, (_, k) => {
    const share = (k + random.uniform()) / count;
    return whole ? Math.floor(low + share * (high - low + 1)) : low + share * (high - low);
  });
  random.shuffle(values, count);
  return values.map(String);
}

/** The grids to cross: one for each variation, but that with `lhs` all intervals `low:high` share the first. */
export function gridsOf(model: Model, variations: readonly Variation[], seed: number, lhs?: number): Grid[] {
  const lists: Grid[] = [];
  const intervals: { factor: Factor; bounds: string[] }[] = [];
  for (const variation of variations) {
    const [name, values] = variation;
    const factor = factorNamed(model, name);
    const bounds = lhs !== undefined && typeof values === "string" ? boundsOf(values) : undefined;
    if (bounds?.length === 2) intervals.push({ factor, bounds });
    else lists.push({ factors: [factor], rows: valuesOf(variation).map((value) => [value]) });
  }
  if (lhs === undefined) return lists;
  if (intervals.length === 0)
    throw new InputError({ message: "--lhs has no interval to sample", mend: "give one, as in --vary beta=0.1:0.5" });
  limitSettings(lhs);
  // Runs count from 1, so the streams of run 0 are free.
  const columns = intervals.map(({ factor, bounds }, k) => strata(model, factor, bounds, lhs, new Random(seed, 0, k)));
  const rows = Array.from({ length: lhs }, (_, row) => columns.map((column) => column[row]));
  return [{ factors: intervals.map(({ factor }) => factor), rows }, ...lists];
}
