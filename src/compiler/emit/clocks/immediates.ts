// The sampler of an `Immediate` rule: its enabled matches, by priority.
import { readsClock } from "../../../model/expressions.ts";
import { Bag } from "../../../runtime/structures/bag.ts";
import { BestTree } from "../../../runtime/structures/best-tree.ts";
import type { ImmediateClocks } from "../../plan/clocks/clocks.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { isGlobal } from "../../plan/terms.ts";
import { Expressions } from "../expressions.ts";
import { and, block, call, define, js, named, when } from "../js/code.ts";
import { bindRoots } from "../matching/matches.ts";
import { fireAlone } from "./firing.ts";
import { charge, type Sampler, type SamplerContext, slotAccess } from "./sampler.ts";

export function immediateSampler(
  context: SamplerContext,
  rule: RulePlan,
  { set, gate, priority }: ImmediateClocks,
): Sampler {
  const { emitter } = context;
  const { module } = emitter;
  const scope = new Expressions(emitter);
  const rank = [
    define("priority", scope.value(priority)),
    when("priority !== priority", emitter.fault("its priority is NaN")),
  ];
  const alike = isGlobal(priority);
  const held = module.structure(alike ? "bag" : "best_tree", () => (alike ? new Bag() : new BestTree()), set.table);
  const place = [rank, js`${held}.set(slot, priority);`];
  // Priorities that flow are read again for each firing, so the matches are also kept in a list.
  const list = !alike && readsClock(priority) && module.structure("bag", () => new Bag(), set.table);
  const hooks = {
    set,
    isEnabled: alike ? js`${held}.position[slot] !== 0` : js`${held}.has(slot)`,
    enable: alike ? js`${held}.add(slot);` : [place, list && js`${list}.add(slot);`],
    update: !alike && !list && place,
    disable: [js`${held}.remove(slot);`, list && js`${list}.remove(slot);`],
  };
  const refresh =
    list &&
    block(
      js`for (let i = ${list}.size; i > 0; i--)`,
      js`const slot = ${list}.items[i];`,
      bindRoots(emitter, set),
      place,
    );
  const next = alike ? js`${held}.size` : js`${held}.ties[1]`;
  const test = emitter.guard(rule.subject, [], js`return ${and([js`${next} !== 0`, scope.value(gate)])};`);
  const isEnabled = call(module.define(named("isEnabled", rule.index), [], test));
  const slot = alike ? js`${held}.items[1 + R.below(${next})]` : js`${held}.draw(R)`;
  const fire = [charge(emitter, rule.index), define("slot", slot), bindRoots(emitter, set), fireAlone(context, rule)];
  return {
    hooks: [hooks],
    immediate: { next, fire, rank: alike ? rank : [refresh, define("priority", js`${held}.best[1]`)] },
    ...slotAccess(
      emitter,
      rule,
      { set, isEnabled: and([hooks.isEnabled, isEnabled]) },
      js`clock.priority = ${alike || list ? scope.value(priority) : js`${held}.get(slot)`};`,
    ),
  };
}
