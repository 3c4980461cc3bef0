// Puts a square matrix into the world: an edge for each entry.
import { quoted } from "../../formats/data.ts";
import type { SquareMatrix } from "../../formats/networks/matrix.ts";
import type { Graph } from "../../model/model.ts";
import type { BuilderWorld } from "../world.ts";
import { blankValues, edgeCreator } from "./parts.ts";
import { checkCells, fillTable, partsWithIds } from "./table.ts";

/** Parts that are already there are found by their ids or, if the file has no labels of its own, by their order. */
function partsFor(world: BuilderWorld, { nodes, numbered }: SquareMatrix): ArrayLike<number> {
  const present = world.parts(nodes.object);
  if (present.length === 0) return fillTable(world, nodes);
  const found = partsWithIds(world, nodes);
  const lacking = found.indexOf(0);
  if (lacking < 0) return found;
  if (numbered && present.length === nodes.rows) return present;
  const { name } = world.model.schema.objects[nodes.object];
  const message = numbered
    ? `the matrix has ${nodes.rows} rows and no labels, but there are ${present.length} parts of ${name}`
    : `no ${name} has the id ${quoted(String(nodes.columns[0].labels?.[lacking]))}`;
  throw nodes.source.fault(nodes.offsetOf(lacking), message, `label the matrix with the ids of ${name}`);
}

export function placeMatrix(world: BuilderWorld, graph: Graph, matrix: SquareMatrix): void {
  const { entries } = matrix;
  const [{ field, values: cells }] = entries.columns;
  checkCells(world, entries);
  const parts = partsFor(world, matrix);
  const values = blankValues(world, graph.edge);
  const connect = edgeCreator(world, graph, cells.length, values);
  for (const [entry, cell] of cells.entries()) {
    values[field] = cell;
    connect(parts[Math.floor(entry / parts.length)], parts[entry % parts.length]);
  }
}
