// What the samplers share: trying out points of the params' space, and the form of their answer.
import type { Diagnostic } from "../../../model/errors.ts";
import type { Random } from "../../../random/random.ts";
import type { DataCell, Evaluate, FitTask, FitTaskResult, Observed } from "../problem.ts";
import type { Coordinates, JointPrior } from "./densities.ts";
import { sum } from "./weights.ts";

/** A point that has been tried. Its task repeats the very same simulation. */
export interface TriedPoint extends FitTaskResult {
  readonly point: Coordinates;
  readonly logPrior: number;
  readonly task: FitTask;
}

export interface SamplerAnswer {
  /** Equally weighted. */
  readonly draws: readonly TriedPoint[];
  /** Each is a reason not to trust the draws. */
  readonly problems: readonly Diagnostic[];
}

export interface FitContext {
  readonly prior: JointPrior;
  readonly observed: Observed;
  readonly random: Random;
  readonly trials: Trials;
  /** How many draws are wanted, at least. */
  readonly size: number;
  say(progress: string): void;
  /** Such as `in_bed = 298 at time 6 (1978-01-27)`. */
  cellText(cell: DataCell): string;
}

const RECENT = 1000;

export class Trials {
  /** The tasks that were done, and those of them in which the model failed. */
  count = 0;
  failed = 0;
  lastFailure: TriedPoint | undefined;
  /** The share of runs that failed at each of the latest points. */
  private recent: number[] = [];
  private streams = 0;

  constructor(
    private readonly prior: JointPrior,
    private readonly evaluate: Evaluate,
  ) {}

  /** The share of runs that failed at the latest points. */
  get recentFailures(): number {
    return sum(this.recent) / this.recent.length;
  }

  /** A point that the prior rules out is not simulated. */
  async of(points: readonly Coordinates[], particles?: number): Promise<TriedPoint[]> {
    const { prior } = this;
    const planned = points.map((point) => ({
      point,
      logPrior: prior.logDensity(point),
      task: { stream: this.streams++, values: prior.values(point), particles },
    }));
    const possible = planned.filter(({ logPrior }) => logPrior > -Infinity);
    const results = await this.evaluate(possible.map(({ task }) => task));
    let next = 0;
    const tried = planned.map((plan) => ({
      ...plan,
      ...(plan.logPrior > -Infinity ? results[next++] : { loglik: -Infinity }),
    }));
    const failures = tried.filter(({ failure }) => failure);
    this.count += possible.length;
    this.failed += failures.length;
    this.recent = [...this.recent, ...tried.map(({ failure, failedShare = 1 }) => (failure ? failedShare : 0))].slice(
      -RECENT,
    );
    this.lastFailure = failures.at(-1) ?? this.lastFailure;
    return tried;
  }
}

/** The model could not be run at any point that was tried. */
export class NothingRuns extends Error {}
