// Simulation-based calibration of `fit` (Talts et al., 2018). Params are drawn from their priors and data from the model.
// If the fit is right, the rank of each true value among the posterior's draws is uniform.
//
//   node scripts/bundle.mjs && node scripts/calibration.mjs [DATASETS]
import jStat from "jstat";
import { parseModel, simulate } from "../dist/index.js";
import { fit } from "../dist/node.js";

const DATASETS = Number(process.argv[2] ?? 200);
/** With 19 draws there are 20 ranks, in 5 bins. */
const [DRAWS, BINS] = [19, 5];

const model = parseModel(`
  param beta = 1.0 ~ Uniform(min = 0.3, max = 2.5)
  param days = 2.0 ~ LogNormal(mu = 0.7, sigma = 0.3)
  enum Health { S, I, R }
  object Person { state: Health = S }
  rule infect { keep s: Person(state = S), Person(state = I)  set s.state = I  timer ContinuousHazard(beta / 20) }
  rule recover { keep p: Person(state = I)  set p.state = R  timer ContinuousHazard(Weibull(shape = 2, scale = days)) }
  init { create 3 of Person(state = I), 17 of Person }
  observe ill ~ Poisson(mean = 0.2 + count(Person(state = I)))
  schedule { until 4.5  sample 1.5 }`);

const priors = parseModel(`
  var beta = 0.0  var days = 0.0
  init { set beta = draw(Uniform(min = 0.3, max = 2.5)), days = draw(LogNormal(mu = 0.7, sigma = 0.3)) }`);

const counts = { beta: Array(BINS).fill(0), days: Array(BINS).fill(0) };
let unconverged = 0;
for (let seed = 1; seed <= DATASETS; seed++) {
  const params = simulate(priors, { seed: 1e6 + seed }).snapshot().vars;
  const { time, ill } = simulate(model, { seed, params }).run().columns();
  const observed = { time: time.slice(1), ill: ill.slice(1) };
  const { draws, converged } = await fit(model, { observed, seed, draws: DRAWS, threads: 1 });
  if (!converged) unconverged++;
  for (const [name, bins] of Object.entries(counts)) {
    const rank = draws.filter((draw) => draw[name] < params[name]).length;
    bins[Math.floor((rank * BINS) / (DRAWS + 1))]++;
  }
  if (seed % 10 === 0) console.error(`${seed} of ${DATASETS}: ${JSON.stringify(counts)}`);
}

console.log(`${DATASETS} data sets, of which ${unconverged} did not converge`);
for (const [name, bins] of Object.entries(counts)) {
  const expected = DATASETS / BINS;
  const statistic = bins.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
  const p = 1 - jStat.chisquare.cdf(statistic, BINS - 1);
  console.log(`${name}: ranks by fifths ${bins.join(" ")}, chi-square p = ${p.toFixed(3)}`);
  if (p < 0.001) process.exitCode = 1;
}
