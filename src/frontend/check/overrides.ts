// Putting what is given from outside, such as `--set`, into the declarations.
import { InputError, type Place } from "../../model/errors.ts";
import type * as Syntax from "../../model/syntax.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { param, sortOf } from "./declarations/definitions.ts";
import { timeValue } from "./declarations/schedule.ts";
import type { Sort } from "./expressions/types.ts";
import { abandon, listed, Refusal } from "./report.ts";
import type { CheckContext } from "./scope.ts";
import { aOrAn, type Of, ofKind } from "./symbols.ts";

type Override = NonNullable<Syntax.Overrides["params"]>[number];

/** It has no folder, so a path given here stays relative to the working folder. */
const OUTSIDE: Place = { file: "--set", line: 0, column: 0 };

function replaced(
  { name, text, parse }: Override,
  written: CheckContext,
): { sort: Sort; declaration: Syntax.Declaration } {
  const global = written.symbols.find(name);
  if (global?.kind !== "param") {
    const params = written.symbols.names("param");
    const known = params.length > 0 ? `its params are ${listed(params)}` : "it has no params";
    throw new Refusal(
      global
        ? { place: OUTSIDE, message: `"${name}" is ${aOrAn(global.kind)}, and only a param can be set`, mend: known }
        : { place: OUTSIDE, message: `the model has no param "${name}"`, mend: didYouMean(name, params, known) },
    );
  }
  const { declaration } = global;
  const sort = sortOf(param(declaration, written));
  if (sort.kind === "string")
    return { sort, declaration: { ...declaration, value: { kind: "string", value: text, place: OUTSIDE } } };
  try {
    const annotation = sort.kind === "real" && { type: { text: "real", place: declaration.place } };
    return { sort, declaration: { ...declaration, ...annotation, value: parse() } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const diagnostic of error.diagnostics) written.report.add(diagnostic);
    return abandon();
  }
}

function withSchedule(
  declarations: readonly Syntax.Declaration[],
  given: readonly Syntax.ScheduleEntry[],
  written: CheckContext,
) {
  if (given.length === 0) return declarations;
  const entries = given.filter(
    (entry) => entry.kind === "phase" || entry === given.findLast(({ kind }) => kind === entry.kind),
  );
  const stays = (entry: Syntax.ScheduleEntry) => !entries.some(({ kind }) => kind === entry.kind);
  const trimmed = (schedule: Of<Syntax.Declaration, "schedule">): Syntax.Declaration[] => {
    // What is replaced must still be valid, and still counts as a use of the params that it reads.
    const times = ofKind(schedule.entries, "until", "sample", "step").filter((entry) => !stays(entry));
    written.report.sound(times, ({ kind, value }) => timeValue(kind, value, written));
    return [{ ...schedule, entries: schedule.entries.filter(stays) }];
  };
  const kept = declarations.flatMap((declaration) =>
    declaration.kind === "schedule" ? trimmed(declaration) : declaration,
  );
  return [...kept, { kind: "schedule" as const, place: declarations.at(-1)?.place ?? entries[0].place, entries }];
}

/** The declarations of `written` with the overrides in place, and the sort that each replaced param had. */
export function applyOverrides(written: CheckContext, { params = [], schedule = [] }: Syntax.Overrides) {
  const given = new Map(
    written.report.sound(params, (override) => [override.name, replaced(override, written)] as const),
  );
  const declarations = written.declarations.map(
    (declaration) => (declaration.kind === "param" && given.get(declaration.name.text)?.declaration) || declaration,
  );
  return {
    declarations: withSchedule(declarations, schedule, written),
    sorts: new Map([...given].map(([name, { sort }]) => [name, sort])),
  };
}
