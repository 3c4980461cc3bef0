export type { BlockScope } from "./block.ts";
export type { FlowScope, RuleScope } from "./clauses.ts";
export type { ScheduleOptions, ViewOptions } from "./declarations.ts";
export { series } from "./expressions/data.ts";
export { date, delta, type Expr, elapsed, fn, type Operand, random, time, typed } from "./expressions/expr.ts";
export type { Fields, Query, Selection } from "./expressions/query.ts";
export { iff, type PartOf, type Ref, type Settable } from "./expressions/ref.ts";
export {
  Beta,
  Binomial,
  ContinuousHazard,
  DiscreteHazard,
  type Distribution,
  draw,
  Exponential,
  Gamma,
  Geometric,
  Immediate,
  LogNormal,
  LogUniform,
  NegativeBinomial,
  Normal,
  Poisson,
  prior,
  type Timer,
  Uniform,
  UniformInt,
  Weibull,
} from "./expressions/timers.ts";
export { type ModelBuilder, model, type TimedRule } from "./model.ts";
