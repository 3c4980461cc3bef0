// Where each form of expression may appear.

/** The aggregates that are worked out afresh at each reading, and so are not for rules. */
export const SUMMARIES = ["sd", "median", "quantile", "components"] as const;

export type Feature = "state" | "random" | "pick" | "time" | "elapsed" | "delta" | (typeof SUMMARIES)[number];

/** A kind of place where an expression stands, such as a timer or an observable, and the features allowed there. */
export interface ExprSite {
  /** Completes "... is not allowed in". */
  readonly name: string;
  readonly allows: readonly Feature[];
  /** What to write instead, where the usual mend does not apply. */
  readonly mends?: Partial<Record<Feature, string>>;
  /** For a definition, which is judged where it is used: what it has needed so far. */
  readonly needs?: Set<Feature>;
}

const summary = (name: string) => ({
  name,
  mend: `only observables and blocks have ${name}; let a block write it into a var`,
});

export const FEATURES: Record<Feature, { readonly name: string; readonly mend: string }> = {
  state: { name: "reading the state", mend: 'use only params here; a value that follows the state is a "let"' },
  random: {
    name: "a random form",
    mend: 'draw it into a field or var first, with "set" or as a default, and read that here',
  },
  pick: { name: "pick", mend: 'pick belongs in a block; a rule chooses a part at random with "per" and "keep"' },
  time: { name: "time", mend: 'set a var in an "at" or "every" block, and read that here' },
  elapsed: { name: "elapsed", mend: "only a timer has elapsed; elsewhere keep the start in a field and subtract it" },
  delta: { name: "delta", mend: "only an observable has delta; elsewhere keep the earlier value in a var" },
  sd: summary("sd"),
  median: summary("median"),
  quantile: summary("quantile"),
  components: summary("components"),
};

const IN_INIT = 'use only params here, and set a var in "init" to anything else';
const BLOCK: readonly Feature[] = ["state", "random", "pick", "time", ...SUMMARIES];

export const constantSite = (name: string): ExprSite => ({
  name,
  allows: [],
  mends: { random: IN_INIT, time: IN_INIT },
});

export const stateSite = (name: string): ExprSite => ({ name, allows: ["state"] });

export const timedSite = (name: string): ExprSite => ({ name, allows: ["state", "time"] });

export const letSite = (): ExprSite => ({ name: "a let", allows: [...BLOCK, "elapsed", "delta"], needs: new Set() });

export const defaultSite = (): ExprSite => ({ name: "a default", allows: BLOCK, needs: new Set() });

export const SITES = {
  ruleCondition: {
    ...stateSite("the condition of a rule"),
    mends: { random: 'to fire with probability p, write "chance p"' },
  },
  flowCondition: stateSite("the condition of a flow"),
  trigger: {
    name: 'the condition of a "when" block',
    allows: ["state", ...SUMMARIES],
    mends: { time: 'to act at a time, write "at T { ... }"' },
  },
  effect: { name: "a rule", allows: ["state", "random", "time"] },
  timer: {
    name: "a timer",
    allows: ["state", "time", "elapsed"],
    mends: { random: "give the timer the distribution itself, as in ContinuousHazard(Uniform(min = 1, max = 2))" },
  },
  statement: { name: "a block", allows: BLOCK },
  observable: { name: "an observable", allows: ["state", "time", "delta", ...SUMMARIES] },
} as const satisfies Record<string, ExprSite>;
