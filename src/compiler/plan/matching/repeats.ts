// "At least n neighbours" is often written as a pattern with n copies of one arm. A search for those is slow, but
// where arms can meet only by sharing one key, such as the neighbour, it is a count of keys, which a counter can keep.
import { Partition } from "../../../algebra/morphisms/partition.ts";
import { isTotal } from "../../../model/effects.ts";
import {
  aggregate,
  all,
  apply,
  atomRef,
  BOOL,
  constant,
  equal,
  exists,
  freeVariables,
  INT,
  not,
  prefixes,
  substitute,
  unequal,
} from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Atom, Expr, Pattern } from "../../../model/model.ts";
import type { Layout } from "../storage/layout.ts";
import { fieldAt, refOf, turnsOver } from "../storage/storage.ts";
import { baseOf, partition, readsAny, readsOnly, replacePath, signature } from "../terms.ts";
import { mustDiffer, type PathPair, pathsCompared } from "./congruence.ts";
import { findRoots } from "./roots.ts";

/** Some roots of a pattern, and the conditions that read no others. */
type Arm = Pick<Pattern, "atoms" | "conditions">;

const idsOf = (atoms: readonly Atom[]) => new Set(atoms.map(({ id }) => id));
const existing = (arm: Arm) => exists({ ...arm, overlap: true });

/** The groups into which the conditions join the atoms, each in the order of its objects. */
function armsOf({ atoms, conditions }: Arm): Arm[] {
  const joined = new Partition();
  for (const condition of conditions) {
    const read = [...atoms.keys()].filter((i) => freeVariables(condition).has(atoms[i].id));
    for (const other of read) joined.join(read[0], other);
  }
  return [...groupBy(atoms, (atom) => joined.find(atoms.indexOf(atom))).values()].map((own) => ({
    atoms: own.toSorted((a, b) => a.object - b.object),
    conditions: conditions.filter((condition) => readsAny(condition, idsOf(own))),
  }));
}

/** Text that is equal for two arms that are copies of each other. */
function shapeOf({ atoms, conditions }: Arm): string {
  const texts = conditions.map((condition) =>
    condition.kind === "apply" && (condition.op === "==" || condition.op === "!=")
      ? `${condition.op} ${condition.args.map((side) => signature(side, atoms)).sort()}`
      : signature(condition, atoms),
  );
  return `${atoms.map(({ object }) => object)} ${[...new Set(texts)].sort().join(";")}`;
}

/** A condition that equates a path from some atoms, their `own`, with a path from elsewhere. */
interface Alias {
  readonly condition: Expr;
  readonly own: Expr;
  readonly other: Expr;
}

function aliasesOf(atoms: readonly Atom[], conditions: readonly Expr[]): Alias[] {
  return conditions.flatMap((condition) => {
    const [[own], [other]] = partition(pathsCompared("==", condition) ?? [], (side) => readsAny(side, idsOf(atoms)));
    return own && other ? [{ condition, own, other }] : [];
  });
}

/** Equivalent conditions, in which the side `kept` of each alias stands for its other side everywhere else. */
function preferring(kept: "own" | "other", atoms: readonly Atom[], stated: readonly Expr[]): readonly Expr[] {
  return stated.reduce((conditions, _, i) => {
    const [alias] = aliasesOf(atoms, [conditions[i]]);
    if (!alias) return conditions;
    const [path, by] = kept === "own" ? [alias.other, alias.own] : [alias.own, alias.other];
    return conditions.map((condition, j) => (j === i ? condition : replacePath(condition, path, by)));
  }, stated);
}

/** Whether some part agrees with the root on these paths, and meets the `others`. */
function rivalExists(layout: Layout, rival: Atom, agrees: readonly PathPair[], others: readonly Expr[]): Expr {
  const matching = (...conditions: Expr[]) => ({ atoms: [rival], conditions, overlap: true });
  const isFixedLink = ([path]: PathPair) =>
    path.kind === "field" &&
    path.of.kind === "variable" &&
    path.type.kind === "part" &&
    !fieldAt(layout, refOf(path)).varies;
  if (agrees.length !== 2 || turnsOver(layout, rival.object) || !agrees.every(isFixedLink))
    return exists(matching(...agrees.map((pair) => equal(...pair)), ...others));
  // Edges that never change are asked once each. Two equalities would get a hash index, which takes longer to build
  // than a look through the edges at whichever end has fewer.
  const degrees = agrees.map((pair) => aggregate("count", INT, matching(equal(...pair))));
  const searches = agrees.map((pair, i) => exists(matching(equal(...pair), not(unequal(...agrees[1 - i])), ...others)));
  return apply("if", BOOL, apply("<", BOOL, ...degrees), ...searches);
}

/** How many values a key takes over the matches of an arm. Of the roots that lead to one value, the oldest counts. */
function keyCount(layout: Layout, arm: Arm, key: Expr): Expr {
  const [[lead], rest] = partition(arm.atoms, ({ id }) => id === baseOf(key));
  // What reads the outer match only through the root's own links can be kept in a counter.
  const [theirs, own] = partition(preferring("own", [lead], arm.conditions), (c) => readsAny(c, idsOf(rest)));
  const conditions = [...own, ...armsOf({ atoms: rest, conditions: theirs }).map(existing)];
  if (key.kind !== "variable") {
    const rival = layout.atom(lead.object);
    const asRival = (expr: Expr) => substitute(expr, new Map([[lead.id, atomRef(rival)]]));
    const aliases = aliasesOf([lead], own);
    const shared = [key, ...aliases.map((alias) => alias.own)];
    // A rival agrees with the root on the shared paths, so it meets each condition that reads no more of it than those.
    const others = conditions
      .filter((condition) => aliases.every((alias) => alias.condition !== condition))
      .map((condition) => shared.reduce((so, path) => replacePath(so, asRival(path), path), asRival(condition)))
      .filter((condition) => freeVariables(condition).has(rival.id));
    const isOlder = apply("<", BOOL, ...[rival, lead].map((atom) => apply("birth", INT, atomRef(atom))));
    const agrees = shared.map((path) => [asRival(path), path] as const);
    conditions.push(not(rivalExists(layout, rival, agrees, [isOlder, ...others])));
  }
  return aggregate("count", INT, { atoms: [lead], conditions, overlap: true });
}

/** The inequalities between the paths of two arms. */
const between = (apart: readonly PathPair[], a: Arm, b: Arm) =>
  apart.filter((pair) => [a, b].every(({ atoms }) => pair.some((path) => readsAny(path, idsOf(atoms)))));

const pairsOf = <T>(items: readonly T[]) => items.flatMap((b, i) => items.slice(0, i).map((a) => [a, b] as const));

/** The roots that can be counted without going through a table: those that the outer match leads to, if it matters. */
function leadsOf({ atoms, conditions }: Arm): readonly Atom[] {
  const anchored = aliasesOf(atoms, conditions).map(({ own }) => baseOf(own));
  if (anchored.length > 0) return atoms.filter(({ id }) => anchored.includes(id));
  const outer = conditions.filter((condition) => !readsOnly(condition, ...atoms));
  if (outer.length === 0) return atoms;
  // A counter can leave out one part.
  const sides = (outer.length === 1 && pathsCompared("!=", outer[0])) || [];
  return atoms.filter(({ id }) => sides.some((side) => side.kind === "variable" && side.id === id));
}

/** A path of the first copy such that two copies meet the inequalities between them just when it differs. */
function keyOf(layout: Layout, copies: readonly Arm[], apart: readonly PathPair[]): Expr | undefined {
  const [{ atoms, conditions }] = copies;
  const inCopy = (path: Expr, copy: Arm) =>
    substitute(path, new Map(atoms.map(({ id }, i) => [id, atomRef(copy.atoms[i])])));
  const isKey = (path: Expr) =>
    pairsOf(copies).every(([a, b]) => {
      const [keys, asked] = [[inCopy(path, a), inCopy(path, b)] as const, between(apart, a, b)];
      const given = [...a.conditions, ...b.conditions];
      return (
        mustDiffer(layout, [...given, ...asked.map((pair) => unequal(...pair))], keys) &&
        asked.every((pair) => mustDiffer(layout, [...given, unequal(...keys)], pair))
      );
    });
  const leads = leadsOf(copies[0]);
  const paths = [...apart, ...conditions.map((condition) => pathsCompared("==", condition) ?? [])].flat();
  return paths
    .flatMap(prefixes)
    .filter((path) => readsAny(path, idsOf(leads)))
    .sort((a, b) => prefixes(a).length - prefixes(b).length)
    .filter((path, i, sorted) => sorted.findIndex((other) => signature(other) === signature(path)) === i)
    .find(isKey);
}

/** An `exists` as counts of keys. Nothing unless an arm is repeated, and the two agree in every state. */
export function countedRepeats(layout: Layout, expr: Expr): Expr | undefined {
  if (expr.kind !== "aggregate" || expr.op !== "exists") return undefined;
  const { pattern } = expr;
  if (new Set(pattern.atoms.map(({ object }) => object)).size === pattern.atoms.length) return undefined;
  const { roots, conditions: stated } = findRoots(layout, pattern);
  if (!stated.every(isTotal)) return undefined;
  // Arms stay separate if one reads the outer match through another's link, as in `b: Edge(src = a.src)`.
  const [inner, gates] = partition(preferring("other", roots, stated), (c) => readsAny(c, idsOf(roots)));
  const isBetweenRoots = (c: Expr) => pathsCompared("!=", c)?.every((path) => readsAny(path, idsOf(roots))) ?? false;
  const groups = armsOf({ atoms: roots, conditions: inner.filter((condition) => !isBetweenRoots(condition)) });
  const arms = groups.map(({ atoms }) => ({
    atoms,
    conditions: inner.filter((c) => roots.every((root) => atoms.includes(root) || !freeVariables(c).has(root.id))),
  }));
  const apart = inner.filter(isBetweenRoots).map((condition) => pathsCompared("!=", condition) as PathPair);
  const shapes = [...groupBy(arms, shapeOf).values()];
  if (shapes.length === arms.length) return undefined;

  const neverMeet = (a: Arm, b: Arm) =>
    between(apart, a, b).every((pair) => mustDiffer(layout, [...a.conditions, ...b.conditions], pair));
  if (!pairsOf(shapes).every(([these, those]) => these.every((a) => those.every((b) => neverMeet(a, b)))))
    return undefined;
  const found = shapes.map((copies) => {
    if (copies.length === 1) return existing(copies[0]);
    const key = keyOf(layout, copies, apart);
    return key && apply(">=", BOOL, keyCount(layout, copies[0], key), constant(copies.length, INT));
  });
  return found.every((each) => each !== undefined) ? all([...gates, ...found]) : undefined;
}
