// `pushout merge`
import { existsSync } from "node:fs";
import { fingerprints } from "../../experiment/fingerprint.ts";
import { type Manifest, mergeFolders } from "../../experiment/sweep/folder.ts";
import { InputError } from "../../model/errors.ts";
import type { FigureOptions } from "../figures/figures.ts";
import { modelFiles, openModel } from "../load.ts";
import { audienceOf, deliver, provenanceOf, tableOf } from "../output/results.ts";
import { stdout } from "../output/sink.ts";

/** A folder holds the model's hash, and not the model. */
function modelFor({ model: { path, sha256 }, overrides }: Manifest) {
  const refusal = (fault: string) =>
    new InputError({
      message: `--report shows the model "${path}", which ${fault}`,
      mend: "merge where the sweep's command was given, or use --plot, which needs no model",
    });
  if (!existsSync(path)) throw refusal("is not here");
  const model = openModel(path, { ...overrides, ruleOrder: overrides.rule_order });
  if (fingerprints(path, model, new Map()).model.sha256 !== sha256) throw refusal("has changed since the sweep");
  return { model, sources: modelFiles() };
}

export async function merge(folders: readonly string[], options: FigureOptions & { summary?: boolean }): Promise<void> {
  const { manifest, results } = await mergeFolders(folders);
  const shown = options.report === undefined ? undefined : modelFor(manifest);
  const audience = await audienceOf(manifest, options);
  await deliver(results, tableOf(manifest, options.summary), stdout, audience);
  stdout.flush();
  await audience.figures?.write(shown && { ...shown, ...provenanceOf(manifest), stats: audience.outcomes.stats });
  audience.outcomes.conclude();
}
