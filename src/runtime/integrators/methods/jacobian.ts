// A dense Jacobian by finite differences, and the linear systems that a Rosenbrock method solves with it.

import type { Ode } from "../problem.ts";
import { copy, EMPTY, magnitude, noise, reserve } from "../vectors.ts";

/** About the cube root of the machine epsilon, which is best for central differences. */
const PERTURBATION = 1e-5;
const POWER_ROUNDS = 6;

export class Jacobian {
  private size = 0;
  /** By rows, as is `factors`. */
  private entries = EMPTY;
  private factors = EMPTY;
  private pivots = new Int32Array(0);
  /** The size of each value, and the same in the order of the rows of `factors`. */
  private scale = EMPTY;
  private rowScale = EMPTY;
  private point = EMPTY;
  private above = EMPTY;
  private below = EMPTY;

  /** Differentiates at `y`, where the derivative is `rate`, perturbing each value in proportion to its `scale`. */
  evaluate(ode: Ode, time: number, y: Float64Array, rate: Float64Array, scale: Float64Array): void {
    const { size } = ode;
    this.resize(size);
    const { entries, point, above, below } = this;
    copy(scale, this.scale, size);
    copy(y, point, size);
    for (let j = 0; j < size; j++) {
      const delta = y[j] + PERTURBATION * scale[j] - y[j];
      point[j] = y[j] + delta;
      ode.derivative(time, point, above);
      point[j] = y[j] - delta;
      ode.derivative(time, point, below);
      point[j] = y[j];
      const weight = this.weightAbove(rate);
      for (let i = 0; i < size; i++) {
        const up = weight > 0 ? weight * (above[i] - rate[i]) : 0;
        const down = weight < 1 ? (1 - weight) * (rate[i] - below[i]) : 0;
        const slope = (up + down) / delta;
        entries[i * size + j] = Number.isFinite(slope) ? slope : 0;
      }
    }
  }

  /**
   * A half for a central difference; 0 or 1 to avoid a side that has a discontinuity or no value.
   * The whole column uses the same sides, which keeps linear invariants.
   */
  private weightAbove(rate: Float64Array): number {
    const { size, above, below } = this;
    let weight = 0.5;
    let worst = 0;
    for (let i = 0; i < size; i++) {
      const up = Math.abs(above[i] - rate[i]);
      const down = Math.abs(rate[i] - below[i]);
      if (!Number.isFinite(down)) return 1;
      if (!Number.isFinite(up)) return 0;
      const leap = Math.abs(up - down) / (Math.abs(rate[i]) + up + down);
      if (leap > worst && (up > 2 * down || down > 2 * up)) {
        worst = leap;
        weight = up > down ? 0 : 1;
      }
    }
    return weight;
  }

  /** Roughly the spectral radius: the mean growth in the second half of a short power iteration. */
  radius(): number {
    const { size, entries, above: vector, below: product } = this;
    for (let i = 0; i < size; i++) vector[i] = noise(i, 0);
    let logGrowth = 0;
    for (let round = -POWER_ROUNDS; round < POWER_ROUNDS; round++) {
      for (let i = 0; i < size; i++) {
        let sum = 0;
        for (let j = 0; j < size; j++) sum += entries[i * size + j] * vector[j];
        product[i] = sum;
      }
      const growth = magnitude(product, 0, size);
      if (growth === 0) return 0;
      for (let i = 0; i < size; i++) vector[i] = product[i] / growth;
      if (round >= 0) logGrowth += Math.log(growth);
    }
    return Math.exp(logGrowth / POWER_ROUNDS);
  }

  /**
   * LU decomposition of `shift` I - J. If that is singular, solutions are not finite.
   * Scaled partial pivoting keeps the rounding errors of large values out of small ones.
   */
  factor(shift: number): void {
    const { size, entries, factors, pivots, rowScale } = this;
    copy(this.scale, rowScale, size);
    for (let i = 0; i < size * size; i++) factors[i] = -entries[i];
    for (let i = 0; i < size; i++) factors[i * size + i] += shift;
    for (let k = 0; k < size; k++) {
      let pivot = k;
      for (let i = k + 1; i < size; i++) {
        if (Math.abs(factors[i * size + k]) / rowScale[i] > Math.abs(factors[pivot * size + k]) / rowScale[pivot])
          pivot = i;
      }
      pivots[k] = pivot;
      swap(rowScale, k, pivot);
      const top = k * size;
      if (pivot !== k) for (let j = 0; j < size; j++) swap(factors, top + j, pivot * size + j);
      // Reaction networks and chains are sparse, so zeros are worth skipping.
      let end = size;
      while (end > k && factors[top + end - 1] === 0) end--;
      for (let row = top + size; row < size * size; row += size) {
        if (factors[row + k] === 0) continue;
        const multiple = factors[row + k] / factors[top + k];
        factors[row + k] = multiple;
        for (let j = k + 1; j < end; j++) factors[row + j] -= multiple * factors[top + j];
      }
    }
  }

  /** Replaces `x` by the solution of the factored system with `x` as its right side. */
  solve(x: Float64Array): void {
    const { size, factors, pivots } = this;
    for (let i = 0; i < size; i++) {
      swap(x, i, pivots[i]);
      let sum = x[i];
      for (let j = 0; j < i; j++) sum -= factors[i * size + j] * x[j];
      x[i] = sum;
    }
    for (let i = size - 1; i >= 0; i--) {
      let sum = x[i];
      for (let j = i + 1; j < size; j++) sum -= factors[i * size + j] * x[j];
      x[i] = sum / factors[i * size + i];
    }
  }

  private resize(size: number): void {
    this.size = size;
    this.entries = reserve(this.entries, size * size);
    this.factors = reserve(this.factors, size * size);
    this.scale = reserve(this.scale, size);
    this.rowScale = reserve(this.rowScale, size);
    this.point = reserve(this.point, size);
    this.above = reserve(this.above, size);
    this.below = reserve(this.below, size);
    if (this.pivots.length < size) this.pivots = new Int32Array(size);
  }
}

function swap(vector: Float64Array, i: number, j: number): void {
  const value = vector[i];
  vector[i] = vector[j];
  vector[j] = value;
}
