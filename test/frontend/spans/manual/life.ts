// Life by the route of AlgebraicABMs.jl's manual: tokens on a symmetric graph, a condition for "at least n living
// neighbours", and rules that are migrated to a schema with coordinates.
import * as P from "../../../../src/index.ts";
import { bothWays, SymmetricGraph } from "./graph.ts";

const Tokens = P.extendSchema(SymmetricGraph, { Life: { on: "V" } });
const Board = P.extendSchema(Tokens, { V: { x: P.int, y: P.int } });
const placed = P.sigma(P.functor(Tokens, Board));

export function board(lines: readonly string[]) {
  const V = lines.flatMap((line, y) => [...line].map((_, x) => ({ x, y })));
  const touch = (a: number, b: number) => Math.hypot(V[a].x - V[b].x, V[a].y - V[b].y) < 2;
  const pairs = V.flatMap((_, b) => V.flatMap((_, a) => (a < b && touch(a, b) ? [[a, b] as const] : [])));
  const Life = V.flatMap(({ x, y }, on) => (lines[y][x] === "#" ? [{ on }] : []));
  return P.instance(Board, { V, E: bothWays(pairs), Life });
}

const cell = P.pattern(Tokens, { V: ["c"] });
const alive = P.pattern(cell, { Life: { token: { on: "c" } } });
function living(n: number, centre: P.NamedPattern<P.SpecOf<typeof Tokens>>): typeof centre {
  if (n === 0) return centre;
  const [v, e, back] = [`v${n}`, `e${n}`, `back${n}`];
  const E = { [e]: { src: v, tgt: "c", inv: back }, [back]: { src: "c", tgt: v, inv: e } };
  return P.pattern(living(n - 1, centre), { V: [v], E, Life: { [`token${n}`]: { on: v } } });
}

export const spans = Object.entries({
  lonely: P.span(alive, cell, { forbid: [living(2, alive)] }),
  crowded: P.span(alive, cell, { require: [living(4, alive)] }),
  born: P.span(cell, alive, { require: [living(3, cell)], forbid: [living(4, cell), alive] }),
}).map(([name, span]) => ({ name, span: P.migrateRule(placed, span) }));

export const life = (timer: P.Timer) =>
  P.model(Board)
    .rules(spans.map(({ name, span }) => P.abmRule(name, span, timer, { ties: "together" })))
    .build();
