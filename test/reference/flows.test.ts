import { expect, test } from "vitest";
import { comparisonsIn, everyBinding, PlainOde, termsOf } from "../../src/reference/flows.ts";
import { world } from "./world.ts";

/** The model's flows from its first state, watching the conditions of its flows. */
function flowing(text: string) {
  const { model, scope, observe } = world(text);
  const ode = new PlainOde(model, scope, termsOf(model.flows, scope));
  const sites = model.flows.flatMap(({ pattern }) => pattern.conditions.flatMap(comparisonsIn));
  const watched = sites.flatMap((site) => everyBinding(site, scope.state));
  return { ode, advance: (until: number) => ode.advance(until, 1 / 32, watched), row: () => observe(ode.state) };
}

test("an oscillator and a term in time follow their closed forms", () => {
  const { advance, row } = flowing(`var x = 1.0  var v = 0.0  var z = 0.0
    flow swing { change x by v  change v by -x  change z by cos(time) }
    observe x = x  observe z = z`);
  advance(5);
  expect(row()).toEqual([expect.closeTo(Math.cos(5), 6), expect.closeTo(Math.sin(5), 6)]);
});

test("each match adds its term, and an aggregate runs through the step", () => {
  const { advance, row } = flowing(`object P { c: real }
    flow mix { keep p: P  change p.c by mean(q.c for q: P) - p.c }
    flow pair { keep a: P, b: P  change a.c by b.c - a.c }
    init { create P(c = 0), P(c = 2) }
    observe least = min(p.c for p: P)`);
  advance(1);
  expect(row()).toEqual([expect.closeTo(1 - Math.exp(-3), 6)]);
});

test("it stops just past the first crossing, and says how fast that was", () => {
  const { ode, advance, row } = flowing(`object Cell { size: real }
    flow grow { keep c: Cell  when c.size < 2  change c.size by c.size }
    init { create Cell(size = 0.5), Cell(size = 1) }
    observe largest = max(c.size for c: Cell)`);
  expect(advance(5).map(({ speed }) => speed)).toEqual([expect.closeTo(2, 4)]);
  expect(ode.time).toBeCloseTo(Math.LN2, 7);
  expect(row()[0]).toBeGreaterThanOrEqual(2);
  expect(row()[0]).toBeLessThan(2 + 1e-10);
});

test("an Euler step reads the start of the step", () => {
  const { ode, row } = flowing("var x = 8.0  flow decay { change x by time - x }  observe x = x");
  ode.euler(0.25);
  expect(row()).toEqual([6]);
});
