// The folder of a fit: a record of which fit it is, and the result of each task that is done. A fit is a function of
// its seed and those results, so one that was killed goes on by starting again and looking them up.
import { appendFileSync, createReadStream, existsSync, mkdirSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { DataFiles } from "../../formats/data.ts";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError, RunError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { VERSION } from "../../model/version.ts";
import { fingerprints, sha256 } from "../fingerprint.ts";
import { decode, encode } from "../workers/wire.ts";
import type { FitTask, FitTaskResult, Observed } from "./problem.ts";

const LOG = "fit.log";
const HASH_LENGTH = 16;

/** All that decides a fit's draws, under the words that name each part in a message. */
export type FitIdentity = Readonly<Record<string, string | number>> & { readonly seed: number };

interface IdentifiedFit {
  readonly model: Model;
  readonly data: DataFiles;
  readonly observed: Observed;
  readonly seed: number;
  readonly held: ReadonlySet<string>;
  readonly particles?: number;
  readonly maxEvents?: number;
}

/** `until` and `sample` are left out, since they change no draw: a finished fit can be asked for a longer forecast. */
export function identityOf(path: string, fit: IdentifiedFit, draws: number): FitIdentity {
  const declarations = fit.model.declarations.flatMap((declaration) => {
    if (declaration.kind !== "schedule") return declaration;
    const entries = declaration.entries.filter(({ kind }) => kind !== "until" && kind !== "sample");
    return entries.length > 0 ? { ...declaration, entries } : [];
  });
  const { model, data } = fingerprints(path, { ...fit.model, declarations }, fit.data);
  return {
    version: VERSION,
    seed: fit.seed,
    "model, or a flag that changes it,": model.sha256,
    "model's data": sha256(data.map((file) => file.sha256).join()),
    "--set": [...fit.held].sort().join(),
    "--data": sha256(encode(fit.observed)),
    "--draws": draws,
    "--particles": fit.particles ?? "",
    "--max-events": fit.maxEvents ?? "",
  };
}

const hashOf = (text: string) => sha256(text).slice(0, HASH_LENGTH);

/** A line starts with a line break and a checksum, so one that a kill has torn is skipped and spoils no other. */
const lineOf = (value: unknown) => {
  const text = encode(value);
  return `\n${hashOf(text)} ${text}`;
};

function using<T>(folder: string, Failure: typeof InputError | typeof RunError, act: () => T): T {
  try {
    return act();
  } catch (error) {
    throw new Failure({ message: `cannot use the folder "${folder}": ${systemReason(error)}` });
  }
}

export class FitJournal {
  /** Of the fit that the folder holds, if it holds one. */
  identity: FitIdentity | undefined;
  /** By the hash of the task. */
  private readonly results = new Map<string, FitTaskResult>();

  private constructor(private readonly folder: string) {}

  /** Refuses a folder that holds something else. It need not exist. */
  static async read(folder: string): Promise<FitJournal> {
    const journal = new FitJournal(folder);
    const names = existsSync(folder) ? using(folder, InputError, () => readdirSync(folder)) : [];
    if (!names.includes(LOG)) {
      if (names.every((name) => name.startsWith("."))) return journal;
      throw new InputError({
        message: `"${folder}" holds other files, and no fit`,
        mend: "name a new or empty folder",
      });
    }
    const path = join(folder, LOG);
    const fd = using(folder, InputError, () => openSync(path, "r"));
    for await (const line of createInterface({ input: createReadStream(path, { fd }) })) {
      const text = line.slice(HASH_LENGTH + 1);
      if (!line.startsWith(hashOf(text))) continue;
      const entry = decode<FitIdentity | [string, FitTaskResult][]>(text);
      if (Array.isArray(entry)) for (const [task, result] of entry) journal.results.set(task, result);
      else journal.identity = entry;
    }
    return journal;
  }

  get size(): number {
    return this.results.size;
  }

  /** Makes the folder, or finds that this same fit made it. */
  open(identity: FitIdentity): void {
    const { folder, identity: old } = this;
    this.identity = identity;
    // A fit that was refused before it did anything has no claim on the folder.
    if (!old || this.size === 0) {
      using(folder, InputError, () => mkdirSync(folder, { recursive: true }));
      this.append(identity);
      return;
    }
    const differs = Object.keys(identity).find((key) => identity[key] !== old[key]);
    if (!differs) return;
    // The log repeats a fit only on the engine and the sampler that wrote it.
    if (differs === "version") {
      throw new InputError({
        message: `"${folder}" holds a fit by pushout ${old.version}, which only that release can go on with`,
        mend: "if it was finished, its draws.csv serves run --draws as it is; to fit again, name another folder",
      });
    }
    const mend = "give the command that made it, or another folder";
    throw new InputError({ message: `"${folder}" holds another fit: its ${differs} differs`, mend });
  }

  /** Each result is asked for only once. */
  take(task: FitTask): FitTaskResult | undefined {
    const key = this.keyOf(task);
    const result = this.results.get(key);
    this.results.delete(key);
    return result;
  }

  record(tasks: readonly FitTask[], results: readonly FitTaskResult[]): void {
    this.append(tasks.map((task, k) => [this.keyOf(task), results[k]]));
  }

  /** With the identity in it, two fits that began in one folder at once cannot take each other's results. */
  private keyOf(task: FitTask): string {
    return hashOf(encode([this.identity, task]));
  }

  private append(entry: unknown): void {
    using(this.folder, RunError, () => appendFileSync(join(this.folder, LOG), lineOf(entry)));
  }
}
