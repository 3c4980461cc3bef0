// Puts a network that was read from a file into the world.
import type { Schema } from "../../algebra/csets/schema.ts";
import type { ListedNetwork } from "../../formats/networks/edge-list.ts";
import type { Graph } from "../../model/model.ts";
import type { BuilderWorld } from "../world.ts";
import { arcsBySource, blankValues, edgeCreator } from "./parts.ts";
import { cellText, checkCells, checkColumns, fieldValues, fillTable } from "./table.ts";

function checkRepeat(schema: Schema, { nodes, edges, ends }: ListedNetwork, first: number, again: number): void {
  for (const column of edges.columns) {
    const { values, field } = column;
    if (values[first] === values[again] || Object.is(values[first], values[again])) continue;
    const [a, b] = [0, 1].map((end) => cellText(nodes.columns[0], ends[2 * again + end]));
    const { name } = schema.objects[edges.object].fields[field];
    const line = edges.source.lineAt(edges.offsetOf(first));
    const reversed = ends[2 * first] !== ends[2 * again];
    throw edges.source.fault(
      edges.offsetOf(again, field),
      `the ${name} of ${a} and ${b} is ${cellText(column, again)} here, but ${cellText(column, first)} on line ${line}`,
      reversed ? "if each direction has its own, add directed = true" : "a pair counts once: merge its rows",
    );
  }
}

/** The arcs of the network with no repeats, by source. */
function distinctArcs(schema: Schema, network: ListedNetwork): Int32Array {
  const { nodes, ends, directed } = network;
  const arcs = arcsBySource(ends, nodes.rows, (arc) => arc % 2 === 0 || !directed(arc >> 1));
  const latestTo = new Int32Array(nodes.rows).fill(-1);
  let kept = 0;
  for (const arc of arcs) {
    const earlier = latestTo[ends[arc ^ 1]];
    if (earlier >= 0 && ends[earlier] === ends[arc]) checkRepeat(schema, network, earlier >> 1, arc >> 1);
    else arcs[kept++] = latestTo[ends[arc ^ 1]] = arc;
  }
  return arcs.subarray(0, kept);
}

export function prepareNetwork(schema: Schema, graph: Graph, network: ListedNetwork): (world: BuilderWorld) => void {
  const { nodes, edges, ends } = network;
  const arcs = distinctArcs(schema, network);
  return (world) => {
    checkCells(world, edges);
    if (edges.rows > 0) checkColumns(world, edges, 0, [graph.src, graph.tgt]);
    const parts = fillTable(world, nodes);
    const cells = edges.columns.map((column) => fieldValues(world, edges, column));
    const values = blankValues(world, graph.edge);
    const connect = edgeCreator(world, graph, arcs.length, values);
    for (const arc of arcs) {
      for (let i = 0; i < cells.length; i++) values[edges.columns[i].field] = cells[i][arc >> 1];
      connect(parts[ends[arc]], parts[ends[arc ^ 1]]);
    }
  };
}
