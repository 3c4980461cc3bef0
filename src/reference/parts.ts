// Reading a state. Throughout the reference a part is its birth number, which outlasts any move of rows.
import { type Link, links, type Value } from "../algebra/csets/schema.ts";
import { Fault } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import type { State } from "../model/state.ts";

/** `work`, done once for each immutable argument. */
export function remembered<A extends object, B>(work: (argument: A) => B): (argument: A) => B {
  const known = new WeakMap<A, B>();
  return (argument) => {
    let result = known.get(argument);
    if (result === undefined) {
      result = work(argument);
      known.set(argument, result);
    }
    return result;
  };
}

export function emptyState({ schema, vars }: Model): State {
  return {
    instance: { schema, tables: schema.objects.map(({ fields }) => ({ size: 0, columns: fields.map(() => []) })) },
    births: schema.objects.map(() => []),
    born: 0,
    vars: vars.map(({ initial }) => initial),
  };
}

export const rowsOf = remembered((births: readonly number[]) => new Map(births.map((part, row) => [part, row])));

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

export const pointers = remembered((state: State): Pointer[] =>
  links(state.instance.schema).flatMap((link) =>
    state.births[link.object].map((from) => ({ link, from, to: read(state, link.object, link.field, from) as number })),
  ),
);

/** The least set that holds `start` and, for each arrow from a member, its other end. */
export function closure(start: readonly number[], arrows: readonly (readonly [number, number])[]): Set<number> {
  const reached = new Set(start);
  for (const part of reached) for (const [from, to] of arrows) if (from === part) reached.add(to);
  return reached;
}

export function componentSize(state: State, part: number, through: readonly number[]): number {
  const ends = pointers(state).filter(({ link }) => through.includes(link.object));
  const joined = ends.flatMap((a) => ends.filter((b) => b.from === a.from).map((b) => [a.to, b.to] as const));
  return closure([part], joined).size;
}
