// Holds `pushout import --as flows` and the engine to the time courses of the SBML Test Suite, on one core.
// Usage: npx tsx scripts/sbml-suite.mjs FOLDER [CASE | FIRST-LAST]..., where FOLDER is cases/semantic of the suite.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, chosen, rowsOf, Tally } from "./sbml-runs.mjs";

const [folder, ...ranges] = process.argv.slice(2);
if (!folder) {
  console.error("usage: npx tsx scripts/sbml-suite.mjs FOLDER [CASE | FIRST-LAST]...");
  process.exit(2);
}

/** A case in the newest level and version that it has, unless it is no time course. */
function load(name) {
  const read = (suffix) => readFileSync(join(folder, name, `${name}-${suffix}`), "utf8");
  if (!/^testType:\s*TimeCourse/m.test(read("model.m"))) return undefined;
  const file = readdirSync(join(folder, name))
    .filter((one) => /-sbml-l\dv\d\.xml$/.test(one))
    .sort()
    .at(-1);
  const settings = read("settings.txt");
  const setting = (key) => new RegExp(`^${key}:(.*)`, "m").exec(settings)[1].trim();
  const cells = (line) => line.split(",").map((cell) => cell.trim());
  const [header, ...truth] = read("results.csv")
    .trim()
    .split(/\r?\n|\r/)
    .map(cells);
  const text = readFileSync(join(folder, name, file), "utf8");
  const compartmentOf = (id) => {
    const [species = ""] = new RegExp(`<species\\s[^>]*\\bid="${id}"[^>]*>`).exec(text) ?? [];
    return /\scompartment="(\w+)"/.exec(species)?.[1];
  };
  const concentrations = cells(setting("concentration"));
  return {
    file,
    text,
    truth: truth.map((row) => row.slice(1).map((cell) => Number(cell.replace(/inf(inity)?/i, "Infinity")))),
    columns: header.slice(1).map((id) => ({ id, per: concentrations.includes(id) ? compartmentOf(id) : undefined })),
    schedule: { until: setting("duration"), sample: `${setting("duration")} / ${setting("steps")}` },
    absolute: Number(setting("absolute")),
    relative: Number(setting("relative")),
  };
}

/** The first point outside the case's tolerances. */
function disagreement({ file, text, truth, columns, schedule, absolute, relative }) {
  const observe = columns.flatMap(({ id, per }) => (per ? [id, per] : [id]));
  const rows = rowsOf(text, file, { as: "flows", observe }, schedule);
  if (rows.length !== truth.length) return `${rows.length} rows for ${truth.length}`;
  for (const [r, { time, value }] of rows.entries()) {
    for (const [c, { id, per }] of columns.entries()) {
      const [found, right] = [value(id) / (per ? value(per) : 1), truth[r][c]];
      const close = Number.isFinite(right) && Math.abs(found - right) <= absolute + relative * Math.abs(right);
      if (!close && !Object.is(found, right)) return `${id} is ${found} at time ${time}, not ${right}`;
    }
  }
  return undefined;
}

const SECONDS = 30;
const tally = new Tally();
for (const name of chosen(readdirSync(folder), ranges)) {
  const loaded = load(name);
  if (!loaded) continue;
  tally.add(
    name,
    attempt(SECONDS, () => {
      const detail = disagreement(loaded);
      return { outcome: detail ? "disagrees" : "agrees", detail };
    }),
  );
}
tally.print("Time courses");
process.exitCode = tally.count("agrees") > 0 && tally.count("disagrees") === 0 ? 0 : 1;
