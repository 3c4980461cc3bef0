// An expression that follows the clock or a flow, as the two functions that thinning and event location need: its value
// at a time, and its range over a window. Flows also ask for a Taylor model, which is a tighter bound.
import type { Quantity } from "../../model/effects.ts";
import { all, apply, children, contains, freeVariables, REAL, readsClock } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import type { Operator } from "../../model/values/operators.ts";
import { foldModels } from "../../runtime/flows/bounds/taylor-aggregates.ts";
import { fixed, flat, timeOver } from "../../runtime/flows/bounds/taylor-models.ts";
import { chooseModel, seriesModel, TAYLOR_OPERATIONS } from "../../runtime/flows/bounds/taylor-operations.ts";
import { choose, EVERYTHING, fold, OPERATIONS, point } from "../../runtime/scheduling/intervals.ts";
import { isFlowingRead, isMeeting } from "../plan/flows/continuous.ts";
import { joinOf } from "../plan/matching/join-plan.ts";
import { partition } from "../plan/terms.ts";
import { nameOf } from "./emitter.ts";
import { assign, call, type Js, js } from "./js/code.ts";
import { type ExpressionWriter, eachMatch } from "./matching/join.ts";
import { crossingsOf, hasTrajectories, trajectoryOf } from "./storage/flowing.ts";

/** Whether it is a flowing value of a part that stays the same. */
const isDirect = (expr: Expr): boolean => isFlowingRead(expr) && (expr.kind === "var" || !readsClock(expr.of));

function trajectory(scope: ExpressionWriter, expr: Expr): Js[] {
  const read = expr as Quantity;
  return trajectoryOf(scope.emitter, read, read.kind === "var" ? read.index : scope.value(read.of));
}

const variablesOf = (expr: Expr) => [...freeVariables(expr)].map((id) => nameOf({ id }));

type Callee = (...args: never[]) => unknown;

/** A way to bound expressions. By default a bound is an interval. */
export interface Arithmetic {
  readonly operations: Readonly<Record<keyof typeof OPERATIONS, Callee>>;
  readonly point: Callee;
  readonly choose: Callee;
  readonly fold: Callee;
  /** Given the curve, the bound on the time at which it is read, and whether it is interpolated. */
  readonly series?: Callee;
  /** For bounds that are no intervals: how to make one of an interval, and one of a clock from its first and last time. */
  readonly of?: { readonly interval: Callee; readonly clock: Callee };
}

export const INTERVALS: Arithmetic = { operations: OPERATIONS, point, choose, fold };
const TAYLOR_MODELS: Arithmetic = {
  operations: TAYLOR_OPERATIONS,
  point: fixed,
  choose: chooseModel,
  fold: foldModels,
  series: seriesModel,
  of: { interval: flat, clock: timeOver },
};

/** An expression for a bound on `expr` while time runs from `from` to `to`, on a clock that `started`. */
export function range(scope: ExpressionWriter, expr: Expr, arithmetic = INTERVALS): Js {
  const { module } = scope.emitter;
  const of = (operand: Expr) => range(scope, operand, arithmetic);
  const within = (interval: Js) => (arithmetic.of ? module.call(arithmetic.of.interval, interval) : interval);
  const clock = (ends: string) => (arithmetic.of ? module.call(arithmetic.of.clock, ends) : `[${ends}]`);
  const branches = (condition: Expr, yes: Js, no: Js) =>
    module.call(arithmetic.choose, of(condition), js`() => ${yes}`, js`() => ${no}`);
  if (!readsClock(expr)) return module.call(arithmetic.point, scope.number(expr));
  switch (expr.kind) {
    case "time":
      return clock("from, to");
    case "elapsed":
      return clock("from - started, to - started");
    case "series": {
      const curve = scope.emitter.curve(expr.series);
      if (!arithmetic.series) return js`${curve}.over(${of(expr.of)})`;
      return module.call(arithmetic.series, curve, of(expr.of), `${expr.series.interpolate}`);
    }
    case "apply": {
      const { op, args } = expr;
      if (op === "if") return branches(args[0], of(args[1]), of(args[2]));
      if (op === "and") return branches(args[0], of(args[1]), within("[0, 0]"));
      if (op === "or") return branches(args[0], within("[1, 1]"), of(args[1]));
      return module.call(arithmetic.operations[op], ...args.map(of));
    }
    case "var":
    case "field": {
      if (isDirect(expr)) {
        const read = trajectory(scope, expr);
        if (arithmetic === INTERVALS) return js`${crossingsOf(scope.emitter)}.range(${read}, from, to)`;
        return js`${read[0]}.${arithmetic.of ? "model" : "range"}(${read[1]}, from, to)`;
      }
      const lifted = liftChoice(expr);
      return lifted.kind === "field" ? within(module.constant(EVERYTHING)) : of(lifted);
    }
    case "aggregate": {
      const [timed, after] = partition(joinOf(expr).after, readsClock);
      const term = js`terms.push({ present: ${of(all(timed))}, value: ${expr.term ? of(expr.term) : "undefined"} });`;
      const parameters = ["from", "to", "started", ...variablesOf(expr)];
      const body = [
        "const terms = [];",
        eachMatch(scope, { ...joinOf(expr), after }, term),
        js`return ${module.call(arithmetic.fold, `"${expr.op}"`, "terms", ...(expr.level ? [scope.value(expr.level)] : []))};`,
      ];
      return call(module.define("range", parameters, body), ...parameters);
    }
    case "function": {
      const bound = expr.bound ? js`[0, ${range(scope, expr.bound)}[1]]` : module.constant(EVERYTHING);
      // Event location learns which steps to watch from the flowing values that are bounded.
      const flowing = expr.args.filter((arg) => contains(arg, isFlowingRead));
      return flowing.length > 0 ? js`(${flowing.map(of)}, ${within(bound)})` : within(bound);
    }
    default:
      return within(module.constant(EVERYTHING));
  }
}

/** An expression for a function from a window to the Taylor model of `expr` over it. */
export const taylorModel = (scope: ExpressionWriter, expr: Expr): Js =>
  js`(from, to) => ${range(scope, expr, TAYLOR_MODELS)}`;

/** `(if c then a else b).f` as `if c then a.f else b.f`, since parts have no intervals. */
function liftChoice(expr: Expr): Expr {
  if (expr.kind !== "field") return expr;
  const of = liftChoice(expr.of);
  if (of.kind !== "apply" || of.op !== "if") return expr;
  return apply("if", expr.type, of.args[0], { ...expr, of: of.args[1] }, { ...expr, of: of.args[2] });
}

/** An expression for a `TimeFunction`, given when its clock started and with the variables that it reads named. */
export function timeFunction(scope: ExpressionWriter, expr: Expr, started: Js = 0, isModelled = false): Js {
  const { module, now, elapsed } = scope.emitter;
  const variables = variablesOf(expr);
  const parameters = ["time", "started", ...variables];
  // What is evaluated at another time must not locate its crossings from there.
  const active = hasTrajectories(scope.emitter) && js`${crossingsOf(scope.emitter)}.active`;
  const at = module.define(
    "valueAt",
    parameters,
    js`const now = ${now};`,
    active && js`const active = ${active}; ${active} = false;`,
    assign(now, "time"),
    assign(elapsed, "time - started"),
    js`try { return ${scope.number(expr)}; } finally { ${now} = now; ${active ? assign(active, "active") : ""} }`,
  );
  const model = isModelled ? js`, model: ${taylorModel(scope, expr)}` : "";
  const both = js`return { at: (time) => ${call(at, ...parameters)}, over: (from, to) => ${range(scope, expr)}${model} };`;
  return call(module.define("timeFunction", parameters.slice(1), both), started, ...variables);
}

/** When the first step ends of the flowing values that are vars or fields of named parts. Any other may end sooner. */
export function stepEnd(scope: ExpressionWriter, expr: Expr): Js {
  const readsIn = (each: Expr): Expr[] => {
    if (isFlowingRead(each) && (each.kind === "var" || each.of.kind === "variable")) return [each];
    return each.kind === "apply" ? children(each).flatMap(readsIn) : [];
  };
  const ends = readsIn(expr).map((read) => {
    const [values, slot] = trajectory(scope, read);
    return js`${values}.end(${slot})`;
  });
  return js`Math.min(${ends})`;
}

/** The truth of each comparison below, at and above its threshold, as bits 0 to 2. */
const TRUTHS: Partial<Record<Operator, number>> = {
  "<": 0b001,
  "==": 0b010,
  "<=": 0b011,
  ">": 0b100,
  "!=": 0b101,
  ">=": 0b110,
};

/** The value of an expression that jumps as values flow. Within a recheck, evaluating it also locates its next jump. */
export function locating(scope: ExpressionWriter, expr: Expr): Js {
  const { module, now } = scope.emitter;
  const crossings = crossingsOf(scope.emitter);
  const truths = expr.kind === "apply" && TRUTHS[expr.op];
  for (const [value, threshold] of truths ? [expr.args, expr.args.toReversed()] : []) {
    if (!truths || !isDirect(value) || readsClock(threshold)) continue;
    const seen = value === expr.args[0] ? truths : (truths & 0b010) | (truths >> 2) | ((truths & 1) << 2);
    return js`${crossings}.compare(${trajectory(scope, value)}, ${scope.value(threshold)}, ${now}, ${seen})`;
  }
  const modelled = (each: Expr) => timeFunction(scope, each, 0, true);
  const outlined = (...body: Js[]) => call(module.define("located", variablesOf(expr), body), ...variablesOf(expr));
  if (expr.kind === "apply" && isMeeting(expr)) {
    const [gap, isExact] = [apply("-", REAL, ...expr.args), scope.value({ ...expr, op: "==" })];
    return outlined(js`return ${expr.op === "!=" ? "!" : ""}${crossings}.meet(${modelled(gap)}, ${now}, ${isExact});`);
  }
  return outlined(
    js`if (${crossings}.active) ${crossings}.locate(${modelled(expr)}, ${now});`,
    js`return ${scope.value(expr)};`,
  );
}
