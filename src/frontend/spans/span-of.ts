// From a rule of a model to its span of partial instances.

import type { Part } from "../../algebra/csets/cset.ts";
import type { Open, Rows, Spec } from "../../algebra/csets/types.ts";
import { type Rule as Span, rule as spanRule } from "../../algebra/rewriting/rule.ts";
import { InputError } from "../../model/errors.ts";
import { atomRef, unequal } from "../../model/expressions.ts";
import type { Assignment, Creation, Expr, Pattern, Rule } from "../../model/model.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import type { TypedModel } from "../../model/values/typed.ts";
import { applicationCondition, rowsByName } from "./extensions.ts";
import { effects, legs, unstatedLinks } from "./legs.ts";
import { among, samePart } from "./named-instance.ts";
import { Outline } from "./outline.ts";

/** A span, and all of the rule that rides beside it. Expressions read the rule's atoms and lets. */
export interface RuleSpan<S extends Spec = Spec>
  extends Pick<Rule, "name" | "lets" | "timer" | "choice" | "chance" | "priority" | "ties"> {
  readonly span: Span<Open<S>>;
  /** The row of L for each atom of the rule. L's other rows are parts that it reaches through links. */
  readonly atoms: readonly (Part & Pick<Rule["pattern"]["atoms"][number], "id" | "name">)[];
  /** The rows of L that a clock belongs to, if the rule has `per`. */
  readonly per?: Rows<S>;
  /** The conditions that neither L nor an application condition can state. */
  readonly guards: readonly Expr[];
  /** For each variable of R that L lacks. */
  readonly values: ReadonlyMap<string, Expr>;
  /** The effects that no one span can state, such as changing a var or creating a number of parts. */
  readonly assignments: readonly Assignment[];
  readonly creations: readonly Creation[];
  /** The parts that its clones leave out. The span copies them too. */
  readonly exceptions: readonly Pattern[];
}

/** The span of the model's rule of this name. */
export function spanOf<S extends Spec>(model: TypedModel<S>, name: string): RuleSpan<S> {
  const rule = model.rules.find((each) => each.name === name);
  if (!rule) {
    const names = model.rules.map((each) => each.name);
    const mend = didYouMean(name, names, `its rules are ${names.join(", ")}`);
    throw new InputError({ message: `the model has no rule "${name}"`, mend });
  }
  const { pattern, deleted, lets, timer, choice, chance, priority, ties } = rule;
  const { dangling, clones = [] } = rule;
  const semantics = clones.length > 0 && dangling !== "block" ? "SqPO" : dangling === "cascade" ? "SPO" : "DPO";
  const doomed = pattern.atoms.filter(({ id }) => deleted.includes(id));
  // DPO refuses a match that puts a kept row on a deleted part, but a rule may follow a link to one.
  const admitsRow = (object: number) => semantics !== "DPO" || !doomed.some((atom) => atom.object === object);
  const L = new Outline(model.schema, undefined, undefined, admitsRow);
  const atoms = pattern.atoms.map((atom) => ({ ...L.declare(atom), id: atom.id, name: atom.name }));
  const gone = atoms.filter(({ id }) => deleted.includes(id));
  const apart = pattern.overlap ? gone : atoms;
  const conditions = L.read(pattern);
  for (const { variable, value } of lets) {
    const part = value.type.kind === "part" && L.attempt(() => L.reach(value));
    if (part) L.named.set(variable.id, part);
  }
  const effect = effects(rule, L, gone, (a, b) => samePart(a, b) || !among(apart, a) || !among(apart, b));
  const linked = unstatedLinks(L, effect);
  const stated = conditions.map((condition) => applicationCondition(condition, L));
  const unshared = doomed.flatMap((a) =>
    pattern.atoms
      .filter((b) => pattern.overlap && b.object === a.object && !doomed.includes(b))
      .map((b) => unequal(atomRef(a), atomRef(b))),
  );
  const span = spanRule(...legs(L, effect), {
    semantics,
    monic: rowsByName(model.schema, apart),
    ac: [...linked, ...stated.filter((condition) => condition !== undefined)],
  });
  return {
    ...{ name, lets, timer, choice, chance, priority, ties, atoms },
    span: span as Span<Open<S>>,
    ...(rule.basis !== undefined && { per: rowsByName(model.schema, atoms.slice(0, rule.basis)) as Rows<S> }),
    guards: [...unshared, ...conditions.filter((_, i) => !stated[i])],
    values: effect.values,
    assignments: effect.assignments,
    creations: rule.creations.filter(({ count }) => count),
    exceptions: clones.flatMap(({ except }) => except),
  };
}
