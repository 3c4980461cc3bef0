// SBML's subset of MathML, as expressions.
import { LIMITS } from "../../model/limits.ts";
import type { BinaryOperator, Expr } from "../../model/syntax.ts";
import { bool, call, chain, choice, int, negate, not, number, operandsOf, real, ref } from "../build.ts";
import { children, type Element, tagOf, type XmlFile } from "../xml.ts";

/** What the symbols of a formula stand for. */
export interface MathScope {
  /** The value that a `<ci>` names. */
  value(ci: Element): Expr;
  /** The function that a `<ci>` names, applied. */
  apply(ci: Element, args: Expr[]): Expr;
  /** What the function that a `<ci>` names gives. */
  result(ci: Element): MathSort;
  /** The time derivative of the value that a `<ci>` names. */
  derivative(ci: Element): Expr;
  time(csymbol: Element): Expr;
  /** A translation of this element to use in place of the usual one. */
  special?(element: Element): Expr | undefined;
}

const [ZERO, ONE, TWO] = [int(0), int(1), int(2)];
const UNDEFINED = chain("/", ZERO, ZERO);
const AVOGADRO = 6.02214179e23;

const CONSTANTS = new Map<string, Expr>([
  ["true", bool(true)],
  ["false", bool(false)],
  ["pi", ref("pi")],
  ["exponentiale", call("exp", ONE)],
  ["infinity", real(Infinity)],
  ["notanumber", UNDEFINED],
]);

const RELATIONS = new Map<string, BinaryOperator>([
  ["eq", "=="],
  ["neq", "!="],
  ["lt", "<"],
  ["leq", "<="],
  ["gt", ">"],
  ["geq", ">="],
]);

/** Operators of any number of arguments, each with its value for none. */
const FOLDS = new Map<string, [BinaryOperator, Expr]>([
  ["plus", ["+", ZERO]],
  ["times", ["*", ONE]],
  ["and", ["and", bool(true)]],
  ["or", ["or", bool(false)]],
  ["xor", ["!=", bool(false)]],
]);

const LOGICAL = ["and", "or", "xor", "not", "implies"];

const inverse = (x: Expr) => chain("/", ONE, x);
const hyperbolic = (op: "+" | "-", x: Expr) => chain("/", chain(op, call("exp", x), call("exp", negate(x))), TWO);
const logWithRoot = (op: "+" | "-", x: Expr) =>
  call("log", chain("+", x, call("sqrt", chain(op, chain("^", x, TWO), ONE))));
/** For a negative x the sum would cancel, so it is taken as an odd function. */
const arcsinh = (x: Expr) => choice(chain("<", x, ZERO), negate(logWithRoot("+", negate(x))), logWithRoot("+", x));
const arctanh = (x: Expr) => chain("/", call("log", chain("/", chain("+", ONE, x), chain("-", ONE, x))), TWO);

const UNARY = new Map<string, (x: Expr) => Expr>([
  ...["abs", "exp", "floor", "sin", "cos", "tanh"].map((name) => [name, (x: Expr) => call(name, x)] as const),
  ["minus", negate],
  ["not", not],
  ["ln", (x) => call("log", x)],
  ["ceiling", (x) => call("ceil", x)],
  ["tan", (x) => chain("/", call("sin", x), call("cos", x))],
  ["cot", (x) => chain("/", call("cos", x), call("sin", x))],
  ["sec", (x) => inverse(call("cos", x))],
  ["csc", (x) => inverse(call("sin", x))],
  ["sinh", (x) => hyperbolic("-", x)],
  ["cosh", (x) => hyperbolic("+", x)],
  ["sech", (x) => inverse(hyperbolic("+", x))],
  ["csch", (x) => inverse(hyperbolic("-", x))],
  ["coth", (x) => inverse(call("tanh", x))],
  ["arcsinh", arcsinh],
  ["arccosh", (x) => logWithRoot("-", x)],
  ["arctanh", arctanh],
  ["arccsch", (x) => arcsinh(inverse(x))],
  ["arcsech", (x) => logWithRoot("-", inverse(x))],
  ["arccoth", (x) => arctanh(inverse(x))],
]);

/** Rounds toward zero, as MathML does. */
function quotient(a: Expr, b: Expr): Expr {
  const ratio = chain("/", a, b);
  return choice(chain("<", ratio, ZERO), call("ceil", ratio), call("floor", ratio));
}

const BINARY = new Map<string, (a: Expr, b: Expr) => Expr>([
  ["minus", (a, b) => chain("-", a, b)],
  ["divide", (a, b) => chain("/", a, b)],
  ["power", (a, b) => chain("^", a, b)],
  ["implies", (a, b) => chain("or", not(a), b)],
  ["quotient", quotient],
  ["rem", (a, b) => chain("-", a, chain("*", b, quotient(a, b)))],
]);

/** The last word of a `<csymbol>`'s address: `time`, `delay`, `avogadro` or `rateOf`. */
export const csymbolOf = (element: Element): string | undefined =>
  tagOf(element) === "csymbol" ? element.attributes.definitionURL?.trim().split("/").at(-1) : undefined;

export const idOf = (ci: Element): string => ci.text.trim();

/** The one formula inside a `<math>`, `<degree>` or the like. */
export function contentOf(file: XmlFile, holder: Element): Element {
  let [content, extra]: (Element | undefined)[] = children(holder);
  while (content && tagOf(content) === "semantics") [content] = children(content);
  return content && !extra ? content : file.refuse(holder, `this <${tagOf(holder)}> must hold one formula`);
}

function literal(file: XmlFile, cn: Element): Expr {
  const { type = "real", base = "10" } = cn.attributes;
  if (base !== "10") file.refuse(cn, `a number in base ${base} has no translation`);
  const parts = cn.children
    .map((node) => (node.type === "element" ? "\0" : "text" in node ? node.text : ""))
    .join("")
    .split("\0")
    .map((part) => part.trim());
  const read = (text: string) => number(file.number(cn, text, "this <cn>"));
  if (type === "e-notation" && parts.length === 2) return read(parts.join("e"));
  if (type === "rational" && parts.length === 2) return chain("/", ...parts.map(read));
  if (["real", "integer", "double"].includes(type) && parts.length === 1) return read(parts[0]);
  return file.refuse(cn, `this is not a number of type "${type}" that SBML knows`);
}

/** `qualifier` is the degree of a root or the base of a logarithm. */
function operation(op: string, args: Expr[], qualifier: Expr | undefined): Expr | undefined {
  const [a, b] = args;
  const fold = FOLDS.get(op);
  if (fold) return a ? chain(fold[0], ...args) : fold[1];
  const relation = RELATIONS.get(op);
  if (relation && b) return chain("and", ...args.slice(1).map((right, i) => chain(relation, args[i], right)));
  if ((op === "min" || op === "max") && a) return args.reduce((left, right) => call(op, left, right));
  if (args.length === 2) return BINARY.get(op)?.(a, b);
  if (args.length !== 1) return undefined;
  if (op === "root") return qualifier ? chain("^", a, inverse(qualifier)) : call("sqrt", a);
  if (op === "log") return chain("/", call("log", a), call("log", qualifier ?? int(10)));
  return UNARY.get(op)?.(a);
}

const sizes = new WeakMap<Expr, number>();

/** Nodes as printed. Some operators repeat an argument, so nesting them multiplies the size. */
function sizeOf(expr: Expr): number {
  const size = sizes.get(expr) ?? operandsOf(expr).reduce((sum, operand) => sum + sizeOf(operand), 1);
  sizes.set(expr, size);
  return size;
}

/** MathML lets a truth value stand for 1 or 0, and any other number than 0 for true. The rule language does not. */
export type MathSort = "number" | "truth";

/** The sort that a formula has by itself. A function takes numbers, and gives the sort of its body. */
export function sortOf(formula: Element, ofFunction: (ci: Element) => MathSort): MathSort {
  const pending = [formula];
  for (const element of pending) {
    const tag = tagOf(element);
    const parts = children(element);
    if (tag === "piecewise") pending.push(...parts);
    else if (["semantics", "piece", "otherwise"].includes(tag)) pending.push(...parts.slice(0, 1));
    else if (tag === "apply" && parts.length > 0) {
      const op = tagOf(parts[0]);
      if (op === "ci" ? ofFunction(parts[0]) === "number" : !LOGICAL.includes(op) && !RELATIONS.has(op))
        return "number";
    } else if (tag !== "true" && tag !== "false") return "number";
  }
  return "truth";
}

export function translate(file: XmlFile, formula: Element, scope: MathScope, wanted: MathSort = "number"): Expr {
  type Visit = (child: Element, sort?: MathSort) => Expr;

  function visit(element: Element, depth: number, sort: MathSort): Expr {
    if (depth > LIMITS.nesting) file.refuse(element, `a formula may be nested ${LIMITS.nesting} deep`);
    const own = sortOf(element, scope.result);
    const plain = scope.special?.(element) ?? node(element, own, (child, as = "number") => visit(child, depth + 1, as));
    const expr = own === sort ? plain : own === "truth" ? choice(plain, ONE, ZERO) : chain("!=", plain, ZERO);
    if (sizeOf(expr) > LIMITS.expressionNodes) file.refuse(element, "this formula is too large once written out");
    return { ...expr, place: file.placeOf(element) };
  }

  function node(element: Element, sort: MathSort, inner: Visit): Expr {
    const tag = tagOf(element);
    const parts = children(element);
    if (parts.length > LIMITS.depth) file.refuse(element, `an operator may have ${LIMITS.depth} arguments`);
    if (tag === "cn") return literal(file, element);
    if (tag === "ci") return scope.value(element);
    if (csymbolOf(element) === "time") return scope.time(element);
    if (csymbolOf(element) === "avogadro") return real(AVOGADRO);
    if (tag === "semantics" && parts.length > 0) return inner(parts[0], sort);
    if (tag === "piecewise") return piecewise(element, sort, inner);
    if (tag === "apply" && parts.length > 0) return application(parts, inner);
    return CONSTANTS.get(tag) ?? file.refuse(element, `<${csymbolOf(element) ?? tag}> has no translation here`);
  }

  function piecewise(element: Element, sort: MathSort, inner: Visit): Expr {
    file.allow(element, ["piece", "otherwise"]);
    const otherwise = file.child(element, "otherwise");
    const missing = sort === "truth" ? chain("!=", UNDEFINED, ZERO) : UNDEFINED;
    return children(element, "piece").reduceRight(
      (rest, piece) => {
        const parts = children(piece);
        if (parts.length !== 2) file.refuse(piece, "a <piece> must hold a value and a condition");
        return choice(inner(parts[1], "truth"), inner(parts[0], sort), rest);
      },
      otherwise ? inner(contentOf(file, otherwise), sort) : missing,
    );
  }

  function application([head, ...rest]: Element[], inner: Visit): Expr {
    const op = csymbolOf(head) ?? tagOf(head);
    if (op === "rateOf" && rest.length === 1 && tagOf(rest[0]) === "ci") return scope.derivative(rest[0]);
    const qualifier = rest.find((part) => tagOf(part) === (op === "root" ? "degree" : op === "log" && "logbase"));
    const sort = LOGICAL.includes(op) ? "truth" : "number";
    const args = rest.filter((part) => part !== qualifier).map((part) => inner(part, sort));
    if (op === "ci") return scope.apply(head, args);
    return (
      operation(op, args, qualifier && inner(contentOf(file, qualifier))) ??
      file.refuse(
        head,
        `the function "${op}" of ${args.length} argument${args.length === 1 ? "" : "s"} has no translation`,
      )
    );
  }

  return visit(formula, 0, wanted);
}
