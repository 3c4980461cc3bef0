// Params and schedule entries given as TypeScript values. They mean what the command's flags mean.
import type { Value } from "../algebra/csets/schema.ts";
import { check } from "../frontend/check/check.ts";
import { type OverrideTexts, parseOverrides } from "../frontend/language/overrides.ts";
import { InputError } from "../model/errors.ts";
import { type Model, SCHEDULE_CHOICES, type Schedule } from "../model/model.ts";
import { didYouMean } from "../model/text/nearest.ts";
import { requireModel } from "../model/values/typed.ts";
import type { Trace } from "../model/varying.ts";

export interface Settings<Params extends string = string> {
  /** An enum's value goes by its name, and a timer or a distribution by its text. */
  readonly params?: { readonly [Name in Params]?: Value };
  /** Each phase is written as in a file: "a, b" or "a, b (ordered)". */
  readonly schedule?: Partial<Omit<Schedule, "phases" | "until">> & {
    /** A time, or a date such as "2020-06-01". */
    readonly until?: number | string;
    readonly phases?: readonly string[];
  };
}

const ENTRIES = ["start", "until", "sample", "step", "phases", ...Object.keys(SCHEDULE_CHOICES)];

const stated = (record: object) => Object.entries(record).filter(([, value]) => value !== undefined);

/** Refuses a misspelt key, which would otherwise do nothing. */
export function checkKeys(record: object, known: readonly string[], what: string): void {
  const key = Object.keys(record).find((key) => !known.includes(key));
  if (key === undefined) return;
  throw new InputError({
    message: `there is no ${what} "${key}"`,
    mend: didYouMean(key, known, `there are ${known.join(", ")}`),
  });
}

/** The option that a flag stands for. */
function optionOf(flag: string): string {
  if (flag.startsWith("--set")) return flag.replace("--set", "params").replace(" ", ".");
  return flag.startsWith("--") ? `schedule.${flag.slice(2).replace("-", "_")}` : flag;
}

export function overrideTexts({ params = {}, schedule = {} }: Settings): OverrideTexts {
  checkKeys(schedule, ENTRIES, "schedule entry");
  const { phases, ...entries } = schedule;
  for (const [name, value] of stated(params)) {
    if (typeof value !== "number" || Number.isFinite(value)) continue;
    throw new InputError({ message: `params.${name} must be finite, and not ${value}` });
  }
  const set = stated(params).map(([name, value]) => `${name}=${value}`);
  const texts = stated(entries).map(([kind, value]) => [kind, String(value)]);
  return { ...Object.fromEntries(texts), ...(set.length > 0 && { set }), ...(phases && { phase: phases }) };
}

/** The names of the params that are given. */
export const paramsIn = ({ params = {} }: Settings): Set<string> => new Set(stated(params).map(([name]) => name));

export function withSettings(model: Model, settings: Settings, trace?: Trace): Model {
  requireModel(model);
  const texts = overrideTexts(settings);
  if (Object.keys(texts).length === 0) return model;
  try {
    return check(model.declarations, { ...parseOverrides(texts), trace });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      ...error.diagnostics.map(({ place, ...rest }) => ({
        ...rest,
        place: place && { ...place, file: optionOf(place.file) },
      })),
    );
  }
}
