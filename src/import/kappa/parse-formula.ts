// Kappa's numbers and conditions. A bracket may open either, so both are parsed alike and told apart afterwards.
import type { Place } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { BinaryOperator } from "../../model/syntax.ts";
import { atAgent, parseMixture } from "./parse-mixture.ts";
import { type KappaFormula, type KappaFunction, type Mixture, refuse } from "./syntax.ts";
import type { KappaTokens } from "./tokens.ts";

type KappaOperator = Extract<KappaFormula, { kind: "apply" }>["op"];

/** From loosest to tightest. `^` is tighter still, but not as tight as a minus sign. */
const LEVELS: readonly Readonly<Record<string, BinaryOperator>>[] = [
  { "||": "or" },
  { "&&": "and" },
  { "<": "<", ">": ">", "=": "==", "<>": "!=" },
  { "+": "+", "-": "-" },
  { "*": "*", "/": "/" },
  { "[mod]": "%" },
];

const LOGICAL: readonly KappaOperator[] = ["or", "and", "not"];
const TESTS: readonly KappaOperator[] = [...LOGICAL, "<", ">", "==", "!="];
const FUNCTIONS = "min max exp log sqrt sin cos tan int not".split(" ");
const READINGS = "T E E- Tsim Tmax Emax".split(" ");

function sorted(formula: KappaFormula, test: boolean): KappaFormula {
  const isTest =
    formula.kind === "bool" || formula.kind === "guard" || (formula.kind === "apply" && TESTS.includes(formula.op));
  if (isTest === test) return formula;
  return refuse(
    formula.place,
    test ? "expected a condition, but found a number" : "expected a number, but found a condition",
  );
}

export class FormulaParser {
  private readonly tokens: KappaTokens;
  private readonly counted: Mixture[];
  private readonly depths = new Map<KappaFormula, number>();
  private nesting = 0;
  /** In a guard a name is a condition. */
  private inGuard = false;

  /** Adds each mixture that a formula counts to `counted`. */
  constructor(tokens: KappaTokens, counted: Mixture[]) {
    this.tokens = tokens;
    this.counted = counted;
  }

  number = () => sorted(this.formula(), false);
  condition = () => sorted(this.formula(), true);

  /** A number with no operator outside brackets. */
  factor = () => sorted(this.operand(), false);

  /** `#[a && [not] b]`, if one comes next. */
  guard(): KappaFormula | undefined {
    if (!this.tokens.take("#[")) return undefined;
    this.inGuard = true;
    const guard = this.condition();
    this.inGuard = false;
    this.tokens.expect("]");
    return guard;
  }

  private apply(op: KappaOperator, args: readonly KappaFormula[], place: Place = args[0].place): KappaFormula {
    for (const [k, arg] of args.entries()) sorted(arg, LOGICAL.includes(op) || (op === "if" && k === 0));
    const formula: KappaFormula = { kind: "apply", op, args, place };
    const depth = 1 + Math.max(...args.map((arg) => this.depths.get(arg) ?? 0));
    if (depth > LIMITS.depth) refuse(place, `this formula is more than ${LIMITS.depth} operators deep`);
    this.depths.set(formula, depth);
    return formula;
  }

  private nested(parse: () => KappaFormula): KappaFormula {
    if (++this.nesting > LIMITS.nesting)
      refuse(this.tokens.peek().place, `this is nested more than ${LIMITS.nesting} deep`);
    const formula = parse();
    this.nesting--;
    return formula;
  }

  private formula(): KappaFormula {
    const first = this.level(0);
    if (!this.tokens.take("[?]")) return first;
    const yes = this.nested(() => this.formula());
    this.tokens.expect("[:]");
    return this.apply("if", [first, yes, this.operand()]);
  }

  private level(level: number): KappaFormula {
    if (level === LEVELS.length) {
      const base = this.operand();
      return this.tokens.take("^") ? this.apply("^", [base, this.nested(() => this.level(level))]) : base;
    }
    let left = this.level(level + 1);
    while (Object.hasOwn(LEVELS[level], this.tokens.peek().text)) {
      left = this.apply(LEVELS[level][this.tokens.next().text], [left, this.level(level + 1)]);
    }
    return left;
  }

  private operand(): KappaFormula {
    const { tokens } = this;
    const { type, text, place } = tokens.peek();
    const inner = () => this.nested(() => this.operand());
    if (type === "id" && this.inGuard) return { kind: "guard", name: tokens.next().text, place };
    if (type === "id" || type === "label") return { kind: "variable", name: tokens.name("", type).text, place };
    if (type === "number") return { kind: "number", value: Number(tokens.next().text), place };
    if (tokens.take("INF", "inf")) return { kind: "number", value: Infinity, place };
    if (tokens.take("[pi]")) return { kind: "number", value: Math.PI, place };
    if (tokens.take("[true]", "[false]")) return { kind: "bool", value: text === "[true]", place };
    if (tokens.take("-")) return this.apply("-", [inner()], place);
    if (tokens.take("(")) {
      const formula = this.nested(() => this.formula());
      tokens.expect(")");
      return formula;
    }
    if (tokens.take("|")) {
      const formula: KappaFormula = atAgent(tokens)
        ? { kind: "count", mixture: parseMixture(tokens), place }
        : { kind: "token", name: tokens.name("a pattern or a token", "id").text, place };
      if (formula.kind === "count") this.counted.push(formula.mixture);
      tokens.expect("|");
      return formula;
    }
    const name = type === "primitive" ? text.slice(1, -1) : "";
    if (!READINGS.includes(name) && !FUNCTIONS.includes(name)) tokens.fail("a formula");
    tokens.next();
    if (READINGS.includes(name)) return { kind: "reading", name, place };
    return this.apply(name as KappaFunction, name === "min" || name === "max" ? [inner(), inner()] : [inner()], place);
  }
}
