// A proposal with a component for each mode of a sample. One that is fitted to the whole sample falls mostly between
// narrow modes, so that no point moves, and resampling then loses modes by chance.
import { groupBy } from "../../../model/group-by.ts";
import { type Coordinates, type Density, proposalAbout, Spread } from "./densities.ts";
import { logSumExp, sdOf, sum, systematic } from "./weights.ts";

/** A gap of this many sds parts two clusters. */
const LEAST_GAP = 0.5;
/** Clusters are modes if, in some coordinate, the largest is this much narrower than the sample. Otherwise they are its tails. */
const NARROWER = 0.5;
/** Fewer points than this beside the largest cluster are strays in a heavy tail. */
const LEAST_SECOND = 4;
/** The share of proposals that are fitted to the whole sample, and so may find a further mode. */
const WHOLE = 0.25;

type Cluster = readonly Coordinates[];

/** Fewer points than this give no usable covariance. */
const isSmall = (points: Cluster) => points.length < 2 * points[0].length + 4;

const sdAlong = (points: Cluster, j: number) => sdOf(points.map((point) => point[j]));

/** Parts distinct points at their widest gap in any coordinate, and then each side likewise. */
function clustersOf(points: Cluster): Cluster[] {
  // Among a few points, wide gaps come by chance.
  let widest = { gap: Math.max(LEAST_GAP, 15 / points.length), sides: [points] };
  for (const j of points[0].keys()) {
    const sorted = points.toSorted((a, b) => a[j] - b[j]);
    const sd = sdAlong(points, j);
    for (let at = 1; at < sorted.length; at++) {
      const gap = (sorted[at][j] - sorted[at - 1][j]) / sd;
      if (gap > widest.gap) widest = { gap, sides: [sorted.slice(0, at), sorted.slice(at)] };
    }
  }
  return widest.sides.length > 1 ? widest.sides.flatMap(clustersOf) : [points];
}

/** The shape of each mode, and how many distinct points it has. */
function modesOf(points: Cluster): { readonly spread: Spread; readonly size: number }[] {
  const distinct = [...groupBy(points, String).values()].map(([point]) => point);
  const clusters = clustersOf(distinct).sort((a, b) => b.length - a.length);
  const [largest, second = []] = clusters;
  const isNarrow = largest[0].some((_, j) => sdAlong(largest, j) < NARROWER * sdAlong(distinct, j));
  if (!isNarrow || isSmall(largest) || second.length < LEAST_SECOND)
    return [{ spread: new Spread(points), size: distinct.length }];
  // A mode that chance has thinned takes the shape of the largest.
  const { mean } = new Spread(largest);
  const movedTo = ([to]: Cluster) => largest.map((point) => point.map((x, j) => x - mean[j] + to[j]));
  return clusters.map((mode) => ({ spread: new Spread(isSmall(mode) ? movedTo(mode) : mode), size: mode.length }));
}

/** A mixture of `whole` and a proposal about each mode of the points, or `whole` alone if they have one mode. */
export function withModes(whole: Density, points: Cluster, prior: Density): Density {
  const modes = modesOf(points);
  if (modes.length === 1) return whole;
  // A small mode gets more than its share, so that it can grow back.
  const sizes = modes.map(({ size }) => Math.sqrt(size));
  const shares = [WHOLE, ...sizes.map((size) => ((1 - WHOLE) * size) / sum(sizes))];
  const parts = [whole, ...modes.map(({ spread }) => proposalAbout(spread, prior))];
  return {
    draw: (random) => parts[systematic(shares, 1, random)[0]].draw(random),
    logDensity: (point) => logSumExp(parts.map((part, k) => Math.log(shares[k]) + part.logDensity(point))),
  };
}

/** Whether most of `others` lie in modes of `points`: within about four sds of one. */
export function covers(points: Cluster, others: Cluster): boolean {
  const modes = modesOf(points);
  const reach = (Math.sqrt(points[0].length) + 3) ** 2;
  const near = others.filter((point) => modes.some(({ spread }) => spread.distance(point) < reach));
  return near.length > others.length / 2;
}
