// Dates, which count days from the schedule's `start`.
import { dateText, parseDate, startDay } from "../../../model/dates.ts";
import { INT } from "../../../model/expressions.ts";
import { type Constant, withOrigin } from "../../../model/origins.ts";
import type * as Syntax from "../../../model/syntax.ts";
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
