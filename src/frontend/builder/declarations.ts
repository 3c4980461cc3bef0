// A schema, a schedule and a view as declarations.
import type { EnumType, Schema, Type } from "../../algebra/csets/schema.ts";
import { InputError, type Place } from "../../model/errors.ts";
import { SCHEDULE_CHOICES, type Update, type View } from "../../model/model.ts";
import type * as Syntax from "../../model/syntax.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import type { Operand } from "./expressions/expr.ts";
import { named, typeName, written } from "./expressions/node.ts";

/** One for each different enum among these types. */
export function enumsOf(types: readonly (Type | undefined)[]): EnumType[] {
  const enums = types.filter((type) => type?.kind === "enum");
  return [...new Map(enums.map((type) => [JSON.stringify([type.name, type.values]), type])).values()];
}

export function enumDeclaration({ name, values }: EnumType, place: Place): Syntax.Declaration {
  return { kind: "enum", name: named(name, place), values: values.map((value) => named(value, place)), place };
}

export const nameOfType = ({ objects }: Schema, type: Type): string =>
  type.kind === "part" ? objects[type.object].name : typeName(type);

/** `initial` gives the default that a model states for a field, over the schema's own. */
export function objectDeclarations(
  schema: Schema,
  initial: (object: string, field: string, type: Type) => Syntax.Expr | undefined,
  place: Place,
): Syntax.Declaration[] {
  return schema.objects.map((object) => ({
    kind: "object",
    name: named(object.name, place),
    place,
    fields: object.fields.map(({ name, type, unique = false, default: plain }) => {
      const value = initial(object.name, name, type) ?? (plain !== undefined && written(plain, place, type));
      const declared = { name: named(name, place), type: named(nameOfType(schema, type), place), unique };
      return value ? { ...declared, initial: value } : declared;
    }),
  }));
}

export function equationDeclarations(schema: Schema, variable: string, place: Place): Syntax.Declaration[] {
  const path = (of: Syntax.Expr, object: number, [first, ...rest]: readonly number[]): Syntax.Expr => {
    if (first === undefined) return of;
    const { name, type } = schema.objects[object].fields[first];
    const step: Syntax.Expr = { kind: "field", of, field: named(name, place), place };
    return type.kind === "part" ? path(step, type.object, rest) : step;
  };
  const start: Syntax.Expr = { kind: "name", text: variable, place };
  return schema.equations.map(({ object, left, right }) => ({
    kind: "equation",
    name: named(variable, place),
    object: named(schema.objects[object].name, place),
    claim: { kind: "binary", op: "==", left: path(start, object, left), right: path(start, object, right), place },
    place,
  }));
}

type Choices = typeof SCHEDULE_CHOICES;

export type ScheduleOptions<Rules extends string = string> = {
  readonly [K in keyof Choices]?: Choices[K][number];
} & {
  /** The date of time 0, as "2020-03-01". With it, time counts days. */
  readonly start?: string;
  readonly until?: Operand<number>;
  /** The time between rows. Default: 1. */
  readonly sample?: Operand<number>;
  /** Default: 1. A model with flows must state it, unless they are integrated in continuous time. */
  readonly step?: Operand<number>;
  /** Rules and flows in the order that they take within a step. A phase may keep a regime of its own. */
  readonly phases?: readonly (
    | readonly Rules[]
    | { readonly members: readonly Rules[]; readonly update: Exclude<Update, "events"> }
  )[];
};

function refuseOption(owner: string, option: string, known: readonly string[], place: Place): never {
  const mend = didYouMean(option, known, `it takes ${known.join(", ")}`);
  throw new InputError({ place, message: `a ${owner} has no "${option}"`, mend });
}

const TIMES = ["until", "sample", "step"] as const;

export function scheduleDeclaration({ phases = [], ...options }: ScheduleOptions, place: Place): Syntax.Declaration {
  const choices = Object.keys(SCHEDULE_CHOICES) as (keyof Choices)[];
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const entries = given.map(([option, value]): Syntax.ScheduleEntry => {
    if (option === "start") return { kind: option, value: { kind: "date", text: String(value), place }, place };
    const time = TIMES.find((kind) => kind === option);
    if (time) return { kind: time, value: written(value, place), place };
    const kind = choices.find((choice) => choice === option);
    if (kind) return { kind, value: named(String(value), place), place };
    return refuseOption("schedule", option, ["start", ...TIMES, ...choices, "phases"], place);
  });
  const ordered = phases.map((phase): Syntax.ScheduleEntry => {
    const members = ("members" in phase ? phase.members : phase).map((member) => named(member, place));
    return { kind: "phase", members, ...("update" in phase && { update: named(phase.update, place) }), place };
  });
  return { kind: "schedule", entries: [...entries, ...ordered], place };
}

export function spaceDeclaration(
  given: Readonly<Record<string, "open" | { wrap: Operand<number> }>>,
  place: Place,
): Syntax.Declaration {
  const axes = Object.entries(given).map(([name, axis]) => ({
    name: named(name, place),
    ...(axis !== "open" && { length: written(axis?.wrap, place) }),
  }));
  return { kind: "space", axes, place };
}

export interface ViewOptions<ColouringName extends string = string> {
  /** Default: the first that fits the state. */
  readonly layout?: View["layout"];
  /** Each is "Object.attribute", or "Object" for how many of its parts sit on a cell or node. */
  readonly colour?: readonly ColouringName[];
  /** Units of model time a second, in the playground. */
  readonly speed?: Operand<number>;
}

export function viewDeclaration(
  { layout, colour = [], speed, ...rest }: ViewOptions,
  place: Place,
): Syntax.Declaration {
  for (const option of Object.keys(rest)) refuseOption("view", option, ["layout", "colour", "speed"], place);
  const colourings = [colour].flat().map((text) => {
    const [object, ...path] = text.split(".");
    return { object: named(object, place), ...(path.length > 0 && { field: named(path.join("."), place) }) };
  });
  const entries: Syntax.ViewEntry[] = [];
  if (layout !== undefined) entries.push({ kind: "layout", value: named(layout, place), place });
  if (colourings.length > 0) entries.push({ kind: "colour", colourings, place });
  if (speed !== undefined) entries.push({ kind: "speed", value: written(speed, place), place });
  return { kind: "view", entries, place };
}
