import { expect, test } from "vitest";
import { modelOf } from "../support/models.ts";

const WORLD = "param pace = 2  object Cell { x: int, y: int, by: real }  object Sheep { at: Cell }\n";

test("views merge, and the speed follows its params", () => {
  const text = `${WORLD}view { layout lattice  colour Cell.by, Sheep }  view { speed 2 * pace }`;
  expect(modelOf(text, ["pace=3"]).view).toEqual({ layout: "lattice", colour: ["Cell.by", "Sheep"], speed: 6 });
  expect(modelOf(WORLD).view).toEqual({});
});

test.each([
  ["layout latice", 'did you mean "lattice"'],
  ["color Sheep", '"colour"'],
  ["colour Shep", 'did you mean "Sheep"'],
  ["colour Sheep.at", 'Sheep has no attribute "at"'],
  ["speed 0", '"speed" cannot be 0'],
  ["speed 1  speed 2", 'the view already has "speed"'],
])("view { %s } is refused", (entries, message) => {
  expect(() => modelOf(`${WORLD}view { ${entries} }`)).toThrow(message);
});
