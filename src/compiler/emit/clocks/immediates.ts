// `Immediate` rules: one match at a time, highest priority first, and ties at random over all the rules.

import { Bag } from "../../../runtime/structures/bag.ts";
import { BestTree } from "../../../runtime/structures/best-tree.ts";
import type { Basics, Clocks } from "../../plan/clocks/plan.ts";
import { isGlobal } from "../../plan/matching/terms.ts";
import { type Context, charge, subjectOf } from "../context.ts";
import { Expressions } from "../expressions.ts";
import { type Inspection, inspectSlots } from "../inspection.ts";
import { and, block, type Code, dispatch, or } from "../js/code.ts";
import { bindRoots, emitMatches } from "../matching/matches.ts";
import { fire } from "./firing.ts";

export class Immediates {
  private readonly context: Context;
  private readonly enabled: string[] = [];
  private readonly bids: Code[] = [];
  private readonly firings = new Map<number, Code>();

  constructor(context: Context) {
    this.context = context;
  }

  add(plan: Basics, { set, gate, priority }: Extract<Clocks, { kind: "immediate" }>): Inspection {
    const { context } = this;
    const { g, writes } = context;
    const { index, rule } = plan;
    const scope = new Expressions(g, "maintained");
    const rank = () => [
      `const priority = ${scope.value(priority)};`,
      block("if (priority !== priority)", g.fault("its priority is NaN")),
    ];
    const alike = isGlobal(priority);
    const held = g.unit.structure("enabled", () => (alike ? new Bag() : new BestTree()), set.table);
    const has = alike ? `${held}.position[slot] !== 0` : `${held}.has(slot)`;
    const place = () => [rank(), `${held}.set(slot, priority);`];
    const leave = `${held}.remove(slot);`;
    emitMatches(
      writes,
      set,
      alike ? { has, leave, enter: () => `${held}.add(slot);` } : { has, leave, enter: place, update: place },
    );

    const ties = alike ? `${held}.size` : `${held}.ties[1]`;
    const test = () => `return ${and([`${ties} !== 0`, scope.value(gate)])};`;
    const enabled = `${g.unit.define(`enabled${index}`, [], g.guard(subjectOf(rule), [], test))}()`;
    this.enabled.push(enabled);
    const bid = () => [
      alike ? rank() : `const priority = ${held}.best[1];`,
      `if (rule < 0 || priority > top) { rule = ${index}; top = priority; ties = ${ties}; }`,
      `else if (priority === top && R.uniform() * (ties += ${ties}) < ${ties}) rule = ${index};`,
    ];
    this.bids.push(block(`if (${enabled})`, g.guard(subjectOf(rule), [], bid)));
    const slot = alike ? `${held}.items[1 + R.below(${ties})]` : `${held}.draw(R)`;
    this.firings.set(index, [charge(context, index), `const slot = ${slot};`, bindRoots(g, set), fire(context, plan)]);
    const fields = `clock.priority = ${alike ? scope.value(priority) : `${held}.get(slot)`};`;
    return inspectSlots(context, plan, set, `${has} && ${enabled}`, fields);
  }

  /** Whether any is enabled. */
  get pending(): string {
    return or(this.enabled);
  }

  /** Defines the function that fires one. `changed` runs if it does. */
  finish(changed: Code): string {
    const { g, model } = this.context;
    return g.unit.define(
      "immediate",
      [],
      `if (!${this.pending}) return -1;`,
      model.schedule.streams === "per_agent" && "H.selectShared();",
      "let rule = -1, top = 0, ties = 0;",
      this.bids,
      dispatch("rule", this.firings),
      changed,
      "settle();",
      "return rule;",
    );
  }
}
