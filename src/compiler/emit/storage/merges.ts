// Merges wait until a step's other writes and its deletions are done, so that every link to a part that goes is known.
import { linksInto } from "../../../algebra/csets/schema.ts";
import { IntList } from "../../../runtime/structures/arrays.ts";
import { backOf, refOf } from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { block, type Code, dispatch, type Js, js, named, run } from "../js/code.ts";
import type { Writes } from "./writes.ts";

const waitingOf = ({ module }: Emitter): Js =>
  module.once("merges", () => module.structure("merges", () => new IntList()));

export function addMerge(emitter: Emitter, table: number, from: Js, into: Js): Code {
  return [table, from, into].map((value) => js`${waitingOf(emitter)}.push(${value});`);
}

/** A statement that carries out the merges that wait. Their triggers are deferred. */
export function mergeAll(writes: Writes): Js {
  const { emitter } = writes;
  const { plan, module } = emitter;
  const waiting = waitingOf(emitter);
  const each = (body: (table: number) => Code) =>
    block(
      js`for (let i = 0, { items, size } = ${waiting}; i < size; i += 3)`,
      "const from = items[i + 1], into = items[i + 2];",
      dispatch(
        "items[i]",
        plan.tables.flatMap(({ merges }, table) => (merges ? [[table, body(table)] as const] : [])),
      ),
    );
  const redirect = (table: number) =>
    linksInto(plan.schema, table)
      .map(refOf)
      .map((link) =>
        writes.drain(backOf(plan, link), "from", [
          emitter.visit,
          writes.set(link, "y", "into"),
          writes.deferWritten(link, "y", "from"),
        ]),
      );
  const body = () => [each((table) => writes.remove(table, "from", false)), each(redirect), js`${waiting}.size = 0;`];
  return run(module.shared(named("mergeAll"), [], body));
}
