// The event loop. Rates race by Gillespie's direct method, against the earliest clock that is due.
import { LIMITS } from "../../../model/limits.ts";
import { assign, block, type Code, call, dispatch, type Js, js, named, run, when } from "../js/code.ts";
import type { Channel } from "./channels.ts";
import { originOf } from "./delays.ts";
import { remainderOfNow } from "./per-match-clocks.ts";
import { commitRound } from "./rounds.ts";
import { anyImmediate, type Sampler, type SamplerContext } from "./sampler.ts";

/** The rules that have a channel of this kind, each with its index. */
function channelsOf<K extends keyof Sampler>(samplers: readonly Sampler[], kind: K) {
  return samplers.flatMap((sampler, rule) =>
    sampler[kind] ? [{ rule, ...(sampler[kind] as NonNullable<Sampler[K]> & object) }] : [],
  );
}

/** The delays of all rules as one channel. Those that are due at one instant ring as a round, and one alone fires directly. */
export function delayChannel(context: SamplerContext, samplers: readonly Sampler[]): Channel {
  const { module, now } = context.emitter;
  const set = context.channels.delays;
  const delays = channelsOf(samplers, "delay");
  const [slot, rule] = [module.int(), module.int()];
  const { next, fire } = set.byTime(
    delays.map((delay) => ({ next: delay.next, fire: [delay.take(slot), assign(rule, delay.rule)] })),
    now,
  );
  if (delays.length === 0) return { next, fire };
  const take = [fire, js`const slot = ${slot};`];
  const prepare = dispatch(
    rule,
    delays.map((delay) => [delay.rule, delay.prepare]),
  );
  const rest = set.many
    ? block(js`while (${next} <= ${now})`, take, prepare)
    : delays.map(({ prepareAll }) => prepareAll);
  const round = module.define("round", ["slot"], prepare, rest, commitRound(context));
  const alone = dispatch(
    rule,
    delays.map((delay) => [delay.rule, delay.fire]),
  );
  return {
    next,
    fire: run(module.define("ringDelay", [], take, js`if (${next} <= ${now}) return ${round}(slot);`, alone)),
  };
}

/** Defines a function that fires one `Immediate` match, of the highest priority and with ties at random, and gives its rule or -1. */
export function emitImmediate({ emitter }: SamplerContext, samplers: readonly Sampler[], changed: Code): Js {
  const { plan, module } = emitter;
  const immediates = channelsOf(samplers, "immediate");
  const bids = immediates.map(({ rule, next, rank }) => {
    const bid = [
      js`if (rule < 0 || priority > top) { rule = ${rule}; top = priority; ties = ${next}; }`,
      js`else if (priority === top && R.uniform() * (ties += ${next}) < ${next}) rule = ${rule};`,
    ];
    return when(call(named("isEnabled", rule)), emitter.guard(plan.rules[rule].subject, [], rank, bid));
  });
  return module.define(
    "immediate",
    [],
    js`if (!${anyImmediate(plan)}) return -1;`,
    plan.schedule.streams === "per_agent" && "H.selectShared();",
    "let rule = -1, top = 0, ties = 0;",
    bids,
    dispatch(
      "rule",
      immediates.map(({ rule, fire }) => [rule, fire]),
    ),
    changed,
    "settle();",
    "return rule;",
  );
}

interface LoopWiring {
  readonly delays: Channel;
  /** The ends of the steps of exact flows. Its `fire` takes the work that it causes off the `budget`. */
  readonly flows?: Channel;
  /** When the next rate rings. It is kept across pauses, and is negative when it must be drawn. */
  readonly drawn: Js;
  /** Whether the loop must hand back, for an `Immediate` rule, a `when` block or a limit. */
  readonly interrupts: Js;
}

/**
 * Defines a function of `limit`, `before` and `budget`. It does at most `budget` events, at times up to `limit` and
 * short of `before`, and says what kind of event it stopped right after, if any.
 */
export function emitEventLoop(
  { emitter, channels }: SamplerContext,
  samplers: readonly Sampler[],
  { delays, flows, drawn, interrupts }: LoopWiring,
): Js {
  const { module, now } = emitter;
  const rates = channels.rates.byRate(channelsOf(samplers, "rate"));
  const wakeups = channelsOf(samplers, "wakeup");
  const wakeup = wakeups.length > 0 && channels.wakeups.byTime(wakeups, now);
  const [origin, repeats] = [originOf(emitter), module.int()];
  const perMatch = wakeups.some(({ remainder }) => remainder);
  const event = [
    js`const due = ${delays.next};`,
    flows && js`const flow = ${flows.next};`,
    js`let ${[flows ? "time = Math.min(due, flow)" : "time = due", "wake = Infinity", ...rates.locals.map((sum) => js`${sum} = 0`)]};`,
    when(
      js`time > ${now}`,
      rates.add,
      js`if (${drawn} < 0) ${drawn} = ${rates.total} > 0 ? ${now} + R.exponential() / ${rates.total} : Infinity;`,
      js`if (${drawn} < time) time = ${drawn};`,
      wakeup && [assign("wake", wakeup.next), "if (wake < time) time = wake;"],
    ),
    // Whatever comes next from outside the loop comes at a fixed time.
    when("time > limit || time >= before", origin && assign(origin, 0), "return undefined;"),
    js`if (time !== ${now}) ${repeats} = ${perMatch ? js`${remainderOfNow(emitter)} = ` : ""}0;`,
    js`else if (++${repeats} > ${LIMITS.rounds - 1000}) H.lingers(${repeats}, time === due);`,
    assign(now, "time"),
    origin && assign(origin, "time"),
    assign(drawn, -1),
    flows && block("if (time === flow)", flows.fire),
    block(`${flows ? "else " : ""}if (time === due)`, delays.fire),
    wakeup && block("else if (time === wake)", wakeup.fire),
    block("else", rates.fire),
    "settle();",
    js`if (--budget <= 0 || ${interrupts}) return ${flows ? 'time === flow ? "flow" : ' : ""}"round";`,
  ];
  return module.define("race", ["limit", "before", "budget"], block("for (;;)", event));
}
