// Ctrl-C, SIGTERM and the SIGHUP of a terminal that is closed. They are noted, so that the work can stop where its output is whole.
import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A launcher may pass on a signal that the terminal has sent too, so only a later one is the user insisting. */
const ECHO = 1000;
/** Milliseconds for which a run keeps signals waiting. */
const SLICE = 50;
const LONGEST_STRIDE = 64;

export class Interrupted extends Error {
  readonly at = performance.now();

  constructor(readonly signal: (typeof SIGNALS)[number]) {
    super(signal);
  }

  /** Dying of the signal, and not just exiting, tells a shell to leave its loop too. */
  raise(): void {
    process.exitCode = 128 + constants.signals[this.signal];
    process.removeAllListeners(this.signal).kill(process.pid, this.signal);
  }
}

let controller: AbortController | undefined;

/** From the first call on, a signal only aborts what this returns, with an `Interrupted`. */
export function catchSignals(): AbortSignal {
  if (controller) return controller.signal;
  const caught = new AbortController();
  controller = caught;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      const interrupted = new Interrupted(signal);
      caught.abort(interrupted);
      // A hang-up is nobody insisting.
      if (signal !== "SIGHUP" && interrupted.at > caught.signal.reason.at + ECHO) interrupted.raise();
    });
  }
  return caught.signal;
}

/** Tells a busy loop when to let signals in. While its turns are short, it seldom reads the clock. */
export class Pacer {
  private stride = 1;
  private left = 1;
  private looked = performance.now();
  private paused = this.looked;

  due(): boolean {
    if (--this.left > 0) return false;
    const now = performance.now();
    this.stride = this.left = now < this.looked + 1 ? Math.min(2 * this.stride, LONGEST_STRIDE) : 1;
    this.looked = now;
    return now > this.paused + SLICE;
  }

  /** Throws if a signal has come. */
  async pause(): Promise<void> {
    await new Promise(setImmediate);
    catchSignals().throwIfAborted();
    this.paused = performance.now();
  }
}
