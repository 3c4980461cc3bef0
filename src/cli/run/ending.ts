// `--save` and `--checkpoint`: what is kept of a single run when it ends.
import type { Model } from "../../model/model.ts";
import { readable } from "../../runtime/scheduling/instants.ts";
import type { Run } from "../../simulation/run.ts";
import { acsetFromState, varsPath } from "../../simulation/states/acset-state.ts";
import { type OutputFiles, writeWhole } from "../output/file.ts";
import { say, warn } from "../output/messages.ts";
import type { RunOptions } from "./options.ts";

/** `whole` is false if the run was cut short from outside. A run that failed is not kept. */
export type Keep = (run: Run, whole: boolean) => void;

function claimState(outputs: OutputFiles, model: Model, path: string, init: string | undefined): (run: Run) => void {
  const openAcset = outputs.claim(path, init);
  const [hasVars, isDevice] = [model.vars.length > 0, path.startsWith("/dev/")];
  if (hasVars && isDevice) warn([{ message: `the vars are not saved, since no file can stand beside "${path}"` }]);
  const openVars = hasVars && !isDevice ? outputs.claim(varsPath(path), init && varsPath(init)) : undefined;
  return (run) => {
    const { acset, vars } = acsetFromState(model, run.state());
    writeWhole(openAcset, acset);
    if (openVars && vars) writeWhole(openVars, vars);
  };
}

/** Each may replace the file that the run started from. */
export function claimEnding(outputs: OutputFiles, model: Model, { save, init, checkpoint, resume }: RunOptions): Keep {
  const saveState = save === undefined ? undefined : claimState(outputs, model, save, init);
  const openCheckpoint = checkpoint === undefined ? undefined : outputs.claim(checkpoint, resume);
  return (run, whole) => {
    if (openCheckpoint) {
      writeWhole(openCheckpoint, run.checkpoint());
      if (!whole) say(`--resume ${checkpoint} goes on from time ${readable(run.time)}`);
    }
    if (whole) saveState?.(run);
    else if (saveState) say(`"${save}" was not written, since the run did not reach its end`);
  };
}
