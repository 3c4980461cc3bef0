// `--save` and `--checkpoint`: what is kept of a single run when it ends.
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { readable } from "../../runtime/scheduling/instants.ts";
import type { Run } from "../../simulation/run.ts";
import { type OutputFiles, writeWhole } from "../output/file.ts";
import { say, warn } from "../output/messages.ts";
import type { RunFlags } from "./options.ts";
import { claimState } from "./state-file.ts";

/** `finished` is false if the run was cut short from outside. A run that failed is not kept. */
export type Keep = (run: Run, finished: boolean) => void;

/** Each may replace the file that the run started from. */
export function claimEnding(outputs: OutputFiles, model: Model, { save, init, checkpoint, resume }: RunFlags): Keep {
  const saveState = save === undefined ? undefined : claimState(outputs, model, save, init);
  const openCheckpoint = checkpoint === undefined ? undefined : outputs.claim(checkpoint, resume);
  return (run, finished) => {
    if (openCheckpoint) {
      const bytes = run.checkpoint();
      writeWhole(openCheckpoint, bytes);
      if (bytes.length > LIMITS.checkpointBytes)
        warn([
          { message: `"${checkpoint}" is too large for --resume`, mend: "go on from it in the library, or use --save" },
        ]);
      if (!finished) say(`--resume ${checkpoint} goes on from time ${readable(run.time)}`);
    }
    if (finished) saveState?.(run);
    else if (saveState) say(`"${save}" was not written, since the run did not reach its end`);
  };
}
