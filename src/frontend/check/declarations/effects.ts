// `create` and `set`, in rules and in blocks.
import type { Type } from "../../../algebra/csets/schema.ts";
import { INT } from "../../../model/expressions.ts";
import type { Assignment, Creation, Expr } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { conditional } from "../expressions/expression.ts";
import { type DeclaredAtom, fieldName, statedFields } from "../expressions/patterns.ts";
import { defaultSite } from "../expressions/sites.ts";
import { fits, isNumber, sortName } from "../expressions/types.ts";
import { abandon, listed, refuse } from "../report.ts";
import type { CheckContext, NameScope } from "../scope.ts";
import { aOrAn, ofKind } from "../symbols.ts";

export function defaults(context: CheckContext): CheckContext["defaults"] {
  return ofKind(context.declarations, "object").map(({ fields }, object) =>
    fields.map(({ name, initial }, field) => {
      if (!initial) return undefined;
      const scope = context.scope(defaultSite());
      const { type } = scope.schema.objects[object].fields[field];
      const body = context.report.attempt(() => {
        if (scope.symbols.findField(object, name.text) !== field || type.kind === "part") abandon();
        return stored(initial, type, fieldName(scope, object, field), scope);
      });
      return body ? { body, needs: scope.site.needs ?? new Set() } : "invalid";
    }),
  );
}

/** A value to be stored. This is the one place where a link may name a part that is being created. */
export function stored(syntax: Syntax.Expr, type: Type, what: string, scope: NameScope): Expr {
  if ((type.kind === "part" || type.kind === "enum") && syntax.kind === "if") {
    return scope.context.nested(syntax.place, () =>
      conditional(syntax, scope, (side, inner) => stored(side, type, what, inner)),
    );
  }
  const binding = type.kind === "part" && syntax.kind === "name" ? scope.lookup(syntax.text) : undefined;
  if (binding?.kind !== "new") {
    const value = scope.typed(syntax, type, what);
    scope.context.produce(value);
    return value;
  }
  return fits(binding.expr.type, type) ? binding.expr : scope.mismatch(syntax.place, what, binding.expr.type, type);
}

export function storedFields(atom: Omit<DeclaredAtom, "variable">, scope: NameScope): Creation["atom"]["fields"] {
  return statedFields(atom, scope, (value, object, field) =>
    stored(value, scope.schema.objects[object].fields[field].type, fieldName(scope, object, field), scope),
  );
}

function newAtom(declared: DeclaredAtom, scope: NameScope): Creation["atom"] {
  const { syntax, variable, object = abandon() } = declared;
  const { name, fields } = scope.schema.objects[object];
  const { place } = syntax.object;
  scope.context.created.add(object);
  const given = new Map(storedFields(declared, scope).map(({ field, value }) => [field, value]));
  const templates = scope.context.defaults[object];
  const missing = fields
    .filter((field, i) => !given.has(i) && !templates[i] && scope.symbols.findField(object, field.name) === i)
    .map((field) => field.name);
  if (missing.length > 0) {
    const mend = `write ${name}(${missing.map((field) => `${field} = ...`).join(", ")}), or give an attribute a default`;
    refuse(place, `a new ${name} needs a value for ${listed(missing)}`, mend);
  }
  const filled = scope.report.each(templates, (template, field) => {
    const value = given.get(field);
    if (value) return { field, value };
    if (!template || template === "invalid") abandon();
    return { field, value: scope.use(template, place, `the default of ${fieldName(scope, object, field)}`) };
  });
  return { ...variable, object, fields: filled };
}

export function creation(written: Syntax.Expr | undefined, declared: DeclaredAtom, scope: NameScope): Creation {
  const { name } = declared.syntax;
  if (written && name) refuse(name.place, `"${name.text}" cannot name several parts`, 'remove the name, or the "N of"');
  const [count, atom] = scope.report.all(
    () => written && scope.typed(written, INT, 'the number before "of"'),
    () => newAtom(declared, scope),
  );
  return { ...(count && { count }), atom };
}

export function target(syntax: Syntax.Expr, scope: NameScope): Assignment["target"] {
  const global = syntax.kind === "name" && !scope.lookup(syntax.text) ? scope.symbols.lookup(syntax.text) : undefined;
  if (global && global.kind !== "var") {
    const { text } = global.name;
    refuse(
      syntax.place,
      `"${text}" is ${aOrAn(global.kind)}, which cannot change`,
      `declare it as "var ${text} = ..."`,
    );
  }
  const expr = scope.expr(syntax);
  if ((syntax.kind === "field" && expr.kind === "field") || (global && expr.kind === "var")) return expr;
  return refuse(syntax.place, "only a field or a var can change", 'write "part.field" or the name of a var');
}

export function targetName(changed: Assignment["target"], scope: NameScope): string {
  if (changed.kind === "field") return fieldName(scope, changed.object, changed.field);
  return `"${scope.symbols.varNames[changed.index]}"`;
}

export function assignment(syntax: Syntax.Assignment, scope: NameScope): Assignment {
  const { op } = syntax;
  const changed = scope.report.attempt(() => target(syntax.target, scope));
  if (!changed) {
    // The value may have faults of its own, unless it is a link to a new part, which needs its target's type.
    if (syntax.value.kind !== "name" && syntax.value.kind !== "if") scope.expr(syntax.value);
    abandon();
  }
  if (op !== "=" && !isNumber(changed.type)) {
    refuse(syntax.target.place, `"${op}" changes a number, not ${sortName(scope.schema, changed.type)}`, 'use "="');
  }
  return { target: changed, op, value: stored(syntax.value, changed.type, targetName(changed, scope), scope) };
}
