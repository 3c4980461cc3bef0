// Immediate rules whose completion has two roots that the basis does not lead to.
import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { imported } from "../import/kappa/models.ts";
import { modelOf } from "../support/models.ts";
import { meanTest, SIGNIFICANCE } from "../support/statistics.ts";

const OBJECTS = `var fired = 0  object World  object Town
  object A { at: Town, kind: int = draw(UniformInt(min = 0, max = 2)), on: bool = false }
  object B { at: Town, kind: int = draw(UniformInt(min = 0, max = 2)), on: bool = false }
  object Bond { a: A, b: B }`;

test.each([
  ["a: A(on = true), b: B(on = true, at = a.at)", true],
  ["a: A(on = true), b: B(on = true, kind = a.kind) where b.kind > 0", true],
  ["t: Town, a: A(on = true, at = t), b: A(kind = 1, at = t)", true],
  ["a: A(on = true), b: B(on = true) where connected(a, b, Bond)", true],
  ["a: A(on = true), b: B(on = true) where fired % 5 < 4 or count(A(on = true)) > 2", true],
  ["a: A(on = true), b: B(on = true) where a.kind < b.kind", false],
])("{ %s } fires just when it has a match, and is cheap (%s)", (pattern, isCheap) => {
  const model = modelOf(`${OBJECTS}
    rule meet { per World  keep ${pattern}  set a.on = false, b.on = false, fired += 1  timer Immediate }
    rule wake { keep a: A  set a.on = true  timer ContinuousHazard(1) }
    rule rouse { keep b: B  set b.on = not b.on  timer ContinuousHazard(1) }
    rule move { per a: A  keep t: Town  set a.at = t, a.kind = (a.kind + 1) % 3  timer ContinuousHazard(1) }
    rule rebind { per x: Bond  keep b: B  set x.b = b  timer ContinuousHazard(1) }
    init { create World, 3 of Town  create 4 of A(at = pick(Town)), 4 of B(at = pick(Town))  create 4 of Bond(a = pick(A), b = pick(B)) }
    invariant not exists(${pattern})
    observe fired = fired  schedule { until 20  sample 0.05 }`);
  const prepared = prepare(model);
  expect(prepared.warnings.length === 0).toBe(isCheap);
  expect([...new Run(prepared, { seed: 1 }).rows()].at(-1).values[0]).toBeGreaterThan(10);
});

test("each pair is as likely as any other", () => {
  // One town has 1 x 3 pairs and the other 2 x 1, and a third has none.
  const prepared = prepare(
    modelOf(`var first = -1  object World  object Town { n: int }  object A { at: Town }  object B { at: Town }
    rule meet { per World  keep a: A, B(at = a.at)  when first < 0  set first = a.at.n  timer Immediate }
    init { create World, x: Town(n = 1), y: Town(n = 0), z: Town(n = 9), A(at = x), 3 of B(at = x), 2 of A(at = y), B(at = y), A(at = z) }
    observe first = first  schedule { until 0 }`),
  );
  const firsts = Array.from(
    { length: 1000 },
    (_, run) => [...new Run(prepared, { seed: 1, run: run + 1 }).rows()][0].values[0],
  );
  expect(meanTest(firsts, 3 / 5)).toBeGreaterThan(SIGNIFICANCE);
});

test("rings that close at once cost an imported model no more in a larger mixture", () => {
  const work = (n) => {
    const model = modelOf(
      imported(`%agent: A(b, c) %agent: B(a, c) %agent: C(a, b) %init: ${n} A(), B(), C()
        A(b[./1]), B(a[./1]) @ ${1 / n} {INF}  A(c[./1]), C(a[./1]) @ ${1 / n} {INF}  B(c[./1]), C(b[./1]) @ ${1 / n} {INF}`),
    );
    const prepared = prepare(model, new Map(), { profile: true });
    expect(prepared.warnings).toEqual([]);
    const run = new Run(prepared, { seed: 1 });
    run.advance(0.5);
    return run.profile().looks / run.stats().events;
  };
  expect(work(4000)).toBeLessThan(1.5 * work(400));
});
