// Params, vars and lets, and the timers and distributions that a param may stand for.
import type { Type } from "../../../algebra/csets/schema.ts";
import { BOOL, constant, INT, REAL } from "../../../model/expressions.ts";
import type { Distribution, Expr, Timer, Variable } from "../../../model/model.ts";
import { type Constant, withOrigin } from "../../../model/origins.ts";
import type * as Syntax from "../../../model/syntax.ts";
import { didYouMean } from "../../../model/text/nearest.ts";
import { ask } from "../../../model/varying.ts";
import { argumentFault, FORMS, needsPositiveMean } from "../../../random/distributions.ts";
import { fold, restated, settle, widened } from "../expressions/fold.ts";
import { constantSite, letSite } from "../expressions/sites.ts";
import { fits, type Sort, sortName } from "../expressions/types.ts";
import { abandon, listed, refuse } from "../report.ts";
import type { CheckContext, NameScope, Template } from "../scope.ts";
import type { Of } from "../symbols.ts";

export type Meaning =
  /** `narrowed` marks an int that was given from outside as a real, such as 1e3. */
  | { readonly kind: "value"; readonly value: Constant; readonly narrowed?: boolean }
  | { readonly kind: "timer"; readonly timer: Timer }
  | { readonly kind: "distribution"; readonly distribution: Distribution };

export const sortOf = (meaning: Meaning): Sort =>
  meaning.kind === "value" ? meaning.value.type : { kind: meaning.kind };

export const HAZARDS = ["ContinuousHazard", "DiscreteHazard"];
export const FAMILIES = [...new Set(FORMS.map(({ family }) => family))];

/** The let that a call names. Any other global leaves the built-in of its name callable. */
export function calledLet({ text }: Syntax.Name, { symbols }: NameScope): Of<Syntax.Declaration, "let"> | undefined {
  const global = symbols.globals.get(text);
  if (global?.kind !== "let" || global.declaration.parameters.length === 0) return undefined;
  symbols.lookup(text);
  return global.declaration;
}

function namedParam(syntax: Syntax.Expr, scope: NameScope): Meaning | undefined {
  if (syntax.kind !== "name" || scope.lookup(syntax.text)) return undefined;
  const global = scope.symbols.lookup(syntax.text);
  if (global?.kind === "param") return param(global.declaration, scope.context);
  return !global && syntax.text === "Immediate" ? { kind: "timer", timer: { kind: "immediate" } } : undefined;
}

/** Whether this is written as a timer, as a distribution or as a value. */
function writtenAs(syntax: Syntax.Expr, scope: NameScope): Meaning["kind"] {
  if (syntax.kind === "if") return scope.context.nested(syntax.place, () => writtenAs(syntax.yes, scope));
  if (syntax.kind !== "call" || calledLet(syntax.callee, scope)) {
    return scope.context.nested(syntax.place, () => namedParam(syntax, scope))?.kind ?? "value";
  }
  if (HAZARDS.includes(syntax.callee.text)) return "timer";
  return FAMILIES.includes(syntax.callee.text) ? "distribution" : "value";
}

/** An `if` between timers or distributions, which the params decide. */
function chosen<T>(
  syntax: Of<Syntax.Expr, "if">,
  scope: NameScope,
  check: (syntax: Syntax.Expr, scope: NameScope) => T,
): T {
  const condition = scope.constant(syntax.condition, BOOL, "a choice between timers or distributions");
  const branches = scope.context.nested(syntax.place, () =>
    scope.report.each([syntax.yes, syntax.no], (branch, i) => check(branch, scope.branch(condition, i === 0))),
  );
  return branches[condition.value ? 0 : 1];
}

/** Refuses what stands where a timer or a distribution should. */
function refuseAs(sort: string, known: string[], syntax: Syntax.Expr, scope: NameScope, mend: string): never {
  const written = writtenAs(syntax, scope);
  const name = syntax.kind === "call" ? syntax.callee.text : syntax.kind === "name" ? syntax.text : "";
  if (written !== "value") refuse(syntax.place, `${sort} is needed here, not a ${written}`, mend);
  const meant = didYouMean(
    name,
    [...known, ...(scope.symbols.globals.has(name) ? [] : scope.symbols.names("param"))],
    mend,
  );
  refuse(syntax.place, name ? `"${name}" is not ${sort}` : `${sort} is needed here`, meant);
}

/** As `noise`, it may have a mean of 0. */
export function distribution(syntax: Syntax.Expr, scope: NameScope, noise = false): Distribution {
  if (syntax.kind === "if") return chosen(syntax, scope, (branch, inner) => distribution(branch, inner, noise));
  const named = namedParam(syntax, scope);
  if (named?.kind === "distribution") return named.distribution;
  if (syntax.kind !== "call" || writtenAs(syntax, scope) !== "distribution") {
    refuseAs("a distribution", FAMILIES, syntax, scope, `use one of ${listed(FAMILIES, "or")}`);
  }
  const family = syntax.callee.text;
  const forms = FORMS.filter((form) => form.family === family);
  const usages = forms.map(({ parameters }) => `${family}(${parameters.map((name) => `${name} = ...`).join(", ")})`);
  const usage = `write ${listed(usages, "or")}`;
  const given = syntax.args.map(
    ({ name, value }) => name?.text ?? refuse(value.place, `the arguments of ${family} must be named`, usage),
  );
  const form =
    forms.find(({ parameters }) => parameters.length === given.length && parameters.every((p) => given.includes(p))) ??
    refuse(syntax.place, `${family} cannot be stated by ${listed(given) || "nothing"}`, usage);
  const args = scope.report.each(form.parameters, (name) =>
    scope.typed(syntax.args[given.indexOf(name)].value, REAL, `the ${name} of ${family}`),
  );
  if (scope.reached && args.every((arg) => arg.kind === "constant")) {
    const fault = ask(
      args,
      (a, b) => !(noise && a === 0 && needsPositiveMean(form)) && argumentFault(form, a as number, b as number),
    );
    if (fault) refuse(syntax.place, fault, "change its arguments, or the params that they read");
  }
  return { form: FORMS.indexOf(form), args };
}

export function timer(syntax: Syntax.Expr, scope: NameScope): Timer {
  if (syntax.kind === "if") return chosen(syntax, scope, timer);
  const named = namedParam(syntax, scope);
  if (named?.kind === "timer") return named.timer;
  if (syntax.kind !== "call" || writtenAs(syntax, scope) !== "timer") {
    const mend = "write ContinuousHazard(rate or distribution), DiscreteHazard(delay or distribution) or Immediate";
    refuseAs("a timer", [...HAZARDS, "Immediate"], syntax, scope, mend);
  }
  const hazard = syntax.callee.text;
  const discrete = hazard === "DiscreteHazard";
  const takes = discrete ? "delay" : "rate";
  if (syntax.args.length !== 1 || syntax.args[0].name) {
    refuse(
      syntax.place,
      `${hazard} takes one unnamed argument`,
      `write ${hazard}(${takes}) or ${hazard}(distribution)`,
    );
  }
  const { value } = syntax.args[0];
  if (writtenAs(value, scope) !== "distribution") {
    const expr = scope.typed(value, REAL, `a ${takes}`);
    return discrete ? { kind: "delay", delay: expr } : { kind: "rate", rate: expr };
  }
  const drawn = distribution(value, scope);
  const form = FORMS[drawn.form];
  if (form.family === "Normal") {
    refuse(
      value.place,
      "Normal is no timer, since a delay cannot be negative",
      "use Gamma or LogNormal with that mean and sd",
    );
  }
  if (form.discrete !== discrete) {
    const [is, other] = form.discrete ? ["discrete", "DiscreteHazard"] : ["continuous", "ContinuousHazard"];
    refuse(syntax.place, `${hazard} cannot take ${form.family}, which is ${is}`, `write ${other}(${form.family}(...))`);
  }
  return { kind: "drawn", distribution: drawn };
}

export function drawFrom(drawn: Distribution): Expr {
  return { kind: "draw", type: FORMS[drawn.form].discrete ? INT : REAL, distribution: drawn };
}

/** The hazard rate of a timer that has one: as stated, or that of an exponential distribution. */
export function hazardRate(made: Timer): Expr | undefined {
  if (made.kind !== "drawn") return made.kind === "rate" ? made.rate : undefined;
  const { family, parameters } = FORMS[made.distribution.form];
  const [value] = made.distribution.args;
  if (family !== "Exponential") return undefined;
  return parameters[0] === "rate" ? value : fold("/", REAL, [constant(1, INT), value]);
}

/** The value of a param or the first value of a var. */
function firstValue({ kind, name, type, value }: Of<Syntax.Declaration, "param" | "var">, scope: NameScope): Constant {
  const wanted = type && scope.symbols.type(type);
  if (wanted?.kind === "part") {
    refuse(name.place, `a ${kind} cannot hold a part`, "keep it in a link of an object that has one part");
  }
  const expr = wanted ? widened(scope.typed(value, wanted, `"${name.text}"`), wanted) : scope.expr(value);
  return settle(expr, value.place);
}

export function variable(declaration: Of<Syntax.Declaration, "var">, context: CheckContext): Constant {
  return context.define(declaration.name, () =>
    firstValue(declaration, context.scope(constantSite("a var's first value"))),
  );
}

function meaningOf(declaration: Of<Syntax.Declaration, "param">, scope: NameScope): Meaning {
  const { type, value, prior } = declaration;
  const kind = type ? "value" : writtenAs(value, scope);
  if (kind === "value") {
    const first = firstValue(declaration, scope);
    // `param k = 2 ~ Uniform(...)` takes real values in a fit, so it is a real everywhere.
    const isReal = prior && !type && !FORMS[distribution(prior, scope).form].discrete;
    return { kind, value: isReal ? settle(widened(first, REAL), value.place) : first };
  }
  const settled = (expr: Expr): Expr => {
    const number = settle(expr, value.place);
    return withOrigin(restated(number, number.type, ""), { tunable: true });
  };
  const fixed = ({ form, args }: Distribution) => ({ form, args: args.map(settled) });
  if (kind === "distribution") return { kind, distribution: fixed(distribution(value, scope)) };
  const made = timer(value, scope);
  if (made.kind === "rate") return { kind, timer: { ...made, rate: settled(made.rate) } };
  if (made.kind === "delay") return { kind, timer: { ...made, delay: settled(made.delay) } };
  return { kind, timer: made.kind === "drawn" ? { ...made, distribution: fixed(made.distribution) } : made };
}

/** An overridden param keeps its sort, but an int that is not annotated may become a real. */
function overridden(declaration: Of<Syntax.Declaration, "param">, was: Sort, scope: NameScope): Meaning {
  const { name, type, value } = declaration;
  const meaning = meaningOf(was.kind === "int" ? { ...declaration, type: undefined } : declaration, scope);
  if (was.kind === "int" && meaning.kind === "value" && meaning.value.type.kind === "real") {
    const number = meaning.value.value as number;
    if (Number.isSafeInteger(number))
      return { kind: "value", value: { kind: "constant", type: INT, value: number + 0 }, narrowed: true };
    if (!type) return meaning;
  }
  if (fits(sortOf(meaning), was)) return meaning;
  if (was.kind !== "timer" && was.kind !== "distribution")
    scope.mismatch(value.place, `"${name.text}"`, sortOf(meaning), was);
  const example = was.kind === "timer" ? "ContinuousHazard(1)" : "Exponential(mean = 1)";
  const message = `"${name.text}" must be a ${was.kind}, but this is ${sortName(scope.schema, sortOf(meaning))}`;
  return refuse(value.place, message, `give one such as ${example}`);
}

export function param(declaration: Of<Syntax.Declaration, "param">, context: CheckContext): Meaning {
  return context.define(declaration.name, () => {
    const scope = context.scope(constantSite("a param"));
    const was = context.overridden.get(declaration.name.text);
    const meaning = was ? overridden(declaration, was, scope) : meaningOf(declaration, scope);
    if (meaning.kind !== "value" || !context.trace) return meaning;
    return { ...meaning, value: context.trace.param(declaration.name.text, meaning.value) };
  });
}

export interface LetTemplate extends Template {
  readonly parameters: readonly { readonly variable: Variable; readonly type: Type }[];
}

export function letTemplate(
  { name, parameters, value }: Of<Syntax.Declaration, "let">,
  context: CheckContext,
): LetTemplate {
  return context.define(name, () => {
    const scope = context.scope(letSite());
    const declared = parameters.map((parameter) => {
      const type = context.report.attempt(() => context.symbols.type(parameter.type));
      return { variable: scope.declare(parameter.name, type), type };
    });
    const body = scope.expr(value);
    const typed = declared.map(({ variable, type }) => ({ variable, type: type ?? abandon() }));
    return { body, needs: scope.site.needs ?? new Set(), parameters: typed };
  });
}
