// Which of the things that firings claim can really be contended for in a round. The rest need no claims.

import { substitute } from "../../../model/expressions.ts";
import type { Claim } from "../../emit/effect.ts";
import { factOf, isOneToOne, signature } from "../matching/terms.ts";
import type { Layout } from "../storage/layout.ts";
import type { Basics } from "./plan.ts";

interface Claimant {
  readonly plan: Basics;
  readonly shared: boolean;
  /** The way from the rule's one root to what it claims, if no two roots lead to the same. */
  readonly path?: string;
}

/** For each value that a rule's conditions hold within bounds: the least and the most that it can be, or its one value. */
function boundsOf({ rooted: { roots, conditions } }: Basics) {
  return conditions.flatMap((condition) => {
    const fact = factOf(condition);
    if (fact) return [{ of: signature(fact.of, roots), low: fact.value, high: fact.value }];
    if (condition.kind !== "apply") return [];
    const [value, limit] = condition.args;
    if (limit?.kind !== "constant" || value.type.kind !== "int" || typeof limit.value !== "number") return [];
    const k = limit.value;
    const ranges = {
      "<": [-Infinity, Math.ceil(k) - 1],
      "<=": [-Infinity, k],
      "==": [k, k],
      ">=": [k, Infinity],
      ">": [Math.floor(k) + 1, Infinity],
    };
    const range = condition.op in ranges ? ranges[condition.op as keyof typeof ranges] : undefined;
    return range ? [{ of: signature(value, roots), low: range[0], high: range[1] }] : [];
  });
}

/** Whether no part is a root of both rules at once. */
function exclude(a: Basics, b: Basics): boolean {
  const theirs = boundsOf(b);
  return boundsOf(a).some((x) => theirs.some((y) => x.of === y.of && (x.high < y.low || y.high < x.low)));
}

export class Contention {
  private readonly layout: Layout;
  private readonly claimants = new Map<string, Claimant[]>();
  private readonly contended = new Set<string>();

  constructor(layout: Layout) {
    this.layout = layout;
  }

  /** Notes the `ordinal`th claim of a rule, and says whether firings may conflict over its resource, as far as is known. */
  note(plan: Basics, ordinal: number, { resource, shared, of }: Claim): boolean {
    const { layout } = this;
    layout.once(`claim ${plan.index} ${ordinal}`, () => {
      const { roots, paths } = plan.rooted;
      const way = of && substitute(of, paths);
      const isOwn = way && isOneToOne(layout, way, roots);
      const claimant = { plan, shared, path: isOwn ? `${roots[0].object} ${signature(way, roots)}` : undefined };
      const all = this.claimants.get(resource) ?? [];
      this.claimants.set(resource, [...all, claimant]);
      const apart = (other: Claimant) =>
        (shared && other.shared) ||
        (claimant.path !== undefined &&
          claimant.path === other.path &&
          (plan === other.plan || exclude(plan, other.plan)));
      if (!this.contended.has(resource) && ![claimant, ...all].every(apart)) this.contended.add(resource);
    });
    return this.contended.has(resource);
  }
}
