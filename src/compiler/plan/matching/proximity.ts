// A condition `distance(a, b) < r` as a join: from one part to those near it, through a grid of their table.
import { isTotal } from "../../../model/effects.ts";
import { apply, atomRef, objectOf, REAL } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import { distanceEnds } from "../../../model/space.ts";
import { byAxis } from "../../../model/values/geometry.ts";
import { representative } from "../../../model/varying.ts";
import type { EvaluationMode, Planner } from "../planner.ts";
import { type FieldRef, fieldAt, type GridPlan, refOf } from "../storage/storage.ts";
import { isGlobal, readsAny, signature } from "../terms.ts";
import type { AccessPath } from "./join-plan.ts";

/** For a condition that holds a distance below a radius: the two parts, the coordinates of each, and that radius. */
export function proximityOf(condition: Expr) {
  if (condition.kind !== "apply" || !["<", "<=", ">", ">="].includes(condition.op)) return undefined;
  const [distance, radius] = condition.op.startsWith("<") ? condition.args : condition.args.toReversed();
  const parts = distanceEnds(distance);
  if (!parts || distance.kind !== "apply") return undefined;
  return {
    radius,
    between: distance.args,
    ends: parts.map((part, side) => ({ part, at: byAxis(distance.args).map((axis) => axis[side]) })),
  };
}

/** A bound on a value, in which `most` stands for each field that is not `known`; or nothing if it need not rise with those. */
function upperBound(
  expr: Expr,
  known: (expr: Expr) => boolean,
  most: (field: FieldRef) => Expr | undefined,
): Expr | undefined {
  if (known(expr)) return expr;
  if (expr.kind === "field") return most(refOf(expr));
  if (expr.kind !== "apply") return undefined;
  const isPositive = (arg: Expr) => arg.kind === "constant" && Number(representative(arg)) > 0;
  const [a, b] = expr.args;
  const rises =
    ["+", "min", "max"].includes(expr.op) ||
    (expr.op === "-" && known(b)) ||
    (expr.op === "*" && expr.args.some(isPositive)) ||
    (expr.op === "/" && isPositive(b));
  const [x, y] = rises ? [a, b].map((arg) => upperBound(arg, known, most)) : [];
  return x && y && apply(expr.op, REAL, x, y);
}

/** The way to `atom` by this condition, if that puts it near a part which is not `open`. */
export function planNear(
  planner: Planner,
  condition: Expr,
  atom: Atom,
  open: ReadonlySet<number>,
  mode: EvaluationMode,
): AccessPath | undefined {
  const { layout } = planner;
  const { radius, between = [], ends = [] } = proximityOf(condition) ?? {};
  const own = ends.find(({ part }) => signature(part) === signature(atomRef(atom)));
  const centre = ends.find(({ part }) => !readsAny(part, open));
  if (!radius || !own || !centre) return undefined;

  const maxima: GridPlan["maxima"][number][] = [];
  const most = (ref: FieldRef): Expr | undefined => {
    if (fieldAt(layout, ref).kind !== "stored") return undefined;
    const variable = layout.once(`most ${ref.table} ${ref.field}`, () => layout.variable());
    if (!maxima.some((each) => each.variable === variable)) maxima.push({ ref, variable });
    return { kind: "variable", type: REAL, ...variable };
  };
  const bound = upperBound(radius, (expr) => !readsAny(expr, open), most);
  if (!bound) return undefined;
  const reach = upperBound(radius, (expr) => isGlobal(expr) && isTotal(expr), most);
  const flows = [
    ...own.at.flatMap((each) => (each.kind === "field" ? refOf(each) : [])),
    ...maxima.map(({ ref }) => ref),
  ].some((ref) => layout.flows(ref));
  // To look must change nothing that is kept, and no upkeep can follow the trial values of a flow.
  const kept = mode !== "observed" && !(mode === "block" && flows);
  if (kept) planner.strategies.add("spatial grid");
  const via = layout.near(
    objectOf(centre.part),
    { table: atom.object, kept, maxima, reach },
    reach && signature(reach),
  );
  return { kind: "near", from: centre.part, at: centre.at, between, via, radius: bound, inBlock: mode === "block" };
}
