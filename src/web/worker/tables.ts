// The engine's arrays as the views read them: dense rows, oldest first. An object is copied only if it is read.
import type { Schema, Type, Value } from "../../algebra/csets/schema.ts";
import { cellText } from "../../render/state/tally.ts";
import type { Run } from "../../simulation/run.ts";

export interface LiveTable {
  readonly size: number;
  /** How many it has. */
  readonly fields: number;
  readonly births: Float64Array;
  readonly columns: readonly ArrayLike<Value>[];
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

function gathered(slots: Int32Array, column: ArrayLike<number>, through?: Int32Array): Float64Array {
  const values = new Float64Array(slots.length);
  for (let row = 0; row < slots.length; row++) values[row] = through ? through[column[slots[row]]] : column[slots[row]];
  return values;
}

/** Good until the run goes on. */
export function tablesOf(run: Run): LiveTable[] {
  const { objects } = run.prepared.model.schema;
  const held = objects.map((_, object) => once(() => run.columns(object)));
  const rowsOf = held.map((table) =>
    once(() => {
      const { slots, births } = table();
      const rows = new Int32Array(births.length);
      for (let row = 0; row < slots.length; row++) rows[slots[row]] = row;
      return rows;
    }),
  );
  return objects.map(({ fields }, object) => {
    const table = held[object];
    const births = once(() => gathered(table().slots, table().births));
    const columns = once(() =>
      fields.map(({ type }, field) => {
        const through = type.kind === "part" ? rowsOf[type.object]() : undefined;
        const codes = gathered(table().slots, table().columns[field], through);
        return type.kind === "string" ? Array.from(codes, (code) => run.strings[code]) : codes;
      }),
    );
    return {
      fields: fields.length,
      get size() {
        return table().slots.length;
      },
      get births() {
        return births();
      },
      get columns() {
        return columns();
      },
    };
  });
}

/** With more figures than a drawing has room for. */
export const valueText = (schema: Schema, type: Type, value: Value): string =>
  type.kind === "real" ? String(Number(Number(value).toPrecision(7))) : cellText(schema, type, value);
