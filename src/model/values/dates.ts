// Calendar dates, in the Gregorian calendar with no time zones. Model time counts days from the schedule's `start`.

const DAY_MS = 86_400_000;

/** Days since 1970-01-01, or undefined if the calendar has no such day. Months and days count from 1. */
export function dayNumber(year: number, month: number, day: number): number | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / DAY_MS : undefined;
}

/** As `dayNumber`, for a date written year-month-day. Any other text gives undefined. */
export function parseDate(text: string): number | undefined {
  const found = /^(\d{4})-(\d\d?)-(\d\d?)$/.exec(text);
  return found ? dayNumber(Number(found[1]), Number(found[2]), Number(found[3])) : undefined;
}

/** The day number of model time 0. `start` is a checked schedule's. */
export const startDay = (start: string): number => Date.parse(start) / DAY_MS;

/** A model time in milliseconds since 1970 (UTC), as `Date` and plots count. */
export const epochMs = (start: string, time: number): number => Date.parse(start) + Math.round(time * DAY_MS);

/** `2020-03-23T12:00:00`, to the nearest second. Empty outside the years 0 to 9999. */
export function dateTimeText(start: string, time: number): string {
  const date = new Date(Math.round(epochMs(start, time) / 1000) * 1000);
  const year = date.getUTCFullYear();
  return year >= 0 && year <= 9999 ? date.toISOString().slice(0, 19) : "";
}

/** `2020-03-23`: the day in which a model time falls. Empty outside the years 0 to 9999. */
export const dateText = (start: string, time: number): string => dateTimeText(start, time).slice(0, 10);
