// Runs cut down to the times at which all their schedules can be compared.

import { InputError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Model } from "../../model/model.ts";
import { isMultiple } from "../../model/timers.ts";
import { type RunResult, valueAt } from "../design.ts";
import { isExact } from "./variations.ts";

/** One run at the common times. A run that has stopped keeps its last state. */
export interface Trace extends Pick<RunResult, "times" | "columns" | "failure"> {
  readonly firings: readonly (readonly number[])[];
  readonly stopped: boolean;
}

export interface CommonTimes {
  /** From 0. */
  readonly times: readonly number[];
  /** The row of a run's output that each is. */
  readonly rows: readonly number[];
}

const MOST_TIMES = 500;

/** The sample times at which a step ends in every model. At any other, a row would show an older state in some. */
export function commonTimes(models: readonly Model[]): CommonTimes {
  const [{ sample, until = 0 }] = models.map(({ schedule }) => schedule);
  if (models.some(({ schedule }) => schedule.sample !== sample || schedule.until !== until))
    throw new InputError({ message: 'an audit compares runs at the same times, so "until" and "sample" cannot vary' });
  const last = isMultiple(until, sample) ? Math.round(until / sample) : Math.ceil(until / sample);
  if (last > LIMITS.runCells)
    throw new InputError({ message: "the runs have too many rows", mend: "give a longer --sample" });
  const stepped = models.filter((model) => !isExact(model));
  const steps = [...new Set(stepped.map(({ schedule }) => schedule.step))];
  const timeOf = (row: number) => (row === last ? until : row * sample);
  const all: number[] = [];
  for (let row = 1; row <= last; row++) if (steps.every((step) => isMultiple(timeOf(row), step))) all.push(row);
  if (all.length === 0) {
    throw new InputError({
      message: "there is no sample time after 0 at which all the schedules have ended a step",
      mend: `give an --until above 0 and a --sample that are multiples of the step (${steps.join(", ") || 1})`,
    });
  }
  const stride = Math.ceil(all.length / MOST_TIMES);
  const rows = [0, ...all.filter((_, k) => (all.length - 1 - k) % stride === 0)];
  return { rows, times: rows.map((row) => Number(timeOf(row).toPrecision(15))) };
}

export function traceOf(result: RunResult, { times, rows }: CommonTimes): Trace {
  const { columns, firings = [], stats, failure } = result;
  return {
    times,
    columns: columns.map((_, observable) => rows.map((row) => valueAt(result, observable, row))),
    firings: firings.map((counts) => rows.map((row) => counts[Math.min(row, counts.length - 1)])),
    stopped: stats?.ended === "stop",
    failure,
  };
}
