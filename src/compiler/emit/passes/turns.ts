// The sampler of a rule under a stepped regime: what the rule does when an agent's turn comes to it.
import { readsClock } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import { checkedRate } from "../../../runtime/scheduling/thinning.ts";
import { RECORD_HEAD, WaitingLine } from "../../../runtime/scheduling/waiting-line.ts";
import { RealList } from "../../../runtime/structures/arrays.ts";
import type { AgentMatches, TurnClocks } from "../../plan/passes/turns.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import { EVENTS } from "../../tally.ts";
import { fireAlone } from "../clocks/firing.ts";
import { prepareFiring } from "../clocks/rounds.ts";
import { anyImmediate, charge, nextStream, type Sampler, type SamplerContext } from "../clocks/sampler.ts";
import { isSameMatch, joinLine, waitingValue } from "../clocks/ties.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { and, assign, block, type Code, define, type Js, js, when } from "../js/code.ts";
import { complete } from "../matching/completion.ts";
import { allOf, eachMatch } from "../matching/join.ts";
import { bindRoots, slotOf } from "../matching/matches.ts";
import { keptClocks, RUNNING, SHORT, WAITING } from "./kept-clocks.ts";
import { forgetSearches, searchCells } from "./shared-searches.ts";

/** The long delays that are due in the present turn. */
export const agendaOf = ({ module }: Emitter): Js =>
  module.once("agenda", () => module.bind("agenda", js`new ${module.constant(WaitingLine)}()`));

/** Whether another rule of the same turns keeps delays. */
function hasRivalDelays({ rules, schedule }: DynamicsPlan, { index }: RulePlan): boolean {
  const [own, phases] = [rules[index].clocks as TurnClocks, schedule.phases.filter((p) => p.rules.includes(index))];
  const isRival = (other: number) => {
    const { agent, timer } = rules[other].clocks as TurnClocks;
    return (
      other !== index && agent.object === own.agent.object && (timer.kind === "delay" || timer.kind === "exponential")
    );
  };
  return schedule.mode === "by_agent" && phases.some((phase) => phase.rules.some(isRival));
}

/** After each round or firing in a turn. */
export function afterFiring({ logs, plan }: Emitter<DynamicsPlan>): Code {
  return ["settle();", when(logs ? "true" : js`${anyImmediate(plan)} || T[${EVENTS}] > H.maxEvents`, "H.afterTurn();")];
}

export function turnSampler(
  context: SamplerContext,
  rule: RulePlan,
  { agent, own, timer, priority }: TurnClocks,
): Sampler {
  const { emitter, writes } = context;
  const { module, now } = emitter;
  const { index } = rule;
  const { step } = emitter.plan.schedule;
  const { set } = timer;
  const scope = new Expressions(emitter);
  const inOwnTurn = new Expressions(emitter, { shared: searchCells(emitter, index) });
  const forAgent = (stem: string, more: readonly Js[], ...body: Code[]) =>
    module.define(stem, [nameOf(agent), ...more], emitter.guard(rule.subject, [agent], body));
  const each = ({ join, paths }: AgentMatches, ...body: Code[]) =>
    eachMatch(scope, join, [scope.defineAll(paths), body]);
  const kept = set && keptClocks(context, rule, timer, set);
  const { state, started, due } = kept ?? {};
  const findSlot = set && define("slot", slotOf(emitter, set));
  const alone = () => [
    charge(emitter, index),
    kept?.rang,
    fireAlone(context, rule),
    set && writes.triggers.invalidate(set.watcher, "slot"),
  ];
  const slots = [agent, ...own.roots].map(nameOf);
  const rings: Code = rule.inTurn
    ? [state && assign(state, WAITING), joinLine(emitter, rule, slots)]
    : rule.ordering
      ? [
          charge(emitter, index),
          kept?.rang,
          set && writes.triggers.invalidateLater(set.watcher, "slot"),
          prepareFiring(context, rule),
        ]
      : [alone(), forgetSearches(emitter, ({ changedBy }) => changedBy.includes(index)), afterFiring(emitter)];
  // Without `per`, a priority may read all of L, and all of L is the clock's.
  const highest =
    priority &&
    forAgent(
      "priority",
      [],
      "let top = NaN;",
      each(own, define("priority", scope.value(priority)), "if (!(priority <= top)) top = priority;"),
      "return top;",
    );

  const inTurn = rule.inTurn && [
    slots.map((name, i) => define(name, waitingValue(rule, i))),
    scope.defineAll(own.paths),
    emitter.guard(
      rule.subject,
      [agent],
      js`if (!(${and([isSameMatch(emitter, rule), allOf(scope, own.conditions)])})) return false;`,
    ),
    state && [findSlot, js`if (${state} !== ${WAITING}) return false;`],
    alone(),
  ];
  const sampler = (turn: Sampler["turn"]): Sampler => ({
    hooks: [],
    ...kept?.sampler,
    inTurn,
    turn: { ...turn, priority: highest },
  });

  if (timer.kind === "rate") {
    const { competing, counted } = timer;
    const atMiddle = (...body: Code[]) =>
      readsClock(timer.rate)
        ? [
            js`const end = ${now};`,
            js`${now} = end - ${step / 2};`,
            block("try", body),
            block("finally", assign(now, "end")),
          ]
        : body;
    const weigh = [
      started && [findSlot, js`${emitter.elapsed} = Math.max(0, ${now} - ${started});`],
      js`sum += ${module.call(checkedRate, scope.value(timer.rate))};`,
    ];
    // The total reads factors apart from what guards them, so it may fail where no match's own rate does.
    const ifCounted = (...body: Code[]) =>
      counted &&
      block(
        "",
        "let total = 0;",
        scope.attempt("total", counted.total),
        counted.totalIfNegative && when("total !== total", scope.attempt("total", counted.totalIfNegative)),
        when("total >= 0 && total < Infinity", body),
      );
    const rate = forAgent(
      "rate",
      [],
      atMiddle(ifCounted("return total;"), "let sum = 0;", each(competing, weigh), "return sum;"),
    );

    const chosen = competing.roots.map(() => module.fresh("chosen"));
    const take = competing.roots.map((root, i) => assign(chosen[i], nameOf(root)));
    const choose = atMiddle(
      counted &&
        ifCounted(
          complete(scope, counted.draw, "return;", () => take),
          "break choice;",
        ),
      "let sum = 0;",
      "const u = R.uniform() * rate;",
      each(competing, "const before = sum;", weigh, when("sum > before && before <= u", take)),
    );
    const ring = block(
      "",
      competing.roots.map((root, i) => define(nameOf(root), chosen[i])),
      scope.defineAll(competing.paths),
      findSlot,
      rings,
    );
    return sampler({
      fire: forAgent(
        "turn",
        ["rate"],
        chosen.length > 0 && [chosen.map((name) => js`let ${name} = 0;`), block("choice:", choose)],
        ring,
      ),
      rate,
    });
  }

  const inRounds = rule.ordering !== undefined || rule.inTurn !== undefined;
  const turns = kept?.turns;
  const isDue = (kind: number) =>
    and([
      js`${due as Js} <= ${now}`,
      inRounds ? "true" : js`${state as Js} === ${kind}`,
      turns && kind === SHORT ? js`${turns.rung} !== ${turns.present}` : "true",
    ]);
  const ifDue = (body: Code, kind = SHORT) => (due ? [findSlot, when(isDue(kind), body)] : body);
  /** Several ring in random order, each only if it is still the same match and still enabled. */
  const inRandomOrder = () => {
    const roots = own.roots.map(nameOf);
    const births = rule.atoms.slice(0, rule.basis).map((atom) => emitter.birth(atom.object, nameOf(atom)));
    const width = roots.length + births.length;
    const list = module.bind("ringing", js`new ${module.constant(RealList)}()`);
    const record = [
      js`const at = ${list}.claim(${width});`,
      when(
        js`at >= ${LIMITS.matches * width}`,
        emitter.fault(`one agent has more than ${LIMITS.matches.toLocaleString("en")} matches`),
      ),
      [...roots, ...births].map((value, i) => js`${list}.items[at + ${i}] = ${value};`),
    ];
    const ringEach = block(
      js`for (let items = ${list}.items, left = ${list}.size / ${width}; left > 0; left--)`,
      js`const at = left > 1 ? R.below(left) * ${width} : 0, last = (left - 1) * ${width};`,
      roots.map((root, i) => js`const ${root} = items[at + ${i}] | 0;`),
      scope.defineAll(own.paths),
      define("isSame", and(births.map((birth, i) => js`${birth} === items[at + ${roots.length + i}]`))),
      js`for (let i = 0; i < ${width}; i++) items[at + i] = items[last + i];`,
      when(and(["isSame", allOf(scope, own.conditions)]), ifDue(rings)),
    );
    return [js`${list}.size = 0;`, each(own, ifDue(record)), ringEach];
  };
  // Few clocks are due, which makes that the cheapest test.
  const isAgents = set && !set.listing && set.roots[0].id === agent.id;
  const eachDue = (body: Code, kind?: number) =>
    isAgents
      ? ifDue(each(own, body), kind)
      : eachMatch(inOwnTurn, own.join, [scope.defineAll(own.paths), ifDue(body, kind)]);
  const ringAll = () =>
    forAgent("turn", [], isAgents || inRounds || own.roots.length === 0 ? eachDue(rings) : inRandomOrder());
  const dueTimes = isAgents && kept?.dueTimes;
  const hasDue = dueTimes ? (slot: Js) => js`${dueTimes}[${slot}] <= ${now}` : undefined;
  if (inRounds || !set || !state || !due) return sampler({ fire: ringAll(), isDue: hasDue });

  const begin = turns && js`${turns.present}++;`;
  const ringLong = [nextStream(emitter, index, set.roots[0]), turns && assign(turns.rung, turns.present), rings];
  // An agent's only clock needs no agenda to put it in order.
  if (isAgents && !hasRivalDelays(emitter.plan, rule)) {
    const long = block("", eachDue(ringLong, RUNNING));
    return sampler({ fire: forAgent("turn", [], begin, long, turns && eachDue(rings)), isDue: hasDue });
  }

  const agenda = agendaOf(emitter);
  const add = [
    js`const at = ${agenda}.add(${index}, ${due}, 0, 1);`,
    js`${agenda}.records.items[at + ${RECORD_HEAD}] = slot;`,
    assign(state, WAITING),
    "count++;",
  ];
  const list = forAgent(
    "listDue",
    [],
    begin,
    "let count = 0;",
    eachDue(add, RUNNING),
    js`if (count > 1) ${agenda}.shuffle(R, count);`,
    "return count;",
  );
  const ring = module.define(
    "ringDue",
    ["slot"],
    js`if (${state} !== ${WAITING}) return;`,
    bindRoots(emitter, set),
    ringLong,
  );
  return sampler({ agenda: { list, ring }, fire: turns ? ringAll() : undefined, isDue: hasDue });
}
