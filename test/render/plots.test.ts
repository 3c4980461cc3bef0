import { expect, test } from "vitest";
import { bandPlot, colours, outcomePlot, regimePlot, toSvg, trajectoryPlot } from "../../src/render/index.ts";
import { dateTicks, ticks } from "../../src/render/plots/ticks.ts";
import { timeText } from "../../src/render/text.ts";
import { elements, MARKUP, texts } from "./read.ts";

const upTo = (n) => Array.from({ length: n }, (_, k) => k);
const runOf = (columns, time = upTo(columns[0][1].length)) => ({
  time,
  observables: columns.map(([name, values]) => ({ name, values })),
});
const marks = (svg, kind) =>
  elements(svg)
    .filter(({ attributes }) => attributes.class?.startsWith(`mark-${kind} role-mark`))
    .flatMap(({ children }) => children);
const corners = (path) =>
  [...path.attributes.d.matchAll(/[ML]([\d.-]+),([\d.-]+)/g)].map(([, x, y]) => [Number(x), Number(y)]);

test("a line passes through its values, on axes from zero", async () => {
  const [line] = marks(await toSvg(trajectoryPlot([runOf([["n", [5, 10, 2]]])])), "line");
  expect(corners(line)).toEqual([
    [0, 150],
    [260, 0],
    [520, 240],
  ]);
});

test("an axis has round numbers that cover its values", () => {
  expect(ticks(0, 3500, 3)).toEqual([0, 2000, 4000]);
  expect(ticks(-3, 7, 5)).toEqual([-4, -2, 0, 2, 4, 6, 8]);
  expect(ticks(0, 0, 3)).toEqual([0, 0.5]);
});

test("a time keeps its fraction", () => {
  expect([0.00123456, 2.5, 1000.25, 123456.5].map(timeText)).toEqual(["0.001235", "2.5", "1,000.25", "123,456.5"]);
});

test.each([
  [1, ["28 Dec 2019", "06:00", "12:00", "18:00", "29 Dec"], 0.25],
  [20, ["28 Dec 2019", "4 Jan 2020", "11 Jan"], 7],
  [100, ["Jan 2020", "Feb", "Mar", "Apr"], 35],
  [3000, ["2020", "2022", "2024", "2026", "2028"], 735],
])("%d days have round dates", (days, labels, second) => {
  const found = dateTicks("2019-12-28", 0, days, 5);
  expect([found.map(({ label }) => label.join(" ")), found[1].time]).toEqual([labels, second]);
});

test("with a start, the axis has dates, unless the run outlasts the calendar", async () => {
  const labels = async (end) =>
    texts(await toSvg(trajectoryPlot([runOf([["n", [1, 2]]], [0, end])], { start: "2020-02-20" })));
  expect(await labels(14)).toEqual(expect.arrayContaining(["20 Feb2020", "28 Feb", "1 Mar"]));
  expect(await labels(1e12)).toContain("time");
});

test("data lie as points over the curves of their names, and the axis makes room for them", async () => {
  const data = {
    times: [1, 2, 3, 9],
    columns: [
      { name: "n", values: [20, Number.NaN, 5, 1] },
      { name: "other", values: [1, 1, 1, 1] },
    ],
  };
  const band = (setting) => ({ setting, observable: "n", time: [0, 4], mean: [0, 10] });
  const svg = await toSvg(trajectoryPlot([runOf([["n", [0, 10]]], [0, 4])], { data }));
  expect(marks(svg, "symbol").map(({ attributes }) => attributes.transform)).toEqual([
    "translate(130,0)",
    "translate(390,225)",
  ]);
  expect(texts(svg)).toContain("points: data, but for 1 outside these times");
  expect(marks(await toSvg(bandPlot([band("a"), band("b")], { data })), "symbol")).toHaveLength(2);
  expect(marks(await toSvg(regimePlot([band("a"), band("b")], { data })), "symbol")).toHaveLength(4);
});

test("a legend gives every setting's whole name", async () => {
  const names = upTo(24).map((k) => `${"a_long_param = 0.125, ".repeat(6)}last = ${k}`);
  const svg = await toSvg(bandPlot(names.map((setting) => ({ setting, observable: "n", time: [0, 1], mean: [0, 1] }))));
  const lines = elements(svg).filter(({ name, children }) => name === "text" && children[0]?.name === "tspan");
  expect(lines.map(({ children }) => children.map(({ text }) => text).join(" "))).toEqual(names);
});

test("observables of unlike scale get their own panels", () => {
  const spec = trajectoryPlot([
    runOf([
      ["S", [900, 1000]],
      ["share", [0.1, 0.2]],
      ["I", [0, 200]],
      ["phase", ["A", "B"]],
    ]),
  ]);
  expect(spec.concat.map((panel) => panel.encoding.color.scale.domain)).toEqual([["S", "I"], ["share"], ["phase"]]);
});

test("missing values leave gaps, and a value between two gaps is a dot", async () => {
  const svg = await toSvg(trajectoryPlot([runOf([["n", [1, 2, undefined, 3, Number.NaN, 4, 5, Infinity, null]]])]));
  expect(marks(svg, "line")[0].attributes.d.match(/M/g)).toHaveLength(3);
  expect(marks(svg, "symbol")).toHaveLength(1);
});

test("an enum's line goes forward in time", async () => {
  const [line] = marks(await toSvg(trajectoryPlot([runOf([["phase", ["Open", "Closed", "Open", "Closed"]]])])), "line");
  const xs = corners(line).map(([x]) => x);
  expect(xs).toEqual(xs.toSorted((a, b) => a - b));
});

test("thinning a long run keeps its ends, a spike, a dip and a gap", () => {
  const values = new Float64Array(100_000).fill(5);
  [values[31_337], values[31_338], values[77_777]] = [9, 1, Number.NaN];
  const points = trajectoryPlot([runOf([["n", values]])]).concat[0].data.values;
  expect(points.length).toBeLessThan(1100);
  expect(points.filter(({ value }) => value !== 5).map(({ time, value }) => [time, value])).toEqual([
    [31_337, 9],
    [31_338, 1],
    [77_777, null],
  ]);
  expect([points[0].time, points.at(-1).time]).toEqual([0, 99_999]);
});

test("200 observables are all drawn, under a short legend", async () => {
  const svg = await toSvg(trajectoryPlot([runOf(upTo(200).map((k) => [`size_${k}`, [k, 300]]))]));
  expect(marks(svg, "line")).toHaveLength(200);
  const listed = texts(svg).filter((text) => text.startsWith("size_"));
  expect([listed.length, listed[0], listed.at(-1)]).toEqual([10, "size_0", "size_199"]);
  expect(new Set(colours(24)).size).toBe(24);
});

const band = (more) => ({ observable: "n", time: [0, 1], mean: [4, 6], sd: [1, 2], ...more });
const quantiles = [0.95, 0.05, 0.5, 0.25, 0.75].map((p) => ({ p, values: [100 * p, 200 * p] }));

test("bands pair the quantiles from the outside in, or else span a standard deviation", () => {
  const spec = bandPlot([band({ quantiles })], { centre: "median" });
  expect(spec.concat[0].data.values[0]).toMatchObject({ value: 50, low0: 5, high0: 95, low1: 25, high1: 75 });
  expect(spec.title.text).toBe("median, with 5–95% and 25–75% quantiles");
  expect(bandPlot([band()]).concat[0].data.values[1]).toMatchObject({ value: 6, low0: 4, high0: 8 });
  expect(bandPlot([band({ sd: [undefined, null] })]).concat[0].data.values[1]).toMatchObject({ value: 6, low0: null });
});

test("a figure says what it leaves out", async () => {
  const bands = upTo(20).flatMap((k) => ["a", "b"].map((setting) => band({ setting, observable: `n${k}` })));
  expect(texts(await toSvg(bandPlot(bands)))).toContain("mean, with mean ± sd; the first 12 of 20 observables");
});

test("regimes share a scale, and each is set against the first", async () => {
  const bands = [
    band({ setting: "events", mean: [0, 10], sd: undefined }),
    band({ setting: "uniform", mean: [0, 5], sd: undefined }),
  ];
  const lines = marks(await toSvg(regimePlot(bands)), "line");
  expect(lines.map((line) => [corners(line)[1][1], "stroke-dasharray" in line.attributes])).toEqual([
    [0, false],
    [90, false],
    [0, true],
  ]);
});

test("a regime's long name is wrapped, and not cut", async () => {
  const steps = ["step=1/10", "step=1/20", "step=1/40", "step=1/80"];
  const svg = await toSvg(regimePlot(steps.map((step) => band({ setting: `update=fixed_random ${step}` }))));
  for (const step of steps) expect(svg).toContain(`>${step}<`);
});

test("outcomes have a point and an interval each, and a line for each second value", async () => {
  const outcomes = [10, 2].flatMap((series) =>
    [3, 1, 2].map((x) => ({ observable: "n", x, series, value: x, low: 0, high: 4 })),
  );
  const svg = await toSvg(outcomePlot(outcomes, { x: "beta", series: "degree" }));
  expect(["symbol", "rule", "line"].map((kind) => marks(svg, kind).length)).toEqual([6, 6, 2]);
  expect(texts(svg).slice(-3)).toEqual(["2", "10", "degree"]);
});

test("a parameter that spans decades gets a log axis", () => {
  const scale = (xs) =>
    outcomePlot(
      xs.map((x) => ({ observable: "n", x, value: 1 })),
      { x: "k" },
    ).concat[0].encoding.x.scale.type;
  expect([scale([0.01, 0.1, 1, 10]), scale([1, 50, 100]), scale([0, 1, 1000])]).toEqual(["log", "linear", "linear"]);
});

test.each([MARKUP, "__proto__", "constructor", "a.b[0]", "datum['x']", 'say "hi"'])(
  "%s stays text in every plot",
  async (name) => {
    const bands = [name, "other"].map((setting) => band({ setting, observable: name }));
    const outcomes = [name, "other"].map((x) => ({ observable: name, x, series: x, value: 1 }));
    for (const [spec, times] of [
      [
        trajectoryPlot(
          [
            runOf([
              [name, [1, 2]],
              ["other", [2, 1]],
            ]),
          ],
          { title: name },
        ),
        2,
      ],
      [bandPlot(bands), 2],
      [regimePlot(bands), 2],
      [outcomePlot(outcomes, { x: name, series: name }), 5],
    ]) {
      const svg = await toSvg(spec);
      expect(texts(svg).filter((text) => text.replace("\u200b", "") === name)).toHaveLength(times);
      expect(elements(svg).map((element) => element.name)).not.toContain("script");
    }
  },
);

test("nothing, one row or only missing values still give a picture", async () => {
  const specs = [trajectoryPlot([]), bandPlot([]), regimePlot([]), outcomePlot([], { x: "k" })];
  for (const values of [[], [3], [null, null]]) specs.push(trajectoryPlot([runOf([["n", values]])]));
  for (const spec of specs) {
    const svg = await toSvg(spec);
    expect(elements(svg)[0].name).toBe("svg");
    expect(svg).not.toMatch(/NaN|Infinity/);
  }
});
