// A Taylor model must hold the function that it models, at every time in its window.
import { expect, test } from "vitest";
import { operate } from "../../src/model/values/operators.ts";
import { quantile, standardDeviation } from "../../src/model/values/summaries.ts";
import { foldModels } from "../../src/runtime/flows/bounds/taylor-aggregates.ts";
import { fixed, minus, modelOf } from "../../src/runtime/flows/bounds/taylor-models.ts";
import { TAYLOR_OPERATIONS } from "../../src/runtime/flows/bounds/taylor-operations.ts";

let state = 1;
/** From -1 to 1. */
function signed() {
  state = (state * 48271) % 2147483647;
  return (2 * state) / 2147483647 - 1;
}

const evaluate = (quartic, s) => quartic.reduceRight((sum, c) => sum * s + c);

/** A random function in a window of this width, and its model, which has a remainder. */
function moving(width) {
  const quartic = [3 * signed(), ...[1, 2, 3, 4].map((k) => signed() * width ** k)];
  const fifth = signed() * width ** 5;
  return { model: modelOf(quartic, Math.abs(fifth), 0, 0), at: (s) => evaluate(quartic, s) + fifth * s ** 5 };
}
const constant = (value) => () => ({ model: fixed(value), at: () => value });
const applied = (op, ...args) => [
  `${op} of ${args.map((arg) => (arg === moving ? "x" : arg().at()))}`,
  args,
  (models) => TAYLOR_OPERATIONS[op](...models),
  (values) => Number(operate(op, { kind: "real" }, values, (value) => value)),
];
const folded = (op, truth) => [
  `${op} over five`,
  Array(5).fill(moving),
  (models) =>
    foldModels(
      op,
      models.map((value) => ({ present: fixed(1), value })),
      0.3,
    ),
  truth,
];

test.each([
  ...["negate", "abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "floor", "round"].map((op) => applied(op, moving)),
  ...["+", "-", "*", "/", "%", "^", "min", "max", "atan2", "<", ">="].map((op) => applied(op, moving, moving)),
  ...[0, 2, 3, 7, -1, -2, 2.5].map((power) => applied("^", moving, constant(power))),
  applied("wrap", moving, constant(2)),
  applied("offset", moving, moving, constant(2)),
  applied("distance", moving, moving, constant(2), moving, moving, constant(Infinity)),
  folded("max", (values) => Math.max(...values)),
  folded("sd", standardDeviation),
  folded("quantile", (values) => quantile(values, 0.3)),
])("%s", (_, makers, modelled, truth) => {
  const narrow = [];
  for (let trial = 0; trial < 300; trial++) {
    const width = [2, 0.3, 1e-3][trial % 3];
    const args = makers.map((make) => make(width));
    const { quartic, remainder, range } = modelled(args.map(({ model }) => model));
    const excesses = [-1, -0.6, 0, 0.3, 0.8, 1].map((s) => {
      const value = truth(args.map(({ at }) => at(s)));
      const excess = Math.max(range[0] - value, value - range[1], Math.abs(value - evaluate(quartic, s)) - remainder);
      return Number.isNaN(value) ? 0 : excess / (1 + Math.abs(value));
    });
    expect(Math.max(...excesses)).toBeLessThan(1e-13);
    if (width < 0.01) narrow.push(remainder);
  }
  // Where it is defined and smooth, the remainder falls as the fifth power of the width.
  expect(narrow.filter((remainder) => remainder < 1e-11).length).toBeGreaterThan(30);
});

test("motion that two values share cancels", () => {
  const { model } = moving(0.01);
  const [low, high] = minus(TAYLOR_OPERATIONS.exp(model), TAYLOR_OPERATIONS.exp(model)).range;
  expect(high - low).toBeLessThan(1e-7);
});
