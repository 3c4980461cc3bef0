// Splits a rule's L into the part that carries a clock and the part that is completed when it rings.
import { linksInto } from "../../../algebra/csets/schema.ts";
import { isMergedAway, isMergedInto, isRemoved } from "../../../model/cloning.ts";
import {
  all,
  apply,
  atomRef,
  BOOL,
  constant,
  equal,
  exists,
  INT,
  not,
  partOf,
  substitute,
  unequal,
} from "../../../model/expressions.ts";
import type { Atom, Expr, Pattern, Rule } from "../../../model/model.ts";
import type { Layout } from "../storage/layout.ts";
import { partition, readsAny } from "../terms.ts";
import { flatten } from "./roots.ts";

export interface Basis {
  readonly clock: Pattern;
  /** The other atoms and conditions, which read the clock's atoms as given. */
  readonly completion?: Pattern;
}

const or = (a: Expr, b: Expr) => apply("or", BOOL, a, b);

export const deletedAtoms = (rule: Rule): Atom[] => rule.pattern.atoms.filter(({ id }) => rule.deleted.includes(id));

/** That no part which survives the firing would point at one that it deletes. */
function noneDangling(layout: Layout, rule: Rule): Expr {
  const deleted = deletedAtoms(rule);
  // A new part can equal no deleted one, so slot 0 stands in for it.
  const values = new Map(rule.creations.map(({ atom }) => [atom.id, constant(0, partOf(atom.object))]));
  for (const { variable, value } of rule.lets) values.set(variable.id, substitute(value, values));
  const read = (expr: Expr) => substitute(expr, values);

  const conditions = deleted.flatMap((atom) =>
    linksInto(layout.model.schema, atom.object).flatMap(({ object, field }) => {
      const gone = atomRef(atom);
      const going = rule.pattern.atoms
        .filter((other) => other.object === object && isRemoved(rule, other))
        .map(atomRef);
      const repointed = rule.assignments.flatMap(({ target, value }) =>
        target.kind === "field" && target.object === object && target.field === field
          ? [{ part: read(target.of), value: read(value) }]
          : [],
      );
      const source = layout.atom(object);
      const excused = [...going, ...repointed.map(({ part }) => part)];
      const points = equal(layout.read(atomRef(source), field), gone);
      const left = exists({
        atoms: [source],
        conditions: [points, ...excused.map((p) => unequal(atomRef(source), p))],
      });
      const set = repointed.map(({ part, value }) =>
        going.map((other) => equal(part, other)).reduce(or, unequal(value, gone)),
      );
      const created = rule.creations.flatMap(({ count, atom: made }) => {
        if (made.object !== object || isMergedAway(rule, made)) return [];
        const elsewhere = unequal(read(made.fields[field].value), gone);
        return [count ? or(apply("<=", BOOL, read(count), constant(0, INT)), elsewhere) : elsewhere];
      });
      return [not(left), ...set, ...created];
    }),
  );
  return all(conditions);
}

export function splitBasis(layout: Layout, rule: Rule): Basis {
  const goes = ({ id }: Atom) => rule.deleted.includes(id);
  const flat = flatten(layout, rule.pattern, (a, b) => !rule.pattern.overlap || goes(a) || goes(b));
  const dangling = rule.dangling === "block" ? [noneDangling(layout, rule)] : [];
  const conditions = [...flat.conditions, ...dangling];
  const rest = flat.atoms.slice(rule.basis ?? flat.atoms.length);
  if (rest.length === 0) return { clock: { ...flat, conditions } };
  const ids = new Set(rest.map(({ id }) => id));
  // The dangling condition is the basis's only if all that is deleted or merged is, even what it does not mention.
  const bears = (atom: Atom) => isRemoved(rule, atom) || isMergedInto(rule, atom);
  const waits = (condition: Expr) => readsAny(condition, ids) || (dangling.includes(condition) && rest.some(bears));
  const [later, own] = partition(conditions, waits);
  return {
    clock: { atoms: flat.atoms.slice(0, rule.basis), conditions: own, overlap: true },
    completion: { atoms: rest, conditions: later, overlap: true },
  };
}
