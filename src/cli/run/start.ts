// `--init` and `--resume`: the file that runs start from, and the model that goes with it.
import type { Setting, Start } from "../../experiment/design.ts";
import { sha256 } from "../../experiment/fingerprint.ts";
import { historyOf } from "../../experiment/start.ts";
import { type Checkpoint, type Origin, readCheckpoint } from "../../formats/states/checkpoint.ts";
import { parseOverrides } from "../../frontend/language/overrides.ts";
import { readBytes } from "../../loader/data.ts";
import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { ChangedParams } from "../../simulation/checkpoints/changed-params.ts";
import { describeKept, keepSettings } from "../../simulation/checkpoints/kept-settings.ts";
import type { Raw } from "../../simulation/checkpoints/raw.ts";
import { overridesOf } from "../invocation.ts";
import { loadWith, type ModelOptions, modelFiles, type OpenedModel, openPlain, type StartOptions } from "../load.ts";
import { say, warn } from "../output/messages.ts";
import { readState } from "./state-file.ts";

export { begin } from "../../experiment/start.ts";

function ifSound(load: () => Model): Model | undefined {
  try {
    return load();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A `--set` that only `init` reads is not refused: a state has no params, so it may well be the one that made the state. */
async function withState(path: string, options: ModelOptions & StartOptions, file: string): Promise<OpenedModel> {
  const opened = openPlain(path, options);
  const start = await readState(file, opened.model);
  const { set, ...schedule } = overridesOf(options);
  const unset = set && ifSound(() => loadWith(path, schedule));
  const names = parseOverrides({ set }).params?.map(({ name }) => name) ?? [];
  const former = unset?.params.flatMap(({ name, value }) => (names.includes(name) ? [[name, value] as const] : []));
  const changes = new ChangedParams(new Map(former), historyOf(start)).add(opened.model);
  warn(changes.faults());
  return { ...opened, start };
}

function withCheckpoint(path: string, given: Setting, file: string): OpenedModel {
  const bytes = readBytes(file, LIMITS.checkpointBytes);
  const checkpoint = readCheckpoint(bytes, file) as Checkpoint<Raw>;
  const { portable, release } = checkpoint;
  // A model may be sound only under the schedule that it was first run with.
  const { until: _, ...schedule } = portable.schedule ?? {};
  const written =
    ifSound(() => loadWith(path, given)) ??
    ifSound(() => loadWith(path, { ...schedule, ...given })) ??
    loadWith(path, given);
  const { model, kept, warnings } = keepSettings(written, portable, given);
  warn([...model.warnings, ...warnings]);
  if (model !== written) say(`note: kept from "${file}": ${describeKept(kept)}`);
  if (!portable.schedule)
    warn([
      {
        message: `pushout ${release} kept no schedule in "${file}"`,
        mend: "give its run's schedule flags again, if it had any",
      },
    ]);
  const start: Start = { kind: "resume", path: file, sha256: sha256(bytes), checkpoint };
  return { written, model, files: modelFiles(), start, origin: portable.origin, kept };
}

export async function openWithStart(path: string, options: ModelOptions & StartOptions): Promise<OpenedModel> {
  if (options.resume !== undefined) return withCheckpoint(path, overridesOf(options), options.resume);
  return options.init === undefined ? openPlain(path, options) : withState(path, options, options.init);
}

export function noteBranches({ seed, run }: Origin): void {
  say(
    `note: these runs branch from the checkpoint; only run ${run} of seed ${seed}, unchanged, is its exact continuation`,
  );
}
