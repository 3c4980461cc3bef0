// Loops over the first entries of vectors that may be longer.

export const EMPTY: Float64Array = new Float64Array(0);

/** `vector` if it is long enough, or else a new one with room to grow. */
export function reserve(vector: Float64Array, size: number): Float64Array {
  return vector.length >= size ? vector : new Float64Array(size + (size >> 1));
}

export function copy(source: Float64Array, target: Float64Array, size: number): void {
  if (size >= 128) target.set(source.subarray(0, size));
  else for (let i = 0; i < size; i++) target[i] = source[i];
}

export function dot(a: Float64Array, b: Float64Array, size: number): number {
  let sum = 0;
  for (let i = 0; i < size; i++) sum += a[i] * b[i];
  return sum;
}

export function magnitude(vector: Float64Array, start: number, end: number): number {
  let most = 0;
  for (let i = start; i < end; i++) {
    const value = Math.abs(vector[i]);
    if (value > most) most = value;
  }
  return most;
}

export function indexOfLargest(vector: Float64Array, start: number, end: number): number {
  let index = start;
  for (let i = start; i < end; i++) if (Math.abs(vector[i]) > Math.abs(vector[index])) index = i;
  return index;
}

/** The first entry that is infinite or not a number, or -1. */
export function indexOfNonFinite(vector: Float64Array, size: number): number {
  for (let i = 0; i < size; i++) if (!Number.isFinite(vector[i])) return i;
  return -1;
}

/** A number in [-1, 1) that depends on its arguments alone. */
export function noise(index: number, seed: number): number {
  let bits = Math.imul(index + 1, 0x9e3779b1) ^ Math.imul(seed + 1, 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) / 2 ** 31;
}
