import type { Type, Value } from "../algebra/csets/schema.ts";
import type { Model } from "../model/model.ts";
import type { Random } from "../random/random.ts";

/**
 * The state, as a builder such as `grid` or `table` changes it. Parts are numbers from 1, and field values are
 * numbers too: see `encode`. A broken `unique` link or too many parts throws a Fault.
 */
export interface BuilderWorld {
  readonly model: Model;
  readonly random: Random;
  /** Oldest first. */
  parts(object: number): Int32Array;
  /** Makes room for `count` more parts, or refuses at once. */
  reserve(object: number, count: number): void;
  /** Makes a part from one value for each field. NaN takes the default. A link may be 0 until it is set. */
  creator(object: number): (values: Float64Array) => number;
  get(object: number, field: number, part: number): number;
  set(object: number, field: number, part: number, value: number): void;
  /** Equal values have equal codes. */
  encode(type: Type, value: Value): number;
}
