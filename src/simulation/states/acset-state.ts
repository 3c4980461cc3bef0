// A state as `--init` reads it and `--save` writes it: ACSet JSON, with the vars in a JSON object beside it.
import type { Value } from "../../algebra/csets/schema.ts";
import { JsonFile } from "../../formats/json.ts";
import { NON_FINITE, readAcsetState, writeAcset, writeValue } from "../../formats/states/acset.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { State } from "../../model/state.ts";
import { originOf, Streams } from "../streams.ts";
import { defaulter, firstState, fitInstance, fitVars, type Refuse } from "./conform.ts";

export interface NamedText {
  readonly name: string;
  readonly text: string;
}

/** Where the vars of a state's file are: `end.json` has them in `end.vars.json`. */
export const varsPath = (path: string): string => `${path.replace(/(\.json)?(\.gz)?$/i, "")}.vars.json`;

function readVars(model: Model, { name, text }: NamedText): Value[] {
  const file = new JsonFile(text, name);
  const values = file.object(file.root, "the vars");
  for (const { name, type } of model.vars) {
    if (type.kind === "real" && NON_FINITE.includes(values.get(name))) values.set(name, Number(values.get(name)));
  }
  return fitVars(model, values, (message, mend) => file.fault(message, mend));
}

/** Attributes that are left out take their defaults, which the seed and run draw if they are random. */
export function stateFromAcset(
  model: Model,
  { name, text }: NamedText,
  { vars, seed, run = 1 }: { readonly vars?: NamedText; readonly seed: number; readonly run?: number },
): State {
  const { schema, defaults } = model;
  const refuse: Refuse = (message, mend) =>
    new InputError({ place: { file: name, line: 0, column: 0 }, message, mend });
  const values = vars ? readVars(model, vars) : fitVars(model, [], refuse);
  const open = readAcsetState(text, name, schema, (object, field) => defaults[object][field] !== undefined);
  const defaultOf = defaulter(model, values, 0, new Streams(originOf(seed, run), model).forDefaults(), refuse);
  const tables = open.tables.map(({ size, columns }, object) => ({
    size,
    columns: columns.map((column, field) => column.map((value) => value ?? defaultOf(object, field))),
  }));
  return firstState(fitInstance(schema, { schema, tables }, refuse, 1).instance, values);
}

/** `vars` is absent if the model has none. */
export function acsetFromState(model: Model, state: State): { acset: string; vars?: string } {
  const lines = model.vars.map(({ name }, index) => `  ${JSON.stringify(name)}: ${writeValue(state.vars[index])}`);
  return { acset: writeAcset(state.instance), ...(lines.length > 0 && { vars: `{\n${lines.join(",\n")}\n}\n` }) };
}
