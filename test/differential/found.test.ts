// Faults that random models have shown, cut down.
import { expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf, runnerOf } from "../support/models.ts";

test.each(["ordered", "synchronous"])(
  "under %s, a turn reads no factor of a rate that its guard rules out",
  (update) => {
    const run = runnerOf(`object A  object B { n: int, hits: int = 0 }
    rule hit { keep A, b: B  set b.hits += 1  timer ContinuousHazard(if b.n != 0 then 60 + 6 % b.n else 0) }
    init { create A, B(n = 0), B(n = 2) }
    observe guarded = sum(b.hits for b: B(n = 0))  observe open = sum(b.hits for b: B(n = 2))
    schedule { update ${update}  until 5 }`);
    expect(run().at(-1)).toEqual({ time: 5, guarded: 0, open: 5 });
  },
);

test("a part that closes a gap takes its fixed attributes with it", () => {
  const rows = runnerOf(`var gone = 0  object Token { value: int }
    rule spend { delete t: Token  set gone += t.value  timer ContinuousHazard(1) }
    init { create 40 of Token(value = count(Token)) }
    observe total = gone + sum(t.value for t: Token)  observe left = count(Token)
    schedule { until 30 }`)();
  expect(rows.map(({ total }) => total)).toEqual(rows.map(() => (39 * 40) / 2));
  expect(rows.at(-1).left).toBe(0);
});

test.each(["merge c into b", "merge b into c"])(
  "dangling stops no clock while the completion has a part of %s",
  (merge) => {
    const model = modelOf(`object A  object B { to: A }
    rule r { per a: A, b: A  delete a  keep c: A  ${merge}  dangling block  ties together  timer DiscreteHazard(1) }
    init { create 3 of A  for a: A { create B(to = a) } }`);
    expect(new Run(prepare(model), { seed: 1 }).clocks(0)).toHaveLength(6);
  },
);
