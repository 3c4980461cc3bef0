import fc from "fast-check";
import { expect, test } from "vitest";
import { operate } from "../../src/model/values/operators.ts";
import { later, readable, snap } from "../../src/runtime/scheduling/instants.ts";
import { OPERATIONS } from "../../src/runtime/scheduling/intervals.ts";

test.each([3, 7, 10, 24, 365, 86400])("ticks of 1/%d never drift", (parts) => {
  let now = 0;
  for (let tick = 1; tick <= 20_000; tick++) {
    now = later(now, 1 / parts);
    if (now !== tick / parts) expect(now).toBe(tick / parts);
  }
  expect(snap(20_000 * (1 / parts))).toBe(now);
});

test("snapping moves a time by no more than its rounding error, and a decimal still prints as one", () => {
  fc.assert(
    fc.property(fc.double({ min: 0, max: 1e15, noNaN: true }), (time) => Math.abs(snap(time) - time) <= 1e-15 * time),
    { seed: 1, numRuns: 2000 },
  );
  expect(readable(snap(0.123456789))).toBe(0.123456789);
  expect(readable(snap(1 / 3))).toBe(1 / 3);
});

test.each(Object.keys(OPERATIONS).filter((op) => !["not", "otherwise", "located", "offset", "distance"].includes(op)))(
  "the interval of %s holds every value",
  (op) => {
    const end = fc.oneof(
      fc.integer({ min: -4, max: 4 }),
      fc.integer({ min: -900, max: 900 }).map((n) => n / 100),
    );
    const within = fc
      .tuple(end, end, fc.constantFrom(0, 0.25, 0.5, 0.9, 1), fc.boolean())
      .map(([a, b, share, isPoint]) => {
        const [low, high] = isPoint ? [a, a] : [Math.min(a, b), Math.max(a, b)];
        return { range: [low, high], value: Math.min(high, low + share * (high - low)) };
      });
    fc.assert(
      fc.property(within, within, (a, b) => {
        fc.pre(!(["/", "%"].includes(op) && b.value === 0) && !(op === "wrap" && b.range[0] <= 0));
        const value = Number(operate(op, { kind: "real" }, [a, b], (arg) => arg.value));
        const [low, high] = OPERATIONS[op](a.range, b.range);
        if (!Number.isFinite(value)) return high === Infinity || low === -Infinity;
        const slack = 1e-12 * Math.abs(value);
        return low - slack <= value && value <= high + slack;
      }),
      { seed: 1, numRuns: 1500 },
    );
  },
);
