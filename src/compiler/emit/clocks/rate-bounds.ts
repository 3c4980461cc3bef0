// A rate that follows the clock, as the two functions that thinning needs: its value, and its range over a window.

import { all, apply, freeVariables, readsClock } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { choose, EVERYTHING, fold, OPERATIONS, point } from "../../../runtime/scheduling/intervals.ts";
import { partition } from "../../plan/matching/terms.ts";
import { nameOf } from "../emitter.ts";
import { curveOf, type Expressions } from "../expressions.ts";
import { eachMatch } from "../matching/search.ts";

/** An expression for the interval of `expr` while time runs from `from` to `to`, on a clock that `started`. */
function range(scope: Expressions, expr: Expr): string {
  const { g } = scope;
  const call = (f: unknown, ...args: string[]) => `${g.unit.constant(f)}(${args.join(", ")})`;
  if (!readsClock(expr)) return call(point, scope.number(expr));
  const branches = (condition: Expr, yes: string, no: string) =>
    call(choose, range(scope, condition), `() => ${yes}`, `() => ${no}`);
  switch (expr.kind) {
    case "time":
      return "[from, to]";
    case "elapsed":
      return "[from - started, to - started]";
    case "series":
      return `${curveOf(g, expr.series)}.over(${range(scope, expr.of)})`;
    case "apply": {
      const { op, args } = expr;
      if (op === "if") return branches(args[0], range(scope, args[1]), range(scope, args[2]));
      if (op === "and") return branches(args[0], range(scope, args[1]), "[0, 0]");
      if (op === "or") return branches(args[0], "[1, 1]", range(scope, args[1]));
      return call(OPERATIONS[op], ...args.map((arg) => range(scope, arg)));
    }
    case "field": {
      const lifted = liftChoice(expr);
      return lifted.kind === "field" ? g.unit.constant(EVERYTHING) : range(scope, lifted);
    }
    case "aggregate": {
      const search = g.planner.searchOf(expr.pattern);
      const [timed, after] = partition(search.after, readsClock);
      const term = `terms.push({ present: ${range(scope, all(timed))}, value: ${expr.term ? range(scope, expr.term) : "undefined"} });`;
      const parameters = ["from", "to", "started", ...[...freeVariables(expr)].map((id) => nameOf({ id }))];
      const body = [
        "const terms = [];",
        eachMatch(scope, { ...search, after }, term),
        `return ${call(fold, `"${expr.op}"`, "terms")};`,
      ];
      return `${g.unit.define(g.unit.fresh("range"), parameters, body)}(${parameters.join(", ")})`;
    }
    case "function":
      return expr.bound ? `[0, ${range(scope, expr.bound)}[1]]` : g.unit.constant(EVERYTHING);
    default:
      return g.unit.constant(EVERYTHING);
  }
}

/** `(if c then a else b).f` as `if c then a.f else b.f`, since parts have no intervals. */
function liftChoice(expr: Expr): Expr {
  if (expr.kind !== "field") return expr;
  const of = liftChoice(expr.of);
  if (of.kind !== "apply" || of.op !== "if") return expr;
  return apply("if", expr.type, of.args[0], { ...expr, of: of.args[1] }, { ...expr, of: of.args[2] });
}

/** Defines a function of `started` and the variables that the rate reads. Returns a call of it, which gives a Hazard. */
export function emitHazard(scope: Expressions, rate: Expr): (started: string) => string {
  const { g } = scope;
  const variables = [...freeVariables(rate)].map((id) => nameOf({ id }));
  const at = g.unit.define(
    g.unit.fresh("rateAt"),
    ["time", "started", ...variables],
    `const now = ${g.now};`,
    `${g.now} = time;`,
    `${g.elapsed} = time - started;`,
    `try { return ${scope.value(rate)}; } finally { ${g.now} = now; }`,
  );
  const name = g.unit.define(
    g.unit.fresh("hazard"),
    ["started", ...variables],
    `return { at: (time) => ${at}(${["time", "started", ...variables].join(", ")}), over: (from, to) => ${range(scope, rate)} };`,
  );
  return (started) => `${name}(${[started, ...variables].join(", ")})`;
}
