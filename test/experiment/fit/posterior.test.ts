// Fits against posteriors that are known exactly, and what is said of fits that go wrong.
import { describe, expect, test } from "vitest";
import { fit, likelihood } from "../../../src/experiment/fit/library.ts";
import { modelOf, rowsOf } from "../../support/models.ts";
import { mean, sample, variance } from "../../support/statistics.ts";

const fitted = (text, observed, options = {}) =>
  fit(modelOf(text), { observed, seed: 1, threads: 1, draws: 400, ...options });
const logFactorial = (n) => (n < 2 ? 0 : Math.log(n) + logFactorial(n - 1));

function expectNear(summary, mean, sd) {
  expect(Math.abs(summary.mean - mean) / sd).toBeLessThan(0.25);
  expect(Math.abs(summary.sd / sd - 1)).toBeLessThan(0.2);
}

const arrivals = (prior, observe = "~ Binomial(n = delta(n), p = 0.5)") => `param rate = 5.0 ~ ${prior}
  var n = 0  rule come { set n += 1  timer ContinuousHazard(rate) }  observe y ${observe}  schedule { until 6 }`;
const COUNTS = { time: [1, 2, 3, 4], y: [3, 5, 2, 4] };

test("a param that is set is held at that value, and the summary says which data was used", async () => {
  const text = `param a = 0.0 ~ Normal(mean = 0, sd = 1)  param b = 0.0 ~ Normal(mean = 0, sd = 1)
    observe y ~ Normal(mean = a + b, sd = 1)`;
  const observed = { time: [1, 2], y: [3, null], deaths: [1, 1] };
  const result = await fitted(text, observed, { params: { b: 7 } });
  expect(Object.keys(result.summary)).toEqual(["a"]);
  expectNear(result.summary.a, (3 - 7) / 2, Math.SQRT1_2);
  expect(result.text).toContain("The data is 1 value of y, up to time 1.");
  await expect(fitted(text, observed, { params: { a: 1, b: 7 } })).rejects.toThrow("that has a prior is set");
});

test("thinned arrivals have their conjugate posterior, evidence and forecast", async () => {
  const { summary, method, converged, forecast } = await fitted(arrivals("Gamma(shape = 2, rate = 0.5)"), COUNTS, {
    forecast: true,
  });
  // Each count is Poisson(rate / 2), so the posterior is Gamma(2 + 14, 0.5 + 4 / 2).
  expectNear(summary.rate, 16 / 2.5, 4 / 2.5);
  const constant = COUNTS.y.reduce((sum, k) => sum + k * Math.log(0.5) - logFactorial(k), 0);
  const evidence = constant + 2 * Math.log(0.5) + logFactorial(15) - 16 * Math.log(2.5);
  expect(Math.abs(method.logEvidence - evidence)).toBeLessThan(0.2);
  expect(converged).toBe(true);
  expect(forecast[0].time).toEqual([1, 2, 3, 4, 5, 6]);
  const next = forecast.map(({ y }) => y[4]);
  expect(Math.abs(mean(next) - 3.2)).toBeLessThan(0.4);
  expect(Math.abs(variance(next) - (3.2 + 0.64))).toBeLessThan(1);
});

test("a forecast goes on from the filtered state, and not from a new run", async () => {
  const text = `param drift = 0.0 ~ Normal(mean = 0, sd = 0.1)  var x = 0.0
    every 1 { set x += draw(Normal(mean = drift, sd = 1)) }
    observe y ~ Normal(mean = x, sd = 0.5)  observe level = x  schedule { until 5 }`;
  const { forecast } = await fitted(text, { time: [1, 3], y: [1.5, 4] }, { forecast: true });
  expect(forecast[0].time).toEqual([1, 3, 5]);
  // x at 1, 3 and 5 is jointly normal, with covariances min(s, t) + 0.01 s t. These are its moments given the data.
  const levels = (row) => forecast.map(({ level }) => level[row]);
  expect(Math.abs(mean(levels(1)) - 3.72)).toBeLessThan(0.12);
  expect(Math.abs(mean(levels(2)) - 3.79)).toBeLessThan(0.3);
  expect(Math.abs(variance(levels(2)) - 2.27)).toBeLessThan(0.6);
});

test("a model that draws nothing takes one particle, and a whole-numbered prior gives whole numbers", async () => {
  const text = `param k = 1 ~ UniformInt(min = 0, max = 9)  param a = 0.0 ~ Normal(mean = 0, sd = 1)
    observe y ~ Normal(mean = k, sd = 1)  observe z ~ Normal(mean = a * time, sd = 1)`;
  const { summary, draws, method } = await fitted(text, { time: [1, 2], y: [4, null], z: [1, 3] });
  expect(method.particles).toBe(1);
  expect(draws.every(({ k }) => Number.isInteger(k))).toBe(true);
  expectNear(summary.k, 4, 1);
  expectNear(summary.a, 7 / 6, 6 ** -0.5);
});

test("both modes of a posterior keep their shares", async () => {
  const text = "param a = 1.0 ~ Uniform(min = -4, max = 4)  observe y ~ Normal(mean = a * a, sd = 0.5)";
  const { draws, converged } = await fitted(text, { time: [1], y: [4] });
  expect(converged).toBe(true);
  expect(Math.abs(mean(draws.map(({ a }) => Number(a > 0))) - 0.5)).toBeLessThan(0.1);
});

test.each([1, 2])("narrow modes are all kept, and have converged, with seed %i", async (seed) => {
  const text = `param a = 1.0 ~ Normal(mean = -0.25, sd = 1)  param b = 1.0 ~ Normal(mean = 0, sd = 2)
    observe y ~ Normal(mean = a * a, sd = 0.02)  observe z ~ Normal(mean = b * b, sd = 0.02)`;
  const { draws, problems } = await fitted(text, { time: [1], y: [4], z: [1] }, { seed });
  expect(problems).toEqual([]);
  // The prior's density at a = -2 is e times that at 2.
  expect(Math.abs(mean(draws.map(({ a }) => Number(a > 0))) - 1 / (1 + Math.E))).toBeLessThan(0.08);
  expect(Math.abs(mean(draws.map(({ b }) => Number(b > 0))) - 0.5)).toBeLessThan(0.09);
});

test("a run that fails by chance costs its params only that chance", async () => {
  const text = `param a = 0.0 ~ Normal(mean = 0, sd = 1)  var sound = true
    at 0.5 { set sound = a < 0 or random() > 0.04 }  invariant sound  observe y ~ Normal(mean = a, sd = 1)`;
  const { draws, converged, warnings } = await fitted(text, { time: [1], y: [0] }, { particles: 32 });
  expect(Math.abs(mean(draws.map(({ a }) => Number(a > 0))) - 0.96 / 1.96)).toBeLessThan(0.09);
  expect([converged, warnings[0].message]).toEqual([true, expect.stringContaining("the model failed at")]);
});

test("ABC with a tolerance of 0 is exact", async () => {
  const { summary, method, text } = await fitted(arrivals("Gamma(shape = 2, rate = 0.5)", "= n"), {
    time: [2],
    y: [9],
  });
  expect(method).toMatchObject({ kind: "abc", tolerance: 0 });
  expectNear(summary.rate, 11 / 2.5, Math.sqrt(11) / 2.5);
  expect(text).toContain("approximate");
});

test("ABC recovers the params of an epidemic on a network from one run of it", async () => {
  const text = `param beta = 0.3 ~ LogUniform(min = 0.02, max = 3)  param gamma = 0.25 ~ LogUniform(min = 0.02, max = 3)
    enum Health { S, I, R }  object P { state: Health = S }  object E { src: P, tgt: P }
    rule infect { keep s: P(state = S), i: P(state = I), E(src = i, tgt = s)  set s.state = I  timer ContinuousHazard(beta) }
    rule recover { keep p: P(state = I)  set p.state = R  timer ContinuousHazard(gamma) }
    init { create 150 of P  erdos_renyi(P, E, degree = 5)  for 10 of p: P { set p.state = I } }
    observe ill = count(P(state = I))  observe immune = count(P(state = R))  schedule { until 12  sample 2 }`;
  const rows = rowsOf(text, { seed: 5 });
  const observed = Object.fromEntries(["time", "ill", "immune"].map((name) => [name, rows.map((row) => row[name])]));
  const { summary, converged } = await fitted(text, observed, { draws: 200 });
  expect(converged).toBe(true);
  for (const [name, truth] of [
    ["beta", 0.3],
    ["gamma", 0.25],
  ]) {
    const { low, high } = summary[name];
    expect([low < truth, truth < high, high / low < 3]).toEqual([true, true, true]);
  }
}, 120_000);

describe("a fit that goes wrong says so", () => {
  const FLAT = "Uniform(min = 0.1, max = 6)";
  const POISSON = "~ Poisson(mean = delta(n))";
  const messageOf = (promise) =>
    promise.then(
      ({ problems }) => problems.map(({ message }) => message).join("\n"),
      (error) => error.message,
    );

  test.each([
    [
      "a prior with no support at the data",
      arrivals("Uniform(min = 0, max = 0.01)"),
      { time: [1, 2], y: [0, 9] },
      "no particle can explain y = 9 at time 2",
    ],
    [
      "an outlier under ABC",
      arrivals(FLAT, "= delta(n)"),
      { ...COUNTS, y: [3, 5, 200, 4] },
      "no simulation comes near y = 200 at time 3",
    ],
    [
      "data just beyond the prior under ABC",
      "param a = 1.0 ~ Uniform(min = 0, max = 3)  observe y = a",
      { time: [1], y: [3.1] },
      "no simulation comes near y = 3.1 at time 1",
    ],
    [
      "the same among noisy columns",
      `${arrivals(FLAT, "= delta(n)")}  param a = 1.0 ~ Uniform(min = 2, max = 3)  observe z = a`,
      { ...COUNTS, z: [4, null, null, null] },
      "no simulation comes near z = 4 at time 1",
    ],
    [
      "noisy data under ABC, for a model that draws nothing",
      `param a = 1.0 ~ ${FLAT}  observe y = a * time`,
      { time: [1, 2, 3], y: [2.1, 3.9, 6.1] },
      "no simulation comes near",
    ],
    ["no prior", "param rate = 2.0  observe y ~ Poisson(mean = rate)", COUNTS, "no param has a prior"],
    [
      "a prior that the model fails under",
      arrivals("Normal(mean = 0, sd = 1)", POISSON),
      { time: [1], y: [0] },
      "the model failed at",
    ],
    ["a fraction for a count", arrivals(FLAT), { time: [1], y: [2.5] }, "y = 2.5 at time 1 is no count"],
    ["data before the start", arrivals(FLAT), { time: [-1, 1], y: [2, 2] }, "before the model does"],
    ["a repeated time", arrivals(FLAT), { time: [1, 1], y: [2, 3] }, "more than one row for time 1"],
    ["no column of an observable", arrivals(FLAT), { time: [1], cases: [2] }, "no column is named for an observable"],
    ["columns of unequal length", arrivals(FLAT), { time: [1, 2], y: [2] }, "the same length"],
  ])("%s", async (_, text, observed, said) =>
    expect(await messageOf(fitted(text, observed, { draws: 200 }))).toContain(said),
  );

  test("an outlier", async () => {
    const result = fitted(arrivals(FLAT, POISSON), { ...COUNTS, y: [3, 5, 200, 4] }, { particles: 16 });
    expect(await messageOf(result)).toContain("no particle can explain y = 200 at time 3");
  });

  test("a posterior that is a thin ring", async () => {
    const text = `param a = 1.0 ~ Uniform(min = -4, max = 4)  param b = 1.0 ~ Uniform(min = -4, max = 4)
      observe y ~ Normal(mean = a * a + b * b, sd = 0.001)`;
    expect(await messageOf(fitted(text, { time: [1], y: [3] }, { draws: 200 }))).toContain("has not converged");
  });

  test("too few particles", async () => {
    const text = `param s = 1.0 ~ Uniform(min = 0.5, max = 2)  var x = 0.0  every 1 { set x = draw(Normal(mean = 0, sd = s)) }
      observe y ~ Normal(mean = x, sd = 0.3)`;
    const observed = { time: sample(30, (k) => k + 1), y: sample(30, (k) => (-1) ** k) };
    expect(await messageOf(fitted(text, observed, { particles: 2 }))).toContain("the particles have collapsed");
  });

  test("a rare event that the data needs is not taken for a model that draws nothing", async () => {
    const text = `param a = 0.0 ~ Normal(mean = 0, sd = 1)  var jumped = 0
      rule jump { when jumped == 0  set jumped = 1  timer ContinuousHazard(0.01) }
      observe y ~ Normal(mean = a + 20 * jumped, sd = 1)`;
    const { summary, converged, method } = await fitted(text, { time: [1], y: [21] }, { draws: 300 });
    expect([converged, method.particles > 16]).toEqual([true, true]);
    expectNear(summary.a, 0.5, Math.SQRT1_2);
  });

  test.each([
    ["at time 0", [0, 1, 2], [3, 5, 2], "every delta is 0 at time 0"],
    ["long after time 0", [20, 21, 22], [3, 5, 2], "y = 3 at time 20 is taken to cover all the time since 0"],
    ["that is empty", [20, 21, 22], [null, 5, 2], undefined],
    ["like the others", [1, 2, 3], [3, 5, 2], undefined],
  ])("a first row %s, for a delta", async (_, time, y, said) => {
    const text = `param a = 1.0 ~ ${FLAT}  observe y ~ Normal(mean = a * delta(time), sd = 50)`;
    const { warnings } = await fitted(text, { time, y }, { draws: 200 });
    expect(warnings.map(({ message }) => message)).toEqual(said ? [expect.stringContaining(said)] : []);
  });

  test("a row of totals, and a cell that is no number", async () => {
    const text = `param a = 1.0 ~ ${FLAT}  observe y ~ Poisson(mean = a)  schedule { start 2024-03-01 }`;
    const date = ["2024-03-02", "Total"];
    await expect(fitted(text, { date, y: [3, 3] })).rejects.toThrow('"Total" in column "date" is not a date');
    await expect(fitted(text, { time: [1, 2], y: [3, "<5"] })).rejects.toMatchObject({
      diagnostics: [{ mend: "if the value is not known, leave the cell empty" }],
    });
  });

  test("draws that pile up at the end of a prior", async () => {
    const text = "param a = 1.0 ~ Uniform(min = 0, max = 2)  observe y ~ Normal(mean = a, sd = 0.1)";
    const { warnings } = await fitted(text, { time: [1], y: [2.2] });
    expect(warnings[0].message).toContain("pile up at 2");
  });

  test("particles that would not fit in memory", async () => {
    const text = `object A { x: real = 0 }  init { create 2000000 of A }  every 1 { for 1 of a: A { set a.x += 1 } }
      observe y ~ Poisson(mean = 3)`;
    const refused = likelihood(modelOf(text), { observed: COUNTS, seed: 1, particles: 1e6 });
    await expect(refused).rejects.toThrow(/1000000 particles of \d+ MB need \d+ TB of memory/);
  });
});
