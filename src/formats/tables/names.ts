// Matches the names of a file's columns with the names that a model declares.
import { nearest } from "../../model/text/nearest.ts";
import { quoted, type Source } from "../data.ts";

export interface ColumnName {
  readonly name: string;
  readonly offset: number;
}

/** A name as it is compared: `Birth Year` and R's `birth.year` are `birth_year`. */
export function folded(name: string): string {
  return name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s.-]+/g, "_");
}

/** R writes `age (years)` as `age..years.`. */
const UNIT = /(?<=\S)\s?(\([^()]*\)|\[[^[\]]*\]|\.\.[\w.]{1,30}\.)$/;

/** A heading as it is compared once its unit in brackets is off: `Age (years)` is `age`. */
export const stem = (heading: string): string => folded(heading.replace(UNIT, ""));

/** The index of `name` itself, or else of the only name that differs in letter case, or else -1. */
export function indexOfName(names: readonly string[], name: string): number {
  if (names.includes(name)) return names.indexOf(name);
  const alike = names.map(folded);
  const index = alike.indexOf(folded(name));
  return index === alike.lastIndexOf(folded(name)) ? index : -1;
}

/** As `indexOfName`, for a heading that may end with a unit. */
export function indexOfHeading(names: readonly string[], heading: string): number {
  const index = indexOfName(names, heading);
  return index >= 0 ? index : indexOfName(names, heading.replace(UNIT, ""));
}

/** Pairs each column that is named for a field with that field. Two columns for one field are refused. */
export function matchFields(
  source: Source,
  fields: readonly { readonly name: string }[],
  names: readonly ColumnName[],
): { index: number; field: number }[] {
  const fieldNames = fields.map(({ name }) => name);
  const outright = new Set(names.map(({ name }) => indexOfName(fieldNames, name)));
  const taken = new Map<number, number>();
  for (const [index, { name, offset }] of names.entries()) {
    const field = indexOfHeading(fieldNames, name);
    if (field < 0 && fieldNames.some((other) => folded(other) === stem(name))) {
      const mend = "write it in its field's letter case";
      throw source.fault(offset, `${quoted(name)} could fill more than one field`, mend);
    }
    // Beside a column `age`, `age (grouped)` is something else.
    if (field < 0 || (outright.has(field) && indexOfName(fieldNames, name) < 0)) continue;
    const earlier = taken.get(field);
    if (earlier !== undefined) {
      const message = `${quoted(names[earlier].name)} and ${quoted(name)} would both fill the field "${fieldNames[field]}"`;
      throw source.fault(offset, message, "rename one of them");
    }
    taken.set(field, index);
  }
  return [...taken].map(([field, index]) => ({ index, field }));
}

/** The words of a name in any style: `ageYears`, `Age in years`, `age/years`. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The name that a heading was likely meant as: a slip of the hand, or the same with words added or left out. */
export function resembled(heading: string, names: readonly string[]): string | undefined {
  const words = wordsOf(heading);
  if (words.length === 0) return undefined;
  const within = (some: string[], all: string[]) => some.length > 0 && some.every((word) => all.includes(word));
  return (
    names.find((name) => wordsOf(name).join("") === words.join("")) ??
    nearest(stem(heading), names) ??
    names.find((name) => within(wordsOf(name), words) || within(wordsOf(stem(heading)), wordsOf(name)))
  );
}
