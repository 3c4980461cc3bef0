// `pushout/node`: what needs a file system.
export { type AuditOptions, type AuditResult, audit } from "./experiment/audit/library.ts";
export type { FitMethod } from "./experiment/fit/fit.ts";
export {
  type FitOptions,
  type FitResult,
  fit,
  type LikelihoodOptions,
  likelihood,
  type ObservedColumns,
} from "./experiment/fit/library.ts";
export type { ParamSummary } from "./experiment/fit/summary.ts";
export { type EnsembleOptions, ensemble, type StudyRun, type SweepOptions, sweep } from "./experiment/sweep/study.ts";
export { loadData } from "./loader/data.ts";
export { loadModel } from "./loader/model.ts";
