// The candidates of one term of a rate: their total weight, how one is drawn, and how all are walked.
import type { Expr } from "../../../model/model.ts";
import { Signs, scaleFor, signOf } from "../../../runtime/structures/signs.ts";
import { SumTree } from "../../../runtime/structures/sum-tree.ts";
import type { RateTerm } from "../../plan/clocks/direct-method.ts";
import { nodesOf, type ProductNode } from "../../plan/matching/product.ts";
import type { Clock } from "../../program.ts";
import type { Expressions } from "../expressions.ts";
import { assign, type Code, type Js, js } from "../js/code.ts";
import { bindRoots, type MatchHooks } from "../matching/matches.ts";
import { drawCandidate, eachCandidate, productSigns, totalWeight } from "../matching/product.ts";

export interface TermCode {
  readonly scale: Expr;
  /** NaN if a weight is bad. */
  readonly total: Js;
  /** The signs that the candidates' weights have, of which `total` adds the magnitudes. */
  readonly signs?: Js;
  /** The roots whose factors follow time, and are counted under bounds. */
  readonly bounded: readonly ProductNode[];
  /** Statements that name the roots of one candidate. */
  readonly draw: Code;
  readonly residual: readonly Expr[];
  readonly hooks?: MatchHooks;
  each(body: (weight: Js) => Code): Code;
}

/** `stale` runs whenever a listed match's weight changes. */
export function termCode(scope: Expressions, term: RateTerm, stale: Code): TermCode {
  const { emitter } = scope;
  const { scale } = term;
  if ("product" in term) {
    const { product, needed } = term;
    const draw = drawCandidate(scope, product, needed);
    return {
      scale,
      total: totalWeight(emitter, product),
      signs: productSigns(emitter, product),
      bounded: nodesOf(product.trees).filter(({ timed }) => timed),
      draw,
      residual: product.residual,
      each: (body) => eachCandidate(scope, product, body),
    };
  }
  const { set, weight } = term;
  const tree = emitter.module.structure("sum_tree", () => new SumTree(), set.table);
  const member = js`${emitter.module.column("member", set.table, Uint8Array)}[slot]`;
  const signs = emitter.module.structure("signs", () => new Signs(), set.table);
  const update = [
    "let weight = 0;",
    scope.attempt("weight", weight),
    js`${signs}.set(0, slot, ${emitter.module.call(signOf, "weight")});`,
    js`${tree}.set(slot, Math.abs(weight) < Infinity ? Math.abs(weight) : NaN);`,
    stale,
  ];
  return {
    scale,
    total: js`${tree}.nodes[1]`,
    signs: js`${signs}.of(0)`,
    bounded: [],
    draw: [js`const slot = ${tree}.draw(R);`, bindRoots(emitter, set)],
    residual: [],
    hooks: {
      set,
      isEnabled: js`${member} !== 0`,
      enable: [assign(member, 1), update],
      update,
      disable: [assign(member, 0), js`${tree}.set(slot, 0);`, js`${signs}.set(0, slot, 0);`, stale],
    },
    each: (body) => emitter.eachPart(set.table, "slot", [bindRoots(emitter, set), body(js`${tree}.get(slot)`)]),
  };
}

/** What multiplies a term's total: `scale` as a magnitude, or a bad rate if some candidate would have a negative one. */
export const scaleOf = ({ emitter }: Expressions, { signs }: TermCode, scale: Js): Js =>
  signs ? emitter.module.call(scaleFor, signs, scale) : scale;

/** Adds up each match's shares of the terms. Where a share is bad, the rule draws by the `entire` rate. */
export function addShares(
  shares: readonly { match: number[]; share: number; entire: number }[],
  visit: (clock: Clock) => void,
): void {
  const sums = new Map<string, { match: number[]; sum: number; entire: number }>();
  for (const { match, share, entire } of shares) {
    const before = sums.get(`${match}`)?.sum ?? 0;
    sums.set(`${match}`, { match, entire, sum: share >= 0 ? before + share : Number.NaN });
  }
  for (const { match, sum, entire } of sums.values()) visit({ match, rate: sum >= 0 ? sum : entire });
}
