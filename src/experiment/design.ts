// What an experiment asks for, and what each of its runs gives back. Both are plain data.

import type { Value } from "../algebra/csets/schema.ts";
import type { DataFiles } from "../formats/data.ts";
import type { Checkpoint } from "../formats/states/checkpoint.ts";
import { check } from "../frontend/check/check.ts";
import { type OverrideTexts, parseOverrides } from "../frontend/language/overrides.ts";
import type { Diagnostic } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import type { Declaration } from "../model/syntax.ts";
import type { Raw } from "../simulation/checkpoints/raw.ts";
import type { RunStats } from "../simulation/run.ts";
import type { StateFiles } from "../simulation/states/acset-state.ts";
import type { PartTables } from "../simulation/states/part-rows.ts";
import type { Spooled } from "./part-tables/spool.ts";

/** Changes to the model, as flags spell them: `{ set: ["beta=0.3"], update: "random" }`. `{}` changes nothing. */
export type Setting = OverrideTexts;

/** What takes the place of the `init` blocks, read once for all runs. `kind` is the flag's name. */
export type Start = { readonly path: string; readonly sha256: string } & (
  | ({ readonly kind: "init" } & StateFiles)
  | { readonly kind: "resume"; readonly checkpoint: Checkpoint<Raw> }
);

/** Runs 1 to `runs` of each setting. Run k has the same random streams under all settings with one seed. */
export interface Design {
  /** A checked model's `declarations`. */
  readonly declarations: readonly Declaration[];
  readonly settings: readonly Setting[];
  /** The files of all the settings. No run reads a disk. */
  readonly data: DataFiles;
  readonly seed: number;
  /** For each setting, the seed of its runs, if they are not all `seed`. */
  readonly seeds?: readonly number[];
  readonly runs: number;
  readonly maxEvents?: number;
  readonly start?: Start;
  /** Whether each run has the initial world of its number, but independent draws from then on. */
  readonly twin?: boolean;
  /** Whether results have `firings`. */
  readonly firings?: boolean;
  /** If each run writes its parts to a file in `folder`. `leads` has the cells that begin the rows of each setting. */
  readonly tables?: PartTables & { readonly folder: string; readonly leads: readonly string[] };
}

export interface RunResult {
  /** An index into the design's settings. */
  readonly setting: number;
  /** From 1. */
  readonly run: number;
  readonly times: readonly number[];
  /** For each observable of the setting's model, its value at each time; undefined where it is missing. */
  readonly columns: readonly (readonly (Value | undefined)[])[];
  /** If `stop` ended the run: each observable's value at all later times, when every `delta` is 0. */
  readonly afterStop?: readonly (Value | undefined)[];
  /** For each rule, how often it has fired by each time. */
  readonly firings?: readonly (readonly number[])[];
  readonly tables?: Spooled;
  /** Absent if the run failed before its world was built. */
  readonly stats?: RunStats;
  readonly warnings: readonly Diagnostic[];
  readonly seconds: { readonly setup: number; readonly run: number };
  /** Why the run failed. The rows until then are kept. */
  readonly failure?: Diagnostic;
}

/** Every `of`-th run of a design, starting with the `index`-th, which counts from 1. */
export interface Shard {
  readonly index: number;
  readonly of: number;
}

export const ALL_RUNS: Shard = { index: 1, of: 1 };

/** Some runs, by their positions: `first`, `first + stride` and so on. */
export interface Batch {
  readonly first: number;
  readonly stride: number;
  readonly count: number;
  /** No run but the first is begun after this many seconds, so a batch may come back short. */
  readonly seconds: number;
}

/** Where a run comes in its design, from 0: by setting, then by run. */
export const positionOf = ({ setting, run }: Pick<RunResult, "setting" | "run">, runs: number): number =>
  setting * runs + run - 1;

/** How many of a design's `total` runs fall to a shard. */
export const shareOf = (total: number, { index, of }: Shard): number => Math.ceil((total - index + 1) / of);

/** An observable's value in a row of the output, which may lie past the end of a run that has stopped. */
export function valueAt(
  { times, columns, afterStop }: Pick<RunResult, "times" | "columns" | "afterStop">,
  observable: number,
  row: number,
): Value | undefined {
  if (row < times.length) return columns[observable][row];
  return afterStop ? afterStop[observable] : columns[observable].at(-1);
}

export const modelOf = (declarations: Design["declarations"], setting: Setting): Model =>
  check(declarations, parseOverrides(setting));

/** Whether a model calls TypeScript functions, which cannot be sent anywhere. */
export function holdsFunctions(node: unknown): boolean {
  if (typeof node !== "object" || node === null) return typeof node === "function";
  return Object.values(node).some(holdsFunctions);
}
