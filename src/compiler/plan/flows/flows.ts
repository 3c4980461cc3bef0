// Splits a flow's terms by how often each piece must be worked out.
import { effects, isTotal, mayFail, type Quantity, quantityOf } from "../../../model/effects.ts";
import { apply, atomRef, children, equal, mapChildren, readsClock, substitute } from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Atom, Expr, Flow } from "../../../model/model.ts";
import { COMPARISONS } from "../../../model/values/operators.ts";
import { planJoin } from "../matching/join.ts";
import type { Join } from "../matching/join-plan.ts";
import { readsOf } from "../matching/reads.ts";
import { isOneToOne, planRoots } from "../matching/roots.ts";
import type { Subject } from "../matching/watchers.ts";
import type { Planner } from "../planner.ts";
import { turnsOver } from "../storage/storage.ts";
import { baseOf, type Definition, distinct, isGlobal, partition, readsOnly, signature } from "../terms.ts";
import { type RoughTerms, roughTerms } from "./roughness.ts";

/** `part` is the place in `listed` of the part whose field is changed. */
export interface FlowTerm {
  readonly target: Quantity;
  readonly part?: number;
  readonly by: Expr;
}

/** The changes of a part that many matches may share. They are summed part by part. */
export interface Gathering {
  readonly part: number;
  /** What the terms read of that part alone. None of it can fail. */
  readonly common: readonly Definition[];
  readonly changes: readonly FlowTerm[];
}

export interface FlowPlan {
  readonly subject: Subject;
  readonly roots: readonly Atom[];
  readonly join: Join;
  /** Worked out for each match when it is listed: its roots, the parts that they lead to, and steady aggregates. */
  readonly listed: readonly Definition[];
  /** Worked out once for each derivative, since they read no atom. One that fails is NaN. */
  readonly hoisted: readonly Definition[];
  /** The changes that are added match by match. */
  readonly scattered: readonly FlowTerm[];
  readonly gatherings: readonly Gathering[];
  /** For flows in steps: the series in its terms, and what else may switch between the times at which a step looks. */
  readonly switches: readonly Expr[];
  /** What takes their place for exact flows. */
  readonly rough?: RoughTerms;
  /** Whether nothing that the listing reads can ever change. */
  readonly fixed: boolean;
}

/** Flows that advance together once a step, and the vars and fields that they change. */
export interface FlowSystemPlan {
  readonly flows: readonly FlowPlan[];
  readonly quantities: readonly Quantity[];
  readonly readsTime: boolean;
}

const SWITCHES = [...COMPARISONS, "floor", "ceil", "round"];

/** `flowing` holds the quantities of the flow's system. */
export function planFlow(planner: Planner, flow: Flow, flowing: ReadonlySet<string>, isExact = false): FlowPlan {
  const { layout } = planner;
  // No trigger runs while the store holds an integrator's trial values.
  const lower = (expr: Expr) => planner.lower(expr, "block");
  const { roots, paths, conditions: stated } = planRoots(planner, flow.pattern, "block");
  const conditions = stated.map(lower);
  const listed = new Map<string, Definition>(
    roots.map((root) => [signature(atomRef(root)), { variable: root, value: atomRef(root) }]),
  );
  const hoisted = new Map<string, Definition>();
  const bind = (bindings: Map<string, Definition>, expr: Expr): Expr => {
    const binding = bindings.get(signature(expr)) ?? { variable: layout.variable(), value: lower(expr) };
    bindings.set(signature(expr), binding);
    return { kind: "variable", type: expr.type, id: binding.variable.id, name: "" };
  };
  const moves = (expr: Expr) => [...effects(expr).quantities].some((quantity) => flowing.has(quantity));
  const isSteadySearch = (expr: Expr) => effects(expr).searches && isTotal(expr) && !moves(expr);
  const split = (expr: Expr): Expr => {
    if (expr.kind === "constant" || expr.kind === "variable") return expr;
    if (isGlobal(expr)) {
      const name = bind(hoisted, expr);
      // A fault is raised only where the value is needed.
      return !mayFail(expr) ? name : apply("if", expr.type, equal(name, name), name, expr);
    }
    const isPath = expr.type.kind === "part" && baseOf(expr) !== undefined;
    const isListed = readsOnly(expr, ...roots) && (isPath || isSteadySearch(expr));
    return isListed ? bind(listed, expr) : mapChildren(expr, split);
  };
  // A sign or a constant factor stays outside, so that the changes of one reaction share its rate.
  const splitTerm = (term: Expr): Expr => {
    const isScaled =
      term.kind === "apply" && (term.op === "negate" || (term.op === "*" && term.args[0].kind === "constant"));
    return isScaled ? mapChildren(term, split) : split(term);
  };
  const changes = flow.changes.map(({ target, by }): FlowTerm => {
    const term = lower(splitTerm(substitute(by, paths)));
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
    const common = new Map<string, Definition>();
    const lift = (expr: Expr): Expr => {
      const isCommon = !isGlobal(expr) && readsOnly(expr, bindings[part].variable) && isTotal(expr);
      if (isCommon && expr.kind !== "variable") return bind(common, expr);
      return expr.kind === "apply" ? mapChildren(expr, lift) : expr;
    };
    const lifted = those.map((change) => ({ ...change, by: lift(change.by) }));
    return { part, common: [...common.values()], changes: lifted };
  });

  const switchesIn = (expr: Expr): Expr[] => {
    const isSwitch = expr.kind === "series" || (expr.kind === "apply" && SWITCHES.includes(expr.op));
    const isTimed = isSwitch && readsClock(expr) && readsOnly(expr, ...roots) && !moves(expr);
    return [...(isTimed ? [lower(expr)] : []), ...children(expr).flatMap(switchesIn)];
  };

  const rooted = flow.changes.map(({ target, by }) => ({
    target: substitute(target, paths) as Quantity,
    by: substitute(by, paths),
  }));
  const switches = isExact ? [] : rooted.flatMap(({ by }) => switchesIn(by));
  const rough = isExact ? roughTerms(rooted, lower) : undefined;

  const values = bindings.map(({ value }) => value);
  const fixed =
    !roots.some(({ object }) => turnsOver(layout, object)) &&
    readsOf(layout, roots, conditions, values).length === 0 &&
    !values.some(readsClock);
  return {
    subject: planner.subject,
    roots,
    join: planJoin(planner, roots, conditions, "block"),
    listed: bindings,
    hoisted: [...hoisted.values()],
    scattered,
    gatherings,
    switches: distinct(switches),
    rough,
    fixed,
  };
}

export function planFlowSystem(planner: Planner, flows: readonly Flow[]): FlowSystemPlan {
  const changes = flows.flatMap((flow) => flow.changes);
  const quantities = new Map(changes.map(({ target }) => [quantityOf(target), target]));
  const plan = (flow: Flow) =>
    planFlow(planner.about({ name: `flow ${flow.name}`, place: flow.place }), flow, new Set(quantities.keys()));
  return {
    flows: flows.map(plan),
    quantities: [...quantities.values()],
    readsTime: changes.some(({ by }) => readsClock(by)),
  };
}
