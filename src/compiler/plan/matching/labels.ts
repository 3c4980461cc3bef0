// `connected` and `component_size` as reads of a hidden link, from each part to the label of its component. To be
// connected is then to share a key, which joins and counters already know how to use.
import { apply, BOOL, constant, contains, equal, INT, mapChildren, objectOf } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import type { Planner } from "../planner.ts";
import { targetOf } from "../storage/storage.ts";

const isConnection = ({ kind }: Expr) => kind === "connected" || kind === "component_size";

export function labelled(planner: Planner, stated: Expr): Expr {
  if (!contains(stated, isConnection)) return stated;
  const expr = mapChildren(stated, (child) => labelled(planner, child));
  if (expr.kind !== "connected" && expr.kind !== "component_size") return expr;
  const { layout } = planner;
  const labels = layout.labels(expr.through);
  for (const link of labels) layout.tables[targetOf(layout, link)].reader ??= planner.subject.rule;
  planner.strategies.add("component labels");
  const labelOf = (part: Expr) => {
    const link = labels.find(({ table }) => table === objectOf(part));
    return link && layout.read(part, link.field);
  };
  // A part that no joint can point at is alone.
  const own = labelOf(expr.of);
  if (expr.kind === "component_size") {
    const sizes = labels.map((link): Expr => (own ? layout.read(own, layout.reverse(link).field) : constant(1, INT)));
    return own ? sizes.reduce((a, b) => apply("+", INT, a, b)) : constant(1, INT);
  }
  const other = labelOf(expr.to);
  if (own && other) return equal(own, other);
  return objectOf(expr.of) === objectOf(expr.to) ? equal(expr.of, expr.to) : constant(false, BOOL);
}
