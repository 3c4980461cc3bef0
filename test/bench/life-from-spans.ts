// Conway's Life from spans. It has the params, columns and trajectory of life.rules.
import {
  abmRule,
  type Condition,
  DiscreteHazard,
  extend,
  forbid,
  type Homomorphism,
  identity,
  int,
  model,
  partial,
  random,
  rule,
  schema,
  type TypedSchema,
  unique,
} from "../../src/index.ts";

const Grid = schema({
  Cell: { x: int, y: int },
  Edge: { src: "Cell", tgt: "Cell" },
  Life: { cell: unique("Cell") },
});

type GridSpec = typeof Grid extends TypedSchema<infer S> ? S : never;

const tickRule = (name: string, I_L: Homomorphism<GridSpec>, I_R: Homomorphism<GridSpec>, ac: Condition<GridSpec>[]) =>
  abmRule(name, rule(I_L, I_R, { ac }), DiscreteHazard(1));

const cell = partial(Grid, { Cell: 1 });
const alive = extend(cell, { Life: [{ cell: 0 }] });
const same = identity(cell);
type Shape = typeof cell;

/** The inclusion of L in a pattern that gives its cell n live neighbours. */
export function neighbours(L: Shape, n: number) {
  const others = Array.from({ length: n }, (_, k) => k + 1);
  return extend(L, { Cell: n, Edge: others.map((tgt) => ({ src: 0, tgt })), Life: others.map((cell) => ({ cell })) });
}

/** `having` gives the conditions under which the cell of L has a number of live neighbours within bounds. */
export const life = (having: (L: Shape, bounds: { min?: number; max?: number }) => Condition<GridSpec>[]) =>
  model(Grid)
    .params({ n: 256, density: 0.35 })
    .rules([
      tickRule("underpopulation", alive, same, having(alive.codom, { max: 1 })),
      tickRule("overpopulation", alive, same, having(alive.codom, { min: 4 })),
      tickRule("birth", same, alive, [forbid(alive), ...having(cell, { min: 3, max: 3 })]),
    ])
    .init((b, { n, density }) => {
      b.grid("Cell", "Edge", { width: n, height: n, neighbours: 8, wrap: true });
      b.forEach(
        b.all("Cell").where(() => random().lt(density)),
        (cell) => b.create("Life", { cell }),
      );
    })
    .observe("alive", (q) => q.count("Life"))
    .schedule({ until: 200, sample: 10 })
    .build();
