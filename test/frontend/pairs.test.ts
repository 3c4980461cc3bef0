import { expect, test } from "vitest";
import {
  abmRule,
  DiscreteHazard,
  identity,
  model,
  parseModel,
  partial,
  printModel,
  rule,
  schema,
  simulate,
} from "../../src/index.ts";

const columns = (text, seed = 1) => simulate(parseModel(text), { seed }).run().columns();

test("a < b gives each unordered pair once, the older part first, while parts come and go", () => {
  const { met, pairs, triples, parts, backwards, up, links } = columns(`var met = 0  var backwards = 0
    object A { born: real = time }  object E { src: A, tgt: A }
    rule meet { keep a: A, b: A  when a < b  set met += 1, backwards += if a.born > b.born then 1 else 0  timer DiscreteHazard(0.5) }
    rule link { per a: A  create E(src = a, tgt = n), E(src = n, tgt = a), n: A  timer ContinuousHazard(0.5) }
    rule die { delete A  dangling cascade  when count(e: E where e.src < e.tgt) >= 0  timer ContinuousHazard(0.4) }
    init { create 20 of A }
    observe met = met  observe backwards = backwards  observe parts = count(A)
    observe pairs = count(a: A, b: A where a < b)  observe triples = count(a: A, b: A, c: A where a > b and b > c)
    observe up = count(e: E where e.src < e.tgt)  observe links = count(E)
    schedule { until 6 }`);
  expect([...pairs]).toEqual([...parts].map((n) => (n * (n - 1)) / 2));
  expect([...triples]).toEqual([...parts].map((n) => (n * (n - 1) * (n - 2)) / 6));
  expect([...up]).toEqual([...links].map((n) => n / 2));
  expect(met.at(-1)).toBeGreaterThan(190);
  expect(backwards.at(-1)).toBe(0);
});

test("five parts have ten clocks, whether a delay or a rate", () => {
  const met = (timer) =>
    columns(`var met = 0  object A  rule meet { keep a: A, b: A  when a < b  set met += 1  timer ${timer} }
      init { create 5 of A }  observe met = met  schedule { until 1000  sample 1000 }`).met.at(-1);
  expect(met("DiscreteHazard(1)")).toBe(10_000);
  // Poisson, with a standard deviation of 100.
  expect(Math.abs(met("ContinuousHazard(1)") - 10_000)).toBeLessThan(400);
});

test("the builder orders parts, and ordered parts are not warned of as symmetric", () => {
  const built = model(schema({ A: {} }))
    .rule("meet", (r) => {
      r.when(r.keep("A").lt(r.keep("A")));
      r.timer(DiscreteHazard(1));
    })
    .build();
  expect(printModel(built)).toContain("a < a2");
  expect(built.warnings).toEqual([]);
});

test("a rule of the builder or a span can say that each order is meant, and keeps a clock for each", () => {
  const Things = schema({ A: {} });
  const same = identity(partial(Things, { A: 2 }));
  const built = model(Things)
    .rule("written", (r) => {
      r.keep("A");
      r.keep("A");
      r.eachOrder();
      r.timer(DiscreteHazard(1));
    })
    .rules([abmRule("spanned", rule(same, same), DiscreteHazard(1), { eachOrder: true })])
    .build();
  expect(built.warnings).toEqual([]);
  expect(printModel(built).match(/each_order/g)).toHaveLength(2);
  const { met } =
    columns(`var met = 0  object A  rule meet { keep A, A  each_order  set met += 1  timer DiscreteHazard(1) }
    init { create 5 of A }  observe met = met  schedule { until 1 }`);
  expect(met.at(-1)).toBe(20);
});
