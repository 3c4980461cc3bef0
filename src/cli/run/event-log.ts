// The file of `--events`: a table if its name ends in .csv, and otherwise a line of JSON for each event.
import { csvLine } from "../../formats/tables/csv.ts";
import { datedEvent, timeHeadings } from "../../formats/tables/date-column.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { LoggedEvent, LoggedPart } from "../../simulation/log.ts";

export interface EventFormat {
  readonly header: string;
  line(event: LoggedEvent, run: number): string;
}

function jsonLines({ schedule }: Model, hasRuns: boolean): EventFormat {
  const line = (event: LoggedEvent, run: number) =>
    `${JSON.stringify({ ...(hasRuns && { run }), ...datedEvent(schedule, event) })}\n`;
  return { header: "", line };
}

/** A row for each event. Each name that a rule gives to an atom has a column, so that it joins with `--tables`. */
function eventTable({ schedule, rules }: Model, hasRuns: boolean): EventFormat {
  const names = [...new Set(rules.flatMap(({ pattern }) => pattern.atoms.flatMap(({ name }) => name || [])))];
  const lead = [...(hasRuns ? ["run"] : []), ...timeHeadings(schedule)];
  const listed = (parts: readonly LoggedPart[]) => parts.map(({ part }) => part).join(" ") || undefined;
  return {
    header: csvLine([...lead, "rule", "block", "matched", "created", ...names.map((name) => `matched_${name}`)]),
    line(event, run) {
      const { time, date } = datedEvent(schedule, event);
      const { rule, matched = [], created = [] } = "rule" in event ? event : {};
      return csvLine([
        ...(hasRuns ? [run] : []),
        ...(date === undefined ? [time] : [time, date]),
        ...[rule, "block" in event ? event.block : undefined, listed(matched), listed(created)],
        ...names.map((name) => matched.find((part) => part.name === name)?.part),
      ]);
    },
  };
}

export function eventFormat(path: string, model: Model, hasRuns: boolean): EventFormat {
  const [ending] = /\.(tsv|xlsx?|parquet|gz)$/i.exec(path) ?? [];
  if (ending)
    throw new InputError({ message: `--events writes no ${ending} file`, mend: "end its name in .csv or .jsonl" });
  return (/\.csv$/i.test(path) ? eventTable : jsonLines)(model, hasRuns);
}
