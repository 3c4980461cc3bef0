// The folder of a sweep: a manifest that says which sweep it is, and a journal for each shard.
import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError } from "../../model/errors.ts";
import { type Design, type RunResult, type Shard, shareOf } from "../design.ts";
import { changedInput, type Fingerprints, sha256 } from "../fingerprint.ts";
import type { PartTableLayout } from "../part-tables/layout.ts";
import { Journal, rowsIn } from "./journal.ts";
import type { Sheet } from "./plan.ts";

const MANIFEST = "sweep.json";
const JOURNAL = /^runs-(\d+)-of-(\d+)\.log$/;

export interface Manifest extends Fingerprints, Pick<Design, "seed" | "runs" | "maxEvents"> {
  /** The version that made it. */
  readonly pushout: string;
  /** The flags that change the model under every setting. */
  readonly overrides: Design["settings"][number];
  /** The params and schedule entries that were kept from a checkpoint. The model's hash is without them. */
  readonly kept?: Design["settings"][number];
  /** The flags that gave the settings, word by word. */
  readonly variation: readonly string[];
  readonly sheet: Sheet;
  /** If the runs keep their parts. */
  readonly tables?: PartTableLayout;
}

/** A hash of all that decides the results. Paths are not part of it. */
function keyOf({ pushout, model, data, start, seed, runs, maxEvents, sheet, tables }: Manifest): string {
  const hashes = [model, ...data, ...(start ? [start] : [])].map((file) => file.sha256);
  return sha256(JSON.stringify([pushout, hashes, seed, runs, maxEvents, sheet, ...(tables ? [tables] : [])]));
}

/** How a sweep differs from an earlier one, if it does. */
function difference(old: Manifest, now: Manifest): string | undefined {
  if (keyOf(old) === keyOf(now)) return undefined;
  if (old.pushout !== now.pushout) return `it was made by version ${old.pushout}, not ${now.pushout}`;
  if (old.seed !== now.seed) return `its seed is ${old.seed}, not ${now.seed}`;
  if (old.runs !== now.runs) return `it has ${old.runs} runs of each setting, not ${now.runs}`;
  if (old.maxEvents !== now.maxEvents) return "--max-events differs";
  if (Boolean(old.sheet.grid.seeds) !== Boolean(now.sheet.grid.seeds)) return "--paired, or its settings, differ";
  if (JSON.stringify(old.sheet.grid) !== JSON.stringify(now.sheet.grid)) return "its settings differ";
  if (JSON.stringify([old.tables?.at, old.tables?.objects]) !== JSON.stringify([now.tables?.at, now.tables?.objects]))
    return old.tables ? "its --tables, --tables-at or --tables-of differs" : "it was made without --tables";
  const flags = old.model.sha256 === now.model.sha256 ? "" : ", or a flag that changes it,";
  return `${changedInput(old, now)}${flags} differs`;
}

function using<T>(path: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    throw new InputError({ message: `cannot use the folder "${path}": ${systemReason(error)}` });
  }
}

/** Nothing if the folder is missing or empty. Refuses one that holds something else. */
export function manifestIn(path: string): Manifest | undefined {
  const names = existsSync(path) ? using(path, () => readdirSync(path)) : [];
  if (!names.includes(MANIFEST)) {
    if (names.every((name) => name.startsWith("."))) return undefined;
    throw new InputError({ message: `"${path}" holds other files, and no sweep`, mend: "name a new or empty folder" });
  }
  const file = join(path, MANIFEST);
  const text = using(path, () => readFileSync(file, "utf8"));
  try {
    const { key, ...manifest } = JSON.parse(text);
    if (key === keyOf(manifest)) return manifest;
  } catch {
    // Refused below, as one that parses but has been changed is.
  }
  throw new InputError({ message: `"${file}" is damaged, or is not the record of a sweep` });
}

function journalIn(path: string, manifest: Manifest, shard: Shard): Journal {
  return new Journal(join(path, `runs-${shard.index}-of-${shard.of}.log`), keyOf(manifest), manifest.runs, shard);
}

export function makeFolder(path: string): void {
  using(path, () => mkdirSync(path, { recursive: true }));
}

/** Of two sweeps that begin at once only the first writes its manifest, since a link, unlike a rename, replaces nothing. */
function writeManifest(path: string, manifest: Manifest): void {
  const [draft, file] = [join(path, `.${randomUUID()}`), join(path, MANIFEST)];
  writeFileSync(draft, `${JSON.stringify({ key: keyOf(manifest), ...manifest })}\n`, { flush: true });
  try {
    linkSync(draft, file);
  } catch {
    // Some file systems have no links.
    if (!existsSync(file)) renameSync(draft, file);
  }
  rmSync(draft, { force: true });
}

/** Makes the folder, or finds that this same sweep made it. */
export function openFolder(path: string, manifest: Manifest, shard: Shard): Journal {
  if (!manifestIn(path)) {
    makeFolder(path);
    using(path, () => writeManifest(path, manifest));
  }
  const differs = difference(manifestIn(path) ?? manifest, manifest);
  if (!differs && manifest.tables) makeFolder(rowsIn(path));
  if (!differs) return journalIn(path, manifest, shard);
  const mend = "give the command that made it, or another folder";
  throw new InputError({ message: `"${path}" holds another sweep: ${differs}`, mend });
}

async function isComplete(journal: Journal, total: number): Promise<boolean> {
  let count = 0;
  for await (const _ of journal.read()) count++;
  return count === shareOf(total, journal.shard);
}

/** A finished journal for each shard of one split, in order. */
async function completeShards(journals: readonly Journal[], total: number): Promise<Journal[]> {
  const splits = new Map<number, Map<number, Journal>>();
  for (const journal of journals) {
    const { index, of } = journal.shard;
    const split = splits.get(of) ?? new Map<number, Journal>();
    splits.set(of, split);
    if (!split.has(index) && (await isComplete(journal, total))) split.set(index, journal);
    if (split.size === of) return [...split.values()].sort((a, b) => a.shard.index - b.shard.index);
  }
  const [of, split] = [...splits].sort(([, a], [, b]) => b.size - a.size)[0] ?? [1, new Map()];
  const missing: string[] = [];
  for (let index = 1; index <= of && missing.length < 100; index++)
    if (!split.has(index)) missing.push(`${index}/${of}`);
  throw new InputError({
    message: `${of - split.size} of ${of} shards are missing or unfinished: ${missing.join(", ")}`,
    mend: "give the sweep's command again for each of them, or name the folders that hold them",
  });
}

async function* interleaved(journals: readonly Journal[], total: number): AsyncGenerator<RunResult> {
  const readers = journals.map((journal) => journal.read());
  try {
    for (let position = 0; position < total; position++) yield (await readers[position % readers.length].next()).value;
  } finally {
    for (const reader of readers) await reader.return(undefined);
  }
}

/** All the results of a sweep in order, from the folders of its shards. */
export async function mergeFolders(paths: readonly string[]) {
  const manifests = paths.map((path) => {
    const manifest = manifestIn(path);
    if (!manifest) throw new InputError({ message: `there is no sweep in "${path}"` });
    return manifest;
  });
  const [manifest] = manifests;
  const journals = paths.flatMap((path, k) => {
    const differs = difference(manifests[k], manifest);
    if (differs) throw new InputError({ message: `"${path}" holds another sweep than "${paths[0]}": ${differs}` });
    return readdirSync(path).flatMap((name) => {
      const [, index, of] = JOURNAL.exec(name)?.map(Number) ?? [];
      return index >= 1 && index <= of ? journalIn(path, manifest, { index, of }) : [];
    });
  });
  const total = manifest.runs * manifest.sheet.labels.length;
  const shards = await completeShards(journals, total);
  return { manifest, results: () => interleaved(shards, total) };
}
