// Does the tasks of a fit on the present thread.
import { type Diagnostic, InputError, RunError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { Random } from "../../random/random.ts";
import { parametric } from "../../simulation/parametric.ts";
import { type Footprint, Particles } from "../../simulation/particles/particles.ts";
import type { Prepared } from "../../simulation/prepare.ts";
import { modelOf } from "../design.ts";
import { type Filtered, filter, type Lineage, withNoiseArguments } from "./filter.ts";
import type { FitProblem, FitTask, FitTaskResult, SimulatedPath } from "./problem.ts";

/** Keys that keep a fit's random streams apart. */
export const STREAMS = { sampler: 1, task: 2, forecast: 3 };

export class TaskRunner {
  private readonly model: Model;
  private readonly engine: Particles;
  private readonly preparedAt: (values: readonly number[]) => Prepared;
  private readonly observables: readonly number[];

  constructor(private readonly problem: FitProblem) {
    const { declarations, data, params, observed, maxEvents } = problem;
    this.model = modelOf(declarations, {});
    this.engine = new Particles(maxEvents);
    const names = params.map((param) => this.model.params[param].name);
    this.preparedAt = parametric(this.model, data, names, { ages: true }, (model) =>
      withNoiseArguments(model, observed),
    );
    this.observables = [...this.model.observables.keys()];
  }

  perform(tasks: readonly FitTask[]): FitTaskResult[] {
    return tasks.map((task) => {
      try {
        return this.result(task);
      } catch (error) {
        if (error instanceof InputError) return { loglik: -Infinity, failure: error.diagnostics[0] };
        if (!(error instanceof RunError)) throw error;
        return { loglik: -Infinity, failure: error.diagnostic };
      }
    });
  }

  /**
   * Runs one particle through the data, or until it takes more than `enough` bytes, for its greatest size and the
   * warnings of its run. It is for a problem with no `params`.
   */
  probe(enough: number): Footprint & { readonly warnings: readonly Diagnostic[] } {
    const { engine } = this;
    const random = new Random(this.problem.seed);
    const [particle, other = particle] = engine.begin(this.preparedAt([]), 2, random);
    let most: Footprint = { bytes: 0, onHeap: 0 };
    try {
      for (const time of [0, ...this.problem.observed.times]) {
        engine.advance(particle, time, random);
        const footprint = engine.footprint(particle, other.linked === particle.linked);
        if (footprint.bytes > most.bytes) most = footprint;
        if (most.bytes > enough) break;
      }
    } catch (error) {
      // The model may well run at other values than its own.
      if (!(error instanceof RunError)) throw error;
    }
    return { ...most, warnings: engine.warnings(particle) };
  }

  private result({ stream, values, particles, forecast }: FitTask): FitTaskResult {
    const { seed, observed } = this.problem;
    const prepared = this.preparedAt(values);
    const random = new Random(seed, STREAMS.task, stream);
    const { drawn, ...result } =
      particles === undefined
        ? this.simulate(prepared, random)
        : filter(this.engine, prepared, observed, particles, random, forecast && this.observables);
    if (!drawn) return result;
    const path = forecast && this.pathOf(drawn, forecast);
    this.engine.release(drawn.particle);
    return path ? { ...result, path } : result;
  }

  private simulate(prepared: Prepared, random: Random): Filtered & Pick<FitTaskResult, "cells"> {
    const { times, columns } = this.problem.observed;
    const [particle] = this.engine.begin(prepared, 1, random);
    const cells: number[] = [];
    let lineage: Lineage | undefined;
    for (const time of times) {
      const row: number[] = [];
      this.engine.measure(this.engine.advance(particle, time, random), this.observables, row);
      cells.push(...columns.map(({ observable }) => row[observable]));
      lineage = { row, earlier: lineage };
    }
    return { loglik: 0, cells, drawn: { particle, lineage } };
  }

  private pathOf(drawn: NonNullable<Filtered["drawn"]>, forecast: NonNullable<FitTask["forecast"]>): SimulatedPath {
    const { engine } = this;
    const rows: (readonly number[])[] = [];
    for (let at = drawn.lineage; at; at = at.earlier) rows.push(at.row);
    rows.reverse();
    // A draw may be repeated, and each repeat has a future of its own.
    const random = new Random(this.problem.seed, STREAMS.forecast, forecast.stream);
    let { particle } = drawn;
    for (const time of forecast.times) {
      particle =
        particle === drawn.particle
          ? engine.advanceCopy(particle, time, random)
          : engine.advance(particle, time, random);
      const row: number[] = [];
      engine.measure(particle, this.observables, row);
      rows.push(row);
    }
    const { codes } = particle;
    if (particle !== drawn.particle) engine.release(particle);
    return this.model.observables.map(({ value: { type } }, k) =>
      rows.map((row) => (Number.isNaN(row[k]) ? null : codes.decode(type, row[k]))),
    );
  }
}
