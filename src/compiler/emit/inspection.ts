// How a rule's clocks are read from outside, and handed over from another program.

import type { Basics } from "../plan/clocks/plan.ts";
import type { MatchSet } from "../plan/matching/matches.ts";
import { planSearch } from "../plan/matching/search.ts";
import { bindPaths, type Context } from "./context.ts";
import { Expressions } from "./expressions.ts";
import { block, type Code } from "./js/code.ts";
import { bindRoots } from "./matching/matches.ts";
import { eachMatch } from "./matching/search.ts";

/** The clock of one match. */
export interface Clock {
  /** The birth numbers of the parts of L, or of the basis. */
  readonly match: readonly number[];
  readonly rate?: number;
  readonly started?: number;
  readonly due?: number;
  /** The random time from which fixed delays have led to its start, or 0. */
  readonly origin?: number;
  readonly priority?: number;
}

export interface Inspection {
  /** Calls `visit` with each Clock. */
  readonly each?: Code;
  /** Sets each clock from the Clock that `saved(match)` gives, if it gives one. */
  readonly restore?: Code;
  readonly totalRate?: string;
  /** The number of matches or candidates, if it is kept. */
  readonly held?: string;
}

/** For a rule whose matches each have a slot. `fields` are the rest of a Clock; `restore` reads one as `clock`. */
export function inspectSlots(
  { g }: Context,
  { clock, rooted }: Basics,
  set: MatchSet,
  has: string,
  fields: Code,
  restore?: Code,
): Inspection {
  const match = `const match = ${g.birthsOf(clock.atoms)};`;
  const each = (body: Code) =>
    g.eachPart(set.table, "slot", block(`if (${has})`, bindRoots(g, set), bindPaths(g, rooted), match, body));
  return {
    each: each(["const clock = { match };", fields, "visit(clock);"]),
    restore: restore && each(["const clock = saved(match);", block("if (clock)", restore)]),
  };
}

/** The most parts that are looked at just to count a rule's matches. */
const COUNTING = 5_000_000;
/** How many times a rule is not counted after it had too many. */
const RESPITE = 100;

/** Statements that return a rule's number of matches. Only a program that is being watched searches for it. */
export function countMatches({ g, profile }: Context, plan: Basics, { held }: Inspection = {}): Code {
  if (held) return `return ${held};`;
  if (!g.logs && !profile) return [];
  const { planner, layout, unit } = g;
  const search = layout.once(`matches ${plan.index}`, () => {
    const { roots, conditions } = planner.rooted(plan.clock, "observed");
    return planSearch(
      planner,
      roots,
      conditions.map((condition) => planner.lower(condition, "observed")),
      "observed",
    );
  });
  const skips = unit.int();
  const loops = eachMatch(
    new Expressions(g, "observed"),
    search,
    "count++;",
    `if (--budget < 0) { ${skips} = ${RESPITE}; return undefined; }`,
  );
  const body = [
    `if (${skips} > 0) { ${skips}--; return undefined; }`,
    `let count = 0, budget = ${COUNTING};`,
    block("try", loops),
    "catch { return undefined; }",
    "return count;",
  ];
  return `return ${unit.define(`count${plan.index}`, [], body)}();`;
}
