// A set of matches, each with a slot of its own in which a clock can be kept. With one root the slot is the
// root's; with several, the matches are listed in a table of tuples.
import { contains } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import type { Planner } from "../planner.ts";
import { refOf } from "../storage/storage.ts";
import type { Definition } from "../terms.ts";
import { planJoin } from "./join.ts";
import type { Join } from "./join-plan.ts";
import { levelOf, readsOf } from "./reads.ts";
import { planPaths, type Rooted } from "./roots.ts";
import type { Dependency } from "./watchers.ts";

export interface MatchSet {
  /** The table whose slots stand for the matches. */
  readonly table: number;
  readonly roots: readonly Atom[];
  readonly paths: readonly Definition[];
  readonly conditions: readonly Expr[];
  /** Paths to atoms that can change under a slot, which makes it another match. */
  readonly identity: readonly Expr[];
  /** Rechecks one slot. */
  readonly watcher: number;
  /** When listed: for each root, what rechecks its parts and how it finds their matches. */
  readonly listing?: readonly { readonly watcher: number; readonly join: Join }[];
}

interface ClockNeeds {
  /** Whether a match must be distinguished from a later one that reuses its slot, as when its clock has a memory. */
  readonly identity: boolean;
  /** Lowered values that follow the state. */
  readonly live?: readonly Expr[];
  /** Lowered values that are read once, when a match appears. */
  readonly atStart?: readonly Expr[];
}

export function planMatches(planner: Planner, rooted: Rooted, needs: ClockNeeds): MatchSet {
  const { layout, watchers } = planner;
  const roots = rooted.roots.length > 0 ? rooted.roots : [layout.atom(layout.unit)];
  const conditions = rooted.conditions.map((condition) => planner.maintain(condition));
  const paths = planPaths(planner, rooted);
  const mayChange = (path: Expr) => contains(path, (e) => e.kind === "field" && layout.maySwitch(refOf(e)));
  const identity = needs.identity ? paths.map(({ value }) => value).filter(mayChange) : [];
  const reads = readsOf(layout, roots, conditions, [...identity, ...(needs.live ?? [])]);
  const start = levelOf(planner, readsOf(layout, roots, [], needs.atStart));
  const set = { roots, paths, conditions, identity };
  if (roots.length === 1) {
    return { ...set, table: roots[0].object, watcher: planner.watch(roots[0].object, reads, { level: start }).id };
  }

  planner.strategies.add("listed matches");
  const table = layout.addTuples("matches", `listed matches of ${planner.subject.name}`, roots.length);
  const joins = roots.map((root) =>
    planJoin(
      planner,
      roots.filter((other) => other !== root),
      conditions,
      "maintained",
      true,
    ),
  );
  const views = joins.flatMap(({ steps }) => steps.flatMap(({ access }) => ("view" in access ? [access.view] : [])));
  const level = Math.max(start, levelOf(planner, reads), ...views.map((view) => watchers[view].level + 1));
  const marked = (of: number, own: readonly Dependency[]) => planner.watch(of, own, { level, upkeep: "marked" }).id;
  const listing = roots.map((root, index) => {
    const own = reads.filter((read) => ((read.kind === "field" && read.route?.root) || 0) === index);
    return { watcher: marked(root.object, own), join: joins[index] };
  });
  return { ...set, table, watcher: marked(table, []), listing };
}
