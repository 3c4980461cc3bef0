// Whether conditions keep two paths apart, by congruence closure.
import { Partition } from "../../../algebra/morphisms/partition.ts";
import type { Expr } from "../../../model/model.ts";
import { type FieldRef, fieldAt, isSameField, refOf, type Storage } from "../storage/storage.ts";
import { baseOf, factOf, signature } from "../terms.ts";
import { isKeyType } from "./roots.ts";

export type PathPair = readonly [Expr, Expr];

/** The two paths that a condition compares by this operator, if it does. */
export function pathsCompared(op: "==" | "!=", condition: Expr): PathPair | undefined {
  if (condition.kind !== "apply" || condition.op !== op) return undefined;
  const [a, b] = condition.args;
  return [a, b].every((side) => baseOf(side) !== undefined && isKeyType(side)) ? [a, b] : undefined;
}

/** Whether the paths differ in every state that meets the conditions. It may miss that they do, but never errs the other way. */
export function mustDiffer(storage: Storage, conditions: readonly Expr[], [first, second]: PathPair): boolean {
  const numbers = new Map<string, number>();
  const numbered = (name: string) => numbers.get(name) ?? numbers.set(name, numbers.size).size - 1;
  /** That the term `of` holds the term `value` in a field. */
  const cells: { of: number; ref: FieldRef; value: number; unique: boolean }[] = [];
  const term = (path: Expr): number => {
    const isNew = !numbers.has(signature(path));
    const own = numbered(signature(path));
    if (!isNew || path.kind !== "field") return own;
    const [plan, inner] = [fieldAt(storage, refOf(path)), term(path.of)];
    if (plan.kind === "stored") cells.push({ of: inner, ref: refOf(path), value: own, unique: plan.unique });
    if (plan.kind === "unique inverse" && path.type.kind === "part")
      cells.push({ of: own, ref: plan.link, value: inner, unique: true });
    return own;
  };

  const classes = new Partition();
  const areEqual = (a: number, b: number) => classes.find(a) === classes.find(b);
  const constants = new Set<number>();
  const apart: number[][] = [];
  classes.join(term(first), term(second));
  for (const condition of conditions) {
    const [same, unlike, fact] = [pathsCompared("==", condition), pathsCompared("!=", condition), factOf(condition)];
    if (same) classes.join(term(same[0]), term(same[1]));
    if (unlike) apart.push(unlike.map(term));
    if (!fact || !isKeyType(fact.of)) continue;
    const value = numbered(`constant ${JSON.stringify(fact.value)}`);
    constants.add(value);
    classes.join(term(fact.of), value);
  }

  // Equal parts have equal fields, and parts with one target of a unique link are equal.
  const pairs = cells.flatMap((a, i) => cells.slice(0, i).flatMap((b) => (isSameField(a.ref, b.ref) ? { a, b } : [])));
  for (;;) {
    const open = pairs.find(({ a, b }) =>
      areEqual(a.of, b.of) ? !areEqual(a.value, b.value) : a.unique && areEqual(a.value, b.value),
    );
    if (!open) break;
    classes.join(open.a.of, open.b.of);
    classes.join(open.a.value, open.b.value);
  }
  const values = new Set([...constants].map((value) => classes.find(value)));
  return values.size < constants.size || apart.some(([a, b]) => areEqual(a, b));
}
