// What a program keeps up to date. Each such thing is a watcher: it says what it reads, and is rechecked when that changes.
import type { Value } from "../../../algebra/csets/schema.ts";
import type { Place } from "../../../model/errors.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import type { Fold } from "../../../runtime/structures/fold-tree.ts";
import type { FieldRef } from "../storage/storage.ts";
import type { Join } from "./join-plan.ts";

/** The fields that lead from a root to a part that it reads. */
export interface Route {
  readonly root: number;
  readonly hops: readonly FieldRef[];
}

/** A key of a range index: a value of a root that never changes, and that a global one is compared with. */
export interface RangeKey {
  readonly root: Atom;
  readonly value: Expr;
  /** Whether a key that equals the global value compares like the keys above it, like those below, or like neither. */
  readonly tie: "above" | "below" | "apart";
}

export type Dependency =
  /** With `range`, a change matters only to the roots whose keys lie between the old value and the new. */
  | { readonly kind: "global"; readonly index: number; readonly range?: RangeKey }
  /**
   * With no route, the field of any part may matter to every root.
   * With `only`, a root is out unless the field has that value, so other changes need no recheck.
   */
  | { readonly kind: "field"; readonly ref: FieldRef; readonly route?: Route; readonly only?: Value };

/** A rule, flow, block or observable, as a run error names it. */
export interface Subject {
  readonly name: string;
  readonly place?: Place;
  readonly rule?: number;
}

export interface Watcher {
  readonly id: number;
  /** Whom its errors name: the first rule, flow or block that asked for it. */
  readonly subject: Subject;
  /** The table of its roots, if it has any. It is told of each part that comes or goes there. */
  readonly table?: number;
  readonly reads: readonly Dependency[];
  /** Higher than the level of every counter that it reads. */
  readonly level: number;
  /**
   * When a root is rechecked: within the write itself; by the trigger, once the step's writes are done; or after
   * being marked, once all lower levels are up to date.
   */
  readonly upkeep: "eager" | "direct" | "marked";
}

/** How a view holds its members. `table` keeps nothing, since every slot up to the table's top is a member. */
export type ViewStructure =
  | ("table" | "count" | "counts" | "bag" | "unindexed bag" | "groups")
  | ("sum tree" | "best tree" | "fold tree" | "weighted groups");

/** The parts of one table that meet some conditions, perhaps grouped under a key, perhaps weighted. */
export interface MaterializedView extends Watcher {
  readonly table: number;
  readonly root: Atom;
  readonly conditions: readonly Expr[];
  readonly key?: Expr;
  readonly weight?: Expr;
  /** How weights are totalled; `best` counts the members with the highest. Without it a weight is part of a rate, and a bad one is kept as NaN. */
  readonly fold?: Fold | "best";
  /** A further factor of the weight, which follows time. A bound on it over a window stands in for it. */
  readonly envelope?: Expr;
  /**
   * If set, weights may be negative, and are held as magnitudes with their signs beside them. A member's sign is also
   * multiplied by those that these views hold under these keys.
   */
  readonly signs?: readonly { readonly view: number; readonly at: Expr }[];
  /** A member counts under the `key` of each match of `edges`, which never change, and not under a key of its own. */
  readonly relay?: { readonly edges: Join; readonly key: Expr };
  /** The values that its conditions require of its root's fields. */
  readonly requires: readonly (readonly [field: number, value: Value])[];
  /** The hidden field of the key's table, or the hidden var, that holds its count or its total weight. */
  readonly total: FieldRef | (Expr & { kind: "var" });
  /** Chosen last, when all its uses are known. */
  structure: ViewStructure;
}

/** A cached value that reads no atom. Its readers are rechecked only when it really changes. */
export interface Memo extends Watcher {
  readonly value: Expr;
  /** Its hidden var. */
  readonly index: number;
}

export const isView = (watcher: Watcher): watcher is MaterializedView => "structure" in watcher;
export const isMemo = (watcher: Watcher): watcher is Memo => "value" in watcher;

export const rangeOf = (read: Dependency): RangeKey | undefined => (read.kind === "global" ? read.range : undefined);

/** Whether a change to it has every root rechecked. */
export const reachesAll = (read: Dependency): boolean => (read.kind === "global" ? !read.range : !read.route);

export const requiredOf = ({ requires }: MaterializedView, field: number): Value | undefined =>
  requires.find(([each]) => each === field)?.[1];
