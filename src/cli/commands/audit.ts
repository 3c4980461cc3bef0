// `pushout audit`
import { basename } from "node:path";
import { type Audit, audit as auditModel } from "../../experiment/audit/audit.ts";
import { auditCsv, auditJson, auditRecord } from "../../experiment/audit/table.ts";
import { auditText } from "../../experiment/audit/text.ts";
import { type Design, modelOf, type RunResult } from "../../experiment/design.ts";
import { execute } from "../../experiment/workers/executor.ts";
import { InputError } from "../../model/errors.ts";
import { VERSION } from "../../model/version.ts";
import { prepare } from "../../simulation/prepare.ts";
import { claimFigure } from "../figures/file.ts";
import { catchSignals } from "../interrupt.ts";
import { commandFor, commandLine, type Invocation, newSeed, overridesOf } from "../invocation.ts";
import { type ModelOptions, modelFiles, openData, openModel, read } from "../load.ts";
import { OutputFiles } from "../output/file.ts";
import { say, sources, warn } from "../output/messages.ts";
import { Outcomes } from "../output/outcomes.ts";
import { withProgress } from "../output/progress.ts";
import { stdout } from "../output/sink.ts";
import { gridOf } from "./sweep.ts";

interface AuditFlags extends ModelOptions {
  readonly vary?: readonly string[];
  readonly runs: number;
  readonly seed?: number;
  readonly maxEvents?: number;
  readonly threads?: number;
  readonly format: "text" | "csv" | "json";
  readonly all?: boolean;
  readonly plot?: string;
  readonly report?: string;
  readonly data?: string;
}

/** Does the runs of each design in turn, and tells of those that fail. Only `command` repeats the reference's runs. */
function performer(invocation: Invocation, command: string, threads: number | undefined) {
  let current: Design;
  const outcomes = new Outcomes((setting, run) =>
    current.twin ? command : commandFor(invocation, run, current.settings[setting]),
  );
  async function* perform(design: Design, total: number): AsyncGenerator<RunResult> {
    // A fault in a data file is found here, and not once by every run.
    const prepared = prepare(modelOf(design.declarations, design.settings[0]), design.data);
    current = design;
    const isReference = design.twin;
    if (isReference) warn(prepared.warnings);
    const results = execute(design, { threads, prepared, signal: catchSignals() });
    for await (const result of withProgress(results, total, { skipped: outcomes.stats.runs, printed: false })) {
      // What another schedule warns of is no fault of the model.
      outcomes.add(isReference ? result : { ...result, warnings: [], stats: undefined });
      yield result;
    }
  }
  return { perform, outcomes };
}

function printed(result: Audit, { format, all }: AuditFlags): string {
  if (format === "text") return auditText(result, all);
  for (const note of result.notes) say(`note: ${note}`);
  return format === "csv" ? auditCsv(result) : auditJson(result);
}

export async function audit(path: string, options: AuditFlags): Promise<void> {
  const { vary, runs, maxEvents, threads } = options;
  const model = openModel(path, options);
  const files = modelFiles();
  openData(model);
  if (options.data !== undefined && (options.plot ?? options.report) === undefined)
    throw new InputError({ message: "--data is for a figure", mend: "add --plot or --report" });
  const names = model.observables.map(({ name }) => name);
  const data =
    options.data === undefined
      ? undefined
      : (await import("../figures/figures.ts")).observedIn(options.data, names, model.schedule.start);
  const outputs = new OutputFiles([...sources.keys()]);
  const writePlot = options.plot === undefined ? undefined : claimFigure(outputs, options.plot);
  const openReport = options.report === undefined ? undefined : outputs.claim(options.report);
  const [overrides, seed] = [overridesOf(options), options.seed ?? newSeed("audit")];
  const invocation = { path, overrides, seed, maxEvents };
  const grid = vary && gridOf(model, options, overrides, seed);

  const varied = vary?.flatMap((text) => ["--vary", text]) ?? [];
  const command = commandLine("audit", invocation, varied, ["--runs", `${runs}`, ...(options.all ? ["--all"] : [])]);
  const { perform, outcomes } = performer(invocation, command, threads);
  const result = await auditModel(model, { seed, runs, maxEvents, grid, read, perform });
  if (writePlot || openReport) {
    const title = `Timing audit of ${basename(path)}`;
    const { auditPlot } = await import("../figures/audit.ts");
    const { toSvg } = await import("../../render/plots/figure.ts");
    await writePlot?.(await toSvg(auditPlot(result, { title, data })));
    if (openReport) {
      const { writeReport } = await import("../figures/report.ts");
      const record = { pushout: VERSION, ...auditRecord(result) };
      const findings = auditText(result, options.all);
      const plots = (renamed: (label: string) => string) => [auditPlot(result, { title, data }, renamed)];
      const given = { set: overrides.set, settings: grid?.rows };
      await writeReport(openReport, path, { title, model, findings, plots, sources: files, command, record, ...given });
    }
  }
  stdout.write(printed(result, options));
  stdout.flush();
  outcomes.conclude();
}
