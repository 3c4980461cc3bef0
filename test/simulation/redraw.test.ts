// Drawing a paused run's clocks again changes its future, and not the law of that future.
import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf } from "../support/models.ts";
import { kolmogorovSmirnov, SIGNIFICANCE } from "../support/statistics.ts";

function ringTimes(timer, schedule, pauses) {
  const model = modelOf(`
    object A { at: real = -1 }
    rule ring { keep a: A where a.at < 0  set a.at = time  timer ${timer} }
    init { create 1000 of A }
    schedule { ${schedule} }`);
  const run = new Run(prepare(model, new Map(), { ages: true }), { seed: 1 });
  for (const time of pauses) {
    run.advance(time);
    run.program.redraw(time);
  }
  run.advance(12);
  return [...run.state().instance.tables[0].columns[0]];
}

test.each([
  ["ContinuousHazard(Uniform(min = 0, max = 3))", "update events", (t) => t / 3],
  ["ContinuousHazard(Uniform(min = 0, max = 3))", "update ordered  step 0.02", (t) => (t - 0.01) / 3],
  ["ContinuousHazard(Exponential(rate = 1))", "update ordered  step 0.02", (t) => 1 - Math.exp(0.01 - t)],
  ["ContinuousHazard(elapsed)", "update events", (t) => 1 - Math.exp(-(t * t) / 2)],
  ["ContinuousHazard(1)", "streams per_agent", (t) => 1 - Math.exp(-t)],
  ["ContinuousHazard(time)", "update events", (t) => 1 - Math.exp(-(t * t) / 2)],
])("%s under %s", (timer, schedule, law) => {
  const [plain, redrawn] = [[], [0.3, 0.7, 1.1, 2]].map((pauses) => ringTimes(timer, schedule, pauses));
  expect(kolmogorovSmirnov(redrawn, law)).toBeGreaterThan(SIGNIFICANCE);
  expect(redrawn.filter((time) => time <= 0.3)).toEqual(plain.filter((time) => time <= 0.3));
  expect(redrawn.filter((time, i) => time > 0.3 && time === plain[i]).length).toBeLessThan(30);
});
