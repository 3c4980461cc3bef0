// The extreme eigenvalues of a system's Jacobian, by power iteration on finite differences.
// Each round projects the Jacobian on the plane of v and Jv, which tells decay from growth and from oscillation.

import { fieldEnd, type Memory, type Ode, type Problem } from "./problem.ts";
import { dot, EMPTY, indexOfLargest, magnitude, noise, reserve } from "./vectors.ts";

const PERTURBATION = 1e-7;
const DROWNED = 1000;
/** What each estimate adds to the remembered vector, so that it meets modes that have appeared since. */
const NOISE = 0.03;
const MOTION = 0.3;

type PowerIteration = Pick<Memory, "mode" | "estimates">;

export class Spectrum {
  /** The largest modulus of an eigenvalue, as of the last round. */
  radius = 0;
  /** The fastest rate of decay, or 0 if nothing decays. */
  decay = 0;
  /** How much the last product stretched the largest entry: the first sign of a mode confined to a few entries. */
  gain = 0;
  private shift = 0;
  private delta = EMPTY;
  private base = EMPTY;
  private baseRate = EMPTY;
  private point = EMPTY;
  private backward = EMPTY;
  private first = EMPTY;
  private second = EMPTY;
  private time = 0;
  private readonly problem: Problem;
  private readonly memory: PowerIteration;

  constructor(problem: Problem, memory: PowerIteration) {
    this.problem = problem;
    this.memory = memory;
  }

  /** Starts an estimate at the problem's `y`, which changes at `rate` and is about to be advanced by `span`. */
  begin(time: number, rate: Float64Array, span: number): void {
    const { problem, memory } = this;
    const { size, y, fields } = problem;
    this.reserve(size);
    const { delta, first } = this;
    for (let field = 0; field < fields.length; field++) {
      const start = fields[field];
      const end = fieldEnd(problem, field);
      const scale = Math.max(magnitude(y, start, end), span * magnitude(rate, start, end));
      delta.fill(PERTURBATION * (scale > 1e-280 ? scale : 1), start, end);
    }
    this.time = time;
    this.shift = 0;
    this.placeBase();
    for (let pass = 0; pass < 3 && this.widen(rate, span); pass++) this.placeBase();
    for (let i = 0; i < size; i++) first[i] = rate[i] / delta[i];

    const { mode } = memory;
    const speed = magnitude(first, 0, size);
    const motion = speed > 1e-280 ? (dot(mode, first, size) < 0 ? -MOTION : MOTION) / speed : 0;
    const amplitude = memory.estimates === 0 ? 1 : NOISE;
    for (let i = 0; i < size; i++) mode[i] += motion * first[i] + amplitude * noise(i, memory.estimates);
    memory.estimates++;
    this.normalise(mode);
  }

  /** Two products. `careful` doubles their cost so as not to mistake a discontinuity for a steep slope. */
  round(careful: boolean): void {
    const { first, second, shift } = this;
    const { size } = this.problem;
    const { mode } = this.memory;
    this.multiply(mode, first, careful);
    this.gain = magnitude(first, 0, size);
    const length = dot(mode, mode, size);
    const a = dot(mode, first, size) / length;
    for (let i = 0; i < size; i++) first[i] -= a * mode[i];
    const residual = magnitude(first, 0, size);
    if (residual <= 1e-6 * Math.abs(a) + 1e-280) {
      this.radius = Math.abs(a);
      this.decay = Math.max(0, -a);
      if (a > 0) this.turnFromGrowth(a);
      return;
    }
    for (let i = 0; i < size; i++) first[i] /= residual;
    this.multiply(first, second, careful);
    // In the basis (mode, first) the projection is [[a, b], [residual, d]].
    const b = dot(mode, second, size) / length;
    const d = dot(first, second, size) / dot(first, first, size);
    const mean = (a + d) / 2;
    const discriminant = ((a - d) / 2) ** 2 + b * residual;
    const spread = Math.sqrt(Math.abs(discriminant));
    this.radius = discriminant < 0 ? Math.hypot(mean, spread) : Math.abs(mean) + spread;
    this.decay = Math.max(0, discriminant < 0 ? -mean : spread - mean);
    // mode ← (J - shift)² mode
    for (let i = 0; i < size; i++) {
      mode[i] = (a - shift) ** 2 * mode[i] + residual * ((a - 2 * shift) * first[i] + second[i]);
    }
    this.normalise(mode);
    if (this.decay < 0.9 * this.radius) this.shift = this.radius;
  }

  /** Where the mode is largest. */
  peak(): number {
    return indexOfLargest(this.memory.mode, 0, this.problem.size);
  }

  /** Probing from just beside y keeps clear of zero, and of a threshold on which y rests. */
  private placeBase(): void {
    const { base, delta } = this;
    const { size, y, system } = this.problem;
    for (let i = 0; i < size; i++) base[i] = y[i] + (y[i] < 0 ? -2 : 2) * delta[i];
    system.derivative(this.time, base, this.baseRate);
  }

  /** Enlarges the perturbation of any field so small that it would drown in the effect of the others. */
  private widen(rate: Float64Array, span: number): boolean {
    const { problem, delta, baseRate } = this;
    let widened = false;
    for (let field = 0; field < problem.fields.length; field++) {
      const start = problem.fields[field];
      const end = fieldEnd(problem, field);
      let effect = 0;
      for (let i = start; i < end; i++) effect = Math.max(effect, span * Math.abs(baseRate[i] - rate[i]));
      if (start === end || !Number.isFinite(effect) || effect < DROWNED * delta[start]) continue;
      delta.fill((10 * effect) / DROWNED, start, end);
      widened = true;
    }
    return widened;
  }

  /** The vector has settled on a growing mode: stir it, and shift that mode's eigenvalue to zero. */
  private turnFromGrowth(rate: number): void {
    const { mode, estimates } = this.memory;
    for (let i = 0; i < this.problem.size; i++) mode[i] += NOISE * noise(i, -estimates);
    this.normalise(mode);
    this.shift = rate;
  }

  /** The Jacobian times `vector`, with each field measured in its own unit. */
  private multiply(vector: Float64Array, product: Float64Array, careful: boolean): void {
    const { delta, backward } = this;
    const { size } = this.problem;
    this.difference(vector, 1, product);
    if (careful) this.difference(vector, -1, backward);
    for (let i = 0; i < size; i++) {
      // A discontinuity lies on one side only.
      const change = careful && Math.abs(backward[i]) < Math.abs(product[i]) ? backward[i] : product[i];
      product[i] = Number.isFinite(change) ? change / delta[i] : 0;
    }
  }

  private difference(vector: Float64Array, side: number, change: Float64Array): void {
    const { base, baseRate, delta, point } = this;
    const { size, system } = this.problem;
    for (let i = 0; i < size; i++) point[i] = base[i] + side * delta[i] * vector[i];
    system.derivative(this.time, point, change);
    for (let i = 0; i < size; i++) change[i] = side * (change[i] - baseRate[i]);
  }

  private normalise(vector: Float64Array): void {
    const { size } = this.problem;
    const most = magnitude(vector, 0, size);
    const usable = most > 0 && most < Infinity;
    for (let i = 0; i < size; i++) vector[i] = usable ? vector[i] / most : noise(i, 0);
  }

  private reserve(size: number): void {
    const remembered = this.memory.mode;
    this.memory.mode = reserve(remembered, size);
    if (this.memory.mode !== remembered) this.memory.mode.set(remembered);
    this.delta = reserve(this.delta, size);
    this.base = reserve(this.base, size);
    this.baseRate = reserve(this.baseRate, size);
    this.point = reserve(this.point, size);
    this.backward = reserve(this.backward, size);
    this.first = reserve(this.first, size);
    this.second = reserve(this.second, size);
  }
}

/** The spectrum at `y`, from a fresh start, so that it depends on nothing but the arguments. */
export function estimateSpectrum(ode: Ode, time: number, y: Float64Array, rate: Float64Array, span: number): Spectrum {
  const problem = { system: ode, size: ode.size, y, from: time, step: span, fields: [0] };
  const spectrum = new Spectrum(problem, { mode: EMPTY, estimates: 0 });
  spectrum.begin(time, rate, span);
  for (let round = 1; round <= 25; round++) {
    const last = spectrum.radius;
    spectrum.round(true);
    if (round >= 6 && Math.abs(spectrum.radius - last) <= 0.01 * last) break;
  }
  return spectrum;
}
