// The plan of a model: frozen, plain data that says all that its generated programs will do.
import type { Schema } from "../../algebra/csets/schema.ts";
import type { Atom, Expr, Schedule } from "../../model/model.ts";
import { inputOf } from "../../model/varying.ts";
import type { BlockPlan, BuiltObject } from "./blocks.ts";
import type { EventClocks } from "./clocks/clocks.ts";
import type { FiringPlan, PlanOptions } from "./firing.ts";
import type { ExactSystemPlan } from "./flows/exact.ts";
import type { FlowSystemPlan } from "./flows/flows.ts";
import type { Join } from "./matching/join-plan.ts";
import type { Subject, Watcher } from "./matching/watchers.ts";
import type { SharedSearch } from "./passes/shared-searches.ts";
import type { TurnClocks } from "./passes/turns.ts";
import type { Storage } from "./storage/storage.ts";
import type { Strategy } from "./strategies.ts";

export interface RulePlan<Clocks = EventClocks | TurnClocks> {
  readonly index: number;
  readonly subject: Subject;
  /** The atoms of L. The first `basis` of them carry the clock. */
  readonly atoms: readonly Atom[];
  readonly basis: number;
  readonly clocks: Clocks;
  readonly firing: FiringPlan;
  /** If it fires in rounds: the atoms whose birth numbers order its firings there. */
  readonly ordering?: readonly Atom[];
  /** With `ties in_turn`, if its clocks can tie: they wait for the round, in the order of this priority. */
  readonly inTurn?: { readonly priority?: Expr };
  /** With a log or a profile: how to count its matches. */
  readonly counting?: Join;
  /** The place in the tally of its completion's first obstacle. */
  readonly obstacles: number;
}

/** An observable, a `delta` within one, or an invariant. */
export interface MeasurePlan {
  readonly subject: Subject;
  readonly value: Expr;
}

export interface ProgramPlan extends Storage {
  readonly schema: Schema;
  readonly vars: readonly string[];
  readonly schedule: Schedule;
  readonly options: PlanOptions;
  /** By id. Views and memos are among them. */
  readonly watchers: readonly Watcher[];
  readonly blocks: readonly BlockPlan[];
  readonly built: readonly BuiltObject[];
}

export interface DynamicsPlan extends ProgramPlan {
  readonly rules: readonly RulePlan[];
  /** What the firings of a round can really contend for. Other claims are not made. */
  readonly resources: readonly string[];
  /** Whether fixed delays can start at random times, so that each must remember the time that it counts from. */
  readonly origins: boolean;
  /** Flows that advance once a step: a system for each phase, or under `update events` one in all. */
  readonly flows: readonly FlowSystemPlan[];
  readonly sharedSearches: readonly SharedSearch[];
  readonly exactFlows: readonly ExactSystemPlan[];
  readonly observables: readonly MeasurePlan[];
  readonly invariants: readonly MeasurePlan[];
}

export interface Plan {
  /** `init` is a program of its own, so that the other can treat all that only `init` changes as constant. */
  readonly setup: ProgramPlan;
  readonly dynamics: DynamicsPlan;
  /** The objects that only the builders of `init` change, whose arrays runs can therefore share. */
  readonly onlyBuilt: readonly number[];
  readonly strategies: readonly Strategy[];
  readonly tallySize: number;
}

/** Calls `visit` once for each object and array within plain data, but for constants that vary. */
export function walk(data: unknown, visit: (node: object) => void, seen = new Set<unknown>()): void {
  if (typeof data !== "object" || data === null || seen.has(data) || inputOf(data)) return;
  seen.add(data);
  visit(data);
  for (const child of Object.values(data)) walk(child, visit, seen);
}
