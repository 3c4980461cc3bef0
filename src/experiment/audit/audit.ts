// Does a model's result depend on timing? Runs it under several schedules, from the same worlds, and compares.

import type { DataPath } from "../../formats/data.ts";
import { withTiesTogether } from "../../frontend/check/analysis/ties.ts";
import { listed } from "../../frontend/check/report.ts";
import { InputError, RunError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { prepare } from "../../simulation/prepare.ts";
import { HAZARD_LIMIT, isPastHazardLimit } from "../../simulation/statistics.ts";
import { type Design, modelOf, type RunResult, type Setting } from "../design.ts";
import type { Grid } from "../sweep/grid.ts";
import { plan } from "../sweep/plan.ts";
import { execute } from "../workers/executor.ts";
import { type Comparison, compare, VERDICTS, type Verdict } from "./compare.ts";
import type { Ensemble } from "./measures.ts";
import { type CommonTimes, commonTimes, type Trace, traceOf } from "./traces.ts";
import {
  changesOf,
  conflictPolicies,
  everyTurn,
  followsPolicyOrder,
  gridOfChanges,
  isExact,
  type ScheduleChange,
  stepOf,
} from "./variations.ts";

export interface AuditRequest extends Pick<Design, "seed" | "runs" | "maxEvents"> {
  /** The settings to compare with the first of them. Default: all that apply, against the model's own. */
  readonly grid?: Grid;
  readonly read: (file: DataPath) => string;
  /** Does the runs. It is called for the reference, and then for the rest. `total` is the whole audit's runs, as now known. */
  readonly perform?: (design: Design, total: number) => AsyncIterable<RunResult>;
}

export interface AuditArm extends Ensemble {
  readonly label: string;
  readonly setting: Setting;
  /** Firings lost to conflicts, and the largest AΔ, in all its runs. */
  readonly conflicts: number;
  readonly hazard: number;
}

export interface Variant extends AuditArm {
  readonly comparisons: readonly Comparison[];
  readonly verdict: Verdict;
}

export interface Audit extends Pick<Design, "seed" | "runs"> {
  readonly verdict: Verdict;
  readonly reference: AuditArm;
  readonly variants: readonly Variant[];
  readonly times: readonly number[];
  readonly notes: readonly string[];
}

/** Rules named in a note. */
const NAMED = 4;

const gravest = (items: readonly { readonly verdict: Verdict }[]): Verdict =>
  VERDICTS.find((verdict) => items.some((item) => item.verdict === verdict)) ?? "too few values";

/** With `brief`, a phase goes by its first member. */
function labelOf({ factors, rows }: Grid, row: number, brief: boolean): string {
  const words = factors.flatMap(({ name }, k) => {
    const text = rows[row][k];
    if (text === null) return [];
    return `${name}=${brief && name === "phase" ? text.replace(/,[^;]*/g, "…").replaceAll("; ", ";") : text}`;
  });
  return words.join(" ");
}

function ownLabel(model: Model): string {
  const { update, integrator } = model.schedule;
  return update === "events" && !isExact(model) ? `integrator=${integrator}` : `update=${update}`;
}

async function trialsOf(
  base: Model,
  grid: Grid,
  common: CommonTimes,
  options: AuditRequest,
  schedules: number,
  twin = false,
): Promise<AuditArm[]> {
  const { seed, runs, maxEvents, read, perform = (design) => execute(design) } = options;
  const { design } = plan(base, grid, { seed, runs, maxEvents, read, firings: true });
  const trials = design.settings.map((setting, row) => ({
    label: labelOf(grid, row, !options.grid) || ownLabel(base),
    setting,
    model: modelOf(base.declarations, setting),
    traces: [] as Trace[],
    conflicts: 0,
    hazard: 0,
  }));
  for await (const result of perform({ ...design, twin }, runs * schedules)) {
    const trial = trials[result.setting];
    trial.traces.push(traceOf(result, common));
    for (const { rejected, largestHazard } of result.stats?.rules ?? []) {
      trial.conflicts += rejected.conflict;
      trial.hazard = Math.max(trial.hazard, largestHazard);
    }
  }
  return trials;
}

/** The changes that apply, less a run in continuous time if the model's streams rule that out. */
function applicable(model: Model, options: AuditRequest, notes: string[]): ScheduleChange[] {
  return changesOf(model).filter((change) => {
    if (change.update !== "events" || model.schedule.streams === "shared") return true;
    const { declarations, settings, data } = plan(model, gridOfChanges([change]), options).design;
    try {
      prepare(modelOf(declarations, settings[0]), data);
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notes.push(`update=events is left out: ${error.diagnostics[0].message}.`);
      return false;
    }
  });
}

const namedRules = (names: readonly string[]) =>
  listed(names.length > NAMED ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names);

/** `rules` are those that `update events` would refuse until they say how their ties fire. */
function tiesNotes(trials: readonly AuditArm[], rules: readonly string[]): string[] {
  if (rules.length === 0 || !trials.some(({ model }) => model.schedule.update === "events")) return [];
  return [
    `Under update=events, the tied firings of ${namedRules(rules)} were run together, as with "ties together". To run that schedule by itself, state "ties together" or "ties in_turn".`,
  ];
}

function stepNotes(trials: readonly AuditArm[], chosen: boolean): string[] {
  const stepped = trials.filter(({ model }) => model.schedule.update !== "events");
  const steps = new Set(stepped.map(({ model }) => model.schedule.step));
  const [{ model }] = trials;
  const notes: string[] = [];
  const names = everyTurn(model, chosen ? Math.max(...steps) : stepOf(model)).map(({ name }) => name);
  if (names.length > 0 && (steps.size > 1 || !chosen)) {
    const rules = namedRules(names);
    const ring = names.length > 1 ? "ring" : "rings";
    const meaning = "at half the step, such a rule either sits out every other step or rings twice as often";
    const upshot =
      steps.size > 1
        ? "A shorter step is then another model, not a closer approximation."
        : "So the step is not varied.";
    notes.push(
      `Halving the step changes what the rules mean: ${rules} ${ring} at every turn, and ${meaning}. ${upshot}`,
    );
  }
  if (trials.every((trial) => isExact(trial.model)) && trials.some(({ setting }) => setting.step !== undefined))
    notes.push("The step does nothing under update=events, where rules and flows run in continuous time.");
  const hazard = Math.max(...trials.map((trial) => trial.hazard));
  if (isPastHazardLimit(hazard) && trials.some((trial) => trial.model.schedule.update === "events")) {
    notes.push(
      `An agent's total rate times the step reached ${Number(hazard.toPrecision(3))}. Above ${HAZARD_LIMIT}, steps may differ from update=events just by being long; --step sets a shorter one.`,
    );
  }
  return notes;
}

function limitSize({ observables, rules }: Model, runs: number, { times }: CommonTimes): void {
  if (runs * times.length * (observables.length + rules.length) <= LIMITS.auditCells) return;
  throw new InputError({
    message: `an audit holds at most ${LIMITS.auditCells} values`,
    mend: "give fewer --runs or a longer --sample, or choose fewer schedules with --vary",
  });
}

/** A grid of one setting is compared with the model as it is. */
function withReference({ factors, rows }: Grid): Grid {
  return { factors, rows: rows.length > 1 ? rows : [factors.map(() => null), ...rows] };
}

export async function audit(written: Model, options: AuditRequest): Promise<Audit> {
  const ties = withTiesTogether(written);
  const model = { ...written, declarations: ties.declarations };
  const { seed, runs, grid: chosen } = options;
  const notes: string[] = [];
  const { factors, rows } = chosen ? withReference(chosen) : gridOfChanges([{}, ...applicable(model, options, notes)]);
  const { settings } = plan(model, { factors, rows }, options).design;
  if (rows.length === 1 && model.schedule.phases.length === 0)
    throw new InputError({ message: "the model has no timed rule and no flow, so it has no timing to audit" });
  const common = commonTimes(settings.map((setting) => modelOf(model.declarations, setting)));
  limitSize(model, runs * rows.length, common);

  // Two runs that shared their draws could not change places, as the test assumes, so the reference has its own.
  const [reference] = await trialsOf(model, { factors, rows: rows.slice(0, 1) }, common, options, rows.length, true);
  if (reference.traces.every(({ failure }) => failure))
    throw new RunError({ message: `every run failed under ${reference.label}, so there is nothing to compare with` });
  const policyMatters = reference.conflicts > 0 || followsPolicyOrder(model);
  const policies = chosen || !policyMatters ? [] : gridOfChanges(conflictPolicies(model)).rows;
  const rest = [...rows.slice(1), ...policies];
  if (rest.length === 0)
    throw new InputError({
      message: "every phase fixes its own regime, and no other choice applies",
      mend: "name one with --vary",
    });
  const others = await trialsOf(model, { factors, rows: rest }, common, options, 1 + rest.length);

  const variants = compare(reference, others, seed).map((comparisons, k) => ({
    ...others[k],
    comparisons,
    verdict: gravest(comparisons),
  }));
  notes.push(
    ...stepNotes([reference, ...others], chosen !== undefined),
    ...tiesNotes([reference, ...others], ties.rules),
  );
  return { verdict: gravest(variants), seed, runs, reference, variants, times: common.times, notes };
}
