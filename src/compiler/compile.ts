// Joins what the engine and timing emit into the two programs of a model: one for `init`, and one for the rest.

import type { Model } from "../model/model.ts";
import { statementsIn } from "../model/statements.ts";
import type { Timed } from "../runtime/scheduling/scheduler.ts";
import { Codes } from "../runtime/store.ts";
import { Delays } from "./emit/clocks/delays.ts";
import { emitRaced } from "./emit/clocks/direct-method.ts";
import { Immediates } from "./emit/clocks/immediates.ts";
import { emitHazards } from "./emit/clocks/per-match-clocks.ts";
import { emitRace, FEW, Field } from "./emit/clocks/race.ts";
import { Rounds } from "./emit/clocks/rounds.ts";
import { emitContacts } from "./emit/contacts.ts";
import { type Context, subjectOf } from "./emit/context.ts";
import { Emitter, type Instruments } from "./emit/emitter.ts";
import { Expressions } from "./emit/expressions.ts";
import { emitFlows } from "./emit/flows/flows.ts";
import { type Clock, countMatches, type Inspection } from "./emit/inspection.ts";
import { type Code, dispatch, or } from "./emit/js/code.ts";
import type { Program } from "./emit/js/unit.ts";
import { Triggers } from "./emit/matching/triggers.ts";
import { emitMemo, emitView } from "./emit/matching/views.ts";
import { emitMeasures, type Measures } from "./emit/observables.ts";
import { emitPhase, regimeOf } from "./emit/passes/passes.ts";
import { emitTurn } from "./emit/passes/turns.ts";
import { emitBlock } from "./emit/statements.ts";
import { emitWorld, type WorldCode } from "./emit/storage/world.ts";
import { Writes } from "./emit/storage/writes.ts";
import type { Host } from "./host.ts";
import { planRule, type RulePlan } from "./plan/clocks/plan.ts";
import type { Subject } from "./plan/matching/watchers.ts";
import { planTurn, type TurnPlan } from "./plan/passes/turns.ts";
import { Planner } from "./plan/planner.ts";
import { builtObjects, changesOf } from "./plan/storage/changes.ts";
import { Layout } from "./plan/storage/layout.ts";
import { EVENTS, Obstacles, tallied } from "./tally.ts";

export interface Setup extends WorldCode {
  /** Builds the indexes, counters and clocks for the parts that are there. */
  start(): void;
  block(index: number, turn?: number): void;
}

export interface Dynamics extends Setup, Timed, Measures {
  eachClock(rule: number, visit: (clock: Clock) => void): void;
  restoreClocks(rule: number, saved: (match: number[]) => Clock | undefined): void;
  totalRate(rule: number): number | undefined;
  /** How many matches a rule has, or candidates if it counts them. Nothing if that is not known cheaply. */
  matches(rule: number): number | undefined;
}

export interface CompileOptions extends Instruments {
  /** Whether clocks will be handed over from a run of another program. */
  readonly resumed?: boolean;
}

export interface Compiled {
  readonly setup: Program<Setup, Host>;
  readonly dynamics: Program<Dynamics, Host>;
  /** The strings that the programs know by their codes. */
  readonly strings: readonly string[];
  readonly planner: Planner;
  readonly plans: readonly (RulePlan | TurnPlan)[];
  readonly obstacles: Obstacles;
}

type Stage = "setup" | "dynamics";
type Exports<T> = Record<keyof T, string>;

/**
 * Writes a program. Code asks for the indexes and counters that it needs as it is written, and earlier code must
 * keep those up to date; so it is written again until nothing new is asked for.
 */
function generate<T>(planner: Planner, codes: Codes, options: CompileOptions, emit: (context: Context) => Exports<T>) {
  const { layout } = planner;
  const { model } = layout;
  const ruleAt = new Map(model.rules.map((rule, index) => [subjectOf(rule).name, index]));
  const recheck = ({ name }: Subject, count: string) => {
    const rule = ruleAt.get(name);
    return rule !== undefined && `${tallied(rule, "rechecks")} += ${count};`;
  };
  for (;;) {
    const { version } = layout;
    const g = new Emitter(planner, codes, options, recheck);
    const triggers = new Triggers(g);
    const writes = new Writes(g, triggers);
    const obstacles = new Obstacles(model.rules.length);
    const exports = emit({
      model,
      g,
      writes,
      obstacles,
      profile: options.profile === true,
      resumed: options.resumed === true,
    });
    for (const view of planner.views) emitView(g, triggers, view);
    for (const memo of planner.memos) emitMemo(g, triggers, memo);
    g.unit.define("start", [], writes.indexAll(), writes.gaps.closeAll(true), triggers.lookEverywhere(), "settle();");
    triggers.finish(writes.gaps.closeAll(false));
    if (layout.version === version) {
      return { obstacles, program: g.unit.finish<T, Host>(layout.tables.slice(model.schema.objects.length), exports) };
    }
  }
}

function emitBlocks(context: Context, stage: Stage, changed: Code): Exports<Setup> {
  const { model, g, writes } = context;
  const blocks = [...model.blocks.entries()].filter(([, { kind }]) => (kind === "init") === (stage === "setup"));
  const calls = blocks.map(([index, block]) => {
    const body =
      block.kind === "contacts" ? emitContacts(context, index, block.contacts, block.place) : emitBlock(writes, block);
    return [index, `${g.unit.define(`block${index}`, ["turn"], body)}(turn);`] as const;
  });
  const builders = statementsIn(blocks.flatMap(([, { body }]) => body)).flatMap((s) =>
    s.kind === "build" ? [s.builder] : [],
  );
  const stream = stage === "dynamics" && model.schedule.streams === "per_agent" && "H.selectBlock(index);";
  return {
    start: "start",
    block: g.unit.define("block", ["index", "turn"], stream, dispatch("index", calls), changed),
    ...emitWorld(writes, new Set(builders.flatMap(builtObjects))),
  };
}

function emitDynamics(context: Context, plans: Compiled["plans"]): Exports<Dynamics> {
  const { model, g } = context;
  const { unit, planner } = g;
  const { update, phases } = model.schedule;
  const timed = plans.filter((plan) => "clocks" in plan);
  const count = (test: (clocks: RulePlan["clocks"]) => boolean) => timed.filter(({ clocks }) => test(clocks)).length;
  let rounds: Rounds | undefined;
  const inRounds = () => {
    rounds ??= new Rounds(context);
    return rounds;
  };
  const rates = new Field(
    unit,
    count(({ kind }) => kind === "raced"),
  );
  const wakes = new Field(
    unit,
    count((clocks) => clocks.kind === "hazards" || (clocks.kind === "raced" && !!clocks.rebounder)),
  );
  const delays = new Delays(
    context,
    inRounds,
    count(({ kind }) => kind === "delays"),
  );
  const immediates = new Immediates(context);
  const inspections = new Map<number, Inspection>();
  const emitClocks = (plan: RulePlan): Inspection => {
    const { clocks } = plan;
    switch (clocks.kind) {
      case "raced":
        return emitRaced(context, plan, clocks, rates, wakes);
      case "hazards":
        return emitHazards(context, plan, clocks, wakes);
      case "delays":
        return delays.add(plan, clocks);
      case "immediate":
        return immediates.add(plan, clocks);
    }
  };
  for (const plan of timed) inspections.set(plan.index, emitClocks(plan));

  const passes = (update === "events" ? [] : phases).map((phase) => {
    const regime = regimeOf(phase, update);
    const turns = phase.rules.map((rule) =>
      emitTurn(context, plans[rule] as TurnPlan, regime === "synchronous" ? inRounds() : undefined, immediates.pending),
    );
    for (const { plan, inspection } of turns) inspections.set(plan.index, inspection);
    return emitPhase(context, turns, regime, immediates.pending);
  });
  const systems = update === "events" ? [[...model.flows.keys()]] : phases.map(({ flows }) => flows);
  const flows = systems.map((members) => emitFlows(context, members));

  const conditions = [...model.blocks.entries()].flatMap(([index, block]) => {
    if (block.kind !== "when") return [];
    planner.subject = { name: 'this "when" block', place: block.place };
    const test = () => `return ${new Expressions(g, "maintained").stated(block.condition)};`;
    return [[index, `${unit.define(`condition${index}`, [], g.guard(planner.subject, [], test))}()`] as const];
  });
  const drawn = unit.real();
  const changed = `${drawn} = -1;`;
  const blocks = emitBlocks(context, "dynamics", changed);
  const turned = conditions.map(([index, holds]) => `${holds} !== (H.held[${index}] === 1)`);
  const interrupts = or([`T[${EVENTS}] > H.maxEvents`, immediates.pending, ...turned]);
  const { due, ring, origin } = delays.finish();
  rounds?.finish();
  const byRule = (name: string, parameters: string[], of: (inspection: Inspection) => Code) =>
    unit.define(
      name,
      ["rule", ...parameters],
      dispatch(
        "rule",
        [...inspections].map(([rule, each]) => [rule, of(each)]),
      ),
    );
  const lazily = (parameter: string, body: Code) =>
    body && `${unit.define(unit.fresh("inspect"), [parameter], body)}(${parameter});`;
  return {
    ...blocks,
    start: unit.define(
      "begin",
      [],
      "start();",
      changed,
      plans.map(({ index }) => `${tallied(index, "rechecks")} = 0;`),
    ),
    now: `() => ${g.now}`,
    moveTo: `(time) => { ${g.now} = time; }`,
    condition: unit.define(
      "condition",
      ["index"],
      dispatch(
        "index",
        conditions.map(([index, holds]) => [index, `return ${holds};`]),
      ),
    ),
    immediate: immediates.finish(changed),
    due: `() => ${due}`,
    race: emitRace(unit, { now: g.now, drawn, rates, wakes, due, ring, origin, interrupts }),
    flow: unit.define("flow", ["phase", "from"], dispatch("phase", flows.entries()), changed, "settle();"),
    passes: unit.define("passes", ["phase", "step"], dispatch("phase", passes.entries())),
    eachClock: byRule("eachClock", ["visit"], ({ each }) => lazily("visit", each)),
    restoreClocks: byRule("restoreClocks", ["saved"], ({ restore }) => lazily("saved", restore)),
    totalRate: byRule("totalRate", [], ({ totalRate }) => totalRate && `return ${totalRate};`),
    matches: unit.define(
      "matches",
      ["rule"],
      dispatch(
        "rule",
        plans.map((plan) => [plan.index, countMatches(context, plan, inspections.get(plan.index))]),
      ),
    ),
    // Last, so that what observables ask for comes after all that the dynamics keep.
    ...emitMeasures(g),
  };
}

export function compile(model: Model, options: CompileOptions = {}): Compiled {
  const codes = new Codes();
  const plannerFor = (stage: Stage) => new Planner(new Layout(model, changesOf(model, stage)));
  const setup = generate<Setup>(plannerFor("setup"), codes, {}, (context) => emitBlocks(context, "setup", []));

  const planner = plannerFor("dynamics");
  const stepped = model.schedule.update !== "events";
  const manyRates = model.rules.filter(({ timer }) => timer.kind === "rate").length > FEW;
  if (manyRates && !stepped) planner.strategies.add("many rules");
  const plans = model.rules.map((rule, index) =>
    stepped && rule.timer.kind !== "immediate"
      ? planTurn(planner, rule, index)
      : planRule(planner, rule, index, { resumed: options.resumed === true, manyRates }),
  );
  const { program, obstacles } = generate<Dynamics>(planner, codes, options, (context) => emitDynamics(context, plans));
  return { setup: setup.program, dynamics: program, strings: codes.strings, planner, plans, obstacles };
}
