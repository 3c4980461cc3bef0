// The whole table of an audit, for programs. A number that is not finite is left empty.
import { csvLine } from "../../formats/tables/csv.ts";
import type { Audit, AuditArm } from "./audit.ts";
import type { Comparison } from "./compare.ts";
import { LEVEL } from "./statistics.ts";

const finite = (value: number) => (Number.isFinite(value) ? value : null);

function rowOf(schedule: string, against: string, row: Comparison) {
  const { kind, name, measure, reference, varied, pairs, difference, margin } = row;
  return {
    schedule,
    reference: against,
    kind,
    name,
    measure,
    reference_runs: reference.count,
    reference_mean: finite(reference.mean),
    reference_low: finite(reference.low),
    reference_high: finite(reference.high),
    runs: varied.count,
    mean: finite(varied.mean),
    low: finite(varied.low),
    high: finite(varied.high),
    pairs,
    difference: finite(difference),
    difference_low: finite(difference - margin),
    difference_high: finite(difference + margin),
    effect: finite(row.effect),
    p: row.p,
    detectable: finite(row.detectable),
    verdict: row.verdict,
  };
}

export const rowsOf = ({ reference, variants }: Audit) =>
  variants.flatMap(({ label, comparisons }) => comparisons.map((row) => rowOf(label, reference.label, row)));

export function auditCsv(audit: Audit): string {
  const rows = rowsOf(audit);
  const lines = rows.map((row) => Object.values(row).map((value) => value ?? undefined));
  return [Object.keys(rows[0] ?? {}), ...lines].map(csvLine).join("");
}

const described = ({ label, setting, traces }: AuditArm) => ({
  label,
  setting,
  failed: traces.filter(({ failure }) => failure).length,
});

/** All but the rows. */
export const auditRecord = ({ verdict, seed, runs, times, notes, reference, variants }: Audit) => ({
  verdict,
  seed,
  runs,
  until: times.at(-1),
  level: LEVEL,
  notes,
  reference: described(reference),
  schedules: variants.map((variant) => ({ ...described(variant), verdict: variant.verdict })),
});

export const auditJson = (audit: Audit): string =>
  `${JSON.stringify({ ...auditRecord(audit), rows: rowsOf(audit) }, null, 2)}\n`;
