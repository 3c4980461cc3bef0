// The sampler of rates for which each match keeps its own clock: because they follow its `elapsed` or its own
// function of time, or because each agent has its own random stream.
import { readsElapsed } from "../../../model/effects.ts";
import { readsClock } from "../../../model/expressions.ts";
import { checkedRate, isGoodWindow, ThinningWindow } from "../../../runtime/scheduling/thinning.ts";
import { Heap } from "../../../runtime/structures/heap.ts";
import type { PerMatchClocks } from "../../plan/clocks/clocks.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { type Emitter, tallied } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { assign, block, type Code, type Js, js, run, when } from "../js/code.ts";
import { bindRoots } from "../matching/matches.ts";
import { range, stepEnd, timeFunction } from "../time-functions.ts";
import { fireAlone } from "./firing.ts";
import { charge, nextStream, type Sampler, type SamplerContext, slotAccess } from "./sampler.ts";

/** What rounding took off the present time, if a match's own clock led to it. */
export const remainderOfNow = ({ module }: Emitter): Js => module.once("remainder", () => module.real());

/** How a match's next time is chosen, with its roots named. */
interface Method {
  readonly start: Code;
  readonly update: Code;
  /** At that time: statements that return unless the clock rings. */
  readonly screen?: Code;
  readonly rate: Js;
}

export function perMatchSampler(context: SamplerContext, rule: RulePlan, { set, rate }: PerMatchClocks): Sampler {
  const { emitter, writes } = context;
  const { module, now } = emitter;
  const { index, subject } = rule;
  const scope = new Expressions(emitter);
  const heap = module.structure("heap", () => new Heap(!readsClock(rate)), set.table);
  const column = (stem: string) => js`${module.column(stem, set.table, Float64Array)}[slot]`;
  const ages = readsElapsed(rate);
  const started = ages ? column("started") : 0;
  const stream = nextStream(emitter, index, set.roots[0]);
  const stale = context.channels.wakeups.invalidate(index);

  const thinning = (): Method => {
    const hazard = timeFunction(scope, rate, started);
    const window = module.structure("window", () => new ThinningWindow());
    const [bound, width, firstWidth] = [column("bound"), column("width"), module.real()];
    // The first window that is tried mostly serves, and then no time function is made. This gives its bound, or -1.
    const tryWindow = module.define(
      "tryWindow",
      ["slot", "width"],
      bindRoots(emitter, set),
      js`const from = ${now}, to = from + width, started = ${started};`,
      block(
        "try",
        js`const range = ${range(scope, rate)};`,
        js`return ${module.call(isGoodWindow, "range[0]", "range[1]", "from", "width")} ? range[1] : -1;`,
      ),
      block("catch", "return -1;"),
    );
    const open = emitter.guard(
      subject,
      set.roots,
      // The clock is drawn anew when the step of a flowing value ends, so a window need not outlast that.
      js`const left = ${stepEnd(scope, rate)} - ${now};`,
      js`let span = Math.min(width, left), end = ${now} + span, high = 0;`,
      when(
        "left > 0",
        js`high = ${tryWindow}(slot, span);`,
        when(
          "high < 0",
          js`${window}.open(${hazard}, ${now}, span, 1);`,
          js`span = ${window}.width; end = ${window}.end; high = ${window}.bound;`,
        ),
      ),
      stream,
      js`const time = high > 0 ? ${now} + R.exponential() / high : Infinity, lasts = end >= ${now} + left;`,
      // A bound of 0 marks the end of a window, where there is no candidate.
      js`${bound} = time < end ? high : 0;`,
      js`${width} = lasts ? width : span;`,
      js`${heap}.set(slot, time < end ? time : lasts ? Infinity : end);`,
      stale,
    );
    const next = module.define("nextCandidate", ["slot", "width"], bindRoots(emitter, set), open);
    const isRejected = js`${bound} === 0 || R.uniform() * ${bound} >= ${module.call(checkedRate, js`${hazard}.at(${now})`)}`;
    const reject = when(
      isRejected,
      js`if (${bound} !== 0) ${tallied(index, "nulls")}++;`,
      js`return ${next}(slot, 2 * ${width});`,
    );
    return {
      start: [js`${next}(slot, 2 * ${firstWidth} || 1);`, assign(firstWidth, width)],
      update: run(next, "slot", width),
      screen: [stream, emitter.guard(subject, set.roots, reject)],
      rate: js`${hazard}.at(${now})`,
    };
  };

  // One unit exponential is used up at whatever the rate is, so that a change of rate takes no new draw. Times are kept
  // with what rounding took off them, so that waits shorter than the clock's last digit still race fairly.
  const remainder = js`${heap}.remainders[slot]`;
  const behind = remainderOfNow(emitter);
  const nextReaction = (): Method => {
    const [left, held] = [column("left"), column("rate")];
    const schedule = [
      assign(held, module.call(checkedRate, scope.value(rate))),
      js`const wait = ${behind} + ${left} / ${held}, due = ${held} > 0 ? Math.max(${now}, ${now} + wait) : Infinity;`,
      js`${remainder} = due < Infinity ? wait - (due - ${now}) : 0;`,
      js`${heap}.set(slot, due);`,
      stale,
    ];
    const spend = js`if (${heap}.timeOf(slot) < Infinity) ${left} = Math.max(0, ${held} * (${heap}.timeOf(slot) - ${now} + (${remainder} - ${behind})));`;
    return {
      start: [stream, assign(left, "R.exponential()"), schedule],
      update: when(js`${scope.value(rate)} !== ${held}`, spend, schedule),
      screen: assign(behind, remainder),
      rate: held,
    };
  };

  const method = readsClock(rate) ? thinning() : nextReaction();
  const disable = [js`${heap}.remove(slot);`, stale];
  const hooks = {
    set,
    isEnabled: js`${heap}.position[slot] !== 0`,
    enable: [ages && assign(started, now), method.start],
    update: method.update,
    disable,
  };
  const wake = module.define(
    "wake",
    [],
    charge(emitter, index),
    js`const slot = ${heap}.slots[1];`,
    bindRoots(emitter, set),
    method.screen,
    disable,
    fireAlone(context, rule),
    writes.triggers.invalidate(set.watcher, "slot"),
  );
  const fields = [js`clock.rate = ${method.rate};`, ages && js`clock.started = ${started};`];
  const restore = ages && [js`${started} = clock.started ?? ${started};`, method.update];
  return {
    hooks: [hooks],
    wakeup: {
      next: js`${heap}.times[1]`,
      fire: run(wake),
      remainder: readsClock(rate) ? undefined : js`${heap}.remainders[${heap}.slots[1]]`,
    },
    ...slotAccess(emitter, rule, hooks, fields, restore, method.start),
    count: js`${heap}.size`,
  };
}
