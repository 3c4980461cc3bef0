// Where a program counts what its rules do: one array of numbers, which the host owns.

export const REASONS = ["conflict", "unique", "chance", "no_completion"] as const;
export type Reason = (typeof REASONS)[number];

/**
 * `hazard` is the largest AΔ of a turn, `short` counts computed delays that were no longer than a step, and `rechecks`
 * the parts that were rechecked in large fan-outs. `turns` counts those of the passes that the rule is first in. The
 * rest are `countWork`'s.
 */
const COUNTS = {
  fired: 0,
  conflict: 1,
  unique: 2,
  chance: 3,
  no_completion: 4,
  nulls: 5,
  hazard: 6,
  short: 7,
  rechecks: 8,
  turns: 9,
  work: 10,
  site: 11,
  lead: 12,
  size: 13,
};
export type Count = keyof typeof COUNTS;
export const COUNT_NAMES = Object.keys(COUNTS) as Count[];
const STRIDE = COUNT_NAMES.length;

/** The place of the number of all firings. */
export const EVENTS = 0;

const firstPlaceOf = (rule: number) => 1 + rule * STRIDE;

export const placeOf = (rule: number, count: Count): number => firstPlaceOf(rule) + COUNTS[count];

/** Why a loop went through many parts. */
const CAUSES = ["search", "enumeration", "recheck", "relabelling"] as const;
export type WorkCause = (typeof CAUSES)[number];

/** Only a loop over more parts than this is counted as work, so that the usual one pays for just a comparison. */
export const LONG_LOOP = 64;

/** A kind of loop and its table, as one number. */
export const siteOf = (cause: WorkCause, table: number): number => table * CAUSES.length + CAUSES.indexOf(cause);
export const causeAt = (site: number): WorkCause => CAUSES[site % CAUSES.length];
export const tableAt = (site: number): number => Math.floor(site / CAUSES.length);

/**
 * Counts `parts` as looked at for a rule. A majority vote (Boyer and Moore's) keeps the `site` that most of its work
 * was at, with the largest `size` that that site's table had.
 */
export function countWork(
  tally: Float64Array,
  tables: readonly { size: number }[],
  rule: number,
  site: number,
  parts: number,
): void {
  // Places are not looked up by name, which would take longer than all the rest.
  const first = firstPlaceOf(rule);
  const leader = first + COUNTS.site;
  const lead = first + COUNTS.lead;
  const size = first + COUNTS.size;
  tally[first + COUNTS.work] += parts;
  tally[lead] += tally[leader] === site ? parts : -parts;
  if (tally[lead] < 0) {
    tally[leader] = site;
    tally[lead] = -tally[lead];
    tally[size] = 0;
  }
  if (tally[leader] === site) tally[size] = Math.max(tally[size], tables[tableAt(site)].size);
}
