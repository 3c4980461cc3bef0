import { describe, expect, test } from "vitest";
import { PLAIN } from "../../src/experiment/sweep/grid.ts";
import { plan } from "../../src/experiment/sweep/plan.ts";
import { sweepGrid } from "../../src/experiment/sweep/vary.ts";
import { readCheckpoint } from "../../src/formats/states/checkpoint.ts";
import { simulate } from "../../src/simulation/simulation.ts";
import { stateReader } from "../../src/simulation/states/acset-state.ts";
import { modelOf } from "../support/models.ts";

const TEXT = `param gamma = 1 / days  param days = 4  param n = 30  param seeded = 0.5  param first = 0  param size = 3
  param early = 1  param late = 6  param dose = 2  param wait = DiscreteHazard(1)  param dt = 0.5  param mood = Calm
  enum Mood { Calm, Cross }
  object A { ill: bool = random() < seeded }
  var doses = first
  rule cure { keep a: A(ill = true)  set a.ill = false  timer ContinuousHazard(gamma / size) }
  rule fall { keep a: A(ill = false)  set a.ill = true  timer wait }
  init { create n * size of A }
  at early { set doses += dose }
  at late { set doses += 10 }
  observe ill = count(A(ill = true))  observe doses = doses  observe cross = mood == Cross
  schedule { step dt  until 8 }`;
const model = modelOf(TEXT);
const checkpointOf = (options, of = model) =>
  simulate(of, { seed: 1, ...options })
    .run(3)
    .checkpoint();
const paramOf = ({ model }, name) => model.params.find((param) => param.name === name).value;

describe("a run from a checkpoint", () => {
  test("keeps the params and the schedule, and so is the run that was never stopped", () => {
    const options = {
      params: { days: 7, n: 20, wait: "ContinuousHazard(Gamma(mean = 1 / 3, sd = 0.1))", mood: "Cross" },
      schedule: { update: "random", step: 0.25, sample: 0.5, until: 7, phases: ["fall", "cure (ordered)"] },
    };
    const resumed = simulate(model, { checkpoint: checkpointOf(options) }).run();
    expect(resumed.divergence).toBeUndefined();
    expect(resumed.rows()).toEqual(
      simulate(model, { seed: 1, ...options })
        .run()
        .rows()
        .slice(7),
    );
    expect(resumed.warnings()[0].message).toMatch(/^kept from the checkpoint: days=7, n=20, .*update=random/);
  });

  test("takes what is given anew, and what is worked out from that follows", () => {
    const changed = (before, params) => simulate(model, { checkpoint: checkpointOf(before), params });
    expect(paramOf(changed({ params: { days: 8 } }, { days: 2 }), "gamma")).toBe(0.5);
    expect(paramOf(changed({ params: { days: 8, gamma: 3 } }, { days: 2 }), "gamma")).toBe(3);
    expect(changed({ params: { dt: 1 } }, { dt: 0.25 }).model.schedule.step).toBe(0.25);
    const checkpoint = checkpointOf({ schedule: { update: "uniform", until: 3 } });
    expect(simulate(model, { checkpoint }).model.schedule).toMatchObject({ update: "uniform", until: 8 });
    expect(simulate(model, { checkpoint, schedule: { update: "events" } }).model.schedule.update).toBe("events");
  });

  test("keeps its place in the calendar", () => {
    const dated = modelOf(
      "param day = 2020-03-10  object A  at day { create A }  schedule { start 2020-03-01  until 9 }",
    );
    const checkpoint = checkpointOf({ schedule: { start: "2020-03-05" } }, dated);
    expect(simulate(dated, { checkpoint }).run(5).rows()).toEqual([
      { time: 4, date: "2020-03-09", A: 0 },
      { time: 5, date: "2020-03-10", A: 1 },
    ]);
    expect(() => simulate(dated, { checkpoint, schedule: { start: "2020-03-01" } })).toThrow("began on 2020-03-05");
  });
});

describe("a param that can no longer act", () => {
  const checkpoint = checkpointOf({});
  const resume = { kind: "resume", checkpoint: readCheckpoint(checkpoint, "c") };
  const init = (json, vars = []) => ({ kind: "init", state: stateReader(model, "s").write(json).end(), vars });
  const planned = (start, name, values) =>
    plan(model, name ? sweepGrid(model, [[name, values]], { seed: 1 }) : PLAIN, { seed: 1, runs: 1, start });

  test.each(["n", "seeded", "first", "dose"])("%s is refused by name", (name) => {
    const said = `"${name}" can no longer act`;
    expect(() => planned(resume, name, "5,6")).toThrow(said);
    expect(() => simulate(model, { checkpoint, params: { [name]: 5 } })).toThrow(said);
    expect(() =>
      simulate(model)
        .run(3)
        .fork({ params: { [name]: 5 } }),
    ).toThrow(said);
  });

  test("so is a time that is past, in any one setting", () => {
    expect(() => planned(resume, "late", "7,5,3")).toThrow("late=3 puts this block at time 3");
    expect(planned(resume, "late", "7,5,3.5").warnings).toEqual([]);
  });

  test("one that acts in part is warned of, and one that is unchanged is not", () => {
    expect(planned(resume, "size", "3,4").warnings).toMatchObject([{ message: /"size" acts only from now on/ }]);
    expect(planned(resume, "days", "3,4").warnings).toEqual([]);
    expect(simulate(model, { checkpoint, params: { n: 30 } }).divergence).toBeUndefined();
  });

  test("from a saved state, blocks still run, and so do the defaults and first values that it leaves open", () => {
    const [full, open] = [init('{"A": [{"ill": true}]}', [["doses", 1]]), init('{"A": [{}]}')];
    for (const name of ["n", "seeded", "first"])
      expect(() => planned(full, name, "0,1")).toThrow(`"${name}" can no longer`);
    for (const name of ["dose", "early", "seeded", "first"])
      expect(planned(open, name, "0,1").design.settings).toHaveLength(2);
  });
});

test("a delta loses nothing when another is added at a checkpoint, or else it is missing", () => {
  const text = "var n = 0  every 0.5 { set n += 1 }  observe fresh = delta(n)  schedule { until 4 }";
  const next = (time) => {
    const checkpoint = simulate(modelOf(text)).run(time).checkpoint();
    return simulate(modelOf(`${text}  observe twice = delta(2 * n)`), { checkpoint })
      .run()
      .columns();
  };
  expect(next(2)).toEqual({ time: [3, 4], fresh: [2, 2], twice: [4, 4] });
  expect(next(2.5)).toEqual({ time: [3, 4], fresh: [undefined, 2], twice: [undefined, 4] });
});

test("a delta that keeps its name and reads something else does not count from the old value", () => {
  const text = (read) => `var n = 0  every 0.5 { set n += 1 }  observe fresh = delta(${read})  schedule { until 4 }`;
  const next = (time) => {
    const checkpoint = simulate(modelOf(text("n")))
      .run(time)
      .checkpoint();
    return simulate(modelOf(text("10 * n")), { checkpoint })
      .run()
      .columns().fresh;
  };
  expect([next(2), next(2.5)]).toEqual([
    [20, 20],
    [undefined, 20],
  ]);
});
