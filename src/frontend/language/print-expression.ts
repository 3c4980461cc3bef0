// Expressions and patterns as text, with only the parentheses that they need.
import { InputError, type Place } from "../../model/errors.ts";
import type { Argument, Assignment, Atom, BinaryOperator, Creation, Expr, Name, Pattern } from "../../model/syntax.ts";
import { isWord, RESERVED } from "./lexer.ts";

const [IF, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGNED, POSTFIX] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

const LEVELS: Record<BinaryOperator, number> = {
  or: OR,
  and: AND,
  "==": COMPARISON,
  "!=": COMPARISON,
  "<": COMPARISON,
  "<=": COMPARISON,
  ">": COMPARISON,
  ">=": COMPARISON,
  "+": SUM,
  "-": SUM,
  "*": PRODUCT,
  "/": PRODUCT,
  "%": PRODUCT,
  "^": SIGNED,
};

function unwritable(place: Place, what: string, mend: string): never {
  throw new InputError({ place, message: `${what} cannot be written in a .rules file`, mend });
}

export const printList = <T>(items: readonly T[], print: (item: T) => string): string =>
  items.map((item) => print(item)).join(", ");

/** A field's or an argument's name, which may be a reserved word. */
export function printWord({ text, place }: Name): string {
  return isWord(text)
    ? text
    : unwritable(place, `the name "${text}"`, 'use letters, digits and "_", with no digit first');
}

export function printName(name: Name): string {
  if (RESERVED.includes(name.text))
    unwritable(name.place, `the name "${name.text}"`, "it is a reserved word: choose another");
  return printWord(name);
}

export function printString(value: string, place: Place): string {
  if (/[\r\n]/.test(value)) unwritable(place, "a string with a line break", "keep it on one line");
  return `"${value.replace(/["\\]/g, "\\$&")}"`;
}

function printNumber({ value, real, place }: Extract<Expr, { kind: "number" }>): string {
  if (Number.isNaN(value)) unwritable(place, "NaN", "give a number");
  if (!Number.isFinite(value)) return `(${Math.sign(value)} / 0)`;
  return real && /^-?\d+$/.test(String(value)) ? `${value}.0` : String(value);
}

function levelOf(expr: Expr): number {
  if (expr.kind === "if") return IF;
  if (expr.kind === "binary") return LEVELS[expr.op];
  if (expr.kind === "unary") return expr.op === "not" ? NOT : SIGNED;
  return expr.kind === "number" && expr.value < 0 ? SIGNED : POSTFIX;
}

function operand(expr: Expr, level: number): string {
  return levelOf(expr) < level ? `(${printExpression(expr)})` : printExpression(expr);
}

export function printExpression(expr: Expr): string {
  switch (expr.kind) {
    case "number":
      return printNumber(expr);
    case "date":
      return expr.text;
    case "string":
      return printString(expr.value, expr.place);
    case "bool":
      return String(expr.value);
    case "name":
      return printName(expr);
    case "time":
    case "elapsed":
      return expr.kind;
    case "field":
      // After a number, the dot would be a decimal point.
      return `${operand(expr.of, expr.of.kind === "number" || expr.of.kind === "date" ? POSTFIX + 1 : POSTFIX)}.${printWord(expr.field)}`;
    case "unary":
      return `${expr.op === "not" ? "not " : "-"}${operand(expr.of, levelOf(expr))}`;
    case "binary": {
      const level = LEVELS[expr.op];
      const left = operand(expr.left, level === SIGNED || level === COMPARISON ? level + 1 : level);
      return `${left} ${expr.op} ${operand(expr.right, level === SIGNED ? level : level + 1)}`;
    }
    case "if":
      return `if ${operand(expr.condition, OR)} then ${operand(expr.yes, OR)} else ${printExpression(expr.no)}`;
    case "call":
      return `${printName(expr.callee)}(${printArguments(expr.args)})`;
    case "over": {
      const { level, term, pattern, weight, through } = expr;
      const pieces = [
        level && `${printExpression(level)},`,
        term && `${printExpression(term)} for`,
        printPattern(pattern),
        weight && `weight ${printExpression(weight)}`,
        through && `by ${printList(through, printName)}`,
      ];
      return `${printName(expr.callee)}(${pieces.filter(Boolean).join(" ")})`;
    }
    case "function":
      return unwritable(expr.place, "a TypeScript function", "state it as an expression");
  }
}

export function printArguments(args: readonly Argument[]): string {
  return printList(args, ({ name, value }) => `${name ? `${printWord(name)} = ` : ""}${printExpression(value)}`);
}

function printAtom({ name, object, fields }: Atom): string {
  return `${name ? `${printName(name)}: ` : ""}${printName(object)}${fields.length > 0 ? `(${printArguments(fields)})` : ""}`;
}

export function printPattern({ atoms, where }: Pattern): string {
  return `${printList(atoms, printAtom)}${where ? ` where ${printExpression(where)}` : ""}`.trimStart();
}

export const printCreation = ({ count, atom }: Creation): string =>
  `${count ? `${printExpression(count)} of ` : ""}${printAtom(atom)}`;

export const printTarget = (target: Expr): string => operand(target, POSTFIX);

export const printAssignment = ({ target, op, value }: Assignment): string =>
  `${printTarget(target)} ${op} ${printExpression(value)}`;
