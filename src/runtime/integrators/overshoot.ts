// The stages of a step can all miss the narrow range in which a saturated rate such as -a / (k + a) fades. The error
// estimate then sees nothing, and the value goes on falling below 0.
import type { Trial } from "./methods/schemes.ts";
import type { Ode } from "./problem.ts";

/** The error that such a step is given, which has it tried again at about a third of its length. */
export const OVERSHOOT_ERROR = 100;

/** Whether a trial from `y`, which ends at `time`, takes a value through 0 although it would stop falling there. */
export function overshootsZero(
  ode: Ode,
  time: number,
  y: Float64Array,
  { next, nextRate }: Trial,
  scale: { isNegligible(i: number, size: number): boolean },
): boolean {
  const { size } = ode;
  let stopped: Float64Array | undefined;
  for (let i = 0; i < size; i++) {
    if (!(next[i] < 0 && y[i] > 0 && nextRate[i] < 0) || scale.isNegligible(i, -next[i])) continue;
    stopped ??= next.slice(0, size);
    stopped[i] = 0;
  }
  if (!stopped) return false;
  const rate = new Float64Array(size);
  ode.derivative(time, stopped, rate);
  return stopped.some((value, i) => value !== next[i] && rate[i] >= 0);
}
