import { expect, test } from "vitest";
import { sceneSvg, topColour } from "../../src/render/state/paint.ts";
import { scene } from "../../src/render/state/scene.ts";
import { prepare } from "../../src/simulation/prepare.ts";
import { Run } from "../../src/simulation/run.ts";
import { modelOf } from "../support/models.ts";

function sceneOf(text) {
  const model = modelOf(text);
  return scene(model, new Run(prepare(model), { seed: 1 }).state().instance.tables);
}

test("each part in a space is a point at its place, with its size, its heading and its object's colour", () => {
  const drawn = sceneOf(`
    space { x wrap 10, y wrap 5 }
    object Bird { x: real, y: real, vx: real, vy: real }
    object Tree { x: real, y: real, radius: real }
    init { create Bird(x = 2, y = 1, vx = 0, vy = 3), Tree(x = 5, y = 5, radius = 1) }`);
  const { width, height, rows, x, y, radii, angles } = drawn.geometry;
  expect([width, height, ...rows]).toEqual([1, 0.5, 1, 0]);
  // The second axis runs up the picture, and 5 has wrapped to 0.
  expect([...x, ...y, radii[0], angles[1]]).toEqual([0.5, 0.2, 0.5, 0.4, 0.1, -Math.PI / 2].map(Math.fround));
  expect(angles[0]).toBeNaN();
  expect(topColour(drawn.layers, 0)).not.toBe(topColour(drawn.layers, 1));
});

test.each([
  ["x", "create P(x = -3), P(x = 40)"],
  ["x, y", "create P"],
  ["x, y, z", "create P(x = 1e300 * 1e300), P(y = 1e-9)"],
  ["x, y", "create 0 of P"],
])("an open space of %s shows all that has a place after %s", (axes, init) => {
  const drawn = sceneOf(`space { ${axes} }  object P { x: real = 0, y: real = 0, z: real = 0 }  init { ${init} }`);
  const { width, height, x, y } = drawn.geometry;
  expect([...x].every((at) => at >= 0 && at <= width) && [...y].every((at) => at >= 0 && at <= height)).toBe(true);
  expect(sceneSvg(drawn)).not.toMatch(/NaN|Infinity/);
});
