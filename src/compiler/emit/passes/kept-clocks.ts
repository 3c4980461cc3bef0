// The clocks that a rule keeps under a stepped regime: a state for each match, and when it started or is due.
import { readsElapsed } from "../../../model/effects.ts";
import { readsClock } from "../../../model/expressions.ts";
import { withinStep } from "../../../model/timers.ts";
import { checkedRate } from "../../../runtime/scheduling/thinning.ts";
import type { MatchSet } from "../../plan/matching/matches.ts";
import type { TurnTimer } from "../../plan/passes/turns.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { delayTimes } from "../clocks/delays.ts";
import { nextStream, type SamplerContext, slotAccess } from "../clocks/sampler.ts";
import { tallied } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, define, type Js, js, run, when } from "../js/code.ts";
import { bindRoots } from "../matching/matches.ts";

/**
 * A clock's states. A SHORT delay is no longer than a step, and rings at every turn. One that is WAITING is on a turn's
 * agenda or in the line of `ties in_turn`. One that has RUNG starts again from its due time if its match stays enabled.
 */
export const [OFF, RUNNING, SHORT, WAITING, RUNG] = [0, 1, 2, 3, 4];

export function keptClocks({ emitter, writes }: SamplerContext, rule: RulePlan, timer: TurnTimer, set: MatchSet) {
  const { module, now } = emitter;
  const { step } = emitter.plan.schedule;
  const column = (stem: string) => js`${module.column(stem, set.table, Float64Array)}[slot]`;
  const state = js`${module.column("state", set.table, Uint8Array)}[slot]`;
  const ages = timer.kind === "rate" || (timer.kind === "exponential" && readsElapsed(timer.rate));
  const started = (ages || emitter.logs) && column("started");
  const dueTimes = timer.kind !== "rate" && module.column("due", set.table, Float64Array);
  const due = dueTimes && js`${dueTimes}[slot]`;
  /** Where a clock that rings starts again, or NaN for the present. */
  const again = due && column("again");

  // A long delay may start again as a short one, which must wait for the next turn. So such turns are numbered.
  const varies = timer.kind === "delay" && timer.timer.kind === "delay" && timer.timer.delay.kind !== "constant";
  const turns = varies &&
    rule.ordering === undefined &&
    !rule.inTurn && { present: module.real(), rung: column("turn") };

  let [schedule, update, beginStep, redraw]: Code[] = [];
  if (timer.kind === "delay" && due && again) {
    const short =
      timer.timer.kind === "delay" &&
      when(
        module.call(withinStep, "delay", step),
        assign(state, SHORT),
        assign(due, now),
        assign(again, "NaN"),
        // A whole step from the start of the run ends at the first turn anyway.
        js`if (${now} > 0 || delay !== ${step}) ${tallied(rule.index, "short")}++;`,
      );
    const times = delayTimes(emitter, rule, timer, "from");
    schedule = [times.start, js`${due} = ${again} = due;`, short];
    redraw = times.redraw && [times.redraw, js`${due} = ${again} = due;`];
  } else if (timer.kind === "exponential" && due && again) {
    const [left, held] = [column("left"), column("rate")];
    // The rate that holds over the coming step is that of its middle.
    const value = module.call(checkedRate, new Expressions(emitter).value(timer.rate));
    const atMiddle = [
      define("now", now),
      js`${now} = now + ${step / 2};`,
      started && js`${emitter.elapsed} = ${now} - ${started};`,
      js`try { return ${value}; } finally { ${now} = now; }`,
    ];
    const rate = readsClock(timer.rate)
      ? js`${module.define("rate", ["slot"], bindRoots(emitter, set), atMiddle)}(slot)`
      : value;
    const reschedule = (from: Js) => [
      assign(held, rate),
      js`${due} = ${again} = ${held} > 0 ? ${from} + ${left} / ${held} : Infinity;`,
    ];
    const draw = [nextStream(emitter, rule.index, set.roots[0]), assign(left, "R.exponential()")];
    schedule = [draw, reschedule("from")];
    redraw = [draw, reschedule(now)];
    update = when(
      js`${due} > ${now} && ${rate} !== ${held}`,
      js`if (${held} > 0) ${left} = ${held} * (${due} - ${now});`,
      reschedule(now),
    );
    beginStep = readsClock(timer.rate) && [
      emitter.eachPart(
        set.table,
        "slot",
        when(js`${state} !== ${OFF}`, writes.triggers.invalidate(set.watcher, "slot")),
      ),
      "settle();",
    ];
  }
  const start = module.define(
    "startClock",
    ["slot", "from"],
    bindRoots(emitter, set),
    assign(state, RUNNING),
    started && assign(started, "from"),
    schedule,
  );
  const stop = (next: number) => [assign(state, next), due && assign(due, Infinity)];
  const restart = again ? js`${again} === ${again} ? ${again} : ${now}` : now;
  const hooks = {
    set,
    isEnabled: js`${state} !== ${OFF}`,
    enable: [run(start, "slot", now), turns && assign(turns.rung, 0)],
    disable: stop(OFF),
    update: [block(js`if (${state} === ${RUNG})`, run(start, "slot", restart)), update && block("else", update)],
  };
  // An exponential has no memory, so only one that is already due needs restoring from a checkpoint.
  const restoreDue =
    due &&
    when(
      timer.kind === "exponential" ? js`clock.due <= ${now}` : js`clock.due >= 0 && ${state} === ${RUNNING}`,
      js`${due} = ${again as Js} = clock.due;`,
    );
  const fields = [started && js`clock.started = ${started};`, due && js`clock.due = ${due};`];
  const restore = [started && js`if (clock.started >= 0) ${started} = clock.started;`, restoreDue];
  const isAhead = due && js`${state} === ${RUNNING} && ${due} > ${now}`;
  const access = slotAccess(emitter, rule, hooks, fields, restore, isAhead && redraw && when(isAhead, redraw));
  return {
    state,
    started,
    due,
    dueTimes,
    turns,
    rang: stop(RUNG),
    sampler: { hooks: [hooks], beginStep, ...access },
  };
}
