// One agent's turn: the order in which it comes to the rules.
import { RECORD_HEAD } from "../../../runtime/scheduling/waiting-line.ts";
import type { SteppedUpdate, TurnClocks } from "../../plan/passes/turns.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import type { Sampler } from "../clocks/sampler.ts";
import { type Emitter, tallied } from "../emitter.ts";
import { around, type Code, dispatch, firstOf, type Js, js, run } from "../js/code.ts";
import { forgetSearches } from "./shared-searches.ts";
import { agendaOf } from "./turns.ts";

export type RuleTurn = NonNullable<Sampler["turn"]> & { readonly rule: RulePlan<TurnClocks> };

/** Statements that `choose` the schedule's `rule_order` for this many rules, and a way to run a step of each in that order. */
export function ruleOrder(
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
export function defineTurn(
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
