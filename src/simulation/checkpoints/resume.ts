// Going on from a checkpoint: exactly where its raw section fits, and otherwise from its portable one.

import type { CompileOptions } from "../../compiler/compile.ts";
import type { DataFiles } from "../../formats/data.ts";
import { type Checkpoint, type Portable, readCheckpoint } from "../../formats/states/checkpoint.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { hasExactFlows, hasSteppedFlows } from "../../model/timers.ts";
import { VERSION } from "../../model/version.ts";
import { readable, snap } from "../../runtime/scheduling/instants.ts";
import { type Prepared, prepare } from "../prepare.ts";
import { Run, type RunOptions } from "../run.ts";
import { fitVars, type Refuse } from "../states/conform.ts";
import { lastMultiple, migratedDeltas } from "./hand-over.ts";
import { Misfit } from "./image.ts";
import { hashModel, hashProgram, type Raw } from "./raw.ts";
import { fitObjects } from "./stored-objects.ts";

export interface ResumeOptions extends Partial<Omit<RunOptions, "state">>, Pick<CompileOptions, "log" | "profile"> {
  /** The file's name, for messages. */
  readonly name?: string;
}

export interface Resumed {
  readonly run: Run;
  /** Whether it goes on just as the run that was saved would have. */
  readonly exact: boolean;
  /** If not, why: for example "beta was 0.3 and is now 0.1". */
  readonly reason?: string;
}

/** The seed and run default to the checkpoint's. */
export function resume(model: Model, data: DataFiles, bytes: Uint8Array, options: ResumeOptions = {}): Resumed {
  return resumeFrom({ model, data }, readCheckpoint(bytes, options.name ?? "checkpoint") as Checkpoint<Raw>, options);
}

export function resumeFrom(source: ModelAndData | Prepared, saved: Checkpoint<Raw>, options: ResumeOptions): Resumed {
  const { name = "checkpoint" } = options;
  const resumed = carryOn(source, saved, { ...options, name });
  const { until = Infinity } = source.model.schedule;
  if (snap(until) >= saved.portable.time) return resumed;
  throw new InputError({
    place: { file: name, line: 0, column: 0 },
    message: `this checkpoint is at time ${readable(saved.portable.time)}, after the run's end at ${until}`,
    mend: "give a later --until",
  });
}

type ModelAndData = Pick<Prepared, "model" | "data">;

/** If `source` is already prepared in the way that is needed, it is not compiled again. */
export function carryOn(source: ModelAndData | Prepared, saved: Checkpoint<Raw>, options: ResumeOptions): Resumed {
  const { model, data } = source;
  const flags = ({ log, profile, resumed }: CompileOptions) => [log, profile, resumed].map(Boolean).join();
  const prepared = (wanted: CompileOptions) =>
    "options" in source && flags(source.options) === flags(wanted) ? source : prepare(model, data, wanted);
  const { origin } = saved.portable;
  const { seed = origin.seed, run = origin.run, log, profile, name } = options;
  const given = { ...options, seed, run };
  let reason = obstacle(source, saved, given);
  if (saved.raw && !reason) {
    const same = prepared(saved.raw.options);
    try {
      if (hashProgram(same) === saved.raw.program) return { run: new Run(same, given, saved), exact: true };
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
    }
    reason = `it was written by another build of pushout ${VERSION}`;
  }
  const place = name === undefined ? undefined : { file: name, line: 0, column: 0 };
  const refuse: Refuse = (message, mend) => new InputError({ place, message, mend });
  const portable = caughtUp(source, fitted(model, saved.portable, refuse));
  const renewed = { ...portable, origin: { ...origin, seed, run, renewals: origin.renewals + 1 } };
  return {
    run: new Run(prepared({ log, profile, resumed: true }), given, { portable: renewed }),
    exact: false,
    reason,
  };
}

/** Why the raw section cannot serve, as far as that is known before compiling. */
function obstacle(source: ModelAndData, { release, portable, raw }: Checkpoint<Raw>, options: ResumeOptions) {
  const { seed, run } = portable.origin;
  if (!raw) return release === VERSION ? "the state was changed by hand" : `it was written by pushout ${release}`;
  if (raw.model !== hashModel(source)) {
    const old = new Map(portable.params);
    const changes = source.model.params.flatMap(({ name, value }) =>
      old.has(name) && !Object.is(old.get(name), value) ? [`${name} was ${old.get(name)} and is now ${value}`] : [],
    );
    return changes.join(", ") || "the model, its schedule or its data has changed";
  }
  if (options.seed !== seed || options.run !== run) return `it was written by run ${run} of seed ${seed}`;
  if (options.log && !raw.options.log) return "it was written by a run that logged no events";
  return options.profile && !raw.options.profile ? "it was written by a run that was not profiled" : undefined;
}

/** Flows that advance once a step lag behind a checkpoint within a step. Exact flows first make up that time, alone. */
function caughtUp({ model, data }: ModelAndData, portable: Portable): Portable {
  const { past, flowed = past, origin } = portable;
  if (!hasExactFlows(model) || flowed >= past) return portable;
  const alone = prepare({ ...model, rules: [], blocks: [], observables: [], invariants: [] }, data);
  const run = new Run(alone, origin, { portable: { ...portable, time: flowed, past: flowed, stopped: false } });
  run.advance(past);
  const { objects, vars } = run.portable();
  return { ...portable, objects, vars, flowed: past };
}

/** In the model's own order of objects, fields and vars. */
function fitted(model: Model, portable: Portable, refuse: Refuse): Portable {
  const foreign: Refuse = (message) => refuse(`this checkpoint is of another model: ${message}`);
  const objects = fitObjects(model.schema, portable.objects, foreign);
  const values = fitVars(model, portable.vars, foreign);

  const { start, update, step } = model.schedule;
  const began = portable.schedule?.start;
  if (began !== undefined && began !== start)
    throw refuse(`the run began on ${began}, and cannot go on under another start`, "leave the start as it was");
  const { past, flowed } = portable;
  const marks = [...(update === "events" ? [] : [past]), ...(hasSteppedFlows(model) ? [flowed] : [])];
  const astray = marks.find((mark) => mark !== undefined && mark !== lastMultiple(past, step));
  if (astray !== undefined) {
    throw refuse(
      `the run has to go on from time ${readable(astray)}, and that is not where its last step of ${step} would end`,
      "change the regime or the step at a time that is a whole number of steps",
    );
  }
  return {
    ...portable,
    objects,
    deltas: migratedDeltas(model, portable),
    vars: model.vars.map(({ name }, index) => [name, values[index]]),
  };
}
