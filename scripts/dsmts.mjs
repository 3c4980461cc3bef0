// Holds `pushout import` and the engine to the Discrete Stochastic Model Test Suite, on one core.
// Usage: npx tsx scripts/dsmts.mjs FOLDER [RUNS], where FOLDER holds cases/stochastic of the SBML test suite.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { importText } from "../src/cli/commands/import.ts";
import { check } from "../src/frontend/check/check.ts";
import { parseOverrides } from "../src/frontend/language/overrides.ts";
import { parse } from "../src/frontend/language/parse.ts";
import { prepare } from "../src/simulation/prepare.ts";
import { Run } from "../src/simulation/run.ts";

const [folder, runs = "10000"] = process.argv.slice(2);
const n = Number(runs);
if (!folder || !Number.isInteger(n) || n < 2) {
  console.error("usage: npx tsx scripts/dsmts.mjs FOLDER [RUNS]");
  process.exit(2);
}

function load(name) {
  const read = (suffix) => readFileSync(join(folder, name, `${name}-${suffix}`), "utf8");
  const setting = (key) => new RegExp(`^${key}:(.*)`, "m").exec(read("settings.txt"))[1].trim();
  const schedule = { until: setting("duration"), sample: `${setting("duration")} / ${setting("steps")}` };
  const model = check(parse(importText(read("sbml-l3v1.xml"), name), name), parseOverrides(schedule));
  const [header, ...truth] = read("results.csv")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  const points = setting("variables")
    .split(/\s*,\s*/)
    .flatMap((species) => {
      const column = model.observables.findIndex(({ name }) => name === species);
      const [mean, sd] = ["mean", "sd"].map((kind) => header.indexOf(`${species}-${kind}`));
      return truth.map((cells, row) => ({ row, column, mean: Number(cells[mean]), sd: Number(cells[sd]) }));
    });
  return { prepared: prepare(model, new Map()), points };
}

/** For each point, the first, second and fourth moments of the runs about the true mean. */
function moments({ prepared, points }, seed) {
  const sums = points.map(() => [0, 0, 0]);
  for (let run = 1; run <= n; run++) {
    const rows = Array.from(new Run(prepared, { seed, run }).rows(), ({ values }) => [...values]);
    for (const [k, { row, column, mean }] of points.entries()) {
      const error = rows[row][column] - mean;
      sums[k][0] += error / n;
      sums[k][1] += error ** 2 / n;
      sums[k][2] += error ** 4 / n;
    }
  }
  return sums;
}

/** The points outside the suite's ranges. Y assumes normal counts, so `skewed` are those that its true spread explains. */
function test(loaded, seed) {
  const found = { means: [], sds: [], skewed: [] };
  for (const [k, [first, second, fourth]] of moments(loaded, seed).entries()) {
    const { sd } = loaded.points[k];
    if (sd === 0 ? second !== 0 : !(Math.abs((Math.sqrt(n) * first) / sd) < 3)) found.means.push(k);
    const y = Math.abs(Math.sqrt(n / 2) * (second / sd ** 2 - 1));
    const spread = Math.sqrt((fourth / second ** 2 - 1) / 2);
    if (sd > 0 && !(y < 5)) found[y < 5 * spread ? "skewed" : "sds"].push(k);
  }
  return { ...found, failures: [...found.means, ...found.sds] };
}

const show = ({ means, sds, skewed }) => `Z ${means.length}, Y ${sds.length} (+${skewed.length} from heavy tails)`;

const cases = readdirSync(folder).filter((name) => /^\d+$/.test(name));
let passed = 0;
for (const name of cases.sort()) {
  const started = performance.now();
  const loaded = load(name);
  // Cases that differ only in spelling would otherwise repeat each other's luck.
  const first = test(loaded, Number(name));
  // The suite's advice: one failure is chance, and more call for a repeat to see whether they recur.
  const again = first.failures.length > 1 ? test(loaded, Number(name) + 100_000) : undefined;
  const good = !again || (again.failures.length <= 1 && !again.failures.some((k) => first.failures.includes(k)));
  if (good) passed++;
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const counts = `${loaded.points.length} points: ${show(first)}${again ? `; repeated: ${show(again)}` : ""}`;
  console.log(`${name}  ${good ? "pass" : "FAIL"}  ${counts}  ${seconds} s`);
}
console.log(`${passed} of ${cases.length} cases pass at ${n} runs`);
process.exitCode = passed > 0 && passed === cases.length ? 0 : 1;
