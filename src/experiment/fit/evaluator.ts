// Spreads the tasks of a fit over threads or a queue. Where a task is done, and with which others, changes no result.
import { setImmediate } from "node:timers/promises";
import { VERSION } from "../../model/version.ts";
import { holdsFunctions } from "../design.ts";
import type { FitJournal } from "./journal.ts";
import type { FitProblem, FitTask, FitTaskResult } from "./problem.ts";
import { TaskRunner } from "./tasks.ts";

export interface EvaluatorOptions {
  readonly threads: number;
  /** The address of a queue whose workers do the tasks. */
  readonly queue?: string;
  /** Called once if no worker has taken a job after a few seconds. */
  readonly onIdle?: (server: string) => void;
  /** Tasks that it has recorded are not done again. */
  readonly journal?: FitJournal;
  readonly signal?: AbortSignal;
}

interface TaskBackend {
  /** How long a batch should take for the cost of sending it not to matter. */
  readonly batchSeconds: number;
  /** How many batches it will have under way. */
  capacity(): number;
  perform(tasks: readonly FitTask[]): Promise<FitTaskResult[]>;
  close(): Promise<void>;
}

function onThisThread(runner: TaskRunner): TaskBackend {
  const perform = async (tasks: readonly FitTask[]) => {
    await setImmediate();
    return runner.perform(tasks);
  };
  return { batchSeconds: 0.05, capacity: () => 1, perform, close: async () => {} };
}

async function onThreads(problem: FitProblem, threads: number): Promise<TaskBackend> {
  const { Pool, share } = await import("../workers/pool.ts");
  const [pool, shared] = [new Pool(threads), share(problem)];
  const perform = (tasks: readonly FitTask[]) => pool.perform<FitTaskResult>(shared, tasks);
  return { batchSeconds: 0.1, capacity: () => 2 * threads, perform, close: () => pool.close() };
}

/** How many threads of this machine a fit will use. */
export const threadsFor = ({ declarations }: FitProblem, { threads, queue }: EvaluatorOptions): number =>
  queue !== undefined || holdsFunctions(declarations) ? 1 : threads;

export class Evaluator {
  private backend: Promise<TaskBackend> | undefined;
  private wake = () => {};
  /** The next batch's size. It follows the time that batches take. */
  private batchSize = 1;

  constructor(
    private readonly problem: FitProblem,
    private readonly options: EvaluatorOptions,
    /** One that the caller has for this problem. The same code would run slower if it were linked again. */
    private readonly runner?: TaskRunner,
  ) {}

  async evaluate(tasks: readonly FitTask[]): Promise<FitTaskResult[]> {
    const { journal, signal } = this.options;
    const results = tasks.map((task) => journal?.take(task));
    const waiting = [...results.keys()].filter((k) => !results[k]);
    if (waiting.length === 0) return results as FitTaskResult[];
    this.backend ??= this.open();
    const backend = await this.backend;
    let underWay = 0;
    let fault: { readonly error: unknown } | undefined;
    const send = async (batch: readonly number[]) => {
      const start = performance.now();
      underWay++;
      try {
        const sent = batch.map((k) => tasks[k]);
        const answers = await backend.perform(sent);
        for (const [i, k] of batch.entries()) results[k] = answers[i];
        journal?.record(sent, answers);
        const fitting = (1000 * backend.batchSeconds * batch.length) / (performance.now() - start);
        this.batchSize = Math.max(1, Math.min(2 * this.batchSize, fitting));
      } catch (error) {
        fault ??= { error };
      }
      underWay--;
      this.wake();
    };
    const wake = () => this.wake();
    signal?.addEventListener("abort", wake);
    try {
      while (waiting.length + underWay > 0 || fault) {
        signal?.throwIfAborted();
        if (fault) throw fault.error;
        // Batches shrink toward the end, so that all threads finish together.
        while (waiting.length > 0 && underWay < backend.capacity())
          void send(waiting.splice(0, Math.ceil(Math.min(this.batchSize, waiting.length / backend.capacity()))));
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
      }
    } finally {
      signal?.removeEventListener("abort", wake);
    }
    return results as FitTaskResult[];
  }

  async close(): Promise<void> {
    // A backend that failed to open has thrown from `evaluate`.
    await (await this.backend?.catch(() => undefined))?.close();
  }

  private async open(): Promise<TaskBackend> {
    const { problem, options } = this;
    const { queue: address, onIdle } = options;
    if (address !== undefined) {
      const { queueOpener } = await import("../workers/queue/client.ts");
      return queueOpener<FitTaskResult>({ address, version: VERSION, onIdle })(problem, () => this.wake());
    }
    const threads = threadsFor(problem, options);
    return threads > 1 ? onThreads(problem, threads) : onThisThread(this.runner ?? new TaskRunner(problem));
  }
}
