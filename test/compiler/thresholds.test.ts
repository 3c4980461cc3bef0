// Parts that compare a global number with a fixed value of their own are found by that value.
import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf, rowsOf } from "../support/models.ts";

const riot = (threshold) => `
  object Person { threshold: int, rioting: bool = false }
  rule join {
    keep p: Person(rioting = false)  when count(Person(rioting = true)) >= p.threshold
    set p.rioting = true  timer ContinuousHazard(1)
  }
  init { create 100 of Person(threshold = ${threshold}) }
  observe rioters = count(Person(rioting = true))
  schedule { until 1000  sample 1000 }`;

test("Granovetter's crowd riots whole with thresholds from 0 to 99, and not with a 2 in place of the 1", () => {
  expect(rowsOf(riot("count(Person)")).at(-1).rioters).toBe(100);
  expect(rowsOf(riot("if count(Person) == 1 then 2 else count(Person)")).at(-1).rioters).toBe(1);
});

test.each([
  ["<", (a, b) => a < b],
  ["<=", (a, b) => a <= b],
  [">", (a, b) => a > b],
  [">=", (a, b) => a >= b],
  ["==", (a, b) => a === b],
  ["!=", (a, b) => a !== b],
])("after each jump of a var, the matches of %s are those that meet it", (op, holds) => {
  const limits = [-Infinity, -1, 0, 0, 0.5, 2, 2, Infinity, Number.NaN];
  const levels = [2, 0, 3, Number.NaN, -1, 0.5, Infinity, 0, -Infinity];
  const text = (x) =>
    Number.isFinite(x) ? `${x}` : Number.isNaN(x) ? "sqrt(-one)" : `${Math.sign(x)} * exp(1000 * one)`;
  const model = modelOf(`
    var level = 1.0  var one = 1.0  object A { limit: real }
    rule left  { keep a: A  when a.limit ${op} level  timer DiscreteHazard(100) }
    rule right { keep a: A  when level ${op} a.limit  timer DiscreteHazard(100) }
    init { create ${limits.map((limit) => `A(limit = ${text(limit)})`)} }
    ${levels.map((level, i) => `at ${i + 1} { set level = ${text(level)} }`).join("  ")}`);
  const prepared = prepare(model);
  expect(prepared.strategies).toContain("range index");
  const run = new Run(prepared, { seed: 1 });
  for (const [time, level] of [1, ...levels].entries()) {
    run.advance(time);
    const wanted = (test) => limits.flatMap((limit, i) => (test(limit) ? [i + 1] : []));
    expect([0, 1].map((rule) => run.clocks(rule).map(({ match }) => match[0]))).toEqual([
      wanted((limit) => holds(limit, level)),
      wanted((limit) => holds(level, limit)),
    ]);
  }
});

test.each(["<", "<=", ">", ">=", "==", "!="])("a search that stops early decides %s as the whole count does", (op) => {
  // Hub k has k spokes. Under a stepped regime each turn searches, and the two rules share that search.
  const holds = new Function("a", "b", `return a ${op} b`);
  for (const [left, right] of [
    ["n", 2],
    ["n", 2.5],
    [2, "n"],
    [0, "n"],
  ]) {
    const side = (each) => (each === "n" ? "count(s: Spoke(hub = h) where s.size <= h.k)" : each);
    const { marks } = rowsOf(`
      object Hub { k: int, marks: int = 0 }  object Spoke { hub: Hub, size: int = 0 }
      rule mark { keep h: Hub  when ${side(left)} ${op} ${side(right)}  set h.marks += round(2 ^ h.k)  timer DiscreteHazard(1) }
      rule many { keep h: Hub  when ${side("n")} >= 2  set h.marks += 100  timer DiscreteHazard(1) }
      init { repeat 5 { create h: Hub(k = count(Hub))  create h.k of Spoke(hub = h) } }
      observe marks = sum(h.marks for h: Hub)
      schedule { update ordered  until 1 }`).at(-1);
    const met = [0, 1, 2, 3, 4].filter((n) => holds(left === "n" ? n : left, right === "n" ? n : right));
    expect(marks).toBe(met.reduce((sum, n) => sum + 2 ** n, 300));
  }
});
