// One part: its fields, the parts that point at it, and the clocks that the engine keeps for it.
import { linksInto } from "../../algebra/csets/schema.ts";
import { fixedDelay, withinStep } from "../../model/timers.ts";
import type { Run } from "../../simulation/run.ts";
import { tablesOf, valueText } from "./tables.ts";

export interface PartName {
  readonly object: string;
  /** Its birth number. */
  readonly part: number;
}

/** The first few of a list. */
export interface FirstFew<T> {
  readonly first: readonly T[];
  readonly count: number;
}

export interface RunningClock {
  readonly match: readonly (PartName & { readonly atom: string })[];
  readonly rate?: number;
  readonly started?: number;
  readonly due?: number;
}

export interface RuleClocks extends FirstFew<RunningClock> {
  /** Under a stepped regime, a fixed delay of at most one step rings at every turn, and needs no clock. */
  readonly everyTurn: boolean;
}

export interface PartDetails extends PartName {
  readonly fields: readonly { readonly name: string; readonly value: string | PartName }[];
  readonly incoming: readonly (FirstFew<PartName> & { readonly link: string })[];
  /** By rule; nothing for a rule with no atom of this object. */
  readonly clocks: readonly (RuleClocks | undefined)[];
}

const SHOWN = 8;

const some = <A, T>(all: readonly A[], shown: (item: A) => T): FirstFew<T> => ({
  first: all.slice(0, SHOWN).map(shown),
  count: all.length,
});

/** Nothing if the part has gone. */
export function inspect(run: Run, part: number): PartDetails | undefined {
  const { schema, rules, schedule } = run.prepared.model;
  const tables = tablesOf(run);
  const object = tables.findIndex(({ births }) => births.includes(part));
  if (object < 0) return undefined;
  const row = tables[object].births.indexOf(part);
  const named = (of: number, at: number): PartName => ({
    object: schema.objects[of].name,
    part: tables[of].births[at],
  });

  const fields = schema.objects[object].fields.map(({ name, type }, field) => {
    const value = tables[object].columns[field][row];
    return { name, value: type.kind === "part" ? named(type.object, Number(value)) : valueText(schema, type, value) };
  });
  const incoming = linksInto(schema, object).map((link) => {
    const column = tables[link.object].columns[link.field];
    const rows: number[] = [];
    for (let other = 0; other < column.length; other++) if (column[other] === row) rows.push(other);
    const { name, fields } = schema.objects[link.object];
    return { link: `${name}.${fields[link.field].name}`, ...some(rows, (other) => named(link.object, other)) };
  });
  const clocks = rules.map(({ pattern: { atoms }, timer }, rule) => {
    if (!atoms.some((atom) => atom.object === object)) return undefined;
    const everyTurn = schedule.update !== "events" && withinStep(fixedDelay(timer) ?? Infinity, schedule.step);
    const own = everyTurn ? [] : run.clocks(rule).filter(({ match }) => match.includes(part));
    const running = some(own, ({ match, rate, started, due }) => ({
      match: match.map((birth, k) => ({
        atom: atoms[k].name,
        object: schema.objects[atoms[k].object].name,
        part: birth,
      })),
      rate,
      started,
      due,
    }));
    return { ...running, everyTurn };
  });
  return { ...named(object, row), fields, incoming, clocks };
}
