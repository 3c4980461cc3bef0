// model → plan → JavaScript
import type { Model } from "../model/model.ts";
import { emit, type Programs } from "./emit/index.ts";
import type { PlanOptions } from "./plan/firing.ts";
import { planModel } from "./plan/index.ts";
import type { Plan } from "./plan/plan.ts";

export type CompileOptions = PlanOptions;

export interface Compiled extends Programs {
  readonly plan: Plan;
}

export function compile(model: Model, options: CompileOptions = {}): Compiled {
  const plan = planModel(model, options);
  return { plan, ...emit(plan) };
}
