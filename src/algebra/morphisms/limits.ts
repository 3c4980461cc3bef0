// Limits are taken object by object, as in sets. Where two attributes differ, their pair is a new variable.

import { cell, range, tabulate, typeKey } from "../csets/cset.ts";
import { isVariable, sameTerm, showTerm, variableSupply } from "../csets/terms.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { AlgebraError } from "../errors.ts";
import type { Universal } from "./colimits.ts";
import { arrow, compose, fibres, type Homomorphism, requireEqual, requireSameSchema, sameMap } from "./homomorphism.ts";

/** The subobject of X × Y in which each x is paired with its `partners`. */
function pairing<S extends Spec>(
  X: CSet<S>,
  Y: CSet<S>,
  partners: (object: number, x: number) => readonly number[],
): Universal<S> {
  const pairs = X.tables.map(({ size }, object) => range(size).flatMap((x) => partners(object, x).map((y) => [x, y])));
  const rows = pairs.map((listed) => new Map(listed.map((pair, row) => [String(pair), row])));
  const rowOf = (object: number, x: number, y: number) => rows[object].get(String([x, y])) as number;
  const fresh = variableSupply();
  const apex = tabulate(X.schema, pairs, ([x, y], object, field, type) => {
    const [a, b] = [cell(X, object, field, x), cell(Y, object, field, y)];
    if (type.kind === "part") return rowOf(type.object, a as number, b as number);
    return sameTerm(a, b) && !isVariable(a) ? a : fresh(JSON.stringify([typeKey(type), showTerm(a), showTerm(b)]));
  });
  const images = (side: number) => pairs.map((listed) => listed.map((pair) => pair[side]));
  return {
    apex,
    legs: [arrow(apex, X, images(0)), arrow(apex, Y, images(1))],
    universal(h, k) {
      requireEqual(h.dom, k.dom, "the two maps of a cone must have the same domain");
      requireEqual(h.codom, X, "the first map of the cone must end where the first projection does");
      requireEqual(k.codom, Y, "the second map of the cone must end where the second projection does");
      const components = h.components.map((xs, object) =>
        xs.map((x, row) => rowOf(object, x, k.components[object][row])),
      );
      return arrow(h.dom, apex, components);
    },
  };
}

export function product<S extends Spec>(X: CSet<S>, Y: CSet<S>): Universal<S> {
  requireSameSchema(X, Y);
  return pairing(X, Y, (object) => range(Y.tables[object].size));
}

/** The pullback of f: X → Z and g: Y → Z. */
export function pullback<S extends Spec>(f: Homomorphism<S>, g: Homomorphism<S>): Universal<S> {
  requireEqual(f.codom, g.codom, "the two maps of a pullback must have the same codomain");
  const over = fibres(g);
  const limit = pairing(f.dom, g.dom, (object, x) => over[object][f.components[object][x]]);
  return {
    ...limit,
    universal(h, k) {
      if (!sameMap(compose(h, f), compose(k, g))) throw new AlgebraError("the two maps do not form a cone");
      return limit.universal(h, k);
    },
  };
}
