// The grid finds just the pairs that a search of all pairs does. `distance + 0` is no join, and so serves as that search.
import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf, rowsOf } from "../support/models.ts";

const SPACES = ["x wrap 10", "x, y", "x wrap 7, y", "x wrap 10, y wrap 3, z wrap 6"];
const RADII = ["1.5", "reach", "a.size", "b.size", "a.size + 2 * b.size", "40"];

const world = (space, radius, rest) => `
  space { ${space} }
  var reach = 0.5
  object P { x: real = 10 * random() - 2, y: real = 5 * random(), z: real = 4 * random(), size: real = random(), seen: int = 0 }
  rule walk { keep p: P  set p.x += 4 * random() - 2, p.y -= random(), p.size = 2 * random()  timer ContinuousHazard(1) }
  rule jump { keep p: P  set p.x += 1, p.z += 3  chance 0.5  timer DiscreteHazard(0.5) }
  rule born { create P  set reach = 2 * random()  timer ContinuousHazard(5) }
  rule die { delete P  timer ContinuousHazard(0.2) }
  let near(a: P, b: P) = distance(a, b) < ${radius}
  let slowly(a: P, b: P) = distance(a, b) + 0 < ${radius}
  init { create 30 of P }
  ${rest}
  schedule { until 2  sample 0.1 }`;

test.each(SPACES.flatMap((space, i) => RADII.filter((_, k) => (i + k) % 2 === 0).map((radius) => [space, radius])))(
  "in %s, within %s: clocks, conditions, blocks and observables see every pair",
  (space, radius) => {
    const model = modelOf(
      world(
        space,
        radius,
        `rule meet { keep a: P, b: P where near(a, b)  timer ContinuousHazard(1e-9) }
        rule lonely { keep a: P  forbid b: P where b != a and near(a, b)  timer DiscreteHazard(1000) }
        every 0.1 { for a: P { set a.seen = count(b: P where b != a and near(a, b)) } }
        observe pairs = count(a: P, b: P where slowly(a, b))
        observe alone = count(a: P where not exists(b: P where b != a and slowly(a, b)))
        observe joined = count(a: P, b: P where near(a, b))
        observe counted = sum(a.seen for a: P)`,
      ),
    );
    const prepared = prepare(model);
    expect(
      prepared.warnings.filter(({ message }) => /goes through/.test(message) && !/observable/.test(message)),
    ).toEqual([]);
    const run = new Run(prepared, { seed: 1 });
    for (const { time, values } of run.rows()) {
      const [pairs, alone, joined, counted] = values;
      expect([...run.matchCounts().slice(4), joined]).toEqual([pairs, alone, pairs]);
      // `jump` comes after the block of its instant.
      if (time % 0.5 !== 0) expect(counted).toBe(pairs);
    }
  },
);

test("sums that share a loop are those that each would give alone", () => {
  const terms = (near) =>
    `count(b: P where ${near}(a, b)) + sum(b.size for b: P where ${near}(a, b)) + mean(offset(a.x, c.x) for c: P where ${near}(a, c))`;
  const rule = `var worst = 0.0
    rule compare { keep a: P  set worst = max(worst, abs(${terms("near")} - (${terms("slowly")})))  timer ContinuousHazard(2) }
    observe error = worst`;
  expect(rowsOf(world("x wrap 10, y", "2", rule)).at(-1).error).toBeLessThan(1e-12);
});

test("so are sums over a smaller radius or with more conditions, which join the widest one's loop", () => {
  const sums = [
    ["1", "D <= 2"],
    ["b.size", "D < 0.7 and b != a"],
    ["b.x", "2 >= D and b.size > 0.5"],
    ["b.y", "D < 2"],
    ["b.z", "D > 1 and D < 1.5"],
  ].map(([term, condition], i) => [
    `sum(${i + 0.5} * ${term} for b: P where ${condition})`,
    `count(b: P where ${condition})`,
  ]);
  const terms = `${sums.flat().join(" + ")} + mean(b.size for b: P where D < 0.7)`;
  // Each search of all pairs is made unlike the others, so that it has a loop to itself.
  let searches = 0;
  const slowly = terms.replaceAll("D", () => `distance(a, b) + 0 * b.size * ${++searches}`);
  const rule = (other) => `var worst = 0.0
    rule compare { keep a: P  set worst = max(worst, abs(${terms.replaceAll("D", "distance(a, b)")} - (${other})))  timer ContinuousHazard(2) }
    observe error = worst`;
  expect(rowsOf(world("x wrap 10, y", "2", rule(slowly))).at(-1).error).toBeLessThan(1e-11);
  const { loops } = prepare(modelOf(world("x wrap 10, y", "2", rule("0")))).compiled.plan.dynamics.rules.at(-1).firing
    .rewrite;
  // `< 2` is not known to lie within `<= 2`.
  expect(loops).toHaveLength(2);
});

test.each(["integrator adaptive", "integrator split  step 0.25", "update ordered  step 0.25"])(
  "a coordinate that flows goes round the torus, with %s",
  (schedule) => {
    const rows = rowsOf(`
      space { x wrap 10 }
      object Runner { x: real = 9, east: real = 0 }
      object Post { x: real = 1 }
      flow run { keep r: Runner  change r.x by 4 }
      flow clock { keep r: Runner  when r.x >= 5  change r.east by 1 }
      init { create Runner, Post }
      observe at = sum(r.x for r: Runner)
      observe passing = count(r: Runner, p: Post where distance(r, p) < 0.1)
      observe east = sum(r.east for r: Runner)
      schedule { ${schedule}  until 5  sample 0.5 }`);
    for (const { time, at, passing } of rows) {
      expect(at).toBeCloseTo((9 + 4 * time) % 10, 9);
      expect(passing).toBe(time === 0.5 || time === 3 ? 1 : 0);
    }
    if (!schedule.includes("step")) expect(rows.at(-1).east).toBeCloseTo(2.5, 6);
  },
);

test("forces between neighbours follow the positions within a step", () => {
  // The gap g obeys g' = 2 (1 - g).
  const { gap } = rowsOf(`
    space { x wrap 10 }
    object Cell { x: real }
    let push(a: Cell, b: Cell) = (1 - distance(a, b)) * offset(b.x, a.x) / distance(a, b)
    flow apart { keep a: Cell  change a.x by sum(push(a, b) for b: Cell where b != a and distance(a, b) < 1) }
    init { create Cell(x = 9.9), Cell(x = 0.1) }
    observe gap = max(distance(a, b) for a: Cell, b: Cell)
    schedule { integrator split  step 1  until 1 }`).at(-1);
  expect(gap).toBeCloseTo(1 - 0.8 * Math.exp(-2), 5);
});
