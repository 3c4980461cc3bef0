// The values after a `stop`, for the runs in a sweep's folder that was written without them, before 0.3.0.
import type { Value } from "../../algebra/csets/schema.ts";
import { settle } from "../../frontend/check/expressions/fold.ts";
import { constant, contains, mapChildren } from "../../model/expressions.ts";
import type { Expr, Model } from "../../model/model.ts";
import type { RunResult } from "../design.ts";

const withoutDeltas = (expr: Expr): Expr =>
  expr.kind === "delta" ? constant(0, expr.type) : mapChildren(expr, withoutDeltas);

/** An observable that mixes a `delta` with the state is missing, since the state was not kept. */
export function inferAfterStop({ observables }: Model, { columns }: RunResult): (Value | undefined)[] {
  return observables.map(({ value, place }, observable) => {
    if (!contains(value, ({ kind }) => kind === "delta")) return columns[observable].at(-1);
    const rest = withoutDeltas(value);
    if (contains(rest, ({ kind }) => kind !== "constant" && kind !== "apply")) return undefined;
    try {
      const { value: settled } = settle(rest, place);
      return Number.isNaN(settled) ? undefined : settled;
    } catch {
      // Such as one delta modulo another.
      return undefined;
    }
  });
}
