// The `date` column, which follows `time` in the output of a model whose schedule has a start.

import type { Schedule } from "../../model/model.ts";
import { dateText, dateTimeText } from "../../model/values/dates.ts";

export type Dating = Pick<Schedule, "start" | "sample">;

/** Gives the cell for each time; nothing without a start. It has the time of day unless rows are whole days apart. */
export function dateColumn(dating: Dating | undefined): ((time: number) => string) | undefined {
  if (dating?.start === undefined) return undefined;
  const { start, sample } = dating;
  return (time) => (Number.isInteger(sample) ? dateText : dateTimeText)(start, time);
}

/** The first headings of a table of times. */
export const timeHeadings = (dating: Dating | undefined): string[] =>
  dating?.start === undefined ? ["time"] : ["time", "date"];

/** The cells under `timeHeadings`. */
export function timeCells(dating: Dating | undefined, time: number): (number | string)[] {
  const dateOf = dateColumn(dating);
  return dateOf ? [time, dateOf(time)] : [time];
}

/** An event with its date and time of day after its time, if the schedule has a start. */
export function datedEvent<E extends { readonly time: number }>({ start }: Dating, event: E): E & { date?: string } {
  return start === undefined
    ? event
    : Object.assign({ time: event.time, date: dateTimeText(start, event.time) }, event);
}
