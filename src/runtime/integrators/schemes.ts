// Two Runge–Kutta schemes with error estimates. Both add only multiples of the derivative to y,
// so both keep every linear invariant.

import { estimateError, NODES, STAGES } from "./dormand-prince.ts";
import { EMPTY, reserve } from "./vectors.ts";

export interface Rates {
  evaluate(time: number, y: Float64Array, rate: Float64Array): void;
}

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
  private readonly stages = [EMPTY, EMPTY, EMPTY, EMPTY, EMPTY];
  private size = 0;
  private readonly rates: Rates;

  constructor(rates: Rates) {
    this.rates = rates;
  }

  resize(size: number): void {
    this.size = size;
    this.rate = reserve(this.rate, size);
    this.next = reserve(this.next, size);
    this.nextRate = reserve(this.nextRate, size);
    this.error = reserve(this.error, size);
    for (let k = 0; k < this.stages.length; k++) this.stages[k] = reserve(this.stages[k], size);
  }

  /** Dormand and Prince's pair of orders 5 and 4 (1980). */
  dormandPrince(time: number, y: Float64Array, h: number): void {
    const { size, rates, next, error, rate, nextRate } = this;
    const k = [rate, ...this.stages, nextRate];
    for (let stage = 1; stage < k.length; stage++) {
      STAGES[stage - 1](next, y, h, size, k);
      rates.evaluate(time + NODES[stage] * h, next, k[stage]);
    }
    estimateError(error, h, size, k);
  }

  /** Runge–Kutta–Chebyshev of order 2 (Sommeijer, Shampine and Verwer 1997), stable for decay up to `radius`. */
  chebyshev(time: number, y: Float64Array, h: number, radius: number): void {
    const { size, rates, next, error, rate, nextRate } = this;
    const count = Math.max(2, Math.ceil(Math.sqrt(1 + (h * radius) / REACH_PER_SQUARED_STAGE)));
    const w0 = 1 + DAMPING / count ** 2;
    const angle = Math.acosh(w0);
    const w1 = slope(count, angle) / curvature(count, angle);
    // The last two stages, held as increments on y to keep rounding small.
    let [last, older] = this.stages;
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
      rates.evaluate(time + h * lastTime, next, nextRate);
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
    rates.evaluate(time + h, next, nextRate);
    for (let i = 0; i < size; i++) error[i] = 0.4 * h * (rate[i] + nextRate[i]) - 0.8 * last[i];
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
