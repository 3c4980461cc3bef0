// From a rule's effects to I, R and the two legs.
import type { Part } from "../../algebra/csets/cset.ts";
import { links } from "../../algebra/csets/schema.ts";
import type { Term } from "../../algebra/csets/terms.ts";
import { fromComponents, inclusion } from "../../algebra/morphisms/maps.ts";
import { type Condition, exists } from "../../algebra/rewriting/conditions.ts";
import { type CloneLink, isMergedAway, isMergedInto, linksAmongClones } from "../../model/cloning.ts";
import { apply, atomRef, fieldOf } from "../../model/expressions.ts";
import type { Assignment, Atom, Expr, Rule } from "../../model/model.ts";
import { among, samePart } from "./named-instance.ts";
import { instanceOf, type Outline, type OutlineRow } from "./outline.ts";

interface SpanWrite {
  readonly owner: Part;
  readonly field: number;
  readonly term: Term;
}

/** Until L is complete, new parts are numbered from -1 down. */
interface SpanEffects {
  readonly gone: readonly Part[];
  /** Clones among them. */
  readonly created: readonly Part[];
  readonly clones: readonly { readonly of: Part; readonly as: Part }[];
  readonly stated: readonly CloneLink[];
  readonly merges: readonly { readonly from: Part; readonly into: Part }[];
  readonly writes: readonly SpanWrite[];
  readonly values: ReadonlyMap<string, Expr>;
  /** The writes that R cannot state. */
  readonly assignments: readonly Assignment[];
}

const isWritten = (writes: readonly SpanWrite[], part: Part, field: number) =>
  writes.some((write) => write.field === field && samePart(write.owner, part));

/** Sorts a rule's effects into those that R states and those that it cannot. Links that they follow add rows to L. */
export function effects(
  rule: Rule,
  L: Outline,
  gone: readonly Part[],
  mayCoincide: (a: Part, b: Part) => boolean,
): SpanEffects {
  const values = new Map<string, Expr>();
  const created = new Map<number, Part>();
  for (const { count, atom } of rule.creations) {
    if (!count) created.set(atom.id, { object: atom.object, row: -1 - created.size });
  }
  const partOf = (id: number) => (created.get(id) ?? L.named.get(id)) as Part;
  const clones = (rule.clones ?? []).map(({ of, as }) => ({ of: partOf(of), as: partOf(as) }));
  const merges = (rule.merges ?? []).map(({ from, into }) => ({ from: partOf(from), into: partOf(into) }));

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
  const give = (atom: Atom, fields: Atom["fields"]) =>
    fields.flatMap(({ field, value }): Assignment[] => {
      if (L.attempt(() => write(partOf(atom.id), field, value))) return [];
      return [{ target: fieldOf(L.schema, atomRef(atom), field) as Assignment["target"], op: "=", value }];
    });

  const unlinked = rule.creations.flatMap(({ count, atom }) => {
    if (count || isMergedAway(rule, atom)) return [];
    const clone = isMergedInto(rule, atom) ? undefined : rule.clones?.find(({ as }) => as === atom.id);
    return give(
      atom,
      atom.fields.filter(({ field }) => clone?.given.includes(field) ?? true),
    );
  });
  const owners = rule.assignments.map(({ target }) =>
    target.kind === "field" ? L.attempt(() => L.reach(target.of)) : undefined,
  );
  const merging = merges.flatMap(({ from, into }) => [from, into]).filter(({ row }) => row >= 0);
  const unstated = rule.assignments.filter(({ target, op, value, wrap }, i) => {
    const owner = owners[i];
    if (!owner || target.kind !== "field") return true;
    if (among(gone, owner)) return false;
    if (merging.some((part) => part.object === owner.object && part.row !== owner.row && mayCoincide(owner, part)))
      return true;
    // Two `+=` on one field add up, where a span would give it two values.
    const shared = rule.assignments.some(({ target: other }, j) => {
      if (j === i || other.kind !== "field" || other.object !== target.object || other.field !== target.field)
        return false;
      const second = owners[j];
      return !second || mayCoincide(owner, second);
    });
    const unwrapped = op === "=" ? value : apply(op === "+=" ? "+" : "-", target.type, target, value);
    const result = wrap ? apply("wrap", target.type, unwrapped, wrap) : unwrapped;
    return shared || !L.attempt(() => write(owner, target.field, result));
  });
  // A merged part would have the values of both, so R states those of the one that stays.
  const restated = rule.pattern.atoms
    .filter((atom) => isMergedInto(rule, atom))
    .flatMap((atom) => {
      const fields = [...L.schema.objects[atom.object].fields.keys()]
        .filter((field) => !isWritten(writes, partOf(atom.id), field))
        .map((field) => ({ field, value: fieldOf(L.schema, atomRef(atom), field) }));
      return give(atom, fields);
    });
  const assignments = [...unlinked, ...restated, ...unstated];
  const stated = linksAmongClones(L.schema, rule);
  return { gone, created: [...created.values()], clones, stated, merges, writes, values, assignments };
}

/**
 * Takes two kinds of link out of L, and gives the condition that asks for them instead. I cannot keep a link to a
 * deleted part, so one that the rule leaves standing must be open to dangle. And a link to a cloned part must be open
 * for its owner to be copied.
 */
export function unstatedLinks(L: Outline, { gone, clones, merges, writes }: SpanEffects): Condition[] {
  const stated = L.instance();
  const [cloned, mergedAway] = [clones.map(({ of }) => of), merges.map(({ from }) => from)];
  const opened = links(L.schema).flatMap(({ object, field, target }) =>
    L.rows[object].flatMap((cells, row) => {
      const [owner, to] = [
        { object, row },
        { object: target, row: cells[field] as number },
      ];
      if (among(gone, owner)) return [];
      const heirs = [owner, ...clones.filter(({ of }) => samePart(of, owner)).map(({ as }) => as)];
      const stands = heirs.some((heir) => !among(mergedAway, heir) && !isWritten(writes, heir, field));
      return (stands && among(gone, to)) || (among(cloned, to) && !among(cloned, owner)) ? [{ cells, field }] : [];
    }),
  );
  for (const { cells, field } of opened) cells[field] = undefined;
  return opened.length > 0 ? [exists(inclusion(L.instance(), stated))] : [];
}

export function legs(L: Outline, { gone, created, clones, stated, merges, writes }: SpanEffects) {
  const { schema } = L;
  const before = (part: Part) => clones.find(({ as }) => samePart(as, part))?.of ?? part;
  const after = (part: Part) => merges.find(({ from }) => samePart(from, part))?.into ?? part;
  const all = L.rows.map((rows, object) => [
    ...rows.map((_, row) => ({ object, row })).filter((part) => !among(gone, part)),
    ...created.filter((part) => part.object === object),
  ]);
  const inI = all.map((parts) => parts.filter((part) => before(part).row >= 0));
  const inR = all.map((parts) => parts.filter((part) => after(part) === part));
  const rowInI = (part: Part) => inI[part.object].findIndex(({ row }) => row === part.row);
  const rowInR = (part: Part) => inR[part.object].findIndex(({ row }) => row === after(part).row);

  const side = (
    parts: readonly Part[][],
    rowOf: (part: Part) => number,
    value: (write: SpanWrite) => Term | undefined,
  ) => {
    const cellsOf = (part: Part): OutlineRow => {
      const cells = after(part) === part ? [...(L.cells(before(part)) ?? [])] : [];
      for (const write of writes) if (samePart(write.owner, part)) cells[write.field] = value(write);
      return schema.objects[part.object].fields.map(({ type }, field) => {
        const term = cells[field];
        return type.kind === "part" && term !== undefined ? rowOf({ object: type.object, row: term as number }) : term;
      });
    };
    return instanceOf(
      schema,
      parts.map((listed) => listed.map(cellsOf)),
    );
  };
  // A written field is open in I, but for a link between clones that lies over one of L.
  const inInterface = ({ owner, field, term }: SpanWrite) =>
    stated.some(
      (link) =>
        link.field === field &&
        samePart(clones[link.clone].as, owner) &&
        L.cells(before(owner))?.[field] === clones[link.to].of.row,
    )
      ? term
      : undefined;
  const [I, R] = [side(inI, rowInI, inInterface), side(inR, rowInR, ({ term }) => term)];
  return [
    fromComponents(
      I,
      L.instance(),
      inI.map((parts) => parts.map((part) => before(part).row)),
    ),
    fromComponents(
      I,
      R,
      inI.map((parts) => parts.map(rowInR)),
    ),
  ] as const;
}
