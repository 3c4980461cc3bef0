// A run's parts as a checkpoint keeps them: by names, in typed arrays, which stay outside the JavaScript heap.
import type { Field, Schema } from "../../algebra/csets/schema.ts";
import type { Portable, StoredField, StoredObject } from "../../formats/states/checkpoint.ts";
import { firstViolation } from "../../formats/states/coded-state.ts";
import type { Store } from "../../runtime/store.ts";
import { align, fitValue, type Refuse } from "../states/conform.ts";
import { type InitialState, rowsBySlot } from "../states/states.ts";

function mapped(codes: ArrayLike<number>, change: (code: number) => number): Float64Array {
  const values = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) values[row] = change(codes[row]);
  return values;
}

export function storedObjects({ objects }: Schema, { tables, codes }: Store): StoredObject[] {
  const slots = tables.map((table) => table.parts());
  const rows = slots.map((each, object) => rowsBySlot(each, tables[object].top + 1));
  return objects.map(({ name, fields }, object) => {
    const { births, columns } = tables[object];
    const stored = ({ name, type }: Field, field: number): StoredField => {
      const cells = (change: (code: number) => number) => mapped(slots[object], (slot) => change(columns[field][slot]));
      if (type.kind === "part")
        return {
          name,
          values: cells((slot) => rows[type.object][slot]),
          kind: "link",
          target: objects[type.object].name,
        };
      if (type.kind !== "enum" && type.kind !== "string")
        return { name, values: cells((code) => code), kind: type.kind === "bool" ? "bool" : "number" };
      // Only the texts that are in use are kept, in the order in which they first occur.
      const known = type.kind === "enum" ? type.values : codes.strings;
      const [places, texts] = [new Int32Array(known.length), [] as string[]];
      const values = cells((code) => {
        places[code] ||= texts.push(known[code]);
        return places[code] - 1;
      });
      return { name, values, kind: "text", texts };
    };
    return { name, births: mapped(slots[object], (slot) => births[slot]), fields: fields.map(stored) };
  });
}

function checkField(name: string, { objects }: Schema, { type }: Field, stored: StoredField, refuse: Refuse): void {
  const was = stored.kind === "link" ? `a link to ${stored.target}` : "an attribute";
  const is = type.kind === "part" ? `a link to ${objects[type.object].name}` : "an attribute";
  if (was !== is) throw refuse(`its ${name} is ${was}, and the model's is ${is}`);
  if (type.kind === "part") return;
  if (stored.kind === "text") for (const text of stored.texts) fitValue(name, type, text, refuse);
  else for (const value of stored.values) fitValue(name, type, stored.kind === "bool" ? value === 1 : value, refuse);
}

/** In the schema's order of objects and fields. What does not fit is refused, and nothing is dropped. */
export function fitObjects(schema: Schema, given: readonly StoredObject[], refuse: Refuse): StoredObject[] {
  const objects = align(schema.objects, given, "object ", refuse).map((source, object) => {
    const { name, fields: declared } = schema.objects[object];
    const fields = align(declared, given[source].fields, `field ${name}.`, refuse).map((k) => given[source].fields[k]);
    for (const [k, field] of declared.entries()) checkField(`${name}.${field.name}`, schema, field, fields[k], refuse);
    return { ...given[source], fields };
  });
  const tables = objects.map(({ births, fields }) => ({
    size: births.length,
    columns: fields.map(({ values }) => values),
  }));
  // Equations are invariants, which need hold only at a sample.
  const violation = firstViolation({ ...schema, equations: [] }, { tables, strings: [] });
  if (violation) throw refuse(violation);
  return objects;
}

/** The objects and vars must be in the schema's order. */
export function portableState(schema: Schema, { objects, born, vars }: Portable): InitialState {
  const strings: string[] = [];
  const tables = objects.map(({ births, fields }, object) => ({
    size: births.length,
    columns: fields.map((stored, field) => {
      if (stored.kind !== "text") return stored.values;
      const { type } = schema.objects[object].fields[field];
      const codes = stored.texts.map((text) =>
        type.kind === "enum" ? type.values.indexOf(text) : strings.push(text) - 1,
      );
      return mapped(stored.values, (place) => codes[place]);
    }),
  }));
  return { tables, strings, births: objects.map(({ births }) => births), born, vars: vars.map(([, value]) => value) };
}
