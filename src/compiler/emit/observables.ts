// The functions that work out observables and invariants. They only look.

import type { Place } from "../../model/errors.ts";
import { children } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import type { Emitter } from "./emitter.ts";
import { Expressions } from "./expressions.ts";

export interface Measures {
  /** Each gives a value's code, or NaN or undefined if it is missing. Inner deltas come before those that read them. */
  readonly deltas: (() => number | undefined)[];
  readonly observables: (() => number | undefined)[];
  readonly invariants: (() => number | undefined)[];
}

export function emitMeasures(g: Emitter): Record<keyof Measures, string> {
  const { observables, invariants } = g.layout.model;
  const places = new Map<Expr, number>();
  const scope = new Expressions(g, "observed", { deltas: places });
  const define = (name: string, place: Place, expr: Expr, mayBeMissing: boolean) => {
    const value = () => `return ${scope.number(expr)};`;
    const body = () => (mayBeMissing ? `try { ${value()} } catch (error) { return H.missing(error); }` : value());
    return g.unit.define(g.unit.fresh("measure"), [], g.guard({ name, place }, [], body));
  };
  const lower = (name: string, place: Place, expr: Expr) => {
    g.planner.subject = { name, place };
    return g.planner.lower(expr, "observed");
  };
  const deltas: string[] = [];
  const columns = observables.map(({ name: column, place, value }) => {
    const name = `observable ${column}`;
    const findDeltas = (expr: Expr): void => {
      children(expr).forEach(findDeltas);
      if (expr.kind === "delta" && !places.has(expr))
        places.set(expr, deltas.push(define(name, place, expr.of, true)) - 1);
    };
    const lowered = lower(name, place, value);
    findDeltas(lowered);
    return define(name, place, lowered, true);
  });
  const claims = invariants.map(({ place, condition }) =>
    define("this invariant", place, lower("this invariant", place, condition), false),
  );
  return { deltas: `[${deltas}]`, observables: `[${columns}]`, invariants: `[${claims}]` };
}
