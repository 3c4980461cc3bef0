// An instance of a span read as atoms: a name for each part, what its fields state, and which parts differ.
import { cell, type Part, parts } from "../../algebra/csets/cset.ts";
import { openTables } from "../../algebra/csets/partial.ts";
import type { Schema, Type } from "../../algebra/csets/schema.ts";
import { isVariable, sameTerm, type Term } from "../../algebra/csets/terms.ts";
import type { CSet } from "../../algebra/csets/types.ts";
import type { RowSets } from "../../algebra/morphisms/search.ts";
import { InputError, type Place } from "../../model/errors.ts";
import type * as Syntax from "../../model/syntax.ts";
import type { BuilderContext } from "../builder/context.ts";
import { named, written } from "../builder/expressions/node.ts";

export function refuse(place: Place, message: string, mend: string): never {
  throw new InputError({ place, message, mend });
}

/** A field that an instance states. */
export interface StatedField extends Part {
  readonly field: number;
  readonly type: Type;
  readonly term: Term;
}

export type Pair = readonly [Part, Part];

export const samePart = (a: Part, b: Part): boolean => a.object === b.object && a.row === b.row;

export const targetOf = ({ type, term }: StatedField): Part | undefined =>
  type.kind === "part" ? { object: type.object, row: term as number } : undefined;

export const among = (parts: readonly Part[], part: Part): boolean => parts.some((other) => samePart(other, part));

export class NamedInstance {
  /** The total schema. */
  readonly schema: Schema;
  readonly parts: readonly Part[];
  readonly cells: readonly StatedField[];
  private readonly refs: Syntax.Expr[][];

  /** `inherited` gives the expression for each part that already has one. The others get names. */
  constructor(
    readonly instance: CSet,
    context: BuilderContext,
    readonly place: Place,
    inherited: (part: Part) => Syntax.Expr | undefined = () => undefined,
  ) {
    const open = openTables(instance);
    this.schema = open.schema;
    this.parts = parts(open);
    this.cells = this.parts.flatMap(({ object, row }) =>
      this.schema.objects[object].fields.flatMap(({ type }, field) => {
        const term = cell(open, object, field, row);
        return term === undefined ? [] : [{ object, row, field, type, term }];
      }),
    );
    this.refs = this.schema.objects.map(() => []);
    for (const part of this.parts) {
      const { object, row } = part;
      const after = instance.names?.[object][row] ?? this.schema.objects[object].name;
      this.refs[object][row] = inherited(part) ?? { kind: "name", text: context.fresh(after), place };
    }
  }

  cell(part: Part, field: number): StatedField | undefined {
    return this.cells.find((cell) => samePart(cell, part) && cell.field === field);
  }

  /** The first cell that holds a variable, which is where its value is read. */
  binder(variable: string, cells = this.cells): StatedField | undefined {
    return cells.find(({ term }) => isVariable(term) && term.variable === variable);
  }

  /** The first link from one of these parts to one of those. */
  link(from: readonly Part[], to: readonly Part[]): StatedField | undefined {
    return this.cells.find((cell) => {
      const target = targetOf(cell);
      return target && among(from, cell) && among(to, target);
    });
  }

  /** Each two parts of one object. */
  pairs(): Pair[] {
    return this.parts.flatMap((b, i) =>
      this.parts.slice(0, i).flatMap((a): Pair[] => (a.object === b.object ? [[a, b]] : [])),
    );
  }

  /** Whether two parts must differ, because one field of theirs holds different values or parts that are `apart`. */
  separates([a, b]: Pair, apart: readonly Pair[]): boolean {
    return this.cells.some((first) => {
      const second = samePart(first, a) && this.cell(b, first.field);
      if (!second || isVariable(first.term) || isVariable(second.term)) return false;
      const [x, y] = [targetOf(first), targetOf(second)];
      if (!x || !y) return !sameTerm(first.term, second.term);
      return apart.some(([p, q]) => (samePart(p, x) && samePart(q, y)) || (samePart(p, y) && samePart(q, x)));
    });
  }

  /** Of a part that is an atom. */
  name(part: Part): Syntax.Name {
    return named((this.ref(part) as Extract<Syntax.Expr, { kind: "name" }>).text, this.place);
  }

  ref({ object, row }: Part): Syntax.Expr {
    return this.refs[object][row];
  }

  read(cell: Part & { readonly field: number }): Syntax.Expr {
    return { kind: "field", of: this.ref(cell), field: this.fieldName(cell), place: this.place };
  }

  /** The value of a cell that holds no variable. */
  value(cell: StatedField): Syntax.Expr {
    const target = targetOf(cell);
    return target ? this.ref(target) : written(cell.term, this.place, cell.type);
  }

  atom(part: Part, stated: readonly { readonly cell: StatedField; readonly value: Syntax.Expr }[]): Syntax.Atom {
    return {
      name: this.name(part),
      object: named(this.schema.objects[part.object].name, this.place),
      fields: stated
        .filter(({ cell }) => samePart(cell, part))
        .map(({ cell, value }) => ({ name: this.fieldName(cell), value })),
    };
  }

  private fieldName({ object, field }: Part & { readonly field: number }): Syntax.Name {
    return named(this.schema.objects[object].fields[field].name, this.place);
  }
}

export const areApart = (distinct: RowSets, pair: Pair): boolean =>
  pair.every(({ object, row }) => distinct[object].includes(row));
