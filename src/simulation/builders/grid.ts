// A square lattice, open or on a torus.
import type { Graph } from "../../model/model.ts";
import type { BuilderWorld } from "../world.ts";
import { blankValues, demand, edgeCreator } from "./parts.ts";

function createCells(world: BuilderWorld, vertex: number, width: number, height: number): Int32Array {
  const { fields } = world.model.schema.objects[vertex];
  const [xField, yField] = ["x", "y"].map((axis) =>
    fields.findIndex(({ name, type }) => name === axis && (type.kind === "int" || type.kind === "real")),
  );
  const values = blankValues(world, vertex);
  const create = world.creator(vertex);
  const cells = new Int32Array(width * height);
  for (let y = 0; y < height; y++) {
    if (yField >= 0) values[yField] = y;
    for (let x = 0; x < width; x++) {
      if (xField >= 0) values[xField] = x;
      cells[y * width + x] = create(values);
    }
  }
  return cells;
}

export function grid(world: BuilderWorld, graph: Graph, [width, height, neighbours, wrap, radius]: number[]): void {
  for (const [name, value] of Object.entries({ width, height, radius })) {
    demand(Number.isInteger(value) && value >= 0, "grid", name, value, "a whole number of 0 or more");
  }
  demand(neighbours === 4 || neighbours === 8, "grid", "neighbours", neighbours, "4 or 8");
  if (width * height === 0) return;
  world.reserve(graph.vertex, width * height);

  // On a torus, going no further than halfway round meets each cell once, and by its shortest way.
  const back = (size: number, reach: number) => Math.min(reach, wrap ? (size - 1) >> 1 : size - 1);
  const forth = (size: number, reach: number) => Math.min(reach, wrap ? size >> 1 : size - 1);
  const reachAt = (dy: number) => (neighbours === 8 ? radius : radius - Math.abs(dy));
  const [up, down] = [back(height, radius), forth(height, radius)];

  let count = -width * height;
  for (let dy = -up; dy <= down; dy++) {
    const [left, right] = [back(width, reachAt(dy)), forth(width, reachAt(dy))];
    const inRow = width * (left + right + 1);
    count += wrap ? height * inRow : (height - Math.abs(dy)) * (inRow - left * (left + 1));
  }
  const connect = edgeCreator(world, graph, count);
  const cells = createCells(world, graph.vertex, width, height);

  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const cell = cells[y * width + x];
      for (let dy = -up; dy <= down; dy++) {
        if (!wrap && (y + dy < 0 || y + dy >= height)) continue;
        const row = ((y + dy + height) % height) * width;
        const right = forth(width, reachAt(dy));
        for (let dx = -back(width, reachAt(dy)); dx <= right; dx++) {
          const inside = x + dx >= 0 && x + dx < width;
          if ((dx === 0 && dy === 0) || !(inside || wrap)) continue;
          connect(cell, cells[row + (inside ? x + dx : (x + dx + width) % width)]);
        }
      }
    }
  }
}
