// An outcome against a parameter.
import { groupBy } from "../../model/group-by.ts";
import {
  colourBy,
  figure,
  firstOf,
  MOST_PANELS,
  numberAxis,
  type Panel,
  type PanelLayer,
  type PlotOptions,
  type PlotSpec,
  panelSize,
  valueAxis,
} from "./figure.ts";
import { plotted, range } from "./series.ts";

/** One observable's outcome at one setting. */
export interface OutcomePoint {
  readonly observable: string;
  /** The parameter's value. Words, such as regimes, keep their order. */
  readonly x: number | string;
  /** The value of a second varied name. */
  readonly series?: number | string;
  readonly value: number | null;
  readonly low?: number | null;
  readonly high?: number | null;
}

export interface OutcomeOptions extends PlotOptions {
  /** The name of the parameter. */
  readonly x: string;
  /** The second varied name. */
  readonly series?: string;
  /** What the points and intervals are, such as "mean at time 100, with 95% intervals". */
  readonly note?: string;
  /** Whether lines join the points, which misleads if other names vary too. Default true. */
  readonly joined?: boolean;
}

const MOST_OUTCOMES = 20_000;
/** With more points than this on a line, a band replaces their intervals. */
const DENSE = 40;

export function outcomePlot(outcomes: readonly OutcomePoint[], options: OutcomeOptions): PlotSpec {
  const notes = options.note ? [options.note] : [];
  const observables = firstOf(
    [...groupBy(outcomes, ({ observable }) => observable).keys()],
    MOST_PANELS,
    "observables",
    notes,
  );
  const shown = firstOf(
    outcomes.filter(({ observable }) => observables.includes(observable)),
    MOST_OUTCOMES,
    "outcomes",
    notes,
  );
  const seconds = [...new Set(shown.map(({ series = "" }) => series))];
  if (seconds.every((second) => typeof second === "number")) seconds.sort((a, b) => a - b);
  const names = seconds.map(String);
  const xs = [...new Set(shown.map(({ x }) => x))];
  const worded = xs.some((x) => typeof x === "string" || !Number.isFinite(x));
  const joined = !worded && (options.joined ?? true);
  const dense = xs.length > DENSE;
  const size = panelSize(observables.length);

  const span = range([xs]);
  const sorted = xs.map(Number).sort((a, b) => a - b);
  // Values such as 0.01, 0.1, 1, 10 would pile up at one end of a linear axis.
  const log = span[0] > 0 && span[1] >= 100 * span[0] && sorted[(sorted.length - 1) >> 1] < span[1] / 8;
  const labels = xs.map(String);
  const slanted = Math.max(...labels.map(({ length }) => length)) * 7 * xs.length > size.width;
  const x = worded
    ? ({ type: "nominal", sort: null, scale: { domain: labels }, axis: { labelAngle: slanted ? -35 : 0 } } as const)
    : ({
        type: "quantitative",
        scale: { type: log ? "log" : "linear", ...(!log && { zero: false }), nice: false, padding: 12 },
        axis: log ? { tickCount: 4 } : numberAxis(span),
      } as const);

  const panels = [...groupBy(shown, ({ observable }) => observable)].map(([observable, own]): Panel => {
    const values = own.map(({ x, series = "", value, low, high }) => ({
      x: worded ? String(x) : x,
      series: String(series),
      value: plotted(value),
      low: plotted(low),
      high: plotted(high),
    }));
    const extent = range([values.flatMap(({ value, low, high }) => [value, low, high])]);
    const y = valueAxis("value", observable, extent);
    const interval = { y: { ...y, field: "low", stack: null }, y2: { field: "high" } };
    const layer: PanelLayer[] = [
      {
        mark:
          joined && dense
            ? { type: "area", opacity: 0.18 }
            : { type: "rule", strokeWidth: 1.3, opacity: dense ? 0.35 : 0.8 },
        encoding: interval,
      },
      { mark: { type: "circle", size: dense ? 12 : 42, opacity: 1 }, encoding: { y } },
    ];
    if (joined) layer.push({ mark: { type: "line", strokeWidth: 1.6 }, encoding: { y } });
    return {
      ...size,
      data: { values },
      encoding: {
        x: { field: "x", title: options.x, ...x },
        color: colourBy(names, options.series),
        ...(worded && names.length > 1 && { xOffset: { field: "series", scale: { domain: names, paddingOuter: 1 } } }),
      },
      layer,
    };
  });
  return figure(panels, { title: options.title, notes, shared: true });
}
