import { expect, test } from "vitest";
import { Preparer } from "../../src/experiment/preparer.ts";
import { plan } from "../../src/experiment/sweep/plan.ts";
import { sweepGrid } from "../../src/experiment/sweep/vary.ts";
import { sweep } from "../../src/node.ts";
import { simulate } from "../../src/simulation/simulation.ts";
import { modelOf } from "../support/models.ts";

const model = modelOf(`param beta = 0.5  param n = 12  param stay = 2.0  param bins = 2  param day = 1.5
enum Health { S, I, R }  object Person { state: Health = S }
rule infect { keep s: Person(state = S), Person(state = I)  set s.state = I  timer ContinuousHazard(beta / n) }
rule recover { keep p: Person(state = I)  set p.state = R  timer ContinuousHazard(Gamma(mean = stay, sd = 1)) }
init { create n of Person  create 2 of Person(state = I) }
at day { create Person(state = I) }
observe cost[k = 1 to bins] = k * beta * count(Person(state = I))
schedule { until 4 }`);

test.each([
  { lhs: 35, vary: { beta: "0:2", n: "1:30", stay: "1:3", day: "0:5", update: "events,uniform" } },
  { vary: { beta: "0:2:0.125", bins: "1,2", n: "7", day: "2,1/3" } },
])("each run under %j is the one made by itself", async (options) => {
  for await (const { setting, seed, run, columns } of sweep(model, { ...options, seed: 1, threads: 1 })) {
    const { update, ...params } = setting;
    expect(columns).toEqual(simulate(model, { params, schedule: { update }, seed, run }).run().columns());
  }
});

test("settings that differ only in numbers share one compilation", () => {
  const settings = ["0.31", "0.42", "1.7e-3"].map((beta, k) => ({ set: [`beta=${beta}`, `n=${20 + k}`] }));
  const preparer = new Preparer({ declarations: model.declarations, settings, data: new Map() });
  expect(new Set(settings.map((_, k) => preparer.prepared(k).compiled)).size).toBe(1);
});

test("one faulty setting among many is refused by name before any run", () => {
  const grid = sweepGrid(model, [["stay", "99:-1:-1"]], { seed: 1 });
  expect(() => plan(model, grid, { seed: 1, runs: 1, read: () => "" })).toThrow("in setting 100: stay=0");
});
