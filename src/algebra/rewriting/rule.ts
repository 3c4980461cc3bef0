// A rule is a span L ← I → R with conditions on L.

import { checkTypes } from "../csets/constraints.ts";
import { substitute, variables } from "../csets/cset.ts";
import { isPartial } from "../csets/partial.ts";
import type { Value } from "../csets/schema.ts";
import { sameTerm, showTerm, type Term } from "../csets/terms.ts";
import type { Parts, Spec } from "../csets/types.ts";
import { AlgebraError, requireOptions } from "../errors.ts";
import {
  arrow,
  bindings,
  compose,
  type Homomorphism,
  isMonic,
  natural,
  requireEqual,
} from "../morphisms/homomorphism.ts";
import { distinctRows, type RowSets } from "../morphisms/search.ts";
import { type Condition, requireOn } from "./conditions.ts";

export const SEMANTICS = ["DPO", "SPO", "SqPO"] as const;
export type Semantics = (typeof SEMANTICS)[number];

/** Values for variables, by name. */
export type VariableValues = { readonly [variable: string]: Value };

export interface Rule<S extends Spec = Spec> {
  /** I → L. What it does not reach is deleted, and what it reaches twice is cloned. */
  readonly left: Homomorphism<S>;
  /** I → R. What it does not reach is created, and what it identifies is merged. */
  readonly right: Homomorphism<S>;
  readonly ac: readonly Condition<S>[];
  readonly semantics: Semantics;
  /** The rows of L that a match keeps apart. */
  readonly distinct: RowSets;
}

export interface RuleOptions<S extends Spec> {
  /** Conditions on L, all of which must hold. */
  readonly ac?: Condition<S> | readonly Condition<S>[];
  /** Default: DPO. A partial rule that states DPO may clone, and is then SqPO with the gluing condition. */
  readonly semantics?: Semantics;
  /** Whether a match keeps all parts of L apart, or the rows that it does. Default: true. */
  readonly monic?: boolean | Parts<S>;
}

/** A variable's name means the same in L and in R. */
export function rule<S extends Spec>(
  left: Homomorphism<S>,
  right: Homomorphism<S>,
  options: RuleOptions<NoInfer<S>> = {},
): Rule<S> {
  requireOptions("a rule", options, ["ac", "semantics", "monic"]);
  const { ac = [], semantics = "DPO", monic = true } = options;
  if (!SEMANTICS.includes(semantics)) throw new AlgebraError(`semantics is DPO, SPO or SqPO, not "${semantics}"`);
  requireEqual(natural(left).dom, natural(right).dom, "the two legs of a rule must start at the same I");
  const mayClone = semantics === "SqPO" || (options.semantics === "DPO" && isPartial(left.dom));
  if (!mayClone && !isMonic(left)) {
    throw new AlgebraError(`I → L is not monic, so the rule clones: that takes SqPO, not ${semantics}`);
  }
  if (semantics === "SqPO" && monic !== true && !isPartial(left.dom)) {
    throw new AlgebraError("SqPO takes only monic matches, unless the rule is partial");
  }
  const after = bindings(right);
  for (const [name, before] of bindings(left)) {
    const term = after.get(name) as Term;
    if (sameTerm(before, term)) continue;
    throw new AlgebraError(
      `I keeps ?${name}, which is ${showTerm(before)} in L but ${showTerm(term)} in R: ` +
        "to change a field, leave it open in a partial I",
    );
  }
  const conditions = "kind" in ac ? [ac] : [...ac];
  for (const condition of conditions) requireOn(condition, left.codom, "a rule's conditions must start at its L");
  return Object.freeze({ left, right, ac: conditions, semantics, distinct: distinctRows(left.codom, monic) });
}

/** The legs of a rule with its variables replaced: L's by what the match finds, and R's others by `values`. */
export function instantiate<S extends Spec>(
  { left, right }: Rule<S>,
  match: Homomorphism<S>,
  values: VariableValues = {},
): [Homomorphism<S>, Homomorphism<S>] {
  const found = bindings(match);
  const free = variables(right.codom).filter((name) => !found.has(name));
  const missing = free.find((name) => !Object.hasOwn(values, name) || values[name] === undefined);
  if (missing !== undefined) throw new AlgebraError(`R's variable ${missing} is not in L, so it needs a value`);
  const all = new Map([...found, ...free.map((name) => [name, values[name]] as const)]);
  const I = substitute(left.dom, bindings(compose(left, match)));
  const [L, R] = [substitute(left.codom, all), substitute(right.codom, all)];
  checkTypes(R);
  return [arrow(I, L, left.components), arrow(I, R, right.components)];
}
