// Which changes of schedule can matter to a model. Each differs from the model's own in one thing.

import { scheduleEntries } from "../../frontend/check/declarations/schedule.ts";
import { type Model, type Phase, type Rule, SCHEDULE_CHOICES, UPDATES } from "../../model/model.ts";
import { fixedDelay, isContinuous, withinStep } from "../../model/timers.ts";
import { phaseTexts } from "../../simulation/checkpoints/schedule-texts.ts";
import type { Grid } from "../sweep/grid.ts";

const ENTRIES = ["update", "integrator", "step", "mode", "rule_order", "phase", "conflict"] as const;

export type ScheduleChange = { readonly [Entry in (typeof ENTRIES)[number]]?: string };

/** A step that the audit chooses keeps the constant rates times the step within this, and a run within so many steps. */
const HAZARD = 0.25;
const MOST_STEPS = 10_000;
/** With more phases than this, not every order is tried. */
const PERMUTED = 3;

const timed = ({ rules }: Model) => rules.filter(({ timer }) => timer.kind !== "immediate");

/** Whether the model runs in continuous time throughout, so that its `step` does nothing. */
export const isExact = ({ schedule, flows }: Model): boolean =>
  schedule.update === "events" && (flows.length === 0 || schedule.integrator === "adaptive");

const statesStep = ({ declarations }: Model) => scheduleEntries(declarations).some(({ kind }) => kind === "step");

/** The rules that ring at every turn when steps are this long. */
export const everyTurn = (model: Model, step: number): Rule[] =>
  model.rules.filter((rule) => withinStep(fixedDelay(rule.timer) ?? Infinity, step));

/** The model's step. One that has none gets the longest that divides its `sample` and suits its timers. */
export function stepOf(model: Model): number {
  const { update, step, sample, until = 0 } = model.schedule;
  if (update !== "events" || statesStep(model)) return step;
  const rates = model.rules.map(({ timer }) =>
    timer.kind === "rate" && timer.rate.kind === "constant" ? Number(timer.rate.value) : 0,
  );
  const suited = Math.min(
    step,
    HAZARD / rates.reduce((a, b) => a + b, 0),
    ...model.rules.map((rule) => fixedDelay(rule.timer) || Infinity),
  );
  return sample / Math.ceil((sample / Math.max(suited, until / MOST_STEPS)) * (1 - 1e-12));
}

/** As a decimal if that is short, and else as a share of the time between samples. */
function stepText(step: number, { schedule: { sample } }: Model): string {
  const [short, parts] = [Number(step.toPrecision(6)), Math.round(sample / step)];
  if (Math.abs(short / step - 1) < 1e-14) return String(short);
  return Math.abs((parts * step) / sample - 1) < 1e-14 ? `${sample}/${parts}` : String(step);
}

/** Whether some rule has a time of its own, which steps can only approach. */
const hasClocks = (model: Model) => timed(model).length > everyTurn(model, stepOf(model)).length;

const hasPriorities = (model: Model) => timed(model).some(({ priority }) => priority);

function others<Entry extends keyof typeof SCHEDULE_CHOICES>({ schedule }: Model, entry: Entry): ScheduleChange[] {
  const values: readonly string[] = SCHEDULE_CHOICES[entry];
  return values.filter((value) => value !== schedule[entry]).map((value) => ({ [entry]: value }));
}

/** Whether steps only approach what the model means in continuous time. */
const isRefinable = (model: Model) => hasClocks(model) || model.flows.length > 0;

/** The run in continuous time, with no step in its rules or its flows. */
function exactRun(model: Model): ScheduleChange[] {
  const { update, integrator } = model.schedule;
  // In continuous time a rule with no delay would never let its instant end.
  if (isExact(model) || !isRefinable(model) || (update !== "events" && everyTurn(model, 0).length > 0)) return [];
  const flows = model.flows.length > 0 && integrator !== "adaptive" ? { integrator: "adaptive" } : {};
  return [{ ...(update !== "events" && { update: "events" }), ...flows }];
}

function regimes(model: Model): ScheduleChange[] {
  const { update: own, phases, step } = model.schedule;
  const free = phases.some(({ rules, update }) => rules.length > 0 && (own === "events" || !update));
  // Flows in steps need a step that is stated.
  const suits = stepOf(model) === step && (model.flows.length === 0 || statesStep(model));
  const chosen = suits ? {} : { step: stepText(stepOf(model), model) };
  const applies = (update: (typeof UPDATES)[number]) => {
    if (update === "events" || update === own) return false;
    // With flows alone all the stepped regimes are one.
    if (!free) return update === "uniform" && isExact(model) && model.flows.length > 0;
    return update !== "incentive" || hasPriorities(model);
  };
  return UPDATES.filter(applies).map((update) => ({ update, ...chosen }));
}

function steps(model: Model): ScheduleChange[] {
  if (!isRefinable(model)) return [];
  const halved = [2, 4].map((parts) => ({ step: stepText(stepOf(model) / parts, model) }));
  return isExact(model) ? halved.map((change) => ({ update: "uniform", ...change })) : halved;
}

function ruleOrders(model: Model): ScheduleChange[] {
  const { phases, mode, update: own } = model.schedule;
  const agent = ({ pattern }: Rule) => pattern.atoms[0]?.object;
  // Within a turn rates compete, and so have no order among themselves.
  const inOrder = (a: Rule, b: Rule) => a !== b && agent(a) === agent(b) && a.timer.kind !== "rate";
  const matters = ({ rules: indices, update = own === "events" ? undefined : own }: Phase) => {
    const rules = indices.map((index) => model.rules[index]);
    if (mode === "by_rule") return rules.length > 1;
    return update !== "synchronous" && rules.some((a) => rules.some((b) => inOrder(a, b)));
  };
  return [
    ...(phases.some(({ rules }) => rules.length > 1) ? others(model, "mode") : []),
    ...(phases.some(matters) ? others(model, "rule_order") : []),
  ];
}

const permutations = (items: readonly string[]): string[][] =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, k) => permutations(items.toSpliced(k, 1)).map((rest) => [item, ...rest]));

function phaseOrders(model: Model): ScheduleChange[] {
  const texts = phaseTexts(model);
  const swaps = texts.slice(1).map((text, k) => texts.toSpliced(k, 2, text, texts[k]));
  const orders = texts.length <= PERMUTED ? permutations(texts).slice(1) : [...swaps, texts.toReversed()];
  return orders.map((order) => ({ phase: order.join("; ") }));
}

/** All but the conflict policies. */
export function changesOf(model: Model): ScheduleChange[] {
  const stepped = model.schedule.update !== "events";
  return [
    ...exactRun(model),
    ...regimes(model),
    ...steps(model),
    ...(stepped ? [...ruleOrders(model), ...phaseOrders(model)] : []),
  ];
}

/** Whether the policy's order acts with no conflict: on `ties in_turn`, or on which value a var keeps as a record. */
export function followsPolicyOrder({ rules, schedule }: Model): boolean {
  const inRounds = [schedule, ...schedule.phases].some(({ update }) => update === "synchronous");
  return rules.some(
    ({ timer, ties, assignments }) =>
      timer.kind !== "immediate" &&
      (inRounds || (schedule.update === "events" && !isContinuous(timer))) &&
      (ties === "in_turn" || assignments.some(({ target, op }) => target.kind === "var" && op === "=")),
  );
}

/** With no priorities, `priority` and `random` are one policy. */
export function conflictPolicies(model: Model): ScheduleChange[] {
  const twin = model.schedule.conflict === "random" ? "priority" : "random";
  return others(model, "conflict").filter(({ conflict }) => conflict !== twin || hasPriorities(model));
}

export const gridOfChanges = (changes: readonly ScheduleChange[]): Grid => ({
  factors: ENTRIES.map((name) => ({ kind: "schedule", name })),
  rows: changes.map((change) => ENTRIES.map((entry) => change[entry] ?? null)),
});
