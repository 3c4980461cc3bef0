// Materialises an aggregate over one root: as a table's size, a counter or a fold that is kept up to date.
import { effects, isSpeculable, isTotal, mayFail } from "../../../model/effects.ts";
import {
  aggregate,
  all,
  apply,
  atomRef,
  BOOL,
  constant,
  contains,
  equal,
  freeVariables,
  INT,
  not,
  REAL,
  substitute,
  unequal,
} from "../../../model/expressions.ts";
import type { Aggregate, Atom, Expr } from "../../../model/model.ts";
import { operate } from "../../../model/values/operators.ts";
import { ask } from "../../../model/varying.ts";
import type { EvaluationMode, Planner } from "../planner.ts";
import { fieldAt, refOf, turnsOver } from "../storage/storage.ts";
import { baseOf, otherwise, partition, readsOnly, relax, replacePath, sides } from "../terms.ts";
import { readsOf } from "./reads.ts";
import type { MaterializedView } from "./watchers.ts";

const ZERO = constant(0, INT);
const choose = (condition: Expr, yes: Expr, no: Expr) => apply("if", yes.type, condition, yes, no);
export const indicator = (condition: Expr): Expr => choose(condition, constant(1, INT), ZERO);

/** A view's count or total weight, for the group `at` if it has a key. */
export const totalOf = ({ layout }: Planner, { total }: MaterializedView, at?: Expr): Expr =>
  "kind" in total ? total : layout.read(at as Expr, total.field);

/** A comparison of a constant with a count that is 0 or 1, as the condition itself: `count(Bond(left = a)) == 0`. */
export function asCondition(expr: Expr): Expr {
  if (expr.kind !== "apply" || expr.type.kind !== "bool" || expr.args[1]?.kind !== "constant") return expr;
  const [choice, limit] = [expr.args[0], expr.args[1]];
  if (choice.kind !== "apply" || choice.op !== "if" || choice.type.kind !== "int") return expr;
  const [condition, ...outcomes] = choice.args;
  const [yes, no] = outcomes.map((n) =>
    n.kind === "constant"
      ? ask([n, limit], (...values) => operate(expr.op, BOOL, values, (value) => value))
      : undefined,
  );
  if (yes === undefined || no === undefined || yes === no) return expr;
  return yes ? condition : not(condition);
}

/** The parts that an aggregate ranges over: those that meet `conditions`, and with a `key`, whose key is `at`. */
interface Selection {
  readonly root: Atom;
  readonly conditions: readonly Expr[];
  readonly key?: Expr;
  readonly at?: Expr;
}

function isWorthKeeping({ layout }: Planner, mode: EvaluationMode, keyed: boolean, reads: readonly Expr[]): boolean {
  if (mode === "maintained") return true;
  return !keyed && (mode === "firing" || reads.every((expr) => layout.isLocal(expr)));
}

/**
 * A count over edges that never change, whose conditions change only at their far ends, as with a cell's live
 * neighbours. Nothing is kept for each edge: the far end passes its change along them.
 */
function relayed(planner: Planner, { root, conditions: stated, key, at }: Selection): Expr | undefined {
  const { layout } = planner;
  const changes = (expr: Expr) => readsOf(layout, [root], [], [expr]).length > 0;
  if (turnsOver(layout, root.object) || key?.kind !== "field" || key.of.kind !== "variable" || changes(key))
    return undefined;
  const lowered = stated.map((condition) => planner.lower(condition, "maintained"));
  for (const [field, { kind, type, varies }] of layout.tables[root.object].fields.entries()) {
    if (kind !== "stored" || type.kind !== "part" || field === key.field || varies) continue;
    const end = layout.atom(type.object);
    const atEnd = (expr: Expr) => replacePath(expr, layout.read(atomRef(root), field), atomRef(end));
    // A search is made once at the far end if it can be, and not for each edge.
    const [far, fixed] = partition(lowered, (c) => changes(c) || (effects(c).searches && readsOnly(atEnd(c), end)));
    const conditions = far.map(atEnd);
    if (conditions.length === 0 || !conditions.every((condition) => readsOnly(condition, end))) continue;
    planner.strategies.add("relayed counter");
    const via = layout.follow(layout.reverse({ table: root.object, field }));
    const access = { kind: "hop", from: atomRef(end), via } as const;
    const over = (tests: readonly Expr[], before: readonly Expr[] = []) => {
      const edges = { before, steps: [{ atom: root, access, conditions: tests }], after: [] };
      return totalOf(planner, planner.view(end, conditions, { relay: { edges, key } }), at);
    };
    const [searches, plain] = partition(fixed, (condition) => effects(condition).searches);
    const total = over(plain.map(atEnd));
    if (searches.length === 0) return total;
    // Often every edge passes the searches, as when none are parallel. So those that fail are counted apart, and only
    // if there are any. While the start is still counting those that pass, there seem to be some, which is safe.
    const someFail = unequal(totalOf(planner, planner.view(root, searches)), layout.size(root.object));
    return apply("-", INT, total, over([...plain.map(atEnd), not(all(searches))], [someFail]));
  }
  return undefined;
}

function count(planner: Planner, mode: EvaluationMode, selection: Selection): Expr | undefined {
  const { layout } = planner;
  const { root, conditions, key, at } = selection;
  if (conditions.length === 0 && !key) return layout.size(root.object);
  if (conditions.length === 0 && at && key?.kind === "field" && key.of.kind === "variable") {
    const inverse = layout.reverse(refOf(key));
    if (fieldAt(layout, inverse).kind === "preimage") return layout.read(at, inverse.field);
  }
  if (!isWorthKeeping(planner, mode, !!key, conditions)) return undefined;
  planner.strategies.add(key ? "counter" : "global counter");
  return relayed(planner, selection) ?? totalOf(planner, planner.view(root, conditions, { key }), at);
}

/** Whether each step goes through this table anyway, so that a scan for each row costs less than upkeep for each write. */
function takesTurns({ layout: { model } }: Planner, table: number): boolean {
  const agents = model.rules.flatMap(({ timer, pattern }) =>
    timer.kind === "immediate" ? [] : pattern.atoms[0]?.object,
  );
  return model.schedule.update !== "events" && agents.includes(table);
}

function fold(
  planner: Planner,
  mode: EvaluationMode,
  op: Aggregate,
  selection: Selection,
  term: Expr,
): Expr | undefined {
  const { root, conditions, key, at } = selection;
  const reads = [...conditions, term];
  if (op !== "sum" && op !== "mean" && op !== "min" && op !== "max") return undefined;
  // A block may well run once, and a fold takes memory for every part.
  if (mode === "block" || !isWorthKeeping(planner, mode, !!key, reads)) return undefined;
  if (mode === "observed" && takesTurns(planner, root.object)) return undefined;
  // A fold for each group is kept only where the writes themselves can do it.
  if (key && (op === "min" || op === "max" || !reads.every((expr) => planner.layout.isLocal(expr)))) return undefined;
  planner.strategies.add(key ? "fold on a key" : "fold");
  const view = planner.view(root, conditions, { key, weight: term, fold: op === "mean" ? "sum" : op });
  const total = { ...totalOf(planner, view, at), type: term.type };
  const matches = op !== "sum" && count(planner, mode, selection);
  if (!matches) return total;
  const value = op === "mean" ? apply("/", REAL, total, matches) : total;
  const missing = aggregate(op, value.type, { atoms: [], conditions: [constant(false, BOOL)] }, ZERO);
  return choose(apply(">", BOOL, matches, ZERO), value, planner.lower(missing, mode));
}

/** For conditions and a term that are total. */
function keep(
  planner: Planner,
  mode: EvaluationMode,
  op: Aggregate,
  root: Atom,
  conditions: readonly Expr[],
  term?: Expr,
): Expr | undefined {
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
  const select = (filter: readonly Expr[]) => ({ root, conditions: filter, key, at: at && planner.lower(at, mode) });
  if (term) {
    if (gates.length > 0 || joins.some((join) => join !== anchor) || !readsOnly(term, root)) return undefined;
    return fold(planner, mode, op, select(own), term);
  }
  // Under its key, a part can reach the outer one by itself: `e.tgt != c` is `e.tgt != e.src`.
  const others = joins.filter((join) => join !== anchor && join !== exception);
  const reached = others.map((join) => (key && at && baseOf(at) !== undefined ? replacePath(join, at, key) : join));
  const readsLinksOnly = (join: Expr) =>
    !effects(join).searches && !contains(join, (e) => e.kind === "field" && e.type.kind !== "part");
  if (!reached.every((join) => readsOnly(join, root) && readsLinksOnly(join))) return undefined;
  const filter = [...own, ...reached];

  let counted = count(planner, mode, select(filter));
  const other = exception && leftOutBy(exception);
  if (counted && other) {
    planner.strategies.add("counter less one");
    const isCounted = substitute(all(anchor ? [anchor, ...filter] : filter), new Map([[root.id, other]]));
    counted = apply("-", INT, counted, planner.lower(indicator(isCounted), mode));
  }
  return counted && gates.length > 0 ? choose(planner.lower(all(gates), mode), counted, ZERO) : counted;
}

/** For `exists`, the count. Nothing if the aggregate cannot be kept, or is not worth keeping in this mode. */
export function materialize(
  planner: Planner,
  mode: EvaluationMode,
  op: Aggregate,
  root: Atom,
  conditions: readonly Expr[],
  term?: Expr,
): Expr | undefined {
  if (![...conditions, term ?? ZERO].every(isSpeculable)) return undefined;
  const [total, risky] = partition(conditions, isTotal);
  const sumMayOverflow =
    op === "sum" && term && mayFail(aggregate(op, term.type, { atoms: [root], conditions: [] }, term));
  if (risky.length === 0 && !sumMayOverflow && isTotal(term ?? ZERO))
    return keep(planner, mode, op, root, conditions, term);

  // Upkeep may not fail, since only a read of the aggregate is the model's own. So a second sum is kept, which is
  // too large for an int just if a read would overflow, and each read takes its floor.
  const size = !term
    ? ZERO
    : sumMayOverflow && term.type.kind === "int"
      ? apply("abs", INT, term)
      : choose(equal(term, term), ZERO, ZERO);
  const charge = otherwise(risky.length > 0 ? choose(all(risky), size, ZERO) : size, Infinity);
  const bound = keep(planner, mode, "sum", root, total, charge);
  const value = bound && keep(planner, mode, op, root, conditions.map(relax), term && otherwise(term, 0));
  return value && choose(apply(">=", BOOL, apply("floor", INT, { ...bound, type: REAL }), ZERO), value, value);
}
