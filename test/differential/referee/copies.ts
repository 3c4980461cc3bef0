// The language does not say in which order a clone's copies are born, so there the states need only be isomorphic.
import { tabulate } from "../../../src/algebra/csets/cset.ts";
import type { Schema } from "../../../src/algebra/csets/schema.ts";
import { isIsomorphic } from "../../../src/algebra/morphisms/isomorphism.ts";
import type { State } from "../../../src/model/state.ts";
import { insist, json, stateLines } from "./compare.ts";

/** A state after a round, and the parts that the rules' own creations made in it, in order. */
type AfterRound = readonly [State, readonly number[]];

/** Gives the engine's state, if an isomorphism with the reference's fixes every part but the copies. */
export function renumbered(before: State, ours: AfterRound, theirs: AfterRound): State {
  const { objects } = before.instance.schema;
  const schema: Schema = {
    objects: objects.map(({ name, fields }) => ({ name, fields: [...fields, { name: "#", type: { kind: "int" } }] })),
    equations: [],
  };
  const labelled = ([{ instance, births }, created]: AfterRound) =>
    tabulate(
      schema,
      births.map((parts) => [...parts.keys()]),
      (row, object, field) => {
        const part = births[object][row];
        return (
          instance.tables[object].columns[field]?.[row] ?? (part <= before.born ? part : -1 - created.indexOf(part))
        );
      },
    );
  const [state, created] = theirs;
  insist(
    isIsomorphic(labelled(ours), labelled(theirs)) && json(ours[0].vars) === json(state.vars),
    () =>
      `the states differ after a clone\nthe engine has:\n${stateLines(state).join("\n")}\nthe reference has:\n${stateLines(ours[0]).join("\n")}`,
  );
  insist(
    created.every((part, i) => part > (created[i - 1] ?? before.born)) &&
      [...created, ...state.births.flat()].every((part) => part <= state.born),
    () => `the new parts are born out of order: ${created}`,
  );
  return state;
}
