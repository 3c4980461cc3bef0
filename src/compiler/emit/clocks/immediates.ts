// The sampler of an `Immediate` rule: its enabled matches, by priority.
import { readsClock } from "../../../model/expressions.ts";
import { BestTree } from "../../../runtime/structures/best-tree.ts";
import type { ImmediateClocks } from "../../plan/clocks/clocks.ts";
import type { RulePlan } from "../../plan/plan.ts";
import { isGlobal } from "../../plan/terms.ts";
import { Expressions } from "../expressions.ts";
import { and, block, call, define, type Js, js, named, when } from "../js/code.ts";
import { bindRoots } from "../matching/matches.ts";
import { Bag } from "../storage/bags.ts";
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
  const tree = !isGlobal(priority) && module.structure("best_tree", () => new BestTree(), set.table);
  const place = tree && [rank, js`${tree}.set(slot, priority);`];
  // Matches of one priority need only a bag. Priorities that flow are read again for each firing, from a bag too.
  const bag = !tree || readsClock(priority) ? new Bag(module, set.table) : undefined;
  const hooks = {
    set,
    isEnabled: bag ? js`${bag.placeOf("slot")} !== 0` : js`${tree as Js}.has(slot)`,
    enable: [place, bag?.add("slot")],
    update: !bag && place,
    disable: [tree && js`${tree}.remove(slot);`, bag?.remove("slot")],
  };
  const refresh =
    bag &&
    block(js`for (let i = ${bag.size}; i > 0; i--)`, define("slot", bag.at("i")), bindRoots(emitter, set), place);
  const [next, slot] = tree ? [js`${tree}.ties[1]`, js`${tree}.draw(R)`] : [(bag as Bag).size, (bag as Bag).draw()];
  const test = emitter.guard(rule.subject, [], js`return ${and([js`${next} !== 0`, scope.value(gate)])};`);
  const isEnabled = call(module.define(named("isEnabled", rule.index), [], test));
  const fire = [charge(emitter, rule.index), define("slot", slot), bindRoots(emitter, set), fireAlone(context, rule)];
  return {
    hooks: [hooks],
    immediate: { next, fire, rank: tree ? [refresh, define("priority", js`${tree}.best[1]`)] : rank },
    ...slotAccess(
      emitter,
      rule,
      { set, isEnabled: and([hooks.isEnabled, isEnabled]) },
      js`clock.priority = ${bag ? scope.value(priority) : js`${tree as Js}.get(slot)`};`,
    ),
  };
}
