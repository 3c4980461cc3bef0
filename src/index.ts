// `pushout`: all of the library that needs no file system, so it loads in a browser.
export * from "./algebra/index.ts";
export { readAcset, readAcsetSchema, writeAcset, writeAcsetSchema } from "./formats/states/acset.ts";
export * from "./frontend/builder/index.ts";
export { type ParseOptions, parseModel, printModel } from "./frontend/language/models.ts";
export { type AbmOptions, abmRule, type SpanMatch } from "./frontend/spans/abm-rule.ts";
export { type RuleSpan, spanOf } from "./frontend/spans/span-of.ts";
export { type Diagnostic, InputError, RunError } from "./model/errors.ts";
export type { Model } from "./model/model.ts";
export { show as showExpression, showTimer } from "./model/text/show.ts";
export type { SpecOf, TypedModel } from "./model/values/typed.ts";
export type { Obstacle } from "./reference/why-not.ts";
export type { LoggedEvent, LoggedPart } from "./simulation/log.ts";
export type { Match } from "./simulation/matches.ts";
export {
  type Columns,
  type ForkOptions,
  type Sample,
  type SimulateOptions,
  type Simulation,
  type Snapshot,
  simulate,
} from "./simulation/simulation.ts";
export type { Draft, DraftPart } from "./simulation/states/edit.ts";
export type { RunStats } from "./simulation/statistics.ts";
