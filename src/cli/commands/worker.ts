// `pushout worker`
import { availableParallelism } from "node:os";
import { serve } from "../../experiment/workers/queue/worker.ts";
import { VERSION } from "../../model/version.ts";
import { say } from "../output/messages.ts";

interface WorkerFlags {
  readonly queue: string;
  readonly threads?: number;
  readonly lease: number;
  readonly idle?: number;
}

export function worker({ queue, threads = availableParallelism(), lease, idle }: WorkerFlags): Promise<void> {
  return serve({ address: queue, version: VERSION, threads, lease, idle, say });
}
