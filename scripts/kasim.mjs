// Holds `pushout import` and the engine to KaSim's results for eight public Kappa models, on one core.
// Usage: npx tsx scripts/kasim.mjs MODELS RESULTS [RUNS] [NAME...], where MODELS is a clone of KappaTools, and RESULTS has
// a NAME.csv for each model with the columns time, observable, mean, sd and runs, at three evenly spaced times.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { importText } from "../src/cli/commands/import.ts";
import { check } from "../src/frontend/check/check.ts";
import { parseOverrides } from "../src/frontend/language/overrides.ts";
import { parse } from "../src/frontend/language/parse.ts";
import { prepare } from "../src/simulation/prepare.ts";
import { Run } from "../src/simulation/run.ts";

const MODELS = {
  101: "examples/101.ka",
  "abc-pert": "examples/abc-pert.ka",
  "abc-by-tok": "examples/abc-by-tok.ka",
  sym: "man/kappa/sym.ka",
  modifiers: "tests/integration/kade/modifiers3/modifiers.ka",
  overlapping_unaries: "tests/integration/simulation/overlapping_unaries/overlapping_unaries.ka",
  sos: "examples/large/sos/sos.ka",
  toy_Wnt: "examples/toy_Wnt.ka",
};
const MOST_ERRORS = 4.5;

const [models, results, runs = "200", ...chosen] = process.argv.slice(2);
const n = Number(runs);
if (!results || !Number.isInteger(n) || n < 2 || !chosen.every((name) => name in MODELS)) {
  console.error("usage: npx tsx scripts/kasim.mjs MODELS RESULTS [RUNS] [NAME...]");
  process.exit(2);
}

function compare(name) {
  const csv = readFileSync(join(results, `${name}.csv`), "utf8");
  const truth = Papa.parse(csv, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
  const schedule = { until: String(truth.at(-1).time), sample: String(truth[0].time) };
  const text = importText(readFileSync(join(models, MODELS[name]), "utf8"), MODELS[name]);
  const prepared = prepare(check(parse(text, name), parseOverrides(schedule)), new Map());

  const before = process.cpuUsage();
  let events = 0;
  const samples = Array.from({ length: n }, (_, k) => {
    const run = new Run(prepared, { seed: 1, run: k + 1 });
    const rows = Array.from(run.rows(), ({ values }) => [...values]);
    events += run.stats().events;
    return rows.slice(1).flat();
  });
  const { user, system } = process.cpuUsage(before);
  if (samples[0].length !== truth.length)
    throw new Error(`${name} has ${samples[0].length} values, not ${truth.length}`);

  const errors = truth.map((point, k) => {
    const mean = samples.reduce((sum, values) => sum + values[k], 0) / n;
    const variance = samples.reduce((sum, values) => sum + (values[k] - mean) ** 2, 0) / (n - 1);
    const gap = Math.abs(mean - point.mean);
    return gap === 0 ? 0 : gap / Math.sqrt(variance / n + point.sd ** 2 / point.runs);
  });
  return { points: truth.length, worst: Math.max(...errors), events, seconds: (user + system) / 1e6 };
}

const whole = (x) => Math.round(x).toLocaleString("en");

for (const name of chosen.length > 0 ? chosen : Object.keys(MODELS)) {
  const { points, worst, events, seconds } = compare(name);
  const good = worst <= MOST_ERRORS;
  if (!good) process.exitCode = 1;
  const accuracy = `${points} means, the worst off by ${worst.toFixed(2)} standard errors`;
  const speed = `${whole(events / n)} events a run, ${whole(events / seconds)} a second of CPU time`;
  console.log(`${name}  ${good ? "pass" : "FAIL"}  ${accuracy}; ${speed}`);
}
