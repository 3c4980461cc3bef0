// Atoms, their fields, and conditions.
import type { Place } from "../../../model/errors.ts";
import { BOOL, partOf } from "../../../model/expressions.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { Atom, Expr, Pattern, Variable } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { abandon, refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import { joined } from "./types.ts";

/** An atom whose name is in scope, so that the fields of any atom may refer to it. */
export interface DeclaredAtom {
  readonly syntax: Syntax.Atom;
  readonly variable: Variable;
  /** Absent if there is no such object. */
  readonly object?: number;
}

export function declareAtom(syntax: Syntax.Atom, scope: NameScope, kind: "value" | "new" = "value"): DeclaredAtom {
  const object = scope.report.attempt(() => {
    const { text, place } = syntax.object;
    if (scope.symbols.globals.has(text) || !scope.lookup(text)) return scope.symbols.object(syntax.object);
    return refuse(
      place,
      `"${text}" is a variable, not an object`,
      `an atom is "name: Object"; test ${text} with "where"`,
    );
  });
  const variable = scope.declare(syntax.name, object === undefined ? undefined : partOf(object), kind);
  return { syntax, variable, object };
}

export function declareAtoms(atoms: readonly Syntax.Atom[], scope: NameScope): DeclaredAtom[] {
  if (atoms.length > LIMITS.atoms) {
    const { place } = atoms[LIMITS.atoms].object;
    refuse(place, `a pattern may have at most ${LIMITS.atoms} atoms`, "split it, or count the parts with count(...)");
  }
  return atoms.map((atom) => declareAtom(atom, scope));
}

/** The fields that an atom states, each checked by `value`. */
export function statedFields(
  { syntax, object }: Omit<DeclaredAtom, "variable">,
  scope: NameScope,
  value: (syntax: Syntax.Expr, object: number, field: number) => Expr,
): Atom["fields"] {
  if (object === undefined) abandon();
  const seen = new Set<number>();
  return scope.report.each(syntax.fields, ({ name, value: written }) => {
    const field = scope.symbols.field(object, name);
    if (seen.has(field)) refuse(name.place, `"${name.text}" is given twice`, "remove one");
    seen.add(field);
    return { field, value: value(written, object, field) };
  });
}

export function fieldName({ schema }: NameScope, object: number, field: number): string {
  return `${schema.objects[object].name}.${schema.objects[object].fields[field].name}`;
}

export function matchedAtom(declared: DeclaredAtom, scope: NameScope): Atom {
  const fields = statedFields(declared, scope, (syntax, object, field) => {
    const value = scope.expr(syntax);
    const { type } = scope.schema.objects[object].fields[field];
    return joined(value.type, type)
      ? value
      : scope.mismatch(syntax.place, fieldName(scope, object, field), value.type, type);
  });
  return { ...declared.variable, object: declared.object ?? abandon(), fields };
}

/** The operands of the outer `and`s as written, so a let that stands for several is one. */
export function conjunctsOf(syntax: Syntax.Expr): Syntax.Expr[] {
  const found: Syntax.Expr[] = [];
  const rest = [syntax];
  for (let next = rest.pop(); next; next = rest.pop()) {
    if (next.kind === "binary" && next.op === "and") rest.push(next.right, next.left);
    else found.push(next);
  }
  return found;
}

export function conditions(syntax: Syntax.Expr | undefined, scope: NameScope): Expr[] {
  if (!syntax) return [];
  const parts = conjunctsOf(syntax);
  if (parts.length > LIMITS.depth) refuseConditions(syntax.place);
  return scope.report.each(parts, (part) => scope.typed(part, BOOL, "a condition"));
}

export function refuseConditions(place: Place): never {
  refuse(place, `a pattern may have at most ${LIMITS.depth} conditions`, "gather some of them in a let");
}

/** Declares the pattern's atoms in `scope`, even if it has a fault. */
export function pattern(syntax: Syntax.Pattern, scope: NameScope): Pattern {
  const declared = declareAtoms(syntax.atoms, scope);
  const [atoms, where] = scope.report.all(
    () => scope.report.each(declared, (atom) => matchedAtom(atom, scope)),
    () => conditions(syntax.where, scope),
  );
  return { atoms, conditions: where };
}
