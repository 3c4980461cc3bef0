// Common subexpressions of a spatial join: the offsets and the distance of a pair are worked out once for all their uses.
import { apply, REAL } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { byAxis } from "../../../model/values/geometry.ts";
import { signature } from "../../plan/terms.ts";
import { type Code, define, type Js, join, js, type Name, uses, when } from "../js/code.ts";
import type { Module } from "../js/module.ts";

/** What the square of a distance is known by. */
export const squareKey = (distance: Expr): string => `square ${signature(distance)}`;

/** Defines `name` as `offset` does. A call that is not inlined would box its reals. */
function defineOffset(name: Name, [from, to, length]: readonly Js[]): Code {
  return [
    js`let ${name} = ${to} - ${from};`,
    when(
      js`Math.abs(${name}) >= ${length} / 2 && ${length} < Infinity`,
      js`if (Math.abs(${name}) >= ${length}) ${name} = ${name} % ${length} + 0;`,
      js`if (${name} >= ${length} / 2) ${name} -= ${length};`,
      js`else if (${name} < ${length} / -2) ${name} += ${length};`,
    ),
  ];
}

/**
 * For the arguments of a `distance`: names for it and its offsets, by signature, and code that defines them for `body`.
 * That is skipped if the squared distance is above `limit`, where that spares a root or the body `isCostly`.
 */
export function separationOf(
  module: Module,
  args: readonly Expr[],
  value: (expr: Expr) => Js,
): { names: [string, Name][]; within(limit: Js, body: Code, isCostly: boolean): Code } {
  const axes = byAxis(args);
  const offsets = axes.map(() => module.fresh("offset"));
  const squares = offsets.map((name) => js`${name} * ${name}`);
  const [distance, squared] = [module.fresh("distance"), module.fresh("squared")];
  // A distance is exactly the same in both directions.
  const ways = [args, axes.flatMap(([from, to, length]) => [to, from, length])];
  return {
    names: [
      ...axes.map((axis, i): [string, Name] => [signature(apply("offset", REAL, ...axis)), offsets[i]]),
      ...ways.flatMap((way): [string, Name][] => {
        const whole = apply("distance", REAL, ...way);
        return [
          [signature(whole), distance],
          [squareKey(whole), squared],
        ];
      }),
    ],
    within: (limit, body, isCostly) => [
      axes.map((axis, i) => defineOffset(offsets[i], axis.map(value))),
      define(squared, join(squares, " + ")),
      when(
        isCostly || uses(body, distance) ? js`${squared} <= ${limit}` : "true",
        uses(body, distance) && define(distance, js`Math.sqrt(${squared})`),
        body,
      ),
    ],
  };
}
