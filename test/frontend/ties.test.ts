import { expect, test } from "vitest";
import { withTiesTogether } from "../../src/frontend/check/analysis/ties.ts";
import { check } from "../../src/frontend/check/check.ts";
import { parseOverrides } from "../../src/frontend/language/overrides.ts";
import { show, showTimer } from "../../src/model/text/show.ts";
import { checked, faults, said } from "./checked.ts";

const WORLD = `enum Health { S, E, I }
  object Ward { beds: int = 0, last: real = 0 }
  object P { ward: Ward, state: Health = S, group: int = 0, age: int = 0, n: int = 0, in: bool = false }
  object Edge { src: P, tgt: P }
  object Mask { on: P unique }
  object Flag { on: P }
  var v = 0  var w = 0
`;
const TICK = "timer DiscreteHazard(1)";
const refusals = (clauses, timer = TICK, rest = "") =>
  faults(`${WORLD} rule r { ${clauses}  ${timer} } ${rest}`).map(said);
const STOCK = "keep P  when v > 0  set v -= 1";

test.each([
  [STOCK, "v"],
  ["keep p: P(in = false)  when count(P(in = true)) < 10  set p.in = true", "count(P(in = true))"],
  ["keep p: P  when p.ward.beds > 0  set p.ward.beds -= 1", "p.ward.beds"],
  ["keep p: P(ward = x), x: Ward  when x.beds > 0  set p.ward.beds -= 1", "x.beds"],
  ["keep p: P  when p.ward.beds > 0  let x = p.ward  set x.beds -= 1", "p.ward.beds"],
  ["keep P, x: Ward(beds = 1)  set x.beds -= 1", "x.beds"],
  ["keep p: P  when count(q: P(ward = p.ward) where q.in and q != p) < 10  set p.in = true", "count("],
  ["keep p: P  when count(P(group = p.group, in = true)) < 10  set p.in = true", "count("],
  ["per p: P  keep x: Ward  when count(P(ward = x)) < 10  set p.ward = x", "count("],
  ["keep p: P  when sum(q.n for q: P) < 10  set p.n += 1", "sum("],
  ["keep e: Edge  forbid Flag(on = e.tgt)  create Flag(on = e.tgt)", "exists("],
  ["delete Flag  when count(Flag) > 10", "count(Flag)"],
  ["delete P  dangling cascade  when count(Flag) > 10", "count(Flag)"],
])("%s must state its ties", (clauses, quantity) => {
  expect(refusals(clauses)).toEqual([expect.stringContaining(`tests and changes ${quantity}`)]);
  expect(refusals(`${clauses}  ties together`)).toEqual([]);
  expect(refusals(`${clauses}  ties in_turn`)).toEqual([]);
});

test.each([
  // Private.
  "when v > 0  set v -= 1",
  "keep p: P  when p.n > 0  set p.n -= 1",
  "keep m: Mask  when m.on.n > 0  set m.on.n -= 1",
  "per p: P  keep Ward  when p.n > 0  set p.n -= 1",
  "keep p: P  delete Mask(on = p)  when count(e: Edge(src = p), Mask(on = e.tgt)) < 2",
  "keep p: P(in = false)  when count(e: Edge(src = p) where e.tgt.in) == 3  set p.in = true",
  "keep a: P, b: P  forbid Edge(src = a, tgt = b)  create Edge(src = a, tgt = b)",
  // Not moved.
  "keep P  when v > 0  set w += 1",
  "keep p: P(state = S)  when count(P(state = I)) > 0  set p.state = E",
  "keep p: P  when count(P(state = I)) > 0  create P(ward = p.ward)",
  "keep e: Edge  when e.src.n > 0  set e.tgt.n += 1",
  "keep e: Edge  require Mask(on = e.src)  forbid Mask(on = e.tgt)  create Mask(on = e.tgt)",
  // Protected by a conflict.
  "keep s: P(state = S), i: P(state = I), Edge(src = i, tgt = s)  set s.state = I",
  "keep P  when v > 0  set v = v - 1",
  "keep p: P  when p.ward.beds > 0  set p.ward.beds -= 1, p.ward.last = time",
  "per m: Mask  keep p: P  forbid Mask(on = p)  set m.on = p",
  "keep p: P  delete m: Mask  when m.on.n > 0  set m.on.n -= 1",
])("%s needs no ties", (clauses) => {
  expect(refusals(clauses)).toEqual([]);
});

test("only clocks that can tie in continuous time need ties", () => {
  expect(refusals(STOCK, "timer DiscreteHazard(Geometric(p = 0.5))")).toHaveLength(1);
  for (const timer of ["Immediate", "ContinuousHazard(1)", "ContinuousHazard(Uniform(min = 1, max = 2))"])
    expect(refusals(STOCK, `timer ${timer}`)).toEqual([]);
  expect(refusals(STOCK, TICK, "schedule { update synchronous }")).toEqual([]);
  expect(refusals("ties inturn")).toEqual([expect.stringContaining('"in_turn"')]);
});

test("a var that two rules test and move is shared", () => {
  expect(refusals("when v > 0  set v -= 1", TICK, `rule s { when v > 1  set v -= 2  ${TICK} }`)).toHaveLength(2);
  expect(refusals("when v > 0  set v -= 1", TICK, `rule s { set v += 2  ${TICK} }`)).toEqual([]);
});

test("a stepped model can be put in continuous time with its ties together", () => {
  const stepped = checked(`${WORLD} rule r { ${STOCK}  ${TICK} }  rule s { ${TICK} }  schedule { update uniform }`);
  const { declarations, rules } = withTiesTogether(stepped);
  expect(rules).toEqual(["r"]);
  expect(check(declarations, parseOverrides({ update: "events" })).rules[0].ties).toBe("together");
});

test.each([
  ["set v = v + 1", "v += 1"],
  ["set v = 2 + v - w", "v += 2 - w"],
  ["set v = v - w + 1", "v -= w - 1"],
  ["set v = 1 - (w - v)", "v += 1 - w"],
  ["set p.n = p.n + q.n, q.age = q.age - 1", "p.n += q.n, q.age -= 1"],
  ["set v = 1 - v", "v = 1 - v"],
  ["set v = v + v", "v = v + v"],
  ["set v = 2 * v + 1", "v = 2 * v + 1"],
  ["set p.n = v, v = v + 1", "p.n = v, v = v + 1"],
  ["priority v  set v = v + 1", "v = v + 1"],
  ["when p.n < 3  set p.n = p.n + 1", "p.n = p.n + 1"],
  ["when exists(P(n = 1))  set p.n = p.n + 1", "p.n = p.n + 1"],
])("%s means %s", (clauses, meant) => {
  const model = checked(`${WORLD} rule r { keep p: P, q: P  ${clauses}  timer Immediate }`);
  const texts = model.rules[0].assignments.map(
    ({ target, op, value }) => `${show(model, target)} ${op} ${show(model, value)}`,
  );
  expect(texts.join(", ")).toBe(meant);
});

test.each([
  ["rate = v", "events", "ContinuousHazard(v)"],
  ["mean = v + 1", "events", "ContinuousHazard(1 / (v + 1))"],
  ["rate = v", "uniform", "ContinuousHazard(Exponential(rate = v))"],
])("Exponential(%s) under %s is %s", (argument, update, timer) => {
  const model = checked(`var v = 1  rule r { timer ContinuousHazard(Exponential(${argument})) }`, { update });
  expect(showTimer(model, model.rules[0].timer)).toBe(timer);
});
