// The rows of one run of many may not fit in memory, and must wait for those of earlier runs. So they go to a file.
import { createHash } from "node:crypto";
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { systemReason } from "../../loader/system-errors.ts";
import { RunError } from "../../model/errors.ts";
import type { RowSink } from "../../simulation/states/part-rows.ts";

/** What a run has written to its file. */
export interface Spooled {
  /** The folder is left out in a journal, which may be moved. */
  readonly folder?: string;
  readonly file: string;
  /** The table and the number of bytes of each stretch of the file. */
  readonly pieces: readonly (readonly [table: number, bytes: number])[];
  readonly sha256: string;
  /** Why the file is not whole. This is the disk's fault, and no failure of the run. */
  readonly fault?: string;
}

/** The rows of a table are held until they have this many characters. */
const HELD = 1 << 18;

export class Spool {
  private readonly held: string[] = [];
  private readonly pieces: [number, number][] = [];
  private readonly hash = createHash("sha256");
  private length = 0;
  private fault: string | undefined;

  constructor(
    private readonly folder: string,
    private readonly file: string,
  ) {}

  readonly write: RowSink = (table, rows) => {
    this.held[table] = (this.held[table] ?? "") + rows;
    if (this.held[table].length >= HELD) this.flush(table);
  };

  finish(): Spooled {
    this.held.forEach((_, table) => void this.flush(table));
    const { folder, file, pieces, fault } = this;
    return { folder, file, pieces, sha256: this.hash.digest("hex"), ...(fault && { fault }) };
  }

  /** The file is never truncated: a second process that makes the same run writes the same bytes to the same places. */
  private flush(table: number): void {
    const [bytes, path] = [Buffer.from(this.held[table]), join(this.folder, this.file)];
    this.held[table] = "";
    if (this.fault || bytes.length === 0) return;
    try {
      withFile(path, constants.O_WRONLY | constants.O_CREAT, (descriptor) => {
        for (let done = 0; done < bytes.length; )
          done += writeSync(descriptor, bytes, done, bytes.length - done, this.length + done);
      });
    } catch (error) {
      this.fault = `cannot write "${path}": ${systemReason(error)}`;
    }
    this.hash.update(bytes);
    this.pieces.push([table, bytes.length]);
    this.length += bytes.length;
  }
}

function withFile(path: string, flags: number, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, flags);
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function checkSpooled(spooled: Spooled | undefined): void {
  if (spooled?.fault) throw new RunError({ message: spooled.fault });
}

export function readSpooled({ folder = "", file, pieces }: Spooled, use: (table: number, rows: Buffer) => void): void {
  if (pieces.length === 0) return;
  withFile(join(folder, file), constants.O_RDONLY, (descriptor) => {
    for (const [table, length] of pieces) {
      const bytes = Buffer.allocUnsafe(length);
      if (readSync(descriptor, bytes) < length) throw new Error("a file of rows is cut short");
      use(table, bytes);
    }
  });
}

/** Whether the file still holds what the run wrote. */
export function isIntact(spooled: Spooled): boolean {
  const hash = createHash("sha256");
  try {
    readSpooled(spooled, (_, bytes) => hash.update(bytes));
  } catch {
    return false;
  }
  return !spooled.fault && hash.digest("hex") === spooled.sha256;
}
