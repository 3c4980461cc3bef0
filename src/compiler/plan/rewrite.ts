// What a firing or a `set` changes, and what is known about the parts that it changes.
import { links, linksInto, type Value } from "../../algebra/csets/schema.ts";
import { quantityOf } from "../../model/effects.ts";
import { atomRef } from "../../model/expressions.ts";
import type { Assignment, Atom, Creation, Expr, Rule } from "../../model/model.ts";
import { representative } from "../../model/varying.ts";
import type { EvaluationMode, Mutation, Planner } from "./planner.ts";
import type { Layout } from "./storage/layout.ts";
import { type FieldRef, fieldAt, refOf } from "./storage/storage.ts";
import { type Definition, signature } from "./terms.ts";

/** A link that a write or a creation, given by its place in the rewrite, points at a part. */
export interface NewLink {
  readonly link: FieldRef;
  readonly by: "write" | "creation";
  readonly index: number;
  /** Whether the link is unique, and its target is not known to be vacant. */
  readonly mayBeTaken: boolean;
}

/** Something that two firings of a round may contend for. They conflict over it unless both share it, or both set it as a record: a var that they never read. */
export interface Claim {
  readonly resource: string;
  readonly mode: "exclusive" | "shared" | "record";
  /** The deletion, write or new link whose part is claimed, and that part as the rule names it. */
  readonly on: "deletion" | "write" | "link";
  readonly index: number;
  readonly part?: Expr;
}

export interface RewritePlan {
  readonly lets: readonly Definition[];
  readonly creations: readonly Creation[];
  /** `old` is the value that is written over, if the rule's conditions fix it. */
  readonly writes: readonly (Assignment & { readonly old?: Value })[];
  readonly deletions: readonly {
    readonly atom: Atom;
    readonly known: readonly (readonly [field: number, value: Value])[];
  }[];
  readonly cascades: boolean;
  readonly links: readonly NewLink[];
  readonly claims: readonly Claim[];
}

type StatedRewrite = Pick<Rule, "assignments"> &
  Partial<Pick<Rule, "lets" | "creations" | "dangling">> & { readonly deleted?: readonly Atom[] };

const variableOf = (part?: Expr) => (part?.kind === "variable" ? part.id : undefined);

/** What it does to the inverse of a unique link when a target is taken or freed. */
function occupancy(layout: Layout, link: FieldRef, taken: boolean, target?: Expr): Mutation[] {
  const { inverse } = fieldAt(layout, link);
  if (!inverse || fieldAt(layout, inverse).kind !== "unique inverse") return [];
  return [{ ...inverse, before: new Map([[inverse.field, !taken]]), after: taken, part: variableOf(target) }];
}

const fieldsOf = ({ model }: Layout, table: number) =>
  model.schema.objects[table].fields.map((_, field) => ({ table, field }));

export function creationMutations(layout: Layout, table: number, atom?: Atom): Mutation[] {
  return fieldsOf(layout, table).flatMap((link) => occupancy(layout, link, true, atom?.fields[link.field].value));
}

export function deletionMutations(layout: Layout, table: number, known: Partial<Mutation> = {}): Mutation[] {
  return [{ table, ...known }, ...fieldsOf(layout, table).flatMap((link) => occupancy(layout, link, false))];
}

export function writeMutations(layout: Layout, ref: FieldRef, known: Partial<Mutation> = {}, value?: Expr): Mutation[] {
  return [{ ...ref, ...known }, ...occupancy(layout, ref, false), ...occupancy(layout, ref, true, value)];
}

export function lowerCreation(planner: Planner, { count, atom }: Creation, mode: EvaluationMode): Creation {
  const fields = atom.fields.map(({ field, value }) => ({ field, value: planner.lower(value, mode) }));
  return { count: count && planner.lower(count, mode), atom: { ...atom, fields } };
}

/** `facts` gives the values that the conditions fix, by the signature of a path. Also gives the rewrite's mutations. */
export function planRewrite(
  planner: Planner,
  stated: StatedRewrite,
  mode: EvaluationMode,
  facts: ReadonlyMap<string, Value> = new Map(),
) {
  const { layout } = planner;
  const { schema } = layout.model;
  const { assignments, deleted = [], creations: made = [], dangling } = stated;
  const lower = (expr: Expr) => planner.lower(expr, mode);
  const lets = (stated.lets ?? []).map(({ variable, value }) => ({ variable, value: lower(value) }));
  const creations = made.map((creation) => lowerCreation(planner, creation, mode));
  const writes = assignments.map(({ target, op, value }) => ({
    ...{ target: lower(target) as Assignment["target"], op, value: lower(value) },
    old: op === "=" ? facts.get(signature(target)) : undefined,
  }));
  const writesTo = ({ table, field }: FieldRef) =>
    [...assignments.keys()].filter((i) => quantityOf(assignments[i].target) === `${table} ${field}`);
  const deletions = deleted.map((atom) => ({
    atom,
    known: fieldsOf(layout, atom.object).flatMap((ref) => {
      const value = writesTo(ref).length > 0 ? undefined : facts.get(signature(layout.read(atomRef(atom), ref.field)));
      return value === undefined ? [] : [[ref.field, value] as const];
    }),
  }));

  const claims: Claim[] = deleted.flatMap((atom, index) => {
    const blocks = dangling === "block" && linksInto(schema, atom.object).length > 0;
    const kinds = blocks ? ["part", "target"] : ["part"];
    return kinds.map((kind) => ({
      resource: `${kind} ${atom.object}`,
      mode: "exclusive" as const,
      on: "deletion" as const,
      index,
      part: atomRef(atom),
    }));
  });
  for (const [index, { target, op }] of assignments.entries()) {
    const part = target.kind === "field" ? target.of : undefined;
    claims.push({
      resource: `write ${quantityOf(target)}`,
      mode: op === "=" ? "exclusive" : "shared",
      on: "write",
      index,
      part,
    });
  }
  const newLinks: NewLink[] = [];
  for (const { object, field, target, unique } of links(schema)) {
    const link = { table: object, field };
    const add = (by: NewLink["by"], index: number, part?: Expr) => {
      const mayBeTaken = unique && !(part && facts.get(signature(layout.isPointedAt(part, link))) === false);
      // A target is as good as vacant if the part that holds it is one that this rewrite moves or deletes.
      const vacates = writesTo(link).length > 0 || deleted.some((atom) => atom.object === object);
      if (mayBeTaken && vacates) layout.follow(layout.reverse(link));
      const claim = { on: "link", index: newLinks.push({ link, by, index, mayBeTaken }) - 1, part } as const;
      if (unique) claims.push({ ...claim, resource: `unique ${object} ${field}`, mode: "exclusive" });
      claims.push({ ...claim, resource: `target ${target}`, mode: "shared" });
    };
    for (const index of writesTo(link)) add("write", index, assignments[index].value);
    for (const [index, { count, atom }] of made.entries()) {
      if (atom.object === object) add("creation", index, count ? undefined : atom.fields[field].value);
    }
  }

  const mutations = [
    ...made.flatMap(({ count, atom }) => creationMutations(layout, atom.object, count ? undefined : atom)),
    ...writes.flatMap(({ target, op, value, old }) => {
      if (target.kind === "var") return [];
      const after = op === "=" && value.kind === "constant" ? representative(value) : undefined;
      return writeMutations(
        layout,
        refOf(target),
        { before: new Map([[target.field, old]]), after, part: variableOf(target.of) },
        value,
      );
    }),
    ...deletions.flatMap(({ atom, known }) =>
      deletionMutations(layout, atom.object, { before: new Map(known), part: atom.id }),
    ),
  ];
  const rewrite: RewritePlan = {
    lets,
    creations,
    writes,
    deletions,
    cascades: dangling === "cascade",
    links: newLinks,
    claims,
  };
  return { rewrite, mutations };
}
