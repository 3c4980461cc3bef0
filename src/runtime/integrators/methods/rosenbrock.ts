// RODAS, the L-stable Rosenbrock method of orders 4 and 3 with cubic dense output
// (Hairer and Wanner, Solving Ordinary Differential Equations II).

import type { Ode } from "../problem.ts";
import { copy, EMPTY, reserve } from "../vectors.ts";
import { Jacobian } from "./jacobian.ts";
import type { Trial } from "./schemes.ts";

const GAMMA = 0.25;
const NODES = [0, 0.386, 0.21, 0.63, 1, 1];
/** The weight of the derivative with respect to time in each stage. */
const DRIFT = [0.25, -0.1043, 0.1035, -0.0362, 0, 0];
const FIFTH = [1.221224509226641, 6.019134481288629, 12.53708332932087, -0.687886036105895];
/** The weights of the earlier increments in each stage's state. */
const STATE = [
  [],
  [1.544],
  [0.9466785280815826, 0.2557011698983284],
  [3.314825187068521, 2.896124015972201, 0.9986419139977817],
  FIFTH,
  [...FIFTH, 1],
];
/** Their weights in its right side. */
const COUPLING = [
  [],
  [-5.6688],
  [-2.430093356833875, -0.2063599157091915],
  [-0.1073529058151375, -9.594562251023355, -20.47028614809616],
  [7.496443313967647, -10.24680431464352, -33.99990352819905, 11.7089089320616],
  [8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054],
];
const SOLUTION = [...FIFTH, 1, 1];
const QUADRATIC = [10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823, 1.025137723295662];
const CUBIC = [-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386, -6.594389125716872];
/** Where in the step the dense output is checked. */
const CHECKS = [0.2, 0.6];
/** Errors within a step do not add up from step to step, so they count for less. */
const DENSE_WEIGHT = 0.25;

export class Rosenbrock {
  /** Must be evaluated at the start of the step before `attempt`. */
  readonly jacobian = new Jacobian();
  private readonly increments = NODES.map(() => EMPTY);
  private drift = EMPTY;
  private point = EMPTY;

  /** From `y` and the trial's `rate`, fills its `next`, `nextRate` and `error`, and the dense output `c`. */
  attempt(ode: Ode, time: number, y: Float64Array, h: number, trial: Trial, c: Float64Array): void {
    const { size } = ode;
    this.resize(size);
    const { jacobian, increments, drift, point } = this;
    const { rate, next, nextRate, error } = trial;
    const later = time + 1e-5 * h;
    ode.derivative(later, y, drift);
    for (let i = 0; i < size; i++) drift[i] = later > time ? (drift[i] - rate[i]) / (later - time) : 0;
    jacobian.factor(1 / (GAMMA * h));
    for (let stage = 0; stage < NODES.length; stage++) {
      const increment = increments[stage];
      if (stage === 0) copy(rate, increment, size);
      else {
        for (let i = 0; i < size; i++) point[i] = y[i] + this.combine(STATE[stage], i);
        ode.derivative(time + NODES[stage] * h, point, increment);
      }
      for (let i = 0; i < size; i++) increment[i] += this.combine(COUPLING[stage], i) / h + h * DRIFT[stage] * drift[i];
      jacobian.solve(increment);
    }
    for (let i = 0; i < size; i++) {
      // A constant rate is integrated exactly, which the sums would do only up to rounding.
      const change = this.combine(SOLUTION, i);
      const quadratic = this.combine(QUADRATIC, i);
      const cubic = this.combine(CUBIC, i);
      const line = h * rate[i];
      const straight = Math.abs(change - line) + Math.abs(quadratic) + Math.abs(cubic) < 1e-13 * Math.abs(line);
      next[i] = y[i] + change;
      error[i] = Math.abs(increments[5][i]);
      c[4 * i] = straight ? line : change + quadratic;
      c[4 * i + 1] = straight ? 0 : cubic - quadratic;
      c[4 * i + 2] = straight ? 0 : -cubic;
      c[4 * i + 3] = 0;
    }
    ode.derivative(time + h, next, nextRate);
    for (let i = 0; i < size; i++) if (!Number.isFinite(nextRate[i])) error[i] = Infinity;
    for (const s of CHECKS) this.checkDefect(ode, time, y, h, s, c, error);
  }

  /**
   * A step can end well and still pass over a fast transient. The defect of the dense output at `s`, filtered through
   * the step's matrix, estimates its error there.
   */
  private checkDefect(
    ode: Ode,
    time: number,
    y: Float64Array,
    h: number,
    s: number,
    c: Float64Array,
    error: Float64Array,
  ): void {
    const { size } = ode;
    const { point, drift: defect } = this;
    for (let i = 0; i < size; i++) point[i] = y[i] + s * (c[4 * i] + s * (c[4 * i + 1] + s * c[4 * i + 2]));
    ode.derivative(time + s * h, point, defect);
    for (let i = 0; i < size; i++) defect[i] -= (c[4 * i] + s * (2 * c[4 * i + 1] + 3 * s * c[4 * i + 2])) / h;
    this.jacobian.solve(defect);
    for (let i = 0; i < size; i++) error[i] = Math.max(error[i], DENSE_WEIGHT * Math.abs(defect[i]));
  }

  private combine(weights: readonly number[], i: number): number {
    let sum = 0;
    for (let k = 0; k < weights.length; k++) sum += weights[k] * this.increments[k][i];
    return sum;
  }

  private resize(size: number): void {
    this.drift = reserve(this.drift, size);
    this.point = reserve(this.point, size);
    for (let k = 0; k < NODES.length; k++) this.increments[k] = reserve(this.increments[k], size);
  }
}
