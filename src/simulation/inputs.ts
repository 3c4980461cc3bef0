// Reads all the data files of a model, once for all its runs.
import type { Timetable } from "../compiler/program.ts";
import type { DataFiles } from "../formats/data.ts";
import { type Diagnostic, describe } from "../model/errors.ts";
import type { Model, Statement } from "../model/model.ts";
import { statementsIn } from "../model/statements.ts";
import type { Curves } from "../model/values/curve.ts";
import { checkTables, type FileTable } from "./builders/across-files.ts";
import { type BuildStep, prepareBuilder } from "./builders/index.ts";
import { fillTable } from "./builders/table.ts";
import { curvesOf, missedContacts, missedSeries, timetablesOf } from "./timed-data.ts";

export interface ModelInputs {
  readonly builders: ReadonlyMap<Statement, BuildStep>;
  readonly curves: Curves;
  /** By block, for those that play a contact list. */
  readonly timetables: readonly (Timetable | undefined)[];
  /** What the readers skipped or assumed, and where data will not be used. */
  readonly dataWarnings: readonly Diagnostic[];
}

/** With `skipInit`, the files that only the `init` blocks read are left unparsed. */
export function readInputs(model: Model, data: DataFiles, skipInit = false): ModelInputs {
  const notes: Diagnostic[] = [];
  const curves = curvesOf(model, data, notes);
  const timetables = timetablesOf(model, data, notes);
  const builders = new Map<Statement, BuildStep>();
  const tables: FileTable[] = [];
  const blocks = model.blocks.filter(({ kind }) => !skipInit || kind !== "init");
  const first = new Set(statementsIn(blocks.flatMap(({ kind, body }) => (kind === "init" ? body : []))));
  for (const statement of statementsIn(blocks.flatMap(({ body }) => body))) {
    if (statement.kind !== "build") continue;
    const { builder, place } = statement;
    const played = timetables.find((each) => each?.contacts === builder);
    if (played) {
      builders.set(statement, (world) => void fillTable(world, played.nodes));
      tables.push({ ...played.nodes, isNetwork: true, inInit: true });
    } else if (builder.name !== "contacts") {
      const prepared = prepareBuilder(model, builder, place, data, notes);
      builders.set(statement, prepared.build);
      tables.push(
        ...(prepared.tables ?? []).map((table) => ({
          ...table,
          isNetwork: "graph" in builder,
          inInit: first.has(statement),
        })),
      );
    }
  }
  checkTables(model, tables);
  // A file that is read twice has the same notes twice.
  const distinct = new Map(notes.map((note) => [describe(note), note]));
  const dataWarnings = [...distinct.values(), ...missedSeries(model, curves), ...missedContacts(model, timetables)];
  return { builders, curves, timetables, dataWarnings };
}
