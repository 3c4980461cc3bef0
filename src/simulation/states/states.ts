// Between the engine's store and the immutable states that are handed out and taken in.
import type { Value } from "../../algebra/csets/schema.ts";
import type { Model } from "../../model/model.ts";
import type { State } from "../../model/state.ts";
import { Codes, Store } from "../../runtime/store.ts";

export function newStore({ schema, vars }: Model, strings: readonly string[], values: readonly Value[] = []): Store {
  const codes = new Codes(strings);
  const encoded = vars.map(({ type, initial }, index) => codes.encode(type, values[index] ?? initial));
  return new Store(schema, encoded, codes);
}

export function stateOf({ schema, vars }: Model, store: Store): State {
  const parts = store.tables.map((table) => table.parts());
  const rows = parts.map((slots, object) => {
    const rowOf = new Int32Array(store.tables[object].top + 1);
    slots.forEach((slot, row) => {
      rowOf[slot] = row;
    });
    return rowOf;
  });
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

/** The state must be one of this model's schema. */
export function storeOf(model: Model, strings: readonly string[], { instance, births, born, vars }: State): Store {
  const store = newStore(model, strings, vars);
  store.born = born;
  model.schema.objects.forEach(({ fields }, object) => {
    const { size, columns } = instance.tables[object];
    const table = store.tables[object];
    table.reserve(size);
    table.size = table.top = size;
    table.births.set(births[object], 1);
    fields.forEach(({ type }, field) => {
      const shift = type.kind === "part" ? 1 : 0;
      columns[field].forEach((value, row) => {
        table.columns[field][row + 1] = store.codes.encode(type, value) + shift;
      });
    });
  });
  return store;
}
