// A value that has decayed to almost nothing need not be followed closely, unless it can grow back from what is left,
// as an epidemic does after a deep trough. That takes a loop of feedback other than plain decay.
import { type Quantity, quantityOf } from "../../../model/effects.ts";
import { children, readsClock } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { ask } from "../../../model/varying.ts";
import { signature } from "../terms.ts";
import { isFlowingRead } from "./continuous.ts";

const readsIn = (expr: Expr): string[] =>
  isFlowingRead(expr) ? [quantityOf(expr)] : readsClock(expr) ? children(expr).flatMap(readsIn) : [];

const signOf = (expr: Expr): number => {
  if (expr.kind === "constant") return ask([expr], (value) => Math.sign(value as number));
  return expr.kind === "apply" && expr.op === "negate" ? -signOf(expr.args[0]) : Number.NaN;
};

const either = (a: number, b: number) => (a === 0 || a === b ? b : b === 0 ? a : Number.NaN);

/** The sign of a term's slope in the value that it changes, or NaN if that is not plain to see. */
function slopeOf(term: Expr, target: Quantity): number {
  if (!readsIn(term).includes(quantityOf(target))) return 0;
  if (isFlowingRead(term)) return signature(term) === signature(target) ? 1 : Number.NaN;
  if (term.kind !== "apply") return Number.NaN;
  const [a, b, c] = term.args.map((arg) => slopeOf(arg, target));
  if (term.op === "negate") return -a;
  if (term.op === "+" || term.op === "-") return either(a, term.op === "+" ? b : -b);
  if (term.op === "if") return either(b, c);
  if ((term.op === "*" || term.op === "/") && b === 0) return a * signOf(term.args[1]);
  return term.op === "*" && a === 0 ? b * signOf(term.args[0]) : Number.NaN;
}

/** The quantities that may feed their own growth, given all the changes of their system. */
export function regrowing(changes: readonly { target: Quantity; by: Expr }[]): Set<string> {
  const inputs = new Map(changes.map(({ target }) => [quantityOf(target), new Set<string>()]));
  for (const { target, by } of changes) {
    const key = quantityOf(target);
    for (const read of readsIn(by)) if (read !== key || !(slopeOf(by, target) <= 0)) inputs.get(key)?.add(read);
  }
  const feedsItself = (key: string) => {
    const reached = new Set(inputs.get(key));
    for (const each of reached) {
      if (each === key) return true;
      for (const input of inputs.get(each) ?? []) reached.add(input);
    }
    return false;
  };
  return new Set([...inputs.keys()].filter(feedsItself));
}
