// All that the runs of one model share: its generated programs and its data.
import { type Compiled, type CompileOptions, compile } from "../compiler/compile.ts";
import type { Timetable } from "../compiler/emit/contacts.ts";
import { costWarnings } from "../compiler/explain/costs.ts";
import { explainPlans } from "../compiler/explain/explain.ts";
import type { Strategy } from "../compiler/plan/strategies.ts";
import type { DataFiles } from "../formats/data.ts";
import type { Curves } from "../model/curve.ts";
import type { Diagnostic } from "../model/errors.ts";
import type { Model, Statement } from "../model/model.ts";
import { statementsIn } from "../model/statements.ts";
import { type Build, prepareBuilder } from "./builders/index.ts";
import { fillTable } from "./builders/table.ts";
import { curvesOf, missedContacts, timetablesOf } from "./timed-data.ts";

export { STRATEGIES } from "../compiler/plan/strategies.ts";

export interface Prepared {
  readonly model: Model;
  readonly data: DataFiles;
  readonly options: CompileOptions;
  readonly compiled: Compiled;
  readonly builders: ReadonlyMap<Statement, Build>;
  readonly curves: Curves;
  /** By block, for those that play a contact list. */
  readonly timetables: readonly (Timetable | undefined)[];
  readonly strategies: readonly Strategy[];
  /** Where the cost of an event must grow with the size of the world, and where data will not be used. */
  readonly warnings: readonly Diagnostic[];
}

export function prepare(model: Model, data: DataFiles = new Map(), options: CompileOptions = {}): Prepared {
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
  const compiled = compile(model, options);
  const strategies = [...compiled.planner.strategies];
  const warnings = [...costWarnings(compiled), ...missedContacts(model, timetables)];
  return { model, data, options, compiled, builders, curves, timetables, strategies, warnings };
}

/** Each rule's span and plan, as text. */
export function explain(model: Model): string {
  return explainPlans(compile(model));
}
