// Calls of lets, of built-ins and of TypeScript functions.

import { INT, isRandom, REAL, readsClock } from "../../../model/expressions.ts";
import type { Expr } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { FUNCTIONS } from "../../../model/values/operators.ts";
import { calledLet, distribution, drawFrom, FAMILIES, HAZARDS, letTemplate } from "../declarations/definitions.ts";
import { distance, offset } from "../declarations/space.ts";
import { series } from "../declarations/timed-data.ts";
import { refuse } from "../report.ts";
import type { NameScope } from "../scope.ts";
import { aOrAn, type Of } from "../symbols.ts";
import { AGGREGATES, aggregateUsage } from "./aggregates.ts";
import { connection } from "./connection.ts";
import { fold, widened } from "./fold.ts";

type CallSyntax = Of<Syntax.Expr, "call">;

export const BUILT_INS = [
  ...FUNCTIONS,
  ...AGGREGATES,
  ..."atan2 random draw delta series component_size connected distance offset".split(" "),
];

export const numberType = (args: readonly Expr[]) => (args.every(({ type }) => type.kind === "int") ? INT : REAL);

/** The arguments of a call that takes these, in order and unnamed. */
function positional({ callee, args, place }: CallSyntax, names: readonly string[]): Syntax.Expr[] {
  const usage = `write ${callee.text}(${names.join(", ")})`;
  const named = args.find(({ name }) => name)?.name;
  if (named) refuse(named.place, `the arguments of ${callee.text} are not named`, usage);
  if (args.length !== names.length) {
    refuse(
      place,
      `${callee.text} takes ${names.length} argument${names.length === 1 ? "" : "s"}, not ${args.length}`,
      usage,
    );
  }
  return args.map(({ value }) => value);
}

export function useLet(declaration: Of<Syntax.Declaration, "let">, call: CallSyntax, scope: NameScope): Expr {
  const { name } = declaration;
  const written = positional(
    call,
    declaration.parameters.map((parameter) => parameter.name.text),
  );
  const template = letTemplate(declaration, scope.context);
  const args = scope.report.each(template.parameters, ({ variable, type }, i) =>
    scope.typed(written[i], type, `argument "${variable.name}" of ${name.text}`),
  );
  const values = new Map<number, Expr>();
  const drawn = template.parameters.flatMap((parameter, i) => {
    const variable = isRandom(args[i]) ? scope.context.expander.variable(parameter.variable.name) : undefined;
    values.set(parameter.variable.id, variable ? { kind: "variable", type: args[i].type, ...variable } : args[i]);
    return variable ? [{ variable, value: args[i] }] : [];
  });
  const body = widened(scope.use(template, call.place, `"${name.text}"`, values), template.body.type);
  return drawn.reduceRight<Expr>((inner, bound) => ({ kind: "bind", type: inner.type, ...bound, body: inner }), body);
}

function refuseCall({ callee: { text, place } }: CallSyntax, scope: NameScope): never {
  if (HAZARDS.includes(text)) refuse(place, `${text} is a timer, not a value`, 'write it after "timer", or as a param');
  if (FAMILIES.includes(text)) {
    const mend =
      scope.site.allows.includes("delta") && !scope.site.needs
        ? `for a noisy observable, write "~ ${text}(...)" in place of "="`
        : `write draw(${text}(...)), or make it a param`;
    refuse(place, `${text} is a distribution, not a value`, mend);
  }
  if (AGGREGATES.includes(text)) refuse(place, `${text} ranges over a pattern`, aggregateUsage(text));
  const global = scope.symbols.lookup(text);
  if (global) {
    const mend =
      global.kind === "object" ? `write count(${text}(...)) or exists(${text}(...))` : "remove the parentheses";
    refuse(place, `"${text}" is ${aOrAn(global.kind)} and takes no arguments`, mend);
  }
  const known = [...scope.symbols.names("let"), ...BUILT_INS, ...FAMILIES, ...HAZARDS];
  refuse(place, `there is no function "${text}"`, didYouMean(text, known, `define it: let ${text}(x: real) = ...`));
}

export function call(syntax: CallSyntax, scope: NameScope): Expr {
  const declaration = calledLet(syntax.callee, scope);
  if (declaration) return useLet(declaration, syntax, scope);
  const { text } = syntax.callee;
  const numbers = (...names: string[]) =>
    scope.report.each(positional(syntax, names), (arg) => scope.typed(arg, REAL, `an argument of ${text}`));
  switch (text) {
    case "min":
    case "max":
    case "abs": {
      const args = text === "abs" ? numbers("x") : numbers("a", "b");
      return fold(text, numberType(args), args);
    }
    case "floor":
    case "ceil":
    case "round":
      return fold(text, INT, numbers("x"));
    case "random":
      scope.permit("random", syntax.place);
      positional(syntax, []);
      return { kind: "random", type: REAL };
    case "draw": {
      scope.permit("random", syntax.place);
      return drawFrom(distribution(positional(syntax, ["distribution"])[0], scope));
    }
    case "delta": {
      scope.permit("delta", syntax.place);
      const [of] = numbers("x");
      return { kind: "delta", type: of.type, of };
    }
    case "series":
      return series(syntax, scope);
    case "component_size":
    case "connected":
      return connection(text, syntax, scope);
    case "atan2":
      return fold(text, REAL, numbers("y", "x"));
    case "distance":
      return distance(positional(syntax, ["a", "b"]), syntax.place, scope);
    case "offset":
      return offset(positional(syntax, ["a.x", "b.x"]), syntax.place, scope);
    default:
      return fold(FUNCTIONS.find((name) => name === text) ?? refuseCall(syntax, scope), REAL, numbers("x"));
  }
}

export function hostFunction(syntax: Of<Syntax.Expr, "function">, scope: NameScope): Expr {
  if (syntax.args.length === 0) scope.permit("state", syntax.place);
  const [type, args, bound] = scope.report.all(
    () => scope.symbols.type(syntax.type),
    () => scope.report.each(syntax.args, (arg) => scope.expr(arg)),
    () => syntax.bound && scope.typed(syntax.bound, REAL, "a bound"),
  );
  if ([type, ...args.map((arg) => arg.type)].some(({ kind }) => kind === "part")) {
    refuse(syntax.place, "a function takes and gives attributes, not parts", "hand it the fields that it reads");
  }
  if (bound && (readsClock(bound) || isRandom(bound))) {
    refuse(
      syntax.place,
      "a function's bound may not read the clock or be random",
      "give a bound that holds at all times",
    );
  }
  return { kind: "function", type, call: syntax.call, args, ...(bound && { bound }) };
}
