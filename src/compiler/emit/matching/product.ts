// Draws from a counted product, and walks all that it counts.

import { groupBy } from "../../../model/group-by.ts";
import type { Node, Product } from "../../plan/matching/product.ts";
import type { View } from "../../plan/matching/watchers.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import type { Expressions } from "../expressions.ts";
import { block, type Code } from "../js/code.ts";
import { drawFrom, holderOf, memberOf, totalOf } from "../storage/holders.ts";

/** The sum of the weights of all candidates, null ones too. */
export function totalWeight(g: Emitter, { trees }: Product): string {
  return trees.map(({ view }) => totalOf(g, view)).join(" * ") || "1";
}

/**
 * Statements that name the roots of a random candidate. A root that is not `needed` changes nothing, so it is
 * drawn only for the log, and then from a stream of its own.
 */
export function drawCandidate(scope: Expressions, { trees }: Product, needed: ReadonlySet<number>): Code {
  const { g } = scope;
  const matters = (node: Node): boolean => needed.has(node.atom.id) || node.children.some(matters);
  const draw = (node: Node): Code => {
    const name = nameOf(node.atom);
    if (!matters(node) && !g.logs) return [`const ${name} = 0;`, node.children.map(draw)];
    const part = drawFrom(g, node.view, node.at ? scope.value(node.at) : "", matters(node) ? "R" : "H.witness");
    return [`const ${name} = ${part};`, node.children.map(draw)];
  };
  return trees.map(draw);
}

/** Runs `body` with `part` as each member that can be drawn under a key, and `weight` as its share of the total. */
function eachMember(g: Emitter, view: View, part: string, key: string, body: (weight: string) => Code): Code {
  const holder = holderOf(g, g.planner.draws(view));
  if (holder.kind === "tree")
    return g.eachPart(
      view.table,
      part,
      block(`if (${holder.name}.get(${part}) !== 0)`, body(`${holder.name}.get(${part})`)),
    );
  const i = g.unit.fresh("i");
  const loop = (size: string, member: string, inner: Code) =>
    block(`for (let ${i} = 0; ${i} < ${size}; ${i}++)`, `const ${part} = ${member};`, inner);
  if (holder.kind !== "groups" && holder.kind !== "weighted groups")
    return loop(totalOf(g, view, key), memberOf(g, view, `1 + ${i}`), body("1"));
  const groups = holder.kind === "groups" ? holder.name : `${holder.name}.groups`;
  const weight = holder.kind === "groups" ? "1" : `${holder.name}.weights[${part}]`;
  return loop(
    `${groups}.size(${key})`,
    `${groups}.member(${key}, ${i})`,
    block(`if (${weight} !== 0)`, body(`${weight} / ${totalOf(g, view, key)}`)),
  );
}

/** The roots that a draw takes from a view that no other root shares. */
export function drawnRoots({ trees }: Product): Map<View, string> {
  const nodesOf = (node: Node): Node[] => [node, ...node.children.flatMap(nodesOf)];
  const byView = groupBy(trees.flatMap(nodesOf), ({ view }) => view);
  return new Map(
    [...byView].flatMap(([view, nodes]) => (nodes.length === 1 ? [[view, nameOf(nodes[0].atom)] as const] : [])),
  );
}

/** Runs `body` for each candidate that can be drawn, from the views themselves. */
export function eachCandidate(scope: Expressions, { trees }: Product, body: (weight: string) => Code): Code {
  const { g } = scope;
  const walk = ([node, ...rest]: readonly Node[], weights: readonly string[]): Code => {
    if (!node) return body(weights.join(" * ") || "1");
    const { atom, view, at, children } = node;
    return eachMember(g, view, nameOf(atom), at ? scope.value(at) : "", (weight) =>
      walk([...children, ...rest], [...weights, `(${weight})`]),
    );
  };
  return walk(trees, []);
}
