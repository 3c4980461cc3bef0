// Where runs start, if not from the model's `init` blocks.

import { type Resumed, resumeFrom } from "../simulation/checkpoints/resume.ts";
import type { Prepared } from "../simulation/prepare.ts";
import { Run, type RunOptions } from "../simulation/run.ts";
import { stateFromAcset } from "../simulation/states/acset-state.ts";
import type { Start } from "./design.ts";

/** For a checkpoint, a model prepared with `resumed` is not compiled again for each run. */
export function begin(prepared: Prepared, start: Start | undefined, options: RunOptions): Resumed {
  if (start?.kind === "resume") {
    const { log, profile } = prepared.options;
    return resumeFrom(prepared, start.bytes, { ...options, log, profile, name: start.path });
  }
  const vars = start?.vars && { name: start.vars.path, text: start.vars.text };
  const state = start && stateFromAcset(prepared.model, { name: start.path, text: start.text }, { ...options, vars });
  return { run: new Run(prepared, { ...options, state }), exact: true };
}
