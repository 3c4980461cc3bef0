// From a rule of a model to its span of partial instances.

import type { Part } from "../../algebra/csets/cset.ts";
import { links } from "../../algebra/csets/schema.ts";
import type { Term } from "../../algebra/csets/terms.ts";
import type { Open, Rows, Spec } from "../../algebra/csets/types.ts";
import { fromComponents, inclusion } from "../../algebra/morphisms/maps.ts";
import { type Condition, exists } from "../../algebra/rewriting/conditions.ts";
import { type Rule as Span, rule as spanRule } from "../../algebra/rewriting/rule.ts";
import { InputError } from "../../model/errors.ts";
import { apply, atomRef, fieldOf, unequal } from "../../model/expressions.ts";
import type { Assignment, Creation, Expr, Rule } from "../../model/model.ts";
import { didYouMean } from "../../model/nearest.ts";
import type { TypedModel } from "../../model/typed.ts";
import { applicationCondition, rowsByName } from "./extensions.ts";
import { among, samePart } from "./named-instance.ts";
import { instanceOf, Outline, type OutlineRow } from "./outline.ts";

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
}

interface SpanWrite {
  readonly owner: Part;
  readonly field: number;
  readonly term: Term;
}

/** Sorts a rule's effects into writes that R states and those that it cannot. New parts join the outline's rows. */
function effects(rule: Rule, L: Outline, gone: readonly Part[], mayCoincide: (a: Part, b: Part) => boolean) {
  const values = new Map<string, Expr>();
  const created = new Map<number, Part>();
  for (const { count, atom } of rule.creations) {
    // Until L is complete, new parts are numbered from -1 down.
    if (!count) created.set(atom.id, { object: atom.object, row: -1 - created.size });
  }
  const termOf = (value: Expr, object: number, field: number): Term | undefined => {
    if (value.type.kind === "part") {
      const part = (value.kind === "variable" && created.get(value.id)) || L.reach(value, () => true);
      return part && !among(gone, part) ? part.row : undefined;
    }
    if (value.kind === "constant") return value.value;
    const made = L.variable(L.schema.objects[object].fields[field].name);
    values.set(made.variable, value);
    return made;
  };
  const writes: SpanWrite[] = [];
  const write = (owner: Part, field: number, value: Expr) => {
    const term = termOf(value, owner.object, field);
    return term !== undefined && writes.push({ owner, field, term }) > 0;
  };
  const unlinked = rule.creations.flatMap(({ atom }) => {
    const owner = created.get(atom.id);
    return atom.fields.flatMap(({ field, value }): Assignment[] => {
      if (!owner || L.attempt(() => write(owner, field, value))) return [];
      return [{ target: fieldOf(L.schema, atomRef(atom), field) as Assignment["target"], op: "=", value }];
    });
  });
  const owners = rule.assignments.map(({ target }) =>
    target.kind === "field" ? L.attempt(() => L.reach(target.of)) : undefined,
  );
  const unstated = rule.assignments.filter(({ target, op, value }, i) => {
    const owner = owners[i];
    if (!owner || target.kind !== "field") return true;
    if (among(gone, owner)) return false;
    // Two `+=` on one field add up, where a span would give it two values.
    const shared = rule.assignments.some(({ target: other }, j) => {
      if (j === i || other.kind !== "field" || other.object !== target.object || other.field !== target.field)
        return false;
      const second = owners[j];
      return !second || mayCoincide(owner, second);
    });
    const result = op === "=" ? value : apply(op === "+=" ? "+" : "-", target.type, target, value);
    return shared || !L.attempt(() => write(owner, target.field, result));
  });
  return { created: [...created.values()], writes, values, assignments: [...unlinked, ...unstated] };
}

/**
 * I cannot keep a link to a deleted part. One that the rule leaves standing is taken out of L and asked for by a
 * condition, so that it dangles as any other would.
 */
function danglingLinks(L: Outline, gone: readonly Part[], writes: readonly SpanWrite[]): Condition[] {
  const stated = L.instance();
  const dangling = links(L.schema).flatMap(({ object, field, target }) =>
    L.rows[object].flatMap((cells, row) => {
      const isSet = writes.some((write) => write.field === field && samePart(write.owner, { object, row }));
      const stays = !isSet && !among(gone, { object, row });
      return stays && among(gone, { object: target, row: cells[field] as number }) ? [{ cells, field }] : [];
    }),
  );
  for (const { cells, field } of dangling) cells[field] = undefined;
  return dangling.length > 0 ? [exists(inclusion(L.instance(), stated))] : [];
}

function legs(L: Outline, gone: readonly Part[], created: readonly Part[], writes: readonly SpanWrite[]) {
  const { schema } = L;
  const kept = L.rows.map((rows, object) => [...rows.keys()].filter((row) => !among(gone, { object, row })));
  const after = kept.map((rows, object) => [...rows, ...created.flatMap((p) => (p.object === object ? p.row : []))]);
  const renumbered = (object: number, cells: OutlineRow): OutlineRow =>
    schema.objects[object].fields.map(({ type }, field) => {
      const term = cells[field];
      return type.kind === "part" && term !== undefined ? after[type.object].indexOf(term as number) : term;
    });
  const side = (rows: readonly number[][], value: (write: SpanWrite) => Term | undefined) =>
    rows.map((listed, object) =>
      listed.map((row) => {
        const cells = [...(L.rows[object][row] ?? [])];
        for (const write of writes) if (samePart(write.owner, { object, row })) cells[write.field] = value(write);
        return renumbered(object, cells);
      }),
    );
  const [I, R] = [side(kept, () => undefined), side(after, ({ term }) => term)].map((rows) => instanceOf(schema, rows));
  const sameRows = kept.map((rows) => [...rows.keys()]);
  return [fromComponents(I, L.instance(), kept), fromComponents(I, R, sameRows)] as const;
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
  const semantics = rule.dangling === "cascade" ? "SPO" : "DPO";
  const doomed = pattern.atoms.filter(({ id }) => deleted.includes(id));
  // DPO refuses a match that puts a kept row on a deleted part, but a rule may follow a link to one.
  const admitsRow = (object: number) => semantics === "SPO" || !doomed.some((atom) => atom.object === object);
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
  const linked = danglingLinks(L, gone, effect.writes);
  const stated = conditions.map((condition) => applicationCondition(condition, L));
  const unshared = doomed.flatMap((a) =>
    pattern.atoms
      .filter((b) => pattern.overlap && b.object === a.object && !doomed.includes(b))
      .map((b) => unequal(atomRef(a), atomRef(b))),
  );
  const span = spanRule(...legs(L, gone, effect.created, effect.writes), {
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
  };
}
