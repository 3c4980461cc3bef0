// The schema that AlgebraicABMs.jl's models take from Catlab.
import { schema } from "../../../../src/index.ts";

export const SymmetricGraph = schema(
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

/** Each pair as two edges. Those of pair k are rows 2k and 2k + 1. */
export const bothWays = (pairs: readonly (readonly [number, number])[]) =>
  pairs.flatMap(([a, b], k) => [
    { src: a, tgt: b, inv: 2 * k + 1 },
    { src: b, tgt: a, inv: 2 * k },
  ]);
