// The filter's estimates against likelihoods that are known exactly.
import { expect, test } from "vitest";
import { likelihood } from "../../../src/experiment/fit/library.ts";
import { TaskRunner } from "../../../src/experiment/fit/tasks.ts";
import { libraryText } from "../../support/library.ts";
import { modelOf } from "../../support/models.ts";
import { mean, meanTest, SIGNIFICANCE, sample, variance } from "../../support/statistics.ts";

const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1));
const binomial = (k, n, p) => (factorial(n) / factorial(k) / factorial(n - k)) * p ** k * (1 - p) ** (n - k);
const normal = (x, mean, sd) => Math.exp(-(((x - mean) / sd) ** 2) / 2) / sd / Math.sqrt(2 * Math.PI);

async function expectUnbiased(text, observed, exact, { particles = 30, runs = 200 } = {}) {
  const logliks = await likelihood(modelOf(text), { observed, particles, runs, seed: 1, threads: 1 });
  const ratios = logliks.map((loglik) => Math.exp(loglik - exact));
  expect(meanTest(ratios, 1)).toBeGreaterThan(SIGNIFICANCE);
  // Or else the test would pass for want of power.
  expect(Math.sqrt(variance(ratios) / runs)).toBeLessThan(0.07);
  return mean(ratios);
}

const COHORT = 6;
const TIMES = [1, 2, 4, 5, 6];
const SEEN = [5.2, 4.4, null, 1.9, 0.6];

/** The forward algorithm for a cohort of independent lives. `signal` is the mean of the observation. */
function cohortLoglik(survival, signal = (alive) => alive) {
  let masses = sample(COHORT + 1, (alive) => Number(alive === COHORT));
  for (const [row, time] of TIMES.entries()) {
    const p = survival(time) / survival(TIMES[row - 1] ?? 0);
    const density = (alive, before) => (SEEN[row] === null ? 1 : normal(SEEN[row], signal(alive, time, before), 1));
    masses = masses.map((_, alive) =>
      masses.reduce((sum, mass, n) => sum + (n < alive ? 0 : mass * binomial(alive, n, p) * density(alive, n)), 0),
    );
  }
  return Math.log(masses.reduce((sum, mass) => sum + mass));
}

const cohort = (timer, { fields = "", more = "", signal = "count(A)" } = {}) => `
  object A { ${fields} }  init { create ${COHORT} of A }
  rule die { delete a: A  timer ${timer} }
  observe y ~ Normal(mean = ${signal}, sd = 1)  ${more}`;

const weibull = (t) => Math.exp(-((t / 4) ** 2));
const WEIBULL = "ContinuousHazard(Weibull(shape = 2, scale = 4))";

test.each([
  ["a drawn delay", cohort(WEIBULL), weibull],
  ["a drawn delay and a stream for each agent", cohort(WEIBULL, { more: "schedule { streams per_agent }" }), weibull],
  ["a drawn delay in steps", cohort(WEIBULL, { more: "schedule { update ordered }" }), weibull],
  ["a rate that grows with age", cohort("ContinuousHazard(elapsed / 8)"), weibull],
  [
    "a rate in steps",
    cohort("ContinuousHazard(0.25)", { more: "schedule { update synchronous }" }),
    (t) => Math.exp(-t / 4),
  ],
  [
    "a random world",
    cohort("ContinuousHazard(a.frailty / 4)", { fields: "frailty: int = draw(UniformInt(min = 0, max = 2))" }),
    (t) => (1 + Math.exp(-t / 4) + Math.exp(-t / 2)) / 3,
  ],
  [
    "a flow in each part",
    cohort("ContinuousHazard(a.wear)", {
      fields: "wear: real = 0",
      more: "flow age { keep a: A  change a.wear by 1 / 8 }",
    }),
    weibull,
  ],
])("the likelihood is unbiased with %s", (_, text, survival) =>
  expectUnbiased(text, { time: TIMES, y: SEEN }, cohortLoglik(survival)),
);

test("the likelihood is unbiased with a flow that both drives a rate and is observed", () => {
  const text = cohort("ContinuousHazard(0.4 * dose)", {
    more: "var dose = 1.0  flow clear { change dose by -dose / 5 }",
    signal: "count(A) + dose",
  });
  const dose = (t) => Math.exp(-t / 5);
  const exact = cohortLoglik(
    (t) => Math.exp(-2 * (1 - dose(t))),
    (alive, t) => alive + dose(t),
  );
  return expectUnbiased(text, { time: TIMES, y: SEEN }, exact);
});

test("a delta counts from the data's row before, even one whose cell is missing, whatever the sample", () => {
  const text = cohort(WEIBULL, { signal: "3 - delta(count(A)) + count(A) / 4", more: "schedule { sample 0.3 }" });
  const exact = cohortLoglik(weibull, (alive, _, before) => 3 + before - alive + alive / 4);
  return expectUnbiased(text, { time: TIMES, y: SEEN }, exact);
});

test("the likelihood is unbiased where parts are created, and a stop leaves the state as it is", () => {
  // Arrivals until time 2, each seen with probability 1/2: the counts seen in each span are Poisson.
  const text = `object A {}  rule come { create A  timer ContinuousHazard(20) }  at 2 { stop }
    observe y ~ Binomial(n = delta(count(A)), p = 0.5)`;
  const logPoisson = (k, mean) => k * Math.log(mean) - mean - Math.log(factorial(k));
  return expectUnbiased(text, { time: [0, 0.5, 2, 3], y: [0, 4, 17, 0] }, logPoisson(4, 5) + logPoisson(17, 15));
});

test("the boarding school's is that of the forward algorithm over all of its states", () =>
  expectUnbiased(libraryText("boarding-school"), "rules/boarding-school.csv", -60.451, { particles: 1000, runs: 30 }));

test.each([
  ["in a firing", "rule slip { set x = 1 % x  timer ContinuousHazard(0.1) }", Math.exp(-0.6)],
  ["in init", "init { if random() < 0.3 { set x = 1 % x } }", 0.7],
  ["in an invariant", "at 3 { if random() < 0.3 { set x = 1 } }  invariant x == 0", 0.7],
])("particles that fail %s leave the others' estimate unbiased", (_, fault, survival) => {
  const { declarations } = modelOf(cohort(WEIBULL, { more: `var x = 0  ${fault}` }));
  const observed = { times: TIMES, columns: [{ observable: 0, values: SEEN.map((seen) => seen ?? Number.NaN) }] };
  const runner = new TaskRunner({ declarations, data: new Map(), seed: 1, observed, params: [] });
  const results = runner.perform(sample(100, (stream) => ({ stream, values: [], particles: 20 })));
  const ratios = results.map(({ loglik }) => Math.exp(loglik - cohortLoglik(weibull)) / survival);
  expect(meanTest(ratios, 1)).toBeGreaterThan(SIGNIFICANCE);
  expect(Math.sqrt(variance(ratios) / ratios.length)).toBeLessThan(0.08);
  expect(mean(results.map(({ failedShare = 0 }) => failedShare))).toBeCloseTo(1 - survival, 1);
});
