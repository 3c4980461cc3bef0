// What is claimed of a model's states, in the rule language or as a function, and how far a state is from meeting it.

import type { Value } from "../algebra/csets/schema.ts";
import type { CSet, Spec } from "../algebra/csets/types.ts";
import { check } from "../frontend/check/check.ts";
import { parseExpression } from "../frontend/language/parse.ts";
import { Fault, InputError, type Place } from "../model/errors.ts";
import type { Expr, Model } from "../model/model.ts";
import { show } from "../model/text/show.ts";
import { COMPARISONS } from "../model/values/operators.ts";
import { type EvalScope, evaluate, matches, numeric } from "../reference/evaluate.ts";

/** An expression of the rule language, which may use the model's params and lets, or a function of a state. */
export type Measure<S extends Spec, T> = string | ((world: CSet<S, Value>, vars: Readonly<Record<string, Value>>) => T);

export interface InvariantClaim {
  readonly text: string;
  readonly place?: Place;
  /** Unless it is a function. */
  readonly condition?: Expr;
  /** 0 if it holds, and otherwise a guess at how much must change. */
  distance(scope: EvalScope): number;
}

export interface Violation {
  /** What a step does wrong: "breaks ...". */
  readonly verdict: string;
  readonly place?: Place;
}

export type StepCheck = (before: EvalScope, after: EvalScope) => Violation | undefined;

/** The result of `work`, or the run error that it meets. */
export function orFault<T>(work: () => T): T | Fault {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}

/** The branch distance of search-based testing. */
export function distance(condition: Expr, scope: EvalScope, wanted = true): number {
  if (evaluate(condition, scope) === wanted) return 0;
  if (condition.kind === "aggregate") return wanted ? 1 : matches(condition.pattern, scope).length;
  if (condition.kind !== "apply") return 1;
  const { op, args } = condition;
  if (op === "not") return distance(args[0], scope, !wanted);
  if (op === "and" || op === "or") {
    const each = args
      .map((arg) => orFault(() => distance(arg, scope, wanted)))
      .map((d) => (d instanceof Fault ? 1 : d));
    return (op === "and") === wanted ? each.reduce((a, b) => a + b) : Math.min(...each);
  }
  const isNumeric = args.every(({ type }) => type.kind === "int" || type.kind === "real");
  return (COMPARISONS.includes(op) && isNumeric && Math.abs(numeric(args[0], scope) - numeric(args[1], scope))) || 1;
}

export function stated(model: Model, { condition, place }: Model["invariants"][number]): InvariantClaim {
  return { text: show(model, condition), place, condition, distance: (scope) => distance(condition, scope) };
}

function called<S extends Spec, T>(model: Model, measure: Exclude<Measure<S, T>, string>, sort: "boolean" | "number") {
  const text = measure.name || String(measure).replace(/\s+/g, " ");
  const read = ({ state }: EvalScope): T => {
    const vars = Object.fromEntries(model.vars.map(({ name }, i) => [name, state.vars[i]]));
    const value = measure(state.instance as CSet<S, Value>, vars);
    if (typeof value === sort) return value;
    throw new InputError({ message: `${text} must give a ${sort}, and it gave ${String(value)}` });
  };
  return { text, read };
}

export function invariantOf<S extends Spec>(model: Model, measure: Measure<S, boolean>): InvariantClaim {
  if (typeof measure !== "string") {
    const { text, read } = called(model, measure, "boolean");
    return { text, distance: (scope) => Number(!read(scope)) };
  }
  const value = parseExpression(measure, "invariant");
  const [checked] = check([...model.declarations, { kind: "invariant", place: value.place, value }]).invariants.slice(
    -1,
  );
  return { ...stated(model, checked), text: measure };
}

export function keeping(invariants: readonly InvariantClaim[]): StepCheck {
  return (_, after) => {
    for (const { text, place, distance } of invariants) {
      const gap = orFault(() => distance(after));
      if (gap instanceof Fault) return { place, verdict: `leaves ${text} with no value (${gap.message})` };
      if (gap > 0) return { place, verdict: `breaks ${text}` };
    }
    return undefined;
  };
}

function quantityOf<S extends Spec>(model: Model, measure: Measure<S, number>) {
  if (typeof measure !== "string") return { ...called(model, measure, "number"), isInt: false };
  const written = parseExpression(measure, "quantity");
  const { place } = written;
  const others = model.declarations.filter(({ kind }) => kind !== "observe");
  const name = { text: "quantity", place };
  const [{ value }] = check([...others, { kind: "observe", place, name, value: written }]).observables;
  if (value.type.kind !== "int" && value.type.kind !== "real")
    throw new InputError({ message: `a conserved quantity must be a number, and ${measure} is not` });
  return { text: measure, read: (scope: EvalScope) => numeric(value, scope), isInt: value.type.kind === "int" };
}

/** The quantity must have a value before a step, and the same one after. */
export function conserving<S extends Spec>(model: Model, measure: Measure<S, number>, tolerance: number) {
  const { text, read, isInt } = quantityOf(model, measure);
  const defined: InvariantClaim = {
    text: `${text} is finite`,
    distance: (scope) => Number(!Number.isFinite(read(scope))),
  };
  const checkStep: StepCheck = (before, after) => {
    const [was, is] = [read(before), orFault(() => read(after))];
    if (is instanceof Fault) return { verdict: `leaves ${text} with no value (${is.message})` };
    const slack = isInt ? 0 : tolerance * Math.max(1, Math.abs(was));
    return Math.abs(is - was) <= slack ? undefined : { verdict: `changes ${text} from ${was} to ${is}` };
  };
  return { defined, checkStep };
}
