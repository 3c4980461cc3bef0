// Conditions that spell out n different neighbours, as `require` and `forbid` of a file or the builder.
import { expect, test } from "vitest";
import { DiscreteHazard, model, schema } from "../../src/index.ts";
import { Random } from "../../src/random/random.ts";
import { enabled } from "../../src/reference/rules.ts";
import { explain, prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf } from "../support/models.ts";

/** Each gives the atoms of arm k at the part c, and perhaps its condition. */
const ARMS = {
  neighbour: (k) => [`v${k}: V, E(src = c, tgt = v${k})`],
  other: (k) => [`v${k}: V, E(src = c, tgt = v${k})`, `v${k} != c`],
  edge: () => ["E(src = c)"],
  ill: (k) => [`v${k}: V(n = 1), E(src = c, tgt = v${k})`],
  well: (k) => [`v${k}: V(n = 0), E(src = c, tgt = v${k})`],
  above: (k) => [`v${k}: V, E(src = c, tgt = v${k})`, `v${k}.n >= c.n`],
  heavy: (k) => [`v${k}: V(n = 1), E(src = c, tgt = v${k}, w = 1)`],
  flag: (k) => [`e${k}: E(src = c), Flag(on = e${k}.tgt)`],
  token: (k) => [`v${k}: V, Token(on = v${k}), E(src = c, tgt = v${k})`],
  bare: (k) => [`v${k}: V, E(src = c, tgt = v${k})`, `not exists(Token(on = v${k}))`],
  mutual: (k) => [`v${k}: V(n = 1), E(src = c, tgt = v${k}), E(src = v${k}, tgt = c)`],
  double: (k) => [`v${k}: V, E(src = c, tgt = v${k}), E(src = c, tgt = v${k})`],
  owned: () => ["Token(on = c)"],
  alike: (k) => [`v${k}: V(n = c.n)`, `v${k} != c`],
  anyone: (k) => [`v${k}: V(n = 1)`, `v${k} != c`],
  varied: (k) => [`e${k}: E(src = c)`, k > 0 && `e${k}.tgt.n != e${k - 1}.tgt.n`],
  chained: (k) => [`v${k}: V, e${k}: E(src = ${k > 0 ? "e0.src" : "c"}, tgt = v${k})`],
  // Two arms of these kinds can meet though their neighbours differ, or need more than that to be apart.
  walk: (k) => [`v${k}: V, w${k}: V, E(src = c, tgt = v${k}), E(src = v${k}, tgt = w${k})`],
  inward: (k) => [`v${k}: V, E(src = v${k}, tgt = c)`],
  reached: (k) => [`e${k}: E(src = c), Token(on = e${k}.tgt)`],
};

function patternOf(names) {
  const arms = names.map((name, k) => ARMS[name](k));
  const conditions = arms.flatMap(([, condition]) => condition || []);
  return `${arms.map(([atoms]) => atoms).join(", ")}${conditions.length > 0 ? ` where ${conditions.join(" and ")}` : ""}`;
}

const EDGE = "E(src = pick(V), tgt = pick(V))";
const REWIRING = `rule turn { per e: E  keep v: V  set e.tgt = v  timer ContinuousHazard(0.5) }
  rule renew { per e: E  delete e  keep v: V  create E(src = v, tgt = e.src)  timer ContinuousHazard(0.5) }`;

/** A small multigraph with loops, whose states and marks keep changing, and its edges too if it `rewires`. */
const worldOf = (pattern, rewires) =>
  modelOf(`object V { n: int = draw(UniformInt(min = 0, max = 1)) }
    object E { src: V, tgt: V, w: int = draw(UniformInt(min = 0, max = 1)) }  object Token { on: V }  object Flag { on: V unique }
    rule some { keep c: V  require ${pattern}  ties together  timer DiscreteHazard(100) }
    rule none { keep c: V  forbid ${pattern}  ties together  timer DiscreteHazard(100) }
    rule flip { keep v: V  set v.n = 1 - v.n  timer ContinuousHazard(1) }
    rule hop { per t: Token  keep v: V  set t.on = v  timer ContinuousHazard(1) }
    rule wave { per f: Flag  keep v: V  set f.on = v  timer ContinuousHazard(1) }
    ${rewires ? REWIRING : ""}
    init { create 5 of V  create draw(UniformInt(min = 3, max = 16)) of ${EDGE}, 5 of Token(on = pick(V))
      for 3 of v: V { create Flag(on = v) } }`);

/** Holds the engine's matches to the reference's as the world changes, and says how often the pattern was there. */
function shareFound(world, runs) {
  const prepared = prepare(world);
  const counts = [0, 0];
  for (let seed = 1; seed <= runs; seed++) {
    const run = new Run(prepared, { seed });
    for (const time of [0, 0.3, 1]) {
      run.advance(time);
      for (const rule of [0, 1]) {
        const expected = enabled(world.rules[rule], { state: run.state(), time }).map(String);
        expect(
          run
            .clocks(rule)
            .map(({ match }) => String(match))
            .sort(),
        ).toEqual(expected.sort());
        counts[rule] += expected.length;
      }
    }
  }
  return counts[0] / (counts[0] + counts[1]);
}

const searchesAllArms = (built) => /no counter for .*, then/.test(explain(built).split("\n\n")[1]);

test.each([
  ["neighbour neighbour neighbour", true],
  ["other other", true],
  ["edge edge edge", true],
  ["ill ill well", true],
  ["above above", true],
  ["heavy heavy", true],
  ["flag flag", true],
  ["token token", true],
  ["bare bare", true],
  ["mutual mutual", true],
  ["double double", true],
  ["neighbour neighbour owned owned", true],
  ["alike alike", true],
  ["anyone anyone", true],
  ["varied varied", true],
  ["chained chained", true],
  ["neighbour neighbour inward", false],
  ["ill ill neighbour", false],
  ["varied varied varied", false],
  ["walk walk", false],
  ["reached reached", false],
])("the arms %s are counted (%s), and match as in the reference", (arms, isCounted) => {
  for (const rewires of [false, true]) {
    const world = worldOf(patternOf(arms.split(" ")), rewires);
    expect(searchesAllArms(world)).toBe(!isCounted);
    const share = shareFound(world, arms === "double double" ? 40 : 12);
    expect(share).toBeGreaterThan(0);
    expect(share).toBeLessThan(1);
  }
});

test("so do random mixtures of arms", () => {
  const random = new Random(1);
  const names = Object.keys(ARMS).filter((name) => !["varied", "chained", "walk"].includes(name));
  const any = () => names[random.below(names.length)];
  for (let k = 0; k < 10 * Number(process.env.PUSHOUT_SCALE ?? 1); k++) {
    const [twice, once] = [any(), any()];
    shareFound(worldOf(patternOf([twice, once, twice]), k % 2 === 0), 4);
  }
});

test("the builder's require gets the counter", () => {
  const built = model(schema({ V: {}, E: { src: "V", tgt: "V" } }))
    .rule("r", (r) => {
      const c = r.keep("V");
      r.require(
        r
          .all("E", { src: c })
          .and("E", { src: c })
          .where((e, f) => e.tgt.ne(f.tgt)),
      );
      r.timer(DiscreteHazard(1));
    })
    .build();
  expect(explain(built)).toContain("a counter of E parts on each V");
  expect(searchesAllArms(built)).toBe(false);
});
