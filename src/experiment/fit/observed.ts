// From a data file to the data of a fit, refusing what no params could explain.
import type { Source } from "../../formats/data.ts";
import type { Dating } from "../../formats/tables/date-column.ts";
import { readObservations } from "../../formats/tables/series.ts";
import { dateText, dateTimeText } from "../../model/dates.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { FORMS } from "../../random/distributions.ts";
import type { DataCell, Observed } from "./problem.ts";

export function timeText({ schedule: { start } }: Model, time: number): string {
  const date = start && (Number.isInteger(time) ? dateText : dateTimeText)(start, time);
  return `time ${Number(time.toPrecision(10))}${date ? ` (${date})` : ""}`;
}

export function cellText(model: Model, { times, columns }: Observed, { row, column }: DataCell): string {
  const { observable, values } = columns[column];
  return `${model.observables[observable].name} = ${values[row]} at ${timeText(model, times[row])}`;
}

export function readObserved(source: Source, model: Model): Observed {
  const { observables, schedule } = model;
  const names = observables.map(({ name }) => name);
  const table = readObservations(source, names, schedule.start);
  const refuse = (message: string, mend: string) =>
    new InputError({ place: { file: source.path, line: 0, column: 0 }, message, mend });
  const times = Array.from(table.times);
  const columns = table.columns
    .map(({ name, values }) => ({ observable: names.indexOf(name), values: Array.from(values) }))
    .filter(({ values }) => values.some((value) => !Number.isNaN(value)))
    .sort((a, b) => a.observable - b.observable);
  if (times[0] < 0) {
    const mend = schedule.start ? "give an earlier --start" : "count the times from the model's start";
    throw refuse(`the data begins at ${timeText(model, times[0])}, before the model does`, mend);
  }
  const repeated = times.find((time, row) => time === times[row - 1]);
  if (repeated !== undefined) {
    const mend = "keep one row for each time, with a column for each observable";
    throw refuse(`there is more than one row for ${timeText(model, repeated)}`, mend);
  }
  const observed = { times, columns };
  for (const [column, { observable, values }] of columns.entries()) {
    const { name, value, noise } = observables[observable];
    if (value.type.kind === "enum" || value.type.kind === "string")
      throw refuse(`the observable ${name} is not a number, so it cannot be fitted`, "remove its column");
    const form = noise && FORMS[noise.form];
    if (!form?.discrete) continue;
    const least = form.family === "UniformInt" ? -Infinity : 0;
    const row = values.findIndex((seen) => !Number.isNaN(seen) && !(Number.isInteger(seen) && seen >= least));
    if (row < 0) continue;
    const message = `${cellText(model, observed, { row, column })} is no count, and ${form.family} gives only counts`;
    throw refuse(
      message,
      "mend the value or leave its cell empty, or observe with a continuous distribution such as Normal",
    );
  }
  return observed;
}

/** The times after the data, up to the model's `until`, as far apart as its last two rows. */
export function forecastTimes({ schedule: { until = 0 } }: Model, { times }: Observed, most: number): number[] {
  const last = times[times.length - 1];
  const spacing = last - (times.at(-2) ?? 0) || 1;
  const count = Math.max(0, Math.floor((until - last) / spacing + 1e-9));
  if (count > most)
    throw new InputError({
      message: `the forecast would have ${count} rows for each draw`,
      mend: "give an earlier --until",
    });
  return Array.from({ length: count }, (_, k) => Number((last + (k + 1) * spacing).toPrecision(14)));
}

/** How to date rows at these times: with the time of day, unless all are whole days. */
export const datingOf = ({ schedule: { start } }: Model, times: readonly number[]): Dating => ({
  start,
  sample: times.every(Number.isInteger) ? 1 : 0.5,
});
