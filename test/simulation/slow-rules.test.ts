// A run names the rule whose events cost as much as a table, in models of whose shape `check` suspects nothing.
import { describe, expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf } from "../support/models.ts";

function warningsOf(text, sets = []) {
  const prepared = prepare(modelOf(text, sets));
  const run = new Run(prepared, { seed: 1 });
  Array.from(run.rows());
  const [foreseen, measured] = [prepared.warnings, run.warnings()].map((list) => list.map(({ message }) => message));
  return { foreseen, measured };
}

/** People in wards, of whom about `events` flip. With few wards, to go through one is to go through the world. */
const wards = (rules, schedule = "until 1") => `
  param n = 4000  param wards = 2  param events = 1500
  var tide = 0.0
  object Ward
  object P { ward: Ward, x: real = random(), on: bool = random() < 0.5, note: real = 0 }
  rule flip { keep p: P  set p.on = not p.on  timer ContinuousHazard(events / n) }
  ${rules}
  init { create wards of Ward  create n of P(ward = pick(Ward)) }
  schedule { ${schedule} }`;
const often = "timer ContinuousHazard(events / n)";

const COSTLY = {
  "an aggregate in a firing": [
    `rule rank { keep p: P  set p.note = count(q: P(ward = p.ward) where q.x < p.x)  ${often} }`,
    /^rule rank slows .* went through about [\d,]+ P parts, of 4,000, in search/,
  ],
  "a completion by preference": [
    `rule copy { per p: P  keep q: P(ward = p.ward)  prefer -abs(q.x - p.x)  set p.on = q.on  ${often} }`,
    /^rule copy slows .* P parts/,
  ],
  "draws of a completion that few parts give": [
    `rule copy { per p: P  keep q: P  when abs(q.x - p.x) < 0.0003  set p.on = q.on  timer ContinuousHazard(3 * events / n) }`,
    /^rule copy slows .* P parts/,
  ],
  "a search that stops late": [
    `rule twin { keep p: P  set p.on = exists(q: P(ward = p.ward) where q != p and abs(q.x - p.x) < 0.0001)  ${often} }`,
    /^rule twin slows .* P parts/,
  ],
  "listed matches": [
    `rule pair { keep p: P(on = true), q: P(ward = p.ward) when abs(q.x - p.x) < 0.0001  set p.note = 1  timer DiscreteHazard(9) }`,
    /^rule pair slows .* P parts/,
  ],
  "a rate with a negative term": [
    `rule mark { keep p: P  set p.note = 1  timer ContinuousHazard(0.0001 * (count(P(on = true)) + log(p.x))) }`,
    /^rule mark slows .* P parts.* one by one/,
  ],
  rechecks: [
    `rule mark { keep p: P  set p.note = 1  timer ContinuousHazard(exp(-p.x - count(P(ward = p.ward, on = true)))) }`,
    /^rule mark slows .* looked again at about [\d,]+ P parts/,
  ],
};

describe("a run names, once and with its table, a rule that is slow through", () => {
  test.each(Object.entries(COSTLY))("%s", (_, [rule, message]) => {
    expect(warningsOf(wards(rule))).toEqual({ foreseen: [], measured: [expect.stringMatching(message)] });
  });

  test("null events", () => {
    const rule =
      "rule meet { keep p: P, q: P  when abs(q.x - p.x) < 0.0002  set p.note = 1  timer ContinuousHazard(0.1) }";
    expect(warningsOf(wards(rule)).measured).toEqual([expect.stringMatching(/^rule meet .* among P parts/)]);
  });

  test("the turns of a stepped regime", () => {
    const text = wards(
      COSTLY["an aggregate in a firing"][0].replace(often, "timer DiscreteHazard(1)"),
      "update ordered  step 1  until 1",
    );
    expect(warningsOf(text, ["events=0"]).measured).toEqual([expect.stringMatching(/^rule rank slows/)]);
  });

  test("relabelling the two halves of a long chain", () => {
    const text = `
      object Bead { place: int = count(Bead) }
      object Bond { a: Bead, b: Bead }
      object Gap { a: Bead, b: Bead }
      rule snap { delete e: Bond  create Gap(a = e.a, b = e.b)  timer ContinuousHazard(1 / 2000) }
      rule heal { delete e: Gap  when not connected(e.a, e.b, Bond)  create Bond(a = e.a, b = e.b)  timer ContinuousHazard(10) }
      init { create 2000 of Bead  for a: Bead, b: Bead(place = a.place + 1) { create Bond(a = a, b = b) } }
      schedule { until 800  sample 800 }`;
    expect(warningsOf(text)).toEqual({
      foreseen: [],
      measured: [expect.stringMatching(/^rule heal slows .* Bead parts.* connected/)],
    });
  });
});

describe("a run says nothing of", () => {
  const [rank] = COSTLY["an aggregate in a firing"];
  const reader = "rule mark { keep p: P  set p.note = 1  timer ContinuousHazard(exp(-20 - p.x * tide)) }";
  test.each([
    ["wards that are many and small", rank, ["wards=40", "n=4000", "events=15000"]],
    ["a small world", rank, ["n=400", "events=10000"]],
    ["a short run", rank, ["n=60000", "events=40"]],
    [
      "a search that stops early",
      `rule twin { keep p: P  set p.on = exists(q: P(ward = p.ward) where q.x < p.x + 0.5)  ${often} }`,
      [],
    ],
    ["a block that concerns everyone", `${reader}  every 0.003 { set tide += 0.01 }`, ["events=200"]],
    [
      "a rule that ticks as a block would",
      `${reader}  rule tick { set tide += 0.01  timer DiscreteHazard(0.003) }`,
      ["events=200"],
    ],
  ])("%s", (_, rule, sets) => {
    expect(warningsOf(wards(rule), sets)).toEqual({ foreseen: [], measured: [] });
  });

  test("passes in which everyone looks round a small ward, and few fire", () => {
    const rule =
      "rule least { keep p: P  when count(q: P(ward = p.ward) where q.x < p.x) == 0  set p.note = 1  timer DiscreteHazard(1) }";
    expect(warningsOf(wards(rule, "update ordered  step 1  until 6"), ["wards=50", "events=0"]).measured).toEqual([]);
  });

  test("a rule that `check` has named already", () => {
    const rule = `rule rank { keep p: P  set p.note = count(q: P where q.x < p.x)  ${often} }`;
    expect(warningsOf(wards(rule))).toEqual({ foreseen: [expect.stringMatching(/^rule rank slows/)], measured: [] });
  });
});
