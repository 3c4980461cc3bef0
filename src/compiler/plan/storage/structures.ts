// The last choices of a plan, which depend on all the others: which tables are dense, and how each view holds its members.
import { linksInto } from "../../../algebra/csets/schema.ts";
import { isView, type MaterializedView, requiredOf, type ViewStructure } from "../matching/watchers.ts";
import type { Catalog, Mutation } from "../planner.ts";

/**
 * A table that rates draw from uniformly can be its own bag. That spares a cache miss in each draw, but parts then
 * change slots, so nothing may store one. Slots affect a trajectory, so this depends on nothing that a log or an
 * observable could change.
 */
function isDense({ layout, watchers }: Catalog, table: number, raced: readonly MaterializedView[]): boolean {
  const { kind, mortal, fields } = layout.tables[table];
  const views = raced.filter((view) => view.table === table);
  return (
    kind === "object" &&
    mortal &&
    views.length > 0 &&
    views.every(({ conditions, key, weight }) => conditions.length === 0 && !key && !weight) &&
    linksInto(layout.model.schema, table).length === 0 &&
    fields.every(
      (field) =>
        (field.kind === "stored" && field.watcher === undefined) || field.kind === "key" || field.kind === "near",
    ) &&
    !layout.grids.some((grid) => grid.kept && grid.table === table) &&
    watchers.every((watcher) => watcher.table !== table || watcher.upkeep === "eager")
  );
}

function mayRemove(view: MaterializedView, { table, field, before, after }: Mutation): boolean {
  if (table !== view.table || view.requires.some(([each, value]) => (before?.get(each) ?? value) !== value))
    return false;
  if (field === undefined) return true;
  const isRead = view.reads.some((read) => read.kind === "field" && read.ref.field === field);
  return isRead && (after === undefined || requiredOf(view, field) !== after);
}

/** Whether a member can leave only as the root that a firing has just drawn, whose position is therefore known. */
function leavesOnlyWhenDrawn({ layout, rewrites }: Catalog, view: MaterializedView): boolean {
  if (view.upkeep !== "eager" || layout.tables[view.table].dense) return false;
  return rewrites.every(({ mutations, roots }) => {
    const [first, second] = mutations.filter((mutation) => mayRemove(view, mutation));
    return !first || (!second && first.part !== undefined && first.part === roots?.get(view.id));
  });
}

function structureOf(catalog: Catalog, view: MaterializedView): ViewStructure {
  const { total, weight, fold } = view;
  const { mortal, dense } = catalog.layout.tables[view.table];
  const drawn = catalog.drawn.has(view.id);
  if (!("kind" in total)) return weight ? "weighted groups" : drawn ? "groups" : "counts";
  if (weight) return fold === "best" ? "best tree" : fold ? "fold tree" : "sum tree";
  if (view.conditions.length === 0 && !(drawn && mortal && !dense)) return "table";
  if (!drawn) return "count";
  return leavesOnlyWhenDrawn(catalog, view) ? "unindexed bag" : "bag";
}

/** `raced` are the views from which rates draw their matches. */
export function chooseStructures(catalog: Catalog, raced: readonly number[]): void {
  const views = raced.map((id) => catalog.watchers[id] as MaterializedView);
  for (const [index, table] of catalog.layout.tables.entries()) {
    table.dense = isDense(catalog, index, views);
    if (table.dense) catalog.strategies.add("dense table");
  }
  for (const view of catalog.watchers.filter(isView)) view.structure = structureOf(catalog, view);
}
