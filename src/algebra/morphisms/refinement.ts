// An instance as a coloured graph, and colour refinement on it (Hopcroft's method, in about m log n steps).
import { cell, parts, range, variables } from "../csets/cset.ts";
import { isVariable, showTerm } from "../csets/terms.ts";
import type { CSet } from "../csets/types.ts";

/** For each vertex, its fields in both directions. */
export type Adjacency = readonly (readonly { readonly label: number; readonly to: number }[])[];

/** A graph whose colouring is equitable: vertices of one colour see the same colours around them. */
export interface RefinedGraph {
  readonly edges: Adjacency;
  /** For each vertex. The numbers do not depend on the order of the vertices. */
  readonly colours: readonly number[];
  /** The vertices of each colour, in order. */
  readonly cells: readonly (readonly number[])[];
  /** The quotient by the colours, as text. Isomorphic graphs have the same. */
  readonly quotient: string;
}

/** The items of each key, in the order of the keys. */
function sortedGroups<K extends string | number>(items: Iterable<number>, keyOf: (item: number) => K): number[][] {
  const groups = new Map<K, number[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

/** The coarsest equitable colouring that splits `start`. */
export function refine(edges: Adjacency, start: readonly (string | number)[]): RefinedGraph {
  const colours = new Array<number>(edges.length);
  const members: Set<number>[] = [];
  const paint = (group: readonly number[]): number => {
    for (const vertex of group) {
      members[colours[vertex]]?.delete(vertex);
      colours[vertex] = members.length;
    }
    return members.push(new Set(group)) - 1;
  };
  const splitters = new Set(sortedGroups(edges.keys(), (vertex) => start[vertex]).map(paint));

  for (const splitter of splitters) {
    if (members.length === edges.length) break;
    splitters.delete(splitter);
    const seen = new Map<number, number[]>();
    for (const vertex of members[splitter]) {
      for (const { label, to } of edges[vertex]) if (!seen.get(to)?.push(label)) seen.set(to, [label]);
    }
    for (const touched of sortedGroups(seen.keys(), (vertex) => colours[vertex])) {
      const colour = colours[touched[0]];
      const groups = sortedGroups(touched, (vertex) => String(seen.get(vertex)?.sort()));
      if (touched.length === members[colour].size) groups.pop();
      const pieces = [colour, ...groups.map(paint)];
      // What the largest piece would split, the others and the old cell have split already.
      const largest = pieces.reduce((a, b) => (members[b].size > members[a].size ? b : a));
      const spared = splitters.has(colour) ? colour : largest;
      for (const piece of pieces) if (piece !== spared) splitters.add(piece);
    }
  }

  const cells = members.map((vertices) => [...vertices].sort((a, b) => a - b));
  const around = (vertex: number) => edges[vertex].map(({ label, to }) => `${label}:${colours[to]}`).sort();
  const quotient = cells.map((cell) => `${cell.length} ${start[cell[0]]} ${around(cell[0])}`).join("\n");
  return { edges, colours, cells, quotient };
}

/** The vertex of each object's row 0. The parts come first, object by object, and then the variables. */
export function firstVertices(X: CSet): number[] {
  const firsts = [0];
  for (const [object, { size }] of X.tables.entries()) firsts.push(firsts[object] + size);
  return firsts;
}

export function graphOf(X: CSet): RefinedGraph {
  const firsts = firstVertices(X);
  const size = firsts[X.tables.length];
  const named = new Map(variables(X).map((name, index) => [name, size + index]));
  const edges = range(size + named.size).map((): { label: number; to: number }[] => []);
  const stated = parts(X).map(({ object, row }, from) => {
    const values = X.schema.objects[object].fields.map(({ type }, field) => {
      const term = cell(X, object, field, row);
      const held = isVariable(term) ? named.get(term.variable) : undefined;
      const to = type.kind === "part" ? firsts[type.object] + (term as number) : held;
      if (to === undefined) return showTerm(term);
      edges[from].push({ label: field, to });
      edges[to].push({ label: ~field, to: from });
      return "";
    });
    return `${object}(${values})`;
  });
  return refine(edges, [...stated, ...range(named.size).map(() => "variable")]);
}

/** The graph with one vertex given a colour of its own. */
export function individualised({ edges, colours }: RefinedGraph, vertex: number): RefinedGraph {
  return refine(edges, colours.with(vertex, -1));
}

/** A subgraph, and the vertex of the whole that each of its own is. */
export interface GraphPiece {
  readonly graph: RefinedGraph;
  readonly vertices: readonly number[];
}

/** The connected components of the vertices that share their colour with another. */
export function looseComponents({ edges, colours, cells }: RefinedGraph): number[][] {
  const unseen = new Set(cells.filter((cell) => cell.length > 1).flat());
  const components: number[][] = [];
  for (const first of colours.keys()) {
    if (!unseen.delete(first)) continue;
    const component = [first];
    for (const vertex of component) for (const { to } of edges[vertex]) if (unseen.delete(to)) component.push(to);
    components.push(component);
  }
  return components;
}

export function induced({ edges, colours }: RefinedGraph, vertices: readonly number[]): GraphPiece {
  const position = new Map(vertices.map((vertex, index) => [vertex, index]));
  const inside = vertices.map((vertex) =>
    edges[vertex].filter(({ to }) => position.has(to)).map(({ label, to }) => ({ label, to: position.get(to) ?? 0 })),
  );
  const start = vertices.map((vertex) => colours[vertex]);
  return { graph: refine(inside, start), vertices };
}
