import { expect, test } from "vitest";
import {
  ConstraintError,
  extendSchema,
  fromComponents,
  instance,
  isIsomorphic,
  matches,
  partial,
  pattern,
  real,
  rewrite,
  rows,
  rule,
  schema,
  span,
  toData,
  toPartial,
  unique,
  variable,
} from "../../src/algebra/index.ts";
import { unnatural } from "../../src/algebra/morphisms/homomorphism.ts";
import { arbitraryRuleAtMatch } from "../../src/testing/arbitraries/index.ts";
import { Graph, graph, law, sizes } from "./examples.ts";

const at = (r, X, initial, values) => rewrite(r, X, matches(r, X, { initial }).next().value, values);
const cloning = (L, more = {}) => span(L, pattern(L, { V: ["w"], ...more }), { clone: { w: "v" } });

test("one span divides a cell, hands on its links and halves its mass", () => {
  const Tissue = extendSchema(Graph, { V: { mass: real }, Label: { on: "E" } });
  const L = pattern(Tissue, { V: { v: { mass: variable("mass") } } });
  const half = { mass: variable("half") };
  const before = instance(Tissue, {
    V: [{ mass: 1 }, { mass: 4 }],
    E: [
      { src: 0, tgt: 1 },
      { src: 1, tgt: 1 },
    ],
    Label: [{ on: 0 }],
  });
  const step = at(cloning(L, { V: { v: half, w: half } }), before, { V: [1] }, { half: 2 });
  expect(toData(step.result)).toEqual({
    V: [{ mass: 1 }, { mass: 2 }, { mass: 2 }],
    E: [
      [0, 1],
      [1, 1],
      [0, 2],
      [1, 2],
      [2, 1],
      [2, 2],
    ].map(([src, tgt]) => ({ src, tgt })),
    Label: [{ on: 0 }, { on: 2 }],
  });
  expect(step.kept.components[1]).toEqual([0, 1, 0, 1, 1, 1]);
});

test("a cloning rule does the same in its partial form as the final pullback complement does in the total one", () => {
  let grown = 0;
  law(
    (S) => [arbitraryRuleAtMatch(S, { may: "clone", maxConditions: 0, maxParts: 3 })],
    ({ rule: r, state, match }) => {
      const lift = (f) => fromComponents(toPartial(f.dom), toPartial(f.codom), f.components);
      const open = rule(lift(r.left), lift(r.right), { semantics: "SqPO" });
      const step = rewrite(open, state, lift(match));
      expect(isIsomorphic(step.result, rewrite(r, state, match).result)).toBe(true);
      expect([step.kept, step.placed, step.comatch].map(unnatural).filter(Boolean)).toEqual([]);
      const copies = step.kept.components.flatMap((all, k) =>
        all.filter((row, i) => all.indexOf(row) < i && !match.components[k]?.includes(row)),
      );
      if (copies.length > 0) grown++;
    },
    { unique: false, cycles: false, numRuns: 300 },
  );
  expect(grown).toBeGreaterThan(30);
});

test("a matched edge is copied if L leaves its link to the clone open, and otherwise only as I says", () => {
  const loop = graph(1, [0, 0]);
  const edge = (fields) => pattern(Graph, { V: ["v"], E: { e: fields } });
  expect(sizes(at(cloning(edge({})), loop).result)).toEqual([2, 4]);
  expect(toData(at(cloning(edge({ src: "v" })), loop).result)).toEqual(toData(graph(2, [0, 0])));
});

test("equations decide which copy a clone's own link takes, and cycles that lead nowhere near do not matter", () => {
  const Reflexive = schema(
    { V: { refl: "E", town: "Town" }, E: { src: "V", tgt: "V" }, Town: { next: "Town" } },
    {
      equations: {
        V: [
          ["refl.src", ""],
          ["refl.tgt", ""],
        ],
      },
    },
  );
  const point = instance(Reflexive, { V: [{ refl: 0, town: 0 }], E: [{ src: 0, tgt: 0 }], Town: [{ next: 0 }] });
  const { result } = at(cloning(pattern(Reflexive, { V: ["v"] })), point);
  expect(sizes(result)).toEqual([2, 4, 1]);
  expect(rows(result, "E")[rows(result, "V")[1].refl]).toEqual({ src: 1, tgt: 1 });
});

test("copies may break unique, need a total state, and have no end on a cycle with no equation", () => {
  const open = partial(Graph, { V: 1, E: [{ src: 0 }] });
  expect(() => at(cloning(pattern(Graph, { V: ["v"] })), open)).toThrow("the state must have no open field");
  const Bonded = schema({ V: {}, Bond: { left: unique("V"), right: unique("V") } });
  const dimer = instance(Bonded, { V: 2, Bond: [{ left: 0, right: 1 }] });
  expect(() => at(cloning(pattern(Bonded, { V: ["v"] })), dimer)).toThrow(ConstraintError);
  const List = schema({ V: { next: "V" } });
  expect(() => at(cloning(pattern(List, { V: ["v"] })), instance(List, { V: [{ next: 0 }] }))).toThrow("infinite");
});
