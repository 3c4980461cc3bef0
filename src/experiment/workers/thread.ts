// The entry point of a worker thread.
import { deserialize } from "node:v8";
import type { Batch, RunResult } from "../design.ts";
import { Runner } from "./runner.ts";

/** A design in memory that all threads share, so that sending it with every batch costs nothing. */
export interface SharedDesign {
  readonly id: number;
  readonly bytes: Uint8Array;
}

let last: { readonly id: number; readonly runner: Runner } | undefined;

export default function perform({ design, batch }: { design: SharedDesign; batch: Batch }): Promise<RunResult[]> {
  if (last?.id !== design.id) last = { id: design.id, runner: new Runner(deserialize(design.bytes)) };
  return last.runner.perform(batch);
}
