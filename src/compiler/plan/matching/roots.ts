// Links are functions, so a few atoms of a pattern, its roots, determine the rest.
import { isSpeculable } from "../../../model/effects.ts";
import {
  atomRef,
  children,
  conjuncts,
  constant,
  equal,
  freeVariables,
  mapPattern,
  objectOf,
  substitute,
  unequal,
} from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Atom, Expr, Pattern } from "../../../model/model.ts";
import type { EvaluationMode, Planner } from "../planner.ts";
import type { Layout } from "../storage/layout.ts";
import { fieldAt, refOf, type Storage } from "../storage/storage.ts";
import { baseOf, best, type Definition, type FieldExpr, factOf, partition, sides, signature } from "../terms.ts";
import { labelled } from "./labels.ts";

export interface Rooted {
  readonly roots: readonly Atom[];
  /** For each other atom, the path that reaches it. */
  readonly paths: ReadonlyMap<number, Expr>;
  /** All that a match must meet, in terms of the roots: stated fields, distinctness, then the written conditions. */
  readonly conditions: readonly Expr[];
  /** For each condition, the written one that it comes from, or the atom whose existence it tests. */
  readonly origins: ReadonlyMap<Expr, Expr | Atom>;
}

/** The same matches, with stated fields and distinctness spelt out as conditions. */
export function flatten(
  layout: Layout,
  { atoms, conditions, overlap }: Pattern,
  apart: (a: Atom, b: Atom) => boolean = () => !overlap,
): Pattern {
  const stated = atoms.flatMap((atom) =>
    atom.fields.map(({ field, value }) => equal(layout.read(atomRef(atom), field), value)),
  );
  const distinct = atoms.flatMap((b, i) =>
    atoms.slice(0, i).flatMap((a) => (a.object === b.object && apart(a, b) ? [unequal(atomRef(a), atomRef(b))] : [])),
  );
  const [safe, fallible] = partition(stated, isSpeculable);
  return {
    atoms: atoms.map((atom) => ({ ...atom, fields: [] })),
    conditions: [...safe, ...distinct, ...fallible, ...conditions],
    overlap: true,
  };
}

interface Determination {
  readonly paths: Map<number, Expr>;
  /** The equalities that the paths make true, and the tests that each unique inverse on them leads to a part. */
  readonly used: Set<Expr>;
  readonly guards: Map<Expr, number>;
}

/** Follows equalities from all that is not `open`, as far as they lead. */
function derive(layout: Layout, conditions: readonly Expr[], open: ReadonlySet<number>): Determination {
  const found: Determination = { paths: new Map(), used: new Set(), guards: new Map() };
  const isOpen = (id: number) => open.has(id) && !found.paths.has(id);
  const isUnique = (link: FieldExpr) => {
    const plan = fieldAt(layout, refOf(link));
    return plan.kind === "stored" && plan.unique;
  };
  const solve = (unknown: Expr, known: Expr): boolean => {
    const [from, to] = [baseOf(known), baseOf(unknown)];
    if (known.type.kind !== "part" || from === undefined || to === undefined || isOpen(from) || !isOpen(to))
      return false;
    const links: FieldExpr[] = [];
    for (let step = unknown; step.kind === "field"; step = step.of) links.push(step);
    if (!links.every(isUnique)) return false;
    let path = substitute(known, found.paths);
    for (const link of links.map(refOf)) {
      found.guards.set(layout.isPointedAt(path, link), to);
      path = layout.read(path, layout.reverse(link).field);
    }
    found.paths.set(to, path);
    return true;
  };
  for (;;) {
    const next = conditions.find((c) => !found.used.has(c) && sides(c).some(([a, b]) => solve(a, b)));
    if (!next) return found;
    found.used.add(next);
  }
}

function aggregatesOn(expr: Expr, atom: Atom): number {
  if (expr.kind === "aggregate") return freeVariables(expr).has(atom.id) ? 1 : 0;
  return children(expr).reduce((count, child) => count + aggregatesOn(child, atom), 0);
}

/** Drops `a != b` where a field of `a` and the same field of `b` are held to different values. */
function dropImplied(conditions: readonly Expr[]): Expr[] {
  const facts = groupBy(
    conditions.flatMap((condition) => factOf(condition) ?? []),
    ({ of }) => signature(of.of),
  );
  return conditions.filter((condition) => {
    if (condition.kind !== "apply" || condition.op !== "!=" || condition.args[0].type.kind !== "part") return true;
    const [a, b] = condition.args.map((side) => facts.get(signature(side)) ?? []);
    return !a.some((x) => b.some((y) => x.of.field === y.of.field && x.value !== y.value));
  });
}

/** `f != A and f != B` as `f == C`, where C is the only value left, since a stated value is quicker to keep. */
function lastValues(conditions: readonly Expr[]): Expr[] {
  const denials = conditions.flatMap((condition) => {
    const fact = condition.kind === "apply" && condition.op === "!=" ? factOf({ ...condition, op: "==" }) : undefined;
    return fact ? [{ condition, ...fact }] : [];
  });
  const replaced = new Map<Expr, Expr[]>();
  for (const group of groupBy(denials, ({ of }) => signature(of)).values()) {
    const [{ of, condition: first }] = group;
    const left =
      of.type.kind === "enum" ? of.type.values.filter((name) => !group.some(({ value }) => value === name)) : [];
    if (left.length !== 1) continue;
    for (const { condition } of group)
      replaced.set(condition, condition === first ? [equal(of, constant(left[0], of.type))] : []);
  }
  return conditions.flatMap((condition) => replaced.get(condition) ?? condition);
}

/** The conditions of a pattern one by one, with its stated fields. */
export const conditionsOf = (flat: Pattern): Expr[] => lastValues(flat.conditions.flatMap(conjuncts));

export function findRoots(layout: Layout, pattern: Pattern): Rooted {
  const flat = flatten(layout, pattern);
  const conditions = conditionsOf(flat);
  const open = new Set(flat.atoms.map(({ id }) => id));
  let found = derive(layout, conditions, open);
  while (found.paths.size < open.size) {
    const candidates = flat.atoms.filter(({ id }) => open.has(id) && !found.paths.has(id));
    // Of atoms that determine each other, take the one that keys counters, or else the one that needs no inverse.
    const root = best(candidates, (atom) => {
      const { paths, guards } = derive(layout, conditions, new Set([...open].filter((id) => id !== atom.id)));
      const counters = conditions.reduce((count, condition) => count + aggregatesOn(condition, atom), 0);
      return 1e6 * paths.size + 1e3 * Math.min(counters, 900) - guards.size;
    });
    open.delete(root.id);
    found = derive(layout, conditions, open);
  }
  const { paths, used, guards } = found;
  const origins = new Map<Expr, Expr | Atom>();
  for (const [guard, id] of guards) origins.set(guard, pattern.atoms.find((atom) => atom.id === id) as Atom);
  for (const condition of conditions) if (!used.has(condition)) origins.set(substitute(condition, paths), condition);
  const roots = flat.atoms.filter(({ id }) => !open.has(id));
  return { roots, paths, conditions: dropImplied([...origins.keys()]), origins };
}

/** Whether parts can be found by this value. Reals cannot: NaN is not equal to itself. */
export const isKeyType = (expr: Expr): boolean => expr.type.kind !== "real";

/**
 * Turns joins on attributes, or on several fields at once, into joins on one hidden link. From here on
 * every join that the planner can use is an equality of two parts.
 */
function keyJoins(layout: Layout, rooted: Rooted): Rooted {
  const joins = rooted.conditions.flatMap((condition) =>
    sides(condition).flatMap(([a, b]) => {
      const [x, y] = [baseOf(a), baseOf(b)];
      if (x === undefined || y === undefined || x >= y || !isKeyType(a) || !isKeyType(b)) return [];
      return rooted.roots.some(({ id }) => id === x || id === y) ? [{ condition, a, b, pair: `${x} ${y}` }] : [];
    }),
  );
  const isStored = (side: Expr): side is FieldExpr =>
    side.kind === "field" && fieldAt(layout, refOf(side)).kind === "stored";
  let { conditions } = rooted;
  for (const between of groupBy(joins, ({ pair }) => pair).values()) {
    const direct = between.flatMap(({ condition, a, b }) => (isStored(a) && isStored(b) ? [{ condition, a, b }] : []));
    if (direct.length === 0) continue;
    const isLink = ({ a }: { a: Expr }) => a.type.kind === "part";
    const groups = groupBy(direct, ({ a, b }) => `${signature(a.of)} ${signature(b.of)}`);
    const chosen = best([...groups.values()], (group) => group.length + (group.some(isLink) ? 100 : 0));
    if (between.some(isLink) && (chosen.length === 1 || !chosen.some(isLink))) continue;
    const [left, right] = (["a", "b"] as const).map((side) => {
      const { of } = chosen[0][side];
      const fields = chosen.map((join) => join[side].field);
      return layout.read(of, layout.key(objectOf(of), fields).field);
    });
    conditions = [equal(left, right), ...conditions.filter((c) => !chosen.some(({ condition }) => condition === c))];
  }
  return { ...rooted, conditions };
}

export function planRoots(planner: Planner, pattern: Pattern, mode: EvaluationMode): Rooted {
  const { layout, strategies } = planner;
  const rooted = findRoots(layout, mode === "maintained" ? mapPattern(pattern, (e) => labelled(planner, e)) : pattern);
  if (rooted.paths.size > 0) strategies.add("determined atoms");
  const keyed = mode === "maintained" ? keyJoins(layout, rooted) : rooted;
  if (keyed.conditions !== rooted.conditions) strategies.add("hidden key");
  return keyed;
}

/** The atoms that the roots determine, for code to name: all of them, or those that are `wanted`. */
export function planPaths(planner: Planner, { paths }: Rooted, wanted?: ReadonlySet<number>): Definition[] {
  const named = [...paths].filter(([id]) => wanted?.has(id) ?? true);
  return named.map(([id, path]) => ({ variable: { id, name: "" }, value: planner.lower(path, "firing") }));
}

/** Whether no two matches with these roots lead to the same part by this path. */
export function isOneToOne(storage: Storage, path: Expr, roots: readonly Atom[]): boolean {
  if (path.kind !== "field") return path.kind === "variable" && roots.length === 1 && path.id === roots[0].id;
  const plan = fieldAt(storage, refOf(path));
  return (
    (plan.kind === "unique inverse" || (plan.kind === "stored" && plan.unique)) && isOneToOne(storage, path.of, roots)
  );
}
