// A network's geometry: each component is laid out alone, and they are packed largest first.
import { LIMITS } from "../../model/limits.ts";
import { Random } from "../../random/random.ts";
import { wrappedRows } from "../box.ts";
import type { NetworkLayout } from "./layout.ts";
import { explore, packed, stressLayout } from "./stress.ts";
import type { DrawnTables } from "./tables.ts";

export interface NetworkGeometry {
  readonly kind: "network";
  /** The longer of the two is 1. */
  readonly width: number;
  readonly height: number;
  /** A node's radius, such that few overlap. */
  readonly radius: number;
  /** The row of each node drawn, and its place. */
  readonly rows: Int32Array;
  readonly x: Float32Array;
  readonly y: Float32Array;
  /** Pairs of indices into `rows`: one line for two nodes, however many edges join them. */
  readonly lines: Int32Array;
  /** Before thinning. */
  readonly total: { readonly nodes: number; readonly lines: number };
}

function adjacency({ object, edges }: NetworkLayout, tables: DrawnTables): number[][] {
  const neighbours = Array.from({ length: tables[object].size }, (): number[] => []);
  for (const edge of edges) {
    const { size, columns } = tables[edge.object];
    for (let row = 0; row < size; row++) {
      const [a, b] = [Number(columns[edge.src][row]), Number(columns[edge.tgt][row])];
      if (a === b) continue;
      neighbours[a].push(b);
      neighbours[b].push(a);
    }
  }
  return neighbours.map((list) => [...new Set(list)]);
}

/** Past either limit, the oldest nodes' components, the last cut to the nodes nearest its oldest. */
function components(neighbours: readonly number[][], most: number): number[][] {
  const distance = new Int32Array(neighbours.length).fill(-1);
  const [graph, reached] = [packed(neighbours), new Int32Array(neighbours.length)];
  const found: number[][] = [];
  for (
    let node = 0, room: number = LIMITS.drawnNodes;
    node < neighbours.length && room > 0 && found.length < most;
    node++
  ) {
    if (distance[node] >= 0) continue;
    const nodes = [...reached.subarray(0, Math.min(room, explore(graph, node, distance, reached)))];
    room -= nodes.length;
    found.push(nodes);
  }
  return found.sort((a, b) => b.length - a.length);
}

function placed(nodes: readonly number[], all: readonly number[][], random: Random) {
  const index = new Map(nodes.map((node, k) => [node, k]));
  const neighbours = nodes.map((node) => all[node].flatMap((other) => index.get(other) ?? []));
  const { x, y } = stressLayout(neighbours, random);
  const [left, top] = [Math.min(...x), Math.min(...y)];
  const [width, height] = [Math.max(...x) - left, Math.max(...y) - top];
  // A small world is only a few edges across, and needs room for its nodes all the same.
  const scale = Math.max(1, Math.sqrt((3 * nodes.length) / ((width + 1) * (height + 1))));
  return {
    nodes,
    neighbours,
    x: x.map((value) => (value - left) * scale + 0.7),
    y: y.map((value) => (value - top) * scale + 0.7),
    width: width * scale + 1.4,
    height: height * scale + 1.4,
  };
}

export function network(layout: NetworkLayout, tables: DrawnTables, mostComponents = Infinity): NetworkGeometry {
  const all = adjacency(layout, tables);
  const random = new Random(1);
  const pieces = components(all, mostComponents).map((nodes) => placed(nodes, all, random));
  const area = pieces.reduce((sum, { width, height }) => sum + width * height, 0);
  const [rows, x, y, pairs]: [number[], number[], number[], [number, number][]] = [[], [], [], []];
  let [width, height] = [0, 0];
  for (const line of wrappedRows(pieces, Math.max(Math.sqrt(area), ...pieces.map((piece) => piece.width)), 0)) {
    const depth = Math.max(...line.map((piece) => piece.height));
    let left = 0;
    for (const piece of line) {
      const base = rows.length;
      for (const [k, node] of piece.nodes.entries()) {
        rows.push(node);
        x.push(left + piece.x[k]);
        y.push(height + (depth - piece.height) / 2 + piece.y[k]);
        for (const other of piece.neighbours[k]) if (other > k) pairs.push([base + k, base + other]);
      }
      left += piece.width;
    }
    width = Math.max(width, left);
    height += depth;
  }
  const sample = pairs.map((_, k) => k);
  if (pairs.length > LIMITS.drawnLines) random.shuffle(sample, sample.length);
  const side = Math.max(width, height);
  return {
    kind: "network",
    width: width / side,
    height: height / side,
    radius: Math.min(0.015, 0.3 / side),
    rows: Int32Array.from(rows),
    x: Float32Array.from(x, (value) => value / side),
    y: Float32Array.from(y, (value) => value / side),
    lines: Int32Array.from(sample.slice(0, LIMITS.drawnLines).flatMap((k) => pairs[k])),
    total: { nodes: all.length, lines: all.reduce((sum, list) => sum + list.length, 0) / 2 },
  };
}
