// Nested application conditions (Habel and Pennemann), with counts. A condition on L is a property of maps L → G.
import { rowNumbers } from "../csets/cset.ts";
import { totalSchema } from "../csets/partial.ts";
import type { CSet, Parts, Spec } from "../csets/types.ts";
import { AlgebraError, requireOptions } from "../errors.ts";
import { type Homomorphism, requireEqual } from "../morphisms/homomorphism.ts";
import { distinctRows, extensions, keepApart, type RowSets } from "../morphisms/search.ts";

export type Condition<S extends Spec = Spec> =
  /** The match extends along `morphism`: L → N in `min` to `max` ways that satisfy `where`, a condition on N. */
  | {
      readonly kind: "count";
      readonly morphism: Homomorphism<S>;
      readonly min: number;
      readonly max?: number;
      /** Rows of N with different images, except that the match alone decides between two parts of L. */
      readonly distinct: RowSets;
      readonly where?: Condition<S>;
    }
  | { readonly kind: "and" | "or"; readonly conditions: readonly Condition<S>[] }
  | { readonly kind: "not"; readonly condition: Condition<S> };

export interface ExtensionOptions<S extends Spec> {
  readonly where?: Condition<S>;
  /**
   * `true`, the default: N's new parts differ from each other and from L's. `"new"`: only from each other, as in
   * a `.rules` file. `false`: any may coincide. Or the rows of N that must differ.
   */
  readonly monic?: boolean | "new" | Parts<S>;
}

/** Both ends are included. */
export type Bounds = number | { readonly min?: number; readonly max?: number };

export function count<S extends Spec>(
  morphism: Homomorphism<S>,
  bounds: Bounds,
  options: ExtensionOptions<NoInfer<S>> = {},
): Condition<S> {
  requireOptions("a condition", options, ["where", "monic"]);
  if (typeof bounds !== "number") requireOptions("a count", bounds, ["min", "max"]);
  const { where, monic = true } = options;
  const { min = 0, max } = typeof bounds === "number" ? { min: bounds, max: bounds } : bounds;
  if (![min, max ?? min].every(Number.isInteger) || min < 0 || (max ?? min) < min) {
    throw new AlgebraError(`a count needs whole bounds with 0 ≤ min ≤ max, not ${JSON.stringify(bounds)}`);
  }
  const N = morphism.codom;
  if (where) requireOn(where, N, "a nested condition must start at the codomain of the one around it");
  const rows =
    monic === "new"
      ? rowNumbers(N).map((all, object) => all.filter((row) => !morphism.components[object].includes(row)))
      : distinctRows(N, monic);
  // The fields of a partial instance coincide just when their owners do.
  const distinct = rows.map((listed, object) => (object < totalSchema(N.schema).objects.length ? listed : []));
  return { kind: "count", morphism, min, max, distinct, where };
}

/** A positive condition. */
export function exists<S extends Spec>(
  morphism: Homomorphism<S>,
  options?: ExtensionOptions<NoInfer<S>>,
): Condition<S> {
  return count(morphism, { min: 1 }, options);
}

/** A negative condition. */
export function forbid<S extends Spec>(
  morphism: Homomorphism<S>,
  options?: ExtensionOptions<NoInfer<S>>,
): Condition<S> {
  return count(morphism, 0, options);
}

/** Every extension along the morphism satisfies the condition. */
export function forall<S extends Spec>(
  morphism: Homomorphism<S>,
  condition: Condition<S>,
  options?: Pick<ExtensionOptions<NoInfer<S>>, "monic">,
): Condition<S> {
  return forbid(morphism, { ...options, where: not(condition) });
}

export function and<S extends Spec>(...conditions: Condition<S>[]): Condition<S> {
  return { kind: "and", conditions };
}

export function or<S extends Spec>(...conditions: Condition<S>[]): Condition<S> {
  return { kind: "or", conditions };
}

export function not<S extends Spec>(condition: Condition<S>): Condition<S> {
  return { kind: "not", condition };
}

export function requireOn(condition: Condition, L: CSet, otherwise: string): void {
  if (condition.kind === "count") requireEqual(condition.morphism.dom, L, otherwise);
  else if (condition.kind === "not") requireOn(condition.condition, L, otherwise);
  else for (const each of condition.conditions) requireOn(each, L, otherwise);
}

export function satisfies<S extends Spec>(match: Homomorphism<S>, condition: Condition<S>): boolean {
  switch (condition.kind) {
    case "and":
      return condition.conditions.every((each) => satisfies(match, each));
    case "or":
      return condition.conditions.some((each) => satisfies(match, each));
    case "not":
      return !satisfies(match, condition.condition);
    case "count": {
      const { morphism, min, max, distinct, where } = condition;
      requireEqual(morphism.dom, match.dom, "the condition and the match must start at the same instance");
      const listed = keepApart(distinct);
      const apart = (object: number, a: number, b: number) =>
        listed(object, a, b) && ![a, b].every((row) => morphism.components[object].includes(row));
      let found = 0;
      for (const extension of extensions(morphism, match, apart)) {
        if (!where || satisfies(extension, where)) found++;
        if (max === undefined ? found >= min : found > max) break;
      }
      return min <= found && found <= (max ?? found);
    }
  }
}
