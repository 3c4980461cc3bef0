// A rule's `clone` and `merge` clauses as text: the places where the legs of its span are not monic.
import { apply, BOOL } from "./expressions.ts";
import type { Model, Pattern, Rule } from "./model.ts";
import { show, showAtom } from "./show.ts";

export function showLegs(model: Model, rule: Rule): (readonly [keyword: "clone" | "merge", text: string])[] {
  const atoms = [...rule.pattern.atoms, ...rule.creations.map(({ atom }) => atom)];
  const name = (id: number) => atoms.find((atom) => atom.id === id)?.name;
  const excepted = ({ atoms: [atom], conditions }: Pattern) => {
    const where = conditions.length > 0 && conditions.reduce((a, b) => apply("and", BOOL, a, b));
    return ` except ${showAtom(model, atom)}${where ? ` where ${show(model, where)}` : ""}`;
  };
  return [
    ...(rule.clones ?? []).map(
      ({ of, as, except }) => ["clone", `${name(of)} as ${name(as)}${except.map(excepted).join("")}`] as const,
    ),
    ...(rule.merges ?? []).map(({ from, into }) => ["merge", `${name(from)} into ${name(into)}`] as const),
  ];
}
