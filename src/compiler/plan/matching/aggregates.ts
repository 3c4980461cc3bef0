// An aggregate over one root, as something that is kept up to date: a size, a counter or a fold.
import {
  aggregate,
  all,
  apply,
  atomRef,
  BOOL,
  constant,
  contains,
  freeVariables,
  INT,
  not,
  objectOf,
  REAL,
  substitute,
} from "../../../model/expressions.ts";
import type { Aggregate, Atom, Expr } from "../../../model/model.ts";
import { operate } from "../../../model/operators.ts";
import type { Mode, Planner } from "../planner.ts";
import { baseOf, cannotFail, type FieldExpr, isSafe, partition, readsOnly, replacePath, sides } from "./terms.ts";
import { isOwn, type View } from "./watchers.ts";

const ZERO = constant(0, INT);
export const indicator = (condition: Expr): Expr => apply("if", INT, condition, constant(1, INT), ZERO);

/** A comparison of a constant with a count that is 0 or 1, as the condition itself: `count(Bond(left = a)) == 0`. */
export function asCondition(expr: Expr): Expr {
  if (expr.kind !== "apply" || expr.type.kind !== "bool" || expr.args[1]?.kind !== "constant") return expr;
  const [choice, { value: limit }] = [expr.args[0], expr.args[1]];
  if (choice.kind !== "apply" || choice.op !== "if" || choice.type.kind !== "int") return expr;
  const [condition, ...outcomes] = choice.args;
  const [yes, no] = outcomes.map((n) =>
    n.kind === "constant" ? operate(expr.op, BOOL, [n.value, limit], (value) => value) : undefined,
  );
  if (yes === undefined || no === undefined || yes === no) return expr;
  return yes ? condition : not(condition);
}

/** Whether a view is worth its upkeep in this mode. Observables and blocks get only those that no trigger serves. */
function isWorthIt({ layout }: Planner, mode: Mode, keyed: boolean, reads: readonly Expr[]): boolean {
  if (mode === "observed") return !keyed && reads.every((expr) => isOwn(layout, expr));
  // A view is kept for the whole run, and its block may have been the only one to read it.
  if (mode === "plain") return !keyed && reads.every((expr) => isOwn(layout, expr) && cannotFail(layout, expr));
  return mode === "maintained" || (mode === "ring" && !keyed);
}

/**
 * A count over a table that never changes, whose conditions change only at the far end of one of its links, as
 * with a cell's live neighbours. Nothing is kept for each edge: the far end passes its change along them.
 */
function relayed(planner: Planner, root: Atom, stated: readonly Expr[], key: Expr): View | undefined {
  const { layout } = planner;
  const { fields } = layout.tables[root.object];
  const varies = ({ object, field }: FieldExpr) => layout.varies({ table: object, field });
  const changes = (expr: Expr) =>
    contains(expr, (e) => e.kind === "var" || e.kind === "aggregate" || (e.kind === "field" && varies(e)));
  if (layout.turnsOver(root.object) || key.kind !== "field" || key.of.kind !== "variable" || changes(key))
    return undefined;
  const [changing, fixed] = partition(
    stated.map((condition) => planner.lower(condition, "maintained")),
    changes,
  );
  for (const [field, { kind, type }] of fields.entries()) {
    const link = { table: root.object, field };
    if (kind !== "stored" || type.kind !== "part" || field === key.field || layout.varies(link)) continue;
    const end = planner.atom(type.object);
    const atEnd = (expr: Expr) => replacePath(expr, layout.read(atomRef(root), field), atomRef(end));
    const conditions = changing.map(atEnd);
    if (conditions.length === 0 || !conditions.every((condition) => readsOnly(condition, end))) continue;
    planner.strategies.add("relayed counter");
    const relay = { edge: root, link, key: key.field, conditions: fixed.map(atEnd) };
    return planner.view(end, conditions, { relay, keys: objectOf(key) });
  }
  return undefined;
}

function count(
  planner: Planner,
  mode: Mode,
  root: Atom,
  own: readonly Expr[],
  key?: Expr,
  at?: Expr,
): Expr | undefined {
  const { layout } = planner;
  if (own.length === 0 && !key) return layout.size(root.object);
  if (own.length === 0 && at && key?.kind === "field" && key.of.kind === "variable") {
    const inverse = layout.reverse({ table: key.object, field: key.field });
    if (layout.plan(inverse).kind === "sources") return layout.read(at, inverse.field);
  }
  if (!isWorthIt(planner, mode, !!key, own)) return undefined;
  planner.strategies.add(key ? "counter" : "global counter");
  return planner.total((key && relayed(planner, root, own, key)) ?? planner.view(root, own, { key }), at);
}

/** With `key` and `at`, over one group. That is kept only where the writes themselves can do it. */
function fold(
  planner: Planner,
  mode: Mode,
  op: Aggregate,
  root: Atom,
  own: readonly Expr[],
  term: Expr,
  key?: Expr,
  at?: Expr,
): Expr | undefined {
  if (op === "pick" || op === "count" || op === "exists") return undefined;
  // A block may well run once, and a fold takes memory for every part.
  if (mode === "plain" || !isWorthIt(planner, mode, !!key, [...own, term])) return undefined;
  if (key && (op === "min" || op === "max" || ![...own, term].every((expr) => isOwn(planner.layout, expr))))
    return undefined;
  planner.strategies.add(key ? "fold on a key" : "fold");
  const view = planner.view(root, own, { key, weight: term, fold: op === "mean" ? "sum" : op });
  const total = { ...planner.total(view, at), type: term.type };
  const matches = op !== "sum" && count(planner, mode, root, own, key, at);
  if (!matches) return total;
  const value = op === "mean" ? apply("/", REAL, total, matches) : total;
  const missing = aggregate(op, value.type, { atoms: [], conditions: [constant(false, BOOL)] }, ZERO);
  return apply("if", value.type, apply(">", BOOL, matches, ZERO), value, missing);
}

/** For `exists`, the count. Nothing if the aggregate cannot be kept, or is not worth it in this mode. */
export function keptAggregate(
  planner: Planner,
  mode: Mode,
  op: Aggregate,
  root: Atom,
  conditions: readonly Expr[],
  term?: Expr,
): Expr | undefined {
  if (![...conditions, term ?? ZERO].every((expr) => isSafe(planner.layout, expr))) return undefined;
  const isOuter = (expr: Expr) => !freeVariables(expr).has(root.id);
  const [gates, inner] = partition(conditions, isOuter);
  const [own, joins] = partition(inner, (condition) => readsOnly(condition, root));
  const anchorOf = (condition: Expr) =>
    sides(condition).find(([path, at]) => path.type.kind === "part" && baseOf(path) === root.id && isOuter(at));
  const isRoot = (side: Expr) => side.kind === "variable" && side.id === root.id;
  const leftOutBy = (c: Expr) =>
    c.kind === "apply" && c.op === "!=" && c.args.some(isRoot) ? c.args.find(isOuter) : undefined;
  const anchor = joins.find(anchorOf);
  const exception = joins.find(leftOutBy);
  const [key, at] = (anchor && anchorOf(anchor)) ?? [];
  if (term) {
    if (gates.length > 0 || joins.some((join) => join !== anchor) || !readsOnly(term, root)) return undefined;
    return fold(planner, mode, op, root, own, term, key, at && planner.lower(at, mode));
  }
  // Under its key, a part can reach the outer one by itself: `e.tgt != c` is `e.tgt != e.src`.
  const others = joins.filter((join) => join !== anchor && join !== exception);
  const reached = others.map((join) => (key && at && baseOf(at) !== undefined ? replacePath(join, at, key) : join));
  const readsKeyOnly = (join: Expr) =>
    !contains(join, (e) => e.kind === "aggregate" || (e.kind === "field" && e.type.kind !== "part"));
  if (!reached.every((join) => readsOnly(join, root) && readsKeyOnly(join))) return undefined;
  const filter = [...own, ...reached];

  let counted = count(planner, mode, root, filter, key, at && planner.lower(at, mode));
  const other = exception && leftOutBy(exception);
  if (counted && other) {
    planner.strategies.add("counter less one");
    const isCounted = substitute(all(anchor ? [anchor, ...filter] : filter), new Map([[root.id, other]]));
    counted = apply("-", INT, counted, planner.lower(indicator(isCounted), mode));
  }
  return counted && gates.length > 0 ? apply("if", INT, planner.lower(all(gates), mode), counted, ZERO) : counted;
}
