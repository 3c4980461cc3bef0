// Where runs start, if not from the model's `init` blocks.

import { checkpointHistory, type History } from "../simulation/checkpoints/changed-params.ts";
import { type Resumed, resumeFrom } from "../simulation/checkpoints/resume.ts";
import type { Prepared } from "../simulation/prepare.ts";
import { Run, type RunOptions } from "../simulation/run.ts";
import { initialState } from "../simulation/states/acset-state.ts";
import type { Start } from "./design.ts";

/** For a checkpoint, a model prepared with `resumed` is not compiled again for each run. */
export function begin(prepared: Prepared, start: Start | undefined, options: RunOptions): Resumed {
  if (start?.kind === "resume") {
    const { log, profile } = prepared.options;
    return resumeFrom(prepared, start.checkpoint, { ...options, log, profile, name: start.path });
  }
  const state = start && initialState(prepared.model, start, options);
  return { run: new Run(prepared, { ...options, state }), exact: true };
}

export function historyOf(start: Start): History {
  if (start.kind === "resume") return checkpointHistory(start.checkpoint.portable);
  return { time: -1, vars: start.vars.map(([name]) => name), gaps: start.state.gaps };
}
