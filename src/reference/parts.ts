// Reading a state. Throughout the reference a part is its birth number, which outlasts any move of rows.

import { empty, memoize } from "../algebra/csets/cset.ts";
import { type Link, links, type PartType, type Value } from "../algebra/csets/schema.ts";
import { Fault } from "../model/errors.ts";
import { groupBy } from "../model/group-by.ts";
import type { Model } from "../model/model.ts";
import type { State } from "../model/state.ts";

export function emptyState({ schema, vars }: Model): State {
  return {
    instance: empty(schema),
    births: schema.objects.map(() => []),
    born: 0,
    vars: vars.map(({ initial }) => initial),
  };
}

const rowsOf = memoize((births: readonly number[]) => new Map(births.map((part, row) => [part, row])));

export const holds = (state: State, object: number, part: number): boolean => rowsOf(state.births[object]).has(part);

export function rowOf(state: State, object: number, part: number): number {
  const row = rowsOf(state.births[object]).get(part);
  if (row === undefined) throw new Fault(`this ${state.instance.schema.objects[object].name} has been deleted`);
  return row;
}

export function read(state: State, object: number, field: number, part: number): Value {
  const { schema, tables } = state.instance;
  const { type } = schema.objects[object].fields[field];
  const cell = tables[object].columns[field][rowOf(state, object, part)];
  return type.kind === "part" ? state.births[type.object][cell as number] : cell;
}

/** One link of one part. */
export interface Pointer {
  readonly link: Link;
  readonly from: number;
  readonly to: number;
}

export const pointers = memoize((state: State): Pointer[] =>
  links(state.instance.schema).flatMap((link) =>
    state.births[link.object].map((from) => ({ link, from, to: read(state, link.object, link.field, from) as number })),
  ),
);

const rowsByValue = memoize((column: readonly Value[]) => groupBy(column.keys(), (row) => column[row]));

/** The parts whose link points at `target`, oldest first. */
export function preimage({ instance, births }: State, object: number, field: number, target: number): number[] {
  const type = instance.schema.objects[object].fields[field].type as PartType;
  const row = rowsOf(births[type.object]).get(target) ?? -1;
  return (rowsByValue(instance.tables[object].columns[field]).get(row) ?? []).map((from) => births[object][from]);
}

/** The parts that are joined to this one by parts of those objects. */
export function component(state: State, part: number, through: readonly number[]): Set<number> {
  const ends = links(state.instance.schema).filter(({ object }) => through.includes(object));
  const reached = new Set([part]);
  for (const member of reached)
    for (const { object, field } of ends)
      for (const bond of preimage(state, object, field, member))
        for (const end of ends) if (end.object === object) reached.add(read(state, object, end.field, bond) as number);
  return reached;
}
