// `probe MODEL FACTOR time|work`: the cost of an event once a model has settled, with its `n` multiplied by FACTOR.
// The model settles until its `until`, and is then measured over whole periods of that length.
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { loadModel } from "../../src/loader/model.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";

/** Enough to compile the hot code, and then enough to measure it. */
const EVENTS = { time: 300_000, work: 30_000 };
/** A model that falls off a cliff is cut short after this many seconds of either stage. */
const PATIENCE = 1.5;
const FOREVER = 1e9;

const [path, factor, measure] = process.argv.slice(2);
const n = loadModel(path).params.find(({ name }) => name === "n").value * Number(factor);
const model = loadModel(path, parseOverrides({ set: [`n=${n}`] }));
const prepared = prepare(model, new Map(), { profile: measure === "work" });
const run = new Run(prepared, { seed: 1 });
const now = () => performance.now() / 1000;

/** False if the deadline came first. */
function reach(end, deadline) {
  let budget = 1;
  while (run.time < end) {
    const time = run.nextSample(FOREVER);
    for (let more = true; more; ) {
      const start = now();
      if (start > deadline) return false;
      more = run.work(time, budget);
      if (more && now() - start < 0.01) budget *= 2;
    }
    run.sample();
  }
  return true;
}

function stage() {
  const [deadline, wanted] = [now() + PATIENCE, run.stats().events + EVENTS[measure]];
  const { until } = model.schedule;
  while (reach((Math.floor(run.time / until) + 1) * until, deadline) && run.stats().events < wanted);
}

function totals() {
  const { events, rules } = run.stats();
  const changes = model.observables.findIndex(({ name }) => name === "changes");
  return {
    events,
    nulls: rules.reduce((sum, { nulls }) => sum + nulls, 0),
    changes: changes < 0 ? events : run.observe()[changes],
    looks: measure === "work" ? run.profile().looks : 0,
    runSeconds: now(),
  };
}

stage();
const before = totals();
stage();
const spent = Object.entries(totals()).map(([name, total]) => [name, total - before[name]]);
console.log(JSON.stringify({ n, warned: prepared.warnings.length > 0, ...Object.fromEntries(spent) }));
