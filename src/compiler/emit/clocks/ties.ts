// `ties in_turn`: clocks that ring with a round wait in a line, and fire after it one at a time.
import { RECORD_HEAD, WaitingLine } from "../../../runtime/scheduling/waiting-line.ts";
import type { DynamicsPlan, RulePlan } from "../../plan/plan.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions } from "../expressions.ts";
import { and, block, type Code, define, dispatch, type Js, js, named, when } from "../js/code.ts";
import type { Sampler } from "./sampler.ts";

export const lineOf = ({ module }: Emitter): Js =>
  module.once("line", () => module.structure("line", () => new WaitingLine()));

const birthsOf = (emitter: Emitter, { atoms, basis }: RulePlan) =>
  atoms.slice(0, basis).map((atom) => emitter.birth(atom.object, nameOf(atom)));

/** Statements that put a clock in the line with some `slots`, once the atoms of its match are named. */
export function joinLine(emitter: Emitter, rule: RulePlan, slots: readonly Js[]): Code {
  const priority = rule.inTurn?.priority;
  const births = birthsOf(emitter, rule);
  return emitter.guard(
    rule.subject,
    [],
    define("priority", priority ? new Expressions(emitter).value(priority) : 0),
    priority && when("priority !== priority", emitter.fault("its priority is NaN")),
    js`const at = ${lineOf(emitter)}.add(${rule.index}, -priority, ${births.length}, ${slots.length}), items = ${lineOf(emitter)}.records.items;`,
    [...births, ...slots].map((value, i) => js`items[at + ${RECORD_HEAD + i}] = ${value};`),
  );
}

/** One of the `slots` of the record at `at`. */
export const waitingValue = ({ basis }: RulePlan, i: number): Js => js`items[at + ${RECORD_HEAD + basis + i}] | 0`;

/** Whether the atoms that have been named are still the parts of the record at `at`. */
export const isSameMatch = (emitter: Emitter, rule: RulePlan): Js =>
  and(birthsOf(emitter, rule).map((birth, i) => js`${birth} === items[at + ${RECORD_HEAD + i}]`));

/** Defines a function that fires the next waiting clock whose match is still enabled, and says whether there was one. */
export function emitNextInTurn(emitter: Emitter<DynamicsPlan>, samplers: readonly Sampler[], changed: Code): Js {
  const { module } = emitter;
  const cases = samplers.flatMap(({ inTurn }, rule) =>
    inTurn
      ? [[rule, js`fired = ${module.define("inTurn", ["items", "at"], inTurn, "return true;")}(items, at);`] as const]
      : [],
  );
  const loop = () =>
    block(
      js`while (${lineOf(emitter)}.waiting !== 0)`,
      js`const at = ${lineOf(emitter)}.take(), items = ${lineOf(emitter)}.records.items;`,
      "let fired = false;",
      dispatch("items[at]", cases),
      when("fired", changed, "settle();", "return true;"),
    );
  return module.define(named("nextInTurn"), [], cases.length > 0 && loop(), "return false;");
}
