// A queue as a place to run. A job may be done twice, so only the first answer to it is taken.
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { RunError } from "../../../model/errors.ts";
import type { Design, RunResult } from "../../design.ts";
import type { FitProblem } from "../../fit/problem.ts";
import type { ExecuteOptions } from "../executor.ts";
import type { Work } from "../thread.ts";
import { decode, restored } from "../wire.ts";
import { answered, CLOSE_TIMEOUT, connect, queueError, REPLY_TIMEOUT, type Server, serverAt } from "./connection.ts";
import { designKey, LIFETIME, pack, type QueueJob, queueName, resultsKey } from "./protocol.ts";

/** Milliseconds between looks for results. */
const POLL = 25;
/** Looks between those at the jobs themselves. */
const POLLS_PER_REVIEW = 40;
/** Jobs kept waiting, beyond one for each that is being done. */
const SPARE = 8;
const ENDED = ["completed", "failed", "unknown"];

interface Pending<Result> {
  readonly resolve: (results: Result[]) => void;
  readonly reject: (error: unknown) => void;
  queued: boolean;
}

export interface QueueOptions {
  readonly address: string;
  readonly version: string;
  /** Seconds for which a server that has gone, or is silent, is waited for. Default: a minute. */
  readonly timeout?: number;
  /** Called once if no worker has taken a job after a few seconds, with the server's host and port. */
  readonly onIdle?: (server: string) => void;
}

class QueueBackend<Result> {
  readonly batchSeconds = 0.5;
  private readonly sweep = randomUUID();
  private readonly pending = new Map<string, Pending<Result>>();
  private readonly queue: Queue<QueueJob>;
  private jobs = 0;
  private active = 0;
  private served = false;
  private closed = false;
  private fault: RunError | undefined;

  constructor(
    private readonly redis: Redis,
    private readonly server: Server,
    private readonly options: QueueOptions,
    private readonly wake: () => void,
    /** Undoes what JSON did to a result. */
    private readonly restore: (result: Result) => Result,
  ) {
    this.queue = new Queue(queueName(options.version), { connection: redis });
    // A fault that lasts fails a command, and is reported there.
    this.queue.on("error", () => {});
  }

  async open(fields: Record<string, string>): Promise<void> {
    await this.timed(this.redis.hset(designKey(this.sweep), fields));
    await this.timed(this.redis.expire(designKey(this.sweep), LIFETIME));
    void this.watch();
  }

  capacity(): number {
    return 2 * this.active + SPARE;
  }

  perform(batch: Work): Promise<Result[]> {
    if (this.fault) return Promise.reject(this.fault);
    const jobId = `${this.sweep}-${this.jobs++}`;
    return new Promise((resolve, reject) => {
      const pending = { resolve, reject, queued: false };
      this.pending.set(jobId, pending);
      const options = { jobId, removeOnComplete: true, removeOnFail: { age: LIFETIME, count: 1000 } };
      this.queue.add("batch", { sweep: this.sweep, batch }, options).then(
        () => {
          pending.queued = true;
        },
        (error) => reject(queueError(this.server, error)),
      );
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    if (this.redis.status === "ready") {
      const removals = [...this.pending.keys()].map((id) => this.queue.remove(id));
      const tidied = Promise.allSettled([...removals, this.redis.del(designKey(this.sweep), resultsKey(this.sweep))]);
      // What a silent server keeps expires by itself.
      await answered(tidied, CLOSE_TIMEOUT).catch(() => {});
    }
    await answered(this.queue.close(), CLOSE_TIMEOUT).catch(() => {});
    this.redis.disconnect();
  }

  private timed<T>(reply: Promise<T>): Promise<T> {
    return answered(reply, this.options.timeout ?? REPLY_TIMEOUT);
  }

  private async watch(): Promise<void> {
    for (let polls = 0; !this.closed && !this.fault; polls++) {
      try {
        await this.timed(polls % POLLS_PER_REVIEW === 0 ? this.review() : this.collect());
        if (polls === 3 * POLLS_PER_REVIEW && !this.served) this.options.onIdle?.(this.server.name);
      } catch (error) {
        this.fault = error instanceof RunError ? error : queueError(this.server, error);
        for (const { reject } of this.pending.values()) reject(this.fault);
      }
      await setTimeout(POLL);
    }
  }

  private async collect(): Promise<void> {
    const answers = Object.entries(await this.redis.hgetall(resultsKey(this.sweep)));
    for (const [id, text] of answers) {
      this.served = true;
      this.pending.get(id)?.resolve(decode<Result[]>(text).map(this.restore));
      this.pending.delete(id);
    }
    if (answers.length > 0) await this.redis.hdel(resultsKey(this.sweep), ...answers.map(([id]) => id));
  }

  /** A worker answers before its job ends, so a job that has ended with no answer never will have one. */
  private async review(): Promise<void> {
    const ids = [...this.pending].flatMap(([id, { queued }]) => (queued ? id : []));
    const states = await Promise.all(ids.map((id) => this.queue.getJobState(id)));
    await this.collect();
    const lost = ids.find((id, k) => ENDED.includes(states[k]) && this.pending.has(id));
    if (lost) {
      const reason = (await this.queue.getJob(lost))?.failedReason;
      throw new RunError({
        message: reason ? `a job failed on the queue: ${reason}` : "the queue has lost a job",
        mend: "with --out, the same command goes on from the runs that are done",
      });
    }
    await this.redis.expire(designKey(this.sweep), LIFETIME);
    this.active = await this.queue.getActiveCount();
    this.served ||= this.active > 0;
    this.wake();
  }
}

/** Gives the function that puts a design or a fit's problem on a queue. A bad address is refused at once. */
export function queueOpener<Result>(options: QueueOptions, restore = (result: Result) => result) {
  const server = serverAt(options.address);
  return async (design: Design | FitProblem, wake: () => void): Promise<QueueBackend<Result>> => {
    const fields = pack(design);
    const backend = new QueueBackend(await connect(server, options.timeout), server, options, wake, restore);
    try {
      await backend.open(fields);
    } catch (error) {
      await backend.close();
      throw queueError(server, error);
    }
    return backend;
  };
}

/** The executor's `backend` for a queue. */
export const onQueue = (options: QueueOptions): NonNullable<ExecuteOptions["backend"]> =>
  queueOpener<RunResult>(options, restored);
