// Flows in continuous time, split into systems that step on their own, so that an event restarts only what it is coupled to.
import { effects, isSteady, type Quantity, quantityOf } from "../../../model/effects.ts";
import {
  aggregate,
  apply,
  atomRef,
  children,
  constant,
  contains,
  exists,
  INT,
  REAL,
  substitute,
} from "../../../model/expressions.ts";
import type { Atom, Expr, Flow, Model } from "../../../model/model.ts";
import { factorsOf, multiply } from "../matching/product.ts";
import { readsOf, unrouted } from "../matching/reads.ts";
import { findRoots } from "../matching/roots.ts";
import type { Subject } from "../matching/watchers.ts";
import type { Planner } from "../planner.ts";
import type { Layout } from "../storage/layout.ts";
import { fieldAt, refOf } from "../storage/storage.ts";
import { isGlobal, isLocated, partition, readsOnly } from "../terms.ts";
import { isFlowingRead } from "./continuous.ts";
import { type FlowPlan, planFlow } from "./flows.ts";
import { regrowing } from "./regrowth.ts";
import { type RoughTerms, roughTerms } from "./roughness.ts";

/** A flow as it acts on one part. `entry` is a place among the system's quantities. */
export interface PartFlow {
  readonly subject: Subject;
  readonly conditions: readonly Expr[];
  readonly changes: readonly { readonly entry: number; readonly by: Expr }[];
  readonly rough: RoughTerms;
}

export type ExactSystemPlan = {
  /** Restarts it when something that it reads has changed. */
  readonly watcher: number;
  readonly quantities: readonly Quantity[];
  /** For each quantity, the first flow that changes it. */
  readonly blame: readonly Subject[];
  /** Whether it reads neither the time nor another system, and whether it has located conditions. */
  readonly autonomous: boolean;
  readonly jumps: boolean;
  /** For each quantity, whether it may feed its own growth. */
  readonly regrows: readonly boolean[];
} & (
  | {
      readonly kind: "per part";
      readonly root: Atom;
      readonly flows: readonly PartFlow[];
    }
  | { readonly kind: "coupled"; readonly flows: readonly FlowPlan[] }
);

const subjectOf = ({ name, place }: Flow): Subject => ({ name: `flow ${name}`, place });

/** A flow over its roots, and every read in it of a flowing value. */
function rootedFlow(layout: Layout, flow: Flow) {
  const { roots, paths, conditions } = findRoots(layout, flow.pattern);
  const changes = flow.changes.map(({ target, by }) => ({
    target: substitute(target, paths) as Quantity,
    by: substitute(by, paths),
  }));
  const exprs = [...conditions, ...changes.flatMap(({ target, by }) => [...children(target), by])];
  const readsIn = (expr: Expr): Quantity[] => [
    ...(isFlowingRead(expr) ? [expr] : []),
    ...children(expr).flatMap(readsIn),
  ];
  return { flow, roots, conditions, changes, exprs, reads: exprs.flatMap(readsIn) };
}

type RootedFlow = ReturnType<typeof rootedFlow>;

const keysOf = (flows: readonly RootedFlow[]) =>
  new Set(flows.flatMap(({ changes }) => changes.map(({ target }) => quantityOf(target))));

/** Where many parts only add to vars, each term is one product with a sum that the writes keep, and no match is listed. */
function summed(planner: Planner, flow: Flow): Flow {
  const { roots, conditions, changes } = rootedFlow(planner.layout, flow);
  const isKept = (expr: Expr) => planner.layout.isLocal(expr) && readsOnly(expr, roots[0]);
  const factors = changes.map(({ by }) => partition(factorsOf(by, isGlobal), isGlobal));
  const isSum = roots.length === 1 && changes.every(({ target }) => target.kind === "var") && conditions.every(isKept);
  if (!isSum || !factors.every(([, own]) => own.every(isKept))) return flow;
  const pattern = { atoms: roots, conditions };
  const total = (own: Expr[]) =>
    planner.lower(
      own.length > 0 ? aggregate("sum", REAL, pattern, multiply(own)) : aggregate("count", INT, pattern),
      "observed",
    );
  const by = ([shared, own]: Expr[][]) =>
    apply("if", REAL, exists(pattern), multiply([total(own), ...shared]), constant(0, REAL));
  return {
    ...flow,
    pattern: { atoms: [], conditions: [] },
    changes: changes.map(({ target }, i) => ({ target, by: by(factors[i]) })),
  };
}

/** The quantities that a rule or a `when` block adds up over all parts. Stepping those one by one would redo the sum for each. */
function summedOver({ rules, blocks }: Model): Set<string> {
  const inSums = (expr: Expr): string[] =>
    expr.kind === "aggregate" && isGlobal(expr) && !isSteady(expr)
      ? [...effects(expr).quantities]
      : children(expr).flatMap(inSums);
  const exprs = [
    ...rules.flatMap(({ pattern, timer }) => [...pattern.conditions, ...(timer.kind === "rate" ? [timer.rate] : [])]),
    ...blocks.flatMap((block) => (block.kind === "when" ? [block.condition] : [])),
  ];
  return new Set(exprs.flatMap(inSums));
}

/** Whether each flow changes only its one root, and reads the system's values only there. */
function isPerPart(flows: readonly RootedFlow[], shared: ReadonlySet<string>): boolean {
  const own = keysOf(flows);
  const table = flows[0].roots[0]?.object;
  const isAtRoot = (read: Quantity, root: Atom) =>
    read.kind === "field" && read.of.kind === "variable" && read.of.id === root.id;
  const isLocal = ({ roots, changes, reads }: RootedFlow) =>
    roots.length === 1 &&
    roots[0].object === table &&
    [...changes.map(({ target }) => target), ...reads.filter((read) => own.has(quantityOf(read)))].every((each) =>
      isAtRoot(each, roots[0]),
    );
  return flows.every(isLocal) && ![...own].some((key) => shared.has(key));
}

/** Flows that may become one system, with what they read and change. A home is a var, or the table of a field. */
function flowGroup(flows: RootedFlow[]) {
  const targets = flows.flatMap(({ changes }) => changes.map(({ target }) => target));
  return {
    flows,
    homes: new Set(targets.map((target) => (target.kind === "var" ? quantityOf(target) : target.object))),
    changed: keysOf(flows),
    read: new Set(flows.flatMap(({ reads }) => reads.map((read) => quantityOf(read)))),
  };
}

function intersect<T>(a: ReadonlySet<T>, b: ReadonlySet<T>): boolean {
  if (a.size > b.size) return intersect(b, a);
  for (const item of a) if (b.has(item)) return true;
  return false;
}

/** The flows as systems, each after those that it reads. Only a system for each part is worth keeping apart from those. */
function systemsOf(flows: readonly RootedFlow[], shared: ReadonlySet<string>): RootedFlow[][] {
  const ordered: RootedFlow[][] = [];
  let left = flows.map((flow) => flowGroup([flow]));
  const merge = (some: typeof left) => {
    const members = new Set(some.flatMap((group) => group.flows));
    left = [
      flowGroup(flows.filter((flow) => members.has(flow))),
      ...left.filter((group) => !members.has(group.flows[0])),
    ];
  };
  for (let settled = 0; settled < left.length; ) {
    const group = left[settled];
    const absorbs = !isPerPart(group.flows, shared);
    const joined = left.filter(
      (other) =>
        other === group || intersect(group.homes, other.homes) || (absorbs && intersect(group.read, other.changed)),
    );
    if (joined.length > 1) merge(joined);
    settled = joined.length > 1 ? 0 : settled + 1;
  }
  while (left.length > 0) {
    const next = left.findIndex((group) =>
      left.every((other) => other === group || !intersect(group.read, other.changed)),
    );
    if (next >= 0) ordered.push(left.splice(next, 1)[0].flows);
    else merge(left);
  }
  return ordered;
}

function planSystem(outer: Planner, members: readonly RootedFlow[], perPart: boolean): ExactSystemPlan {
  const planner = outer.about(subjectOf(members[0].flow));
  const { layout } = planner;
  const changed = members.flatMap(({ flow, changes, exprs }) => {
    const switches = exprs.some((expr) => contains(expr, isLocated));
    return changes.map(({ target }) => ({ key: quantityOf(target), target, subject: subjectOf(flow), switches }));
  });
  const entries = changed.filter(({ key }, i) => changed.findIndex((other) => other.key === key) === i);
  const own = keysOf(members);
  const lower = (expr: Expr) => planner.lower(expr, "block");
  const isInput = (e: Expr) => e.kind === "time" || (isFlowingRead(e) && !own.has(quantityOf(e)));
  const has = (test: (e: Expr) => boolean) => members.some(({ exprs }) => exprs.some((expr) => contains(expr, test)));
  const regrown = regrowing(members.flatMap(({ changes }) => changes));
  const shared = {
    quantities: entries.map(({ target }) => target),
    blame: entries.map(
      (entry) => (changed.find(({ key, switches }) => switches && key === entry.key) ?? entry).subject,
    ),
    autonomous: !has(isInput),
    jumps: has(isLocated),
    regrows: entries.map(({ key }) => regrown.has(key)),
  };
  planner.strategies.add(perPart ? "flows for each part" : "coupled flows");
  if (!perPart) {
    const reads = members.flatMap(({ roots, exprs, changes }) =>
      readsOf(
        layout,
        roots,
        [],
        [
          ...[...exprs, ...changes.map(({ target }) => target)].map(lower),
          ...roots.map(({ object }) => layout.size(object)),
        ],
      ),
    );
    const flows = members.map(({ flow }) => planFlow(outer.about(subjectOf(flow)), flow, own, true));
    return {
      ...shared,
      kind: "coupled",
      flows,
      watcher: planner.watch(undefined, unrouted(reads), { upkeep: "marked" }).id,
    };
  }
  const [root] = members[0].roots;
  const flows = members.map(({ flow, roots, conditions, changes }) => {
    const atRoot = (expr: Expr) => lower(substitute(expr, new Map([[roots[0].id, atomRef(root)]])));
    const rooted = changes.map(({ target, by }) => ({ target: { ...target, of: atomRef(root) }, by: atRoot(by) }));
    const entryOf = (target: Quantity) => entries.findIndex(({ key }) => key === quantityOf(target));
    return {
      subject: subjectOf(flow),
      conditions: conditions.map(atRoot),
      changes: rooted.map(({ target, by }) => ({ entry: entryOf(target), by })),
      rough: roughTerms(rooted, lower),
    };
  });
  const terms = flows.flatMap(({ changes }) => changes.map(({ by }) => by));
  const fields = shared.quantities.map((quantity) => ({ ...quantity, of: atomRef(root) }));
  const reads = readsOf(layout, [root], [], [...flows.flatMap(({ conditions }) => conditions), ...terms, ...fields]);
  return {
    ...shared,
    kind: "per part",
    root,
    flows,
    watcher: planner.watch(root.object, reads, { upkeep: "marked" }).id,
  };
}

/** The model must have been through `markFlowing`. */
export function planExactFlows(planner: Planner): ExactSystemPlan[] {
  const { layout } = planner;
  const flows = layout.model.flows.map((flow) => rootedFlow(layout, summed(planner.about(subjectOf(flow)), flow)));
  const shared = summedOver(layout.model);
  return systemsOf(flows, shared).map((members) => {
    const system = planSystem(planner, members, isPerPart(members, shared));
    // From here on, whatever reads these values is rechecked after their system.
    for (const quantity of system.quantities) {
      Object.assign(quantity.kind === "var" ? layout.globals[quantity.index] : fieldAt(layout, refOf(quantity)), {
        watcher: system.watcher,
      });
    }
    return system;
  });
}
