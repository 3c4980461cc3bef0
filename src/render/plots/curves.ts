// One panel of lines over time, with bands about them.
import { colourBy, numberAxis, type Panel, type PanelLayer, valueAxis } from "./figure.ts";
import { isWorded, type PlotColumn, plotted, range, thinned } from "./series.ts";

export interface PlotCurve {
  readonly observable: string;
  readonly setting: string;
  readonly time: ArrayLike<number>;
  readonly centre: PlotColumn;
  /** Widest first. */
  readonly bands: readonly (readonly [low: PlotColumn, high: PlotColumn])[];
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
}

export const columnsOf = ({ centre, bands }: PlotCurve): PlotColumn[] => [centre, ...(bands[0] ?? [])];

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

export function curvePanel({
  curves,
  by,
  names,
  title,
  lines,
  extent = range(curves.flatMap(columnsOf)),
}: CurvePanel): Panel {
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
    data: { values },
    encoding: {
      x: { field: "time", type: "quantitative", scale: { nice: false, zero: false }, axis: numberAxis(times) },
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
    ],
  };
}
