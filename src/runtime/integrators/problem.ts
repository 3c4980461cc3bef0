// What an integrator is asked, what it reports, and what it remembers.

/** A system of ordinary differential equations. */
export interface Ode {
  /** May change between steps. Arrays may be longer than this. */
  readonly size: number;
  /** Overwrites `dy[0..size)`, with NaN where it has no value. Is called at trial states, so it must have no other effect. */
  derivative(time: number, y: Float64Array, dy: Float64Array): void;
  /** Whether value i may grow back from what is left of it, so that its relative error matters however small it gets. */
  mayRegrow?(i: number): boolean;
}

export interface System extends Ode {
  /** Whether the derivative reads its `time`. If so, `adaptive` looks closely enough to see short pulses. */
  readonly readsTime?: boolean;
  /** A time within each pulse shorter than `brief` that is known of, in order and counted from `from`. */
  pulses?(from: number, step: number, brief: number): readonly number[];
}

export type Finding =
  /** A mode decays faster than 2/step, and is largest at `index`. Euler only; `y` is left unchanged. */
  | { kind: "unstable"; index: number; safeStep: number }
  /** A value or rate is not finite, or the adaptive step collapsed. `y` holds the last good values. */
  | { kind: "diverged"; index: number; time: number }
  /** Euler took a quantity from positive to negative; `index` is the one that crosses zero first. */
  | { kind: "negative"; index: number; safeStep: number }
  /** A field grew in one step to orders of magnitude more than it has ever held. */
  | { kind: "jump"; index: number; from: number; to: number; safeStep: number };

/** Everything that one step hands to the next. */
export interface Memory {
  /** The substep to try next, or 0 before the first. */
  substep: number;
  /** The longest to try at the start of a step, where rules may just have jolted the system. */
  opening: number;
  /** 1 while Runge–Kutta–Chebyshev is in use. */
  stiff: number;
  /** Substeps since the spectrum was last estimated. */
  age: number;
  /** An entry that chattered about a threshold in the last step, which was then less accurate; or -1. */
  chatter: number;
  /** The latest estimate of the Jacobian's spectral radius. */
  radius: number;
  /** The vector of the power iteration. */
  mode: Float64Array;
  /** How many estimates have been made; seeds the next one's noise. */
  estimates: number;
  /** The largest magnitude with which each field has begun a step. */
  records: Float64Array;
}

/** One step of one system. A field is a block of `y` whose entries share a unit. */
export interface Problem {
  system: System;
  size: number;
  y: Float64Array;
  from: number;
  step: number;
  fields: readonly number[];
}

export function fieldEnd(problem: Problem, field: number): number {
  return field + 1 < problem.fields.length ? problem.fields[field + 1] : problem.size;
}
