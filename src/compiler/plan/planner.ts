// What each part of the planner may ask of the whole. `lowering.ts` implements it.
import type { Value } from "../../algebra/csets/schema.ts";
import type { Atom, Expr } from "../../model/model.ts";
import type { Dependency, MaterializedView, Subject, Watcher } from "./matching/watchers.ts";
import type { Layout } from "./storage/layout.ts";
import type { Strategy } from "./strategies.ts";

/**
 * When an expression is evaluated, which decides what is worth keeping for it.
 * - `maintained`: after every change, so its aggregates become counters.
 * - `firing`: when a clock rings. Only what would otherwise scan a table is kept.
 * - `observed`: at samples. Only eager views are kept, since no trigger of theirs can reorder the dynamics.
 * - `block`: in a block or a flow, where no trigger has run yet. Only eager counters are kept.
 */
export type EvaluationMode = "maintained" | "firing" | "observed" | "block";

export interface WatchOptions {
  /** Whether it is harmless to recheck while counters that it reads are still out of date. */
  readonly harmless?: boolean;
  readonly upkeep?: "eager" | "marked";
  /** A lower bound on its level, for counters that it reads without depending on their changes. */
  readonly level?: number;
}

export type ViewShape = Pick<MaterializedView, "key" | "weight" | "fold" | "relay" | "envelope" | "signs">;

/** A change that may take a part out of an eager view: a deletion, or a write to `field`. */
export interface Mutation {
  readonly table: number;
  readonly field?: number;
  /** What is known of the part's fields before it, and of the field after it. */
  readonly before?: ReadonlyMap<number, Value | undefined>;
  readonly after?: Value;
  /** The variable that names the part, if one does. */
  readonly part?: number;
}

/** All that has been planned for one program so far. */
export interface Catalog {
  readonly layout: Layout;
  /** By id. */
  readonly watchers: Watcher[];
  readonly strategies: Set<Strategy>;
  /** The views whose members are drawn or listed. The others are only counted. */
  readonly drawn: Set<number>;
  /** The mutations of each firing or statement, and by view the root that it has just drawn from there. */
  readonly rewrites: { readonly mutations: readonly Mutation[]; readonly roots?: ReadonlyMap<number, number> }[];
}

export interface Planner extends Catalog {
  /** What is being planned, for the errors of what is kept on its behalf. */
  readonly subject: Subject;
  about(subject: Subject): Planner;
  /** The same value, with each aggregate replaced by a counter or given a join. Only lowered expressions enter a plan. */
  lower(expr: Expr, mode: EvaluationMode): Expr;
  /** Lowers what a watcher reads. Its global parts become memos, so that all roots are rechecked only on a real change. */
  maintain(expr: Expr): Expr;
  watch(table: number | undefined, reads: readonly Dependency[], options?: WatchOptions): Watcher;
  /** Equal views are shared. */
  view(root: Atom, conditions: readonly Expr[], shape?: ViewShape): MaterializedView;
}
