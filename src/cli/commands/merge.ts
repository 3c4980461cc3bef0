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
import { type TableFlags, withTables } from "../output/part-tables.ts";
import { consumersOf, deliver, outputsOf, provenanceOf, type ResultFlags, tableOf } from "../output/results.ts";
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
      throw new InputError({
        message: `pushout ${manifest.pushout} did not record a stopped run's later values, and they follow from the model "${manifest.model.path}", which ${base}`,
        mend: "merge where the sweep's command was given; the runs' own rows, with no summary or figure, need no model",
      });
    }
    if (last?.setting !== setting)
      last = { setting, model: modelOf(base.declarations, settingOf(manifest.sheet.grid, setting)) };
    yield { ...result, afterStop: inferAfterStop(last.model, result) };
  }
}

export async function merge(
  folders: readonly string[],
  options: FigureOptions & ResultFlags & TableFlags,
): Promise<void> {
  const { manifest, results } = await mergeFolders(folders);
  if (options.tables !== undefined && !manifest.tables)
    throw new InputError({ message: "this sweep was made without --tables, so its runs did not keep their parts" });
  const shown = options.report === undefined ? undefined : shownInReport(manifest);
  const [outputs, table] = [outputsOf(manifest, options), tableOf(manifest, options)];
  const consumers = await consumersOf(manifest, options, outputs);
  const padded = options.summary || options.baseline !== undefined || consumers.figures;
  // A refusal must come before the first row.
  if (padded && /^0\.[12]\./.test(manifest.pushout)) for await (const _ of withAfterStop(results(), manifest));
  await withTables(options.tables, manifest.tables, outputs, async (folder) => {
    await deliver(padded ? withAfterStop(results(), manifest) : results(), table, stdout, { ...consumers, folder });
    stdout.flush();
  });
  await consumers.figures?.write(shown && { ...shown, ...provenanceOf(manifest), stats: consumers.outcomes.stats });
  consumers.outcomes.conclude();
}
