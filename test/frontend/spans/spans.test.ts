import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { checkBuilt } from "../../../src/frontend/builder/checked.ts";
import { parseOverrides } from "../../../src/frontend/language/overrides.ts";
import {
  abmRule,
  ContinuousHazard,
  count,
  DiscreteHazard,
  empty,
  extend,
  forbid,
  homomorphism,
  identity,
  inclusion,
  instance,
  int,
  isIsomorphic,
  matches,
  model,
  parseModel,
  partial,
  pattern,
  printModel,
  random,
  real,
  rule,
  schema,
  showExpression,
  span,
  spanOf,
  toData,
  variable,
} from "../../../src/index.ts";
import { loadModel } from "../../../src/node.ts";
import { prepare } from "../../../src/simulation/prepare.ts";
import { Run } from "../../../src/simulation/run.ts";
import lifeSpeltOut from "../../bench/life-idiom.ts";
import life from "../../bench/life-span.ts";
import { compare, EACH_ALONE, spanSteps, stateOf } from "./firings.ts";
import { bothWays } from "./manual/graph.ts";

const tick = DiscreteHazard(1);
const Graph = schema({ V: { n: int }, E: { src: "V", tgt: "V", w: real } });
const vertices = (V) => partial(Graph, { V });
const built = (...rules) => model(Graph).rules(rules).build();
const printed = (...rules) =>
  printModel(built(...rules))
    .replace(/^.*?(?=rule )/s, "")
    .replace(/\s+/g, " ")
    .trim();

test("Life from spans has the trajectory of the file, and is planned with the same strategies", () => {
  const overrides = parseOverrides({ set: ["n=24"], until: "30", sample: "1" });
  const [spans, file] = [checkBuilt(life.declarations, overrides), loadModel("rules/life.rules", overrides)].map((m) =>
    prepare(m),
  );
  const alive = (prepared) => Array.from(new Run(prepared, { seed: 1 }).rows(), ({ values }) => values[0]);
  expect(alive(spans)).toEqual(alive(file));
  expect(spans.strategies.toSorted()).toEqual(file.strategies.toSorted());
  expect(spans.compiled.plan.dynamics.watchers.length).toBe(file.compiled.plan.dynamics.watchers.length);

  // With its neighbours spelt out, it still keeps nothing for each edge that changes, and its firings claim nothing.
  const speltOut = prepare(checkBuilt(lifeSpeltOut.declarations, overrides));
  expect(alive(speltOut)).toEqual(alive(file));
  expect(speltOut.strategies).toContain("relayed counter");
  expect(speltOut.compiled.plan.dynamics.resources).toEqual(file.compiled.plan.dynamics.resources);
});

test("legs that are not monic become clone and merge", () => {
  const edge = pattern(Graph, { V: ["a", "b"], E: { e: { src: "a", tgt: "b" } } });
  const split = span(edge, pattern(edge, { V: { twin: { n: 0 } }, E: { e: { src: "twin" } } }), {
    clone: { twin: "a" },
  });
  expect(printed(abmRule("split", split, tick))).toContain(
    "clone a as t(n = 0) except e2: E where e2 == e set e.src = t",
  );
  const fuse = (V) => printed(abmRule("fuse", span(edge, pattern(Graph, { V }), { merge: { b: "a" } }), tick));
  expect(fuse({ a: { n: 1 } })).toContain("set a.n = 1 merge b into a");
  expect(fuse(["a"])).toContain("when a.n == b.n merge b into a");
});

test.each([
  [
    "keep v: V(n = 2)  clone v as w(n = v.n - 1)",
    {
      V: [2, 5, 1],
      E: [
        [0, 1],
        [0, 0],
        [2, 1],
        [0, 2],
        [2, 0],
        [2, 2],
      ],
    },
  ],
  [
    "keep v: V(n = 2), u: V, e: E(src = v, tgt = u)  clone v as w  set e.src = u",
    {
      V: [2, 5, 2],
      E: [
        [1, 1],
        [0, 0],
        [2, 1],
        [0, 2],
        [2, 0],
        [2, 2],
      ],
    },
  ],
  [
    "keep v: V(n = 2)  delete E(src = v, tgt = v)  clone v as w",
    {
      V: [2, 5, 2],
      E: [
        [0, 1],
        [2, 1],
      ],
    },
  ],
  [
    "keep v: V(n = 2)  delete u: V  clone v as w  dangling cascade",
    {
      V: [2, 2],
      E: [
        [0, 0],
        [0, 1],
        [1, 0],
        [1, 1],
      ],
    },
  ],
  ["keep v: V(n = 2)  delete u: V  clone v as w  dangling block", undefined],
  [
    "keep a: V(n = 2), b: V  merge a into b",
    {
      V: [5],
      E: [
        [0, 0],
        [0, 0],
      ],
    },
  ],
  [
    "keep a: V(n = 2), b: V  clone a as w  merge w into b  set b.n += a.n",
    {
      V: [2, 7],
      E: [
        [0, 1],
        [0, 0],
        [1, 1],
        [0, 1],
        [1, 0],
        [1, 1],
      ],
    },
  ],
])("the span of { %s } clones and merges as the language says", (clauses, after) => {
  const net = parseModel(
    `object V { n: int }  object E { src: V, tgt: V }  rule r { ${clauses}  timer ${EACH_ALONE} }`,
  );
  const graph = ({ V, E }) =>
    instance(net.schema, { V: V.map((n) => ({ n })), E: E.map(([src, tgt]) => ({ src, tgt })) });
  const steps = spanSteps(
    net,
    "r",
    stateOf(
      graph({
        V: [2, 5],
        E: [
          [0, 1],
          [0, 0],
        ],
      }),
    ),
  );
  expect(steps.map(({ result }) => isIsomorphic(result(), graph(after)))).toEqual(after ? [true] : []);
});

test.each([
  "keep v: V  clone v as w(n = v.n + 1)",
  "keep v: V, e: E(src = v)  clone v as w  clone v as x  set e.src.n += 1",
  "keep u: V, v: V  clone u as x  clone v as y  create f: E(src = x, tgt = y, inv = g), g: E(src = y, tgt = x, inv = f)",
  "keep u: V, v: V  overlap  clone u as x  clone v as y",
  "keep u: V  delete v: V  clone u as x  dangling cascade",
  "keep u: V, v: V  delete e: E(src = u, tgt = v), E(inv = e)  merge u into v  set v.n += u.n  dangling cascade",
])("on a symmetric graph, every firing of { %s } is a rewrite along its span", (clauses) => {
  const net = parseModel(`object V { n: int }  object E { src: V, tgt: V, inv: E }  object Label { on: E }
    equation e: E => e.inv.inv == e  equation e: E => e.inv.src == e.tgt  equation e: E => e.inv.tgt == e.src
    rule r { ${clauses}  timer ${EACH_ALONE} }  schedule { sample 100 }`);
  const E = bothWays([
    [0, 1],
    [1, 2],
    [1, 1],
  ]);
  const state = stateOf(instance(net.schema, { V: [{ n: 1 }, { n: 2 }, { n: 4 }], E, Label: [{ on: 0 }, { on: 4 }] }));
  const seeds = Array.from({ length: 12 }, (_, seed) => seed);
  expect(compare(net, state, spanSteps(net, "r", state), seeds)).toBe(12);
});

test("a span may say how its ties fire, and its rule hands that back", () => {
  const same = identity(vertices(1));
  const timed = abmRule("wait", rule(same, same), tick, { ties: "in_turn" });
  expect(spanOf(built(timed), "wait").ties).toBe("in_turn");
});

test("variables, a guard, a basis and a timer ride beside the span", () => {
  const [n, m] = [variable("n"), variable("m")];
  const [L, I] = [vertices([{ n }, {}]), vertices([{ n }, {}])];
  const R = partial(Graph, {
    V: [{ n }, { n }],
    E: [
      { src: 0, tgt: 1, w: m },
      { src: 1, tgt: 0, w: m },
    ],
  });
  const link = abmRule("link", rule(inclusion(I, L), inclusion(I, R)), (at) => ContinuousHazard(at.variable("n")), {
    per: { V: [0] },
    when: (at) => at.part("V", 1).n.lt(at.variable("n")),
    weight: (at) => at.count("E", { src: at.part("V", 1) }),
    values: { m: random() },
  });
  expect(printed(link)).toBe(
    "rule link { per v: V keep v2: V let v3 = random() create e: E(src = v, tgt = v2, w = v3), e2: E(src = v2, tgt = v, w = v3) " +
      "set v2.n = v.n when v2.n < v.n timer ContinuousHazard(v.n) weight count(E(src = v2)) }",
  );
});

test("conditions that identify parts, share variables or fix them agree with the algebra", () => {
  const [x, y] = [variable("x"), variable("y")];
  const L = vertices([{ n: x }, { n: y }]);
  const conditions = [
    forbid(homomorphism(L, vertices([{ n: x }]))),
    forbid(homomorphism(L, vertices([{ n: x }, { n: x }]), { V: [0, 1] })),
    count(homomorphism(L, vertices([{ n: 1 }, { n: y }]), { V: [0, 1] }), 1),
    count(extend(L, { V: [{ n: y }] }), 1),
    count(extend(L, { V: [{ n: x }, { n: x }] }), 4, { monic: false }),
    count(homomorphism(L, vertices([{ n: y }, { n: x }, { n: y }]), { V: [1, 2] }), { min: 2 }, { monic: "new" }),
  ];
  const state = instance(Graph, { V: [{ n: 1 }, { n: 1 }, { n: 2 }] });
  for (const ac of conditions) {
    const span = rule(identity(L), identity(L), { ac, monic: false });
    const expected = [...matches(span, state)].map(({ components }) => String(components[0].map((row) => row + 1)));
    const run = new Run(prepare(built(abmRule("r", span, tick))), { seed: 1, state: stateOf(state) });
    expect(
      run
        .clocks(0)
        .map(({ match }) => String(match))
        .sort(),
    ).toEqual(expected.sort());
    expect(expected.length % 9).toBeGreaterThan(0);
  }
});

const nothing = partial(Graph);
const one = identity(vertices(1));
const fresh = rule(identity(nothing), extend(nothing, { V: [{ n: variable("k") }] }));

test.each([
  [fresh, {}, "R's variable k is not in L, so it needs a value"],
  [fresh, { values: { k: 1, j: 2 } }, "j is given a value, but is no variable that R has and L lacks"],
  [rule(inclusion(one.dom, vertices([{ n: 1 }])), one), {}, "V 0 of L would lose its n"],
  [rule(identity(nothing), extend(nothing, { V: 1 })), {}, "a new V needs a value for n"],
  [rule(one, one), { per: { V: [1] } }, "L has no V 1"],
  [rule(one, one), { when: (at) => at.variable("z") }, "L has no variable z"],
  [rule(extend(one.dom, { V: 1 }), one, { semantics: "SPO", monic: false }), {}, "V 0 and V 1 of L may be one part"],
  [
    rule(identity(vertices(2)), homomorphism(vertices(2), vertices(1)), { monic: false }),
    {},
    "V 0 and V 1 of L may be one part",
  ],
  [rule(identity(empty(schema({ A: {} }))), identity(empty(schema({ A: {} })))), {}, "the span is on another schema"],
])("what cannot be a rule says why: %#", (span, options, message) => {
  expect(() => built(abmRule("odd", span, tick, options))).toThrow(`in rule odd: ${message}`);
});

const TOWN = `
enum Health { S, I }
var moves = 0
object House { people: int }
object Person { state: Health, home: House, age: int }
object Mask { wearer: Person unique }`;

test("a rule's span leaves open what it sets, and the rest rides beside it", () => {
  const town = parseModel(`${TOWN}
    rule move {
      per p: Person(state = S)  keep h: House
      forbid Mask(wearer = p)  when count(Person(home = p.home)) > 2 and p.age > 17
      set p.home = h, h.people += 1, moves += 1
      create 2 of House(people = 0)
      timer ContinuousHazard(1)
    }`);
  const { span, per, guards, values, assignments, creations } = spanOf(town, "move");
  const [people] = values.keys();
  expect([span.left.codom, span.left.dom, span.right.codom].map(toData)).toEqual([
    { House: [{}], Person: [{ state: "S" }], Mask: [] },
    { House: [{}], Person: [{ state: "S" }], Mask: [] },
    { House: [{ people: variable(people) }], Person: [{ state: "S", home: 0 }], Mask: [] },
  ]);
  expect(span.ac.map(({ min, max }) => [min, max])).toEqual([
    [0, 0],
    [3, undefined],
  ]);
  expect(per).toEqual({ House: [], Person: [0], Mask: [] });
  const shown = [...guards, ...values.values(), ...assignments.map(({ target }) => target)];
  expect(shown.map((expr) => showExpression(town, expr))).toEqual(["p.age > 17", "h.people + 1", "moves"]);
  expect(creations).toHaveLength(1);
  expect(() => spanOf(town, "mvoe")).toThrow('did you mean "move"?');
});

test.each([
  "delete n: Node  keep p: Node(next = n)  set p.next = n.next  dangling block",
  "delete n: Node  keep p: Node(next = n)  dangling cascade",
  "delete n: Node  keep p: Node  set p.next.k += n.k  dangling cascade",
  "keep a: Node, b: Node(k = a.k)  overlap  set a.k = b.next.k + 1",
  "delete a: Node  keep b: Node  overlap  dangling cascade",
  "keep a: Node  when 1 <= count(b: Node(next = a.next) where b != a)  let far = a.next.next  set a.next = far",
])("every firing of { %s } is a rewrite along its span", (clauses) => {
  const list = parseModel(`object Node { next: Node, k: int }  rule r { ${clauses}  timer ${EACH_ALONE} }`);
  const Node = [1, 2, 2, 4, 3, 2].map((next, row) => ({ next, k: row % 2 }));
  const state = stateOf(instance(list.schema, { Node }));
  expect(spanOf(list, "r").assignments).toEqual([]);
  const seeds = Array.from({ length: 40 }, (_, seed) => seed);
  expect(compare(list, state, spanSteps(list, "r", state), seeds)).toBe(40);
});

test("every rule of the library has a span, whose L has its atoms", () => {
  const models = readdirSync("rules").flatMap((name) => (name.endsWith(".rules") ? loadModel(`rules/${name}`) : []));
  expect(models.length).toBeGreaterThan(5);
  for (const each of models) {
    for (const { name, pattern } of each.rules) {
      const { span, atoms } = spanOf(each, name);
      expect(atoms.map(({ object }) => object)).toEqual(pattern.atoms.map(({ object }) => object));
      expect(atoms.every(({ object, row }) => row < span.left.codom.tables[object].size)).toBe(true);
    }
  }
});

test("a span wraps a coordinate that its rule adds to", () => {
  const moving = parseModel(`space { x wrap 3 }  object P { x: real }
    rule move { keep p: P  set p.x -= 5  timer ${EACH_ALONE} }`);
  const state = stateOf(instance(moving.schema, { P: [{ x: 1.5 }] }));
  expect(spanSteps(moving, "move", state)[0].result().tables[0].columns).toEqual([[2.5]]);
});
