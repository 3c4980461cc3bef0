// The integrators behind flows. They see only a vector and its derivative.

import { Adaptive } from "./adaptive.ts";
import { Euler } from "./euler.ts";
import { findJumps } from "./jumps.ts";
import type { Finding, Memory, Problem, System } from "./problem.ts";
import { copy, EMPTY, reserve } from "./vectors.ts";

export type { Finding, System } from "./problem.ts";

const ONE_FIELD = [0];

/**
 * Integrates one system, step after step. Its enumerable fields, all numbers and typed arrays, are its whole memory:
 * a new integrator of the same method that is given copies of them continues identically.
 */
export class Integrator implements Memory {
  substep = 0;
  opening = Infinity;
  stiff = 0;
  age = 0;
  chatter = -1;
  radius = 0;
  mode: Float64Array = new Float64Array(0);
  estimates = 0;
  records: Float64Array = new Float64Array(0);
  #before = EMPTY;
  readonly #problem: Problem = {
    system: { size: 0, derivative() {} },
    size: 0,
    y: EMPTY,
    from: 0,
    step: 0,
    fields: ONE_FIELD,
  };
  readonly #method: Adaptive | Euler;

  constructor(method: "adaptive" | "euler") {
    this.#method = method === "euler" ? new Euler(this.#problem, this) : new Adaptive(this.#problem, this);
  }

  /**
   * Advances `y` in place from time `from` by `step`. `fields` gives the offset in `y` of each block of values that
   * share a unit, ascending from 0; errors and jumps are judged within each block. By default `y` is one block.
   */
  advance(
    system: System,
    y: Float64Array,
    from: number,
    step: number,
    fields: readonly number[] = ONE_FIELD,
  ): Finding[] {
    const { size } = system;
    if (size === 0 || step === 0) return [];
    const problem = this.#problem;
    problem.system = system;
    problem.size = size;
    problem.y = y;
    problem.from = from;
    problem.step = step;
    problem.fields = fields;
    this.#before = reserve(this.#before, size);
    copy(y, this.#before, size);
    const finding = this.#method.advance();
    const findings = finding ? [finding] : [];
    if (!finding || finding.kind === "negative") findJumps(problem, this, this.#before, findings);
    return findings;
  }
}
