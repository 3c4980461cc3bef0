// The pieces of syntax that patterns and blocks are made of.
import type { Atom, Expr, Pattern, Statement } from "../../model/syntax.ts";
import { bool, chain, named, place } from "../build.ts";

export const atom = (object: string, fields: readonly (readonly [string, Expr])[] = [], name?: string): Atom => ({
  ...(name !== undefined && { name: named(name) }),
  object: named(object),
  fields: fields.map(([field, value]) => ({ name: named(field), value })),
});

export const allOf = (conditions: readonly Expr[]) =>
  conditions.length > 0 ? chain("and", ...conditions) : bool(true);
export const anyOf = (conditions: readonly Expr[]) =>
  conditions.length > 0 ? chain("or", ...conditions) : bool(false);

export const pattern = (atoms: readonly Atom[], conditions: readonly Expr[] = []): Pattern => ({
  atoms,
  ...(conditions.length > 0 && { where: allOf(conditions) }),
});

const over =
  (callee: string) =>
  (atoms: readonly Atom[], conditions?: readonly Expr[]): Expr => ({
    kind: "over",
    callee: named(callee),
    pattern: pattern(atoms, conditions),
    place,
  });

export const exists = over("exists");
export const count = over("count");

export const fieldOf = (of: Expr, field: string): Expr => ({ kind: "field", of, field: named(field), place });

export const create = (atoms: readonly Atom[], count?: Expr) =>
  ({ kind: "create", creations: atoms.map((atom) => ({ atom, ...(count && { count }) })), place }) as const;

export const remove = (part: Expr, cascade = false): Statement => ({ kind: "delete", part, cascade, place });

export const loop = (pattern: Pattern, body: readonly Statement[], count?: Expr): Statement => ({
  kind: "for",
  ...(count && { count }),
  pattern,
  body,
  place,
});

/** The statements, under an `if` where there are conditions. */
export const provided = (conditions: readonly Expr[], yes: readonly Statement[]): readonly Statement[] =>
  conditions.length > 0 ? [{ kind: "if", condition: allOf(conditions), yes, no: [], place }] : yes;

/** Splits a list into lines, for a clause or a statement that may be repeated. */
export function lines<T>(items: readonly T[], print: (item: T) => string): T[][] {
  const filled: T[][] = [];
  let room = 0;
  for (const item of items) {
    const width = print(item).length + 5;
    if (width > room) {
      filled.push([]);
      room = 105;
    }
    filled[filled.length - 1].push(item);
    room -= width;
  }
  return filled;
}
