// What a firing or a `set` does. All of it is worked out on the state before, and only then committed.
import { links, linksInto, type Value } from "../../algebra/csets/schema.ts";
import { atomRef, freeVariables } from "../../model/expressions.ts";
import type { Assignment, Atom, Creation, Expr, Rule } from "../../model/model.ts";
import { exactInt } from "../../model/operators.ts";
import { RealList } from "../../runtime/structures/arrays.ts";
import { signature } from "../plan/matching/terms.ts";
import type { FieldRef } from "../plan/storage/layout.ts";
import { type Emitter, nameOf } from "./emitter.ts";
import type { Expressions } from "./expressions.ts";
import { and, around, block, type Code, or, when } from "./js/code.ts";
import type { Drawn } from "./matching/eager.ts";
import type { Writes } from "./storage/writes.ts";

export interface Change extends Pick<Rule, "lets" | "creations" | "assignments" | "dangling"> {
  readonly deleted: readonly Atom[];
  /** What the pattern fixes about the field at the end of a path. */
  readonly factOf?: (field: Expr) => Value | undefined;
}

/** Something that two firings may contend for. They conflict over it unless both take it as `shared`. */
export interface Claim {
  readonly resource: string;
  readonly slot: string;
  readonly shared: boolean;
  /** The part, as the rule names it. */
  readonly of?: Expr;
}

/** A value that has been worked out: a literal, or a local that a round must keep. */
interface Operand {
  readonly code: string;
  readonly constant?: Value;
  readonly of?: Expr;
  /** Whether it may stand for a part that is yet to be made, as minus one less its place among the creations. */
  readonly mayBeNew?: boolean;
}

interface Write {
  readonly assignment: Assignment;
  readonly ref?: FieldRef;
  readonly part: string;
  readonly value: Operand;
}

interface Birth {
  readonly creation: Creation;
  readonly values: readonly Operand[];
  /** For `N of`: how many, and where their values start in the batch. */
  readonly many?: { readonly count: string; readonly first: string };
}

const hasRepeats = (items: number[]) => new Set(items).size < items.length;

export const batchOf = (g: Emitter): string =>
  g.unit.once("batch", () => g.unit.structure("batch", () => new RealList()));

export function uniqueFault(g: Emitter, { table, field }: FieldRef): Code {
  const { name, fields } = g.layout.model.schema.objects[table];
  return g.fault(`two parts of ${name} would point at one target through the unique link "${fields[field].name}"`);
}

export function countOf(scope: Expressions, name: string, count: Expr): Code {
  return [
    `const ${name} = ${scope.stated(count)};`,
    block(`if (${name} < 0)`, scope.g.fault('"{} of" is a negative number of parts', name)),
  ];
}

export class Effect {
  /** Declares `locals`, and fails on two writes that cannot both hold. */
  readonly evaluate: Code[] = [];
  readonly locals: { readonly name: string; readonly whole: boolean }[] = [];
  private readonly g: Emitter;
  private readonly store: Writes;
  private readonly change: Change;
  private readonly writes: Write[];
  private readonly births: Birth[];

  constructor(store: Writes, scope: Expressions, change: Change) {
    const { g } = store;
    this.g = g;
    this.store = store;
    this.change = change;
    const novel = new Set(change.creations.map(({ atom }) => atom.id));
    change.creations.forEach(({ atom }, i) => {
      if (atom.name) this.evaluate.push(`const ${nameOf(atom)} = ${-1 - i};`);
    });
    const mayBeNew = (expr: Expr) => expr.type.kind === "part" && [...freeVariables(expr)].some((id) => novel.has(id));
    for (const { variable, value } of change.lets) {
      this.evaluate.push(`const ${nameOf(variable)} = ${scope.stated(value)};`);
      if (mayBeNew(value)) novel.add(variable.id);
    }
    const operand = (expr: Expr): Operand => {
      const code = scope.statedNumber(expr);
      if (expr.kind === "constant") return { code, constant: expr.value };
      const isName = expr.kind === "variable" && code === nameOf(expr);
      const name = isName ? code : g.unit.fresh("value");
      if (!isName) this.evaluate.push(`const ${name} = ${code};`);
      if (!this.locals.some((local) => local.name === name))
        this.locals.push({ name, whole: expr.type.kind !== "int" && expr.type.kind !== "real" });
      return { code: name, of: expr, mayBeNew: mayBeNew(expr) };
    };

    this.births = change.creations.map((creation): Birth => {
      const { count, atom } = creation;
      if (!count) return { creation, values: atom.fields.map(({ value }) => operand(value)) };
      const many = { count: g.unit.fresh("count"), first: g.unit.fresh("first") };
      this.locals.push({ name: many.count, whole: true }, { name: many.first, whole: true });
      const batch = batchOf(g);
      const pushes = atom.fields.map(({ value }) => `${batch}.push(${scope.statedNumber(value)});`);
      this.evaluate.push(
        countOf(scope, many.count, count),
        g.unit.reserve(atom.object, many.count),
        `const ${many.first} = ${batch}.size;`,
        around(`for (let i = 0; i < ${many.count}; i++)`, pushes),
      );
      const values = atom.fields.map(({ value }, field) => {
        const item = `${batch}.items[${many.first} + i * ${atom.fields.length} + ${field}]`;
        return { code: value.type.kind === "part" ? `(${item} | 0)` : item, mayBeNew: mayBeNew(value) };
      });
      return { creation, values, many };
    });
    this.writes = change.assignments.map((assignment) => {
      const { target } = assignment;
      const ref = target.kind === "field" ? { table: target.object, field: target.field } : undefined;
      const part = target.kind === "field" ? operand(target.of).code : "0";
      return { assignment, ref, part, value: operand(assignment.value) };
    });
    this.gone = change.deleted.map((atom) => ({ table: atom.object, atom, part: operand(atomRef(atom)).code }));
    this.writes.forEach((b, i) => {
      for (const a of this.writes.slice(0, i)) {
        if (this.resource(a) !== this.resource(b) || (a.assignment.op !== "=" && b.assignment.op !== "=")) continue;
        const { target } = a.assignment;
        const { model } = g.layout;
        const name =
          target.kind === "var"
            ? model.vars[target.index].name
            : model.schema.objects[target.object].fields[target.field].name;
        this.evaluate.push(
          block(`if (${a.part} === ${b.part})`, g.fault(`"${name}" is set twice at once, and only += and -= add up`)),
        );
      }
    });
  }

  readonly gone: readonly { readonly table: number; readonly atom: Atom; readonly part: string }[];

  get creates(): boolean {
    return this.births.length > 0;
  }

  get usesBatch(): boolean {
    return this.births.some(({ many }) => many);
  }

  /** Gives back the room that a rejected firing took in the batch. */
  get discard(): Code {
    const [first] = this.births.flatMap(({ many }) => many?.first ?? []);
    return first !== undefined && `${batchOf(this.g)}.size = ${first};`;
  }

  /** Runs `broken` if two parts would be left on one unique target. */
  checkUnique(broken: (link: FieldRef) => Code): Code {
    const { g } = this;
    return this.uniqueLinks().map((link) => {
      const owner = g.layout.reverse(link);
      const leaving = [...this.goneFrom(link.table), ...this.writesTo(link).map(({ part }) => part)];
      const isTaken = (target: string) => {
        const stays = leaving.map((part) => `${g.read(owner, target)} !== ${part}`);
        return and([`${target} > 0`, `${g.owned(owner, target)} !== 0`, ...stays]);
      };
      const takers =
        this.writesTo(link).length + this.birthsOf(link.table).reduce((n, { many }) => n + (many ? 2 : 1), 0);
      const occupied = this.eachTarget(link, (target, of) => {
        const isFree = of && this.change.factOf?.(g.layout.read(of, owner.field)) === false;
        return !isFree && block(`if (${isTaken(target)})`, broken(link));
      });
      if (takers < 2) return occupied;
      const gathered = this.eachTarget(link, (target) => `taken.push(${target});`);
      return [
        occupied,
        block("", "const taken = [];", gathered, block(`if (${g.unit.constant(hasRepeats)}(taken))`, broken(link))),
      ];
    });
  }

  /** Runs `claim` for all that this firing needs of the state as it is. */
  eachClaim(claim: (claim: Claim) => Code): Code {
    const { schema } = this.g.layout.model;
    const existing = (slot: string, code: Code) => around(`if (${slot} > 0)`, code);
    const blocks = this.change.dangling === "block";
    return [
      this.gone.map(({ table, part: slot, atom }) => [
        claim({ resource: `part ${table}`, slot, shared: false, of: atomRef(atom) }),
        blocks &&
          linksInto(schema, table).length > 0 &&
          claim({ resource: `target ${table}`, slot, shared: false, of: atomRef(atom) }),
      ]),
      this.writes.map((write) => {
        const { target, op } = write.assignment;
        return claim({
          resource: this.resource(write),
          slot: write.part,
          shared: op !== "=",
          of: target.kind === "field" ? target.of : undefined,
        });
      }),
      links(schema).map(({ object, field, target, unique }) =>
        this.eachTarget({ table: object, field }, (slot, of) =>
          existing(slot, [
            unique && claim({ resource: `unique ${object} ${field}`, slot, shared: false, of }),
            claim({ resource: `target ${target}`, slot, shared: true, of }),
          ]),
        ),
      ),
    ];
  }

  /**
   * The creations and writes. Triggers go to the journal if `noted`; otherwise they are returned, to be run
   * after the deletions. If `logged`, each new part's birth and the number of its creation are pushed on `born`.
   */
  commit(noted: boolean, logged = false, drawn?: Drawn): { code: Code; triggers: Code } {
    const { g, store } = this;
    const triggers: Code[] = [];
    const slots = this.births.map(({ many }) => (many ? "0" : g.unit.fresh("made")));
    const resolve = ({ code, mayBeNew }: Operand) =>
      mayBeNew ? `(${slots.reduce((rest, slot, i) => `${code} === ${-1 - i} ? ${slot} : ${rest}`, code)})` : code;

    const allocations = this.births.map(
      ({ creation, many }, i) => !many && `const ${slots[i]} = ${store.allocate(creation.atom.object)};`,
    );
    const creations = this.births.map(({ creation: { atom }, values, many }, i) => {
      const make = (slot: string) => [
        store.create(atom.object, slot, values.map(resolve), many ? undefined : drawn),
        logged && `born.push(S.born, ${i});`,
      ];
      if (many) {
        const slot = `const made = ${store.allocate(atom.object)};`;
        return block(
          `for (let i = 0; i < ${many.count}; i++)`,
          slot,
          make("made"),
          store.noteExistence(atom.object, "made", true),
        );
      }
      if (noted) return [make(slots[i]), store.noteExistence(atom.object, slots[i], true)];
      const known = new Map(
        values.flatMap(({ constant }, field) => (constant === undefined ? [] : [[field, constant] as const])),
      );
      triggers.push(store.triggers.existence(atom.object, slots[i], true, known));
      return make(slots[i]);
    });

    const writes = this.writes.map(({ assignment: { target, op }, ref, part, value }) => {
      const old = g.unit.fresh("old");
      const sum = `${old} ${op[0]} ${value.code}`;
      const now = op === "=" ? resolve(value) : target.type.kind === "int" ? g.risky(exactInt, sum) : sum;
      if (target.kind === "var") {
        if (!noted) triggers.push(store.varWritten(target.index, old));
        return [
          `const ${old} = V[${target.index}];`,
          `V[${target.index}] = ${now};`,
          noted && store.noteVar(target.index, old),
        ];
      }
      const field = ref as FieldRef;
      const was = op === "=" ? this.change.factOf?.(target) : undefined;
      const known = { old: was, now: op === "=" ? value.constant : undefined };
      if (!noted) triggers.push(store.triggers.written(field, part, old, known));
      return [
        `const ${old} = ${was === undefined || noted ? g.read(field, part) : g.literal(target.type, was)};`,
        when(
          this.stays(field, part),
          store.set(field, part, now, known, drawn),
          noted && store.noteWritten(field, part, old),
        ),
      ];
    });
    return { code: [allocations, creations, writes], triggers };
  }

  /** All of one firing on its own, with its triggers. */
  commitAlone(drawn?: Drawn): Code {
    const { g, store, change } = this;
    const { code, triggers } = this.commit(false, g.logs, drawn);
    const written = (atom: Atom, field: number) => this.writesTo({ table: atom.object, field }).length > 0;
    const factsOf = (atom: Atom) =>
      new Map(
        g.layout.model.schema.objects[atom.object].fields.flatMap((_, field) => {
          const value = written(atom, field) ? undefined : change.factOf?.(g.layout.read(atomRef(atom), field));
          return value === undefined ? [] : [[field, value] as const];
        }),
      );
    // Batches, cascades and writes to keys leave slots in the journal.
    const notes = (table: number) =>
      this.usesBatch || change.dangling === "cascade" || this.writes.some(({ ref }) => ref?.table === table);
    const closes = (table: number) => g.dense.has(table) && this.goneFrom(table).length === 1 && !notes(table);
    return [
      code,
      this.gone.map(({ table, part, atom }) => [
        store.erase(table, part, factsOf(atom), drawn),
        !closes(table) && store.gaps.open(table, part, false),
      ]),
      change.dangling === "cascade" && this.gone.map(({ table, part }) => store.cascade(table, part, false)),
      this.usesBatch && `${batchOf(g)}.size = 0;`,
      this.gone.map(({ table, part, atom }) => store.triggers.existence(table, part, false, factsOf(atom))),
      triggers,
      this.gone.map(({ table, part }) => closes(table) && store.gaps.close(table, part)),
    ];
  }

  private resource({ assignment: { target } }: Write): string {
    return target.kind === "var" ? signature(target) : `field ${target.object} ${target.field}`;
  }

  private uniqueLinks(): FieldRef[] {
    return links(this.g.layout.model.schema).flatMap(({ object, field, unique }) =>
      unique ? [{ table: object, field }] : [],
    );
  }

  private goneFrom(table: number): string[] {
    return this.gone.filter((each) => each.table === table).map(({ part }) => part);
  }

  private writesTo({ table, field }: FieldRef): Write[] {
    return this.writes.filter(({ ref }) => ref?.table === table && ref.field === field);
  }

  private birthsOf(table: number): Birth[] {
    return this.births.filter(({ creation }) => creation.atom.object === table);
  }

  /** A link of a part that this firing deletes is left alone, so that it takes no target. */
  private stays(ref: FieldRef, part: string): string {
    const going = this.g.layout.plan(ref).type.kind === "part" ? this.goneFrom(ref.table) : [];
    return going.length === 0 ? "true" : `!${or(going.map((other) => `${other} === ${part}`))}`;
  }

  /** Runs `body` for each target at which this firing points a link. */
  private eachTarget(link: FieldRef, body: (target: string, of?: Expr) => Code): Code {
    return [
      this.writesTo(link).map(({ part, value }) => when(this.stays(link, part), body(value.code, value.of))),
      this.birthsOf(link.table).map(({ values, many }) => {
        const code = body(values[link.field].code, values[link.field].of);
        return many ? around(`for (let i = 0; i < ${many.count}; i++)`, code) : code;
      }),
    ];
  }
}
