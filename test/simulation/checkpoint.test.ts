import { readFileSync } from "node:fs";
import crc32 from "crc-32";
import { describe, expect, test } from "vitest";
import { readCheckpoint, writeCheckpoint } from "../../src/formats/states/checkpoint.ts";
import { pack, unpack } from "../../src/formats/states/packing.ts";
import { VERSION } from "../../src/model/version.ts";
import { resume } from "../../src/simulation/checkpoints/resume.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import {
  acsetFromState,
  initialState,
  readVars,
  stateReader,
  varsPath,
} from "../../src/simulation/states/acset-state.ts";
import { stateOf, storeOf } from "../../src/simulation/states/states.ts";
import { modelOf } from "../support/models.ts";
import { kolmogorovSmirnov, SIGNIFICANCE } from "../support/statistics.ts";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const WARD = fixture("ward.rules").toString();
const NO_DATA = new Map();

function runTo(text, until, options = {}, data = NO_DATA) {
  const run = new Run(prepare(modelOf(text), data, options), { seed: 1 });
  Array.from(run.rows(until));
  return run;
}
const goOn = (text, bytes, options = {}, sets = []) =>
  resume(modelOf(text, sets), NO_DATA, bytes, { name: "a.ckpt", ...options });
const table = (run) => Array.from(run.rows(), ({ time, values }) => [time, ...values].join());
const fromAnotherRelease = (run) => writeCheckpoint({ ...run.save(), release: "0.0.0" });

test("the release is the package's", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
});

test("packing keeps what JSON would lose", () => {
  const value = [
    -0,
    Number.NaN,
    -Infinity,
    undefined,
    "\ud800",
    Int32Array.of(1, -2, 3).subarray(1),
    Float64Array.of(-0),
  ];
  expect([...unpack(pack(value))]).toEqual(value);
});

test.each([1, 2])("a file of format %d opens, with its state, clocks, when blocks and counts", (format) => {
  const { run, exact, reason } = goOn(WARD, fixture(`ward-${format}.checkpoint`));
  expect([exact, reason, run.time]).toEqual([false, "it was written by pushout 0.0.0", 2.5]);
  const { instance, births, vars } = run.state();
  expect(instance.tables.map(({ columns }) => columns)).toEqual([
    [
      ["é", "b"],
      [true, true],
    ],
    [
      [0, 1],
      ["ill", "ill"],
      [38.5, 39.25],
    ],
  ]);
  expect([births, vars]).toEqual([
    [
      [1, 2],
      [3, 4],
    ],
    [1, 0],
  ]);
  expect(run.clocks(1).map(({ started }) => started)).toEqual([0, 0]);
  expect(table(run)).toEqual(["3,1,0", "4,1,1", "5,1,0", "6,1,1", "7,1,0"]);
});

describe("the portable section", () => {
  const TIMERS = [
    ["ContinuousHazard(0.5)", (t) => 1 - Math.exp(-t / 2)],
    ["ContinuousHazard(Weibull(shape = 3, scale = 2))", (t) => 1 - Math.exp(-((t / 2) ** 3))],
    ["ContinuousHazard(elapsed)", (t) => 1 - Math.exp(-(t ** 2) / 2)],
    ["ContinuousHazard(time / 2)", (t) => 1 - Math.exp(-(t ** 2) / 4)],
  ];
  const cases = ["shared", "per_agent"].flatMap((streams) => TIMERS.map((timer) => [streams, ...timer]));

  test.each(cases)("goes on with the right distribution: streams %s, %s", (streams, timer, cdf) => {
    const text = `
      object A { rang: real = -1 }
      rule ring { keep a: A where a.rang < 0  set a.rang = time  timer ${timer} }
      init { create 4000 of A }
      schedule { until 60  sample 60  streams ${streams} }`;
    let run = runTo(text, 0.7);
    for (const until of [1.4, 60]) {
      run = goOn(text, fromAnotherRelease(run)).run;
      run.advance(until);
    }
    expect(kolmogorovSmirnov(run.state().instance.tables[0].columns[0], cdf)).toBeGreaterThan(SIGNIFICANCE);
  });

  test("keeps the order of fixed_random, even under another seed", () => {
    const text = `
      object A { place: int = 0 }  var n = 0
      rule go { keep a: A  set a.place = n % 30, n += 1  timer DiscreteHazard(1) }
      init { create 30 of A }  schedule { update fixed_random  until 3 }`;
    const first = runTo(text, 1);
    const { run, reason } = goOn(text, first.checkpoint(), { seed: 2 });
    run.advance(3);
    expect([run.state().instance.tables, run.state().vars]).toEqual([first.state().instance.tables, [90]]);
    expect(reason).toBe("it was written by run 1 of seed 1");
  });

  test("goes by names, and a new param leaves the delays that have started", () => {
    const objects = /(object Bed.*)\n(object Patient.*)\n(var.*)\n(var.*)\n(rule.*)\n(rule.*)/;
    const shuffled = WARD.replace(objects, "$2 $1 $4 $3 $6 $5").replace("well, ill", "ill, well");
    const { run, reason } = goOn(shuffled, runTo(WARD, 1).checkpoint(), {}, ["stay=1"]);
    expect(reason).toBe("stay was 4 and is now 1");
    expect(table(run)).toEqual(["2,1,0", "3,1,1", "4,1,1", "5,1,0", "6,1,0", "7,1,0"]);
  });

  test("does not read again the delay of a clock that is running", () => {
    const text = `
      var left = 5  var rang = 0.0
      rule ring { when rang == 0  set rang = time  timer DiscreteHazard(left) }
      at 1 { set left = -1 }  observe rang = rang  schedule { until 6 }`;
    expect(table(goOn(text, fromAnotherRelease(runTo(text, 2))).run).at(-1)).toBe("6,5");
  });

  test("changes the regime only at the end of a step", () => {
    const stepped = `${WARD} schedule { update ordered }`;
    expect(table(goOn(stepped, runTo(WARD, 3).checkpoint()).run)).toEqual(["4,1,1", "5,1,0", "6,1,1", "7,1,0"]);
    expect(table(goOn(WARD, runTo(stepped, 3.5).checkpoint()).run)).toEqual(["4,1,1", "5,1,0", "6,1,1", "7,1,0"]);
    expect(() => goOn(stepped, runTo(WARD, 2.5).checkpoint())).toThrow(/from time 2.5.*whole number of steps/s);
  });
});

describe("the raw section", () => {
  test("serves under another until and sample", () => {
    const { run, exact } = goOn(WARD.replace("until 7", "until 4 sample 0.5"), runTo(WARD, 2.75).checkpoint());
    expect([exact, table(run)]).toEqual([true, ["3,1,0", "3.5,1,0", "4,1,1"]]);
  });

  test("serves when only the first part logs events, and says so when only the second does", () => {
    expect(goOn(WARD, runTo(WARD, 1, { log: true }).checkpoint()).exact).toBe(true);
    const { reason } = goOn(WARD, runTo(WARD, 1).checkpoint(), { log: true });
    expect(reason).toBe("it was written by a run that logged no events");
  });

  test("does not serve once a distribution or a series has changed", () => {
    const text = (form) => `var n = 0  rule r { set n += 1  timer ContinuousHazard(${form}) }`;
    const gamma = runTo(text("Gamma(shape = 2, scale = 1)"), 1).checkpoint();
    expect(goOn(text("Weibull(shape = 2, scale = 1)"), gamma).exact).toBe(false);
    const driven = text('series("r.csv")');
    const data = (rate) => new Map([["r.csv", `time,rate\n0,${rate}\n`]]);
    const bytes = runTo(driven, 1, {}, data(1)).checkpoint();
    expect([1, 2].map((rate) => resume(modelOf(driven), data(rate), bytes).exact)).toEqual([true, false]);
  });

  test("does not serve a build whose structures have other fields", () => {
    const saved = runTo(WARD, 1).save();
    saved.raw.store.fields.push(["spare", 0]);
    expect(goOn(WARD, writeCheckpoint(saved)).reason).toMatch(/another build/);
  });

  test("leaves a stopped run stopped", () => {
    const text = `${WARD} at 1.5 { stop }`;
    expect(table(goOn(text, runTo(text, 7).checkpoint()).run)).toEqual([]);
  });
});

test("a file takes a few bytes for each part", () => {
  const text = `
    object A { ill: bool = false }
    rule fall { keep a: A(ill = false)  set a.ill = true  timer ContinuousHazard(0.1) }
    init { create 50000 of A }`;
  expect(runTo(text, 1).checkpoint().length).toBeLessThan(4 * 50000);
});

describe("a refusal names", () => {
  const bytes = runTo(WARD, 3).checkpoint();

  test("a file that is damaged anywhere, cut short, or no checkpoint", () => {
    for (let at = 8; at < bytes.length; at += at < 24 ? 1 : 37) {
      expect(() => readCheckpoint(bytes.with(at, bytes[at] ^ 4), "a.ckpt")).toThrow(/^a.ckpt: .* damaged/);
      expect(() => readCheckpoint(bytes.subarray(0, at), "a.ckpt")).toThrow(/^a.ckpt: .* cut short/);
    }
    expect(() => goOn(WARD, fixture("ward.rules"))).toThrow("a.ckpt: this is not a pushout checkpoint");
    expect(() => goOn(WARD, new Uint8Array())).toThrow("a.ckpt: this is empty");
  });

  test("a later format", () => {
    const later = bytes.with(12, 3);
    new DataView(later.buffer).setInt32(8, crc32.buf(later.subarray(12)), true);
    expect(() => goOn(WARD, later)).toThrow(/has format 3.*later release/s);
  });

  test.each([
    ["object Bed", "object Nurse  object Bed", "the model has the object Nurse, and it does not"],
    [/fever/g, "heat", "it has the field Patient.fever, and the model does not"],
    [/\bill\b/g, "sick", 'Patient.health cannot be "ill", which is not a value of Health (well, sick)'],
    [/alarms/g, "bells", "the model has no var alarms"],
  ])("what is foreign: %s as %s", (old, replacement, message) => {
    const expected = `a.ckpt: this checkpoint is of another model: ${message}`;
    expect(() => goOn(WARD.replace(old, replacement), bytes)).toThrow(expected);
  });

  test("an end that has passed", () => {
    expect(() => goOn(WARD.replace("until 7", "until 2"), bytes)).toThrow("at time 3, after the run's end at 2");
  });
});

describe("a state as ACSet JSON", () => {
  const model = modelOf(`
    object A { x: real = random(), n: int = 7, size: int = count(A) }
    object B { of: A unique, n: int = 0 }
    equation b: B => b.n == b.of.n
    var rate = 0.5  var name = "a"`);
  const read = (json, vars = "{}") => {
    const state = stateReader(model, "s.json").write(JSON.stringify(json)).end();
    const files = { path: "s.json", state, vars: readVars(model, vars, "s.vars.json") };
    return stateOf(model, storeOf(model, [""], initialState(model, files, { seed: 1 })));
  };

  test("is written and read back whole, with its vars", () => {
    const state = { ...read({ A: [{ size: 1 }], B: [{ of: 1, n: 7 }] }), vars: [Infinity, "NaN"] };
    const { acset, vars } = acsetFromState(model, state);
    expect(read(JSON.parse(acset), vars)).toEqual(state);
    expect(["end.json", "end"].map(varsPath)).toEqual(["end.vars.json", "end.vars.json"]);
  });

  test("takes defaults, each drawn anew", () => {
    const { instance, births, vars } = read({ A: Array(500).fill({ size: 0 }) }, '{"rate": 2}');
    expect(kolmogorovSmirnov(instance.tables[0].columns[0], (x) => x)).toBeGreaterThan(SIGNIFICANCE);
    expect([instance.tables[0].columns[1][9], births[0][9], vars]).toEqual([7, 10, [2, "a"]]);
  });

  test("is refused where it does not fit", () => {
    const A = [{ size: 0 }];
    expect(() => read({ A, B: [{ of: 1 }] })).toThrow("s.json: B 1 breaks the equation");
    expect(() => read({ A, B: [{ of: 1 }, { of: 1 }] })).toThrow("B.of is unique");
    expect(() => read({ A: [{}] })).toThrow("A.size must be given: its default reads other parts");
    expect(() => read({}, '{"rat": 1}')).toThrow(/s.vars.json: the model has no var rat.*did you mean "rate"/s);
    expect(() => read({}, '{"rate": "x"}')).toThrow('rate cannot be "x"');
  });
});
