// The entry point of a worker thread.
import { deserialize } from "node:v8";
import type { Batch, Design } from "../design.ts";
import type { FitProblem, FitTask } from "../fit/problem.ts";
import { TaskRunner } from "../fit/tasks.ts";
import { Runner } from "./runner.ts";

/** A design, or a fit's problem, in memory that all threads share, so that sending it with every batch costs nothing. */
export interface SharedDesign {
  readonly id: number;
  readonly bytes: Uint8Array;
}

/** Some runs of a design, or some tasks of a fit. */
export type Work = Batch | readonly FitTask[];

let last: { readonly id: number; readonly runner: { perform(work: Work): unknown } } | undefined;

export default function perform({ design, work }: { design: SharedDesign; work: Work }): unknown {
  if (last?.id !== design.id) {
    const whole: Design | FitProblem = deserialize(design.bytes);
    last = { id: design.id, runner: "observed" in whole ? new TaskRunner(whole) : new Runner(whole) };
  }
  return last.runner.perform(work);
}
