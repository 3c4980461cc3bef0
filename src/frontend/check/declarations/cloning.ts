// The `clone` and `merge` clauses of a rule.
import { representable } from "../../../algebra/csets/representable.ts";
import type { Schema } from "../../../algebra/csets/schema.ts";
import { AlgebraError } from "../../../algebra/errors.ts";
import { copiedObjects, isMergedAway, objectOfAtom, objectsPointingAt, withLinks } from "../../../model/cloning.ts";
import { atomRef, fieldOf, unequal } from "../../../model/expressions.ts";
import type { Clone, Creation, Merge, Model, Pattern, Rule } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { type DeclaredAtom, declareAtom, pattern } from "../expressions/patterns.ts";
import { abandon, type Report, refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import type { Of } from "../symbols.ts";
import { storedFields } from "./effects.ts";

/** The atoms that a clause may name, and those that it may not because the rule deletes them. */
export interface RuleAtoms {
  readonly kept: readonly DeclaredAtom[];
  readonly gone: readonly DeclaredAtom[];
}

export interface DeclaredClone {
  readonly clause: Of<Syntax.Clause, "clone">;
  readonly original: DeclaredAtom;
  readonly copy: DeclaredAtom;
}

function keptAtom({ text, place }: Syntax.Name, verb: string, { kept, gone }: RuleAtoms): DeclaredAtom {
  const found = kept.find(({ variable }) => variable.name === text);
  if (found) return found.object === undefined ? abandon() : found;
  if (gone.some(({ variable }) => variable.name === text)) {
    refuse(place, `"${text}" is deleted, so it cannot be ${verb}`, 'match it under "keep"');
  }
  const names = kept.flatMap(({ variable }) => variable.name || []);
  return refuse(
    place,
    `only a kept atom can be ${verb}, and "${text}" is not one`,
    didYouMean(text, names, `match it, as in "keep ${text}: Object"`),
  );
}

/** Brings the clone's name into scope, as that of a new part. */
export function declareClone(
  clause: DeclaredClone["clause"],
  atoms: RuleAtoms,
  scope: NameScope,
): DeclaredClone | undefined {
  const original = scope.report.attempt(() => keptAtom(clause.of, "cloned", atoms));
  if (!original) return void scope.declare(clause.as, undefined);
  const copy = declareAtom({ name: clause.as, object: original.syntax.object, fields: clause.fields }, scope, "new");
  return { clause, original, copy };
}

function exception(syntax: Syntax.Pattern, cloned: number, scope: NameScope): Pattern {
  const [{ object: name }, second] = syntax.atoms;
  if (second)
    refuse(
      second.object.place,
      '"except" takes one atom',
      'write "except" again, or test other parts with "where exists(...)"',
    );
  const excepted = pattern(syntax, scope.inner());
  if (objectsPointingAt(scope.schema, [cloned]).has(excepted.atoms[0].object)) return excepted;
  const message = `no links lead from ${name.text} to ${scope.schema.objects[cloned].name}, so none of its parts is copied`;
  return refuse(name.place, message, 'remove this "except"');
}

export function clone(
  { clause, original, copy }: DeclaredClone,
  scope: NameScope,
): { clone: Clone; creation: Creation } {
  const object = original.object ?? abandon();
  const [stated, except] = scope.report.all(
    () => storedFields(copy, scope),
    () => scope.report.each(clause.except, (syntax) => exception(syntax, object, scope)),
  );
  const given = new Map(stated.map(({ field, value }) => [field, value]));
  const fields = scope.schema.objects[object].fields.map((_, field) => ({
    field,
    value: given.get(field) ?? fieldOf(scope.schema, atomRef({ ...original.variable, object }), field),
  }));
  return {
    clone: { of: original.variable.id, as: copy.variable.id, given: [...given.keys()], except },
    creation: { atom: { ...copy.variable, object, fields } },
  };
}

export function merges(clauses: readonly Of<Syntax.Clause, "merge">[], atoms: RuleAtoms, scope: NameScope): Merge[] {
  return scope.report.each(clauses, (clause) => {
    const [from, into] = scope.report.each([clause.from, clause.into], (name) => keptAtom(name, "merged", atoms));
    const { text, place } = clause.from;
    if (from === into) refuse(place, `"${text}" is merged into itself`, "name two atoms");
    if (from.object !== into.object) {
      const message = `"${text}" is a part of ${from.syntax.object.text}, and "${clause.into.text}" of ${into.syntax.object.text}`;
      refuse(place, message, "only parts of one object can merge");
    }
    if (clauses.find((other) => other.from.text === text) !== clause)
      refuse(place, `"${text}" is merged twice`, "merge all the others into one that stays");
    const before = clauses.find((other) => other.into.text === text);
    if (before) {
      refuse(
        before.into.place,
        `"${text}" goes in another merge`,
        `write "merge ${before.from.text} into" the atom that stays`,
      );
    }
    return { from: from.variable.id, into: into.variable.id };
  });
}

/** Like a deleted atom, one that is merged away takes no change and overlaps no other. */
export function withMergesApart(rule: Rule): Rule {
  const { atoms, conditions, overlap } = rule.pattern;
  const going = atoms.filter((atom) => isMergedAway(rule, atom));
  for (const { id, name } of going) {
    if (
      !rule.assignments.some(
        ({ target }) => target.kind === "field" && target.of.kind === "variable" && target.of.id === id,
      )
    )
      continue;
    refuse(
      rule.place,
      `rule ${rule.name} sets a field of "${name}", which goes in a merge`,
      "set the field of the part that it is merged into",
    );
  }
  if (!overlap) return rule;
  const apart = going.flatMap((atom) =>
    atoms
      .filter((other) => other !== atom && other.object === atom.object)
      .map((other) => unequal(atomRef(atom), atomRef(other))),
  );
  return { ...rule, pattern: { ...rule.pattern, conditions: [...apart, ...conditions] } };
}

/** A part has a copy for each choice at each of its paths to the original, so those paths must be finitely many. */
export function requireFiniteClones({ schema, rules }: Pick<Model, "schema" | "rules">, report: Report): void {
  for (const rule of rules) {
    for (const each of rule.clones ?? []) {
      const [cloned, copied] = [objectOfAtom(rule, each.of), copiedObjects(schema, rule, each)];
      const within = withLinks(schema, (_, target) => copied.has(target));
      const endless = [...copied].find(
        (object) => objectsPointingAt(within, [object]).has(object) && !hasFinitePaths(within, object),
      );
      if (endless === undefined) continue;
      const { name } = schema.objects[endless];
      report.fault(
        rule.place,
        `rule ${rule.name} clones a part of ${schema.objects[cloned].name}, and so copies parts of ${name}, whose links form a cycle that no equation closes`,
        `add "except ${name}" to the clone, keep that link in an object of its own, or state an equation such as "e.inv.inv == e"`,
      );
    }
  }
}

function hasFinitePaths(schema: Schema, object: number): boolean {
  try {
    representable(schema, schema.objects[object].name);
    return true;
  } catch (error) {
    if (error instanceof AlgebraError) return false;
    throw error;
  }
}
