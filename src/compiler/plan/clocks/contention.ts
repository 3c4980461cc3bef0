// Which of the things that firings claim can really be contended for in a round. The rest need no claims.
import { groupBy } from "../../../model/group-by.ts";
import { countedRepeats } from "../matching/repeats.ts";
import { isOneToOne, type Rooted } from "../matching/roots.ts";
import type { Claim } from "../rewrite.ts";
import type { Layout } from "../storage/layout.ts";
import { factOf, signature } from "../terms.ts";

const OPPOSITES: Record<string, string> = { "<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "==" };

/** For each value that a rule's conditions hold within bounds: the least and the most that it can be, or its one value. */
function boundsOf(layout: Layout, { roots, conditions }: Rooted) {
  return conditions.flatMap((stated) => {
    const fact = factOf(stated);
    if (fact) return [{ of: signature(fact.of, roots), low: fact.value, high: fact.value }];
    const negated = stated.kind === "apply" && stated.op === "not";
    const tested = negated ? stated.args[0] : stated;
    const condition = countedRepeats(layout, tested) ?? tested;
    if (condition.kind !== "apply") return [];
    const [value, limit] = condition.args;
    if (limit?.kind !== "constant" || value.type.kind !== "int" || typeof limit.value !== "number") return [];
    const k = limit.value;
    const ranges: Record<string, number[]> = {
      "<": [-Infinity, Math.ceil(k) - 1],
      "<=": [-Infinity, k],
      "==": [k, k],
      ">=": [k, Infinity],
      ">": [Math.floor(k) + 1, Infinity],
    };
    const range = ranges[negated ? OPPOSITES[condition.op] : condition.op];
    return range ? [{ of: signature(value, roots), low: range[0], high: range[1] }] : [];
  });
}

export function contendedResources(
  layout: Layout,
  rules: readonly { rooted: Rooted; claims: readonly Claim[] }[],
): string[] {
  const claimants = rules.flatMap(({ rooted, claims }) => {
    const { roots } = rooted;
    const bounds = claims.length > 0 ? boundsOf(layout, rooted) : [];
    return claims.map(({ resource, mode, part }) => {
      // The way from the rule's one root to what it claims, if no two roots lead to the same part.
      const path = part && isOneToOne(layout, part, roots) && `${roots[0].object} ${signature(part, roots)}`;
      return { rooted, bounds, resource, shared: mode === "shared", path };
    });
  });
  type Claimant = (typeof claimants)[number];
  const shareNoRoot = (a: Claimant, b: Claimant) =>
    a.bounds.some((x) => b.bounds.some((y) => x.of === y.of && (x.high < y.low || y.high < x.low)));
  const areApart = (a: Claimant, b: Claimant) =>
    (a.shared && b.shared) || (a.path && a.path === b.path && (a.rooted === b.rooted || shareNoRoot(a, b)));
  const byResource = [...groupBy(claimants, ({ resource }) => resource)];
  return byResource.flatMap(([resource, all]) =>
    all.every((a) => all.every((b) => areApart(a, b))) ? [] : [resource],
  );
}
