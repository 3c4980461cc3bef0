// Calls from the page to the functions of a worker.
import { type Diagnostic, InputError, RunError } from "../model/errors.ts";

type WorkerService = Record<string, (...args: never[]) => unknown>;

interface WorkerReply {
  readonly id: number;
  readonly value?: unknown;
  readonly faults?: readonly Diagnostic[];
}

export function faultsOf(error: unknown): readonly Diagnostic[] {
  if (error instanceof InputError) return error.diagnostics;
  return [error instanceof RunError ? error.diagnostic : { message: `internal error: ${error}` }];
}

export function serve(service: WorkerService): void {
  self.onmessage = async ({ data: { id, name, args } }: MessageEvent<{ id: number; name: string; args: never[] }>) => {
    try {
      self.postMessage({ id, value: await service[name](...args) } satisfies WorkerReply);
    } catch (error) {
      self.postMessage({ id, faults: faultsOf(error) } satisfies WorkerReply);
    }
  };
}

export class Remote<S extends WorkerService> {
  private readonly worker: Worker;
  private readonly waiting = new Map<number, { since: number; settle: (reply: WorkerReply) => void }>();
  private calls = 0;

  constructor(url: string) {
    this.worker = new Worker(url);
    this.worker.onmessage = ({ data }: MessageEvent<WorkerReply>) => this.settle(data);
    this.worker.onerror = ({ message }) => {
      for (const id of [...this.waiting.keys()]) this.settle({ id, faults: faultsOf(message) });
    };
  }

  /** Milliseconds for which the oldest open call has waited. */
  get silence(): number {
    const [oldest] = this.waiting.values();
    return oldest ? performance.now() - oldest.since : 0;
  }

  /** Any failure comes back as an InputError. */
  call<K extends keyof S>(name: K, ...args: Parameters<S[K]>): Promise<Awaited<ReturnType<S[K]>>> {
    return new Promise((resolve, reject) => {
      const id = this.calls++;
      const settle = ({ value, faults }: WorkerReply) =>
        faults ? reject(new InputError(...faults)) : resolve(value as Awaited<ReturnType<S[K]>>);
      this.waiting.set(id, { since: performance.now(), settle });
      this.worker.postMessage({ id, name, args });
    });
  }

  /** Open calls are never answered, so whatever awaits them ends here too. */
  terminate(): void {
    this.worker.terminate();
    this.waiting.clear();
  }

  private settle(reply: WorkerReply): void {
    this.waiting.get(reply.id)?.settle(reply);
    this.waiting.delete(reply.id);
  }
}
