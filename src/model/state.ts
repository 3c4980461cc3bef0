import type { Instance } from "../algebra/csets/instance.ts";
import type { Value } from "../algebra/csets/schema.ts";

/** A world at one instant. Rows move as parts go, so a part is known by its birth number. */
export interface State {
  /** Each table's rows are oldest first. */
  readonly instance: Instance;
  /** For each object and row. All objects share one count, from 1. */
  readonly births: readonly (readonly number[])[];
  /** The last birth number given out. */
  readonly born: number;
  readonly vars: readonly Value[];
}

/** One firing: the rule's index, and the birth numbers of L's parts and of the new ones. */
export interface Firing {
  readonly rule: number;
  readonly matched: readonly number[];
  readonly created: readonly number[];
}
