// A rate whose matches race as one channel of Gillespie's direct method. No match has a clock of its own.

import { mayFail } from "../../../model/effects.ts";
import { all, apply, constant, contains, freeVariables, REAL, readsClock } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import { representative } from "../../../model/varying.ts";
import { neededRoots, type RuleHead } from "../firing.ts";
import { totalOf } from "../matching/aggregates.ts";
import { planJoin } from "../matching/join.ts";
import type { Join } from "../matching/join-plan.ts";
import { type MatchSet, planMatches } from "../matching/matches.ts";
import { draftProduct, hoist, multiply, nodesOf, type Product, type ProductNode } from "../matching/product.ts";
import { proximityOf } from "../matching/proximity.ts";
import { readsOf, unrouted } from "../matching/reads.ts";
import { planPaths } from "../matching/roots.ts";
import type { MaterializedView } from "../matching/watchers.ts";
import type { Planner } from "../planner.ts";
import { type Definition, isGlobal, isLocated, variablesIn } from "../terms.ts";
import { termsOf } from "./rate-terms.ts";

/** Candidates whose rate is their weight times `scale`, which holds the factors and conditions that read no atom. */
export type RateTerm = {
  readonly scale: Expr;
} /** A root that is not `needed` changes nothing, so only a log draws it. */ & (
  | { readonly product: Product; readonly needed: readonly number[] }
  | { readonly set: MatchSet; readonly weight: Expr }
);

export interface DirectMethod {
  readonly kind: "direct method";
  /** Just one if the matches are listed. */
  readonly terms: readonly RateTerm[];
  /** The entire rate, and the product of its factors that read atoms. */
  readonly rate: Expr;
  readonly local: Expr;
  /** Whether the rate follows the clock, so that candidates come under a bound and are thinned. */
  readonly thinned: boolean;
  /** Whether the total can be negative, not finite or a fault. */
  readonly mayBeBad: boolean;
  /** Enumerates the matches, if draws can keep missing or the total can be bad. */
  readonly join?: Join;
  /** With a log: the conditions that read no atom, and the atoms that the roots determine. */
  readonly inspection?: { readonly gates: readonly Expr[]; readonly paths: readonly Definition[] };
  /** The watcher of all that can change the matches, while the rule sleeps on their enumerated total. */
  readonly onWake?: number;
  /** The watcher of what the scales that follow the clock read. */
  readonly onBoundChange?: number;
  /** The watcher of all that the total reads, if rules are too many to add up at each event. */
  readonly onRateChange?: number;
}

/** A watcher with no roots of its own, for any change to what these roots read. */
function watchAll(
  planner: Planner,
  roots: readonly Atom[],
  conditions: readonly Expr[],
  values: readonly Expr[],
): number {
  const sizes = roots.map(({ object }) => planner.layout.size(object));
  const reads = readsOf(planner.layout, roots, conditions, [...values, ...sizes]);
  return planner.watch(undefined, unrouted(reads), { harmless: true }).id;
}

export const productsOf = ({ terms }: Pick<DirectMethod, "terms">): Product[] =>
  terms.flatMap((term) => ("product" in term ? [term.product] : []));

/** By view, the root that a firing has drawn from it, where no other root shares that view. */
export function drawnRoots({ terms }: DirectMethod): Map<number, number> {
  const nodes = terms.length === 1 ? nodesOf(productsOf({ terms }).flatMap(({ trees }) => trees)) : [];
  const alone = nodes.filter((node) => nodes.every((other) => other === node || other.view !== node.view));
  return new Map(alone.map(({ view, atom }) => [view, atom.id]));
}

export const followsOwnTime = (factor: Expr): boolean => readsClock(factor) && !isGlobal(factor);

/** Nothing if the matches would have to be listed, and each follows its own time. */
export function planDirectMethod(
  head: RuleHead,
  rate: Expr,
  factors: Expr[],
  manyRates: boolean,
): DirectMethod | undefined {
  const { planner, rooted, options } = head;
  const { roots } = rooted;
  const { gates, local: conditions } = hoist(planner, rooted);
  const scaleOf = (some: readonly Expr[]) => {
    const scale = multiply(some.filter(isGlobal));
    return planner.lower(
      gates.length > 0 ? apply("if", REAL, all(gates), scale, constant(0, REAL)) : scale,
      "maintained",
    );
  };
  const ownOf = (some: readonly Expr[]) => some.filter((factor) => !isGlobal(factor));
  const counted = (scale: Expr, product: Product): RateTerm => {
    const read = new Set([...neededRoots(head), ...variablesIn(product.residual)]);
    const matters = (node: ProductNode) => nodesOf([node]).some(({ atom, timed }) => timed || read.has(atom.id));
    for (const node of nodesOf(product.trees)) if (options.log || matters(node)) planner.drawn.add(node.view);
    return {
      scale,
      product,
      needed: nodesOf(product.trees)
        .filter(matters)
        .map(({ atom }) => atom.id),
    };
  };
  const listed = (): RateTerm => {
    const weight = planner.maintain(multiply(ownOf(factors)));
    const set = planMatches(planner, { ...rooted, conditions }, { identity: false, live: [weight] });
    return { scale: scaleOf(factors), weight, set };
  };
  const thinned = readsClock(rate);
  const split = termsOf(planner, factors);
  // A condition that is tested only on a draw would not have its crossings located.
  const isUnwatched = (c: Expr) =>
    roots.length > 1 && contains(c, isLocated) && (freeVariables(c).size > 1 || mayFail(c));
  // Few pairs are near each other, so a draw among all would nearly always miss.
  const isNearPair = (c: Expr) => freeVariables(c).size > 1 && proximityOf(c) !== undefined;
  const drafts = split.map((term) =>
    conditions.some((c) => isUnwatched(c) || isNearPair(c))
      ? undefined
      : draftProduct(planner, roots, conditions, ownOf(term)),
  );
  const canCount = drafts.every((draft) => draft !== undefined);
  if (!canCount && factors.some(followsOwnTime)) return undefined;
  const terms = canCount ? drafts.map((plant, i) => counted(scaleOf(split[i]), plant())) : [listed()];
  if (terms.length > 1) planner.strategies.add("sum of terms");
  if (thinned) planner.strategies.add("thinning");

  const lower = (expr: Expr) => planner.lower(expr, "firing");
  const products = productsOf({ terms });
  const viewOf = ({ view }: ProductNode) => planner.watchers[view] as MaterializedView;
  const tops = products.flatMap(({ trees }) => trees);
  const scales = terms.map(({ scale }) => scale);
  const tests = rooted.conditions.map(lower);
  const [entire, local] = [rate, multiply(ownOf(factors))].map(lower);
  const fixed = scales.length === 1 && scales[0].kind === "constant" ? Number(representative(scales[0])) : Number.NaN;
  const mayBeBad =
    !(fixed >= 0 && fixed < Infinity) || products.length === 0 || nodesOf(tops).some(({ hasFactors }) => hasFactors);
  const mayMiss = products.some(({ residual }) => residual.length > 0);
  return {
    ...{ kind: "direct method", terms, rate: entire, local, thinned, mayBeBad },
    onWake: mayMiss || thinned ? watchAll(planner, roots, tests, [entire]) : undefined,
    onBoundChange: scales.some(readsClock) ? watchAll(planner, [], [], scales.filter(readsClock)) : undefined,
    onRateChange: manyRates
      ? watchAll(planner, [], [], [...scales, ...tops.map((top) => totalOf(planner, viewOf(top)))])
      : undefined,
    join:
      mayBeBad || mayMiss
        ? { ...planJoin(planner, roots, tests, "firing"), cause: "enumeration", stopsEarly: true }
        : undefined,
    inspection: options.log ? { gates: tests.filter(isGlobal), paths: planPaths(planner, rooted) } : undefined,
  };
}
