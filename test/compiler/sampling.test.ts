import { expect, test } from "vitest";
import { runnerOf } from "../support/models.ts";
import { chiSquare, equallyLikely, SIGNIFICANCE } from "../support/statistics.ts";

test.each([4, 60])("`for 2 of` takes each ordered pair of 4 matches as often, among %d parts", (parts) => {
  const runner = runnerOf(`
    var code = 0
    object A { n: int }
    init { create ${parts} of A(n = count(A))  for 2 of a: A where a.n < 4 { set code = 4 * code + a.n } }
    observe pair = code  schedule { until 0 }`);
  const counts = Array(16).fill(0);
  for (let run = 1; run <= 3000; run++) counts[runner({ run })[0].pair]++;
  expect(counts.filter((_, code) => code % 5 === 0)).toEqual([0, 0, 0, 0]);
  expect(
    chiSquare(
      counts.filter((_, code) => code % 5 !== 0),
      equallyLikely(12),
    ),
  ).toBeGreaterThan(SIGNIFICANCE);
});
