// Code that goes from a part to the parts that point at it: its row of an inverse index.
import { project } from "../../../runtime/structures/constants.ts";
import { backOf, type FieldRef, fieldAt, gridAt, isPacked, targetOf } from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { block, type Code, define, isName, type Js, js, type Name, named, uses, when } from "../js/code.ts";
import { eachNear, pointOf } from "./nearby.ts";

/** Whether a link of the parts that `via` leads to can be read from an array beside their index, as in a covering index. */
export function canProject({ plan }: Emitter, via: FieldRef, field: number): boolean {
  const { kind, type, varies } = fieldAt(plan, { table: targetOf(plan, via), field });
  return isPacked(plan, via) && kind === "stored" && type.kind === "part" && !varies;
}

/** Such a link of a part's preimage: where its row begins and, given that, its length and the target at a place from 0. */
export function projectionOf(emitter: Emitter, via: FieldRef, field: number) {
  const { module } = emitter;
  const { starts, rows } = module.once(`projection ${via.table} ${via.field} ${field}`, () => {
    const link = emitter.column({ table: targetOf(emitter.plan, via), field });
    const both = module.derive("projection", module.call(project, emitter.packed(via).rows, link));
    return { starts: module.bind("rowOf", js`${both}.rowOf`), rows: module.bind("rows", js`${both}.rows`) };
  });
  return {
    row: (part: Js) => js`${starts}[${part}]`,
    size: (row: Js) => js`${rows}[${row}]`,
    at: (part: Js, row: Js, place: Js) => js`${part} + ${rows}[${row} + 1 + ${place}]`,
  };
}

/** Names for the projected links of a part, by field. */
export type Projected = ReadonlyMap<number, Name>;

/** The preimage of a part, once `names` are declared: its size, and `body` for the member at a place from 0. */
export function rowOf(emitter: Emitter, via: FieldRef, from: Js, to: Js, body: Code, projected: Projected = new Map()) {
  const { module } = emitter;
  const [at, base] = ["at", "first"].map((stem) => module.fresh(stem));
  const preimage = emitter.preimage(via, at);
  const back = projected.get(backOf(emitter.plan, via).field);
  const rows = [...projected]
    .filter(([, name]) => name !== back)
    .map(([field, name]) => ({ name, row: module.fresh("row"), link: projectionOf(emitter, via, field) }));
  // Even an unused read is checked against the array's bounds.
  const isLive = !isName(to) || uses(body, to);
  return {
    names: [
      js`${at} = ${from}`,
      ...(isLive ? [js`${base} = ${preimage.first}`] : []),
      ...rows.map(({ row, link }) => js`${row} = ${link.row(at)}`),
    ],
    size: rows.length > 0 ? rows[0].link.size(rows[0].row) : preimage.size,
    visit: (place: Js): Code => [
      isLive && define(to, preimage.at(js`${base} + ${place}`)),
      back && define(back, at),
      rows.map(({ name, row, link }) => define(name, link.at(at, row, place))),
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
  if (grid)
    return eachNear(emitter, grid, pointOf(emitter, via.table, from), js`${named("reach", grid.id)}()`, to, body);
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
