// Questions about a model's space.
import type { Expr, Space } from "./model.ts";

/** The axis that this field is a coordinate on, if it is one. */
export function axisOf(space: Space | undefined, object: number, field: number): Space["axes"][number] | undefined {
  return space?.axes[space.coordinates[object]?.indexOf(field) ?? -1];
}

/** The two parts, if this is a `distance`. */
export function distanceEnds(expr: Expr): [Expr, Expr] | undefined {
  const [a, b] = expr.kind === "apply" && expr.op === "distance" ? expr.args : [];
  return a?.kind === "field" && b.kind === "field" ? [a.of, b.of] : undefined;
}
