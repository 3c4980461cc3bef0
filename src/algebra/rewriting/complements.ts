// Completing I → L → G to a square I → K → G: what is left of G when a rule has deleted and cloned.
//
//   L ←l─ I
//   │m    │
//   G ←── K
import { cell, linkColumn, type Part, parts, rowNumbers, showPart, tabulate } from "../csets/cset.ts";
import { representable, yoneda } from "../csets/representable.ts";
import { links, type Schema } from "../csets/schema.ts";
import type { CSet, Spec } from "../csets/types.ts";
import { AlgebraError } from "../errors.ts";
import { arrow, compose, fibres, type Homomorphism, isMonic, requireEqual } from "../morphisms/homomorphism.ts";
import { search } from "../morphisms/search.ts";
import { imageOf, outsideImage, preimage, reaching, without } from "../morphisms/subobjects.ts";

/** The maps I → K and K → G. */
export type Complement<S extends Spec> = [Homomorphism<S>, Homomorphism<S>];

/** What breaks the gluing condition. */
export interface Obstacles {
  /** Parts of G that stay, each with its link to a part that goes. */
  readonly dangling: readonly { readonly part: Part; readonly field: number; readonly target: Part }[];
  /** Pairs of parts of L with one image, of which the first is to go. */
  readonly identified: readonly (readonly [Part, Part])[];
}

export class GluingError extends AlgebraError {
  override readonly name = "GluingError";
  readonly obstacles: Obstacles;

  constructor(schema: Schema, obstacles: Obstacles) {
    const show = (part: Part) => showPart(schema, part);
    const reasons = [
      ...obstacles.identified.map(
        ([a, b]) => `${show(a)} of L is deleted, but the match identifies it with ${show(b)}`,
      ),
      ...obstacles.dangling.map(
        ({ part, field, target }) =>
          `${show(part)} would dangle: its ${schema.objects[part.object].fields[field].name} is the deleted ${show(target)}`,
      ),
    ];
    super(`no pushout complement: ${reasons.join("; ")}`);
    this.obstacles = obstacles;
  }
}

/** The parts of G that the match takes from L outside I. */
export function deletedParts(l: Homomorphism, m: Homomorphism): Part[] {
  return outsideImage(l).map((part) => imageOf(m, part));
}

export function obstacles(l: Homomorphism, m: Homomorphism): Obstacles {
  const gone = m.codom.tables.map(() => new Set<number>());
  for (const { object, row } of deletedParts(l, m)) gone[object].add(row);
  const dangling = links(m.codom.schema)
    .filter(({ target }) => gone[target].size > 0)
    .flatMap(({ object, field, target }) =>
      linkColumn(m.codom, object, field).flatMap((to, row) =>
        gone[target].has(to) && !gone[object].has(row)
          ? [{ part: { object, row }, field, target: { object: target, row: to } }]
          : [],
      ),
    );
  const identified = outsideImage(l).flatMap(({ object, row }) => {
    const images = m.components[object];
    const other = images.findIndex((image, other) => other !== row && image === images[row]);
    return other < 0
      ? []
      : [
          [
            { object, row },
            { object, row: other },
          ] as const,
        ];
  });
  return { dangling, identified };
}

export function isClear({ dangling, identified }: Obstacles): boolean {
  return dangling.length + identified.length === 0;
}

/** The K that makes the square a pushout, once L's variables have the values that m gives them. */
export function pushoutComplement<S extends Spec>(l: Homomorphism<S>, m: Homomorphism<S>): Complement<S> {
  const match = compose(l, m);
  if (!isMonic(l)) throw new AlgebraError("a pushout complement needs a monic I → L: use SqPO to clone");
  const found = obstacles(l, m);
  if (!isClear(found)) throw new GluingError(m.codom.schema, found);
  const rest = without(m.codom, deletedParts(l, m));
  return [arrow(l.dom, rest.dom, preimage(match, rest)[1].components), rest];
}

/** For each part of a representable, the row of I that it is lifted to, or -1 if it lies outside the match. */
type Lift = readonly (readonly number[])[];

/** A part of K: a row of G and, if there is a choice of clones, which. */
interface Copy {
  readonly row: number;
  /** For a part in the match, its row in I. */
  readonly kept?: number;
  /** For a part outside that leads to a cloned one. */
  readonly lift?: Lift;
}

/**
 * The largest K that makes the square a pullback, for a monic m. A part outside the match has one copy for each
 * way of lifting to I all that it leads to: none if that is deleted, several if that is cloned.
 */
export function finalPullbackComplement<S extends Spec>(l: Homomorphism<S>, m: Homomorphism<S>): Complement<S> {
  requireEqual(l.codom, m.dom, "the match must start where I → L ends");
  if (!isMonic(m)) throw new AlgebraError("a final pullback complement needs a monic match");
  const [I, G] = [l.dom, m.codom];
  const match = compose(l, m);
  const over = fibres(match);
  const doomed = reaching(G, deletedParts(l, m));
  const cloned = parts(G).filter(({ object, row }) => over[object][row].length > 1);
  const copied = reaching(G, cloned);
  const shapes: CSet<S>[] = [];
  const shape = (object: number) => {
    shapes[object] ??= representable(G.schema, G.schema.objects[object].name);
    return shapes[object];
  };

  function lifts(part: Part): Lift[] {
    const paths = yoneda(shape(part.object), G, part);
    const [inside] = preimage(paths, m);
    const target = compose(inside, paths).components;
    const allows = ({ object, row }: Part, image: number) => match.components[object][image] === target[object][row];
    return [...search(inside.dom, I, { allows })].map(({ components }) =>
      fibres(inside).map((rows, object) => rows.map(([row]) => components[object][row] ?? -1)),
    );
  }

  const copies = rowNumbers(G).map((rows, object) =>
    rows.flatMap((row): Copy[] => {
      if (doomed[object][row]) return [];
      if (over[object][row].length > 0) return over[object][row].map((kept) => ({ row, kept }));
      return copied[object][row] ? lifts({ object, row }).map((lift) => ({ row, lift })) : [{ row }];
    }),
  );
  const key = ({ row, kept, lift }: Copy) => JSON.stringify([row, kept, lift]);
  const numbers = copies.map((listed) => new Map(listed.map((copy, index) => [key(copy), index])));
  const rowOf = (object: number, copy: Copy) => numbers[object].get(key(copy)) as number;

  function linked({ row: from, kept, lift }: Copy, object: number, field: number, target: number): Copy {
    const row = linkColumn(G, object, field)[from];
    if (kept !== undefined) return { row, kept: linkColumn(I, object, field)[kept] };
    if (!lift || !copied[target][row]) return { row, kept: over[target][row][0] };
    const path = linkColumn(shape(object), object, field)[0];
    if (over[target][row].length > 0) return { row, kept: lift[target][path] };
    const { components } = yoneda(shape(target), shape(object), { object: target, row: path });
    return { row, lift: components.map((paths, end) => paths.map((longer) => lift[end][longer])) };
  }

  const K = tabulate(G.schema, copies, (copy, object, field, type) =>
    type.kind === "part"
      ? rowOf(type.object, linked(copy, object, field, type.object))
      : cell(G, object, field, copy.row),
  );
  const into = match.components.map((rows, object) => rows.map((row, kept) => rowOf(object, { row, kept })));
  const onto = copies.map((listed) => listed.map(({ row }) => row));
  return [arrow(I, K, into), arrow(K, G, onto)];
}
