// The engine's state and clocks, held against the ledger's.
import type { Rule } from "../../../src/model/model.ts";
import type { State } from "../../../src/model/state.ts";
import { FORMS } from "../../../src/random/distributions.ts";
import { bind, numeric } from "../../../src/reference/evaluate.ts";
import { read } from "../../../src/reference/parts.ts";
import type { Engine, EngineClock } from "./engine.ts";
import { type Clock, fraction, isDelay, isInTurn, type Ledger, readsElapsed } from "./ledger.ts";
import type { Tally } from "./tally.ts";

export class Disagreement extends Error {}

export function insist(holds: unknown, complaint: () => string): asserts holds {
  if (!holds) throw new Disagreement(complaint());
}

/** The result of `work`, or the error if it is of this sort. */
export function caught<T, E>(sort: new (...args: never[]) => E, work: () => T): T | E {
  try {
    return work();
  } catch (error) {
    if (error instanceof sort) return error;
    throw error;
  }
}

export const json = (value: unknown) =>
  JSON.stringify(value, (_, v) => (typeof v === "number" && !Number.isFinite(v) ? String(v) : v));

export const near = (a: unknown, b: unknown, within = 1e-9) =>
  a === b || (typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= within * Math.abs(b));

/** The same items, in any order. */
export function insistSame(what: string, engine: readonly string[], reference: readonly string[]): void {
  const [ours, theirs] = [new Set(reference), new Set(engine)];
  const extra = engine.filter((item) => !ours.has(item));
  const missing = reference.filter((item) => !theirs.has(item));
  insist(
    extra.length + missing.length === 0,
    () => `${what}\n  only the engine has: ${extra.join(" | ")}\n  only the reference has: ${missing.join(" | ")}`,
  );
  insist(engine.length === reference.length, () => `${what}: the engine has one twice in ${engine.join(" | ")}`);
}

/** One line for each part, with links as birth numbers. */
export function stateLines(state: State): string[] {
  const parts = state.instance.schema.objects.flatMap(({ name, fields }, object) =>
    state.births[object].map((part) => {
      const values = fields.map((field, i) => `${field.name} = ${json(read(state, object, i, part))}`);
      return `${part}: ${name}(${values.join(", ")})`;
    }),
  );
  return [...parts, `vars ${json(state.vars)}`, `born ${state.born}`];
}

export const valuesOf = ({ born, births, vars, instance }: State) =>
  [born, births.join("|"), vars, instance.tables.flatMap(({ columns }) => columns.flat())].flat();

export function compareState(engine: Engine, ledger: Ledger): void {
  const [theirs, { state }] = [engine.state(), ledger];
  const shape = ({ births, instance, vars, born }: State) =>
    json([births, instance.tables.map((t) => [t.size, t.columns]), vars, born]);
  if (shape(theirs) === shape(state)) return;
  if (ledger.model.flows.length > 0 && ledger.isLike(valuesOf(theirs), valuesOf(state))) return;
  insistSame("the states differ", stateLines(theirs), stateLines(state));
  throw new Disagreement(`the tables are laid out differently: ${shape(theirs)}`);
}

/** Whether one atom determines the others through links, so that the sampler needs no null events. */
export function hasOneRoot({ pattern, basis }: Rule): boolean {
  const atoms = pattern.atoms.slice(0, basis);
  const reachesAll = (root: (typeof atoms)[number]) => {
    const reached = new Set([root]);
    for (const { fields } of reached)
      for (const { value } of fields)
        for (const atom of atoms) if (value.kind === "variable" && value.id === atom.id) reached.add(atom);
    return reached.size === atoms.length;
  };
  return atoms.length === 0 || atoms.some(reachesAll);
}

/** Whether a clock that has just started may be due then. */
function mayBeDue(ledger: Ledger, clock: Clock, due: number): boolean {
  const { timer, pattern } = ledger.model.rules[clock.rule];
  const expected = clock.due as number;
  if (timer.kind !== "drawn") {
    const exact = expected === ledger.time || fraction(expected) !== undefined;
    return exact ? due === expected : near(due, expected, 1e-14);
  }
  const { family, discrete } = FORMS[timer.distribution.form];
  const scope = bind(ledger.scope, pattern.atoms, clock.matched);
  const [min, max] = family.startsWith("Uniform")
    ? timer.distribution.args.map((arg) => numeric(arg, scope))
    : [0, Infinity];
  const delay = due - clock.started;
  return delay >= min - 1e-9 && delay <= max + 1e-9 && (!discrete || Math.abs(delay - Math.round(delay)) < 1e-9);
}

/** The ledger takes over each new due time, once it is seen to be a possible one. */
function compareDue(ledger: Ledger, clock: Clock, due: number, tally: Tally): boolean {
  const { guess, hazard } = clock;
  if (!guess) return due === clock.due;
  if (hazard === 0) return due === Infinity;
  if (guess === "rescaled") tally.add("an exponential delay follows its rate");
  if (guess === "rescaled") return near(due, clock.due, 1e-7);
  if (guess === "woken") return due < Infinity && due >= ledger.time - ledger.model.schedule.step;
  if (hazard) tally.wager("exponential delays", (due - clock.started) * hazard - 1, 1);
  if (clock.started < ledger.time) tally.add("a delay keeps its period");
  return mayBeDue(ledger, clock, due);
}

function compareClock(ledger: Ledger, clock: Clock, theirs: EngineClock, tally: Tally): void {
  const rule = ledger.model.rules[clock.rule];
  const complaint = (what: string, value: unknown) => () =>
    `${rule.name} has the clock ${json(theirs)}, and the reference has ${what} ${value}`;
  if ((isDelay(rule) && !clock.isShort) || readsElapsed(rule))
    insist(theirs.started === clock.started, complaint("started", clock.started));
  if (isDelay(rule)) {
    if (clock.guess === "rescaled" && near(theirs.due, clock.unscaled, 1e-7)) return;
    // A clock that has rung and waits for its turn has left the engine's queue.
    const waits = isInTurn(rule) && !clock.guess && !ledger.stepped && clock.due === ledger.time;
    if (waits && (theirs.due as number) <= ledger.time) return;
    insist(compareDue(ledger, clock, theirs.due as number, tally), complaint("due", clock.due));
    clock.due = theirs.due;
    clock.guess = clock.unscaled = undefined;
  } else if (rule.timer.kind === "rate") {
    const rate = ledger.rate(clock);
    insist(ledger.stepped || ledger.isNear(theirs.rate, rate), complaint("rate", rate));
  } else {
    const priority = ledger.priority(clock);
    insist(near(theirs.priority ?? 0, priority), complaint("priority", priority));
  }
}

export function compareClocks(engine: Engine, ledger: Ledger, tally: Tally): void {
  for (const [index, rule] of ledger.model.rules.entries()) {
    const theirs = engine.clocks(index);
    const ours = ledger.isKept(rule) ? ledger.clocks[index] : new Map<string, Clock>();
    const keys = theirs.map(({ match }) => match.join());
    // A sampler need not hold a match whose rate is 0.
    const due = [...ours].filter(
      ([key, clock]) => keys.includes(key) || rule.timer.kind !== "rate" || !ledger.isNear(0, ledger.rate(clock)),
    );
    insistSame(
      `the enabled matches of ${rule.name} differ`,
      keys,
      due.map(([key]) => key),
    );
    for (const [i, clock] of theirs.entries()) compareClock(ledger, ours.get(keys[i]) as Clock, clock, tally);
    // With a stream for each agent, each clock has a time of its own.
    if (!ledger.isSteady(rule) || ledger.stepped || ledger.model.schedule.streams === "per_agent") continue;
    const sum = theirs.reduce((total, { rate }) => total + (rate as number), 0);
    const total = engine.totalRate(index) as number;
    insist(
      near(total, sum) || (total > sum && total < Infinity && !hasOneRoot(rule)),
      () => `${rule.name} is sampled at the rate ${total}, and its matches add up to ${sum}`,
    );
  }
}
