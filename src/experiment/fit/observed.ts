// From a data file to the data of a fit, refusing what no params could explain.
import type { Source } from "../../formats/data.ts";
import type { Dating } from "../../formats/tables/date-column.ts";
import { readObservations } from "../../formats/tables/series.ts";
import { type Diagnostic, InputError } from "../../model/errors.ts";
import { contains } from "../../model/expressions.ts";
import type { Model } from "../../model/model.ts";
import { dateText, dateTimeText } from "../../model/values/dates.ts";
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

const isGiven = (value: number) => !Number.isNaN(value);

/** Such as `14 values of in_bed, up to time 14`. A column that names no observable is not among them. */
export function dataText(model: Model, observed: Observed): string {
  const counts = observed.columns.map(({ observable, values }) => {
    const { length } = values.filter(isGiven);
    return `${length} ${length === 1 ? "value" : "values"} of ${model.observables[observable].name}`;
  });
  return `${counts.join(", ")}, up to ${timeText(model, endOf(observed))}`;
}

/** The time of the last value. Rows after it are all empty. */
export const endOf = ({ times, columns }: Observed): number =>
  times[Math.max(...columns.map(({ values }) => values.findLastIndex(isGiven)))];

/** A `delta` in the first row counts from time 0, which is seldom meant if that is no time at all, or a very long one. */
function firstRowWarnings(model: Model, observed: Observed): Diagnostic[] {
  const { times, columns } = observed;
  const longest = times.reduce((most, time, row) => Math.max(most, time - (times[row - 1] ?? time)), 0);
  return columns.flatMap(({ observable, values: [first] }, column) => {
    const { value, noise } = model.observables[observable];
    const readsDelta = (noise?.args ?? [value]).some((expr) => contains(expr, ({ kind }) => kind === "delta"));
    if (!readsDelta || !first) return [];
    const cell = cellText(model, observed, { row: 0, column });
    if (times[0] === 0) {
      const mend = "start the model earlier, by at least the time that this value covers";
      return { message: `${cell} is compared with a delta, and every delta is 0 at time 0`, mend };
    }
    if (times.length < 2 || times[0] <= 2 * longest) return [];
    return {
      message: `${cell} is taken to cover all the time since 0, over twice as long as any other row covers`,
      mend: "if it covers less, put an empty row before it, at the time when counting began",
    };
  });
}

/** Warnings are added to the source's `notes`. */
export function readObserved(source: Source, model: Model): Observed {
  const { observables, schedule } = model;
  const names = observables.map(({ name }) => name);
  const table = readObservations(source, names, schedule.start);
  const place = { file: source.path, line: 0, column: 0 };
  const refuse = (message: string, mend: string) => new InputError({ place, message, mend });
  const times = Array.from(table.times);
  const columns = table.columns
    .map(({ name, values }) => ({ observable: names.indexOf(name), values: Array.from(values) }))
    .filter(({ values }) => values.some(isGiven))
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
  source.notes.push(...firstRowWarnings(model, observed).map((warning) => ({ place, ...warning })));
  return observed;
}

/** The rows of a forecast are as far apart as the data's last two, and go up to the model's `until`. */
function forecastGrid({ schedule: { until = 0 } }: Model, { times }: Observed) {
  const last = times[times.length - 1];
  const spacing = last - (times.at(-2) ?? 0) || 1;
  return { last, spacing, count: Math.max(0, Math.floor((until - last) / spacing + 1e-9)) };
}

export function forecastTimes(model: Model, observed: Observed, most: number): number[] {
  const { last, spacing, count } = forecastGrid(model, observed);
  if (count > most)
    throw new InputError({
      message: `the forecast would have ${count} rows for each draw`,
      mend: "give an earlier --until",
    });
  return Array.from({ length: count }, (_, k) => Number((last + (k + 1) * spacing).toPrecision(14)));
}

/** A warning if a forecast would have no row after the data's last value. */
export function emptyForecastWarnings(model: Model, observed: Observed): Diagnostic[] {
  const { last, spacing, count } = forecastGrid(model, observed);
  if (count > 0 || endOf(observed) < last) return [];
  const mend = `give an --until of ${timeText(model, last + spacing)} or later, or end the data with empty rows at the times wanted`;
  return [{ message: "the forecast has no row after the data", mend }];
}

/** How to date rows at these times: with the time of day, unless all are whole days. */
export const datingOf = ({ schedule: { start } }: Model, times: readonly number[]): Dating => ({
  start,
  sample: times.every(Number.isInteger) ? 1 : 0.5,
});
