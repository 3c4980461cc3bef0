// Small Kappa models, imported and run.
import { importText } from "../../../src/cli/commands/import.ts";
import { check } from "../../../src/frontend/check/check.ts";
import { parseOverrides } from "../../../src/frontend/language/overrides.ts";
import { parse } from "../../../src/frontend/language/parse.ts";
import { enabled } from "../../../src/reference/rules.ts";
import { prepare } from "../../../src/simulation/prepare.ts";
import { Run } from "../../../src/simulation/run.ts";

export const imported = (kappa) => importText(kappa, "m.ka");

/** Compiles once, and gives the function that starts a run. */
export function starterOf(kappa, { until = 1, sample = 1, set = [] } = {}) {
  const overrides = parseOverrides({ until: String(until), sample: String(sample), set });
  const prepared = prepare(check(parse(imported(kappa), "m.rules"), overrides), new Map());
  return (run = 1) => new Run(prepared, { seed: 1, run });
}

/** The observables at each sample. */
export const valuesOf = (run) => Array.from(run.rows(), ({ values }) => [...values]);

export const series = (kappa, options) => valuesOf(starterOf(kappa, options)());

export const last = (kappa, options) => series(kappa, options).at(-1);

/** The last value of the first observable in each of many runs. */
export function outcomes(kappa, options, runs = 400) {
  const start = starterOf(kappa, options);
  return Array.from({ length: runs }, (_, k) => valuesOf(start(k + 1)).at(-1)[0]);
}

/** The number of matches of each rule at time 0. */
export function matchesOf(run) {
  run.advance(0);
  const scope = { state: run.state(), time: 0 };
  return Object.fromEntries(run.prepared.model.rules.map((rule) => [rule.name, enabled(rule, scope).length]));
}
