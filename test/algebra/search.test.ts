import fc from "fast-check";
import { expect, test } from "vitest";
import { cell, range, tabulate } from "../../src/algebra/csets/cset.ts";
import {
  automorphismCount,
  bindings,
  component,
  compose,
  coproduct,
  homomorphism,
  homomorphisms,
  identity,
  inclusion,
  instance,
  int,
  isEpic,
  isIsomorphic,
  isMonic,
  isomorphism,
  partial,
  sameMap,
  schema,
  toPartial,
  variable,
} from "../../src/algebra/index.ts";
import { unnatural } from "../../src/algebra/morphisms/homomorphism.ts";
import { arbitraryHomomorphism, arbitraryInstance } from "../../src/testing/arbitraries/index.ts";
import { abstracted, cycle, Graph, graph, law, sizes } from "./examples.ts";

const tuples = (choices) =>
  choices.reduce((all, options) => all.flatMap((head) => options.map((last) => [...head, last])), [[]]);

/** Every family of functions, kept if all its squares commute under one reading of the variables. */
function bruteForce(X, Y) {
  const families = tuples(
    X.tables.map(({ size }, object) => tuples(range(size).map(() => range(Y.tables[object].size)))),
  );
  return families.filter((f) => {
    const read = {};
    return X.schema.objects.every(({ fields }, object) =>
      fields.every(({ type }, field) =>
        f[object].every((image, row) => {
          const [ours, theirs] = [cell(X, object, field, row), JSON.stringify(cell(Y, object, field, image))];
          if (ours.variable) read[ours.variable] ??= theirs;
          return theirs === (read[ours.variable] ?? JSON.stringify(type.kind === "part" ? f[type.object][ours] : ours));
        }),
      ),
    );
  });
}

const listed = (maps) => [...maps].map((f) => JSON.stringify(f.components ?? f)).sort();
const undirected = (n, adjacent) =>
  graph(n, ...tuples([range(n), range(n)]).filter(([a, b]) => a !== b && adjacent(a, b)));
const sum = (...pieces) => pieces.reduce((X, Y) => coproduct(X, Y).apex);

function shuffled(X, keys) {
  const order = X.tables.map(({ size }) => range(size).sort((a, b) => keys[a % keys.length] - keys[b % keys.length]));
  return tabulate(X.schema, order, (row, object, field, type) => {
    const term = cell(X, object, field, row);
    if (term.variable) return variable(`other ${term.variable}`);
    return type.kind === "part" ? order[type.object].indexOf(term) : term;
  });
}

test("search finds what brute force does: all maps, monic ones, and from a first image", () => {
  let found = 0;
  law(
    (S) => [arbitraryHomomorphism(S, { maxParts: 2 }), arbitraryInstance(S, { maxParts: 3 }), fc.boolean()],
    ({ dom, codom }, other, related) => {
      const [X, Y] = related ? [abstracted(dom), codom] : [abstracted(codom), other];
      const all = bruteForce(X, Y);
      found += all.length;
      expect(listed(homomorphisms(X, Y))).toEqual(listed(all));
      expect(listed(homomorphisms(X, Y, { monic: true }))).toEqual(
        listed(all.filter((components) => isMonic({ components }))),
      );
      if (sizes(X)[0] === 0 || sizes(Y)[0] === 0) return;
      const initial = { [X.schema.objects[0].name]: [0] };
      expect(listed(homomorphisms(X, Y, { initial }))).toEqual(listed(all.filter((f) => f[0][0] === 0)));
    },
    { numRuns: 400 },
  );
  expect(found).toBeGreaterThan(500);
});

test("the maps from a cycle to a complete graph are its colourings", () => {
  expect([
    ...homomorphisms(
      cycle(5),
      undirected(4, () => true),
    ),
  ]).toHaveLength(3 ** 5 - 3);
});

test("search is lazy, and may keep only some rows apart", () => {
  const [first] = homomorphisms(graph(40), graph(40), { monic: true });
  expect(component(first, "V")).toEqual(range(40));
  expect([...homomorphisms(graph(3), graph(3), { monic: { V: [0, 1] } })]).toHaveLength(3 * 2 * 3);
});

test("a homomorphism is completed where it is forced, and refused where it is not natural", () => {
  const path = graph(3, [0, 1], [1, 2]);
  const f = homomorphism(graph(2, [0, 1]), path, { E: [1] });
  expect(component(f, "V")).toEqual([1, 2]);
  expect(sameMap(compose(identity(f.dom), f, identity(path)), f)).toBe(true);
  expect(() => compose(f, f)).toThrow("must start where");
  expect(() => homomorphism(f.dom, path)).toThrow("more than one homomorphism fits: give the images of V");
  expect(() => homomorphism(f.dom, path, { V: [0, 2], E: [0] })).toThrow("E 0 goes to E 0, whose tgt is 1 and not 2");
  expect(() => homomorphism(f.dom, path, { V: [2] })).toThrow("no homomorphism");
  expect(() => homomorphism(f.dom, path, { V: [7] })).toThrow("there is no V 7");
  expect(() => homomorphism(partial(Graph), path)).toThrow("use toPartial");
  expect(() => inclusion(toPartial(f.dom), partial(Graph, { V: 2, E: 1 }))).toThrow("E 0 states its src");
});

test("a variable has one value throughout", () => {
  const S = schema({ P: { n: int } });
  const twins = instance(S, { P: [{ n: variable("x") }, { n: variable("x") }] });
  const found = [...homomorphisms(twins, instance(S, { P: [{ n: 1 }, { n: 2 }, { n: 2 }] }), { monic: true })];
  expect(found.map((f) => bindings(f).get("x"))).toEqual([2, 2]);
  expect(isIsomorphic(instance(S, { P: [{ n: variable("x") }, { n: variable("y") }] }), twins)).toBe(false);
});

test("an instance is isomorphic to any relabelling of itself", () => {
  law(
    (S) => [arbitraryInstance(S, { maxParts: 12 }).map(abstracted), fc.array(fc.nat(), { minLength: 12 })],
    (X, keys) => {
      const f = isomorphism(X, shuffled(X, keys));
      expect([unnatural(f), isMonic(f), isEpic(f)]).toEqual([undefined, true, true]);
    },
  );
});

test("isomorphism and automorphism counts agree with search", () => {
  law(
    (S) => [arbitraryInstance(S, { maxParts: 3 }), arbitraryInstance(S, { maxParts: 3 })],
    (X, Y) => {
      const bijections = (to) => [...homomorphisms(X, to, { monic: true })].filter(isEpic).length;
      expect(automorphismCount(X)).toBe(BigInt(bijections(X)));
      expect(isIsomorphic(X, Y)).toBe(bijections(Y) > 0);
    },
    { numRuns: 400, attributes: false },
  );
});

test("known symmetry groups, and graphs that refinement alone cannot tell apart", () => {
  const pairs = tuples([range(5), range(5)]).filter(([a, b]) => a < b);
  const petersen = undirected(10, (a, b) => pairs[a].every((end) => !pairs[b].includes(end)));
  expect(automorphismCount(petersen)).toBe(120n);
  expect(automorphismCount(undirected(8, (a, b) => [1, 2, 4].includes(a ^ b)))).toBe(48n);
  expect(automorphismCount(graph(25))).toBe(15511210043330985984000000n);
  expect(automorphismCount(sum(cycle(3), cycle(3), cycle(6)))).toBe(3n * 3n * 2n * 6n);

  const rook = undirected(16, (a, b) => a % 4 === b % 4 || a >> 2 === b >> 2);
  const shrikhande = undirected(16, (a, b) =>
    ["0,1", "0,3", "1,0", "3,0", "1,1", "3,3"].includes(String([(a - b) & 3, ((a >> 2) - (b >> 2)) & 3])),
  );
  expect(isIsomorphic(rook, shrikhande)).toBe(false);
  const many = [graph(20), ...range(10).map(() => cycle(3))];
  expect(isIsomorphic(sum(...many, cycle(6)), sum(...many, cycle(3), cycle(3)))).toBe(false);
});
