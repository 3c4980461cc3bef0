// Which of the reference's run errors an engine must meet too.
import { conjuncts, contains, patternExprs } from "../../../src/model/expressions.ts";
import type { Expr, Pattern, Statement } from "../../../src/model/model.ts";
import { statementsIn } from "../../../src/model/statements.ts";

const mayOverflow = (expr: Expr) =>
  contains(expr, (e) => e.type.kind === "int" && "op" in e && ["+", "-", "*", "sum"].includes(e.op));

/** An engine may turn a tuple away by another condition first, and `exists` may stop at its first match. */
const mayPassOver = (pattern: Pattern, stopsEarly: boolean) =>
  patternExprs(pattern).some(mayOverflow) && (stopsEarly || pattern.conditions.flatMap(conjuncts).length > 1);

/** Whether an overflow in this expression may go unmet. */
export const mayGoUnmet = (expr: Expr): boolean =>
  contains(expr, (e) => e.kind === "aggregate" && mayPassOver(e.pattern, e.op === "exists"));

export const mayGoUnmetIn = (body: readonly Statement[]): boolean =>
  statementsIn(body).some((statement) => statement.kind === "if" && mayGoUnmet(statement.condition));
