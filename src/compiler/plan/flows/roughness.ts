// Which terms of exact flows can pulse, kink or jump between the times at which a step looks at them.
import type { Quantity } from "../../../model/effects.ts";
import { apply, children, constant, contains, mapChildren, REAL, readsClock } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { ask } from "../../../model/varying.ts";
import { IS_ROUGH, isLowPower } from "../../../runtime/flows/bounds/roughness.ts";
import { distinct } from "../terms.ts";

export interface RoughTerms {
  /** The series in them. A step ends at each of their rows. */
  readonly series: readonly Expr[];
  /** The pieces that may be rough, which a quick test looks at after every step. */
  readonly suspects: readonly Expr[];
  /** The changes that have such a piece, which are searched if the test fails. */
  readonly changes: readonly { readonly target: Quantity; readonly by: Expr }[];
}

export const mayPulse = ({ series, changes }: RoughTerms): boolean => series.length + changes.length > 0;

/** Whether its outermost operation can be rough. What is located is steady within a step, and reads no clock. */
function canBeRough(expr: Expr): boolean {
  if (!readsClock(expr)) return false;
  if (expr.kind === "aggregate") return expr.op === "min" || expr.op === "max";
  if (expr.kind !== "apply") return false;
  const [, second] = expr.args;
  if (expr.op === "/") return readsClock(second);
  if (expr.op === "^" && second.kind === "constant") return !ask([second], (power) => isLowPower(power as number));
  return expr.op in IS_ROUGH;
}

function suspectsIn(expr: Expr): Expr[] {
  if (!readsClock(expr) || !contains(expr, canBeRough)) return [];
  if (expr.kind === "apply" && expr.op === "/" && canBeRough(expr))
    return [...suspectsIn(expr.args[0]), apply("/", REAL, constant(1, REAL), expr.args[1])];
  const isWhole = canBeRough(expr) || expr.kind === "aggregate" || (expr.kind === "apply" && expr.op === "if");
  return isWhole ? [expr] : children(expr).flatMap(suspectsIn);
}

const seriesIn = (expr: Expr): Expr[] =>
  expr.kind === "series" ? [expr] : readsClock(expr) ? children(expr).flatMap(seriesIn) : [];

/** A plain function has no bounds, which would hide the rest of its term. So the pieces around it are searched apart. */
function boundedPieces(expr: Expr): Expr[] {
  if (!contains(expr, (each) => each.kind === "function" && readsClock(each))) return [expr];
  return expr.kind === "aggregate" || !readsClock(expr) ? [] : children(expr).flatMap(boundedPieces);
}

export function roughTerms(stated: RoughTerms["changes"], lower: (expr: Expr) => Expr): RoughTerms {
  const changes = stated.flatMap(({ target, by }) => boundedPieces(by).map((piece) => ({ target, by: piece })));
  const suspects = changes.map(({ by }) => suspectsIn(by));
  return {
    series: distinct(stated.flatMap(({ by }) => seriesIn(by))),
    suspects: distinct(suspects.flat()).map(lower),
    changes: changes
      .filter((_, i) => suspects[i].length > 0)
      .map(({ target, by }) => ({ target: mapChildren(target, lower) as Quantity, by: lower(by) })),
  };
}
