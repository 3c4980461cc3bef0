// Corrections to a step's polynomials, each within the error allowed.
// Value i is y[i] + s * (c[4i] + s * (c[4i+1] + s * (c[4i+2] + s * c[4i+3]))) for s in [0, 1].

/** A dip below zero of up to this many times the allowed error may be the method's doing. */
const DIP = 10;
/** A value that stays within this many times the allowed error of zero has faded, and its sign is not to be trusted. */
const FADED = 1000;
/** Keeps a polynomial clear of the rounding errors of evaluating it. */
const MARGIN = 256 * Number.EPSILON;
const UNDERFLOW = 1e-290;

/**
 * Lifts the polynomials that start at or above zero and dip negligibly below it. A polynomial lies within the range
 * of its Bernstein coefficients, so it is enough to lift those.
 */
export function keepNonNegative(
  c: Float64Array,
  y: Float64Array,
  rate: Float64Array,
  allowed: Float64Array,
  size: number,
): void {
  for (let i = 0; i < size; i++) {
    const fall = Math.abs(c[4 * i]) + Math.abs(c[4 * i + 1]) + Math.abs(c[4 * i + 2]) + Math.abs(c[4 * i + 3]);
    if (2 * fall > y[i] && (y[i] > 0 || (y[i] === 0 && rate[i] >= 0))) lift(c, 4 * i, y[i], allowed[i]);
  }
}

function lift(c: Float64Array, at: number, start: number, allowed: number): void {
  const slope = c[at];
  let b1 = start + slope / 4;
  let b2 = start + slope / 2 + c[at + 1] / 6;
  let b3 = start + 0.75 * slope + c[at + 1] / 2 + c[at + 2] / 4;
  let b4 = start + (slope + (c[at + 1] + (c[at + 2] + c[at + 3])));
  const lowest = Math.min(b1, b2, b3, b4);
  const highest = Math.max(start, b1, b2, b3, b4);
  const straight = c[at + 1] === 0 && c[at + 2] === 0 && c[at + 3] === 0;
  const margin = MARGIN * highest;
  if (b1 >= 0 && Math.min(b2, b3, b4) > margin + UNDERFLOW) return;
  const faded = Math.max(highest, -lowest) < FADED * allowed;
  // Leaving zero as a high power of time, a value has larger errors early in the step than at its end.
  const dip = start === 0 && slope === 0 ? FADED : DIP;
  if (!faded && (straight || lowest < -dip * allowed)) return;
  if (highest < UNDERFLOW) {
    c.fill(0, at, at + 4);
    c[at] = (b4 > start ? b4 : 0) - start;
    return;
  }
  if (b1 < 0) c[at] = -4 * start;
  b1 = Math.max(b1, 0);
  b2 = Math.max(b2, margin);
  b3 = Math.max(b3, margin);
  b4 = Math.max(b4, margin);
  c[at + 1] = 6 * (b2 - 2 * b1 + start);
  c[at + 2] = 4 * (b3 - 3 * b2 + 3 * b1 - start);
  c[at + 3] = b4 - 4 * b3 + 6 * b2 - 4 * b1 + start;
}

/**
 * Makes each polynomial start at its `rate`, by adding a multiple of s(1 - s)³, if all can bear it: in a very stiff
 * step the rate is mostly magnified error. Changing all or none keeps linear invariants.
 */
export function matchSlopes(c: Float64Array, rate: Float64Array, h: number, allowed: Float64Array, size: number): void {
  // s(1 - s)³ is at most 0.11.
  for (let i = 0; i < size; i++) if (0.11 * Math.abs(h * rate[i] - c[4 * i]) > 4 * allowed[i]) return;
  for (let i = 0; i < size; i++) {
    const gap = h * rate[i] - c[4 * i];
    c[4 * i] = h * rate[i];
    c[4 * i + 1] -= 3 * gap;
    c[4 * i + 2] += 3 * gap;
    c[4 * i + 3] -= gap;
  }
}
