// From results to plots. The runs of one setting are held at a time, and then only what will be drawn of them.
import type { RunResult } from "../../experiment/design.ts";
import type { Sheet } from "../../experiment/sweep/plan.ts";
import type { SummarisedRun } from "../../experiment/sweep/summary.ts";
import { InputError } from "../../model/errors.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { MOST_PANELS, MOST_SETTINGS, type PlotSpec } from "../../render/plots/figure.ts";
import { type OutcomePoint, outcomePlot } from "../../render/plots/outcome.ts";
import { plotted } from "../../render/plots/series.ts";
import {
  type Band,
  bandPlot,
  regimePlot,
  type TimePlotOptions,
  type Trajectory,
  trajectoryPlot,
} from "../../render/plots/time.ts";
import { momentText } from "../../render/text.ts";
import { bandsOf } from "./bands.ts";

export type PlotKind = "time" | "outcome" | "regimes";
export type Plotted = Pick<RunResult, "setting" | "times" | "columns" | "afterStop" | "failure">;

/** A factor that takes more than one value. */
interface Axis {
  readonly name: string;
  readonly kind: Sheet["grid"]["factors"][number]["kind"];
  /** For each setting. */
  readonly values: readonly string[];
  /** The same, as a legend has them. */
  readonly texts: readonly string[];
  readonly distinct: number;
  readonly numeric: boolean;
}

/** A hypercube's values have 15 digits. Four are enough to read, unless they leave two values alike. */
function shortened(values: readonly string[]): readonly string[] {
  const short = values.map((value) => (/\.\d{7}/.test(value) ? `${Number(Number(value).toPrecision(4))}` : value));
  return new Set(short).size === new Set(values).size ? short : values;
}

function axesOf({ grid, labels }: Sheet): Axis[] {
  const axes = grid.factors.map((factor, k) => {
    const values = labels.map((row) => row[k] ?? "");
    const numeric = values.every((value) => value !== "" && !Number.isNaN(Number(value)));
    return { ...factor, values, texts: numeric ? shortened(values) : values, distinct: new Set(values).size, numeric };
  });
  return axes.filter(({ distinct }) => distinct > 1);
}

const isNumericParam = ({ kind, numeric }: Axis) => kind === "param" && numeric;
const typed = ({ numeric }: Axis, text: string) => (numeric ? Number(text) : text);

/** Whether `axis` tells apart settings that have one value of `x`. Two axes of one hypercube do not. */
const splits = (axis: Axis, x: Axis) =>
  new Set(x.values.map((value, setting) => `${value}\n${axis.values[setting]}`)).size > x.distinct;

function fitting(axes: readonly Axis[]): PlotKind {
  if (axes.some(({ kind }) => kind === "label")) return "time";
  if (axes.some(isNumericParam)) return "outcome";
  return axes.some(({ kind }) => kind === "schedule") ? "regimes" : "time";
}

/** The names in all of the `--show` flags. */
export const shownNames = (lists: readonly string[] | undefined): string[] | undefined =>
  lists?.flatMap((list) => list.split(",").map((name) => name.trim().normalize()));

export function checkShown(names: readonly string[], shown: readonly string[] = []): void {
  const stray = shown.find((name) => !names.includes(name));
  if (stray === undefined) return;
  const mend = didYouMean(stray, names, `choose from: ${names.slice(0, 20).join(", ")}`);
  throw new InputError({ message: `--show takes an observable, and there is no "${stray}"`, mend });
}

export class Plots {
  readonly kind: PlotKind;
  private readonly axes: readonly Axis[];
  /** What an outcome is drawn against, and what gives its colours. */
  private readonly x: Axis | undefined;
  private readonly series: Axis | undefined;
  private held: SummarisedRun[] = [];
  private seen = 0;
  private drawn = 0;
  private readonly trajectories: Trajectory[] = [];
  private readonly bands: Band[] = [];
  private readonly outcomes: OutcomePoint[] = [];
  private readonly ends = new Set<number>();

  constructor(
    private readonly sheet: Sheet,
    private readonly runs: number,
    private readonly shown: readonly string[] | undefined,
    kind?: PlotKind,
  ) {
    checkShown([...new Set(sheet.shapes.flat())], shown);
    this.axes = axesOf(sheet);
    this.kind = kind ?? fitting(this.axes);
    const x = this.axes.find(isNumericParam) ?? this.axes.at(0);
    this.x = x;
    const most = Math.min(MOST_PANELS, sheet.labels.length - 1);
    const few = this.axes.filter((axis) => axis !== x && axis.distinct <= most);
    this.series = few.find((axis) => x && splits(axis, x)) ?? few.at(0);
    if (this.kind === "outcome" && !this.x)
      throw new InputError({ message: "--figure outcome needs something that varies", mend: "add --vary" });
  }

  /** Takes the results in order. A run that failed is drawn only if it is the one run there is. */
  add({ setting, times, columns, afterStop, failure }: Plotted): void {
    const { shapes, shapeOf } = this.sheet;
    const all = shapes[shapeOf[setting]];
    const names = this.shown ? [...new Set(this.shown)].filter((name) => all.includes(name)) : all;
    const picked = <T>(items: readonly T[]) => (this.shown ? names.map((name) => items[all.indexOf(name)]) : items);
    if (times.length > 0 && (!failure || this.runs * shapeOf.length === 1))
      this.held.push({ times, columns: picked(columns), afterStop: afterStop && picked(afterStop) });
    if (++this.seen % this.runs > 0) return;
    if (this.held.length > 0) this.reduce(setting, names);
    this.held = [];
  }

  /** The plot that was asked for; then, after an outcome, the same runs over time if they are few enough to draw. */
  specs(options: TimePlotOptions, renamed = (label: string) => label): PlotSpec[] {
    const { x, series, runs } = this;
    const named = <T extends Band | Trajectory>(one: T): T => ({ ...one, setting: renamed(one.setting ?? "") });
    const [bands, trajectories] = [this.bands.map(named), this.trajectories.map(named)];
    const worded = <T>(value: T) => (typeof value === "string" ? renamed(value) : value);
    const outcomes = this.outcomes.map((one) => ({ ...one, x: worded(one.x), series: worded(one.series) }));
    const { title, start } = options;
    const single = trajectories.length > 0 && this.drawn <= MOST_SETTINGS && this.kind !== "regimes";
    if (bands.length === 0 && !single) return [];
    if (this.kind === "regimes") return [regimePlot(bands, options)];
    const overTime = () => (single ? trajectoryPlot(trajectories, options) : bandPlot(bands, options));
    if (this.kind === "time" || !x) return [overTime()];
    const [end] = this.ends;
    const at = this.ends.size > 1 ? "at the end" : `at ${momentText(end, start)}`;
    const note = runs === 1 ? at : `mean ${at}, with 5–95% quantiles`;
    const joined = this.axes.length === (series ? 2 : 1);
    const outcome = outcomePlot(outcomes, { title, x: x.name, series: series?.name, note, joined });
    return this.sheet.labels.length <= MOST_SETTINGS ? [outcome, overTime()] : [outcome];
  }

  private nameOf(setting: number): string {
    const labels = this.axes.filter(({ kind }) => kind === "label");
    const identifies = labels.some(({ distinct }) => distinct === this.sheet.labels.length);
    return (identifies ? labels : this.axes)
      .map(({ kind, name, values, texts }) => (kind === "label" ? values[setting] : `${name} = ${texts[setting]}`))
      .join(", ");
  }

  private reduce(index: number, names: readonly string[]): void {
    const { held, x, series } = this;
    const setting = this.nameOf(index);
    const inner = this.axes.length === 0 || this.kind === "regimes" ? (["q25", "q75"] as const) : [];
    const bands = bandsOf(held, names, setting, this.runs === 1 ? [] : ["q05", ...inner, "q95"]);
    if (this.kind === "outcome" && x) {
      for (const { observable, time, mean, quantiles = [] } of bands) {
        const last = time.length - 1;
        const columns = [mean, ...quantiles.map(({ values }) => values)];
        const [value, low, high] = columns.map((column) => plotted(column[last]) as number | null);
        this.ends.add(time[last]);
        this.outcomes.push({
          observable,
          x: typed(x, x.values[index]),
          series: series && typed(series, series.texts[index]),
          value,
          low,
          high,
        });
      }
    }
    if (this.drawn++ < MOST_SETTINGS) {
      this.bands.push(...bands);
      const observables = names.map((name, k) => ({ name, values: held[0].columns[k] }));
      if (this.runs === 1) this.trajectories.push({ setting, time: held[0].times, observables });
    } else if (this.kind !== "outcome" && bands.length > 0) {
      // Enough for the plot to count the settings that it leaves out.
      this.bands.push({ ...this.bands[0], setting });
    }
  }
}
