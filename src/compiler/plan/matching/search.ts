// The order in which a search reaches its roots, and how.
import { atomRef, freeVariables, isRandom, objectOf } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import type { Mode, Planner } from "../planner.ts";
import type { FieldRef, Layout } from "../storage/layout.ts";
import { isKeyType } from "./roots.ts";
import { baseOf, best, type FieldExpr, isSafe, partition, readsAny, readsOnly, sides } from "./terms.ts";
import type { View } from "./watchers.ts";

export type Access =
  | { readonly kind: "scan" }
  | { readonly kind: "bag"; readonly view: View }
  /** Along a link, an owner or the sources of a part that is already known. */
  | { readonly kind: "hop"; readonly from: Expr; readonly via: FieldRef }
  /** By the values of the fields behind a key. */
  | { readonly kind: "lookup"; readonly key: FieldRef; readonly values: readonly Expr[] };

export interface Step {
  readonly atom: Atom;
  readonly access: Access;
  /** Tested as soon as this atom is known. */
  readonly conditions: Expr[];
}

export interface Search {
  readonly before: readonly Expr[];
  readonly steps: readonly Step[];
  /** Conditions that can fail or draw. They are tested on whole matches, in the order written. */
  readonly after: readonly Expr[];
}

/** With `bags`, a root that nothing leads to comes from a maintained bag and not from a scan of its table. */
export function planSearch(
  planner: Planner,
  roots: readonly Atom[],
  conditions: readonly Expr[],
  mode: Mode,
  bags = false,
): Search {
  const { layout } = planner;
  const open = new Set(roots.map(({ id }) => id));
  let [pending, after] = partition(conditions, (condition) => isSafe(layout, condition));
  const take = (test: (condition: Expr) => boolean) => {
    const [taken, left] = partition(pending, test);
    pending = left;
    return taken;
  };
  const ready = () => take((condition) => !readsAny(condition, open));
  const steps: Step[] = [];
  const reach = (atom: Atom, access: Access) => {
    open.delete(atom.id);
    steps.push({ atom, access, conditions: ready() });
  };
  const isIndexed = ({ object, field }: FieldExpr) => layout.plan({ table: object, field }).kind === "stored";
  const before = ready();

  while (open.size > 0) {
    const left = roots.filter(({ id }) => open.has(id));
    const equalities = pending.flatMap((condition) =>
      sides(condition).flatMap(([path, value]) => {
        const atom = left.find(({ id }) => id === baseOf(path));
        return atom && path.kind === "field" && !readsAny(value, open) ? [{ condition, atom, path, value }] : [];
      }),
    );
    const anchors = equalities.filter(({ path, value }) => path.type.kind === "part" && value.kind !== "constant");
    const keyed = equalities.filter(
      ({ path, value }) =>
        path.of.kind === "variable" &&
        isIndexed(path) &&
        isKeyType(path) &&
        isKeyType(value) &&
        freeVariables(value).size > 0,
    );
    if (anchors.length > 0) {
      const anchor = best(anchors, ({ path }) => (path.of.kind === "variable" ? 1 : 0));
      take((condition) => condition === anchor.condition);
      let from = anchor.value;
      for (let path: Expr = anchor.path; path.kind === "field"; path = path.of) {
        const atom = path.of.kind === "variable" ? anchor.atom : planner.atom(objectOf(path.of));
        reach(atom, { kind: "hop", from, via: layout.reverse({ table: path.object, field: path.field }) });
        from = atomRef(atom);
      }
    } else if (keyed.length > 0) {
      const { atom } = keyed[0];
      const own = keyed.filter((equality) => equality.atom === atom);
      const fields = own.map(({ path }) => path.field);
      const key = layout.key(atom.object, fields, mode === "observed" ? mode : "");
      layout.reverse(key);
      take((condition) => own.some((equality) => equality.condition === condition));
      reach(atom, { kind: "lookup", key, values: own.map(({ value }) => value) });
    } else {
      const isOwn = (atom: Atom) => (c: Expr) => freeVariables(c).has(atom.id) && readsOnly(c, atom);
      const atom = best(left, (root) => pending.filter(isOwn(root)).length);
      if (bags) reach(atom, { kind: "bag", view: planner.draws(planner.view(atom, take(isOwn(atom)))) });
      else reach(atom, { kind: "scan" });
    }
  }
  return { before, steps, after };
}

/** Whether an access can lead to more than one part. */
export const branches = (layout: Layout, access: Access): boolean =>
  access.kind !== "hop" || layout.plan(access.via).kind === "sources";

/** Whether drawing each root on its own makes all matches as likely: no root's candidates depend on another root. */
export function isDrawable(layout: Layout, { steps, after }: Search): boolean {
  const drawn = new Set<number>();
  const independent = steps.every(({ atom, access }) => {
    const from = access.kind === "hop" ? [access.from] : access.kind === "lookup" ? access.values : [];
    const forks = branches(layout, access);
    const follows = from.some((expr) => readsAny(expr, drawn));
    if (forks || follows) drawn.add(atom.id);
    return !(forks && follows);
  });
  return independent && drawn.size > 0 && !after.some(isRandom);
}
