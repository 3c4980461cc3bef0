import fc from "fast-check";
import { expect, test } from "vitest";
import {
  byName,
  component,
  count,
  extendSchema,
  functor,
  homomorphisms,
  instance,
  int,
  isIsomorphic,
  matches,
  migrate,
  migrateRule,
  partial,
  pattern,
  refusal,
  rewrite,
  rows,
  schema,
  sigma,
  span,
  toData,
  toPartial,
  variable,
  withDefault,
} from "../../src/algebra/index.ts";
import { arbitraryInstance, arbitraryRule } from "../../src/testing/arbitraries/index.ts";
import { Graph, graph, Symmetric } from "./examples.ts";

const Weighted = extendSchema(Graph, { V: { mass: withDefault(int, 1) }, Label: { on: "E" } });
const edge = pattern(Weighted, { V: { a: { mass: 2 }, b: {} }, E: { e: { src: "a", tgt: "b" } } });
const sides = ({ left, right }) => [left.codom, left.dom, right.codom].map(toData);

test("an extended schema is the one written out, with the base's equations", () => {
  expect(Weighted).toEqual(schema({ V: { mass: withDefault(int, 1) }, E: { src: "V", tgt: "V" }, Label: { on: "E" } }));
  const Marked = extendSchema(Symmetric, { E: { w: int } }, { equations: { E: [["inv.w", "w"]] } });
  expect(Marked.equations).toEqual([...Symmetric.equations, { object: 1, left: [2, 3], right: [3] }]);
});

test("a pattern adds to another, and changes or opens its fields", () => {
  const more = pattern(edge, { V: { a: { mass: undefined } }, E: { e: { tgt: "a" } }, Label: { l: { on: "e" } } });
  expect(toData(more)).toEqual({ V: [{}, {}], E: [{ src: 0, tgt: 0 }], Label: [{ on: 0 }] });
  expect(component(byName(pattern(Weighted, { V: ["b", "c"] }), edge, { c: "a" }), "V")).toEqual([1, 0]);
});

test("I has the parts that L and R both name, and the fields that R does not change", () => {
  const R = pattern(Weighted, { V: { c: { mass: 5 }, a: {} }, E: { e: { tgt: "c" } } });
  expect(sides(span(edge, R))).toEqual([
    toData(edge),
    { V: [{ mass: 2 }], E: [{ src: 0 }], Label: [] },
    { V: [{ mass: 5 }, { mass: 2 }], E: [{ src: 1, tgt: 0 }], Label: [] },
  ]);
});

test("a merge contracts an edge, and a clone takes it over", () => {
  const state = instance(Weighted, {
    V: [{ mass: 2 }, { mass: 3 }],
    E: [
      { src: 0, tgt: 1 },
      { src: 1, tgt: 0 },
    ],
  });
  const apply = (r) => toData(rewrite(r, state, matches(r, state).next().value).result);
  const contract = span(edge, pattern(Weighted, { V: { b: { mass: 5 } } }), { merge: { a: "b" } });
  expect(apply(contract)).toEqual({ V: [{ mass: 5 }], E: [{ src: 0, tgt: 0 }], Label: [] });
  const divide = span(edge, pattern(edge, { V: ["twin"], E: { e: { src: "twin" } } }), { clone: { twin: "a" } });
  expect(apply(divide)).toEqual({
    V: [{ mass: 2 }, { mass: 3 }, { mass: 2 }],
    E: [
      { src: 2, tgt: 1 },
      { src: 1, tgt: 0 },
      { src: 1, tgt: 2 },
    ],
    Label: [],
  });
});

const two = pattern(Weighted, { V: { a: { mass: 1 }, b: { mass: 2 } } });
const path = functor(schema({ V: {}, Label: { on: "V" } }), Weighted, { Label: ["Label", { on: "on.src" }] });

test.each([
  [() => extendSchema(Graph, { E: { src: int } }), 'E already has a field "src"'],
  [() => pattern(edge, { E: { f: { src: "c" } } }), 'the pattern has no V named "c" (it has a, b)'],
  [() => pattern(edge, { E: ["a"] }), 'the name "a" is given to parts of two objects'],
  [() => pattern(edge, { V: { a: { mass: 0.5 } } }), "which is not an int"],
  [() => span(edge, partial(Weighted)), "a span takes two patterns"],
  [() => span(edge, edge, { merge: { a: "b" } }), 'cannot merge "a" into "b": R still has "a"'],
  [() => span(edge, edge, { clone: { c: "a" } }), 'cannot clone "a" as "c": R has no "c"'],
  [() => span(two, pattern(Weighted, { V: ["b"] }), { merge: { a: "b" } }), 'merge into "b" differ in mass'],
  [() => span(edge, edge, { forbid: [two] }), "the pattern has no E named"],
  [() => sigma(path), "Label.on goes to a path"],
])("a slip is refused by name: %#", (make, message) => expect(make).toThrow(message));

test("Δ leaves a field open if a step of its path is", () => {
  const X = partial(Weighted, { V: 2, E: [{ src: 1 }, {}], Label: [{ on: 0 }, { on: 1 }, {}] });
  expect(rows(migrate(path, X), "Label")).toEqual([{ on: 1 }, {}, {}]);
});

test("Σ is left adjoint to Δ: a pattern has as many matches in a state either way", () => {
  const Bipartite = schema({ A: {}, B: {}, E: { src: "A", tgt: "B" } });
  const F = functor(Bipartite, Weighted, { A: "V", B: "V" });
  const number = (X, Y) => [...homomorphisms(X, Y)].length;
  const instances = [Bipartite, Weighted].map((S) => arbitraryInstance(S, { maxParts: 2 }).map(toPartial));
  fc.assert(
    fc.property(...instances, (X, Y) => number(migrate(sigma(F), X), Y) === number(X, migrate(F, Y))),
    { seed: 1 },
  );
  expect(rows(migrate(sigma(functor(Graph, Weighted)), graph(1)), "V")).toEqual([{ mass: 1 }]);
});

test("migrating along a symmetry commutes with matching and rewriting", () => {
  const reverse = functor(Graph, Graph, { E: ["E", { src: "tgt", tgt: "src" }] });
  const rules = fc
    .constantFrom(undefined, "set", "merge", "clone")
    .chain((may) => arbitraryRule(Graph, { may, maxConditions: 2 }));
  const results = (r, X) => [...matches(r, X)].slice(0, 2).map((match) => rewrite(r, X, match).result);
  let compared = 0;
  fc.assert(
    fc.property(rules, arbitraryInstance(Graph, { maxParts: 3 }), (r, X) => {
      const [moved, Y] = [migrateRule(reverse, r), migrate(reverse, X)];
      const images = (found) =>
        Array.from(found, (match) => `${component(match, "V")} ${component(match, "E")}`).sort();
      expect(images(matches(moved, Y))).toEqual(images(matches(r, X)));
      const all = [...matches(moved, Y)].map((match) => rewrite(moved, Y, match).result);
      for (const H of results(r, X)) {
        expect(all.some((K) => isIsomorphic(K, migrate(reverse, H)))).toBe(true);
        compared++;
      }
    }),
    { seed: 1 },
  );
  expect(compared).toBeGreaterThan(30);
});

test("a rule keeps its names, variables and conditions under Σ", () => {
  const Big = extendSchema(Weighted, { V: { age: int } });
  const v = pattern(Weighted, { V: { v: { mass: variable("m") } } });
  const heavyAs = count(byName(v, pattern(v, { V: { w: { mass: variable("m") } } })), 1);
  const moved = migrateRule(sigma(functor(Weighted, Big)), span(v, v, { ac: heavyAs }));
  const state = toPartial(instance(Big, { V: [1, 2, 1].map((mass, age) => ({ mass, age })) }));
  expect(moved.left.codom.names[0]).toEqual(["v"]);
  expect(Array.from(homomorphisms(moved.left.codom, state), (match) => !refusal(moved, match))).toEqual([
    true,
    false,
    true,
  ]);
});
