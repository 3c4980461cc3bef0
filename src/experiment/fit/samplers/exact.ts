// The posterior under a particle filter's likelihood, with nothing to tune. Small pilot populations find where it lies
// and how many particles a filter needs there. The full one is then tempered from a proposal fitted to the last pilot.
import { type Diagnostic, RunError } from "../../../model/errors.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { DataCell, FitTaskResult } from "../problem.ts";
import { type Coordinates, type Density, proposalAbout, Spread } from "./densities.ts";
import { covers, withModes } from "./modes.ts";
import { LOW_ACCEPTANCE, TemperedPopulation } from "./tempering.ts";
import { type FitContext, NothingRuns, type SamplerAnswer } from "./trials.ts";
import { greatest, sum } from "./weights.ts";

export const PARTICLES = { least: 16, first: 64, most: 32_768 };
/** The sd of a filter's log-likelihood: about 1 is the most efficient (Doucet et al., 2015). */
const NOISE = { aim: 1, tolerable: 2, collapsed: 3 };
/** Points at which the noise is measured, each by two filters. */
const PAIRS = 32;
/** Moves go on until the points' correlation with their last places is this low, or for so many sweeps. */
const MIXING = {
  pilot: { correlation: 0.6, sweeps: 8 },
  stage: { correlation: 0.5, sweeps: 12 },
  last: { correlation: 0.2, sweeps: 40 },
};
const MOST_STAGES = 200;
/** A `surprise` beyond this, which is that of 7 sds, is not explained. */
const UNEXPLAINED = 25;

export interface ExactAnswer extends SamplerAnswer {
  readonly particles: number;
  /** The sd of one filter's log-likelihood, over the posterior. */
  readonly noise: number;
  readonly logEvidence: number;
  readonly evidenceError: number;
}

export interface ExactOptions {
  /** Default: chosen by the pilots. */
  readonly particles?: number;
  /** Throws if filters of this size would not fit in memory. */
  readonly requireRoom: (particles: number) => void;
}

const median = (values: readonly number[]) => Float64Array.from(values).sort()[values.length >> 1];

/** The cell at which filters most often do worst, and the surprise at their worst that nine in ten of them reach. */
export function hardestCell(results: readonly FitTaskResult[]): (DataCell & { surprise: number }) | undefined {
  const worst = results.flatMap((result) => result.worst ?? []);
  const [commonest] = [...groupBy(worst, ({ row, column }) => `${row} ${column}`).values()].sort(
    (a, b) => b.length - a.length,
  );
  const surprises = Float64Array.from(worst, ({ surprise }) => surprise).sort();
  return commonest && { ...commonest[0], surprise: surprises[Math.floor(surprises.length / 10)] };
}

export const isUnexplained = (cell: { surprise: number } | undefined): boolean => (cell?.surprise ?? 0) > UNEXPLAINED;

const WIDEN = "check that value, widen the priors, or use a wider noise, such as NegativeBinomial for Poisson";

const unexplained = (context: FitContext, cell: DataCell, lead: string): Diagnostic => ({
  message: `${lead}: no particle can explain ${context.cellText(cell)}`,
  mend: `${WIDEN}; if it takes a rare event, give more --particles`,
});

/** By medians over pairs of new filters, which a few that collapse do not upset. */
async function measureNoise({ trials }: FitContext, { members, particles }: TemperedPopulation) {
  const spaced = Array.from({ length: PAIRS }, (_, k) => members[Math.floor((k * members.length) / PAIRS)]);
  const points = spaced.map(({ point }) => point);
  const tried = await trials.of([...points, ...points], particles);
  const gaps = spaced.map((_, k) => Math.abs(tried[k].loglik - tried[k + PAIRS].loglik));
  // Two normal draws differ by 0.954 sds in the median.
  const usual = median(gaps.map((gap) => (Number.isNaN(gap) ? Infinity : gap))) / 0.954;
  // An estimate that was accepted exceeds a new one by about the variance. This shows rare large ones, which pairs miss.
  const excess = median(tried.map(({ loglik }, k) => spaced[k % PAIRS].loglik - loglik));
  return { sd: Math.max(usual, Math.sqrt(Math.max(0, excess)) / 1.25), hardest: hardestCell(tried) };
}

/** One particle is enough for a model that draws nothing. Should that be misjudged, the pilots find noise and add more. */
async function firstParticles({ prior, random, trials }: FitContext): Promise<number> {
  const points = Array.from({ length: PAIRS }, () => prior.draw(random));
  const logs = (await trials.of([...points, ...points], 1)).map(({ loglik }) => loglik);
  const repeats = points.every((_, k) => logs[k] === logs[k + PAIRS]);
  return repeats && logs.filter(Number.isFinite).length >= PAIRS / 4 ? 1 : PARTICLES.first;
}

/** If no draw from `start` can give the data, the result is the cell at which those that got furthest ended. */
async function populate(context: FitContext, start: Density, particles: number, size: number) {
  const points = Array.from({ length: size }, () => start.draw(context.random));
  const members = await context.trials.of(points, particles);
  if (members.some(({ loglik }) => loglik > -Infinity))
    return new TemperedPopulation(context, start, particles, members);
  const furthest = greatest(members.map(({ worst }) => worst?.row ?? -1));
  const cell = hardestCell(members.filter(({ worst }) => worst?.row === furthest));
  if (!cell) throw new NothingRuns();
  return cell;
}

/** Up to temperature 1, unless `isStuck` says that a sweep which accepted little is reason to stop. */
async function temper(
  context: FitContext,
  population: TemperedPopulation,
  name: string,
  isStuck?: () => Promise<boolean>,
): Promise<void> {
  for (let stage = 1; population.temperature < 1 && stage <= MOST_STAGES; stage++) {
    population.heat();
    const { temperature, particles } = population;
    const { correlation, sweeps } = MIXING[isStuck ? "pilot" : temperature < 1 ? "stage" : "last"];
    for (let sweep = 1; sweep <= sweeps && population.correlation > correlation; sweep++) {
      await population.sweep();
      const accepted = `${Math.round(100 * population.acceptance)}% of moves accepted`;
      context.say(`${name}, filters of ${particles}: temperature ${Number(temperature.toPrecision(2))}, ${accepted}`);
      if (sweep === 1 && population.acceptance < LOW_ACCEPTANCE && (await isStuck?.())) return;
    }
  }
}

const scaled = (particles: number, factor: number) =>
  Math.min(PARTICLES.most, PARTICLES.least * Math.max(1, Math.ceil((particles * factor) / PARTICLES.least)));

/** Gives a population that is near the posterior, and the size of filter that suits it. */
async function pilots(context: FitContext, { particles: fixed, requireRoom }: ExactOptions) {
  const { prior } = context;
  const size = Math.max(200, 40 * prior.dimension);
  let particles = fixed ?? (await firstParticles(context));
  let start: Density = prior;
  let lastSurprise = Number.NaN;
  for (let round = 1; ; round++) {
    requireRoom(particles);
    const population = await populate(context, start, particles, size);
    if (!(population instanceof TemperedPopulation)) {
      const lead = `the data is impossible under all of ${size} draws from the prior, with ${particles} particles each`;
      if (fixed || particles >= 8 * PARTICLES.first) throw new RunError(unexplained(context, population, lead));
      particles = Math.max(PARTICLES.first, 8 * particles);
      continue;
    }
    const noise = () => measureNoise(context, population);
    const isStuck = async () => population.temperature * (await noise()).sd > NOISE.tolerable;
    await temper(context, population, `pilot ${round}`, isStuck);
    const { sd, hardest } = await noise();
    if (sd <= NOISE.tolerable)
      return {
        population,
        particles: fixed ?? (sd === 0 && particles === 1 ? 1 : scaled(particles, (sd / NOISE.aim) ** 2)),
      };
    // More particles and better params have brought the data no nearer.
    const stalled = hardest && isUnexplained(hardest) && hardest.surprise >= 0.7 * lastSurprise;
    // Data that is impossible for most particles, and not just unlikely, may only need many more of them.
    const hopeless =
      stalled && particles >= (hardest.surprise < Infinity ? (fixed ?? 4 * PARTICLES.first) : PARTICLES.most / 8);
    if (hopeless) throw new RunError(unexplained(context, hardest, "the particles have collapsed"));
    if (fixed ? round >= 3 : particles === PARTICLES.most)
      throw new RunError(collapse(context, particles, sd, hardest));
    lastSurprise = hardest?.surprise ?? Number.NaN;
    // A population that is stuck on a few points is narrower than its target.
    start = proposalAbout(new Spread(population.points), prior, 1.5);
    particles = fixed ?? Math.max(PARTICLES.first, scaled(particles, 4));
  }
}

function collapse(context: FitContext, particles: number, sd: number, hardest: DataCell | undefined): Diagnostic {
  const noise = sd === Infinity ? "is often 0" : `has an sd of ${sd.toFixed(1)} in its log, where 1 is good`;
  const where = hardest ? `; they are furthest from ${context.cellText(hardest)}` : "";
  return {
    message: `the particles have collapsed: with ${particles} of them, the estimate of the likelihood ${noise}${where}`,
    mend: `give more --particles; or ${WIDEN}`,
  };
}

/** The greatest distance between two samples' means in any coordinate, in sds of the second. */
function disagreement(first: readonly Coordinates[], second: readonly Coordinates[]): number {
  const meanOf = (points: readonly Coordinates[], of: (point: Coordinates) => number) =>
    sum(points.map(of)) / points.length;
  const gaps = second[0].map((_, j) => {
    const [one, other] = [first, second].map((points) => meanOf(points, (point) => point[j]));
    return Math.abs(one - other) / Math.sqrt(meanOf(second, (point) => (point[j] - other) ** 2));
  });
  return greatest(gaps);
}

/**
 * The points of a pilot, and of an independent one if it has split into clusters. Those may be all the modes, or a few
 * of very many, or clumps along a thin ridge: only in the first case does another search find the same ones.
 */
async function confirmed(context: FitContext, { points, hasSplit }: TemperedPopulation, particles: number) {
  if (!hasSplit) return { points, repeats: true };
  const other = await populate(context, context.prior, particles, points.length);
  if (!(other instanceof TemperedPopulation)) return { points, repeats: false };
  await temper(context, other, "search for modes", async () => false);
  const repeats = covers(points, other.points) && covers(other.points, points);
  return { points: [...points, ...other.points], repeats };
}

export async function sampleExactly(context: FitContext, options: ExactOptions): Promise<ExactAnswer> {
  const { population: pilot, particles } = await pilots(context, options);
  options.requireRoom(particles);
  const size = Math.max(context.size, pilot.members.length);
  const after = async ({ points }: Pick<TemperedPopulation, "points">) => {
    const start = withModes(proposalAbout(new Spread(points), context.prior), points, context.prior);
    const population = await populate(context, start, particles, size);
    if (!(population instanceof TemperedPopulation))
      throw new RunError(unexplained(context, population, "the particles have collapsed"));
    await temper(context, population, "fit");
    return { population, agrees: disagreement(points, population.points) < 0.75 };
  };
  const found = await confirmed(context, pilot, particles);
  const first = await after(found);
  const { population, agrees } = first.agrees ? first : await after(first.population);
  const { sd } = await measureNoise(context, population);
  const hardest = hardestCell(population.members);

  const problems: Diagnostic[] = [];
  const unconverged = (why: string) =>
    problems.push({
      message: `the fit has not converged: ${why}`,
      mend: "give more --draws or --particles, or narrow the priors; the posterior may have several modes, or a thin ridge",
    });
  if (hardest && isUnexplained(hardest)) problems.push(unexplained(context, hardest, "the model does not fit"));
  else if (sd > NOISE.collapsed) problems.push(collapse(context, particles, sd, hardest));
  if (population.temperature < 1) unconverged(`it had not reached the posterior after ${MOST_STAGES} stages`);
  else if (!found.repeats) unconverged("two searches found different parts of the posterior");
  else if (!agrees) unconverged("successive samples of the posterior have different means");
  else if (population.correlation > 0.5) unconverged("the draws hardly move from where they were");
  const { members: draws, logEvidence, variance } = population;
  return { draws, problems, particles, noise: sd, logEvidence, evidenceError: Math.sqrt(variance) };
}
