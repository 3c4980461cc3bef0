// `pushout merge`

import { existsSync } from "node:fs";
import { modelOf, type RunResult } from "../../experiment/design.ts";
import { fingerprints } from "../../experiment/fingerprint.ts";
import { inferAfterStop } from "../../experiment/sweep/after-stop.ts";
import { type Manifest, mergeFolders } from "../../experiment/sweep/folder.ts";
import { settingOf } from "../../experiment/sweep/grid.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { FigureOptions } from "../figures/figures.ts";
import { loadWith, modelFiles } from "../load.ts";
import { warn } from "../output/messages.ts";
import { consumersOf, deliver, provenanceOf, tableOf } from "../output/results.ts";
import { stdout } from "../output/sink.ts";

/** A folder holds the model's hash, and not the model. Gives it, or says what stands in the way. */
function modelOfSweep({ model: { path, sha256 }, overrides, kept = {} }: Manifest): Model | string {
  if (!existsSync(path)) return "is not here";
  try {
    const written = loadWith(path, overrides);
    if (fingerprints(path, written, new Map()).model.sha256 === sha256) return modelOf(written.declarations, kept);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return `is refused (${error.diagnostics[0].message})`;
  }
  return "has changed since the sweep";
}

function shownInReport(manifest: Manifest) {
  const model = modelOfSweep(manifest);
  if (typeof model !== "string") return { model, sources: modelFiles() };
  throw new InputError({
    message: `--report shows the model "${manifest.model.path}", which ${model}`,
    mend: "merge where the sweep's command was given, or use --plot, which needs no model",
  });
}

/** Folders of releases before 0.3.0 lack `afterStop`, which only the model can give. */
async function* withAfterStop(results: AsyncIterable<RunResult>, manifest: Manifest): AsyncGenerator<RunResult> {
  let base: Model | string | undefined;
  let last: { readonly setting: number; readonly model: Model } | undefined;
  for await (const result of results) {
    const { setting, stats, afterStop, failure } = result;
    if (afterStop || failure || stats?.ended !== "stop") {
      yield result;
      continue;
    }
    base ??= modelOfSweep(manifest);
    if (typeof base === "string") {
      const message = `the model "${manifest.model.path}" ${base}, so in this folder of pushout ${manifest.pushout} a stopped run repeats its last delta`;
      warn([{ message, mend: "if it observes a delta, merge where the sweep's command was given" }]);
      yield result;
      continue;
    }
    if (last?.setting !== setting)
      last = { setting, model: modelOf(base.declarations, settingOf(manifest.sheet.grid, setting)) };
    yield { ...result, afterStop: inferAfterStop(last.model, result) };
  }
}

export async function merge(folders: readonly string[], options: FigureOptions & { summary?: boolean }): Promise<void> {
  const { manifest, results } = await mergeFolders(folders);
  const shown = options.report === undefined ? undefined : shownInReport(manifest);
  const consumers = await consumersOf(manifest, options);
  const padded = options.summary || consumers.figures;
  await deliver(
    padded ? withAfterStop(results, manifest) : results,
    tableOf(manifest, options.summary),
    stdout,
    consumers,
  );
  stdout.flush();
  await consumers.figures?.write(shown && { ...shown, ...provenanceOf(manifest), stats: consumers.outcomes.stats });
  consumers.outcomes.conclude();
}
