// Small states of a model: generated at random, repaired by local search until they meet a goal, and shrunk.
import { violations } from "../algebra/csets/constraints.ts";
import type { Type, Value } from "../algebra/csets/schema.ts";
import { Fault } from "../model/errors.ts";
import { conjuncts } from "../model/expressions.ts";
import type { Atom, Expr, Model, Pattern } from "../model/model.ts";
import type { State } from "../model/state.ts";
import type { Random } from "../random/random.ts";
import { anyPart, type CellWrite, commit, NOTHING } from "../reference/effect.ts";
import { bind, type EvalScope, evaluate } from "../reference/evaluate.ts";
import { read } from "../reference/parts.ts";
import { firstState } from "../simulation/states/conform.ts";
import { fill } from "./arbitraries/fill.ts";
import { type InvariantClaim, orFault } from "./claims.ts";

export const MOST_PARTS = 48;
/** Changes that are tried to meet a goal. */
const TRIES = 40;

export const pick = <T>(items: readonly T[], random: Random): T => items[random.below(items.length)];
export const sizeOf = ({ births }: State): number => births.reduce((sum, parts) => sum + parts.length, 0);

/** A field of a part, or a var. */
interface StateCell extends Pick<CellWrite, "of" | "index"> {
  readonly type: Type;
  readonly value: Value;
}

function constantsIn(node: unknown, found = new Set<Value>(), seen = new Set<object>()): Set<Value> {
  if (typeof node !== "object" || node === null || seen.has(node)) return found;
  seen.add(node);
  const expr = node as Expr;
  if (expr.kind === "constant" && expr.type.kind !== "enum") found.add(expr.value);
  for (const child of Object.values(node)) constantsIn(child, found, seen);
  return found;
}

export class SmallStates {
  private readonly model: Model;
  /** The constants that the model mentions. */
  private readonly numbers: readonly number[];
  private readonly strings: readonly string[];

  constructor(model: Model, claims: readonly InvariantClaim[]) {
    const { rules, defaults, blocks, vars } = model;
    const constants = [...constantsIn([rules, claims, defaults, blocks]), ...vars.map(({ initial }) => initial)];
    this.model = model;
    this.numbers = [0, ...constants.filter((value) => typeof value === "number").filter(Number.isFinite)];
    this.strings = ["", "a", ...constants.filter((value) => typeof value === "string")];
  }

  /** Mostly small, or at or beside one of the model's constants. */
  number(isInt: boolean, random: Random): number {
    if (random.below(3) === 0) return random.below(4);
    const near = pick(this.numbers, random) + pick([0, 0, 0, 1, -1, 0.5, -0.5], random);
    const value = isInt ? Math.round(near) + 0 : near;
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER || !isInt ? value : 0;
  }

  random(random: Random): State {
    const { schema, vars } = this.model;
    const cell = ({ type }: { type: Type }) => (type.kind === "part" ? random.below(60) : this.attribute(type, random));
    const requested = schema.objects.map(({ fields }) =>
      Array.from({ length: random.below(schema.objects.length > 8 ? 3 : 5) }, () => ({ cells: fields.map(cell) })),
    );
    const values = vars.map((each) => (random.below(2) === 0 ? each.initial : cell(each)));
    return firstState(fill(schema, requested).instance as State["instance"], values);
  }

  /** Adds a part for each atom, with the fields that the pattern states, and does the same for what it requires. */
  plant({ atoms, conditions }: Pattern, outer: EvalScope, random: Random): EvalScope {
    const parts = atoms.map((_, i) => outer.state.born + 1 + i);
    const state = this.withNew(outer.state, atoms, random);
    if (!state) return outer;
    let scope = bind({ ...outer, state }, atoms, parts);
    // Twice, since a field may be stated in terms of one that comes later.
    for (const [i, { object, fields }] of [...atoms.entries(), ...atoms.entries()]) {
      for (const { field, value } of fields) {
        const cell = { of: { object, part: parts[i] }, index: field };
        const wanted = orFault(() => evaluate(value, scope));
        const { type } = this.model.schema.objects[object].fields[field];
        if (wanted instanceof Fault || (type.kind === "int" && !Number.isSafeInteger(wanted))) continue;
        scope = { ...scope, state: this.written(scope.state, cell, wanted) };
      }
    }
    for (const condition of conditions.flatMap(conjuncts))
      if (condition.kind === "aggregate") scope = this.plant(condition.pattern, scope, random);
    return scope;
  }

  /** One random change. A number may move by `gap`. */
  mutate(state: State, random: Random, gap = 1, addParts = true): State {
    const cells = this.cells(state);
    const choice = random.below(addParts ? 9 : 7);
    if (choice === 8 && sizeOf(state) > 0 && sizeOf(state) < MOST_PARTS)
      return this.withCopy(state, pick(state.births.flat(), random));
    if (choice === 7 && sizeOf(state) < MOST_PARTS && state.births.length > 0) {
      return this.withNew(state, [anyPart(random.below(state.births.length))], random) ?? state;
    }
    if (choice === 6 && sizeOf(state) > 0) return this.without(state, pick(state.births.flat(), random));
    if (cells.length === 0) return state;
    const vars = cells.filter(({ of }) => !of);
    const cell = pick(vars.length > 0 && random.below(4) === 0 ? vars : cells, random);
    const { type, value } = cell;
    if (type.kind === "part") return this.written(state, cell, pick(state.births[type.object], random));
    const moved = Number(value) + pick([gap, -gap], random);
    const fits = type.kind === "int" ? Number.isSafeInteger(moved) : type.kind === "real" && Number.isFinite(moved);
    return this.written(state, cell, choice < 4 && fits ? moved : this.attribute(type, random));
  }

  /** Hill-climbs until `cost` is 0. What it gives honours `unique` and the equations. */
  repair(start: State, cost: (state: State) => number, random: Random, addParts = true): State | undefined {
    const measure = (state: State) => {
      const gap = orFault(() => cost(state) + [...violations(state.instance)].length);
      return gap instanceof Fault || Number.isNaN(gap) ? Infinity : gap;
    };
    let [state, gap] = [start, measure(start)];
    for (let tries = 0; gap > 0 && tries < TRIES; tries++) {
      const next = this.mutate(state, random, gap, addParts);
      const nextGap = measure(next);
      if (nextGap <= gap) [state, gap] = [next, nextGap];
    }
    return gap === 0 ? state : undefined;
  }

  /** Without each part in turn, and all that points at it. */
  *fewerParts(state: State): Generator<State> {
    for (const part of state.births.flat()) yield this.without(state, part);
  }

  /** With one value plainer: a number nearer 0 or an integer, a link to an older part, an earlier value of an enum. */
  *plainerValues(state: State): Generator<State> {
    for (const cell of this.cells(state)) {
      const { type, value } = cell;
      const earlier = (all: readonly Value[]) => all.slice(0, all.indexOf(value));
      const size = (number: number) => Math.abs(number) + Number(!Number.isInteger(number));
      const n = Number(value);
      const plainer = () => {
        if (type.kind === "part") return earlier(state.births[type.object]);
        if (type.kind === "enum") return earlier(type.values);
        if (typeof value !== "number") return value ? [type.kind === "bool" ? false : ""] : [];
        const steps = Array.from({ length: 53 }, (_, k) => Math.trunc(n - n / 2 ** k) + 0);
        return [...new Set([0, Math.sign(n), ...steps])].filter((other) => size(other) < size(n));
      };
      for (const other of plainer()) yield this.written(state, cell, other);
    }
  }

  private attribute(type: Exclude<Type, { kind: "part" }>, random: Random): Value {
    if (type.kind === "enum") return pick(type.values, random);
    if (type.kind === "string") return pick(this.strings, random);
    return type.kind === "bool" ? random.below(2) === 0 : this.number(type.kind === "int", random);
  }

  private cells(state: State): StateCell[] {
    const fields = this.model.schema.objects.flatMap(({ fields }, object) =>
      state.births[object].flatMap((part) =>
        fields.map(({ type }, index) => ({
          of: { object, part },
          index,
          type,
          value: read(state, object, index, part),
        })),
      ),
    );
    return [...fields, ...this.model.vars.map(({ type }, index) => ({ index, type, value: state.vars[index] }))];
  }

  private written(state: State, { of, index }: Pick<StateCell, "of" | "index">, value: Value): State {
    return commit(this.model, state, { ...NOTHING, writes: [{ of, index, op: "=", value }] });
  }

  private without(state: State, part: number): State {
    return commit(this.model, state, { ...NOTHING, deleted: [part] });
  }

  /** A copy of a part raises each count that the part is in. */
  private withCopy(state: State, original: number): State {
    const object = state.births.findIndex((parts) => parts.includes(original));
    const part = state.born + 1;
    const writes = this.cells(state)
      .filter(({ of }) => of?.part === original)
      .map(({ index, value }): CellWrite => ({ of: { object, part }, index, op: "=", value }));
    return commit(this.model, state, { ...NOTHING, created: [{ atom: anyPart(object), part }], writes });
  }

  /** With random fields. Nothing if a link would have no target. */
  private withNew(state: State, atoms: readonly Atom[], random: Random): State | undefined {
    const created = atoms.map((atom, i) => ({ atom, part: state.born + 1 + i }));
    const writes: CellWrite[] = [];
    for (const { atom, part } of created) {
      for (const [index, { type }] of this.model.schema.objects[atom.object].fields.entries()) {
        const fresh = created.filter((each) => type.kind === "part" && each.atom.object === type.object);
        const values =
          type.kind === "part"
            ? [...state.births[type.object], ...fresh.map((each) => each.part)]
            : [this.attribute(type, random)];
        if (values.length === 0) return undefined;
        writes.push({ of: { object: atom.object, part }, index, op: "=", value: pick(values, random) });
      }
    }
    return commit(this.model, state, { ...NOTHING, created, writes });
  }
}
