// Puts a part on each cell of a grid that is alive in a Life pattern.
import type { LifePattern } from "../../formats/rle.ts";
import { Fault } from "../../model/errors.ts";
import type { Builder } from "../../model/model.ts";
import type { BuilderWorld } from "../world.ts";
import { NumberMap } from "./number-map.ts";
import { blankValues } from "./parts.ts";

/** `corner` is where the pattern's top left goes. NaN centres it along that axis. */
export function placePattern(
  world: BuilderWorld,
  { object, link, grid, axes }: Extract<Builder, { name: "rle" }>,
  { width, height, runs }: LifePattern,
  corner: readonly number[],
): void {
  const { name } = world.model.schema.objects[grid];
  const cells = world.parts(grid);
  if (cells.length === 0) throw new Fault(`there is no ${name} to put the pattern on; make the grid first`);
  const [across, down] = [width, height].map((extent, axis) => {
    const places = Float64Array.from(cells, (cell) => world.get(grid, axes[axis], cell));
    const low = places.reduce((a, b) => Math.min(a, b));
    const size = places.reduce((a, b) => Math.max(a, b)) - low + 1;
    const first = Number.isNaN(corner[axis]) ? low + Math.floor((size - extent) / 2) : corner[axis];
    return { places, low, size, first };
  });
  const keyOf = (x: number, y: number) =>
    x < across.low || x >= across.low + across.size ? -1 : (y - down.low) * across.size + x - across.low;
  const byPlace = new NumberMap(cells.length);
  cells.forEach((cell, i) => {
    const [x, y] = [across.places[i], down.places[i]];
    if (byPlace.get(keyOf(x, y)) !== 0) throw new Fault(`more than one ${name} is at x = ${x}, y = ${y}`);
    byPlace.set(keyOf(x, y), cell);
  });

  const create = world.creator(object);
  const values = blankValues(world, object);
  for (const run of runs) {
    const y = down.first + run.y;
    for (let x = across.first + run.x, end = x + run.length; x < end; x++) {
      values[link] = byPlace.get(keyOf(x, y));
      if (values[link] === 0) {
        const sizes = `the pattern is ${width} by ${height} and the grid ${across.size} by ${down.size}`;
        throw new Fault(`a live cell falls at x = ${x}, y = ${y}, where there is no ${name}: ${sizes}`);
      }
      create(values);
    }
  }
}
