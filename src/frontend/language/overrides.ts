// What a user types to change a model from outside: `--set name=value`, and a flag for each schedule entry.
import { InputError } from "../../model/errors.ts";
import { SCHEDULE_CHOICES } from "../../model/model.ts";
import type { Overrides, ScheduleEntry } from "../../model/syntax.ts";
import { parseExpression, parsePhase } from "./parse.ts";

const TIMES = ["start", "until", "sample", "step"] as const;
const CHOICES = Object.keys(SCHEDULE_CHOICES) as (keyof typeof SCHEDULE_CHOICES)[];

export type OverrideTexts = { readonly [Kind in Exclude<ScheduleEntry["kind"], "phase">]?: string } & {
  /** Each is `name=value`. Of two for one name, the later wins. */
  readonly set?: readonly string[];
  /** Each is `a, b` or `a, b (ordered)`. */
  readonly phase?: readonly string[];
};

export const flagOf = (kind: string): string => `--${kind.replaceAll("_", "-")}`;

function setting(written: string): NonNullable<Overrides["params"]>[number] {
  const split = written.indexOf("=");
  const name = written.slice(0, Math.max(0, split)).trim().normalize();
  if (!name)
    throw new InputError({ message: `--set takes name=value, not "${written}"`, mend: "for example: --set beta=0.3" });
  const text = written.slice(split + 1);
  return { name, text, parse: () => parseExpression(text, `--set ${name}`) };
}

/** Places in the result name the flag as their file. */
export function parseOverrides(texts: OverrideTexts): Overrides {
  const placeOf = (kind: string) => ({ file: flagOf(kind), line: 0, column: 0 });
  const schedule: ScheduleEntry[] = [];
  for (const kind of TIMES) {
    const text = texts[kind];
    if (text !== undefined) schedule.push({ kind, place: placeOf(kind), value: parseExpression(text, flagOf(kind)) });
  }
  for (const kind of CHOICES) {
    const text = texts[kind]?.trim();
    if (text !== undefined) schedule.push({ kind, place: placeOf(kind), value: { text, place: placeOf(kind) } });
  }
  for (const text of texts.phase ?? []) {
    schedule.push({ kind: "phase", place: placeOf("phase"), ...parsePhase(text, flagOf("phase")) });
  }
  const params = new Map((texts.set ?? []).map(setting).map((param) => [param.name, param]));
  return { params: [...params.values()], schedule };
}

/** The text of each flag that a place can point into, by the name that the place gives it. */
export function overrideSources(texts: OverrideTexts): Map<string, string> {
  const sources = new Map((texts.set ?? []).map(setting).map(({ name, text }) => [`--set ${name}`, text]));
  for (const kind of TIMES) if (texts[kind] !== undefined) sources.set(flagOf(kind), texts[kind]);
  if (texts.phase?.length === 1) sources.set(flagOf("phase"), texts.phase[0]);
  return sources;
}
