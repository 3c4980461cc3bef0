// What else a clone copies: the algebra's final pullback complement, on the links that lead to the cloned parts.
import { parts, tabulate } from "../algebra/csets/cset.ts";
import { links, type Schema, type Value } from "../algebra/csets/schema.ts";
import { AlgebraError } from "../algebra/errors.ts";
import { arrow } from "../algebra/morphisms/homomorphism.ts";
import { reaching } from "../algebra/morphisms/subobjects.ts";
import { finalPullbackComplement } from "../algebra/rewriting/complements.ts";
import { Fault } from "../model/errors.ts";
import type { Pattern } from "../model/model.ts";
import { type EvalScope, matches } from "./evaluate.ts";
import { read } from "./parts.ts";

/** One `clone` clause at a match. Parts are birth numbers. */
export interface Cloning {
  readonly object: number;
  readonly original: number;
  readonly clone: number;
  readonly except: readonly Pattern[];
}

export interface CopiedPart {
  readonly object: number;
  readonly part: number;
  /** One for each field. */
  readonly values: readonly Value[];
}

/** Stands for every target of a cloned part's own links, which the rule writes and no copy follows. */
const SINK = 0;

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

/** The copies of all that points at the cloned parts, numbered from `first`. */
export function copiesOf(
  clonings: readonly Cloning[],
  deleted: readonly number[],
  first: number,
  scope: EvalScope,
): CopiedPart[] {
  const { state } = scope;
  const { schema } = state.instance;
  const { fields, restricted } = spread(schema, clonings);
  const of = (object: number) => clonings.filter((cloning) => cloning.object === object);
  const inL = fields.map((_, object) => [SINK, ...new Set(of(object).map(({ original }) => original))]);
  const inI = inL.map((old, object) => [...old, ...of(object).map(({ clone }) => clone)]);
  const inG = inL.map((old, object) => [...new Set([...old, ...state.births[object]])]);
  const [L, I, G] = [inL, inI, inG].map((births) =>
    tabulate(restricted, births, (part, object, field, type) =>
      type.kind !== "part" || inI[object].includes(part)
        ? SINK
        : inG[type.object].indexOf(read(state, object, fields[object][field], part) as number),
    ),
  );
  const originalOf = (part: number) => clonings.find(({ clone }) => clone === part)?.original ?? part;
  const left = arrow(
    I,
    L,
    inI.map((births, object) => births.map((part) => inL[object].indexOf(originalOf(part)))),
  );
  const match = arrow(
    L,
    G,
    inL.map((births) => [...births.keys()]),
  );
  let square: ReturnType<typeof finalPullbackComplement>;
  try {
    square = finalPullbackComplement(left, match);
  } catch (error) {
    throw error instanceof AlgebraError
      ? new Fault(`this clone is beyond the reference semantics: ${error.message}`)
      : error;
  }
  const [into, { dom: K, components: onto }] = square;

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
  const dropped = reaching(K, candidates.filter(isDropped));

  const births = onto.map((rows, object) => rows.map((row) => inG[object][row]));
  for (const cloning of clonings) births[cloning.object][rowOf(cloning).row] = cloning.clone;
  for (const [i, { object, row }] of candidates.entries()) births[object][row] = first + i;
  const copies = candidates.map(({ object, row, original }) => {
    const values = valuesOf(object, original);
    const targets: number[] = [];
    for (const [field, { type }] of schema.objects[object].fields.entries()) {
      if (type.kind !== "part") continue;
      const column = K.tables[object].columns[fields[object].indexOf(field)];
      if (column) values[field] = births[type.object][column[row] as number];
      targets.push(values[field] as number);
    }
    return {
      object,
      row,
      part: births[object][row],
      values,
      isStranded: targets.some((part) => deleted.includes(part)),
    };
  });
  const stranded = reaching(
    K,
    copies.filter(({ isStranded }) => isStranded),
  );
  return copies.filter(({ object, row }) => !dropped[object][row] && !stranded[object][row]);
}
