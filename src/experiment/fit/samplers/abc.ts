// Approximate Bayesian computation by sequential Monte Carlo. Each generation is proposed about the simulations that
// have come nearest the data, and the tolerance is the distance of the last of those (Lenormand, Jabot and Deffuant,
// 2013). All generations count, each point weighted against the mixture of their proposals (Cornuet et al., 2012).
import { type Diagnostic, RunError } from "../../../model/errors.ts";
import type { DataCell, Observed } from "../problem.ts";
import { type Density, proposalAbout, Spread } from "./densities.ts";
import { type FitContext, NothingRuns, type SamplerAnswer, type TriedPoint } from "./trials.ts";
import { effectiveSize, greatest, logSumExp, normalised, sdOf, sum, systematic } from "./weights.ts";

/** It stops once fewer than this share of a generation come within the tolerance, or the tolerance is this small. */
const LEAST_ACCEPTANCE = 0.03;
const LEAST_TOLERANCE = 1e-3;
/** One cell alone may lie this many of its column's sds outside the range of the simulations. */
const LEAST_GAP = 0.1;
const MOST_GENERATIONS = 100;
/** Simulations that are asked for at once, so that the results of a large generation are never all held. */
const SIMULATIONS = 2000;

export interface AbcAnswer extends SamplerAnswer {
  /** The greatest distance of a draw from the data: the root mean square of its cells' errors, each in its column's sd. */
  readonly tolerance: number;
  readonly effectiveDraws: number;
}

interface ScaledCell extends DataCell {
  /** Its place among a simulation's `cells`. */
  readonly index: number;
  readonly seen: number;
  readonly scale: number;
}

function cellsOf({ columns }: Observed): ScaledCell[] {
  return columns.flatMap(({ values }, column) => {
    const given = values.filter((value) => !Number.isNaN(value));
    const scale = (given.some((value) => value !== given[0]) ? sdOf(given) : Math.abs(given[0])) || 1;
    return values.flatMap((seen, row) =>
      Number.isNaN(seen) ? [] : { row, column, index: row * columns.length + column, seen, scale },
    );
  });
}

function errorAt({ cells }: TriedPoint, { index, seen, scale }: ScaledCell): number {
  const error = ((cells?.[index] ?? Number.NaN) - seen) / scale;
  return Number.isNaN(error) ? Infinity : error;
}

/** How far a cell lies outside the range of the simulations, and how far chance might put it. Both are in its column's sd. */
function gapAt(cell: ScaledCell, kept: readonly TriedPoint[]) {
  const errors = kept.map((tried) => errorAt(tried, cell));
  const gap = Math.max(0, -greatest(errors), -greatest(errors.map((error) => -error)));
  // A count that is the same in all the simulations may still be one more or less in a rare run.
  const unit = kept.every(({ cells }) => Number.isInteger(cells?.[cell.index])) ? 1.5 / cell.scale : 0;
  return { cell, gap, allowed: Math.min(1, Math.max(LEAST_GAP, unit, sdOf(errors))) };
}

/**
 * The cell that the simulations miss by most, if the model cannot give the data: either one cell is far outside their
 * range, or the error that they all share makes up half of the tolerance. The draws then crowd about the least bad
 * params, and their spread says nothing of what is known.
 */
function unreached(cells: readonly ScaledCell[], kept: readonly TriedPoint[], tolerance: number) {
  const gaps = cells.map((cell) => gapAt(cell, kept)).sort((a, b) => b.gap - a.gap);
  const shared = Math.sqrt(sum(gaps.map(({ gap }) => gap ** 2)) / gaps.length);
  const isShared = shared > Math.max(tolerance / 2, LEAST_TOLERANCE);
  return gaps.find(({ gap, allowed }) => isShared || gap > allowed)?.cell;
}

export async function sampleByAbc(context: FitContext): Promise<AbcAnswer> {
  const { prior, random, trials } = context;
  const size = Math.max(context.size, 200, 40 * prior.dimension);
  const cells = cellsOf(context.observed);
  const generations: { readonly proposal: Density; readonly count: number }[] = [];
  let kept: (TriedPoint & { readonly distance: number })[] = [];
  let weights: number[] = [];
  let tolerance = Infinity;
  let acceptance = 1;
  let settled = false;
  while (!settled && generations.length < MOST_GENERATIONS) {
    const points = kept.map(({ point }) => point);
    const proposal = kept.length === 0 ? prior : proposalAbout(new Spread(points, weights), prior);
    const count = kept.length === 0 ? 2 * size : Math.ceil(size / Math.max(1 / 8, Math.min(1, 2 * acceptance)));
    generations.push({ proposal, count });
    let nearer = 0;
    for (let left = count; left > 0; left -= SIMULATIONS) {
      const batch = await trials.of(Array.from({ length: Math.min(left, SIMULATIONS) }, () => proposal.draw(random)));
      for (const tried of batch) {
        const distance = Math.sqrt(sum(cells.map((cell) => errorAt(tried, cell) ** 2)) / cells.length);
        if (distance < tolerance) nearer++;
        if (distance <= tolerance && distance < Infinity) kept.push({ ...tried, distance });
      }
      if (kept.length === 0 && left <= SIMULATIONS) return nothingNear(context, cells, batch);
    }
    kept.sort((a, b) => a.distance - b.distance);
    // Counts often tie. All at the tolerance stay, since a choice among them would favour the earlier generations.
    tolerance = kept[Math.min(size, kept.length) - 1].distance;
    kept = kept.filter(({ distance }) => distance <= tolerance);
    const logMixture = ({ point }: TriedPoint) =>
      logSumExp(generations.map(({ proposal, count }) => Math.log(count) + proposal.logDensity(point)));
    weights = normalised(kept.map((tried) => tried.logPrior - logMixture(tried)));
    acceptance = nearer / count;
    // While most simulations tie, as when most epidemics die out, the few that are nearer must be given time to mount up.
    const tied = kept.length > 1.5 * size && nearer > 0;
    settled = (acceptance < LEAST_ACCEPTANCE && !tied && generations.length > 2) || tolerance < LEAST_TOLERANCE;
    const nearness = `${(100 * acceptance).toFixed(1)}% of ${count} simulations came nearer`;
    context.say(`generation ${generations.length}: ${nearness}, tolerance ${Number(tolerance.toPrecision(3))}`);
  }

  const problems: Diagnostic[] = [];
  const effectiveDraws = effectiveSize(weights);
  const unconverged = (why: string) =>
    problems.push({ message: `the fit has not converged: ${why}`, mend: "give more --draws, or narrow the priors" });
  const far = unreached(cells, kept, tolerance);
  if (far) problems.push(unexplained(context, far));
  if (!settled) unconverged(`the tolerance was still falling after ${MOST_GENERATIONS} generations`);
  else if (effectiveDraws < size / 10)
    unconverged(`its draws are worth only ${Math.round(effectiveDraws)} independent ones`);
  const draws = Array.from(systematic(weights, size, random), (k) => kept[k]);
  return { draws, problems, tolerance, effectiveDraws };
}

const unexplained = (context: FitContext, cell: DataCell): Diagnostic => ({
  message: `the model does not fit: no simulation comes near ${context.cellText(cell)}`,
  mend: "check that value, widen the priors, or give the observable noise with ~",
});

/** Each simulation has failed, or has a missing value where the data has one. */
function nothingNear(context: FitContext, cells: readonly ScaledCell[], batch: readonly TriedPoint[]): never {
  const ran = batch.filter((tried) => tried.cells);
  if (ran.length === 0) throw new NothingRuns();
  const misses = cells.map((cell) => ran.filter((tried) => !Number.isFinite(errorAt(tried, cell))).length);
  throw new RunError(unexplained(context, cells[misses.indexOf(greatest(misses))]));
}
