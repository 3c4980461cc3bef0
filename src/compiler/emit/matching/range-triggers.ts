// When a global number changes, a range index finds the roots whose comparison with it can have turned.
import { RangeIndex } from "../../../runtime/structures/range-index.ts";
import type { RangeKey, Subject } from "../../plan/matching/watchers.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions, memoCell } from "../expressions.ts";
import { assign, block, type Code, type Js, js, run, when } from "../js/code.ts";

/**
 * `invalidate` has a root rechecked, or all of them for 0. Gives statements for when all roots are about to be
 * checked for the first time, and for when the global has changed.
 */
export function emitRangeTrigger(
  emitter: Emitter,
  subject: Subject,
  index: number,
  { root, value, tie }: RangeKey,
  invalidate: (root: Js) => Code,
) {
  const { module } = emitter;
  const scope = new Expressions(emitter);
  const plan = emitter.plan.globals[index];
  // A memo that has failed is NaN, and only a root that reads it may raise the fault.
  const global = plan.kind === "memo" ? memoCell(emitter, plan.watcher) : scope.global(index);
  const key = module.define("rangeKey", [nameOf(root)], js`return ${scope.value(value)};`);
  const sorted = module.derive(
    "rangeIndex",
    js`new ${module.constant(RangeIndex)}(${emitter.table(root.object)}, ${key})`,
  );
  const last = module.real();
  const between = (from: string, to: string) =>
    block(
      "",
      js`const from = ${sorted}.${from}, to = ${sorted}.${to};`,
      emitter.countRechecks(subject, root.object, "to - from"),
      block("for (let i = from; i < to; i++)", invalidate(js`${sorted}.slots[i]`)),
    );
  const split = tie === "above" ? "first" : "end";
  const changed = module.define(
    "rangeTrigger",
    [],
    js`const old = ${last}, now = ${global};`,
    assign(last, "now"),
    when("old !== old || now !== now", invalidate(0), "return;"),
    tie === "apart"
      ? ["old", "now"].map((at) => between(`first(${at})`, `end(${at})`))
      : between(`${split}(Math.min(old, now))`, `${split}(Math.max(old, now))`),
  );
  return { start: assign(last, global), changed: run(changed) };
}
