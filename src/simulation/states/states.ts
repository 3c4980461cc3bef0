// Between the engine's store and the immutable states that are handed out and taken in.
import type { Value } from "../../algebra/csets/schema.ts";
import type { CodedTables } from "../../formats/states/coded-state.ts";
import type { Model } from "../../model/model.ts";
import type { State } from "../../model/state.ts";
import { Codes, Store } from "../../runtime/store.ts";

export function newStore({ schema, vars }: Model, strings: readonly string[], values: readonly Value[] = []): Store {
  const codes = new Codes(strings);
  const encoded = vars.map(({ type, initial }, index) => codes.encode(type, values[index] ?? initial));
  return new Store(schema, encoded, codes);
}

/** For each of `count` slots, its place among those in use. */
export function rowsBySlot(slots: Int32Array, count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0; row < slots.length; row++) rows[slots[row]] = row;
  return rows;
}

export function stateOf({ schema, vars }: Model, store: Store): State {
  const parts = store.tables.map((table) => table.parts());
  const rows = parts.map((slots, object) => rowsBySlot(slots, store.tables[object].top + 1));
  const tables = schema.objects.map(({ fields }, object) => ({
    size: parts[object].length,
    columns: fields.map(({ type }, field) => {
      const column = store.tables[object].columns[field];
      const value = (slot: number) =>
        type.kind === "part" ? rows[type.object][column[slot]] : store.codes.decode(type, column[slot]);
      return Array.from(parts[object], value);
    }),
  }));
  return {
    instance: { schema, tables },
    births: parts.map((slots, object) => Array.from(slots, (slot) => store.tables[object].births[slot])),
    born: store.born,
    vars: vars.map(({ type }, index) => store.codes.decode(type, store.vars[index])),
  };
}

/** What a run may start from. Without `births`, the parts are born table by table. */
export type InitialState =
  | State
  | (CodedTables & Pick<State, "vars"> & { readonly births?: readonly ArrayLike<number>[]; readonly born?: number });

/** The state must be one of this model's schema. */
export function storeOf(model: Model, strings: readonly string[], state: InitialState): Store {
  const store = newStore(model, strings, state.vars);
  const isCoded = "tables" in state;
  model.schema.objects.forEach(({ fields }, object) => {
    const { size, columns } = (isCoded ? state : state.instance).tables[object];
    const table = store.tables[object];
    table.reserve(size);
    table.size = table.top = size;
    for (let row = 0; row < size; row++)
      table.births[row + 1] = state.births ? state.births[object][row] : ++store.born;
    fields.forEach(({ type }, field) => {
      const shift = type.kind === "part" ? 1 : 0;
      const texts = isCoded && type.kind === "string" ? state.strings : undefined;
      for (let row = 0; row < size; row++) {
        const cell = columns[field][row];
        table.columns[field][row + 1] = store.codes.encode(type, texts ? texts[cell as number] : cell) + shift;
      }
    });
  });
  store.born = state.born ?? store.born;
  return store;
}
