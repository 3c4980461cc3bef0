// Code that goes from a part to the parts that point at it: its row of an inverse index.

import { project } from "../../../runtime/structures/constants.ts";
import type { FieldRef } from "../../plan/storage/layout.ts";
import type { Emitter } from "../emitter.ts";
import { block, type Code, mentions } from "../js/code.ts";

/** Whether a link of the parts that `via` leads to can be read from an array beside their index. */
export function canProject(g: Emitter, via: FieldRef, field: number): boolean {
  const link = { table: g.layout.target(via), field };
  const { kind, type } = g.layout.plan(link);
  return g.isPacked(via) && kind === "stored" && type.kind === "part" && !g.layout.varies(link);
}

/** Such a link of a part's sources: where its row begins and, given that, its length and the target at a place from 0. */
export function projectionOf(g: Emitter, via: FieldRef, field: number) {
  const { unit } = g;
  const { starts, rows } = unit.once(`projection ${via.table} ${via.field} ${field}`, () => {
    const { rows } = g.sources(via) as { rows: string };
    const link = g.column({ table: g.layout.target(via), field });
    const both = unit.bind("projection", `${unit.constant(project)}(${rows}, ${link})`);
    return { starts: unit.bind("rowOf", `${both}.rowOf`), rows: unit.bind("rows", `${both}.rows`) };
  });
  return {
    row: (part: string) => `${starts}[${part}]`,
    size: (row: string) => `${rows}[${row}]`,
    at: (part: string, row: string, place: string) => `${part} + ${rows}[${row} + 1 + ${place}]`,
  };
}

/** Where the sources of a part lie: at `size` places from `first`. */
export function spanOf(
  g: Emitter,
  ref: FieldRef,
  part: string,
): { at(place: string): string; first: string; size: string } {
  const index = g.sources(ref);
  if ("groups" in index) {
    const { groups } = index;
    return {
      at: (place) => `${groups}.items[${place}]`,
      first: `${groups}.start(${part})`,
      size: `${groups}.size(${part})`,
    };
  }
  const { start, items } = index;
  const at = (place: string) => `(${items} === undefined ? ${place} + 1 : ${items}[${place}])`;
  return { at, first: `${start}[${part}]`, size: `(${start}[${part} + 1] - ${start}[${part}])` };
}

/** Runs `body` with `to` as each part that `via` leads to. `projected` names some of its links, by field. */
export function hop(
  g: Emitter,
  via: FieldRef,
  from: string,
  to: string,
  body: Code,
  projected: ReadonlyMap<number, string> = new Map(),
): Code {
  const { kind } = g.layout.plan(via);
  if (kind !== "sources") {
    return block(
      "",
      `const ${to} = ${g.column(via)}[${from}];`,
      kind === "owner" ? block(`if (${to} !== 0)`, body) : body,
    );
  }
  const [i, end] = ["i", "end"].map((prefix) => g.unit.fresh(prefix));
  const { names, size, visit } = rowOf(g, via, from, to, body, projected);
  return block(`for (let ${names}, ${end} = ${size}, ${i} = 0; ${i} < ${end}; ${i}++)`, visit(i));
}

/** The sources of a part, once `names` are declared: their number, and `body` for the one at a place from 0. */
export function rowOf(
  g: Emitter,
  via: FieldRef,
  from: string,
  to: string,
  body: Code,
  projected: ReadonlyMap<number, string>,
) {
  const [at, base] = ["at", "first"].map((prefix) => g.unit.fresh(prefix));
  const { at: source, first, size } = spanOf(g, via, at);
  const back = g.layout.reverse(via).field;
  const rows = [...projected]
    .filter(([field]) => field !== back)
    .map(([field, name]) => ({ name, row: g.unit.fresh("row"), link: projectionOf(g, via, field) }));
  // Even an unused read is checked against the array's bounds.
  const isNamed = mentions(body, to);
  const names = [
    `${at} = ${from}`,
    ...(isNamed ? [`${base} = ${first}`] : []),
    ...rows.map(({ row, link }) => `${row} = ${link.row(at)}`),
  ];
  return {
    names: names.join(", "),
    size: rows.length > 0 ? rows[0].link.size(rows[0].row) : size,
    visit: (place: string): Code => [
      isNamed && `const ${to} = ${source(`${base} + ${place}`)};`,
      projected.has(back) && `const ${projected.get(back)} = ${at};`,
      rows.map(({ name, row, link }) => `const ${name} = ${link.at(at, row, place)};`),
      body,
    ],
  };
}
