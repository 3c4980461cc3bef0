// One forward Euler step, refused if it is unstable.

import type { Finding, Memory, Problem } from "./problem.ts";
import { Spectrum } from "./spectrum.ts";
import { copy, EMPTY, indexOfNonFinite, reserve } from "./vectors.ts";

/** Rounds of power iteration: at least `least`, and up to `most` while the verdict is in doubt. */
const COLD = { least: 10, most: 200 };
const WARM = { least: 2, most: 4 };
/** The rounds given to an entry that grows faster than the estimate explains. */
const SUSPICIOUS_ROUNDS = 8;
const CONFIRMING_ROUNDS = 300;
/** A mode that decays at exactly 2/step is not unstable, whatever the finite differences round to. */
const LIMIT = 2 * (1 + 1e-6);
/** An overshoot of zero by less than this share of the old value is rounding. */
const ROUNDING = 1e-12;

export class Euler {
  private rate = EMPTY;
  private next = EMPTY;
  private readonly problem: Problem;
  private readonly memory: Memory;
  private readonly spectrum: Spectrum;

  constructor(problem: Problem, memory: Memory) {
    this.problem = problem;
    this.memory = memory;
    this.spectrum = new Spectrum(problem, memory);
  }

  advance(): Finding | undefined {
    const { system, size, y, from, step } = this.problem;
    this.rate = reserve(this.rate, size);
    this.next = reserve(this.next, size);
    const { rate, next, spectrum } = this;
    system.derivative(from, y, rate);
    let index = -1;
    let safeStep = step;
    for (let i = 0; i < size; i++) {
      next[i] = y[i] + step * rate[i];
      if (y[i] > 0 && next[i] < -ROUNDING * y[i] && y[i] / -rate[i] < safeStep) {
        index = i;
        safeStep = y[i] / -rate[i];
      }
    }
    const broken = indexOfNonFinite(next, size);
    if (broken >= 0) return { kind: "diverged", index: broken, time: from };
    // At half the limit the mode no longer changes sign, which leaves room for the estimate's error too.
    if (this.isUnstable()) return { kind: "unstable", index: spectrum.peak(), safeStep: 1 / spectrum.decay };
    copy(next, y, size);
    return index < 0 ? undefined : { kind: "negative", index, safeStep };
  }

  private isUnstable(): boolean {
    const { spectrum } = this;
    const { from, step } = this.problem;
    const limit = LIMIT / step;
    const { least, most } = this.memory.estimates === 0 ? COLD : WARM;
    spectrum.begin(from, this.rate, step);
    for (let round = 1, last = 0; ; round++) {
      spectrum.round(false);
      if (spectrum.decay > limit) return this.confirm(limit);
      // Where eigenvalues crowd together, as in diffusion, the error falls only as 1/round.
      const doubt = 4 * round * Math.abs(spectrum.decay - last);
      last = spectrum.decay;
      if (round < least || (spectrum.gain > limit && round < Math.max(most, SUSPICIOUS_ROUNDS))) continue;
      if (round >= most || spectrum.decay + doubt < limit) return false;
    }
  }

  /** Early estimates can overshoot, as along a chain of compartments, so only a settled one fails a run. */
  private confirm(limit: number): boolean {
    const { spectrum } = this;
    let verdicts = 0;
    for (let round = 1, last = 0; round <= CONFIRMING_ROUNDS; round++) {
      spectrum.round(true);
      verdicts = spectrum.decay > limit ? verdicts + 1 : 0;
      const doubt = 20 * round * Math.abs(spectrum.decay - last);
      last = spectrum.decay;
      if (round >= COLD.least && doubt < Math.abs(spectrum.decay - limit)) break;
    }
    return verdicts >= COLD.least / 2;
  }
}
