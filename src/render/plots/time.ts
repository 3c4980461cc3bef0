// Plots over time: single runs, ensembles, and regimes side by side.
import { groupBy } from "../../model/group-by.ts";
import { INK } from "../palette.ts";
import { grouped, rounded, wrapped } from "../text.ts";
import { curvePanel, type DataPoint, extentOf, type PlotCurve, points } from "./curves.ts";
import {
  figure,
  firstOf,
  MOST_PANELS,
  MOST_SETTINGS,
  type Panel,
  type PanelGroup,
  type PlotOptions,
  type PlotSpec,
  panelSize,
} from "./figure.ts";
import { byScale, type PlotColumn, plotted, range } from "./series.ts";

/** One run. */
export interface Trajectory {
  /** Runs of different settings get different colours. */
  readonly setting?: string;
  readonly time: ArrayLike<number>;
  readonly observables: readonly { readonly name: string; readonly values: PlotColumn }[];
}

/** One observable over the runs of one setting. */
export interface Band {
  readonly setting?: string;
  readonly observable: string;
  readonly time: ArrayLike<number>;
  readonly mean: PlotColumn;
  readonly sd?: PlotColumn;
  /** The lowest and highest bound a band, and so on inwards. With no such pair, the band is the mean ± sd. */
  readonly quantiles?: readonly { readonly p: number; readonly values: PlotColumn }[];
}

/** Observed values, each column under the name of an observable. */
export interface ObservedData {
  readonly times: ArrayLike<number>;
  readonly columns: readonly { readonly name: string; readonly values: PlotColumn }[];
}

export interface TimePlotOptions extends PlotOptions {
  /** The date of time 0, as a schedule has it. With it, the axis has dates. */
  readonly start?: string;
  /** Drawn as points over the curves. */
  readonly data?: ObservedData;
}

export interface BandOptions extends TimePlotOptions {
  /** Default: the mean. The median needs the quantile 0.5. */
  readonly centre?: "mean" | "median";
}

const MOST_RUNS = 50;
const MOST_LINES = 1000;
const MOST_REGIME_ROWS = 6;
const MOST_DATA_POINTS = 20_000;

const distinct = (curves: readonly PlotCurve[], key: "observable" | "setting") => [
  ...new Set(curves.map((curve) => curve[key])),
];

/** The values that belong to these curves and lie within their times. `notes` is told what the points are. */
function dataPoints(
  data: ObservedData | undefined,
  curves: readonly PlotCurve[],
  notes: string[],
): readonly DataPoint[] {
  if (!data) return [];
  const observables = distinct(curves, "observable");
  const all = data.columns
    .filter(({ name }) => observables.includes(name))
    .flatMap(({ name, values }) =>
      Array.from(data.times, (time, row) => ({ observable: name, time, value: plotted(values[row]) })),
    )
    .filter((point): point is DataPoint => typeof point.value === "number");
  const [first, last] = range(curves.map(({ time }) => time));
  const within = all.filter(({ time }) => time >= first && time <= last);
  const outside = all.length - within.length;
  if (all.length > 0)
    notes.push(`points: data${outside > 0 ? `, but for ${grouped(outside)} outside these times` : ""}`);
  return firstOf(within, MOST_DATA_POINTS, "points", notes);
}

/** With one setting, observables of like scale share a panel. With more, each has its own and the settings have the colours. */
function timePanels(all: readonly PlotCurve[], notes: string[], { start, data }: TimePlotOptions) {
  const settings = firstOf(distinct(all, "setting"), MOST_SETTINGS, "settings", notes);
  const shared = settings.length > 1;
  const observables = [
    ...groupBy(
      all.filter(({ setting }) => settings.includes(setting)),
      (curve) => curve.observable,
    ).values(),
  ];
  const room = shared ? MOST_PANELS : Math.floor(MOST_LINES / (observables[0]?.length ?? 1));
  const shown = firstOf(observables, room, "observables", notes);
  const groups = shared
    ? shown
    : byScale(shown, (curves) => curves.map(({ centre }) => centre)).map((group) => group.flat());
  const lines = shown.flat().length;
  const observed = dataPoints(data, shown.flat(), notes);
  const panels = firstOf(groups, MOST_PANELS, "panels", notes).map((curves) => {
    const own = distinct(curves, "observable");
    const colouring = shared
      ? ({ by: "setting", names: settings } as const)
      : ({ by: "observable", names: own } as const);
    return curvePanel({
      curves,
      ...colouring,
      title: own.length > 1 ? null : own[0],
      lines,
      size: panelSize(groups.length),
      start,
      data: observed.filter(({ observable }) => own.includes(observable)),
    });
  });
  return { panels, notes, shared };
}

function overTime(curves: readonly PlotCurve[], notes: string[], options: TimePlotOptions): PlotSpec {
  const { panels, shared } = timePanels(curves, notes, options);
  return figure(panels, { title: options.title, notes, shared });
}

export function trajectoryPlot(runs: readonly Trajectory[], options: TimePlotOptions = {}): PlotSpec {
  const notes: string[] = [];
  const curves = firstOf(runs, MOST_RUNS, "runs", notes).flatMap(({ setting = "", time, observables }) =>
    observables.map(({ name, values }) => ({ observable: name, setting, time, centre: values, bands: [] })),
  );
  return overTime(curves, notes, options);
}

/** The curve of a band, and what it shows in words. */
function summarised(
  { setting = "", observable, time, mean, sd, quantiles = [] }: Band,
  { centre = "mean" }: BandOptions,
) {
  const sorted = quantiles.toSorted((a, b) => a.p - b.p);
  const [below, above] = [sorted.filter(({ p }) => p < 0.5), sorted.filter(({ p }) => p > 0.5).reverse()];
  const pairs = below.slice(0, above.length).map((low, k) => [low, above[k]]);
  const line = centre === "mean" ? mean : sorted.find(({ p }) => p === 0.5)?.values;
  if (!line) throw new RangeError("a plot of the median needs the quantile 0.5");
  const curve = { observable, setting, time, centre: line };
  if (pairs.length) {
    const spans = pairs.map((pair) => `${pair.map(({ p }) => rounded(100 * p)).join("–")}%`);
    const bands = pairs.map(([low, high]) => [low.values, high.values] as const);
    return { ...curve, bands, note: `${centre}, with ${spans.join(" and ")} quantiles` };
  }
  if (!sd) return { ...curve, bands: [], note: centre };
  const number = (value: PlotColumn[number]) => Number(plotted(value) ?? Number.NaN);
  const shifted = (sign: number) => Array.from(mean, (value, row) => number(value) + sign * number(sd[row]));
  return { ...curve, bands: [[shifted(-1), shifted(1)] as const], note: `${centre}, with mean ± sd` };
}

function summaries(bands: readonly Band[], options: BandOptions): { curves: PlotCurve[]; notes: string[] } {
  const curves = bands.map((band) => summarised(band, options));
  return { curves, notes: [...new Set(curves.map(({ note }) => note))] };
}

/** The panels of `bandPlot`, for a larger figure. */
export function bandPanels(bands: readonly Band[], options: BandOptions): PanelGroup {
  const { curves, notes } = summaries(bands, options);
  return timePanels(curves, notes, options);
}

export function bandPlot(bands: readonly Band[], options: BandOptions = {}): PlotSpec {
  const { curves, notes } = summaries(bands, options);
  return overTime(curves, notes, options);
}

/** A panel for each setting and observable. An observable's panels share a scale, and repeat the first setting's line. */
export function regimePlot(bands: readonly Band[], options: BandOptions = {}): PlotSpec {
  const { curves, notes } = summaries(bands, options);
  const names = firstOf(distinct(curves, "setting"), MOST_PANELS, "settings", notes);
  if (names.length > 1) notes.push(`dashed: ${names[0]}`);
  const columns = Math.ceil(names.length / Math.ceil(names.length / 5)) || 1;
  const observables = firstOf(
    [...groupBy(curves, (curve) => curve.observable)],
    MOST_REGIME_ROWS,
    "observables",
    notes,
  );
  const lines = 2 * names.length * observables.length;
  const size = columns > 3 ? { width: 170, height: 130 } : { width: 260, height: 180 };
  const observed = dataPoints(
    options.data,
    observables.flatMap(([, own]) => own),
    notes,
  );
  const blocks = observables.map(([observable, all]) => {
    const shown = all.filter(({ setting }) => names.includes(setting));
    const data = observed.filter((point) => point.observable === observable);
    const extent = extentOf(shown, data);
    const reference = shown.find(({ setting }) => setting === names[0]);
    const panels = shown.map((curve, k): Panel => {
      const panel = curvePanel({
        curves: [curve],
        by: "setting",
        names: [curve.setting],
        title: k % columns ? null : observable,
        lines,
        extent,
        size,
        start: options.start,
        data,
      });
      if (reference && curve !== reference) {
        panel.layer.push({
          data: { values: points({ ...reference, bands: [] }, "", 0, lines) },
          mark: { type: "line", strokeWidth: 1, strokeDash: [4, 3] },
          encoding: { y: { field: "value", type: "quantitative" }, color: { value: INK } },
        });
      }
      return {
        ...panel,
        title: {
          // Long names differ at their ends, as in `update=uniform step=1/240`.
          text: wrapped(curve.setting, Math.floor(size.width / 7), Infinity),
          anchor: "middle",
          frame: "group",
          fontSize: 12,
          offset: 6,
          limit: size.width * 1.4,
        },
      };
    });
    return { concat: panels, columns, spacing: 18, resolve: { scale: { color: "independent" as const } } };
  });
  return figure(blocks, { title: options.title, notes, shared: false, columns: 1 });
}
