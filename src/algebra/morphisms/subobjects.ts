// A subobject is a set of parts that is closed under links, given by its inclusion.
import { cell, linkColumn, type Part, parts, rowNumbers, tabulate } from "../csets/cset.ts";
import { links } from "../csets/schema.ts";
import type { Term } from "../csets/terms.ts";
import type { CSet, Rows, Spec } from "../csets/types.ts";
import { arrow, groupRows, type Homomorphism } from "./homomorphism.ts";
import { distinctRows, type RowSets } from "./search.ts";

function positions(rows: RowSets): Map<number, number>[] {
  return rows.map((listed) => new Map(listed.map((row, position) => [row, position])));
}

/** The parts that pass the test, which must be closed under links. */
export function subobject<S extends Spec>(
  X: CSet<S>,
  holds: (object: number, row: number) => boolean,
): Homomorphism<S> {
  const kept = rowNumbers(X).map((rows, object) => rows.filter((row) => holds(object, row)));
  const position = positions(kept);
  const dom = tabulate(X.schema, kept, (row, object, field, type) => {
    const term = cell(X, object, field, row);
    return type.kind === "part" ? (position[type.object].get(term as number) as number) : term;
  });
  return arrow(dom, X, kept);
}

/** For each object and row, whether links lead from it to one of `targets`, in any number of steps or none. */
export function reaching(X: CSet, targets: readonly Part[]): boolean[][] {
  const inward = links(X.schema).map((link) => ({
    ...link,
    sources: groupRows(linkColumn(X, link.object, link.field), X.tables[link.target].size),
  }));
  const marked = X.tables.map(({ size }) => new Array<boolean>(size).fill(false));
  const pending = [...targets];
  for (const { object, row } of pending) {
    if (marked[object][row]) continue;
    marked[object][row] = true;
    for (const link of inward.filter(({ target }) => target === object)) {
      for (const source of link.sources[row]) pending.push({ object: link.object, row: source });
    }
  }
  return marked;
}

/** The largest subobject that has none of these parts. */
export function without<S extends Spec>(X: CSet<S>, gone: readonly Part[]): Homomorphism<S> {
  const doomed = reaching(X, gone);
  return subobject(X, (object, row) => !doomed[object][row]);
}

/** X without these parts and all that point at them, transitively. The other rows keep their order. */
export function removeParts<S extends Spec, V extends Term>(X: CSet<S, V>, rows: Rows<NoInfer<S>>): CSet<S, V> {
  const gone = distinctRows(X, rows).flatMap((listed, object) => listed.map((row) => ({ object, row })));
  return without<S>(X, gone).dom as CSet<S, V>;
}

/** The parts of f's codomain that f does not reach. */
export function outsideImage(f: Homomorphism): Part[] {
  const reached = f.components.map((rows) => new Set(rows));
  return parts(f.codom).filter(({ object, row }) => !reached[object].has(row));
}

export function imageOf(f: Homomorphism, { object, row }: Part): Part {
  return { object, row: f.components[object][row] };
}

/** The pullback of a subobject B' ↪ B along f: A → B, as its inclusion A' ↪ A and the restriction A' → B'. */
export function preimage<S extends Spec>(f: Homomorphism<S>, sub: Homomorphism<S>): [Homomorphism<S>, Homomorphism<S>] {
  const position = positions(sub.components);
  const inside = subobject(f.dom, (object, row) => position[object].has(f.components[object][row]));
  const components = inside.components.map((rows, object) =>
    rows.map((row) => position[object].get(f.components[object][row]) as number),
  );
  return [inside, arrow(inside.dom, sub.dom, components)];
}
