// What flows mean: the classical Runge–Kutta method at a fixed step, with bisection for the time at which a comparison
// turns. It is plain and slow, and shares no code with the engine's integrators. It is accurate only where terms are
// smooth between such times, so not across the corners of `abs`, `min`, `max`, `%` or `floor` of a flowing value.
import type { Value } from "../algebra/csets/schema.ts";
import { children, constant, contains, freeVariables, mapChildren, REAL } from "../model/expressions.ts";
import { groupBy } from "../model/group-by.ts";
import type { Assignment, Expr, Flow, Model } from "../model/model.ts";
import { axisOf } from "../model/space.ts";
import type { State } from "../model/state.ts";
import { wrap } from "../model/values/geometry.ts";
import { COMPARISONS, operate } from "../model/values/operators.ts";
import { type CellWrite, commit, NOTHING } from "./effect.ts";
import { bind, type EvalScope, evaluate, matches, numeric } from "./evaluate.ts";
import { read } from "./parts.ts";

/** An expression with a part for each of its free variables. */
export interface BoundExpr {
  readonly expr: Expr;
  readonly bound: EvalScope["bound"];
}

/** What one match of a flow adds to the derivative of one value. */
export interface DerivativeTerm extends BoundExpr {
  readonly cell: Pick<CellWrite, "of" | "index">;
}

/** The width to which the time of a crossing is bisected. */
const LOCATED = 1e-12;

const isSameColumn = (a: Assignment["target"], b: Expr) =>
  a.kind === "var"
    ? b.kind === "var" && a.index === b.index
    : b.kind === "field" && a.object === b.object && a.field === b.field;

/** Whether an expression reads a field or var that some flow changes. */
export const readsFlowing = ({ flows }: Model, expr: Expr): boolean =>
  contains(expr, (part) => flows.some(({ changes }) => changes.some(({ target }) => isSameColumn(target, part))));

const cellOf = (target: Assignment["target"], scope: EvalScope): DerivativeTerm["cell"] =>
  target.kind === "var"
    ? { index: target.index }
    : { of: { object: target.object, part: numeric(target.of, scope) }, index: target.field };

export const cellKey = ({ of, index }: DerivativeTerm["cell"]): string => `${of?.part} ${index}`;

export function termsOf(flows: readonly Flow[], outer: EvalScope): DerivativeTerm[] {
  return flows.flatMap(({ pattern, changes }) =>
    matches(pattern, outer).flatMap((match) => {
      const scope = bind(outer, pattern.atoms, match);
      return changes.map(({ target, by }) => ({ cell: cellOf(target, scope), expr: by, bound: scope.bound }));
    }),
  );
}

/** The comparisons of reals within an expression, the inner ones too. */
export function comparisonsIn(expr: Expr): Expr[] {
  const compares =
    expr.kind === "apply" && COMPARISONS.includes(expr.op) && expr.args.some(({ type }) => type.kind === "real");
  return [...(compares ? [expr] : []), ...children(expr).flatMap(comparisonsIn)];
}

/** The expression under every choice of parts for its free variables. None if one of them is no part. */
export function everyBinding(expr: Expr, { births }: State): BoundExpr[] {
  const variablesIn = (part: Expr): Expr[] => (part.kind === "variable" ? [part] : children(part).flatMap(variablesIn));
  let bindings = [new Map<number, Value>()];
  for (const id of freeVariables(expr)) {
    const [{ type }] = variablesIn(expr).filter((each) => each.kind === "variable" && each.id === id);
    const parts = type.kind === "part" ? births[type.object] : [];
    bindings = bindings.flatMap((bound) => parts.map((part) => new Map(bound).set(id, part)));
  }
  return bindings.map((bound) => ({ expr, bound }));
}

type SmoothFunction = (y: readonly number[], time: number) => number;

/** The ordinary differential equation that holds until a comparison turns. Its vector has each value with a term. */
export class PlainOde {
  private readonly cells: DerivativeTerm["cell"][];
  private readonly places: Map<string, number>;
  /** For each entry of the vector, the terms of its derivative. */
  private readonly terms: SmoothFunction[][];
  private y: number[];
  time: number;

  /** The integrals of `integrands` are taken along the way. */
  constructor(
    private readonly model: Model,
    private readonly scope: EvalScope,
    terms: readonly DerivativeTerm[],
    integrands: readonly BoundExpr[] = [],
  ) {
    const groups = [...groupBy(terms, ({ cell }) => cellKey(cell)).values()];
    const { state } = scope;
    this.cells = groups.map(([{ cell }]) => cell);
    this.places = new Map(this.cells.map((cell, place) => [cellKey(cell), place]));
    this.terms = [...groups, integrands].map((group) => group.map(({ expr, bound }) => this.smooth(expr, bound)));
    const values = this.cells.map(({ of, index }) => (of ? read(state, of.object, index, of.part) : state.vars[index]));
    this.y = [...(values as number[]), 0];
    this.time = scope.time;
  }

  get state(): State {
    const writes = this.cells.map(
      (cell, place): CellWrite => ({ ...cell, op: "=", value: this.stored(place, this.y) }),
    );
    return commit(this.model, this.scope.state, { ...NOTHING, writes });
  }

  /** The sum of the integrands' integrals so far. */
  get integral(): number {
    return this.y[this.cells.length];
  }

  /** One forward Euler step. */
  euler(until: number): void {
    this.y = moved(this.y, this.derivative(this.y, this.time), until - this.time);
    this.time = until;
  }

  /**
   * Advances to `until`, or to just past the first time at which some of the comparisons turn. Gives those, each with
   * how fast its two sides pass each other.
   */
  advance(
    until: number,
    step: number,
    comparisons: readonly BoundExpr[] = [],
  ): { comparison: BoundExpr; speed: number }[] {
    const watched = comparisons.map((comparison) => {
      const { op, type, args } = comparison.expr as Extract<Expr, { kind: "apply" }>;
      const sides = args.map((side) => this.smooth(side, comparison.bound));
      const truth = (y: readonly number[], time: number) => operate(op, type, sides, (side) => side(y, time));
      const gap: SmoothFunction = (y, time) => sides[0](y, time) - sides[1](y, time);
      return { comparison, truth, gap, was: truth(this.y, this.time) };
    });
    const turned = (y: readonly number[], time: number, among = watched) =>
      among.filter(({ truth, was }) => truth(y, time) !== was);
    while (this.time < until) {
      let [early, late] = [this.time, Math.min(until, this.time + step)];
      let next = this.rungeKutta(late);
      let crossed = turned(next, late);
      while (crossed.length > 0 && late - early > LOCATED) {
        const middle = (early + late) / 2;
        const y = this.rungeKutta(middle);
        const sooner = turned(y, middle);
        if (sooner.length > 0) [late, next, crossed] = [middle, y, sooner];
        else early = middle;
      }
      [this.y, this.time] = [next, late];
      if (crossed.length === 0) continue;
      const h = 1e-6;
      const soon = this.rungeKutta(late + h);
      return crossed.map(({ comparison, gap }) => ({
        comparison,
        speed: Math.abs(gap(soon, late + h) - gap(next, late)) / h,
      }));
    }
    return [];
  }

  /** A coordinate is integrated unwrapped, and read wrapped. */
  private stored(place: number, y: readonly number[]): number {
    const { of, index } = this.cells[place];
    const length = of && axisOf(this.model.space, of.object, index)?.length;
    return length ? wrap(y[place], numeric(length, this.scope)) : y[place];
  }

  private derivative(y: readonly number[], time: number): number[] {
    return this.terms.map((terms) => terms.reduce((sum, term) => sum + term(y, time), 0));
  }

  private rungeKutta(until: number): number[] {
    const { y, time } = this;
    const h = until - time;
    const k1 = this.derivative(y, time);
    const k2 = this.derivative(moved(y, k1, h / 2), time + h / 2);
    const k3 = this.derivative(moved(y, k2, h / 2), time + h / 2);
    const k4 = this.derivative(moved(y, k3, h), until);
    return y.map((value, i) => value + (h / 6) * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]));
  }

  /** An expression as a function of the vector. Its matches, branches and all that is not real are held as they are. */
  private smooth(expr: Expr, bound: EvalScope["bound"]): SmoothFunction {
    const scope = { ...this.scope, bound };
    const of = (child: Expr) => this.smooth(child, bound);
    const held = () => {
      const value = numeric(expr, scope);
      return () => value;
    };
    if (expr.type.kind !== "real") return held();
    switch (expr.kind) {
      case "time":
        return (_, time) => time;
      case "var":
      case "field": {
        const place = this.places.get(cellKey(cellOf(expr, scope)));
        return place === undefined ? held() : (y) => this.stored(place, y);
      }
      case "apply": {
        if (expr.op === "if") return of(expr.args[evaluate(expr.args[0], scope) ? 1 : 2]);
        const args = expr.args.map(of);
        return (y, time) => operate(expr.op, REAL, args, (arg) => arg(y, time)) as number;
      }
      case "aggregate": {
        const { op, pattern, term } = expr;
        const terms = matches(pattern, scope).map((match) =>
          this.smooth(term as Expr, bind(scope, pattern.atoms, match).bound),
        );
        if (terms.length === 0) return held();
        if (op === "min" || op === "max") return (y, time) => Math[op](...terms.map((each) => each(y, time)));
        return (y, time) => terms.reduce((sum, each) => sum + each(y, time), 0) / (op === "mean" ? terms.length : 1);
      }
      case "series":
      case "function":
        return (y, time) =>
          numeric(
            mapChildren(expr, (arg) => (arg.type.kind === "real" ? constant(of(arg)(y, time), REAL) : arg)),
            scope,
          );
      default:
        return held();
    }
  }
}

const moved = (y: readonly number[], slope: readonly number[], h: number) => y.map((value, i) => value + h * slope[i]);
