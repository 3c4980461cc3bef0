// `a == b` for values that flow. They pass each other between two times that can be represented, so they count as equal
// while their gap is within its rounding error. A meeting starts well inside that band and ends well outside it, so that
// rounding cannot make two of one.
import { Fault } from "../../../model/errors.ts";
import { type Interval, OPERATIONS } from "../../scheduling/intervals.ts";
import { rangeOf } from "../../scheduling/thinning.ts";
import { type ModelledFunction, modelOver, type StepFunction, valueAt } from "./search.ts";

const [NO, MAYBE, YES]: Interval[] = [
  [0, 0],
  [0, 1],
  [1, 1],
];

/** Whether the gap is at most this many times its rounding error. */
export function isClosed(gap: ModelledFunction, time: number, margin = 1): boolean {
  const { remainder, rounding } = modelOver(gap, time, time);
  const size = Math.abs(valueAt(gap, time));
  if (remainder > 0 && size < Infinity)
    throw new Fault('"==" and "!=" cannot follow a plain function of flowing values; use ">=" or "<="');
  return size <= margin * rounding;
}

/** 1 while the values meet, and else 0. */
export function meeting(gap: ModelledFunction, hasStarted: boolean): StepFunction {
  const margin = hasStarted ? 4 : 0.5;
  const decide = (range: Interval, band: number) => {
    const [least, most] = OPERATIONS.abs(range);
    return most <= band ? YES : least > band ? NO : MAYBE;
  };
  return {
    at: (time) => Number(isClosed(gap, time, margin)),
    over: (from, to) => (hasStarted ? MAYBE : decide(rangeOf(gap, from, to), 0)),
    tightly(from, to) {
      const { range, rounding } = modelOver(gap, from, to);
      return decide(range, hasStarted ? margin * rounding : 0);
    },
  };
}
