// Draws from a counted product, and walks all that it counts.
import { multiplySigns } from "../../../runtime/structures/signs.ts";
import type { Product, ProductNode } from "../../plan/matching/product.ts";
import type { MaterializedView } from "../../plan/matching/watchers.ts";
import { type Emitter, nameOf } from "../emitter.ts";
import type { Expressions } from "../expressions.ts";
import { block, type Code, define, type Js, join, js, when } from "../js/code.ts";
import { drawFrom, memberOf, structureOf, totalOf } from "../storage/structures.ts";
import { signsOf } from "./views.ts";

/** The sum of the weights of all candidates, null ones too. */
export const totalWeight = (emitter: Emitter, { trees }: Product): Js =>
  join(
    trees.map(({ view }) => totalOf(emitter, emitter.view(view))),
    " * ",
    "1",
  );

/** The signs that candidates' weights have, unless none can be negative. */
export function productSigns(emitter: Emitter, { trees }: Product): Js | undefined {
  const signed = trees.map(({ view }) => emitter.view(view)).filter(({ signs }) => signs);
  const each = signed.map((view) => js`${signsOf(emitter, view)}.of(0)`);
  return each.length > 0 ? each.reduce((a, b) => emitter.module.call(multiplySigns, a, b)) : undefined;
}

/** Statements that name the roots of a random candidate. One that only the log needs is drawn from a stream of its own. */
export function drawCandidate(scope: Expressions, { trees }: Product, needed: readonly number[]): Code {
  const { emitter } = scope;
  const draw = ({ atom, view, at, children }: ProductNode): Code => {
    const random = needed.includes(atom.id) ? "R" : emitter.logs && "H.witness";
    return [
      define(nameOf(atom), random ? drawFrom(emitter, emitter.view(view), at && scope.value(at), random) : 0),
      children.map(draw),
    ];
  };
  return trees.map(draw);
}

/** Runs `body` with `part` as each member that can be drawn under a key, and `weight` as its share of the total. */
function eachMember(emitter: Emitter, view: MaterializedView, part: Js, key: Js, body: (weight: Js) => Code): Code {
  const held = structureOf(emitter, view);
  const total = totalOf(emitter, view, key);
  const weighed = (weight: Js, share = weight) => when(js`${weight} !== 0`, body(share));
  if (view.structure === "sum tree") return emitter.eachPart(view.table, part, weighed(js`${held}.get(${part})`));
  const i = emitter.module.fresh("i");
  const loop = (size: Js, member: Js, inner: Code) =>
    block(js`for (let ${i} = 0; ${i} < ${size}; ${i}++)`, define(part, member), inner);
  if (!view.key) return loop(total, memberOf(emitter, view, js`1 + ${i}`), body(1));
  const [groups, weight] = view.weight ? [js`${held}.groups`, js`${held}.weights[${part}]`] : [held, 1];
  return loop(
    js`${groups}.size(${key})`,
    js`${groups}.member(${key}, ${i})`,
    weighed(weight, js`${weight} / ${total}`),
  );
}

/** Runs `body` for each candidate that can be drawn, from the views themselves. */
export function eachCandidate(scope: Expressions, { trees }: Product, body: (weight: Js) => Code): Code {
  const { emitter } = scope;
  const walk = ([node, ...rest]: readonly ProductNode[], weights: readonly Js[]): Code => {
    if (!node) return body(join(weights, " * ", 1));
    const { atom, view, at, children } = node;
    const inner = (weight: Js) => walk([...children, ...rest], [...weights, js`(${weight})`]);
    return eachMember(emitter, emitter.view(view), nameOf(atom), at ? scope.value(at) : "", inner);
  };
  return walk(trees, []);
}
