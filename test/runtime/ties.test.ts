// Fixed delays that start at one random time and add up to the same length end at one instant.
import { expect, test } from "vitest";
import { resume } from "../../src/simulation/checkpoints/resume.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf, rowsOf } from "../support/models.ts";

test.each([
  ["1", 5, "ContinuousHazard(30)", "shared"],
  ["0.1", 30, "ContinuousHazard(30)", "shared"],
  ["1 / 24", 240, "ContinuousHazard(Uniform(min = 0, max = 0.06))", "shared"],
  ["0.1", 7, "ContinuousHazard(30)", "per_agent"],
])("the last tick of %s rings with a delay of %d ticks, after %s, with %s streams", (tick, ticks, arrival, streams) => {
  const { cases, whole } = rowsOf(`
    object Case { shed: int = 0, ill: bool = true, period: real = ${tick} }
    rule arrive  { create Case  timer ${arrival} }
    rule shed    { keep c: Case(ill = true)  set c.shed += 1  timer DiscreteHazard(c.period) }
    rule recover { keep c: Case(ill = true)  set c.ill = false  timer DiscreteHazard(${ticks} * ${tick}) }
    observe cases = count(Case(ill = false))
    observe whole = count(Case(ill = false, shed = ${ticks}))
    schedule { until 30  streams ${streams} }`).at(-1);
  expect(cases).toBeGreaterThan(400);
  expect(whole).toBe(cases);
});

test("delays that differ by a hair stay apart", () => {
  const { done, late } = rowsOf(`
    object A { first: bool = false, saw: int = 0 }
    rule arrive { create A  timer ContinuousHazard(0.1) }
    rule early  { keep a: A(first = false)  set a.first = true  timer DiscreteHazard(1) }
    rule late   { keep a: A(saw = 0)  set a.saw = if a.first then 2 else 1  timer DiscreteHazard(1 + 1e-10) }
    observe done = count(a: A where a.saw > 0)
    observe late = count(A(saw = 2))
    schedule { until 5000  sample 5000 }`).at(-1);
  expect(done).toBeGreaterThan(400);
  expect(late).toBe(done);
});

test("ticks that start at fixed times keep to the samples among random events", () => {
  const rows = rowsOf(`
    var noise = 0
    object A { ticks: int = 0 }
    rule hum  { set noise += 1  timer ContinuousHazard(50) }
    rule tick { keep a: A  set a.ticks += 1  timer DiscreteHazard(0.1) }
    init { create A }  at 0.7 { create A }
    observe ticks = sum(a.ticks for a: A)
    schedule { until 20  sample 0.1 }`);
  expect(rows.map(({ ticks }) => ticks)).toEqual(rows.map((_, row) => row + Math.max(0, row - 7)));
});

test("a tie outlasts a change of params at a checkpoint", () => {
  const text = `
    param rate = 300.0
    object Case { shed: int = 0, ill: bool = true }
    rule arrive  { create Case  timer ContinuousHazard(rate) }
    rule shed    { keep c: Case(ill = true)  set c.shed += 1  timer DiscreteHazard(0.1) }
    rule recover { keep c: Case(ill = true)  set c.ill = false  timer DiscreteHazard(3) }
    observe cases = count(Case(ill = false))
    observe whole = count(Case(ill = false, shed = 30))
    schedule { until 6 }`;
  const first = new Run(prepare(modelOf(text)), { seed: 1 });
  first.advance(2);
  const { run, exact } = resume(modelOf(text, ["rate=0"]), new Map(), first.checkpoint());
  run.advance(6);
  const [cases, whole] = run.observe();
  expect(cases).toBeGreaterThan(400);
  expect([exact, whole]).toEqual([false, cases]);
});
