// An int is exact or a run error, and only where the model really reads it.
import { expect, test } from "vitest";
import { rowsOf } from "../support/models.ts";

const WORLD = `var hits = 0  object A { n: int, on: bool = false }  object B { a: A }
  init { create a: A(n = 1000000000), c: A(n = 1, on = true), B(a = a), B(a = c) }  schedule { until 5  sample 5 }`;
const hits = (text) => rowsOf(`${WORLD}  ${text}  observe hits = hits`).at(-1).hits;
const rule = (clauses, timer = "DiscreteHazard(5)") =>
  `rule r { ${clauses}  set hits += 1  ties together  timer ${timer} }`;

test.each([
  rule("keep a: A  when a.on and a.n * a.n > 0"),
  rule("keep a: A, b: B  when a.on and b.a == a and a.n * a.n > 0"),
  rule("per b: B  keep a: A  when b.a.on and a.on and a.n * a.n > 0"),
  rule("when count(a: A where a.on and a.n * a.n > 0) == 1"),
  rule("keep b: B  when b.a.on and count(c: B(a = b.a) where c.a.n * c.a.n > 0) == 1"),
  rule("when hits == 0 and (true or sum(a.n * a.n for a: A) > 0)"),
  "when hits < 0 and count(a: A where a.n * a.n > 0) > 0 { stop }  at 1 { set hits = 1 }",
])("a guard guards an overflow: %s", (text) => {
  expect(hits(text)).toBe(1);
});

test.each([
  rule("keep a: A  when a.n * a.n > 0"),
  rule("keep a: A  when a.n * a.n < 0", "ContinuousHazard(100)"),
  rule("keep a: A, b: B  when a.n * a.n > 0", "ContinuousHazard(100)"),
  rule("when count(a: A where a.n * a.n > 0) > 0"),
  rule("when mean(a.n * a.n for a: A) > 0"),
  "when sum(a.n * 9007199 for a: A) + sum(a.n for a: A) > 0 { stop }",
  "observe total = sum(if a.on then -4503599627370497 else 4503599627370497 for a: A)",
  "at 1 { set hits = sum(4503599627370497 for a: A) }",
])("an overflow that is read is an error: %s", (text) => {
  expect(() => hits(text)).toThrow("2^53");
});

test("a rate whose factors differ in sign from match to match is an error once it is not 0", () => {
  const text = (until) => `object P { k: real }  init { create P(k = 1), P(k = -1) }
    rule r { keep p: P  timer ContinuousHazard(p.k * (if time > 3 then 1e-9 else 0)) }  schedule { until ${until} }`;
  expect(rowsOf(text(2))).toHaveLength(3);
  expect(() => rowsOf(text(4))).toThrow("a rate must be finite and not negative");
});
