import fc from "fast-check";
import { expect, test } from "vitest";
import { rows } from "../../src/algebra/index.ts";
import { conserves, preserves } from "../../src/testing/index.ts";
import { libraryText } from "../support/library.ts";
import { modelOf } from "../support/models.ts";

/** The story of the smallest failure, on one line, or "". */
function failure(property, seed = 1) {
  const { counterexample } = fc.check(property, { seed });
  return counterexample ? fc.stringify(counterexample[0]).trim().replace(/\s+/g, " ") : "";
}

const RATE = "timer ContinuousHazard(1)";

test.each([1, 2, 3])("a fault at one constant's edge is found, and cut down to one part (seed %i)", (seed) => {
  const model = modelOf(
    `object P { age: int, x: int }  rule grow { keep p: P  when p.age <= 120  set p.age += 1  ${RATE} }`,
  );
  expect(failure(preserves(model, "not exists(p: P where p.age > 120)", { seed }), seed)).toBe(
    "rule grow breaks not exists(p: P where p.age > 120) before: P 1: age = 120, x = 0 " +
      "the step: rule grow fires for p = P 1 after: P 1: age = 121, x = 0",
  );
  expect(failure(preserves(model, "not exists(p: P where p.age > 121)", { seed }), seed)).toBe("");
});

test("states are bent to meet a total, also while they shrink", () => {
  const model = (tip) =>
    modelOf(`object P { cash: int }  invariant sum(p.cash for p: P) == 12345
      rule give { keep a: P, b: P  set a.cash -= 1, b.cash += ${tip}  ${RATE} }`);
  expect(failure(preserves(model(1)))).toBe("");
  expect(failure(preserves(model(2)))).toMatch(/before: P 1: cash = -?\d+ P 2: cash = -?\d+ the step/);
});

test("a pattern that chance would never make is planted", () => {
  const model = modelOf(`object N { k: int }  object E { src: N, tgt: N }  var found = false
    rule r { keep a: N(k = 17), b: N(k = 29), c: N(k = a.k * b.k), E(src = a, tgt = b), E(src = b, tgt = c)
             require E(src = c, tgt = a)  set found = true  ${RATE} }`);
  expect(failure(preserves(model, "not found"))).toMatch(/^rule r breaks not found .*k = 493/);
});

test("states are cut from real runs that are too large to search", () => {
  const model = modelOf(`object C { x: int, y: int }  object E { src: C, tgt: C }  var seen = 0
    rule hub { keep c: C  when sqrt(count(E(src = c)) * count(E(tgt = c))) % 9 == 8  set seen += 1  ${RATE} }
    init { grid(C, E, width = 30, height = 30, neighbours = 8) }  schedule { until 1 }`);
  expect(failure(conserves(model, "seen"))).toMatch(/^rule hub changes seen from 0 to 1/);
});

const doses = (timer, ties = "together") =>
  modelOf(`object P { dosed: bool }  var stock = 1  invariant stock >= 0
    rule dose { keep p: P(dosed = false)  when stock > 0  set p.dosed = true, stock -= 1  ties ${ties}  timer ${timer} }`);

test("firings in turn keep what each of them keeps", () => {
  expect(fc.check(preserves(doses("DiscreteHazard(1)", "in_turn")), { seed: 1 }).failed).toBe(false);
});

test("a round breaks what each of its firings keeps", () => {
  expect(failure(preserves(doses("DiscreteHazard(1)")))).toMatch(
    /^a round of dose breaks stock >= 0 before: P 1: dosed = false P 2: dosed = false stock = 1 all at once/,
  );
  expect(failure(preserves(doses("Immediate")))).toBe("");
  expect(failure(preserves(doses("ContinuousHazard(1)")))).toBe("");
});

test("a synchronous round keeps what each of its firings breaks", () => {
  const shift = (update) =>
    modelOf(`object C { left: C unique, load: int }  schedule { update ${update} }
      rule shift { keep c: C  set c.load = c.left.load  timer DiscreteHazard(1) }`);
  expect(failure(conserves(shift("synchronous"), "sum(c.load for c: C)"))).toBe("");
  expect(failure(conserves(shift("ordered"), "sum(c.load for c: C)"))).toMatch(/^rule shift changes/);
});

test.each([
  ["rule clamp { when v < 0  set v = 0  timer Immediate }", ""],
  ["when v < 0 { set v = 0 }", ""],
  [
    "rule clamp { when v < 0 and v > -5  set v = -5  timer Immediate }",
    "which sets off: rule clamp fires after: v = -5",
  ],
])("an invariant is tested after what a step sets off: %s", (mend, ending) => {
  const story = failure(preserves(modelOf(`var v = 3  rule use { set v -= 2  ${RATE} }  ${mend}`), "v >= 0"));
  expect(story.slice(story.indexOf("which"))).toBe(ending);
});

test("blocks and rare chances are tested, and rates of 0 are not", () => {
  const model = (text) => modelOf(`var v = 0  invariant v >= 0\n${text}`);
  expect(failure(preserves(model("every 2 { set v -= 1 }")))).toMatch(
    /^block every:2 breaks v >= 0 before, at time 2: v = 0 /,
  );
  expect(failure(preserves(model(`rule r { chance 1e-9  set v -= 1  ${RATE} }`)))).toMatch(/^rule r breaks/);
  expect(failure(preserves(model("rule r { set v -= 1  timer ContinuousHazard(v) }")))).toBe("");
});

test("functions read the instance and the vars, and assumptions narrow the states", () => {
  const model = modelOf(`object P { x: real }  var pot = 0.0  var cut = 0.1
    rule tax { keep p: P  set p.x -= cut * p.x, pot += cut * p.x  ${RATE} }`);
  const held = (world) => rows(world, "P").reduce((sum, { x }) => sum + x, 0);
  expect(failure(conserves(model, (world, { pot }) => held(world) + pot))).toBe("");
  expect(failure(conserves(model, held))).toMatch(/^rule tax changes held from/);
  const solvent = (world) => rows(world, "P").every(({ x }) => x >= 0);
  expect(failure(preserves(model, solvent))).toMatch(/^rule tax breaks solvent/);
  expect(failure(preserves(model, solvent, { assuming: "cut <= 1" }))).toBe("");
});

test("fast-check's seed and path replay a failure", () => {
  const property = () => preserves(doses("DiscreteHazard(1)"));
  const { seed, counterexamplePath: path, counterexample } = fc.check(property(), { seed: 5 });
  const again = fc.check(property(), { seed, path, endOnFailure: true });
  expect(fc.stringify(again.counterexample)).toBe(fc.stringify(counterexample));
  expect(() => fc.assert(property(), { seed })).toThrow(/a round of dose breaks stock >= 0\n {2}before/);
});

test("a property that could not fail is refused", () => {
  const model = modelOf(`object A  var v = 0  rule up { set v += 1  ${RATE} }  rule big { create 500 of A  ${RATE} }`);
  expect(() => preserves(model)).toThrow(/has no invariant/);
  expect(() => preserves(model, "v != v")).toThrow(/no small state was found/);
  expect(() => preserves(model, "v >= 0")).toThrow(/big \(a run error: it makes 500 parts.* fired in no small state/);
  expect(failure(preserves(model, "v >= 0", { skip: ["big"] }))).toBe("");
  expect(() => preserves(model, () => {})).toThrow(/must give a boolean/);
  expect(() => preserves(model, "w >= 0")).toThrow(/invariant:1:1: .*"w"/);
  expect(() => conserves(model, "v > 0")).toThrow(/must be a number/);
  expect(() => conserves(model, "v", { skp: [] })).toThrow(/did you mean "skip"/);
});

test("a crowded neighbourhood is found: Schelling's agents move, and none is lost", () => {
  const schelling = modelOf(libraryText("schelling"));
  expect(() => conserves(schelling, "count(Agent)")).toThrow(/: shift fired in no small state/);
  expect(fc.check(conserves(schelling, "count(Agent)", { skip: ["shift"] }), { seed: 1, numRuns: 10 }).failed).toBe(
    false,
  );
});
