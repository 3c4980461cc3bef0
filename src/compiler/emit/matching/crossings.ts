// When a global number changes, the roots that compare it with thresholds of their own are found by those.

import { Thresholds } from "../../../runtime/structures/thresholds.ts";
import type { Subject, Threshold } from "../../plan/matching/watchers.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import { Expressions, memoCell } from "../expressions.ts";
import { block, type Code } from "../js/code.ts";

export interface Crossing {
  /** Notes the global's value, when all roots are about to be looked at. */
  readonly start: string;
  readonly changed: string;
}

/** `touch` has a root looked at, or all of them for "0". */
export function emitCrossing(
  g: Emitter,
  subject: Subject,
  index: number,
  threshold: Threshold,
  touch: (root: string) => Code,
): Crossing {
  const { unit } = g;
  const { root, value, tie } = threshold;
  const scope = new Expressions(g, "maintained");
  const plan = g.layout.globals[index];
  // A memo that has failed is NaN, and only a root that reads it may raise the fault.
  const global = plan.kind === "memo" ? memoCell(g, plan.memo) : scope.global(index);
  const read = unit.define(unit.fresh("threshold"), [nameOf(root)], `return ${scope.value(value)};`);
  const sorted = unit.bind("thresholds", `new ${unit.constant(Thresholds)}(${g.table(root.object)}, ${read})`);
  const last = unit.real();
  const [first, end] = ["first", "end"].map((bound) => (at: string) => `${sorted}.${bound}(${at})`);
  const between = (from: string, to: string) =>
    block(
      "",
      `const from = ${from}, to = ${to};`,
      g.recheck(subject, "to - from"),
      block("for (let i = from; i < to; i++)", touch(`${sorted}.slots[i]`)),
    );
  const split = tie === "above" ? first : end;
  const name = unit.define(
    unit.fresh("cross"),
    [],
    `const old = ${last}, now = ${global};`,
    `${last} = now;`,
    block("if (old !== old || now !== now)", touch("0"), "return;"),
    tie === "apart"
      ? ["old", "now"].map((at) => between(first(at), end(at)))
      : between(split("Math.min(old, now)"), split("Math.max(old, now)")),
  );
  return { start: `${last} = ${global};`, changed: `${name}();` };
}
