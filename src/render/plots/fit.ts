// A fit in one figure: the bands over time with the data, above the posterior of each param.
import { MUTED } from "../palette.ts";
import { type PlotSpec, stacked } from "./figure.ts";
import { type ParamDraws, posteriorPanels } from "./posterior.ts";
import { type Band, bandPanels, type ObservedData, type TimePlotOptions } from "./time.ts";

export function fitPlot(
  bands: readonly Band[],
  params: readonly ParamDraws[],
  options: TimePlotOptions & { readonly data: ObservedData },
): PlotSpec {
  const overTime = bandPanels(bands, options);
  const { times, columns } = options.data;
  // The data may end with empty rows, whose times are forecast too.
  const end = Array.from(times).findLast((_, row) => columns.some(({ values }) => !Number.isNaN(values[row]))) ?? 0;
  if (bands.some(({ time }) => time[time.length - 1] > end)) {
    overTime.notes.push("forecast: right of the dotted line");
    for (const panel of overTime.panels) {
      panel.layer.push({
        data: { values: [{ time: end }] },
        mark: { type: "rule", strokeDash: [2, 3] },
        encoding: { color: { value: MUTED } },
      });
    }
  }
  return stacked([overTime, posteriorPanels(params)], options);
}
