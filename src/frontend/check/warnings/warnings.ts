// What is legal but seldom meant.

import type { Diagnostic } from "../../../model/errors.ts";
import type { Model, Rule, Update } from "../../../model/model.ts";
import { fixedDelay, isMultiple, withinStep } from "../../../model/timers.ts";
import { scheduleEntries } from "../declarations/schedule.ts";
import { inFileOrder } from "../report.ts";
import type { CheckContext } from "../scope.ts";
import { ofKind } from "../symbols.ts";
import { cloneWarnings } from "./clones.ts";
import { resetWarnings } from "./resets.ts";
import { mayDisable, simultaneousWarnings } from "./simultaneous.ts";
import { symmetryWarnings } from "./symmetry.ts";
import { whyNoMatch } from "./unmatchable.ts";

/** An imported file may declare more than this model needs, so only the file `own` is looked at. */
function* unused({ declarations }: Model, { symbols }: CheckContext, own: string | undefined): Iterable<Diagnostic> {
  for (const { kind, name, place } of ofKind(declarations, "param", "var", "let", "enum", "object")) {
    if (place.file !== own || symbols.used.has(name.text)) continue;
    yield {
      place: name.place,
      message: `nothing uses ${kind} "${name.text}", so it has no effect`,
      mend: "use it, or remove it",
    };
  }
}

function* ruleWarnings(rule: Rule, regime: Update, model: Model): Iterable<Diagnostic> {
  const { name, place, timer } = rule;
  yield* cloneWarnings(rule, model);
  if (timer.kind === "immediate") return;
  const { step } = model.schedule;
  const delay = fixedDelay(timer);
  const longer = delay !== undefined && !withinStep(delay, step);

  yield* symmetryWarnings(rule, model);
  const everyTurn = regime !== "events" && delay !== undefined && !longer;
  if (rule.chance && timer.kind !== "rate" && !everyTurn && mayDisable(rule, rule, model.schema)) {
    yield {
      place,
      message: `when the chance of rule ${name} fails, it tries again after another delay, so in the end it fires for every match`,
      mend: 'to decide once, drop "chance" and draw the outcome, as in "set p.state = if random() < 0.1 then A else B"',
    };
  }
  if (regime !== "events" && delay !== undefined && delay > 0 && !withinStep(step, delay)) {
    yield {
      place,
      message: `rule ${name} rings once at each turn, so its delay of ${delay} lasts a whole step of ${model.schedule.step}`,
      mend: `make the step ${delay}, or use "update events"`,
    };
  }
  if (longer && (regime === "random" || regime === "poisson")) {
    yield {
      place,
      message: `under "update ${regime}" an agent may miss its turn, so the delay of rule ${name} will often run late`,
      mend: `give its phase a regime of its own: "phase ${name} (ordered)"`,
    };
  }
}

function* scheduleWarnings({ schedule: { update, step }, declarations, blocks }: Model): Iterable<Diagnostic> {
  if (update === "events") {
    for (const kind of ["phase", "mode"] as const) {
      const [entry] = ofKind(scheduleEntries(declarations), kind);
      if (!entry) continue;
      yield {
        place: entry.place,
        message: `"${kind}" does nothing under "update events"`,
        mend: 'remove it, or name a stepped regime such as "update ordered"',
      };
    }
    return;
  }
  for (const { kind, time, place } of ofKind(blocks, "at", "every")) {
    if (isMultiple(time, step)) continue;
    yield {
      place,
      message: `"${kind} ${time}" falls between two steps of ${step}, so the block runs late, when the step ends`,
      mend: "use a multiple of the step, or a step that divides this time",
    };
  }
}

function* lateBlocks({ blocks, schedule: { until = Infinity } }: Model): Iterable<Diagnostic> {
  for (const { kind, time, place } of ofKind(blocks, "at", "every")) {
    if (withinStep(time, until)) continue;
    yield {
      place,
      message: `this "${kind}" block is first due at time ${time}, after the run ends at ${until}, so it never runs`,
      mend: 'give it an earlier time, or the run a later "until"',
    };
  }
}

export function warnings(model: Model, context: CheckContext, own: string | undefined): Diagnostic[] {
  const { rules, schedule } = model;
  const regimes = new Map(schedule.phases.flatMap((phase) => phase.rules.map((rule) => [rule, phase.update] as const)));
  // A model with no `init` gets its parts from outside.
  const made = ofKind(model.blocks, "init").length > 0 ? context : undefined;
  return inFileOrder([
    ...unused(model, context, own),
    ...rules.flatMap((rule, i) => {
      const never = whyNoMatch(rule, model, made);
      if (never)
        return [
          { place: rule.place, message: `rule ${rule.name} can never match: ${never.message}`, mend: never.mend },
        ];
      return [
        ...ruleWarnings(rule, schedule.update === "events" ? "events" : (regimes.get(i) ?? schedule.update), model),
      ];
    }),
    ...scheduleWarnings(model),
    ...simultaneousWarnings(model),
    ...lateBlocks(model),
    ...resetWarnings(model),
  ]);
}
