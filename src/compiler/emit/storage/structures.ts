// The structure behind each view, and the expressions that count its members and draw from them.
import { BestTree } from "../../../runtime/structures/best-tree.ts";
import { type Fold, FoldTree } from "../../../runtime/structures/fold-tree.ts";
import { Groups, WeightedGroups } from "../../../runtime/structures/groups.ts";
import { SumTree } from "../../../runtime/structures/sum-tree.ts";
import type { MaterializedView } from "../../plan/matching/watchers.ts";
import { type FieldRef, fieldAt } from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { type Js, js } from "../js/code.ts";
import { Bag } from "./bags.ts";
import { presentValue } from "./flowing.ts";

const CLASSES = {
  groups: Groups,
  "weighted groups": WeightedGroups,
  "sum tree": SumTree,
  "best tree": BestTree,
};

export const bagOf = ({ module }: Emitter, { id, structure, table }: MaterializedView): Bag =>
  module.once(`bag ${id}`, () => new Bag(module, table, structure === "bag"));

/** For a bag, as for a count, this is its size. */
export function structureOf(emitter: Emitter, view: MaterializedView): Js {
  const { id, structure, table, total, fold } = view;
  const { module } = emitter;
  const keys = "kind" in total ? undefined : total.table;
  return module.once(`structure ${id}`, () => {
    if (structure === "table") return emitter.table(table);
    if (structure === "count") return module.int();
    if (structure === "bag" || structure === "unindexed bag") return bagOf(emitter, view).size;
    if (structure === "counts") return module.column("counts", keys as number, Int32Array);
    const make = structure === "fold tree" ? () => new FoldTree(fold as Fold) : () => new CLASSES[structure]();
    return module.structure(structure.replace(" ", "_"), make, table, keys);
  });
}

export function totalOf(emitter: Emitter, view: MaterializedView, key: Js = ""): Js {
  const held = structureOf(emitter, view);
  switch (view.structure) {
    case "count":
    case "bag":
    case "unindexed bag":
      return held;
    case "table":
      return js`${held}.size`;
    case "sum tree":
      return js`${held}.nodes[1]`;
    case "best tree":
      return js`${held}.ties[1]`;
    case "fold tree":
      return js`${held}.total()`;
    case "counts":
      return js`${held}[${key}]`;
    case "groups":
      return js`${held}.size(${key})`;
    case "weighted groups":
      return js`${held}.totals[${key}]`;
  }
}

/** Any field as a number. */
export function readField(emitter: Emitter, ref: FieldRef, part: Js): Js {
  const plan = fieldAt(emitter.plan, ref);
  return plan.kind === "total" ? totalOf(emitter, emitter.view(plan.watcher), part) : presentValue(emitter, ref, part);
}

/** The member at a place from 1, of a view with no key and no weight. */
export function memberOf(emitter: Emitter, view: MaterializedView, place: Js): Js {
  if (view.structure === "count") throw new TypeError("the plan only counts this view");
  return view.structure === "table" ? js`(${place})` : bagOf(emitter, view).at(place);
}

/** A member, uniformly or by weight. There must be one. */
export function drawFrom(emitter: Emitter, view: MaterializedView, key: Js = "", random = "R"): Js {
  const held = structureOf(emitter, view);
  if (view.key) return js`${held}.draw(${key}, ${random})`;
  if (view.weight) return js`${held}.draw(${random})`;
  if (view.structure === "count") throw new TypeError("the plan only counts this view");
  return view.structure === "table" ? js`(1 + ${random}.below(${held}.size))` : bagOf(emitter, view).draw(random);
}
