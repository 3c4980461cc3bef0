// Reading a state. Throughout the reference a part is its birth number, which outlasts any move of rows.

import { empty, memoize } from "../algebra/csets/cset.ts";
import { type Link, links, type Value } from "../algebra/csets/schema.ts";
import { Partition } from "../algebra/morphisms/partition.ts";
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

export function componentSize(state: State, part: number, through: readonly number[]): number {
  const ends = pointers(state).filter(({ link }) => through.includes(link.object));
  const joined = new Partition();
  for (const own of groupBy(ends, ({ from }) => from).values()) for (const { to } of own) joined.join(own[0].to, to);
  return state.births.flat().filter((other) => joined.find(other) === joined.find(part)).length;
}
