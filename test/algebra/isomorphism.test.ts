import fc from "fast-check";
import { expect, test } from "vitest";
import {
  automorphismCount,
  fromComponents,
  homomorphisms,
  instance,
  isIsomorphic,
  isMonic,
  isomorphism,
  isomorphismClasses,
  schema,
} from "../../src/algebra/index.ts";
import { fingerprint } from "../../src/algebra/morphisms/isomorphism.ts";

const Graph = schema({ V: {}, E: { src: "V", tgt: "V" } });
const upTo = (n) => Array.from({ length: n }, (_, k) => k);
const graph = (V, edges) => instance(Graph, { V, E: edges.map(([src, tgt]) => ({ src, tgt })) });
const bothWays = (edges) => edges.flatMap((edge) => [edge, edge.toReversed()]);
const circulant = (n, steps) => upTo(n).flatMap((v) => steps.map((step) => [v, (v + step) % n]));
const torus = (w, h) =>
  upTo(w * h).flatMap((v) => [
    [v, (v + w) % (w * h)],
    [v, v - (v % w) + ((v + 1) % w)],
  ]);
/** 7919 is a prime, so this permutes the vertices. */
const renumbered = (n, edges) => graph(n, edges.map((edge) => edge.map((v) => (v * 7919 + 3) % n)).toReversed());

test.each([
  ["a directed ring", 1000, circulant(1000, [1]), 1000n],
  ["a ring", 1000, bothWays(circulant(1000, [1])), 2000n],
  ["a path", 1000, bothWays(upTo(999).map((v) => [v, v + 1])), 2n],
  ["a torus", 200, bothWays(torus(10, 20)), 800n],
  ["a binary tree", 255, upTo(254).map((v) => [v + 1, v >> 1]), 2n ** 127n],
  ["a star", 21, upTo(20).map((v) => [v, 20]), 2432902008176640000n],
  ["a complete graph", 7, circulant(7, [1, 2, 3, 4, 5, 6]), 5040n],
])("%s is found under another numbering, and has its known symmetries", (_, n, edges, order) => {
  const [X, Y] = [graph(n, edges), renumbered(n, edges)];
  expect(isMonic(fromComponents(X, Y, isomorphism(X, Y).components))).toBe(true);
  expect(fingerprint(X)).toBe(fingerprint(Y));
  expect(automorphismCount(Y)).toBe(order);
});

test("graphs that look alike from every vertex are told apart", () => {
  expect(isIsomorphic(graph(600, circulant(600, [1])), graph(600, circulant(600, [2])))).toBe(false);
  expect(isIsomorphic(graph(400, torus(10, 40)), graph(400, torus(20, 20)))).toBe(false);
});

test("classes and symmetries of regular graphs are those that a plain search finds", () => {
  const permutation = fc.shuffledSubarray(upTo(5), { minLength: 5 });
  const regular = fc.tuple(permutation, permutation).map((both) =>
    graph(
      5,
      both.flatMap((to) => [...to.entries()]),
    ),
  );
  const bijections = (X, Y) => [...homomorphisms(X, Y, { monic: true })].length;
  const graphs = fc.sample(regular, { seed: 1, numRuns: 40 });
  const classes = isomorphismClasses(graphs);
  expect(classes.flat().sort((a, b) => a - b)).toEqual(upTo(40));
  for (const [first] of classes) {
    expect(upTo(40).filter((k) => bijections(graphs[first], graphs[k]) > 0)).toEqual(
      classes.find(([k]) => k === first),
    );
    expect(automorphismCount(graphs[first])).toBe(BigInt(bijections(graphs[first], graphs[first])));
  }
});
