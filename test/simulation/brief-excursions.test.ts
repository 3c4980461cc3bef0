// A steady flow is integrated in very long steps. Nothing brief that happens within one may be stepped over.
import { expect, test } from "vitest";
import { rowsOf } from "../support/models.ts";

const last = (text, until) => rowsOf(`${text}  schedule { until ${until}  sample ${until} }`).at(-1);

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
  expect(last(`${model} ${counting(condition)}`, until).n).toBe(times);
});

test("a period is still seen after thousands of them", () => {
  const late = `${CLOCK}  var on = false  at 20000 { set on = true }`;
  expect(last(`${late} ${counting("on and x % 10 > 9.99")}`, 20205).n).toBe(20);
});

test("a value overtakes one that is nearly as fast", () => {
  const { met } = last(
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
  const { dose } = last(
    `${model}  var dose = 0.0  flow feed { change dose by max(0, sin(${phase}) - 0.99) }  observe dose = dose`,
    500,
  );
  expect(dose / (2 * (Math.sin(half) - 0.99 * half))).toBeCloseTo(80, 1);
});

test("a part feels another at every passing", () => {
  const { felt } = last(
    `${LAPS}
     flow feel { keep a: P(v = 0), b: P  change a.felt by exp(-(10 * distance(a, b)) ^ 2) }
     observe felt = max(p.felt for p: P)`,
    100,
  );
  expect(felt).toBeCloseTo(Math.sqrt(Math.PI), 4);
});

test("two soft balls from far apart bounce", () => {
  const { v } = last(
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
  const { dose } = last(
    `${CLOCK}  var dose = 0.0
     object Source { at: real = 500 }
     flow feed { change dose by ${term} }
     init { create Source }
     observe dose = dose`,
    1000,
  );
  expect(dose).toBeCloseTo(area, 2);
});

test("the jumps of a sawtooth add no error", () => {
  expect(last("var d = 0.0  flow f { change d by time % 1 }  observe d = d", 200).d).toBeCloseTo(100, 6);
});

test.each([
  [1e-3, "update events"],
  [1e-5, "update events"],
  [1e-5, "update ordered  step 70"],
])("a saturated drain with Km = %d stops at 0 under %s", (km, schedule) => {
  const { a } = last(
    `var a = 1000.0  flow clear { change a by -a / (${km} + a) }  observe a = a  schedule { ${schedule} }`,
    2100,
  );
  expect(a).toBeGreaterThanOrEqual(0);
  expect(a).toBeLessThan(1e-9);
});
