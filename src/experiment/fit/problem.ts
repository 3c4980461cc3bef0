// What is to be fitted to what, and the simulations that a sampler asks for. All of it is plain data.
import type { DataFiles } from "../../formats/data.ts";
import type { Diagnostic } from "../../model/errors.ts";
import type { Declaration } from "../../model/syntax.ts";

/** The data of a fit. */
export interface Observed {
  /** Rising strictly, from 0 or later. */
  readonly times: readonly number[];
  /** `observable` is an index into the model's. NaN is a missing cell. */
  readonly columns: readonly { readonly observable: number; readonly values: readonly number[] }[];
}

export interface FitProblem {
  /** A checked model's `declarations`. */
  readonly declarations: readonly Declaration[];
  readonly data: DataFiles;
  readonly seed: number;
  readonly maxEvents?: number;
  readonly observed: Observed;
  /** The params that a task gives values to, as indices into the model's. */
  readonly params: readonly number[];
}

/** One pass through the data. Its result depends on nothing else, so it may be done anywhere, and done again. */
export interface FitTask {
  /** With the seed, it names the task's random stream. */
  readonly stream: number;
  readonly values: readonly number[];
  /** The size of a particle filter. Without it, the task is one plain simulation. */
  readonly particles?: number;
  /** Asks for one particle's path, carried on to these further times from a stream of that number. */
  readonly forecast?: { readonly times: readonly number[]; readonly stream: number };
}

/** A cell of the data, by its row and its place in `Observed.columns`. */
export interface DataCell {
  readonly row: number;
  readonly column: number;
}

/** Each observable's value at each time; null where it is missing. */
export type SimulatedPath = readonly (readonly (number | string | boolean | null)[])[];

export interface FitTaskResult {
  /** Of a filter: the log of an unbiased estimate of the likelihood. */
  readonly loglik: number;
  /** Of a filter: where its best particle was furthest from the data. See `surprise` in filter.ts. */
  readonly worst?: DataCell & { readonly surprise: number };
  /** Of a plain simulation: its value for each cell of the data, row by row. */
  readonly cells?: readonly number[];
  readonly path?: SimulatedPath;
  /** Why a run with these values failed. */
  readonly failure?: Diagnostic;
  /** Of a filter in which only some particles failed: the estimated chance that a run does. Otherwise all has failed. */
  readonly failedShare?: number;
}

/** Does tasks, wherever that may be, and gives their results in order. */
export type Evaluate = (tasks: readonly FitTask[]) => Promise<FitTaskResult[]>;
