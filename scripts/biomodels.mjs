// Counts how many BioModels import, and how many of those run as flows to time 10, on one core.
// Usage: npx tsx scripts/biomodels.mjs FOLDER [NUMBER | FIRST-LAST]..., where FOLDER has a folder for each model.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { importText } from "../src/cli/commands/import.ts";
import { readText } from "../src/loader/data.ts";
import { attempt, chosen, rowsOf, Tally } from "./sbml-runs.mjs";

const [folder, ...ranges] = process.argv.slice(2);
if (!folder) {
  console.error("usage: npx tsx scripts/biomodels.mjs FOLDER [NUMBER | FIRST-LAST]...");
  process.exit(2);
}

const SECONDS = 5;
const [plain, asFlows] = [new Tally(), new Tally()];
for (const name of chosen(readdirSync(folder), ranges)) {
  const [file] = readdirSync(join(folder, name));
  const text = () => readText({ path: join(folder, name, file) });
  const fires = () => importText(text(), file).includes("timer ContinuousHazard");
  const imports = () => ({ outcome: `imports as ${fires() ? "rules" : "flows"}` });
  const runs = () => ({
    outcome: "runs",
    detail: `${rowsOf(text(), file, { as: "flows" }, { until: "10", sample: "0.1" }).length} rows`,
  });
  plain.add(name, attempt(SECONDS, imports));
  asFlows.add(`${name} --as flows`, attempt(SECONDS, runs));
}
plain.print("With no flag");
asFlows.print("With --as flows");
