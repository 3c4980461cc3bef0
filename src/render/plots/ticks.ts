// Where an axis has its ticks, and what they say.
import { dayNumber, epochMs, startDay } from "../../model/values/dates.ts";

export interface TimeTick {
  readonly time: number;
  /** In one or two short pieces, which an axis may set on lines of their own. */
  readonly label: readonly string[];
}

/** The least of 1, 2 or 5 times a power of ten that is at least `rough`. */
function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/** Round numbers, from at or below `least` to at or above `greatest`. */
export function ticks(least: number, greatest: number, count: number): number[] {
  const step = roundStep((greatest - least || Math.abs(least) || 1) / count);
  const first = Math.floor(least / step);
  const length = Math.max(1, Math.ceil(greatest / step) - first) + 1;
  return Number.isFinite(length) ? Array.from({ length }, (_, k) => (first + k) * step) : [0, 1];
}

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const DAYS_A_MONTH = 365.25 / 12;
/** The spacings that a reader of a calendar expects: in days, and past those in months. */
const DAY_STEPS = [...[1, 5, 15, 30, 60, 180, 360, 720].map((minutes) => minutes / 1440), 1, 2, 3, 7, 14];
const MONTH_STEPS = [1, 2, 3, 6];

function multiples(step: number, least: number, greatest: number): number[] {
  const first = Math.ceil(least / step - 1e-9);
  return Array.from({ length: Math.floor(greatest / step + 1e-9) - first + 1 }, (_, k) => (first + k) * step);
}

/**
 * About `count` ticks or fewer between two model times, at round dates. A label leaves out the year if the one
 * before it has the same. There are none if the times lie outside the calendar.
 */
export function dateTicks(start: string, least: number, greatest: number, count: number): TimeTick[] {
  const dateOf = (time: number) => new Date(epochMs(start, time));
  const monthOf = (time: number) => 12 * dateOf(time).getUTCFullYear() + dateOf(time).getUTCMonth();
  const firstOf = (month: number) =>
    (dayNumber(Math.floor(month / 12), (month % 12) + 1, 1) ?? Number.NaN) - startDay(start);
  const rough = (greatest - least || 1) / count;
  const days = DAY_STEPS.find((step) => step >= rough);
  const months = MONTH_STEPS.find((step) => step * DAYS_A_MONTH >= rough) ?? 12 * roundStep(Math.max(1, rough / 365));
  const times = days
    ? multiples(days, least, greatest)
    : multiples(months, monthOf(least), monthOf(greatest))
        .map(firstOf)
        .filter((time) => time >= least);

  return times.map((time, k) => {
    const [date, before] = [dateOf(time), dateOf(times[k - 1])];
    const [year, month] = [`${date.getUTCFullYear()}`, MONTHS[date.getUTCMonth()]];
    const [day, hour] = [`${date.getUTCDate()} ${month}`, date.toISOString().slice(-13, -8)];
    if (hour !== "00:00") return { time, label: k === 0 ? [hour, `${day} ${year}`] : [hour] };
    if (!days && months >= 12) return { time, label: [year] };
    return { time, label: [days ? day : month, ...(year === `${before.getUTCFullYear()}` ? [] : [year])] };
  });
}
