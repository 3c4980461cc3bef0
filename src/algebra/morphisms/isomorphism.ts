// Isomorphism by individualisation and refinement. Parts that refinement pins down are set aside, the rest fall into
// components that are matched one by one, and only within a component is an image guessed.
import { range, sameSchema } from "../csets/cset.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { arrow, type Homomorphism, requireSameSchema } from "./homomorphism.ts";
import { Partition } from "./partition.ts";
import {
  firstVertices,
  type GraphPiece,
  graphOf,
  individualised,
  induced,
  looseComponents,
  type RefinedGraph,
} from "./refinement.ts";

/** The components left to match, or nothing if the graph is one and a guess is needed. */
function piecesOf(graph: RefinedGraph): GraphPiece[] | undefined {
  const components = looseComponents(graph);
  return components[0]?.length === graph.edges.length ? undefined : components.map((each) => induced(graph, each));
}

const smallestCell = ({ cells }: RefinedGraph) => cells.reduce((a, b) => (b.length < a.length ? b : a));

/** The image of each vertex under a bijection G → H that keeps colours and edges. */
function bijection(G: RefinedGraph, H: RefinedGraph): number[] | undefined {
  if (G.quotient !== H.quotient) return undefined;
  const [ours, theirs] = [piecesOf(G), piecesOf(H)];
  if (!ours && !theirs) return guessed(G, H);
  if (!ours || ours.length !== theirs?.length) return undefined;

  const images = G.colours.map((colour) => H.cells[colour][0]);
  const free = new Map(theirs.map(({ graph }): [string, GraphPiece[]] => [graph.quotient, []]));
  for (const piece of theirs.toReversed()) free.get(piece.graph.quotient)?.push(piece);
  // Being isomorphic is an equivalence, so the first partner that fits is as good as any.
  const place = ({ graph, vertices }: GraphPiece): boolean => {
    const partners = free.get(graph.quotient) ?? [];
    for (let k = partners.length - 1; k >= 0; k--) {
      const found = bijection(graph, partners[k].graph);
      if (!found) continue;
      const [partner] = partners.splice(k, 1);
      for (const [index, image] of found.entries()) images[vertices[index]] = partner.vertices[image];
      return true;
    }
    return false;
  };
  return ours.every(place) ? images : undefined;
}

/** Tries each image for one vertex. Two that fail alike show a symmetry of H, which rules out others unseen. */
function guessed(G: RefinedGraph, H: RefinedGraph): number[] | undefined {
  const [vertex] = smallestCell(G);
  const ours = individualised(G, vertex);
  const orbits = new Partition();
  let failed: RefinedGraph | undefined;
  for (const image of H.cells[G.colours[vertex]]) {
    if (orbits.find(image) !== image) continue;
    const theirs = individualised(H, image);
    const found = bijection(ours, theirs);
    if (found) return found;
    if (failed) joinOrbits(orbits, bijection(failed, theirs));
    failed ??= theirs;
  }
  return undefined;
}

function joinOrbits(orbits: Partition, automorphism: readonly number[] = []): void {
  for (const [vertex, image] of automorphism.entries()) orbits.join(vertex, image);
}

/** The indices of the graphs in each isomorphism class. */
function classes(graphs: Iterable<RefinedGraph>): number[][] {
  const all: number[][] = [];
  const byQuotient = new Map<string, { first: RefinedGraph; indices: number[] }[]>();
  let index = 0;
  for (const graph of graphs) {
    const alike = byQuotient.get(graph.quotient) ?? [];
    byQuotient.set(graph.quotient, alike);
    let found = alike.find(({ first }) => bijection(first, graph));
    if (!found) {
      found = { first: graph, indices: [] };
      alike.push(found);
      all.push(found.indices);
    }
    found.indices.push(index++);
  }
  return all;
}

function symmetries(graph: RefinedGraph): bigint {
  const pieces = piecesOf(graph)?.map(({ graph }) => graph);
  if (pieces) {
    // k pieces that are alike can be put in any of k! orders.
    const factors = classes(pieces).flatMap((alike) => {
      const each = symmetries(pieces[alike[0]]);
      return alike.map((_, k) => BigInt(k + 1) * each);
    });
    return factors.reduce((a, b) => a * b, 1n);
  }
  // The size of a vertex's orbit, times that of its stabiliser.
  const cell = smallestCell(graph);
  const fixed = individualised(graph, cell[0]);
  const orbits = new Partition();
  for (const image of cell.slice(1)) {
    if (orbits.find(image) === image) joinOrbits(orbits, bijection(fixed, individualised(graph, image)));
  }
  return BigInt(cell.filter((vertex) => orbits.find(vertex) === cell[0]).length) * symmetries(fixed);
}

/** An isomorphism X → Y, if there is one. It may rename variables. */
export function isomorphism<S extends Spec>(X: CSet<S>, Y: CSet<S>): Homomorphism<S> | undefined {
  const images = sameSchema(X.schema, Y.schema) && bijection(graphOf(X), graphOf(Y));
  if (!images) return undefined;
  const firsts = firstVertices(X);
  const components = X.tables.map(({ size }, object) =>
    range(size).map((row) => images[firsts[object] + row] - firsts[object]),
  );
  return arrow(X, Y, components);
}

export function isIsomorphic<S extends Spec>(X: CSet<S>, Y: CSet<S>): boolean {
  return isomorphism(X, Y) !== undefined;
}

/** The indices of the instances in each isomorphism class, in the order of their first members. */
export function isomorphismClasses(instances: readonly CSet[]): number[][] {
  function* graphs() {
    for (const X of instances) {
      requireSameSchema(X, instances[0]);
      yield graphOf(X);
    }
  }
  return classes(graphs());
}

/** A text that isomorphic instances share. Others share it only if colour refinement cannot tell them apart. */
export function fingerprint(X: CSet): string {
  return graphOf(X).quotient;
}

/** The order of X's symmetry group. */
export function automorphismCount(X: CSet): bigint {
  return symmetries(graphOf(X));
}
