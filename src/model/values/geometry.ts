// Arithmetic along the axes of a space. An open axis has the length Infinity.
import { Fault } from "../errors.ts";

/** A coordinate brought into [0, length). */
export function wrap(value: number, length: number): number {
  if (value >= 0 && value < length) return value;
  if (!Number.isFinite(value))
    throw new Fault(`a coordinate that wraps must be finite, and this one would be ${value}`);
  const rest = value % length;
  // Just below 0, the sum rounds to the length itself.
  return rest >= 0 ? rest + 0 : (rest + length) % length;
}

/** The shortest signed way, in [-length / 2, length / 2). Its size is exactly the same in both directions. */
export function offset(from: number, to: number, length: number): number {
  const gap = to - from;
  if (Math.abs(gap) < length / 2 || length === Infinity) return gap;
  // The remainder of two reals is slow, and coordinates that are in range do not need it.
  const rest = Math.abs(gap) < length ? gap : gap % length;
  return rest >= length / 2 ? rest - length : rest < -length / 2 ? rest + length : rest + 0;
}

/** The arguments of `distance` in threes: from, to and the length of the axis. */
export function byAxis<T>(args: readonly T[]): [from: T, to: T, length: T][] {
  const axes: [T, T, T][] = [];
  for (let i = 0; i < args.length; i += 3) axes.push([args[i], args[i + 1], args[i + 2]]);
  return axes;
}

export const square = (x: number): number => x * x;

export function distance(args: readonly number[]): number {
  return Math.sqrt(byAxis(args).reduce((sum, axis) => sum + square(offset(...axis)), 0));
}

/**
 * The least number whose square root is at least `radius`, or with `beyond` is above it. A squared distance compares
 * with this just as the distance does with the radius, which must be finite.
 */
export function leastSquare(radius: number, beyond: boolean): number {
  // Reals that are not negative are in the order of their bits.
  const real = Float64Array.of(Infinity);
  const bits = new BigInt64Array(real.buffer);
  let [low, high] = [-1n, bits[0]];
  while (high - low > 1n) {
    bits[0] = (low + high) >> 1n;
    if (beyond ? Math.sqrt(real[0]) > radius : Math.sqrt(real[0]) >= radius) high = bits[0];
    else low = bits[0];
  }
  bits[0] = high;
  return real[0];
}
