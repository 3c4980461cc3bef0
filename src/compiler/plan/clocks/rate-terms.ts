// A rate as a sum of products. Splitting a sum lets each term be counted in its own way: what all matches share
// is hoisted, and what a town's people share is kept once for the town.

import { readsElapsed } from "../../../model/effects.ts";
import { children, constant, freeVariables, REAL } from "../../../model/expressions.ts";
import type { Expr, Model } from "../../../model/model.ts";
import { factorsOf, neverNegative, sharedPath } from "../matching/product.ts";
import type { Planner } from "../planner.ts";
import { isGlobal } from "../terms.ts";

const MOST_TERMS = 8;

export const rateFactors = (rate: Expr): Expr[] =>
  factorsOf(rate, (factor) => isGlobal(factor) && !readsElapsed(factor)).flatMap((factor) =>
    factor.kind === "apply" && factor.op === "negate" && !isGlobal(factor)
      ? [constant(-1, REAL), ...rateFactors(factor.args[0])]
      : [factor],
  );

const addendsOf = (expr: Expr): Expr[] =>
  expr.kind === "apply" && expr.op === "+" && !isGlobal(expr) ? expr.args.flatMap(addendsOf) : [expr];

/** Whether anything changes a var but blocks, and rules that match nothing and tick as a block would. */
export function isDriven({ rules, flows }: Model, index: number): boolean {
  const changes = [
    ...rules.flatMap(({ pattern, timer, assignments }) =>
      pattern.atoms.length === 0 && timer.kind === "delay" ? [] : assignments,
    ),
    ...flows.flatMap((flow) => flow.changes),
  ];
  return changes.some(({ target }) => target.kind === "var" && target.index === index);
}

function readsLiveGlobal(model: Model, expr: Expr): boolean {
  if (expr.kind === "var") return isDriven(model, expr.index);
  return (expr.kind === "aggregate" && isGlobal(expr)) || children(expr).some((child) => readsLiveGlobal(model, child));
}

/** The factors of each term. A term that turns out negative has its rule listed, so a sum is split only where that pays. */
export function termsOf(planner: Planner, factors: readonly Expr[]): Expr[][] {
  const isShared = (expr: Expr) => sharedPath(planner, planner.lower(expr, "maintained")) !== undefined;
  const pays = (sum: Expr) => {
    const addends = addendsOf(sum);
    if (addends.length < 2 || addends.length > MOST_TERMS) return false;
    if (freeVariables(sum).size > 1 || readsLiveGlobal(planner.layout.model, sum)) return true;
    return addends.every(neverNegative) && !isShared(sum) && addends.some(isShared);
  };
  const sum = factors.find(pays);
  if (!sum) return [[...factors]];
  const others = factors.filter((factor) => factor !== sum);
  return addendsOf(sum).map((addend) => [...others, ...rateFactors(addend)]);
}
