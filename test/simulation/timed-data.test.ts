// Life patterns, contact lists and time series, from the text of a model to its rows.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dataPaths } from "../../src/formats/data.ts";
import { show } from "../../src/model/text/show.ts";
import { Curve } from "../../src/model/values/curve.ts";
import { evaluate } from "../../src/reference/evaluate.ts";
import { Calendar } from "../../src/runtime/scheduling/calendar.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { libraryText } from "../support/library.ts";
import { modelOf, rowsOf, runnerOf } from "../support/models.ts";
import { kolmogorovSmirnov, meanTest, SIGNIFICANCE, sample } from "../support/statistics.ts";

const prepared = (text, f, sets = []) => prepare(modelOf(text, sets), new Map([["f", f]]));

function tablesAt(time, text, f, sets = []) {
  const run = new Run(prepared(text, f, sets), { seed: 1 });
  run.advance(time);
  return run.state().instance.tables;
}

describe("rle", () => {
  const GLIDER = "x = 3, y = 3\nbo$2bo$3o!";
  const board = (args) => `
    object Cell { x: int, y: int }
    object Edge { src: Cell, tgt: Cell }
    object Life { cell: Cell unique }
    init { grid(Cell, Edge, width = 13, height = 7, neighbours = 4)  rle(Life, "f"${args}) }`;
  const alive = ([cells, , life]) => life.columns[0].map((c) => `${cells.columns[0][c]},${cells.columns[1][c]}`).sort();
  const placed = (f, args = "") => alive(tablesAt(0, board(args), f));

  test("a pattern is centred along each axis that has no offset", () => {
    expect(placed(GLIDER)).toEqual(["5,4", "6,2", "6,4", "7,3", "7,4"]);
    expect(placed(GLIDER, ", x = 0")).toEqual(["0,4", "1,2", "1,4", "2,3", "2,4"]);
    expect(placed("11bo2$o!", ", x = 1, y = 3")).toEqual(["1,5", "12,3"]);
  });

  test.each([
    "#N A glider\r\n#C x = 9, y = 9!\r\n\r\nx=3,y=3,rule=B3/S23\r\nbob$2\r\nbo$\r\n3o$!\r\nnotes",
    "\ufeff  .A$2.A$3A!",
    "X = 3, Y = 3\rb o $ 2b o $ 3o !",
  ])("%j is the same glider", (f) => expect(placed(f)).toEqual(placed(GLIDER)));

  test.each([
    ["x = 3, y = 3\nbo$2bq$3o!", /^f:2:6: "q" is no cell/],
    ["x = 3, y = 3\nbo$2bo$3\n", /^f:2:9: the pattern does not end/],
    ["x = 3; y = 3\no!", /^f:1:1: .* is no RLE header/],
    ["!Name: Glider\n.O.\n", /plaintext/],
    ["#Life 1.06\n0 1\n", /Life 1.05 or 1.06/],
    ["999999999o!", /over 50000000 live cells/],
    ["14o!", /x = -1, y = 3, where there is no Cell: the pattern is 14 by 1 and the grid 13 by 7/],
  ])("%j is refused", (f, message) => expect(() => placed(f)).toThrow(message));

  test("the library's Life moves a glider one cell down and right in four ticks", () => {
    const cells = (time) => alive(tablesAt(time, libraryText("life"), GLIDER, ["pattern=f", "n=9"]));
    expect(cells(4)).toEqual(cells(0).map((cell) => cell.replace(/\d/g, (d) => Number(d) + 1)));
    expect(cells(36)).toEqual(cells(0));
  });
});

describe("contacts", () => {
  const network = (args, rest = "") => `
    object V { id: string, marked: bool = false }
    object E { src: V, tgt: V, since: real = time }
    init { contacts(V, E, "f", ${args}) }
    ${rest}`;
  const arcs = ([nodes, { columns }]) =>
    columns[0].map((src, e) => `${nodes.columns[0][src]}>${nodes.columns[0][columns[1][e]]} ${columns[2][e]}`).sort();
  const arcsAt = (time, f, args = "duration = 20", rest = "") => arcs(tablesAt(time, network(args, rest), f));

  test("at every time the edges are those that some row covers, each as old as its unbroken cover", () => {
    const node = fc.constantFrom("a", "b", "c");
    const rows = fc.array(fc.tuple(fc.integer({ min: -3, max: 12 }), node, node, fc.nat(4)), { minLength: 1 });
    const regime = fc.constantFrom("events", "ordered");
    const property = fc.property(rows, fc.boolean(), regime, (list, directed, update) => {
      const f = ["t,i,j,duration", ...list.map(([t, i, j, d]) => `${(t + 1000) / 10},${i},${j},${d / 10}`)].join("\n");
      const text = network(`start = 100, unit = 0.1, directed = ${directed}`, `schedule { update ${update} }`);
      const run = new Run(prepared(text, f), { seed: 1 });
      const covered = (a, b, time) =>
        time >= 0 &&
        list.some(([t, i, j, d]) => t <= time && time < t + d && (i + j === a + b || (!directed && j + i === a + b)));
      const since = (a, b, time) => (covered(a, b, time - 1) ? since(a, b, time - 1) : time);
      for (let time = 0; time < 18; time++) {
        run.advance(time);
        const pairs = [..."abc"].flatMap((a) => [..."abc"].map((b) => [a, b]));
        const wanted = pairs.filter(([a, b]) => covered(a, b, time)).map(([a, b]) => `${a}>${b} ${since(a, b, time)}`);
        expect(arcs(run.state().instance.tables)).toEqual(wanted);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("all nodes are there from the start", () => {
    expect(tablesAt(0, network("duration = 20"), "100 1 2\n500 3 1\n")[0].columns[0]).toEqual(["1", "2", "3"]);
  });

  test("a clock runs on through consecutive rows, and starts afresh after a gap", () => {
    const rule = "rule pass { keep e: E  set e.tgt.marked = true  timer DiscreteHazard(50) }";
    const f = "0 a b\n0 c d\n20 b a\n20 c d\n40 a b\n41 c d\n";
    expect(tablesAt(100, network("duration = 20", rule), f)[0].columns[1]).toEqual([true, true, false, false]);
  });

  test("infection follows the time in contact and the order of contacts", () => {
    const text = `${libraryText("temporal-sir").replace(/for seeds of p: Person/, 'for p: Person(id = "a")')}
      observe c = count(Person(id = "c", state = I))
      observe d = count(Person(id = "d", state = I))`;
    const sets = ["file=f", "duration=1", "unit=2", "beta=1", "gamma=0"];
    const rowsOfRun = runnerOf(text, { sets, data: { f: "0 b d\n1 a b\n2 a b\n5 b c\n" } });
    const ends = sample(1500, (run) => rowsOfRun({ run: run + 1 }).at(-1));
    expect(
      meanTest(
        ends.map(({ c }) => c),
        (1 - Math.exp(-1)) * (1 - Math.exp(-0.5)),
      ),
    ).toBeGreaterThan(SIGNIFICANCE);
    expect(ends.filter(({ d }) => d > 0)).toEqual([]);
  });

  test("rules may delete nodes and edges, and what hangs on an edge goes with it", () => {
    const rest = `
      object Tag { on: E }
      at 5 { for v: V(id = "b") { delete v cascade }  create V(id = "z") }
      at 6 { for e: E { create Tag(on = e) }  for e: E where e.src.id == "c" { delete e cascade } }`;
    const f = "0 a b\n0 a c\n30 a b\n30 c d\n";
    expect(arcsAt(7, f, "duration = 20", rest)).toEqual(["a>c 0"]);
    expect(arcsAt(30, f, "duration = 20", rest)).toEqual(["c>d 30", "d>c 30"]);
    expect([7, 20].map((time) => tablesAt(time, network("duration = 20", rest), f)[2].size)).toEqual([1, 0]);
  });

  test("the calendar finds its place from the time alone", () => {
    const { model, timetables } = prepared(network("duration = 20"), "0 a b\n30 a b\n");
    const calendar = new Calendar(model.blocks, 20, timetables);
    expect([calendar.next, calendar.take(30), calendar.turn, calendar.next]).toEqual([30, 1, 2, 50]);
  });

  test.each([
    ["Source;Target;Time\nann;bob;10,0\n", ""],
    ["Contacts\n\nstart,end,node1,node2\n10,30,ann,bob\n", ""],
    ["10\tann\tbob\t1A\t2B\r\n", ', columns = "t, i, j, ci, cj"'],
  ])("%j is read", (f, args) => expect(arcsAt(29, f, `duration = 20${args}`)).toEqual(["ann>bob 10", "bob>ann 10"]));

  test.each([
    ["t i j\n0 a b\nsoon a c\n", /^f:3:1: "soon" in column "t" is not a number/],
    ["t,i,j\n,a,b\n", /^f:2:1: this contact has no finite time/],
    ["5 2 10\n3 4 12\n", /^f:2:1: the first column falls/],
    ["1 2 100\n3 4 120\n", /^f:1:1: the first two columns look like the ends/],
    ["3 4 1\n4 5 2\n5 6 1\n6 7 1\n7 3 2\n", /the first two columns look like the ends/],
    ["t,i,j,end_time\n5,a,b,9\n", /^f:1:7: column "end_time" is not read/],
    ["1 2 3 4\n", /^f:1:1: no header says which of the 4 columns/],
    ["src,tgt\na,b\n", /none of the columns is a contact's time/],
    ["t,i,j,end\n5,a,b,4\n", /^f:2:7: this contact ends before/],
    ["t,i,j,since\n5,a,b,4\n", /^f:1:7: .*"since" cannot fill/],
  ])("%j is refused", (f, message) => expect(() => arcsAt(0, f)).toThrow(message));

  test("a list needs a duration and a place in init, and one that is never reached is warned of", () => {
    expect(() => arcsAt(0, "0 a b", "")).toThrow(/how long this contact lasts/);
    expect(() => modelOf(network("duration = 1").replace("init", "at 3"))).toThrow(/cannot stand here/);
    const { warnings } = prepared(network("duration = 1", "schedule { until 9 }"), "1400000000 a b");
    expect(warnings.map(({ message }) => message)).toEqual([expect.stringContaining("time 1400000000, after the run")]);
  });
});

describe("series", () => {
  const observed = (args) => `observe x = series("f"${args})  schedule { until 4  sample 0.5 }`;
  const valuesOf = (f, args = "") => rowsOf(observed(args), { data: { f } }).map(({ x }) => x);
  const STEPS = [2, 2, 2, 2, 4, 4, 0, 0, 0];

  test("a value holds until the next row, or is interpolated, and the ends hold for ever", () => {
    expect(valuesOf("1,2\n2,4\n3,0\n")).toEqual(STEPS);
    expect(valuesOf("1,2\n2,4\n3,0\n", ", interpolate = true")).toEqual([2, 2, 2, 3, 4, 2, 0, 0, 0]);
  });

  test.each([
    ["Rates\n\nDay;Gamma;Beta\r\n3;1;0,0\r\n2;1;4,0\r\n1,5;1;NA\r\n1;1;2,0\r\n", ', column = "beta"'],
    [",beta,time\n0,2,1\n1,4,2\n2,0,3\n", ""],
    ["when cases\n1 2\n2 4\n3 0\n", ""],
    ["100.1 9 2\n100.2 9 4\n100.3 9 0\n", ', columns = "t, a, b", column = "b", start = 100, unit = 0.1'],
  ])("%j is the same series", (f, args) => expect(valuesOf(f, args)).toEqual(STEPS));

  test.each([
    ["time,beta\n0,1\n1,high\n", "", /^f:3:3: "high" in column "beta" is not a number/],
    ["time,beta\n0,1\n#REF!,2\n", "", /^f:3:1: "#REF!" in column "time" is not a number/],
    ["time,beta\n0,1\n,2\n", "", /^f:3:1: "time" needs a finite number/],
    ["time,beta\n0,1\n0,2\n", "", /^f:3:3: the value at 0 is 2 here, but 1 on line 2/],
    ["time,beta\n0,1\n", ', column = "betta"', /no column "betta"\n.*"beta"/],
    ["time,a,b\n0,1,2\n", "", /which column is the value/],
    ["year,week,beta\n0,1,2\n", ', column = "beta"', /which column is the time/],
    ["time,beta\n", "", /has no values/],
  ])("%j is refused", (f, args, message) => expect(() => valuesOf(f, args)).toThrow(message));

  test("the range over a window is exactly what the curve takes there", () => {
    const property = fc.property(
      fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 1, maxLength: 12 }),
      fc.boolean(),
      fc.integer({ min: -4, max: 50 }),
      fc.nat(50),
      (values, interpolate, from, width) => {
        const curve = new Curve(Float64Array.from(values.keys()), Float64Array.from(values), interpolate);
        const taken = sample(width + 1, (i) => curve.at((from + i) / 4));
        expect(curve.over([from / 4, (from + width) / 4])).toEqual([Math.min(...taken), Math.max(...taken)]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  const ramp = (t, from, width) => Math.min(1, Math.max(0, (t - from) / width));
  describe.each([
    ["a narrow pulse", false, "0,0\n5,1000\n5.001,0\n7,2", (t) => ramp(t, 5, 0.001) + 2 * Math.max(0, t - 7)],
    [
      "a tent",
      true,
      "1,0\n3,1\n4,0\n6,0\n106,100",
      (t) => ramp(t, 1, 2) ** 2 + (1 - (1 - ramp(t, 3, 1)) ** 2) / 2 + Math.max(0, t - 6) ** 2 / 2,
    ],
  ])("a rate that follows %s", (_, interpolate, f, hazard) => {
    test.each(["rate", "min(rate, a.most)"])("rings as its integral says, as %s", (rate) => {
      const text = `
        let rate = series("f", interpolate = ${interpolate})
        object A { at: real = -1, most: real = 1e6 }
        rule ring { keep a: A where a.at < 0  set a.at = time  timer ContinuousHazard(${rate}) }
        init { create 3000 of A }`;
      const times = [...tablesAt(30, text, f)[0].columns[0]];
      expect(kolmogorovSmirnov(times, (t) => 1 - Math.exp(-hazard(t)))).toBeGreaterThan(SIGNIFICANCE);
    });
  });

  test("a flow integrates it", () => {
    const text = 'var v = 0.0  flow f { change v by series("f") }  observe x = v  schedule { step 2  until 4 }';
    expect(rowsOf(text, { data: { f: "0,1\n0.7,3\n3.1,0" } }).at(-1).x).toBeCloseTo(0.7 + 3 * 2.4, 4);
  });

  test("it stands only where time may, and a branch that the params rule out needs no file", () => {
    expect(() => modelOf('when series("f") > 1 { stop }')).toThrow(/time, in series, is not allowed/);
    const text = 'param file = ""  observe x = if file == "" then 1 else series(file)';
    expect(dataPaths(modelOf(text))).toEqual([]);
    expect(dataPaths(modelOf(text, ["file=g"])).map(({ path }) => path)).toEqual(["g"]);
  });

  test("it is shown as written, and the reference reads it", () => {
    const { model, curves } = prepared(observed(', column = "b", interpolate = true'), "t,b\n0,0\n4,2");
    const [{ value }] = model.observables;
    expect(show(model, value)).toBe('series("f", column = "b", interpolate = true)');
    expect(evaluate(value, { time: 1, curves })).toBe(0.5);
  });
});
