// Splits a flow's terms by how often each piece must be worked out.

import {
  apply,
  atomRef,
  children,
  contains,
  equal,
  mapChildren,
  readsClock,
  substitute,
} from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Assignment, Atom, Expr, Flow, Variable } from "../../../model/model.ts";
import { COMPARISONS } from "../../../model/operators.ts";
import { readsOf } from "../matching/reads.ts";
import { planSearch, type Search } from "../matching/search.ts";
import {
  baseOf,
  cannotFail,
  isGlobal,
  isOneToOne,
  isSafe,
  partition,
  readsOnly,
  signature,
} from "../matching/terms.ts";
import type { Planner } from "../planner.ts";

export type Target = Assignment["target"];

export interface Binding {
  readonly variable: Variable;
  readonly value: Expr;
}

/** `part` is the place in `listed` of the part whose field is changed. */
export interface Change {
  readonly target: Target;
  readonly part?: number;
  readonly by: Expr;
}

/** The changes of a part that many matches may share. They are summed part by part. */
export interface Gathering {
  readonly part: number;
  /** What the terms read of that part alone. None of it can fail. */
  readonly common: readonly Binding[];
  readonly changes: readonly Change[];
}

export interface FlowPlan {
  readonly roots: readonly Atom[];
  readonly search: Search;
  /** Worked out for each match when it is listed: its roots, the parts that they lead to, and steady aggregates. */
  readonly listed: readonly Binding[];
  /** Worked out once for each derivative, since they read no atom. One that is not safe is NaN if it fails. */
  readonly hoisted: readonly (Binding & { readonly safe: boolean })[];
  /** The changes that are added match by match. */
  readonly scattered: readonly Change[];
  readonly gatherings: readonly Gathering[];
  /** The series in its terms, and what else switches at times that no flowing value can move. */
  readonly switches: readonly Expr[];
  /** Whether nothing that the listing reads can ever change. */
  readonly fixed: boolean;
}

/** Equal for a change and a read of the same field or var. */
export const quantityOf = (target: Target): string =>
  target.kind === "var" ? `${target.index}` : `${target.object} ${target.field}`;

const SWITCHES = [...COMPARISONS, "floor", "ceil", "round"];

/** `flowing` holds the quantities of the flow's whole system. */
export function planFlow(planner: Planner, flow: Flow, flowing: ReadonlySet<string>): FlowPlan {
  const { layout } = planner;
  // No trigger runs while values are on trial.
  const lower = (expr: Expr) => planner.lower(expr, "plain");
  const { roots, paths, conditions: stated } = planner.rooted(flow.pattern, "plain");
  const conditions = stated.map(lower);
  const listed = new Map<string, Binding>(
    roots.map((root) => [signature(atomRef(root)), { variable: root, value: atomRef(root) }]),
  );
  const hoisted = new Map<string, Binding>();
  const bind = (bindings: Map<string, Binding>, expr: Expr): Expr => {
    const binding = bindings.get(signature(expr)) ?? { variable: layout.variable(), value: lower(expr) };
    bindings.set(signature(expr), binding);
    return { kind: "variable", type: expr.type, id: binding.variable.id, name: "" };
  };
  const moves = (e: Expr) => (e.kind === "var" || e.kind === "field") && flowing.has(quantityOf(e));
  const isSteadySearch = (expr: Expr) =>
    contains(expr, ({ kind }) => kind === "aggregate") && isSafe(layout, expr) && !contains(expr, moves);
  const split = (expr: Expr): Expr => {
    if (expr.kind === "constant" || expr.kind === "variable") return expr;
    if (isGlobal(expr)) {
      const name = bind(hoisted, expr);
      // A fault is raised only where the value is needed.
      return isSafe(layout, lower(expr)) ? name : apply("if", expr.type, equal(name, name), name, expr);
    }
    const isPath = expr.type.kind === "part" && baseOf(expr) !== undefined;
    const isListed = readsOnly(expr, ...roots) && (isPath || isSteadySearch(expr));
    return isListed ? bind(listed, expr) : mapChildren(expr, split);
  };
  const changes = flow.changes.map(({ target, by }): Change => {
    const term = lower(split(substitute(by, paths)));
    if (target.kind === "var") return { target, by: term };
    const of = substitute(target.of, paths);
    bind(listed, of);
    return { target, part: [...listed.keys()].indexOf(signature(of)), by: term };
  });

  const bindings = [...listed.values()];
  const [shared, scattered] = partition(
    changes,
    ({ part }) => part !== undefined && !isOneToOne(layout, bindings[part].value, roots),
  );
  const gatherings = [...groupBy(shared, ({ part }) => part as number)].map(([part, those]): Gathering => {
    const common = new Map<string, Binding>();
    const lift = (expr: Expr): Expr => {
      const isCommon = !isGlobal(expr) && readsOnly(expr, bindings[part].variable) && cannotFail(layout, expr);
      if (isCommon && expr.kind !== "variable") return bind(common, expr);
      return expr.kind === "apply" ? mapChildren(expr, lift) : expr;
    };
    const lifted = those.map((change) => ({ ...change, by: lift(change.by) }));
    return { part, common: [...common.values()], changes: lifted };
  });

  const switchesIn = (expr: Expr): Expr[] => {
    const isSwitch = expr.kind === "series" || (expr.kind === "apply" && SWITCHES.includes(expr.op));
    const isTimed = isSwitch && readsClock(expr) && readsOnly(expr, ...roots) && !contains(expr, moves);
    return [...(isTimed ? [lower(expr)] : []), ...children(expr).flatMap(switchesIn)];
  };

  const values = bindings.map(({ value }) => value);
  const fixed =
    !roots.some(({ object }) => layout.turnsOver(object)) &&
    readsOf(planner, roots, conditions, values).length === 0 &&
    !values.some(readsClock);
  return {
    roots,
    search: planSearch(planner, roots, conditions, "plain"),
    listed: bindings,
    hoisted: [...hoisted.values()].map((binding) => ({ ...binding, safe: isSafe(layout, binding.value) })),
    scattered,
    gatherings,
    switches: flow.changes.flatMap(({ by }) => switchesIn(substitute(by, paths))),
    fixed,
  };
}
