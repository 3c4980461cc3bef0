// What a firing or a statement does, as a value: worked out on the state before it, then committed whole.
import { produce } from "immer";
import { links, type Schema, type Value } from "../algebra/csets/schema.ts";
import { Fault } from "../model/errors.ts";
import type { Assignment, Atom, Creation, Model, Rule } from "../model/model.ts";
import { exactInt } from "../model/operators.ts";
import type { State } from "../model/state.ts";
import { bind, evaluate, type Match, numeric, type Scope } from "./evaluate.ts";
import { closure, type Pointer, pointers, rowOf, rowsOf } from "./parts.ts";

export interface Write {
  /** Absent for a var. */
  readonly of?: { readonly object: number; readonly part: number };
  /** The field, or the var. */
  readonly index: number;
  readonly op: Assignment["op"];
  readonly value: Value;
}

export interface NewPart {
  readonly atom: Atom;
  readonly part: number;
}

export interface Effect {
  /** Numbered on from the state's last birth. Their fields are among the writes. */
  readonly created: readonly NewPart[];
  readonly writes: readonly Write[];
  readonly deleted: readonly number[];
}

export const NOTHING: Effect = { created: [], writes: [], deleted: [] };

export function howMany(count: Creation["count"], scope: Scope): number {
  const n = count ? numeric(count, scope) : 1;
  if (n < 0) throw new Fault(`a number of parts cannot be ${n}`);
  return n;
}

/** Numbers the new parts and binds their names, so that they can point at each other in any order. */
export function conceive(creations: readonly Creation[], scope: Scope): [NewPart[], Scope] {
  const atoms = creations.flatMap(({ atom, count }) => Array<Atom>(howMany(count, scope)).fill(atom));
  const parts = atoms.map((_, i) => scope.state.born + 1 + i);
  return [atoms.map((atom, i) => ({ atom, part: parts[i] })), bind(scope, atoms, parts)];
}

export function initialWrites(created: readonly NewPart[], scope: Scope): Write[] {
  return created.flatMap(({ atom: { object, fields }, part }) =>
    fields.map(({ field, value }) => ({ of: { object, part }, index: field, op: "=", value: evaluate(value, scope) })),
  );
}

export function assignedWrites(assignments: readonly Assignment[], scope: Scope): Write[] {
  return assignments.map(({ target, op, value }) => ({
    ...(target.kind === "var"
      ? { index: target.index }
      : { of: { object: target.object, part: numeric(target.of, scope) }, index: target.field }),
    op,
    value: evaluate(value, scope),
  }));
}

export function effectOf(rule: Rule, match: Match, outer: Scope): Effect {
  const { atoms } = rule.pattern;
  const withLets = rule.lets.reduce(
    (scope, { variable, value }) => bind(scope, [variable], [evaluate(value, scope)]),
    bind(outer, atoms, match),
  );
  const [created, scope] = conceive(rule.creations, withLets);
  return {
    created,
    writes: [...initialWrites(created, scope), ...assignedWrites(rule.assignments, scope)],
    deleted: match.filter((_, i) => rule.deleted.includes(atoms[i].id)),
  };
}

/** Whether two writes are to one field or var, and do not simply add up. */
export const clash = (a: Write, b: Write): boolean =>
  a.of?.part === b.of?.part && a.index === b.index && (a.op === "=" || b.op === "=");

export function refuseClashes({ writes }: Effect): void {
  if (writes.some((a, i) => writes.some((b, j) => j < i && clash(a, b))))
    throw new Fault("a field or var that is set with = is written twice at once");
}

/** The links that an effect sets or creates, on parts that it does not delete. */
export function pointersMade(schema: Schema, { writes, deleted }: Effect): Pointer[] {
  return links(schema).flatMap((link) =>
    writes.flatMap(({ of, index, value }) =>
      of?.object === link.object && index === link.field && !deleted.includes(of.part)
        ? [{ link, from: of.part, to: value as number }]
        : [],
    ),
  );
}

/** The links of the parts that survive an effect, before any cascade. */
function pointersAfter(state: State, effect: Effect): Pointer[] {
  const untouched = ({ link, from }: Pointer) =>
    !effect.deleted.includes(from) && !effect.writes.some(({ of, index }) => of?.part === from && index === link.field);
  return [...pointers(state).filter(untouched), ...pointersMade(state.instance.schema, effect)];
}

export const dangling = (state: State, effect: Effect): Pointer[] =>
  pointersAfter(state, effect).filter(({ to }) => effect.deleted.includes(to));

export const uniqueTargets = (among: readonly Pointer[]): string[] =>
  among.filter(({ link }) => link.unique).map(({ link, to }) => `${link.object} ${link.field} ${to}`);

export function breaksUnique(state: State, effect: Effect): boolean {
  const taken = uniqueTargets(pointersAfter(state, effect));
  return new Set(taken).size < taken.length;
}

/** The same effect with its new parts given the birth numbers from `first` on. */
export function numbered({ instance }: State, effect: Effect, first: number): Effect {
  const births = new Map(effect.created.map(({ part }, i) => [part, first + i]));
  const move = (part: number) => births.get(part) ?? part;
  return {
    created: effect.created.map(({ atom, part }) => ({ atom, part: move(part) })),
    writes: effect.writes.map((write) => {
      const { of, index, value } = write;
      if (!of) return write;
      const isLink = instance.schema.objects[of.object].fields[index].type.kind === "part";
      return { ...write, of: { ...of, part: move(of.part) }, value: isLink ? move(value as number) : value };
    }),
    deleted: effect.deleted,
  };
}

/** The state with just these parts. The fields of a new one are 0 until they are written. */
function withParts(state: State, births: State["births"]): State {
  const { schema, tables } = state.instance;
  const moved = tables.map(({ columns }, object) => ({
    size: births[object].length,
    columns: schema.objects[object].fields.map(({ type }, field) =>
      births[object].map((part) => {
        const row = rowsOf(state.births[object]).get(part);
        if (row === undefined) return 0;
        const cell = columns[field][row];
        return type.kind === "part" ? births[type.object].indexOf(state.births[type.object][cell as number]) : cell;
      }),
    ),
  }));
  return { ...state, births, instance: { schema, tables: moved } };
}

function withCreated(state: State, created: readonly NewPart[]): State {
  const births = state.births.map((old, object) =>
    [...old, ...created.filter(({ atom }) => atom.object === object).map(({ part }) => part)].sort((a, b) => a - b),
  );
  return { ...withParts(state, births), born: created.reduce((last, { part }) => Math.max(last, part), state.born) };
}

function withWrites(state: State, writes: readonly Write[], varTypes: readonly string[]): State {
  return produce(state, ({ instance, vars }) => {
    for (const { of, index, op, value } of writes) {
      const cells = of ? instance.tables[of.object].columns[index] : vars;
      const at = of ? rowOf(state, of.object, of.part) : index;
      const type = of && state.instance.schema.objects[of.object].fields[index].type;
      if (op === "=") {
        cells[at] = type?.kind === "part" ? rowOf(state, type.object, value as number) : value;
      } else {
        const sum = (cells[at] as number) + (op === "+=" ? 1 : -1) * (value as number);
        cells[at] = (type?.kind ?? varTypes[index]) === "int" ? exactInt(sum) : sum;
      }
    }
  });
}

/** Deletes these parts and, transitively, all that point at them. */
function without(state: State, deleted: readonly number[]): State {
  const pointedAtBy = pointers(state).map(({ from, to }) => [to, from] as const);
  const gone = closure(deleted, pointedAtBy);
  const births = state.births.map((parts) => parts.filter((part) => !gone.has(part)));
  return withParts(state, births);
}

/** Creations and writes come first, then deletions, then cascades. */
export function commit({ vars }: Model, state: State, { created, writes, deleted }: Effect): State {
  const varTypes = vars.map(({ type }) => type.kind);
  const written = withWrites(created.length > 0 ? withCreated(state, created) : state, writes, varTypes);
  return deleted.length > 0 ? without(written, deleted) : written;
}
