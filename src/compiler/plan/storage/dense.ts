// A table whose parts are drawn from all alike can be its own bag: each gap is closed with the last part once the
// step is whole. That spares a cache miss in each draw, but parts then change slots, so nothing may hold on to one.
import { linksInto } from "../../../algebra/csets/schema.ts";
import type { Planner } from "../planner.ts";

/** Slots bear on a trajectory, so this asks nothing that a log or an observable could change. */
export function denseTables({ layout, raced, watchers, strategies }: Planner): Set<number> {
  const dense = [...new Set(raced.map(({ table }) => table))].filter((table) => {
    const { kind, mortal, fields } = layout.tables[table];
    return (
      kind === "object" &&
      mortal &&
      raced.every((view) => view.table !== table || (view.conditions.length === 0 && !view.key && !view.weight)) &&
      linksInto(layout.model.schema, table).length === 0 &&
      fields.every((field) => field.kind === "stored" || field.kind === "key") &&
      watchers.every((watcher) => watcher.table !== table)
    );
  });
  if (dense.length > 0) strategies.add("dense table");
  return new Set(dense);
}
