// Terms that many matches add to one part are summed there. The truths are closed forms.
import { expect, test } from "vitest";
import { rowsOf } from "../support/models.ts";

test.each([
  ["edges", "flow f { keep e: Edge  change e.tgt.c by e.src.c - e.tgt.c }"],
  ["a flux", "flow f { keep e: Edge  change e.src.c by -e.src.c  change e.tgt.c by e.src.c }"],
  ["pairs", "flow f { keep a: Site, b: Site  change b.c by a.c - b.c }"],
  ["a sum", "flow f { keep s: Site  change s.c by sum(e.src.c - s.c for e: Edge(tgt = s)) }"],
])("mixing among 150 sites that all touch, by %s, evens out at a rate of 150", (_, flow) => {
  const { top, total } = rowsOf(`
    object Site { c: real }  object Edge { src: Site, tgt: Site }  ${flow}
    init { create 149 of Site(c = 0), Site(c = 150)  for a: Site, b: Site { create Edge(src = a, tgt = b) } }
    observe top = max(s.c for s: Site)  observe total = sum(s.c for s: Site)
    schedule { step 0.01  sample 0.02  until 0.02 }`).at(-1);
  expect(top).toBeCloseTo(1 + 149 * Math.exp(-3), 5);
  expect(total).toBeCloseTo(150, 9);
});

test("sources that come, move and go each add their term to the pool that they are at", () => {
  const rows = rowsOf(`
    var owed = 0.0
    object Pool { level: real = 0, due: real = 0 }  object Tap { at: Pool, rate: real }
    flow fill { keep t: Tap  change t.at.level by t.rate }
    flow bill { keep p: Pool  change p.due by sum(t.rate for t: Tap(at = p)) }
    flow owe  { keep t: Tap  change owed by t.rate }
    rule dig   { create Pool  timer ContinuousHazard(10) }
    rule open  { keep p: Pool  create Tap(at = p, rate = random())  timer ContinuousHazard(1) }
    rule move  { per t: Tap  keep p: Pool  set t.at = p  timer ContinuousHazard(1) }
    rule close { delete Tap  timer ContinuousHazard(0.5) }
    observe gap = sum(abs(p.level - p.due) for p: Pool)  observe total = sum(p.level for p: Pool)  observe owed = owed
    schedule { step 0.5  until 20 }`);
  const { gap, total, owed } = rows.at(-1);
  expect(total).toBeGreaterThan(500);
  expect(gap).toBeLessThan(1e-9);
  expect(owed).toBeCloseTo(total, 8);
});
