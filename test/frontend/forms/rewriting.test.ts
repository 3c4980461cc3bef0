import { expect, test } from "vitest";
import { ContinuousHazard, model, printModel, random, real, schema } from "../../../src/index.ts";
import { showAtom } from "../../../src/model/text/show.ts";
import { checked, faults, lastRow, said } from "../checked.ts";

const GRAPH = "object V { mass: real = 1, ready: bool = true }  object E { src: V, tgt: V }";
const rule = (clauses, schema = GRAPH, timer = "ContinuousHazard(1)") =>
  `${schema}  rule r { ${clauses}  timer ${timer} }`;
const warnings = (text) =>
  checked(text)
    .warnings.map(said)
    .filter((each) => /unique/.test(each));

test("a clone is a creation with the original's other fields, which links and merges may name", () => {
  const made = checked(
    rule(`keep v: V, u: V  clone v as w(mass = v.mass / 2) except e: E where random() < 0.5
    create E(src = v, tgt = w)  merge w into u`),
  );
  const [{ pattern, creations, clones, merges }] = made.rules;
  const [v, u, w] = [...pattern.atoms, creations[1].atom].map(({ id }) => id);
  expect(showAtom(made, creations[1].atom)).toBe("w: V(mass = v.mass / 2, ready = v.ready)");
  expect(clones).toMatchObject([{ of: v, as: w, given: [0], except: [{ atoms: [{ object: 1 }] }] }]);
  expect(merges).toEqual([{ from: w, into: u }]);
});

const SYMMETRIC = `object V  object E { src: V, tgt: V, inv: E unique }  equation e: E => e.inv.inv == e and e.inv.src == e.tgt`;

test.each([
  [rule("delete v: V  dangling cascade  clone v as w"), /"v" is deleted, so it cannot be cloned/],
  [rule("keep v: V  clone u as w"), /only a kept atom can be cloned/],
  [rule("keep v: V  clone v as w  set w.mass = 1"), /only now being created/],
  [rule("keep v: V  clone v as w  when w.ready"), /exists only as the rule fires/],
  [rule("keep e: E  clone e as f except V"), /no links lead from V to E/],
  [rule("keep v: V  clone v as w except E, E"), /takes one atom/],
  [
    rule("keep c: Cell  clone c as d", "object Cell { parent: Cell }"),
    /cycle that no equation closes; add "except Cell"/,
  ],
  [
    rule("keep v: V  clone v as w", "object V  object E { src: V, next: E }"),
    /copies parts of E, whose links form a cycle/,
  ],
  [rule("keep v: V  merge v into v"), /merged into itself/],
  [rule("keep v: V, e: E  merge v into e"), /only parts of one object/],
  [rule("keep a: V, b: V, c: V  merge a into b  merge b into c"), /"b" goes in another merge/],
  [rule("keep a: V, b: V, c: V  merge a into b  merge a into c"), /merged twice/],
  [rule("keep a: V, b: V  merge a into b  set a.mass = 0"), /which goes in a merge/],
  [`${GRAPH}  flow f { keep v: V  clone v as w  change v.mass by 1 }`, /a flow takes no "clone"/],
  [rule("keep a: V, b: V  when connected(a, b)"), /takes two parts and then objects/],
  [rule("keep a: V, b: V  when connected(a, b, V)"), /V has no links/],
  [rule("when components(V by E) > 1"), /components is not allowed/],
  [
    rule("keep a: V, b: V  when not connected(a, b, E)  create E(src = a, tgt = b)", GRAPH, "DiscreteHazard(1)"),
    /tests and changes connected\(a, b, E\)/,
  ],
  [rule("keep a: V, b: V  when count(E(src = b)) < 4  merge a into b", GRAPH, "DiscreteHazard(1)"), /ties in_turn/],
  [rule("keep v: V  when count(E) < 9  clone v as w", GRAPH, "DiscreteHazard(1)"), /ties in_turn/],
])("%#: a fault is named", (text, message) => expect(faults(text).map(said).join()).toMatch(message));

test.each([
  rule("keep v: V  clone v as w", SYMMETRIC),
  rule("keep c: Cell  clone c as d except Cell", "object Cell { parent: Cell }"),
  rule(
    "keep v: V  clone v as w",
    "object V  object Tag { on: V unique, colour: Colour }  object Colour { next: Colour }",
  ),
])("%#: a clone with finitely many copies, which share no unique target, is accepted", (text) => {
  expect(warnings(text)).toEqual([]);
});

test("a clone whose copies would break unique is warned of", () => {
  const bonds = "object A  object Bond { left: A unique, right: A unique }";
  expect(warnings(rule("keep a: A  clone a as b", bonds))).toEqual([
    expect.stringMatching(/share Bond.left.*except Bond/),
  ]);
  expect(warnings(rule("keep a: A  clone a as b except Bond", bonds))).toEqual([]);
  const sheep = "object Site  object Sheep { at: Site unique }";
  expect(warnings(rule("keep s: Sheep  clone s as t", sheep))).toEqual([expect.stringMatching(/original's Sheep.at/)]);
  expect(warnings(rule("keep s: Sheep, x: Site  clone s as t(at = x)", sheep))).toEqual([]);
});

test("complexes are counted by what they hold, in observables and in blocks", () => {
  const measures = {
    all: "components(V by E)",
    heavy: "components(v: V where v.mass > 1 by E)",
    trimers: "components(v: V where count(u: V where connected(u, v, E)) == 3 by E)",
    pairs: "count(a: V, b: V where a < b and connected(a, b, E))",
  };
  const lines = Object.entries(measures).map(
    ([name, value]) =>
      `observe ${name} = ${value}  var ${name} = 0  init { set ${name} = ${value} }  observe ${name}_set = ${name}`,
  );
  const row = lastRow(`${GRAPH}  schedule { until 0 }
    init { create a: V(mass = 2), b: V(mass = 2), c: V, d: V(mass = 2), e: V, V, E(src = a, tgt = b), E(src = c, tgt = b), E(src = d, tgt = e) }
    ${lines.join("\n")}`);
  expect(Object.values(row)).toEqual([3, 3, 2, 2, 1, 1, 4, 4]);
});

test("the builder writes these forms as the text does", () => {
  const built = model(schema({ V: { mass: real }, E: { src: "V", tgt: "V" } }))
    .rule("r", (r) => {
      const [v, u] = [r.keep("V"), r.keep("V")];
      r.when(r.connected(v, u, "E").not());
      r.merge(r.clone(v, { mass: 1 }, { except: [r.all("E").where(() => random().lt(0.5))] }), u);
      r.timer(ContinuousHazard(1));
    })
    .observe("n", (q) => q.all("V").components("E"))
    .build();
  for (const text of [
    "not connected(v, v2, E)",
    "clone v as v3(mass = 1) except E where random() < 0.5",
    "merge v3 into v2",
    "components(V by E)",
  ])
    expect(printModel(built)).toContain(text);
});

test("a block clones by a mark that an Immediate rule acts on", () => {
  const row = lastRow(`object V { due: bool = false }  object E { src: V, tgt: V }
    rule divide { keep v: V(due = true)  clone v as w(due = false)  set v.due = false  timer Immediate }
    init { create a: V, b: V, E(src = a, tgt = b) }  at 1 { for v: V { set v.due = true } }  schedule { until 1 }`);
  expect(row).toEqual({ V: 4, E: 4 });
});
