// `pushout play`
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isModule } from "../../loader/module.ts";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError } from "../../model/errors.ts";
import { prepare } from "../../simulation/prepare.ts";
import { dataOf, modelOf, observedOf, type SiteData } from "../../web/site.ts";
import { say, warn } from "../output/messages.ts";
import { stdout } from "../output/sink.ts";
import { servePage } from "./server.ts";
import { forExport, type Gathered, gather, isPage, type PlayFlags, pageFiles } from "./site.ts";

interface PlayOptions extends PlayFlags {
  readonly port?: number;
  readonly export?: string;
}

/** Milliseconds between looks at the files. Editors replace a file as they save it, which a watcher would lose. */
const POLL = 200;

function exportSite(site: SiteData, folder: string): void {
  const files = pageFiles(site);
  const index = join(folder, "index.html");
  try {
    mkdirSync(folder, { recursive: true });
    const ours = existsSync(index) && isPage(readFileSync(index, "utf8"));
    const taken = readdirSync(folder).find((name) => files.has(name));
    if (taken && !ours) throw new Error(`it has a file "${taken}" that is not from an earlier export`);
    for (const [name, content] of files) writeFileSync(join(folder, name), content);
  } catch (error) {
    throw new InputError({ message: `cannot export to "${folder}": ${systemReason(error)}` });
  }
  const held = site.model ? [site.model.source.name, ...site.model.source.files.map(([name]) => name)] : [];
  say(`wrote ${index}${held.length > 0 ? `, which holds ${held.join(", ")}` : ""}`);
}

/** Refuses what `pushout check` would, and gives its warnings. */
function checkForExport({ model: { source, settings }, fault }: Gathered): void {
  if (fault) throw fault;
  const model = modelOf(source, settings);
  warn([...model.warnings, ...prepare(model, dataOf(source, model)).warnings, ...observedOf(source, model).notes]);
}

function stamp(path: string): string {
  try {
    const { mtimeMs, size, ino } = statSync(path);
    return `${mtimeMs} ${size} ${ino}`;
  } catch {
    return "";
  }
}

export async function play(path: string | undefined, options: PlayOptions): Promise<void> {
  const stray =
    path === undefined && (["set", "seed", "update", "until", "data"] as const).find((flag) => flag in options);
  if (stray) throw new InputError({ message: `--${stray} needs a model`, mend: "pushout play MODEL" });
  if (path !== undefined && isModule(path)) {
    throw new InputError({
      message: `cannot play "${path}": the playground runs only .rules files`,
      mend: "printModel(model) gives the text of one",
    });
  }
  let gathered = path === undefined ? undefined : gather(path, options);
  if (options.export !== undefined) {
    if (gathered) checkForExport(gathered);
    return exportSite({ model: gathered && forExport(path as string, gathered), live: false }, options.export);
  }

  // The page shows a fault of the text, where it can be mended.
  if (gathered?.fault) warn(gathered.fault.diagnostics);
  const server = await servePage({ model: gathered?.model, live: path !== undefined }, options.port);
  stdout.write(`${server.address}\n`);
  stdout.flush();
  say(`Open that in a browser. ${path === undefined ? "" : `It follows ${path} as you save it. `}Ctrl+C ends it.`);
  if (path === undefined) return;

  const stamps = () => gathered?.paths.map(stamp).join();
  let seen = stamps();
  setInterval(() => {
    const now = stamps();
    if (now === seen) return;
    seen = now;
    try {
      gathered = gather(path, options, gathered);
      server.update({ model: gathered.model, live: true });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      warn(error.diagnostics);
      server.update({ model: gathered?.model, live: true, trouble: error.diagnostics[0].message });
    }
  }, POLL);
}
