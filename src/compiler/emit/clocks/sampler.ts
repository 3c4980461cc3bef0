// A sampler is the code that holds one rule's clocks. Every kind has this interface: the matcher enables, disables and
// updates its clocks, and the event loop asks its channels what is next and has the winner fire.
import type { Atom } from "../../../model/model.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { type Code, call, type Js, js, named, or, run, when } from "../js/code.ts";
import { bindRoots, type MatchHooks } from "../matching/matches.ts";
import type { Writes } from "../storage/writes.ts";
import type { Channel, ChannelSet } from "./channels.ts";

/** How a rule's clocks are read from outside, and handed over from another program. */
export interface ClockAccess {
  /** Calls `visit` with each Clock. */
  readonly each?: Code;
  /** Sets each clock from the Clock that `saved(match)` gives, if it gives one. */
  readonly restore?: Code;
  /** Draws each clock that is still to ring again, given its age. */
  readonly redraw?: Code;
  readonly totalRate?: Js;
  /** The number of matches or candidates, if it is kept. */
  readonly count?: Js;
}

export interface Sampler extends ClockAccess {
  /** For each set of matches that it keeps something for. */
  readonly hooks: readonly MatchHooks[];
  /** A total rate, which races by the direct method. */
  readonly rate?: Channel;
  /** A time at which it rings alone, or looks at its rate again. */
  readonly wakeup?: Channel;
  /** A time at which it may ring together with others. `take` gives that clock's `slot`, for `fire` or for `prepare`. */
  readonly delay?: Channel & { readonly take: (slot: Js) => Code; readonly prepare: Code; readonly prepareAll: Code };
  /** `next` is the number of its best matches, and `rank` declares their `priority`. */
  readonly immediate?: Channel & { readonly rank: Code };
  /** With `ties in_turn`: statements that fire the waiting clock whose record is at `at` in `items`, or return false. */
  readonly inTurn?: Code;
  /** Under a stepped regime, before each step. */
  readonly beginStep?: Code;
  /** Under a stepped regime: functions of the agent's slot. */
  readonly turn?: {
    /** For a delay, rings the clocks that are due and not on the agenda. For a rate, rings one in proportion, given their total. */
    readonly fire?: Js;
    /** For a long delay outside a round: `list` puts the agent's due clocks on the agenda, and `ring` rings the one in a slot. */
    readonly agenda?: { readonly list: Js; readonly ring: Js };
    /** If each agent has one delay at most: whether that is due. A turn has nothing to do with the rule otherwise. */
    isDue?(slot: Js): Js;
    /** For a rate, the total over the agent's clocks. */
    readonly rate?: Js;
    /** Under `incentive`, the highest priority among the agent's clocks, or NaN. */
    readonly priority?: Js;
  };
}

/** What every sampler is written with. */
export interface SamplerContext {
  readonly emitter: Emitter<DynamicsPlan>;
  readonly writes: Writes;
  readonly channels: Record<"rates" | "wakeups" | "delays", ChannelSet>;
}

/** When profiling, the time from here on is this rule's. */
export const charge = ({ plan }: Emitter, rule: number): Code => plan.options.profile && js`H.charge(${rule});`;

/** Whether any `Immediate` rule is enabled. */
export const anyImmediate = ({ rules }: DynamicsPlan): Js =>
  or(rules.flatMap(({ index, clocks }) => (clocks.kind === "immediate" ? [call(named("isEnabled", index))] : [])));

/** With `streams per_agent`, a statement that turns `R` to the next stream of this rule and part. */
export function nextStream(emitter: Emitter, rule: number, agent: Atom | undefined): Code {
  const { plan, module } = emitter;
  if (plan.schedule.streams !== "per_agent") return [];
  const [table, slot] = agent
    ? [agent.object, nameOf(agent)]
    : [plan.tables.findIndex(({ kind }) => kind === "unit"), 1];
  const name = module.shared(named("stream", `${rule}_${table}`), ["x"], () => {
    const [whose, count] = ["whose", "drawn"].map((stem) => js`${module.column(stem, table, Float64Array)}[x]`);
    const birth = emitter.birth(table, "x");
    return [
      js`if (${whose} !== ${birth}) { ${whose} = ${birth}; ${count} = 0; }`,
      js`H.select("clock", ${rule}, ${birth}, ${count}++);`,
    ];
  });
  return run(name, slot);
}

/** For clocks that each have a slot. `fields` fill in the rest of a `clock`, `restore` reads one, and `redraw` is for one slot. */
export function slotAccess(
  emitter: Emitter,
  rule: RulePlan,
  { set, isEnabled }: Pick<MatchHooks, "set" | "isEnabled">,
  fields: Code,
  restore?: Code,
  redraw?: Code,
): ClockAccess {
  const names = [
    bindRoots(emitter, set),
    new Expressions(emitter).defineAll(set.paths),
    js`const match = ${emitter.birthsOf(rule.atoms.slice(0, rule.basis))};`,
  ];
  const each = (...body: Code[]) => emitter.eachPart(set.table, "slot", when(isEnabled, names, body));
  return {
    each: each("const clock = { match };", fields, "visit(clock);"),
    restore: restore && each("const clock = saved(match);", when("clock", restore)),
    redraw: redraw && emitter.eachPart(set.table, "slot", when(isEnabled, bindRoots(emitter, set), redraw)),
  };
}
