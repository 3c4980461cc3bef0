// What one declaration needs while it is being written: the schema, and names for its atoms.
import type { Schema, Type } from "../../algebra/csets/schema.ts";
import { InputError, type Place } from "../../model/errors.ts";
import { partOf } from "../../model/expressions.ts";
import type * as Syntax from "../../model/syntax.ts";
import { didYouMean } from "../../model/text/nearest.ts";
import { named, written } from "./expressions/node.ts";
import { wrap } from "./expressions/ref.ts";

export interface OpenAtom<Part> {
  readonly atom: Syntax.Atom;
  readonly part: Part;
  /** States some of the atom's fields. */
  state(fields?: object): void;
}

export class BuilderContext {
  private readonly counts = new Map<string, number>();
  private closed = false;

  constructor(
    readonly schema: Schema,
    /** The names that no variable may take. */
    private readonly isTaken: (name: string) => boolean,
  ) {}

  /** `p`, `p2`, `p3` for a Person. No reserved word has one letter. */
  fresh(after: string): string {
    const letter = /^[a-z]/i.test(after) ? after[0].toLowerCase() : "x";
    for (;;) {
      const count = (this.counts.get(letter) ?? 0) + 1;
      this.counts.set(letter, count);
      const name = count === 1 ? letter : `${letter}${count}`;
      if (!this.isTaken(name)) return name;
    }
  }

  object(name: string, place: Place): number {
    const names = this.schema.objects.map((object) => object.name);
    if (names.includes(name)) return names.indexOf(name);
    const mend = didYouMean(String(name), names, "add it to the schema");
    throw new InputError({ place, message: `there is no object "${name}"`, mend });
  }

  /** A variable that is given its name when it is first used. */
  variable<T>(name: () => string, type?: Type): T {
    const at = (place: Place): Syntax.Expr => {
      if (!this.closed) return { kind: "name", text: name(), place };
      throw new InputError({
        place,
        message: "this part or value belongs to another rule or block",
        mend: "match it again here",
      });
    };
    return wrap(this.schema, { at, type });
  }

  atom<Part>(objectName: string, place: Place): OpenAtom<Part> {
    const object = this.object(objectName, place);
    const fields: Syntax.Atom["fields"][number][] = [];
    const atom: { name?: Syntax.Name } & Syntax.Atom = { object: named(objectName, place), fields };
    const name = () => {
      atom.name ??= named(this.fresh(objectName), place);
      return atom.name.text;
    };
    const state = (given: object = {}) => {
      for (const [field, value] of Object.entries(given)) {
        const type = this.schema.objects[object].fields.find((known) => known.name === field)?.type;
        fields.push({ name: named(field, place), value: written(value, place, type) });
      }
    };
    return { atom, state, part: this.variable(name, partOf(object)) };
  }

  close(): void {
    this.closed = true;
  }
}
