// What a rule's pattern says of every one of its matches: which paths lead to one part, and which fields are fixed.
import type { Schema } from "../../../algebra/csets/schema.ts";
import { atomRef, BOOL, conjuncts, constant, fieldOf, prefixes } from "../../../model/expressions.ts";
import type { Expr, Pattern } from "../../../model/model.ts";
import { shapeOf } from "./shapes.ts";

export type Equality = readonly [Expr, Expr];

/** The stated fields, and the conditions that are `a == b`, a bool field, or its negation. */
export function equalities({ atoms, conditions }: Pattern, schema: Schema): Equality[] {
  const stated = atoms.flatMap((atom) =>
    atom.fields.map(({ field, value }): Equality => [fieldOf(schema, atomRef(atom), field), value]),
  );
  const tested = conditions.flatMap(conjuncts).flatMap((test): Equality[] => {
    if (test.kind === "field") return [[test, constant(true, BOOL)]];
    if (test.kind !== "apply") return [];
    const [a, b] = test.args;
    if (test.op === "not" && a.kind === "field") return [[a, constant(false, BOOL)]];
    if (test.op !== "==") return [];
    return [b.kind === "field" && a.kind !== "field" ? [b, a] : [a, b]];
  });
  return [...stated, ...tested];
}

const isPath = (expr: Expr): boolean => expr.kind === "variable" || (expr.kind === "field" && isPath(expr.of));

/** Merging two classes can change the keys of longer paths, so the equalities are merged again, at most this often. */
const PASSES = 8;

/** The congruence closure of a pattern's equalities between parts. */
export class MatchFacts {
  private readonly equalities: readonly Equality[];
  private readonly links: readonly Equality[];
  /** Union–find over the keys of paths. */
  private readonly parents = new Map<string, string>();

  constructor(
    pattern: Pattern,
    private readonly schema: Schema,
  ) {
    this.equalities = equalities(pattern, schema);
    this.links = this.equalities.filter(([a]) => a.type.kind === "part");
    for (let pass = 0; pass < PASSES && this.links.some(([a, b]) => !this.same(a, b)); pass++) {
      for (const link of this.links) {
        const [short, long] = link.map((side) => this.key(side)).sort((a, b) => a.length - b.length);
        if (short !== long) this.parents.set(long, short);
      }
    }
  }

  /** Whether two parts, or two fields, are the same one in every match. */
  same(a: Expr, b: Expr): boolean {
    return this.key(a) === this.key(b);
  }

  /** What the pattern states a field to be, if it does. */
  stated(field: Expr): Expr | undefined {
    return this.equalities.find(([left]) => this.same(left, field))?.[1];
  }

  /** Whether two values are unequal constants, or paths that nothing makes one part, which are taken to be two. */
  differ(a: Expr, b: Expr): boolean {
    if (a.kind === "constant" && b.kind === "constant") return a.value !== b.value;
    return a.type.kind === "part" && isPath(a) && isPath(b) && !this.same(a, b);
  }

  /** A test of whether these parts determine another: forwards along any link, and backwards along `unique` ones. */
  determinedBy(parts: readonly Expr[]): (part: Expr) => boolean {
    const known = new Set(parts.map((part) => this.key(part)));
    const isKnown = (part: Expr) => prefixes(part).some((path) => known.has(this.key(path)));
    const paths = [...parts, ...this.links.flat()].flatMap(prefixes);
    for (let before = -1; before < known.size; ) {
      before = known.size;
      for (const path of paths.filter(isKnown)) {
        known.add(this.key(path));
        if (path.kind === "field" && this.schema.objects[path.object].fields[path.field].unique)
          known.add(this.key(path.of));
      }
    }
    return isKnown;
  }

  private key(expr: Expr): string {
    let key = expr.kind === "field" ? `${this.key(expr.of)}.${expr.field}` : shapeOf(expr);
    for (let parent = this.parents.get(key); parent; parent = this.parents.get(key)) key = parent;
    return key;
  }
}
