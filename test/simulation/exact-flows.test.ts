// Flows and events together in continuous time, against closed forms.
import { expect, test } from "vitest";
import { parseModel, simulate } from "../../src/index.ts";
import { resume } from "../../src/simulation/checkpoints/resume.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf, rowsOf } from "../support/models.ts";
import { kolmogorovSmirnov, SIGNIFICANCE } from "../support/statistics.ts";

const last = (text) => rowsOf(text).at(-1);

function columnAt(text, time, field = 0) {
  const run = new Run(prepare(modelOf(text)), { seed: 1 });
  run.advance(time);
  return [...run.state().instance.tables[0].columns[field]];
}

test("shot noise with exponential kicks has a gamma law", () => {
  // Kicks at rate 2 and decay at rate 1 give shape 2.
  const levels = columnAt(
    `object Unit { x: real = 0 }
    flow decay { keep u: Unit  change u.x by -u.x }
    rule kick { keep u: Unit  set u.x += draw(Exponential(mean = 1))  timer ContinuousHazard(2) }
    init { create 1500 of Unit }`,
    12,
  );
  expect(kolmogorovSmirnov(levels, (x) => 1 - (1 + x) * Math.exp(-x))).toBeGreaterThan(SIGNIFICANCE);
});

test("the product of a telegraph gene has a beta law", () => {
  // On at rate 2, off at rate 3, and decay at rate 1 give Beta(2, 3).
  const levels = columnAt(
    `object Gene { x: real = 0, on: bool = false }
    flow make { keep g: Gene(on = true)  change g.x by 1 }
    flow decay { keep g: Gene  change g.x by -g.x }
    rule start { keep g: Gene(on = false)  set g.on = true  timer ContinuousHazard(2) }
    rule halt { keep g: Gene(on = true)  set g.on = false  timer ContinuousHazard(3) }
    init { create 1500 of Gene }`,
    12,
  );
  expect(kolmogorovSmirnov(levels, (x) => 6 * x ** 2 - 8 * x ** 3 + 3 * x ** 4)).toBeGreaterThan(SIGNIFICANCE);
});

test.each(["x > 0.9999", "x * x * x > 0.9999 ^ 3"])("a brief excursion with %s is seen, from start to end", (above) => {
  const row = last(`
    var x = 0.0
    var v = 1.0
    var spent = 0.0
    var visits = 0
    flow swing { change x by v  change v by -x }
    flow stay { when ${above}  change spent by 1 }
    when ${above} { set visits += 1 }
    observe seen = visits
    observe above = spent
    schedule { until 20  sample 20 }`);
  expect(row.seen).toBe(3);
  expect(row.above / (6 * Math.acos(0.9999))).toBeCloseTo(1, 2);
});

test("a thermostat keeps its period, and turns exactly at its thresholds", () => {
  const row = last(`
    var heat = 18.0
    var on = true
    var cycles = 0
    var lastStart = 0.0
    var hottest = 0.0
    flow room { change heat by (if on then 30 else 10) - heat }
    rule off { when on and heat >= 22  set on = false, hottest = heat  timer Immediate }
    rule again { when not on and heat <= 18  set on = true, cycles += 1, lastStart = time  timer Immediate }
    observe period = lastStart / cycles
    observe top = hottest
    schedule { until 50  sample 50 }`);
  expect(row.period).toBeCloseTo(2 * Math.log(1.5), 6);
  expect(row.top).toBe(22);
});

test("a stiff system is right after each of its events", () => {
  const k = 1e6;
  const rows = rowsOf(`
    var slow = 0.0
    var fast = 0.0
    flow relax { change slow by -slow  change fast by ${k} * (slow - fast) }
    rule dose { set slow += 1  timer DiscreteHazard(0.7) }
    observe level = fast
    schedule { until 6 }`);
  for (const { time, level } of rows) {
    let expected = 0;
    for (let dosed = 0.7; dosed < time; dosed += 0.7) expected += (k / (k - 1)) * Math.exp(dosed - time);
    expect(Math.abs(level - expected)).toBeLessThan(2e-6);
  }
});

const DOSING = (schedule) => `
  object Patient { drug: real = 1, ill: bool = true }
  flow clear { keep p: Patient  change p.drug by -p.drug }
  rule dose { keep p: Patient(ill = true) where p.drug <= 0.25  set p.drug += 1  timer Immediate }
  rule cure { keep p: Patient(ill = true)  set p.ill = false  timer ContinuousHazard(0.2 * p.drug) }
  init { create 50 of Patient }
  observe drug = sum(p.drug for p: Patient)
  schedule { until 6  ${schedule} }`;

test("samples and pauses leave no trace", () => {
  const whole = last(DOSING("sample 6")).drug;
  expect(last(DOSING("sample 0.01")).drug).toBe(whole);
  const model = modelOf(DOSING("sample 6"));
  const paused = new Run(prepare(model), { seed: 1 });
  paused.advance(2.345);
  const { run, exact } = resume(model, new Map(), paused.checkpoint());
  expect(exact).toBe(true);
  expect([...run.rows()].at(-1).values[0]).toBe(whole);
});

test("a hazard that follows each part's own flow gives its law, across steps and crossings", () => {
  // A size that grows as e^t and halves at 2 has the integral 1 over each period of ln 2.
  const deaths = columnAt(
    `object Death { at: real }
    object Cell { size: real = 1 }
    flow grow { keep c: Cell  change c.size by c.size }
    rule halve { keep c: Cell where c.size >= 2  set c.size = 1  timer Immediate }
    rule die { delete c: Cell  create Death(at = time)  timer ContinuousHazard(0.8 * c.size) }
    init { create 3000 of Cell }`,
    20,
  );
  const exposure = (time) => Math.floor(time / Math.LN2) + Math.exp(time % Math.LN2) - 1;
  expect(deaths).toHaveLength(3000);
  expect(kolmogorovSmirnov(deaths, (time) => 1 - Math.exp(-0.8 * exposure(time)))).toBeGreaterThan(SIGNIFICANCE);
});

test("a part goes on from a crossing at which no Immediate rule fires", () => {
  const row = last(`
    object Cell { size: real = 1, marked: real = 0 }
    flow grow { keep c: Cell  change c.size by c.size }
    rule mark { keep c: Cell where c.size > 2 and c.marked == 0  set c.marked = time  timer Immediate }
    rule idle { keep c: Cell where c.size >= 3  timer ContinuousHazard(1) }
    init { create Cell }
    observe size = sum(c.size for c: Cell)
    observe marked = sum(c.marked for c: Cell)
    schedule { until 2  sample 2 }`);
  expect(row.marked).toBeCloseTo(Math.LN2, 6);
  expect(row.size / Math.exp(2)).toBeCloseTo(1, 6);
});

test.each([
  ["of each part", "-u.x"],
  ["that are coupled", "-mean(other.x for other: Unit)"],
])("many values %s use up a budget of events, so that a signal is soon seen", (_, term) => {
  const text = `object Unit { x: real = 1 }
    flow decay { keep u: Unit  change u.x by ${term} }
    init { create 100 of Unit }`;
  const run = new Run(prepare(modelOf(text)), { seed: 1 });
  run.work(100, 300);
  expect(run.time).toBeGreaterThan(0);
  expect(run.time).toBeLessThan(1);
});

test("an edit and a fork go on from the values of their own time", () => {
  const model = parseModel(`
    param rate = 1.0
    var level = 1.0
    object Unit { x: real = 1 }
    flow decay { keep u: Unit  change u.x by -rate * u.x }
    flow fade { change level by -rate * level }
    init { create Unit }
    observe parts = sum(u.x for u: Unit)
    observe whole = level`);
  const simulation = simulate(model, { seed: 1 }).run(0.3);
  const fork = simulation
    .fork({ params: { rate: 2 } })
    .run(1)
    .observe();
  simulation.edit((draft) => void draft.create("Unit", { x: 1 }));
  const edited = simulation.run(1).observe();
  for (const value of [fork.parts, fork.whole]) expect(value).toBeCloseTo(Math.exp(-0.3 - 2 * 0.7), 6);
  expect(edited.parts).toBeCloseTo(Math.exp(-1) + Math.exp(-0.7), 6);
  expect(edited.whole).toBeCloseTo(Math.exp(-1), 6);
});

test("a checkpoint from within a step of integrator split loses no time when flows become exact", () => {
  const text = (schedule) =>
    `var x = 1.0  flow decay { change x by -x }  observe level = x  schedule { until 2  ${schedule} }`;
  const split = new Run(prepare(modelOf(text("integrator split  step 1"))), { seed: 1 });
  split.advance(1.6);
  const { run } = resume(modelOf(text("")), new Map(), split.checkpoint());
  expect([...run.rows()].at(-1).values[0]).toBeCloseTo(Math.exp(-2), 6);
});

test.each([
  ["flow f { change x by (time - 12) * x }", 24],
  ["var r = -1.0  at 100 { set r = 1 }  flow f { change x by r * x }", 200],
  ["var on = false  at 60 { set on = true }  flow f { change x by -x }  flow g { when on  change x by 2 * x }", 120],
  // Each of a pair feeds the other, and their sum changes at the rate r.
  [
    `var r = -1.0  var y = 1.0  at 60 { set r = 1 }
     flow f { change x by (r + 2) * y - 2 * x  change y by (r + 2) * x - 2 * y }`,
    120,
  ],
])("a value grows back to where it was from a trough of 1e-26 or less: %#", (flows, until) => {
  const { x } = last(`var x = 1.0  ${flows}  observe x = x  schedule { until ${until}  sample ${until} }`);
  expect(x).toBeCloseTo(1, 5);
});

test("predators and prey keep their invariant through troughs of 1e-42", () => {
  const { invariant } = last(`
    var prey = 1.0
    var predators = 100.0
    flow hunt { change prey by prey - prey * predators  change predators by prey * predators - predators }
    observe invariant = prey + predators - log(prey) - log(predators)
    schedule { until 250  sample 250 }`);
  expect(invariant).toBeCloseTo(101 - Math.log(100), 4);
});

test("a large stiff field grows back from a trough of 1e-20", () => {
  // Diffusion leaves the mean as it is, and the rate of growth integrates to 0.
  const [start, end] = rowsOf(`
    object Site { c: real = 1 + random() / 1000 }
    object Edge { src: Site, tgt: Site }
    flow diffuse { keep e: Edge  change e.tgt.c by 100 * (e.src.c - e.tgt.c) }
    flow grow { keep s: Site  change s.c by (time / 10 - 3) * s.c }
    init { grid(Site, Edge, width = 21, height = 21, neighbours = 4) }
    observe level = mean(s.c for s: Site)
    schedule { until 60  sample 60 }`);
  expect(end.level).toBeCloseTo(start.level, 4);
});
