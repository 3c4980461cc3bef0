import { describe, expect, test } from "vitest";
import { baselinesOf, differences } from "../../src/experiment/sweep/baseline.ts";
import { readDraws, readSettings } from "../../src/experiment/sweep/settings-file.ts";
import { sweepGrid } from "../../src/experiment/sweep/vary.ts";
import { Source } from "../../src/formats/data.ts";
import { sweep } from "../../src/node.ts";
import { Random } from "../../src/random/random.ts";
import { modelOf } from "../support/models.ts";
import { sample } from "../support/statistics.ts";

const model = modelOf(`param k = 1.0  param cut = 0.0  object A
rule decay { delete A  timer ContinuousHazard(k * (1 - cut)) }
init { create 20 of A }
schedule { until 1 }`);

function sheetOf(vary, listed) {
  const grid = sweepGrid(model, Object.entries(vary), { seed: 1, listed });
  return { grid, labels: grid.rows };
}

describe("the baseline of each setting", () => {
  const crossed = sheetOf({ cut: "0.5,0", k: "1,2" });
  test.each([
    [true, [0, 0, 0, 0]],
    ["cut=0.0", [2, 3, 2, 3]],
    ["0", [2, 3, 2, 3]],
    ["k=2, cut=0", [3, 3, 3, 3]],
  ])("under %s", (written, expected) => expect(baselinesOf(crossed, written)).toEqual(expected));

  test("is a row of a file, whatever else that row sets", () => {
    const listed = readSettings(new Source("s", "plan,cut\nhalf,0.5\nnone,0\n"), model);
    expect(baselinesOf(sheetOf({ k: "1,2" }, listed), "none")).toEqual([2, 3, 2, 3]);
  });

  test.each([
    [{ cut: "0,1" }, "cut=2", "is no setting"],
    [{ cut: "0,1", k: "0,1" }, "0", "more than one column"],
    [{ cut: "0,0,1" }, "cut=0", "twice"],
    [{ cut: "0" }, true, "needs scenarios"],
    [{ sample: "1,0.5" }, true, "other times"],
  ])("is refused for %j and %s", (vary, written, message) =>
    expect(() => baselinesOf(sheetOf(vary), written)).toThrow(message),
  );
});

const armOf = (runs) => ({ observables: ["A"], runs });

test("a stopped run keeps its state, and a pair with a failed run is left out", () => {
  const whole = { times: [0, 1, 2], columns: [[9, 7, 4]] };
  const stopped = { times: [0, 0.3], columns: [[9, 1]], afterStop: [0] };
  const rows = [...differences(armOf([stopped, whole]), armOf([whole, undefined]), 1)];
  expect(rows.map(({ time, statistics }) => [time, ...statistics.slice(0, 4)])).toEqual([
    [0, 1, 9, 9, 0],
    [1, 1, 7, 1, -6],
    [2, 1, 4, 0, -4],
  ]);
});

describe("the interval covers the true difference at least 95 times in 100", () => {
  const STUDIES = 400;
  // Three standard errors of the share.
  const expectCoverage = (intervals, truth) =>
    expect(intervals.filter(([low, high]) => low <= truth && truth <= high).length / STUDIES).toBeGreaterThan(
      0.95 - 3 * Math.sqrt((0.95 * 0.05) / STUDIES),
    );

  /** Each pair is the last value of a run of the scenario and of one of the baseline. */
  function intervalOf(pairs, first) {
    const arms = [0, 1].map((k) => armOf(pairs.map((pair) => ({ times: [0, 1], columns: [[first, pair[k]]] }))));
    return [...differences(...arms, 1)][1].statistics.slice(4, 6);
  }

  const epidemics = (random) => {
    const luck = random.uniform();
    return [luck < 0.1 ? 0 : 650 + 25 * random.normal(), luck < 0.05 ? 0 : 800 + 15 * random.normal()];
  };
  const LAWS = [
    ["an event of chance 5%", 0.05, false, (random) => [random.uniform() < 0.05, false]],
    ["an event in both settings", -0.05, false, (random) => [random.uniform() < 0.05, random.uniform() < 0.1]],
    ["a case that is seldom averted", -0.05, 0, (random) => [3 - Number(random.uniform() < 0.05), 3]],
    ["epidemics that seldom die out", 0.9 * 650 - 0.95 * 800, 0, epidemics],
  ];
  test.each(LAWS)("for %s", (_, truth, first, draw) => {
    const random = new Random(1, 1, 0);
    const study = (size) =>
      intervalOf(
        sample(size, () => draw(random)),
        first,
      );
    for (const size of [10, 20, 60])
      expectCoverage(
        sample(STUDIES, () => study(size)),
        truth,
      );
  });

  test("by about the rule of three if an event was never seen, and has no ends if nothing shows a scale", () => {
    const [low, high] = intervalOf(Array(100).fill([false, false]), false);
    expect([low, high]).toEqual([expect.closeTo(-0.03, 2), expect.closeTo(0.03, 2)]);
    expect(intervalOf(Array(100).fill([0, 0]), 0)).toEqual([undefined, undefined]);
  });

  test("and is no wider than it need be, given many runs", () => {
    const random = new Random(1, 1, 0);
    const pairs = sample(2000, () => [random.normal(), random.normal()]);
    const [low, high] = intervalOf(pairs, 0);
    expect((high - low) / (2 * 1.96 * Math.sqrt(2 / 2000))).toBeCloseTo(1, 1);
  });

  async function intervals(options, size, runsPerDraw) {
    const runs = [];
    for await (const { columns } of sweep(model, { ...options, vary: { cut: [0, 0.5] }, seed: 1, threads: 1 }))
      runs.push({ times: columns.time, columns: [columns.A] });
    return Array.from({ length: STUDIES }, (_, study) => {
      const [baseline, scenario] = [0, STUDIES].map((from) => runs.slice((from + study) * size).slice(0, size));
      return [...differences(armOf(scenario), armOf(baseline), runsPerDraw)][1].statistics.slice(4, 6);
    });
  }

  test("for decay, whose mean is known", async () => {
    expectCoverage(await intervals({ runs: 15 * STUDIES }, 15, 1), 20 * (Math.exp(-0.5) - Math.exp(-1)));
  });

  test("where the runs of one draw are alike", () => {
    const random = new Random(1, 1, 0);
    const runOf = (value) => ({ times: [0], columns: [[value]] });
    const studies = Array.from({ length: STUDIES }, () => {
      const effects = Array.from({ length: 30 }, () => -Math.log(random.uniform()));
      const scenario = effects.flatMap((effect) => [1, 2, 3, 4, 5].map(() => runOf(effect + random.uniform())));
      const [{ statistics }] = differences(armOf(scenario), armOf(scenario.map(() => runOf(0))), 5);
      return statistics.slice(4, 6);
    });
    expectCoverage(studies, 1.5);
  });
});

describe("a file of draws", () => {
  const read = (text) => readDraws(new Source("d", text), model);
  test("sets params alone", () =>
    expect(read(",chain,step,K\n0,1,5,0.5\n")).toEqual({ factors: [{ kind: "param", name: "k" }], rows: [["0.5"]] }));
  test.each([
    ["k,weight\n1,0.5\n", "count equally"],
    ["k,cut\n1,0\n2,\n", 'no value of "cut"'],
    ["k,cutt\n1,0\n", "is no param"],
    ["k\n", "no draws"],
  ])("%j is refused", (text, message) => expect(() => read(text)).toThrow(message));
});

test("a setting cannot have a seed of its own", () =>
  expect(() => readSettings(new Source("s", "k,seed\n1,5\n"), model)).toThrow('its own "seed"'));
