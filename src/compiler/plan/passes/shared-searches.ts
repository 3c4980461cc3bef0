// A count or a sum that several rules test in one turn is taken once, and again only after a rule that may change it.
import { effects, isTotal, quantityOf } from "../../../model/effects.ts";
import { children, contains } from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Expr, Schedule } from "../../../model/model.ts";
import type { FiringPlan } from "../firing.ts";
import { fieldAt, refOf, type Storage } from "../storage/storage.ts";
import { type Bound, boundOf, readsOnly, signature } from "../terms.ts";
import type { TurnClocks } from "./turns.ts";

export interface SharedSearch {
  /** Each place where it is written. */
  readonly uses: readonly { readonly rule: number; readonly expr: Expr }[];
  /** If all compare it with one constant, how far it must go. */
  readonly stops?: Bound["stops"];
  /** The rules whose firings may change it. */
  readonly changedBy: readonly number[];
}

/** The outermost counts and sums, each with the constant that it is compared with. */
function searchesIn(expr: Expr, bound?: Bound): { expr: Expr; bound?: Bound }[] {
  if (expr.kind === "aggregate") return expr.op === "count" || expr.op === "sum" ? [{ expr, bound }] : [];
  return children(expr).flatMap((child) => searchesIn(child, boundOf(expr)));
}

function commonStop([first, ...others]: readonly (Bound | undefined)[]): SharedSearch["stops"] {
  if (!first || others.some((other) => !other || signature(other.value) !== signature(first.value))) return undefined;
  return others.some((other) => other?.stops === "past") ? "past" : first.stops;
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
      stops: commonStop(group.map(({ bound }) => bound)),
      changedBy: [...rules.keys()].filter((rule) => mayChange(plan, rules[rule].firing, group[0].expr)),
    }));
}
