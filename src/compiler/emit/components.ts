// `component_size`, `connected` and `components`: a flood fill along the links of the joining objects.
import { objectOf } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import { backOf, jointsOf, targetOf } from "../plan/storage/storage.ts";
import type { Emitter } from "./emitter.ts";
import { block, type Code, call, type Js, js, named, when } from "./js/code.ts";
import { hop } from "./storage/rows.ts";

/** A number for a part, unique among the parts of all objects. */
export const nodeAt = ({ plan }: Emitter, slot: Js, object: number): Js =>
  js`${slot} * ${plan.schema.objects.length} + ${object}`;

/** The node of the part that `expr` gives, which is in `slot`. */
export const componentNode = (emitter: Emitter, expr: Expr, slot: Js): Js => nodeAt(emitter, slot, objectOf(expr));

/** Declares the `object` of `node`, and its slot `x`. */
export const splitNode = ({ plan: { schema } }: Emitter): Js =>
  js`const object = node % ${schema.objects.length}, x = ((node - object) / ${schema.objects.length}) | 0;`;

/** Runs `body` for each end of each joint at `node`. */
export function eachNeighbour(emitter: Emitter, through: readonly number[], body: (node: Js) => Code): Code {
  const { plan } = emitter;
  const joints = jointsOf(plan, { through });
  return [
    splitNode(emitter),
    joints.map((link) => {
      const ends = joints
        .filter((end) => end.table === link.table && end !== link)
        .map((end) => body(nodeAt(emitter, emitter.read(end, "joint"), targetOf(plan, end))));
      return when(js`object === ${targetOf(plan, link)}`, hop(emitter, backOf(plan, link), "x", "joint", ends));
    }),
  ];
}

/** The set of nodes joined to `first`. */
export function component(emitter: Emitter, through: readonly number[], first: Js): Js {
  const name = named("component", through.join("_"));
  emitter.module.shared(name, ["first"], () => [
    "const reached = new Set([first]);",
    block(
      "for (const node of reached)",
      eachNeighbour(emitter, through, (end) => js`reached.add(${end});`),
    ),
    "return reached;",
  ]);
  return call(name, first);
}

/** While a row is observed the state stands still, so each component is walked once for its size, or its `first` node. */
export function observedComponent(emitter: Emitter, through: readonly number[], first: Js, fact: "size" | "first"): Js {
  const name = named(fact === "size" ? "observedSize" : "observedFirst", through.join("_"));
  emitter.module.shared(name, ["first"], () => [
    `const known = H.sizes("${fact} ${through}");`,
    "if (known.has(first)) return known.get(first);",
    js`const reached = ${component(emitter, through, "first")}, size = reached.size;`,
    `for (const node of reached) known.set(node, ${fact});`,
    `return ${fact};`,
  ]);
  return call(name, first);
}
