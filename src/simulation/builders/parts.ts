// What the builders share: blank rows, argument checks, and edges in order of their source.
import { Fault } from "../../model/errors.ts";
import type { Graph } from "../../model/model.ts";
import type { BuilderWorld } from "../world.ts";

/** Values for a new part that leave every field to its default. */
export function blankValues({ model }: BuilderWorld, object: number): Float64Array {
  return new Float64Array(model.schema.objects[object].fields.length).fill(Number.NaN);
}

export function demand(holds: boolean, builder: string, argument: string, value: number, wanted: string): void {
  if (!holds) throw new Fault(`${builder} has ${argument} = ${value}, but needs ${wanted}`);
}

/** Reserves `count` edges and gives the function that makes one. Their other fields come from `values`. */
export function edgeCreator(world: BuilderWorld, graph: Graph, count: number, values = blankValues(world, graph.edge)) {
  const { edge, src, tgt } = graph;
  world.reserve(edge, count);
  const create = world.creator(edge);
  return (from: number, to: number): number => {
    values[src] = from;
    values[tgt] = to;
    return create(values);
  };
}

/**
 * Edge e joins `ends[2e]` to `ends[2e + 1]`, so arc a runs from `ends[a]` to `ends[a ^ 1]`. Gives the arcs that are
 * `wanted`, by source and then in their own order: a node's edges then lie together in the store.
 */
export function arcsBySource(ends: ArrayLike<number>, nodes: number, wanted = (_arc: number) => true): Int32Array {
  const next = new Int32Array(nodes + 1);
  for (let arc = 0; arc < ends.length; arc++) if (wanted(arc)) next[ends[arc] + 1]++;
  for (let node = 0; node < nodes; node++) next[node + 1] += next[node];
  const arcs = new Int32Array(next[nodes]);
  for (let arc = 0; arc < ends.length; arc++) if (wanted(arc)) arcs[next[ends[arc]]++] = arc;
  return arcs;
}
