// An application condition as an expression: the extensions along L → N are the matches of an inner pattern.

import type { Part } from "../../algebra/csets/cset.ts";
import { isVariable, sameTerm } from "../../algebra/csets/terms.ts";
import { fibres } from "../../algebra/morphisms/homomorphism.ts";
import type { Condition } from "../../algebra/rewriting/conditions.ts";
import type * as Syntax from "../../model/syntax.ts";
import type { BuilderContext } from "../builder/context.ts";
import { chain, written } from "../builder/expressions/node.ts";
import { over } from "../builder/expressions/query.ts";
import { among, areApart, NamedInstance, type Pair, type StatedField, samePart, targetOf } from "./named-instance.ts";

type CountCondition = Extract<Condition, { kind: "count" }>;

/** Something that an extension must meet, and the parts that it reads. */
interface Constraint {
  readonly reads: readonly Part[];
  readonly test: Syntax.Expr;
  /** If it says that a cell holds a value. */
  readonly stated?: { readonly cell: StatedField; readonly value: Syntax.Expr };
}

const not = (of: Syntax.Expr): Syntax.Expr => ({ kind: "unary", op: "not", of, place: of.place });

function joined(op: "and" | "or", operands: readonly Syntax.Expr[], { place }: NamedInstance): Syntax.Expr {
  return operands.length > 0 ? chain(op, operands) : written(op === "and", place);
}

/** What N's fields ask beyond what L's already do. */
function statements(N: NamedInstance, L: NamedInstance, origins: (part: Part) => Part[]): Constraint[] {
  const before = (cell: StatedField) => origins(cell).flatMap((part) => L.cell(part, cell.field) ?? []);
  const oldFirst = N.cells.toSorted((a, b) => origins(b).length - origins(a).length);
  return N.cells.flatMap((cell): Constraint[] => {
    const { term } = cell;
    const source = isVariable(term) ? N.binder(term.variable, oldFirst) : undefined;
    const known = (earlier: StatedField) =>
      source ? before(source).some((bound) => sameTerm(bound.term, earlier.term)) : !isVariable(earlier.term);
    if (source === cell || before(cell).some(known)) return [];
    const value = source ? N.read(source) : N.value(cell);
    const reads = [cell, source ?? targetOf(cell) ?? cell];
    return [{ reads, test: chain("==", [N.read(cell), value]), stated: { cell, value } }];
  });
}

/** Without the pairs that the others keep apart anyway. */
function essential(N: NamedInstance, pairs: readonly Pair[]): Pair[] {
  let left = [...pairs];
  for (const pair of pairs) {
    const others = left.filter((other) => other !== pair);
    if (N.separates(pair, others)) left = others;
  }
  return left;
}

/**
 * Where a new part links to an old one, tests read the old one through that link. They then read nothing of the outer
 * match, so the engine can keep the count as a counter.
 */
function throughLink(N: NamedInstance, fresh: readonly Part[], part: Part): { from: Part; ref: Syntax.Expr } {
  const link = among(fresh, part) ? undefined : N.link(fresh, [part]);
  return { from: link ?? part, ref: link ? N.read(link) : N.ref(part) };
}

/** The atoms of one pattern differ, so new parts that may coincide go in patterns nested one inside the other. */
function nesting(fresh: readonly Part[], { distinct }: CountCondition): Part[][] {
  const levels: Part[][] = [];
  for (const part of fresh) {
    const fits = (level: Part[]) =>
      level.every((other) => other.object !== part.object || areApart(distinct, [other, part]));
    const level = levels.find(fits);
    if (level) level.push(part);
    else levels.push([part]);
  }
  return levels;
}

function counted(condition: CountCondition, L: NamedInstance, context: BuilderContext): Syntax.Expr {
  const { morphism, min, max, distinct, where } = condition;
  const { place } = L;
  const preimages = fibres(morphism);
  const origins = ({ object, row }: Part) => preimages[object][row].map((row) => ({ object, row }));
  const isNew = (part: Part) => origins(part).length === 0;
  const N = new NamedInstance(morphism.codom, context, place, (part) =>
    isNew(part) ? undefined : L.ref(origins(part)[0]),
  );
  const fresh = N.parts.filter(isNew);

  const identified = N.parts.flatMap((part) =>
    origins(part)
      .slice(1)
      .map((other) => ({ reads: [], test: chain("==", [N.ref(part), L.ref(other)]) })),
  );
  const apart = N.pairs().filter((pair) => pair.some(isNew) && areApart(distinct, pair));
  const exceptions = essential(N, apart)
    .filter((pair) => !pair.every(isNew))
    .map((pair) => {
      const [part, old] = isNew(pair[0]) ? pair : pair.toReversed();
      const { from, ref } = throughLink(N, fresh, old);
      return { reads: [part, from], test: chain("!=", [N.ref(part), ref]) };
    });
  const within = new NamedInstance(morphism.codom, context, place, (part) => throughLink(N, fresh, part).ref);
  const nested = where ? [{ reads: N.parts, test: conditionOf(where, within, context) }] : [];
  const constraints: Constraint[] = [...identified, ...statements(N, L, origins), ...exceptions, ...nested];

  const levels = nesting(fresh, condition);
  const admits = (count: number) => min <= count && count <= (max ?? count);
  if (levels.length === 0) {
    const tests = constraints.map(({ test }) => test);
    if (admits(0) === admits(1)) return written(admits(0), place);
    return admits(1) ? joined("and", tests, L) : not(joined("and", tests, L));
  }
  const levelOf = (part: Part) => levels.findIndex((level) => level.some((other) => samePart(other, part)));
  const ranging = (callee: "count" | "exists", depth = 0): Syntax.Expr => {
    const here = constraints.filter(({ reads }) => Math.max(0, ...reads.map(levelOf)) === depth);
    const inAtom = ({ stated }: Constraint) => (stated && levelOf(stated.cell) === depth ? [stated] : []);
    const atoms = levels[depth].map((part) => N.atom(part, here.flatMap(inAtom)));
    const inner = depth + 1 < levels.length ? ranging(callee, depth + 1) : undefined;
    const tests = here.filter((constraint) => inAtom(constraint).length === 0).map(({ test }) => test);
    if (inner && callee === "exists") tests.push(inner);
    const pattern = { atoms, ...(tests.length > 0 && { where: chain("and", tests) }) };
    return inner && callee === "count" ? over("sum", pattern, place, inner) : over(callee, pattern, place);
  };
  if (max === 0) return not(ranging("exists"));
  if (min === 1 && max === undefined) return ranging("exists");
  const compared = (op: Syntax.BinaryOperator, bound: number) => chain(op, [ranging("count"), written(bound, place)]);
  if (min === max) return compared("==", min);
  return joined("and", [...(min > 0 ? [compared(">=", min)] : []), ...(max ? [compared("<=", max)] : [])], L);
}

export function conditionOf(condition: Condition, L: NamedInstance, context: BuilderContext): Syntax.Expr {
  switch (condition.kind) {
    case "count":
      return counted(condition, L, context);
    case "not":
      return not(conditionOf(condition.condition, L, context));
    case "and":
    case "or": {
      const operands = condition.conditions.map((each) => conditionOf(each, L, context));
      return joined(condition.kind, operands, L);
    }
  }
}
