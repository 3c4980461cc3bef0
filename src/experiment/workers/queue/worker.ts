// Takes jobs from a queue and does them on threads, so that this one stays free to renew their leases.
import { setTimeout } from "node:timers/promises";
import { Worker } from "bullmq";
import { Pool, share } from "../pool.ts";
import type { SharedDesign } from "../thread.ts";
import { encode } from "../wire.ts";
import { answered, CLOSE_TIMEOUT, connect, queueError, serverAt } from "./connection.ts";
import { designKey, LIFETIME, type QueueJob, queueName, resultsKey, unpack } from "./protocol.ts";

export interface WorkerOptions {
  readonly address: string;
  readonly version: string;
  readonly threads: number;
  /** Seconds of silence after which a worker counts as dead, and its jobs go to another. */
  readonly lease: number;
  /** Seconds with no job after which to return. Default: never. */
  readonly idle?: number;
  readonly say: (message: string) => void;
}

/** A job that has outlived this many workers is taken to be what kills them. */
const DEATHS = 5;
/** Sweeps whose designs are kept at hand. */
const DESIGNS = 4;

export async function serve({ address, version, threads, lease, idle = Infinity, say }: WorkerOptions): Promise<void> {
  const server = serverAt(address);
  const redis = await connect(server);
  const pool = new Pool(threads);
  const designs = new Map<string, Promise<SharedDesign>>();
  let busy = 0;
  let lastBusy = performance.now();
  let lastFault: string | undefined;

  function designOf(sweep: string): Promise<SharedDesign> {
    const known = designs.get(sweep);
    if (known) return known;
    if (designs.size === DESIGNS) designs.delete([...designs.keys()][0]);
    const design = redis.hgetall(designKey(sweep)).then((fields) => {
      const unpacked = unpack(fields);
      say(`working on sweep ${JSON.stringify(sweep)}`);
      return share(unpacked);
    });
    designs.set(sweep, design);
    return design;
  }

  async function compute({ sweep, batch }: QueueJob): Promise<string> {
    const design = await designOf(sweep);
    // Only computing counts as busy: a silent server must not keep a worker past its idle time.
    busy++;
    try {
      return encode(await pool.perform(design, batch));
    } finally {
      busy--;
      lastBusy = performance.now();
    }
  }

  async function perform(id: string, job: QueueJob): Promise<void> {
    await redis.hset(resultsKey(job.sweep), id, await compute(job));
    await redis.expire(resultsKey(job.sweep), LIFETIME);
  }

  const worker = new Worker<QueueJob>(queueName(version), ({ id, data }) => perform(String(id), data), {
    connection: redis,
    concurrency: threads,
    lockDuration: 1000 * lease,
    stalledInterval: 1000 * lease,
    maxStalledCount: DEATHS,
  });
  worker.on("failed", (_, error) => say(`a job failed: ${error.message}`));
  worker.on("error", (error) => {
    if (error.message !== lastFault) say(queueError(server, error).message);
    lastFault = error.message;
  });
  say(`waiting for jobs at ${server.name}, with ${threads} ${threads === 1 ? "thread" : "threads"}`);

  while (busy > 0 || performance.now() < lastBusy + 1000 * idle) await setTimeout(200);
  // A server that has gone, or is silent, would be waited for without end.
  const silent = await answered(redis.ping(), CLOSE_TIMEOUT).then(
    () => false,
    () => true,
  );
  await worker.close(silent);
  redis.disconnect();
  await pool.close();
}
