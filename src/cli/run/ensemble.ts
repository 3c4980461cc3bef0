// `pushout run --runs`: a sweep of one setting.

import { PLAIN } from "../../experiment/sweep/grid.ts";
import { plan } from "../../experiment/sweep/plan.ts";
import { tidyTable, withPartTables } from "../../experiment/sweep/tables.ts";
import { execute } from "../../experiment/workers/executor.ts";
import { catchSignals } from "../interrupt.ts";
import { withProgress } from "../output/progress.ts";
import { deliver } from "../output/results.ts";
import { stdout } from "../output/sink.ts";
import { type RunJob, runLive } from "./live.ts";

export async function runEnsemble(job: RunJob, runs: number): Promise<void> {
  const { prepared, seed, maxEvents, start, threads, log, profiler, folder } = job;
  const read = ({ path }: { path: string }) => prepared.data.get(path) as string;
  const { design, sheet } = plan(prepared.model, PLAIN, { seed, runs, maxEvents, start, read });
  // A log can be far too long to hold, so it is written as it comes. Threads would spoil a profile's timings.
  if (log || profiler || runs === 1) return runLive(job);
  // A state that does not fit is found here, and not once by every run.
  if (start) job.begin({ seed });
  const asked = folder ? withPartTables(design, sheet, folder.layout, folder.drafts) : design;
  const results = withProgress(execute(asked, { threads, prepared, signal: catchSignals() }), runs, {});
  await deliver(results, tidyTable(sheet), stdout, job);
}
