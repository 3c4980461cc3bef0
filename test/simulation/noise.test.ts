import { expect, test } from "vitest";
import { simulate } from "../../src/simulation/simulation.ts";
import { modelOf, rowsOf, runnerOf } from "../support/models.ts";

const decay = (observed, streams = "shared") => `
  object A {}
  rule die { delete A  timer ContinuousHazard(0.3) }
  init { create 200 of A }
  observe left = count(A)
  ${observed}
  schedule { until 6  streams ${streams} }`;
const NOISY = "observe seen ~ Poisson(mean = count(A))";

test.each(["shared", "per_agent"])("a noisy observable leaves the trajectory alone, with %s streams", (streams) => {
  const left = (text) => rowsOf(text).map((row) => row.left);
  expect(left(decay(NOISY, streams))).toEqual(left(decay("", streams)));
});

test("its draw at a time does not depend on what else was looked at", () => {
  const model = modelOf(decay(NOISY));
  const seen = (sample) =>
    new Map([...simulate(model, { seed: 3, schedule: { sample } }).samples()].map((row) => [row.time, row.seen]));
  const [coarse, fine] = [seen(2), seen(0.5)];
  expect(coarse.size).toBe(4);
  for (const [time, value] of coarse) expect(fine.get(time)).toBe(value);
});

test("its draws follow the distribution, and are independent between rows, runs and columns", () => {
  const run = runnerOf(`observe a ~ Normal(mean = 0, sd = 1)  observe b ~ Normal(mean = 0, sd = 1)
    schedule { until 0.5  sample 0.5 }`);
  const runs = Array.from({ length: 2000 }, (_, k) => run({ run: k + 1 }));
  const mean = (of) => runs.reduce((sum, rows) => sum + of(rows), 0) / runs.length;
  expect(Math.abs(mean(([first]) => first.a ** 2) - 1)).toBeLessThan(0.13);
  for (const product of [([x, y]) => x.a * y.a, ([x]) => x.a * x.b, ([x]) => x.a])
    expect(Math.abs(mean(product))).toBeLessThan(0.09);
});
