import fc from "fast-check";
import { expect, test } from "vitest";
import { parts } from "../../src/algebra/csets/cset.ts";
import {
  compose,
  coproduct,
  extend,
  finalPullbackComplement,
  GluingError,
  homomorphism,
  homomorphisms,
  instance,
  int,
  isEpic,
  isIsomorphic,
  isMonic,
  product,
  pullback,
  pushout,
  pushoutComplement,
  rows,
  sameMap,
  schema,
  variable,
} from "../../src/algebra/index.ts";
import { arrow, unnatural } from "../../src/algebra/morphisms/homomorphism.ts";
import { without } from "../../src/algebra/morphisms/subobjects.ts";
import { arbitraryHomomorphism, arbitraryInstance, arbitraryRuleAtMatch } from "../../src/testing/arbitraries/index.ts";
import { cover, picks } from "../../src/testing/arbitraries/instances.ts";
import { abstracted, cycle, graph, law, sizes } from "./examples.ts";

const small = { maxParts: 2 };
const homs = (X, Y) => [...homomorphisms(X, Y)];
const pairsOf = (as, bs, test) => as.flatMap((a) => bs.filter((b) => test(a, b)).map((b) => [a, b]));
const abstractedMap = (f) => arrow(abstracted(f.dom), abstracted(f.codom), f.components);

/** Composing with the legs is a bijection between the maps at the apex and the commuting pairs. */
function expectUniversal({ legs, universal }, pairs, maps, through) {
  expect(legs.map(unnatural)).toEqual([undefined, undefined]);
  expect(maps).toHaveLength(pairs.length);
  for (const pair of pairs.slice(0, 10)) {
    const u = universal(...pair);
    expect(unnatural(u)).toBeUndefined();
    expect(legs.every((leg, side) => sameMap(through(leg, u), pair[side]))).toBe(true);
  }
}

test("coproduct and product are universal", () => {
  law(
    (S) => [0, 1, 2].map(() => arbitraryInstance(S, small).map(abstracted)),
    (X, Y, W) => {
      const [sum, times] = [coproduct(X, Y), product(X, Y)];
      expectUniversal(
        sum,
        pairsOf(homs(X, W), homs(Y, W), () => true),
        homs(sum.apex, W),
        compose,
      );
      expectUniversal(
        times,
        pairsOf(homs(W, X), homs(W, Y), () => true),
        homs(W, times.apex),
        (leg, u) => compose(u, leg),
      );
    },
  );
});

test("a pushout is universal", () => {
  law(
    (S) => [arbitraryHomomorphism(S, small), arbitraryInstance(S, small), fc.nat(), fc.boolean()],
    (drawn, other, pick, mirrored) => {
      const f = abstractedMap(drawn);
      const options = [...homs(f.dom, other), ...homs(f.dom, f.codom)];
      const legs = [f, options[pick % options.length]];
      const [a, b] = mirrored ? legs.reverse() : legs;
      const colimit = pushout(a, b);
      expect(sameMap(compose(a, colimit.legs[0]), compose(b, colimit.legs[1]))).toBe(true);
      for (const W of [other, drawn.codom]) {
        const cocones = pairsOf(homs(a.codom, W), homs(b.codom, W), (h, k) => sameMap(compose(a, h), compose(b, k)));
        expectUniversal(colimit, cocones, homs(colimit.apex, W), compose);
      }
    },
  );
});

test("a pullback is universal", () => {
  law(
    (S) => [arbitraryHomomorphism(S, small), picks(S, 2), picks(S, 1)],
    (f, some, others) => {
      const drawn = cover(f.codom, some, false);
      const g = { ...drawn, dom: abstracted(drawn.dom) };
      const W = abstracted(cover(f.codom, others, false).dom);
      const limit = pullback(f, g);
      expect(sameMap(compose(limit.legs[0], f), compose(limit.legs[1], g))).toBe(true);
      const cones = pairsOf(homs(W, f.dom), homs(W, g.dom), (h, k) => sameMap(compose(h, f), compose(k, g)));
      expectUniversal(limit, cones, homs(W, limit.apex), (leg, u) => compose(u, leg));
    },
  );
});

test("known limits, and maps that do not commute", () => {
  expect(isIsomorphic(product(cycle(2), cycle(3)).apex, cycle(6))).toBe(true);
  const ends = extend(graph(2), { E: [{ src: 0, tgt: 1 }] });
  const { apex, legs, universal } = pushout(ends, extend(graph(2), { E: [{ src: 1, tgt: 0 }] }));
  expect(isIsomorphic(apex, cycle(2))).toBe(true);
  expect(() => universal(legs[0], homomorphism(legs[1].dom, apex, { E: [0] }))).toThrow("do not form a cocone");
});

test("a pushout unifies variables, and cannot make two values equal", () => {
  const S = schema({ P: { n: int } });
  const of = (...values) => instance(S, { P: values.map((n) => ({ n })) });
  const [x, y] = [variable("x"), variable("y")];
  const from = (...values) => homomorphism(of(x), of(...values), { P: [0] });
  expect(rows(pushout(from(y, y, x), from(4, x)).apex, "P").map(({ n }) => n)).toEqual([4, 4, x, variable("x'")]);
  expect(() => pushout(from(1), from(2))).toThrow("no pushout: n of P 0 would be both 1 and 2");
});

test("a pushout complement is found just when some subobject of G is one", () => {
  const outcomes = new Set();
  law(
    (S) => [arbitraryHomomorphism(S, small), picks(S, 2)],
    (m, picked) => {
      const l = cover(m.dom, picked, true);
      const completes = (k, g) => {
        const u = pushout(l, k).universal(m, g);
        return isMonic(u) && isEpic(u);
      };
      const subsets = parts(m.codom).reduce((all, part) => all.flatMap((some) => [some, [...some, part]]), [[]]);
      const exists = subsets
        .map((gone) => without(m.codom, gone))
        .some((g) => homs(l.dom, g.dom).some((k) => sameMap(compose(k, g), compose(l, m)) && completes(k, g)));
      outcomes.add(exists);
      if (exists) expect(completes(...pushoutComplement(l, m))).toBe(true);
      else expect(() => pushoutComplement(l, m)).toThrow(GluingError);
    },
  );
  expect(outcomes.size).toBe(2);
});

test("a missing complement names the parts in the way", () => {
  const deleteOne = extend(graph(1), { V: 1 });
  const at = (G, V) => () => pushoutComplement(deleteOne, homomorphism(graph(2), G, { V }));
  expect(at(graph(3, [2, 1]), [0, 1])).toThrow("E 0 would dangle: its tgt is the deleted V 1");
  expect(at(graph(1), [0, 0])).toThrow("V 1 of L is deleted, but the match identifies it with V 0");
});

test("a final pullback complement is right adjoint to pulling back along the match", () => {
  let grew = 0;
  law(
    (S) => [arbitraryRuleAtMatch(S, { may: "clone", maxParts: 3, maxConditions: 0 }), picks(S, 1)],
    ({ rule: { left: l }, match: m }, picked) => {
      const [k, g] = finalPullbackComplement(l, m);
      expect([k, g].map(unnatural)).toEqual([undefined, undefined]);
      const square = pullback(m, g).universal(l, k);
      expect(isMonic(square) && isEpic(square)).toBe(true);

      const w = cover(m.codom, picked, false);
      const [inL] = pullback(m, w).legs;
      const lifts = (f, along) => homs(f.dom, along.dom).filter((h) => sameMap(compose(h, along), f));
      expect(lifts(w, g)).toHaveLength(lifts(inL, l).length);
      if (
        sizes(g.dom).some((size, object) => size > sizes(m.codom)[object] - sizes(m.dom)[object] + sizes(l.dom)[object])
      )
        grew++;
    },
    { cycles: false, numRuns: 600 },
  );
  expect(grew).toBeGreaterThan(20);
});
