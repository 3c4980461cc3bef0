// The finished runs of one shard, in order, a line each. Lines are only ever added, and each carries a checksum.
// A reader takes the run that it expects next and skips all else: a torn line, or a run that was written twice.
import { appendFileSync, closeSync, createReadStream, existsSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError, RunError } from "../../model/errors.ts";
import { positionOf, type RunResult, type Shard } from "../design.ts";
import { sha256 } from "../fingerprint.ts";
import { checkSpooled, isIntact } from "../part-tables/spool.ts";
import { decode, encode, restored } from "../workers/wire.ts";

const CHECKSUM_LENGTH = 16;

/** Where the runs of a sweep with `--tables` keep their rows, in its folder. */
export const rowsIn = (folder: string): string => join(folder, "rows");

export class Journal {
  /** `key` stands for the design, so that a line from another never passes its checksum. */
  constructor(
    private readonly path: string,
    private readonly key: string,
    private readonly runs: number,
    readonly shard: Shard,
  ) {}

  async *read(): AsyncGenerator<RunResult> {
    if (!existsSync(this.path)) return;
    const input = createReadStream(this.path);
    let expected = this.shard.index - 1;
    try {
      for await (const line of createInterface({ input })) {
        const text = line.slice(CHECKSUM_LENGTH + 1);
        if (!line.startsWith(this.checksum(text))) continue;
        const result = decode<RunResult>(text);
        if (positionOf(result, this.runs) !== expected) continue;
        const tables = result.tables && { ...result.tables, folder: rowsIn(dirname(this.path)) };
        if (tables && !isIntact(tables)) continue;
        expected += this.shard.of;
        yield restored({ ...result, ...(tables && { tables }) });
      }
    } catch (error) {
      throw new InputError({ message: `cannot read "${this.path}": ${systemReason(error)}` });
    } finally {
      input.destroy();
    }
  }

  /** The runs that are recorded, and then those of `rest`, each of which is recorded before it is handed on. */
  async *resume(rest: (done: number) => AsyncIterable<RunResult>): AsyncGenerator<RunResult> {
    let done = 0;
    for await (const result of this.read()) {
      done++;
      yield result;
    }
    const descriptor = this.writing(() => openSync(this.path, "a"));
    try {
      // The first line break ends any line that a kill left torn.
      let lead = "\n";
      for await (const result of rest(done)) {
        checkSpooled(result.tables);
        const text = encode({ ...result, tables: result.tables && { ...result.tables, folder: undefined } });
        this.writing(() => appendFileSync(descriptor, `${lead}${this.checksum(text)} ${text}\n`));
        lead = "";
        yield result;
      }
    } finally {
      closeSync(descriptor);
    }
  }

  private checksum(text: string): string {
    return sha256(this.key + text).slice(0, CHECKSUM_LENGTH);
  }

  private writing<T>(act: () => T): T {
    try {
      return act();
    } catch (error) {
      throw new RunError({ message: `cannot write "${this.path}": ${systemReason(error)}` });
    }
  }
}
