// The structure behind each view, and the expressions that count its members and draw from them.
import { Bag, UnindexedBag } from "../../../runtime/structures/bag.ts";
import { BestTree } from "../../../runtime/structures/best-tree.ts";
import { type Fold, FoldTree } from "../../../runtime/structures/fold-tree.ts";
import { Groups, WeightedGroups } from "../../../runtime/structures/groups.ts";
import { SumTree } from "../../../runtime/structures/sum-tree.ts";
import type { MaterializedView } from "../../plan/matching/watchers.ts";
import { type FieldRef, fieldAt } from "../../plan/storage/storage.ts";
import type { Emitter } from "../emitter.ts";
import { type Js, js } from "../js/code.ts";
import { presentValue } from "./flowing.ts";

const CLASSES = {
  bag: Bag,
  "unindexed bag": UnindexedBag,
  groups: Groups,
  "weighted groups": WeightedGroups,
  "sum tree": SumTree,
  "best tree": BestTree,
};

export function structureOf(emitter: Emitter, { id, structure, table, total, fold }: MaterializedView): Js {
  const { module } = emitter;
  const keys = "kind" in total ? undefined : total.table;
  return module.once(`structure ${id}`, () => {
    if (structure === "table") return emitter.table(table);
    if (structure === "count") return module.int();
    if (structure === "counts") return module.column("counts", keys as number, Int32Array);
    const make = structure === "fold tree" ? () => new FoldTree(fold as Fold) : () => new CLASSES[structure]();
    return module.structure(structure.replace(" ", "_"), make, table, keys);
  });
}

export function totalOf(emitter: Emitter, view: MaterializedView, key: Js = ""): Js {
  const held = structureOf(emitter, view);
  switch (view.structure) {
    case "count":
      return held;
    case "table":
    case "bag":
    case "unindexed bag":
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
  return view.structure === "table" ? js`(${place})` : js`${structureOf(emitter, view)}.items[${place}]`;
}

/** A member, uniformly or by weight. There must be one. */
export function drawFrom(emitter: Emitter, view: MaterializedView, key: Js = "", random = "R"): Js {
  const held = structureOf(emitter, view);
  if (view.key) return js`${held}.draw(${key}, ${random})`;
  if (view.weight) return js`${held}.draw(${random})`;
  const place = js`1 + ${random}.below(${totalOf(emitter, view)})`;
  return memberOf(
    emitter,
    view,
    view.structure === "unindexed bag" && random === "R" ? js`${held}.drawn = ${place}` : place,
  );
}
