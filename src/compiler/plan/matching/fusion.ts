// Loop fusion: the counts, sums and means of one firing that search the same pattern, or a part of what it matches,
// are taken in one loop.
import { effects, isTotal } from "../../../model/effects.ts";
import {
  all,
  apply,
  atomRef,
  BOOL,
  children,
  constant,
  INT,
  mapChildren,
  REAL,
  substitute,
} from "../../../model/expressions.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Atom, Expr } from "../../../model/model.ts";
import { byAxis } from "../../../model/values/geometry.ts";
import { ask } from "../../../model/varying.ts";
import type { Layout } from "../storage/layout.ts";
import { type AggregateExpr, type Definition, readsAny, signature } from "../terms.ts";
import { proximityOf } from "./proximity.ts";

export interface FusedLoop {
  /** The aggregate whose pattern is the widest. */
  readonly over: AggregateExpr;
  /** Each variable is the sum of its value over the matches. */
  readonly sums: readonly Definition[];
}

const MIRRORED: Partial<Record<string, string>> = { ">": "<", ">=": "<=" };

/** As `signature`, but the same whichever way round a comparison or a distance is written. */
function conditionKey(expr: Expr, atoms: readonly Atom[]): string {
  if (expr.kind !== "apply") return signature(expr, atoms);
  const { op, type } = expr;
  const args = expr.args.map((arg) => conditionKey(arg, atoms));
  if (op === "distance") return `${op}(${byAxis(args).map(([from, to, length]) => [[from, to].sort(), length])})`;
  if (op === "==" || op === "!=") args.sort();
  if (MIRRORED[op]) args.reverse();
  return `${MIRRORED[op] ?? op}:${type.kind}(${args})`;
}

/** The conditions of an aggregate, by their keys. */
type Conditions = ReadonlyMap<string, Expr>;

/** Whether two conditions hold one distance below constant radii, of which the first is the smaller. */
function isNearer(a: Expr, aAtoms: readonly Atom[], b: Expr, bAtoms: readonly Atom[]): boolean {
  const [near, far] = [proximityOf(a), proximityOf(b)];
  if (near?.radius.kind !== "constant" || far?.radius.kind !== "constant") return false;
  const [own, other] = [near, far].map(({ between }) => apply("distance", REAL, ...between));
  return conditionKey(own, aAtoms) === conditionKey(other, bAtoms) && ask([near.radius, far.radius], (r, s) => r < s);
}

/**
 * Gives the loops for some lowered values, and the function that has a value read their sums. They come before all else,
 * so they may neither fail nor read what is `later` defined.
 */
export function fuse(layout: Layout, values: readonly Expr[], later: ReadonlySet<number>) {
  const isEarly = (expr: Expr) => isTotal(expr) && !readsAny(expr, later);
  const canFuse = ({ op, type, term, pattern }: AggregateExpr) =>
    pattern.atoms.length > 0 &&
    (op === "count" || op === "mean" || (op === "sum" && type.kind === "real")) &&
    pattern.conditions.every(isEarly) &&
    (!term || (isEarly(term) && !effects(term).searches));
  const isOpaque = ({ kind }: Expr) => kind === "aggregate" || kind === "bind";
  const searchesIn = (expr: Expr): AggregateExpr[] =>
    expr.kind === "aggregate" && canFuse(expr) ? [expr] : isOpaque(expr) ? [] : children(expr).flatMap(searchesIn);
  const searches = values.flatMap(searchesIn);
  const keyed = new Map(
    searches.map(({ pattern }) => [
      pattern,
      new Map(pattern.conditions.map((each) => [conditionKey(each, pattern.atoms), each])),
    ]),
  );
  const conditionsOf = ({ pattern }: AggregateExpr) => keyed.get(pattern) as Conditions;
  /** What a match of `wide` must also meet to be one of `narrow`. */
  const beyond = (narrow: AggregateExpr, wide: AggregateExpr) =>
    [...conditionsOf(narrow)].flatMap(([key, condition]) => (conditionsOf(wide).has(key) ? [] : condition));
  const objectsOf = ({ pattern }: AggregateExpr) => pattern.atoms.map(({ object }) => object).join();
  const isWithin = (narrow: AggregateExpr, wide: AggregateExpr) =>
    objectsOf(narrow) === objectsOf(wide) &&
    beyond(wide, narrow).every((far) =>
      narrow.pattern.conditions.some((near) => isNearer(near, narrow.pattern.atoms, far, wide.pattern.atoms)),
    ) &&
    !beyond(narrow, wide).some((condition) => effects(condition).searches);
  const widest = searches.filter((each) => !searches.some((other) => isWithin(each, other) && !isWithin(other, each)));
  const groups = groupBy(searches, (each) => widest.find((wide) => isWithin(each, wide)) ?? each);

  const results = new Map<Expr, Expr>();
  const loops = [...groups].flatMap(([over, group]): FusedLoop[] => {
    if (group.length < 2) return [];
    const sums = new Map<string, Definition>();
    const sumOf = (value: Expr, type: Expr["type"]): Expr => {
      const sum = sums.get(signature(value)) ?? { variable: layout.variable(), value };
      sums.set(signature(value), sum);
      return { kind: "variable", type, ...sum.variable };
    };
    for (const each of group) {
      const renamed = new Map(each.pattern.atoms.map(({ id }, i) => [id, atomRef(over.pattern.atoms[i])]));
      const guards = beyond(each, over);
      const guarded = (term: Expr) =>
        substitute(
          guards.length > 0 ? apply("if", term.type, all(guards), term, constant(0, term.type)) : term,
          renamed,
        );
      const count = () => sumOf(guarded(constant(1, INT)), INT);
      const sum = each.term ? sumOf(guarded(each.term), REAL) : count();
      // With no match, the mean itself says that it has no value.
      const mean = () =>
        apply("if", REAL, apply(">", BOOL, count(), constant(0, INT)), apply("/", REAL, sum, count()), each);
      results.set(each, each.op === "mean" ? mean() : sum);
    }
    return [{ over, sums: [...sums.values()] }];
  });
  const read = (expr: Expr): Expr =>
    results.get(expr) ?? (isOpaque(expr) || loops.length === 0 ? expr : mapChildren(expr, read));
  return { loops, read };
}
