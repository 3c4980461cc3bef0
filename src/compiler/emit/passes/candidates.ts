// The candidates of one term of a rate: their total weight, how one is drawn, and how all are walked.

import { freeVariables } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { SumTree } from "../../../runtime/structures/sum-tree.ts";
import type { Basics, Term } from "../../plan/clocks/plan.ts";
import type { Node } from "../../plan/matching/product.ts";
import { neededRoots } from "../clocks/firing.ts";
import type { Context } from "../context.ts";
import { attempt, Expressions } from "../expressions.ts";
import type { Clock } from "../inspection.ts";
import type { Code } from "../js/code.ts";
import { bindRoots, emitMatches } from "../matching/matches.ts";
import { drawCandidate, eachCandidate, totalWeight } from "../matching/product.ts";

export interface Candidates {
  readonly scale: Expr;
  readonly total: string;
  /** Whether the total holds weights, and so may be NaN. */
  readonly weighted: boolean;
  /** Statements that name the roots of one. */
  readonly draw: Code;
  readonly residual: readonly Expr[];
  each(body: (weight: string) => Code): Code;
}

const isWeighted = ({ view, children }: Node): boolean => !!view.weight || children.some(isWeighted);

/** `stale` runs whenever a listed match's weight changes. */
export function candidatesOf(context: Context, plan: Basics, term: Term, stale: Code): Candidates {
  const { g, writes } = context;
  const { scale } = term;
  const scope = new Expressions(g, "maintained");
  if ("product" in term) {
    const { product } = term;
    const needed = new Set([...neededRoots(plan), ...product.residual.flatMap((c) => [...freeVariables(c)])]);
    return {
      scale,
      total: totalWeight(g, product),
      weighted: product.trees.some(isWeighted),
      draw: drawCandidate(scope, product, needed),
      residual: product.residual,
      each: (body) => eachCandidate(scope, product, body),
    };
  }
  const { set, weight } = term;
  const tree = g.unit.structure("tree", () => new SumTree(), set.table);
  const member = `${g.unit.column("member", set.table, Uint8Array)}[slot]`;
  const weigh = () => [
    "let weight = 0;",
    attempt(g, "weight", () => scope.value(weight)),
    `${tree}.set(slot, weight >= 0 && weight < Infinity ? weight : NaN);`,
    stale,
  ];
  const leave = [`${member} = 0;`, `${tree}.set(slot, 0);`, stale];
  emitMatches(writes, set, { has: `${member} !== 0`, enter: () => [`${member} = 1;`, weigh()], update: weigh, leave });
  return {
    scale,
    total: `${tree}.nodes[1]`,
    weighted: true,
    draw: [`const slot = ${tree}.draw(R);`, bindRoots(g, set)],
    residual: [],
    each: (body) => g.eachPart(set.table, "slot", [bindRoots(g, set), body(`${tree}.get(slot)`)]),
  };
}

/** Adds up each match's shares of the terms. Where a share is bad, the rule draws by the `whole` rate. */
export function addShares(
  shares: readonly { match: number[]; share: number; whole: number }[],
  visit: (clock: Clock) => void,
): void {
  const sums = new Map<string, { match: number[]; sum: number; whole: number }>();
  for (const { match, share, whole } of shares) {
    const before = sums.get(`${match}`)?.sum ?? 0;
    sums.set(`${match}`, { match, whole, sum: share >= 0 ? before + share : Number.NaN });
  }
  for (const { match, sum, whole } of sums.values()) visit({ match, rate: sum >= 0 ? sum : whole });
}
