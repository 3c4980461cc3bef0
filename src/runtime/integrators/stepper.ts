// Takes one step at a time with error control, and gives each value as a polynomial over the step. It uses
// Dormand–Prince or, while a system is stiff, a Rosenbrock method if it is small and Runge–Kutta–Chebyshev if not.

import { keepNonNegative, matchSlopes } from "./dense-output.ts";
import { ErrorScale, type StepTolerance } from "./error-scale.ts";
import { denseOutput } from "./methods/dormand-prince.ts";
import { Rosenbrock } from "./methods/rosenbrock.ts";
import { CHEBYSHEV_REACH, Trial } from "./methods/schemes.ts";
import { OVERSHOOT_ERROR, overshootsZero } from "./overshoot.ts";
import type { Ode } from "./problem.ts";
import { estimateSpectrum } from "./spectrum.ts";
import { EMPTY, indexOfNonFinite, reserve } from "./vectors.ts";

export type { Ode } from "./problem.ts";

/** What a system remembers, as offsets in its control numbers. */
enum Control {
  /** The step to try next, or 0 before the first. */
  Step,
  /** The spectral radius of the Jacobian while the system is stiff, or else 0. */
  Radius,
  /** The balance of recent steps that spoke for the other method. */
  Votes,
  /** Steps since the last review, at which a large system's radius is estimated anew. */
  Age,
  /** Steps that met a leap in the derivative, since the last smooth stretch. */
  Leaps,
  /** Steps since the last of those. */
  Smooth,
  /** Steps without error control, since the last step of ordinary length. */
  Forced,
  Peaks,
}

/** How many numbers a system remembers between steps. All 0 means a new system. */
export const controlSize = (size: number): number => Control.Peaks + size;

const TOLERANCE: StepTolerance = { relative: 1e-7, faded: 1e-12, borrowed: 1e-9 };
/** Of lower order, Chebyshev takes more steps, whose errors add up, and cannot afford to follow a front's far tail. */
const CHEBYSHEV_TOLERANCE: StepTolerance = { relative: 1e-8, faded: 1e-6, borrowed: 1e-3 };
/** The most values for which a dense Jacobian is formed. */
const MOST_DENSE = 400;
const MOST_GROWTH = 6;
const REVIEW = 25;
const RADIUS_MARGIN = 1.2;
/** This many steps in a row without a leap are a smooth stretch. */
const SMOOTH_STRETCH = 5;
/** In a step below this many least steps, the rounding of time matters. */
const TINY_STEP = 1e6;
const MOST_FORCED = 200;

/** Serves many systems in turn, and keeps nothing of one step that affects another. */
export class Stepper {
  /** After `step`, value i at time + s * length is y[i] + s * (c[4i] + s * (c[4i+1] + s * (c[4i+2] + s * c[4i+3]))). */
  coefficients = EMPTY;
  /** After a failed step, the value that is most to blame. */
  culprit = 0;
  private readonly trial = new Trial();
  private readonly scale = new ErrorScale();
  private readonly rosenbrock = new Rosenbrock();

  /**
   * After `step`, the derivative at its start. c[4i] is the length times this, except in very stiff steps, and for a
   * value that has decayed to a negligible size.
   */
  get rate(): Float64Array {
    return this.trial.rate;
  }

  /**
   * One accepted step from `y`, which is left unchanged, no longer than `longest`. Returns its length, or 0 if the
   * system has no derivative here, blows up or chatters. It remembers `controlSize` numbers from `control[at]` on.
   * If `aligned`, the step is shortened a little, to end at a round time.
   */
  step(
    ode: Ode,
    y: Float64Array,
    time: number,
    longest: number,
    control: Float64Array,
    at: number,
    aligned = false,
  ): number {
    const { size } = ode;
    const { trial, scale } = this;
    if (size > trial.rate.length) {
      trial.resize(size);
      this.coefficients = reserve(EMPTY, 4 * trial.rate.length);
    }
    ode.derivative(time, y, trial.rate);
    for (let i = 0; i < size; i++) if (!(Number.isFinite(y[i]) && Number.isFinite(trial.rate[i]))) return this.fail(i);
    if (!(longest > 0)) return this.fail(0);
    const fresh = control[at + Control.Step] === 0;
    scale.begin(y, trial.rate, size, control, at + Control.Peaks, fresh);
    const least = Math.max(4 * Number.EPSILON * Math.abs(time), 1e-200);
    let wanted = fresh ? Math.min(1, this.guessStep(size) || 1e-3) : control[at + Control.Step];
    const review = ++control[at + Control.Age] >= REVIEW;
    if (review) control[at + Control.Age] = 0;
    if (control[at + Control.Radius] > 0 && (review || size <= MOST_DENSE)) {
      control[at + Control.Radius] = this.linearise(ode, time, y, Math.min(wanted, longest));
    }
    let system = ode;
    let leap = -1;

    for (let rejections = 0; ; rejections++) {
      const radius = control[at + Control.Radius];
      const chebyshev = radius > 0 && size > MOST_DENSE;
      const tolerance = chebyshev ? CHEBYSHEV_TOLERANCE : TOLERANCE;
      if (chebyshev) wanted = Math.min(wanted, CHEBYSHEV_REACH / radius);
      // Rounded so that the step ends at a time that can be represented.
      const end = aligned && wanted > TINY_STEP * least ? roundEnd(time, wanted) : time + Math.max(wanted, least);
      const h = Math.min(longest, end - time);
      if (radius === 0) trial.dormandPrince(system, time, y, h);
      else if (chebyshev) trial.chebyshev(system, time, y, h, radius);
      else this.rosenbrock.attempt(system, time, y, h, trial, this.coefficients);

      let error = scale.measure(ode, y, trial, h, tolerance);
      if (error === Infinity && system === ode) {
        system = scale.lifted(ode, y, tolerance);
        continue;
      }
      let leapt = error > 0.01 && this.leapt(h);
      if ((leapt || h < TINY_STEP * least) && !scale.gauged) {
        scale.gaugeRounding(ode, time, y, trial.rate, h, control[at + Control.Forced]);
        error = scale.measure(ode, y, trial, h, tolerance);
        leapt = error > 0.01 && this.leapt(h);
      }
      if (error <= 1 && overshootsZero(system, time + h, y, trial, scale)) error = OVERSHOOT_ERROR;
      const { worst } = scale;
      if (leapt) leap = worst;
      if (h < 1e3 * least && error > 0.01 && this.blowsUp(y, h, worst)) return this.fail(worst);

      if (error <= 1) {
        const factor = Math.min(rejections > 0 ? 1 : MOST_GROWTH, stretch(error, radius > 0));
        // Steps that are abandoned again and again must not grow without bound.
        const next = Math.min(h * factor, Math.max(h, 1e3 * Math.abs(time)), 1e300);
        control[at + Control.Step] = h === longest ? Math.max(next, wanted) : next;
        if (h > TINY_STEP * least) control[at + Control.Forced] = 0;
        if (leap >= 0) {
          if (this.chatters(ode, time, y, h, leap, control, at)) return this.fail(leap);
        } else if (control[at + Control.Leaps] > 0 && ++control[at + Control.Smooth] >= SMOOTH_STRETCH)
          control[at + Control.Leaps] = 0;
        this.interpolate(y, h, size, radius);
        this.chooseMethod(ode, time, y, h, control, at);
        return h;
      }

      if (!(wanted > least && h > least)) {
        control[at + Control.Step] = h === longest ? Math.max(least, control[at + Control.Step]) : least;
        control[at + Control.Radius] = 0;
        if (++control[at + Control.Forced] > MOST_FORCED + size) return this.fail(worst);
        return this.force(ode, time, y, h);
      }
      wanted = h * Math.max(0.1, stretch(error, true));
      // An event may have changed the system beyond recognition.
      if (error > 1e6 && rejections < 2 && radius === 0) wanted = Math.min(wanted, this.guessStep(size) || wanted);
      if (chebyshev && rejections === 1) control[at + Control.Radius] = this.linearise(ode, time, y, wanted);
      // A fast transient is cheaper to follow with the explicit method.
      if (radius > 0 && wanted * radius < 0.5) control[at + Control.Radius] = control[at + Control.Votes] = 0;
    }
  }

  private fail(culprit: number): number {
    this.culprit = culprit;
    return 0;
  }

  /** A step in which no value changes by more than a fraction of its peak, or 0 if none tells. */
  private guessStep(size: number): number {
    let fastest = 0;
    for (let i = 0; i < size; i++) {
      const peak = this.scale.peak(i);
      if (peak > 1e-290) fastest = Math.max(fastest, Math.abs(this.trial.rate[i]) / peak);
    }
    return fastest > 0 ? 0.15 / fastest : 0;
  }

  private interpolate(y: Float64Array, h: number, size: number, radius: number): void {
    const { coefficients, trial, scale } = this;
    if (radius === 0) denseOutput(coefficients, h, size, trial.slopes);
    else if (size > MOST_DENSE) trial.hermite(coefficients, y, h, size);
    else matchSlopes(coefficients, trial.rate, h, scale.allowed, size);
    keepNonNegative(coefficients, y, trial.rate, scale.allowed, size);
  }

  /** Readies the stiff method at `y`. Returns the spectral radius, or 0 if the method does not suit the system. */
  private linearise(ode: Ode, time: number, y: Float64Array, h: number): number {
    const { rate, error: sizes } = this.trial;
    if (ode.size > MOST_DENSE) {
      const { radius, decay } = estimateSpectrum(ode, time, y, rate, h);
      return decay > 0.7 * radius ? RADIUS_MARGIN * radius : 0;
    }
    for (let i = 0; i < ode.size; i++) {
      const peak = this.scale.peak(i);
      sizes[i] = Math.max(Math.abs(y[i]), Math.min(h * Math.abs(rate[i]), peak), TOLERANCE.faded * peak, 1e-100);
    }
    const { jacobian } = this.rosenbrock;
    jacobian.evaluate(ode, time, y, rate, sizes);
    return jacobian.radius() || 0;
  }

  /** Switches method once enough steps have shown that the other would be cheaper. */
  private chooseMethod(ode: Ode, time: number, y: Float64Array, h: number, control: Float64Array, at: number): void {
    const { size } = ode;
    const radius = control[at + Control.Radius];
    // Roughly what a step of the stiff method costs, in steps of Dormand–Prince.
    const cost = size > MOST_DENSE ? 1.5 : 2 + size / 3;
    const vote = radius > 0 ? h * radius < cost : this.nearsStabilityLimit(h, size);
    control[at + Control.Votes] = Math.max(0, control[at + Control.Votes] + (vote ? 1 : -0.5));
    if (control[at + Control.Votes] < (radius > 0 ? 10 : size > MOST_DENSE ? 25 : 4 * cost)) return;
    control[at + Control.Votes] = 0;
    control[at + Control.Radius] = radius > 0 ? 0 : this.linearise(ode, time, y, h);
  }

  /** The last two stages of Dormand–Prince are at one time, so their difference estimates the dominant eigenvalue. */
  private nearsStabilityLimit(h: number, size: number): boolean {
    const { next, sixth, slopes } = this.trial;
    const { allowed } = this.scale;
    let rise = 0;
    let run = 0;
    for (let i = 0; i < size; i++) {
      const weight = 1 / allowed[i];
      rise += weight * Math.abs(slopes.k7[i] - slopes.k6[i]);
      run += weight * Math.abs(next[i] - sixth[i]);
    }
    return h * rise > run;
  }

  /** Whether the worst value's error is too large a share of its motion to come from a smooth derivative. */
  private leapt(h: number): boolean {
    const { rate, nextRate, error } = this.trial;
    const { worst } = this.scale;
    return Math.abs(error[worst]) > 5e-4 * h * Math.max(Math.abs(rate[worst]), Math.abs(nextRate[worst]));
  }

  /** Counts a leap in value i. A state pushed at a discontinuity from both sides leaps in every few steps for ever. */
  private chatters(
    ode: Ode,
    time: number,
    y: Float64Array,
    h: number,
    i: number,
    control: Float64Array,
    at: number,
  ): boolean {
    control[at + Control.Smooth] = 0;
    if (++control[at + Control.Leaps] < 2000 + 10 * ode.size) return false;
    control[at + Control.Leaps] = 0;
    // Stiffness too makes rates leap, but only in steps near the limit of stability.
    const { rate, error: later } = this.trial;
    if (h * estimateSpectrum(ode, time, y, rate, h).radius > 0.05) return false;
    // So does an input that switches with the time.
    ode.derivative(time + h, y, later);
    return Math.abs(later[i] - rate[i]) <= 0.01 * Math.abs(rate[i]);
  }

  /** Whether value i, in a step near the resolution of time, grows markedly beyond all that it has been. */
  private blowsUp(y: Float64Array, h: number, i: number): boolean {
    return this.scale.isAtPeak(y, i) && (h * this.trial.rate[i]) / y[i] > 1e-3;
  }

  /** An Euler step without error control. Values stop at zero if the derivative has no value beyond it. */
  private force(ode: Ode, time: number, y: Float64Array, h: number): number {
    const { size } = ode;
    const { rate, next, nextRate } = this.trial;
    for (let i = 0; i < size; i++) next[i] = y[i] + h * rate[i];
    ode.derivative(time + h, next, nextRate);
    const undefinedBeyond = indexOfNonFinite(nextRate, size) >= 0;
    this.coefficients.fill(0, 0, 4 * size);
    for (let i = 0; i < size; i++) {
      if (!Number.isFinite(next[i])) return this.fail(i);
      this.coefficients[4 * i] = undefinedBeyond && y[i] > 0 && next[i] < 0 ? -y[i] : h * rate[i];
    }
    return h;
  }
}

/** The last multiple, within a step, of a power of two that is from 1/8 to 1/4 of the step. */
function roundEnd(time: number, step: number): number {
  // Rounding leaves the next power of two, or 0 if the step is one (Rump, Ogita and Oishi 2008).
  const large = step * 2 ** 53;
  const grid = (large + step - large || step) / 8;
  return Math.floor((time + step) / grid) * grid;
}

/** By how much a step with this error should change. Square roots give the powers 1/4 and 3/16 (for 1/5) cheaply. */
function stretch(error: number, lowOrder: boolean): number {
  const root = Math.sqrt(Math.sqrt(error + 1e-20));
  return lowOrder ? 0.85 / root : (0.85 * Math.sqrt(Math.sqrt(root))) / root;
}
