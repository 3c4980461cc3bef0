// What the scripts that import many SBML files share: a run with a time limit, and a tally of the outcomes.
import { runInNewContext } from "node:vm";
import { importText } from "../src/cli/commands/import.ts";
import { check } from "../src/frontend/check/check.ts";
import { parseOverrides } from "../src/frontend/language/overrides.ts";
import { parse } from "../src/frontend/language/parse.ts";
import { InputError, RunError } from "../src/model/errors.ts";
import { prepare } from "../src/simulation/prepare.ts";
import { Run } from "../src/simulation/run.ts";

/** The processor time at which the present attempt is given up. */
let deadline = Infinity;

class TooSlow extends Error {}

const cpuSeconds = () => process.cpuUsage().user / 1e6;

/** The names whose number is in one of the ranges, such as "7" or "10-20". With no range, all that have a number. */
export function chosen(names, ranges) {
  const bounds = (ranges.length > 0 ? ranges : ["0-Infinity"]).map((range) => range.split("-").map(Number));
  const number = (name) => Number(/\d+$/.exec(name)?.[0]);
  return names
    .filter((name) => bounds.some(([first, last = first]) => first <= number(name) && number(name) <= last))
    .sort();
}

/** Each row has its time, and a `value` for an SBML id, which is NaN if it is missing. */
export function rowsOf(text, name, options, schedule) {
  const model = check(parse(importText(text, name, options), name), parseOverrides(schedule));
  const columns = new Map(model.observables.map(({ name }, column) => [name, column]));
  return Array.from(new Run(prepare(model, new Map()), { seed: 1, run: 1 }).rows(), ({ time, values }) => {
    if (cpuSeconds() > deadline) throw new TooSlow();
    const kept = [...values];
    return { time, value: (id) => Number(kept[columns.get(id) ?? columns.get(`${id}_`)] ?? Number.NaN) };
  });
}

/** What `work` returns, or how it ended. Its processor time is looked at after each row, and the clock stops a long row. */
export function attempt(seconds, work) {
  deadline = cpuSeconds() + seconds;
  try {
    return runInNewContext("work()", { work }, { timeout: 6 * seconds * 1000 });
  } catch (error) {
    if (error instanceof InputError) return { outcome: "refused", detail: error.diagnostics[0].message };
    if (error instanceof RunError) return { outcome: "fails as it runs", detail: error.diagnostic.message };
    if (error instanceof TooSlow || error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return { outcome: "too slow" };
    return { outcome: "crashes", detail: error.stack };
  }
}

export class Tally {
  results = [];

  add(name, { outcome, detail }) {
    console.log([name, outcome, detail].filter(Boolean).join("  "));
    // Names and numbers are dropped, so that like reasons are counted together.
    const reason =
      outcome === "refused" &&
      detail.replace(/(?<!(function|package|has no) )"[^"]*"(?=\W|$)|(?<=\s)-?\d[\d.e+-]*/g, "_");
    this.results.push({ outcome, reason });
  }

  count(outcome) {
    return this.results.filter((result) => result.outcome === outcome).length;
  }

  print(heading) {
    const counted = (keys) => {
      const counts = new Map();
      for (const key of keys.filter(Boolean)) counts.set(key, (counts.get(key) ?? 0) + 1);
      return [...counts].sort((a, b) => b[1] - a[1]);
    };
    const { length } = this.results;
    console.log(`\n${heading}, of ${length}:`);
    for (const [outcome, n] of counted(this.results.map(({ outcome }) => outcome))) {
      console.log(`${String(n).padStart(6)}  ${outcome} (${((100 * n) / length).toFixed(1)}%)`);
    }
    console.log("\nRefused:");
    for (const [reason, n] of counted(this.results.map(({ reason }) => reason)))
      console.log(`${String(n).padStart(6)}  ${reason}`);
  }
}
