// Rules whose parts match in several orders, each with a clock of its own.
import type { Diagnostic } from "../../../model/errors.ts";
import type { Expr, Model, Rule } from "../../../model/model.ts";
import { originOf } from "../../../model/origins.ts";
import { clockPattern, symmetries } from "../analysis/shapes.ts";
import { hazardRate } from "../declarations/definitions.ts";
import { ofKind } from "../symbols.ts";

/** Whether a rate is written with `/ n`, or times a number that is 1 / n, among its factors. */
function isDividedBy(n: number, rate: Expr): boolean {
  const expr = originOf(rate).written ?? rate;
  if (expr.kind !== "apply") return false;
  const is = (value: number) => (factor: Expr) =>
    factor.kind === "constant" && factor.value === value && !originOf(factor).tunable;
  const factorsOf = (product: Expr): Expr[] => {
    const shown = originOf(product).written ?? product;
    return shown.kind === "apply" && shown.op === "*" ? shown.args.flatMap(factorsOf) : [product];
  };
  if (expr.op === "/") return factorsOf(expr.args[1]).some(is(n)) || isDividedBy(n, expr.args[0]);
  return expr.op === "*" && expr.args.some((factor) => is(1 / n)(factor) || isDividedBy(n, factor));
}

/** How many clocks the same parts have. */
export const orderingsOf = (rule: Rule): number =>
  rule.timer.kind === "immediate" ? 1 : symmetries(clockPattern(rule));

export function* symmetryWarnings(rule: Rule, { declarations }: Model): Iterable<Diagnostic> {
  const { name, place, timer } = rule;
  const [orderings, rate] = [orderingsOf(rule), hazardRate(timer)];
  if (orderings === 1 || (rate && isDividedBy(orderings, rate))) return;
  const written = ofKind(declarations, "rule").find((each) => each.name.text === name);
  if (ofKind(written?.clauses ?? [], "each_order").length > 0) return;
  yield {
    place,
    message: `rule ${name} is symmetric: the same parts match in ${orderings} orders, and each order has its own clock`,
    mend: `if that is meant, add "each_order"; to count them once, name the atoms and order them, as in "when a < b"${rate ? `, or write the rate with "/ ${orderings}"` : ""}`,
  };
}
