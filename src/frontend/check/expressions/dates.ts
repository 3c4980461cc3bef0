// Dates, which count days from the schedule's `start`.

import { INT } from "../../../model/expressions.ts";
import { type Constant, withOrigin } from "../../../model/origins.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { dateText, parseDate, startDay } from "../../../model/values/dates.ts";
import { modulo } from "../../../model/values/operators.ts";
import { refuse } from "../report.ts";
import type { Of } from "../symbols.ts";

type DateLiteral = Of<Syntax.Expr, "date">;

const SUBTRACT = 'to subtract, put spaces around "-"';

function dayOf({ text, place }: DateLiteral): number {
  return (
    parseDate(text) ?? refuse(place, `${text} is not a date`, `write year-month-day, as in 2020-03-23; ${SUBTRACT}`)
  );
}

/** The date that a `start` entry states, with two digits for its month and day. */
export function startDate(written: Syntax.Expr): string {
  if (written.kind !== "date") refuse(written.place, '"start" must be a date', "write it out, as in 2020-03-01");
  return dateText("1970-01-01", dayOf(written));
}

/** The two-digit years, before and after the start's, that make `3/23/20` a date. */
const [YEARS_BEFORE, YEARS_AFTER] = [30, 10];

/** In a model with a start, `3/23/20`, `23-03-20` and `2020-03` are dates that would be worked out as arithmetic. */
export function refuseShortDate(
  start: Syntax.Expr | undefined,
  { op, left, right, place }: Of<Syntax.Expr, "binary">,
): void {
  if (start?.kind !== "date" || (op !== "/" && op !== "-")) return;
  const terms = left.kind === "binary" && left.op === op ? [left.left, left.right, right] : [left, right];
  const numbers = terms.flatMap((term) => (term.kind === "number" && !term.real ? term.value : []));
  const width = (value: number) => Math.max(2, String(value).length);
  const isTight = terms.slice(1).every(({ place: { line, column } }, i) => {
    const gap = column - terms[i].place.column;
    return line === place.line && gap > 0 && gap <= width(numbers[i]) + 1;
  });
  if (numbers.length < terms.length || !isTight) return;
  const first = Number.parseInt(start.text, 10) - YEARS_BEFORE;
  const isYear = (year: number) =>
    (year < 100 ? modulo(year - first, 100) : Math.abs(year - first)) <= YEARS_BEFORE + YEARS_AFTER;
  const isDay = (a: number, b: number) => Math.min(a, b) >= 1 && Math.min(a, b) <= 12 && Math.max(a, b) <= 31;
  const [a, b, c] = numbers;
  const isDate =
    numbers.length === 3
      ? (isDay(a, b) && isYear(c)) || (isYear(a) && b <= 12 && isDay(b, c))
      : a >= 100 && isYear(a) && b >= 1 && b <= 12;
  if (isDate)
    refuse(
      place,
      `${numbers.join(op)} could be a date or arithmetic`,
      `write a date year-month-day, as in ${start.text}, or put spaces around "${op}"`,
    );
}

export function daysSince(start: Syntax.Expr | undefined, date: DateLiteral): Constant {
  const day = dayOf(date);
  if (!start) {
    const mend = `add "schedule { start ${date.text} }" with the date of time 0; ${SUBTRACT}`;
    refuse(date.place, `${date.text} is a date, and the model has no start to count its days from`, mend);
  }
  // `--start` changes it, as `--set` does a param.
  return withOrigin(
    { kind: "constant", type: INT, value: day - startDay(startDate(start)) },
    { tunable: true, date: date.text },
  );
}
