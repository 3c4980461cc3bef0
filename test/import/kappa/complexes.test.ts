// Unary rates. A token counts the firings of a rule that changes nothing else.
import { expect, test } from "vitest";
import { meanTest, SIGNIFICANCE } from "../../support/statistics.ts";
import { last, outcomes } from "./models.ts";

const HEAD = "%agent: A(x, y) %agent: B(x, y) %agent: C(x, y) %token: n %plot: |n| ";

/** A chain A-B-B-C, and a lone C. */
const CHAIN = "%init: 1 A(x[1]), B(x[1], y[2]), B(y[2], x[3]), C(x[3]), C() ";

test.each([
  ["A(), C() | 1 n @ 1 {4}", 1 + 4],
  ["A(), C() | 1 n @ {4} 0", 4],
  ["A(), C() | 1 n @ 1 {4 : 3}", 1 + 4],
  ["A(), C() | 1 n @ 1 {4 : 2}", 1 + 1],
  ["A(x[1]), B(x[1]), C() | 1 n @ 1 {4 : 2}", 1 + 4],
  ["B(), C() | 1 n @ 1 {4 : 1}", 3 + 4],
  ["B(), B() | 1 n @ 1 {4}", 2 * 4],
  ["A() | 1 n @ 1 {4}", 4],
])("%s fires a mean of %d times", (rule, mean) => {
  expect(meanTest(outcomes(HEAD + CHAIN + rule), mean)).toBeGreaterThan(SIGNIFICANCE);
});

test("with an infinite unary rate, each dimer closes into a ring", () => {
  const kappa = `${HEAD} %init: 20 A(), B() %plot: |A(x[1], y[2]), B(x[1], y[2])|
    A(x[./1]), B(x[./1]) @ 10 {INF}  A(y[./1]), B(y[./1]) | 1 n @ 0 {INF}`;
  expect(last(kappa, { until: 10 })).toEqual([20, 20]);
});
