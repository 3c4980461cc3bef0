// A rough count of the parts that the reference will try, so that trials stay quick without reading a clock.
import { children } from "../../src/model/expressions.ts";
import type { Expr, Pattern, Rule, Statement } from "../../src/model/model.ts";
import type { State } from "../../src/model/state.ts";

function exprWork(expr: Expr, state: State): number {
  if (expr.kind === "aggregate") return searchWork(expr.pattern, expr.term ? [expr.term] : [], state);
  return children(expr).reduce((sum, child) => sum + exprWork(child, state), 1);
}

/** Takes each stated field to let a third of the parts through. */
function searchWork({ atoms, conditions }: Pattern, forEach: readonly Expr[], state: State): number {
  let [work, partial] = [0, 1];
  for (const { object, fields } of atoms) {
    const tried = partial * state.births[object].length;
    work += tried * (1 + fields.length);
    partial = tried / 3 ** fields.length;
  }
  return [...conditions, ...forEach].reduce((sum, expr) => sum + partial * exprWork(expr, state), work);
}

export function ruleWork({ pattern, timer, choice, priority }: Rule, state: State): number {
  const read = [timer.kind === "rate" ? timer.rate : undefined, choice?.value, priority];
  return searchWork(
    pattern,
    read.filter((expr) => expr !== undefined),
    state,
  );
}

/** Each statement that runs rebuilds the state, so nested loops are costly. */
export function blockWork(body: readonly Statement[], state: State): number {
  const workOf = (statement: Statement): number => {
    if (statement.kind === "if") return blockWork([...statement.yes, ...statement.no], state);
    if (statement.kind !== "for") return state.births.flat().length;
    const { atoms } = statement.pattern;
    const turns = atoms.reduce(
      (product, { object, fields }) => (product * state.births[object].length) / 3 ** fields.length,
      1,
    );
    return searchWork(statement.pattern, [], state) + (statement.count ? 3 : turns) * blockWork(statement.body, state);
  };
  return body.reduce((sum, statement) => sum + workOf(statement), 0);
}
