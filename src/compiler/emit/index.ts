// From a plan to its two programs. This is a pure function: it asks nothing of the planner, and runs once.
import { contains } from "../../model/expressions.ts";
import { Codes } from "../../runtime/store.ts";
import { conditionsIn } from "../plan/matching/join-plan.ts";
import { isMemo, isView } from "../plan/matching/watchers.ts";
import type { DynamicsPlan, Plan, ProgramPlan, RulePlan } from "../plan/plan.ts";
import type { Dynamics, Program, Setup } from "../program.ts";
import { EVENTS } from "../tally.ts";
import { emitBuilderHooks } from "./blocks/builders.ts";
import { emitContacts } from "./blocks/contacts.ts";
import { emitStatements } from "./blocks/statements.ts";
import { ChannelSet } from "./clocks/channels.ts";
import { delaySampler } from "./clocks/delays.ts";
import { directSampler } from "./clocks/direct-method.ts";
import { delayChannel, emitEventLoop, emitImmediate } from "./clocks/event-loop.ts";
import { immediateSampler } from "./clocks/immediates.ts";
import { perMatchSampler } from "./clocks/per-match-clocks.ts";
import { anyImmediate, type Sampler, type SamplerContext } from "./clocks/sampler.ts";
import { emitNextInTurn, lineOf } from "./clocks/ties.ts";
import { Emitter, tallied } from "./emitter.ts";
import { Expressions } from "./expressions.ts";
import { emitExactFlows } from "./flows/exact.ts";
import { emitSteppedFlows } from "./flows/stepped.ts";
import { assign, block, type Code, call, dispatch, type Js, js, named, or, run } from "./js/code.ts";
import { eachMatch } from "./matching/join.ts";
import { emitMatches } from "./matching/matches.ts";
import { emitMemo, emitView } from "./matching/views.ts";
import { emitMeasures } from "./observables.ts";
import { emitPhase } from "./passes/passes.ts";
import { turnSampler } from "./passes/turns.ts";
import { Writes } from "./storage/writes.ts";

export interface Programs {
  readonly setup: Program<Setup>;
  readonly dynamics: Program<Dynamics>;
  /** The strings that the programs know by their codes. */
  readonly strings: readonly string[];
}

type Exports<T> = Record<keyof T, Js>;

/** The most parts that are visited just to count a rule's matches, and how often it is then not counted. */
const COUNTING = { budget: 5_000_000, respite: 100 };

function emitProgram<P extends ProgramPlan, T>(
  plan: P,
  codes: Codes,
  exportsOf: (emitter: Emitter<P>, writes: Writes) => Exports<T>,
): Program<T> {
  const emitter = new Emitter(plan, codes);
  const writes = new Writes(emitter);
  const { triggers, gaps } = writes;
  const exports = exportsOf(emitter, writes);
  for (const view of plan.watchers.filter(isView)) emitView(emitter, triggers, view);
  for (const memo of plan.watchers.filter(isMemo)) emitMemo(emitter, triggers, memo);
  emitter.module.define(
    named("start"),
    [],
    writes.indexAll(),
    gaps.closeAll(true),
    writes.labels.update,
    triggers.invalidateAll(),
    "settle();",
  );
  triggers.finish([writes.labels.update, writes.grids.notify], gaps.closeAll(false));
  return emitter.module.finish<T>(plan.tables.slice(plan.schema.objects.length), exports);
}

function emitBlocks(writes: Writes, before: Code = [], after: Code = []): Exports<Setup> {
  const { module, plan } = writes.emitter;
  const cases = plan.blocks.map((each) => {
    const body = each.contacts ? emitContacts(writes, each, each.contacts) : emitStatements(writes, each);
    return [each.index, run(module.define("runBlock", ["turn"], body), "turn")] as const;
  });
  return {
    start: "start",
    block: module.define(
      "block",
      ["index", "turn"],
      before,
      writes.emitter.sweep(dispatch("index", cases), "settle();"),
      after,
    ),
    ...emitBuilderHooks(writes),
  };
}

function samplerOf(context: SamplerContext, rule: RulePlan): Sampler {
  const { clocks } = rule;
  switch (clocks.kind) {
    case "direct method":
      return directSampler(context, rule, clocks);
    case "per match":
      return perMatchSampler(context, rule, clocks);
    case "delays":
      return delaySampler(context, rule, clocks);
    case "immediate":
      return immediateSampler(context, rule, clocks);
    case "turns":
      return turnSampler(context, rule, clocks);
  }
}

/** An expression for a rule's number of matches. Only a program with a log or a profile searches for it. */
function matchCount(emitter: Emitter, { counting }: RulePlan, { count }: Sampler): Js | undefined {
  if (count || !counting) return count;
  const skips = emitter.module.int();
  // To test a candidate for connection may go through the whole world.
  const floods = conditionsIn(counting).some((each) =>
    contains(each, ({ kind }) => kind === "connected" || kind === "component_size"),
  );
  const loops = eachMatch(
    new Expressions(emitter),
    counting,
    "count++;",
    js`if ((budget -= cost) < 0) { ${skips} = ${COUNTING.respite}; return undefined; }`,
  );
  const body = [
    js`if (${skips} > 0) { ${skips}--; return undefined; }`,
    js`let count = 0, budget = ${COUNTING.budget}, cost = ${floods ? "S.parts" : 1};`,
    block("try", loops),
    "catch { return undefined; }",
  ];
  return call(emitter.module.define("countMatches", [], body, "return count;"));
}

function emitDynamics(emitter: Emitter<DynamicsPlan>, writes: Writes): Exports<Dynamics> {
  const { plan, module, now } = emitter;
  const { rules, schedule } = plan;
  // Asking for its buffer moves a short array to a fixed address, which V8 can then compile into the code.
  module.bind("buffers", "[N, F, V, R.state].map((array) => array.buffer)");
  const channelSet = (test: (clocks: RulePlan["clocks"]) => boolean) =>
    new ChannelSet(
      module,
      rules.flatMap(({ index, clocks }) => (test(clocks) ? [index] : [])),
    );
  const channels = {
    rates: channelSet(({ kind }) => kind === "direct method"),
    wakeups: channelSet((clocks) => clocks.kind === "per match" || (clocks.kind === "direct method" && clocks.thinned)),
    delays: channelSet(({ kind }) => kind === "delays"),
  };
  const context = { emitter, writes, channels };
  const samplers = rules.map((rule) => samplerOf(context, rule));
  for (const hooks of samplers.flatMap((sampler) => sampler.hooks)) emitMatches(writes, hooks);

  const scope = new Expressions(emitter);
  const conditions = plan.blocks.flatMap(({ index, subject, condition }) =>
    condition
      ? [
          [
            index,
            call(module.define("holds", [], emitter.guard(subject, [], js`return ${scope.value(condition)};`))),
          ] as const,
        ]
      : [],
  );
  const drawn = module.real();
  const changed = assign(drawn, -1);
  const turned = conditions.map(([index, holds]) => js`${holds} !== (H.held[${index}] === 1)`);
  const waiting = rules.some(({ inTurn }) => inTurn) ? [js`${lineOf(emitter)}.waiting !== 0`] : [];
  const interrupts = or([js`T[${EVENTS}] > H.maxEvents`, anyImmediate(plan), ...waiting, ...turned]);
  const { flows: steps, sync } = emitExactFlows(writes, plan);
  const isCoupled = plan.exactFlows.some(({ kind }) => kind === "coupled");
  const flows = steps && isCoupled ? { ...steps, fire: emitter.sweep(steps.fire, "settle();") } : steps;
  const delays = delayChannel(context, samplers);
  const passes =
    schedule.update === "events" ? [] : schedule.phases.map((phase) => emitPhase(context, samplers, phase));
  const byRule = (stem: string, parameters: Js[], of: (sampler: Sampler, rule: RulePlan) => Code) =>
    module.define(
      stem,
      ["rule", ...parameters],
      dispatch(
        "rule",
        samplers.map((sampler, rule) => [rule, of(sampler, rules[rule])]),
      ),
    );
  const outlined = (parameter: string, body: Code) =>
    body && run(module.define("inspect", [parameter], body), parameter);
  const returning = (value: Js | undefined) => value && js`return ${value};`;
  return {
    ...emitBlocks(writes, schedule.streams === "per_agent" && "H.selectBlock(index);", changed),
    start: module.define(
      "begin",
      [],
      emitter.sweep("start();"),
      changed,
      rules.map(({ index }) => assign(tallied(index, "rechecks"), 0)),
    ),
    now: js`() => ${now}`,
    moveTo: js`(time) => { ${now} = time; }`,
    condition: module.define(
      "condition",
      ["index"],
      dispatch(
        "index",
        conditions.map(([index, holds]) => [index, returning(holds)]),
      ),
    ),
    immediate: emitImmediate(context, samplers, changed),
    due: js`() => ${delays.next}`,
    race: emitEventLoop(context, samplers, { delays, flows, drawn, interrupts }),
    flowsDue: js`() => ${flows?.next ?? Infinity}`,
    sync,
    nextInTurn: emitNextInTurn(emitter, samplers, changed),
    beginStep: module.define(
      "beginStep",
      [],
      samplers.map(({ beginStep }) => beginStep),
    ),
    flow: module.define(
      "flow",
      ["phase", "from"],
      emitter.sweep(
        dispatch("phase", plan.flows.map((system) => emitSteppedFlows(writes, system)).entries()),
        "settle();",
      ),
      changed,
    ),
    passes: module.define("passes", ["phase", "step"], dispatch("phase", passes.entries())),
    eachClock: byRule("eachClock", ["visit"], ({ each }) => outlined("visit", each)),
    restoreClocks: byRule("restoreClocks", ["saved"], ({ restore }) => outlined("saved", restore)),
    redraw: module.define(
      "redraw",
      ["time"],
      schedule.update === "events" && js`${now} = Math.max(${now}, time);`,
      emitter.sweep(samplers.map(({ redraw }) => redraw && run(module.define("redrawClocks", [], redraw)))),
      changed,
    ),
    totalRate: byRule("totalRate", [], ({ totalRate }) => returning(totalRate)),
    matches: byRule("matches", [], (sampler, rule) => returning(matchCount(emitter, rule, sampler))),
    ...emitMeasures(emitter),
  };
}

export function emit(plan: Plan): Programs {
  const codes = new Codes();
  const setup = emitProgram<ProgramPlan, Setup>(plan.setup, codes, (_, writes) => emitBlocks(writes));
  return {
    setup,
    dynamics: emitProgram<DynamicsPlan, Dynamics>(plan.dynamics, codes, emitDynamics),
    strings: codes.strings,
  };
}
