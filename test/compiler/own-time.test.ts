// Rates with factors that follow each part's own time, or that are negative. Such matches are counted, never listed.
import jStat from "jstat";
import { describe, expect, test } from "vitest";
import { FEW_CHANNELS } from "../../src/compiler/plan/clocks/clocks.ts";
import { writeCheckpoint } from "../../src/formats/states/checkpoint.ts";
import { Random } from "../../src/random/random.ts";
import { resume } from "../../src/simulation/checkpoints/resume.ts";
import { parametric } from "../../src/simulation/parametric.ts";
import { Particles } from "../../src/simulation/particles/particles.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf, rowsOf, runnerOf } from "../support/models.ts";
import { kolmogorovSmirnov, SIGNIFICANCE, sample } from "../support/statistics.ts";

const fits = (p) => expect(p).toBeGreaterThan(SIGNIFICANCE);

function finished(text, options = {}) {
  const prepared = prepare(modelOf(text), new Map(), options);
  const run = new Run(prepared, { seed: 1 });
  const rows = [...run.rows()].map(({ values }) => [...values]);
  return { run, rows, strategies: prepared.compiled.plan.strategies };
}

/** Each A meets three Bs of its band, and B 4 is of another. It notes the time of its first firing. */
const pairs = (rate, { n = 1, join = "", when = "", until = 1000, more = "" } = {}) => `
  param k = -1.0
  object A { born: real = -1, band: int = 1, hit: real = -1, load: real = 1 }
  object B { born: real, band: int = 1, sign: real = -1 }
  rule meet { keep a: A, b: B${join}  when a.hit < 0 ${when}  set a.hit = time  timer ContinuousHazard(${rate}) }
  ${more}
  init { create ${n} of A  create B(born = 0), B(born = -1), B(born = -2)  ${join || when ? "create B(born = 5, band = 2, sign = 1)" : ""} }
  observe hit = max(a.hit for a: A)
  schedule { until ${until}  sample ${until} }`;

const BY_BAND = { join: "(band = a.band)" };
const ON_EACH_DRAW = { when: "and b.band <= a.band" };
const MANY_RULES = sample(
  FEW_CHANNELS,
  (i) => `rule idle${i} { keep A  timer ContinuousHazard(0.01 * exp(-time)) }`,
).join("\n");
const aged = (t) => 3 * (t ** 2 / 2 + t);
const bothAged = (t) => t ** 3 + 3 * t ** 2 + 3 * t;

describe("the first firing has the survival function of its cumulative hazard", () => {
  test.each([
    ["one root's age", "time - a.born", {}, aged],
    ["both ages", "(time - a.born) * (time - b.born)", {}, bothAged],
    ["both ages, joined on a key", "(time - a.born) * (time - b.born)", BY_BAND, bothAged],
    ["both ages, with null events", "(time - a.born) * (time - b.born)", ON_EACH_DRAW, bothAged],
    ["both ages, among many rules", "(time - a.born) * (time - b.born)", { more: MANY_RULES, until: 5 }, bothAged],
    ["an age and the clock", "(time - a.born) * time", {}, (t) => t ** 3 + 1.5 * t ** 2],
    ["a sum of ages", "(time - a.born) + (time - b.born)", {}, (t) => 2 * aged(t)],
    ["a sum with a negative term", "2 * (time - a.born) + b.sign", {}, (t) => 2 * aged(t) - 3 * t],
    ["negative factors", "k * (a.born - time) * b.sign * (b.born - time)", BY_BAND, bothAged],
    ["a factor that turns negative with another", "(time - 1) * (time + a.born)", {}, (t) => (t - 1) ** 3 + 1],
    ["a late, short pulse", "if time - a.born > 41 then 1e6 else 0", {}, (t) => 3e6 * (t - 40)],
    ["a tiny factor of a large rate", "1e9 * exp(time - a.born - 25)", {}, (t) => 3e9 * Math.exp(-24) * Math.expm1(t)],
    [
      "a field that flows",
      "a.load * (time - b.born)",
      { more: "flow grow { keep a: A  change a.load by 1 }", until: 5 },
      bothAged,
    ],
  ])("%s", (_, rate, options, hazard) => {
    const text = pairs(rate, options);
    expect(finished(text).strategies).toContain("bound for each part");
    const runner = runnerOf(text);
    const times = sample(600, (run) => runner({ run: run + 1 }).at(-1).hit);
    fits(kolmogorovSmirnov(times, (t) => 1 - Math.exp(-hazard(t))));
  });
});

test("infectiousness since infection gives each case a Poisson number of contacts, at gamma-distributed lags", () => {
  const { run } = finished(`
    object Case { since: real = 30 * random() }
    object Host
    object Contact { lag: real }
    let age(c: Case) = max(0, time - c.since)
    rule meet { keep c: Case, Host  create Contact(lag = age(c))  timer ContinuousHazard(age(c) ^ 2 * exp(-age(c) / 2) / 160) }
    init { create 1000 of Case  create 20 of Host }
    schedule { until 200  sample 200 }`);
  const lags = run.state().instance.tables[2].columns[0];
  expect(Math.abs(lags.length - 2000)).toBeLessThan(4 * Math.sqrt(2000));
  fits(kolmogorovSmirnov([...lags], (lag) => jStat.gamma.cdf(lag, 3, 2)));
});

describe("a bad rate", () => {
  test.each([
    ["1e-9 * (2 - (time - a.born))", /at time 1(\.0+\d*)?: .* not negative.*a = A 1, b = B/],
    ["1e-9 * sqrt(3 - (time - a.born))", /at time 2(\.0+\d*)?: .* NaN/],
    ["1e-9 * k * max(0, time - a.born - 4)", /at time 3(\.0+\d*)?: .* not negative/],
    ["1e-9 * b.sign * (time - a.born)", /at time 0: .* not negative/],
    ["1e-9 * (time - b.born) ^ -0.5", /at time 0: .* no finite bound/],
    ["k * log(2 - b.born)", /at time 0: .* not negative/],
    ["b.born + 1", /at time 0: .* is -1 /],
  ])("fails the run when a match comes to have it: %s", (rate, message) => {
    expect(() => rowsOf(pairs(rate))).toThrow(message);
  });

  test.each([BY_BAND, ON_EACH_DRAW])("is no error in a part that has no match: %j", (options) => {
    for (const rate of ["time - b.born", "sqrt(time - b.born)"])
      expect(rowsOf(pairs(rate, options)).at(-1).hit).toBeGreaterThan(0);
  });

  test("is no error once it has mended by the time that the part has a match", () => {
    const more = "at 5 { for a: A { set a.band = 2 } }";
    const runner = runnerOf(pairs("if b.band == 2 then sqrt(time - b.born) else 0", { ...BY_BAND, more }));
    const times = sample(600, (run) => runner({ run: run + 1 }).at(-1).hit);
    fits(kolmogorovSmirnov(times, (t) => 1 - Math.exp((-2 / 3) * (t - 5) ** 1.5)));
  });
});

/** The parts looked at and the null events, for each firing. */
function workOf(text) {
  const { run } = finished(text, { profile: true });
  const { events, rules } = run.stats();
  expect(events).toBeGreaterThan(500);
  return (run.profile().looks + rules[0].nulls) / events;
}

test.each([
  "k * log(1 - p.risk)",
  "-(log(p.risk) * q.risk) / 1000",
  "log(p.risk) * log(q.risk) / 1000",
  "p.charge * q.charge / 1000",
  "k * (p.born - time) * (2 + sin(time + q.risk)) / 1000",
  "(sin(time) - 2) * log(p.risk) / 1000",
])("an event of the rate %s looks at few parts", (rate) => {
  const text = `
    param k = -1.0
    object P { risk: real = random(), born: real = -1, band: int = count(P) % 2, charge: real = 0, ill: bool = false }
    rule fall { keep p: P(ill = false), q: P(band = p.band)  set p.ill = true  timer ContinuousHazard(${rate}) }
    init { create 2000 of P  for p: P { set p.charge = 2 * p.band - 1 } }
    schedule { until 1 }`;
  expect(workOf(text)).toBeLessThan(20);
});

test("in steps, negative factors give the run that positive ones do, as cheaply", () => {
  const text = (rate) => `
    object P { met: real = 0 }
    object Q { risk: real = random() }
    rule meet { keep p: P, q: Q  set p.met = q.risk  timer ContinuousHazard(${rate}) }
    init { create 2000 of P  create 1000 of Q }
    observe met = sum(p.met for p: P)
    schedule { update random  step 1  until 1 }`;
  const [negative, positive] = ["-0.001 * log(q.risk)", "0.001 * abs(log(q.risk))"].map(text);
  expect(finished(negative).rows).toEqual(finished(positive).rows);
  expect(workOf(negative)).toBeLessThan(20);
});

describe("a run with bounds for each part goes the same way", () => {
  const text = `
    param k = -1.0
    object P { ill: bool = random() < 0.5, band: int = count(P) % 2, since: real = -random() }
    rule infect {
      keep s: P(ill = false), i: P(ill = true, band = s.band)  set s.ill = true, s.since = time
      timer ContinuousHazard(k * (i.since - time) * (1 - exp(s.since - time)) * (1 + sin(time)))
    }
    rule recover { keep p: P(ill = true)  set p.ill = false, p.since = time  timer ContinuousHazard(1) }
    init { create 60 of P }
    observe since = sum(p.since for p: P)
    schedule { until 4 }`;
  const valuesOf = (run, until) => Array.from(run.rows(until), ({ values }) => [...values]);

  test("with a log and a profile", () => {
    expect(finished(text, { log: true, profile: true }).rows).toEqual(finished(text).rows);
  });

  test("through a checkpoint", () => {
    const first = new Run(prepare(modelOf(text)), { seed: 1 });
    const before = valuesOf(first, 2);
    const { run } = resume(modelOf(text), new Map(), writeCheckpoint(first.save()), { name: "a.ckpt" });
    expect([...before, ...valuesOf(run)]).toEqual(finished(text).rows);
  });

  test("in a program that was compiled for another value of a param", () => {
    const under = parametric(modelOf(text), new Map(), ["k"]);
    const [other, own] = [under([-0.7]), under([-0.3])];
    expect(own.compiled).toBe(other.compiled);
    expect(valuesOf(new Run(own, { seed: 1 }))).toEqual(finished(text.replace("-1.0", "-0.3")).rows);
  });

  test("as a particle, whatever a copy of it does in between", () => {
    const prepared = prepare(modelOf(text), new Map(), { ages: true });
    const [alone, disturbed] = [false, true].map((copies) => {
      const [engine, random] = [new Particles(), new Random(1)];
      const [particle] = engine.begin(prepared, 1, random);
      return [1, 2, 3].map((time) => {
        if (copies) engine.advanceCopy(particle, time + 2, new Random(2));
        const row = [];
        engine.measure(engine.advance(particle, time, random), [0], row);
        return row;
      });
    });
    expect(new Set(alone.flat()).size).toBe(3);
    expect(disturbed).toEqual(alone);
  });
});
