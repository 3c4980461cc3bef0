// What else a clone copies: the algebra's cloning, on the links that lead to the cloned parts.
import { linkColumn, type Part, parts, tabulate } from "../algebra/csets/cset.ts";
import { toPartial, toTotal } from "../algebra/csets/partial.ts";
import { links, type Schema, type Value } from "../algebra/csets/schema.ts";
import { AlgebraError } from "../algebra/errors.ts";
import { compose } from "../algebra/morphisms/homomorphism.ts";
import { fromComponents } from "../algebra/morphisms/maps.ts";
import { reaching } from "../algebra/morphisms/subobjects.ts";
import { cloned } from "../algebra/rewriting/cloning.ts";
import { Fault } from "../model/errors.ts";
import type { Pattern } from "../model/model.ts";
import type { State } from "../model/state.ts";
import { type EvalScope, matches } from "./evaluate.ts";
import { read } from "./parts.ts";

/** One `clone` clause at a match. Parts are birth numbers. */
export interface Cloning {
  readonly object: number;
  readonly original: number;
  readonly clone: number;
  readonly except: readonly Pattern[];
  /** By field, the clones that it is stated to link to. */
  readonly stated: ReadonlyMap<number, number>;
}

export interface CopiedPart {
  readonly object: number;
  readonly part: number;
  /** One for each field. */
  readonly values: readonly Value[];
}

/** For each object, the links along which copies spread, and the schema of just those. */
function spread(schema: Schema, clonings: readonly Cloning[]): { fields: number[][]; restricted: Schema } {
  const kept = schema.objects.map(() => new Set<number>());
  for (const { object, except } of clonings) {
    const isBarred = (other: number) =>
      except.some(
        ({ atoms: [atom], conditions }) => atom.object === other && atom.fields.length + conditions.length === 0,
      );
    const reached = new Set([object]);
    for (const target of reached)
      for (const link of links(schema).filter((each) => each.target === target && !isBarred(each.object))) {
        kept[link.object].add(link.field);
        reached.add(link.object);
      }
  }
  const fields = kept.map((set) => [...set]);
  const renumbered = (object: number, [first, ...rest]: readonly number[]): number[] => {
    if (first === undefined) return [];
    const { type } = schema.objects[object].fields[first];
    return [fields[object].indexOf(first), ...(type.kind === "part" ? renumbered(type.object, rest) : [])];
  };
  const equations = schema.equations
    .map(({ object, left, right }) => ({ object, left: renumbered(object, left), right: renumbered(object, right) }))
    .filter(({ left, right }) => ![...left, ...right].includes(-1));
  const objects = schema.objects.map((each, object) => ({
    ...each,
    fields: fields[object].map((field) => each.fields[field]),
  }));
  return { fields, restricted: { objects, equations } };
}

/**
 * The copies of all that points at the cloned parts, numbered from `first`; and the clones themselves, whose own links
 * lead to copies where equations ask it.
 */
export function copiesOf(
  clonings: readonly Cloning[],
  deleted: readonly number[],
  first: number,
  scope: EvalScope,
): Record<"copies" | "clones", CopiedPart[]> {
  const { state } = scope;
  const { schema } = state.instance;
  const { fields, restricted } = spread(schema, clonings);
  const of = (object: number) => clonings.filter((cloning) => cloning.object === object);
  const inL = fields.map((_, object) => [...new Set(of(object).map(({ original }) => original))]);
  const inI = inL.map((old, object) => [...old, ...of(object).map(({ clone }) => clone)]);
  const inG = state.births;
  const originalOf = (part: number) => clonings.find(({ clone }) => clone === part)?.original ?? part;
  /** Where a clone's stated link leads, if that lies over the link of its original. */
  const statedBy = ({ object, original, stated }: Cloning, field: number) => {
    const to = stated.get(fields[object][field]);
    return to !== undefined && originalOf(to) === read(state, object, fields[object][field], original) ? to : undefined;
  };
  const withStated = (births: State["births"], over: (part: number) => number) =>
    tabulate(restricted, births, (part, object, field, type) => {
      const ends = of(object).map((each) => (over(each.clone) === part ? statedBy(each, field) : undefined));
      const to = ends.find((end) => end !== undefined);
      return to !== undefined && type.kind === "part" ? births[type.object].indexOf(over(to)) : undefined;
    });
  const [L, I] = [toPartial(withStated(inL, originalOf)), toPartial(withStated(inI, (part) => part))];
  const G = toPartial(
    tabulate(restricted, inG, (part, object, field, type) =>
      type.kind === "part" ? inG[type.object].indexOf(read(state, object, fields[object][field], part) as number) : 0,
    ),
  );
  const rowsIn = (to: State["births"], from: State["births"]) =>
    from.map((births, object) => births.map((part) => to[object].indexOf(originalOf(part))));
  let step: ReturnType<typeof cloned>;
  try {
    step = cloned(fromComponents(I, L, rowsIn(inL, inI)), fromComponents(L, G, rowsIn(inG, inL)));
  } catch (error) {
    throw error instanceof AlgebraError ? new Fault(`this clone has no result: ${error.message}`) : error;
  }
  const [into, K, onto] = [
    compose(step.rest, step.match),
    toTotal(step.match.codom),
    step.origin.components.slice(0, fields.length),
  ];

  const rowOf = ({ object, clone }: Cloning) => ({ object, row: into.components[object][inI[object].indexOf(clone)] });
  const leadsTo = clonings.map((cloning) => reaching(K, [rowOf(cloning)]));
  const candidates = parts(K)
    .filter(({ object, row }) => !into.components[object].includes(row) && leadsTo.some((marks) => marks[object][row]))
    .map(({ object, row }) => ({ object, row, original: inG[object][onto[object][row]] }));
  // An exception may be random, so it is tested once for each original.
  const excepted = clonings.map(({ except }, k) => {
    const originals = new Map(
      candidates.filter(({ object, row }) => leadsTo[k][object][row]).map((each) => [each.original, each.object]),
    );
    const isExcepted = (part: number) =>
      except.some(
        (pattern) => pattern.atoms[0].object === originals.get(part) && matches(pattern, scope, [part]).length > 0,
      );
    return [...originals.keys()].sort((a, b) => a - b).filter(isExcepted);
  });
  const valuesOf = (object: number, part: number) =>
    schema.objects[object].fields.map((_, field) => read(state, object, field, part));
  const isDropped = ({ object, row, original }: (typeof candidates)[number]) =>
    deleted.includes(original) ||
    excepted.some((originals, k) => leadsTo[k][object][row] && originals.includes(original));

  const births = onto.map((rows, object) => rows.map((row) => inG[object][row]));
  for (const cloning of clonings) births[cloning.object][rowOf(cloning).row] = cloning.clone;
  for (const [i, { object, row }] of candidates.entries()) births[object][row] = first + i;
  const linksOf = (object: number, row: number) =>
    links(restricted)
      .filter((link) => link.object === object)
      .map(({ field, target }) => ({ field: fields[object][field], target, to: linkColumn(K, object, field)[row] }));
  const isStranded = ({ object, row, original }: (typeof candidates)[number]) =>
    links(schema).some((link) => {
      if (link.object !== object) return false;
      const own = linksOf(object, row).find(({ field }) => field === link.field);
      return deleted.includes(own ? births[own.target][own.to] : (read(state, object, link.field, original) as number));
    });
  const lost = new Set<number>();
  const birthOf = ({ object, row }: Part) => births[object][row];
  for (let going = candidates.filter((each) => isDropped(each) || isStranded(each)); going.length > 0; ) {
    for (const each of going) lost.add(birthOf(each));
    going = candidates.filter(
      (each) =>
        !lost.has(birthOf(each)) &&
        linksOf(each.object, each.row).some(({ target, to }) => lost.has(births[target][to])),
    );
  }
  // A clone is made even if the copy that it would link to is not. That link is then the original's.
  const partAt = ({ object, row }: Part): CopiedPart => {
    const values = valuesOf(object, inG[object][onto[object][row]]);
    for (const { field, target, to } of linksOf(object, row))
      if (!lost.has(births[target][to])) values[field] = births[target][to];
    return { object, part: births[object][row], values };
  };
  return {
    copies: candidates.map(partAt).filter(({ part }) => !lost.has(part)),
    clones: clonings.map(rowOf).map(partAt),
  };
}
