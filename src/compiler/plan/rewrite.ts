// What a firing or a `set` changes, and what is known about the parts that it changes.
import { links, linksInto, type Value } from "../../algebra/csets/schema.ts";
import { atomOf, isMergedAway, mergesOf } from "../../model/cloning.ts";
import { quantityOf } from "../../model/effects.ts";
import { atomRef, constant, INT } from "../../model/expressions.ts";
import type { Assignment, Atom, Creation, Expr, Rule } from "../../model/model.ts";
import { representative } from "../../model/varying.ts";
import type { CopyPlan } from "./copies.ts";
import { type FusedLoop, fuse } from "./matching/fusion.ts";
import type { EvaluationMode, Mutation, Planner } from "./planner.ts";
import type { Layout } from "./storage/layout.ts";
import { type FieldRef, fieldAt, refOf } from "./storage/storage.ts";
import { type Definition, signature } from "./terms.ts";

/** A link that a write, a creation or a merge, given by its place in the rewrite, points at a part. */
export interface NewLink {
  readonly link: FieldRef;
  readonly by: "write" | "creation" | "merge";
  readonly index: number;
  /** Whether the link is unique, and its target is not known to be vacant. */
  readonly mayBeTaken: boolean;
}

/**
 * Something that two firings of a round may contend for.
 * They conflict over it unless both share it, both clone it, or both set it as a record: a var that they never read.
 */
export interface Claim {
  readonly resource: string;
  readonly mode: "exclusive" | "shared" | "record" | "cloned";
  /** The atom by its id, or the write or new link by its place, whose part is claimed; and that part as the rule names it. */
  readonly on: "atom" | "write" | "link";
  readonly index: number;
  readonly part?: Expr;
}

export interface RewritePlan {
  readonly loops: readonly FusedLoop[];
  readonly lets: readonly Definition[];
  /** As written, and then one with no fields for the copies of each copied object. */
  readonly creations: readonly Creation[];
  readonly copies?: CopyPlan;
  /** The original of each clone. */
  readonly cloned: readonly Atom[];
  readonly merges: readonly { readonly from: Atom; readonly into: Atom }[];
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
  Partial<Pick<Rule, "lets" | "creations" | "dangling"> & Pick<RewritePlan, "copies">> & {
    readonly deleted?: readonly Atom[];
    /** For a firing, the rule, whose clones and merges are part of it. */
    readonly rule?: Rule;
  };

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
  const { assignments, deleted = [], rule, copies, dangling } = stated;
  const merges = rule ? mergesOf(rule) : [];
  const clones = rule?.clones?.map(({ of, as }) => ({ of: atomOf(rule, of), as })) ?? [];
  const copied = (copies?.shape.copied ?? []).map((object) => ({ count: constant(0, INT), atom: layout.atom(object) }));
  const made = [...(stated.creations ?? []), ...copied];
  const values = [...(stated.lets ?? []), ...assignments].map(({ value }) => planner.lower(value, mode));
  const later = [...(stated.lets ?? []).map(({ variable }) => variable), ...made.map(({ atom }) => atom)];
  // In a block, any read of a part may fail, since it may have been deleted.
  const { loops, read } = fuse(layout, mode === "block" ? [] : values, new Set(later.map(({ id }) => id)));
  const lower = (expr: Expr) => read(planner.lower(expr, mode));
  const lets = (stated.lets ?? []).map(({ variable, value }) => ({ variable, value: lower(value) }));
  const creations = made.map((creation) => lowerCreation(planner, creation, mode));
  const writes = assignments.map(({ target, op, value, wrap }) => ({
    ...{ target: lower(target) as Assignment["target"], op, value: lower(value), wrap },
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

  const claim = (atom: Atom, mode: Claim["mode"], ...kinds: string[]): Claim[] =>
    made.some((creation) => creation.atom.id === atom.id)
      ? []
      : kinds.map((kind) => ({
          resource: `${kind} ${atom.object}`,
          mode,
          on: "atom",
          index: atom.id,
          part: atomRef(atom),
        }));
  const going = (atom: Atom, blocks: boolean) =>
    claim(atom, "exclusive", "part", ...(blocks && linksInto(schema, atom.object).length > 0 ? ["target"] : []));
  const claims = [
    ...deleted.flatMap((atom) => going(atom, dangling === "block")),
    ...merges.flatMap(({ from, into }) => [...going(from, true), ...claim(into, "shared", "part")]),
    ...clones.flatMap(({ of }) => claim(of, "cloned", "original")),
  ];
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
    const add = (by: NewLink["by"], index: number, named?: Expr, byClone = false) => {
      const redirected = merges.some(({ from }) => from.object === target);
      const part = redirected ? undefined : named;
      const mayBeTaken = unique && !(part && facts.get(signature(layout.isPointedAt(part, link))) === false);
      // A target is as good as vacant if the part that holds it is one that this rewrite moves or deletes.
      const vacates =
        writesTo(link).length > 0 ||
        [...deleted, ...merges.map(({ from }) => from)].some((atom) => atom.object === object);
      if (mayBeTaken && vacates) layout.follow(layout.reverse(link));
      const onLink = { on: "link", index: newLinks.push({ link, by, index, mayBeTaken }) - 1, part } as const;
      if (unique) claims.push({ ...onLink, resource: `unique ${object} ${field}`, mode: "exclusive" });
      for (const kind of byClone ? ["target", "part", "original"] : ["target"])
        claims.push({ ...onLink, resource: `${kind} ${target}`, mode: "shared" });
    };
    for (const index of writesTo(link)) add("write", index, assignments[index].value);
    for (const [index, { count, atom }] of made.entries()) {
      if (atom.object !== object || (rule && isMergedAway(rule, atom))) continue;
      const byClone = index >= made.length - copied.length || clones.some(({ as }) => as === atom.id);
      add("creation", index, count || (byClone && copies) ? undefined : atom.fields[field].value, byClone);
    }
    for (const [index, { from }] of merges.entries()) {
      if (from.object !== target) continue;
      layout.follow(layout.reverse(link));
      if (unique) add("merge", index);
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
    ...merges.flatMap(({ from: { object } }) => [
      ...deletionMutations(layout, object),
      ...linksInto(schema, object).flatMap((link) => writeMutations(layout, refOf(link))),
    ]),
    ...deletions.flatMap(({ atom, known }) =>
      deletionMutations(layout, atom.object, { before: new Map(known), part: atom.id }),
    ),
  ];
  const rewrite: RewritePlan = {
    loops,
    lets,
    creations,
    copies,
    cloned: clones.map(({ of }) => of),
    merges,
    writes,
    deletions,
    cascades: dangling === "cascade",
    links: newLinks,
    claims,
  };
  return { rewrite, mutations };
}
