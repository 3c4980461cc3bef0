// Isomorphism by colour refinement. Parts that refinement pins down are set aside, the rest fall into components
// that are matched one by one, and only within a component is an image guessed.
import { cell, parts, range, sameSchema, variables } from "../csets/cset.ts";
import { isVariable, showTerm } from "../csets/terms.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { arrow, type Homomorphism } from "./homomorphism.ts";

/** The parts and variables of two instances, each with its fields in both directions. */
type LabelledGraph = readonly (readonly { readonly label: number; readonly to: number }[])[];
/** The vertices that are still in play. */
type Colours = ReadonlyMap<number, string>;
type VertexPairs = (readonly [number, number])[];

function encode(X: CSet, Y: CSet) {
  const graph: { label: number; to: number }[][] = [];
  const colours = new Map<number, string>();
  const vertex = () => graph.push([]) - 1;
  const [left, right] = [X, Y].map((Z) => {
    const start = graph.length;
    const rows = Z.tables.map(({ size }) => range(size).map(vertex));
    const named = new Map(variables(Z).map((name) => [name, vertex()]));
    for (const at of named.values()) colours.set(at, "variable");
    for (const { object, row } of parts(Z)) {
      const from = rows[object][row];
      const values = Z.schema.objects[object].fields.map(({ type }, field) => {
        const term = cell(Z, object, field, row);
        const held = isVariable(term) ? named.get(term.variable) : undefined;
        const to = type.kind === "part" ? rows[type.object][term as number] : held;
        if (to === undefined) return showTerm(term);
        graph[from].push({ label: field, to });
        graph[to].push({ label: ~field, to: from });
        return "";
      });
      colours.set(from, JSON.stringify([object, values]));
    }
    return { rows, vertices: range(graph.length).slice(start) };
  });
  return { graph, colours, left, right };
}

/** Splits colours until vertices of one colour see the same colours around them. */
function refine(graph: LabelledGraph, vertices: readonly number[], start: Colours): Colours {
  let colours: Colours = new Map(vertices.map((vertex) => [vertex, start.get(vertex) as string]));
  for (let count = 0; ; ) {
    const names = new Map<string, string>();
    const recolour = (vertex: number): [number, string] => {
      const around = graph[vertex].flatMap(({ label, to }) => (colours.has(to) ? [`${label}:${colours.get(to)}`] : []));
      const signature = JSON.stringify([colours.get(vertex), around.sort()]);
      if (!names.has(signature)) names.set(signature, String(names.size));
      return [vertex, names.get(signature) as string];
    };
    colours = new Map(vertices.map(recolour));
    if (names.size === count) return colours;
    count = names.size;
  }
}

function byColour(vertices: readonly number[], colours: Colours): Map<string | undefined, number[]> {
  const cells = new Map<string | undefined, number[]>(vertices.map((vertex) => [colours.get(vertex), []]));
  for (const vertex of vertices) cells.get(colours.get(vertex))?.push(vertex);
  return cells;
}

function connected(graph: LabelledGraph, vertices: readonly number[]): number[][] {
  const unseen = new Set(vertices);
  const components: number[][] = [];
  for (const first of unseen) {
    unseen.delete(first);
    const component = [first];
    for (const vertex of component) for (const { to } of graph[vertex]) if (unseen.delete(to)) component.push(to);
    components.push(component);
  }
  return components;
}

function pinned(colours: Colours, a: number, b: number): Colours {
  return new Map(colours).set(a, `pinned ${a}`).set(b, `pinned ${a}`);
}

/** A bijection A → B that keeps colours and edges. */
function pair(
  graph: LabelledGraph,
  A: readonly number[],
  B: readonly number[],
  start: Colours,
): VertexPairs | undefined {
  if (A.length !== B.length) return undefined;
  const colours = refine(graph, [...A, ...B], start);
  const theirs = byColour(B, colours);
  const cells = [...byColour(A, colours)].map(([colour, ours]) => [ours, theirs.get(colour) ?? []]);
  if (cells.some(([a, b]) => a.length !== b.length)) return undefined;

  const pairs: VertexPairs = cells.filter(([a]) => a.length === 1).map(([[a], [b]]) => [a, b]);
  const loose = cells.filter(([a]) => a.length > 1).sort(([a], [b]) => a.length - b.length);
  const [pieces, partners] = [0, 1].map((side) =>
    connected(
      graph,
      loose.flatMap((sides) => sides[side]),
    ),
  );
  if (pairs.length === 0 && pieces.length === 1) {
    const [[a], candidates] = loose[0];
    return firstOf(candidates, (b) => pair(graph, A, B, pinned(colours, a, b)));
  }
  // Being isomorphic is an equivalence, so the first partner that fits is as good as any.
  const free = new Set(partners);
  for (const piece of pieces) {
    const found = firstOf(free, (partner) => {
      const fit = pair(graph, piece, partner, colours);
      if (fit) free.delete(partner);
      return fit;
    });
    if (!found) return undefined;
    for (const each of found) pairs.push(each);
  }
  return pairs;
}

function firstOf<T>(options: Iterable<T>, attempt: (option: T) => VertexPairs | undefined): VertexPairs | undefined {
  for (const option of options) {
    const found = attempt(option);
    if (found) return found;
  }
  return undefined;
}

/** An isomorphism X → Y, if there is one. It may rename variables. */
export function isomorphism<S extends Spec>(X: CSet<S>, Y: CSet<S>): Homomorphism<S> | undefined {
  if (!sameSchema(X.schema, Y.schema)) return undefined;
  const { graph, colours, left, right } = encode(X, Y);
  const pairs = pair(graph, left.vertices, right.vertices, colours);
  if (!pairs) return undefined;
  const image = new Map(pairs);
  const components = left.rows.map((rows, object) =>
    rows.map((at) => (image.get(at) as number) - right.rows[object][0]),
  );
  return arrow(X, Y, components);
}

export function isIsomorphic<S extends Spec>(X: CSet<S>, Y: CSet<S>): boolean {
  return isomorphism(X, Y) !== undefined;
}

/** The order of X's symmetry group, as the product of the orbits along a chain of stabilisers. */
export function automorphismCount(X: CSet): bigint {
  const { graph, colours: start, left, right } = encode(X, X);
  const [A, B] = [left.vertices, right.vertices];
  let colours: Colours = start;
  let order = 1n;
  for (const [index, a] of A.entries()) {
    const stable = refine(graph, [...A, ...B], colours);
    const alike = B.filter((b) => b !== B[index] && stable.get(b) === stable.get(a));
    order *= BigInt(1 + alike.filter((b) => pair(graph, A, B, pinned(stable, a, b))).length);
    colours = pinned(stable, a, B[index]);
  }
  return order;
}
