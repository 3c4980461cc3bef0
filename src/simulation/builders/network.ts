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
  // Looked up in a loop of their own, so that the processor can overlap the cache misses.
  const [sources, targets] = [new Int32Array(arcs.length), new Int32Array(arcs.length)];
  for (let i = 0; i < arcs.length; i++) {
    sources[i] = ends[arcs[i]];
    targets[i] = ends[arcs[i] ^ 1];
  }
  /** For each node, the place in `arcs` of the latest distinct arc to it. */
  const latestTo = new Int32Array(nodes.rows).fill(-1);
  let [kept, firstOfSource] = [0, 0];
  for (let i = 0; i < arcs.length; i++) {
    if (i > 0 && sources[i] !== sources[i - 1]) firstOfSource = kept;
    const earlier = latestTo[targets[i]];
    if (earlier >= firstOfSource) checkRepeat(schema, network, arcs[earlier] >> 1, arcs[i] >> 1);
    else {
      latestTo[targets[i]] = kept;
      arcs[kept++] = arcs[i];
    }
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
