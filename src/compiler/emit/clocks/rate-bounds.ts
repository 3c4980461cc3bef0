// A rate that follows the clock, as the two functions that thinning needs: its value, and its range over a window.
import { all, apply, freeVariables, readsClock } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { choose, EVERYTHING, fold, OPERATIONS, point } from "../../../runtime/scheduling/intervals.ts";
import { joinOf } from "../../plan/matching/join-plan.ts";
import { partition } from "../../plan/terms.ts";
import { nameOf } from "../emitter.ts";
import { curveOf, type Expressions } from "../expressions.ts";
import { assign, call, type Js, js } from "../js/code.ts";
import { eachMatch } from "../matching/join.ts";

const variablesOf = (expr: Expr) => [...freeVariables(expr)].map((id) => nameOf({ id }));

/** An expression for the interval of `expr` while time runs from `from` to `to`, on a clock that `started`. */
function range(scope: Expressions, expr: Expr): Js {
  const { module } = scope.emitter;
  const of = (operand: Expr) => range(scope, operand);
  const branches = (condition: Expr, yes: Js, no: Js) =>
    module.call(choose, of(condition), js`() => ${yes}`, js`() => ${no}`);
  if (!readsClock(expr)) return module.call(point, scope.number(expr));
  switch (expr.kind) {
    case "time":
      return "[from, to]";
    case "elapsed":
      return "[from - started, to - started]";
    case "series":
      return js`${curveOf(scope.emitter, expr.series)}.over(${of(expr.of)})`;
    case "apply": {
      const { op, args } = expr;
      if (op === "if") return branches(args[0], of(args[1]), of(args[2]));
      if (op === "and") return branches(args[0], of(args[1]), "[0, 0]");
      if (op === "or") return branches(args[0], "[1, 1]", of(args[1]));
      return module.call(OPERATIONS[op], ...args.map(of));
    }
    case "field": {
      const lifted = liftChoice(expr);
      return lifted.kind === "field" ? module.constant(EVERYTHING) : of(lifted);
    }
    case "aggregate": {
      const [timed, after] = partition(joinOf(expr).after, readsClock);
      const term = js`terms.push({ present: ${of(all(timed))}, value: ${expr.term ? of(expr.term) : "undefined"} });`;
      const parameters = ["from", "to", "started", ...variablesOf(expr)];
      const body = [
        "const terms = [];",
        eachMatch(scope, { ...joinOf(expr), after }, term),
        js`return ${module.call(fold, `"${expr.op}"`, "terms")};`,
      ];
      return call(module.define("range", parameters, body), ...parameters);
    }
    case "function":
      return expr.bound ? js`[0, ${of(expr.bound)}[1]]` : module.constant(EVERYTHING);
    default:
      return module.constant(EVERYTHING);
  }
}

/** `(if c then a else b).f` as `if c then a.f else b.f`, since parts have no intervals. */
function liftChoice(expr: Expr): Expr {
  if (expr.kind !== "field") return expr;
  const of = liftChoice(expr.of);
  if (of.kind !== "apply" || of.op !== "if") return expr;
  return apply("if", expr.type, of.args[0], { ...expr, of: of.args[1] }, { ...expr, of: of.args[2] });
}

/** An expression for a `TimeFunction`, given when its clock started and with the variables that it reads named. */
export function timeFunction(scope: Expressions, expr: Expr, started: Js = 0): Js {
  const { module, now, elapsed } = scope.emitter;
  const variables = variablesOf(expr);
  const parameters = ["time", "started", ...variables];
  const at = module.define(
    "valueAt",
    parameters,
    js`const now = ${now};`,
    assign(now, "time"),
    assign(elapsed, "time - started"),
    js`try { return ${scope.number(expr)}; } finally { ${now} = now; }`,
  );
  const both = js`return { at: (time) => ${call(at, ...parameters)}, over: (from, to) => ${range(scope, expr)} };`;
  return call(module.define("timeFunction", parameters.slice(1), both), started, ...variables);
}
