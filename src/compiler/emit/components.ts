// `component_size`: a flood fill along the links of the joining objects.

import { links } from "../../algebra/csets/schema.ts";
import { objectOf } from "../../model/expressions.ts";
import type { Expr } from "../../model/model.ts";
import type { Emitter } from "./emitter.ts";
import { block } from "./js/code.ts";
import { hop } from "./storage/rows.ts";

/** While a row is observed the state stands still, so with `remember` each component is walked once. */
export function componentSize(
  g: Emitter,
  expr: Extract<Expr, { kind: "component_size" }>,
  part: string,
  remember: boolean,
): string {
  const { through } = expr;
  const { schema } = g.layout.model;
  const objects = schema.objects.length;
  const joints = links(schema).filter(({ object }) => through.includes(object));
  const name = g.unit.shared(`component${through.join("_")}${remember ? "Seen" : ""}`, ["first"], () => {
    const known = g.unit.fresh("known");
    const spread = joints.map(({ object, field, target }) => {
      const ends = joints
        .filter((end) => end.object === object)
        .map(
          (end) => `reached.add(${g.read({ table: object, field: end.field }, "joint")} * ${objects} + ${end.target});`,
        );
      const sources = g.layout.reverse({ table: object, field });
      return block(`if (object === ${target})`, hop(g, sources, "part", "joint", ends));
    });
    return [
      remember && [`const ${known} = H.sizes("${through}");`, `if (${known}.has(first)) return ${known}.get(first);`],
      "const reached = new Set([first]);",
      block(
        "for (const node of reached)",
        `const object = node % ${objects}, part = (node - object) / ${objects};`,
        spread,
      ),
      remember && `for (const node of reached) ${known}.set(node, reached.size);`,
      "return reached.size;",
    ];
  });
  return `${name}(${part} * ${objects} + ${objectOf(expr.of)})`;
}
