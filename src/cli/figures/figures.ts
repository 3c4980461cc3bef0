// `--plot` and `--report` of `run`, `sweep` and `merge`.
import { basename } from "node:path";
import { PLAIN } from "../../experiment/sweep/grid.ts";
import type { Sheet } from "../../experiment/sweep/plan.ts";
import { Source } from "../../formats/data.ts";
import { readObservations } from "../../formats/tables/series.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { shellLine } from "../../model/text/shell.ts";
import { MOST_SETTINGS, toSvg } from "../../render/plots/figure.ts";
import type { ObservedData, TimePlotOptions } from "../../render/plots/time.ts";
import { read } from "../load.ts";
import type { OutputFile, OutputFiles } from "../output/file.ts";
import { say, warn } from "../output/messages.ts";
import type { Stats } from "../output/stats.ts";
import { claimFigure } from "./file.ts";
import { type PlotKind, Plots, type Plotted, shownNames } from "./plots.ts";
import { type ReportRequest, writeReport } from "./report.ts";

export interface FigureOptions {
  readonly plot?: string;
  readonly report?: string;
  readonly show?: readonly string[];
  readonly figure?: PlotKind;
  readonly data?: string;
  readonly summary?: boolean;
}

/** What a report says besides its figures. */
export interface Account extends Pick<ReportRequest, "model" | "sources" | "command" | "record" | "set" | "settings"> {
  readonly stats: Stats;
}

interface FigureSubject {
  /** The model's. */
  readonly path: string;
  readonly sheet: Sheet;
  readonly runs: number;
  /** The date of time 0. */
  readonly start?: string;
}

/** The flags that shape the table and the figures, and not the runs. */
function outputFlags({ summary, show = [], figure, data }: FigureOptions): string[] {
  const valued = Object.entries({ show: show.join(","), figure, data });
  const drawing = valued.flatMap(([flag, text]) => (text ? [`--${flag}`, text] : []));
  // Those are refused without something to draw in.
  return [...(summary ? ["--summary"] : []), ...drawing, ...(drawing.length > 0 ? ["--report", "report.html"] : [])];
}

export function observedIn(
  path: string | undefined,
  observables: readonly string[],
  start: string | undefined,
): ObservedData | undefined {
  if (path === undefined) return undefined;
  const source = new Source(path, read({ path }));
  const data = readObservations(source, observables, start);
  warn(source.notes);
  return data;
}

export class Figures {
  private readonly plots: Plots;
  private readonly plotOptions: TimePlotOptions & { readonly title: string };
  private readonly path: string;
  private readonly writePlot: ((svg: string) => Promise<void>) | undefined;
  private readonly openReport: OutputFile | undefined;

  constructor(
    outputs: OutputFiles,
    private readonly options: FigureOptions,
    { path, sheet, runs, start }: FigureSubject,
  ) {
    const { plot, report, show, figure, data } = options;
    if (plot === undefined && report === undefined)
      throw new InputError({
        message: `--${show ? "show" : figure ? "figure" : "data"} is for a figure`,
        mend: "add --plot or --report",
      });
    const shown = shownNames(show);
    const plots = new Plots(sheet, runs, shown, figure);
    // An outcome has no time axis, on which the data could lie.
    const hidesData = data !== undefined && plots.kind === "outcome";
    const fewEnough = sheet.labels.length <= MOST_SETTINGS;
    const overTime = hidesData && fewEnough && figure === undefined && plot !== undefined;
    this.plots = overTime ? new Plots(sheet, runs, shown, "time") : plots;
    if (hidesData && !overTime && (plot !== undefined || !fewEnough))
      warn([{ message: "an outcome plot has no time axis, so --data is not drawn on it", mend: "add --figure time" }]);
    const each = sheet.labels.length > 1 ? " of each setting" : "";
    const title = basename(path) + (runs > 1 ? `, ${runs} runs${each}` : "");
    this.plotOptions = { title, start, data: observedIn(data, [...new Set(sheet.shapes.flat())], start) };
    this.path = path;
    this.writePlot = plot === undefined ? undefined : claimFigure(outputs, plot);
    this.openReport = report === undefined ? undefined : outputs.claim(report);
  }

  add(result: Plotted): void {
    this.plots.add(result);
  }

  giveUp(): void {
    say("no figure was drawn, since the runs did not reach their end");
  }

  /** Only a report needs the account. */
  async write(account: Account | undefined): Promise<void> {
    const { plotOptions, openReport, options } = this;
    const plots = (renamed?: (label: string) => string) => this.plots.specs(plotOptions, renamed);
    const [first] = plots();
    if (!first) warn([{ message: "no figure was drawn, since no run that ended gave a number to draw" }]);
    else await this.writePlot?.(await toSvg(first));
    if (!openReport || !account) return;
    const { stats, ...rest } = account;
    const { error } = stats.endings;
    const findings = error > 0 ? `${error} of ${stats.runs} runs failed.` : undefined;
    const command = `${rest.command} ${shellLine(outputFlags(options))}`.trimEnd();
    const activity = stats.activity(rest.model);
    await writeReport(openReport, this.path, { ...rest, title: plotOptions.title, findings, plots, activity, command });
  }
}

export function figuresOfRun(
  outputs: OutputFiles,
  options: FigureOptions & { runs?: number },
  model: Model,
  path: string,
) {
  const { until = 0, sample, start } = model.schedule;
  if ((until / sample) * (1 + model.observables.length) > LIMITS.runCells) {
    const message = `a run that is drawn may give at most ${LIMITS.runCells} values`;
    throw new InputError({ message, mend: "give a longer --sample, or an earlier --until" });
  }
  const sheet = { grid: PLAIN, labels: [[]], shapes: [model.observables.map(({ name }) => name)], shapeOf: [0] };
  return new Figures(outputs, options, { path, sheet, runs: options.runs ?? 1, start });
}
