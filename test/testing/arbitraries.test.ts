import fc from "fast-check";
import { expect, test } from "vitest";
import { checkTypes } from "../../src/algebra/csets/constraints.ts";
import { int, isMonic, rows, schema, toData, unique, violations } from "../../src/algebra/index.ts";
import { unnatural } from "../../src/algebra/morphisms/homomorphism.ts";
import { outsideImage } from "../../src/algebra/morphisms/subobjects.ts";
import {
  arbitraryHomomorphism,
  arbitraryInstance,
  arbitraryRule,
  arbitraryRuleAtMatch,
  arbitrarySchema,
} from "../../src/testing/arbitraries/index.ts";
import { Graph, law, Symmetric, sizes } from "../algebra/examples.ts";

const Town = schema({ Person: { age: int }, Mask: { wearer: unique("Person") } });
const smallest = (arbitrary, holds) =>
  fc.check(fc.property(arbitrary, holds), { seed: 1, numRuns: 500 }).counterexample[0];

test("instances are valid and maps are natural", () => {
  law(
    (S) => [arbitraryHomomorphism(S), arbitraryHomomorphism(S, { monic: true }), arbitraryRuleAtMatch(S)],
    (any, monic, { rule, match }) => {
      expect(isMonic(monic)).toBe(true);
      for (const f of [any, monic, rule.left, rule.right, match]) {
        expect(unnatural(f)).toBeUndefined();
        for (const X of [f.dom, f.codom]) expect([checkTypes(X), ...violations(X)]).toEqual([undefined]);
      }
    },
    { numRuns: 500 },
  );
});

test("equations do not leave only trivial instances", () => {
  const sample = fc.sample(arbitraryInstance(Symmetric, { maxParts: 6 }), { seed: 1, numRuns: 200 });
  const rich = sample.filter((X) => rows(X, "E").filter(({ src, tgt }) => src !== tgt).length >= 2);
  expect(rich.length).toBeGreaterThan(40);
});

test("a failure shrinks to the smallest state, which prints as its data", () => {
  const people = arbitraryInstance(Town, { maxParts: 8, values: { Person: { age: fc.nat(100) } } });
  const state = smallest(people, (X) => rows(X, "Mask").every(({ wearer }) => rows(X, "Person")[wearer].age < 65));
  expect(toData(state)).toEqual({ Person: [{ age: 65 }], Mask: [{ wearer: 0 }] });
  expect(fc.stringify(state)).toBe('{"Person":[{"age":65}],"Mask":[{"wearer":0}]}');
});

test("schemas, maps and rules shrink", () => {
  expect(smallest(arbitrarySchema(), (S) => S.objects.length < 2).objects.map(({ fields }) => fields)).toEqual([
    [],
    [],
  ]);
  const folding = smallest(arbitraryHomomorphism(Graph), (f) => new Set(f.components[0]).size === sizes(f.dom)[0]);
  expect([folding.dom, folding.codom].map(sizes)).toEqual([
    [2, 0],
    [1, 0],
  ]);
  const deleting = smallest(arbitraryRule(Graph), ({ left }) => outsideImage(left).length === 0);
  expect([sizes(deleting.left.codom), sizes(deleting.right.codom), deleting.ac]).toEqual([[1, 0], [0, 0], []]);
});
