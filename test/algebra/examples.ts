import fc from "fast-check";
import { cell, rowNumbers, tabulate, typeKey } from "../../src/algebra/csets/cset.ts";
import { instance, schema, variable } from "../../src/algebra/index.ts";
import { arbitrarySchema } from "../../src/testing/arbitraries/index.ts";

export const Graph = schema({ V: {}, E: { src: "V", tgt: "V" } });

export const Symmetric = schema(
  { V: {}, E: { src: "V", tgt: "V", inv: "E" } },
  {
    equations: {
      E: [
        ["inv.inv", ""],
        ["inv.src", "tgt"],
        ["inv.tgt", "src"],
      ],
    },
  },
);

export const graph = (V, ...edges) => instance(Graph, { V, E: edges.map(([src, tgt]) => ({ src, tgt })) });
export const cycle = (n) => graph(n, ...Array.from({ length: n }, (_, v) => [v, (v + 1) % n]));
export const sizes = (X) => X.tables.map(({ size }) => size);

/** X with each distinct positive number, and `true`, turned into a variable. */
export function abstracted(X) {
  return tabulate(X.schema, rowNumbers(X), (row, object, field, type) => {
    const value = cell(X, object, field, row);
    return type.kind !== "part" && value > 0 ? variable(`${typeKey(type)} ${value}`) : value;
  });
}

/** Checks a law on graphs, symmetric graphs and random schemas. */
export function law(draw, holds, { numRuns = 150, ...constraints } = {}) {
  const schemas = fc.oneof(
    fc.constantFrom(Graph, Symmetric),
    arbitrarySchema(constraints),
    arbitrarySchema(constraints),
  );
  const cases = schemas.chain((S) => fc.tuple(...draw(S)));
  fc.assert(
    fc.property(cases, (drawn) => void holds(...drawn)),
    { seed: 3, numRuns },
  );
}
