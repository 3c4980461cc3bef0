// This machine as a place to run. Work begins on the calling thread, and moves to a pool once it proves long.
import { setImmediate } from "node:timers/promises";
import type { Prepared } from "../../simulation/prepare.ts";
import { type Batch, type Design, holdsFunctions, type RunResult } from "../design.ts";
import type { Backend, RemainingWork } from "./backend.ts";
import { Runner } from "./runner.ts";

/** Milliseconds for which the calling thread is held at a time. */
const SLICE = 20;
/** Milliseconds of work by which to judge the rest. The first runs are slow, since their code is cold. */
const TRIAL = 100;
/** Threads take a while to start and to warm up, so they pay only if this many seconds of work are left. */
const WORTHWHILE = 0.4;
/** Reading this much data takes longer than starting threads. */
const LARGE_DATA = 2 ** 20;

export class LocalBackend implements Backend {
  readonly batchSeconds = 0.05;
  private readonly runner: Runner;
  private readonly threads: number;
  private readonly large: boolean;
  private readonly start = performance.now();
  private paused = this.start;
  private closed = false;
  private busy = false;
  private pool: Promise<Pick<Backend, "perform" | "close">> | undefined;

  constructor(
    private readonly design: Design,
    threads: number,
    private readonly wake: () => void,
    first?: Prepared,
  ) {
    this.threads = holdsFunctions(design.declarations) ? 1 : threads;
    this.large = [...design.data.values()].some((text) => text.length > LARGE_DATA);
    this.runner = new Runner(design, () => (performance.now() < this.paused + SLICE ? undefined : this.pause()), first);
  }

  capacity({ runs, seconds }: RemainingWork): number {
    const long = this.large || (performance.now() > this.start + TRIAL && seconds > WORTHWHILE);
    if (!this.pool && this.threads > 1 && long) this.pool = this.open(Math.min(this.threads, runs));
    if (!this.pool) return 1;
    // Each thread has a batch waiting, unless the calling thread is still standing in for one.
    return this.busy ? this.threads : 2 * this.threads;
  }

  async perform(batch: Batch): Promise<RunResult[]> {
    if (this.pool) return (await this.pool).perform(batch);
    this.busy = true;
    try {
      return await this.runner.perform(batch);
    } finally {
      this.busy = false;
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await (await this.pool)?.close();
  }

  private async open(threads: number) {
    const { Pool, share } = await import("./pool.ts");
    const [pool, design] = [new Pool(threads), share(this.design)];
    return { perform: (batch: Batch) => pool.perform(design, batch), close: () => pool.close() };
  }

  private async pause(): Promise<void> {
    this.wake();
    await setImmediate();
    if (this.closed) throw new Error("the experiment has ended");
    this.paused = performance.now();
  }
}
