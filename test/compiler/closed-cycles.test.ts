// Clones in schemas whose equations close a cycle through the cloned part's own links, as in reflexive graphs.
import fc from "fast-check";
import { expect, test } from "vitest";
import { homomorphism, instance, isIsomorphic, matches, rewrite, rule, toData } from "../../src/index.ts";
import { commit, effectOf } from "../../src/reference/effect.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { arbitraryInstance } from "../../src/testing/arbitraries/index.ts";
import { EACH_ALONE, spanSteps, stateOf } from "../frontend/spans/firings.ts";
import { modelOf } from "../support/models.ts";

const LOOPS = "equation v: V => v.refl.src == v and v.refl.tgt == v";
const SCHEMAS = {
  reflexive: `object V { refl: E unique }  object E { src: V, tgt: V }  object Tag { on: E }  ${LOOPS}`,
  "symmetric and reflexive": `object V { refl: E }  object E { src: V, tgt: V, inv: E }  ${LOOPS}
    equation v: V => v.refl.inv == v.refl  equation e: E => e.inv.inv == e and e.inv.src == e.tgt`,
  mates: "object V { mate: V }  object E { src: V }  equation v: V => v.mate.mate == v",
  owners: "object V { home: E }  object E { owner: V }  equation e: E => e.owner.home == e",
  roots: "object V { root: V }  object E { src: V }  equation v: V => v.root.root == v.root",
};

const cloning = (schema, clauses) =>
  modelOf(`${SCHEMAS[schema]}  rule r { ${clauses}  timer ${EACH_ALONE} }  schedule { sample 100 }`);
const samples = ({ schema }) =>
  fc.sample(arbitraryInstance(schema, { maxParts: 3 }), { seed: 1, numRuns: 14 }).map((each) => stateOf(each));

/** The engine's first firing from each state that has a match, once it is seen to be the reference's. */
function firings(model, states) {
  const prepared = prepare(model, new Map(), { log: true });
  const found = states.flatMap((state) => {
    const run = new Run(prepared, { seed: 1, state });
    if (run.clocks(0).length === 0) return [];
    const [{ matched }] = run.step(1e6).firings;
    const [result, expected] = [
      run.state(),
      commit(model, state, effectOf(model.rules[0], matched, { state, time: 0 })),
    ];
    if (!isIsomorphic(result.instance, expected.instance))
      expect(toData(result.instance)).toEqual(toData(expected.instance));
    return [{ state, matched, result: result.instance }];
  });
  expect(found.length).toBeGreaterThan(0);
  return found;
}

test.each(Object.keys(SCHEMAS))("with %s, the engine and the reference clone as the rule's span does", (schema) => {
  for (const clauses of [
    "keep v: V  clone v as w  clone v as x",
    "keep u: V, v: V  clone u as x  clone v as y",
    "keep e: E  clone e as f",
    "keep v: V, e: E  clone v as w  clone e as f",
  ]) {
    const model = cloning(schema, clauses);
    for (const { state, matched, result } of firings(model, samples(model))) {
      const step = spanSteps(model, "r", state).find((each) => String(each.matched) === String(matched));
      expect(isIsomorphic(result, step.result())).toBe(true);
    }
  }
});

test.each([
  ["roots", "v: V where v.root == v  clone v as w(root = w)"],
  ["roots", "v: V where v.root == v  clone v as w(root = w)  clone v as x(root = w)"],
  ["mates", "v: V where v.mate == v  clone v as w(mate = w)"],
  ["owners", "v: V, e: E(owner = v) where v.home == e  clone v as w(home = f)  clone e as f(owner = w)"],
])("with %s, the links that { keep %s } states are links of its span's interface", (schema, clauses) => {
  const model = cloning(schema, `keep ${clauses}`);
  for (const { state, matched, result } of firings(model, samples(model))) {
    const step = spanSteps(model, "r", state).find((each) => String(each.matched) === String(matched));
    expect(isIsomorphic(result, step.result())).toBe(true);
  }
});

const ends = (...pairs) => pairs.map(([src, tgt]) => ({ src, tgt }));

// Two interfaces lie over the one vertex with its loop: the pair joined both ways, and the pair apart.
test.each([
  ["clone v as w", ends([0, 0], [1, 1], [0, 1], [1, 0])],
  ["clone v as w(refl = loop) except e: E where e == v.refl  create loop: E(src = w, tgt = w)", ends([0, 0], [1, 1])],
])("in a reflexive graph, { %s } is a final pullback complement of total instances", (clauses, E) => {
  const model = cloning("reflexive", `keep v: V  ${clauses}`);
  const L = instance(model.schema, { V: [{ refl: 0 }], E: ends([0, 0]) });
  const I = instance(model.schema, { V: [{ refl: 0 }, { refl: 1 }], E });
  const span = rule(homomorphism(I, L), homomorphism(I, I, { V: [0, 1] }), { semantics: "SqPO" });
  // A total rule gives a tag on the loop a copy for each edge of I, where `except` leaves it with the original.
  const untagged = ({ instance }) => E.length === 4 || toData(instance).Tag.length === 0;
  for (const { state, matched, result } of firings(model, samples(model).filter(untagged))) {
    const [match] = matches(span, state.instance, { initial: { V: [state.births[0].indexOf(matched[0])] } });
    expect(isIsomorphic(result, rewrite(span, state.instance, match).result)).toBe(true);
  }
});

test.each([
  [
    "owners",
    "v: V  clone v as w",
    { V: [{ home: 0 }], E: [{ owner: 0 }] },
    { V: [{ home: 0 }, { home: 0 }], E: [{ owner: 0 }] },
  ],
  ["roots", "v: V  clone v as w", { V: [{ root: 0 }] }, { V: [{ root: 0 }, { root: 0 }] }],
  [
    "reflexive",
    "e: E  clone e as f",
    { V: [{ refl: 0 }], E: ends([0, 0]) },
    { V: [{ refl: 0 }], E: ends([0, 0], [0, 0]) },
  ],
  [
    "roots",
    "v: V where v.root == v  clone v as w(root = w)",
    { V: [0, 0].map((root) => ({ root })), E: [{ src: 1 }] },
    { V: [0, 0, 2, 2].map((root) => ({ root })), E: [{ src: 1 }, { src: 3 }] },
  ],
  ["mates", "v: V  clone v as w", { V: [{ mate: 0 }] }, { V: [{ mate: 0 }, { mate: 1 }] }],
  [
    "mates",
    "u: V, v: V  clone u as x  clone v as y",
    { V: [{ mate: 1 }, { mate: 0 }] },
    { V: [1, 0, 3, 2].map((mate) => ({ mate })) },
  ],
])(
  "with %s, the clone of { keep %s } has the links that are stated, or its original's as far as the equations allow",
  (schema, clauses, ...data) => {
    const model = cloning(schema, `keep ${clauses}`);
    const [before, after] = data.map((each) => instance(model.schema, each));
    const [{ result }] = firings(model, [stateOf(before)]);
    expect(isIsomorphic(result, after)).toBe(true);
  },
);

test.each([
  "keep v: V  clone v as w except Tag",
  "keep v: V  clone v as w except e: E where e.src != e.tgt",
  "keep u: V  delete v: V  clone u as x  dangling cascade",
])("in a reflexive graph, the engine and the reference agree on { %s }", (clauses) => {
  const model = cloning("reflexive", clauses);
  firings(model, samples(model));
});
