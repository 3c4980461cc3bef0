// Plots over time: single runs, ensembles, and regimes side by side.
import { groupBy } from "../../model/group-by.ts";
import { INK } from "../palette.ts";
import { rounded, wrapped } from "../text.ts";
import { columnsOf, curvePanel, type PlotCurve, points } from "./curves.ts";
import { figure, firstOf, MOST_PANELS, type Panel, type PlotOptions, type PlotSpec, panelSize } from "./figure.ts";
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

export interface BandOptions extends PlotOptions {
  /** Default: the mean. The median needs the quantile 0.5. */
  readonly centre?: "mean" | "median";
}

const MOST_RUNS = 50;
export const MOST_SETTINGS = 24;
const MOST_LINES = 1000;
const MOST_REGIME_ROWS = 6;

const distinct = (curves: readonly PlotCurve[], key: "observable" | "setting") => [
  ...new Set(curves.map((curve) => curve[key])),
];

/** With one setting, observables of like scale share a panel. With more, each has its own and the settings have the colours. */
function overTime(all: readonly PlotCurve[], notes: string[], { title }: PlotOptions): PlotSpec {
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
  const panels = firstOf(groups, MOST_PANELS, "panels", notes).map((curves) => {
    const own = distinct(curves, "observable");
    const colouring = shared
      ? ({ by: "setting", names: settings } as const)
      : ({ by: "observable", names: own } as const);
    return {
      ...curvePanel({ curves, ...colouring, title: own.length > 1 ? null : own[0], lines }),
      ...panelSize(groups.length),
    };
  });
  return figure(panels, { title, notes, shared });
}

export function trajectoryPlot(runs: readonly Trajectory[], options: PlotOptions = {}): PlotSpec {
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
  const blocks = observables.map(([observable, all]) => {
    const shown = all.filter(({ setting }) => names.includes(setting));
    const extent = range(shown.flatMap(columnsOf));
    const reference = shown.find(({ setting }) => setting === names[0]);
    const panels = shown.map((curve, k): Panel => {
      const panel = curvePanel({
        curves: [curve],
        by: "setting",
        names: [curve.setting],
        title: k % columns ? null : observable,
        lines,
        extent,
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
        ...size,
        title: {
          // Long names differ at their ends, as in `update=uniform step=1/240`.
          text: wrapped(curve.setting, Math.floor(size.width / 7)),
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
