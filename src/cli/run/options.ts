import type { FigureOptions } from "../figures/figures.ts";
import type { ModelOptions, StartOptions } from "../load.ts";

/** The flags of `pushout run`. */
export interface RunFlags extends ModelOptions, StartOptions, FigureOptions {
  readonly seed?: number;
  readonly runs?: number;
  readonly run?: number;
  readonly threads?: number;
  readonly maxEvents?: number;
  readonly from?: string;
  readonly stats?: string;
  readonly events?: string;
  readonly save?: string;
  readonly checkpoint?: string;
  readonly profile?: boolean;
}
