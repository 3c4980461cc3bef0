import type { FigureOptions } from "../figures/figures.ts";
import type { ModelOptions, StartOptions } from "../load.ts";
import type { TableFlags } from "../output/part-tables.ts";

/** The flags of `pushout run`. */
export interface RunFlags extends ModelOptions, StartOptions, FigureOptions, TableFlags {
  readonly draws?: string;
  readonly species?: string;
  readonly speciesBy?: readonly string[];
  readonly seed?: number;
  readonly runs?: number;
  readonly run?: number;
  readonly threads?: number;
  readonly maxEvents?: number;
  readonly stats?: string;
  readonly events?: string;
  readonly save?: string;
  readonly checkpoint?: string;
  readonly profile?: boolean;
}
