// `--save`, `--species` and `--checkpoint`: what is kept of a single run when it ends.
import { csvLine } from "../../formats/tables/csv.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { readable } from "../../runtime/scheduling/instants.ts";
import type { Run } from "../../simulation/run.ts";
import { jointsOf, speciesOf } from "../../simulation/species/species.ts";
import { type OutputFiles, writeWhole } from "../output/file.ts";
import { say, warn } from "../output/messages.ts";
import type { RunFlags } from "./options.ts";
import { claimState } from "./state-file.ts";

/** `finished` is false if the run was cut short from outside. A run that failed is not kept. */
export type Keep = (run: Run, finished: boolean) => void;

function claimSpecies(outputs: OutputFiles, model: Model, { species, speciesBy }: RunFlags) {
  if (species === undefined && speciesBy)
    throw new InputError({ message: "--species-by is for --species", mend: "add --species FILE" });
  if (species === undefined) return undefined;
  const joints = jointsOf(
    model,
    speciesBy?.flatMap((list) => list.split(",").map((name) => name.trim().normalize())),
  );
  const open = outputs.claim(species);
  return (run: Run) => {
    const rows = speciesOf(run.state(), joints).map(({ count, size, complex }) => csvLine([count, size, complex]));
    writeWhole(open, `count,size,complex\n${rows.join("")}`);
  };
}

/** A state or checkpoint may replace the file that the run started from. */
export function claimEnding(outputs: OutputFiles, model: Model, flags: RunFlags): Keep {
  const { save, init, checkpoint, resume, species } = flags;
  const listSpecies = claimSpecies(outputs, model, flags);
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
    for (const [path, write] of [
      [save, saveState],
      [species, listSpecies],
    ] as const) {
      if (finished) write?.(run);
      else if (write) say(`"${path}" was not written, since the run did not reach its end`);
    }
  };
}
