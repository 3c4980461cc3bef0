// Advances over one step in substeps sized by their error, with Dormand–Prince or, when stiff, Runge–Kutta–Chebyshev.

import { Accuracy, type Tolerance } from "./accuracy.ts";
import { CHEBYSHEV_REACH, DORMAND_PRINCE_REACH, Trial } from "./methods/schemes.ts";
import { OVERSHOOT_ERROR, overshootsZero } from "./overshoot.ts";
import type { Finding, Memory, Problem } from "./problem.ts";
import { Spectrum } from "./spectrum.ts";
import { copy, indexOfNonFinite, magnitude } from "./vectors.ts";

const DORMAND_PRINCE: Tolerance = { entry: 2e-7, field: 1e-10 };
/** Of lower order, it takes more substeps, whose errors add up. */
const CHEBYSHEV: Tolerance = { entry: 2e-8, field: 1.5e-8 };
/** Dormand–Prince underrates its error across a discontinuity by about this much. */
const DISTRUST = 50;
/** Substeps between estimates of the spectrum. */
const REVIEW = 25;
/** Below this product of substep and spectral radius, Chebyshev costs more than Dormand–Prince at its limit. */
const CHEBYSHEV_PAYS = 1.5;
const RADIUS_MARGIN = 1.2;
/** The shortest substep, as a share of the step. */
const SHORTEST = 1e-14;
/** The longest, if the rates depend on time: a pulse half as long can fall between the stages. */
const LONGEST_IN_TIME = 1 / 32;
/** A rate this many times anything at the start of the step, met where substeps collapse, is a singularity. */
const SINGULAR = 1e3;
const MOST_EVALUATIONS = 2e7;
/** Substeps between checks for chatter. */
const WINDOW = 100;
/** The substep while chattering, as a share of the step. */
const CHATTER_SUBSTEP = 1 / 2000;

export class Adaptive {
  private elapsed = 0;
  /** How long substeps may be whatever their error. 0 unless the state chatters about a threshold. */
  private stride = 0;
  private windowStart = 0;
  private switches = 0;
  private readonly problem: Problem;
  private readonly memory: Memory;
  private readonly accuracy: Accuracy;
  private readonly trial: Trial;
  private readonly spectrum: Spectrum;

  constructor(problem: Problem, memory: Memory) {
    this.problem = problem;
    this.memory = memory;
    this.accuracy = new Accuracy(problem);
    this.trial = new Trial();
    this.spectrum = new Spectrum(problem, memory);
  }

  advance(): Finding | undefined {
    const { memory, accuracy, trial } = this;
    const { system, size, y, from, step } = this.problem;
    memory.chatter = -1;
    this.elapsed = this.stride = this.windowStart = this.switches = 0;
    trial.resize(size);
    accuracy.begin();
    accuracy.derivative(from, y, trial.rate);
    const broken = Math.max(indexOfNonFinite(y, size), indexOfNonFinite(trial.rate, size));
    if (broken >= 0) return { kind: "diverged", index: broken, time: from };
    const singularRate = SINGULAR * Math.max(Math.max(1, magnitude(y, 0, size)) / step, magnitude(trial.rate, 0, size));
    const shortest = SHORTEST * step;
    const longest = system.readsTime ? LONGEST_IN_TIME * step : step;
    memory.substep = Math.min(memory.substep || step, memory.opening);
    // Rules may have changed the system since the last step.
    if (memory.stiff) memory.age = REVIEW;
    let distrustUntil = 0;
    let gauged = false;
    // A substep ends inside each short pulse, so that none falls between the stages.
    const stops = [...(system.pulses?.(from, step, longest) ?? []), step];
    let stop = 0;

    for (let attempt = 1; this.elapsed < step; attempt++) {
      if (attempt % WINDOW === 0) this.checkForChatter();
      while (stops[stop] <= this.elapsed) stop++;
      const remaining = stops[stop] - this.elapsed;
      if (memory.age >= REVIEW && (memory.stiff || memory.substep < step / 4)) this.chooseScheme();
      memory.age++;
      // Chatter is as wide as the substep, so it narrows towards the end, where it is seen.
      const least = Math.max(shortest, Math.min(this.stride, Math.max(remaining / 16, this.stride / 1000)));
      const wanted = Math.min(memory.substep, longest, memory.stiff ? CHEBYSHEV_REACH / memory.radius : Infinity);
      const forced = wanted <= least;
      const h = Math.min(remaining, forced ? least : remaining / Math.ceil(remaining / wanted));
      const time = from + this.elapsed;

      if (memory.stiff) trial.chebyshev(accuracy, time, y, h, memory.radius);
      else trial.dormandPrince(accuracy, time, y, h);
      const tolerance = memory.stiff ? CHEBYSHEV : DORMAND_PRINCE;
      let error = accuracy.measure(trial, h, tolerance);
      if ((error > 1 && !gauged) || attempt % REVIEW === 0) {
        gauged = true;
        accuracy.gaugeRounding(time, trial.rate);
        error = accuracy.measure(trial, h, tolerance);
      }
      const distrusted = !memory.stiff && this.elapsed < distrustUntil;
      if (distrusted) error *= DISTRUST;
      if (error <= 1 && overshootsZero(accuracy, time + h, y, trial, accuracy)) error = OVERSHOOT_ERROR;
      const index = accuracy.worst;
      const singular = h <= shortest && error > 1 && Math.abs(trial.rate[index]) > singularRate;
      const collapsed = forced && (singular || error === Infinity);
      if (collapsed || accuracy.evaluations > MOST_EVALUATIONS) return { kind: "diverged", index, time };
      if (error > 0.01 && h <= 2 * CHATTER_SUBSTEP * step && this.crossedThreshold(time, h)) this.switches++;

      const factor = Math.min(distrusted ? 1 : 10, this.stretch(error));
      // A substep cut short by the end of the step says nothing against a longer one.
      memory.substep = factor >= 1 ? Math.max(h * factor, memory.substep) : h * factor;
      if (this.elapsed === 0) memory.opening = h * this.stretch(distrusted ? error / DISTRUST : error);
      if (error > 1 && forced && h > shortest) memory.chatter = index;
      if (error <= 1 || forced) this.accept(h === remaining ? stops[stop] : this.elapsed + h);
      else if (memory.stiff) memory.age += REVIEW / 2;
      else distrustUntil = this.elapsed + h;
    }
    if (accuracy.undefinedBelowZero) accuracy.liftToZero(y, y);
    return undefined;
  }

  /** By how much a substep with this error should change. */
  private stretch(error: number): number {
    return Math.max(0.2, 0.8 * error ** (this.memory.stiff ? -1 / 3 : -1 / 5));
  }

  private accept(elapsed: number): void {
    const { trial } = this;
    const { rate } = trial;
    copy(trial.next, this.problem.y, this.problem.size);
    trial.rate = trial.nextRate;
    trial.nextRate = rate;
    this.elapsed = elapsed;
  }

  private chooseScheme(): void {
    const { memory } = this;
    this.estimateRadius();
    const reach = Math.min(memory.substep, this.problem.step) * memory.radius;
    const decays = this.spectrum.decay > 0.7 * this.spectrum.radius;
    const held = reach > (memory.stiff ? CHEBYSHEV_PAYS : 0.7 * DORMAND_PRINCE_REACH);
    memory.stiff = decays && held && this.stride === 0 ? 1 : 0;
  }

  private estimateRadius(): void {
    const { memory, spectrum } = this;
    const least = memory.estimates === 0 ? 6 : 1;
    const span = Math.min(memory.substep, this.problem.step, 1 / memory.radius);
    spectrum.begin(this.problem.from + this.elapsed, this.trial.rate, span);
    for (let round = 1; round <= 25; round++) {
      spectrum.round(true);
      const last = memory.radius;
      memory.radius = RADIUS_MARGIN * spectrum.radius;
      if (round >= least && Math.abs(memory.radius - last) <= 0.01 * last) break;
    }
    memory.age = 0;
  }

  /** Whether the worst entry's rate leapt in the trial, and not because of the time. Spends the trial's `error`. */
  private crossedThreshold(time: number, h: number): boolean {
    const { rate, nextRate, error } = this.trial;
    const index = this.accuracy.worst;
    const leap = Math.abs(error[index]) / h;
    if (!(leap > 5e-4 * Math.max(Math.abs(rate[index]), Math.abs(nextRate[index])))) return false;
    this.accuracy.derivative(time + h, this.problem.y, error);
    return Math.abs(error[index] - rate[index]) < leap;
  }

  /**
   * A state pushed towards a threshold from both sides, as by a thermostat, crosses it in every substep however
   * short. Substeps of a fixed length then average the two sides, with an error in proportion to that length.
   */
  private checkForChatter(): void {
    const { memory } = this;
    const mean = (this.elapsed - this.windowStart) / WINDOW;
    const stride = CHATTER_SUBSTEP * this.problem.step;
    const chattering = this.stride > 0;
    this.stride = 0;
    if (this.switches >= WINDOW / 5 && (chattering || mean < stride)) {
      this.estimateRadius();
      // Stiffness too makes rates leap, but only in substeps near the limit of stability.
      if (chattering || mean * memory.radius < 0.05) {
        this.stride = Math.min(stride, 0.5 / memory.radius);
        memory.stiff = 0;
      }
    }
    this.windowStart = this.elapsed;
    this.switches = 0;
  }
}
