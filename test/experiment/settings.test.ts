import { describe, expect, test } from "vitest";
import { cross, settingOf } from "../../src/experiment/sweep/grid.ts";
import { plan } from "../../src/experiment/sweep/plan.ts";
import { readSettings } from "../../src/experiment/sweep/settings-file.ts";
import { summarise } from "../../src/experiment/sweep/summary.ts";
import { sweepGrid } from "../../src/experiment/sweep/vary.ts";
import { decode, encode, restored } from "../../src/experiment/workers/wire.ts";
import { Source } from "../../src/formats/data.ts";
import { modelOf } from "../support/models.ts";

const model = modelOf(`param beta = 0.3  param n = 10  param step = 1.0  param masks = false  param name = "a"
  param tick = DiscreteHazard(1)  object A  schedule { until 1 }`);

const values = (text) => sweepGrid(model, [["beta", text]], { seed: 1 }).rows.flat();

describe("--vary", () => {
  test.each([
    ["0.1:0.5:0.1", "0.1|0.2|0.3|0.4|0.5"],
    ["0:1:0.3", "0|0.3|0.6|0.9"],
    ["0.3:-.3:-0.3", "0.3|0|-0.3"],
    ["1e-3:3e-3:1e-3", "0.001|0.002|0.003"],
    ["1e3:2e3:500", "1000|1500|2000"],
    ["0, 2:4, 1/3", "0|2|3|4|1/3"],
    [
      "DiscreteHazard(1),ContinuousHazard(Weibull(shape = 2, scale = 5))",
      "DiscreteHazard(1)|ContinuousHazard(Weibull(shape = 2, scale = 5))",
    ],
    ['"a,b","1:2",c:d', "a,b|1:2|c:d"],
  ])("%s", (text, expected) => expect(values(text).join("|")).toBe(expected));

  test("a long range does not drift", () => {
    expect(values("0:100:0.01").map(Number)).toEqual(Array.from({ length: 10001 }, (_, k) => k / 100));
  });

  test.each([
    ["0.1:0.5", "needs a step"],
    ["0.1:0.1:0.5", "first:last:step"],
    ["5:1", "no step"],
    ["0:1:0", "no step"],
    ["1,,2", "missing"],
    ["", "no values"],
    ["f(1,2", "brackets"],
    ['"a', "quote"],
    ["0:1:1e-99", "at most"],
  ])("%s is refused", (text, said) => expect(() => values(text)).toThrow(said));

  test("names params and schedule entries, the last varying fastest", () => {
    const vary = { step: "1,2", "schedule.step": "3,4", "rule-order": "reversed", phase: '"a, b; c"' };
    const grid = sweepGrid(model, Object.entries(vary), { seed: 1 });
    expect(settingOf(grid, 1)).toEqual({ set: ["step=1"], step: "4", rule_order: "reversed", phase: ["a, b", "c"] });
    expect(() => sweepGrid(model, [["bta", "1"]], { seed: 1 })).toThrow('did you mean "beta"');
    expect(() => cross([grid, grid])).toThrow("twice");
  });
});

describe("a Latin hypercube", () => {
  const model = modelOf(`param beta = 0.5  param R0 = 2  param n = 5  param k: int = 1  param masks = false
    param day = 2020-03-05  let size = 2 * n  object A  init { create size of A }
    observe x = beta + R0 + k + day  schedule { start 2020-03-01  until 1 }`);
  const sampled = (vary, options = {}) => sweepGrid(model, Object.entries(vary), { seed: 7, lhs: 50, ...options });
  const inOrder = (numbers) => numbers.toSorted((a, b) => a - b);

  test("has one value in each part of each interval, matched up by the seed", () => {
    const vary = { beta: "2:4", n: "1:50" };
    const cube = sampled(vary);
    const parts = [cube.rows.map(([beta]) => Math.floor((beta - 2) * 25)), cube.rows.map(([, n]) => n - 1)];
    for (const part of parts) expect(inOrder(part)).toEqual([...Array(50).keys()]);
    expect(parts[0]).not.toEqual(parts[1]);
    expect(sampled(vary)).toEqual(cube);
    expect(sampled(vary, { seed: 8 }).rows).not.toEqual(cube.rows);
  });

  test("samples reals unless the param is declared or needed as an int", () => {
    const distinct = (name, text) => [...new Set(sampled({ [name]: text }).rows.flat())].sort();
    expect(distinct("R0", "1:3")).toHaveLength(50);
    for (const text of ["1:3", "1.0:3.0", "0.5:3.5"])
      for (const name of ["n", "k"]) expect(distinct(name, text)).toEqual(["1", "2", "3"]);
    expect(distinct("n", "1:2")).toEqual(["1", "2"]);
    expect(distinct("day", "2020-02-28:2020-03-01")).toEqual(["2020-02-28", "2020-02-29", "2020-03-01"]);
    expect(() => distinct("k", "0.2:0.8")).toThrow("holds no whole number");
  });

  test("gives each of its rows a seed, which the lists crossed with it share", () => {
    const vary = { masks: "true,false", beta: "2:4" };
    expect(sampled(vary, { lhs: 2 }).seeds).toEqual([7, 7, 1_000_000_007, 1_000_000_007]);
    expect(sampled(vary, { paired: true }).seeds).toBeUndefined();
    expect(sampled({ masks: "true,false" }, { lhs: undefined }).seeds).toBeUndefined();
    expect(sampled(vary, { seed: 2 ** 53 - 1 }).seeds.every(Number.isSafeInteger)).toBe(true);
  });
});

test("--vary takes dates, and ranges of them in days", () => {
  expect(values("2020-02-22:2020-03-08:7,2020-04-01")).toEqual([
    "2020-02-22",
    "2020-02-29",
    "2020-03-07",
    "2020-04-01",
  ]);
  expect(values("2020-12-31:2021-01-01")).toEqual(["2020-12-31", "2021-01-01"]);
  expect(() => values("2020-03-08:2020-03-01")).toThrow("no range");
});

describe("a file of settings", () => {
  const read = (text) => readSettings(new Source("s.csv", text), model);

  test.each([
    "scenario,beta,masks,update\nlow,0.25,true,uniform\nown,,false,random\n",
    "\ufeffOur scenarios\r\n\r\nscenario;Beta;MASKS;Update\r\nlow;0,25;yes;uniform\r\n;;;\r\nown;NA;no;random\r\n",
    '"","scenario","beta","masks","update"\n"1","low",0.25,TRUE,"uniform"\n"2","own",NA,FALSE,"random"',
  ])("%j", (text) => {
    const { design, sheet } = plan(model, read(text), { seed: 1, runs: 1 });
    expect(design.settings).toEqual([
      { set: ["beta=0.25", "masks=true"], update: "uniform" },
      { set: ["masks=false"], update: "random" },
    ]);
    expect(sheet.labels.join("|")).toBe("low,0.25,true,uniform|own,0.3,false,random");
  });

  test("may end with its totals, which are no setting, or with a setting called total", () => {
    const names = (last) => read(`lockdown;beta;n\nnone;0,3;\npartial;0,2;5\n${last}`).rows.map(([name]) => name);
    expect(names("Total;0,5;5")).toEqual(["none", "partial"]);
    expect(names("total;0,1;")).toEqual(["none", "partial", "total"]);
  });

  test("may have an infinite value", () => expect(read("beta\n-Inf").rows).toEqual([["-1/0"]]));

  test.each([
    ["n,betta\n1,2", /s.csv:1:3: .*\n.*"beta"/],
    ["n,beta\n1,high", /s.csv:2:3: "high"/],
    ["1,2\n3,4", /no header/],
    ["n,beta\n", /no settings/],
  ])("%j is refused", (text, said) => expect(() => read(text)).toThrow(said));
});

describe("a summary", () => {
  test("has the statistics of the textbook", () => {
    const runs = [9, 2, 4, 4, undefined, 5, 5, 7, 4].map((x) => ({ times: [0], columns: [["word"], [x]] }));
    const [row, ...others] = summarise(runs);
    expect([row.observable, row.runs, others]).toEqual([1, 8, []]);
    expect(row.statistics).toEqual(
      [5, Math.sqrt(32 / 7), 2, 2.7, 4, 4.5, 5.5, 8.3, 9].map((x) => expect.closeTo(x, 12)),
    );
  });

  test("keeps a stopped run at its last state", () => {
    const runs = [
      { times: [0, 0.5], columns: [[4, 0]] },
      { times: [0, 1, 2], columns: [[4, 6, 8]] },
    ];
    const rows = [...summarise(runs)].map(({ time, stopped, statistics: [mean] }) => `${time} ${stopped} ${mean}`);
    expect(rows).toEqual(["0 0 4", "1 1 3", "2 1 4"]);
  });
});

test("every value survives a disk or a queue", () => {
  const result = { columns: [[Infinity, -Infinity, -0, 0.1 + 0.2, undefined, true, "Infinity", '"$number"\n\u2028']] };
  expect(encode(result)).not.toMatch(/[\n\u2028]/);
  expect(restored(decode(encode(result)))).toEqual(result);
});
