import jStat from "jstat";
import { expect, test } from "vitest";
import { argumentFault, FORMS, logLikelihood } from "../../src/random/distributions.ts";
import { Random } from "../../src/random/random.ts";
import { equallyLikely, frequencyTest, kolmogorovSmirnov, SIGNIFICANCE, sample } from "../support/statistics.ts";

const nameOf = ({ family, parameters }) => `${family}(${parameters.join(", ")})`;
const formOf = (name) => FORMS.find((form) => nameOf(form) === name);

function draws(name, args, count = 40_000) {
  const form = formOf(name);
  expect(argumentFault(form, args[0], args[1])).toBeUndefined();
  const random = new Random(1, FORMS.indexOf(form), Math.abs(Math.round(1000 * args[0])) % 2 ** 31);
  return sample(count, () => form.draw(random, args[0], args[1]));
}

const normal = (mean, sd) => (x) => jStat.normal.cdf(x, mean, sd);
const weibull = (shape, scale) => (x) => -Math.expm1(-((x / scale) ** shape));
const logNormal = (mu, sigma) => (x) => normal(mu, sigma)(Math.log(x));
const uniform = (min, max) => (x) => (x - min) / (max - min);
// For a large shape, the cube root is normal (Wilson and Hilferty).
const gamma = (shape, scale) => (x) =>
  shape < 1000
    ? jStat.gamma.cdf(x, shape, scale)
    : normal(1 - 1 / (9 * shape), Math.sqrt(1 / (9 * shape)))(Math.cbrt(x / (shape * scale)));

function weibullByMoments(shape, scale) {
  const moment = (k) => scale ** k * Math.exp(jStat.gammaln(1 + k / shape));
  return ["Weibull(mean, sd)", [moment(1), Math.sqrt(moment(2) - moment(1) ** 2)], weibull(shape, scale)];
}

function logNormalByMoments(mu, sigma) {
  const mean = Math.exp(mu + sigma ** 2 / 2);
  return ["LogNormal(mean, sd)", [mean, mean * Math.sqrt(Math.expm1(sigma ** 2))], logNormal(mu, sigma)];
}

// Whole numbers spread over so many values that their steps do not show count as continuous.
const CONTINUOUS = [
  ...[1e-9, 0.3, 1e9].map((rate) => ["Exponential(rate)", [rate], weibull(1, 1 / rate)]),
  ...[1e-9, 7, 1e9].map((mean) => ["Exponential(mean)", [mean], weibull(1, mean)]),
  ...[0.02, 0.5, 0.999, 1, 2.5, 40, 1e6, 1e14].map((shape) => ["Gamma(shape, scale)", [shape, 3], gamma(shape, 3)]),
  ...[0.3, 4].map((shape) => ["Gamma(shape, rate)", [shape, 5], gamma(shape, 0.2)]),
  ["Gamma(mean, sd)", [6, 2], gamma(9, 2 / 3)],
  ["Gamma(mean, sd)", [1, 4], gamma(1 / 16, 16)],
  ["Gamma(mean, sd)", [1000, 1], gamma(1e6, 1e-3)],
  ...[0.1, 1, 2, 500].map((shape) => ["Weibull(shape, scale)", [shape, 5], weibull(shape, 5)]),
  ...[0.1, 0.5, 1, 3.6, 50, 1000].map((shape) => weibullByMoments(shape, 5)),
  ["LogNormal(mu, sigma)", [-2, 0.01], logNormal(-2, 0.01)],
  ["LogNormal(mu, sigma)", [3, 10], logNormal(3, 10)],
  ...[1e-6, 0.5, 3].map((sigma) => logNormalByMoments(1.5, sigma)),
  ["Uniform(min, max)", [-3, 5], uniform(-3, 5)],
  ["Uniform(min, max)", [1e9, 1e9 + 1], uniform(1e9, 1e9 + 1)],
  ["Normal(mean, sd)", [-4, 1e-6], normal(-4, 1e-6)],
  ["Normal(mean, sd)", [10, 1e6], normal(10, 1e6)],
  ...[2 ** 31 - 2, 2 ** 31 - 1, 3 * 2 ** 51].map((max) => ["UniformInt(min, max)", [0, max], uniform(0, max)]),
  ["Geometric(p)", [1e-12], weibull(1, 1e12)],
  ...[1e9, 1e15].map((mean) => ["Poisson(mean)", [mean], normal(mean, Math.sqrt(mean))]),
  ...[
    [0.1, 0.3],
    [1, 1],
    [2, 0.5],
    [30, 70],
  ].map(([a, b]) => ["Beta(a, b)", [a, b], (x) => jStat.beta.cdf(x, a, b)]),
  ["LogUniform(min, max)", [1e-3, 10], (x) => Math.log10(x / 1e-3) / 4],
  ["Binomial(n, p)", [1e15, 0.2], normal(2e14, 4e6 * Math.sqrt(10))],
];

/** The probabilities of 0 to `last`, from the log of the first and the ratio of each to the one before. */
function byRatios(logFirst, last, ratio) {
  let log = logFirst;
  return sample(last + 1, (k) => {
    if (k > 0) log += Math.log(ratio(k));
    return Math.exp(log);
  });
}
const far = (mean) => Math.ceil(mean + 10 * Math.sqrt(mean) + 20);
const binomial = (n, p) => [
  "Binomial(n, p)",
  [n, p],
  byRatios(n * Math.log1p(-p), Math.min(n, far(n * p)), (k) => ((n - k + 1) * p) / (k * (1 - p))),
  0,
];

const DISCRETE = [
  ["UniformInt(min, max)", [-3, 3], equallyLikely(7), -3],
  ["UniformInt(min, max)", [2 ** 52, 2 ** 52 + 99], equallyLikely(100), 2 ** 52],
  ...[0.01, 0.5, 0.99].map((p) => ["Geometric(p)", [p], byRatios(Math.log(p), Math.ceil(30 / p), () => 1 - p), 1]),
  ...[0.01, 1, 32, 32.5, 300, 20_000].map((m) => ["Poisson(mean)", [m], byRatios(-m, far(m), (k) => m / k), 0]),
  ...[1, 10, 32, 33, 100, 20_000].map((n) => binomial(n, 0.3)),
  ...[
    [3, 0.2],
    [40, 5],
    [5, 1e9],
  ].map(([mean, size]) => [
    "NegativeBinomial(mean, size)",
    [mean, size],
    byRatios(-size * Math.log1p(mean / size), 600, (k) => ((k + size - 1) / k) * (mean / (mean + size))),
    0,
  ]),
  binomial(1000, 0.999),
  binomial(1e12, 3e-12),
];

test.each(CONTINUOUS)("%s at %j has its distribution function", (name, args, cdf) => {
  expect(kolmogorovSmirnov(draws(name, args), cdf)).toBeGreaterThan(SIGNIFICANCE);
});

test.each(DISCRETE)("%s at %j has its probabilities", (name, args, probabilities, first) => {
  expect(frequencyTest(draws(name, args), probabilities, first)).toBeGreaterThan(SIGNIFICANCE);
});

test.each(DISCRETE)("%s at %j has its log masses", (name, args, probabilities, first) => {
  const mass = (k) => Math.exp(formOf(name).logDensity(k, ...args));
  for (const [k, p] of probabilities.entries())
    if (p > 1e-200) expect(Math.abs(mass(first + k) / p - 1)).toBeLessThan(1e-8);
  expect([mass(first - 1), mass(first + 0.5) * Number(first < 2 ** 52)]).toEqual([0, 0]);
});

test.each(CONTINUOUS)("the density of %s at %j is the slope of its distribution function", (name, args, cdf) => {
  const sorted = draws(name, args, 100).sort((a, b) => a - b);
  for (const i of [30, 50, 70]) {
    const [x, h] = [sorted[i], Math.min(sorted[i + 10] - sorted[i], sorted[i] - sorted[i - 10]) / 50];
    const slope = (cdf(x + h) - cdf(x - h)) / (x + h - (x - h));
    expect(Math.exp(formOf(name).logDensity(x, ...args)) / slope).toBeCloseTo(1, 2);
  }
});

function drawsAbove(name, args, bound) {
  const random = new Random(2, FORMS.indexOf(formOf(name)));
  return sample(4000, () => formOf(name).drawAbove(random, bound, ...args));
}

test.each(CONTINUOUS)("%s at %j has its distribution function above a bound", (name, args, cdf) => {
  const sorted = draws(name, args, 100).sort((a, b) => a - b);
  for (const bound of [sorted[20], sorted[90]]) {
    const given = (x) => (cdf(x) - cdf(bound)) / (1 - cdf(bound));
    expect(kolmogorovSmirnov(drawsAbove(name, args, bound), given)).toBeGreaterThan(SIGNIFICANCE);
  }
});

// Mills' ratio, to a relative error of 15 / z^6.
const logNormalTail = (z) => (-z * z) / 2 - Math.log(z) + Math.log1p(-1 / z ** 2 + 3 / z ** 4);

test.each([
  ["Exponential(mean)", [2], 1e4, (x) => -x / 2],
  ["Weibull(shape, scale)", [3, 2], 100, (x) => -((x / 2) ** 3)],
  ["Gamma(shape, scale)", [3, 1], 2000, (x) => -x + Math.log(1 + x + (x * x) / 2)],
  ["Gamma(shape, scale)", [0.5, 1], 900, (x) => logNormalTail(Math.sqrt(2 * x))],
  ["Normal(mean, sd)", [1, 2], 101, (x) => logNormalTail((x - 1) / 2)],
  ["LogNormal(mu, sigma)", [0, 0.1], 100, (x) => logNormalTail(Math.log(x) / 0.1)],
  ["Beta(a, b)", [2, 300], 0.95, (x) => 300 * Math.log1p(-x) + Math.log1p(300 * x)],
])("%s at %j is exact above %f, where no plain draw would land", (name, args, bound, logSurvival) => {
  const given = (x) => -Math.expm1(logSurvival(x) - logSurvival(bound));
  expect(kolmogorovSmirnov(drawsAbove(name, args, bound), given)).toBeGreaterThan(SIGNIFICANCE);
});

test.each([
  ["Poisson(mean)", [300], 310.5, (k) => 300 / k],
  ["Poisson(mean)", [300], 900, (k) => 300 / k],
  ["Binomial(n, p)", [1000, 0.5], 800, (k) => Math.max(0, 1001 - k) / k],
  ["Binomial(n, p)", [5, 0.1], 3, (k) => Math.max(0, 6 - k) / k / 9],
  ["NegativeBinomial(mean, size)", [3, 0.2], 2, (k) => ((k - 0.8) / k) * (3 / 3.2)],
  ["NegativeBinomial(mean, size)", [4, 6], 500, (k) => ((k + 5) / k) * 0.4],
  ["Geometric(p)", [0.3], 1000.2, () => 0.7],
  ["UniformInt(min, max)", [1, 10], 6, (k) => Number(k <= 10)],
])("%s at %j has its probabilities above %f", (name, args, bound, ratio) => {
  const first = Math.floor(bound) + 1;
  const weights = byRatios(0, 400, (k) => ratio(first + k)).filter((weight) => weight > 0);
  const probabilities = weights.map((weight) => weight / jStat.sum(weights));
  expect(frequencyTest(drawsAbove(name, args, bound), probabilities, first)).toBeGreaterThan(SIGNIFICANCE);
});

test("past the end of its support, a delay is its greatest value", () => {
  expect(formOf("Uniform(min, max)").drawAbove(new Random(1), 7, 1, 5)).toBe(5);
  expect(formOf("Exponential(rate)").drawAbove(new Random(1), 7, 0)).toBe(Infinity);
});

test.each(["Poisson(mean)", "NegativeBinomial(mean, size)", "Gamma(mean, sd)", "LogNormal(mean, sd)"])(
  "as noise, %s with a mean of 0 gives 0 with certainty",
  (name) => expect([0, 1].map((x) => logLikelihood(formOf(name), x, 0, 2))).toEqual([0, -Infinity]),
);

test("every form is tested", () => {
  expect(new Set([...CONTINUOUS, ...DISCRETE].map(([name]) => name))).toEqual(new Set(FORMS.map(nameOf)));
});

test.each([1e-3, 1e-5, 1e-7, 1e-9])("a Weibull with sd = %f of its mean has that spread", (sd) => {
  // As the shape grows, the standardised variable tends to Gumbel's law for minima.
  const gumbel = (x) => -Math.expm1(-Math.exp((((x - 1) / sd) * Math.PI) / Math.sqrt(6) - 0.5772156649));
  expect(kolmogorovSmirnov(draws("Weibull(mean, sd)", [1, sd]), gumbel)).toBeGreaterThan(SIGNIFICANCE);
});

test.each([
  ["Exponential(rate)", [0], Infinity],
  ["LogNormal(mu, sigma)", [0, 0], 1],
  ["Uniform(min, max)", [2, 2], 2],
  ["Normal(mean, sd)", [3, 0], 3],
  ["UniformInt(min, max)", [5, 5], 5],
  ["Geometric(p)", [1], 1],
  ["Poisson(mean)", [0], 0],
  ["Binomial(n, p)", [0, 0.5], 0],
  ["Binomial(n, p)", [1e6, 0], 0],
  ["Binomial(n, p)", [1e6, 1], 1e6],
])("%s at %j is always %f", (name, args, value) => {
  expect(new Set(draws(name, args, 500))).toEqual(new Set([value]));
});

test.each([
  ["Exponential(rate)", [-1], "Exponential(rate = -1) needs a rate of 0 or more"],
  ["Gamma(mean, sd)", [1, 0], "Gamma(mean = 1, sd = 0) needs mean and sd above 0"],
  ["Normal(mean, sd)", [Number.NaN, 1], "needs finite arguments"],
  ["Uniform(min, max)", [2, 1], "min no greater than max"],
  ["UniformInt(min, max)", [0.5, 2], "whole numbers"],
  ["Geometric(p)", [0], "p above 0"],
  ["Binomial(n, p)", [3, 1.5], "p from 0 to 1"],
])("%s at %j is refused", (name, args, message) => {
  expect(argumentFault(formOf(name), args[0], args[1])).toContain(message);
});
