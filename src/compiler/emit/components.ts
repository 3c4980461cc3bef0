// `component_size`, `connected` and `components`: a flood fill along the links of the joining objects.
import { objectOf } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import { backOf, jointsOf, targetOf } from "../plan/storage/storage.ts";
import type { Emitter } from "./emitter.ts";
import { block, call, type Js, js, named, when } from "./js/code.ts";
import { hop } from "./storage/rows.ts";

const nodeAt = ({ plan }: Emitter, slot: Js, object: number) => js`${slot} * ${plan.schema.objects.length} + ${object}`;

/** A number for the part that `expr` gives, which is in `slot`, unique among the parts of all objects. */
export const componentNode = (emitter: Emitter, expr: Expr, slot: Js): Js => nodeAt(emitter, slot, objectOf(expr));

/** The set of nodes joined to `first`. */
export function component(emitter: Emitter, through: readonly number[], first: Js): Js {
  const { plan, module } = emitter;
  const joints = jointsOf(plan, { through });
  const name = named("component", through.join("_"));
  module.shared(name, ["first"], () => [
    "const reached = new Set([first]);",
    block(
      "for (const node of reached)",
      js`const object = node % ${plan.schema.objects.length}, part = (node - object) / ${plan.schema.objects.length};`,
      joints.map((link) => {
        const ends = joints
          .filter(({ table }) => table === link.table)
          .map((end) => js`reached.add(${nodeAt(emitter, emitter.read(end, "joint"), targetOf(plan, end))});`);
        return when(js`object === ${targetOf(plan, link)}`, hop(emitter, backOf(plan, link), "part", "joint", ends));
      }),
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
