import { check } from "../../src/frontend/check/check.ts";
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";

/** The checked model of a text. `sets` are as `--set` takes them: ["n=10"]. */
export function modelOf(text, sets = []) {
  return check(parse(text, "m.rules"), parseOverrides({ set: sets }));
}

/** The rows of one run, each an object with `time` and the observables. `data` maps paths to their text. */
export function rowsOf(text, { seed = 1, run = 1, sets = [], data = {} } = {}) {
  return runnerOf(text, { sets, data })({ seed, run });
}

/** The last row of a model that has no schedule, run up to `until`. */
export const rowAt = (text, until) => rowsOf(`${text}  schedule { until ${until}  sample ${until} }`).at(-1);

/** Compiles once, and gives the function that makes the rows of a run. */
export function runnerOf(text, { sets = [], data = {} } = {}) {
  const model = modelOf(text, sets);
  const prepared = prepare(model, new Map(Object.entries(data)));
  return ({ seed = 1, run = 1 } = {}) =>
    Array.from(new Run(prepared, { seed, run }).rows(), ({ time, values }) =>
      Object.fromEntries([["time", time], ...model.observables.map(({ name }, column) => [name, values[column]])]),
    );
}
