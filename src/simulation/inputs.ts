// Reads all the data files of a model, once for all its runs.
import type { Timetable } from "../compiler/emit/contacts.ts";
import type { DataFiles } from "../formats/data.ts";
import type { Curves } from "../model/curve.ts";
import type { Diagnostic } from "../model/errors.ts";
import type { Model, Statement } from "../model/model.ts";
import { statementsIn } from "../model/statements.ts";
import { type Build, prepareBuilder } from "./builders/index.ts";
import { fillTable } from "./builders/table.ts";
import { curvesOf, missedContacts, timetablesOf } from "./timed-data.ts";

export interface ModelInputs {
  readonly builders: ReadonlyMap<Statement, Build>;
  readonly curves: Curves;
  /** By block, for those that play a contact list. */
  readonly timetables: readonly (Timetable | undefined)[];
  /** What the readers skipped or assumed, and where data will not be used. */
  readonly dataWarnings: readonly Diagnostic[];
}

export function readInputs(model: Model, data: DataFiles): ModelInputs {
  const curves = curvesOf(model, data);
  const timetables = timetablesOf(model, data);
  const builders = new Map<Statement, Build>();
  for (const statement of statementsIn(model.blocks.flatMap(({ body }) => body))) {
    if (statement.kind !== "build") continue;
    const { builder, place } = statement;
    const played = timetables.find((each) => each?.contacts === builder);
    if (played) builders.set(statement, (world) => void fillTable(world, played.nodes));
    else if (builder.name !== "contacts") builders.set(statement, prepareBuilder(model, builder, place, data));
  }
  return { builders, curves, timetables, dataWarnings: missedContacts(model, timetables) };
}
