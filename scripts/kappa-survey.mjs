// Imports every Kappa file under a folder, runs the first events of each, and prints what became of it.
// Usage: npx tsx scripts/kappa-survey.mjs FOLDER
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { importText } from "../src/cli/commands/import.ts";
import { check } from "../src/frontend/check/check.ts";
import { parse } from "../src/frontend/language/parse.ts";
import { prepare } from "../src/simulation/prepare.ts";
import { Run } from "../src/simulation/run.ts";

const EVENTS = 1000;

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("usage: npx tsx scripts/kappa-survey.mjs FOLDER");
  process.exit(2);
}

function outcome(file) {
  let stage = "refused";
  try {
    const text = importText(readFileSync(join(folder, file), "utf8"), file);
    stage = "fails";
    const model = check(parse(text, "imported.rules"));
    const run = new Run(prepare(model, new Map()), { seed: 1 });
    while (run.stats().events < EVENTS && run.work(model.schedule.until, 100));
    run.observe();
    return ["runs", `${run.stats().events} events`];
  } catch ({ message }) {
    return [message.includes("Kappa 3") ? "Kappa 3" : stage, message.split("\n")[0]];
  }
}

const totals = {};
const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ka"));
for (const file of files.sort()) {
  const [result, detail] = outcome(file);
  totals[result] = (totals[result] ?? 0) + 1;
  console.log([result, file, detail].join("\t"));
}
console.log(totals);
