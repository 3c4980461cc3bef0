// What a sample reads from a state.
import type { Value } from "../algebra/csets/schema.ts";
import type { Model } from "../model/model.ts";
import { Missing } from "../model/values/operators.ts";
import { type EvalScope, evaluate } from "./evaluate.ts";

/** One output row. A missing value is undefined. */
export function observe({ observables }: Model, scope: EvalScope): (Value | undefined)[] {
  return observables.map(({ value }) => {
    try {
      return evaluate(value, scope);
    } catch (error) {
      if (error instanceof Missing) return undefined;
      throw error;
    }
  });
}

export function brokenInvariants({ invariants }: Model, scope: EvalScope): Model["invariants"] {
  return invariants.filter(({ condition }) => !evaluate(condition, scope));
}
