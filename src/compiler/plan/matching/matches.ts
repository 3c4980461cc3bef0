// A set of matches, each with a slot of its own in which a clock can be kept. With one root the slot is the
// root's; with several, the matches are listed in a table of tuples.
import { substitute } from "../../../model/expressions.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import type { Planner } from "../planner.ts";
import { levelOf, readsOf } from "./reads.ts";
import type { Rooted } from "./roots.ts";
import { planSearch, type Search } from "./search.ts";
import type { Read, Watcher } from "./watchers.ts";

export interface MatchSet {
  /** The table whose slots stand for the matches. */
  readonly table: number;
  readonly roots: readonly Atom[];
  readonly conditions: readonly Expr[];
  /** Paths to atoms that can change under a slot, which makes it another match. */
  readonly identity: readonly Expr[];
  /** Looks at one slot. */
  readonly watcher: Watcher;
  /** When listed: for each root, what looks at its parts and how it finds their matches. */
  readonly listing?: readonly { readonly watcher: Watcher; readonly search: Search }[];
}

export interface Needs {
  /** Whether a match must be told from the next one in its slot. */
  readonly identity: boolean;
  /** Lowered values that follow the state. */
  readonly live?: readonly Expr[];
  /** Lowered values that are read once, when a match appears. */
  readonly atStart?: readonly Expr[];
}

function mayChange(planner: Planner, path: Expr): boolean {
  if (path.kind !== "field") return false;
  return planner.layout.varies({ table: path.object, field: path.field }) || mayChange(planner, path.of);
}

export function planMatches(planner: Planner, rooted: Rooted, needs: Needs): MatchSet {
  const { layout } = planner;
  const roots = rooted.roots.length > 0 ? rooted.roots : [planner.atom(layout.unit)];
  const conditions = rooted.conditions.map((condition) => planner.maintain(condition));
  const identity = needs.identity ? [...rooted.paths.values()].filter((path) => mayChange(planner, path)) : [];
  const reads = readsOf(planner, roots, conditions, [...identity, ...(needs.live ?? [])]);
  const start = levelOf(layout, readsOf(planner, roots, [], needs.atStart));
  if (roots.length === 1) {
    const table = roots[0].object;
    return { table, roots, conditions, identity, watcher: planner.watch(table, reads, { level: start }) };
  }

  planner.strategies.add("listed matches");
  const table = layout.addTuples("matches", `listed matches of ${planner.subject.name}`, roots.length);
  const searches = roots.map((root) => {
    const others = roots.filter((other) => other !== root);
    return planSearch(planner, others, conditions, "maintained", true);
  });
  const bags = searches.flatMap(({ steps }) =>
    steps.flatMap(({ access }) => (access.kind === "bag" ? [access.view] : [])),
  );
  const level = Math.max(start, levelOf(layout, reads), ...bags.map((view) => view.level + 1));
  const marked = (of: number, own: readonly Read[]) => planner.watch(of, own, { level, marked: true });
  const listing = roots.map((root, index) => {
    const own = reads.filter((read) => ((read.kind === "field" && read.route?.root) || 0) === index);
    return { watcher: marked(root.object, own), search: searches[index] };
  });
  return { table, roots, conditions, identity, watcher: marked(table, []), listing };
}

/** An expression over the atoms of a pattern, as one over its roots. */
export const overRoots = (rooted: Rooted, expr: Expr): Expr => substitute(expr, rooted.paths);
