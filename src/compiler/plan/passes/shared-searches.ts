// A count or a sum that several rules test in one turn is taken once, and again only after a rule that may change it.
import { effects, isTotal, quantityOf } from "../../../model/effects.ts";
import { children, contains } from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Expr, Schedule } from "../../../model/model.ts";
import { COMPARISONS } from "../../../model/operators.ts";
import type { FiringPlan } from "../firing.ts";
import { fieldAt, refOf, type Storage } from "../storage/storage.ts";
import { readsOnly, signature } from "../terms.ts";
import type { TurnClocks } from "./turns.ts";

export interface SharedSearch {
  /** Each place where it is written. */
  readonly uses: readonly { readonly rule: number; readonly expr: Expr }[];
  /** Whether all compare it with one constant, so that it may stop once it is past that. */
  readonly stopsEarly: boolean;
  /** The rules whose firings may change it. */
  readonly changedBy: readonly number[];
}

/** The outermost counts and sums, each with the signature of the constant that it is compared with. */
function searchesIn(expr: Expr, bound?: string): { expr: Expr; bound?: string }[] {
  if (expr.kind === "aggregate") return expr.op === "count" || expr.op === "sum" ? [{ expr, bound }] : [];
  const limit = expr.kind === "apply" && COMPARISONS.includes(expr.op) && expr.args.find((a) => a.kind === "constant");
  return children(expr).flatMap((child) => searchesIn(child, limit ? signature(limit) : undefined));
}

function mayChange(plan: Storage, { rewrite }: FiringPlan, search: Expr): boolean {
  const { creations, deletions, merges, writes } = rewrite;
  // A hidden total follows fields that the search does not name.
  const readsTotal = (expr: Expr) =>
    (expr.kind === "var" && plan.globals[expr.index].kind !== "var") ||
    (expr.kind === "field" && !["stored", "unique inverse", "preimage"].includes(fieldAt(plan, refOf(expr)).kind));
  return (
    [creations, deletions, merges].some(({ length }) => length > 0) ||
    contains(search, readsTotal) ||
    writes.some(({ target }) => target.type.kind === "part" || effects(search).quantities.has(quantityOf(target)))
  );
}

export function planSharedSearches(
  plan: Storage,
  schedule: Schedule,
  rules: readonly { readonly turns?: TurnClocks; readonly firing: FiringPlan }[],
): SharedSearch[] {
  // A rule that takes no turn is `Immediate`, and may fire between any two others.
  if (schedule.mode !== "by_agent" || rules.some(({ turns }) => !turns)) return [];
  const uses = rules.flatMap(({ turns }, rule) => {
    if (turns?.timer.kind !== "every turn" || turns.own.roots.length > 0) return [];
    const { agent, own } = turns;
    return own.conditions
      .flatMap((condition) => searchesIn(condition))
      .filter(({ expr }) => isTotal(expr) && readsOnly(expr, agent))
      .map((use) => ({ ...use, rule, key: `${agent.object} ${signature(use.expr, [agent])}` }));
  });
  return [...groupBy(uses, ({ key }) => key).values()]
    .filter(({ length }) => length > 1)
    .map((group) => ({
      uses: group,
      stopsEarly: group.every(({ bound }) => bound === group[0].bound),
      changedBy: [...rules.keys()].filter((rule) => mayChange(plan, rules[rule].firing, group[0].expr)),
    }));
}
