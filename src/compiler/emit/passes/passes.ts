// The passes of a stepped regime: who has a turn, and the order of the rules within it.
import { groupBy } from "../../../model/group-by.ts";
import type { Phase } from "../../../model/model.ts";
import { Pass } from "../../../runtime/scheduling/pass.ts";
import { RECORD_HEAD } from "../../../runtime/scheduling/waiting-line.ts";
import { regimeOf, type SteppedUpdate, type TurnClocks } from "../../plan/passes/turns.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import { turnsOver } from "../../plan/storage/storage.ts";
import { commitRound } from "../clocks/rounds.ts";
import type { Sampler, SamplerContext } from "../clocks/sampler.ts";
import { type Emitter, tallied } from "../emitter.ts";
import { around, block, type Code, dispatch, firstOf, type Js, js, or, run, when } from "../js/code.ts";
import { prefetchTurn } from "./prefetch.ts";
import { forgetSearches } from "./shared-searches.ts";
import { afterFiring, agendaOf } from "./turns.ts";

type RuleTurn = NonNullable<Sampler["turn"]> & { readonly rule: RulePlan<TurnClocks> };

const IN_MEMORY_ORDER: readonly SteppedUpdate[] = ["synchronous", "ordered", "reversed"];
const FIXED_ORDERS: readonly SteppedUpdate[] = [...IN_MEMORY_ORDER, "fixed_random"];

/** How many turns are prefetched at once. */
const AHEAD = 32;

/** Statements that `choose` the schedule's `rule_order` for this many rules, and a way to run a step of each in that order. */
function ruleOrder(
  { plan, module }: Emitter,
  count: number,
  stream: Code,
): { choose: Code; each(steps: readonly Code[]): Code } {
  const order = plan.schedule.rule_order;
  if (order !== "shuffled" || count < 2)
    return { choose: [], each: (steps) => (order === "reversed" ? steps.toReversed() : steps) };
  const places = module.bind("order", js`new Int32Array(${count})`);
  const loop = js`for (let i = 0; i < ${count}; i++)`;
  return {
    choose: [stream, js`${loop} ${places}[i] = i;`, js`R.shuffle(${places}, ${count});`],
    each: (steps) => around(loop, dispatch(js`${places}[i]`, steps.entries())),
  };
}

/** Defines the turn of an agent of one table, a function of its slot, its birth number and its count of turns. */
function defineTurn(
  emitter: Emitter<DynamicsPlan>,
  turns: readonly RuleTurn[],
  table: number,
  update: SteppedUpdate,
): Js {
  const { plan, module } = emitter;
  const { step, streams } = plan.schedule;
  const stream = (purpose: string, { rule }: RuleTurn) =>
    streams === "per_agent" && js`H.select("${purpose}", ${rule.index}, birth, count);`;
  const removes = ({ firing: { rewrite } }: RulePlan) =>
    rewrite.merges.length > 0 || rewrite.cascades || rewrite.deletions.some(({ atom }) => atom.object === table);
  // If each rule fires at its own place and nothing fires between, only the one before can have removed the agent.
  const isPlain =
    plan.schedule.rule_order === "declared" &&
    plan.rules.every(({ clocks }) => clocks.kind === "turns") &&
    turns.every(({ rate, agenda }) => !rate && !agenda);
  const mayBeGone = (i: number) => (isPlain ? i > 0 && removes(turns[i - 1].rule) : turns.length > 1);
  const lives = plan.tables[table].mortal && js`if (${emitter.birth(table, "x")} !== birth) return;`;
  const rated = turns.filter(({ rate }) => rate);
  const rates = rated.map((_, i) => `own${i}`);
  const competition =
    rated.length > 0 &&
    module.define(
      "compete",
      ["x", "birth", "count"],
      rated.map(
        ({ rate }, i) =>
          js`const ${rates[i]} = ${rate as Js}(x), ${`sum${i}`} = ${i > 0 ? `sum${i - 1} + ` : ""}${rates[i]};`,
      ),
      js`const total = ${`sum${rated.length - 1}`}, hazard = total * ${step};`,
      emitter.logs && "H.competes(birth, total);",
      "if (total === 0) return;",
      rated.map(
        ({ rule }, i) =>
          js`if (hazard > ${tallied(rule.index, "hazard")} && ${rates[i]} === Math.max(${rates})) ${tallied(rule.index, "hazard")} = hazard;`,
      ),
      stream("turn", rated[0]),
      // Where the number of turns is itself random, it already does what the exponential would.
      `if (R.${update === "random" || update === "poisson" ? "uniform" : "exponential"}() >= hazard) return;`,
      "const u = R.uniform() * total;",
      firstOf(rated.map(({ fire }, i) => [`u < sum${i}`, run(fire as Js, "x", rates[i])])),
    );
  // The long delays that are due take the places of their rules, in order of their due times.
  const timed = turns.flatMap(({ rule, agenda }) => (agenda ? [[rule.index, run(agenda.ring, "slot")] as const] : []));
  const agenda = timed.length > 0 && agendaOf(emitter);
  const ringNext =
    agenda &&
    module.define(
      "ringNext",
      [],
      js`const at = ${agenda}.take(), items = ${agenda}.records.items, slot = items[at + ${RECORD_HEAD}] | 0;`,
      dispatch("items[at]", timed),
    );
  const listings = turns.map(
    (turn, i) =>
      turn.agenda && [
        streams === "per_agent" && js`H.select("rules", ${turn.rule.index}, -birth, count);`,
        js`${`due${i}`} = ${turn.agenda.list}(x);`,
      ],
  );
  const steps = turns.map((turn, i) => [
    mayBeGone(i) && lives,
    emitter.logs && js`H.comesTo(${turn.rule.index}, birth);`,
    turn.agenda && js`while (${`due${i}`}-- > 0) ${ringNext as Js}();`,
    competition && turn.rate
      ? js`if (!competed) { competed = true; ${competition}(x, birth, count); }`
      : turn.fire && [stream("turn", turn), run(turn.fire, "x")],
  ]);
  const order = ruleOrder(emitter, turns.length, stream("rules", turns[0]));
  const plans = agenda && [
    turns.map((turn, i) => turn.agenda && `let due${i} = 0;`),
    js`${agenda}.clear();`,
    order.each(listings),
    js`if (${agenda}.waiting > 1) ${agenda}.sort();`,
  ];
  return module.define(
    "agent",
    ["x", "birth", "count"],
    forgetSearches(emitter, ({ uses }) => uses.some((use) => turns.some(({ rule }) => rule.index === use.rule))),
    competition && "let competed = false;",
    order.choose,
    plans,
    order.each(steps),
  );
}

function emitPass(context: SamplerContext, turns: readonly RuleTurn[], update: SteppedUpdate): Code {
  const { emitter } = context;
  const { plan, module } = emitter;
  const perAgent = plan.schedule.streams === "per_agent";
  const byTable = [...groupBy(turns, ({ rule }) => rule.clocks.agent.object)];
  // The same agents in the same order need listing only once.
  const tables = byTable.map(([table]) => table);
  const isFixed = FIXED_ORDERS.includes(update) && !perAgent && !tables.some((table) => turnsOver(plan, table));
  const newPass = () => {
    // A random order differs from run to run, and so is part of the state.
    if (isFixed && update === "fixed_random") return module.structure("pass", () => new Pass());
    const name = module.bind("pass", js`new ${module.constant(Pass)}()`);
    module.onRederive(js`${name}.turns.size = 0;`);
    return name;
  };
  const pass = module.once(isFixed ? `pass ${update} ${tables}` : "pass", newPass);
  /** Names the agent at place `i` of `items`, and its slot. */
  const agent = js`const agent = items[i], x = agent${byTable.length > 1 ? js` - ${pass}.offsets[${pass}.tables[agent]]` : ""};`;
  const byKind = (code: (table: number, own: RuleTurn[]) => Code): Code =>
    byTable.length === 1
      ? code(...byTable[0])
      : dispatch(
          js`${pass}.tables[agent]`,
          byTable.map(([table, own], i) => [i, code(table, own)]),
        );
  const rank = (own: readonly RuleTurn[]) =>
    own.map(({ priority }) =>
      block("", js`const priority = ${priority as Js}(x);`, "if (priority > top || top !== top) top = priority;"),
    );
  // An agent seldom has more than a few turns in a pass.
  const count = perAgent ? js`step * 64 + ${pass}.taken[agent]++` : 0;
  const takeTurn = (table: number, own: readonly RuleTurn[]): Code => {
    const turn = defineTurn(emitter, own, table, update);
    const birth = emitter.birth(table, "x");
    if (!plan.tables[table].mortal) return run(turn, "x", emitter.logs || perAgent ? birth : 0, count);
    // A part that was born in this pass may have the slot of an agent that has gone.
    return [js`const birth = ${birth};`, when("birth !== 0 && birth <= born", run(turn, "x", "birth", count))];
  };
  // A turn in which no delay is due does nothing, unless it is logged or draws the order of its rules.
  const draws = perAgent || (plan.schedule.rule_order === "shuffled" && turns.length > 1);
  const nextBusy =
    !emitter.logs &&
    !draws &&
    turns.every(({ isDue }) => isDue) &&
    module.define(
      "nextBusy",
      ["items", "from", "size"],
      block(
        "for (let i = from; i < size; i++)",
        agent,
        byKind((_, own) => js`if ${or(own.map(({ isDue }) => isDue?.("x") as Js))} return i;`),
      ),
      "return size;",
    );
  const reads =
    !nextBusy &&
    !IN_MEMORY_ORDER.includes(update) &&
    byKind((_, own) =>
      prefetchTurn(
        emitter,
        own.map(({ rule }) => rule),
      ),
    );
  const prefetch =
    reads &&
    module.define(
      "prefetch",
      ["items", "from", "to"],
      "let seen = 0;",
      block("for (let i = from; i < to; i++)", agent, reads),
      // Reads whose values go nowhere would be left out.
      js`${module.bind("seen", "new Int32Array(1)")}[0] = seen;`,
    );
  const listing = [
    js`${pass}.gather([${tables.map((table) => emitter.table(table))}]);`,
    update === "incentive" &&
      block(
        js`for (let i = 0, { items, size } = ${pass}.turns; i < size; i++)`,
        agent,
        "let top = NaN;",
        byKind((_, own) => rank(own)),
        js`${pass}.priorities[agent] = top;`,
      ),
    js`${pass}.order("${update}", H.chance(${turns[0].rule.index}, step));`,
  ];
  const name = module.define(
    "runPass",
    ["step"],
    when(isFixed ? js`${pass}.turns.size === 0` : "true", listing),
    emitter.logs && js`H.beginsPass([${turns.map(({ rule }) => rule.index)}], ${pass});`,
    js`const { items, size } = ${pass}.turns, born = S.born;`,
    js`${tallied(turns[0].rule.index, "turns")} += size;`,
    prefetch && "const isLarge = S.outgrowsCache();",
    block(
      js`for (let i = 0; ${nextBusy ? js`(i = ${nextBusy}(items, i, size))` : "i"} < size; i++)`,
      prefetch && js`if ((i & ${AHEAD - 1}) === 0 && isLarge) ${prefetch}(items, i, Math.min(size, i + ${AHEAD}));`,
      agent,
      byKind(takeTurn),
    ),
    update === "synchronous" && [commitRound(context), afterFiring(emitter)],
    turns.some(({ rule }) => rule.inTurn) && block("while (nextInTurn())", afterFiring(emitter)),
  );
  return run(name, "step");
}

/** The passes of one phase, which read the number of the step as `step`. */
export function emitPhase(context: SamplerContext, samplers: readonly Sampler[], phase: Phase): Code {
  const { rules, schedule } = context.emitter.plan;
  const turns = phase.rules.map((index) => ({ ...samplers[index].turn, rule: rules[index] }) as RuleTurn);
  const update = regimeOf(phase, schedule.update);
  if (turns.length === 0) return [];
  if (schedule.mode === "by_agent") return emitPass(context, turns, update);
  const stream = schedule.streams === "per_agent" && js`H.select("rules", ${phase.rules[0]}, 0, step);`;
  const order = ruleOrder(context.emitter, turns.length, stream);
  return [order.choose, order.each(turns.map((turn) => emitPass(context, [turn], update)))];
}
