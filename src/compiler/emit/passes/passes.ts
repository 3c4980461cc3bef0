// The passes of a stepped regime: who has a turn, and the order of the rules within it.

import { groupBy } from "../../../model/group-by.ts";
import type { Phase, Update } from "../../../model/model.ts";
import { Pass } from "../../../runtime/scheduling/pass.ts";
import { tallied } from "../../tally.ts";
import type { Context } from "../context.ts";
import { block, type Code, dispatch, numeral } from "../js/code.ts";
import { touchAll } from "./read-ahead.ts";
import { afterStep, type Turn } from "./turns.ts";

type Stepped = Exclude<Update, "events">;

const IN_MEMORY_ORDER: readonly Stepped[] = ["synchronous", "ordered", "reversed"];
const FIXED_ORDERS: readonly Stepped[] = [...IN_MEMORY_ORDER, "fixed_random"];

/** How many turns are read ahead at once. */
const AHEAD = 32;

/** Runs `steps` in the schedule's `rule_order`. */
function inOrder({ g, model }: Context, steps: readonly Code[], stream: Code): Code {
  const order = model.schedule.rule_order;
  if (order !== "shuffled" || steps.length < 2) return order === "reversed" ? steps.toReversed() : steps;
  const places = g.unit.bind("order", `new Int32Array(${steps.length})`);
  return [
    stream,
    `for (let i = 0; i < ${steps.length}; i++) ${places}[i] = i;`,
    `R.shuffle(${places}, ${steps.length});`,
    block(`for (let i = 0; i < ${steps.length}; i++)`, dispatch(`${places}[i]`, steps.entries())),
  ];
}

/** Defines the turn of an agent of one table, a function of its slot, its birth number and its count of turns. */
function defineTurn(context: Context, turns: readonly Turn[], table: number, update: Stepped): string {
  const { g, model } = context;
  const { step, streams } = model.schedule;
  const stream = (purpose: string, { plan }: Turn) =>
    streams === "per_agent" && `H.select("${purpose}", ${plan.index}, birth, count);`;
  const lives = g.layout.tables[table].mortal && `if (${g.births(table)}[x] !== birth) return;`;
  const rated = turns.filter(({ rate }) => rate);
  const compete = () =>
    g.unit.define(
      g.unit.fresh("compete"),
      ["x", "birth", "count"],
      rated.map(({ rate }, i) => `const rate${i}_ = ${rate}(x), sum${i} = ${i > 0 ? `sum${i - 1} + ` : ""}rate${i}_;`),
      `const total = sum${rated.length - 1}, hazard = total * ${numeral(step)};`,
      g.logs && "H.competes(birth, total);",
      "if (total === 0) return;",
      rated.map(
        ({ plan }, i) =>
          `if (hazard > ${tallied(plan.index, "hazard")} && rate${i}_ === Math.max(${rated.map((_, k) => `rate${k}_`)})) ${tallied(plan.index, "hazard")} = hazard;`,
      ),
      stream("turn", rated[0]),
      // Where the number of turns is itself random, it already does what the exponential would.
      update === "random" || update === "poisson"
        ? "if (R.uniform() >= hazard) return;"
        : "if (R.exponential() >= hazard) return;",
      "const u = R.uniform() * total;",
      rated.map(({ ring }, i) => `${i > 0 ? "else " : ""}if (u < sum${i}) ${ring}(x, rate${i}_);`),
    );
  const competition = rated.length > 0 && compete();
  const steps = turns.map((turn) => [
    turns.length > 1 && lives,
    g.logs && `H.comesTo(${turn.plan.index}, birth);`,
    turn.rate
      ? `if (!competed) { competed = true; ${competition}(x, birth, count); }`
      : [stream("turn", turn), `${turn.ring}(x);`],
  ]);
  const body = inOrder(context, steps, stream("rules", turns[0]));
  return g.unit.define(g.unit.fresh("agent"), ["x", "birth", "count"], competition && "let competed = false;", body);
}

function emitPass(context: Context, turns: readonly Turn[], update: Stepped, pending: string): Code {
  const { g, model } = context;
  const { unit } = g;
  const byTable = [...groupBy(turns, ({ plan }) => plan.agent.object)];
  // The same agents in the same order need listing only once.
  const tables = byTable.map(([table]) => table);
  const isFixed =
    FIXED_ORDERS.includes(update) &&
    model.schedule.streams === "shared" &&
    !tables.some((table) => g.layout.turnsOver(table));
  const pass = unit.once(isFixed ? `pass ${update} ${tables}` : "pass", () =>
    unit.bind("pass", `new ${unit.constant(Pass)}()`),
  );
  const listing = (...code: Code[]) => (isFixed ? block(`if (${pass}.size === 0)`, code) : code);
  const byKind = (code: (table: number, own: Turn[]) => Code): Code =>
    byTable.length === 1
      ? code(...byTable[0])
      : dispatch(
          `${pass}.tables[agent]`,
          byTable.map(([table, own], i) => [i, code(table, own)]),
        );
  const rank = (own: readonly Turn[]) =>
    own.map(({ priority }) =>
      block(
        "",
        `const priority = ${priority()}(${pass}.slots[agent]);`,
        "if (priority > top || top !== top) top = priority;",
      ),
    );
  // An agent seldom has more than a few turns in a pass.
  const count = model.schedule.streams === "per_agent" ? `step * 64 + ${pass}.taken[agent]++` : "0";
  const takeTurn = (table: number, own: readonly Turn[]): Code => {
    const turn = defineTurn(context, own, table, update);
    const birth = `${g.births(table)}[x]`;
    // A part that was born in this pass may have the slot of an agent that has gone.
    if (g.layout.tables[table].mortal)
      return [`const birth = ${birth};`, `if (birth !== 0 && birth <= born) ${turn}(x, birth, ${count});`];
    return `${turn}(x, ${g.logs || count !== "0" ? birth : 0}, ${count});`;
  };
  const touches =
    !IN_MEMORY_ORDER.includes(update) &&
    byKind((_, own) =>
      touchAll(
        g,
        own.map(({ plan }) => plan),
        "x",
      ),
    );
  const readAhead =
    touches &&
    unit.define(
      unit.fresh("readAhead"),
      ["lineup", "items", "from", "to"],
      "let seen = 0;",
      block(
        "for (let i = from; i < to; i++)",
        "const x = lineup[i];",
        byTable.length > 1 && "const agent = items[i];",
        touches,
      ),
      // Reads whose values go nowhere would be left out.
      `${unit.bind("seen", "new Int32Array(1)")}[0] = seen;`,
    );
  const name = unit.define(
    unit.fresh("pass"),
    ["step"],
    listing(
      `${pass}.gather([${tables.map((table) => g.table(table))}]);`,
      update === "incentive" &&
        block(
          `for (let agent = 0; agent < ${pass}.size; agent++)`,
          "let top = NaN;",
          byKind((_, own) => rank(own)),
          `${pass}.priorities[agent] = top;`,
        ),
      `${pass}.order("${update}", H.chance(${turns[0].plan.index}, step));`,
    ),
    g.logs && `H.beginsPass([${turns.map(({ plan }) => plan.index)}], ${pass});`,
    `const { lineup, turns: { items, size } } = ${pass}, born = S.born;`,
    readAhead && "const isLarge = S.outgrowsCache();",
    block(
      "for (let i = 0; i < size; i++)",
      readAhead &&
        `if ((i & ${AHEAD - 1}) === 0 && isLarge) ${readAhead}(lineup, items, i, Math.min(size, i + ${AHEAD}));`,
      "const x = lineup[i];",
      (byTable.length > 1 || count !== "0") && "const agent = items[i];",
      byKind(takeTurn),
    ),
    update === "synchronous" && ["commitRound();", afterStep(context, pending)],
  );
  return `${name}(step);`;
}

export const regimeOf = (phase: Phase, update: Update): Stepped => phase.update ?? (update as Stepped);

/** The passes of one phase, which read the number of the step as `step`. */
export function emitPhase(context: Context, turns: readonly Turn[], update: Stepped, pending: string): Code {
  if (turns.length === 0) return [];
  const { mode, streams } = context.model.schedule;
  if (mode === "by_agent") return emitPass(context, turns, update, pending);
  const passes = turns.map((turn) => emitPass(context, [turn], update, pending));
  return inOrder(context, passes, streams === "per_agent" && `H.select("rules", ${turns[0].plan.index}, 0, step);`);
}
