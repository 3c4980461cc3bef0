// What is known of a constant beyond its value. It is kept beside the model, so no plan or hash depends on it.
import type { Expr } from "./model.ts";

export type Constant = Extract<Expr, { kind: "constant" }>;

interface ConstantOrigin {
  /** Whether `--set` could change it. */
  readonly tunable?: boolean;
  /** The file that holds the string literal. */
  readonly file?: string;
  /** The date that it was written as. */
  readonly date?: string;
  /** The operation that gave it, for display. */
  readonly written?: Expr;
}

const origins = new WeakMap<Expr, ConstantOrigin>();

export const originOf = (expr: Expr): ConstantOrigin => origins.get(expr) ?? {};

export function withOrigin(expr: Constant, origin: ConstantOrigin): Constant {
  origins.set(expr, origin);
  return expr;
}
