// The audit in the library. It gives what `pushout audit --format json` prints.
import type { Spec } from "../../algebra/csets/types.ts";
import { InputError } from "../../model/errors.ts";
import type { TypedModel } from "../../model/values/typed.ts";
import { checkKeys, withSettings } from "../../simulation/settings.ts";
import type { Design } from "../design.ts";
import { checkCounts, readerOf, type SweepOptions } from "../sweep/study.ts";
import { sweepGrid } from "../sweep/vary.ts";
import { execute } from "../workers/executor.ts";
import { audit as auditModel } from "./audit.ts";
import { DEFAULT_RUNS, LEAST_RUNS } from "./runs.ts";
import { auditRecord, rowsOf } from "./table.ts";

const OPTIONS = ["params", "schedule", "seed", "runs", "maxEvents", "data", "threads", "signal", "vary"] as const;

/** `runs` is of each schedule: 30 by default, and at least 20. */
export type AuditOptions<Params extends string = string> = Pick<SweepOptions<Params>, (typeof OPTIONS)[number]>;

export type AuditResult = ReturnType<typeof auditRecord> & { readonly rows: ReturnType<typeof rowsOf> };

/** Runs a model under the schedules that apply, or those of `vary`, and says whether its result depends on them. */
export async function audit<S extends Spec = Spec, O extends string = string, P extends string = string>(
  written: TypedModel<S, O, P>,
  options: NoInfer<AuditOptions<P>>,
): Promise<AuditResult> {
  checkKeys(options, OPTIONS, "option");
  checkCounts(options);
  const { seed, runs = DEFAULT_RUNS, maxEvents, data, threads, signal, vary } = options;
  if (runs < LEAST_RUNS) throw new InputError({ message: `an audit needs at least ${LEAST_RUNS} runs, not ${runs}` });
  const model = withSettings(written, options);
  const varied = Object.entries(vary ?? {});
  const grid = varied.length > 0 ? sweepGrid(model, varied, { seed }) : undefined;
  const read = readerOf(data);
  const perform = (design: Design) => execute(design, { threads, signal });
  const result = await auditModel(model, { seed, runs, maxEvents, grid, read, perform });
  return { ...auditRecord(result), rows: rowsOf(result) };
}
