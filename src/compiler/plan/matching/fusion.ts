// Loop fusion: the counts, sums and means of one firing that search the same pattern are taken in one loop.
import { effects, isTotal } from "../../../model/effects.ts";
import {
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
import type { Layout } from "../storage/layout.ts";
import { type AggregateExpr, type Definition, readsAny, signature } from "../terms.ts";

export interface FusedLoop {
  /** Any of the aggregates, for its pattern. */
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
  const patternOf = ({ pattern }: AggregateExpr) =>
    pattern.conditions.map((each) => conditionKey(each, pattern.atoms)).sort();
  const groups = groupBy(
    values.flatMap(searchesIn),
    (each) => `${each.pattern.atoms.map(({ object }) => object)} ${patternOf(each)}`,
  );

  const results = new Map<Expr, Expr>();
  const loops = [...groups.values()].flatMap((group): FusedLoop[] => {
    if (group.length < 2) return [];
    const [over] = group;
    const sums = new Map<string, Definition>();
    const sumOf = (value: Expr, type: Expr["type"]): Expr => {
      const sum = sums.get(signature(value)) ?? { variable: layout.variable(), value };
      sums.set(signature(value), sum);
      return { kind: "variable", type, ...sum.variable };
    };
    for (const each of group) {
      const renamed = new Map(each.pattern.atoms.map(({ id }, i) => [id, atomRef(over.pattern.atoms[i])]));
      const count = () => sumOf(constant(1, INT), INT);
      const sum = each.term ? sumOf(substitute(each.term, renamed), REAL) : count();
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
