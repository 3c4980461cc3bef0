// All that the runs of one model share: its generated programs and its data.
import { type Compiled, type CompileOptions, compile } from "../compiler/compile.ts";
import { costWarnings } from "../compiler/explain/costs.ts";
import { explainPlan } from "../compiler/explain/explain.ts";
import { planModel } from "../compiler/plan/index.ts";
import type { Strategy } from "../compiler/plan/strategies.ts";
import type { DataFiles } from "../formats/data.ts";
import type { Diagnostic } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { type ModelInputs, readInputs } from "./inputs.ts";

export { STRATEGIES } from "../compiler/plan/strategies.ts";

export interface PrepareOptions extends CompileOptions {
  /** Whether runs start from a given state. Like those that are `resumed`, they then skip the `init` blocks. */
  readonly fromState?: boolean;
}

export interface Prepared extends ModelInputs {
  readonly model: Model;
  readonly data: DataFiles;
  readonly options: CompileOptions;
  readonly compiled: Compiled;
  /** If it was compiled for many settings: the values that this one gives the constants which vary. */
  readonly inputs?: Float64Array;
  readonly strategies: readonly Strategy[];
  /** Where the cost of an event must grow with the size of the world, and the `dataWarnings`. */
  readonly warnings: readonly Diagnostic[];
}

export function prepare(model: Model, data: DataFiles = new Map(), options: PrepareOptions = {}): Prepared {
  const inputs = readInputs(model, data, options.resumed || options.fromState);
  const compiled = compile(model, options);
  const { strategies } = compiled.plan;
  const warnings = [...costWarnings(model, compiled.plan), ...inputs.dataWarnings];
  return { model, data, options, compiled, ...inputs, strategies, warnings };
}

/** Each rule's span and plan, as text. */
export function explain(model: Model): string {
  return explainPlan(model, planModel(model));
}
