// One panel of lines over time, with bands about them.
import { INK } from "../palette.ts";
import { colourBy, numberAxis, type Panel, type PanelLayer, valueAxis, vegaLiteral } from "./figure.ts";
import { isWorded, type PlotColumn, plotted, range, thinned } from "./series.ts";
import { dateTicks } from "./ticks.ts";

export interface PlotCurve {
  readonly observable: string;
  readonly setting: string;
  readonly time: ArrayLike<number>;
  readonly centre: PlotColumn;
  /** Widest first. */
  readonly bands: readonly (readonly [low: PlotColumn, high: PlotColumn])[];
}

/** One observed value, to be drawn over the curves of its observable. */
export interface DataPoint {
  readonly observable: string;
  readonly time: number;
  readonly value: number;
}

export interface CurvePanel {
  readonly curves: readonly PlotCurve[];
  readonly by: "observable" | "setting";
  /** The names that have a colour. */
  readonly names: readonly string[];
  readonly title: string | null;
  /** How many curves the whole figure has. */
  readonly lines: number;
  readonly extent?: readonly [number, number];
  readonly size: { readonly width: number; readonly height: number };
  /** The date of time 0. */
  readonly start?: string;
  /** Those of this panel's observables. */
  readonly data: readonly DataPoint[];
}

/** Pixels for each date on an axis. */
const DATE_WIDTH = 65;

export const columnsOf = ({ centre, bands }: PlotCurve): PlotColumn[] => [centre, ...(bands[0] ?? [])];

export const extentOf = (curves: readonly PlotCurve[], data: readonly DataPoint[]): [number, number] =>
  range([...curves.flatMap(columnsOf), data.map(({ value }) => value)]);

function timeAxis(span: readonly [number, number], width: number, start: string | undefined) {
  const dates = start === undefined ? [] : dateTicks(start, ...span, Math.max(3, width / DATE_WIDTH));
  if (dates.length === 0) return numberAxis(span);
  const values = dates.map(({ time }) => time);
  const labelExpr = `${vegaLiteral(dates.map(({ label }) => label))}[indexof(${vegaLiteral(values)}, datum.value)]`;
  return { title: null, values, labelExpr };
}

/** Points have their observable's colour, unless the colours stand for settings: data belong to none of those. */
function dataLayer({ data, by }: CurvePanel, y: ReturnType<typeof valueAxis>): PanelLayer {
  return {
    data: { values: data.map(({ observable, time, value }) => ({ series: observable, time, value })) },
    mark: { type: "circle", size: data.length > 200 ? 12 : 36, opacity: 1, stroke: INK, strokeWidth: 0.7 },
    encoding: { y, ...(by === "setting" && { color: { value: INK } }) },
  };
}

export function points(curve: PlotCurve, series: string, line: number, lines: number) {
  const rows = thinned(columnsOf(curve), lines);
  const values = rows.map((row) => plotted(curve.centre[row]));
  return rows.map((row, k) => ({
    series,
    line,
    time: curve.time[row],
    value: values[k],
    // A line cannot show a value with a gap on each side.
    lone: values[k] !== null && (values[k - 1] ?? values[k + 1] ?? null) === null,
    ...Object.fromEntries(
      curve.bands.flatMap(([low, high], band) => [
        [`low${band}`, plotted(low[row])],
        [`high${band}`, plotted(high[row])],
      ]),
    ),
  }));
}

export function curvePanel(panel: CurvePanel): Panel {
  const { curves, by, names, title, lines, size, start, data, extent = extentOf(curves, data) } = panel;
  const values = curves.flatMap((curve, line) => points(curve, curve[by], line, lines));
  const worded = curves.some(({ centre }) => isWorded(centre));
  const times = range(curves.map(({ time }) => time));
  const y = worded ? ({ field: "value", type: "nominal", title } as const) : valueAxis("value", title, extent);
  const series = new Set(curves.map((curve) => curve[by])).size;
  const runs = curves.length / series;
  const bands = Array.from(
    { length: Math.max(...curves.map((curve) => curve.bands.length)) },
    (_, band): PanelLayer => ({
      mark: { type: "area", opacity: series > 4 ? 0.1 : 0.18 },
      encoding: { y: { ...valueAxis(`low${band}`, title, extent), stack: null }, y2: { field: `high${band}` } },
    }),
  );
  const crowded = runs > 1 || series > 12 || values.length > 600 * curves.length;
  const stroke = { strokeWidth: crowded ? 1 : 1.8, opacity: Math.max(0.25, runs ** -0.35) };
  return {
    ...size,
    data: { values },
    encoding: {
      x: {
        field: "time",
        type: "quantitative",
        scale: { nice: false, zero: false },
        axis: timeAxis(times, size.width, start),
      },
      color: colourBy(names),
      detail: { field: "line", type: "nominal" },
    },
    layer: [
      ...bands,
      // Left to itself, Vega-Lite would join the points of a worded line in the order of the words.
      {
        mark: { type: "line", order: false, ...stroke, interpolate: worded ? "step-after" : "linear" },
        encoding: { y },
      },
      { transform: [{ filter: "datum.lone" }], mark: { type: "circle", size: 16, opacity: 1 }, encoding: { y } },
      ...(data.length > 0 && !worded ? [dataLayer(panel, valueAxis("value", title, extent))] : []),
    ],
  };
}
