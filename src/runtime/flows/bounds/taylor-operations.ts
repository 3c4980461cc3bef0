// The language's operations on Taylor models. Each falls back on interval arithmetic where it has no series.

import type { Curve } from "../../../model/values/curve.ts";
import { byAxis } from "../../../model/values/geometry.ts";
import { EVERYTHING, type Interval, OPERATIONS } from "../../scheduling/intervals.ts";
import { IS_ROUGH, isLowPower } from "./roughness.ts";
import {
  compose,
  fixed,
  flat,
  isStill,
  magnitudeOf,
  minus,
  modelOf,
  multiply,
  plus,
  type Smooth,
  type TaylorModel,
} from "./taylor-models.ts";

type Name = keyof typeof OPERATIONS;
type Operation = (...args: TaylorModel[]) => TaylorModel;

const ZERO = fixed(0);
const FACTORIALS = [1, 1, 2, 6, 24, 120];

const isFixed = ({ range }: TaylorModel) => range[0] === range[1];
/** Its range with its rounding, to decide a sign or a whole part by. Rounding alone must not leave that open. */
const settled = (a: TaylorModel): Interval =>
  isStill(a) ? [a.quartic[0], a.quartic[0]] : [a.range[0] - a.rounding, a.range[1] + a.rounding];
const narrowed = (a: TaylorModel, within: Interval) => modelOf(a.quartic, a.remainder, a.rough, a.rounding, within);
const rangeOf = (op: Name, ...args: TaylorModel[]) => OPERATIONS[op](...args.map(({ range }) => range));
const jumping = (range: Interval) => flat(range, Infinity);

const EXP: Smooth = { coefficient: (k, x) => Math.exp(x) / FACTORIALS[k] };
const LOG: Smooth = { coefficient: (k, x) => (k === 0 ? Math.log(x) : -((-1 / x) ** k) / k) };

const powerOf = (exponent: number): Smooth => ({
  coefficient(k, x) {
    let binomial = 1;
    for (let i = 0; i < k; i++) binomial *= (exponent - i) / (i + 1);
    return binomial && binomial * x ** (exponent - k);
  },
});

const waveOf = (quarter: number): Smooth => ({
  coefficient: (k, x) =>
    (((k + quarter) & 2 ? -1 : 1) * ((k + quarter) & 1 ? Math.cos(x) : Math.sin(x))) / FACTORIALS[k],
  most: (k) => 1 / FACTORIALS[k],
});

const TANH: Smooth = {
  coefficient(k, x) {
    const [t, slope] = [Math.tanh(x), Math.cosh(x) ** -2];
    return k === 0 ? t : slope * [1, -t, t * t - 1 / 3, t * (2 / 3 - t * t)][k - 1];
  },
  most: (_, range) => Math.cosh(OPERATIONS.abs(range)[0]) ** -2,
};

const ATAN: Smooth = {
  coefficient: (k, x) => (k === 0 ? Math.atan(x) : Math.sin(k * Math.atan2(1, -x)) / (k * Math.hypot(1, x) ** k)),
  most: (k) => 1 / k,
};

const smooth = (op: "exp" | "sin" | "cos" | "tanh", f: Smooth) => (a: TaylorModel) =>
  compose(f, a, rangeOf(op, a), IS_ROUGH[op](a.range));

/** For an operation that has no value below 0, where a bound often strays although the function does not. */
const positive = (a: TaylorModel) =>
  a.range[0] < 0 && a.range[1] >= 0 ? { ...a, range: [0, a.range[1]] as const } : a;

function log(signed: TaylorModel): TaylorModel {
  const a = positive(signed);
  return compose(LOG, a, rangeOf("log", a), IS_ROUGH.log(a.range));
}

function raised(signed: TaylorModel, exponent: number): TaylorModel {
  const a = Number.isInteger(exponent) ? signed : positive(signed);
  const within = OPERATIONS["^"](a.range, [exponent, exponent]);
  if (exponent < 0 && a.range[0] < 0 && a.range[1] > 0) return flat(within, isStill(a) ? 0 : Infinity);
  return compose(powerOf(exponent), a, within, IS_ROUGH["^"](a.range, [exponent, exponent]));
}

const exp = smooth("exp", EXP);
const divide: Operation = (a, b) => multiply(a, raised(b, -1));

function power(a: TaylorModel, b: TaylorModel): TaylorModel {
  if (!isFixed(b)) return exp(multiply(b, log(a)));
  const [exponent] = b.range;
  if (!isLowPower(exponent) || exponent === 0) return raised(a, exponent);
  return narrowed(Array<TaylorModel>(exponent).fill(a).reduce(multiply), rangeOf("^", a, b));
}

/** The larger is whichever is mostly so, give or take how far the other gets past it. */
function extreme(op: "min" | "max", a: TaylorModel, b: TaylorModel, within = rangeOf(op, a, b)): TaylorModel {
  const gap = minus(a, b);
  const [low, high] = isStill(gap) ? settled(gap) : gap.range;
  const main = high > -low === (op === "max") ? a : b;
  const past = Math.max(0, Math.min(high, -low));
  return modelOf(main.quartic, main.remainder + past, main.rough + past, main.rounding, within);
}

const negate = (a: TaylorModel) => plus(ZERO, a, -1);

/** a - b floor(a / b + shift), whose range is `within`. */
function reduced(a: TaylorModel, b: TaylorModel, shift: number, within: Interval): TaylorModel {
  const [first, last] = OPERATIONS.floor(settled(plus(divide(a, b), fixed(shift))));
  return first === last ? plus(a, b, -first) : jumping(within);
}

const remainder: Operation = (a, b) => reduced(a, b, 0, rangeOf("%", a, b));

const offset: Operation = (from, to, length) =>
  length.range[0] === Infinity
    ? minus(to, from)
    : reduced(minus(to, from), length, 0.5, rangeOf("offset", from, to, length));

function distance(...args: TaylorModel[]): TaylorModel {
  const squares = byAxis(args).map((axis) => {
    const way = offset(...axis);
    // Its size has no jump where the way turns round.
    return power(way.rough > 0 ? jumping(rangeOf("distance", ...axis)) : way, fixed(2));
  });
  return raised(
    squares.reduce((sum, square) => plus(sum, square)),
    0.5,
  );
}

/** The angle in the middle of the window, and the turn from there. */
function atan2(y: TaylorModel, x: TaylorModel): TaylorModel {
  const [y0, x0] = [y.quartic[0], x.quartic[0]];
  const along = plus(multiply(x, fixed(x0)), y, y0);
  if (!(along.range[0] > 0))
    return isStill(x) && isStill(y) ? fixed(Math.atan2(y0, x0)) : jumping(rangeOf("atan2", y, x));
  const tangent = divide(plus(multiply(y, fixed(x0)), x, -y0), along);
  const [low, high] = tangent.range.map(Math.atan);
  const angle = plus(fixed(Math.atan2(y0, x0)), compose(ATAN, tangent, [low, high], high - low > 0.5));
  return magnitudeOf(settled(angle)) > Math.PI ? jumping([-Math.PI, Math.PI]) : angle;
}

let isTied = false;

/** A function of `a` that is constant between jumps. */
function stepwise(f: (range: Interval) => Interval, a: TaylorModel): TaylorModel {
  const [low, high] = f([a.range[0] - a.rounding, a.range[1] + a.rounding]);
  isTied ||= low !== high;
  return jumping(f(settled(a)));
}

/** Whether rounding could have turned any comparison in a function's model of one instant. */
export function hasTie(model: () => TaylorModel): boolean {
  isTied = false;
  attempt(model);
  return isTied;
}

function comparison(op: Name): Operation {
  return (a, b) =>
    a.rounding + b.rounding === 0 && isFixed(a) && isFixed(b)
      ? flat(rangeOf(op, a, b))
      : stepwise((gap) => OPERATIONS[op](gap, [0, 0]), minus(a, b));
}

export const TAYLOR_OPERATIONS: Record<Name, Operation> = {
  not: (a) => stepwise(OPERATIONS.not, a),
  birth: () => flat(EVERYTHING),
  otherwise: () => flat(EVERYTHING),
  located: (a) => a,
  "==": comparison("=="),
  "!=": comparison("!="),
  "<": comparison("<"),
  "<=": comparison("<="),
  ">": comparison(">"),
  ">=": comparison(">="),
  "+": (a, b) => plus(a, b),
  "-": minus,
  "*": multiply,
  "/": divide,
  "%": remainder,
  "^": power,
  negate,
  min: (a, b) => extreme("min", a, b),
  max: (a, b) => extreme("max", a, b),
  abs: (a) => extreme("max", a, negate(a), rangeOf("abs", a)),
  sqrt: (a) => raised(a, 0.5),
  exp,
  log,
  tanh: smooth("tanh", TANH),
  sin: smooth("sin", waveOf(0)),
  cos: smooth("cos", waveOf(1)),
  floor: (a) => stepwise(OPERATIONS.floor, a),
  ceil: (a) => stepwise(OPERATIONS.ceil, a),
  round: (a) => stepwise(OPERATIONS.round, a),
  atan2,
  wrap: remainder,
  offset,
  distance,
};

/** The model that a function gives, or else one that can be anything. */
export function attempt(model: () => TaylorModel): TaylorModel {
  try {
    return model();
  } catch {
    return flat(EVERYTHING);
  }
}

/** Between two rows a series is a straight line, or else level. */
export function seriesModel(curve: Curve, times: TaylorModel, isInterpolated: boolean): TaylorModel {
  const [from, to] = times.range;
  if (from === to || !isInterpolated || curve.rows(from, to).some((row) => row > from && row < to)) {
    const rounding = isInterpolated ? Math.abs(curve.at(to + times.rounding) - curve.at(to)) : 0;
    return flat(curve.over(times.range), Infinity, rounding);
  }
  const slope = (curve.at(to) - curve.at(from)) / (to - from);
  return plus(fixed(curve.at(from)), minus(times, fixed(from)), slope);
}

export function chooseModel(
  { range: [low, high] }: TaylorModel,
  yes: () => TaylorModel,
  no: () => TaylorModel,
): TaylorModel {
  if (low >= 1 || high <= 0) return attempt(low >= 1 ? yes : no);
  const ends = [...attempt(yes).range, ...attempt(no).range];
  return jumping([Math.min(...ends), Math.max(...ends)]);
}
