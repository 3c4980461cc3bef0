import { expect, test } from "vitest";
import { meanTest, SIGNIFICANCE } from "../../support/statistics.ts";
import { imported, last, outcomes, series } from "./models.ts";

const HEAD = "%agent: A(x{u p}) %agent: B(x) %token: t %var: 'k' 1 ";

test.each([
  ["alarm 2 do $ADD 1.5 A();", [0, 0, 0, 2, 2, 2]],
  ["alarm 2 do $ADD [T] A();", [0, 0, 0, 2, 2, 2]],
  ["[T] > 2 do $ADD 1 A();", [0, 0, 0, 1, 1, 1]],
  ["[T] > 0 do $ADD 1 A();", [0, 1, 1, 1, 1, 1]],
  ["do $ADD 1 A();", [1, 1, 1, 1, 1, 1]],
  ["alarm 2 do $ADD 1 A(); repeat [true]", [1, 1, 1, 2, 2, 3]],
  ["alarm 1 [T] > 1 do $ADD 1 A(); repeat [T] < 3", [0, 0, 0, 1, 2, 2]],
  ["alarm 1 [T] = 3 do $ADD 1 A();", [0, 0, 0, 0, 1, 1]],
  ["alarm 1 |A()| < 9 do $ADD 1 A();", [1, 1, 1, 1, 1, 1]],
  ["'k' * 2.5 < [T] && |A()| = 0 do $ADD 1 A();", [0, 0, 0, 1, 1, 1]],
  ["alarm 1 do $ADD 2 A(); %mod: |A()| > 1 do $DEL 1 A();", [0, 0, 1, 1, 1, 1]],
  ["alarm 1 do ($ADD 3 A(x[1]), B(x[1]); $DEL 2 A(x[_]))", [0, 0, 1, 1, 1, 1]],
  ["alarm 1 do $ADD 3 A(); $DEL INF A(x[.]); $ADD 1 A();", [0, 0, 1, 1, 1, 1]],
  ["alarm 1 do $ADD 7 A(); $APPLY 5 A(), A() -> ., .;", [0, 0, 1, 1, 1, 1]],
  ["alarm 1 do (t <- 2.5; t <- |t| + 1; $ADD |t| A())", [0, 0, 4, 4, 4, 4]],
  ["[T] > 'k' + 0.25 do $ADD 1 A(); $UPDATE 'k' 'k' + 0.7; repeat [true]", [0, 0, 2, 3, 4, 6]],
])("%s gives %j", (mod, counts) => {
  expect(series(`${HEAD} %plot: |A()| %mod: ${mod}`, { until: 5 }).flat()).toEqual(counts);
});

test("an update stores the value, and replaces a formula", () => {
  const kappa = `${HEAD} %obs: 'n' |A()| + [T] %init: 1 A()
    %mod: alarm 1 do $UPDATE 'n' 10 * |A()|; %mod: alarm 2 do $ADD 1 A();`;
  expect(series(kappa, { until: 3 }).flat()).toEqual([1, 2, 10, 10]);
});

test("with no alarm, one that repeats fires at the start and after each event, until its repeat fails", () => {
  const kappa = `${HEAD} %init: 5 A() A()- @ 100 %plot: |B()| %mod: [true] do $ADD 1 B(); repeat `;
  expect([last(`${kappa} [true]`), last(`${kappa} |A()| > 3`)]).toEqual([[6], [3]]);
});

test("[E] counts the firings of rules", () => {
  expect(last(`${HEAD} A()+ @ 1000 %plot: |A()| %mod: [E] = 7 do $STOP; $ADD 1 A();`)).toEqual([7]);
});

test("interventions are tested between the firings of a rule with an infinite rate", () => {
  const kappa = `${HEAD} %init: 9 A() A()- @ INF %plot: |A()| %plot: |B()| %mod: `;
  expect(last(`${kappa} [E] = 7 do $STOP;`)).toEqual([2, 0]);
  expect(last(`${kappa} |A()| = 4 do $ADD 1 B();`)).toEqual([0, 1]);
  expect(last(`${kappa} |A()| > 4 do $ADD 1 B(); repeat [true]`)).toEqual([0, 5]);
});

test("one block may make several single complexes", () => {
  const kappa = `${HEAD} %init: 1 A(x[1]), B(x[1]) %init: 1 A(x[1]), B(x[1]) %plot: |A(x[_])|`;
  expect(last(kappa)).toEqual([2]);
});

test("a stop at a fixed time is the end of the schedule", () => {
  expect(imported(`${HEAD} %mod: [T] > 20 do $STOP;`)).toMatch(/schedule \{ until 20 {2}sample 0.2 \}\n$/);
});

test("$DEL draws its embeddings evenly", () => {
  const kappa = `${HEAD} %init: 1 A(x{p}) %init: 3 A() %plot: |A(x{p})| %mod: do $DEL 1 A();`;
  expect(meanTest(outcomes(kappa), 0.75)).toBeGreaterThan(SIGNIFICANCE);
});
