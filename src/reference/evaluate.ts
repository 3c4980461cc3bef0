// What expressions and patterns mean. Each needs the other: a pattern has conditions, and `count` has a pattern.

import { memoize } from "../algebra/csets/cset.ts";
import type { Value } from "../algebra/csets/schema.ts";
import { Fault } from "../model/errors.ts";
import { freeVariables } from "../model/expressions.ts";
import type { Distribution, Expr, Pattern, Variable } from "../model/model.ts";
import type { State } from "../model/state.ts";
import { type Curves, seriesKey } from "../model/values/curve.ts";
import { exactInt, Missing, operate } from "../model/values/operators.ts";
import { quantile, standardDeviation, weightedIndex } from "../model/values/summaries.ts";
import { argumentFault, FORMS } from "../random/distributions.ts";
import type { Random } from "../random/random.ts";
import { component, preimage, read, rowOf } from "./parts.ts";

/** All that an expression can read. */
export interface EvalScope {
  readonly state: State;
  readonly time: number;
  /** For the random forms. */
  readonly random?: Random;
  readonly elapsed?: number;
  /** For `series`. */
  readonly curves?: Curves;
  /** The row before, for `delta`. */
  readonly before?: EvalScope;
  /** The values of atoms and lets, by id. */
  readonly bound?: ReadonlyMap<number, Value>;
}

/** A part for each atom, in the pattern's order. */
export type MatchedParts = readonly number[];

/** Gives the first of `variables` these values. */
export function bind(scope: EvalScope, variables: readonly Variable[], values: readonly Value[]): EvalScope {
  const bound = new Map(scope.bound);
  for (const [i, value] of values.entries()) bound.set(variables[i].id, value);
  return { ...scope, bound };
}

export function randomOf({ random }: EvalScope): Random {
  if (!random) throw new TypeError("a random choice needs a scope with a stream");
  return random;
}

export const numeric = (expr: Expr, scope: EvalScope): number => evaluate(expr, scope) as number;

export function evaluate(expr: Expr, scope: EvalScope): Value {
  const { state } = scope;
  switch (expr.kind) {
    case "constant":
      return expr.value;
    case "variable": {
      const value = scope.bound?.get(expr.id);
      if (value === undefined) throw new TypeError(`"${expr.name}" is not bound`);
      // A part that is yet to be born may be named. One that has gone may not.
      if (expr.type.kind === "part" && (value as number) <= state.born) rowOf(state, expr.type.object, value as number);
      return value;
    }
    case "var":
      return state.vars[expr.index];
    case "field":
      return read(state, expr.object, expr.field, numeric(expr.of, scope));
    case "apply":
      return operate(expr.op, expr.type, expr.args, (arg) => evaluate(arg, scope));
    case "aggregate":
      return aggregate(expr, scope);
    case "bind":
      return evaluate(expr.body, bind(scope, [expr.variable], [evaluate(expr.value, scope)]));
    case "time":
      return scope.time;
    case "elapsed":
      return scope.elapsed ?? 0;
    case "random":
      return randomOf(scope).uniform();
    case "draw":
      return draw(expr.distribution, scope);
    case "series": {
      const curve = scope.curves?.get(seriesKey(expr.series));
      if (!curve) throw new TypeError("a series needs a scope with its curve");
      return curve.at(numeric(expr.of, scope));
    }
    case "delta":
      return numeric(expr.of, scope) - numeric(expr.of, scope.before ?? scope);
    case "component_size":
      return component(state, numeric(expr.of, scope), expr.through).size;
    case "connected":
      return component(state, numeric(expr.of, scope), expr.through).has(numeric(expr.to, scope));
    case "function":
      return expr.call(...expr.args.map((arg) => evaluate(arg, scope)));
  }
}

export function draw({ form, args }: Distribution, scope: EvalScope): number {
  const [a, b] = args.map((arg) => numeric(arg, scope));
  const fault = argumentFault(FORMS[form], a, b);
  if (fault) throw new Fault(fault);
  return FORMS[form].draw(randomOf(scope), a, b);
}

function aggregate(expr: Extract<Expr, { kind: "aggregate" }>, scope: EvalScope): Value {
  const { op, pattern, term, type, level, weight, through } = expr;
  const found = matches(pattern, scope);
  const terms = term ? found.map((match) => numeric(term, bind(scope, pattern.atoms, match))) : [];
  const sum = terms.reduce((a, b) => a + b, 0);
  if (op === "count") return found.length;
  if (op === "exists") return found.length > 0;
  if (op === "sd") return standardDeviation(terms);
  if (level) return quantile(terms, numeric(level, scope));
  if (through) return new Set(found.map(([first]) => Math.min(...component(scope.state, first, through)))).size;
  if (weight) {
    const weights = found.map((match) => numeric(weight, bind(scope, pattern.atoms, match)));
    return found[weightedIndex(weights, randomOf(scope).uniform())][0];
  }
  // The bound on magnitudes makes an int sum exact in any order.
  if (op === "sum" && type.kind === "int") exactInt(terms.reduce((a, b) => a + Math.abs(b), 0));
  if (op === "sum") return sum;
  if (found.length === 0) throw new (op === "pick" ? Fault : Missing)(`${op} of no matches has no value`);
  if (op === "pick") return found[randomOf(scope).below(found.length)][0];
  return op === "mean" ? sum / found.length : terms.reduce((a, b) => (op === "min" ? Math.min(a, b) : Math.max(a, b)));
}

/** For each atom, the stated fields that can be tested once it and the atoms before it have parts. */
const testable = memoize(({ atoms }: Pattern) => {
  const stated = atoms.flatMap(({ object, fields }, atom) =>
    fields.map(({ field, value }) => {
      const lastRead = atoms.findLastIndex(({ id }) => freeVariables(value).has(id));
      return { atom, object, field, value, after: Math.max(atom, lastRead) };
    }),
  );
  return atoms.map((_, i) => stated.filter(({ after }) => after === i));
});

/** Every match that starts with the parts `given`, oldest parts first, by backtracking over the atoms in order. */
export function matches(pattern: Pattern, outer: EvalScope, given: MatchedParts = []): MatchedParts[] {
  const { atoms, conditions, overlap } = pattern;
  const { state } = outer;
  const tests = testable(pattern);
  const bound = new Map(outer.bound);
  const scope = { ...outer, bound };
  const found: MatchedParts[] = [];
  const match: number[] = [];

  /** A stated link narrows the parts to try, from either of its ends. */
  function candidates(i: number): readonly number[] {
    const all = state.births[atoms[i].object];
    for (const { atom, object, field, value } of all.length > 0 ? tests[i] : []) {
      if (value.type.kind !== "part") continue;
      if (atom < i && value.kind === "variable") return [read(state, object, field, match[atom]) as number];
      if (!freeVariables(value).has(atoms[i].id)) return preimage(state, object, field, numeric(value, scope));
    }
    return all;
  }

  function extend(i: number): void {
    if (i === atoms.length) {
      if (conditions.every((condition) => evaluate(condition, scope))) found.push([...match]);
      return;
    }
    for (const part of i < given.length ? [given[i]] : candidates(i)) {
      if (!overlap && match.includes(part)) continue;
      match.push(part);
      bound.set(atoms[i].id, part);
      if (tests[i].every((t) => read(state, t.object, t.field, match[t.atom]) === evaluate(t.value, scope)))
        extend(i + 1);
      match.pop();
    }
  }

  extend(0);
  return found;
}
