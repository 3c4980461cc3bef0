// What the executor needs of a place where runs are done.
import type { Batch, RunResult } from "../design.ts";

/** What is still to do. `seconds` is for one thread, and is infinite until a run has ended. */
export interface RemainingWork {
  readonly runs: number;
  readonly seconds: number;
}

/** A place where runs are done. */
export interface Backend {
  /** How long a batch should take for the cost of sending it not to matter. */
  readonly batchSeconds: number;
  /** How many batches it will now have under way. */
  capacity(outlook: RemainingWork): number;
  /** The results of the batch's first runs, at least one. */
  perform(batch: Batch): Promise<RunResult[]>;
  close(): Promise<void>;
}
