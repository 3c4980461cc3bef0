// The priors of params.
import type { Param } from "../../../model/model.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { argumentFault, FORMS } from "../../../random/distributions.ts";
import { settle } from "../expressions/fold.ts";
import { constantSite } from "../expressions/sites.ts";
import { isNumber, sortName } from "../expressions/types.ts";
import { refuse } from "../report.ts";
import type { CheckContext } from "../scope.ts";
import type { Of } from "../symbols.ts";
import { distribution, param, sortOf } from "./definitions.ts";

/** A param with a prior that an expression reads, directly or through other params and lets. */
function fittedParamIn(syntax: Syntax.Expr, { symbols }: CheckContext): string | undefined {
  const reached = new Set([syntax]);
  for (const expr of reached) {
    const name = expr.kind === "name" ? expr.text : expr.kind === "call" ? expr.callee.text : "";
    const global = symbols.globals.get(name);
    if (global?.kind === "param" && expr.kind === "name" && global.declaration.prior) return name;
    if (global?.kind === "let" || (global?.kind === "param" && expr.kind === "name"))
      reached.add(global.declaration.value);
    for (const operand of operandsOf(expr)) reached.add(operand);
  }
  return undefined;
}

/** Of the forms that may read only params. */
function operandsOf(expr: Syntax.Expr): readonly Syntax.Expr[] {
  if (expr.kind === "unary") return [expr.of];
  if (expr.kind === "binary") return [expr.left, expr.right];
  if (expr.kind === "if") return [expr.condition, expr.yes, expr.no];
  if (expr.kind === "call") return expr.args.map(({ value }) => value);
  return expr.kind === "function" ? expr.args : [];
}

export function prior(declaration: Of<Syntax.Declaration, "param">, context: CheckContext): Param["prior"] {
  const { name, prior: written } = declaration;
  if (!written) return undefined;
  const { place } = written;
  const sort = sortOf(param(declaration, context));
  if (!isNumber(sort)) {
    const message = `only a number can have a prior, and "${name.text}" is ${sortName(context.symbols.schema, sort)}`;
    refuse(place, message, "give the prior to a numeric param that this one reads");
  }
  const fitted = fittedParamIn(written, context);
  if (fitted) {
    const mend = `fit a ratio or a difference, as in "param ${name.text} = ${fitted} * ratio" with a prior on ratio`;
    refuse(place, `a prior may not read "${fitted}", which has a prior itself`, mend);
  }
  const stated = distribution(written, context.scope(constantSite("a prior")));
  const form = FORMS[stated.form];
  const args = stated.args.map((arg) => settle(arg, place).value as number);
  const fault = argumentFault(form, args[0], args[1]);
  if (fault) refuse(place, fault, "change its arguments, or the params that they read");
  const [low, high] = form.support(args[0], args[1]);
  if (low === high) refuse(place, `this prior has only the value ${low}`, "widen it, or remove it to fix the param");
  if (sort.kind === "int" && !form.discrete) {
    const message = `"${name.text}" is an int, and ${form.family} is continuous`;
    refuse(place, message, 'use a discrete prior such as UniformInt, or remove ": int" and round it where it is used');
  }
  return { form: stated.form, args };
}
