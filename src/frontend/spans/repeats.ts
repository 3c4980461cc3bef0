// "At least n neighbours" is often written as a pattern with n copies of one arm. A search for those is slow, but
// under conditions that are checked here it is a count of single arms, which the engine keeps as a counter.
import type { Part } from "../../algebra/csets/cset.ts";
import { isVariable } from "../../algebra/csets/terms.ts";
import type { Homomorphism } from "../../algebra/morphisms/homomorphism.ts";
import { extensions, type RowSets } from "../../algebra/morphisms/search.ts";
import { imageOf, preimage, without } from "../../algebra/morphisms/subobjects.ts";
import { among, areApart, type Pair, StatedInstance, samePart, targetOf } from "./named-instance.ts";

/** Arms of one shape. So many disjoint ones exist just if that many parts can be the key of one. */
export interface RepeatedArm {
  readonly copies: number;
  /** The key of the first arm, and the parts that it determines. */
  readonly core: readonly Part[];
  /** The rest of that arm, in pieces that can be matched independently once the core is. */
  readonly pieces: readonly (readonly Part[])[];
}

/** The parts that are fixed once these are: the targets of their links, and the holders of `unique` links to them. */
export function determined(N: StatedInstance, given: readonly Part[]): Part[] {
  const known = [...given];
  for (const part of known) {
    for (const cell of N.cells) {
      const target = targetOf(cell);
      if (!target) continue;
      const { object, row, field } = cell;
      const holds = samePart(target, part) && N.schema.objects[object].fields[field].unique;
      const next = samePart(cell, part) ? target : holds && { object, row };
      if (next && !among(known, next)) known.push(next);
    }
  }
  return known;
}

/** The groups into which links, shared variables and `alsoJoined` join the parts that are not fixed. */
function groups(N: StatedInstance, free: readonly Part[], fixed: readonly Part[], alsoJoined = (_: Pair) => false) {
  const variablesOf = (parts: readonly Part[]) =>
    N.cells.flatMap((cell) => (isVariable(cell.term) && among(parts, cell) ? cell.term.variable : []));
  const bound = variablesOf(fixed);
  const joined = (a: Part, b: Part) =>
    N.link([a], [b]) ||
    N.link([b], [a]) ||
    variablesOf([a]).some((name) => !bound.includes(name) && variablesOf([b]).includes(name)) ||
    alsoJoined([a, b]);
  const found: Part[][] = [];
  for (const first of free) {
    if (found.flat().includes(first)) continue;
    const group = [first];
    for (const part of group) group.push(...free.filter((other) => !group.includes(other) && joined(part, other)));
    found.push(free.filter((part) => group.includes(part)));
  }
  return found;
}

/** Nothing unless some arm is repeated, and counting keys is sure to give the same answer in every state. */
export function repeatedArms(f: Homomorphism, distinct: RowSets): RepeatedArm[] | undefined {
  const N = new StatedInstance(f.codom);
  const old = N.parts.filter(({ object, row }) => f.components[object].includes(row));
  const fresh = N.parts.filter((part) => !old.includes(part));
  const apart = N.pairs().filter((pair) => pair.some((part) => fresh.includes(part)) && areApart(distinct, pair));
  const allDiffer = fresh.every(({ object, row }) => distinct[object].includes(row));
  const arms = groups(N, fresh, old).map((parts) => {
    const others = fresh.filter((part) => !parts.includes(part));
    return { parts, inside: without(f.codom, others) };
  });
  if (!allDiffer || N.link(old, fresh)) return undefined;

  type Arm = (typeof arms)[number];
  /** The part of b for each part of a, under a monic map that fixes L. */
  const embedding = (a: Arm, b: Arm): Part[] | undefined => {
    const [map] = extensions(preimage(f, a.inside)[1], preimage(f, b.inside)[1], () => true);
    const within = ({ object, row }: Part) => ({ object, row: a.inside.components[object].indexOf(row) });
    return map && a.parts.map((part) => imageOf(b.inside, imageOf(map, within(part))));
  };
  const shapes: { first: Arm; copies: Part[][] }[] = [];
  for (const arm of arms) {
    const shape = shapes.find(({ first }) => embedding(first, arm) && embedding(arm, first));
    if (shape) shape.copies.push(embedding(shape.first, arm) as Part[]);
    else shapes.push({ first: arm, copies: [arm.parts] });
  }
  if (shapes.length === arms.length) return undefined;

  // Arms with different keys share no part in one role, if each part determines the key.
  const keys = shapes.map(({ first: { parts } }) =>
    parts.findIndex((key) => parts.every((part) => among(determined(N, [...old, part]), key))),
  );
  if (keys.includes(-1)) return undefined;
  // Nor may they share one in two roles. Counting keeps parts apart only within an arm, from L, and in one role.
  const roles = shapes.flatMap(({ first, copies }) => first.parts.map((_, k) => copies.map((parts) => parts[k])));
  const together = (sets: readonly (readonly Part[])[], pair: Pair) =>
    sets.some((set) => pair.every((part) => among(set, part)));
  const sets = [...roles, ...arms.map(({ parts }) => [...parts, ...old])];
  const ensured = apart.filter((pair) => together(sets, pair));
  if (!apart.every((pair) => ensured.includes(pair) || N.separates(pair, ensured))) return undefined;

  return shapes.map(({ first: { parts }, copies }, k) => {
    const fixed = determined(N, [...old, parts[keys[k]]]);
    const toFixed = ensured.filter((pair) => pair.some((part) => among(fixed, part)));
    const mayMeet = (pair: Pair) => pair[0].object === pair[1].object && !N.separates(pair, toFixed);
    const loose = parts.filter((part) => !among(fixed, part));
    return {
      copies: copies.length,
      core: parts.filter((part) => among(fixed, part)),
      pieces: groups(N, loose, fixed, mayMeet),
    };
  });
}
