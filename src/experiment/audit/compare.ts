// The table of an audit: each measure under each schedule, against the reference.
import { Random } from "../../random/random.ts";
import { type AuditMeasure, type Ensemble, measuresOf } from "./measures.ts";
import {
  type Estimate,
  estimateMean,
  estimateShare,
  LEVEL,
  type PairedTest,
  present,
  testTogether,
} from "./statistics.ts";

/** Gravest first. */
export const VERDICTS = ["qualitative", "quantitative", "no difference seen", "too few values"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Comparison extends Omit<AuditMeasure, "values" | "tolerance">, Omit<PairedTest, "fewest"> {
  readonly reference: Estimate;
  readonly varied: Estimate;
  /** The difference in pooled standard deviations of single runs. Not finite if neither side varies. */
  readonly effect: number;
  /** Whether the two runs of every pair gave the same value. */
  readonly identical: boolean;
  readonly verdict: Verdict;
}

/** A fate is all but certain, or all but impossible, within this share of the runs. */
const RARE = 0.1;

export const isFinding = ({ verdict }: { readonly verdict: Verdict }): boolean =>
  verdict === "qualitative" || verdict === "quantitative";

/** Sorts the gravest first, and among findings of one kind the surest. */
export const byGravity = (a: Comparison, b: Comparison): number =>
  VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
  (isFinding(a) ? Math.round(1e6 * (b.score - a.score)) : 0);

function differencesOf({ values: [reference, varied], tolerance }: AuditMeasure): number[] {
  return varied.map((value, run) => (Math.abs(value - reference[run]) <= tolerance ? 0 : value - reference[run]));
}

function comparison(of: AuditMeasure, differences: readonly number[], { fewest, ...test }: PairedTest): Comparison {
  const { values, tolerance, ...measure } = of;
  const [reference, varied] = values.map(measure.fate ? estimateShare : estimateMean);
  // Whole numbers differ by 1 or not at all, so a small spread does not mean that a small difference would show.
  const grain = present(values.flat()).every(Number.isInteger) ? fewest / test.pairs : 0;
  const detectable = Math.max(test.detectable, grain, tolerance);
  const sharp = [reference, varied].some(({ mean }) => Math.min(mean, 1 - mean) <= RARE + 1e-9);
  const found = measure.fate && sharp ? "qualitative" : "quantitative";
  const unfound = Number.isFinite(detectable) ? "no difference seen" : "too few values";
  return {
    ...measure,
    ...test,
    reference,
    varied,
    detectable,
    effect: test.difference === 0 ? 0 : test.difference / (Math.hypot(reference.sd, varied.sd) / Math.SQRT2),
    identical: test.pairs > 0 && present(differences).every((difference) => difference === 0),
    verdict: test.p <= LEVEL ? found : unfound,
  };
}

/** For each of the `others`, its comparisons with the reference. Run k of each is paired with run k of that. */
export function compare(reference: Ensemble, others: readonly Ensemble[], seed: number): Comparison[][] {
  const measures = others.map((other) => measuresOf([reference, other]));
  const differences = measures.flat().map(differencesOf);
  // Runs count from 1, so the streams of run 0 are free.
  const tests = testTogether(differences, new Random(seed, 0));
  const all = measures.flat().map((measure, k) => comparison(measure, differences[k], tests[k]));
  return measures.map(({ length }) => all.splice(0, length));
}
