import { expect, test } from "vitest";
import {
  addParts,
  component,
  DiscreteHazard,
  isIsomorphic,
  matches,
  model,
  rows,
  simulate,
} from "../../../src/index.ts";
import { board, life, spans } from "./manual/life.ts";
import { Mapped, rules, torus } from "./manual/lotka-volterra.ts";

const cross = board([".#.", "###", ".#."]);

test("in Life, a cross is crowded at its centre and gives birth at its corners", () => {
  const cells = spans.map(({ span }) => Array.from(matches(span, cross), (match) => component(match, "V")[0]).sort());
  expect(cells).toEqual([[], [4], [0, 2, 6, 8]]);
});

test("it dies out in three generations and the 13 events of AlgebraicABMs.jl's manual", () => {
  const run = simulate(life(DiscreteHazard(1)), { seed: 1, state: { instance: cross } }).run(4);
  expect(run.columns().Life).toEqual([5, 8, 4, 0, 0]);
  expect(run.stats().rules.map(({ fired }) => fired)).toEqual([4, 5, 4]);
});

test("a glider moves one cell in four generations", () => {
  const glider = [".#...", "..#..", "###..", ".....", "....."];
  const built = life(DiscreteHazard(1));
  const { instance } = simulate(built, { seed: 1, state: { instance: board(glider) } })
    .run(4)
    .snapshot();
  const cells = (X) => rows(X, "Life").map(({ on }) => on);
  expect(new Set(cells(instance))).toEqual(new Set(cells(board(glider)).map((on) => on + 6)));
});

const [EAST, NORTH, SOUTH] = [0, 1, 3];
const pasture = (parts) => addParts(torus(3), parts);
const animal = (fields) => ({ at: 4, facing: EAST, energy: 9, ...fields });
const waits = (n) => Array(n).fill({ at: 4 });
const shared = [
  ["left", [animal()], [animal({ facing: NORTH })]],
  ["right", [animal()], [animal({ facing: SOUTH })]],
  ["walk", [animal()], [animal({ at: 5, energy: 8 })]],
  ["starve", [animal({ energy: 0 }), animal()], [animal()]],
  ["breed", [animal()], [animal({ energy: 5 }), animal({ energy: 5 })]],
];

test.each([
  ...shared.map(([move, before, after]) => [
    `sheep_${move}`,
    { Sheep: before, Wolf: before },
    { Sheep: after, Wolf: before },
  ]),
  ...shared.map(([move, before, after]) => [
    `wolf_${move}`,
    { Sheep: before, Wolf: before },
    { Sheep: before, Wolf: after },
  ]),
  ["graze", { Sheep: [animal()] }, { Sheep: [animal({ energy: 13 })], Wait: waits(30) }],
  [
    "hunt",
    { Sheep: [animal(), animal({ at: 0 })], Wolf: [animal()] },
    { Sheep: [animal({ at: 0 })], Wolf: [animal({ energy: 29 })] },
  ],
  ["grow", { Wait: waits(2) }, { Wait: waits(1) }],
])("in Lotka–Volterra, %s does what the manual says", (name, before, after) => {
  const alone = model(Mapped)
    .rules(rules.filter((rule) => rule.name === name))
    .build();
  const run = simulate(alone, { seed: 1, events: true, state: { instance: pasture(before) } });
  run.step(1000);
  expect(isIsomorphic(run.snapshot().instance, pasture(after))).toBe(true);
});

test("all its rules run together, and a sheep does not graze where the grass has yet to grow", () => {
  const start = { instance: pasture({ Sheep: [animal(), animal()], Wolf: [animal({ at: 0 })], Wait: waits(1) }) };
  const run = simulate(model(Mapped).rules(rules).build(), { seed: 1, state: start });
  expect(run.matches("graze")).toEqual([]);
  const fired = Object.fromEntries(
    run
      .run(2)
      .stats()
      .rules.map(({ name, fired }) => [name, fired]),
  );
  expect(run.observe().Sheep).toBe(2 + fired.sheep_breed - fired.sheep_starve - fired.hunt);
  expect(run.observe().Wait).toBe(1 + 30 * fired.graze - fired.grow);
  expect(fired.graze).toBeGreaterThan(0);
});
