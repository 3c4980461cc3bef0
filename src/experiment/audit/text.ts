// An audit for people: the verdict, then the rows that bear it out.

import type { Audit, AuditArm, Variant } from "./audit.ts";
import { byGravity, type Comparison, isFinding, VERDICTS, type Verdict } from "./compare.ts";
import { type Estimate, LEVEL } from "./statistics.ts";
import { isExact } from "./variations.ts";

const WIDTH = 100;
/** A table with more rows than this is abridged to about so many. */
const ROWS = 36;
/** Schedules named in one line of the verdict. */
const NAMED = 12;

function headline({ verdict, reference, variants }: Audit): string {
  // A param need have nothing to do with timing.
  const cause = [reference, ...variants].some(({ setting }) => setting.set?.length) ? "what was varied" : "timing";
  const headlines: Record<Verdict, string> = {
    qualitative: `The result depends on ${cause}, qualitatively.`,
    quantitative: `The result depends on ${cause}, in degree: no qualitative difference was seen.`,
    "no difference seen": `No dependence on ${cause} was seen.`,
    "too few values": `There are too few values to tell whether the result depends on ${cause}.`,
  };
  return headlines[verdict];
}

function figure(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return "-";
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(digits - 1);
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

const signed = (value: number, digits: number) => (value > 0 && value < Infinity ? "+" : "") + figure(value, digits);

/** To the second figure of the interval's width. */
function interval({ mean, low, high }: Estimate): string {
  if (!(high - low > 1e-6 * Math.abs(mean))) return figure(mean);
  const digits = (value: number) => Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(high - low)) + 2;
  const [centre, from, to] = [mean, low, high].map((value) => figure(value, Math.min(8, Math.max(1, digits(value)))));
  return `${centre} [${from}, ${to}]`;
}

const subjectOf = ({ kind, name }: Comparison) => ({ observable: name, rule: `rule ${name}`, run: "the run" })[kind];

/** Later lines are indented further. */
function paragraph(text: string, indent = ""): string {
  const lines = text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 3}}(?= |$)|\\S+`, "gu")) ?? [];
  return indent + lines.join(`\n${indent}  `);
}

function aligned(rows: readonly (string | readonly string[])[]): string[] {
  const cells = rows.filter((row) => typeof row !== "string");
  const widths = cells[0].map((_, k) => cells.reduce((most, row) => Math.max(most, row[k].length), 0));
  const line = (row: readonly string[]) => `  ${row.map((cell, k) => cell.padEnd(widths[k])).join("  ")}`.trimEnd();
  return rows.map((row) => (typeof row === "string" ? row : line(row)));
}

/** The gravest finding of all, or of those that `wanted` picks. A rule's speaks less than an observable's. */
function leading({ variants }: Audit, wanted = (_: Comparison) => true) {
  const all = variants.flatMap((variant) => variant.comparisons.map((row) => ({ variant, row })));
  const findings = all.filter(({ row }) => isFinding(row) && wanted(row)).sort((a, b) => byGravity(a.row, b.row));
  const gravest = findings.filter(({ row }) => row.verdict === findings[0].row.verdict);
  return gravest.find(({ row }) => row.kind === "observable") ?? gravest.at(0);
}

function example(audit: Audit): string[] {
  const found = leading(audit);
  if (!found) return [];
  const { row, variant } = found;
  const told = ({ mean, count }: Estimate, { label }: AuditArm) =>
    `${row.fate ? `in ${Math.round(mean * count)} of ${count} runs` : figure(mean)} under ${label}`;
  const what = row.fate ?? `(${row.measure}) is`;
  return [`${subjectOf(row)} ${what} ${told(row.varied, variant)}, and ${told(row.reference, audit.reference)}.`];
}

function verdictLines(audit: Audit): string[] {
  const { reference, variants, runs } = audit;
  const groups = VERDICTS.flatMap((verdict) => {
    const labels = variants.filter((variant) => variant.verdict === verdict).map(({ label }) => label);
    const more = labels.length > NAMED ? ` and ${labels.length - NAMED} more` : "";
    return labels.length > 0 ? `${verdict}: ${labels.slice(0, NAMED).join(", ")}${more}` : [];
  });
  const failures = [reference, ...variants].flatMap(({ label, traces }) => {
    const failed = traces.flatMap(({ failure }) => failure ?? []);
    return failed.length > 0 ? `${failed.length} of ${runs} runs failed under ${label}: ${failed[0].message}` : [];
  });
  const lines = [...example(audit), ...groups, ...failures.slice(0, NAMED)];
  return [headline(audit), ...lines.map((line) => paragraph(line, "  "))];
}

function cellsOf(row: Comparison): string[] {
  const bound = row.identical ? "same in all runs" : `${figure(row.detectable, 2)} would show`;
  return [
    `${subjectOf(row)}: ${row.measure}`,
    interval(row.reference),
    interval(row.varied),
    signed(row.difference, 3),
    signed(row.effect, 2),
    row.verdict === "no difference seen" ? `none seen (${bound})` : row.verdict,
  ];
}

/** Findings before the rest, and one row of each observable and rule before a second of any. */
function abridged({ comparisons }: Variant, room: number): Comparison[] {
  const seen = new Map<string, number>();
  const ranked = comparisons.toSorted(byGravity).map((row) => {
    const rank = seen.get(subjectOf(row)) ?? 0;
    seen.set(subjectOf(row), rank + 1);
    return { row, rank: isFinding(row) ? rank : rank + comparisons.length };
  });
  ranked.sort((a, b) => a.rank - b.rank);
  const kept = new Set(ranked.slice(0, room).map(({ row }) => row));
  return comparisons.filter((row) => kept.has(row));
}

/** One outcome as the step shrinks, beside the run in continuous time. */
function ladder(audit: Audit): string[] {
  const { reference, variants } = audit;
  const regime = isExact(reference.model) ? "uniform" : reference.model.schedule.update;
  const isPlain = ({ setting: { update, integrator, step, set, ...rest } }: AuditArm) =>
    !set?.length && Object.keys(rest).length === 0;
  const plain = [reference, ...variants.filter(isPlain)];
  const { integrator } = reference.model.schedule;
  const rungs = plain.filter(
    ({ model }) => !isExact(model) && model.schedule.update === regime && model.schedule.integrator === integrator,
  );
  if (new Set(rungs.map(({ model }) => model.schedule.step)).size < 2) return [];
  const trials = [...rungs, ...plain.filter(({ model }) => isExact(model)).slice(0, 1)];
  const shown = variants.filter((variant) => trials.includes(variant));
  const row = leading({ ...audit, variants: shown }, ({ fate }) => !fate)?.row ?? shown[0].comparisons[0];
  const same = (other: Comparison) => subjectOf(other) === subjectOf(row) && other.measure === row.measure;
  const [stepped, exact] =
    regime === "events" ? [`integrator=${integrator}`, "no step"] : [`update=${regime}`, "update=events"];
  const lines = trials.map((trial) => {
    const found = shown.find((variant) => variant === trial)?.comparisons.find(same);
    const estimate = trial === reference ? row.reference : found?.varied;
    return [
      isExact(trial.model) ? exact : `step ${figure(trial.model.schedule.step)}`,
      estimate ? interval(estimate) : "-",
    ];
  });
  return ["", `${subjectOf(row)}: ${row.measure}, as the step of ${stepped} shrinks`, ...aligned(lines)];
}

/** With `whole`, no row is left out. */
export function auditText(audit: Audit, whole = false): string {
  const { reference, variants, runs, seed, times, notes } = audit;
  const count = variants.reduce((sum, { comparisons }) => sum + comparisons.length, 0);
  const room = whole || count <= ROWS ? count : Math.max(2, Math.floor(ROWS / variants.length));
  const sections = variants.map((variant) => ({ variant, rows: abridged(variant, room) }));
  const shown = sections.reduce((sum, { rows }) => sum + rows.length, 0);
  const table = aligned([
    ["", "reference [95%]", "varied [95%]", "change", "effect", "verdict"],
    ...sections.flatMap(({ variant, rows }) => {
      const found = variant.comparisons.filter(isFinding).length;
      return [`${variant.label}: ${found} of ${variant.comparisons.length} measures differ`, ...rows.map(cellsOf)];
    }),
  ]);
  const method = `The reference is ${reference.label}. Each schedule had ${runs} runs to time ${times.at(-1)}, from the same initial worlds (seed ${seed}). The chance of any false alarm in all ${count} comparisons is about ${100 * LEVEL}% at most. An effect is the change in standard deviations of single runs.`;
  const rest = shown < count ? ` ${shown} rows are shown; --all or --format csv gives every one.` : "";
  const remarks = notes.flatMap((note) => ["", paragraph(`Note: ${note}`)]);
  return [...verdictLines(audit), ...remarks, "", ...table, ...ladder(audit), "", paragraph(method + rest), ""].join(
    "\n",
  );
}
