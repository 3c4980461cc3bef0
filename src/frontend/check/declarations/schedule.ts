// The schedule: its entries merged, and its phases.
import { REAL } from "../../../model/expressions.ts";
import { type Flow, type Phase, type Rule, SCHEDULE_CHOICES, type Schedule, UPDATES } from "../../../model/model.ts";
import { originOf } from "../../../model/origins.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { startDate } from "../expressions/dates.ts";
import { constantSite } from "../expressions/sites.ts";
import { listed, refuse } from "../report.ts";
import type { CheckContext } from "../scope.ts";
import { type Of, ofKind, whereIs } from "../symbols.ts";

export const scheduleEntries = (declarations: readonly Syntax.Declaration[]): Syntax.ScheduleEntry[] =>
  ofKind(declarations, "schedule").flatMap(({ entries }) => entries);

/** The rules are checked before the schedule, and some mean more under `update events`. */
export const inContinuousTime = ({ declarations }: CheckContext): boolean =>
  ofKind(scheduleEntries(declarations), "update").every(({ value }) => value.text === "events");

/** An instant (`at`, `until`) or a length of time. */
export function timeValue(
  kind: "at" | "every" | "until" | "sample" | "step",
  syntax: Syntax.Expr,
  context: CheckContext,
): number {
  const what = `the time of "${kind}"`;
  const given = context.scope(constantSite(what)).constant(syntax, REAL, what);
  const time = given.value as number;
  const instant = kind === "at" || kind === "until";
  if (Number.isFinite(time) && (instant ? time >= 0 : time > 0)) return time + 0;
  const { date } = originOf(given);
  if (date && instant)
    refuse(syntax.place, `"${kind} ${date}" is before the start`, 'give a later date, or an earlier "start"');
  return refuse(
    syntax.place,
    `"${kind}" cannot be ${time}`,
    `give a finite time ${instant ? "of 0 or more" : "above 0"}`,
  );
}

export function choice<T extends string>({ text, place }: Syntax.Name, what: string, values: readonly T[]): T {
  const mend = didYouMean(text, values, `use ${listed(values, "or")}`);
  return values.find((value) => value === text) ?? refuse(place, `${what} cannot be "${text}"`, mend);
}

function statedPhases(
  entries: Of<Syntax.ScheduleEntry, "phase">[],
  rules: readonly Rule[],
  flows: readonly Flow[],
  context: CheckContext,
): Phase[] {
  const { report } = context;
  const declared = new Set(ofKind(context.declarations, "rule", "flow").map(({ name }) => name.text));
  const indices = (items: readonly { name: string }[]) => new Map(items.map(({ name }, i) => [name, i]));
  const [ruleIndex, flowIndex] = [indices(rules), indices(flows)];
  const immediate = new Set(rules.filter(({ timer }) => timer.kind === "immediate").map(({ name }) => name));
  const placed = new Set<string>();
  let misspelt = false;
  const member = ({ text, place }: Syntax.Name): string => {
    if (!declared.has(text)) {
      misspelt = true;
      refuse(place, `there is no rule or flow "${text}"`, didYouMean(text, declared, "list only rules and flows"));
    }
    if (placed.has(text)) refuse(place, `"${text}" is already in a phase`, "list each rule and flow once");
    if (immediate.has(text))
      refuse(
        place,
        `"${text}" is Immediate, so it has no place in a phase`,
        "leave it out: it fires whenever it is enabled",
      );
    placed.add(text);
    return text;
  };
  const stepped = UPDATES.filter((update) => update !== "events");
  const phases = report.sound(entries, ({ members, update, place }) => {
    if (members.length === 0) refuse(place, "this phase is empty", "list its rules and flows");
    const names = report.sound(members, member);
    return {
      rules: names.flatMap((name) => ruleIndex.get(name) ?? []),
      flows: names.flatMap((name) => flowIndex.get(name) ?? []),
      ...(update && { update: choice(update, "the regime of a phase", stepped) }),
    };
  });
  const left = [...flows, ...rules].map(({ name }) => name).filter((name) => !placed.has(name) && !immediate.has(name));
  if (left.length > 0 && !misspelt) {
    report.fault(
      entries[0].place,
      `no phase lists ${listed(left)}`,
      "once there are phases, each rule and flow must be in one",
    );
  }
  return phases;
}

function defaultPhases(rules: readonly Rule[], flows: readonly Flow[]): Phase[] {
  const timed = rules.flatMap(({ timer }, i) => (timer.kind === "immediate" ? [] : [i]));
  return [
    ...(flows.length > 0 ? [{ rules: [], flows: [...flows.keys()] }] : []),
    ...(timed.length > 0 ? [{ rules: timed, flows: [] }] : []),
  ];
}

export function schedule(rules: readonly Rule[], flows: readonly Flow[], context: CheckContext): Schedule {
  const { report } = context;
  const entries = scheduleEntries(context.declarations);
  const stated = <K extends Syntax.ScheduleEntry["kind"]>(kind: K): Of<Syntax.ScheduleEntry, K> | undefined => {
    const [first, ...again] = ofKind(entries, kind);
    for (const { place } of again)
      report.fault(place, `the schedule already has "${kind}"${whereIs(first.place, place)}`, "remove one");
    return first;
  };
  const time = (kind: "until" | "sample" | "step") => {
    const entry = stated(kind);
    return entry && report.attempt(() => timeValue(kind, entry.value, context));
  };
  const word = <K extends keyof typeof SCHEDULE_CHOICES>(kind: K) => {
    const entry = stated<keyof typeof SCHEDULE_CHOICES>(kind);
    const values: readonly string[] = SCHEDULE_CHOICES[kind];
    return ((entry && report.attempt(() => choice(entry.value, `"${kind}"`, values))) ?? values[0]) as Schedule[K];
  };
  const [update, integrator] = [word("update"), word("integrator")];
  const [firstFlow] = ofKind(context.declarations, "flow");
  if (firstFlow && (update !== "events" || integrator !== "adaptive") && ofKind(entries, "step").length === 0) {
    report.fault(
      firstFlow.place,
      `under "${update === "events" ? `integrator ${integrator}` : `update ${update}`}" a model with flows must state its step`,
      'add "schedule { step 0.1 }": rules see the flows advance once a step',
    );
  }
  const first = stated("start");
  const start = first && report.attempt(() => startDate(first.value));
  const until = time("until");
  const phases = ofKind(entries, "phase");
  return {
    ...(start && { start }),
    ...(until !== undefined && { until }),
    sample: time("sample") ?? 1,
    step: time("step") ?? 1,
    update,
    conflict: word("conflict"),
    mode: word("mode"),
    rule_order: word("rule_order"),
    integrator,
    streams: word("streams"),
    phases: phases.length > 0 ? statedPhases(phases, rules, flows, context) : defaultPhases(rules, flows),
  };
}
