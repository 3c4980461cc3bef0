// What one rule does when an agent's turn comes to it.

import { readsClock } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Expr } from "../../../model/model.ts";
import { withinStep } from "../../../model/timers.ts";
import { checkedRate } from "../../../runtime/scheduling/thinning.ts";
import { type ColumnType, RealList } from "../../../runtime/structures/arrays.ts";
import type { MatchSet } from "../../plan/matching/matches.ts";
import type { AgentMatches, TurnPlan } from "../../plan/passes/turns.ts";
import { EVENTS, tallied } from "../../tally.ts";
import { startDelay } from "../clocks/delays.ts";
import { fire } from "../clocks/firing.ts";
import type { Rounds } from "../clocks/rounds.ts";
import { bindPaths, type Context, charge, namesOf, subjectOf } from "../context.ts";
import { nameOf } from "../emitter.ts";
import { attempt, Expressions } from "../expressions.ts";
import { type Inspection, inspectSlots } from "../inspection.ts";
import { and, block, type Code, numeral } from "../js/code.ts";
import { complete } from "../matching/completion.ts";
import { emitMatches, slotOf } from "../matching/matches.ts";
import { allOf, eachMatch } from "../matching/search.ts";

/** Functions of the agent's slot. */
export interface Turn {
  readonly plan: TurnPlan;
  /** For a delay, rings the clocks that are due. For a rate, rings one in proportion to it, given their total. */
  readonly ring: string;
  /** For a rate, the total over the agent's clocks. */
  readonly rate?: string;
  /** The highest priority among the agent's clocks, or NaN. */
  readonly priority: () => string;
  readonly inspection: Inspection;
}

/** After each round or firing in a turn. */
export function afterStep({ g }: Context, pending: string): Code {
  return ["settle();", `if (${g.logs ? "true" : `${pending} || T[${EVENTS}] > H.maxEvents`}) H.afterTurn();`];
}

/** With `rounds`, firings are prepared for the round of a synchronous pass. `pending` tests for `Immediate` matches. */
export function emitTurn(context: Context, plan: TurnPlan, rounds: Rounds | undefined, pending: string): Turn {
  const { g, writes, model } = context;
  const { unit, now } = g;
  const { rule, index, agent, own, turn, clock } = plan;
  const { step } = model.schedule;
  const scope = new Expressions(g, "maintained");
  const x = nameOf(agent);
  const named = clock.atoms.slice(0, 1);
  const define = (prefix: string, more: readonly string[], body: () => Code) =>
    unit.define(`${prefix}${index}`, [x, ...more], g.guard(subjectOf(rule), named, body));
  const each = ({ rooted, search }: AgentMatches, body: Code) => eachMatch(scope, search, [bindPaths(g, rooted), body]);
  const set: MatchSet | undefined = turn.kind === "every turn" ? undefined : turn.set;
  const column = (prefix: string, type: ColumnType) => (set ? `${unit.column(prefix, set.table, type)}[slot]` : "");
  const running = column("running", Uint8Array);
  const started = (turn.kind === "rate" || g.logs) && column("started", Float64Array);
  const due = turn.kind === "delays" && column("due", Float64Array);
  const stop = [`${running} = 0;`, due && `${due} = Infinity;`];
  const findSlot = set && `const slot = ${plan.rooted.roots.length > 0 ? slotOf(g, set) : "1"};`;
  const { triggers } = writes;
  const rings: Code = [
    charge(context, index),
    set && [stop, triggers.later(set.watcher, "slot")],
    rounds ? rounds.prepare(plan) : [fire(context, plan), afterStep(context, pending)],
  ];
  const priority = () =>
    unit.once(`priority${index}`, () =>
      define("priority", [], () => {
        const value = rule.priority ? new Expressions(g, "ring").stated(rule.priority) : "0";
        // Without `per`, a priority may read all of L, and all of L is the clock's.
        return [
          "let top = NaN;",
          each(own, [`const priority = ${value};`, "if (!(priority <= top)) top = priority;"]),
          "return top;",
        ];
      }),
    );
  const keep = (enter: () => Code, fields: Code, restore: Code): Inspection => {
    if (!set) return {};
    const has = `${running} !== 0`;
    emitMatches(writes, set, {
      has,
      enter: () => [`${running} = 1;`, started && `${started} = ${now};`, enter()],
      leave: stop,
    });
    return inspectSlots(
      context,
      plan,
      set,
      has,
      [started && `clock.started = ${started};`, fields],
      [started && `${started} = clock.started ?? ${started};`, restore],
    );
  };

  if (turn.kind === "rate") {
    const { competing, counted } = turn;
    const atMiddle = (body: Code) => [
      `const end = ${now};`,
      `${now} = end - ${numeral(step / 2)};`,
      block("try", body),
      block("finally", `${now} = end;`),
    ];
    const weigh = () => [
      set && [findSlot, `${g.elapsed} = Math.max(0, ${now} - ${started});`],
      `sum += ${g.risky(checkedRate, scope.value(turn.rate))};`,
    ];
    const timed = (body: Code) => (readsClock(turn.rate) ? atMiddle(body) : body);
    // The total reads factors apart from what guards them, so it may fail where no match's own rate does.
    const countTotal = (total: Expr) => ["let total = 0;", attempt(g, "total", () => scope.value(total))];
    const fromCounters = () =>
      counted && [countTotal(counted.total), "if (total >= 0 && total < Infinity) return total;"];
    const rate = define("rate", [], () =>
      timed([fromCounters(), "let sum = 0;", each(competing, weigh()), "return sum;"]),
    );

    const { roots } = competing.rooted;
    const chosen = roots.map(() => unit.fresh("chosen"));
    const take = roots.map((root, i) => `${chosen[i]} = ${nameOf(root)};`);
    const choose = () => [
      counted &&
        block(
          "",
          countTotal(counted.total),
          block(
            "if (total >= 0 && total < Infinity)",
            complete(scope, counted.draw, "return;", () => [bindPaths(g, counted.draw.rooted), take]),
            "break choice;",
          ),
        ),
      "let sum = 0;",
      "const u = R.uniform() * rate;",
      each(competing, ["const before = sum;", weigh(), block("if (sum > before && before <= u)", take)]),
    ];
    const ring = define("turn", ["rate"], () => [
      roots.length > 0 && [chosen.map((name) => `let ${name} = 0;`), block("choice:", timed(choose()))],
      block(
        "",
        roots.map((root, i) => `const ${nameOf(root)} = ${chosen[i]};`),
        bindPaths(g, competing.rooted),
        findSlot,
        rings,
      ),
    ]);
    return { plan, ring, rate, priority, inspection: keep(() => [], [], []) };
  }

  const isDue = (body: Code) => (set ? [findSlot, block(`if (${due} <= ${now})`, body)] : body);
  const ring = define("turn", [], () => {
    // Few clocks are due, which makes that the cheapest test.
    if (set && !set.listing && set.roots[0].id === agent.id) return isDue(each(own, rings));
    if (rounds || own.rooted.roots.length === 0) return each(own, isDue(rings));
    // Several ring in random order, each only if it is still the same match and still enabled.
    const conditions = own.rooted.conditions.map((condition) => g.planner.lower(condition, "maintained"));
    const roots = namesOf(own.rooted.roots);
    const births = clock.atoms.map((atom) => `${g.births(atom.object)}[${nameOf(atom)}]`);
    const record = [...roots, ...births];
    const list = unit.bind("ringing", `new ${unit.constant(RealList)}()`);
    const tooMany = g.fault(`one agent has more than ${LIMITS.matches.toLocaleString("en")} matches`);
    const note = [
      `const at = ${list}.claim(${record.length});`,
      block(`if (at >= ${LIMITS.matches * record.length})`, tooMany),
      record.map((value, i) => `${list}.items[at + ${i}] = ${value};`),
    ];
    return [
      `${list}.size = 0;`,
      each(own, isDue(note)),
      block(
        `for (let items = ${list}.items, left = ${list}.size / ${record.length}; left > 0; left--)`,
        `const at = left > 1 ? R.below(left) * ${record.length} : 0, last = (left - 1) * ${record.length};`,
        roots.map((root, i) => `const ${root} = items[at + ${i}] | 0;`),
        bindPaths(g, own.rooted),
        `const isSame = ${and(births.map((birth, i) => `${birth} === items[at + ${roots.length + i}]`))};`,
        `for (let i = 0; i < ${record.length}; i++) items[at + i] = items[last + i];`,
        block(`if (${and(["isSame", allOf(scope, conditions)])})`, isDue(rings)),
      ),
    ];
  });
  const start = (): Code => {
    if (turn.kind !== "delays") return [];
    const isShort = turn.timer.kind === "delay" ? `${unit.constant(withinStep)}(delay, ${numeral(step)})` : "false";
    return [
      startDelay(context, plan, turn),
      `${due} = due;`,
      block(`if (${isShort})`, `${due} = ${now};`, `${tallied(index, "short")}++;`),
    ];
  };
  return { plan, ring, priority, inspection: keep(start, `clock.due = ${due};`, `${due} = clock.due ?? ${due};`) };
}
