// A state as `--init` reads it and `--save` writes it: ACSet JSON, with the vars in a JSON object beside it.
import type { Value } from "../../algebra/csets/schema.ts";
import { JsonFile } from "../../formats/json.ts";
import { acsetPieces, type TableCells, writeAcset, writeValue } from "../../formats/states/acset.ts";
import { NON_FINITE } from "../../formats/states/acset-rows.ts";
import { firstViolation, type SavedState } from "../../formats/states/coded-state.ts";
import { StateReader } from "../../formats/states/state-reader.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { State } from "../../model/state.ts";
import { Codes } from "../../runtime/store.ts";
import type { Run } from "../run.ts";
import { originOf, Streams } from "../streams.ts";
import { defaulter, fitVars, type Refuse } from "./conform.ts";
import { type InitialState, rowsBySlot } from "./states.ts";

/** What a state's two files hold. It serves every run and setting of a model. */
export interface StateFiles {
  readonly path: string;
  readonly state: SavedState;
  /** The vars that are given. */
  readonly vars: readonly (readonly [name: string, value: unknown])[];
}

/** Where the vars of a state's file are: `end.json` has them in `end.vars.json`. */
export const varsPath = (path: string): string => `${path.replace(/(\.json)?(\.gz)?$/i, "")}.vars.json`;

export const stateReader = ({ schema, defaults }: Model, path: string): StateReader =>
  new StateReader(path, schema, (object, field) => defaults[object][field] !== undefined);

export function readVars(model: Model, text: string, path: string): StateFiles["vars"] {
  const file = new JsonFile(text, path);
  const values = file.object(file.root, "the vars");
  for (const { name, type } of model.vars) {
    if (type.kind === "real" && NON_FINITE.includes(values.get(name))) values.set(name, Number(values.get(name)));
  }
  fitVars(model, values, (message, mend) => file.fault(message, mend));
  return [...values];
}

/** Attributes that are left out take their defaults, which the seed and run draw if they are random. */
export function initialState(
  model: Model,
  { path, state, vars: given }: StateFiles,
  { seed, run = 1 }: { readonly seed: number; readonly run?: number },
): InitialState {
  const refuse: Refuse = (message, mend) =>
    new InputError({ place: { file: path, line: 0, column: 0 }, message, mend });
  const vars = fitVars(model, given, refuse);
  if (state.gaps.length === 0) return { ...state, vars };

  const defaultOf = defaulter(model, vars, 0, new Streams(originOf(seed, run), model).forDefaults(), refuse);
  const codes = new Codes(state.strings);
  const tables = state.tables.map(({ size, columns }) => ({ size, columns: [...columns] }));
  for (const { object, field, rows } of state.gaps) {
    const { type } = model.schema.objects[object].fields[field];
    const column = Float64Array.from(tables[object].columns[field]);
    for (let gap = 0; gap < rows.length; gap++) column[rows[gap]] = codes.encode(type, defaultOf(object, field));
    tables[object].columns[field] = column;
  }
  const filled = { tables, strings: codes.strings, vars };
  const violation = model.schema.equations.length > 0 && firstViolation(model.schema, filled);
  if (violation) throw refuse(violation);
  return filled;
}

export function varsJson({ vars }: Model, values: readonly Value[]): string {
  const lines = vars.map(({ name }, index) => `  ${JSON.stringify(name)}: ${writeValue(values[index])}`);
  return `{\n${lines.join(",\n")}\n}\n`;
}

/** `vars` is absent if the model has none. */
export function acsetFromState(model: Model, { instance, vars }: State): { acset: string; vars?: string } {
  return { acset: writeAcset(instance), ...(vars.length > 0 && { vars: varsJson(model, vars) }) };
}

/** The text of a run's state, piece by piece, straight from the engine's columns. The run must not go on meanwhile. */
export function acsetFromRun(run: Run): Iterable<string> {
  const { schema } = run.prepared.model;
  const codes = new Codes(run.strings);
  const stored = schema.objects.map((_, object) => run.columns(object));
  const rowOfSlot = stored.map(({ slots, births }) => rowsBySlot(slots, births.length));
  const tables = stored.map(
    ({ slots, columns }, object): TableCells => ({
      size: slots.length,
      cell(field, row) {
        const [{ type }, code] = [schema.objects[object].fields[field], columns[field][slots[row]]];
        return type.kind === "part" ? rowOfSlot[type.object][code] : codes.decode(type, code);
      },
    }),
  );
  return acsetPieces(schema, tables);
}
