// The block that plays one instant of a contact list. It finds nodes by their ids and edges by their ends, so it
// remembers nothing: rules may delete either, and a run can go on from any state.

import type { Place } from "../../model/errors.ts";
import { STRING } from "../../model/expressions.ts";
import type { Contacts, Expr } from "../../model/model.ts";
import type { Context } from "./context.ts";
import { Expressions } from "./expressions.ts";
import { block, type Code } from "./js/code.ts";
import { createChecked } from "./statements.ts";
import { hop } from "./storage/rows.ts";

/** The changes of a contact list in order of time. Within an instant, contacts end before others begin. */
export interface Timetable {
  readonly instants: Float64Array;
  /** Where each instant's changes start, and last, how many there are in all. */
  readonly firsts: Int32Array;
  readonly ids: readonly string[];
  /** For each change, its ends as places in `ids`, and 1 if the contact begins or 0 if it ends. */
  readonly src: Int32Array;
  readonly tgt: Int32Array;
  readonly begins: Uint8Array;
}

/** Statements that make the changes of instant number `turn`. */
export function emitContacts({ model, g, writes }: Context, index: number, contacts: Contacts, place: Place): Code {
  const { unit, layout } = g;
  const { vertex, edge, src, tgt } = contacts.graph;
  const subject = { name: 'this "contacts" list', place };
  g.planner.subject = subject;
  const each = (table: number, fields: readonly number[], values: readonly string[], part: string, body: Code) => {
    const key = layout.key(table, fields);
    return hop(g, layout.reverse(key), g.find(layout.target(key), values), part, body);
  };
  const { name, fields } = model.schema.objects[vertex];
  const id = fields.findIndex((field) => field.name === "id");
  const node = unit.define(
    unit.fresh("node"),
    ["id"],
    `const code = S.codes.encode(${unit.constant(STRING)}, id);`,
    "let found = 0;",
    each(vertex, [id], ["code"], "x", [
      block("if (found !== 0)", g.fault(`more than one ${name} has the id "{}"`, "id")),
      "found = x;",
    ]),
    "return found;",
  );
  const between = unit.define(
    unit.fresh("between"),
    ["a", "b"],
    each(edge, [src, tgt], ["a", "b"], "x", "return x;"),
    "return 0;",
  );

  const scope = new Expressions(g, "plain");
  const values = model.defaults[edge].map((initial, field) =>
    field === src ? "a" : field === tgt ? "b" : scope.statedNumber(initial as Expr),
  );
  const names = values.map((_, field) => `value${field}`);
  const join = unit.define(
    unit.fresh("join"),
    ["a", "b"],
    `if (${between}(a, b) !== 0) return;`,
    values.map((value, field) => `const ${names[field]} = ${value};`),
    `const x = ${writes.allocate(edge)};`,
    createChecked(writes, edge, "x", names),
  );
  const part = unit.define(
    unit.fresh("part"),
    ["a", "b"],
    block(
      `for (let gone; (gone = ${between}(a, b)) !== 0; )`,
      writes.remove(edge, "gone", true),
      writes.noteExistence(edge, "gone", false),
      writes.cascade(edge, "gone", true),
    ),
  );
  const both = (change: string) => [`${change}(a, b);`, !contacts.directed && `${change}(b, a);`];
  const play = () => [
    `const { firsts, ids, src, tgt, begins } = H.timetables[${index}];`,
    block(
      "for (let i = firsts[turn]; i < firsts[turn + 1]; i++)",
      g.mayThrow(`const a = ${node}(ids[src[i]]), b = ${node}(ids[tgt[i]]);`),
      "if (a === 0 || b === 0) continue;",
      block("if (begins[i] === 1)", both(join)),
      block("else", both(part)),
    ),
  ];
  return [g.guard(subject, [], play), writes.releaseAll(), "settle();"];
}
