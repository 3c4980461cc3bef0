// The sampler of a rule under a stepped regime: what the rule does when an agent's turn comes to it.
import { readsClock } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import { withinStep } from "../../../model/timers.ts";
import { checkedRate } from "../../../runtime/scheduling/thinning.ts";
import { type ColumnType, RealList } from "../../../runtime/structures/arrays.ts";
import type { AgentMatches, TurnClocks } from "../../plan/passes/turns.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import { EVENTS } from "../../tally.ts";
import { startDelay } from "../clocks/delays.ts";
import { fireAlone } from "../clocks/firing.ts";
import { prepareFiring } from "../clocks/rounds.ts";
import { anyImmediate, charge, type Sampler, type SamplerContext, slotAccess } from "../clocks/sampler.ts";
import { type Emitter, nameOf, tallied } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { and, assign, block, type Code, define, type Js, js, when } from "../js/code.ts";
import { complete } from "../matching/completion.ts";
import { allOf, eachMatch } from "../matching/join.ts";
import { slotOf } from "../matching/matches.ts";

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
  const forAgent = (stem: string, more: readonly Js[], ...body: Code[]) =>
    module.define(stem, [nameOf(agent), ...more], emitter.guard(rule.subject, [agent], body));
  const each = ({ join, paths }: AgentMatches, ...body: Code[]) =>
    eachMatch(scope, join, [scope.defineAll(paths), body]);
  const column = (stem: string, type: ColumnType = Float64Array) =>
    set && js`${module.column(stem, set.table, type)}[slot]`;
  const running = column("running", Uint8Array);
  const started = (timer.kind === "rate" || emitter.logs) && column("started");
  const due = timer.kind === "delay" && column("due");
  const disable = [running && assign(running, 0), due && assign(due, Infinity)];
  const findSlot = set && define("slot", slotOf(emitter, set));
  const rings: Code = [
    charge(emitter, index),
    set && [disable, writes.triggers.invalidateLater(set.watcher, "slot")],
    rule.ordering ? prepareFiring(context, rule) : [fireAlone(context, rule), afterFiring(emitter)],
  ];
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

  const sampler = (fire: Js, rate?: Js, enable?: Code): Sampler => {
    const turn = { fire, rate, priority: highest };
    if (!set || !running) return { hooks: [], turn };
    const hooks = {
      set,
      isEnabled: js`${running} !== 0`,
      enable: [assign(running, 1), started && assign(started, now), enable],
      disable,
    };
    const kept = Object.entries({ started, due });
    const fields = kept.map(([name, cell]) => cell && js`clock.${name} = ${cell};`);
    return {
      hooks: [hooks],
      turn,
      ...slotAccess(
        emitter,
        rule,
        hooks,
        fields,
        kept.map(([name, cell]) => cell && js`${cell} = clock.${name} ?? ${cell};`),
      ),
    };
  };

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
      block("", "let total = 0;", scope.attempt("total", counted.total), when("total >= 0 && total < Infinity", body));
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
    return sampler(
      forAgent(
        "turn",
        ["rate"],
        chosen.length > 0 && [chosen.map((name) => js`let ${name} = 0;`), block("choice:", choose)],
        ring,
      ),
      rate,
    );
  }

  const ifDue = (body: Code) => (due ? [findSlot, when(js`${due} <= ${now}`, body)] : body);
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
  const fire = forAgent(
    "turn",
    [],
    isAgents
      ? ifDue(each(own, rings))
      : rule.ordering || own.roots.length === 0
        ? each(own, ifDue(rings))
        : inRandomOrder(),
  );
  if (timer.kind !== "delay" || !due) return sampler(fire);
  const short =
    timer.timer.kind === "delay" &&
    when(module.call(withinStep, "delay", step), assign(due, now), js`${tallied(index, "short")}++;`);
  return sampler(fire, undefined, [startDelay(emitter, rule, timer), assign(due, "due"), short]);
}
