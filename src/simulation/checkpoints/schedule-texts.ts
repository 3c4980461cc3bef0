// A schedule as flags would spell it, which is how a checkpoint keeps it.
import { scheduleEntries } from "../../frontend/check/declarations/schedule.ts";
import type { OverrideTexts } from "../../frontend/language/overrides.ts";
import type { Model } from "../../model/model.ts";

/** Each phase, as `--phase` takes it. */
export function phaseTexts({ schedule, rules, flows }: Model): string[] {
  return schedule.phases.map((phase) => {
    const members = [...phase.flows.map((k) => flows[k].name), ...phase.rules.map((k) => rules[k].name)];
    return members.join(", ") + (phase.update ? ` (${phase.update})` : "");
  });
}

/** Phases are left out unless the model states them. */
export function scheduleTexts(model: Model): Omit<OverrideTexts, "set"> {
  const { phases: _, ...entries } = model.schedule;
  const stated = scheduleEntries(model.declarations).some(({ kind }) => kind === "phase");
  return {
    ...Object.fromEntries(Object.entries(entries).map(([name, value]) => [name, String(value)])),
    ...(stated && { phase: phaseTexts(model) }),
  };
}
