// Looking at a paused program. It never changes where the run goes.
import type { Dynamics } from "../compiler/program.ts";
import { RunError } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { show } from "../model/text/show.ts";
import { readable } from "../runtime/scheduling/instants.ts";
import type { RunHost } from "./host.ts";

/** The value, at one row, of all that a `delta` reads. */
export type DeltaOrigins = readonly (number | undefined)[];

/** The program's time stays at its last event, so that a pause leaves no trace. */
export function atTime<T>(program: Dynamics, time: number, look: () => T): T {
  const now = program.now();
  program.moveTo(Math.max(now, time));
  try {
    return look();
  } finally {
    program.moveTo(now);
  }
}

/** Readies the host for a row whose deltas count from `before`, and gives what those of the next count from. */
export function beginRow(program: Dynamics, host: RunHost, before: DeltaOrigins | undefined): DeltaOrigins {
  if (host.components.size > 0) host.components.clear();
  return program.deltas.map((delta, i) => {
    const value = delta();
    host.deltas[i] = (value ?? Number.NaN) - ((before ? before[i] : value) ?? Number.NaN);
    return value;
  });
}

/** The error for the first invariant that does not hold, if there is one. */
export function brokenInvariant(model: Model, program: Dynamics, time: number): RunError | undefined {
  const broken = model.invariants.find((_, i) => !program.invariants[i]());
  if (!broken) return undefined;
  const message = `the invariant ${show(model, broken.condition)} does not hold at time ${readable(time)}`;
  return new RunError({ place: broken.place, message });
}
