// `pushout/node`: what needs a file system.
export { type AuditOptions, type AuditResult, audit } from "./experiment/audit/library.ts";
export { type EnsembleOptions, ensemble, type StudyRun, type SweepOptions, sweep } from "./experiment/sweep/study.ts";
export { loadData } from "./loader/data.ts";
export { loadModel } from "./loader/model.ts";
