// Runs on this thread, whose rows and events are written as they come: a single run, or an ensemble that is watched.

import type { Value } from "../../algebra/csets/schema.ts";
import type { RunResult, Start } from "../../experiment/design.ts";
import type { TableFolder } from "../../experiment/part-tables/folder.ts";
import { csvLine } from "../../formats/tables/csv.ts";
import { timeCells, timeHeadings } from "../../formats/tables/date-column.ts";
import { type Diagnostic, RunError } from "../../model/errors.ts";
import type { Prepared } from "../../simulation/prepare.ts";
import type { LoggedEvent, Row, Run, RunOptions } from "../../simulation/run.ts";
import { type PartTables, writeParts } from "../../simulation/states/part-rows.ts";
import type { Figures } from "../figures/figures.ts";
import { catchSignals, Interrupted, Pacer } from "../interrupt.ts";
import type { Outcomes } from "../output/outcomes.ts";
import { ClosedPipe, stdout } from "../output/sink.ts";
import type { Keep } from "./ending.ts";
import type { RunFlags } from "./options.ts";
import type { Profiler } from "./profile.ts";

export interface RunJob extends Pick<RunFlags, "runs" | "run" | "maxEvents" | "threads"> {
  readonly prepared: Prepared;
  readonly seed: number;
  readonly start: Start | undefined;
  readonly begin: (options: RunOptions) => Run;
  readonly outcomes: Outcomes;
  readonly log: ((event: LoggedEvent, run: number) => void) | undefined;
  readonly keep: Keep | undefined;
  readonly profiler: Profiler | undefined;
  readonly figures: Figures | undefined;
  readonly folder?: TableFolder;
}

/** The most events between two chances to stop, and the milliseconds that they should take. */
const BUDGET = 1 << 14;
const SLICE = 20;

/** Works until the run ends, which gives false, or until a pause is due. */
function proceed(run: Run, pacer: Pacer, onRow: (row: Row) => void): boolean {
  let budget = 16;
  for (let time = run.nextSample(); time !== undefined; time = run.nextSample()) {
    for (let start = performance.now(); run.work(time, budget); start = performance.now()) {
      budget = performance.now() - start < SLICE ? Math.min(2 * budget, BUDGET) : Math.ceil(budget / 2);
      if (pacer.due()) return true;
    }
    onRow(run.sample());
    if (pacer.due()) return true;
  }
  return false;
}

/** What cuts a run short from outside is handed back, to be thrown once the run has been kept. */
async function finish(run: Run, { outcomes }: RunJob, pacer: Pacer, onRow: (row: Row) => void) {
  try {
    while (outcomes.stats.timed("run", () => proceed(run, pacer, onRow))) await pacer.pause();
    return undefined;
  } catch (error) {
    if (error instanceof Interrupted || error instanceof ClosedPipe) return error;
    throw error;
  }
}

async function simulate(job: RunJob, run: number, pacer: Pacer, print: (text: string) => void): Promise<void> {
  const { prepared, seed, runs, maxEvents, outcomes, log, profiler, figures, folder } = job;
  const { schedule } = prepared.model;
  const onEvent = log && ((event: LoggedEvent) => log(event, run));
  const label = runs ? `${run},` : "";
  const times: number[] = [];
  const columns = prepared.model.observables.map((): (Value | undefined)[] => []);
  let simulation: Run | undefined;
  let failure: Diagnostic | undefined;
  let afterStop: RunResult["afterStop"];
  try {
    const begun = outcomes.stats.timed("setup", () => job.begin({ seed, run, maxEvents, onEvent }));
    simulation = begun;
    const tabulate = (at: PartTables["at"]) => {
      if (folder?.layout.at === at) writeParts(begun, folder.layout, label, folder.write);
    };
    // Until here a signal ends the process at once, which it could not if it had to wait for a long `init`.
    catchSignals();
    const cut = await finish(begun, job, pacer, ({ time, values }) => {
      print(label + csvLine([...timeCells(schedule, time), ...values]));
      profiler?.look(begun);
      tabulate("samples");
      if (!figures) return;
      times.push(time);
      for (const [k, value] of values.entries()) columns[k].push(value);
    });
    if (begun.stopped && !cut) afterStop = begun.observe();
    job.keep?.(begun, !cut);
    if (cut) throw cut;
    tabulate("end");
    // A run that is resumed at its end has only a header.
    print("");
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    failure = error.diagnostic;
  } finally {
    if (simulation) profiler?.add(simulation);
    outcomes.add({ setting: 0, run, stats: simulation?.stats(), warnings: simulation?.warnings() ?? [], failure });
  }
  const result = { setting: 0, times, columns, afterStop, failure };
  figures?.add(result);
}

export async function runLive(job: RunJob): Promise<void> {
  const { prepared, runs, run: first = 1 } = job;
  // The header waits for the first row, so that a model that is refused prints nothing.
  let lead = csvLine([
    ...(runs ? ["run"] : []),
    ...timeHeadings(prepared.model.schedule),
    ...prepared.model.observables.map(({ name }) => name),
  ]);
  const print = (text: string) => {
    stdout.write(lead + text);
    lead = "";
  };
  const pacer = new Pacer();
  for (let k = 0; k < (runs ?? 1); k++) await simulate(job, first + k, pacer, print);
}
