// What random models seldom reach: streaks of null events, bad rates, limits, and text that looks like code.
import { describe, expect, test } from "vitest";
import { RunError } from "../../src/model/errors.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { libraryText } from "../support/library.ts";
import { modelOf, rowsOf, runnerOf } from "../support/models.ts";

const last = (text, options) => rowsOf(text, options).at(-1);

/** A Poisson count is within 4.5 standard deviations of its mean. */
function expectPoisson(count, mean) {
  expect(Math.abs(count - mean)).toBeLessThanOrEqual(4.5 * Math.sqrt(mean));
}

test.each([
  [
    "a count in a block",
    `var z = 0  rule grow { keep p: P  set p.k = 1000000000  timer DiscreteHazard(1) }
     at 0.5 { set z = count(p: P where p.k * p.k > 3) }  init { create P(k = 2, c = 0) }  observe z = z`,
    1,
  ],
  [
    "a flow's term",
    `object Tap { at: P, on: bool = false }  flow f { keep t: Tap  change t.at.c by if t.on then t.at.k * t.at.k else 1 }
     init { create p: P(k = 1000000000, c = 0), Tap(at = p) }  observe z = round(sum(p.c for p: P))`,
    2,
  ],
  [
    "a condition that an earlier rule of the turn makes safe, in a large world",
    `object Town { n: int = 0 }  object Q { k: int = 1000000000, town: Town }
     rule fix { keep q: Q  set q.k = 2  timer DiscreteHazard(1) }
     rule use { keep q: Q where q.k * q.k > 1  set q.town.n += 1  timer DiscreteHazard(1) }
     init { create t: Town  create 140000 of Q(town = t) }  observe z = sum(t.n for t: Town)  schedule { update uniform }`,
    280_000,
  ],
])("an int that could pass 2^53 is worked out only where the model does so: %s", (_, text, z) => {
  expect(last(`object P { k: int, c: real }  ${text}  schedule { step 1  until 2 }`).z).toBe(z);
});

describe("crowds", () => {
  const wards = (rate) => `
    object Ward  object P { ward: Ward, ill: bool = random() < 0.3, frailty: real = random() }
    let ill(w: Ward) = count(P(ward = w, ill = true))
    rule infect { keep p: P(ill = false)  set p.ill = true  timer ContinuousHazard(${rate}) }
    rule recover { keep p: P(ill = true)  set p.ill = false  timer ContinuousHazard(0.5) }
    init { create 2 of Ward  create 4000 of P(ward = pick(Ward)) }`;
  const after = (text, time) => {
    const run = new Run(prepare(modelOf(text)), { seed: 1 });
    run.advance(time);
    return run;
  };

  test("each change in a ward rechecks all in it if their rates are no product, and the run says so", () => {
    const run = after(wards("1 - exp(-p.frailty * ill(p.ward) / 1000)"), 1);
    const [infect, recover] = run.rechecksByRule();
    expect([Math.round(infect / run.stats().events / 200), recover]).toEqual([10, 0]);
    expect(run.warnings().map(({ message }) => message)).toEqual([
      expect.stringMatching(/^rule infect slows .* looked again/),
    ]);
  });

  test("a product needs no rechecks", () => {
    const run = after(wards("p.frailty * ill(p.ward) / 1000"), 1);
    expect([run.rechecksByRule(), run.warnings()]).toEqual([[0, 0], []]);
  });

  test("thresholds that a change only touches are not rechecked", () => {
    const text = `var price = 1.0  object P { limit: real }
      rule buy { keep p: P where p.limit >= price  timer ContinuousHazard(1) }
      init { create 100 of P(limit = 2), 30 of P(limit = 1) }  at 1 { set price = 2 }`;
    expect(after(text, 2).rechecksByRule()).toEqual([30]);
  });
});

describe("null events", () => {
  test("a rule whose candidates nearly all miss fires at the rate of its real matches", () => {
    const { n } = last(`
      var hits = 0
      object A { k: real }
      rule meet { keep a: A, b: A  set hits += 1  timer ContinuousHazard(a.k * b.k) }
      init { create A(k = 1e9), A(k = 1e-7) }
      observe n = hits  schedule { until 20 }`);
    expectPoisson(n, 2 * 100 * 20);
  });

  test("a fault that only a look at the clocks meets names its rule", () => {
    const model = modelOf(`object A { n: int }
      rule meet { keep a: A, b: A  when a.n % b.n == 0  timer ContinuousHazard(1) }  init { create A(n = 0), A(n = 1) }`);
    expect(() => new Run(prepare(model, new Map(), { log: true }), { seed: 1 }).clocks(0)).toThrow(/rule meet.*% 0/s);
  });

  test("a sleeping rule wakes when a match appears", () => {
    const rows = rowsOf(`
      object A
      rule annihilate { delete A, A  timer ContinuousHazard(1e9) }
      init { create A }  at 2.5 { create 4 of A }  at 4.5 { create A }
      schedule { until 5 }`);
    expect(rows.map(({ A }) => A)).toEqual([1, 1, 1, 1, 1, 0]);
  });

  test("and so does one that follows time", () => {
    const { n } = last(`
      var hits = 0
      object A { x: int }
      rule meet { keep a: A, b: A  when a.x > b.x  set hits += 1  timer ContinuousHazard(200 * time) }
      init { create 3 of A(x = 0) }  at 2 { for 1 of a: A { set a.x = 1 } }
      observe n = hits  schedule { until 4 }`);
    expectPoisson(n, 2 * 100 * (16 - 4));
  });
});

describe("a bad factor is an error only on a real match", () => {
  const model = (rate, parts) => `
    var hits = 0
    object A { k: real }
    rule meet { keep a: A, b: A  set hits += 1  timer ContinuousHazard(${rate}) }
    init { create ${parts} }
    observe n = hits  schedule { until 100 }`;

  test.each(["1 / (count(A) - 1)", "a.k * b.k * 0 / 0", "a.k", "1 - time"])("%s with one part", (rate) => {
    expect(last(model(rate, "A(k = -1)")).n).toBe(0);
  });

  test("two negative factors make a good rate", () => {
    expectPoisson(last(model("a.k * b.k", "A(k = -2), A(k = -3)")).n, 1200);
  });

  test("the error names the rule, the match and the time", () => {
    expect(() => last(model("a.k * b.k", "A(k = -2), A(k = 3)"))).toThrow(
      /m.rules:4:.*rule meet, at time 0: .*-6 \(for a = A 1, b = A 2\)/,
    );
  });
});

describe("rates that follow the clock", () => {
  const model = (rate, until) =>
    `object A  rule go { keep a: A  timer ContinuousHazard(${rate}) }  init { create A }  schedule { until ${until} }`;

  test.each(["3 - time", "sqrt(3 - time)", "3 - time + 0 * elapsed", "if time > 3 then 0 / 0 else 1"])(
    "%s is an error only once it goes bad",
    (rate) => {
      expect(rowsOf(model(rate, 3))).toHaveLength(4);
      expect(() => rowsOf(model(rate, 4))).toThrow(/rule go, at time 3(\.0000\d*)?:/);
    },
  );

  test("one that only touches 0 is none", () => {
    expect(rowsOf(model("time * time - 4 * time + 4 + 1e-12", 5))).toHaveLength(6);
  });

  test.each([
    ["sqrt(time - floor(time))", 4 * (2 / 3)],
    // The integral of this from 0 to 4 is γ + ln 4 + E1(4).
    ["if time > 0 then (1 - exp(-time)) / time else 1", 1.967289],
  ])("%s is bounded, though its intervals are not everywhere", (rate, integral) => {
    const { n } = last(`
      var hits = 0
      rule hit { set hits += 1  timer ContinuousHazard(1000 * (${rate})) }
      observe n = hits  schedule { until 4 }`);
    expectPoisson(n, 1000 * integral);
  });

  test("one with no bound points to Weibull", () => {
    expect(() => rowsOf(model("elapsed ^ -0.5", 1))).toThrow(/Weibull/);
  });

  test("a Hawkes process has the mean of its closed form", () => {
    const runner = runnerOf(`
      object Shock { at: real }
      rule shake { create Shock(at = time)  timer ContinuousHazard(1 + sum(exp(2 * (s.at - time)) for s: Shock)) }
      schedule { until 5  sample 5 }`);
    const counts = Array.from({ length: 1500 }, (_, i) => runner({ run: i + 1 }).at(-1).Shock);
    const mean = counts.reduce((a, b) => a + b) / counts.length;
    const variance = counts.reduce((a, b) => a + (b - mean) ** 2, 0) / counts.length;
    // The mean rate is 2 - e^-t.
    expect(Math.abs(mean - (9 + Math.exp(-5)))).toBeLessThan(4.5 * Math.sqrt(variance / counts.length));
  });
});

test("matches are drawn in proportion to the product of their factors, within large and small groups", () => {
  const row = last(`
    object Town { pull: real }
    object Person { town: Town, k: real, hits: int = 0 }
    rule meet {
      keep a: Person, b: Person(town = a.town)  set a.hits += 1
      timer ContinuousHazard(a.k * b.k * a.town.pull)
    }
    init {
      create x: Town(pull = 1), y: Town(pull = 100)
      create 20 of Person(town = x, k = 1), 10 of Person(town = x, k = 3), Person(town = y, k = 2), Person(town = y, k = 4)
    }
    observe hits[k = 1 to 4] = sum(p.hits for p: Person where p.k == k)
    schedule { until 10 }`);
  expectPoisson(row.hits_1, 10 * 20 * 49);
  expectPoisson(row.hits_3, 10 * 30 * 47);
  expectPoisson(row.hits_2, 8000);
  expectPoisson(row.hits_4, 8000);
});

test.each([
  ["shares of a sum", "a.k + mood + count(Person(town = a.town)) / 10", 1 + 2 + 0.3, 5 + 2 + 0.1],
  ["a sum with a negative term", "a.k - 0.5 + (0 - mood / 4)", 0, 4],
  ["a town's own rate", "a.k * count(Person(town = a.town))", 3, 5],
])("each part fires at its rate, by %s", (_, rate, first, second) => {
  const row = last(`
    var mood = 2.0
    object Town  object Person { town: Town, k: real, hits: int = 0 }
    rule go { keep a: Person  set a.hits += 1, mood += 0  timer ContinuousHazard(${rate}) }
    init { create x: Town, y: Town, 3 of Person(town = x, k = 1), Person(town = y, k = 5) }
    observe first = sum(p.hits for p: Person(k = 1))  observe second = sum(p.hits for p: Person(k = 5))
    schedule { until 1000  sample 1000 }`);
  expectPoisson(row.first, 3000 * first);
  expectPoisson(row.second, 1000 * second);
});

test("a link set to the target that it has leaves a rate that counts its sources alone", () => {
  const model = modelOf(`
    object Town  object Person { town: Town, ill: bool = true }
    rule meet { keep p: Person(ill = true)  timer ContinuousHazard(1 / (1 + count(Person(town = p.town)))) }
    init { create t: Town, Person(town = t) }
    at 1 { for p: Person { set p.town = p.town } }`);
  const run = new Run(prepare(model), { seed: 1 });
  run.advance(1);
  expect(run.totalRate(0)).toBe(0.5);
});

describe("limits", () => {
  test("too many parts are refused at once, by object and rule", () => {
    const text =
      "object Rabbit  rule breed { create 1000000000 of Rabbit  timer DiscreteHazard(1) }  schedule { until 2 }";
    expect(() => rowsOf(text)).toThrow(/rule breed, at time 1: there would be more than 50,000,000 parts of Rabbit/);
  });

  test("a rate too high for time to advance names its rule", () => {
    const text =
      "var n = 0  rule spin { when n > 0  set n += 1  timer ContinuousHazard(1e300) }  at 1 { set n = 1 }  schedule { until 2 }";
    expect(() => rowsOf(text)).toThrow(/rule spin, at time 1: the instant has not ended/);
  });

  test("when blocks that set each other off for ever are stopped", () => {
    expect(() =>
      rowsOf("var on = true  when on { set on = false }  when not on { set on = true }  schedule { until 1 }"),
    ).toThrow(RunError);
  });

  test("the deepest expression that the checker allows runs", () => {
    const terms = LIMITS.depth - 20;
    const sum = Array(terms).fill("a.x").join(" + ");
    const text = `object A { x: int = 1 }  rule go { delete a: A  when ${sum} == ${terms}  timer ContinuousHazard(${sum} + time) }
      init { create A }  schedule { until 1 }`;
    expect(last(text).A).toBe(0);
  });
});

test("a statement's searches do not see the parts that it has yet to make", () => {
  expect(
    last(
      "object A { n: int }  init { create A(n = count(A(n = 0))), A(n = count(A(n = 0))) }  observe n = sum(a.n for a: A)  schedule { until 0 }",
    ).n,
  ).toBe(0);
});

test("no name or string of a model enters the generated code", () => {
  const model = modelOf(`
    enum SECRET_E { SECRET_V }  var SECRET_x = "SECRET_s"
    object SECRET_O { SECRET_f: string = "SECRET_t", SECRET_e: SECRET_E = SECRET_V, SECRET_l: SECRET_O unique }
    rule SECRET_r { per SECRET_a: SECRET_O(SECRET_f = "SECRET_u")  keep SECRET_b: SECRET_O
      set SECRET_a.SECRET_l = SECRET_b, SECRET_b.SECRET_l = SECRET_a, SECRET_x = SECRET_b.SECRET_f  timer DiscreteHazard(1) }
    init { create SECRET_p: SECRET_O(SECRET_l = SECRET_p)  delete SECRET_p }
    observe SECRET_o = SECRET_x`);
  const { setup, dynamics } = prepare(model, new Map(), { log: true }).compiled;
  expect(setup.source + dynamics.source).not.toContain("SECRET");
});

test("the R-pentomino has 116 cells at generation 1103", () => {
  const pentomino = [
    [1, 0],
    [2, 0],
    [0, 1],
    [1, 1],
    [1, 2],
  ];
  const cells = pentomino.map(([x, y]) => `for c: Cell(x = ${300 + x}, y = ${300 + y}) { create Life(cell = c) }`);
  const model = modelOf(`${libraryText("life")}\ninit { ${cells.join("\n")} }`, ["n=600", "density=0"]);
  const run = new Run(prepare(model), { seed: 1 });
  run.advance(1103);
  expect(run.observe()[0]).toBe(116);
});

test("a deletion outside the basis leaves the dangling condition to the completion", () => {
  const row = last(`
    object A  object Tie { to: A }  object C
    rule go { per a: A  delete a  delete C  dangling block  timer DiscreteHazard(3) }
    init { create a: A, Tie(to = a), C }  at 2 { for t: Tie { delete t } }
    schedule { until 3 }`);
  expect(row.A).toBe(0);
});

test("a step that is too long is blamed on the rule with the high rate", () => {
  const model = modelOf(`
    object A  rule slow { keep A  timer ContinuousHazard(0.01) }  rule fast { keep A  timer ContinuousHazard(2) }
    init { create A }  schedule { update uniform }`);
  const run = new Run(prepare(model), { seed: 1 });
  run.advance(1);
  expect(run.warnings()[0].message).toContain("reached 2.01 (rule fast)");
});

test.each(["if time > 5 then 1 / a.x else 0", "(if a.x > 0 then 1 / a.x else 0) * (1 + 0 * time)"])(
  "a guard in the rate %s guards",
  (rate) => {
    const { n } = last(`
    var hits = 0  object A { x: real = 0 }
    rule go { keep a: A  set hits += 1  timer ContinuousHazard(${rate}) }
    init { create A }  at 5 { for a: A { set a.x = 0.001 } }
    observe n = hits  schedule { until 6 }`);
    expectPoisson(n, 1000);
  },
);

test.each([
  ["nothing", "", 3],
  ["a block", "at 2 { for g: Guest { let r = g.room  delete g  create Guest(room = r) } }", 5],
  ["a rule", "rule swap { delete g: Guest(old = true)  create Guest(room = g.room)  timer DiscreteHazard(2) }", 5],
  ["a neighbour who finds it taken", "rule barge { keep r: Room  create Guest(room = r)  timer DiscreteHazard(2) }", 3],
])("a delay on a room's guest starts again only if the guest is another: %s", (_, change, due) => {
  const rows = rowsOf(`
    object Room  object Guest { room: Room unique, old: bool = false }  var billed = 0.0
    rule bill { keep r: Room, Guest(room = r)  when billed == 0  set billed = time  timer DiscreteHazard(3) }
    ${change}
    init { create r: Room, Guest(room = r, old = true) }
    observe at_time = billed  schedule { until 6 }`);
  expect(rows.at(-1).at_time).toBe(due);
});

test.each([
  ["links", "b: Egg(nest = a)", "count(Egg(nest = a))"],
  ["distance", "b: Nest where distance(a, b) < 3", "count(b: Nest where b != a and distance(a, b) < 3)"],
])("a loop by %s goes on unharmed while its firings make room for new parts", (_, partner, partners) => {
  const [first, last] = rowsOf(`
    space { x wrap 20 }
    object Nest { x: real = 20 * random() }  object Egg { nest: Nest, x: real = 0 }  var total = 0.0
    rule spawn { keep a: Nest, ${partner}  create 50 of Nest  set total += b.x  timer DiscreteHazard(1) }
    init { create 30 of Nest  create 200 of Egg(nest = pick(Nest), x = random()) }
    at 0 { for a: Nest { set a.x = 20 * random() } }
    observe nests = count(Nest)  observe seen = total
    observe pairs = if time == 0 then sum(${partners} for a: Nest) else 0
    observe wanted = if time == 0 then sum(b.x for a: Nest, ${partner}) else 0
    schedule { update synchronous  until 1 }`);
  expect(last.nests).toBe(30 + 50 * first.pairs);
  expect(last.seen).toBeCloseTo(first.wanted, 9);
});

test.each([10, 100])("in order of age, a rule with no atoms comes before the oldest of %i agents", (agents) => {
  const rows = rowsOf(`
    object A { seen: int = 0 }  var ticks = 0
    rule look { keep a: A  set a.seen = ticks  timer DiscreteHazard(1) }
    rule tick { set ticks += 1  timer DiscreteHazard(1) }
    init { create ${agents} of A }
    observe least = min(a.seen for a: A)  schedule { update ordered  until 1 }`);
  expect(rows.at(-1).least).toBe(1);
});

test("a profile counts matches that test connection only while that is quick", () => {
  const countIn = (n) => {
    const text = `object V { k: real = 1 }  object E { src: V, tgt: V }
      rule join { keep a: V, b: V  when not connected(a, b, E)  create E(src = a, tgt = b)  timer ContinuousHazard(a.k) }
      init { create hub: V  repeat ${n} { create v: V, E(src = v, tgt = hub) }  create V }`;
    return new Run(prepare(modelOf(text), new Map(), { profile: true }), { seed: 1 }).matchCounts()[0];
  };
  expect([countIn(5), countIn(1500)]).toEqual([12, undefined]);
});
