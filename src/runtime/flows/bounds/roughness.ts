// An integrator looks at a term only a few times in a step, and trusts it to be smooth in between. That trust is sound
// unless some operation is rough: its argument passes a kink or a jump, or covers much of the scale on which the
// operation bends. Every pulse has such an operation in it, whatever its shape and however it is written.

import { byAxis } from "../../../model/values/geometry.ts";
import { fold, type Interval, OPERATIONS } from "../../scheduling/intervals.ts";

const width = (a: Interval) => (a[0] === a[1] ? 0 : a[1] - a[0]);

/** Whether it comes near 0, for its width: whether this power of it may change more than about threefold. */
function nearsZero(a: Interval, power = 1): boolean {
  const gap = a[0] > 0 ? a[0] : -a[1];
  return a[0] !== a[1] && !(width(a) * Math.max(0.5, power - 0.5) < gap);
}

const overlap = (a: Interval, b: Interval) => a[0] < b[1] && b[0] < a[1];
const wrapsAround = (a: Interval, b: Interval) =>
  width(a) + width(b) > 0 && !(width(OPERATIONS["%"](a, b)) < Math.min(Math.abs(b[0]), Math.abs(b[1])));
const turnsBack = (from: Interval, to: Interval, length: Interval) =>
  width(OPERATIONS.offset(from, to, length)) >= length[0];

/** Powers up to this are polynomials that cannot hide a pulse from a step. */
export const isLowPower = (exponent: number): boolean => Number.isInteger(exponent) && exponent >= 0 && exponent <= 4;

/** For each operation that can be rough, whether it is so over these ranges of its arguments. */
export const IS_ROUGH = {
  "/": (_, b) => nearsZero(b),
  "^": (a, b) => width(b) > 0 || (!isLowPower(b[0]) && nearsZero(a, Math.abs(b[0]))),
  sqrt: (a) => nearsZero(a),
  log: (a) => nearsZero(a),
  exp: (a) => width(a) > 2,
  sin: (a) => width(a) > 4,
  cos: (a) => width(a) > 4,
  tanh: (a) => width(a) > 1,
  abs: (a) => overlap(a, [0, 0]),
  min: overlap,
  max: overlap,
  atan2: (y, x) => width(OPERATIONS.atan2(y, x)) > 0.5,
  "%": wrapsAround,
  wrap: wrapsAround,
  offset: turnsBack,
  distance: (...args) => nearsZero(OPERATIONS.distance(...args)) || byAxis(args).some((axis) => turnsBack(...axis)),
} satisfies Record<string, (...args: Interval[]) => boolean>;

let noticed = false;

/** Interval arithmetic that also notices what is rough. It is a quick test, which errs only by a false alarm. */
export const NOTICING = {
  operations: {
    ...OPERATIONS,
    ...Object.fromEntries(
      Object.entries(IS_ROUGH).map(([op, isRough]: [string, (...args: Interval[]) => boolean]) => {
        const operate = OPERATIONS[op as keyof typeof IS_ROUGH];
        const noticing = (...args: Interval[]) => {
          noticed ||= isRough(...args);
          return operate(...args);
        };
        return [op, noticing];
      }),
    ),
  },
  fold(...[op, terms]: Parameters<typeof fold>): Interval {
    noticed ||= terms.length > 1 && (op === "min" || op === "max");
    return fold(op, terms);
  },
};

/** Whether anything was rough in the `NOTICING` arithmetic since this was last asked. */
export function wasRough(): boolean {
  const answer = noticed;
  noticed = false;
  return answer;
}
