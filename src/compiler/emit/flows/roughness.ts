// The code that ends a step of exact flows before a term does what the step has not seen.
import type { Expr } from "../../../model/model.ts";
import { IS_ROUGH, NOTICING, wasRough } from "../../../runtime/flows/bounds/roughness.ts";
import { findRoughness } from "../../../runtime/flows/pulses.ts";
import type { RoughTerms } from "../../plan/flows/roughness.ts";
import type { Expressions } from "../expressions.ts";
import { block, type Code, type Js, js, when } from "../js/code.ts";
import { placeOf, trajectoriesOf } from "../storage/flowing.ts";
import { type Arithmetic, INTERVALS, range, taylorModel } from "../time-functions.ts";

const QUICK: Arithmetic = { ...INTERVALS, ...NOTICING };

/** A statement that adds to `times` those of a series' rows from `from` to `to`. */
export const findRows = ({ emitter }: Expressions, expr: Expr): Code =>
  expr.kind === "series" && js`for (const time of ${emitter.curve(expr.series)}.rows(from, to)) times.push(time);`;

/** Statements that define `name` as whether any of these pieces may be rough from `from` to `to`, or `otherwise` holds. */
export function testRoughness(scope: Expressions, name: Js, suspects: readonly Expr[], otherwise: Js = "false"): Code {
  const { module } = scope.emitter;
  const test = (suspect: Expr) => {
    if (suspect.kind !== "apply" || !(suspect.op in IS_ROUGH)) return js`${range(scope, suspect, QUICK)};`;
    // Its own range is not needed.
    const args = suspect.args.map((arg) => range(scope, arg, QUICK));
    return js`if (${module.call(IS_ROUGH[suspect.op as keyof typeof IS_ROUGH], ...args)}) ${name} = true;`;
  };
  return [
    js`let ${name} = ${otherwise};`,
    suspects.length > 0 && [
      block("try", suspects.map(test)),
      block("catch", js`${name} = true;`),
      js`if (${module.call(wasRough)}) ${name} = true;`,
    ],
  ];
}

/** Statements that add to `times` where the step from `from` to `to` must end for these changes, if `condition` holds. */
export function searchRoughness(scope: Expressions, condition: Js, { changes }: RoughTerms): Code {
  const { emitter } = scope;
  const searches = changes.map(({ target, by }) => {
    const slot = target.kind === "var" ? target.index : scope.value(target.of);
    const values = js`${trajectoriesOf(emitter, placeOf(target))}.range(${slot}, from, to)`;
    return js`${emitter.module.call(findRoughness, taylorModel(scope, by), values, "from", "to", "times")};`;
  });
  return when(condition, searches);
}
