// `--plot` and `--report` of `run`, `sweep` and `merge`.
import { basename } from "node:path";
import { PLAIN } from "../../experiment/sweep/grid.ts";
import type { Sheet } from "../../experiment/sweep/plan.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { toSvg } from "../../render/plots/figure.ts";
import { type ReportContent, reportPage } from "../../render/report.ts";
import { type OutputFile, type OutputFiles, writeWhole } from "../output/file.ts";
import { say, warn } from "../output/messages.ts";
import type { Stats } from "../output/stats.ts";
import { claimFigure } from "./file.ts";
import { type PlotKind, Plots, type Plotted } from "./plots.ts";

export interface FigureOptions {
  readonly plot?: string;
  readonly report?: string;
  readonly show?: readonly string[];
  readonly figure?: PlotKind;
}

/** What a report says besides its figures. */
export interface Account extends Pick<ReportContent, "model" | "sources" | "command" | "record"> {
  readonly stats: Stats;
}

interface FigureSubject {
  /** The model's. */
  readonly path: string;
  readonly sheet: Sheet;
  readonly runs: number;
}

export class Figures {
  private readonly plots: Plots;
  private readonly title: string;
  private readonly writePlot: ((svg: string) => Promise<void>) | undefined;
  private readonly openReport: OutputFile | undefined;

  constructor(
    outputs: OutputFiles,
    { plot, report, show, figure }: FigureOptions,
    { path, sheet, runs }: FigureSubject,
  ) {
    if (plot === undefined && report === undefined)
      throw new InputError({
        message: `--${show ? "show" : "figure"} is for a figure`,
        mend: "add --plot or --report",
      });
    const shown = show?.flatMap((list) => list.split(",").map((name) => name.trim().normalize()));
    this.plots = new Plots(sheet, runs, shown, figure);
    const each = sheet.labels.length > 1 ? " of each setting" : "";
    this.title = basename(path) + (runs > 1 ? `, ${runs} runs${each}` : "");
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
    const { title, openReport } = this;
    const specs = this.plots.specs(title).slice(0, openReport ? undefined : 1);
    const svgs = await Promise.all(specs.map(toSvg));
    if (svgs.length > 0) await this.writePlot?.(svgs[0]);
    else warn([{ message: "no figure was drawn, since no run that ended gave a number to draw" }]);
    if (!openReport || !account) return;
    const { stats, ...rest } = account;
    const { error } = stats.endings;
    const findings = error > 0 ? `${error} of ${stats.runs} runs failed.` : undefined;
    const figures = svgs.map((svg) => ({ svg }));
    writeWhole(
      openReport,
      await reportPage({ ...rest, title, findings, figures, activity: stats.activity(rest.model) }),
    );
  }
}

export function figuresOfRun(
  outputs: OutputFiles,
  options: FigureOptions & { runs?: number },
  model: Model,
  path: string,
) {
  const { until = 0, sample } = model.schedule;
  if ((until / sample) * (1 + model.observables.length) > LIMITS.runCells) {
    const message = `a run that is drawn may give at most ${LIMITS.runCells} values`;
    throw new InputError({ message, mend: "give a longer --sample, or an earlier --until" });
  }
  const sheet = { grid: PLAIN, labels: [[]], shapes: [model.observables.map(({ name }) => name)], shapeOf: [0] };
  return new Figures(outputs, options, { path, sheet, runs: options.runs ?? 1 });
}
