// One rewriting step. The left square deletes and clones, and the right one is a pushout that creates and merges.
//
//   L ←── I ──→ R
//   │     │     │
//   G ←── K ──→ H

import { checked } from "../csets/constraints.ts";
import type { Part } from "../csets/cset.ts";
import { isPartial, toPartial, toTotal, totalSchema } from "../csets/partial.ts";
import type { Term } from "../csets/terms.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { AlgebraError, requireOptions } from "../errors.ts";
import { glue } from "../morphisms/colimits.ts";
import {
  arrow,
  compose,
  type Homomorphism,
  identity,
  isMonic,
  natural,
  requireEqual,
} from "../morphisms/homomorphism.ts";
import { givenImages, keepApart, type SearchOptions, search } from "../morphisms/search.ts";
import { imageOf, preimage, without } from "../morphisms/subobjects.ts";
import { cloned, inheritsLinks } from "./cloning.ts";
import {
  type Complement,
  deletedParts,
  finalPullbackComplement,
  GluingError,
  isClear,
  pushoutComplement,
} from "./complements.ts";
import { satisfies } from "./conditions.ts";
import { gluingObstacles, overwritten, requireTotalResult, unlinked } from "./fields.ts";
import { instantiate, type Rule, type VariableValues } from "./rule.ts";

/** For a partial rule the maps run between partial forms, whose objects and rows are numbered as the total ones. */
interface Derivation<S extends Spec> {
  /** K → G: what was kept, and where it was. */
  readonly kept: Homomorphism<S>;
  /** K → H: where it is now. */
  readonly placed: Homomorphism<S>;
  /** R' → H, where R' is all of R unless a deletion took some of it. */
  readonly comatch: Homomorphism<S>;
  /** R' ↪ R. */
  readonly surviving: Homomorphism<S>;
}

export interface Rewrite<S extends Spec = Spec, V = Term> extends Derivation<S> {
  /** H, total if the state was. The old parts keep their order, and the new ones follow. */
  readonly result: CSet<S, V>;
}

/** The state in the rule's own category. */
function host<S extends Spec>(rule: Rule<S>, state: CSet<S>): CSet<S> {
  return isPartial(rule.left.dom) ? toPartial(state) : state;
}

/** Why the rule does not apply along this map L → G, if it does not. */
export function refusal<S extends Spec>(rule: Rule<S>, match: Homomorphism<S>): string | undefined {
  requireEqual(match.dom, rule.left.codom, "a match must start at the rule's L");
  const { schema } = match.dom;
  const joined = rule.distinct.findIndex(
    (rows, object) => new Set(rows.map((row) => match.components[object][row])).size < new Set(rows).size,
  );
  if (joined >= 0) return `the match is not monic on ${schema.objects[joined].name}`;
  const failed = rule.ac.findIndex((condition) => !satisfies(match, condition));
  if (failed >= 0) return `ac[${failed}] does not hold`;
  if (rule.semantics !== "DPO") return undefined;
  const found = gluingObstacles(rule, match);
  return isClear(found) ? undefined : new GluingError(totalSchema(schema), found).message;
}

/** Every match at which the rule applies, lazily. A partial rule takes a total state as it is. */
export function* matches<S extends Spec>(
  rule: Rule<NoInfer<S>>,
  state: CSet<S>,
  options: Pick<SearchOptions<NoInfer<S>>, "initial"> = {},
): Generator<Homomorphism<S>> {
  requireOptions("a search for matches", options, ["initial"]);
  const { initial } = options;
  const [L, G] = [rule.left.codom, host(rule, state)];
  for (const match of search(L, G, { initial: givenImages(L, G, initial), apart: keepApart(rule.distinct) })) {
    if (refusal(rule, match) === undefined) yield match;
  }
}

/** The step with these parts of H deleted, and all that point at them. */
function discard<S extends Spec>(step: Derivation<S>, gone: readonly Part[]): Derivation<S> {
  if (gone.length === 0) return step;
  const rest = without(step.placed.codom, gone);
  const [ofK, placed] = preimage(step.placed, rest);
  const [ofR, comatch] = preimage(step.comatch, rest);
  return { kept: compose(ofK, step.kept), placed, comatch, surviving: compose(ofR, step.surviving) };
}

function derive<S extends Spec>(rule: Rule<S>, match: Homomorphism<S>, values?: VariableValues): Derivation<S> {
  const [l, r] = instantiate(rule, match, values);
  const m = arrow(l.codom, match.codom, match.components);
  const square = ([context, kept]: Complement<S>, deleted: readonly Part[] = []): Derivation<S> => {
    const [placed, { codom, components }] = glue(context, r);
    const comatch = arrow(rule.right.codom, codom, components);
    const gone = [...deleted.map((part) => imageOf(placed, part)), ...overwritten(r, comatch)];
    return discard({ kept, placed, comatch, surviving: identity(comatch.dom) }, gone);
  };
  if (rule.semantics === "SqPO" && isMonic(m) && !(isPartial(m.dom) && inheritsLinks(l, m))) {
    return square(finalPullbackComplement(l, m));
  }
  if (!isMonic(l)) {
    const { rest, match, origin } = cloned(l, m);
    const step = square([compose(rest, match), identity(match.codom)], deletedParts(rest, match));
    return { ...step, kept: compose(step.kept, origin) };
  }
  if (rule.semantics === "DPO" && !isPartial(m.dom)) return square(pushoutComplement(l, m));
  // The pushout of partial maps: glue first, then let deletion win. Given the gluing condition it is DPO's
  // result, except that it also takes the fields of a deleted part that L leaves open.
  return square([compose(l, m), identity(m.codom)], deletedParts(l, m));
}

/**
 * Applies a rule at a match. `values` are for the variables of R that are not in L. Throws a `ConstraintError`
 * if the result would break a `unique` link or an equation.
 */
export function rewrite<S extends Spec, V extends Term>(
  rule: Rule<NoInfer<S>>,
  state: CSet<S, V>,
  match: Homomorphism<NoInfer<S>>,
  values?: VariableValues,
): Rewrite<S, V> {
  requireEqual(natural(match).codom, host<S>(rule, state), "the match must end at the state");
  const why = refusal(rule, match);
  if (why) throw new AlgebraError(`the rule does not apply: ${why}`);
  if (isPartial(state) === isPartial(match.codom)) {
    const step = derive(rule, match, values);
    return { ...step, result: checked(step.placed.codom) as CSet<S, V> };
  }
  requireTotalResult(rule);
  let step = derive(rule, match, values);
  // In a total instance, a part cannot outlive the target of its link.
  for (let lost = unlinked(step.placed.codom); lost.length > 0; lost = unlinked(step.placed.codom)) {
    step = discard(step, lost);
  }
  return { ...step, result: checked(toTotal<S>(step.placed.codom)) as CSet<S, V> };
}
