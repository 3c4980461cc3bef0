import { expect, test } from "vitest";
import { layouts, PALETTE, paintPixels, recoloured, scene, sceneSvg } from "../../src/render/index.ts";
import { modelOf } from "../support/models.ts";
import { elements, MARKUP, texts } from "./read.ts";

const table = (...columns) => ({ size: columns[0].length, columns });
const upTo = (n) => Array.from({ length: n }, (_, k) => k);
const names = (list) => list.map((one) => (one.colouring ?? one).name);

const FIELD = modelOf(`enum Kind { A, B }
  object Site { x: int, y: int, grass: real }  object Edge { src: Site, tgt: Site }
  object Sheep { at: Site, energy: int, kind: Kind }  object Wolf { at: Site }`);
const field = [
  table([5, 4, 4], [-1, -1, 0], [0, 2, 1]),
  table([0], [1]),
  table([2, 0], [3, 4], ["B", "A"]),
  table([1, 1]),
];

test("a lattice puts each part at its x and y, and what sits on it there", () => {
  const { geometry, layers, choices } = scene(FIELD, field);
  expect(layouts(FIELD, field).map(({ kind }) => kind)).toEqual(["lattice", "network", "table"]);
  expect(geometry).toEqual({ kind: "lattice", width: 2, height: 2, cells: Int32Array.of(1, 0, 2, -1) });
  expect(names(choices)).toEqual(["Site.grass", "Sheep.energy", "Sheep.kind", "Sheep", "Wolf"]);
  expect(names(layers)).toEqual(["Site.grass", "Sheep.kind", "Wolf"]);
  expect(layers.map(({ classes }) => [...classes])).toEqual([
    [1, 64, 33],
    [1, 0, 2],
    [0, 1, 0],
  ]);
  expect(layers[2].greatest).toBe(2);
});

test("the SVG and the pixels agree with the scene", () => {
  const made = scene(FIELD, field, { colour: ["kind"] });
  const filled = (fill) =>
    elements(sceneSvg(made)).find(({ name, attributes }) => name === "path" && attributes.fill === fill).attributes.d;
  expect([filled(PALETTE[0]), filled(PALETTE[1])]).toEqual(["M1 0h1v1h-1z", "M0 1h1v1h-1z"]);
  const rgba = new Uint8ClampedArray(16);
  paintPixels(made.geometry, made.layers, rgba);
  expect(Buffer.from(rgba).toString("hex")).toBe("eeeeeeff0072b2ffd55e00ff00000000");
});

test("kinds of part that share a lattice are drawn in one hue each, however many sit on a cell", () => {
  const svg = sceneSvg(scene(FIELD, field, { colour: ["Sheep", "Wolf"] }));
  expect(texts(svg).filter((text) => text === "present")).toHaveLength(2);
  expect(elements(svg).map(({ attributes }) => attributes.fill)).toEqual(expect.arrayContaining(PALETTE.slice(0, 2)));
  expect(texts(sceneSvg(scene(FIELD, field, { colour: ["Wolf"] })))).not.toContain("present");
});

test("a later frame keeps the geometry and the arrays, reads typed columns, and only widens a range", () => {
  const first = scene(FIELD, field);
  const sheep = { size: 1, columns: [Int32Array.of(1, 2), Float64Array.of(3, 4), Uint8Array.of(1, 0)] };
  const next = recoloured(first, [
    table([5, 4, 4], [-1, -1, 0], Float64Array.of(4, 1, Number.NaN)),
    field[1],
    sheep,
    table([]),
  ]);
  expect(next.geometry).toBe(first.geometry);
  expect(next.layers[1].classes).toBe(first.layers[1].classes);
  expect(next.layers.map(({ classes }) => [...classes])).toEqual([
    [64, 17, 0],
    [0, 2, 0],
    [0, 0, 0],
  ]);
  expect(next.layers[0]).toMatchObject({ least: 0, greatest: 4 });
  expect(names(recoloured(next, field, [next.choices[1]]).layers)).toEqual(["Sheep.energy"]);
});

test("a field that a rule sets gives the colour before one that never changes", () => {
  const model = modelOf(`object V { x: int, y: int, old: bool, ill: bool }
    rule heal { keep v: V(ill = true)  set v.ill = false  timer ContinuousHazard(1) }`);
  expect(names(scene(model, [table([0, 1], [0, 0], [true, false], [false, true])]).layers)).toEqual(["V.ill"]);
});

test("a grid with no x and y is a lattice while it has all its cells", () => {
  const model = modelOf(
    "object V { on: bool = false } object E { src: V, tgt: V } init { grid(V, E, width = 3, height = 2, neighbours = 4) }",
  );
  const tables = (size) => [table(upTo(size).map((k) => k === 1)), table([], [])];
  expect(scene(model, tables(6)).geometry).toMatchObject({ kind: "lattice", width: 3, height: 2 });
  expect(scene(model, tables(5)).geometry.kind).toBe("network");
});

test("what cannot be drawn is refused with its cause", () => {
  expect(() => scene(FIELD, field, { colour: ["Sheep.knd"] })).toThrow(/cannot give the colour.*\n.*"Sheep.kind"/);
  expect(() => scene(FIELD, [table([0, 1e9], [0, 0], [0, 0]), ...field.slice(1)])).toThrow(
    /1,000,000,001 × 1 is too large/,
  );
  const loose = modelOf("object A { n: int } object B { n: int }");
  expect(() => scene(loose, [table([1]), table([1])], { layout: "network" })).toThrow(/is no network/);
  expect(() => scene(loose, [table([1]), table([1])], { colour: ["n"] })).toThrow(/could be A.n or B.n/);
});

const GRAPH = modelOf("object V object E { src: V, tgt: V }");
const graph = (size, pairs) =>
  scene(GRAPH, [
    { size, columns: [] },
    table(
      pairs.map(([a]) => a),
      pairs.map(([, b]) => b),
    ),
  ]);

test.each([20, 600])("a ring of %i is drawn as a circle", (size) => {
  const { x, y, width, height } = graph(
    size,
    upTo(size).map((k) => [k, (k + 1) % size]),
  ).geometry;
  const radii = upTo(size).map((k) => Math.hypot(x[k] - width / 2, y[k] - height / 2));
  expect(Math.min(...radii) / Math.max(...radii)).toBeGreaterThan(0.8);
});

test("a network has one line for each joined pair, and its components lie apart", () => {
  const { rows, lines, x, y, radius } = graph(6, [
    [1, 2],
    [2, 1],
    [2, 5],
    [3, 4],
    [0, 0],
  ]).geometry;
  expect([...lines].map((node) => rows[node])).toEqual([1, 2, 2, 5, 3, 4]);
  for (const a of upTo(6))
    for (const b of upTo(a)) expect(Math.hypot(x[a] - x[b], y[a] - y[b])).toBeGreaterThan(2 * radius);
});

test("a network past the limit is thinned, and says so", () => {
  const made = graph(
    12_000,
    upTo(6000).map((k) => [2 * k, 2 * k + 1]),
  );
  expect(texts(sceneSvg(made))).toContain("10,000 of 12,000 nodes, 5,000 of 6,000 joined pairs");
});

test("a table counts like parts together, and shows markup as text", () => {
  const model = modelOf("object P { name: string, ill: bool }");
  const made = scene(model, [table(["__proto__", MARKUP, MARKUP, MARKUP], [true, false, true, false])], {
    colour: ["name"],
  });
  expect(made.geometry.tables[0].lines.map(({ count, cells }) => [count, ...cells])).toEqual([
    [2, MARKUP, "false"],
    [1, "__proto__", "true"],
    [1, MARKUP, "true"],
  ]);
  const shown = texts(
    sceneSvg(made, { title: MARKUP, vars: [{ name: "v", type: { kind: "string" }, value: MARKUP }] }),
  );
  expect(shown.filter((text) => text === MARKUP)).toHaveLength(5);
  expect(shown.slice(-5)).toEqual(["P.name", "__proto__", "1", MARKUP, "3"]);
});

test("strings past the palette are one class", () => {
  const [{ legend, classes }] = scene(modelOf("object P { id: string }"), [table([..."abcdefghi"])], {
    colour: ["id"],
  }).layers;
  expect(legend.labels).toEqual([..."abcdefg", "other"]);
  expect([...classes]).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 8]);
});
