import { expect, test } from "vitest";
import { distance } from "../../src/model/values/geometry.ts";
import { Random } from "../../src/random/random.ts";
import { IntList } from "../../src/runtime/structures/arrays.ts";
import { Grid } from "../../src/runtime/structures/grid.ts";

const SPACES = [[10], [10, 7], [10, Infinity], [Infinity, Infinity], [10, 7, 4], [Infinity, 7, Infinity]];

// Narrow cells outnumber the buckets, and wide ones leave an axis fewer than a query spans.
test.each(SPACES.flatMap((lengths) => [0.05, 1, 4, 30].map((width) => [lengths, width])))(
  "in the space %j, cells %f wide give each part within a radius once",
  (lengths, width) => {
    const random = new Random(1, lengths.length, 100 * width);
    // Points on a lattice are often exactly a radius apart, and on the edges of cells.
    const along = (length) => (length < Infinity ? random.below(4 * length) / 4 : random.below(40) / 4 - 5);
    const point = () => [0, 1, 2].map((axis) => (axis < lengths.length ? along(lengths[axis]) : 0));
    const [grid, points, found] = [new Grid(lengths, 0, false), new Map(), new IntList()];
    grid.fit(width);
    for (let step = 1; step < 120; step++) {
      grid.reserve(step + 1);
      const slot = 1 + random.below(step);
      if (random.below(4) === 0 && points.delete(slot)) grid.remove(slot);
      else grid.put(slot, ...points.set(slot, point()).get(slot));

      const [centre, radius] = [point(), [0, 0.25, 1, 2.5, 6][random.below(5)]];
      const far = (each) => distance(lengths.flatMap((length, axis) => [centre[axis], points.get(each)[axis], length]));
      const within = [...points.keys()].filter((each) => far(each) <= radius).sort();
      const listed = () => [...found.items.subarray(0, found.size)].sort();
      grid.near(...centre, radius, found);
      expect(listed()).toEqual(within);
      grid.around(...centre, radius, found);
      const around = Array.from({ length: found.size / 2 }, (_, i) => [
        ...grid.members.subarray(found.items[2 * i], found.items[2 * i + 1]),
      ]).flat();
      expect(around.filter((each) => far(each) <= radius).sort()).toEqual(within);
      expect(grid.candidates()).toBe(around.length);
    }
  },
);
