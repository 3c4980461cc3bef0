// What a lowered expression depends on, and by which route from a root. Triggers walk these routes backwards.
import { isSteady, isTotal } from "../../../model/effects.ts";
import { children, contains } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import { COMPARISONS } from "../../../model/values/operators.ts";
import type { Catalog } from "../planner.ts";
import type { Layout } from "../storage/layout.ts";
import {
  coordinatesOf,
  type FieldRef,
  fieldAt,
  gridAt,
  isSameField,
  jointsOf,
  refOf,
  type Storage,
  turnsOver,
} from "../storage/storage.ts";
import { factOf, isGlobal, readsOnly, signature } from "../terms.ts";
import { conditionsIn, type JoinStep, joinOf } from "./join-plan.ts";
import type { Dependency, Route } from "./watchers.ts";

/** The routes by which a part may be reached; `undefined` stands for any part at all. */
type Reach = readonly (Route | undefined)[];
const ANYWHERE: Reach = [undefined];

/** For a comparison between a global number and a fixed value of a root, a dependency that a range index serves. */
function rangeDependency(layout: Layout, expr: Expr, root: Atom): Dependency | undefined {
  if (expr.kind !== "apply" || !COMPARISONS.includes(expr.op) || turnsOver(layout, root.object)) return undefined;
  const global = expr.args.find((side) => side.kind === "var");
  const value = expr.args.find((side) => !isGlobal(side));
  if (!global || !isSteady(global) || !value || (value.type.kind !== "int" && value.type.kind !== "real"))
    return undefined;
  // Every part's key is worked out as the program is linked, so it may neither fail nor read an index.
  const isLive = (e: Expr) => e.kind === "field" && (e.type.kind === "part" || fieldAt(layout, refOf(e)).varies);
  if (!readsOnly(value, root) || !layout.isLocal(value) || !isTotal(value) || contains(value, isLive)) return undefined;
  const splitsBelow = expr.args[0] === value ? ["<", ">="] : [">", "<="];
  const tie = ["==", "!="].includes(expr.op) ? "apart" : splitsBelow.includes(expr.op) ? "above" : "below";
  return { kind: "global", index: global.index, range: { root, value, tie } };
}

/** The dependencies of `conditions`, all of which a match must meet, and of other `values`. */
export function readsOf(
  layout: Layout,
  roots: readonly Atom[],
  conditions: readonly Expr[],
  values: readonly Expr[] = [],
): Dependency[] {
  const reads = new Map<string, Dependency>();
  const reaches = new Map<number, Reach>(roots.map(({ id }, root) => [id, [{ root, hops: [] }]]));
  const facts = new Map(conditions.flatMap((c) => factOf(c) ?? []).map(({ of, value }) => [signature(of), value]));

  const global = (index: number): Reach => {
    reads.set(`${index}`, { kind: "global", index });
    return ANYWHERE;
  };
  const hop = (from: Reach, ref: FieldRef, expr?: Expr): Reach => {
    const { kind, varies } = fieldAt(layout, ref);
    const only = expr && kind === "stored" ? facts.get(signature(expr)) : undefined;
    const isCoordinate = coordinatesOf(layout, ref.table).some((each) => isSameField(each, ref));
    for (const route of varies ? from : []) {
      // The spatial grid already triggers a recheck for each move within its radius.
      const last = route?.hops.at(-1);
      if (isCoordinate && last && gridAt(layout, last)) continue;
      const key = JSON.stringify([ref, route]);
      if (only !== undefined || !reads.has(key)) reads.set(key, { kind: "field", ref, route, only });
    }
    return from.map((route) => route && { root: route.root, hops: [...route.hops, ref] });
  };
  const reach = ({ atom, access }: JoinStep): Reach => {
    switch (access.kind) {
      case "hop":
        return hop(visit(access.from), access.via);
      case "near":
        // Only a radius with a bound for all parts can be walked back.
        if (gridAt(layout, access.via)?.reach) return hop(visit(access.from), access.via);
        return global(layout.size(atom.object).index);
      case "component":
      case "scan":
      case "view":
        return global(layout.size(atom.object).index);
      case "lookup":
        global(layout.size(atom.object).index);
        hop(ANYWHERE, access.key);
        access.values.forEach(visit);
        return ANYWHERE;
    }
  };
  const joints = (through: readonly number[]) => {
    for (const link of jointsOf(layout, { through })) hop(global(layout.size(link.table).index), link);
  };
  const visit = (expr: Expr): Reach => {
    switch (expr.kind) {
      case "variable":
        return reaches.get(expr.id) ?? ANYWHERE;
      case "var":
        return global(expr.index);
      case "field":
        return hop(visit(expr.of), refOf(expr), expr);
      case "aggregate":
        for (const step of joinOf(expr).steps) reaches.set(step.atom.id, reach(step));
        [...conditionsIn(joinOf(expr)), ...[expr.term, expr.level].flatMap((each) => each ?? [])].forEach(visit);
        if (expr.through) joints(expr.through);
        return [];
      case "component_size":
      case "connected":
        joints(expr.through);
        children(expr).forEach(visit);
        return [];
      case "apply":
      case "constant":
      case "bind":
      case "time":
      case "elapsed":
      case "random":
      case "draw":
      case "series":
      case "delta":
      case "function": {
        const ranged = roots.length === 1 && rangeDependency(layout, expr, roots[0]);
        if (ranged) reads.set(signature(expr), ranged);
        const reached = ranged ? [] : children(expr).map(visit);
        return expr.type.kind === "part" ? reached.slice(expr.kind === "apply" && expr.op === "if" ? 1 : 0).flat() : [];
      }
    }
  };
  [...conditions, ...values].forEach(visit);
  return [...reads.values()];
}

/** The same dependencies for a watcher with no roots, which any change to them concerns. */
export function unrouted(reads: readonly Dependency[]): Dependency[] {
  return reads.map((read) => (read.kind === "field" ? { ...read, route: undefined } : { ...read, range: undefined }));
}

/** The view, memo or system of flows that keeps what a dependency reads, if one does. */
export function keeperOf(layout: Storage, read: Dependency): number | undefined {
  const plan = read.kind === "global" ? layout.globals[read.index] : fieldAt(layout, read.ref);
  return "watcher" in plan ? plan.watcher : undefined;
}

/** The level at which all that these read is up to date. Stored fields and indexes are at level 0. */
export function levelOf({ layout, watchers }: Catalog, reads: readonly Dependency[]): number {
  return reads.reduce((level, read) => Math.max(level, (watchers[keeperOf(layout, read) ?? -1]?.level ?? -1) + 1), 0);
}
