// Where a program counts what its rules do: one array of numbers, which the host owns.

export const REASONS = ["conflict", "unique", "chance", "no_completion"] as const;
export type Reason = (typeof REASONS)[number];

/**
 * `hazard` is the largest AΔ of a turn, `short` counts computed delays that were no longer than a step, and `rechecks`
 * the parts that were rechecked in large fan-outs.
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
};
export type Count = keyof typeof COUNTS;
export const COUNT_NAMES = Object.keys(COUNTS) as Count[];
const STRIDE = COUNT_NAMES.length;

/** The place of the number of all firings. */
export const EVENTS = 0;

export const placeOf = (rule: number, count: Count): number => 1 + rule * STRIDE + COUNTS[count];
