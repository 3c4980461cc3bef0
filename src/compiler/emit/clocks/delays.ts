// The sampler of clocks that ring after a delay: a queue if the delay is fixed, and otherwise a heap.
import { Fault } from "../../../model/errors.ts";
import { isContinuous } from "../../../model/timers.ts";
import { FORMS } from "../../../random/distributions.ts";
import { later } from "../../../runtime/scheduling/instants.ts";
import { Heap } from "../../../runtime/structures/heap.ts";
import { Queue } from "../../../runtime/structures/queue.ts";
import type { DelayClocks } from "../../plan/clocks/clocks.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import type { Emitter } from "../emitter.ts";
import { checkedDraw, Expressions } from "../expressions.ts";
import { assign, type Code, define, type Js, js, run, when } from "../js/code.ts";
import { bindRoots } from "../matching/matches.ts";
import { fireAlone } from "./firing.ts";
import { prepareFiring } from "./rounds.ts";
import { charge, nextStream, type Sampler, type SamplerContext, slotAccess } from "./sampler.ts";
import { joinLine, waitingValue } from "./ties.ts";

function checkedDelay(delay: number, mayBeEndless: boolean): number {
  if (delay >= 0 && (mayBeEndless || delay < Infinity)) return delay;
  throw new Fault(`a delay must be finite and not negative, and this one is ${delay}`);
}

/** The cell of the present time's origin (see `instants.ts`), if fixed delays can start at random times. */
export const originOf = ({ plan, module }: Emitter<DynamicsPlan>): Js | undefined =>
  plan.origins ? module.once("origin", () => module.real()) : undefined;

/** What rounding may take off the age of a delay that is a whole number. */
const ROUNDING = 1e-9;

/**
 * `start` declares `delay` and `due` for the clock in `slot` that starts at `from`. With the option `ages`, `redraw`
 * declares them for a random delay that is still running, whose random origin is `origin`.
 */
export function delayTimes(
  emitter: Emitter<DynamicsPlan>,
  rule: RulePlan,
  { set, timer }: Pick<DelayClocks, "set" | "timer">,
  from: Js,
  origin?: Js,
): { start: Code; redraw?: Code } {
  const { module, now } = emitter;
  const { resumed, ages } = emitter.plan.options;
  const scope = new Expressions(emitter);
  const column = (stem: string) => js`${module.column(stem, set.table, Float64Array)}[slot]`;
  const dueFrom = (start: Js, origin: Js | undefined) =>
    define("due", isContinuous(timer) ? js`${start} + delay` : module.call(later, start, "delay", origin ?? 0));
  const stream = timer.kind === "drawn" && nextStream(emitter, rule.index, set.roots[0]);
  let drawn = timer.kind === "delay" ? scope.value(timer.delay) : scope.draw(timer.distribution);
  let [keep, redraw]: (Code | undefined)[] = [];
  if (ages && timer.kind === "drawn") {
    const form = module.constant(FORMS[timer.distribution.form]);
    const [since, args] = [column("since"), timer.distribution.args.map(() => column("argument"))];
    keep = assign(since, from);
    drawn = module.call(
      checkedDraw,
      form,
      "R",
      ...timer.distribution.args.map((arg, i) => js`${args[i]} = ${scope.value(arg)}`),
    );
    const age = js`${now} - ${since} + ${isContinuous(timer) ? 0 : ROUNDING}`;
    redraw = [stream, define("delay", js`${form}.drawAbove(R, ${age}, ${args})`), dueFrom(since, origin)];
  }
  // An exponential of rate 0 never rings.
  const delay = module.call(checkedDelay, drawn, `${isContinuous(timer)}`);
  const inherits = js`inherited = H.inherits(${rule.index}, ${emitter.birthsOf(rule.atoms.slice(0, rule.basis))});`;
  const start = [
    resumed && ["let inherited = false;", when("H.inherits", scope.defineAll(set.paths), inherits)],
    stream,
    keep,
    define("delay", resumed ? js`inherited ? Infinity : ${delay}` : delay),
    dueFrom(from, originOf(emitter)),
  ];
  return { start, redraw };
}

export function delaySampler(context: SamplerContext, rule: RulePlan, clocks: DelayClocks): Sampler {
  const { emitter, writes, channels } = context;
  const { module, now } = emitter;
  const { set, fixed } = clocks;
  const { index } = rule;
  const stale = channels.delays.invalidate(index);
  const held = module.structure(fixed ? "queue" : "heap", () => (fixed ? new Queue() : new Heap()), set.table);
  const started = emitter.logs && js`${module.column("started", set.table, Float64Array)}[slot]`;
  const origin = !isContinuous(clocks.timer) && originOf(emitter);
  const origins = origin && module.column("origin", set.table, Float64Array);
  const times = fixed ? undefined : delayTimes(emitter, rule, clocks, now, origins ? js`${origins}[slot]` : undefined);
  const start = fixed
    ? js`${held}.start(slot, ${now}, ${new Expressions(emitter).value(fixed)}, ${origin || 0});`
    : [times?.start, js`${held}.set(slot, due);`];
  const redraw =
    times?.redraw &&
    when(js`${held}.timeOf(slot) < Infinity`, times.redraw, js`${held}.set(slot, Math.max(due, ${now}));`, stale);
  const isRunning = js`${module.bind("position", js`${held}.position`, set.table)}[slot] !== 0`;
  // A clock that waits for its turn has left the structure, and is still dropped if its match goes.
  const waits = rule.inTurn && js`${module.column("waits", set.table, Uint8Array)}[slot]`;
  const remove = js`${held}.remove(slot);`;
  const hooks = {
    set,
    isEnabled: waits ? js`(${isRunning} || ${waits} !== 0)` : isRunning,
    enable: [start, origins && js`${origins}[slot] = ${origin};`, started && assign(started, now), stale],
    disable: [waits ? js`if (${waits} !== 0) ${waits} = 0; else ${remove}` : remove, stale],
  };

  // A clock that rang starts again if its match is still enabled once the step is done.
  const named = [charge(emitter, index), bindRoots(emitter, set)];
  const fire = [named, fireAlone(context, rule), writes.triggers.invalidate(set.watcher, "slot")];
  const ring = waits
    ? [assign(waits, 1), new Expressions(emitter).defineAll(set.paths), joinLine(emitter, rule, ["slot"])]
    : [prepareFiring(context, rule), writes.triggers.invalidateLater(set.watcher, "slot")];
  const prepare = module.define("ring", ["slot"], named, ring);
  const next = !fixed ? js`${held}.times[1]` : js`${held}.next()`;
  const drain = !fixed
    ? js`while (${next} <= ${now}) ${prepare}(${held}.pop());`
    : js`for (let i = 0, count = ${held}.takeDue(${now}), { slots } = ${held}; i < count; i++) ${prepare}(slots[i]);`;
  const delay = {
    next,
    take: (slot: Js) => [js`${slot} = ${held}.pop();`, origins && js`${origin} = ${origins}[${slot}];`, stale],
    fire,
    prepare: run(prepare, "slot"),
    prepareAll: !channels.delays.many && run(module.define("ringAll", [], drain)),
  };

  const fields = [
    js`clock.due = ${held}.timeOf(slot);`,
    started && js`clock.started = ${started};`,
    origins && js`clock.origin = ${origins}[slot];`,
  ];
  const restore = !fixed && [
    js`${held}.set(slot, clock.due ?? ${held}.timeOf(slot));`,
    started && js`${started} = clock.started ?? ${started};`,
    origins && js`${origins}[slot] = clock.origin ?? 0;`,
    stale,
  ];
  const inTurn = waits && [
    define("slot", waitingValue(rule, 0)),
    js`if (${waits} === 0) return false;`,
    assign(waits, 0),
    origins && js`${origin} = ${origins}[slot];`,
    fire,
  ];
  return {
    hooks: [hooks],
    delay,
    inTurn,
    ...slotAccess(emitter, rule, hooks, fields, restore, redraw),
    count: js`${held}.size`,
  };
}
