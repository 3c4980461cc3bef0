// Dormand and Prince's pair of orders 5 and 4 (1980). Each row of the tableau is a function of its own, since the
// JavaScript engine optimises a function with many long loops again for each.

import type { Ode } from "../problem.ts";

/** The derivative at each stage. */
export type Slopes = Record<"k1" | "k2" | "k3" | "k4" | "k5" | "k6" | "k7", Float64Array>;

/** From `y` and `k.k1`, fills the other slopes, the solution `next` and the state of the sixth stage. */
export function takeStages(
  ode: Ode,
  time: number,
  y: Float64Array,
  h: number,
  k: Slopes,
  sixth: Float64Array,
  next: Float64Array,
): void {
  const { size } = ode;
  stage2(sixth, y, h, size, k);
  ode.derivative(time + (1 / 5) * h, sixth, k.k2);
  stage3(sixth, y, h, size, k);
  ode.derivative(time + (3 / 10) * h, sixth, k.k3);
  stage4(sixth, y, h, size, k);
  ode.derivative(time + (4 / 5) * h, sixth, k.k4);
  stage5(sixth, y, h, size, k);
  ode.derivative(time + (8 / 9) * h, sixth, k.k5);
  stage6(sixth, y, h, size, k);
  ode.derivative(time + h, sixth, k.k6);
  solution(next, y, h, size, k);
  ode.derivative(time + h, next, k.k7);
}

function stage2(next: Float64Array, y: Float64Array, h: number, size: number, { k1 }: Slopes): void {
  for (let i = 0; i < size; i++) next[i] = y[i] + (h / 5) * k1[i];
}

function stage3(next: Float64Array, y: Float64Array, h: number, size: number, { k1, k2 }: Slopes): void {
  for (let i = 0; i < size; i++) next[i] = y[i] + h * ((3 / 40) * k1[i] + (9 / 40) * k2[i]);
}

function stage4(next: Float64Array, y: Float64Array, h: number, size: number, { k1, k2, k3 }: Slopes): void {
  for (let i = 0; i < size; i++) next[i] = y[i] + h * ((44 / 45) * k1[i] - (56 / 15) * k2[i] + (32 / 9) * k3[i]);
}

function stage5(next: Float64Array, y: Float64Array, h: number, size: number, { k1, k2, k3, k4 }: Slopes): void {
  for (let i = 0; i < size; i++) {
    const slope = (19372 / 6561) * k1[i] - (25360 / 2187) * k2[i] + (64448 / 6561) * k3[i] - (212 / 729) * k4[i];
    next[i] = y[i] + h * slope;
  }
}

function stage6(next: Float64Array, y: Float64Array, h: number, size: number, { k1, k2, k3, k4, k5 }: Slopes): void {
  for (let i = 0; i < size; i++) {
    const early = (9017 / 3168) * k1[i] - (355 / 33) * k2[i] + (46732 / 5247) * k3[i];
    next[i] = y[i] + h * (early + (49 / 176) * k4[i] - (5103 / 18656) * k5[i]);
  }
}

/** The weights apply to differences from k1, so that a constant rate is integrated exactly. */
function solution(next: Float64Array, y: Float64Array, h: number, size: number, { k1, k3, k4, k5, k6 }: Slopes): void {
  for (let i = 0; i < size; i++) {
    const k = k1[i];
    const early = (500 / 1113) * (k3[i] - k) + (125 / 192) * (k4[i] - k);
    next[i] = y[i] + h * (k + (early - (2187 / 6784) * (k5[i] - k) + (11 / 84) * (k6[i] - k)));
  }
}

export function estimateError(error: Float64Array, h: number, size: number, { k1, k3, k4, k5, k6, k7 }: Slopes): void {
  for (let i = 0; i < size; i++) {
    const early = (71 / 57600) * k1[i] - (71 / 16695) * k3[i] + (71 / 1920) * k4[i];
    error[i] = h * (early - (17253 / 339200) * k5[i] + (22 / 525) * k6[i] - 0.025 * k7[i]);
  }
}

/** Shampine's dense output of order 4 (1986), as four coefficients for each value. Exact for a constant rate. */
export function denseOutput(c: Float64Array, h: number, size: number, { k1, k3, k4, k5, k6, k7 }: Slopes): void {
  for (let i = 0; i < size; i++) {
    const k = k1[i];
    const d3 = k3[i] - k;
    const d4 = k4[i] - k;
    const d5 = k5[i] - k;
    const d6 = k6[i] - k;
    const d7 = k7[i] - k;
    const bend = (500 / 1113) * d3 + (125 / 192) * d4 - (2187 / 6784) * d5 + (11 / 84) * d6;
    const early = (87487479700 / 32700410799) * d3 - (10690763975 / 1880347072) * d4;
    const late = (701980252875 / 199316789632) * d5 - (1453857185 / 822651844) * d6 + (69997945 / 29380423) * d7;
    const quartic = early + late;
    c[4 * i] = h * k;
    c[4 * i + 1] = h * (3 * bend - d7 + quartic);
    c[4 * i + 2] = h * (d7 - 2 * bend - 2 * quartic);
    c[4 * i + 3] = h * quartic;
  }
}
