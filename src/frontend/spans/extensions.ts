// The conditions of a rule that are application conditions: those that count the matches of an inner pattern.

import type { Part } from "../../algebra/csets/cset.ts";
import type { Schema } from "../../algebra/csets/schema.ts";
import type { Rows, Spec } from "../../algebra/csets/types.ts";
import { inclusion } from "../../algebra/morphisms/maps.ts";
import { and, type Bounds, type Condition, count, not, or } from "../../algebra/rewriting/conditions.ts";
import { conjuncts } from "../../model/expressions.ts";
import type { Expr, Pattern } from "../../model/model.ts";
import type { Operator } from "../../model/values/operators.ts";
import type { Outline } from "./outline.ts";

/** The `monic` option that keeps these parts apart. */
export const rowsByName = ({ objects }: Schema, parts: readonly Part[]): Rows<Spec> =>
  Object.fromEntries(
    objects.map(({ name }, object) => [name, parts.flatMap((part) => (part.object === object ? [part.row] : []))]),
  );

function extensions(pattern: Pattern, bounds: Bounds, L: Outline): Condition | undefined {
  const N = L.extended();
  const own = pattern.atoms.map((atom) => N.declare(atom));
  const apart = pattern.overlap ? [] : [...own];
  // `other != p` keeps two rows apart, if no third row of that object is kept apart from either.
  const leavesOut = (condition: Expr) => {
    if (condition.kind !== "apply" || condition.op !== "!=") return false;
    const sides = condition.args.flatMap((side) => (side.kind === "variable" && N.named.get(side.id)) || []);
    const [inner, outer] = own.includes(sides[0]) ? sides : sides.toReversed();
    if (!outer || !apart.includes(inner) || own.includes(outer)) return false;
    return apart.filter(({ object }) => object === inner.object).length === 1 && apart.push(outer) > 0;
  };
  const rest = N.read({ ...pattern, conditions: pattern.conditions.flatMap(conjuncts) });
  const nested = rest
    .filter((condition) => !leavesOut(condition))
    .map((condition) => applicationCondition(condition, N));
  if (!nested.every((condition) => condition !== undefined)) return undefined;
  const where = nested.length > 1 ? and(...nested) : nested[0];
  return count(inclusion(L.instance(), N.instance()), bounds, { where, monic: rowsByName(L.schema, apart) });
}

const MIRRORED = new Map<Operator, Operator>([
  ["<", ">"],
  ["<=", ">="],
  [">", "<"],
  [">=", "<="],
]);

/** `count(P) op k` */
function compared(op: Operator, [counted, bound]: readonly Expr[], L: Outline): Condition | undefined {
  if (counted.kind !== "aggregate" || counted.op !== "count" || bound.kind !== "constant") return undefined;
  const k = bound.value as number;
  if (!Number.isSafeInteger(k) || k < (op === "<" ? 1 : 0)) return undefined;
  const bounds = new Map<Operator, Bounds>([
    ["==", k],
    ["!=", k],
    ["<", { max: k - 1 }],
    ["<=", { max: k }],
    [">", { min: k + 1 }],
    [">=", { min: k }],
  ]).get(op);
  const found = bounds === undefined ? undefined : extensions(counted.pattern, bounds, L);
  return found && op === "!=" ? not(found) : found;
}

/** Nothing if the expression asks more than instances can state. */
export function applicationCondition(expr: Expr, L: Outline): Condition | undefined {
  if (expr.kind === "aggregate") return expr.op === "exists" ? extensions(expr.pattern, { min: 1 }, L) : undefined;
  if (expr.kind !== "apply") return undefined;
  const { op, args } = expr;
  if (op === "not" && args[0].kind === "aggregate" && args[0].op === "exists") return extensions(args[0].pattern, 0, L);
  if (op === "not" || op === "and" || op === "or") {
    const operands = args.map((arg) => applicationCondition(arg, L));
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    return op === "not" ? not(operands[0]) : (op === "and" ? and : or)(...operands);
  }
  if (args.length !== 2) return undefined;
  return compared(op, args, L) ?? compared(MIRRORED.get(op) ?? op, args.toReversed(), L);
}
