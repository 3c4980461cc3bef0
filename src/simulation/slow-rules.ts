// Names each rule whose measured work for an event was of the order of a table's size, whatever its shape.
import { slows, tableName } from "../compiler/explain/costs.ts";
import { type Count, causeAt, EVENTS, placeOf, REASONS, tableAt, type WorkCause } from "../compiler/tally.ts";
import type { Diagnostic } from "../model/errors.ts";
import type { Rule } from "../model/model.ts";
import type { Prepared } from "./prepare.ts";

/** A run with fewer events, or a rule with less work in all, is too short to judge and too quick to matter. */
const ENOUGH = { events: 100, work: 1e6 };
/** Null events for each event. */
const MANY_NULLS = 30;
/** How many times over a rule that ticks as a block would may have a table gone through. */
const SWEEPS = 4;

/** The parts for each event that are too many: a hundredth of the table, but from 100 to 1,000. A small table allows the most. */
const limitFor = (size: number) => (size < 1000 ? 1000 : Math.min(1000, Math.max(100, size / 100)));

const ACCOUNTS: Record<WorkCause, { verb: string; why: string; mend: string }> = {
  search: {
    verb: "went through",
    why: "in search of matches or for an aggregate",
    mend: "reach the parts by a link, a distance or an equal field that few of them share, or keep the aggregate in a field",
  },
  enumeration: {
    verb: "went through",
    why: "to add up its matches one by one, since its draws kept missing, or a term or a factor of its rate was negative or had no value",
    mend: "join its atoms by a link or an equal field, and write its rate as a sum of products that are never negative, even for parts that do not match",
  },
  recheck: {
    verb: "looked again at",
    why: "since many share something that changes",
    mend: "what parts share is cheap as a factor of the rate, apart from their own fields",
  },
  relabelling: {
    verb: "went through",
    why: "to keep track of which are connected, as large complexes split and join",
    mend: 'keep complexes small, or do without "connected" and "component_size" in rules',
  },
};

const ticks = ({ pattern, timer }: Rule) => pattern.atoms.length === 0 && timer.kind === "delay";
const figure = (value: number) => Number(value.toPrecision(2)).toLocaleString("en");

export function slowRules({ model: { rules }, compiled, warnings }: Prepared, tally: Float64Array): Diagnostic[] {
  const plan = compiled.plan.dynamics;
  const total = (of: Count, counts = (_: Rule) => true) =>
    rules.reduce((sum, rule, index) => sum + (counts(rule) ? tally[placeOf(index, of)] : 0), 0);
  // A turn or a rejected firing has its work to do too.
  const events = REASONS.reduce((sum, reason) => sum + total(reason), tally[EVENTS] + total("turns"));
  const sweeps = SWEEPS * total("fired", ticks);

  return plan.rules.flatMap(({ index, subject: { name, place }, firing }): Diagnostic[] => {
    const count = (of: Count) => tally[placeOf(index, of)];
    const [site, size, nulls] = [count("site"), count("size"), count("nulls")];
    const work = count("work") - sweeps * size;
    const misses = nulls >= ENOUGH.work && nulls >= MANY_NULLS * events;
    const searches = events >= ENOUGH.events && work >= ENOUGH.work && work >= limitFor(size) * events;
    if (!(misses || searches) || warnings.some(({ message }) => message.startsWith(`${slows(name)}:`))) return [];
    if (misses && !(searches && work > MANY_NULLS * nulls)) {
      const tables = [...new Set(firing.roots.map(({ object }) => tableName(plan, object)))].join(" and ");
      const message = `${name} is exact but slow: it drew ${figure(nulls)} candidates among ${tables} parts that changed nothing, for ${figure(count("fired"))} firings`;
      const mend = "a condition across two atoms is cheap when it is a link, a distance or an equal field";
      return [{ place, message, mend }];
    }
    const { verb, why, mend } = ACCOUNTS[causeAt(site)];
    // A run that was resumed with another model may name a table that is gone.
    const table = tableAt(site) < plan.tables.length ? `${tableName(plan, tableAt(site))} parts` : "parts";
    const message = `${slows(name)}: for each event it ${verb} about ${figure(work / events)} ${table}, of ${figure(size)}, ${why}`;
    return [{ place, message, mend }];
  });
}
