// Dates as people and programs write them, with or without a time of day.
import { dayNumber, startDay } from "../../model/values/dates.ts";
import { quoted, type Source } from "../data.ts";

export const DAY_MS = 86_400_000;

interface CalendarFields {
  readonly year: string;
  readonly month: number;
  readonly day: number;
  /** Set if the first two numbers could be month and day. With points, they are day and month by custom. */
  readonly order?: "open" | "customary";
}

export interface WrittenDate extends CalendarFields {
  readonly milliseconds: number;
  /** Minutes ahead of UTC. */
  readonly zone?: number;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const CLOCK = /(?:T|,? )(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(z|utc|gmt|([+-])(\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/;
const DAY_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[- /]?([a-z]{3,9})\.?,?[- /]?(\d{4}|\d\d)$/i;
const NAME_DAY = /^([a-z]{3,9})\.?[- ](?:(\d\d?)(?:st|nd|rd|th)?,?[- ])?(\d{4})$/i;
const MONTH = /^(\d{4})-(\d\d)$/;
const ISO_WEEK = /^(\d{4})-?W(\d\d)$/;

function named(year: string, name: string, day: string): CalendarFields | undefined {
  const month = MONTHS.findIndex((each) => each.startsWith(name.toLowerCase())) + 1;
  return month > 0 ? { year, month, day: Number(day) } : undefined;
}

/** Week 1 is the one that holds 4 January. */
function mondayOf(year: number, week: number): CalendarFields | undefined {
  const weekday = (new Date(Date.UTC(year, 0, 4)).getUTCDay() + 6) % 7;
  const monday = new Date(Date.UTC(year, 0, 4 - weekday + 7 * (week - 1)));
  if (week < 1 || week > 53) return undefined;
  return { year: String(monday.getUTCFullYear()), month: monday.getUTCMonth() + 1, day: monday.getUTCDate() };
}

function calendarFields(text: string): CalendarFields | undefined {
  let found = YEAR_FIRST.exec(text);
  if (found) return { year: found[1], month: Number(found[3]), day: Number(found[4]) };
  found = YEAR_LAST.exec(text);
  if (found) {
    // 20-03-23 could have its year at either end.
    if (found[2] === "-" && found[4].length === 2) return undefined;
    const order = found[2] === "." ? "customary" : "open";
    return { year: found[4], month: Number(found[3]), day: Number(found[1]), order };
  }
  found = DAY_NAME.exec(text);
  if (found) return named(found[3], found[2], found[1]);
  found = NAME_DAY.exec(text);
  if (found) return named(found[3], found[1], found[2] ?? "1");
  found = MONTH.exec(text);
  if (found) return { year: found[1], month: Number(found[2]), day: 1 };
  found = ISO_WEEK.exec(text);
  return found ? mondayOf(Number(found[1]), Number(found[2])) : undefined;
}

/** The parts of a cell that has the form of a date. Whether the calendar has that day is not yet known. */
export function writtenDate(cell: string): WrittenDate | undefined {
  const clock = CLOCK.exec(cell);
  const fields = calendarFields(cell.slice(0, clock?.index).replace(WEEKDAY, ""));
  if (!fields || !clock) return fields && { ...fields, milliseconds: 0 };
  const [, hours, minutes, seconds = "0", half, zone, sign, zoneHours = "0", zoneMinutes = "0"] = clock;
  const [h, m, s] = [hours, minutes, seconds.replace(",", ".")].map(Number);
  if (h > (half ? 12 : 24) || m > 59 || s >= 61) return undefined;
  const hour = half ? (h % 12) + (/p/i.test(half) ? 12 : 0) : h;
  const milliseconds = Math.round(((hour * 60 + m) * 60 + s) * 1000);
  const ahead = (sign === "-" ? -1 : 1) * (60 * Number(zoneHours) + Number(zoneMinutes));
  return { ...fields, milliseconds, ...(zone && { zone: ahead }) };
}

/** The day number of a whole number such as 20200323, if that is a date in the years 1900 to 2099. */
export function compactDay(value: number): number | undefined {
  if (!Number.isInteger(value) || value < 1900e4 || value >= 2100e4) return undefined;
  return dayNumber(Math.floor(value / 1e4), Math.floor(value / 100) % 100, value % 100);
}

/** A spreadsheet's number for 1970-01-01. */
const SERIAL_EPOCH = 25_569;

/** Whether these are all a spreadsheet's numbers for days within five years of the start. */
export function areSerialDates(values: Float64Array, start: string): boolean {
  const origin = startDay(start) + SERIAL_EPOCH;
  return !values.some((value) => Math.abs(value - origin) > 5 * 366) && !values.every(Number.isNaN);
}

export const WRITE_ISO = "write dates as year-month-day, as in 2020-03-23";

export function needsStart(source: Source, offset: number, cell: string): Error {
  const mend = "give the date of time 0, as in schedule { start 2020-03-01 }";
  return source.fault(offset, `${quoted(cell)} is a date, but the model has no start to count days from`, mend);
}

/** A date's cell, and where it first stands. */
export interface DateCell {
  readonly cell: string;
  readonly offset: number;
  readonly date: WrittenDate;
}

/** One date of a file, such as 23/03/2020, settles the order of all. */
function isMonthFirst(source: Source, cells: readonly DateCell[]): boolean {
  const dayFirst = cells.find(({ date }) => date.order && date.day > 12);
  const monthFirst = cells.find(({ date }) => date.order && date.month > 12);
  if (dayFirst && monthFirst && dayFirst !== monthFirst) {
    const other = `${quoted(dayFirst.cell)} on line ${source.lineAt(dayFirst.offset)}`;
    throw source.fault(
      monthFirst.offset,
      `${quoted(monthFirst.cell)} has its month first, but ${other} its day`,
      WRITE_ISO,
    );
  }
  const open = cells.find(({ date }) => date.order === "open" && date.day !== date.month);
  if (open && !dayFirst && !monthFirst) {
    throw source.fault(open.offset, `${quoted(open.cell)} could have its day first or its month first`, WRITE_ISO);
  }
  return monthFirst !== undefined;
}

/** A year of two digits is taken only from 30 years before the start to 10 after it. */
function fullYear(source: Source, { cell, offset, date }: DateCell, start: string): number {
  if (date.year.length > 2) return Number(date.year);
  const earliest = Number(start.slice(0, 4)) - 30;
  const later = (((Number(date.year) - earliest) % 100) + 100) % 100;
  if (later <= 40) return earliest + later;
  throw source.fault(offset, `${quoted(cell)} could be in ${earliest + later - 100} or ${earliest + later}`, WRITE_ISO);
}

/** 20/03/15 may have its year first. That is refused where it would put the file nearer to the start. */
function refuseYearFirst(source: Source, cells: readonly DateCell[], start: string): void {
  const short = cells.filter(({ date }) => date.order && date.year.length === 2);
  const yearsOff = (of: (date: WrittenDate) => number) =>
    short.reduce((sum, { date }) => sum + Math.abs(((of(date) - Number(start.slice(2, 4)) + 150) % 100) - 50), 0);
  const fits = short.every(({ date }) => dayNumber(2000 + date.day, date.month, Number(date.year)) !== undefined);
  if (fits && yearsOff(({ day }) => day) < yearsOff(({ year }) => Number(year)))
    throw source.fault(short[0].offset, `${quoted(short[0].cell)} could have its year first or last`, WRITE_ISO);
}

/** The days since `start` of all the dates in one file. Times with a zone are put into the zone of the first. */
export function daysSince(source: Source, cells: readonly DateCell[], start: string): number[] {
  refuseYearFirst(source, cells, start);
  const monthFirst = isMonthFirst(source, cells);
  const home = cells.find(({ date }) => date.zone !== undefined)?.date.zone ?? 0;
  const origin = startDay(start);
  return cells.map((each) => {
    const { month, day, order, milliseconds, zone = home } = each.date;
    const year = fullYear(source, each, start);
    const number = order && monthFirst ? dayNumber(year, day, month) : dayNumber(year, month, day);
    if (number === undefined) throw source.fault(each.offset, `the calendar has no day ${quoted(each.cell)}`);
    return ((number - origin) * DAY_MS + milliseconds - (zone - home) * 60_000) / DAY_MS;
  });
}
