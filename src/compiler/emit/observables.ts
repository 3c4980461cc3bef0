// The functions that work out observables and invariants. They have no side effect on the run.
import { children } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import type { DynamicsPlan, MeasurePlan } from "../plan/plan.ts";
import type { Measures } from "../program.ts";
import type { Emitter } from "./emitter.ts";
import { Expressions } from "./expressions.ts";
import { type Js, js } from "./js/code.ts";

export function emitMeasures(emitter: Emitter<DynamicsPlan>): Record<keyof Measures, Js> {
  const { plan, module } = emitter;
  const places = new Map<Expr, number>();
  const scope = new Expressions(emitter, { deltas: places });
  const measure = ({ subject, value }: MeasurePlan, mayBeMissing = true) => {
    const result = js`return ${scope.number(value)};`;
    const body = mayBeMissing ? js`try { ${result} } catch (error) { return H.missing(error); }` : result;
    return module.define("measure", [], emitter.guard(subject, [], body));
  };
  const deltas: Js[] = [];
  const observables = plan.observables.map((observable) => {
    const findDeltas = (expr: Expr): void => {
      children(expr).forEach(findDeltas);
      if (expr.kind === "delta" && !places.has(expr))
        places.set(expr, deltas.push(measure({ ...observable, value: expr.of })) - 1);
    };
    findDeltas(observable.value);
    return measure(observable);
  });
  return {
    deltas: js`[${deltas}]`,
    observables: js`[${observables}]`,
    invariants: js`[${plan.invariants.map((each) => measure(each, false))}]`,
  };
}
