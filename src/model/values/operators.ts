// The operators and numeric built-ins, and what they mean on values.
import type { Type, Value } from "../../algebra/csets/schema.ts";
import { Fault } from "../errors.ts";
import { byAxis, distance, offset, wrap } from "./geometry.ts";

export const FUNCTIONS = ["abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "floor", "ceil", "round"] as const;

export const COMPARISONS: readonly string[] = ["==", "!=", "<", "<=", ">", ">="];

/**
 * `and`, `or`, `min` and `max` take two arguments, and `if` three. `otherwise` is the compiler's own: its first
 * argument, or its second if the first fails.
 */
export type Operator =
  | ("if" | "or" | "and" | "not" | "==" | "!=" | "<" | "<=" | ">" | ">=")
  | ("+" | "-" | "*" | "/" | "%" | "^" | "negate" | "min" | "max" | "atan2")
  /** See geometry.ts. `distance` takes the three arguments of `offset` for each axis. */
  | ("wrap" | "offset" | "distance")
  | (typeof FUNCTIONS)[number]
  /** A part's birth number, by which `a < b` compares parts. */
  | "birth"
  | "otherwise"
  /** Also the compiler's: its argument, which jumps as values flow, and whose next jump must be located. */
  | "located";

/** A value that does not exist: an empty cell in an observable, and a run error anywhere else. */
export class Missing extends Fault {}

export function exactInt(value: number): number {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value + 0;
  throw new Fault(`an int must be smaller than 2^53, and this one would be ${value}`);
}

export function divide(a: number, b: number): number {
  if (a === 0 && b === 0) throw new Missing("0 / 0 has no value");
  return a / b;
}

export function modulo(a: number, b: number): number {
  if (b === 0) throw new Fault(`${a} % 0 has no value`);
  const rest = a % b;
  return rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest + 0;
}

function arithmetic(
  op: Exclude<Operator, "if" | "or" | "and" | "not" | "==" | "!=" | "otherwise" | "located" | "offset" | "distance">,
  a: number,
  b: number,
): Value {
  switch (op) {
    case "<":
      return a < b;
    case "<=":
      return a <= b;
    case ">":
      return a > b;
    case ">=":
      return a >= b;
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "/":
      return divide(a, b);
    case "%":
      return modulo(a, b);
    case "^":
      return a ** b;
    // Where this is called, a part is its birth number.
    case "birth":
      return a;
    case "negate":
      return -a;
    case "min":
    case "max":
    case "atan2":
      return Math[op](a, b);
    case "wrap":
      return wrap(a, b);
    default:
      return Math[op](a);
  }
}

/** `op` with a result of `type`. It asks only for the arguments that it needs. */
export function operate<A>(op: Operator, type: Type, args: readonly A[], value: (arg: A) => Value): Value {
  switch (op) {
    case "if":
      return value(args[value(args[0]) ? 1 : 2]);
    case "or":
      return value(args[0]) || value(args[1]);
    case "and":
      return value(args[0]) && value(args[1]);
    case "not":
      return !value(args[0]);
    case "==":
      return value(args[0]) === value(args[1]);
    case "!=":
      return value(args[0]) !== value(args[1]);
    case "located":
      return value(args[0]);
    case "offset":
      return offset(...byAxis(args.map(value) as number[])[0]);
    case "distance":
      return distance(args.map(value) as number[]);
    case "otherwise":
      throw new TypeError("only generated code recovers from a failure");
    default: {
      const [a, b] = args.map(value) as number[];
      const result = arithmetic(op, a, b);
      return type.kind === "int" ? exactInt(result as number) : result;
    }
  }
}
