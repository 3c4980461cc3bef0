// What makes tables an instance: typed cells, links that land, `unique`, and the equations.

import { AlgebraError, ConstraintError } from "../errors.ts";
import { admits, describeType, follow, linkColumn, pathNames, sameType } from "./cset.ts";
import { type AttributeType, links } from "./schema.ts";
import { isVariable, sameTerm, showTerm, type Term } from "./terms.ts";
import type { CSet, Spec } from "./types.ts";

/** Throws unless every cell that is filled has its field's type, and every variable has one type. */
export function checkTypes(X: CSet<Spec, Term | undefined>): void {
  const typeOf = new Map<string, AttributeType>();
  for (const [object, { name, fields }] of X.schema.objects.entries()) {
    for (const [field, { name: fieldName, type }] of fields.entries()) {
      for (const [row, term] of X.tables[object].columns[field].entries()) {
        if (term === undefined) continue;
        const wrong = (why: string) => new AlgebraError(`${fieldName} of ${name} ${row} is ${showTerm(term)}, ${why}`);
        if (type.kind === "part") {
          const { size } = X.tables[type.object];
          if (!isRow(term, size)) throw wrong(`but ${X.schema.objects[type.object].name} has ${describeRows(size)}`);
        } else if (isVariable(term)) {
          const other = typeOf.get(term.variable) ?? type;
          if (!sameType(type, other)) throw wrong(`which elsewhere is ${describeType(other)}`);
          typeOf.set(term.variable, type);
        } else if (!admits(type, term)) throw wrong(`which is not ${describeType(type)}`);
      }
    }
  }
}

export function isRow(value: unknown, size: number): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value < size;
}

export function describeRows(size: number, first = 0): string {
  if (size === 0) return "no rows";
  return size === 1 ? `only row ${first}` : `rows ${first} to ${first + size - 1}`;
}

/** Each breach of a `unique` link or an equation, in words, with rows counted from `first`. */
export function* violations(X: CSet, first = 0): Generator<string> {
  const { objects, equations } = X.schema;
  const part = (object: number, row: number) => `${objects[object].name} ${row + first}`;
  for (const { object, field, target } of links(X.schema).filter((link) => link.unique)) {
    const holders = new Int32Array(X.tables[target].size).fill(-1);
    for (const [row, to] of linkColumn(X, object, field).entries()) {
      const holder = holders[to];
      if (holder < 0) holders[to] = row;
      else {
        const link = `${objects[object].name}.${objects[object].fields[field].name}`;
        yield `${link} is unique, but ${part(object, holder)} and ${part(object, row)} both point at ${part(target, to)}`;
      }
    }
  }
  for (const { object, left, right } of equations) {
    const side = (path: readonly number[]) => [objects[object].name, ...pathNames(X.schema, object, path)].join(".");
    for (let row = 0; row < X.tables[object].size; row++) {
      if (sameTerm(follow(X, { object, row }, left), follow(X, { object, row }, right))) continue;
      yield `${part(object, row)} breaks the equation ${side(left)} == ${side(right)}`;
    }
  }
}

export function checked<X extends CSet>(X: X): X {
  const [violation] = violations(X);
  if (violation) throw new ConstraintError(violation);
  return X;
}
