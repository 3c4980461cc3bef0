import fc from "fast-check";
import { cell, rowNumbers, tabulate } from "../../algebra/csets/cset.ts";
import { toPartial } from "../../algebra/csets/partial.ts";
import type { Value } from "../../algebra/csets/schema.ts";
import type { Term } from "../../algebra/csets/terms.ts";
import type { CSet, Spec, TypedSchema } from "../../algebra/csets/types.ts";
import type { Homomorphism } from "../../algebra/morphisms/homomorphism.ts";
import { fromComponents, inclusion } from "../../algebra/morphisms/maps.ts";
import { type Bounds, type Condition, count } from "../../algebra/rewriting/conditions.ts";
import { type Rule, rule, type Semantics } from "../../algebra/rewriting/rule.ts";
import type { RequestedPart } from "./fill.ts";
import {
  arbitraryHomomorphism,
  grow,
  type InstanceConstraints,
  printable,
  requested,
  rowChoices,
} from "./instances.ts";

export interface RuleConstraints<S extends Spec> extends InstanceConstraints<S> {
  /** Default: SqPO for a rule that may clone, and otherwise DPO. */
  readonly semantics?: Semantics;
  /**
   * What a rule may do beside deleting and creating: merge parts, clone them, or set fields and leave them open,
   * which makes it a rule on partial instances. Default: none of these.
   */
  readonly may?: "merge" | "clone" | "set";
  /** Default: 1. */
  readonly maxConditions?: number;
}

/** The match is monic, but need not meet the rule's conditions or the gluing condition. */
export interface RuleAtMatch<S extends Spec> {
  readonly rule: Rule<S>;
  readonly state: CSet<S, Value>;
  readonly match: Homomorphism<S>;
}

/** What becomes of a field of a kept part. */
const FATES = ["keep", "ignore", "change", "overwrite"] as const;
type Edits = readonly (readonly {
  readonly fates: readonly (typeof FATES)[number][];
  readonly cells: readonly Value[];
}[])[];

/** The same monic span on partial instances, with some fields open and some set. */
function opened<S extends Spec>(
  left: Homomorphism<S>,
  right: Homomorphism<S>,
  edits: Edits,
): [Homomorphism<S>, Homomorphism<S>] {
  const { schema } = left.dom;
  const side = (X: CSet<S>, kept: Homomorphism["components"], states: readonly string[], writes: readonly string[]) =>
    toPartial(
      tabulate(schema, rowNumbers(X), (row, object, field, type): Term | undefined => {
        const origin = kept[object].indexOf(row);
        // A deleted part may leave fields open too. A new one states them all.
        const edit = edits[object][origin < 0 && X === left.codom ? row : origin];
        const fate = edit?.fates[field] ?? "keep";
        if (states.includes(fate)) return cell(X, object, field, row);
        if (!writes.includes(fate)) return undefined;
        return type.kind === "part" ? (edit.cells[field] as number) % X.tables[type.object].size : edit.cells[field];
      }),
    );
  const I: CSet<S> = side(left.dom, rowNumbers(left.dom), ["keep"], []);
  const L = side(left.codom, left.components, ["keep", "change"], []);
  const R = side(right.codom, right.components, ["keep"], ["change", "overwrite"]);
  return [fromComponents(I, L, left.components), fromComponents(I, R, right.components)];
}

/** A rule, and a total instance that has the rows of its L. */
function drawRule<S extends Spec>(schema: TypedSchema<S>, constraints: RuleConstraints<S>) {
  const { may, semantics = may === "clone" ? "SqPO" : "DPO", maxConditions = 1, maxParts = 2, values } = constraints;
  const few = requested(schema, { values, maxParts: 1 });
  const edits = rowChoices(schema, constraints).map((cells, object) => {
    const fates = fc.tuple(...schema.objects[object].fields.map(() => fc.constantFrom(...FATES)));
    return fc.array(fc.record({ fates, cells }), { maxLength: may === "set" ? maxParts : 0 });
  });
  const bounds = fc.constantFrom<Bounds>(0, { min: 1 }, 1, { max: 1 }, { min: 2 });
  return fc
    .record({
      leg: arbitraryHomomorphism(schema, { values, maxParts, monic: may !== "merge" && may !== "clone" }),
      added: requested(schema, { values, maxParts }),
      edits: fc.tuple(...edits),
      conditions: fc.array(fc.record({ context: few, bounds }), { maxLength: maxConditions }),
    })
    .map(({ leg, added, edits, conditions }) => {
      const other = grow(leg.dom, added);
      const [l, r] = may === "merge" ? [other, leg] : [leg, other];
      const [left, right] = may === "set" ? opened(l, r, edits) : [l, r];
      const lift = (X: CSet<S>): CSet<S> => (may === "set" ? toPartial(X) : X);
      const condition = ({ context, bounds }: { context: RequestedPart[][]; bounds: Bounds }): Condition<S> =>
        count(inclusion(left.codom, lift(grow(l.codom, context).codom)), bounds);
      return { rule: rule(left, right, { semantics, ac: conditions.map(condition) }), L: l.codom, lift };
    });
}

/** Rules with counted conditions. `maxParts` (default 2) bounds what is matched and what is made. */
export function arbitraryRule<S extends Spec>(
  schema: TypedSchema<S>,
  constraints: RuleConstraints<NoInfer<S>> = {},
): fc.Arbitrary<Rule<S>> {
  return drawRule(schema, constraints).map(({ rule }) => rule);
}

/** A rule together with a state that has a copy of its L, since one drawn by itself seldom would. */
export function arbitraryRuleAtMatch<S extends Spec>(
  schema: TypedSchema<S>,
  constraints: RuleConstraints<NoInfer<S>> = {},
): fc.Arbitrary<RuleAtMatch<S>> {
  const context = requested(schema, { maxParts: 2, ...constraints });
  return fc.tuple(drawRule(schema, constraints), context).map(([{ rule, L, lift }, more]) => {
    const state = printable(grow(L, more).codom);
    return { rule, state, match: inclusion(rule.left.codom, lift(state)) };
  });
}
