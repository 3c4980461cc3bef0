// A steady flow is integrated in very long steps. Nothing brief that happens within one may be stepped over.
import { expect, test } from "vitest";
import { fn, model, real, schema, simulate, typed } from "../../src/index.ts";
import { rowAt, rowsOf } from "../support/models.ts";

const CLOCK = "var x = 0.0  flow tick { change x by 1 }";
/** One part passes the other at 2.5, 7.5, ... */
const LAPS = `
  space { x wrap 10 }
  object P { x: real, v: real, felt: real = 0 }
  flow move { keep p: P  change p.x by p.v }
  init { create P(x = 0, v = 2), P(x = 5, v = 0) }`;
const counting = (condition) => `var n = 0  when ${condition} { set n += 1 }  observe n = n`;

test.each([
  [CLOCK, "sin(x) > 0.99", 100, 16],
  [CLOCK, "x % 10 > 9.9", 205, 20],
  [CLOCK, "abs(x - floor(x) - 0.5) < 0.001", 50, 50],
  [LAPS, "exists(a: P, b: P where distance(a, b) < 0.1)", 100, 20],
  [LAPS, "exists(a: P, b: P where abs(offset(a.x, b.x)) < 0.1)", 100, 20],
  [LAPS, "exists(a: P where a.x > 6 and a.x < 6.1)", 100, 20],
])("a periodic condition turns in every period: %#", (model, condition, until, times) => {
  expect(rowAt(`${model} ${counting(condition)}`, until).n).toBe(times);
});

test("a period is still seen after thousands of them", () => {
  const late = `${CLOCK}  var on = false  at 20000 { set on = true }`;
  expect(rowAt(`${late} ${counting("on and x % 10 > 9.99")}`, 20205).n).toBe(20);
});

test("a value overtakes one that is nearly as fast", () => {
  const { met } = rowAt(
    `var x = 0.0  var y = 100.0  var met = 0.0
     flow drive { change x by 1.02  change y by 1 }
     when abs(x - y) < 0.1 { set met = time }
     observe met = met`,
    9000,
  );
  expect(met).toBeCloseTo(4995, 4);
});

test.each([
  [CLOCK, "x"],
  ["", "time"],
])("a term that is 0 but for brief pulses has them all: %#", (model, phase) => {
  const half = Math.acos(0.99);
  const { dose } = rowAt(
    `${model}  var dose = 0.0  flow feed { change dose by max(0, sin(${phase}) - 0.99) }  observe dose = dose`,
    500,
  );
  expect(dose / (2 * (Math.sin(half) - 0.99 * half))).toBeCloseTo(80, 4);
});

test("a part feels another at every passing", () => {
  const { felt } = rowAt(
    `${LAPS}
     flow feel { keep a: P(v = 0), b: P  change a.felt by exp(-(10 * distance(a, b)) ^ 2) }
     observe felt = max(p.felt for p: P)`,
    100,
  );
  expect(felt).toBeCloseTo(Math.sqrt(Math.PI), 4);
});

test("two soft balls from far apart bounce", () => {
  const { v } = rowAt(
    `space { x }
     object Ball { x: real, v: real, side: int }
     flow move { keep b: Ball  change b.x by b.v }
     flow push { keep a: Ball, b: Ball  change a.v by 100 * a.side * max(0, 1 - distance(a, b)) }
     init { create Ball(x = 0, v = 1, side = -1), Ball(x = 100, v = -1, side = 1) }
     observe v = max(b.v for b: Ball(side = -1))`,
    100,
  );
  expect(v).toBeCloseTo(-1, 4);
});

test.each([
  ["tanh(100 * (x - 500)) - tanh(100 * (x - 500.1))", 0.2],
  ["sum(exp(-(10 * (x - s.at)) ^ 2) for s: Source)", Math.sqrt(Math.PI) / 10],
  ["((x + 1) % 100 / 100) ^ 999", 1],
])("the pulses of %s are integrated", (term, area) => {
  const { dose } = rowAt(
    `${CLOCK}  var dose = 0.0
     object Source { at: real = 500 }
     flow feed { change dose by ${term} }
     init { create Source }
     observe dose = dose`,
    1000,
  );
  expect(dose).toBeCloseTo(area, 2);
});

// A background hides a pulse's tails from the error estimate.
test.each([
  ["abs(x - 499) + abs(x - 501) - 2 * abs(x - 500)", 2],
  ["abs((x - 500) ^ 2 - 1) - ((x - 500) ^ 2 - 1)", 8 / 3],
  ["max(x, x + 1 - abs(x - 500)) - x", 1],
  ["sqrt((x - 499) ^ 2) + sqrt((x - 501) ^ 2) - 2 * sqrt((x - 500) ^ 2)", 2],
  ["1 / (1 + (100 * (x - 500)) ^ 2)", Math.atan(5e4) / 50],
  ["(1 + (100 * (x - 500)) ^ 2) ^ -2", Math.PI / 200],
  ["2 ^ (-(100 * (x - 500)) ^ 2)", Math.sqrt(Math.PI / Math.LN2) / 100],
  ["1 - tanh(100 * (x - 500)) ^ 2", 0.02],
  ["1 / (1 + exp(100 * (500 - x))) - 1 / (1 + exp(100 * (500.1 - x)))", 0.1],
  ["atan2(x - 500, 0.0001) - atan2(x - 500.1, 0.0001)", 0.1 * Math.PI],
  ["floor(x / 600) - round(x / 600.1 - 0.5)", 0.1],
])("the pulse %s is integrated over a background, by vars and by a part", (term, area) => {
  const { whole, part } = rowAt(
    `${CLOCK}  var dose = 0.0
     object P { x: real = 0, dose: real = 0 }
     flow feed { change dose by 0.001 + ${term} }
     flow own { keep p: P  change p.x by 1  change p.dose by 0.001 + ${term.replace(/\bx\b/g, "p.x")} }
     init { create P }
     observe whole = dose
     observe part = sum(p.dose for p: P)`,
    1000,
  );
  for (const dose of [whole, part]) expect(dose).toBeCloseTo(1 + area, 6);
});

test("a pulse between two rows of a series is integrated", () => {
  const [, { dose }] = rowsOf(
    `var dose = 0.0
     flow feed { change dose by 0.001 + max(0, 1 - abs(series("f", interpolate = true) - 1000)) }
     observe dose = dose
     schedule { until 1000  sample 1000 }`,
    { data: { f: "time,value\n0,0\n1000,2000\n" } },
  );
  expect(dose).toBeCloseTo(1.5, 6);
});

test.each([
  ["sqrt(time % 0.1)", 10, (200 / 3) * 0.1 ** 1.5],
  ["abs(sin(x))", 100 * Math.PI, 200],
  ["4 + atan2(sin(x), cos(x))", 100 * Math.PI, 400 * Math.PI],
  ["sum(p.x for p: P(v = 2))", 500, 2500],
  ["sum(5 + offset(a.x, b.x) for a: P(v = 0), b: P)", 500, 2500],
  ["sum(distance(a, b) for a: P(v = 0), b: P)", 500, 1250],
])("the kinks and jumps of %s do not add up to an error", (term, until, area) => {
  const { dose } = rowAt(
    `${CLOCK} ${LAPS}  var dose = 0.0  flow f { change dose by ${term} }  observe dose = dose`,
    until,
  );
  expect(Math.abs(dose / area - 1)).toBeLessThan(5e-6);
});

/** a - b = 0.0001 (0.01 - (time - 500.3)²), while both rise by 10 in a unit of time. */
const ALIKE = `
  var a = 1.0  var b = ${1 + 1e-4 * (500.3 ** 2 - 0.01)}
  flow f { change a by 10  change b by 10 + 0.0002 * (time - 500.3) }`;
const timing = (condition) => `var met = 0.0  when ${condition} { set met += time }  observe met = met`;

test.each(["a > b", "a - b > 0", "a * a > b * b", "a / b > 1", "sqrt(a) > sqrt(b)", "max(a, b) > b"])(
  "values that flow almost alike turn %s for a moment",
  (condition) => {
    expect(rowAt(`${ALIKE} ${timing(condition)}`, 1000).met).toBeCloseTo(500.2, 4);
  },
);

test.each(["a > b", "sin(a) - sin(b) > 0", "exp(a) != exp(b)"])(
  "values that flow quite alike never turn %s",
  (test) => {
    expect(rowAt(`var a = 1.0  var b = 1.0  flow f { change a by 1  change b by 1 } ${counting(test)}`, 20).n).toBe(0);
  },
);

test.each(["sqrt(a) > sqrt(b)", "log(a) == log(b)"])("rounding does not turn %s twice in a slow crossing", (test) => {
  const slow = "var a = 1.0  var b = 1.00000073  flow f { change a by 1.0000001  change b by 1 }";
  expect(rowAt(`${slow} ${counting(test)}`, 20).n).toBe(1);
});

test.each([
  ["median(p.x for p: P) < 5.01", 4.99],
  ["quantile(0.25, p.x for p: P(v = 1)) > 3", 3],
  // The variance is 95² / 3 + (time - 5)².
  ["sd(p.x for p: P) < sqrt(95 ^ 2 / 3 + 0.01)", 4.9],
])("a condition on a summary turns: %s", (condition, time) => {
  const three = `
    object P { x: real, v: real }
    flow move { keep p: P  change p.x by p.v }
    init { create P(x = 0, v = 1), P(x = 10, v = -1), P(x = 100, v = 0) }`;
  expect(rowAt(`${three} ${timing(condition)}`, 100).met).toBeCloseTo(time, 6);
});

/** x is the time, and `same` is a plain function that gives what it is given. */
function withFunction(declare) {
  const same = (value) => fn(real, { value }, (reads) => reads.value);
  const clock = model(schema({}))
    .vars({ x: typed(real, 0), found: typed(real, 0) })
    .flow("tick", (f, { x }) => f.change(x, 1))
    .observe("found", (_, { found }) => found);
  return simulate(declare(clock, same).build(), { seed: 1 }).run(1000).observe().found;
}

test("a plain function, which has no bounds, is sampled in a condition", () => {
  const found = withFunction((clock, same) =>
    clock.when(
      (_, { x }) => same(x).minus(500).abs().lt(1),
      (b, { x, found }) => b.add(found, x),
    ),
  );
  expect(found).toBeCloseTo(499, 6);
});

test("a plain function hides no pulse in the rest of a term", () => {
  const found = withFunction((clock, same) =>
    clock.flow("feed", (f, { x, found }) => f.change(found, same(x.minus(500).abs().neg().plus(1).max(0)))),
  );
  expect(found).toBeCloseTo(1, 6);
});

test("== of a plain function of a flowing value is refused", () => {
  const meet = (clock, same) =>
    clock.when(
      (_, { x }) => same(x).eq(500),
      (b, { found }) => b.add(found, 1),
    );
  expect(() => withFunction(meet)).toThrow(/cannot follow a plain function.*>=/);
});

test("the jumps of a sawtooth add no error", () => {
  expect(rowAt("var d = 0.0  flow f { change d by time % 1 }  observe d = d", 200).d).toBeCloseTo(100, 6);
});

test.each([
  [1e-3, "update events"],
  [1e-5, "update events"],
  [1e-5, "update ordered  step 70"],
])("a saturated drain with Km = %d stops at 0 under %s", (km, schedule) => {
  const { a } = rowAt(
    `var a = 1000.0  flow clear { change a by -a / (${km} + a) }  observe a = a  schedule { ${schedule} }`,
    2100,
  );
  expect(a).toBeGreaterThanOrEqual(0);
  expect(a).toBeLessThan(1e-9);
});
