import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf } from "../support/models.ts";

test("finding one link among a few does not make a completion go through every partner", () => {
  const model = modelOf(`
    object N
    object Tie { src: N, tgt: N }
    rule rewire {
      per  e: Tie
      keep back: Tie(src = e.tgt, tgt = e.src), t: N
      when t != e.src
      forbid Tie(src = e.src, tgt = t)
      set  e.tgt = t, back.src = t
      timer ContinuousHazard(0.05)
    }
    init { create 4000 of N  erdos_renyi(N, Tie, degree = 10) }
    schedule { until 1 }`);
  const run = new Run(prepare(model, new Map(), { profile: true }), { seed: 1 });
  run.advance(1);
  // There are about 2,000 firings, and each has about ten links to look through.
  expect(run.stats().events).toBeGreaterThan(1500);
  expect(run.profile().looks).toBeLessThan(100 * 2000);
});
