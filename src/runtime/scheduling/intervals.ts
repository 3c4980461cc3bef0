// Interval arithmetic: all that an expression can be while time runs through a window.
// False and true are 0 and 1. An interval with a NaN in it becomes EVERYTHING.
import { byAxis, offset } from "../../model/values/geometry.ts";
import { modulo, type Operator } from "../../model/values/operators.ts";

export type Interval = readonly [low: number, high: number];

export const EVERYTHING: Interval = [-Infinity, Infinity];
const MAYBE: Interval = [0, 1];

/** It makes one array on every path and takes no rest parameters, so that V8 can keep an inlined result in registers. */
function hull(a: number, b: number, c = a, d = b): Interval {
  const low = Math.min(a, b, c, d);
  const isKnown = !Number.isNaN(low);
  return [isKnown ? low : -Infinity, isKnown ? Math.max(a, b, c, d) : Infinity];
}

export const point = (value: number): Interval => hull(value, value);

const rising = (f: (x: number) => number) => (a: Interval) => hull(f(a[0]), f(a[1]));
/** A product in which 0 wins over Infinity. */
export const times = (x: number, y: number): number => (x === 0 || y === 0 ? 0 : x * y);
const multiply = (a: Interval, b: Interval) =>
  hull(times(a[0], b[0]), times(a[0], b[1]), times(a[1], b[0]), times(a[1], b[1]));
const abs = ([low, high]: Interval): Interval => [Math.max(0, low, -high), Math.max(-low, high)];
const less = (a: Interval, b: Interval): Interval => [Number(a[1] < b[0]), Number(a[0] < b[1])];
const not = (a: Interval): Interval => [1 - a[1], 1 - a[0]];

function equal(a: Interval, b: Interval): Interval {
  if (a[1] < b[0] || b[1] < a[0]) return [0, 0];
  return a[0] === a[1] && b[0] === b[1] ? [1, 1] : MAYBE;
}

function inverse([low, high]: Interval): Interval {
  if (low === 0 && high > 0) return [1 / high, Infinity];
  if (high === 0 && low < 0) return [-Infinity, 1 / low];
  return low < 0 && high > 0 ? EVERYTHING : hull(1 / low, 1 / high);
}

function power(base: Interval, [c, d]: Interval): Interval {
  const isInteger = c === d && Number.isInteger(c);
  if (isInteger && c % 2 !== 0) return c > 0 ? hull(base[0] ** c, base[1] ** c) : inverse(power(base, [-c, -c]));
  const [a, b] = isInteger ? abs(base) : base;
  if (a < 0) return EVERYTHING;
  return c === d ? hull(a ** c, b ** c) : hull(a ** c, a ** d, b ** c, b ** d);
}

/** A wave whose crests are at `crest` and every 2π from it. */
function wave(f: (x: number) => number, crest: number) {
  return ([low, high]: Interval): Interval => {
    const reaches = (x: number) => Math.floor((high - x) / (2 * Math.PI)) * 2 * Math.PI + x >= low;
    if (!(high - low < 2 * Math.PI)) return [-1, 1];
    const ends = hull(f(low), f(high));
    return [reaches(crest + Math.PI) ? -1 : ends[0], reaches(crest) ? 1 : ends[1]];
  };
}

function remainder(a: Interval, [c, d]: Interval): Interval {
  if (c <= 0 && d >= 0) return EVERYTHING;
  const withinOnePeriod = c === d && a[1] - a[0] < Math.abs(c) && modulo(a[0], c) <= modulo(a[1], c);
  return withinOnePeriod ? [modulo(a[0], c), modulo(a[1], c)] : hull(0, c, d);
}

/** Away from its jump along the negative x axis, the angle of a box is extreme at its corners. */
function angle(y: Interval, x: Interval): Interval {
  if (x[0] <= 0 && y[0] <= 0 && y[1] >= 0) return [-Math.PI, Math.PI];
  return hull(Math.atan2(y[0], x[0]), Math.atan2(y[0], x[1]), Math.atan2(y[1], x[0]), Math.atan2(y[1], x[1]));
}

function shortestWay(from: Interval, to: Interval, [length]: Interval): Interval {
  const ends = [offset(from[1], to[0], length), offset(from[0], to[1], length)];
  const width = from[1] - from[0] + to[1] - to[0];
  return width < length / 2 && ends[0] <= ends[1] ? hull(ends[0], ends[1]) : [-length / 2, length / 2];
}

/** The size of the shortest way, which has no jump, and changes no faster than its ends move. */
function gap([from, to, [length]]: Interval[]): Interval {
  const middle = Math.abs(offset((from[0] + from[1]) / 2, (to[0] + to[1]) / 2, length));
  const reach = (from[1] - from[0] + to[1] - to[0]) / 2;
  return hull(Math.max(0, middle - reach), middle + reach);
}

const lowest = (a: Interval, b: Interval): Interval => [Math.min(a[0], b[0]), Math.min(a[1], b[1])];
const highest = (a: Interval, b: Interval): Interval => [Math.max(a[0], b[0]), Math.max(a[1], b[1])];

export const OPERATIONS: Record<Exclude<Operator, "if" | "and" | "or">, (...args: Interval[]) => Interval> = {
  not,
  birth: () => EVERYTHING,
  otherwise: () => EVERYTHING,
  located: (a) => a,
  "==": equal,
  "!=": (a, b) => not(equal(a, b)),
  "<": less,
  "<=": (a, b) => not(less(b, a)),
  ">": (a, b) => less(b, a),
  ">=": (a, b) => not(less(a, b)),
  "+": (a, b) => hull(a[0] + b[0], a[1] + b[1]),
  "-": (a, b) => hull(a[0] - b[1], a[1] - b[0]),
  "*": multiply,
  "/": (a, b) => multiply(a, inverse(b)),
  "%": remainder,
  "^": power,
  negate: (a) => [-a[1], -a[0]],
  min: lowest,
  max: highest,
  abs,
  sqrt: rising(Math.sqrt),
  exp: rising(Math.exp),
  log: rising(Math.log),
  tanh: rising(Math.tanh),
  floor: rising(Math.floor),
  ceil: rising(Math.ceil),
  round: rising(Math.round),
  atan2: angle,
  wrap: remainder,
  offset: shortestWay,
  distance: (...args) =>
    OPERATIONS.sqrt(
      byAxis(args)
        .map(gap)
        .reduce((sum, axis) => OPERATIONS["+"](sum, power(axis, [2, 2])), point(0)),
    ),
  sin: wave(Math.sin, Math.PI / 2),
  cos: wave(Math.cos, 0),
};

/** A branch that fails can be anything: the window then shrinks until it is left out or really taken. */
function attempt(branch: () => Interval): Interval {
  try {
    return branch();
  } catch {
    return EVERYTHING;
  }
}

export function choose(condition: Interval, yes: () => Interval, no: () => Interval): Interval {
  if (condition[0] >= 1) return attempt(yes);
  return condition[1] <= 0 ? attempt(no) : hull(...attempt(yes), ...attempt(no));
}

/** An aggregate over matches, each of which is surely or maybe `present`. */
export function fold(op: string, terms: readonly { present: Interval; value: Interval }[]): Interval {
  const possible = terms.filter(({ present }) => present[1] > 0);
  const sure = possible.filter(({ present }) => present[0] >= 1);
  if (op === "exists") return [Math.min(1, sure.length), Math.min(1, possible.length)];
  if (op === "count") return [sure.length, possible.length];
  const sum = possible.reduce(
    (total, term) => OPERATIONS["+"](total, multiply(term.value, term.present[0] >= 1 ? [1, 1] : MAYBE)),
    point(0),
  );
  if (op === "sum") return sum;
  if (sure.length === 0) return EVERYTHING;
  const range = possible.reduce((all, { value }) => hull(all[0], all[1], value[0], value[1]), sure[0].value);
  if (op === "quantile") return range;
  if (op === "sd") return sure.length > 1 ? hull(0, range[1] - range[0]) : EVERYTHING;
  if (op === "mean") return sure.length === possible.length ? multiply(sum, point(1 / sure.length)) : range;
  const values = sure.map(({ value }) => value);
  return op === "min" ? [range[0], values.reduce(lowest)[1]] : [values.reduce(highest)[0], range[1]];
}
