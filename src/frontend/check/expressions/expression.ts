// Resolving and typing one expression.
import type { Place } from "../../../model/errors.ts";
import { apply, BOOL, constant, fieldOf, INT, REAL, STRING } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import { withOrigin } from "../../../model/origins.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { COMPARISONS } from "../../../model/values/operators.ts";
import { param, variable } from "../declarations/definitions.ts";
import { abandon, refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import type { Global, Of } from "../symbols.ts";
import { over } from "./aggregates.ts";
import { call, hostFunction, numberType, useLet } from "./calls.ts";
import { daysSince, refuseShortDate } from "./dates.ts";
import { asParam, fold } from "./fold.ts";
import { joined, sortName } from "./types.ts";

function refuseSort(text: string, sort: "timer" | "distribution", place: Place): never {
  const mend = sort === "timer" ? `write "timer ${text}" in a rule` : `write draw(${text}), or use it in a timer`;
  refuse(place, `"${text}" is a ${sort}, not a value`, mend);
}

function global(found: Global, syntax: Syntax.Name, scope: NameScope): Expr {
  const { text, place } = syntax;
  switch (found.kind) {
    case "param": {
      const meaning = param(found.declaration, scope.context);
      return meaning.kind === "value" ? asParam(meaning.value, text) : refuseSort(text, meaning.kind, place);
    }
    case "var":
      scope.permit("state", place, `var "${text}"`);
      return { kind: "var", type: variable(found.declaration, scope.context).type, index: found.index };
    case "let":
      return useLet(found.declaration, { kind: "call", place, callee: syntax, args: [] }, scope);
    case "enum value":
      return constant(text, found.type);
    case "enum":
      return refuse(
        place,
        `"${text}" is an enum, not a value`,
        `write one of its values alone: ${found.type.values.join(", ")}`,
      );
    case "object":
      return refuse(
        place,
        `"${text}" is an object, not a value`,
        `write count(${text}), or name an atom, as in "x: ${text}"`,
      );
  }
}

function refuseName({ text, place }: Syntax.Name, scope: NameScope): never {
  if (text === "Immediate") refuseSort(text, "timer", place);
  const visible = scope.visible();
  const owner = visible.find(
    ([, { type }]) =>
      type.kind === "part" && scope.schema.objects[type.object].fields.some(({ name }) => name === text),
  );
  const known = [
    ...visible.map(([name]) => name),
    ...scope.symbols.globals.keys(),
    "pi",
    "time",
    "elapsed",
    "true",
    "false",
  ];
  const mend = owner
    ? `for the field, write "${owner[0]}.${text}"`
    : didYouMean(text, known, text === "random" ? "write random()" : `declare it, as in "param ${text} = 1"`);
  refuse(place, `"${text}" is not defined here`, mend);
}

function name(syntax: Syntax.Name, scope: NameScope): Expr {
  const { text, place } = syntax;
  const binding = scope.lookup(text);
  switch (binding?.kind) {
    case "value":
      return binding.expr;
    case "new":
      return refuse(
        place,
        `"${text}" is only now being created, so it cannot be read or set`,
        "only a link may point at it here; give its fields where it is created, and share values with a let",
      );
    case "hidden":
      return refuse(place, binding.message, binding.mend);
    case "invalid":
      return abandon();
    case undefined: {
      const found = scope.symbols.lookup(text);
      if (found) return global(found, syntax, scope);
      return text === "pi" ? constant(Math.PI, REAL) : refuseName(syntax, scope);
    }
  }
}

function binary({ op, left, right, place }: Of<Syntax.Expr, "binary">, scope: NameScope): Expr {
  if (COMPARISONS.includes(op)) {
    const ordering = op !== "==" && op !== "!=";
    const [a, b] = scope.report.each([left, right], (side) => {
      const expr = scope.expr(side);
      if (!ordering || expr.type.kind === "part" || joined(expr.type, REAL)) return expr;
      return refuse(
        place,
        `"${op}" compares numbers or parts, not ${sortName(scope.schema, expr.type)}`,
        'use "==" or "!="',
      );
    });
    if (!joined(a.type, b.type)) scope.mismatch(right.place, `the right side of "${op}"`, b.type, a.type);
    return fold(
      op,
      BOOL,
      ordering && a.type.kind === "part" ? [a, b].map((part) => apply("birth", INT, part)) : [a, b],
    );
  }
  const logical = op === "and" || op === "or";
  const args = scope.report.each([left, right], (side) =>
    scope.typed(side, logical ? BOOL : REAL, `each side of "${op}"`),
  );
  return fold(op, logical ? BOOL : op === "/" || op === "^" ? REAL : numberType(args), args);
}

/** An `if` whose branches are checked by `branch`. */
export function conditional(
  syntax: Of<Syntax.Expr, "if">,
  scope: NameScope,
  branch: (syntax: Syntax.Expr, scope: NameScope) => Expr,
): Expr {
  const condition = scope.report.attempt(() => scope.typed(syntax.condition, BOOL, "a condition"));
  const [yes, no] = scope.report.each([syntax.yes, syntax.no], (side, i) =>
    branch(side, scope.branch(condition, i === 0)),
  );
  const type = joined(yes.type, no.type) ?? scope.mismatch(syntax.no.place, 'like "then", "else"', no.type, yes.type);
  return fold("if", type, [condition ?? abandon(), yes, no]);
}

export function expression(syntax: Syntax.Expr, scope: NameScope): Expr {
  switch (syntax.kind) {
    case "number":
      if (!syntax.real && !Number.isSafeInteger(syntax.value)) {
        refuse(
          syntax.place,
          "an int must be an integer and smaller than 2^53",
          "write it as a real, with a point or an exponent",
        );
      }
      return constant(syntax.value, syntax.real ? REAL : INT);
    case "date":
      return daysSince(scope.context.start, syntax);
    case "string":
      return withOrigin({ kind: "constant", type: STRING, value: syntax.value }, { file: syntax.place.file });
    case "bool":
      return constant(syntax.value, BOOL);
    case "name":
      return name(syntax, scope);
    case "time":
    case "elapsed":
      scope.permit(syntax.kind, syntax.place);
      return { kind: syntax.kind, type: REAL };
    case "field": {
      const of = scope.expr(syntax.of);
      if (of.type.kind !== "part") {
        const message = `${sortName(scope.schema, of.type)} has no fields`;
        refuse(syntax.field.place, message, `remove ".${syntax.field.text}", or put a part before it`);
      }
      return fieldOf(scope.schema, of, scope.symbols.field(of.type.object, syntax.field));
    }
    case "unary": {
      const of = scope.typed(syntax.of, syntax.op === "not" ? BOOL : REAL, `what follows "${syntax.op}"`);
      return fold(syntax.op === "not" ? "not" : "negate", of.type, [of]);
    }
    case "binary":
      refuseShortDate(scope.context.start, syntax);
      return binary(syntax, scope);
    case "if":
      return conditional(syntax, scope, (side, inner) => inner.expr(side));
    case "call":
      return call(syntax, scope);
    case "over":
      return over(syntax, scope);
    case "function":
      return hostFunction(syntax, scope);
  }
}
