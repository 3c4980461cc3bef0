import { expect, test } from "vitest";
import { Fault } from "../../src/model/errors.ts";
import { read } from "../../src/reference/parts.ts";
import { world } from "./world.ts";

// Sites are parts 1 to 3. Agent 4 is on site 1 and agent 5 on site 2.
const board = (rules, policy = "first", seed = 1) =>
  world(
    `object Site { n: int }  object Agent { at: Site unique, n: int = 0 }  var v = 0
    init { create a: Site(n = 1), b: Site(n = 2), Site(n = 3), Agent(at = a, n = 1), Agent(at = b, n = 2) }
    ${rules.map((rule, i) => `rule r${i} { ${rule}  timer DiscreteHazard(1) }`).join("\n")}
    schedule { conflict ${policy} }`,
    seed,
  );

test("a glider of Conway's Life moves one cell diagonally in four rounds", () => {
  const near = "count(o: Cell(on = true) where o != c and abs(o.x - c.x) <= 1 and abs(o.y - c.y) <= 1)";
  const w = world(`object Cell { x: int = count(Cell) % 6, y: int = floor(count(Cell) / 6), on: bool = false }
    let place(c: Cell) = 6 * c.y + c.x
    init { create 36 of Cell  for c: Cell where place(c) == 1 or place(c) == 8 or c.y == 2 and c.x < 3 { set c.on = true } }
    rule birth { keep c: Cell(on = false)  when ${near} == 3  set c.on = true  timer DiscreteHazard(1) }
    rule death { keep c: Cell(on = true)  when abs(${near} - 2.5) > 1  set c.on = false  timer DiscreteHazard(1) }`);
  const alive = ({ instance }) => instance.tables[0].columns[2].flatMap((on, cell) => (on ? [cell] : []));
  const after = [1, 2, 3, 4].reduce((state) => w.round(state).state, w.scope.state);
  expect(alive(w.scope.state)).toEqual([1, 8, 12, 13, 14]);
  expect(alive(after)).toEqual([8, 15, 19, 20, 21]);
});

test("a firing reads the state before it, so two agents can swap unique targets", () => {
  const w = board(["keep a: Agent(n = 1), b: Agent  set a.at = b.at, b.at = a.at"]);
  const { state } = w.round();
  expect([4, 5].map((agent) => read(state, 1, 0, agent))).toEqual([2, 1]);
  expect(read(w.scope.state, 1, 0, 4)).toBe(1);
});

const ONE = "a: Agent(n = 1)";
const FREE = "s: Site(n = 3)";

test.each([
  ["both delete one part", [`delete ${ONE}`, `delete ${ONE}`], ["conflict"]],
  ["one deletes by a cascade", [`delete ${ONE}`, "delete Site(n = 1)  dangling cascade"], []],
  ["both write one value to a field", [`keep ${ONE}  set a.n = 1`, `keep ${ONE}  set a.n = 1`], ["conflict"]],
  ["both write a var that neither reads", ["set v = 1", "set v = 2"], []],
  ["one sets and one adds", ["set v = 1", "set v += 1"], ["conflict"]],
  ["both add", ["set v -= 1", "set v += 1"], []],
  ["one sets what the other deletes", [`delete ${ONE}`, `keep ${ONE}  set a.n = 7`], []],
  ["both take one target", [`keep ${ONE}, ${FREE}  set a.at = s`, `keep ${FREE}  create Agent(at = s)`], ["conflict"]],
  ["each takes a new target", Array(2).fill("create s: Site(n = 0), Agent(at = s)"), []],
  [
    "a deleted part takes nothing",
    [`delete ${ONE}  keep ${FREE}  set a.at = s`, `keep ${FREE}  create Agent(at = s)`],
    [],
  ],
  ["another firing frees the target", [`delete ${ONE}`, "keep s: Site(n = 1)  create Agent(at = s)"], ["unique"]],
  ["it frees the target itself", [`delete ${ONE}  create Agent(at = a.at)`], []],
  ["only a cascade frees the target", ["delete s: Site(n = 1)  create Agent(at = s)  dangling cascade"], ["unique"]],
  [
    "one points at a blocked deletion",
    [`delete ${FREE}  dangling block`, `keep ${FREE}  create Agent(at = s)`],
    ["conflict"],
  ],
  [
    "one points at a cascading deletion",
    [`delete ${FREE}  dangling cascade`, `keep ${FREE}  create Agent(at = s)`],
    [],
  ],
  ["completion comes before chance", [`per ${ONE}  keep Site(n = 9)  chance 0`], ["no_completion"]],
  ["chance comes before unique", [`keep ${ONE}  create Agent(at = a.at)  chance 0`], ["chance"]],
])("rejections when %s", (_, rules, reasons) => {
  expect(
    board(rules)
      .round()
      .rejected.map(({ reason }) => reason),
  ).toEqual(reasons);
});

test("cascades come last, and take new parts too", () => {
  const { state } = board([`delete ${FREE}  dangling cascade`, `keep ${FREE}  create Agent(at = s)`]).round();
  expect([state.births.flat(), state.born]).toEqual([[1, 2, 4, 5], 6]);
});

test("each policy settles a chain of conflicts in its own way", () => {
  const chain = ["set v += 1", `keep ${ONE}  set v = 2, a.n = 2  priority 1`, `keep ${ONE}  set a.n = 3`];
  const winners = (policy, seed) =>
    board(chain, policy, seed)
      .round()
      .firings.map(({ rule }) => rule)
      .join();
  expect(["first", "priority", "reject"].map((policy) => winners(policy, 1))).toEqual(["0,2", "1", ""]);
  expect(new Set(Array.from({ length: 20 }, (_, seed) => winners("random", seed)))).toEqual(new Set(["0,2", "1"]));
});

test("parts are born in rule order, then oldest match first, then as written", () => {
  const { firings, state } = board([
    "keep a: Agent  create a.n of Site(n = 0), Agent(at = s), s: Site(n = 9)",
    "create Site(n = 8)",
  ]).round();
  expect(firings.map(({ created }) => created)).toEqual([[6, 7, 8], [9, 10, 11, 12], [13]]);
  expect([7, 11].map((agent) => read(state, 1, 0, agent))).toEqual([8, 12]);
});

test("a completion is drawn in proportion to its weight", () => {
  const w = board([`per ${ONE}  keep s: Site  weight s.n`]);
  const draws = Array.from({ length: 3000 }, () => w.round().firings[0].matched[1]);
  for (const site of [1, 2, 3]) {
    const p = site / 6;
    expect(Math.abs(draws.filter((d) => d === site).length - 3000 * p)).toBeLessThan(
      4.5 * Math.sqrt(3000 * p * (1 - p)),
    );
  }
});

test.each([
  "keep a: Agent, s: Site  set a.at.n = 1, s.n = 1",
  "keep a: Agent, s: Site  set a.at.n += 1, s.n = 1",
  "keep a: Agent  chance a.n",
  "per Agent  keep s: Site  weight s.n - 2",
  "set v += 9007199254740991, v += 1",
])("a run error: %s", (rule) => {
  const w = board([rule]);
  expect(() => w.round()).toThrow(Fault);
});

const recording = (clauses: string) =>
  world(`var latest = 0  object P { k: int, done: bool = false }
    rule finish { keep p: P  set p.done = true, latest = p.k  ties together  timer DiscreteHazard(1)  priority p.k % 3 }
    ${clauses}
    init { create P(k = 1), P(k = 2), P(k = 3) }
    observe done = count(P(done = true))  observe latest = latest`);

test.each([
  ["schedule { conflict priority }", [3, 2]],
  ["schedule { conflict first }", [3, 1]],
  ["rule more { set latest += 10  timer DiscreteHazard(1)  priority 9 }", [0, 10]],
  ["rule reads { when latest == 0  set latest = 7  ties together  timer DiscreteHazard(1)  priority 9 }", [0, 7]],
])("a var that no rule reads is a record, whose first value stands: %s", (clauses, expected) => {
  const { round, observe } = recording(clauses);
  expect(observe(round().state)).toEqual(expected);
});

const GRAPH = `object V { ready: bool = false }  object E { src: V, tgt: V }  object Label { on: E }
  init { create a: V, b: V(ready = true), c: V, e: E(src = a, tgt = b), E(src = b, tgt = c), E(src = b, tgt = b), Label(on = e) }`;

test.each([
  ["clone v as w", [4, 8, 2]],
  ["clone v as w  clone v as u", [5, 15, 3]],
  ["clone v as w except Label", [4, 8, 1]],
  ["clone v as w except e: E where e.src != v", [4, 7, 1]],
  ["delete c: V, E(src = v, tgt = c)  when c != v  clone v as w  dangling block", [3, 6, 2]],
  ["keep c: V, E(src = v, tgt = c)  merge v into c", [2, 3, 1]],
  ["keep c: V, E(src = v, tgt = c)  clone v as w  merge w into c", [3, 8, 2]],
])("%s leaves these numbers of vertices, edges and labels", (clauses, expected) => {
  const { round, observe } = world(`${GRAPH}  rule r { keep v: V(ready = true)  ${clauses}  timer Immediate }`);
  expect(observe(round().state)).toEqual(expected);
});

test("a clone in a symmetric graph copies each edge with its inverse", () => {
  const { round, observe } = world(`object V { ready: bool }  object E { src: V, tgt: V, inv: E }
    equation e: E => e.inv.inv == e  equation e: E => e.inv.src == e.tgt  equation e: E => e.inv.tgt == e.src
    rule r { keep v: V(ready = true)  clone v as w  timer Immediate }
    init { create a: V(ready = true), b: V(ready = false), e: E(src = a, tgt = b, inv = f), f: E(src = b, tgt = a, inv = e) }
    observe edges = count(E)  observe paired = count(e: E where e.inv.inv == e and e.inv.src == e.tgt)`);
  expect(observe(round().state)).toEqual([4, 4]);
});

test.each([
  ["two merges into one part", "merge a into b", "merge c into b", []],
  ["a chain of merges", "merge a into b", "merge b into c", ["conflict"]],
  ["a link to what is merged away", "merge a into b", "create E(src = a, tgt = c)", ["conflict"]],
  ["clones at the two ends of an edge", "clone a as w", "clone b as w", ["conflict"]],
  ["clones with no edge between them", "clone a as w", "clone c as w", []],
])("rejections in a round with %s", (_, first, second, reasons) => {
  const rule = (name, clause) =>
    `rule ${name} { keep a: V(k = 1), b: V(k = 2), c: V(k = 3)  ${clause}  ties together  timer DiscreteHazard(1) }`;
  const { round } =
    world(`object V { k: int }  object E { src: V, tgt: V }  ${rule("one", first)}  ${rule("two", second)}
    init { create a: V(k = 1), b: V(k = 2), V(k = 3), E(src = a, tgt = b) }`);
  expect(round().rejected.map(({ reason }) => reason)).toEqual(reasons);
});

test("pushes on a coordinate add up, and wrap", () => {
  const { round, observe } = world(`space { x wrap 10 }  object P { x: real }  object Push
    rule push { keep p: P, Push  set p.x += 4  timer DiscreteHazard(1) }
    init { create P(x = 9), 3 of Push }  observe x = sum(p.x for p: P)`);
  expect(observe(round().state)).toEqual([1]);
});
