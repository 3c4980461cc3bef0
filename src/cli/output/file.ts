// A file that a flag names for output. It is refused before the run, and replaced only once the new one is whole.
import {
  accessSync,
  type BigIntStats,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { systemReason } from "../../loader/system-errors.ts";
import { InputError, RunError } from "../../model/errors.ts";
import { BlockingWriter, stderr, stdout } from "./sink.ts";

export interface Output {
  write(piece: string | Uint8Array): void;
  /** Puts what was written in the file's place. */
  commit(): void;
  /** Leaves the old file as it was. After `commit` it does nothing. */
  discard(): void;
}

/** Opens the output. Until then, an interrupted run leaves nothing behind. */
export type OutputFile = () => Output;

export function writeWhole(open: OutputFile, content: string | Uint8Array): void {
  const output = open();
  try {
    output.write(content);
    output.commit();
  } finally {
    output.discard();
  }
}

/** The file that an output was being written to has been removed by someone else. */
export class LostDraft extends RunError {}

const statOf = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false });

const sameFile = (a: BigIntStats, b: BigIntStats | undefined) => a.dev === b?.dev && a.ino === b.ino;

/** A device, a pipe, or one of our own standard streams: there is nothing to replace. */
function stream(sink: BlockingWriter): OutputFile {
  return () => ({ write: (piece) => sink.write(piece), commit: () => sink.flush(), discard() {} });
}

function replacement(path: string, target: string, mode: number | undefined): Output {
  const draft = join(
    dirname(target),
    `${basename(target).slice(0, 50)}.${Math.random().toString(36).slice(2)}.partial`,
  );
  const descriptor = openSync(draft, "wx");
  if (mode !== undefined) fchmodSync(descriptor, mode);
  const sink = new BlockingWriter(descriptor, `"${path}"`);
  let open = true;
  let intact = true;
  const close = () => {
    if (open) closeSync(descriptor);
    open = false;
  };
  return {
    write(piece) {
      try {
        sink.write(piece);
      } catch (error) {
        intact = false;
        throw error;
      }
    },
    commit() {
      if (!intact) return;
      sink.flush();
      failingAs(path, RunError, close);
      try {
        renameSync(draft, target);
      } catch (error) {
        const Failure = (error as NodeJS.ErrnoException).code === "ENOENT" ? LostDraft : RunError;
        throw new Failure(cannotWrite(path, error));
      }
    },
    discard() {
      close();
      rmSync(draft, { force: true });
    },
  };
}

const cannotWrite = (path: string, error: unknown) => ({ message: `cannot write "${path}": ${systemReason(error)}` });

function failingAs<T>(path: string, Failure: typeof InputError | typeof RunError, act: () => T): T {
  try {
    return act();
  } catch (error) {
    throw new Failure(cannotWrite(path, error));
  }
}

/** The output files of one command, which may be neither its inputs nor each other. */
export class OutputFiles {
  private readonly targets = new Set<string>();

  constructor(private readonly inputs: readonly string[]) {}

  /** Throws an InputError unless `path` can be written. `replaceable` is an input that it may take the place of. */
  claim(path: string, replaceable?: string): OutputFile {
    return failingAs(path, InputError, () => {
      const old = statOf(path);
      if (old?.isFile() && this.inputs.some((input) => input !== replaceable && sameFile(old, statOf(input)))) {
        throw new Error("it is the model or one of its files");
      }
      if (old && sameFile(old, fstatSync(1, { bigint: true }))) return stream(stdout);
      if (old && sameFile(old, fstatSync(2, { bigint: true }))) return stream(stderr);
      if (old && !old.isFile()) return stream(new BlockingWriter(openSync(path, "w"), `"${path}"`));
      if (/(^|[/\\])$/.test(path)) throw new Error("it does not name a file");
      if (old) accessSync(path, constants.W_OK);

      const target = old ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
      if (this.targets.has(target)) throw new Error("two flags name it");
      this.targets.add(target);
      const open = () => replacement(path, target, old && Number(old.mode));
      open().discard();
      return () => failingAs(path, RunError, open);
    });
  }
}
