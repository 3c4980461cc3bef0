// A posterior in numbers, and in words.
import type { Diagnostic } from "../../model/errors.ts";
import { quantile } from "../sweep/summary.ts";
import type { Posterior } from "./fit.ts";
import { bytesText } from "./memory.ts";
import { sum } from "./samplers/weights.ts";

export interface ParamSummary {
  readonly mean: number;
  readonly sd: number;
  /** The ends of the central 95% interval. */
  readonly low: number;
  readonly high: number;
}

export function summaryOf(values: readonly number[]): ParamSummary {
  const mean = sum(values) / values.length;
  const sd = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / Math.max(1, values.length - 1));
  const sorted = Float64Array.from(values).sort();
  return { mean, sd, low: quantile(sorted, 0.025), high: quantile(sorted, 0.975) };
}

function table({ params, draws }: Posterior): string[] {
  const rows = params.map(({ name }, k) => {
    const { mean, sd, low, high } = summaryOf(draws.map((draw) => draw[k]));
    // Down to the sd's second figure.
    const places = sd > 0 ? Math.min(100, Math.max(0, 1 - Math.floor(Math.log10(sd)))) : 3;
    const text = (value: number) => value.toFixed(places);
    return [name, text(mean), text(sd), `${text(low)} to ${text(high)}`];
  });
  const all = [["param", "mean", "sd", "95% interval"], ...rows];
  const widths = all[0].map((_, k) => Math.max(...all.map((row) => row[k].length)));
  return all.map((row) =>
    row.map((cell, k) => (k === 0 ? cell.padEnd(widths[k]) : cell.padStart(widths[k]))).join("  "),
  );
}

function diagnostics({ method, draws, evaluations }: Posterior): string[] {
  const distinct = `${new Set(draws.map(String)).size} of the ${draws.length} draws are distinct`;
  if (method.kind === "abc") {
    const tolerance = Number(method.tolerance.toPrecision(2));
    return [
      "The result is approximate, and gives no evidence: it comes from ABC, and is as a rule wider than the posterior.",
      `Each draw gave a run whose root mean square error is at most ${tolerance} of the data's own sd.`,
      `${distinct}, from ${evaluations} simulations.`,
    ];
  }
  const { logEvidence, evidenceError, particles, bytesPerParticle, noise } = method;
  const each = `${particles} ${particles === 1 ? "particle" : "particles"} of ${bytesText(bytesPerParticle)}`;
  return [
    `The log of the evidence is ${logEvidence.toFixed(2)}, with a standard error of about ${evidenceError.toFixed(2)}.`,
    `A filter has ${each}, and the sd of its log-likelihood is ${noise.toFixed(1)} (up to 2 is good).`,
    `${distinct}, from ${evaluations} filters.`,
  ];
}

const verdict = (problems: readonly Diagnostic[]) =>
  problems.length === 0 ? "The fit has converged." : "These draws are not to be trusted.";

/** Without the problems themselves, which have places and mends. */
export const posteriorText = (posterior: Posterior): string =>
  [
    ...table(posterior),
    "",
    `The data is ${posterior.dataText}.`,
    ...diagnostics(posterior),
    verdict(posterior.problems),
  ].join("\n");
