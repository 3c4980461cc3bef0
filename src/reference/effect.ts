// What a firing or a statement does, as a value: worked out on the state before it, then committed at once.
import { tabulate } from "../algebra/csets/cset.ts";
import type { Instance } from "../algebra/csets/instance.ts";
import { links, type Type, type Value } from "../algebra/csets/schema.ts";
import { without } from "../algebra/morphisms/subobjects.ts";
import { linksAmongClones, objectOfAtom } from "../model/cloning.ts";
import { Fault } from "../model/errors.ts";
import { groupBy } from "../model/group-by.ts";
import type { Assignment, Atom, Creation, Model, Rule } from "../model/model.ts";
import type { State } from "../model/state.ts";
import { wrap } from "../model/values/geometry.ts";
import { exactInt } from "../model/values/operators.ts";
import { copiesOf } from "./clones.ts";
import { bind, type EvalScope, evaluate, type MatchedParts, numeric } from "./evaluate.ts";
import { holds, type Pointer, pointers, read } from "./parts.ts";

export interface CellWrite {
  /** Absent for a var. */
  readonly of?: { readonly object: number; readonly part: number };
  /** The field, or the var. */
  readonly index: number;
  readonly op: Assignment["op"];
  readonly value: Value;
  /** For `+=` or `-=` on a coordinate that wraps: the length of its axis. */
  readonly wrap?: number;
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
  /** Each part that is merged away, with the part that its links then point at. */
  readonly merged: ReadonlyMap<number, number>;
}

export const NOTHING: FiringEffect = { created: [], writes: [], deleted: [], merged: new Map() };

/** The atom of a new part that no rule names. */
export const anyPart = (object: number): Atom => ({ id: -1, name: "", object, fields: [] });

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
  return assignments.map(({ target, op, value, wrap }) => ({
    ...(target.kind === "var"
      ? { index: target.index }
      : { of: { object: target.object, part: numeric(target.of, scope) }, index: target.field }),
    op,
    value: evaluate(value, scope),
    wrap: wrap && numeric(wrap, scope),
  }));
}

export function effectOf(rule: Rule, match: MatchedParts, outer: EvalScope): FiringEffect {
  const { atoms } = rule.pattern;
  const withLets = rule.lets.reduce(
    (scope, { variable, value }) => bind(scope, [variable], [evaluate(value, scope)]),
    bind(outer, atoms, match),
  );
  const [created, scope] = allocate(rule.creations, withLets);
  const deleted = match.filter((_, i) => rule.deleted.includes(atoms[i].id));
  const partOf = (id: number) => scope.bound?.get(id) as number;
  const stated = linksAmongClones(scope.state.instance.schema, rule);
  const clonings = (rule.clones ?? []).map(({ of, as, except }, k, all) => ({
    object: objectOfAtom(rule, of),
    original: partOf(of),
    clone: partOf(as),
    except,
    stated: new Map(stated.filter(({ clone }) => clone === k).map(({ field, to }) => [field, partOf(all[to].as)])),
  }));
  const { copies, clones } = rule.clones
    ? copiesOf(clonings, deleted, scope.state.born + created.length + 1, scope)
    : { copies: [], clones: [] };
  const inherited = (write: CellWrite): CellWrite => {
    const k = clones.findIndex(({ part }) => part === write.of?.part);
    return k < 0 || rule.clones?.[k].given.includes(write.index)
      ? write
      : { ...write, value: clones[k].values[write.index] };
  };
  const copied = copies.flatMap(({ object, part, values }) =>
    values.map((value, index): CellWrite => ({ of: { object, part }, index, op: "=", value })),
  );
  return {
    created: [...created, ...copies.map(({ object, part }) => ({ atom: anyPart(object), part }))],
    writes: [...initialWrites(created, scope).map(inherited), ...copied, ...assignedWrites(rule.assignments, scope)],
    deleted,
    merged: new Map(rule.merges?.map(({ from, into }) => [partOf(from), partOf(into)])),
  };
}

/** The parts that an effect deletes or merges away. */
export const removed = ({ deleted, merged }: FiringEffect): number[] => [...deleted, ...merged.keys()];

/** Whether two writes are to one field or var, and do not simply add up. */
export const clash = (a: CellWrite, b: CellWrite): boolean =>
  a.of?.part === b.of?.part && a.index === b.index && (a.op === "=" || b.op === "=");

export function refuseClashes({ writes }: FiringEffect): void {
  if (writes.some((a, i) => writes.some((b, j) => j < i && clash(a, b))))
    throw new Fault("a field or var that is set with = is written twice at once");
}

/** The links that an effect sets, creates or redirects by a merge, on parts that it does not remove. */
export function pointersMade(state: State, effect: FiringEffect): Pointer[] {
  const { writes, merged } = effect;
  const gone = removed(effect);
  const written = links(state.instance.schema).flatMap((link) =>
    writes.flatMap(({ of, index, value }) =>
      of?.object === link.object && index === link.field && !gone.includes(of.part)
        ? [{ link, from: of.part, to: value as number }]
        : [],
    ),
  );
  const redirected = merged.size > 0 ? pointersLeft(state, effect).filter(({ to }) => merged.has(to)) : [];
  return [...written, ...redirected].map((pointer) => ({ ...pointer, to: merged.get(pointer.to) ?? pointer.to }));
}

/** The old links that an effect neither sets nor removes with their parts. */
function pointersLeft(state: State, effect: FiringEffect): Pointer[] {
  const gone = removed(effect);
  return pointers(state).filter(
    ({ link, from }) =>
      !gone.includes(from) && !effect.writes.some(({ of, index }) => of?.part === from && index === link.field),
  );
}

/** The links of the parts that survive an effect, before any cascade. */
const pointersAfter = (state: State, effect: FiringEffect): Pointer[] => [
  ...pointersLeft(state, effect).filter(({ to }) => !effect.merged.has(to)),
  ...pointersMade(state, effect),
];

export const dangling = (state: State, effect: FiringEffect): Pointer[] =>
  pointersAfter(state, effect).filter(({ to }) => effect.deleted.includes(to));

export const uniqueTargets = (among: readonly Pointer[]): string[] =>
  among.filter(({ link }) => link.unique).map(({ link, to }) => `${link.object} ${link.field} ${to}`);

export function breaksUnique(state: State, effect: FiringEffect): boolean {
  if (!pointersMade(state, effect).some(({ link }) => link.unique)) return false;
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
    merged: new Map([...effect.merged].map(([from, into]) => [move(from), move(into)])),
  };
}

/** What a field or var holds after these writes to it. */
function written(old: Value, type: Type, writes: readonly CellWrite[]): Value {
  return writes.reduce((now, { op, value, wrap: length }) => {
    if (op === "=") return value;
    const sum = (now as number) + (op === "+=" ? 1 : -1) * (value as number);
    return type.kind === "int" ? exactInt(sum) : length ? wrap(sum, length) : sum;
  }, old);
}

/** A single pushout: parts and values are added and merged, and the algebra then deletes, with all that would dangle. */
export function commit(model: Model, state: State, effect: FiringEffect): State {
  const { created, writes, merged } = effect;
  const deleted = removed(effect);
  const byPart = groupBy(writes, ({ of }) => of?.part);
  const writesTo = (part: number | undefined, at: number) =>
    byPart.get(part)?.filter(({ index }) => index === at) ?? [];
  const all = state.births.map((old, object) => {
    const fresh = created.filter(({ atom }) => atom.object === object).map(({ part }) => part);
    return fresh.length > 0 ? [...old, ...fresh].sort((a, b) => a - b) : old;
  });
  const glued = tabulate(model.schema, all, (part, object, field, type) => {
    const old = holds(state, object, part) ? read(state, object, field, part) : 0;
    const value = byPart.has(part) ? written(old, type, writesTo(part, field)) : old;
    return type.kind === "part" ? all[type.object].indexOf(merged.get(value as number) ?? (value as number)) : value;
  });
  const gone = all
    .flatMap((births, object) => deleted.map((part) => ({ object, row: births.indexOf(part) })))
    .filter(({ row }) => row >= 0);
  const kept = gone.length > 0 ? without(glued, gone) : undefined;
  return {
    instance: (kept?.dom ?? glued) as Instance,
    births: kept?.components.map((rows, object) => rows.map((row) => all[object][row])) ?? all,
    born: created.reduce((last, { part }) => Math.max(last, part), state.born),
    vars: model.vars.map(({ type }, index) => written(state.vars[index], type, writesTo(undefined, index))),
  };
}
