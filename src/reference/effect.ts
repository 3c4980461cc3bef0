// What a firing or a statement does, as a value: worked out on the state before it, then committed at once.
import { parts, tabulate } from "../algebra/csets/cset.ts";
import type { Instance } from "../algebra/csets/instance.ts";
import { links, type Schema, type Type, type Value } from "../algebra/csets/schema.ts";
import { identity } from "../algebra/morphisms/homomorphism.ts";
import { without } from "../algebra/morphisms/subobjects.ts";
import { Fault } from "../model/errors.ts";
import { groupBy } from "../model/group-by.ts";
import type { Assignment, Atom, Creation, Model, Rule } from "../model/model.ts";
import { exactInt } from "../model/operators.ts";
import type { State } from "../model/state.ts";
import { bind, type EvalScope, evaluate, type MatchedParts, numeric } from "./evaluate.ts";
import { holds, type Pointer, pointers, read } from "./parts.ts";

export interface CellWrite {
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

export interface FiringEffect {
  /** Numbered on from the state's last birth. Their fields are among the writes. */
  readonly created: readonly NewPart[];
  readonly writes: readonly CellWrite[];
  readonly deleted: readonly number[];
}

export const NOTHING: FiringEffect = { created: [], writes: [], deleted: [] };

export function howMany(count: Creation["count"], scope: EvalScope): number {
  const n = count ? numeric(count, scope) : 1;
  if (n < 0) throw new Fault(`a number of parts cannot be ${n}`);
  return n;
}

/** Numbers the new parts and binds their names, so that they can point at each other in any order. */
export function allocate(creations: readonly Creation[], scope: EvalScope): [NewPart[], EvalScope] {
  const atoms = creations.flatMap(({ atom, count }) => Array<Atom>(howMany(count, scope)).fill(atom));
  const births = atoms.map((_, i) => scope.state.born + 1 + i);
  return [atoms.map((atom, i) => ({ atom, part: births[i] })), bind(scope, atoms, births)];
}

export function initialWrites(created: readonly NewPart[], scope: EvalScope): CellWrite[] {
  return created.flatMap(({ atom: { object, fields }, part }) =>
    fields.map(({ field, value }) => ({ of: { object, part }, index: field, op: "=", value: evaluate(value, scope) })),
  );
}

export function assignedWrites(assignments: readonly Assignment[], scope: EvalScope): CellWrite[] {
  return assignments.map(({ target, op, value }) => ({
    ...(target.kind === "var"
      ? { index: target.index }
      : { of: { object: target.object, part: numeric(target.of, scope) }, index: target.field }),
    op,
    value: evaluate(value, scope),
  }));
}

export function effectOf(rule: Rule, match: MatchedParts, outer: EvalScope): FiringEffect {
  const { atoms } = rule.pattern;
  const withLets = rule.lets.reduce(
    (scope, { variable, value }) => bind(scope, [variable], [evaluate(value, scope)]),
    bind(outer, atoms, match),
  );
  const [created, scope] = allocate(rule.creations, withLets);
  return {
    created,
    writes: [...initialWrites(created, scope), ...assignedWrites(rule.assignments, scope)],
    deleted: match.filter((_, i) => rule.deleted.includes(atoms[i].id)),
  };
}

/** Whether two writes are to one field or var, and do not simply add up. */
export const clash = (a: CellWrite, b: CellWrite): boolean =>
  a.of?.part === b.of?.part && a.index === b.index && (a.op === "=" || b.op === "=");

export function refuseClashes({ writes }: FiringEffect): void {
  if (writes.some((a, i) => writes.some((b, j) => j < i && clash(a, b))))
    throw new Fault("a field or var that is set with = is written twice at once");
}

/** The links that an effect sets or creates, on parts that it does not delete. */
export function pointersMade(schema: Schema, { writes, deleted }: FiringEffect): Pointer[] {
  return links(schema).flatMap((link) =>
    writes.flatMap(({ of, index, value }) =>
      of?.object === link.object && index === link.field && !deleted.includes(of.part)
        ? [{ link, from: of.part, to: value as number }]
        : [],
    ),
  );
}

/** The links of the parts that survive an effect, before any cascade. */
function pointersAfter(state: State, effect: FiringEffect): Pointer[] {
  const untouched = ({ link, from }: Pointer) =>
    !effect.deleted.includes(from) && !effect.writes.some(({ of, index }) => of?.part === from && index === link.field);
  return [...pointers(state).filter(untouched), ...pointersMade(state.instance.schema, effect)];
}

export const dangling = (state: State, effect: FiringEffect): Pointer[] =>
  pointersAfter(state, effect).filter(({ to }) => effect.deleted.includes(to));

export const uniqueTargets = (among: readonly Pointer[]): string[] =>
  among.filter(({ link }) => link.unique).map(({ link, to }) => `${link.object} ${link.field} ${to}`);

export function breaksUnique(state: State, effect: FiringEffect): boolean {
  const taken = uniqueTargets(pointersAfter(state, effect));
  return new Set(taken).size < taken.length;
}

/** The same effect with its new parts given the birth numbers from `first` on. */
export function numbered({ instance }: State, effect: FiringEffect, first: number): FiringEffect {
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

/** What a field or var holds after these writes to it. */
function written(old: Value, type: Type, writes: readonly CellWrite[]): Value {
  return writes.reduce((now, { op, value }) => {
    if (op === "=") return value;
    const sum = (now as number) + (op === "+=" ? 1 : -1) * (value as number);
    return type.kind === "int" ? exactInt(sum) : sum;
  }, old);
}

/** A single pushout: the new parts and values are added, and the algebra then deletes, with all that would dangle. */
export function commit(model: Model, state: State, { created, writes, deleted }: FiringEffect): State {
  const byPart = groupBy(writes, ({ of }) => of?.part);
  const writesTo = (part: number | undefined, at: number) =>
    byPart.get(part)?.filter(({ index }) => index === at) ?? [];
  const all = state.births.map((old, object) =>
    [...old, ...created.filter(({ atom }) => atom.object === object).map(({ part }) => part)].sort((a, b) => a - b),
  );
  const glued = tabulate(model.schema, all, (part, object, field, type) => {
    const value = written(
      holds(state, object, part) ? read(state, object, field, part) : 0,
      type,
      writesTo(part, field),
    );
    return type.kind === "part" ? all[type.object].indexOf(value as number) : value;
  });
  const gone = parts(glued).filter(({ object, row }) => deleted.includes(all[object][row]));
  const { dom, components } = gone.length > 0 ? without(glued, gone) : identity(glued);
  return {
    instance: dom as Instance,
    births: components.map((rows, object) => rows.map((row) => all[object][row])),
    born: created.reduce((last, { part }) => Math.max(last, part), state.born),
    vars: model.vars.map(({ type }, index) => written(state.vars[index], type, writesTo(undefined, index))),
  };
}
