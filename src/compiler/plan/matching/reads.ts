// What an expression reads, and by which route from a root. Triggers walk these routes backwards.
import { children, contains } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import { COMPARISONS } from "../../../model/operators.ts";
import type { Planner } from "../planner.ts";
import type { FieldRef, Layout } from "../storage/layout.ts";
import { cannotFail, factOf, isGlobal, readsOnly, signature } from "./terms.ts";
import { isOwn, type Read, type Route, type Threshold } from "./watchers.ts";

/** The routes by which a part may be reached; `undefined` stands for any part at all. */
type Reach = readonly (Route | undefined)[];
const ANYWHERE: Reach = [undefined];

/** The read of a comparison between a global number and a root's own threshold, among parts that stay as they are. */
function crossingOf(layout: Layout, expr: Expr, root: Atom): Read | undefined {
  if (expr.kind !== "apply" || !COMPARISONS.includes(expr.op) || layout.turnsOver(root.object)) return undefined;
  const global = expr.args.find((side) => side.kind === "var");
  const value = expr.args.find((side) => !isGlobal(side));
  if (!global || !value || (value.type.kind !== "int" && value.type.kind !== "real")) return undefined;
  // A threshold is worked out for every part as the program is linked, so it may neither fail nor read an index.
  const isLive = (e: Expr) =>
    e.kind === "field" && (e.type.kind === "part" || layout.varies({ table: e.object, field: e.field }));
  if (!readsOnly(value, root) || !isOwn(layout, value) || !cannotFail(layout, value) || contains(value, isLive))
    return undefined;
  const splitsBelow = expr.args[0] === value ? ["<", ">="] : [">", "<="];
  const tie = ["==", "!="].includes(expr.op) ? "apart" : splitsBelow.includes(expr.op) ? "above" : "below";
  return { kind: "global", index: global.index, threshold: { root, value, tie } };
}

/** The reads of `conditions`, all of which a match must meet, and of other `values`. */
export function readsOf(
  planner: Planner,
  roots: readonly Atom[],
  conditions: readonly Expr[],
  values: readonly (Expr | undefined)[] = [],
): Read[] {
  const { layout } = planner;
  const reads = new Map<string, Read>();
  const reaches = new Map<number, Reach>(roots.map(({ id }, root) => [id, [{ root, hops: [] }]]));
  const facts = new Map(conditions.flatMap((c) => factOf(c) ?? []).map(({ of, value }) => [signature(of), value]));

  const global = (index: number) => reads.set(`${index}`, { kind: "global", index });
  const hop = (from: Reach, ref: FieldRef, expr?: Expr): Reach => {
    const stored = layout.plan(ref).kind === "stored";
    const only = expr && stored ? facts.get(signature(expr)) : undefined;
    for (const route of layout.varies(ref) ? from : []) {
      const key = JSON.stringify([ref, route]);
      if (only !== undefined || !reads.has(key)) reads.set(key, { kind: "field", ref, route, only });
    }
    return from.map((route) => route && { root: route.root, hops: [...route.hops, ref] });
  };

  const visit = (expr: Expr): Reach => {
    switch (expr.kind) {
      case "constant":
        return [];
      case "variable":
        return reaches.get(expr.id) ?? ANYWHERE;
      case "var":
        global(expr.index);
        return [];
      case "field":
        return hop(visit(expr.of), { table: expr.object, field: expr.field }, expr);
      case "aggregate": {
        const { before, steps, after } = planner.searchOf(expr.pattern);
        for (const { atom, access } of steps) {
          if (access.kind === "hop") {
            reaches.set(atom.id, hop(visit(access.from), access.via));
            continue;
          }
          reaches.set(atom.id, ANYWHERE);
          global(layout.size(atom.object).index);
          if (access.kind !== "lookup") continue;
          hop(ANYWHERE, access.key);
          access.values.forEach(visit);
        }
        [...before, ...steps.flatMap((step) => step.conditions), ...after].forEach(visit);
        if (expr.term) visit(expr.term);
        return [];
      }
      default: {
        const crossing = roots.length === 1 && crossingOf(layout, expr, roots[0]);
        if (crossing) {
          reads.set(signature(expr), crossing);
          return [];
        }
        const reached = children(expr).flatMap(visit);
        return expr.type.kind === "part" ? reached : [];
      }
    }
  };
  for (const expr of [...conditions, ...values]) if (expr) visit(expr);
  return [...reads.values()];
}

/** The level at which all these reads are whole. Stored fields and indexes are whole at 0. */
export function levelOf(layout: Layout, reads: readonly Read[]): number {
  return reads.reduce((level, read) => {
    const plan = read.kind === "global" ? layout.globals[read.index] : layout.plan(read.ref);
    if (plan.kind === "total") return Math.max(level, plan.view.level + 1);
    return plan.kind === "memo" ? Math.max(level, plan.memo.level + 1) : level;
  }, 0);
}

export const thresholdOf = (read: Read): Threshold | undefined => (read.kind === "global" ? read.threshold : undefined);

export const reachesAll = (read: Read): boolean => (read.kind === "global" ? !read.threshold : !read.route);
