// `component_size`: a flood fill along the links of the joining objects.
import { objectOf } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import { backOf, jointsOf, targetOf } from "../plan/storage/storage.ts";
import type { Emitter } from "./emitter.ts";
import { block, call, type Js, js, named, when } from "./js/code.ts";
import { hop } from "./storage/rows.ts";

/** While a row is observed the state stands still, so with `remember` each component is walked once. */
export function componentSize(
  emitter: Emitter,
  expr: Extract<Expr, { kind: "component_size" }>,
  part: Js,
  remember: boolean,
): Js {
  const { plan, module } = emitter;
  const node = (slot: Js, object: number) => js`${slot} * ${plan.schema.objects.length} + ${object}`;
  const joints = jointsOf(plan, expr);
  const name = named(remember ? "observedComponent" : "component", expr.through.join("_"));
  module.shared(name, ["first"], () => [
    remember && [`const known = H.sizes("${expr.through}");`, "if (known.has(first)) return known.get(first);"],
    "const reached = new Set([first]);",
    block(
      "for (const node of reached)",
      js`const object = node % ${plan.schema.objects.length}, part = (node - object) / ${plan.schema.objects.length};`,
      joints.map((link) => {
        const ends = joints
          .filter(({ table }) => table === link.table)
          .map((end) => js`reached.add(${node(emitter.read(end, "joint"), targetOf(plan, end))});`);
        return when(js`object === ${targetOf(plan, link)}`, hop(emitter, backOf(plan, link), "part", "joint", ends));
      }),
    ),
    remember && "for (const node of reached) known.set(node, reached.size);",
    "return reached.size;",
  ]);
  return call(name, node(part, objectOf(expr.of)));
}
