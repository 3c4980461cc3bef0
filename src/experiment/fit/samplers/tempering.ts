// Sequential Monte Carlo over the params, by tempering (Del Moral, Doucet and Jasra, 2006). At temperature t the
// target is start^(1 - t) × (prior × likelihood)^t. Each point keeps the filter's estimate that it was accepted with,
// and as that is unbiased the last target is the exact posterior (Andrieu and Roberts, 2009; Duan and Fulop, 2015).
import { type Coordinates, type Density, proposalAbout, Spread } from "./densities.ts";
import { withModes } from "./modes.ts";
import type { FitContext, TriedPoint } from "./trials.ts";
import { effectiveSize, logSumExp, normalised, sum, systematic } from "./weights.ts";

/** The share of the effective sample that one rise in temperature keeps. */
const KEPT = 0.5;
/** Below this rate of acceptance, independent proposals take turns with a random walk. */
export const LOW_ACCEPTANCE = 0.15;

/** The greatest correlation, over the coordinates, between where points were and where they are. */
function correlation(before: readonly Coordinates[], after: readonly Coordinates[]): number {
  const correlations = before[0].map((_, j) => {
    const [x, y] = [before, after].map((points) => {
      const mean = sum(points.map((point) => point[j])) / points.length;
      return points.map((point) => point[j] - mean);
    });
    const dot = (a: number[], b: number[]) => sum(a.map((value, i) => value * b[i]));
    const ratio = dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
    return Number.isNaN(ratio) ? 1 : ratio;
  });
  return Math.max(...correlations);
}

export class TemperedPopulation {
  temperature = 0;
  logEvidence = 0;
  /** The variance of `logEvidence`, were the points independent at each stage. */
  variance = 0;
  /** Of the last sweep of moves. */
  acceptance = 1;
  /** With the points as they were before the moves at this temperature. */
  correlation = 1;
  /** Whether the points have at any time lain in separate clusters. */
  hasSplit = false;
  private resampled: readonly Coordinates[] = [];
  private sweeps = 0;
  private walks = false;
  private stride: number;

  /** `members` are draws from `start`, and some have a likelihood above 0. */
  constructor(
    private readonly context: FitContext,
    private readonly start: Density,
    readonly particles: number,
    public members: readonly TriedPoint[],
  ) {
    this.stride = 2.38 / Math.sqrt(context.prior.dimension);
  }

  get points(): Coordinates[] {
    return this.members.map(({ point }) => point);
  }

  /** Raises the temperature as far as the weights allow, and resamples. */
  heat(): void {
    const { members } = this;
    const ratios = members.map((member) => this.logRatio(member));
    const sizeAt = (rise: number) => effectiveSize(normalised(ratios.map((ratio) => rise * ratio)));
    const wanted = KEPT * ratios.filter(Number.isFinite).length;
    const left = 1 - this.temperature;
    let rise = left;
    if (sizeAt(rise) < wanted) {
      // Bisection on the log, since the first rise from a vague prior may be tiny.
      let [low, high] = [-700, Math.log(left)];
      for (let i = 0; i < 24; i++) {
        const middle = (low + high) / 2;
        if (sizeAt(Math.exp(middle)) < wanted) high = middle;
        else low = middle;
      }
      rise = Math.exp(low);
    }
    const logs = ratios.map((ratio) => rise * ratio);
    const weights = normalised(logs);
    this.temperature = rise === left ? 1 : this.temperature + rise;
    this.logEvidence += logSumExp(logs) - Math.log(members.length);
    this.variance += 1 / effectiveSize(weights) - 1 / members.length;
    this.members = Array.from(systematic(weights, members.length, this.context.random), (k) => members[k]);
    this.resampled = this.points;
    this.correlation = 1;
    this.sweeps = 0;
  }

  /** One Metropolis-Hastings move for each point. */
  async sweep(): Promise<void> {
    const { random, trials } = this.context;
    const spread = new Spread(this.points);
    const independent = this.walks && this.sweeps % 2 === 1 ? undefined : this.proposals(spread);
    const points = this.points.map(
      (point, k) => independent?.[k].draw(random) ?? spread.step(point, this.stride, random),
    );
    const proposed = await trials.of(points, this.particles);
    const logWeight = (tried: TriedPoint, k: number) =>
      this.start.logDensity(tried.point) +
      this.temperature * this.logRatio(tried) -
      (independent?.[k].logDensity(tried.point) ?? 0);
    const accepted = this.members.map(
      (member, k) => logWeight(proposed[k], k) - logWeight(member, k) > -random.exponential(),
    );
    this.members = this.members.map((member, k) => (accepted[k] ? proposed[k] : member));
    this.acceptance = accepted.filter(Boolean).length / accepted.length;
    if (independent) this.walks = this.acceptance < LOW_ACCEPTANCE;
    else this.stride *= Math.exp(2 * (this.acceptance - LOW_ACCEPTANCE));
    this.correlation = correlation(this.resampled, this.points);
    this.sweeps++;
  }

  /**
   * One for each point, with the modes of the other half of the population. Resampling keeps a point's descendants next
   * to each other, so a clump of them is not taken for a mode about which they themselves may move.
   */
  private proposals(spread: Spread): Density[] {
    const { points, context } = this;
    const whole = proposalAbout(spread, context.prior);
    const half = points.length >> 1;
    const [first, second] = [points.slice(half), points.slice(0, half)].map((others) =>
      withModes(whole, others, context.prior),
    );
    this.hasSplit ||= first !== whole || second !== whole;
    return points.map((_, k) => (k < half ? first : second));
  }

  private logRatio({ point, logPrior, loglik }: TriedPoint): number {
    return loglik === -Infinity ? loglik : logPrior + loglik - this.start.logDensity(point);
  }
}
