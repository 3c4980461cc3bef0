// Blocking output. A run seldom yields to the event loop, so a stream would hoard all its rows and miss a closed pipe.

import { fstatSync, writeSync } from "node:fs";
import { systemReason } from "../../loader/system-errors.ts";
import { RunError } from "../../model/errors.ts";
import { Interrupted } from "../interrupt.ts";

/** The reader has gone, as `head` does. */
export class ClosedPipe extends Error {}

const BATCH_LENGTH = 1 << 16;
/** Text goes out at once, until it comes faster than one piece a millisecond for this many pieces. */
const BURST = 1000;

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      // A full pipe that our parent left non-blocking.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Batches text only when it comes in a flood, and never splits a piece between batches. */
export class BlockingWriter {
  private pending = "";
  /** When the writes made so far are paid for, at a millisecond each. */
  private paidAt = 0;

  constructor(
    private readonly descriptor: number,
    private readonly name: string,
  ) {}

  write(piece: string | Uint8Array): void {
    if (typeof piece !== "string") {
      this.flush();
      this.send(piece);
      return;
    }
    this.pending += piece;
    const now = performance.now();
    if (this.paidAt < now + BURST) this.paidAt = Math.max(this.paidAt, now) + 1;
    else if (this.pending.length < BATCH_LENGTH) return;
    this.flush();
  }

  flush(): void {
    const text = this.pending;
    this.pending = "";
    this.send(Buffer.from(text));
  }

  private send(bytes: Uint8Array): void {
    try {
      writeAll(this.descriptor, bytes);
    } catch (error) {
      this.fail(error as NodeJS.ErrnoException);
    }
  }

  protected fail(error: NodeJS.ErrnoException): void {
    // A terminal that is closed fails the next write before its signal is let in.
    if (error.code === "EIO" && fstatSync(this.descriptor).isCharacterDevice()) throw new Interrupted("SIGHUP");
    if (error.code === "EPIPE" || error.code === "ECONNRESET") throw new ClosedPipe();
    throw new RunError({ message: `cannot write ${this.name}: ${systemReason(error)}` });
  }
}

/** There is nowhere to say that a message was lost. */
class MessageWriter extends BlockingWriter {
  protected override fail(): void {}
}

export const stdout = new BlockingWriter(1, "standard output");
export const stderr = new MessageWriter(2, "standard error");
