// A homomorphism is a natural transformation: a function for each object, commuting with every field.
// Every variable occurs in some part, so those functions also fix where the variables go.
import { describeRows, isRow } from "../csets/constraints.ts";
import { attributeCells, cell, parts, rowNumbers, sameSchema, showPart } from "../csets/cset.ts";
import { type Bindings, isVariable, sameTerm, showTerm, type Term } from "../csets/terms.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { AlgebraError } from "../errors.ts";

export interface Homomorphism<S extends Spec = Spec> {
  readonly dom: CSet<S>;
  readonly codom: CSet<S>;
  /** For each object and row of the domain, a row of the codomain. */
  readonly components: readonly (readonly number[])[];
}

/** The caller vouches for naturality. */
export function arrow<S extends Spec>(
  dom: CSet<S>,
  codom: CSet<S>,
  components: Homomorphism["components"],
): Homomorphism<S> {
  return Object.freeze({ dom, codom, components: Object.freeze(components.map((rows) => Object.freeze([...rows]))) });
}

export function requireSameSchema(X: CSet, Y: CSet): void {
  if (sameSchema(X.schema, Y.schema)) return;
  const mixed = sameSchema(X.schema.total ?? X.schema, Y.schema.total ?? Y.schema);
  throw new AlgebraError(
    mixed ? "one instance is partial and the other total: use toPartial" : "the instances have different schemas",
  );
}

/** Why these components are not a homomorphism, if they are not. */
export function unnatural(f: Homomorphism): string | undefined {
  const { dom, codom, components } = f;
  for (const [object, { name }] of dom.schema.objects.entries()) {
    const [{ size }, room] = [dom.tables[object], codom.tables[object].size];
    if (components[object].length !== size) return `${name} needs ${size} images, not ${components[object].length}`;
    const row = components[object].findIndex((image) => !isRow(image, room));
    if (row >= 0)
      return `${name} ${row} goes to ${components[object][row]}, but the codomain has ${describeRows(room)}`;
  }
  const bound = bindings(f);
  for (const { object, row } of parts(dom)) {
    for (const [field, { name, type }] of dom.schema.objects[object].fields.entries()) {
      const term = cell(dom, object, field, row);
      const sent = type.kind === "part" ? components[type.object][term as number] : send(term, bound);
      const image = components[object][row];
      const found = cell(codom, object, field, image);
      if (sameTerm(sent, found)) continue;
      const [from, to] = [row, image].map((row) => showPart(dom.schema, { object, row }));
      return `${from} goes to ${to}, whose ${name} is ${showTerm(found)} and not ${showTerm(sent)}`;
    }
  }
  return undefined;
}

function send(term: Term, bound: Bindings): Term {
  return isVariable(term) ? (bound.get(term.variable) ?? term) : term;
}

export function natural<S extends Spec>(f: Homomorphism<S>): Homomorphism<S> {
  requireSameSchema(f.dom, f.codom);
  const why = unnatural(f);
  if (why) throw new AlgebraError(`not a homomorphism: ${why}`);
  return f;
}

/** Where each variable of the domain goes. */
export function bindings({ dom, codom, components }: Homomorphism): Bindings {
  return new Map(
    attributeCells(dom).flatMap(({ object, field, row, term }) =>
      isVariable(term) ? [[term.variable, cell(codom, object, field, components[object][row])]] : [],
    ),
  );
}

export function identity<S extends Spec>(X: CSet<S>): Homomorphism<S> {
  return arrow(X, X, rowNumbers(X));
}

/** In diagram order: `compose(f, g)` is f and then g. */
export function compose<S extends Spec>(first: Homomorphism<S>, ...rest: Homomorphism<S>[]): Homomorphism<S> {
  return rest.reduce((f, g) => {
    requireEqual(f.codom, g.dom, "to compose, each map must start where the one before ends");
    const components = f.components.map((rows, object) => rows.map((row) => g.components[object][row]));
    return arrow(f.dom, g.codom, components);
  }, first);
}

/** Row for row, not up to isomorphism. */
export function sameInstance(X: CSet, Y: CSet): boolean {
  if (X === Y) return true;
  return (
    sameSchema(X.schema, Y.schema) &&
    X.tables.every(
      ({ size, columns }, object) =>
        size === Y.tables[object].size &&
        columns.every((column, field) => column.every((term, row) => sameTerm(term, cell(Y, object, field, row)))),
    )
  );
}

export function requireEqual(X: CSet, Y: CSet, otherwise: string): void {
  requireSameSchema(X, Y);
  if (!sameInstance(X, Y)) throw new AlgebraError(otherwise);
}

export function sameMap(f: Homomorphism, g: Homomorphism): boolean {
  return (
    sameInstance(f.dom, g.dom) &&
    sameInstance(f.codom, g.codom) &&
    f.components.every((rows, object) => rows.every((image, row) => image === g.components[object][row]))
  );
}

/** For each object and row of the codomain, the rows that go there. */
export function fibres({ codom, components }: Homomorphism): number[][][] {
  return codom.tables.map(({ size }, object) => groupRows(components[object], size));
}

export function groupRows(images: readonly number[], size: number): number[][] {
  const groups = Array.from({ length: size }, (): number[] => []);
  for (const [row, image] of images.entries()) groups[image].push(row);
  return groups;
}

export function isMonic(f: Homomorphism): boolean {
  return f.components.every((rows) => new Set(rows).size === rows.length);
}

export function isEpic(f: Homomorphism): boolean {
  return f.components.every((rows, object) => new Set(rows).size === f.codom.tables[object].size);
}
