// An aggregate that no counter keeps, worked out by running its join.
import { effects } from "../../../model/effects.ts";
import type { Expr } from "../../../model/model.ts";
import { exactInt, Missing } from "../../../model/values/operators.ts";
import { quantile, standardDeviation, weightedIndex } from "../../../model/values/summaries.ts";
import { isDrawable, joinOf } from "../../plan/matching/join-plan.ts";
import type { AggregateExpr } from "../../plan/terms.ts";
import { component, componentNode } from "../components.ts";
import { type Code, define, type Js, join, js, when } from "../js/code.ts";
import { type ExpressionWriter, eachMatch, tryDraws } from "./join.ts";

/** The body of a function that counts the matches. It may stop once it has `enough`. */
export function searchCount(scope: ExpressionWriter, expr: AggregateExpr, enough?: Js): Code {
  const { steps, after } = joinOf(expr);
  const stop = enough !== undefined && after.length === 0 && js`if (n >= ${enough}) return n;`;
  const plan = { ...joinOf(expr), stopsEarly: !!stop };
  const last = steps.at(-1);
  if (!last || after.length > 0 || last.conditions.some((condition) => effects(condition).searches)) {
    return ["let n = 0;", eachMatch(scope, plan, ["n++;", stop]), "return n;"];
  }
  // Adding the last tests up is quicker than branching on each, when their outcomes are a toss-up.
  const add = (inner: ExpressionWriter) => [
    js`n += ${join(
      last.conditions.map((c) => js`+${inner.value(c)}`),
      " & ",
      1,
    )};`,
    stop,
  ];
  return [
    "let n = 0;",
    eachMatch(scope, { ...plan, steps: steps.with(-1, { ...last, conditions: [] }) }, add),
    "return n;",
  ];
}

/** The body of a function that gives the aggregate's value. */
export function searchAggregate(scope: ExpressionWriter, expr: AggregateExpr): Code {
  const { op, type, term } = expr;
  const { emitter } = scope;
  const { module } = emitter;
  const plan = { ...joinOf(expr), stopsEarly: op === "exists" };
  const each = (...body: Code[]) =>
    eachMatch(scope, plan, (inner) => [term && define("term", inner.value(term)), body]);
  const missing = () => js`if (n === 0) throw new ${module.constant(Missing)}("the ${op} of no matches has no value");`;
  switch (op) {
    case "exists":
      return [each("return true;"), "return false;"];
    case "count":
      return searchCount(scope, expr);
    case "sum":
      if (type.kind !== "int") return ["let sum = 0;", each("sum += term;"), "return sum;"];
      // Every partial sum is exact, in any order, just if the sum of the magnitudes is.
      return [
        "let sum = 0, size = 0;",
        each("sum += term;", "size += Math.abs(term);"),
        js`${module.call(exactInt, "size")};`,
        "return sum;",
      ];
    case "mean":
      return ["let sum = 0, n = 0;", each("sum += term;", "n++;"), missing(), "return sum / n;"];
    case "min":
    case "max":
      return [
        `let best = ${op === "min" ? "" : "-"}Infinity, n = 0;`,
        each(`best = Math.${op}(best, term);`, "n++;"),
        missing(),
        "return best;",
      ];
    case "sd":
      return ["const terms = [];", each("terms.push(term);"), js`return ${module.call(standardDeviation, "terms")};`];
    case "quantile":
      return [
        "const terms = [];",
        each("terms.push(term);"),
        js`return ${module.call(quantile, "terms", scope.value(expr.level as Expr))};`,
      ];
    case "components": {
      const node = componentNode(emitter, term as Expr, "term");
      const walk = js`for (const node of ${component(emitter, expr.through ?? [], node)}) seen.add(node);`;
      return ["const seen = new Set();", "let n = 0;", each(when(js`!seen.has(${node})`, ["n++;", walk])), "return n;"];
    }
    case "pick":
      if (expr.weight) {
        const listed = (inner: ExpressionWriter) =>
          js`parts.push(${inner.value(term as Expr)}); weights.push(${inner.value(expr.weight as Expr)});`;
        return [
          "const parts = [], weights = [];",
          eachMatch(scope, plan, listed),
          js`return parts[${module.call(weightedIndex, "weights", "R.uniform()")}];`,
        ];
      }
      return [
        isDrawable(emitter.plan, plan) && tryDraws(scope, plan, (inner) => js`return ${inner.value(term as Expr)};`),
        "let chosen = 0, n = 0;",
        each("if (R.uniform() * ++n < 1) chosen = term;"),
        when("n === 0", emitter.fault("pick has no match to choose from")),
        "return chosen;",
      ];
  }
}
