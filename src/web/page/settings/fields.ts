// What each control shows and what a change to it means, as data. All of it follows from the settings and the model.
import { InputError } from "../../../model/errors.ts";
import { type Model, type Param, UPDATES } from "../../../model/model.ts";
import type { NamedTexts, PageSettings } from "../../site.ts";
import { withParam } from "./command.ts";
import { contrast } from "./contrast.ts";

export interface ControlField {
  readonly name: string;
  readonly label: string;
  readonly value: string;
  /** Each is a value and its text. Without them, it is a box. */
  readonly options?: NamedTexts;
  readonly wide?: boolean;
  readonly placeholder?: string;
  readonly title?: string;
  readonly slider?: { readonly min: number; readonly max: number; readonly step: number };
  /** Whether the value is set here, and not by the text. */
  readonly changed?: boolean;
  /** It is given the settings as they are by then, so that two quick changes both count. May throw an InputError. */
  readonly enter: (settings: PageSettings, text: string) => PageSettings;
  readonly button?: {
    readonly text: string;
    readonly label: string;
    readonly press: (settings: PageSettings) => PageSettings;
  };
}

export const asOptions = (values: readonly string[]): NamedTexts => values.map((value) => [value, value]);

export const paramText = ({ date, value }: Param): string => date ?? String(value);

function inputFor({ sort, date }: Param): Pick<ControlField, "options" | "wide"> {
  if (sort.kind === "bool") return { options: asOptions(["true", "false"]) };
  if (sort.kind === "enum") return { options: asOptions(sort.values) };
  return { wide: date !== undefined || (sort.kind !== "int" && sort.kind !== "real") };
}

/** From 0 to a round number above twice the model's own value. The box beside it takes any value. */
function sliderFor({ sort, value, date }: Param): ControlField["slider"] {
  if (!Number.isFinite(value) || date !== undefined) return undefined;
  const own = Math.abs(Number(value)) || (sort.kind === "int" ? 5 : 0.5);
  const power = 10 ** Math.floor(Math.log10(own));
  const reach = own < 1 && own > 0.2 ? 1 : power * ([2, 5, 10].find((factor) => factor * power >= 2 * own) ?? 20);
  const step = sort.kind === "int" ? Math.max(1, power / 10) : power / (reach > 2 * power ? 10 : 100);
  const [max, rounded] = [reach, step].map((number) => Number(number.toPrecision(12)));
  return { min: Number(value) < 0 ? -max : 0, max, step: rounded };
}

/** What is typed is set even if the text has the same value, since the text's may follow another param. */
function paramField(written: Param, running: Param, settings: PageSettings): ControlField {
  const { name, sort } = written;
  const given = new Map(settings.set).get(name);
  const input = inputFor(written);
  const restore = { text: "×", label: `Reset ${name}`, press: (now: PageSettings) => withParam(now, name) };
  return {
    name: `param ${name}`,
    label: name,
    // A list can show only one of its own values, and a flag may have given an expression.
    value: input.options ? paramText(running) : (given ?? paramText(running)),
    ...input,
    title: `The text has ${paramText(written) || "nothing"}`,
    slider: sliderFor(written),
    changed: given !== undefined,
    enter: (now, text) => withParam(now, name, sort.kind !== "string" && text.trim() === "" ? undefined : text),
    button: given === undefined ? undefined : restore,
  };
}

function versusFields({ params, schedule }: Model, { versus }: PageSettings): ControlField[] {
  const param = params.find(({ name }) => name === versus?.param);
  const compare: ControlField = {
    name: "compare",
    label: "Compare",
    value: param ? `param ${param.name}` : versus ? "update" : "",
    options: [
      ["", "nothing"],
      ["update", "another update"],
      ...params.map(({ name }) => [`param ${name}`, `another ${name}`] as const),
    ],
    enter(now, key) {
      const chosen = params.find(({ name }) => `param ${name}` === key);
      const regime = { value: schedule.update === "random" ? "synchronous" : "random" };
      return { ...now, versus: chosen ? { param: chosen.name, value: contrast(chosen) } : key ? regime : undefined };
    },
  };
  if (!versus) return [compare];
  const input = param ? inputFor(param) : { options: asOptions(UPDATES) };
  const enter: ControlField["enter"] = (now, value) => ({ ...now, versus: { param: versus.param, value } });
  return [compare, { name: "versus", label: "with", value: versus.value, ...input, enter }];
}

function seedOf(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InputError({ message: "A seed is a whole number from 0 to 2^53 - 1." });
}

/** `written` is the model as its text has it. In `running`, params that are computed from changed ones have followed. */
export function fieldsOf(
  written: Model,
  running: Model,
  settings: PageSettings,
): Record<"params" | "run", ControlField[]> {
  const { until, update } = written.schedule;
  const run: ControlField[] = [
    {
      name: "seed",
      label: "Seed",
      value: String(settings.seed),
      enter: (now, text) => ({ ...now, seed: seedOf(text) }),
      button: { text: "new", label: "New seed", press: (now) => ({ ...now, seed: Math.floor(Math.random() * 1e6) }) },
    },
    {
      name: "until",
      label: "Until",
      value: settings.until ?? String(running.schedule.until ?? ""),
      wide: written.schedule.start !== undefined,
      placeholder: until === undefined ? "for ever" : "as written",
      changed: settings.until !== undefined,
      enter: (now, text) => ({ ...now, until: text.trim() || undefined }),
    },
    {
      name: "update",
      label: "Update",
      value: settings.update ?? update,
      options: asOptions(UPDATES),
      title: `The text has ${update}`,
      changed: settings.update !== undefined,
      enter: (now, value) => ({ ...now, update: value === update ? undefined : value }),
    },
    ...versusFields(running, settings),
  ];
  return { params: written.params.map((param, k) => paramField(param, running.params[k], settings)), run };
}

/** Drops what was set for a param that has gone, or whose value in the text has been changed since `before`. */
export function pruned(settings: PageSettings, before: Model | undefined, after: Model): PageSettings {
  const valueIn = ({ params }: Model, param: string) => params.find(({ name }) => name === param)?.value;
  const { set, versus, update, until } = settings;
  const stands = (name: string) =>
    valueIn(after, name) !== undefined && (!before || valueIn(before, name) === valueIn(after, name));
  const unchanged = (entry: "update" | "until") => !before || before.schedule[entry] === after.schedule[entry];
  return {
    ...settings,
    set: set.filter(([name]) => stands(name)),
    update: unchanged("update") ? update : undefined,
    until: unchanged("until") ? until : undefined,
    versus: versus?.param && valueIn(after, versus.param) === undefined ? undefined : versus,
  };
}
