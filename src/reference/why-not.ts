// What keeps a rule from matching a part: L is grown from the part, link by link, until no match is left.
import { InputError } from "../model/errors.ts";
import { freeVariables } from "../model/expressions.ts";
import type { Atom, Expr, Model, Pattern, Rule } from "../model/model.ts";
import type { State } from "../model/state.ts";
import { show, showAtom } from "../model/text/show.ts";
import { type EvalScope, type MatchedParts, matches } from "./evaluate.ts";
import { holds, read } from "./parts.ts";
import { blockers, completions, leftSide, restrict } from "./rules.ts";

export interface Obstacle {
  readonly kind: "object" | "field" | "atom" | "condition" | "dangling" | "weight";
  readonly message: string;
}

/** How a part fares as one atom of L. */
export interface AtomStatus {
  /** The atom's name, or its text if it has none. */
  readonly atom: string;
  /** How many matches that could fire have the part as this atom. */
  readonly matches: number;
  /** Present exactly when there are none. */
  readonly obstacle?: Obstacle;
}

const isAtom = (value: Expr, { id }: Atom) => value.kind === "variable" && value.id === id;
const reads = ({ fields }: Atom, { id }: Atom) => fields.some(({ value }) => freeVariables(value).has(id));

/** The atoms from `first` outwards, each reached from an earlier one by a link wherever that can be. */
function alongLinks(all: readonly Atom[], first: Atom): Atom[] {
  const atoms = [first];
  while (atoms.length < all.length) {
    const rest = all.filter((atom) => !atoms.includes(atom));
    atoms.push(
      rest.find((atom) => atoms.some(({ fields }) => fields.some(({ value }) => isAtom(value, atom)))) ??
        rest.find((atom) => atoms.some((earlier) => reads(atom, earlier))) ??
        rest.find((atom) => atoms.some((earlier) => reads(earlier, atom))) ??
        rest[0],
    );
  }
  return atoms;
}

/** The matches in which `part` stands for `atom`, each in the pattern's own order. */
export function matchesThrough(pattern: Pattern, scope: EvalScope, atom: Atom, part: number): MatchedParts[] {
  const atoms = alongLinks(pattern.atoms, atom);
  const places = pattern.atoms.map((one) => atoms.indexOf(one));
  return matches({ ...pattern, atoms }, scope, [part]).map((match) => places.map((place) => match[place]));
}

/** One for each atom of L that is of the part's object, in the order of L. */
export function atomStatuses(model: Model, scope: EvalScope, rule: Rule, part: number): AtomStatus[] {
  const left = leftSide(rule);
  return left.atoms
    .filter(({ object }) => holds(scope.state, object, part))
    .map((atom) => {
      const found = matchesThrough(left, scope, atom, part);
      const { length } = found.filter((match) => completions(rule, match, scope).length > 0);
      const obstacle = () =>
        found.length > 0 ? firingObstacle(model, scope, rule, found) : patternObstacle(model, scope, left, atom, part);
      return {
        atom: atom.name || showAtom(model, atom),
        matches: length,
        obstacle: length > 0 ? undefined : obstacle(),
      };
    });
}

/**
 * One obstacle for each atom of L that `part` (a birth number) might stand for and does not, in the order of L.
 * There are none if it can stand for them all.
 */
export function whyNot(model: Model, state: State, rule: Rule, part: number): Obstacle[] {
  const object = state.births.findIndex((_, candidate) => holds(state, candidate, part));
  if (object < 0) throw new InputError({ message: `there is no part ${part}` });
  const { name } = model.schema.objects[object];
  // Only a timer may read the time.
  const statuses = atomStatuses(model, { state, time: 0 }, rule, part);
  if (statuses.length === 0) return [{ kind: "object", message: `${rule.name} matches no ${name}` }];
  return statuses.flatMap(({ atom, obstacle }) =>
    obstacle ? { kind: obstacle.kind, message: `with ${name} ${part} as ${atom}, ${obstacle.message}` } : [],
  );
}

/** A `require` or a `forbid` of plain atoms is told by the parts that are missing or in the way. */
function unmetText(model: Model, condition: Expr): string {
  const negated = condition.kind === "apply" && condition.op === "not";
  const inner = negated ? condition.args[0] : condition;
  if (inner.kind !== "aggregate" || inner.op !== "exists" || inner.pattern.conditions.length > 0)
    return `no match is left that meets ${show(model, condition)}`;
  const atoms = inner.pattern.atoms.map((atom) => showAtom(model, atom)).join(" with ");
  return negated ? `there is a ${atoms}, which the rule forbids` : `there is no ${atoms}`;
}

/** The first field, atom or condition that leaves no match of `left` with `part` as `first`. */
function patternObstacle(model: Model, scope: EvalScope, left: Pattern, first: Atom, part: number): Obstacle {
  const atoms = alongLinks(left.atoms, first);
  const fails = (pattern: Pattern) => matches(pattern, scope, [part]).length === 0;
  const shape = (size: number) => restrict({ ...left, conditions: [] }, atoms.slice(0, size));
  const fieldName = ({ object }: Atom, field: number) => model.schema.objects[object].fields[field].name;
  /** Of the last atom of a shape that has no match, the first field that leaves none. */
  const unmetField = (failing: Pattern) => {
    const [earlier, last] = [failing.atoms.slice(0, -1), failing.atoms[failing.atoms.length - 1]];
    const upTo = (size: number) => ({
      ...failing,
      atoms: [...earlier, { ...last, fields: last.fields.slice(0, size) }],
    });
    const unmet = fails(upTo(0)) ? undefined : last.fields.find((_, k) => fails(upTo(k + 1)));
    return unmet && `${fieldName(last, unmet.field)} is not ${show(model, unmet.value)}`;
  };

  const size = 1 + atoms.findIndex((_, k) => fails(shape(k + 1)));
  if (size === 0) {
    const upTo = (count: number) => ({ ...left, atoms, conditions: left.conditions.slice(0, count) });
    const unmet = left.conditions.find((_, k) => fails(upTo(k + 1))) as Expr;
    return { kind: "condition", message: unmetText(model, unmet) };
  }
  const failing = shape(size);
  if (size === 1) return { kind: "field", message: `its ${unmetField(failing)}` };

  const atom = failing.atoms[size - 1];
  const text = showAtom(model, atom);
  if (!fails({ ...failing, overlap: true }))
    return { kind: "atom", message: `only a part that is already in the match could be ${text}` };
  for (const owner of failing.atoms.slice(0, -1)) {
    const link = owner.fields.find(({ value }) => isAtom(value, atom));
    if (!link) continue;
    const name = fieldName(owner, link.field);
    const unmet = owner.id === first.id && unmetField(failing);
    if (!unmet)
      return { kind: "atom", message: `no ${showAtom(model, owner)} has as its ${name} a part that is ${text}` };
    const target = `${model.schema.objects[atom.object].name} ${read(scope.state, first.object, link.field, part)}`;
    return { kind: "atom", message: `its ${name} is ${target}, whose ${unmet}` };
  }
  // An atom that an earlier one's field reads, as `a` in `Edge(src = a.at)`, makes sense only beside that one.
  const readers = failing.atoms.slice(0, -1).filter((earlier) => reads(earlier, atom));
  const reason = readers.length > 0 ? ` that fits ${readers.map((one) => showAtom(model, one)).join(", ")}` : "";
  return { kind: "atom", message: `there is no ${text}${reason}` };
}

/** Why none of these matches of L can fire. */
function firingObstacle(model: Model, scope: EvalScope, rule: Rule, found: readonly MatchedParts[]): Obstacle {
  if (found.some((match) => blockers(rule, match, scope).length === 0))
    return { kind: "weight", message: "every completion has weight 0" };
  const [{ link, from }] = blockers(rule, found[0], scope);
  const { name, fields } = model.schema.objects[link.object];
  const owner = from > scope.state.born ? `a new ${name}` : `${name} ${from}`;
  return { kind: "dangling", message: `the ${fields[link.field].name} of ${owner} would point at a deleted part` };
}
