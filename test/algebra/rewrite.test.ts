import fc from "fast-check";
import { expect, test } from "vitest";
import { range } from "../../src/algebra/csets/cset.ts";
import {
  and,
  ConstraintError,
  component,
  compose,
  count,
  exists,
  extend,
  forall,
  forbid,
  fromComponents,
  homomorphism,
  identity,
  inclusion,
  instance,
  instantiate,
  int,
  isIsomorphic,
  matches,
  not,
  openTables,
  or,
  partial,
  refusal,
  rewrite,
  rows,
  rule,
  sameMap,
  schema,
  toData,
  toPartial,
  unique,
  variable,
  violations,
  withDefault,
} from "../../src/algebra/index.ts";
import { unnatural } from "../../src/algebra/morphisms/homomorphism.ts";
import { preimage } from "../../src/algebra/morphisms/subobjects.ts";
import { arbitraryRule, arbitraryRuleAtMatch } from "../../src/testing/arbitraries/index.ts";
import { cycle, Graph, graph, law, Symmetric, sizes } from "./examples.ts";
import { birth, Grid, overpopulation, underpopulation } from "./life.ts";

const plain = { maxConditions: 0 };
const under = (semantics, { left, right }) => rule(left, right, { semantics });
const first = (r, X, initial) => rewrite(r, X, matches(r, X, { initial }).next().value);

test("Life's three rules move a glider one cell down the diagonal in four generations", () => {
  const n = 6;
  const at = (x, y) => ((y + n) % n) * n + ((x + n) % n);
  const Cell = range(n * n).map((cell) => ({ x: cell % n, y: Math.floor(cell / n) }));
  const around = [-1, 0, 1].flatMap((dx) => [-1, 0, 1].map((dy) => [dx, dy])).filter(([dx, dy]) => dx || dy);
  const Edge = Cell.flatMap(({ x, y }, src) => around.map(([dx, dy]) => ({ src, tgt: at(x + dx, y + dy) })));
  const glider = (shift) =>
    [
      [1, 0],
      [2, 1],
      [0, 2],
      [1, 2],
      [2, 2],
    ].map(([x, y]) => at(x + shift, y + shift));

  // A round finds all its matches in one state, and then fires each whatever the others did.
  const generation = (before) =>
    [underpopulation, overpopulation, birth]
      .flatMap((r) => [...matches(r, before)].map((match) => [under("DPO", r), component(match, "Cell")]))
      .reduce((X, [r, Cell]) => first(r, X, { Cell }).result, before);
  const end = range(4).reduce(generation, instance(Grid, { Cell, Edge, Life: glider(0).map((cell) => ({ cell })) }));
  expect(new Set(rows(end, "Life").map(({ cell }) => cell))).toEqual(new Set(glider(1)));
  expect(rows(end, "Cell")).toEqual(Cell);
});

test("a DPO step is undone by the reversed rule", () => {
  law(
    (S) => [arbitraryRuleAtMatch(S, plain)],
    ({ rule: r, state, match }) => {
      fc.pre(!refusal(r, match));
      const { result, comatch } = rewrite(r, state, match);
      expect(isIsomorphic(rewrite(rule(r.right, r.left), result, comatch).result, state)).toBe(true);
    },
    { unique: false, numRuns: 300 },
  );
});

test("independent steps commute", () => {
  let busy = 0;
  law(
    (S) => [arbitraryRuleAtMatch(S, plain), arbitraryRule(S, { ...plain, maxParts: 1 }), fc.nat()],
    ({ rule: p, state, match: m }, q, pick) => {
      const options = [...matches(q, state)];
      fc.pre(!refusal(p, m) && options.length > 0);
      const n = options[pick % options.length];
      const [byP, byQ] = [rewrite(p, state, m), rewrite(q, state, n)];
      const carried = (match, { kept, placed }) => {
        const [inside, restricted] = preimage(match, kept);
        fc.pre(String(sizes(inside.dom)) === String(sizes(match.dom)));
        return compose(restricted, placed);
      };
      const [afterP, afterQ] = [carried(n, byP), carried(m, byQ)];
      const [pq, qp] = [rewrite(q, byP.result, afterP), rewrite(p, byQ.result, afterQ)];
      expect(isIsomorphic(pq.result, qp.result)).toBe(true);
      if (!isIsomorphic(byP.result, state) && !isIsomorphic(byQ.result, state)) busy++;
    },
    { unique: false, numRuns: 200 },
  );
  expect(busy).toBeGreaterThan(50);
});

test("without cloning SPO is SqPO, DPO is both where it applies, and the partial form of a rule does the same", () => {
  law(
    (S) => [fc.oneof(arbitraryRuleAtMatch(S, plain), arbitraryRuleAtMatch(S, { ...plain, may: "merge" }))],
    ({ rule: r, state, match }) => {
      const lift = (f) => fromComponents(toPartial(f.dom), toPartial(f.codom), f.components);
      const expected = rewrite(under("SPO", r), state, match).result;
      const open = { left: lift(r.left), right: lift(r.right) };
      expect(Boolean(refusal(under("DPO", open), lift(match)))).toBe(Boolean(refusal(r, match)));
      for (const semantics of refusal(r, match) ? ["SPO", "SqPO"] : ["SPO", "SqPO", "DPO"]) {
        const step = rewrite(under(semantics, r), state, match);
        expect([step.kept, step.placed, step.comatch, step.surviving].map(unnatural).filter(Boolean)).toEqual([]);
        const [, context] = preimage(compose(r.left, match), step.kept);
        expect(sameMap(compose(context, step.placed), compose(r.right, step.comatch))).toBe(true);
        expect(toData(step.result)).toEqual(toData(expected));
        expect(toData(rewrite(under(semantics, open), state, lift(match)).result)).toEqual(toData(expected));
      }
    },
    { unique: false, numRuns: 300 },
  );
});

/** A partial rule carried out on records that point at each other: write, create, delete, cascade. */
function byHand({ left, right, semantics }, state, match) {
  const { objects } = state.schema;
  const world = state.tables.map(({ size }) => range(size).map(() => ({ cells: [] })));
  const copy = (X, records) => {
    for (const [object, { fields }] of objects.entries()) {
      for (const [field, { type }] of fields.entries()) {
        for (const [row, value] of X.tables[object].columns[field].entries()) {
          if (value !== undefined)
            records[object][row].cells[field] = type.kind === "part" ? records[type.object][value] : value;
        }
      }
    }
  };
  copy(state, world);
  const R = openTables(right.codom);
  const recordsOfR = world.map((records, object) => {
    for (const [row, image] of match.components[object].entries())
      records[image].gone = !left.components[object].includes(row);
    return range(R.tables[object].size).map((row) => {
      const kept = right.components[object].indexOf(row);
      return records[
        kept < 0 ? records.push({ cells: [] }) - 1 : match.components[object][left.components[object][kept]]
      ];
    });
  });
  copy(R, recordsOfR);
  const dangling = () => world.flat().find(({ gone, cells }) => !gone && cells.some((value) => value.gone));
  if (semantics === "DPO" && dangling()) return "blocked";
  while (dangling()) dangling().gone = true;
  const rest = world.map((records) => records.filter(({ gone }) => !gone));
  const tables = objects.map(({ fields }, object) => ({
    size: rest[object].length,
    columns: fields.map(({ type }, field) =>
      rest[object].map(({ cells }) => (type.kind === "part" ? rest[type.object].indexOf(cells[field]) : cells[field])),
    ),
  }));
  return violations({ ...state, tables }).next().done ? tables : "rejected";
}

test("a rule that sets fields does what setting them by hand does", () => {
  const seen = new Set();
  law(
    (S) => [fc.constantFrom("DPO", "SPO", "SqPO"), arbitraryRuleAtMatch(S, { ...plain, may: "set" })],
    (semantics, { rule: drawn, state, match }) => {
      const r = under(semantics, drawn);
      const expected = byHand(r, state, match);
      seen.add(typeof expected === "string" ? expected : "fired");
      expect(refusal(r, match) !== undefined).toBe(expected === "blocked");
      if (expected === "rejected") expect(() => rewrite(r, state, match)).toThrow(ConstraintError);
      else if (expected !== "blocked") expect(rewrite(r, state, match).result.tables).toEqual(expected);
    },
    { numRuns: 800 },
  );
  expect(seen.size).toBe(3);
});

const [point, two] = [graph(1), graph(2)];
const fold = homomorphism(two, point);

test("merging joins the edges of both, and cloning copies them", () => {
  const merged = first(rule(identity(two), fold), graph(3, [0, 1], [1, 2]), { V: [0, 2] });
  expect(isIsomorphic(merged.result, cycle(2))).toBe(true);
  const clone = rule(fold, identity(two), { semantics: "SqPO" });
  const cloned = first(clone, graph(2, [0, 0], [0, 1]), { V: [0] }).result;
  expect(isIsomorphic(cloned, graph(3, [0, 0], [0, 1], [1, 0], [1, 1], [0, 2], [1, 2]))).toBe(true);
  expect(() => rule(fold, identity(two))).toThrow("that takes SqPO, not DPO");

  const split = homomorphism(instance(Symmetric, { V: 2 }), instance(Symmetric, { V: 1 }));
  const edge = instance(Symmetric, {
    V: 2,
    E: [
      { src: 0, tgt: 1, inv: 1 },
      { src: 1, tgt: 0, inv: 0 },
    ],
  });
  expect(sizes(first(rule(split, identity(split.dom), { semantics: "SqPO" }), edge).result)).toEqual([3, 4]);
});

test("in SPO deletion wins over keeping, and takes what was made on the kept part", () => {
  const r = rule(extend(point, { V: 1 }), extend(point, { V: 1, E: [{ src: 0, tgt: 1 }] }), {
    semantics: "SPO",
    monic: false,
  });
  const { result, surviving } = first(r, cycle(1));
  expect([sizes(result), surviving.components]).toEqual([
    [1, 0],
    [[1], []],
  ]);
  expect([...matches(rule(r.left, r.right, { monic: false }), point)]).toEqual([]);
  expect(refusal(under("SPO", r), fold)).toBe("the match is not monic on V");
});

test("conditions count, nest and combine", () => {
  const G = graph(4, [0, 1], [0, 2], [1, 2], [3, 3]);
  const where = (ac) =>
    [...matches(rule(identity(point), identity(point), { ac }), G)].map((m) => component(m, "V")[0]);
  const out = extend(point, { V: 1, E: [{ src: 0, tgt: 1 }] });
  const onward = extend(out.codom, { V: 1, E: [{ src: 1, tgt: 2 }] });
  expect(where(exists(out))).toEqual([0, 1]);
  expect(where(exists(out, { monic: "new" }))).toEqual([0, 1, 3]);
  expect(where(forbid(out, { monic: false }))).toEqual([2]);
  expect(where(count(out, 2))).toEqual([0]);
  expect(where(count(out, 1, { where: exists(onward) }))).toEqual([0]);
  expect(where(forall(out, forbid(onward)))).toEqual([1, 2, 3]);
  expect(where(or(count(out, 2), not(exists(out))))).toEqual([0, 2, 3]);
  expect(where(and(exists(out), count(out, { max: 1 })))).toEqual([1]);
  expect(where(count(extend(point, { V: 2 }), 4 * 3, { monic: "new" }))).toHaveLength(4);
  expect(() => where(exists(onward))).toThrow("must start at its L");
  expect(() => count(out, { min: 2, max: 1 })).toThrow("min ≤ max");

  const edgeless = rule(identity(two), identity(two), {
    ac: forbid(extend(two, { E: [{ src: 0, tgt: 1 }] })),
    monic: false,
  });
  expect([...matches(edgeless, G)]).toHaveLength(16 - 4);
  expect(() => rewrite(edgeless, G, homomorphism(two, G, { V: [3, 3] }))).toThrow("ac[0] does not hold");
});

const Farm = schema({ Field: {}, Sheep: { at: unique("Field"), energy: withDefault(int, 5) } });
const farm = instance(Farm, {
  Field: 3,
  Sheep: [
    { at: 0, energy: 1 },
    { at: 1, energy: 2 },
  ],
});
const span = (L, I, R, options) =>
  rule(inclusion(partial(Farm, I), partial(Farm, L)), inclusion(partial(Farm, I), partial(Farm, R)), options);
const [x, y] = [variable("x"), variable("y")];

test("variables carry values from L to R, and others are given at the firing", () => {
  const swap = span({ Sheep: [{ energy: x }, { energy: y }] }, { Sheep: 2 }, { Sheep: [{ energy: y }, { energy: x }] });
  expect(rows(first(swap, farm).result, "Sheep")).toEqual([
    { at: 0, energy: 2 },
    { at: 1, energy: 1 },
  ]);
  const [match] = matches(swap, farm);
  const [l, r] = instantiate(swap, match);
  const { result, comatch } = rewrite(swap, farm, match);
  const back = fromComponents(r.codom, toPartial(result), comatch.components);
  expect(rewrite(rule(r, l), result, back).result).toEqual(farm);

  const feed = span({ Sheep: 1 }, { Sheep: 1 }, { Sheep: [{ energy: y }] });
  const [sheep] = matches(feed, farm);
  expect(rows(rewrite(feed, farm, sheep, { y: 9 }).result, "Sheep")[0]).toEqual({ at: 0, energy: 9 });
  expect(() => rewrite(feed, farm, sheep)).toThrow("y is not in L, so it needs a value");
  expect(() => rewrite(feed, farm, sheep, { y: "lots" })).toThrow("not an int");
  const kept = { Sheep: [{ energy: x }] };
  expect(() => span(kept, kept, { Sheep: [{ energy: 0 }] })).toThrow("leave it open in a partial I");
});

test("a total state stays total and keeps its unique links", () => {
  const lamb = span({ Field: 1 }, { Field: 1 }, { Field: 1, Sheep: [{ at: 0 }] });
  expect(rows(first(lamb, farm, { Field: [2] }).result, "Sheep")[2]).toEqual({ at: 2, energy: 5 });
  expect(() => first(lamb, farm, { Field: [0] })).toThrow("Sheep.at is unique");
  expect(() => first(span({}, {}, { Sheep: 1 }), farm)).toThrow("Sheep 0 of R is new, so it needs its at");
  const forget = span({ Sheep: [{ energy: 1 }] }, { Sheep: 1 }, { Sheep: 1 });
  expect(() => first(forget, farm)).toThrow("would lose its energy");
  expect(rows(first(forget, toPartial(farm)).result, "Sheep")[0]).toStrictEqual({ at: 0 });
  const flood = span({ Field: 1 }, {}, {});
  expect(refusal(flood, inclusion(flood.left.codom, toPartial(farm)))).toContain(
    "Sheep 0 would dangle: its at is the deleted Field 0",
  );
  expect(() =>
    rewrite(rule(identity(point), identity(point)), instance(Graph, { V: 3 }), inclusion(point, two)),
  ).toThrow("must end at the state");
});

test("an overlapping match may set a field through one part of L and read it through another", () => {
  const read = { Sheep: [{}, { energy: 1 }] };
  const r = span(read, read, { Sheep: [{ energy: 7 }, { energy: 1 }] }, { monic: false });
  expect(rows(first(r, farm, { Sheep: [0, 0] }).result, "Sheep")[0].energy).toBe(7);
});
