// Taylor models (Makino and Berz): a function over a window of time, as a quartic and a bound on what that leaves out.
// Intervals forget that two values move together, so their `a - b` is as wide as the motion. Here the motion cancels.
import { EVERYTHING, type Interval, OPERATIONS, times } from "../../scheduling/intervals.ts";

/** Coefficients from the constant up, in a variable that runs from -1 to 1 across the window. */
export type Quartic = readonly [number, number, number, number, number];

export interface TaylorModel {
  readonly quartic: Quartic;
  /** How far the function can be from the quartic. */
  readonly remainder: number;
  /** How much of that comes from operations that are rough in the window. See roughness.ts. */
  readonly rough: number;
  /** A generous estimate of its rounding error in the middle of the window. */
  readonly rounding: number;
  readonly range: Interval;
}

/** The rounding error of a value as a share of its size, with room for what many steps add up to. */
export const ROUNDING = 2 ** -40;

const variation = (c: Quartic) => Math.abs(c[1]) + Math.abs(c[2]) + Math.abs(c[3]) + Math.abs(c[4]);
export const magnitudeOf = ([low, high]: Interval): number => Math.max(-low, high);

/** A function of which only the range is known. */
export function flat(range: Interval, rough = 0, rounding = 0): TaylorModel {
  const [low, high] = range;
  const remainder = low === high ? 0 : (high - low) / 2;
  const middle = remainder < Infinity ? low + remainder : 0;
  return { quartic: [middle, 0, 0, 0, 0], remainder, rough: Math.min(rough, remainder), rounding, range };
}

export const fixed = (value: number): TaylorModel => flat(Number.isNaN(value) ? EVERYTHING : [value, value]);

/** `within` is a range that is known by other means. It takes the quartic's place if it says more. */
export function modelOf(
  c: Quartic,
  truncation: number,
  rough: number,
  rounding: number,
  within = EVERYTHING,
): TaylorModel {
  const remainder = truncation + 4 * Number.EPSILON * variation(c);
  if (!(remainder <= (within[1] - within[0]) / 2 && Number.isFinite(remainder + c[0])))
    return flat(within, rough, rounding < Infinity ? rounding : 0);
  // A polynomial lies within the range of its Bernstein coefficients.
  const [outer, outerOdd] = [c[2] + c[4], Math.abs(c[1] + c[3])];
  const [inner, innerOdd] = [-c[4], Math.abs(c[1] - c[3]) / 2];
  const central = c[4] - c[2] / 3;
  const low = c[0] + Math.min(outer - outerOdd, inner - innerOdd, central) - remainder;
  const high = c[0] + Math.max(outer + outerOdd, inner + innerOdd, central) + remainder;
  const range: Interval = [
    Math.min(Math.max(low, within[0]), within[1]),
    Math.max(Math.min(high, within[1]), within[0]),
  ];
  return { quartic: c, remainder, rough: Math.min(rough, remainder), rounding, range };
}

export const timeOver = (from: number, to: number): TaylorModel =>
  modelOf([(from + to) / 2, (to - from) / 2, 0, 0, 0], 0, 0, ROUNDING * Math.abs(to), [from, to]);

/** Whether all its change in the window may be rounding. */
export const isStill = ({ range, rounding }: TaylorModel): boolean => !(range[1] - range[0] > 2 * rounding);

/** a + k b. */
export function plus(a: TaylorModel, b: TaylorModel, k = 1): TaylorModel {
  const [p, q, size] = [a.quartic, b.quartic, Math.abs(k)];
  return modelOf(
    [p[0] + k * q[0], p[1] + k * q[1], p[2] + k * q[2], p[3] + k * q[3], p[4] + k * q[4]],
    a.remainder + times(size, b.remainder),
    a.rough + times(size, b.rough),
    a.rounding + size * b.rounding,
    OPERATIONS["+"](a.range, OPERATIONS["*"](b.range, [k, k])),
  );
}

export const minus = (a: TaylorModel, b: TaylorModel): TaylorModel => plus(a, b, -1);

/** The product up to the fourth power. */
const product = (p: Quartic, q: Quartic, add = 0): Quartic => [
  p[0] * q[0] + add,
  p[0] * q[1] + p[1] * q[0],
  p[0] * q[2] + p[1] * q[1] + p[2] * q[0],
  p[0] * q[3] + p[1] * q[2] + p[2] * q[1] + p[3] * q[0],
  p[0] * q[4] + p[1] * q[3] + p[2] * q[2] + p[3] * q[1] + p[4] * q[0],
];

/** A bound on the powers that `product` drops. */
function dropped(p: Quartic, q: Quartic): number {
  let [sum, tail] = [0, 0];
  for (let i = 1; i <= 4; i++) {
    tail += Math.abs(q[5 - i]);
    sum += Math.abs(p[i]) * tail;
  }
  return sum;
}

export function multiply(a: TaylorModel, b: TaylorModel): TaylorModel {
  const [p, q] = [a.quartic, b.quartic];
  const [sizeA, sizeB] = [magnitudeOf(a.range), magnitudeOf(b.range)];
  return modelOf(
    product(p, q),
    dropped(p, q) + times(a.remainder, sizeB) + times(b.remainder, sizeA + a.remainder),
    times(a.rough, sizeB) + times(b.rough, sizeA),
    times(a.rounding, Math.abs(q[0]) + b.rounding) + times(b.rounding, Math.abs(p[0])),
    OPERATIONS["*"](a.range, b.range),
  );
}

/** A function that is smooth within the range of its argument, if not at its ends. */
export interface Smooth {
  /** Its k-th derivative at x, over k factorial. */
  coefficient(k: number, x: number): number;
  /** The greatest size of that over a range. By default it is at one of the ends. */
  most?(k: number, range: Interval): number;
}

/** f(a), whose range is `within`. If f `isRough` there, all of the remainder counts as rough. */
export function compose(f: Smooth, a: TaylorModel, within: Interval, isRough: boolean): TaylorModel {
  const c = a.quartic;
  const centre = c[0];
  const span: Interval = [Math.min(a.range[0], centre), Math.max(a.range[1], centre)];
  const most = (k: number) =>
    f.most?.(k, span) ?? Math.max(Math.abs(f.coefficient(k, span[0])), Math.abs(f.coefficient(k, span[1])));
  const value = f.coefficient(0, centre);
  const rounding = Math.abs(f.coefficient(0, centre + a.rounding) - value) + ROUNDING * Math.abs(value) || 0;
  if (within[0] === within[1]) return flat(within, 0, rounding < Infinity ? rounding : 0);
  // Horner's rule in a - centre.
  const offset: Quartic = [0, c[1], c[2], c[3], c[4]];
  const reach = Math.max(centre - span[0], span[1] - centre);
  let sum: Quartic = [f.coefficient(4, centre), 0, 0, 0, 0];
  let error = most(5) * reach;
  for (let k = 3; k >= 0; k--) {
    error = error * reach + dropped(sum, offset) + (Math.abs(sum[0]) + variation(sum)) * a.remainder;
    sum = product(sum, offset, k === 0 ? value : f.coefficient(k, centre));
  }
  const rough = isRough && !isStill(a) ? Infinity : times(a.rough, a.rough && most(1));
  return modelOf(sum, error, Number.isNaN(rough) ? Infinity : rough, rounding, within);
}
