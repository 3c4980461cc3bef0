// The files of `--init` and `--save`. Neither text is ever held whole, so a state may be as large as a run's world.
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip, gzipSync } from "node:zlib";
import type { Start } from "../../experiment/design.ts";
import { checkWritable } from "../../formats/states/acset.ts";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { Run } from "../../simulation/run.ts";
import { acsetFromRun, readVars, stateReader, varsJson, varsPath } from "../../simulation/states/acset-state.ts";
import { read } from "../load.ts";
import { type OutputFiles, writeWhole } from "../output/file.ts";
import { say, warn } from "../output/messages.ts";

/** A gzip file is known by its first two bytes, since a pipe has no name to go by. */
async function bytesOf(path: string): Promise<AsyncIterable<Buffer>> {
  const chunks = createReadStream(path)[Symbol.asyncIterator]();
  const { value: first = Buffer.of() } = await chunks.next();
  async function* all() {
    yield first;
    yield* chunks;
  }
  // A failure also ends the stream that is returned, and is reported by its reader.
  return first[0] === 0x1f && first[1] === 0x8b ? pipeline(Readable.from(all()), createGunzip(), () => {}) : all();
}

async function* textOf(path: string): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const bytes of await bytesOf(path)) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    const gzip = code.startsWith("Z_") && "its gzip data is damaged or cut short";
    const reason = code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? "it is not UTF-8 text" : gzip || systemReason(error);
    throw new InputError({ message: `cannot read "${path}": ${reason}` });
  }
}

/** Its hash is that of the state's text followed by that of its vars. */
export async function readState(path: string, model: Model): Promise<Start> {
  const [reader, hash] = [stateReader(model, path), createHash("sha256")];
  for await (const text of textOf(path)) {
    reader.write(text);
    hash.update(text);
  }
  const state = reader.end();
  for (const { object, field, rows } of state.gaps) {
    const { name, fields } = model.schema.objects[object];
    say(
      `note: "${path}" has no ${name}.${fields[field].name} in ${rows.length} of ${state.tables[object].size} rows, which take its default`,
    );
  }
  const beside = varsPath(path);
  const text = model.vars.length > 0 && existsSync(beside) ? read({ path: beside }) : undefined;
  if (model.vars.length > 0 && text === undefined)
    say(`note: there is no "${beside}", so the vars have their first values`);
  const vars = text === undefined ? [] : readVars(model, text, beside);
  return { kind: "init", path, sha256: hash.update(text ?? "").digest("hex"), state, vars };
}

/** Gives the function that saves a run's state. It may replace `init`, the file that the run started from. */
export function claimState(outputs: OutputFiles, model: Model, path: string, init?: string): (run: Run) => void {
  if (/\.(csv|tsv|xlsx?|parquet)(\.gz)?$/i.test(path)) {
    const mend = "--tables FOLDER writes a CSV file for each object; for a state that --init reads, give a .json file";
    throw new InputError({ message: `--save writes JSON, which "${path}" would not seem to be`, mend });
  }
  checkWritable(model.schema);
  const openAcset = outputs.claim(path, init);
  const [hasVars, isDevice] = [model.vars.length > 0, path.startsWith("/dev/")];
  if (hasVars && isDevice) warn([{ message: `the vars are not saved, since no file can stand beside "${path}"` }]);
  const openVars = hasVars && !isDevice ? outputs.claim(varsPath(path), init && varsPath(init)) : undefined;
  return (run) => {
    const output = openAcset();
    try {
      // A gzip file may be a series of members, each packed by itself.
      for (const text of acsetFromRun(run)) output.write(/\.gz$/i.test(path) ? gzipSync(text) : text);
      output.commit();
    } finally {
      output.discard();
    }
    if (openVars) writeWhole(openVars, varsJson(model, run.vars()));
  };
}
