// The prior, and proposals fitted to a sample. Both are over unconstrained coordinates: the logit of a param whose
// prior has two bounds, the log of its distance from a single bound, and otherwise the param itself.
import type { Param } from "../../../model/model.ts";
import { FORMS, type Form } from "../../../random/distributions.ts";
import type { Random } from "../../../random/random.ts";
import { logSumExp, sum } from "./weights.ts";

export type Coordinates = readonly number[];

export interface Density {
  draw(random: Random): Coordinates;
  logDensity(point: Coordinates): number;
}

/** A whole number k stands for the reals within a half of it, so that one sampler serves all priors. */
class PriorAxis {
  private readonly form: Form;
  private readonly low: number;
  private readonly high: number;
  private readonly args: readonly [number, number];

  constructor({ form, args: [a, b = 0] }: NonNullable<Param["prior"]>) {
    this.form = FORMS[form];
    this.args = [a, b];
    const [low, high] = this.form.support(a, b);
    const margin = this.form.discrete ? 0.5 : 0;
    [this.low, this.high] = [low - margin, high + margin];
  }

  draw(random: Random): number {
    const { form, low, high } = this;
    const x = form.draw(random, ...this.args) + (form.discrete ? random.uniform() - 0.5 : 0);
    // A draw may be rounded onto a bound.
    const log = (distance: number) => Math.log(Math.max(distance, 1e-300));
    return low === -Infinity ? x : log(x - low) - (high === Infinity ? 0 : log(high - x));
  }

  value(z: number): number {
    const { low, high } = this;
    const x = low === -Infinity ? z : low + (high === Infinity ? Math.exp(z) : (high - low) / (1 + Math.exp(-z)));
    return this.form.discrete ? Math.round(x) + 0 : x;
  }

  logDensity(z: number): number {
    const { low, high } = this;
    const logit = () => Math.log(high - low) - Math.abs(z) - 2 * Math.log1p(Math.exp(-Math.abs(z)));
    const jacobian = low === -Infinity ? 0 : high === Infinity ? z : logit();
    const density = this.form.logDensity(this.value(z), ...this.args) + jacobian;
    return Number.isFinite(density) ? density : -Infinity;
  }
}

export class JointPrior implements Density {
  private readonly axes: readonly PriorAxis[];

  constructor(priors: readonly NonNullable<Param["prior"]>[]) {
    this.axes = priors.map((prior) => new PriorAxis(prior));
  }

  get dimension(): number {
    return this.axes.length;
  }

  draw(random: Random): Coordinates {
    return this.axes.map((axis) => axis.draw(random));
  }

  logDensity(point: Coordinates): number {
    return sum(this.axes.map((axis, k) => axis.logDensity(point[k])));
  }

  values(point: Coordinates): number[] {
    return this.axes.map((axis, k) => axis.value(point[k]));
  }
}

/** A sample's mean, and the Cholesky factor of its covariance. */
export class Spread {
  readonly mean: Coordinates;
  private readonly factor: number[][] = [];

  /** The weights sum to 1. */
  constructor(points: readonly Coordinates[], weights: readonly number[] = points.map(() => 1 / points.length)) {
    const expected = (of: (point: Coordinates) => number) => sum(points.map((point, i) => weights[i] * of(point)));
    const mean = points[0].map((_, j) => expected((point) => point[j]));
    this.mean = mean;
    for (const j of mean.keys()) {
      const row: number[] = [];
      this.factor.push(row);
      for (let k = 0; k <= j; k++) {
        const covariance = expected((point) => (point[j] - mean[j]) * (point[k] - mean[k]));
        const rest = covariance - sum(row.map((entry, i) => entry * this.factor[k][i]));
        // A sample of a few distinct points has no spread in some direction.
        const least = 1e-8 * covariance + 1e-24 * (1 + mean[j] ** 2);
        row.push(k < j ? rest / this.factor[k][k] : Math.sqrt(Math.max(rest, least)));
      }
    }
  }

  get logVolume(): number {
    return sum(this.factor.map((row, j) => Math.log(row[j])));
  }

  /** A normal step of this covariance times `scale` squared. */
  step(from: Coordinates, scale: number, random: Random): Coordinates {
    const normals = from.map(() => random.normal());
    return this.factor.map((row, j) => from[j] + scale * sum(row.map((entry, k) => entry * normals[k])));
  }

  /** The square of the Mahalanobis distance from the mean. */
  distance(point: Coordinates): number {
    const solved: number[] = [];
    for (const [j, row] of this.factor.entries())
      solved.push((point[j] - this.mean[j] - sum(solved.map((x, k) => x * row[k]))) / row[j]);
    return sum(solved.map((x) => x * x));
  }
}

/** Of Student's t. It is even, so a chi-square is a sum of exponentials. */
const DEGREES = 6;
/** The share of proposals that come from the prior, which bounds the weights (Hesterberg's defensive mixture). */
const DEFENSIVE = 0.05;

/** log Γ(n / 2) */
const logGammaOfHalf = (n: number): number =>
  n === 1 ? Math.log(Math.PI) / 2 : n === 2 ? 0 : Math.log(n / 2 - 1) + logGammaOfHalf(n - 2);

/** A multivariate t about a sample, `scale` times as wide, mixed with a little of the prior. */
export function proposalAbout(spread: Spread, prior: Density, scale = 1): Density {
  const { length } = spread.mean;
  const constant =
    logGammaOfHalf(DEGREES + length) -
    logGammaOfHalf(DEGREES) -
    (length / 2) * Math.log(DEGREES * Math.PI * scale ** 2) -
    spread.logVolume;
  return {
    draw(random) {
      if (random.uniform() < DEFENSIVE) return prior.draw(random);
      const chiSquare = 2 * sum(Array.from({ length: DEGREES / 2 }, () => random.exponential()));
      return spread.step(spread.mean, scale * Math.sqrt(DEGREES / chiSquare), random);
    },
    logDensity(point) {
      const t = constant - ((DEGREES + length) / 2) * Math.log1p(spread.distance(point) / scale ** 2 / DEGREES);
      return logSumExp([Math.log1p(-DEFENSIVE) + t, Math.log(DEFENSIVE) + prior.logDensity(point)]);
    },
  };
}
