import { FORMS } from "../random/distributions.ts";
import type { Model, Timer } from "./model.ts";
import { ask } from "./varying.ts";

/** A timer's delay, if it is one number for every match. */
export const fixedDelay = (timer: Timer): number | undefined =>
  timer.kind === "delay" && timer.delay.kind === "constant" ? Number(timer.delay.value) : undefined;

/** Whether it has such a delay, and that passes a test. */
export const hasFixedDelay = (timer: Timer, test: (delay: number) => boolean): boolean =>
  timer.kind === "delay" && timer.delay.kind === "constant" && ask([timer.delay], (delay) => test(Number(delay)));

/** Rounding must not make a delay of 3 * 0.1 longer than a step of 0.3. */
export const withinStep = (delay: number, step: number): boolean => delay <= step * (1 + 1e-15);

/** Whether a time is an integer multiple of a unit, but for rounding. */
export function isMultiple(time: number, unit: number): boolean {
  const ratio = time / unit;
  return Math.abs(ratio - Math.round(ratio)) <= 1e-12 * ratio;
}

/** Whether two of its clocks ring at the same instant with probability 0. */
export const isContinuous = (timer: Timer): boolean =>
  timer.kind === "rate" || (timer.kind === "drawn" && !FORMS[timer.distribution.form].discrete);

/** Whether flowing values are right at every instant. Otherwise they advance once a step. */
export const hasExactFlows = ({ flows, schedule }: Model): boolean =>
  flows.length > 0 && schedule.update === "events" && schedule.integrator === "adaptive";

export const hasSteppedFlows = (model: Model): boolean => model.flows.length > 0 && !hasExactFlows(model);
