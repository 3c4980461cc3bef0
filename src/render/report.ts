// One page that holds a study's figures, its rules and what is needed to repeat it. It runs and fetches nothing.
import type { Model } from "../model/model.ts";
import { drawnRules, ruleSvg, schemaSvg } from "./diagrams/diagrams.ts";
import { FAINT, INK, MUTED, PALETTE } from "./palette.ts";
import { escaped, grouped, MONO } from "./text.ts";

export interface RuleActivity {
  readonly name: string;
  readonly fired: number;
  /** By reason. */
  readonly rejected: Readonly<Record<string, number>>;
}

export interface ReportContent {
  readonly title: string;
  readonly model: Model;
  /** Plain text that opens the page, with its columns kept. */
  readonly findings?: string;
  /** Each `svg` is put in the page as it is, so it must come from `toSvg` or `sceneSvg`. */
  readonly figures: readonly { readonly svg: string; readonly caption?: string }[];
  /** The model's files. */
  readonly sources: readonly { readonly name: string; readonly text: string }[];
  readonly activity?: readonly RuleActivity[];
  /** The command line that repeats the run. */
  readonly command: string;
  /** Shown as JSON. */
  readonly record: unknown;
}

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: ${INK}; background: white; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.7rem; overflow-wrap: anywhere }
h2 { font-size: 1.2rem; margin-top: 2.2rem; border-bottom: 1px solid ${FAINT} }
h3 { font-size: 1rem; margin-bottom: 0.3rem }
figure { margin: 1rem 0; max-width: 100%; break-inside: avoid }
figcaption, .note { color: ${MUTED} }
svg { max-width: 100%; height: auto }
pre { font: 13px/1.45 ${MONO}; background: #f7f7f7; padding: 0.8rem 1rem; border-radius: 6px; white-space: pre-wrap; overflow-wrap: anywhere }
.findings { font-size: 12px; white-space: pre; overflow-x: auto }
.diagrams { display: flex; flex-wrap: wrap; gap: 0 1rem }
.diagrams figure { margin: 0 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.25rem 0.8rem; text-align: right; border-bottom: 1px solid #ececec }
th:first-child { text-align: left; padding-left: 0 }
tbody th { font-weight: normal }
.bar { height: 0.7rem; background: ${PALETTE[0]} }
@page { margin: 14mm 12mm }
@media print {
  body { max-width: none; margin: 0; padding: 0; font-size: 11px; container-type: inline-size; print-color-adjust: exact }
  h2, h3 { break-after: avoid }
  pre { font-size: 9px }
  svg { max-height: 255mm }
  .diagrams figure { zoom: 0.75 }
  .scroll { overflow: visible }
  th, td { padding: 0.25rem 0.4rem }
  tbody th { min-width: 12em; overflow-wrap: anywhere }
  /* Paper cannot scroll, so the longest line sets the size of the type. A letter is 0.6 of that size wide. */
  .findings { padding: 0; background: none; overflow: visible; white-space: pre-wrap; font-size: clamp(7px, 164cqw / var(--columns), 11px) }
}`;

const tag = (name: string, words: string) => `<${name}>${escaped(words)}</${name}>`;

const figureOf = ({ svg, caption }: ReportContent["figures"][number]) =>
  `<figure>${svg}${caption ? tag("figcaption", caption) : ""}</figure>`;

function findingsBlock(findings: string): string {
  const columns = findings.split("\n").reduce((most, { length }) => Math.max(most, length), 1);
  return `<pre class="findings" style="--columns: ${columns}">${escaped(findings)}</pre>`;
}

function activityTable(activity: readonly RuleActivity[]): string {
  const reasons = [...new Set(activity.flatMap(({ rejected }) => Object.keys(rejected)))];
  const busiest = activity.reduce((most, { fired }) => Math.max(most, fired), 1);
  const rows = activity.map(({ name, fired, rejected }) => {
    const bar = `<td><div class="bar" style="width: ${((8 * fired) / busiest).toFixed(2)}rem"></div></td>`;
    const counts = reasons.map((reason) => tag("td", grouped(rejected[reason] ?? 0)));
    return `<tr>${tag("th", name)}${tag("td", grouped(fired))}${bar}${counts.join("")}</tr>`;
  });
  const headings = ["Rule", "Fired", "", ...reasons.map((reason) => `Rejected: ${reason.replaceAll("_", " ")}`)];
  const head = `<thead><tr>${headings.map((heading) => tag("th", heading)).join("")}</tr></thead>`;
  return `<div class="scroll"><table>${head}<tbody>\n${rows.join("\n")}\n</tbody></table></div>`;
}

export async function reportPage({
  title,
  model,
  findings,
  figures,
  sources,
  activity = [],
  command,
  record,
}: ReportContent): Promise<string> {
  const { drawn, note } = drawnRules(model);
  const diagrams = await Promise.all(drawn.map((rule) => ruleSvg(model, rule)));
  return [
    '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8"/>',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>`,
    '<meta name="viewport" content="width=device-width, initial-scale=1"/>',
    tag("title", title),
    `<style>${STYLE}\n</style>\n</head>\n<body>`,
    tag("h1", title),
    ...(findings ? [findingsBlock(findings)] : []),
    ...figures.map(figureOf),
    tag("h2", "Rules"),
    figureOf({ svg: await schemaSvg(model) }),
    `<div class="diagrams">${diagrams.map((svg) => figureOf({ svg })).join("")}</div>`,
    ...(note ? [`<p class="note">${note}</p>`] : []),
    ...sources.map(({ name, text }) => tag("h3", name) + tag("pre", text)),
    ...(activity.length ? [tag("h2", "Rule activity"), activityTable(activity)] : []),
    tag("h2", "To repeat this"),
    tag("pre", command),
    tag("pre", JSON.stringify(record ?? null, null, 2)),
    "</body>\n</html>\n",
  ].join("\n");
}
