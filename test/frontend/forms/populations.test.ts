import { expect, test } from "vitest";
import { enumeration, int, model, printModel, schema, string } from "../../../src/index.ts";
import { columnsOf, faults, lastRow, said } from "../checked.ts";

const values = (...xs) =>
  `object A { x: real }  init { create ${xs.map((x) => `A(x = ${x})`).join(", ")} }  schedule { until 0 }`;

test("sd, median and quantile agree with R's", () => {
  // sd(x), median(x) and quantile(x, c(0, 0.1, 0.9, 1)) for x <- c(9, 2, 4, 4, 5, 4, 5, 7).
  const row = lastRow(`${values(9, 2, 4, 4, 5, 4, 5, 7)}
    observe sd = sd(a.x for a: A)  observe median = median(a.x for a: A)  observe shifted = sd(1e12 + a.x for a: A)
    observe q[k = 0 to 10] = quantile(k / 10, a.x for a: A)  observe angle = max(atan2(a.x, -9) for a: A(x = 9))`);
  const wanted = {
    sd: Math.sqrt(32 / 7),
    shifted: Math.sqrt(32 / 7),
    median: 4.5,
    q_0: 2,
    q_1: 3.4,
    q_9: 7.6,
    q_10: 9,
    angle: 0.75 * Math.PI,
  };
  for (const [name, value] of Object.entries(wanted)) expect(row[name], name).toBeCloseTo(value, 12);
});

test("the sd of one match and the median of none are missing", () => {
  const row = lastRow(`${values(1)}  observe sd = sd(a.x for a: A)  observe median = median(a.x for a: A(x = 2))`);
  expect(row).toEqual({ sd: undefined, median: undefined });
});

test("a when block follows a median", () => {
  const { at } = lastRow(`var at = 0.0  object A { x: int = 0 }  init { create 3 of A }
    rule grow { keep a: A  set a.x += 1  timer DiscreteHazard(1) }
    when median(a.x for a: A) >= 3 { set at = time }  observe at = at  schedule { until 5 }`);
  expect(at).toBe(3);
});

test("pick takes a match in proportion to its weight", () => {
  const row = lastRow(`${values(0, 1, 3)}  object B { of: A }
    init { create 8000 of B(of = pick(a: A weight a.x)) }  observe n[k = 0 to 3] = count(b: B where b.of.x == k)`);
  expect(row.n_0).toBe(0);
  // Binomial, with a standard deviation of 39.
  expect(Math.abs(row.n_1 - 2000)).toBeLessThan(160);
  for (const [weight, fault] of [
    ["0", /no match with a weight above 0/],
    ["-a.x", /finite and 0 or more, not -1/],
  ])
    expect(() => lastRow(`${values(1)}  init { delete pick(a: A weight ${weight}) }`)).toThrow(fault);
});

const BANDS = `enum Health { S, I }  object Band { id: string, n: int = 0 }  object Person { band: Band, state: Health = S }
  init { create c: Band(id = "0-17"), a: Band(id = "18+")  create 2 of Person(band = c), Person(band = a, state = I) }
  every 1 { for b: Band(id = "18+") { set b.n += 5 } }  schedule { until 2 }`;

test("a family has a column for each combination of its indices, the last varying fastest", () => {
  const row = lastRow(`${BANDS}  observe n[b: Band, h: Health] = count(Person(band = b, state = h))
    observe m[h: Health { I }, k = 1 to 2] = k`);
  expect(Object.entries(row)).toEqual(
    Object.entries({ "n_0-17_S": 2, "n_0-17_I": 0, "n_18+_S": 0, "n_18+_I": 1, m_I_1: 1, m_I_2: 2 }),
  );
});

test("a family over parts has deltas, and an empty cell for a part that is not there", () => {
  const made = columnsOf(`${BANDS}  observe d[b: Band { "18+", "old" }] = delta(b.n) + b.n`);
  expect([...made["d_18+"]]).toEqual([0, 10, 15]);
  expect([...made.d_old]).toEqual([undefined, undefined, undefined]);
});

test.each([
  [`${BANDS}  at 1 { create Band(id = "x") }  observe n[b: Band] = 1`, /parts of Band are not; create each in "init"/],
  [`${BANDS}  init { create Band(id = "18+") }  observe n[b: Band] = 1`, /must be known before a run/],
  [`${BANDS}  at 1 { for b: Band { set b.id = "" } }  observe n[b: Band] = 1`, /must be known before a run/],
  ["object A  observe n[a: A] = 1", /no attribute to name its columns by/],
  ["observe n[i = 1 to 200, j = 1 to 200] = 1", /at most 10000 output columns/],
  [`${values(1)}  observe q = quantile(90, a.x for a: A)`, /from 0 to 1, not 90/],
  [`${values(1)}  observe q = quantile(a.x for a: A)`, /takes a level/],
  [`${values(1)}  observe q = sd(1, 2)`, /ranges over a pattern/],
  [`${values(1)}  rule r { when median(a.x for a: A) > 0  timer Immediate }`, /median is not allowed in the condition/],
])("%#: a fault is named", (text, message) => expect(faults(text).map(said).join()).toMatch(message));

test("the builder writes these forms as the text does", () => {
  const Health = enumeration("Health", ["S", "I"]);
  const built = model(schema({ Band: { id: string, size: int }, Person: { band: "Band", state: Health } }))
    .init((b) => {
      b.create("Band", { id: "young", size: 1 });
      b.create("Person", { band: b.all("Band").pick((band) => band.size), state: "S" });
    })
    .observe("n", { band: "Band", h: Health }, (q, { band, h }) => q.count("Person", { band, state: h }))
    .observe("q", (q) => q.all("Band").quantile(0.9, (band) => band.size.atan2(1)))
    .build();
  expect(built.observables.map(({ name }) => name)).toEqual(["n_young_S", "n_young_I", "q"]);
  for (const text of [
    "pick(b: Band weight b.size)",
    "n[band: Band, h: Health]",
    "quantile(0.9, atan2(b.size, 1) for b: Band)",
  ])
    expect(printModel(built)).toContain(text);
});

test("repeat works out its count once, and each turn has its own names", () => {
  const row = lastRow(`object A  object Pair { a: A unique, b: A unique }  schedule { until 0 }
    init { create A  repeat 2 + count(A) { create a: A, b: A, Pair(a = a, b = b)  repeat 0 { create A } } }`);
  expect(row).toEqual({ A: 7, Pair: 3 });
  expect(() => lastRow("init { repeat -1 { stop } }  schedule { until 0 }")).toThrow("-1");
});
