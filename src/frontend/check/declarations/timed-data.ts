// The data files that follow the clock: `series`, and what it shares with `contacts`.

import { BOOL, REAL, STRING } from "../../../model/expressions.ts";
import type { Expr, Series, TimeScale } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { seriesKey } from "../../../model/values/curve.ts";
import { argumentsOf, dataFile, type NamedArguments } from "../expressions/arguments.ts";
import { refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import type { Of } from "../symbols.ts";

const USAGE = 'write series("file", column = "beta", interpolate = false, unit = 1, start = 0, columns = "time, beta")';

/** A named argument that reads only params and is finite. */
export function fixedNumber(
  named: NamedArguments,
  name: string,
  positive: boolean,
  scope: NameScope,
): number | undefined {
  const written = named.get(name);
  if (!written) return undefined;
  const value = scope.constant(written, REAL, `"${name}"`).value as number;
  if (!scope.reached || (Number.isFinite(value) && (!positive || value > 0))) return value;
  const message = `"${name}" must be finite${positive ? " and above 0" : ""}, not ${value}`;
  return refuse(written.place, message, "give it in the time of the file");
}

export function fixedFlag(named: NamedArguments, name: string, scope: NameScope): boolean | undefined {
  const written = named.get(name);
  return written && scope.constant(written, BOOL, `"${name}"`).value === true;
}

export function timeScale(named: NamedArguments, scope: NameScope): TimeScale {
  const [start = 0, unit = 1] = scope.report.all(
    () => fixedNumber(named, "start", false, scope),
    () => fixedNumber(named, "unit", true, scope),
  );
  return { start, unit };
}

export function series({ callee, args, place }: Of<Syntax.Expr, "call">, scope: NameScope): Expr {
  scope.permit("time", place, "series");
  const names = ["column", "interpolate", "unit", "start", "columns"];
  const { leading, named } = argumentsOf({ builder: callee, args, place }, USAGE, 1, names, scope);
  const written = named.get("column");
  const [file, column, interpolate = false, scale] = scope.report.all(
    () => dataFile(leading[0], named.get("columns"), scope),
    () => written && String(scope.constant(written, STRING, '"column"').value).trim(),
    () => fixedFlag(named, "interpolate", scope),
    () => timeScale(named, scope),
  );
  const time: Expr = { kind: "time", type: REAL };
  // A branch that the params rule out is never evaluated, and its file need not be there.
  if (!scope.reached) return time;
  const read: Series = { file, ...(column && { column }), interpolate, scale };
  if (!scope.context.series.has(seriesKey(read))) scope.context.series.set(seriesKey(read), { series: read, place });
  return { kind: "series", type: REAL, series: read, of: time };
}
