import fc from "fast-check";
import { expect, test } from "vitest";
import {
  abmRule,
  byName,
  DiscreteHazard,
  exists,
  instance,
  int,
  matches,
  model,
  pattern,
  schema,
  span,
  unique,
  variable,
} from "../../../src/index.ts";
import { explain, prepare } from "../../../src/simulation/prepare.ts";
import { Run } from "../../../src/simulation/run.ts";
import { stateOf } from "./firings.ts";

const S = schema({ V: { n: int }, E: { src: "V", tgt: "V" }, Token: { on: "V" }, Flag: { on: unique("V") } });
const centre = pattern(S, { V: { c: { n: variable("own") } } });
const out = (k) => ({ [`e${k}`]: { src: "c", tgt: `v${k}` } });
const back = (k) => ({ [`f${k}`]: { src: `v${k}`, tgt: "c" } });

const ARMS = {
  neighbour: (k) => ({ V: [`v${k}`], E: out(k) }),
  edge: (k) => ({ E: { [`e${k}`]: { src: "c" } } }),
  token: (k) => ({ V: [`v${k}`], E: out(k), Token: { [`t${k}`]: { on: `v${k}` } } }),
  flag: (k) => ({ V: [`v${k}`], E: out(k), Flag: { [`g${k}`]: { on: `v${k}` } } }),
  mutual: (k) => ({ V: [`v${k}`], E: { ...out(k), ...back(k) } }),
  double: (k) => ({ V: [`v${k}`], E: { ...out(k), [`f${k}`]: { src: "c", tgt: `v${k}` } } }),
  alike: (k) => ({ V: { [`v${k}`]: { n: variable("own") } }, E: out(k) }),
  owned: (k) => ({ Token: { [`t${k}`]: { on: "c" } } }),
  // Two arms of these kinds can meet though their keys differ.
  walk: (k) => ({ V: [`v${k}`, `w${k}`], E: { ...out(k), [`f${k}`]: { src: `v${k}`, tgt: `w${k}` } } }),
  inward: (k) => ({ V: [`v${k}`], E: back(k) }),
  same: (k) => ({ V: { [`v${k}`]: { n: variable("shared") } }, E: out(k) }),
};

const small = (max) => fc.nat(max);
const states = fc
  .record({
    V: fc.array(small(1), { minLength: 4, maxLength: 4 }),
    E: fc.array(fc.record({ src: small(3), tgt: small(3) }), { minLength: 6, maxLength: 14 }),
    Token: fc.array(small(3), { minLength: 2, maxLength: 6 }),
    Flag: fc.subarray([0, 1, 2, 3], { minLength: 2 }),
  })
  .map(({ V, E, Token, Flag }) =>
    instance(S, { V: V.map((n) => ({ n })), E, Token: Token.map((on) => ({ on })), Flag: Flag.map((on) => ({ on })) }),
  );
const SAMPLE = fc.sample(states, { seed: 1, numRuns: 40 });

test.each([
  ["neighbour neighbour neighbour", true],
  ["edge edge edge", true],
  ["token token", true],
  ["flag flag", true],
  ["mutual mutual", true],
  ["double double", true],
  ["alike alike", true],
  ["neighbour neighbour owned", true],
  ["neighbour neighbour inward", false],
  ["walk walk", false],
  ["same same", false],
])("the arms %s are counted (%s), and the engine finds the matches that the algebra does", (arms, isCounted) => {
  const N = arms.split(" ").reduce((so, arm, k) => pattern(so, ARMS[arm](k)), centre);
  let found = 0;
  for (const monic of [true, "new"]) {
    const waiting = span(centre, centre, { ac: exists(byName(centre, N), { monic }) });
    const built = model(S)
      .rules([abmRule("r", waiting, DiscreteHazard(1))])
      .build();
    if (monic === true) expect(!/no counter for .*, then/.test(explain(built))).toBe(isCounted);
    const prepared = prepare(built);
    for (const state of SAMPLE) {
      const expected = Array.from(matches(waiting, state), ({ components }) => components[0][0] + 1);
      const clocks = new Run(prepared, { seed: 1, state: stateOf(state) }).clocks(0);
      expect(clocks.map(({ match }) => match[0]).sort()).toEqual(expected.sort());
      found += expected.length;
    }
  }
  expect(found).toBeGreaterThan(0);
  expect(found).toBeLessThan(8 * SAMPLE.length);
});
