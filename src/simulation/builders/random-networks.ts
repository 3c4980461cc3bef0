// Simple undirected random graphs on the parts that exist, each in time proportional to its size.
import { NumberList } from "../../formats/tables/columns.ts";
import type { Graph } from "../../model/model.ts";
import type { BuilderWorld } from "../world.ts";
import { NumberMap } from "./number-map.ts";
import { arcsBySource, demand, edgeCreator } from "./parts.ts";

function wire(world: BuilderWorld, graph: Graph, nodes: Int32Array, ends: ArrayLike<number>): void {
  const connect = edgeCreator(world, graph, ends.length);
  for (const arc of arcsBySource(ends, nodes.length)) connect(nodes[ends[arc]], nodes[ends[arc ^ 1]]);
}

function fewerThan(world: BuilderWorld, { vertex }: Graph, n: number): string {
  return `below the number of ${world.model.schema.objects[vertex].name} parts, which is ${n}`;
}

/** G(n, p), by geometric jumps over the pairs that are left out (Batagelj and Brandes, 2005). */
export function erdosRenyi(world: BuilderWorld, graph: Graph, [degree]: number[]): void {
  const nodes = world.parts(graph.vertex);
  const n = nodes.length;
  if (degree === 0) return;
  const wanted = `a degree of 0 or more, at least 1 ${fewerThan(world, graph, n)}`;
  demand(degree > 0 && degree <= n - 1, "erdos_renyi", "degree", degree, wanted);
  world.reserve(graph.edge, Math.floor(n * degree));
  const hazard = -Math.log1p(-degree / (n - 1));
  const ends = new NumberList();
  for (let a = 1, b = -1; a < n; ) {
    b += 1 + Math.floor(world.random.exponential() / hazard);
    while (b >= a && a < n) b -= a++;
    if (a === n) break;
    ends.push(a);
    ends.push(b);
  }
  wire(world, graph, nodes, ends.view());
}

/** From a star of m + 1, each later node joins m distinct earlier ones, drawn in proportion to their degrees. */
export function barabasiAlbert(world: BuilderWorld, graph: Graph, [m]: number[]): void {
  const nodes = world.parts(graph.vertex);
  const n = nodes.length;
  const wanted = `a whole number of 1 or more, ${fewerThan(world, graph, n)}`;
  demand(Number.isInteger(m) && m >= 1 && m < n, "barabasi_albert", "m", m, wanted);
  world.reserve(graph.edge, 2 * m * (n - m));
  const ends = new Int32Array(2 * m * (n - m));
  for (let leaf = 1; leaf <= m; leaf++) ends[2 * leaf - 1] = leaf;
  const chosenBy = new Int32Array(n);
  for (let node = m + 1, filled = 2 * m; node < n; node++) {
    for (const before = filled; filled < before + 2 * m; ) {
      const target = ends[world.random.below(before)];
      if (chosenBy[target] === node) continue;
      chosenBy[target] = node;
      ends[filled++] = node;
      ends[filled++] = target;
    }
  }
  wire(world, graph, nodes, ends);
}

/** A ring lattice whose edges, nearest neighbours first, each move their far end with probability `rewire`. */
export function wattsStrogatz(world: BuilderWorld, graph: Graph, [degree, rewire]: number[]): void {
  const nodes = world.parts(graph.vertex);
  const n = nodes.length;
  const wanted = `an even number of 0 or more, ${fewerThan(world, graph, n)}`;
  demand(degree % 2 === 0 && degree >= 0 && degree < n, "watts_strogatz", "degree", degree, wanted);
  demand(rewire >= 0 && rewire <= 1, "watts_strogatz", "rewire", rewire, "a probability from 0 to 1");
  world.reserve(graph.edge, n * degree);
  const ends = new Int32Array(n * degree);
  const degrees = new Int32Array(n).fill(degree);
  // The pairs that differ from the ring: 1 if they are joined, and -1 if they are not.
  const changes = new NumberMap(ends.length);
  const pair = (a: number, b: number) => Math.min(a, b) * n + Math.max(a, b);
  const taken = (a: number, b: number) => {
    const change = changes.get(pair(a, b));
    return change === 0 ? Math.min(Math.abs(a - b), n - Math.abs(a - b)) <= degree / 2 : change > 0;
  };
  for (let step = 1, filled = 0; step <= degree / 2; step++) {
    for (let a = 0; a < n; a++) {
      const old = (a + step) % n;
      let b = old;
      if (world.random.uniform() < rewire && degrees[a] < n - 1) {
        while (taken(a, b)) b = world.random.below(n);
        changes.set(pair(a, old), -1);
        changes.set(pair(a, b), 1);
        degrees[old]--;
        degrees[b]++;
      }
      ends[filled++] = a;
      ends[filled++] = b;
    }
  }
  wire(world, graph, nodes, ends);
}
