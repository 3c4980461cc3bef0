// When a global number changes, the roots that compare it with thresholds of their own are found by those.
import { block, type Code } from "../../code/code.ts";
import { Thresholds } from "../../runtime/thresholds.ts";
import type { Threshold } from "../plan/watchers.ts";
import { type Emitter, nameOf } from "./emitter.ts";
import { Expressions, memoCell } from "./expressions.ts";

export interface Crossing {
  /** Notes the global's value, when all roots are about to be looked at. */
  readonly start: string;
  readonly changed: string;
}

/** `touch` has a root looked at, or all of them for "0". */
export function emitCrossing(g: Emitter, index: number, threshold: Threshold, touch: (root: string) => Code): Crossing {
  const { unit } = g;
  const { root, value, exact } = threshold;
  const scope = new Expressions(g, "maintained");
  const plan = g.layout.globals[index];
  // A memo that has failed is NaN, and only a root that reads it may raise the fault.
  const global = plan.kind === "memo" ? memoCell(g, plan.memo) : scope.global(index);
  const read = unit.define(unit.fresh("threshold"), [nameOf(root)], `return ${scope.value(value)};`);
  const sorted = unit.bind("thresholds", `new ${unit.constant(Thresholds)}(${g.table(root.object)}, ${read})`);
  const last = unit.real();
  const between = (low: string, high: string) =>
    block(
      `for (let i = ${sorted}.first(${low}), end = ${sorted}.end(${high}); i < end; i++)`,
      touch(`${sorted}.slots[i]`),
    );
  const name = unit.define(
    unit.fresh("cross"),
    [],
    `const old = ${last}, now = ${global};`,
    `${last} = now;`,
    block("if (old !== old || now !== now)", touch("0"), "return;"),
    exact ? [between("old", "old"), between("now", "now")] : between("Math.min(old, now)", "Math.max(old, now)"),
  );
  return { start: `${last} = ${global};`, changed: `${name}();` };
}
