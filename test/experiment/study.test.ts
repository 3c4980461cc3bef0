import { describe, expect, test } from "vitest";
import { check } from "../../src/frontend/check/check.ts";
import { parse } from "../../src/frontend/language/parse.ts";
import { ensemble, sweep } from "../../src/node.ts";
import { simulate } from "../../src/simulation/simulation.ts";
import { modelOf, rowsOf } from "../support/models.ts";
import { kolmogorovSmirnov, SIGNIFICANCE } from "../support/statistics.ts";

const DECAY = `param k = 1.0  object A { x: int = 0 }
rule decay { delete A  timer ContinuousHazard(k) }
init { create 50 of A  table(A, "a.csv") }
schedule { until 2 }`;
const files = { "a.csv": "x\n1\n" };
const data = new Map(Object.entries(files));

async function all(runs) {
  const found = [];
  for await (const run of runs) found.push(run);
  return found;
}

test("a sweep crosses listed settings with varied ones, and each run is the one made by itself", async () => {
  const options = { seed: 2, runs: 2, data, settings: [{ k: 0.5 }, {}], vary: { conflict: ["first"] } };
  const runs = await all(sweep(modelOf(DECAY), options));
  expect(runs.map(({ setting, run }) => `${setting.k} ${setting.conflict} ${run}`).join()).toBe(
    "0.5 first 1,0.5 first 2,1 first 1,1 first 2",
  );
  for (const { setting, seed, run, columns } of runs) {
    const rows = rowsOf(DECAY, { seed, run, sets: [`k=${setting.k}`], data: files });
    expect(columns).toEqual({ time: [0, 1, 2], A: rows.map(({ A }) => A) });
  }
});

test("an ensemble runs a model with a TypeScript function", async () => {
  const [observe] = parse("observe x = 0", "m");
  const { place } = observe;
  const value = { kind: "function", place, call: () => 7, args: [], type: { text: "int", place } };
  const runs = await all(ensemble(check([{ ...observe, value }]), { seed: 1, runs: 2, schedule: { until: 0 } }));
  expect(runs.map(({ columns }) => columns.x)).toEqual([[7], [7]]);
});

test.each([
  [{}, "seed must be"],
  [{ seed: 1, runs: 0.5 }, "runs must be"],
  [{ seed: 1, thread: 2 }, 'did you mean "threads"'],
  [{ seed: 1, vary: { k: ["fast"] } }, "setting 1: k=fast"],
])("%j is refused", async (options, said) => {
  await expect(all(sweep(modelOf(DECAY), { data, ...options }))).rejects.toThrow(said);
});

test("data given under another path is refused, not passed over for the disk", async () => {
  const model = modelOf('object P { id: string }  init { table(P, "people.csv") }  schedule { until 1 }');
  const runs = ensemble(model, { seed: 1, data: new Map([["peple.csv", "id\na\n"]]) });
  await expect(runs.next()).rejects.toThrow(/no file "people.csv"\s+it has peple.csv/);
});

describe("the settings of a hypercube or a list", () => {
  const model = modelOf(
    "param p = 0.5  var x = 0.0  init { set x = random() }  observe x = x + 0 * p  schedule { until 0 }",
  );
  const draws = async (options) =>
    (await all(sweep(model, { seed: 1, ...options }))).map(({ columns }) => columns.x[0]);

  test("draw independently, so that one run of each has the spread of the model", async () => {
    const sample = await draws({ lhs: 200, vary: { p: "0:1" } });
    expect(kolmogorovSmirnov(sample, (x) => x)).toBeGreaterThan(SIGNIFICANCE);
  });

  test("share their streams if they are paired, as a plain grid does", async () => {
    const settings = [{ p: 0.1 }, { p: 0.2 }];
    const [first, second] = await draws({ settings });
    expect(second).not.toBe(first);
    expect(await draws({ settings, paired: true })).toEqual([first, first]);
    expect(await draws({ vary: { p: [0.1, 0.2] } })).toEqual([first, first]);
  });
});

test("a model with a start has dates, in a sweep as in a simulation", async () => {
  const model = modelOf("at 2020-02-29 { create A }  object A  schedule { start 2020-02-28  until 2020-03-01 }");
  const columns = { time: [0, 1, 2], date: ["2020-02-28", "2020-02-29", "2020-03-01"], A: [0, 1, 1] };
  expect((await all(ensemble(model, { seed: 1 })))[0].columns).toEqual(columns);
  expect(simulate(model).run().columns()).toEqual(columns);
  expect(simulate(model, { events: true }).step()).toMatchObject({ time: 1, date: "2020-02-29T00:00:00" });
  expect(
    simulate(model, { schedule: { start: "2020-02-29", sample: 0.5 } })
      .run()
      .columns(),
  ).toEqual({
    time: [0, 0.5, 1],
    date: ["2020-02-29T00:00:00", "2020-02-29T12:00:00", "2020-03-01T00:00:00"],
    A: [1, 1, 1],
  });
});
