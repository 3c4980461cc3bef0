// Conway's Life from spans whose conditions spell out n different neighbours.
// It has the params, columns and trajectory of life.rules.
import {
  abmRule,
  type Condition,
  DiscreteHazard,
  exists,
  extend,
  forbid,
  type Homomorphism,
  identity,
  int,
  model,
  partial,
  random,
  rule,
  type Spec,
  schema,
  unique,
} from "../../src/index.ts";

const Grid = schema({
  Cell: { x: int, y: int },
  Edge: { src: "Cell", tgt: "Cell" },
  Life: { cell: unique("Cell") },
});

const tickRule = <S extends Spec>(name: string, I_L: Homomorphism<S>, I_R: Homomorphism<S>, ac: Condition<S>[]) =>
  abmRule(name, rule(I_L, I_R, { ac }), DiscreteHazard(1));

const cell = partial(Grid, { Cell: 1 });
const alive = extend(cell, { Life: [{ cell: 0 }] });
const same = identity(cell);
const neighbours = (L: typeof cell, n: number) => {
  const others = Array.from({ length: n }, (_, k) => k + 1);
  return extend(L, { Cell: n, Edge: others.map((tgt) => ({ src: 0, tgt })), Life: others.map((cell) => ({ cell })) });
};

export default model(Grid)
  .params({ n: 256, density: 0.35 })
  .rules([
    tickRule("underpopulation", alive, same, [forbid(neighbours(alive.codom, 2))]),
    tickRule("overpopulation", alive, same, [exists(neighbours(alive.codom, 4))]),
    tickRule("birth", same, alive, [forbid(alive), exists(neighbours(cell, 3)), forbid(neighbours(cell, 4))]),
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
