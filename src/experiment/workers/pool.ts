// Worker threads.
import { serialize } from "node:v8";
import { Piscina } from "piscina";
import { RunError } from "../../model/errors.ts";
import type { Design, RunResult } from "../design.ts";
import type { FitProblem } from "../fit/problem.ts";
import type { SharedDesign, Work } from "./thread.ts";

let designs = 0;

export function share(design: Design | FitProblem): SharedDesign {
  const own = serialize(design);
  const bytes = new Uint8Array(new SharedArrayBuffer(own.length));
  bytes.set(own);
  return { id: designs++, bytes };
}

export class Pool {
  private readonly piscina: Piscina;

  constructor(threads: number) {
    // The thread's entry point is one folder up, in the sources and in the bundle.
    const filename = new URL("../thread.js", import.meta.url).href;
    this.piscina = new Piscina({ filename, minThreads: threads, maxThreads: threads, recordTiming: false });
    // A thread's fault also rejects its task, and is reported there.
    this.piscina.on("error", () => {});
  }

  async perform<Result = RunResult>(design: SharedDesign, work: Work): Promise<Result[]> {
    try {
      return await this.piscina.run({ design, work });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      throw new RunError({ message: "a thread ran out of memory", mend: "give fewer --threads, or a smaller world" });
    }
  }

  close(): Promise<void> {
    return this.piscina.destroy();
  }
}
