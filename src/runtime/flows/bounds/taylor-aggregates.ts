// The language's aggregates on Taylor models.
import { fold } from "../../scheduling/intervals.ts";
import { fixed, flat, minus, modelOf, plus, type TaylorModel } from "./taylor-models.ts";
import { TAYLOR_OPERATIONS } from "./taylor-operations.ts";

const ZERO = fixed(0);

const sumOf = (values: readonly TaylorModel[], weight = 1) =>
  values.reduce((sum, value) => plus(sum, value, weight), ZERO);

function deviationOf(values: readonly TaylorModel[]): TaylorModel {
  const mean = sumOf(values, 1 / values.length);
  const squares = values.map((value) => TAYLOR_OPERATIONS["^"](minus(value, mean), fixed(2)));
  return TAYLOR_OPERATIONS.sqrt(sumOf(squares, 1 / (values.length - 1)));
}

/** The value of a rank is the one that has it in the middle of the window, give or take how far others get past that. */
function quantileOf(values: readonly TaylorModel[], level: number): TaylorModel {
  const sorted = values.toSorted((a, b) => a.quartic[0] - b.quartic[0]);
  const ranked = (rank: number) => {
    const main = sorted[rank];
    const overtaking = (other: TaylorModel, i: number) =>
      i === rank ? 0 : (i < rank ? minus(other, main) : minus(main, other)).range[1];
    const past = sorted.reduce((most, other, i) => Math.max(most, overtaking(other, i)), 0);
    return modelOf(main.quartic, main.remainder + past, main.rough + past, main.rounding);
  };
  const place = level * (sorted.length - 1);
  const [below, share] = [Math.floor(place), place % 1];
  return plus(plus(ZERO, ranked(below), 1 - share), ranked(Math.ceil(place)), share);
}

/** An aggregate over matches, each of which is surely or maybe `present`. */
export function foldModels(
  op: string,
  terms: readonly { present: TaylorModel; value?: TaylorModel }[],
  level = 0,
): TaylorModel {
  const possible = terms.filter(({ present }) => present.range[1] > 0);
  const values = possible.map(({ value = ZERO }) => value);
  if (values.length > 0 && possible.every(({ present }) => present.range[0] >= 1)) {
    if (op === "min" || op === "max") return values.reduce((a, b) => TAYLOR_OPERATIONS[op](a, b));
    if (op === "sum" || op === "mean") return sumOf(values, op === "sum" ? 1 : 1 / values.length);
    if (op === "sd") return deviationOf(values);
    if (op === "quantile") return quantileOf(values, level);
  }
  const ranges = possible.map(({ present }, i) => ({ present: present.range, value: values[i].range }));
  return flat(fold(op, ranges), Infinity);
}
