// What `--vary name=values` stands for: lists, ranges, and the intervals of a Latin hypercube.

import { ofKind } from "../../frontend/check/symbols.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { dateText, parseDate } from "../../model/values/dates.ts";
import { Random } from "../../random/random.ts";
import { modelOf } from "../design.ts";
import {
  cross,
  crossIndependent,
  type Factor,
  factorNamed,
  type Grid,
  limitSettings,
  numbered,
  PLAIN,
} from "./grid.ts";

/** A name, and its values as `--vary` spells them or else one by one. */
export type Variation = readonly [name: string, values: string | readonly (string | number | boolean)[]];

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i;
const INTEGER = /^[+-]?\d+$/;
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

const isDate = (text: string) => parseDate(text) !== undefined;
const dayText = (day: number) => dateText("1970-01-01", day);

/** The two or three numbers of a range. Its ends may both be dates. */
function boundsOf(item: string): string[] | undefined {
  const bounds = item.split(":").map((bound) => bound.trim());
  const numbers = bounds.slice(0, 2).every(isDate) ? bounds.slice(2) : bounds;
  return bounds.length > 1 && numbers.every((bound) => NUMBER.test(bound)) ? bounds : undefined;
}

/** Counts in whole multiples of the last decimal place, so that no value drifts and the end is not missed. */
function range(name: string, bounds: readonly string[]): string[] {
  const written = bounds.join(":");
  if (bounds.length > 3) throw fault(name, `${written} is no range`, RANGE_MEND);
  if (bounds.length === 2 && !bounds.every((bound) => INTEGER.test(bound)))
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

function dateRange(name: string, bounds: readonly string[]): string[] {
  const [first, last] = bounds.map(parseDate) as number[];
  const step = Number(bounds[2] ?? 1);
  const steps = Math.floor((last - first) / step);
  if (bounds.length > 3 || !Number.isInteger(step) || !Number.isFinite(steps) || (steps < 1 && first !== last))
    throw fault(name, `${bounds.join(":")} is no range`, "write first:last:days, such as 2020-03-02:2020-03-30:7");
  limitSettings(steps + 1);
  return Array.from({ length: steps + 1 }, (_, k) => dayText(first + k * step));
}

function valuesOf([name, values]: Variation): string[] {
  if (values.length === 0) throw fault(name, "it has no values");
  if (typeof values !== "string") return values.map(String);
  return itemsOf(name, values).flatMap((item) => {
    const bounds = boundsOf(item);
    if (!bounds) return /^"([^"]*)"$/.exec(item)?.[1] ?? item;
    return isDate(bounds[0]) ? dateRange(name, bounds) : range(name, bounds);
  });
}

/** Whether a param is declared an int, or is used where only an int will do. */
function needsInteger({ declarations }: Model, name: string, low: number, high: number): boolean {
  if (ofKind(declarations, "param").some((param) => param.name.text === name && param.type?.text === "int"))
    return true;
  const accepts = (value: number) => {
    try {
      return Boolean(modelOf(declarations, { set: [`${name}=${value}`] }));
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  };
  // Both values lie inside the interval, so that only their types can tell them apart. No multiple of the real one is whole.
  const middle = (low + high) / 2;
  const integer = Math.floor(middle) < low ? Math.ceil(middle) : Math.floor(middle);
  return !accepts(middle + Math.min(high - middle, 1) * Math.SQRT1_2) && accepts(integer);
}

/** One value from each of `count` equal parts of an interval, in random order. */
function strata(model: Model, { kind, name }: Factor, bounds: string[], count: number, random: Random): string[] {
  const [low, high] = bounds.map((bound) => parseDate(bound) ?? Number(bound));
  const dated = isDate(bounds[0]);
  if (!(low < high)) throw fault(name, `the interval ${bounds.join(":")} is empty`, "write it as least:greatest");
  const integral = dated || (kind === "param" && needsInteger(model, name, low, high));
  const [first, last] = [Math.ceil(low), Math.floor(high)];
  if (integral && first > last) throw fault(name, `it is an int, and ${bounds.join(":")} holds no whole number`);
  const values = Array.from({ length: count }, (_, k) => {
    const share = (k + random.uniform()) / count;
    return integral ? Math.floor(first + share * (last - first + 1)) : low + share * (high - low);
  });
  random.shuffle(values, count);
  return values.map(dated ? dayText : String);
}

export interface SweepGridOptions {
  readonly seed: number;
  /** The size of a Latin hypercube over all the intervals `low:high`. */
  readonly lhs?: number;
  /** Settings given one by one. */
  readonly listed?: Grid;
  /** Whether the listed and the sampled settings share their random streams, as those of plain lists always do. */
  readonly paired?: boolean;
  /** Posterior draws, under each of which every setting is run. They never share their streams. */
  readonly draws?: Grid;
}

/** All the settings of a sweep: the listed ones, crossed with the hypercube, and then with each other variation. */
export function sweepGrid(model: Model, variations: readonly Variation[], options: SweepGridOptions): Grid {
  const { seed, lhs, listed, paired, draws } = options;
  const lists: Grid[] = [];
  const intervals: { factor: Factor; bounds: string[] }[] = [];
  for (const variation of variations) {
    const [name, values] = variation;
    const factor = factorNamed(model, name);
    const bounds = lhs !== undefined && typeof values === "string" ? boundsOf(values) : undefined;
    if (bounds?.length === 2) intervals.push({ factor, bounds });
    else lists.push({ factors: [factor], rows: valuesOf(variation).map((value) => [value]) });
  }
  const sampled = listed ? [listed] : [];
  if (lhs !== undefined) {
    if (intervals.length === 0)
      throw new InputError({ message: "--lhs has no interval to sample", mend: "give one, as in --vary beta=0.1:0.5" });
    limitSettings(lhs);
    // Runs count from 1, so the streams of run 0 are free.
    const columns = intervals.map(({ factor, bounds }, k) =>
      strata(model, factor, bounds, lhs, new Random(seed, 0, k)),
    );
    const rows = Array.from({ length: lhs }, (_, row) => columns.map((column) => column[row]));
    sampled.push({ factors: intervals.map(({ factor }) => factor), rows });
  }
  const [own, shared] = paired ? [PLAIN, cross([...sampled, ...lists])] : [cross(sampled), cross(lists)];
  return crossIndependent(own, shared, draws && numbered(draws), seed);
}
