import fc from "fast-check";
import { expect, test } from "vitest";
import { model, printModel, real, schema, simulate } from "../../../src/index.ts";
import { show } from "../../../src/model/text/show.ts";
import { leastSquare, offset, wrap } from "../../../src/model/values/geometry.ts";
import { checked, faults, lastRow, said } from "../checked.ts";

const TORUS = "space { x wrap 10, y wrap 10 }  object P { id: int, x: real = 25, y: real = -1 }  schedule { until 0 }";

test("a wrapped value is in range, and an offset is the shortest way and as long in both directions", () => {
  const number = fc.double({ min: -1e6, max: 1e6, noNaN: true });
  fc.assert(
    fc.property(number, number, fc.double({ min: 1e-3, max: 1e3, noNaN: true }), (a, b, length) => {
      const way = offset(a, b, length);
      expect(wrap(a, length) >= 0 && wrap(a, length) < length && Math.abs(way) <= length / 2).toBe(true);
      expect(Math.abs(offset(b, a, length))).toBe(Math.abs(way));
      expect(Math.abs(Math.sin((Math.PI * (a + way - b)) / length))).toBeLessThan(1e-5);
    }),
    { seed: 1 },
  );
  expect(wrap(-1e-20, 10)).toBe(0);
});

test("a squared distance compares with its bound just as the distance does with the radius", () => {
  const radii = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(radii, fc.integer({ min: -4, max: 4 }), (radius, ulps) => {
      for (const squared of [0, Infinity, radius * radius * (1 + (ulps * Number.EPSILON) / 2)]) {
        expect(squared < leastSquare(radius, false)).toBe(Math.sqrt(squared) < radius);
        expect(squared < leastSquare(radius, true)).toBe(Math.sqrt(squared) <= radius);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("distances go across the seam of an axis that wraps, and not of an open one", () => {
  const text = (space) => `space { ${space} }  object P { id: int, x: real, y: real }  schedule { until 0 }
    init { create P(id = 1, x = 9, y = 8), P(id = 2, x = 2, y = 2) }
    observe far = max(distance(a, b) for a: P, b: P)  observe east = sum(offset(a.x, b.x) for a: P(id = 1), b: P(id = 2))`;
  expect(lastRow(text("x wrap 10, y wrap 10"))).toEqual({ far: 5, east: 3 });
  expect(lastRow(text("x, y wrap 10"))).toEqual({ far: Math.sqrt(65), east: -7 });
});

test("defaults, creations, assignments and files wrap", () => {
  const made = checked(`${TORUS}  observe x[k = 1 to 4] = sum(p.x for p: P(id = k))
    init { create P(id = 1), P(id = 2, x = -3), p: P(id = 3)  set p.x = 10  table(P, "p.csv") }`);
  const columns = simulate(made, { data: new Map([["p.csv", "id,x,y\n4,12,0\n"]]) })
    .run()
    .columns();
  expect([1, 2, 3, 4].map((k) => columns[`x_${k}`][0])).toEqual([5, 7, 0, 2]);
});

test("a sum stays an increment, and the forms are shown as they were written", () => {
  const made = checked(`${TORUS}  rule r { keep a: P, b: P  when distance(a, b) < 1
    set a.x = a.x + 1, b.y = offset(a.y, 3)  timer ContinuousHazard(1) }`);
  const [{ pattern, assignments }] = made.rules;
  expect([pattern.conditions[0], assignments[1].value].map((expr) => show(made, expr))).toEqual([
    "distance(a, b) < 1",
    "offset(a.y, 3)",
  ]);
  expect(made.warnings.map(said).join()).toMatch(/symmetric/);
  const [step] = checked(`${TORUS}  rule r { keep a: P  set a.x = a.x + 1  timer ContinuousHazard(1) }`).rules[0]
    .assignments;
  expect(step).toMatchObject({ op: "+=", wrap: { value: 10 } });
});

test("a part that is picked for a distance is picked once", () => {
  const row = lastRow(`${TORUS}  var most = 0.0  observe most = most
    init { create o: P(id = 0, x = 0, y = 0), P(id = 1, x = 1, y = 0), P(id = 1, x = 0, y = 1)
      for P, P, P { set most = max(most, abs(distance(o, pick(P(id = 1))) - 1)) } }`);
  expect(row.most).toBe(0);
});

test.each([
  [`${TORUS}  space { x }`, /already has a space/],
  ["space { a, b, c, d }", /one to three axes/],
  ["space { x, x }  object P { x: real }", /two axes "x"/],
  ["space { x wrap 0 }  object P { x: real }", /finite and above 0/],
  ["var w = 1  space { x wrap w }  object P { x: real }", /reading the state/],
  ["space { x }  object P { x: int }", /no object lives in this space; give one the fields x: real/],
  ["object P { x: real }  observe d = max(distance(a, b) for a: P, b: P)", /distance needs a space/],
  [`${TORUS}  object Q { x: real }  observe d = max(distance(a, b) for a: P, b: Q)`, /Q does not live in the space/],
  [`${TORUS}  observe d = max(distance(a.x, a.y) for a: P)`, /not a part/],
  [`${TORUS}  observe d = max(offset(a.x, a.y) for a: P)`, /these are on x and y/],
  [`${TORUS}  observe d = offset(1, 2)`, /to know its axis/],
])("%#: a fault is named", (text, message) => expect(faults(text).map(said).join()).toMatch(message));

test("the builder writes these forms as the text does", () => {
  const built = model(schema({ P: { x: real, y: real } }))
    .params({ side: 10 })
    .space(({ side }) => ({ x: { wrap: side }, y: "open" }))
    .observe("d", (q) =>
      q
        .all("P")
        .and("P")
        .max((a, b) => q.distance(a, b).plus(q.offset(a.x, b.x))),
    )
    .build();
  expect(printModel(built)).toContain("space { x wrap side, y }");
  expect(printModel(built)).toContain("distance(p, p2) + offset(p.x, p2.x)");
});
