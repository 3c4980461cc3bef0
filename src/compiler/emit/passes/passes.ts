// The passes of a stepped regime: who has a turn, and in what order.
import { groupBy } from "../../../model/group-by.ts";
import type { Phase } from "../../../model/model.ts";
import { Pass } from "../../../runtime/scheduling/pass.ts";
import { regimeOf, type SteppedUpdate } from "../../plan/passes/turns.ts";
import { turnsOver } from "../../plan/storage/storage.ts";
import { commitRound } from "../clocks/rounds.ts";
import type { Sampler, SamplerContext } from "../clocks/sampler.ts";
import { tallied } from "../emitter.ts";
import { block, type Code, dispatch, type Js, join, js, or, run, when } from "../js/code.ts";
import { prefetchTurn } from "./prefetch.ts";
import { defineTurn, type RuleTurn, ruleOrder } from "./rule-order.ts";
import { afterFiring } from "./turns.ts";

const IN_MEMORY_ORDER: readonly SteppedUpdate[] = ["synchronous", "ordered", "reversed"];
const FIXED_ORDERS: readonly SteppedUpdate[] = [...IN_MEMORY_ORDER, "fixed_random"];

/** How many turns are prefetched at once. */
const AHEAD = 32;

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
    const room = join(isFixed ? tables.map((table) => js`${emitter.table(table)}.capacity`) : [], " + ", 0);
    const name = module.bind("pass", js`new ${module.constant(Pass)}(${room})`);
    module.onRederive(js`${name}.turns.size = 0;`);
    return name;
  };
  const pass = module.once(isFixed ? `pass ${update} ${tables}` : "pass", newPass);
  // An array that is never replaced is read faster as a constant.
  const items = isFixed && update !== "fixed_random" ? module.bind("turns", js`${pass}.turns.items`) : "items";
  /** Names the agent at place `i` of `items`, and its slot. */
  const agent = js`const agent = ${items}[i], x = agent${byTable.length > 1 ? js` - ${pass}.offsets[${pass}.tables[agent]]` : ""};`;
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
