import { join } from "node:path";
import { expect, test } from "vitest";
import { int, model, parseModel, printModel, schema, series, simulate, string, unique } from "../../../src/index.ts";

const world = model(
  schema({
    Cell: { x: int, y: int },
    Edge: { src: "Cell", tgt: "Cell" },
    Life: { cell: unique("Cell") },
    Person: { id: string },
    Contact: { src: "Person", tgt: "Person" },
  }),
);

const built = world
  .params({ pace: 5 })
  .init((b) => {
    b.grid("Cell", "Edge", { width: 8, height: 8, neighbours: 8 });
    b.rle("Life", "blinker.rle", { x: 4, y: 0 });
    b.contacts("Person", "Contact", "met.txt", { duration: 20, start: 100, unit: 10, directed: true });
  })
  .observe("x", (q) => q.all("Life").sum(({ cell }) => cell.x))
  .observe("met", (q) => q.count("Contact"))
  .observe("beta", () => series("rates.csv", { column: "beta", interpolate: true }))
  .view(({ pace }) => ({ layout: "lattice", colour: ["Cell.x", "Life"], speed: pace }))
  .schedule({ until: 4 })
  .build();

const FILES = [
  ["blinker.rle", "x = 3, y = 1\n3o!"],
  ["met.txt", "t i j\n110 ann bob\n"],
  ["rates.csv", "time,beta,gamma\n0,0,9\n4,8,9\n"],
];

test.each([
  ["built", built, import.meta.dirname],
  ["printed", parseModel(printModel(built)), "."],
])("a %s model reads a Life pattern, a contact list and a series, and has its view", (_, each, folder) => {
  const data = new Map(FILES.map(([name, text]) => [join(folder, name), text]));
  expect(simulate(each, { seed: 1, data }).run().columns()).toEqual({
    time: [0, 1, 2, 3, 4],
    x: Array(5).fill(4 + 5 + 6),
    met: [0, 1, 1, 0, 0],
    beta: [0, 2, 4, 6, 8],
  });
  expect(each.view).toEqual({ layout: "lattice", colour: ["Cell.x", "Life"], speed: 5 });
});

test.each([
  [{ color: ["Life"] }, /a view has no "color"/],
  [{ colour: ["Cell.z"] }, /Cell has no attribute "z"/],
  [{ layout: "grid" }, /"layout"/],
])("a faulty view is refused: %j", (options, message) => {
  expect(() => world.view(options).build()).toThrow(message);
});
