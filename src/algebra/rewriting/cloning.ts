// The cloning that a partial rule does in a total state, as a step of its own. On partial forms, a final pullback
// complement would give an edge at a cloned vertex a second source, where the edge itself must be copied.
//
//   L ←── L′ ←↩ I      L′ is L with its clones, so what is left of the rule only deletes, creates and merges.
//   │     │
//   G ←── G′
import { cell, follow, linkColumn, type Part, parts, range, rowNumbers, showPart, tabulate } from "../csets/cset.ts";
import { openTables, toPartial, toTotal } from "../csets/partial.ts";
import { representable } from "../csets/representable.ts";
import { type Link, links, type Schema } from "../csets/schema.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { AlgebraError, ConstraintError } from "../errors.ts";
import { fibres, type Homomorphism } from "../morphisms/homomorphism.ts";
import { fromComponents } from "../morphisms/maps.ts";
import { imageOf, reaching } from "../morphisms/subobjects.ts";

/** The parts of L that I has more than once. */
export function clonedParts(l: Homomorphism): Part[] {
  const over = fibres(l);
  return parts(openTables(l.codom)).filter(({ object, row }) => over[object][row].length > 1);
}

/** The parts of L that have no copies but those in I: it deletes or clones them, or L links them to a cloned part. */
export function settledParts(l: Homomorphism): Part[] {
  const [L, over] = [openTables(l.codom), fibres(l)];
  const leadsToClone = ({ object, row }: Part) =>
    L.schema.objects[object].fields.some(
      ({ type }, field) => type.kind === "part" && over[type.object][cell(L, object, field, row) as number]?.length > 1,
    );
  return parts(L).filter((part) => over[part.object][part.row].length !== 1 || leadsToClone(part));
}

/** Whether a link that L does not state points at a part that is cloned. */
export function inheritsLinks(l: Homomorphism, m: Homomorphism): boolean {
  const [L, G] = [openTables(m.dom), openTables(m.codom)];
  const cloned = clonedParts(l).map((part) => imageOf(m, part));
  return links(G.schema).some(({ object, field, target }) =>
    G.tables[object].columns[field].some(
      (to, from) =>
        cloned.some((part) => part.object === target && part.row === to) &&
        !m.components[object].some((image, row) => image === from && cell(L, object, field, row) !== undefined),
    ),
  );
}

/** I → L′ → L. L's rows keep their numbers in L′, each for its first row in I, and the clones follow. */
function factor<S extends Spec>(l: Homomorphism<S>): [Homomorphism<S>, Homomorphism<S>] {
  const [I, L, over] = [openTables<S>(l.dom), openTables<S>(l.codom), fibres(l)];
  const rows = L.tables.map((_, object) => [
    ...over[object].map(([kept], row) => ({ row, kept })),
    ...over[object].flatMap((copies, row) => copies.slice(1).map((kept) => ({ row, kept }))),
  ]);
  const into = rowNumbers(I).map((all, object) => all.map((i) => rows[object].findIndex(({ kept }) => kept === i)));
  const middle = toPartial(
    tabulate(L.schema, rows, ({ row, kept }, object, field, type) => {
      const to = cell(I, object, field, kept);
      return type.kind === "part" && to !== undefined ? into[type.object][to as number] : cell(L, object, field, row);
    }),
  );
  const onto = rows.map((listed) => listed.map(({ row }) => row));
  return [fromComponents<S>(l.dom, middle, into), fromComponents<S>(middle, l.codom, onto)];
}

interface LinkPath {
  readonly fields: readonly number[];
  readonly end: number;
}

/** The paths from an object along some links, one for each that the equations tell apart, and the number of any path. */
function pathsAlong(schema: Schema, along: readonly Link[], start: number) {
  const out = schema.objects.map((_, object) => along.filter((link) => link.object === object));
  const renumbered = (object: number, [field, ...rest]: readonly number[]): number[] => {
    if (field === undefined) return [];
    const index = out[object].findIndex((link) => link.field === field);
    return index < 0 ? [-1] : [index, ...renumbered(out[object][index].target, rest)];
  };
  const objects = schema.objects.map(({ name, fields }, object) => ({
    name,
    fields: out[object].map(({ field }) => fields[field]),
  }));
  const equations = schema.equations
    .map(({ object, left, right }) => ({ object, left: renumbered(object, left), right: renumbered(object, right) }))
    .filter(({ left, right }) => ![...left, ...right].includes(-1));
  const shape = representable({ objects, equations }, objects[start].name);

  const paths = [{ fields: [] as number[], end: start, row: 0, next: new Map<number, number>() }];
  for (const path of paths) {
    for (const [index, { field, target: end }] of out[path.end].entries()) {
      const row = linkColumn(shape, path.end, index)[path.row];
      const known = paths.findIndex((other) => other.end === end && other.row === row);
      path.next.set(field, known < 0 ? paths.length : known);
      if (known < 0) paths.push({ fields: [...path.fields, field], end, row, next: new Map() });
    }
  }
  const numberOf = (fields: readonly number[]) => fields.reduce((at, field) => paths[at].next.get(field) as number, 0);
  return { paths: paths as readonly LinkPath[], numberOf };
}

/** A part of G′: a row of G, and at each path from it the clone that the path ends at, or `ORIGINAL`. */
interface Choice {
  readonly row: number;
  readonly clones: readonly number[];
}

const ORIGINAL = -1;

/** The maps I ↪ L′, L′ → G′ and G′ → G, between partial forms. */
export function cloned<S extends Spec>(l: Homomorphism<S>, m: Homomorphism<S>) {
  if (openTables(m.codom).tables.some(({ columns }) => columns.some((column) => column.includes(undefined)))) {
    throw new AlgebraError("to copy what points at a clone, the state must have no open field");
  }
  const [rest, fold] = factor(l);
  const [G, middle] = [toTotal<S>(m.codom), openTables<S>(fold.dom)];
  const { schema } = G;
  const rowInG = ({ object, row }: Part) => m.components[object][fold.components[object][row]];
  const cloneAt = ({ object, row }: Part) => (row < l.codom.tables[object].size ? ORIGINAL : row);
  const clones = parts(middle).filter((part) => cloneAt(part) !== ORIGINAL);
  const copied = reaching(
    G,
    clones.map((part) => ({ ...part, row: rowInG(part) })),
  );
  const along = links(schema).filter(({ object, field, target }) =>
    linkColumn(G, object, field).some((to) => copied[target][to]),
  );
  const shapes = schema.objects.map((_, object) => copied[object].includes(true) && pathsAlong(schema, along, object));

  const choices = (object: number, row: number): Choice[] => {
    const shape = copied[object][row] && shapes[object];
    const options = (shape ? shape.paths : []).map(({ fields, end }) => {
      const at = follow(G, { object, row }, fields);
      return [ORIGINAL, ...clones.filter((part) => part.object === end && rowInG(part) === at).map(cloneAt)];
    });
    return options
      .reduce<number[][]>((made, each) => made.flatMap((before) => each.map((clone) => [...before, clone])), [[]])
      .map((clones) => ({ row, clones }));
  };
  const linked = ({ row: from, clones }: Choice, object: number, field: number, target: number): Choice => {
    const row = linkColumn(G, object, field)[from];
    const [ours, theirs] = [shapes[object], copied[target][row] && shapes[target]];
    if (!ours || !theirs) return { row, clones: [] };
    return { row, clones: theirs.paths.map(({ fields }) => clones[ours.numberOf([field, ...fields])]) };
  };
  const instanceOf = (copies: readonly Choice[][]): CSet<S> => {
    const key = ({ row, clones }: Choice) => `${row} ${clones}`;
    const numbers = copies.map((listed) => new Map(listed.map((copy, index) => [key(copy), index])));
    return tabulate(schema, copies, (copy, object, field, type) =>
      type.kind === "part"
        ? (numbers[type.object].get(key(linked(copy, object, field, type.object))) as number)
        : cell(G, object, field, copy.row),
    );
  };

  let copies = rowNumbers(G).map((rows, object) => rows.flatMap((row) => choices(object, row)));
  const standsFor = (copy: Choice, part: Part) =>
    copy.row === rowInG(part) && (copy.clones[0] ?? ORIGINAL) === cloneAt(part);
  /** Takes out some of the copies that stand for each of these parts of L′, with all that point at them. */
  const prune = (among: readonly Part[], unwanted: (copy: Choice, index: number, part: Part) => boolean) => {
    const gone = among.flatMap((part) =>
      copies[part.object]
        .filter((copy) => standsFor(copy, part))
        .filter((copy, index) => unwanted(copy, index, part))
        .map((copy) => ({ object: part.object, row: copies[part.object].indexOf(copy) })),
    );
    if (gone.length === 0) return;
    const doomed = reaching(instanceOf(copies), gone);
    copies = copies.map((listed, object) => listed.filter((_, row) => !doomed[object][row]));
  };
  const over = fibres(fold);
  const settled = settledParts(l).flatMap(({ object, row }) => over[object][row].map((row) => ({ object, row })));
  prune(settled, (copy, _, { object, row }) =>
    links(schema).some((link) => {
      const to = link.object === object ? (cell(middle, object, link.field, row) as number | undefined) : undefined;
      if (to === undefined) return false;
      return !standsFor(linked(copy, object, link.field, link.target), { object: link.target, row: to });
    }),
  );
  const [made, old] = [true, false].map((isClone) =>
    settled.filter((part) => (cloneAt(part) !== ORIGINAL) === isClone),
  );
  prune(old, (_, index) => index > 0);
  // Each clone is the first of its copies that leaves one for every other. So it has the original's links, if the equations allow.
  const countOf = (part: Part) => copies[part.object].filter((copy) => standsFor(copy, part)).length;
  const choose = ([part, ...later]: readonly Part[]): boolean => {
    if (made.some((each) => countOf(each) === 0)) return false;
    const before = copies;
    return (
      !part ||
      range(countOf(part)).some((chosen) => {
        copies = before;
        prune([part], (_, index) => index !== chosen);
        return choose(later);
      })
    );
  };
  // If no choice works, some part of L′ is left with no copy, which is reported below.
  choose(made);

  // The first copy of each part is that part itself, and the others come after all the old ones.
  copies = copies.map((listed) => {
    const isNew = listed.map(({ row }, index) => listed[index - 1]?.row === row);
    return [...listed.filter((_, index) => !isNew[index]), ...listed.filter((_, index) => isNew[index])];
  });
  const images = rowNumbers(middle).map((rows, object) =>
    rows.map((row) => {
      const image = copies[object].findIndex((copy) => standsFor(copy, { object, row }));
      if (image >= 0) return image;
      const part = showPart(schema, imageOf(fold, { object, row }));
      throw new ConstraintError(`no copy of ${part} of L has the links that I gives it and meets the equations`);
    }),
  );
  const after = toPartial(instanceOf(copies));
  const origins = copies.map((listed) => listed.map(({ row }) => row));
  return {
    rest,
    match: fromComponents<S>(fold.dom, after, images),
    origin: fromComponents<S>(after, m.codom, origins),
  };
}
