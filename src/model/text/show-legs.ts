// A rule's `clone` and `merge` clauses as text: the places where the legs of its span are not monic.
import { apply, BOOL } from "../expressions.ts";
import type { Clone, Model, Rule } from "../model.ts";
import { show, showAtom } from "./show.ts";

/** Each `except` of a clone, after a space. */
export function showExceptions(model: Model, { except }: Clone): string {
  const shown = except.map(({ atoms: [atom], conditions }) => {
    const where = conditions.length > 0 && conditions.reduce((a, b) => apply("and", BOOL, a, b));
    return ` except ${showAtom(model, atom)}${where ? ` where ${show(model, where)}` : ""}`;
  });
  return shown.join("");
}

export function showLegs(model: Model, rule: Rule): (readonly [keyword: "clone" | "merge", text: string])[] {
  const atoms = [...rule.pattern.atoms, ...rule.creations.map(({ atom }) => atom)];
  const name = (id: number) => atoms.find((atom) => atom.id === id)?.name;
  return [
    ...(rule.clones ?? []).map(
      (clone) => ["clone", `${name(clone.of)} as ${name(clone.as)}${showExceptions(model, clone)}`] as const,
    ),
    ...(rule.merges ?? []).map(({ from, into }) => ["merge", `${name(from)} into ${name(into)}`] as const),
  ];
}
