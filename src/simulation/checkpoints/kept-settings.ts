// A run that goes on from a checkpoint keeps its params and schedule, but for those that the user gives anew.
import type { Portable } from "../../formats/states/checkpoint.ts";
import { check } from "../../frontend/check/check.ts";
import { ofKind } from "../../frontend/check/symbols.ts";
import { type OverrideTexts, parseOverrides } from "../../frontend/language/overrides.ts";
import { type Diagnostic, InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import { snap } from "../../runtime/scheduling/instants.ts";
import { ChangedParams, checkpointHistory, paramText } from "./changed-params.ts";
import { phaseTexts, scheduleTexts } from "./schedule-texts.ts";

export interface KeptSettings {
  readonly model: Model;
  /** The settings in which the checkpoint differs from the model as written. */
  readonly kept: OverrideTexts;
  readonly warnings: readonly Diagnostic[];
}

function overridden(model: Model, texts: OverrideTexts): Model {
  if (Object.values(texts).flat().length === 0) return model;
  try {
    return check(model.declarations, parseOverrides(texts));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const mend = "the checkpoint's params and schedule are kept unless they are given anew";
    throw new InputError(...error.diagnostics.map((one) => ({ ...one, mend })));
  }
}

/** The names in a syntax tree. */
function namesIn(node: unknown): string[] {
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([key, value]) => (key === "text" ? [value] : namesIn(value)));
}

/** The params and lets from which a param is worked out, however indirectly. */
function dependenciesOf({ declarations }: Model, param: string): Set<string> {
  const values = new Map(ofKind(declarations, "param", "let").map(({ name, value }) => [name.text, value]));
  const found = new Set(namesIn(values.get(param)));
  for (const name of found) for (const further of namesIn(values.get(name))) found.add(further);
  found.delete(param);
  return found;
}

/**
 * The fewest params to set for the model to have the checkpoint's values. They are set in order of dependency, so one
 * that is worked out from others, as `gamma = 1 / days` is, keeps its formula unless the first run replaced that.
 */
function restoreParams(written: Model, { params }: Portable, given: ReadonlySet<string>) {
  const waiting = new Map(params);
  const set: string[] = [];
  for (let model = written; ; ) {
    const differing = model.params.flatMap(({ name, value }) =>
      waiting.has(name) && !Object.is(waiting.get(name), value) ? name : [],
    );
    if (differing.length === 0) return { model, set };
    const roots = differing.filter((name) => !differing.some((other) => dependenciesOf(model, name).has(other)));
    const next = roots.length > 0 ? roots : differing;
    const textOf = (name: string) => `${name}=${paramText(waiting.get(name) ?? "")}`;
    const keeping = next.filter((name) => !given.has(name)).map(textOf);
    try {
      model = overridden(model, { set: next.map(textOf) });
    } catch {
      // The old value of a param that is given anew need not suit the model any more.
      model = overridden(model, { set: keeping });
    }
    set.push(...keeping);
    for (const name of next) waiting.delete(name);
  }
}

const membersOf = (phases: readonly string[]) =>
  phases
    .flatMap((phase) => phase.replace(/ \(.*/, "").split(", "))
    .sort()
    .join();

function keptSchedule(model: Model, { schedule = {}, time }: Portable, given: OverrideTexts): OverrideTexts {
  const own: Record<string, unknown> = scheduleTexts(model);
  const stays = ([name, text]: [string, string | readonly string[]]) => {
    if (given[name as keyof OverrideTexts] !== undefined || JSON.stringify(text) === JSON.stringify(own[name]))
      return false;
    // Phases list the rules, so they are dropped if a rule has been added or removed.
    if (typeof text !== "string") return membersOf(text) === membersOf(phaseTexts(model));
    return name !== "until" || snap(Number(text)) > time;
  };
  return Object.fromEntries(Object.entries(schedule).filter(stays));
}

/** `written` has the overrides of `given` in it already. A change of a param that can no longer act is refused. */
export function keepSettings(written: Model, portable: Portable, given: OverrideTexts): KeptSettings {
  const names = new Set(parseOverrides({ set: given.set }).params?.map(({ name }) => name));
  // Dates count from the start, so it comes first.
  const { start } = keptSchedule(written, portable, given);
  const dated = overridden(written, start === undefined ? {} : { start });
  const { model: former, set } = restoreParams(dated, portable, names);
  const kept = { ...(set.length > 0 && { set }), ...(start && { start }), ...keptSchedule(former, portable, given) };
  const model = overridden(written, kept);
  return { model, kept, warnings: judgeChanges(model, portable, names) };
}

/** Refuses a param of `names` whose new value can no longer act, and warns of one that acts only in part. */
export function judgeChanges(model: Model, portable: Portable, names: ReadonlySet<string>): Diagnostic[] {
  const former = new Map(portable.params.filter(([name]) => names.has(name)));
  return new ChangedParams(former, checkpointHistory(portable)).add(model).conclude();
}

/** Such as `beta=0.1, update=uniform`. */
export const describeKept = ({ set = [], ...schedule }: OverrideTexts): string =>
  [...set, ...Object.entries(schedule).map(([name, text]) => `${name}=${[text].flat().join("; ")}`)].join(", ");
