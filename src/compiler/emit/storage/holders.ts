// How each view holds its members, and the expressions that count them and draw from them.
import { Bag, Urn } from "../../../runtime/structures/bag.ts";
import { BestTree } from "../../../runtime/structures/best-tree.ts";
import { FoldTree } from "../../../runtime/structures/fold-tree.ts";
import { Groups, WeightedGroups } from "../../../runtime/structures/groups.ts";
import { SumTree } from "../../../runtime/structures/sum-tree.ts";
import type { View } from "../../plan/matching/watchers.ts";
import type { Emitter } from "../emitter.ts";

export type Holder =
  /** Every slot up to the table's top is a member, so nothing is kept. */
  | { readonly kind: "table" }
  | {
      readonly kind: "count" | "counts" | "bag" | "urn" | "tree" | "best" | "fold" | "groups" | "weighted groups";
      readonly name: string;
    };

export function holderOf(g: Emitter, view: View): Holder {
  const { unit } = g;
  const { table, total, weight, fold, drawn } = view;
  return unit.once(view, (): Holder => {
    const keys = "kind" in total ? undefined : total.table;
    const structure = (kind: Exclude<Holder["kind"], "table">, make: () => object) => ({
      kind,
      name: unit.structure(kind.replace(" ", "_"), make, table, keys),
    });
    if (keys !== undefined) {
      if (weight) return structure("weighted groups", () => new WeightedGroups());
      return drawn
        ? structure("groups", () => new Groups())
        : { kind: "counts", name: unit.column("count", keys, Int32Array) };
    }
    if (fold === "best") return structure("best", () => new BestTree());
    if (weight) return fold ? structure("fold", () => new FoldTree(fold)) : structure("tree", () => new SumTree());
    const hasGaps = g.layout.tables[table].mortal && !g.dense.has(table);
    if (view.conditions.length === 0 && !(drawn && hasGaps)) return { kind: "table" };
    if (!drawn) return { kind: "count", name: unit.int() };
    return view.indexed ? structure("bag", () => new Bag()) : structure("urn", () => new Urn());
  });
}

/** For a view that is not eager: where a part's membership is recorded. It is 0 if the part is out, or else its key. */
export function recordOf(g: Emitter, view: View, part: string): string {
  const holder = holderOf(g, view);
  if (holder.kind === "bag") return `${holder.name}.position[${part}]`;
  const column = () => g.unit.column(view.key ? "keyOf" : "member", view.table, view.key ? Int32Array : Uint8Array);
  return `${g.unit.once(`record ${view.id}`, column)}[${part}]`;
}

export function totalOf(g: Emitter, view: View, key = ""): string {
  const holder = holderOf(g, view);
  switch (holder.kind) {
    case "table":
      return `${g.table(view.table)}.size`;
    case "count":
      return holder.name;
    case "bag":
    case "urn":
      return `${holder.name}.size`;
    case "tree":
      return `${holder.name}.nodes[1]`;
    case "best":
      return `${holder.name}.ties[1]`;
    case "fold":
      return `${holder.name}.total()`;
    case "counts":
      return `${holder.name}[${key}]`;
    case "groups":
      return `${holder.name}.size(${key})`;
    case "weighted groups":
      return `${holder.name}.totals[${key}]`;
  }
}

/** The member at a place from 1, of a view with no key and no weight. */
export function memberOf(g: Emitter, view: View, place: string): string {
  const holder = holderOf(g, g.planner.draws(view));
  return holder.kind === "bag" || holder.kind === "urn" ? `${holder.name}.items[${place}]` : `(${place})`;
}

/** A member, uniformly or by weight. There must be one. */
export function drawFrom(g: Emitter, view: View, key = "", random = "R"): string {
  const holder = holderOf(g, g.planner.draws(view));
  if (holder.kind === "tree" || holder.kind === "best") return `${holder.name}.draw(${random})`;
  if (holder.kind === "groups" || holder.kind === "weighted groups") return `${holder.name}.draw(${key}, ${random})`;
  const place = `1 + ${random}.below(${totalOf(g, view, key)})`;
  return memberOf(g, view, holder.kind === "urn" && random === "R" ? `${holder.name}.drawn = ${place}` : place);
}
