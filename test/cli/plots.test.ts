import { expect, test } from "vitest";
import { Plots } from "../../src/cli/figures/plots.ts";

/** Run k of setting s has y = 10 s + k at time 2. */
function plotted(factors, rows, { runs = 3, shown = undefined, kind = undefined, failing = 0 } = {}) {
  const grid = { factors: Object.entries(factors).map(([name, kind]) => ({ name, kind })), rows };
  const plots = new Plots({ grid, labels: rows, shapes: [["z", "y"]], shapeOf: rows.map(() => 0) }, runs, shown, kind);
  for (const setting of rows.keys()) {
    for (let run = 1; run <= runs; run++) {
      const failure = run === failing ? { message: "failed" } : undefined;
      plots.add({
        setting,
        times: [0, 2],
        columns: [
          [0, 0],
          [0, 10 * setting + run],
        ],
        failure,
      });
    }
  }
  return { kind: plots.kind, specs: plots.specs({ title: "title" }) };
}

test.each([
  ["time", {}, [[]]],
  ["outcome", { beta: "param" }, [["1"], ["2"]]],
  ["time", { policy: "param" }, [["Open"], ["Shut"]]],
  ["regimes", { step: "schedule" }, [["1"], ["0.5"]]],
  [
    "regimes",
    { update: "schedule", beta: "param" },
    [
      ["events", "1"],
      ["random", "1"],
    ],
  ],
  [
    "time",
    { name: "label", beta: "param" },
    [
      ["low", "1"],
      ["high", "2"],
    ],
  ],
])("%s suits %j", (kind, factors, rows) => {
  expect(plotted(factors, rows).kind).toBe(kind);
});

test("an outcome is the mean and quantiles at the last time, of the runs that did not fail", () => {
  const rows = ["events", "random"].flatMap((update) => ["1", "2"].map((beta) => [update, beta]));
  const { specs } = plotted({ update: "schedule", beta: "param" }, rows, { shown: ["y"], failing: 3 });
  expect(specs[0].concat).toHaveLength(1);
  expect(specs[0].concat[0].data.values).toMatchObject(
    rows.map(([series, x], s) => ({ series, x: Number(x), value: 10 * s + 1.5, low: expect.closeTo(10 * s + 1.05) })),
  );
});

test("a hypercube is coloured by what is crossed with it, and named in few digits", () => {
  const cube = [1, 2, 3].map((k) => [`${k / 7}`, `${k / 9}`]);
  const rows = cube.flatMap((point) => ["0.10000001", "0.10000002"].map((gamma) => [...point, gamma]));
  const [outcome, overTime] = plotted({ beta: "param", kappa: "param", gamma: "param" }, rows, { shown: ["y"] }).specs;
  expect(outcome.concat[0].data.values).toMatchObject(rows.map(([x, , gamma]) => ({ x: +x, series: gamma })));
  expect(JSON.stringify(overTime)).toContain('"beta = 0.1429, kappa = 0.1111, gamma = 0.10000002"');
});

test.each([1, 3])("a plot of %i runs of too many settings says how many there were", (runs) => {
  const rows = Array.from({ length: 30 }, (_, k) => [`${k}`]);
  expect(plotted({ beta: "param" }, rows, { kind: "time", runs }).specs[0].title.subtitle).toContain(
    "24 of 30 settings",
  );
});

test("a run that has stopped counts with its values after the stop", () => {
  const sheet = { grid: { factors: [], rows: [[]] }, labels: [[]], shapes: [["ill", "new"]], shapeOf: [0] };
  const plots = new Plots(sheet, 2, ["new"]);
  plots.add({
    setting: 0,
    times: [0, 1],
    columns: [
      [1, 7],
      [0, 6],
    ],
    afterStop: [7, 0],
  });
  plots.add({
    setting: 0,
    times: [0, 1, 2],
    columns: [
      [1, 3, 5],
      [0, 2, 2],
    ],
  });
  expect(plots.specs({})[0].concat[0].data.values.map(({ value }) => value)).toEqual([0, 4, 1]);
});

test("nothing is drawn of runs that all failed, and what cannot be drawn is refused", () => {
  expect(plotted({ beta: "param" }, [["1"], ["2"]], { runs: 1, failing: 1 }).specs).toEqual([]);
  expect(() => plotted({}, [[]], { shown: ["x"] })).toThrow('there is no "x"');
  expect(() => plotted({}, [[]], { kind: "outcome" })).toThrow("needs something that varies");
});
