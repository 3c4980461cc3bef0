// Two Runge–Kutta schemes with error estimates. Both add only multiples of the derivative to y,
// so both keep every linear invariant.

import type { Ode } from "../problem.ts";
import { EMPTY, reserve } from "../vectors.ts";
import { estimateError, type Slopes, takeStages } from "./dormand-prince.ts";

/** Dormand–Prince is stable up to this product of step and spectral radius. */
export const DORMAND_PRINCE_REACH = 3.3;
/** Chebyshev's reach is this times the square of its number of stages. */
const REACH_PER_SQUARED_STAGE = 0.65;
/** Rounding errors too grow with that square. */
const MOST_STAGES = 2000;
export const CHEBYSHEV_REACH = REACH_PER_SQUARED_STAGE * MOST_STAGES ** 2;
const DAMPING = 2 / 13;

/** A trial substep: from `y` and `rate`, either scheme fills `next`, `nextRate` and `error`. */
export class Trial {
  rate = EMPTY;
  next = EMPTY;
  nextRate = EMPTY;
  error = EMPTY;
  /** The state of Dormand–Prince's sixth stage, which like `next` is at the end of the substep. */
  sixth = EMPTY;
  readonly slopes: Slopes = { k1: EMPTY, k2: EMPTY, k3: EMPTY, k4: EMPTY, k5: EMPTY, k6: EMPTY, k7: EMPTY };

  resize(size: number): void {
    if (size <= this.rate.length) return;
    this.rate = reserve(this.rate, size);
    this.next = reserve(this.next, size);
    this.nextRate = reserve(this.nextRate, size);
    this.error = reserve(this.error, size);
    this.sixth = reserve(this.sixth, size);
    for (const k of ["k2", "k3", "k4", "k5", "k6"] as const) this.slopes[k] = reserve(this.slopes[k], size);
  }

  dormandPrince(ode: Ode, time: number, y: Float64Array, h: number): void {
    const { slopes } = this;
    slopes.k1 = this.rate;
    slopes.k7 = this.nextRate;
    takeStages(ode, time, y, h, slopes, this.sixth, this.next);
    estimateError(this.error, h, ode.size, slopes);
  }

  /** Runge–Kutta–Chebyshev of order 2 (Sommeijer, Shampine and Verwer 1997), stable for decay up to `radius`. */
  chebyshev(ode: Ode, time: number, y: Float64Array, h: number, radius: number): void {
    const { size } = ode;
    const { next, error, rate, nextRate } = this;
    const count = Math.max(2, Math.ceil(Math.sqrt(1 + (h * radius) / REACH_PER_SQUARED_STAGE)));
    const w0 = 1 + DAMPING / count ** 2;
    const angle = Math.acosh(w0);
    const w1 = slope(count, angle) / curvature(count, angle);
    // The last two stages, held as increments on y to keep rounding small.
    let { k2: last, k3: older } = this.slopes;
    let lastWeight = weight(1, angle);
    let olderWeight = lastWeight;
    let lastTime = lastWeight * w1;
    let olderTime = 0;
    for (let i = 0; i < size; i++) {
      older[i] = 0;
      last[i] = h * lastTime * rate[i];
      next[i] = y[i] + last[i];
    }
    for (let j = 2; j <= count; j++) {
      ode.derivative(time + h * lastTime, next, nextRate);
      const b = weight(j, angle);
      const mu = (2 * w0 * b) / lastWeight;
      const nu = -b / olderWeight;
      const push = (2 * w1 * b) / lastWeight;
      const pull = push * (1 - lastWeight * Math.cosh((j - 1) * angle));
      for (let i = 0; i < size; i++) {
        older[i] = mu * last[i] + nu * older[i] + h * (push * nextRate[i] - pull * rate[i]);
        next[i] = y[i] + older[i];
      }
      const stage = older;
      older = last;
      last = stage;
      const stageTime = mu * lastTime + nu * olderTime + push - pull;
      olderTime = lastTime;
      lastTime = stageTime;
      olderWeight = lastWeight;
      lastWeight = b;
    }
    ode.derivative(time + h, next, nextRate);
    for (let i = 0; i < size; i++) error[i] = 0.4 * h * (rate[i] + nextRate[i]) - 0.8 * last[i];
  }

  /** The cubic Hermite interpolant of the trial's two ends, as four coefficients for each value. */
  hermite(c: Float64Array, y: Float64Array, h: number, size: number): void {
    const { rate, next, nextRate } = this;
    for (let i = 0; i < size; i++) {
      const bend = next[i] - (y[i] + h * rate[i]);
      const turn = h * (nextRate[i] - rate[i]);
      c[4 * i] = h * rate[i];
      c[4 * i + 1] = 3 * bend - turn;
      c[4 * i + 2] = turn - 2 * bend;
      c[4 * i + 3] = 0;
    }
  }
}

/** The first derivative of the Chebyshev polynomial of this degree at cosh(angle). */
function slope(degree: number, angle: number): number {
  return (degree * Math.sinh(degree * angle)) / Math.sinh(angle);
}

/** Its second derivative, from Chebyshev's differential equation. */
function curvature(degree: number, angle: number): number {
  return (degree ** 2 * Math.cosh(degree * angle) - Math.cosh(angle) * slope(degree, angle)) / Math.sinh(angle) ** 2;
}

function weight(stage: number, angle: number): number {
  const degree = Math.max(2, stage);
  return curvature(degree, angle) / slope(degree, angle) ** 2;
}
