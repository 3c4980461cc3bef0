// The complexes of a state: its connected components under the links of some objects, the joints.
import type { Instance } from "../../algebra/csets/instance.ts";
import type { Schema, Value } from "../../algebra/csets/schema.ts";
import { Partition } from "../../algebra/morphisms/partition.ts";
import type { State } from "../../model/state.ts";

/**
 * The schema of a complex. An `id` only names its part, and is left out. A link that joins nothing leads out of the
 * complex, so it becomes an attribute that says where to.
 */
function innerSchema({ objects }: Schema, joints: readonly number[]): Schema {
  const inner = objects.map(({ name, fields }, object) => ({
    name,
    fields: fields
      .filter(({ name, type }) => name !== "id" || type.kind === "part")
      .map((field) =>
        field.type.kind === "part" && !joints.includes(object)
          ? { name: field.name, type: { kind: "string" as const } }
          : field,
      ),
  }));
  return { objects: inner, equations: [] };
}

/** Each complex as an instance of its own, made when it is asked for. */
export function* complexesOf({ instance, births }: State, joints: readonly number[]): Generator<Instance> {
  const { schema, tables } = instance;
  // Parts are numbered through all the tables.
  const starts = [0];
  for (const { size } of tables) starts.push(starts[starts.length - 1] + size);
  const partition = new Partition();
  for (const object of joints) {
    for (const [field, { type }] of schema.objects[object].fields.entries()) {
      if (type.kind !== "part") continue;
      for (const [row, target] of tables[object].columns[field].entries())
        partition.join(starts[object] + row, starts[type.object] + (target as number));
    }
  }
  const members = new Map<number, number[][]>();
  const innerRow = new Int32Array(starts[tables.length]);
  for (const [object, { size }] of tables.entries()) {
    for (let row = 0; row < size; row++) {
      const root = partition.find(starts[object] + row);
      const rows = members.get(root) ?? [];
      members.set(root, rows);
      rows[object] ??= [];
      innerRow[starts[object] + row] = rows[object].push(row) - 1;
    }
  }
  const inner = innerSchema(schema, joints);
  const readers = inner.objects.map(({ fields }, object) =>
    fields.map(({ name }): ((row: number) => Value) => {
      const field = schema.objects[object].fields.findIndex((other) => other.name === name);
      const [{ type }, column] = [schema.objects[object].fields[field], tables[object].columns[field]];
      if (type.kind !== "part") return (row) => column[row];
      if (joints.includes(object)) return (row) => innerRow[starts[type.object] + (column[row] as number)];
      return (row) => `${schema.objects[type.object].name}_${births[type.object][column[row] as number]}`;
    }),
  );
  const none = readers.map((fields) => ({ size: 0, columns: fields.map(() => []) }));
  for (const rows of members.values()) {
    const tableOf = (object: number) => ({
      size: rows[object].length,
      columns: readers[object].map((read) => rows[object].map(read)),
    });
    yield { schema: inner, tables: none.map((empty, object) => (rows[object] ? tableOf(object) : empty)) };
  }
}
