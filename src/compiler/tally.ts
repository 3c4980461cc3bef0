// Where a program counts what its rules do: one array of numbers, which the host owns.

export const REASONS = ["conflict", "unique", "chance", "no_completion"] as const;
export type Reason = (typeof REASONS)[number];

/**
 * `hazard` is the largest AΔ of a turn, `short` counts computed delays that were no longer than a step, and `rechecks`
 * the parts that were looked at again in crowds.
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

export const tallied = (rule: number, count: Count): string => `T[${placeOf(rule, count)}]`;

/** The places after the rules' own: one for each thing that can keep a rule from being completed. */
export class Obstacles {
  readonly all: { readonly rule: number; readonly text: string; readonly place: number }[] = [];
  private readonly first: number;

  constructor(rules: number) {
    this.first = placeOf(rules, "fired");
  }

  get tallySize(): number {
    return this.first + this.all.length;
  }

  /** Returns the place of the first. */
  add(rule: number, texts: readonly string[]): number {
    const first = this.tallySize;
    for (const text of texts) this.all.push({ rule, text, place: this.tallySize });
    return first;
  }
}
