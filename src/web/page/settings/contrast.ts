// A first value to compare a param with.

import type { Param } from "../../../model/model.ts";
import { dateText } from "../../../model/values/dates.ts";
import { argumentFault, FORMS } from "../../../random/distributions.ts";

/** Whole numbers stay whole. */
function otherNumbers(value: number, whole: boolean): number[] {
  const half = whole ? Math.ceil(value / 2) : value / 2;
  return [half, value + (whole ? 1 : 0.5)].filter((other) => other !== value && Number.isFinite(other));
}

/** The same family with one argument changed. `text` is as the checker prints it: `Gamma(shape = 2, scale = 3)`. */
function otherDistribution(text: string): string {
  const given = [...text.matchAll(/(\w+) = ([^,)]+)/g)];
  const [names, args] = [given.map(([, name]) => name), given.map(([, , value]) => Number(value))];
  const form = FORMS.find(({ family, parameters }) => text.startsWith(`${family}(`) && `${parameters}` === `${names}`);
  const changed = args
    .flatMap((value, k) => otherNumbers(value, !!form?.discrete && value >= 1).map((other) => args.with(k, other)))
    .find(([a, b]) => form && !argumentFault(form, a, b));
  return changed ? `${form?.family}(${names.map((name, k) => `${name} = ${changed[k]}`).join(", ")})` : text;
}

/** It differs from the param's value, but for a string, of which no other can be guessed. */
export function contrast({ sort, value, date }: Param): string {
  if (date !== undefined) return dateText(date, 7);
  if (sort.kind === "bool") return String(!value);
  if (sort.kind === "enum") return sort.values.find((other) => other !== value) ?? String(value);
  if (sort.kind === "timer") return String(value).startsWith("Discrete") ? "ContinuousHazard(1)" : "DiscreteHazard(1)";
  if (sort.kind === "distribution") return otherDistribution(String(value));
  return String(typeof value === "number" ? (otherNumbers(value, sort.kind === "int")[0] ?? 1) : value);
}
