// Places a connected graph so that distances on the page follow distances in the graph: stress, lowered by
// stochastic gradient descent (Zheng, Pawar and Goodman), against a sample of pivots when the graph is large.
import type { Random } from "../../random/random.ts";

const PASSES = 24;
/** Pairs of a node and a pivot in one pass. A small graph has every node as a pivot. */
const PAIRS = 200_000;
const FEWEST_PIVOTS = 32;

/** The neighbours of node k are `ends`, from `starts[k]` up to `starts[k + 1]`. */
interface Packed {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

type Neighbours = readonly (readonly number[])[];

export function packed(neighbours: Neighbours): Packed {
  const starts = new Int32Array(neighbours.length + 1);
  for (const [node, list] of neighbours.entries()) starts[node + 1] = starts[node] + list.length;
  return { starts, ends: Int32Array.from(neighbours.flat()) };
}

/**
 * Breadth first, from `start`. Sets the distance of each node that it finds, where that is still -1, lists them in
 * `found`, and returns their number.
 */
export function explore({ starts, ends }: Packed, start: number, distance: Int32Array, found: Int32Array): number {
  let count = 0;
  found[count++] = start;
  distance[start] = 0;
  for (let k = 0; k < count && count < found.length; k++) {
    const node = found[k];
    const further = distance[node] + 1;
    for (let edge = starts[node], end = starts[node + 1]; edge < end; edge++) {
      const next = ends[edge];
      if (distance[next] >= 0) continue;
      distance[next] = further;
      found[count++] = next;
    }
  }
  return count;
}

function pull(x: Float64Array, y: Float64Array, node: number, other: number, distance: number, share: number): void {
  const dx = x[node] - x[other];
  const dy = y[node] - y[other];
  const move = share * (distance / (Math.sqrt(dx * dx + dy * dy) || 1) - 1);
  x[node] += move * dx;
  y[node] += move * dy;
}

/** Turns the drawing so that its long axis is level. */
function level(x: Float64Array, y: Float64Array): void {
  const [cx, cy] = [x, y].map((axis) => axis.reduce((a, b) => a + b) / axis.length);
  let [covariance, excess] = [0, 0];
  for (let k = 0; k < x.length; k++) {
    covariance += (x[k] - cx) * (y[k] - cy);
    excess += (x[k] - cx) ** 2 - (y[k] - cy) ** 2;
  }
  const angle = Math.atan2(2 * covariance, excess) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (let k = 0; k < x.length; k++) [x[k], y[k]] = [x[k] * cos + y[k] * sin, y[k] * cos - x[k] * sin];
}

/** Edges come out about 1 long. */
export function stressLayout(neighbours: Neighbours, random: Random): { x: Float64Array; y: Float64Array } {
  const size = neighbours.length;
  const [x, y] = [0, 1].map(() => Float64Array.from(neighbours, () => random.uniform()));
  const order = neighbours.map((_, node) => node);
  const count = Math.min(size, Math.max(FEWEST_PIVOTS, Math.floor(PAIRS / size)));
  const graph = packed(neighbours);
  const found = new Int32Array(size);
  const newPivots = () => {
    random.shuffle(order, size);
    return order.slice(0, count).map((node) => {
      const distance = new Int32Array(size).fill(-1);
      explore(graph, node, distance, found);
      return { node, distance, reach: distance[found[size - 1]] };
    });
  };
  let pivots = newPivots();

  // A pivot stands in for many nodes, so it weighs as much as they would.
  const weight = size / count;
  const first = Math.max(1, ...pivots.map(({ reach }) => reach)) ** 2;
  const last = 0.02 / weight;
  const turns = pivots.map((_, k) => k);
  for (let pass = 0; pass < PASSES; pass++) {
    const step = first * (last / first) ** (pass / (PASSES - 1));
    // Pivots that stayed would gather the nodes of a random graph into clusters that are not there.
    if (pass > 0 && count < size) pivots = newPivots();
    random.shuffle(turns, count);
    for (const node of order) {
      for (const other of neighbours[node]) pull(x, y, node, other, 1, Math.min(1, step) / 2);
      // Were the same pivot always last, the nodes would form rings about it.
      const start = random.below(count);
      for (let k = 0; k < count; k++) {
        const pivot = pivots[turns[(start + k) % count]];
        const distance = pivot.distance[node];
        if (distance > 1)
          pull(x, y, node, pivot.node, distance, Math.min(1, (step * weight) / (distance * distance)) / 2);
      }
    }
  }
  level(x, y);
  return { x, y };
}
