// Flows in whole runs, against the solutions of their equations.
import { describe, expect, test } from "vitest";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf, rowsOf, runnerOf } from "../support/models.ts";
import { kolmogorovSmirnov, SIGNIFICANCE, sample } from "../support/statistics.ts";

const last = (text) => rowsOf(text).at(-1);

function warningsOf(text) {
  const run = new Run(prepare(modelOf(text)), { seed: 1 });
  Array.from(run.rows());
  return run.warnings().map(({ message, mend }) => `${message}; ${mend}`);
}

const SITES = `
  object Site { x: int, y: int, c: real = 0 }
  object Edge { src: Site, tgt: Site }`;

describe.each(["events", "ordered", "synchronous"])("under update %s", (update) => {
  test.each([0.1, 500])("a mode of the heat equation decays at its eigenvalue, with D = %d", (D) => {
    const until = 2 / D;
    const { error } = last(`${SITES}
      flow diffuse { keep e: Edge  change e.tgt.c by ${D} * (e.src.c - e.tgt.c) }
      let mode(s: Site) = cos(pi * (s.x + 0.5) / 12) * cos(2 * pi * (s.y + 0.5) / 9)
      init { grid(Site, Edge, width = 12, height = 9, neighbours = 4)  for s: Site { set s.c = 1 + mode(s) } }
      let rate = ${D} * (4 - 2 * cos(pi / 12) - 2 * cos(2 * pi / 9))
      observe error = max(abs(s.c - 1 - mode(s) * exp(-rate * time)) for s: Site)
      schedule { update ${update}  step ${until / 2}  until ${until}  sample ${until} }`);
    expect(error).toBeLessThan(1e-5);
  });

  test.each(["adaptive", "euler"])("%s conserves mass while parts come, go and move", (integrator) => {
    const rows = rowsOf(`${SITES}
      object Cell { at: Site, held: real = 0 }
      var spilt = 0.0
      flow diffuse { keep e: Edge  change e.tgt.c by e.src.c - e.tgt.c }
      flow absorb { keep k: Cell  change k.held by 0.05 * k.at.c  change k.at.c by -0.05 * k.at.c }
      rule divide { keep k: Cell  create Cell(at = k.at)  timer ContinuousHazard(0.5) }
      rule die { delete k: Cell  set spilt += k.held  timer ContinuousHazard(0.2) }
      rule move { per k: Cell  keep e: Edge(src = k.at)  set k.at = e.tgt  timer ContinuousHazard(0.2) }
      init {
        grid(Site, Edge, width = 6, height = 6, neighbours = 4)
        for s: Site { set s.c = s.x }
        for 5 of s: Site { create Cell(at = s) }
      }
      observe mass = sum(s.c for s: Site) + sum(k.held for k: Cell) + spilt
      observe lost = spilt
      observe cells = count(Cell)
      schedule { update ${update}  integrator ${integrator}  step 0.05  until 10 }`);
    for (const { mass } of rows) expect(mass).toBeCloseTo(90, 8);
    expect(rows.at(-1).lost).toBeGreaterThan(1);
    expect(rows.at(-1).cells).toBeGreaterThan(16);
  });

  test("a part flows only while it is there, also in a slot that another had", () => {
    const rows = rowsOf(`
      object A { born: real = time, x: real = 1 }
      flow grow { keep a: A  change a.x by a.x }
      rule split { delete a: A  when a.x > 2  create A, A  timer Immediate }
      init { create A }
      observe n = count(A)
      observe error = max(abs(a.x - exp(time - a.born)) for a: A)
      schedule { update ${update}  step 0.25  until 4.5  sample 0.75 }`);
    expect(rows.map(({ n }) => n)).toEqual([1, 2, 4, 8, 16, 32, 64]);
    for (const { error } of rows) expect(error).toBeLessThan(1e-5);
  });
});

describe.each(["events  integrator split", "ordered", "synchronous"])("under update %s", (update) => {
  test("matches are held through a step, and listed anew for the next", () => {
    const row = last(`
      var x = 0.0
      flow fill { when x < 1.2  change x by 1 }
      observe level = x
      schedule { update ${update}  step 0.5  until 5 }`);
    expect(row.level).toBeCloseTo(1.5, 12);
  });

  test("time runs through the step, and stands at its end afterwards", () => {
    const row = last(`
      var x = 0.0
      var seen = 0.0
      flow drive { change x by cos(time) }
      when x > 0.9 { set seen = time }
      observe level = x
      observe at = seen
      schedule { update ${update}  step 0.5  until 3 }`);
    expect(row.level).toBeCloseTo(Math.sin(3), 5);
    expect(row.at).toBe(1.5);
  });
});

test("aggregates in a term follow the values within a step", () => {
  // Each value nears the mean at rate 1, and the total grows by the number of tags.
  const row = last(`
    object A { x: real }
    object Tag { on: A }
    var total = 0.0
    flow herd { keep a: A  change a.x by mean(b.x for b: A) - a.x }
    flow pairs { keep a: A, b: A  change total by count(Tag(on = a)) + sum(t.on.x - b.x for t: Tag(on = b)) }
    init { create a: A(x = 0), A(x = 3), A(x = 6), Tag(on = a) }
    at 1 { for a: A where a.x > 4 { create Tag(on = a) } }
    observe top = max(a.x for a: A)
    observe sum = total
    schedule { step 1  until 2 }`);
  expect(row.top).toBeCloseTo(3 + 3 * Math.exp(-2), 5);
  expect(row.sum).toBeCloseTo(2 + 4, 9);
});

test("a term fails only where it is evaluated", () => {
  const text = (condition) => `
    object A { x: real = 0 }
    object B { x: real }
    flow f { keep a: A  change a.x by if ${condition} then mean(b.x for b: B) else 1 }
    init { create A }
    observe x = sum(a.x for a: A)
    schedule { step 1  until 2 }`;
  expect(last(text("a.x < 0")).x).toBeCloseTo(2, 12);
  expect(() => last(text("a.x > 1.5"))).toThrow(/flow f, at time 1\.5.*mean of no matches.*a = A 1/);
});

test("a count that reads two flowing fields stays right", () => {
  const rows = rowsOf(`
    object A { x: real = random(), y: real = random() - 0.5 }
    flow turn { keep a: A  change a.x by a.y  change a.y by -a.x }
    init { create 200 of A }
    observe kept = count(a: A where a.x > a.y)
    observe summed = sum(if a.x > a.y then 1 else 0 for a: A)
    schedule { step 0.5  until 7 }`);
  expect(rows.map(({ kept }) => kept)).toEqual(rows.map(({ summed }) => summed));
  expect(new Set(rows.map(({ kept }) => kept)).size).toBeGreaterThan(4);
});

test("each phase is a system of its own", () => {
  const text = (phases) => `
    var x = 0.0
    var y = 0.0
    flow a { change x by 1 }
    flow b { change y by x }
    observe level = y
    schedule { update ordered  step 1  until 1  ${phases} }`;
  expect(last(text("phase a, b")).level).toBeCloseTo(0.5, 9);
  expect(last(text("phase a  phase b")).level).toBeCloseTo(1, 9);
  expect(last(text("phase b  phase a")).level).toBe(0);
});

test.each([
  ["a field", "a.x", "keep a: A  change a.x by 1"],
  ["a var", "v", "change v by 1"],
  ["a sum", "sum(b.x for b: A) / 500", "keep a: A  change a.x by 1"],
])(
  "a rate that reads %s follows it, or under integrator split sees it change at the end of each step",
  (_, rate, flow) => {
    const text = (integrator) => `
    object A { x: real = 0, at: real = -1 }
    var v = 0.0
    flow rise { ${flow} }
    rule ring { keep a: A where a.at < 0  set a.at = time  timer ContinuousHazard(${rate}) }
    init { create 500 of A }
    schedule { integrator ${integrator}  step 0.5  until 8 }`;
    const hazards = {
      adaptive: (t) => (t * t) / 2,
      split: (t, steps = Math.floor(2 * t)) => (steps * (steps - 1)) / 8 + (steps / 2) * (t - steps / 2),
    };
    for (const [integrator, hazard] of Object.entries(hazards)) {
      const run = new Run(prepare(modelOf(text(integrator))), { seed: 3 });
      run.advance(8);
      const times = run.state().instance.tables[0].columns[1];
      expect(kolmogorovSmirnov([...times], (t) => 1 - Math.exp(-hazard(t)))).toBeGreaterThan(SIGNIFICANCE);
    }
  },
);

describe("trouble names the flow, the part and a safe step", () => {
  const decay = (rate, schedule) => `
    object A { k: real, x: real = 1 }
    flow feed { keep a: A  change a.x by 0.001 }
    flow decay { keep a: A  change a.x by -a.k * a.x }
    init { create A(k = 0.1), A(k = ${rate}) }
    schedule { integrator euler  until 5  ${schedule} }`;

  test("an unstable Euler step fails, and the step that it names does not", () => {
    expect(() => last(decay(7, "step 1"))).toThrow(/flow decay, at time 0: .*unstable.* x of A 2\n.*step of 0\.14 /);
    expect(warningsOf(decay(7, "step 0.14"))).toEqual([]);
  });

  test("a change of sign is warned of once", () => {
    expect(warningsOf(decay(1.5, "step 1"))).toEqual([
      expect.stringMatching(/flow decay, at time 0: .* x of A 2 from positive to negative; a step of 0\.66 /),
    ]);
  });

  test("so is a jump", () => {
    expect(
      warningsOf("var x = 1.0  flow boom { change x by 6 * x }  schedule { integrator split  step 1  until 3 }"),
    ).toEqual([expect.stringMatching(/flow boom, at time 0: x jumped from 1 to 403 .*step of 0\.022 /)]);
  });

  test("and chatter", () => {
    const text = (integrator) => `
      var x = 0.3
      flow leak { change x by -0.01 * x }
      flow relay { change x by if x < 1 then 1 else -1 }
      schedule { integrator ${integrator}  step 1  until 4 }`;
    expect(warningsOf(text("split"))).toEqual([expect.stringMatching(/flow relay, .*x switches back and forth/)]);
    expect(() => last(text("adaptive"))).toThrow(/flow relay, at time 0\.70.*x switches back and forth/);
  });

  test("a solution that blows up fails at its pole", () => {
    expect(() => last("var x = 1.0  flow boom { change x by x * x }  schedule { step 0.3  until 3 }")).toThrow(
      /flow boom, at time (1|1\.0000\d|0\.9999\d*): x, or its rate of change, grows without bound/,
    );
  });
});

test("a stepped SIR converges to the exact one at first order in the step", () => {
  const text = (schedule) => `
    enum Health { S, I, R }
    object Person { state: Health }
    rule infect {
      keep p: Person(state = S)  set p.state = I
      timer ContinuousHazard(2 * count(Person(state = I)) / 20000)
    }
    rule recover { keep p: Person(state = I)  set p.state = R  timer ContinuousHazard(0.5) }
    init { create 18000 of Person(state = S)  create 2000 of Person(state = I) }
    observe susceptible = count(Person(state = S)) / 20000
    schedule { ${schedule}  until 2  sample 2 }`;
  const meanOf = (schedule) => {
    const rowsOfRun = runnerOf(text(schedule));
    return sample(12, (run) => rowsOfRun({ run: run + 1 }).at(-1).susceptible).reduce((a, b) => a + b) / 12;
  };
  const exact = meanOf("update events");
  const errors = [0.4, 0.2, 0.1].map((step) => meanOf(`update synchronous  step ${step}`) - exact);
  for (const ratio of [errors[0] / errors[1], errors[1] / errors[2]]) expect(Math.abs(ratio - 2)).toBeLessThan(0.3);
});
