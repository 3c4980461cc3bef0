// Code that goes from a part to the parts that point at it: its row of an inverse index.
import { backOf, type FieldRef, fieldAt, gridAt, isPacked, targetOf } from "../../plan/storage/storage.ts";
import type { Emitter, Preimage } from "../emitter.ts";
import { block, type Code, define, isName, type Js, js, type Name, named, uses, when } from "../js/code.ts";
import { eachNear, pointOf } from "./nearby.ts";

/** Whether a link of the parts that `via` leads to can be read from an array beside their index, as in a covering index. */
export function canProject({ plan }: Emitter, via: FieldRef, field: number): boolean {
  const { kind, type, varies } = fieldAt(plan, { table: targetOf(plan, via), field });
  return isPacked(plan, via) && kind === "stored" && type.kind === "part" && !varies;
}

/** Names for the projected links of a part, by field. */
export type Projected = ReadonlyMap<number, Name>;

/** The preimage of a part, once `names` are declared: its size, and `body` for the member at a place from 0. */
export function rowOf(emitter: Emitter, via: FieldRef, from: Js, to: Js, body: Code, projected: Projected = new Map()) {
  const { module } = emitter;
  const at = module.fresh("at");
  const back = projected.get(backOf(emitter.plan, via).field);
  const rows = [...projected]
    .filter(([, name]) => name !== back)
    .map(([field, name]): [Js, Preimage] => [name, emitter.preimage(via, at, field)]);
  // Even an unused read is checked against the array's bounds.
  const isLive = !isName(to) || uses(body, to);
  if (isLive) rows.push([to, emitter.preimage(via, at)]);
  return {
    names: [js`${at} = ${from}`, ...rows.flatMap(([, { names }]) => names)],
    size: (rows[0]?.[1] ?? emitter.preimage(via, at)).size,
    visit: (place: Js): Code => [
      back && define(back, at),
      rows.map(([name, row]) => define(name, row.at(place))),
      body,
    ],
  };
}

/** Runs `body` with `to` as each part that `via` leads to. For a preimage, `measure` is first given their number. */
export function hop(
  emitter: Emitter,
  via: FieldRef,
  from: Js,
  to: Js,
  body: Code,
  projected?: Projected,
  measure?: (length: Js) => Code,
): Code {
  const { kind } = fieldAt(emitter.plan, via);
  const grid = gridAt(emitter.plan, via);
  if (grid) {
    const ball = { point: pointOf(emitter, via.table, from), radius: js`${named("reach", grid.id)}()` };
    return eachNear(emitter, grid, ball, to, body);
  }
  if (kind !== "preimage") {
    return block(
      "",
      define(to, emitter.follow(via, from)),
      kind === "unique inverse" ? when(js`${to} !== 0`, body) : body,
    );
  }
  const [i, end] = ["i", "end"].map((stem) => emitter.module.fresh(stem));
  const { names, size, visit } = rowOf(emitter, via, from, to, body, projected);
  const loop = block(js`for (let ${i} = 0; ${i} < ${end}; ${i}++)`, visit(i));
  return block("", js`const ${names}, ${end} = ${size};`, measure?.(end), loop);
}
