// With a rate, matches are counted and never listed: a factorised join. Each root has a view; a root's weight is its
// own factor of the rate times the totals of the views that hang off it; and a match is drawn from the top down.
// A factor that follows time is counted under a bound for each part, and the draw is then thinned.
import { effects, type HiddenRead, isTotal } from "../../../model/effects.ts";
import {
  apply,
  atomRef,
  BOOL,
  children,
  constant,
  contains,
  equal,
  freeVariables,
  INT,
  objectOf,
  REAL,
  readsClock,
} from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import { representative } from "../../../model/varying.ts";
import type { Planner } from "../planner.ts";
import { COUNTER } from "../storage/layout.ts";
import { fieldAt, refOf, type Storage } from "../storage/storage.ts";
import { baseOf, best, isGlobal, partition, readsOnly, replacePath, sides, signature } from "../terms.ts";
import { totalOf } from "./aggregates.ts";
import { readsOf } from "./reads.ts";
import type { Rooted } from "./roots.ts";
import type { MaterializedView } from "./watchers.ts";

export interface ProductNode {
  readonly atom: Atom;
  readonly view: number;
  /** The key under which its parent finds it. */
  readonly at?: Expr;
  /** Whether it has any factor of the rate. Otherwise its weight only counts partners. */
  readonly hasFactors: boolean;
  /** Its factors that follow time. */
  readonly timed?: Expr;
  readonly children: readonly ProductNode[];
}

export const nodesOf = (trees: readonly ProductNode[]): ProductNode[] =>
  trees.flatMap((node) => [node, ...nodesOf(node.children)]);

export interface Product {
  /** One tree for each set of roots that share nothing with the rest. */
  readonly trees: readonly ProductNode[];
  /** Conditions that are tested on each draw. A draw that fails one is a null event. */
  readonly residual: readonly Expr[];
}

const ONE = constant(1, REAL);

export const multiply = (factors: readonly Expr[]): Expr =>
  factors.length === 0 ? ONE : factors.reduce((a, b) => apply("*", REAL, a, b));

export function neverNegative(expr: Expr): boolean {
  if (expr.kind === "constant") return Number(representative(expr)) >= 0;
  if (expr.kind === "aggregate") return expr.op === "count";
  if (expr.kind !== "apply") return (expr as HiddenRead).stands === COUNTER;
  if (expr.op === "if") return expr.args.slice(1).every(neverNegative);
  return (
    ["exp", "abs", "sqrt"].includes(expr.op) || (["+", "*", "/"].includes(expr.op) && expr.args.every(neverNegative))
  );
}

/** The factors of a rate, as far as splitting it separates what they read. */
export function factorsOf(rate: Expr, staysTogether: (factor: Expr) => boolean): Expr[] {
  if (rate.kind !== "apply" || staysTogether(rate)) return [rate];
  const [a, b, c] = rate.args;
  if (rate.op === "*") return [...factorsOf(a, staysTogether), ...factorsOf(b, staysTogether)];
  if (rate.op === "/") {
    return [
      ...factorsOf(a, staysTogether),
      ...factorsOf(b, staysTogether).map((factor) => apply("/", REAL, ONE, factor)),
    ];
  }
  const isZero = (expr: Expr) => expr.kind === "constant" && representative(expr) === 0;
  if (rate.op === "if" && (isZero(b) || isZero(c))) {
    const factors = factorsOf(isZero(c) ? b : c, staysTogether);
    // Split from its guard, a factor such as `1 / p.n` would be worked out where it has no value.
    const needsGuard = (factor: Expr) => (!isGlobal(factor) || readsClock(factor)) && effects(factor).partial;
    if (!factors.some(needsGuard)) return [apply("if", REAL, a, isZero(c) ? ONE : b, isZero(c) ? c : ONE), ...factors];
  }
  return [rate];
}

/** Splits off the conditions that read no atom, unless one of them may be guarding a condition that can fail. */
export function hoist(planner: Planner, { roots, conditions }: Rooted): { gates: Expr[]; local: Expr[] } {
  const [gates, local] = partition(conditions, isGlobal);
  if (!local.every(isTotal)) return { gates: [], local: [...conditions] };
  if (gates.length > 0 && roots.length > 0) planner.strategies.add("hoisting");
  return { gates, local };
}

interface Equijoin {
  readonly condition: Expr;
  readonly paths: readonly Expr[];
}

const touches = ({ paths }: Equijoin, { id }: Atom) => paths.some((path) => baseOf(path) === id);

const mayBeNone = (storage: Storage, path: Expr) =>
  contains(path, (e) => e.kind === "field" && fieldAt(storage, refOf(e)).kind === "unique inverse");

/** The path through which alone a lowered factor reads its root, if many roots may share its end and the factor can change. */
export function sharedPath(planner: Planner, factor: Expr): Expr | undefined {
  const { layout } = planner;
  const isShared = (path: Expr): boolean => {
    if (path.kind !== "field") return false;
    const plan = fieldAt(layout, refOf(path));
    return plan.kind === "key" || (plan.kind === "stored" && !plan.unique) || isShared(path.of);
  };
  const pathsIn = (expr: Expr): Expr[] => [
    ...(expr.type.kind === "part" &&
    freeVariables(factor).has(baseOf(expr) as number) &&
    isShared(expr) &&
    !mayBeNone(layout, expr)
      ? [expr]
      : []),
    ...children(expr).flatMap(pathsIn),
  ];
  return pathsIn(factor).find((path) => {
    const end = layout.atom(objectOf(path));
    const seen = replacePath(factor, path, atomRef(end));
    return readsOnly(seen, end) && readsOf(layout, [end], [], [planner.lower(seen, "maintained")]).length > 0;
  });
}

/** A function that plans the product; or nothing, if a factor reads two roots in a way that no shared key explains. */
export function draftProduct(
  planner: Planner,
  roots: readonly Atom[],
  stated: readonly Expr[],
  statedFactors: readonly Expr[],
): (() => Product) | undefined {
  const { layout } = planner;
  let conditions = [...stated];
  let factors = statedFactors.map((factor) => planner.lower(factor, "maintained"));
  const allTotal = conditions.every(isTotal);
  let joins: Equijoin[] = conditions.flatMap((condition) => {
    const [paths] = sides(condition);
    const [a, b] = paths?.map(baseOf) ?? [];
    return a !== undefined && b !== undefined && a !== b && paths[0].type.kind === "part" ? [{ condition, paths }] : [];
  });
  const componentOf = (root: Atom): Atom[] => {
    const reached = new Set([root]);
    for (const atom of reached) {
      for (const other of roots) if (joins.some((j) => touches(j, atom) && touches(j, other))) reached.add(other);
    }
    return roots.filter((atom) => reached.has(atom));
  };

  // Roots that all meet at one part hang off a stand-in for it, so that a change to one leaves the others alone.
  const hub = (members: readonly Atom[]): Atom | undefined => {
    const inside = joins.filter((join) => members.some((atom) => touches(join, atom)));
    // So does a lone root whose rate is its town's.
    const lone =
      members.length === 1 && allTotal
        ? factors.filter((factor) => !isGlobal(factor) && readsOnly(factor, members[0]))
        : [];
    const shared = lone.flatMap((factor) => sharedPath(planner, factor) ?? []).slice(0, 1);
    const paths = new Map([...inside.flatMap((join) => join.paths), ...shared].map((path) => [signature(path), path]));
    if (paths.size !== members.length) return undefined;
    const centre = layout.atom(objectOf([...paths.values()][0]));
    const viaCentre = (expr: Expr) => {
      const seen = [...paths.values()].reduce((e, path) => replacePath(e, path, atomRef(centre)), expr);
      if (readsOnly(seen, centre)) return seen;
      // What reads one root and the shared part can reach that part from that root.
      const path = [...paths.values()].find((p) => readsOnly(seen, centre, { id: baseOf(p) as number }));
      return path ? replacePath(seen, atomRef(centre), path) : expr;
    };
    const spokes = [...paths.values()].map((path): Equijoin => {
      return { condition: equal(path, atomRef(centre)), paths: [path, atomRef(centre)] };
    });
    conditions = conditions.filter((c) => !inside.some(({ condition }) => condition === c)).map(viaCentre);
    conditions.push(...spokes.map(({ condition }) => condition));
    factors = factors.map(viaCentre);
    const others = joins.filter((join) => !inside.includes(join));
    joins = [...others, ...spokes];
    return centre;
  };
  const components = roots.map(componentOf).filter((members, i) => members[0] === roots[i]);
  const tops = components.map(
    (members) => hub(members) ?? best(members, (atom) => joins.filter((j) => touches(j, atom)).length),
  );
  if (factors.some((factor) => freeVariables(factor).size > 1)) return undefined;
  return () => plantTrees(planner, { roots, tops, joins, conditions, factors });
}

interface ProductDraft {
  readonly roots: readonly Atom[];
  /** The root or the stand-in at the top of each tree. */
  readonly tops: readonly Atom[];
  readonly joins: readonly Equijoin[];
  readonly conditions: readonly Expr[];
  readonly factors: readonly Expr[];
}

function plantTrees(planner: Planner, { roots, tops, joins, conditions, factors }: ProductDraft): Product {
  const isAlone = roots.length === 1 && tops[0] === roots[0];
  const placed = new Set(tops);
  const used = new Set<string>();
  const plant = (atom: Atom, key?: Expr, at?: Expr): ProductNode => {
    const arms = roots.flatMap((root) => {
      const join = !placed.has(root) && joins.find((j) => touches(j, atom) && touches(j, root));
      if (!join) return [];
      placed.add(root);
      used.add(signature(join.condition));
      const [own, theirs] = baseOf(join.paths[0]) === root.id ? join.paths : [join.paths[1], join.paths[0]];
      return [{ root, own, theirs }];
    });
    const children = arms.map(({ root, own, theirs }) => plant(root, own, theirs));
    // With one root every condition is met exactly and in order. With more, one that can fail waits for a complete match.
    const filter = conditions.filter((c) => isAlone || (readsOnly(c, atom) && !isGlobal(c) && isTotal(c)));
    for (const condition of filter) used.add(signature(condition));
    const views = children.map(({ view }) => planner.watchers[view] as MaterializedView);
    const totals = children.map(({ at }, i) => totalOf(planner, views[i], at));
    const own = factors.filter((factor) => (isGlobal(factor) ? atom === tops[0] : readsOnly(factor, atom)));
    const [changing, steady] = partition(own, readsClock);
    const timed = changing.length > 0 ? planner.lower(multiply(changing), "maintained") : undefined;
    const signedBelow = children.flatMap(({ view, at }, i) => (views[i].signs ? [{ view, at: at as Expr }] : []));
    const signs = signedBelow.length > 0 || !own.every(neverNegative) ? signedBelow : undefined;
    // A factor is not read for a part that has no partner.
    const partnered = totals.map((total) => apply("!=", BOOL, total, constant(0, INT)));
    const counted = views.every((view) => !view.weight) && own.length === 0;
    const weight = own.length + totals.length > 0 ? multiply([...steady, ...totals]) : undefined;
    const view = planner.view(atom, [...filter, ...(counted ? [] : partnered)], {
      key,
      weight,
      envelope: timed,
      signs,
    });
    if (timed) planner.strategies.add("bound for each part");
    if (signs) planner.strategies.add("signed factors");
    if (isAlone) planner.strategies.add(weight ? "weighted bag" : "bag");
    return {
      atom,
      view: view.id,
      at: at && planner.lower(at, "maintained"),
      hasFactors: own.length > 0,
      timed,
      children,
    };
  };
  const trees = tops.map((top) => plant(top));
  const residual = conditions.filter((condition) => !used.has(signature(condition)));

  const { strategies } = planner;
  if (trees.length > 1) strategies.add("product");
  for (const { atom, children } of trees) {
    if (children.length > 0) strategies.add(roots.includes(atom) ? "product on a bridge" : "product on a key");
  }
  if (residual.length > 0) strategies.add("null events");
  return { trees, residual: residual.map((condition) => planner.lower(condition, "firing")) };
}
