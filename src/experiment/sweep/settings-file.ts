// A table of settings, read as any other table is: each column is a param, a schedule entry or a label.
import type { Field } from "../../algebra/csets/schema.ts";
import { quoted, type Source } from "../../formats/data.ts";
import { findLayout } from "../../formats/tables/layout.ts";
import { indexOfHeading, matchFields, resembled, stem } from "../../formats/tables/names.ts";
import { parseNumber } from "../../formats/tables/numbers.ts";
import { readRecords } from "../../formats/tables/table.ts";
import { type Model, SCHEDULE_TIMES } from "../../model/model.ts";
import { nearest } from "../../model/text/nearest.ts";
import { dateText } from "../../model/values/dates.ts";
import { type Factor, factorsOf, type Grid, limitSettings } from "./grid.ts";

function typeOf({ params }: Model, { kind, name }: Factor): Field["type"] {
  if (kind === "schedule") return { kind: SCHEDULE_TIMES.includes(name) ? "real" : "string" };
  const sort = params.find((param) => param.name === name)?.sort;
  if (sort?.kind === "enum") return sort;
  if (sort?.kind === "int" || sort?.kind === "real") return { kind: "real" };
  return { kind: sort?.kind === "bool" ? "bool" : "string" };
}

/** The language has no word for infinity. */
const spelt = (value: number) => String(value).replace("Infinity", "1/0");

export const readSettings = (source: Source, model: Model): Grid => readGrid(source, model, "settings");

/** Posterior draws: a column for each of some params. Other columns, such as a chain's number, are left out. */
export const readDraws = (source: Source, model: Model): Grid => readGrid(source, model, "draws");

/** As labels, these would seem to do what the flags of their names do. */
const FLAGS = ["seed", "runs"];
const WEIGHT = /^_?(log_?)?(w|weights?)$/;
/** What samplers number their draws by. */
const COUNTER = /^_?(draw|chain|iteration|sample|index|run)$/;

function readGrid(source: Source, model: Model, holds: "settings" | "draws"): Grid {
  const drawn = holds === "draws";
  const known = new Map([...factorsOf(model)].filter(([, { kind }]) => !drawn || kind === "param"));
  const usable = drawn ? "a param" : "a param or a schedule entry";
  const names = [...known.keys()];
  const layout = findLayout(source, {
    score: (cells) => cells.filter((cell) => indexOfHeading(names, cell) >= 0).length,
    ends: () => [],
    unnamed(first) {
      throw source.fault(first.offsets[0], `no header names ${usable}`, `use: ${names.join(", ")}`);
    },
  });
  const factors = [...known.values()];
  const fields: Field[] = factors.map((factor, k) => ({ name: names[k], type: typeOf(model, factor) }));
  const fills = matchFields(source, fields, layout.names);
  const unfilled = names.filter((_, k) => factors[k].kind === "param" && !fills.some(({ field }) => field === k));
  for (const [index, { name, offset }] of layout.names.entries()) {
    if (name === "" || fills.some((fill) => fill.index === index)) continue;
    if (drawn && COUNTER.test(stem(name))) continue;
    if (drawn && WEIGHT.test(stem(name))) {
      const mend = "resample the rows by their weights, and leave the column out";
      throw source.fault(offset, `draws count equally, so column ${quoted(name)} cannot be used`, mend);
    }
    if (!drawn && FLAGS.includes(stem(name))) {
      const mend = `give --${stem(name)} to the command; if the column is a label, rename it`;
      throw source.fault(offset, `a setting cannot have its own ${quoted(name)}`, mend);
    }
    // As a label, a misspelt name would seem to vary what it does not.
    const meant = resembled(name, unfilled) ?? nearest(stem(name), names);
    if (meant) {
      const mend = `did you mean "${meant}"? If it is a label, give it a name that is less alike`;
      const fault = drawn ? "is no param" : "is neither a param nor a schedule entry";
      throw source.fault(offset, `${quoted(name)} ${fault}`, mend);
    }
    if (drawn) {
      source.note(offset, `column ${quoted(name)} is no param, and is left out`);
      continue;
    }
    fills.push({ index, field: fields.length });
    fields.push({ name, type: { kind: "string" } });
    factors.push({ kind: "label", name });
  }
  fills.sort((a, b) => a.index - b.index);

  const { start } = model.schedule;
  const schema = { objects: [{ name: "setting", fields }], equations: [] };
  const { rows, columns, offsetOf } = readRecords(source, layout, { types: { schema, start }, object: 0, fills });
  if (rows === 0) throw source.fault(layout.start, `the file has no ${holds} below its header`);
  limitSettings(rows);
  for (const [k, { index, field }] of fills.entries()) {
    const gap = drawn ? columns[k].values.findIndex(Number.isNaN) : -1;
    if (gap >= 0) throw source.fault(offsetOf(gap, field), `this draw has no value of "${fields[field].name}"`);
    const numbers =
      factors[field].kind === "label" ? (columns[k].labels ?? []).map((label) => parseNumber(String(label))) : [];
    if (numbers.some(Number.isNaN) || numbers.every(Number.isInteger)) continue;
    const { name, offset } = layout.names[index];
    source.note(
      offset,
      `column ${quoted(name)} holds numbers, but is only a label`,
      "to vary a param, give the column its name",
    );
  }
  // A date stays a date in the output, and under another start.
  const shown = (value: number, dated?: boolean) =>
    dated && start !== undefined && Number.isInteger(value) ? dateText(start, value) : spelt(value);
  return {
    factors: fills.map(({ field }) => factors[field]),
    rows: Array.from({ length: rows }, (_, row) =>
      columns.map(({ values, labels, dated }) =>
        Number.isNaN(values[row]) ? null : labels ? String(labels[values[row]]) : shown(values[row], dated),
      ),
    ),
  };
}
