// The one executor of ensembles, sweeps and audits: a design goes in, and the result of each run comes out.
//
//   const design = { declarations: model.declarations, data, seed: 1, runs: 100, firings: true,
//                    settings: [{ update: "uniform" }, { update: "random", set: ["beta=0.2"] }] };
//   for await (const { setting, run, times, columns, firings, stats, failure } of execute(design)) ...
//
// - Results come in order, by setting and then by run, and but for their `seconds` are the same wherever they ran.
// - Run k of a setting is run k of `pushout run --seed`, with the design's seed or the setting's own from `seeds`.
// - A run that fails, or whose setting is refused, is a result with a `failure`; the others go on. To refuse bad
//   settings first, and to learn their observables and rules, call `modelOf(declarations, setting)`.
// - Only a few batches are done ahead of the reader, so memory does not grow with the number of runs.
// - Small jobs start no threads, and nor do models with TypeScript functions. A thread compiles a setting once,
//   and once for all the settings that differ only in numbers.
// - Leaving the loop, or aborting `signal`, stops all the work. An abort throws the signal's reason.
import { availableParallelism } from "node:os";
import type { Prepared } from "../../simulation/prepare.ts";
import { ALL_RUNS, type Design, type RunResult, type Shard, shareOf } from "../design.ts";
import type { Backend } from "./backend.ts";
import { LocalBackend } from "./local-backend.ts";

export interface ExecuteOptions {
  /** The most threads to use. Default: one for each core. */
  readonly threads?: number;
  readonly signal?: AbortSignal;
  /** Default: all the runs. */
  readonly shard?: Shard;
  /** How many of the shard's runs are done already. */
  readonly skip?: number;
  /** The first setting, if the caller has prepared it already. */
  readonly prepared?: Prepared;
  /** Opens another place to run than this machine. It calls `wake` when its capacity may have grown. */
  readonly backend?: (design: Design, wake: () => void) => Promise<Backend>;
}

/** How many finished batches may wait behind a slow one, for each that is under way. */
const AHEAD = 8;

export async function* execute(design: Design, options: ExecuteOptions = {}): AsyncGenerator<RunResult> {
  const { threads = availableParallelism(), signal, shard = ALL_RUNS, skip = 0 } = options;
  const end = shareOf(design.settings.length * design.runs, shard);
  if (skip >= end) return;
  let resume = () => {};
  const wake = () => resume();
  const backend =
    (await options.backend?.(design, wake)) ??
    new LocalBackend(design, end - skip > 1 ? threads : 1, wake, options.prepared);

  // Here runs are counted within the shard. `waiting` holds the stretches not yet sent, in order.
  const waiting = [{ from: skip, to: end }];
  const finished = new Map<number, RunResult[]>();
  let next = skip;
  let underWay = 0;
  let secondsPerRun = Infinity;
  let fault: { readonly error: unknown } | undefined;

  async function send(from: number, count: number): Promise<void> {
    underWay++;
    try {
      const first = from * shard.of + shard.index - 1;
      const results = await backend.perform({ first, stride: shard.of, count, seconds: 2 * backend.batchSeconds });
      finished.set(from, results);
      secondsPerRun = results.reduce((sum, { seconds }) => sum + seconds.setup + seconds.run, 0) / results.length;
      if (results.length < count) {
        waiting.push({ from: from + results.length, to: from + count });
        waiting.sort((a, b) => a.from - b.from);
      }
    } catch (error) {
      fault ??= { error };
    }
    underWay--;
    wake();
  }

  function dispatch(): void {
    while (waiting.length > 0) {
      const runs = waiting.reduce((sum, { from, to }) => sum + to - from, 0);
      const capacity = backend.capacity({ runs: runs + underWay, seconds: runs * secondsPerRun });
      const [{ from, to }] = waiting;
      if (underWay >= capacity || (finished.size >= AHEAD * capacity && from !== next)) return;
      // Batches shrink toward the end, so that all threads finish together.
      const size = Math.min(backend.batchSeconds / secondsPerRun, runs / capacity, to - from);
      const count = Math.max(1, Math.floor(size));
      if (from + count === to) waiting.shift();
      else waiting[0] = { from: from + count, to };
      void send(from, count);
    }
  }

  signal?.addEventListener("abort", wake);
  try {
    while (next < end) {
      const woken = new Promise<void>((resolve) => {
        resume = resolve;
      });
      signal?.throwIfAborted();
      if (fault) throw fault.error;
      dispatch();
      const results = finished.get(next);
      if (!results) {
        await woken;
        continue;
      }
      finished.delete(next);
      next += results.length;
      for (const result of results) {
        signal?.throwIfAborted();
        yield result;
      }
    }
  } finally {
    signal?.removeEventListener("abort", wake);
    await backend.close();
  }
}
