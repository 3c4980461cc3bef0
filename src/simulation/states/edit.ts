// Changing a state by hand: a draft whose parts are plain records and whose links are references to other records.
import { objectNamed } from "../../algebra/csets/cset.ts";
import { links, type Value } from "../../algebra/csets/schema.ts";
import type { ObjectName, Spec, TargetOf, ValueOf } from "../../algebra/csets/types.ts";
import { InputError } from "../../model/errors.ts";
import type { Model } from "../../model/model.ts";
import type { State } from "../../model/state.ts";
import type { Vars } from "../../model/values/typed.ts";
import type { Random } from "../../random/random.ts";
import { defaulter, fitInstance, fitVars, type Refuse } from "./conform.ts";

/** With a schema that the compiler does not know, fields are checked when the edit ends. */
export type DraftPart<S extends Spec, O extends keyof S> = string extends keyof S
  ? Record<string, unknown>
  : {
      -readonly [F in keyof S[O]]: [TargetOf<S[O][F]>] extends [never]
        ? ValueOf<S[O][F]>
        : DraftPart<S, TargetOf<S[O][F]> & keyof S>;
    };

export interface Draft<S extends Spec = Spec, V extends Vars = Vars> {
  readonly vars: V;
  /** Oldest first. */
  parts<O extends ObjectName<S>>(object: O): DraftPart<S, O>[];
  /** The part with this birth number. */
  part<O extends ObjectName<S>>(object: O, birth: number): DraftPart<S, O>;
  birthOf(part: object): number;
  /** Fields that are left out take their defaults. */
  create<O extends ObjectName<S>>(object: O, fields?: Partial<DraftPart<S, O>>): DraftPart<S, O>;
  /** With `cascade`, the parts that point at it when the edit ends go too. */
  delete(part: object, options?: { readonly cascade?: boolean }): void;
}

type PartRecord = Record<string, unknown>;

const refuse: Refuse = (message, mend) => new InputError({ message: `this edit is refused: ${message}`, mend });

class DraftWorld implements Draft {
  readonly vars: Record<string, Value>;
  private readonly model: Model;
  /** For each object, its living parts by birth, oldest first. */
  private readonly tables: Map<number, PartRecord>[];
  private readonly known = new Map<unknown, { object: number; birth: number }>();
  private readonly cascading = new Set<unknown>();
  private readonly defaultOf: (object: number, field: number) => Value;
  private born: number;

  constructor(model: Model, { instance, births, born, vars }: State, time: number, random: Random) {
    const { objects } = model.schema;
    this.model = model;
    this.born = born;
    this.vars = Object.fromEntries(model.vars.map(({ name }, index) => [name, vars[index]]));
    this.defaultOf = defaulter(model, vars, time, random, refuse);
    this.tables = objects.map(() => new Map());
    const parts = instance.tables.map(({ columns }, object) =>
      births[object].map((birth, row) => this.add(object, birth, (field) => columns[field][row])),
    );
    for (const { object, field, target } of links(model.schema)) {
      const { name } = objects[object].fields[field];
      for (const part of parts[object]) part[name] = parts[target][part[name] as number];
    }
  }

  parts(object: string): PartRecord[] {
    return [...this.tables[objectNamed(this.model.schema, object)].values()];
  }

  part(object: string, birth: number): PartRecord {
    const part = this.tables[objectNamed(this.model.schema, object)].get(birth);
    if (!part) throw refuse(`there is no ${object} ${birth}`);
    return part;
  }

  birthOf(part: object): number {
    return this.find(part).birth;
  }

  create(name: string, given: PartRecord = {}): PartRecord {
    const object = objectNamed(this.model.schema, name);
    const { fields } = this.model.schema.objects[object];
    const values = new Map(Object.entries(given));
    const part = this.add(
      object,
      ++this.born,
      (field) => values.get(fields[field].name) ?? this.defaultOf(object, field),
    );
    this.checkNames(object, given);
    return part;
  }

  delete(part: object, { cascade = false } = {}): void {
    const { object, birth } = this.find(part);
    this.tables[object].delete(birth);
    if (cascade) this.cascading.add(part);
  }

  finish(): State {
    const { schema } = this.model;
    this.cascade();
    const parts = this.tables.map((table) => [...table.values()]);
    const rows = parts.map((list) => new Map<unknown, number>(list.map((part, row) => [part, row])));
    const tables = schema.objects.map(({ name: owner, fields }, object) => {
      for (const part of parts[object]) this.checkNames(object, part);
      const columns = fields.map(({ name, type }) =>
        parts[object].map((part) => {
          if (type.kind !== "part") return part[name] as Value;
          const row = rows[type.object].get(part[name]);
          if (row !== undefined) return row;
          const link = `${name} of ${owner} ${this.birthOf(part)}`;
          throw this.known.get(part[name])?.object === type.object
            ? refuse(
                `${link} points at a deleted part`,
                "delete that with { cascade: true }, or point the link elsewhere",
              )
            : refuse(`${link} must be one of the draft's parts of ${schema.objects[type.object].name}`);
        }),
      );
      return { size: parts[object].length, columns };
    });
    return {
      instance: fitInstance(schema, { schema, tables }, refuse),
      births: this.tables.map((table) => [...table.keys()]),
      born: this.born,
      vars: fitVars(this.model, Object.entries(this.vars), refuse),
    };
  }

  private cascade(): void {
    if (this.cascading.size === 0) return;
    const { schema } = this.model;
    const sources = new Map<unknown, PartRecord[]>();
    for (const { object, field } of links(schema)) {
      for (const part of this.tables[object].values()) {
        const target = part[schema.objects[object].fields[field].name];
        if (!sources.get(target)?.push(part)) sources.set(target, [part]);
      }
    }
    for (const gone of this.cascading) for (const part of sources.get(gone) ?? []) this.delete(part, { cascade: true });
  }

  private add(object: number, birth: number, value: (field: number) => unknown): PartRecord {
    const part = Object.fromEntries(this.model.schema.objects[object].fields.map(({ name }, i) => [name, value(i)]));
    this.tables[object].set(birth, part);
    this.known.set(part, { object, birth });
    return part;
  }

  private find(part: object): { object: number; birth: number } {
    const found = this.known.get(part);
    if (!found) throw refuse("it names a part that is not one of its draft's");
    return found;
  }

  private checkNames(object: number, part: PartRecord): void {
    const { name, fields } = this.model.schema.objects[object];
    const extra = Object.keys(part).find((key) => !fields.some((field) => field.name === key));
    if (extra === undefined) return;
    throw refuse(`${name} has no field ${extra}`, `it has ${fields.map((field) => field.name).join(", ") || "none"}`);
  }
}

/** The state after `change`. Parts keep their births, and new ones are born in the order of their making. */
export function edited<S extends Spec, V extends Vars>(
  model: Model,
  state: State,
  time: number,
  random: Random,
  change: (draft: Draft<S, V>) => void,
): State {
  const world = new DraftWorld(model, state, time, random);
  const result: unknown = change(world as Draft as Draft<S, V>);
  if (result instanceof Promise) throw refuse("its function is async, and the draft lasts only until it returns");
  return world.finish();
}
