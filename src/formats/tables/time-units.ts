// What the heading of a column of times says that its cells do not. A model with a start counts days.
import { quoted, type Source } from "../data.ts";
import { areSerialDates, WRITE_ISO } from "./dates.ts";
import { type ColumnName, stem, wordsOf } from "./names.ts";

const NOT_DAYS = /^(ms|s|h|hrs?|wks?|yrs?|(sec(ond)?|min(ute)?|hour|week|month|year)s?)$/;
const OF_DAY = /^(hour|hr|minute|time_of_day)s?$/;

export const GIVE_UNIT = 'give "unit", such as unit = 1/7 for weeks or unit = 24 for hours, or write dates';

/** For a column of numbers that would be taken as days. */
export function refuseOtherUnit(source: Source, { name, offset }: ColumnName, mend: string): void {
  if (!wordsOf(name).some((word) => NOT_DAYS.test(word))) return;
  throw source.fault(offset, `column ${quoted(name)} is not in days, which a model with a start counts`, mend);
}

/** For the columns that are not read beside one of dates. */
export function refuseSplitTime(source: Source, unread: readonly ColumnName[]): void {
  const clock = unread.find(({ name }) => OF_DAY.test(stem(name)));
  if (!clock) return;
  const mend = "write it after the date, as in 2020-03-23 18:00; if it is no time of day, rename it";
  throw source.fault(clock.offset, `column ${quoted(clock.name)} is not read, but could be the time of day`, mend);
}

/** Excel counts days from 1900, R from 1970, and Unix seconds. No run counts so many days of its own. */
export function refuseCodedDates(
  source: Source,
  { name, offset }: ColumnName,
  times: Float64Array,
  start?: string,
): void {
  const isCoded = wordsOf(name).includes("date") && !times.some((time) => time < 10_000);
  if (!isCoded && (start === undefined || !areSerialDates(times, start))) return;
  throw source.fault(offset, `column ${quoted(name)} has dates that a program saved as numbers`, WRITE_ISO);
}
