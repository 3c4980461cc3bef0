// Clocks that ring after a delay. Those due at one instant ring as one round; one alone fires directly.

import { Fault } from "../../../model/errors.ts";
import type { Timer } from "../../../model/model.ts";
import { FORMS } from "../../../random/distributions.ts";
import { later } from "../../../runtime/scheduling/instants.ts";
import { Heap } from "../../../runtime/structures/heap.ts";
import { Queue } from "../../../runtime/structures/queue.ts";
import type { Basics, Clocks } from "../../plan/clocks/plan.ts";
import { bindPaths, type Context, charge, nextStream } from "../context.ts";
import { Expressions } from "../expressions.ts";
import { type Inspection, inspectSlots } from "../inspection.ts";
import { block, type Code, dispatch } from "../js/code.ts";
import { bindRoots, emitMatches } from "../matching/matches.ts";
import { fire } from "./firing.ts";
import { type Contest, Field } from "./race.ts";
import type { Rounds } from "./rounds.ts";

export type DelayClocks = Extract<Clocks, { kind: "delays" }>;

function checkedDelay(delay: number, mayBeEndless: boolean): number {
  if (delay >= 0 && (mayBeEndless || delay < Infinity)) return delay;
  throw new Fault(`a delay must be finite and not negative, and this one is ${delay}`);
}

const isContinuous = (timer: Timer) => timer.kind === "drawn" && !FORMS[timer.distribution.form].discrete;
const isFixed = (timer: Timer) => timer.kind === "delay" || (timer.kind === "drawn" && !isContinuous(timer));

/** Where the origin of the present time is kept, if fixed delays can start at random times. */
function originOf({ model, g }: Context): string | undefined {
  const timers = model.rules.map(({ timer }) => timer);
  const mixes = timers.some(isFixed) && timers.some((timer) => timer.kind === "rate" || isContinuous(timer));
  return mixes && model.schedule.update === "events" ? g.unit.once("origin", () => g.unit.real()) : undefined;
}

/** Statements that work out `delay` and `due` for a clock that starts now. */
export function startDelay(context: Context, plan: Basics, { set, timer }: DelayClocks): Code {
  const { index, rooted, clock } = plan;
  const { g } = context;
  const scope = new Expressions(g, "ring");
  const delay = timer.kind === "delay" ? scope.value(timer.delay) : scope.draw(timer.distribution);
  const inherited = [bindPaths(g, rooted), `inherited = H.inherits(${index}, ${g.birthsOf(clock.atoms)});`];
  return [
    context.resumed && ["let inherited = false;", block("if (H.inherits)", inherited)],
    timer.kind === "drawn" && nextStream(context, index, set.roots[0]),
    // An exponential of rate 0 never rings.
    `const delay = ${context.resumed ? "inherited ? Infinity : " : ""}${g.risky(checkedDelay, delay, `${isContinuous(timer)}`)};`,
    `const due = ${isContinuous(timer) ? `${g.now} + delay` : `${g.unit.constant(later)}(${g.now}, delay, ${originOf(context) ?? 0})`};`,
  ];
}

export class Delays {
  private readonly context: Context;
  private readonly rounds: () => Rounds;
  private readonly field: Field;
  private readonly alone = new Map<number, Code>();
  private readonly together = new Map<number, Code>();
  private readonly drains: Code[] = [];

  constructor(context: Context, rounds: () => Rounds, count: number) {
    this.context = context;
    this.rounds = rounds;
    this.field = new Field(context.g.unit, count);
  }

  add(plan: Basics, clocks: DelayClocks): Inspection {
    const { context } = this;
    const { g, writes } = context;
    const { set, fixed } = clocks;
    const { index } = plan;
    const { stale } = this.field;
    const held = g.unit.structure("clocks", () => (fixed === undefined ? new Heap() : new Queue(fixed)), set.table);
    const started = g.logs && `${g.unit.column("started", set.table, Float64Array)}[slot]`;
    const has = `${g.unit.bind("position", `${held}.position`, set.table)}[slot] !== 0`;
    const origin = isFixed(clocks.timer) && originOf(context);
    const origins = origin && g.unit.column("origin", set.table, Float64Array);
    const start = () =>
      fixed === undefined
        ? [startDelay(context, plan, clocks), `${held}.set(slot, due);`]
        : `${held}.start(slot, ${g.now}, ${origin || 0});`;
    emitMatches(writes, set, {
      has,
      enter: () => [start(), origins && `${origins}[slot] = ${origin};`, started && `${started} = ${g.now};`, stale],
      leave: [`${held}.remove(slot);`, stale],
    });

    // A clock that rang starts again if its match is still enabled once the step is whole.
    const { triggers } = writes;
    const again = triggers.later(set.watcher, "slot");
    const prepare = g.unit.define(
      `gather${index}`,
      ["slot"],
      charge(context, index),
      bindRoots(g, set),
      this.rounds().prepare(plan),
      again,
    );
    const next = fixed === undefined ? `${held}.times[1]` : `${held}.next()`;
    const [rung, rule] = this.rung();
    this.field.add(next, [
      `${rung} = ${held}.pop();`,
      `${rule} = ${index};`,
      origins && `${origin} = ${origins}[${rung}];`,
      stale,
    ]);
    this.alone.set(index, [
      charge(context, index),
      bindRoots(g, set),
      fire(context, plan),
      triggers.touch(set.watcher, "slot"),
    ]);
    this.together.set(index, `${prepare}(slot);`);
    const drain =
      fixed === undefined
        ? `while (${next} <= ${g.now}) ${prepare}(${held}.pop());`
        : `for (let i = 0, count = ${held}.takeDue(${g.now}), { slots } = ${held}; i < count; i++) ${prepare}(slots[i]);`;
    if (!this.field.many) this.drains.push(`${g.unit.define(`drain${index}`, [], drain)}();`);

    const fields = [
      `clock.due = ${held}.timeOf(slot);`,
      started && `clock.started = ${started};`,
      origins && `clock.origin = ${origins}[slot];`,
    ];
    const restore = [
      `${held}.set(slot, clock.due ?? ${held}.timeOf(slot));`,
      started && `${started} = clock.started ?? ${started};`,
      origins && `${origins}[slot] = clock.origin ?? 0;`,
      stale,
    ];
    return { ...inspectSlots(context, plan, set, has, fields, fixed === undefined && restore), held: `${held}.size` };
  }

  /** An expression for when the next clock is due, and a statement that rings all that are due now. */
  finish(): Pick<Contest, "due" | "ring" | "origin"> {
    const { g } = this.context;
    const { next, first } = this.field.earliest(g.now);
    const origin = originOf(this.context);
    if (this.field.entries.length === 0) return { due: next, ring: [], origin };
    const [rung, rule] = this.rung();
    const take = [first, `const slot = ${rung};`];
    const gather = dispatch(rule, this.together);
    const rest = this.field.many ? block(`while (${next} <= ${g.now})`, take, gather) : this.drains;
    const round = g.unit.define("round", ["slot"], gather, rest, "commitRound();");
    const ring = g.unit.define(
      "ring",
      [],
      take,
      `if (${next} <= ${g.now}) return ${round}(slot);`,
      dispatch(rule, this.alone),
    );
    return { due: next, ring: `${ring}();`, origin };
  }

  /** Where the slot and the rule of the clock that was taken last are left. */
  private rung(): [string, string] {
    const { unit } = this.context.g;
    return unit.once("rung", () => [unit.int(), unit.int()]);
  }
}
