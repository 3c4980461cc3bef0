// What all plots share: their look, their legends, and the way panels are put together.
import type { TopLevelSpec } from "vega-lite";
import { colours, INK, MUTED } from "../palette.ts";
import { grouped, printable, SANS, wrapped } from "../text.ts";

export type PlotSpec = TopLevelSpec;
type Piece = Extract<PlotSpec, { concat: unknown }>["concat"][number];
export type Panel = Extract<Piece, { layer: unknown }>;
export type PanelLayer = Panel["layer"][number];

export interface PlotOptions {
  readonly title?: string;
}

export const MOST_PANELS = 12;
export const MOST_SETTINGS = 24;
/** How many names a legend lists, if it has more than `MOST_SETTINGS`. */
const LEGEND_ENTRIES = 10;
/** Letters in one line of a legend. */
const LEGEND_WIDTH = 40;

const CONFIG = {
  font: SANS,
  background: "white",
  padding: 14,
  aria: false,
  view: { stroke: null },
  title: { anchor: "start", fontSize: 14, color: INK, subtitleColor: MUTED, subtitleFontSize: 11, offset: 12 },
  axis: {
    domainColor: MUTED,
    tickColor: MUTED,
    gridColor: "#ececec",
    labelColor: INK,
    labelFontSize: 11,
    labelLimit: 0,
    labelOverlap: true,
    labelSeparation: 4,
    titleColor: INK,
    titleFontSize: 12,
    titleFontWeight: "normal",
    titlePadding: 8,
  },
  axisX: { grid: false },
  legend: {
    labelFontSize: 11,
    labelLimit: 0,
    titleFontSize: 11,
    titleLimit: 0,
    rowPadding: 4,
    symbolOpacity: 1,
    offset: 12,
  },
  line: { strokeJoin: "round" },
} as const;

/** The first `most` items. If that leaves any out, `notes` is told. */
export function firstOf<T>(items: readonly T[], most: number, noun: string, notes: string[]): readonly T[] {
  if (items.length > most) notes.push(`the first ${most} of ${grouped(items.length)} ${noun}`);
  return items.slice(0, most);
}

export function panelSize(panels: number): { width: number; height: number } {
  if (panels === 1) return { width: 520, height: 300 };
  return panels <= 4 ? { width: 340, height: 210 } : { width: 260, height: 160 };
}

/** Vega keeps strings as keys of plain objects, so a name such as `constructor` gets a zero-width space. */
const guardedJson = (value: unknown): string =>
  JSON.stringify(value, (_key, item) =>
    typeof item === "string" && item in Object.prototype ? `${item}\u200b` : item,
  );

const guarded = (spec: PlotSpec): PlotSpec => JSON.parse(guardedJson(spec));

/** A value as a literal of Vega's expression language, in which a string cannot hold these line breaks. */
export const vegaLiteral = (value: unknown): string => guardedJson(value).replace(/[\u2028\u2029]/g, " ");

/** Long names often differ only at their ends, so they are never cut. Each `name = value` of one gets a line. */
function legendLines(name: string): string[] {
  const pieces = name.length > LEGEND_WIDTH ? name.split(/(?<=,) /) : [name];
  return pieces.flatMap((piece) => wrapped(piece, LEGEND_WIDTH, Infinity));
}

/** Colours by the field `series`. Many names run along a ramp, and the legend lists an even choice of them. */
export function colourBy(names: readonly string[], title: string | null = null) {
  const entries = names.length > MOST_SETTINGS ? LEGEND_ENTRIES : names.length;
  const values = Array.from(
    { length: entries },
    (_, k) => names[Math.round((k * (names.length - 1)) / (entries - 1 || 1))],
  );
  const labelExpr = `${vegaLiteral(values.map(legendLines))}[datum.index]`;
  return {
    field: "series",
    type: "nominal" as const,
    scale: { domain: [...names], range: colours(names.length) },
    legend: names.length > 1 ? { title, values, labelExpr, symbolType: "stroke", symbolStrokeWidth: 3 } : null,
  };
}

/** Tick labels for numbers between `least` and `greatest`. */
export function numberAxis([least, greatest]: readonly [number, number]) {
  const peak = Math.max(Math.abs(least), Math.abs(greatest));
  return { tickCount: 5, format: peak >= 1e8 || (peak > 0 && peak < 1e-3) ? "~e" : ",~f" };
}

/** Zero is on the axis unless that would flatten the data. */
export function valueAxis(field: string, title: string | null, extent: readonly [number, number]) {
  const [least, greatest] = extent;
  const zero = least === greatest || (least < greatest / 2 && greatest > least / 2);
  const scale = least === 0 && greatest === 0 ? { domain: [0, 1] } : { domain: [least, greatest], zero, nice: true };
  return { field, type: "quantitative" as const, title, scale, axis: numberAxis(extent) };
}

interface PanelArrangement extends PlotOptions {
  readonly notes: readonly string[];
  /** Whether one legend serves all panels. */
  readonly shared: boolean;
  readonly columns?: number;
}

const columnsFor = ({ length }: readonly Piece[]) => (length <= 4 ? 2 : 3);

const noteTitle = (notes: readonly string[]) =>
  ({ text: notes.join("; "), fontSize: 11, fontWeight: "normal", color: MUTED }) as const;

export function figure(
  panels: Piece[],
  { title, notes, shared, columns = columnsFor(panels) }: PanelArrangement,
): PlotSpec {
  const subtitle = notes.join("; ");
  const colour = shared ? "shared" : "independent";
  return guarded({
    ...((title || subtitle) && { title: title ? { text: title, subtitle } : noteTitle(notes) }),
    concat: panels,
    columns,
    spacing: 24,
    resolve: { scale: { color: colour }, legend: { color: colour } },
    config: CONFIG,
  });
}

/** Panels that belong together, with the notes that explain them. */
export interface PanelGroup {
  readonly panels: Panel[];
  readonly notes: string[];
}

/** Groups one above the other, each under its own notes. */
export function stacked(groups: readonly PanelGroup[], { title }: PlotOptions): PlotSpec {
  const blocks = groups.map(({ panels, notes }) => ({
    title: noteTitle(notes),
    concat: panels,
    columns: columnsFor(panels),
    spacing: 24,
    resolve: { scale: { color: "independent" as const } },
  }));
  return figure(blocks, { title, notes: [], shared: false, columns: 1 });
}

export async function toSvg(spec: PlotSpec): Promise<string> {
  const [{ parse, View }, { compile }] = await Promise.all([import("vega"), import("vega-lite")]);
  const view = new View(parse(compile(spec).spec), { renderer: "none" });
  try {
    return `${printable(await view.toSVG())}\n`;
  } finally {
    view.finalize();
  }
}
