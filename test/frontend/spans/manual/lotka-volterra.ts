// Wolves, sheep and grass by the route of AlgebraicABMs.jl's manual: the wolves' rules are the sheep's, migrated along
// the functor that swaps them, and all are then migrated to a schema with coordinates.
import * as P from "../../../../src/index.ts";
import { bothWays, SymmetricGraph } from "./graph.ts";

const Grid = P.extendSchema(
  SymmetricGraph,
  { Direction: { left: "Direction", right: "Direction" }, E: { dir: "Direction" } },
  {
    equations: {
      Direction: [
        ["left.left.left.left", ""],
        ["left.right", ""],
        ["right.left", ""],
      ],
      E: [["inv.dir", "dir.left.left"]],
    },
  },
);
const animal = { at: "V", facing: "Direction", energy: P.int } as const;
const Pasture = P.extendSchema(Grid, { Sheep: animal, Wolf: animal, Wait: { at: "V" } });
export const Mapped = P.extendSchema(Pasture, { V: { x: P.int, y: P.int }, Direction: { name: P.string } });
const swap = P.functor(Pasture, Pasture, { Sheep: "Wolf", Wolf: "Sheep" });
const mapped = P.sigma(P.functor(Pasture, Mapped));

export function torus(n: number) {
  const V = Array.from({ length: n * n }, (_, v) => ({ x: v % n, y: Math.floor(v / n) }));
  const Direction = [..."ENWS"].map((name, d) => ({ name, left: (d + 1) % 4, right: (d + 3) % 4 }));
  const pairs = V.flatMap(({ x, y }, v) => [[v, y * n + ((x + 1) % n)] as const, [v, (v + n) % V.length] as const]);
  return P.instance(Mapped, { V, Direction, E: bothWays(pairs).map((e, k) => ({ ...e, dir: [0, 2, 1, 3][k % 4] })) });
}

const [energy, next] = [P.variable("energy"), P.variable("next")];
const place = P.pattern(Pasture, { V: ["v"], Direction: ["d"] });
const sheep = P.pattern(place, { Sheep: { s: { at: "v", facing: "d", energy } } });
const after = { s: { energy: next } };

function turn(side: "left" | "right") {
  const L = P.pattern(sheep, { Direction: { d: side === "left" ? { left: "d2" } : { right: "d2" }, d2: {} } });
  return P.span(L, P.pattern(L, { Sheep: { s: { facing: "d2" } } }));
}
const road = P.pattern(sheep, { V: ["ahead"], E: { e: { src: "v", tgt: "ahead", dir: "d" } } });
const walk = P.span(road, P.pattern(road, { Sheep: { s: { at: "ahead", energy: next } } }));
const starve = P.span(P.pattern(sheep, { Sheep: { s: { energy: 0 } } }), place);
const breed = P.span(sheep, P.pattern(sheep, { Sheep: { ...after, lamb: { at: "v", facing: "d", energy: next } } }));
const waits = (n: number) => Object.fromEntries(Array.from({ length: n }, (_, k) => [`t${k}`, { at: "v" } as const]));
const bare = P.pattern(sheep, { Wait: waits(1) });
const graze = P.span(sheep, P.pattern(sheep, { Sheep: after, Wait: waits(30) }), { forbid: [bare] });
const wolf = P.migrate(swap, sheep);
const hunt = P.span(P.pattern(wolf, { Sheep: { prey: { at: "v" } } }), P.pattern(wolf, { Wolf: after }));
const grow = P.span(P.pattern(Pasture, { Wait: ["t"] }), P.pattern(Pasture, {}));

type Move = readonly [span: P.Rule<P.Open<P.SpecOf<typeof Pasture>>>, mean: number, change?: Change];
type Change = (energy: P.Expr<number>) => P.Expr<number>;
const moves = (pace: number, gestation: number): Record<string, Move> => ({
  left: [turn("left"), 1],
  right: [turn("right"), 1],
  walk: [walk, pace, (e) => e.minus(1)],
  starve: [starve, 0.001],
  breed: [breed, gestation, (e) => e.div(2).ceil()],
});
const timed = (name: string, ...[span, mean, change]: Move) =>
  P.abmRule(name, P.migrateRule(mapped, span), P.ContinuousHazard(1 / mean), {
    values: change && ((at) => ({ next: change(at.variable("energy")) })),
  });

export const rules = [
  ...Object.entries(moves(0.5, 0.5)).map(([name, move]) => timed(`sheep_${name}`, ...move)),
  ...Object.entries(moves(0.25, 20)).map(([name, [span, ...rest]]) =>
    timed(`wolf_${name}`, P.migrateRule(swap, span), ...rest),
  ),
  timed("graze", graze, 1, (e) => e.plus(4)),
  timed("hunt", hunt, 1, (e) => e.plus(20)),
  timed("grow", grow, 1),
];
