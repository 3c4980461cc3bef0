// What the engine keeps up to date. Each thing is a watcher: it says what it reads, and is told when that changes.
import type { Value } from "../../../algebra/csets/schema.ts";
import type { Place } from "../../../model/errors.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import type { Fold } from "../../../runtime/structures/fold-tree.ts";
import type { FieldRef, Layout } from "../storage/layout.ts";
import type { Fact, FieldExpr } from "./terms.ts";

/** The fields that lead from a root to a part that it reads. */
export interface Route {
  readonly root: number;
  readonly hops: readonly FieldRef[];
}

/** A value of a root that never changes, and that a global one is compared with. */
export interface Threshold {
  readonly root: Atom;
  readonly value: Expr;
  /** With which thresholds the comparison puts one that equals the global value. */
  readonly tie: "above" | "below" | "apart";
}

export type Read =
  /** With a `threshold`, a change matters only to the roots whose thresholds it crosses. */
  | { readonly kind: "global"; readonly index: number; readonly threshold?: Threshold }
  /**
   * With no route, the field of any part may matter to every root.
   * With `only`, a root is out unless the field has that value, so other changes need no look.
   */
  | { readonly kind: "field"; readonly ref: FieldRef; readonly route?: Route; readonly only?: Value };

/** A rule, block or observable, as a run error names it. */
export interface Subject {
  readonly name: string;
  readonly place?: Place;
}

export interface Watcher {
  readonly id: number;
  readonly subject: Subject;
  /** The table of its roots, if it has any. It is told of each part that comes or goes there. */
  readonly table?: number;
  readonly reads: readonly Read[];
  /** Higher than the level of every counter that it reads. */
  readonly level: number;
  /** Whether it looks at once. The others mark their roots and look when all lower levels are whole. */
  readonly direct: boolean;
}

/** Each member counts under the `key` link of every edge that points at it by `link` and meets the conditions. */
export interface Relay {
  readonly edge: Atom;
  readonly link: FieldRef;
  readonly key: number;
  /** They read the edge and the member, and nothing that can change. */
  readonly conditions: readonly Expr[];
}

/** The parts of one table that meet some conditions, perhaps sorted under a key, perhaps weighted. */
export interface View extends Watcher {
  readonly table: number;
  readonly root: Atom;
  readonly conditions: readonly Expr[];
  readonly key?: Expr;
  readonly weight?: Expr;
  /** How the weights are totalled; `best` counts the members with the highest. Without it a weight is part of a rate, and a bad one is kept as NaN. */
  readonly fold?: Fold | "best";
  readonly relay?: Relay;
  /** Whether it reads only its root's own fields, and is kept by the writes themselves. */
  readonly eager: boolean;
  /** Whether it must know each member's place. */
  indexed: boolean;
  /** Whether members are drawn from it. If not, they are only counted. */
  drawn: boolean;
  /** The hidden field of the key's table, or the hidden var, that holds its count or its total weight. */
  total: FieldRef | (Expr & { kind: "var" });
}

/** A value that reads no atom. Its readers hear of it only when it really changes. */
export interface Memo extends Watcher {
  readonly value: Expr;
  index: number;
}

/** For a condition that a part has an owner, the read of that owner. */
export function ownerTestedBy(layout: Layout, condition: Expr): FieldExpr | undefined {
  if (condition.kind !== "apply" || condition.op !== "!=") return undefined;
  const [owner, none] = condition.args;
  if (owner.kind !== "field" || none.kind !== "constant") return undefined;
  return layout.plan({ table: owner.object, field: owner.field }).kind === "owner" ? owner : undefined;
}

/** A condition that says only whether a variable's part has an owner. */
export function ownerFactOf(layout: Layout, condition: Expr): Fact | undefined {
  if (condition.kind === "apply" && condition.op === "not") {
    const fact = ownerFactOf(layout, condition.args[0]);
    return fact && { of: fact.of, value: !fact.value };
  }
  const of = ownerTestedBy(layout, condition);
  return of?.of.kind === "variable" ? { of, value: true } : undefined;
}

/** Whether a lowered expression reads only its variable's own fields, none of which flows, and whether it has owners. */
export function isOwn(layout: Layout, expr: Expr): boolean {
  if (expr.kind === "apply")
    return ownerFactOf(layout, expr) !== undefined || expr.args.every((arg) => isOwn(layout, arg));
  if (expr.kind !== "field") return expr.kind === "constant" || expr.kind === "variable";
  const ref = { table: expr.object, field: expr.field };
  return expr.of.kind === "variable" && layout.plan(ref).kind === "stored" && !layout.flows(ref);
}
