// The block that plays one instant of a contact list. It finds nodes by their ids and edges by their ends, so it
// remembers nothing: rules may delete either, and a run can go on from any state.
import { STRING } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import type { BlockPlan, ContactsPlan } from "../../plan/blocks.ts";
import { backOf, type FieldRef, targetOf } from "../../plan/storage/storage.ts";
import { Expressions } from "../expressions.ts";
import { block, type Code, define, type Js, js, run, when } from "../js/code.ts";
import { hop } from "../storage/rows.ts";
import type { Writes } from "../storage/writes.ts";
import { createChecked } from "./statements.ts";

/** Statements that make the changes of instant number `turn`. */
export function emitContacts(writes: Writes, { index, subject }: BlockPlan, contacts: ContactsPlan): Code {
  const { emitter } = writes;
  const { module, plan } = emitter;
  const { vertex, edge, src, tgt } = contacts.graph;
  const each = (key: FieldRef, values: readonly Js[], ...body: Code[]) =>
    hop(emitter, backOf(plan, key), emitter.find(targetOf(plan, key), values), "x", body);
  const twice = emitter.fault(`more than one ${plan.schema.objects[vertex].name} has the id "{}"`, "id");
  const node = module.define(
    "node",
    ["id"],
    js`const code = S.codes.encode(${module.constant(STRING)}, id);`,
    "let found = 0;",
    each(contacts.nodes, ["code"], when("found !== 0", twice), "found = x;"),
    "return found;",
  );
  const between = module.define("between", ["a", "b"], each(contacts.edges, ["a", "b"], "return x;"), "return 0;");

  const scope = new Expressions(emitter);
  const names = contacts.defaults.map((_, field) => `value${field}`);
  const connect = module.define(
    "connect",
    ["a", "b"],
    js`if (${between}(a, b) !== 0) return;`,
    contacts.defaults.map((initial, field) =>
      define(names[field], field === src ? "a" : field === tgt ? "b" : scope.number(initial as Expr)),
    ),
    define("x", writes.allocate(edge)),
    createChecked(writes, edge, "x", names),
  );
  const removal = block(
    js`for (let gone; (gone = ${between}(a, b)) !== 0; )`,
    writes.remove(edge, "gone", true),
    writes.cascade(edge, "gone", true),
  );
  const play = block(
    "for (let i = firsts[turn]; i < firsts[turn + 1]; i++)",
    js`const a = ${node}(ids[src[i]]), b = ${node}(ids[tgt[i]]);`,
    "if (a === 0 || b === 0) continue;",
    when("begins[i] === 1", run(connect, "a", "b")),
    block("else", run(module.define("disconnect", ["a", "b"], removal), "a", "b")),
  );
  return [
    js`const { firsts, ids, src, tgt, begins } = H.timetables[${index}];`,
    emitter.guard(subject, [], play),
    writes.releaseAll(),
  ];
}
