// Which objects a clone copies parts of, and which atoms a merge takes away.
import { linksInto, type Schema } from "../algebra/csets/schema.ts";
import { INT } from "./expressions.ts";
import type { Atom, Clone, Rule } from "./model.ts";

/** The objects with a path of links to one of `objects`, through none of `barred`. */
export function objectsPointingAt(
  schema: Schema,
  objects: readonly number[],
  barred: readonly number[] = [],
): Set<number> {
  const owners = (object: number) =>
    linksInto(schema, object).flatMap((link) => (barred.includes(link.object) ? [] : link.object));
  const reached = new Set(objects.flatMap(owners));
  for (const object of reached) for (const owner of owners(object)) reached.add(owner);
  return reached;
}

/** One of a rule's atoms, matched or created. */
export function atomOf({ pattern, creations }: Rule, id: number): Atom {
  return [...pattern.atoms, ...creations.map(({ atom }) => atom)].find((atom) => atom.id === id) as Atom;
}

export const objectOfAtom = (rule: Rule, id: number): number => atomOf(rule, id).object;

/** Whether the atom goes in a merge, so that its links pass to another. */
export const isMergedAway = ({ merges }: Rule, { id }: Pick<Atom, "id">): boolean =>
  merges?.some(({ from }) => from === id) ?? false;

/** Whether the atom is gone after a firing: deleted or merged away. */
export const isRemoved = (rule: Rule, atom: Pick<Atom, "id">): boolean =>
  rule.deleted.includes(atom.id) || isMergedAway(rule, atom);

/** Whether another atom is merged into this one. */
export const isMergedInto = ({ merges }: Rule, { id }: Pick<Atom, "id">): boolean =>
  merges?.some(({ into }) => into === id) ?? false;

export const mergesOf = (rule: Rule): { from: Atom; into: Atom }[] =>
  rule.merges?.map(({ from, into }) => ({ from: atomOf(rule, from), into: atomOf(rule, into) })) ?? [];

/** The objects whose parts may be copied along with the original. Its own is among them only on a cycle of links. */
export function copiedObjects(schema: Schema, rule: Rule, { of, except }: Clone): Set<number> {
  const whole = except.filter(({ atoms, conditions }) => atoms[0].fields.length + conditions.length === 0);
  return objectsPointingAt(
    schema,
    [objectOfAtom(rule, of)],
    whole.map(({ atoms }) => atoms[0].object),
  );
}

export const copiedBy = (schema: Schema, rule: Rule): number[] => [
  ...new Set(rule.clones?.flatMap((clone) => [...copiedObjects(schema, rule, clone)])),
];

/** The schema with only some of its links, and the equations between paths of those. */
export function withLinks(
  { objects: all, equations }: Schema,
  stays: (source: number, target: number) => boolean,
): Schema {
  const kept = all.map(({ name, fields }, source) => ({
    name,
    fields: fields.map((field) =>
      field.type.kind === "part" && stays(source, field.type.object) ? field : { name: field.name, type: INT },
    ),
  }));
  const staysIn = (object: number, [first, ...rest]: readonly number[]): boolean => {
    const type = kept[object].fields[first]?.type;
    return !type || (type.kind === "part" && staysIn(type.object, rest));
  };
  return {
    objects: kept,
    equations: equations.filter(({ object, left, right }) => staysIn(object, left) && staysIn(object, right)),
  };
}

/** A link that a rule gives one of its clones, and the clone that it names. Both are by their places among the clones. */
export interface CloneLink {
  readonly clone: number;
  readonly field: number;
  readonly to: number;
}

/**
 * Such links on a cycle of the schema, as in `clone v as w(root = w)`. Equations tie them to the links of the copies,
 * so where the originals are linked likewise they count before anything is copied, as a link of I does.
 */
export function linksAmongClones(schema: Schema, rule: Rule): CloneLink[] {
  const { clones = [] } = rule;
  return clones.flatMap(({ as, given }, clone) => {
    const { object, fields } = atomOf(rule, as);
    return fields.flatMap(({ field, value }) => {
      const to = clones.findIndex((other) => value.kind === "variable" && value.id === other.as);
      const isOnCycle = to >= 0 && objectsPointingAt(schema, [object]).has(objectOfAtom(rule, clones[to].as));
      return isOnCycle && given.includes(field) ? [{ clone, field, to }] : [];
    });
  });
}
