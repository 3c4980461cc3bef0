// What the forms that read a data file share, and the one of them that is an expression.

import { caller } from "../place.ts";
import { type Expr, expr, type Operand } from "./expr.ts";
import { call } from "./node.ts";

export interface FileOptions {
  /** The names of the columns of a file with no header: "t, src, tgt". */
  readonly columns?: Operand<string>;
}

export interface TimedFileOptions extends FileOptions {
  /** How much of the file's time makes one unit of the model's. Default: 1. */
  readonly unit?: Operand<number>;
  /** The file's time at the model's time 0. Default: 0. */
  readonly start?: Operand<number>;
}

/** The value at `time` of a column of a file, whose path is relative to the module that names it. */
export function series(
  file: Operand<string>,
  options: TimedFileOptions & { readonly column?: Operand<string>; readonly interpolate?: Operand<boolean> } = {},
): Expr<number> {
  return expr(call("series", [file], caller(), options));
}
