// Lowers expressions, and registers the views, memos and other watchers that this takes.
import { effects, isSteady, isTotal } from "../../model/effects.ts";
import {
  all,
  apply,
  atomRef,
  BOOL,
  children,
  constant,
  INT,
  mapChildren,
  objectOf,
  REAL,
  substitute,
} from "../../model/expressions.ts";
import type { Atom, Expr } from "../../model/model.ts";
import { asCondition, indicator, materialize } from "./matching/aggregates.ts";
import { planJoin } from "./matching/join.ts";
import { conditionsIn, type JoinedPattern } from "./matching/join-plan.ts";
import { labelled } from "./matching/labels.ts";
import { levelOf, readsOf } from "./matching/reads.ts";
import { countedRepeats } from "./matching/repeats.ts";
import { planRoots } from "./matching/roots.ts";
import {
  type Dependency,
  type MaterializedView,
  type Memo,
  rangeOf,
  reachesAll,
  type Subject,
  type Watcher,
} from "./matching/watchers.ts";
import type { Catalog, EvaluationMode, Planner, ViewShape, WatchOptions } from "./planner.ts";
import { COUNTER, type Layout } from "./storage/layout.ts";
import { backOf, gridAt, jointsOf, refOf, systemOf } from "./storage/storage.ts";
import { type AggregateExpr, factOf, isGlobal, isLocated, relax, signature } from "./terms.ts";

const ZERO = constant(0, INT);

function watch(
  planner: Planner,
  table: number | undefined,
  reads: readonly Dependency[],
  options: WatchOptions,
): Watcher {
  const { layout, watchers, strategies, subject } = planner;
  const level = Math.max(levelOf(planner, reads), options.level ?? 0);
  const wide = table !== undefined && reads.some(reachesAll);
  const ranged = table !== undefined && reads.some(rangeOf);
  if (wide) strategies.add("recheck every root");
  if (ranged) strategies.add("range index");
  const flows = reads.some((read) => systemOf(layout, read.kind === "field" ? read.ref : read.index) !== undefined);
  const direct = !wide && !ranged && !flows && (level === 0 || options.harmless === true);
  // A trigger walks each route backwards.
  for (const read of reads) {
    if (read.kind === "field" && gridAt(layout, read.ref)) layout.reverse(read.ref);
    for (const hop of (read.kind === "field" && read.route?.hops) || [])
      layout.follow(layout.reverse(layout.follow(hop)));
  }
  const upkeep = options.upkeep ?? (direct ? "direct" : "marked");
  return watchers[watchers.push({ id: watchers.length, subject, table, reads, level, upkeep }) - 1];
}

function view(planner: Planner, root: Atom, stated: readonly Expr[], shape: ViewShape): MaterializedView {
  const { layout, watchers } = planner;
  const { fold, relay, signs } = shape;
  const key = shape.key && planner.lower(shape.key, "maintained");
  const conditions = stated.map((condition) => planner.maintain(relax(condition)));
  const weight = shape.weight && planner.maintain(shape.weight);
  const envelope = shape.envelope && planner.maintain(shape.envelope);
  const parts = [key, weight, envelope, ...conditions].map((expr) => expr && signature(expr, [root]));
  // The windows of an envelope are renewed by its rule, so no other may share it.
  const holding = [fold, !!signs, envelope && planner.subject.rule];
  const [edge] = relay?.edges.steps ?? [];
  const route = edge?.access.kind === "hop" && backOf(layout, edge.access.via).field;
  const relayed = relay && [
    edge.atom.object,
    route,
    ...[relay.key, ...conditionsIn(relay.edges)].map((e) => signature(e, [root, edge.atom])),
  ];
  return layout.once(`view ${root.object} ${holding} ${relayed} ${parts.join(";")}`, () => {
    const values = [key, weight, envelope].flatMap((expr) => expr ?? []);
    const exprs = [...conditions, ...values];
    const isRate = weight !== undefined && !fold;
    const isLocal = layout.tables[root.object].kind === "object" && exprs.every((expr) => layout.isLocal(expr));
    const eager = isLocal && !isRate && exprs.every(isTotal);
    if (eager) planner.strategies.add("eager view");
    const harmless = conditions.every(isTotal) && !exprs.some((expr) => effects(expr).searches);
    const reads = readsOf(layout, [root], conditions, values);
    const watcher = planner.watch(root.object, reads, { harmless, upkeep: eager ? "eager" : undefined });
    const keys = key ?? relay?.key;
    const type = weight ? REAL : INT;
    const total = keys
      ? layout.addField(objectOf(keys), { kind: "total", type, watcher: watcher.id, varies: true })
      : layout.addGlobal(type, { kind: "total", watcher: watcher.id }, weight ? {} : COUNTER);
    const requires = conditions
      .flatMap((condition) => factOf(condition) ?? [])
      .flatMap(({ of, value }) => (of.of.kind === "variable" ? [[of.field, value] as const] : []));
    const details = {
      table: root.object,
      root,
      conditions,
      key,
      weight,
      envelope,
      signs,
      fold,
      relay,
      requires,
      total,
    };
    return Object.assign(watchers[watcher.id], details, { structure: "count" as const });
  });
}

function memo(planner: Planner, value: Expr): Expr {
  const { layout } = planner;
  return layout.once(`memo ${signature(value)}`, () => {
    const watcher = planner.watch(undefined, readsOf(layout, [], [], [value]), { upkeep: "marked" });
    const { failure, partial, magnitude } = effects(value);
    const read = layout.addGlobal(value.type, { kind: "memo", watcher: watcher.id }, { failure, partial, magnitude });
    Object.assign(watcher, { value, index: read.index }) satisfies Memo;
    planner.strategies.add("memo");
    return read;
  });
}

/** An aggregate over roots with lowered conditions, given its join. */
function joined(planner: Planner, expr: AggregateExpr, mode: EvaluationMode): Expr {
  const { atoms, conditions } = expr.pattern;
  const pattern: JoinedPattern = { ...expr.pattern, join: planJoin(planner, atoms, conditions, mode) };
  return { ...expr, pattern };
}

function lowerAggregate(planner: Planner, expr: AggregateExpr, mode: EvaluationMode): Expr {
  const { op, type } = expr;
  const counted = mode === "maintained" && countedRepeats(planner.layout, expr);
  if (counted) return planner.lower(counted, mode);
  const { roots, paths, conditions } = planRoots(planner, expr.pattern, mode);
  const stated = op === "pick" || op === "components" ? atomRef(expr.pattern.atoms[0]) : expr.term;
  const term = stated && substitute(stated, paths);
  const lower = (e: Expr) => planner.lower(e, mode);
  if (roots.length === 0 && (op === "exists" || op === "count" || op === "sum")) {
    const found = all(conditions);
    return lower(op === "exists" ? found : term ? apply("if", type, found, term, ZERO) : indicator(found));
  }
  const kept = roots.length === 1 && materialize(planner, mode, op, roots[0], conditions, term);
  if (kept) return op === "exists" ? apply(">", BOOL, kept, ZERO) : kept;
  const pattern = { atoms: roots, conditions: conditions.map(lower), overlap: true };
  const options = {
    level: expr.level && lower(expr.level),
    weight: expr.weight && lower(substitute(expr.weight, paths)),
  };
  const search = joined(planner, { ...expr, pattern, term: term && lower(term), ...options }, mode);
  if (mode !== "maintained") return search;
  planner.strategies.add("search");
  return roots.length > 0 && isGlobal(search) && isSteady(search) ? memo(planner, search) : search;
}

function memoise(planner: Planner, expr: Expr): Expr {
  if (expr.kind === "constant" || expr.kind === "var") return expr;
  const readsState = effects(expr).quantities.size > 0;
  if (isGlobal(expr) && isSteady(expr) && expr.type.kind !== "part" && readsState) return memo(planner, expr);
  const inner = mapChildren(expr, (child) => memoise(planner, child));
  const before = children(expr);
  if (children(inner).every((child, i) => child === before[i])) return expr;
  return inner.kind === "aggregate" ? joined(planner, inner, "maintained") : inner;
}

export function newPlanner(layout: Layout): Planner {
  const catalog: Catalog = { layout, watchers: [], strategies: new Set(), drawn: new Set(), rewrites: [] };
  const lowered = {
    maintained: new WeakMap<Expr, Expr>(),
    firing: new WeakMap(),
    observed: new WeakMap(),
    block: new WeakMap(),
  };

  function lower(planner: Planner, expr: Expr, mode: EvaluationMode): Expr {
    let result: Expr | undefined = lowered[mode].get(expr);
    if (result) return result;
    // No label is up to date within a block, and an observable must not add an index that the dynamics could share.
    const read = mode === "maintained" || mode === "firing" ? labelled(planner, expr) : expr;
    if (read !== expr) return lower(planner, read, mode);
    if (expr.kind === "field" && expr.type.kind === "part") layout.follow(refOf(expr));
    const through = "through" in expr && expr.through;
    if (through) for (const link of jointsOf(layout, { through })) layout.follow(layout.reverse(link));
    result =
      expr.kind === "aggregate"
        ? lowerAggregate(planner, expr, mode)
        : asCondition(mapChildren(expr, (child) => lower(planner, child, mode)));
    // Only a watcher locates crossings, so one must read each condition that the event loop reads.
    if (mode === "maintained" && isLocated(result) && isGlobal(result)) result = memo(planner, result);
    lowered[mode].set(expr, result).set(result, result);
    return result;
  }

  function about(subject: Subject): Planner {
    const planner: Planner = {
      ...catalog,
      subject,
      about,
      lower: (expr, mode) => lower(planner, expr, mode),
      maintain: (expr) => memoise(planner, lower(planner, expr, "maintained")),
      watch: (table, reads, options = {}) => watch(planner, table, reads, options),
      view: (root, conditions, shape = {}) => view(planner, root, conditions, shape),
    };
    return planner;
  }
  return about({ name: "the model" });
}
