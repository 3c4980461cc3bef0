// Homomorphisms by backtracking. Giving a part an image gives one to all that it links to, and the next part
// tried is the one with the fewest candidates.
import { describeRows, isRow } from "../csets/constraints.ts";
import {
  byObject,
  cell,
  linkColumn,
  memoize,
  type Part,
  parts,
  rowNamed,
  rowNumbers,
  showPart,
} from "../csets/cset.ts";
import { isVariable, sameTerm, type Term } from "../csets/terms.ts";
import type { CSet, Parts, Rows, Spec } from "../csets/types.ts";
import { AlgebraError, requireOptions } from "../errors.ts";
import { arrow, groupRows, type Homomorphism, requireSameSchema } from "./homomorphism.ts";

/** For each object, some of its rows. */
export type RowSets = readonly (readonly number[])[];

export interface Constraints {
  /** Images that are given. */
  readonly initial?: readonly (readonly [Part, number])[];
  /** Whether two rows of the domain must have different images. */
  readonly apart?: (object: number, a: number, b: number) => boolean;
  readonly allows?: (part: Part, image: number) => boolean;
}

export interface SearchOptions<S extends Spec> {
  /** Whether all parts must have different images, or the rows that must. Default: false. */
  readonly monic?: boolean | Parts<S>;
  /** Images to start from; `undefined` leaves a row free. */
  readonly initial?: Rows<S, number | undefined>;
}

const indexOf = memoize((Y: CSet) => ({
  all: rowNumbers(Y),
  /** For each object, link and target row, the rows that point there. */
  sources: Y.schema.objects.map(({ fields }, object) =>
    fields.map(({ type }, field) =>
      type.kind === "part" ? groupRows(linkColumn(Y, object, field), Y.tables[type.object].size) : [],
    ),
  ),
}));

export function* search<S extends Spec>(X: CSet<S>, Y: CSet<S>, constraints: Constraints): Generator<Homomorphism<S>> {
  requireSameSchema(X, Y);
  const { initial = [], apart, allows } = constraints;
  const { all, sources } = indexOf(Y);
  const domain = parts(X);
  const images = X.tables.map(({ size }) => new Array<number>(size).fill(-1));
  const bound = new Map<string, Term>();
  const trail: (Part | string)[] = [];

  function undo(mark: number): void {
    for (const made of trail.splice(mark)) {
      if (typeof made === "string") bound.delete(made);
      else images[made.object][made.row] = -1;
    }
  }

  function bind(term: Term, found: Term): boolean {
    if (!isVariable(term)) return sameTerm(term, found);
    const known = bound.get(term.variable);
    if (known !== undefined) return sameTerm(known, found);
    bound.set(term.variable, found);
    trail.push(term.variable);
    return true;
  }

  function assign(first: Part, firstImage: number): boolean {
    const forced: [Part, number][] = [[first, firstImage]];
    for (const [part, image] of forced) {
      const { object, row } = part;
      if (images[object][row] === image) continue;
      if (images[object][row] >= 0 || allows?.(part, image) === false) return false;
      if (apart && images[object].some((taken, other) => taken === image && apart(object, row, other))) return false;
      images[object][row] = image;
      trail.push(part);
      for (const [field, { type }] of X.schema.objects[object].fields.entries()) {
        const [term, found] = [cell(X, object, field, row), cell(Y, object, field, image)];
        if (type.kind === "part") forced.push([{ object: type.object, row: term as number }, found as number]);
        else if (!bind(term, found)) return false;
      }
    }
    return true;
  }

  function candidates({ object, row }: Part): readonly number[] {
    return X.schema.objects[object].fields.reduce((fewest, { type }, field) => {
      const target = type.kind === "part" ? images[type.object][linkColumn(X, object, field)[row]] : -1;
      const pointing = target < 0 ? fewest : sources[object][field][target];
      return pointing.length < fewest.length ? pointing : fewest;
    }, all[object]);
  }

  function choose(): { part: Part; options: readonly number[] } | undefined {
    let best: ReturnType<typeof choose>;
    for (const part of domain) {
      if (images[part.object][part.row] >= 0) continue;
      const options = candidates(part);
      if (!best || options.length < best.options.length) best = { part, options };
    }
    return best;
  }

  if (!initial.every(([part, image]) => assign(part, image))) return;
  // An explicit stack, since the depth is the size of X.
  const stack: { part: Part; options: readonly number[]; tried: number; mark: number }[] = [];
  function advance(): boolean {
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      undo(top.mark);
      if (top.tried === top.options.length) stack.pop();
      else if (assign(top.part, top.options[top.tried++])) return true;
    }
    return false;
  }
  do {
    const choice = choose();
    if (choice) stack.push({ ...choice, tried: 0, mark: trail.length });
    else yield arrow(X, Y, images);
  } while (advance());
}

/** The rows of X that a `monic` option keeps apart. */
export function distinctRows(X: CSet, monic: boolean | Parts<Spec>): RowSets {
  if (monic === true) return rowNumbers(X);
  return byObject(X.schema, monic || {}).map((rows = [], object) =>
    rows.map((row) => requireRow(X, { object, row: rowNamed(X, object, row) })),
  );
}

export function keepApart(distinct: RowSets): NonNullable<Constraints["apart"]> {
  return (object, a, b) => distinct[object].includes(a) && distinct[object].includes(b);
}

function requireRow(X: CSet, part: Part): number {
  const { size } = X.tables[part.object];
  if (isRow(part.row, size)) return part.row;
  throw new AlgebraError(`there is no ${showPart(X.schema, part)}: that table has ${describeRows(size)}`);
}

export function givenImages(X: CSet, Y: CSet, initial: Rows<Spec, number | undefined> = {}): [Part, number][] {
  requireSameSchema(X, Y);
  return byObject(X.schema, initial).flatMap((images = [], object) =>
    images.flatMap((image, row): [Part, number][] =>
      image === undefined
        ? []
        : [[{ object, row: requireRow(X, { object, row }) }, requireRow(Y, { object, row: image })]],
    ),
  );
}

/** Every homomorphism X → Y, lazily. */
export function homomorphisms<S extends Spec>(
  X: CSet<S>,
  Y: CSet<S>,
  options: SearchOptions<NoInfer<S>> = {},
): Generator<Homomorphism<S>> {
  requireOptions("a search", options, ["monic", "initial"]);
  const { monic = false, initial } = options;
  return search(X, Y, { initial: givenImages(X, Y, initial), apart: keepApart(distinctRows(X, monic)) });
}

/** Given f: A → X and g: A → Y, every h: X → Y with f ; h = g. */
export function extensions<S extends Spec>(
  f: Homomorphism<S>,
  g: Homomorphism<S>,
  apart?: Constraints["apart"],
): Generator<Homomorphism<S>> {
  const initial = parts(f.dom).map(
    ({ object, row }) => [{ object, row: f.components[object][row] }, g.components[object][row]] as const,
  );
  return search(f.codom, g.codom, { initial, apart });
}
