// Dormand and Prince's tableau. Each row is a function of its own, since the JavaScript engine optimises a function
// with many long loops again for each.

type Slopes = readonly Float64Array[];
type Stage = (next: Float64Array, y: Float64Array, h: number, size: number, slopes: Slopes) => void;

/** When each slope is taken, as a share of the substep. */
export const NODES = [0, 1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1];

/** Each gives the state at which the next slope is taken. The last is the solution. */
export const STAGES: readonly Stage[] = [
  (next, y, h, size, [k1]) => {
    for (let i = 0; i < size; i++) next[i] = y[i] + (h / 5) * k1[i];
  },
  (next, y, h, size, [k1, k2]) => {
    for (let i = 0; i < size; i++) next[i] = y[i] + h * ((3 / 40) * k1[i] + (9 / 40) * k2[i]);
  },
  (next, y, h, size, [k1, k2, k3]) => {
    for (let i = 0; i < size; i++) next[i] = y[i] + h * ((44 / 45) * k1[i] - (56 / 15) * k2[i] + (32 / 9) * k3[i]);
  },
  (next, y, h, size, [k1, k2, k3, k4]) => {
    for (let i = 0; i < size; i++) {
      const slope = (19372 / 6561) * k1[i] - (25360 / 2187) * k2[i] + (64448 / 6561) * k3[i] - (212 / 729) * k4[i];
      next[i] = y[i] + h * slope;
    }
  },
  (next, y, h, size, [k1, k2, k3, k4, k5]) => {
    for (let i = 0; i < size; i++) {
      const early = (9017 / 3168) * k1[i] - (355 / 33) * k2[i] + (46732 / 5247) * k3[i];
      next[i] = y[i] + h * (early + (49 / 176) * k4[i] - (5103 / 18656) * k5[i]);
    }
  },
  // The weights apply to differences from k1, so that a constant rate is integrated exactly.
  (next, y, h, size, [k1, , k3, k4, k5, k6]) => {
    for (let i = 0; i < size; i++) {
      const k = k1[i];
      const early = (500 / 1113) * (k3[i] - k) + (125 / 192) * (k4[i] - k);
      next[i] = y[i] + h * (k + (early - (2187 / 6784) * (k5[i] - k) + (11 / 84) * (k6[i] - k)));
    }
  },
];

export function estimateError(error: Float64Array, h: number, size: number, [k1, , k3, k4, k5, k6, k7]: Slopes): void {
  for (let i = 0; i < size; i++) {
    const early = (71 / 57600) * k1[i] - (71 / 16695) * k3[i] + (71 / 1920) * k4[i];
    error[i] = h * (early - (17253 / 339200) * k5[i] + (22 / 525) * k6[i] - 0.025 * k7[i]);
  }
}
