// What is known of a formula before the run: what it reads, through any variables, and what values it can take.
import { groupBy } from "../../model/group-by.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Name } from "../../model/syntax.ts";
import { refuseRepeats, refuseUnknown } from "./signature.ts";
import { type KappaEffect, type KappaFormula, type KappaVariable, refuse } from "./syntax.ts";

export interface FormulaFacts {
  /** It has one value for the whole run. */
  readonly constant: boolean;
  readonly readsTime: boolean;
  readonly whole: boolean;
  readonly nonNegative: boolean;
  readonly depth: number;
}

const COUNTED: FormulaFacts = { constant: false, readsTime: false, whole: true, nonNegative: true, depth: 0 };
const UNKNOWN: FormulaFacts = { ...COUNTED, whole: false, nonNegative: false };

export const isTime = (formula: KappaFormula) => formula.kind === "reading" && formula.name === "T";

/** A rate may read a counter's variable as `x` or as `|x|`. */
export const isNamed = (formula: KappaFormula): formula is KappaFormula & { readonly name: string } =>
  formula.kind === "variable" || formula.kind === "token";

/** The formula and all within it. */
export const partsOf = (formula: KappaFormula): KappaFormula[] =>
  formula.kind === "apply" ? [formula, ...formula.args.flatMap(partsOf)] : [formula];

export class KappaVariables {
  readonly all: ReadonlyMap<string, KappaVariable>;
  private readonly updates: ReadonlyMap<string, readonly { readonly value: KappaFormula }[]>;
  private readonly tokens: ReadonlySet<string>;
  private readonly known = new Map<string, FormulaFacts>();
  private readonly open = new Set<string>();

  constructor(variables: readonly KappaVariable[], effects: readonly KappaEffect[], tokens: readonly Name[]) {
    this.tokens = new Set(tokens.map(({ text }) => text));
    refuseRepeats(
      variables.map(({ name }) => name),
      "the variable",
    );
    this.all = new Map(variables.map((variable) => [variable.name.text, variable]));
    this.updates = groupBy(
      effects.filter((effect) => effect.kind === "update"),
      ({ name }) => name.text,
    );
    for (const { name } of variables) this.facts({ kind: "variable", name: name.text, place: name.place });
  }

  get({ name, place }: KappaFormula & { readonly name: string }): KappaVariable {
    if (!this.all.has(name) && this.tokens.has(name))
      refuse(
        place,
        `"${name}" is a token, and not a variable`,
        `read it as |${name}|, and set it with "${name} <- value"`,
      );
    return this.all.get(name) ?? refuseUnknown({ text: name, place }, "there is no variable", this.all.keys());
  }

  isUpdated = (name: string) => this.updates.has(name);

  /** `counters` are the names that stand for counters here, and not for variables. */
  facts(formula: KappaFormula, counters?: ReadonlyMap<string, unknown>): FormulaFacts {
    switch (formula.kind) {
      case "number":
        return { ...COUNTED, constant: true, whole: Number.isSafeInteger(formula.value) };
      case "bool":
      case "guard":
        return { ...UNKNOWN, constant: true };
      case "token":
        return UNKNOWN;
      case "count":
        return COUNTED;
      case "reading":
        return isTime(formula) ? { ...COUNTED, readsTime: true, whole: false } : COUNTED;
      case "variable":
        return counters?.has(formula.name) ? UNKNOWN : (this.known.get(formula.name) ?? this.learn(formula));
      case "apply": {
        const { op } = formula;
        const args = formula.args.map((arg) => this.facts(arg, counters));
        const values = op === "if" ? args.slice(1) : args;
        const depth = 1 + Math.max(...args.map(({ depth }) => depth));
        if (depth > LIMITS.depth)
          refuse(
            formula.place,
            `with its variables written out, this formula is more than ${LIMITS.depth} operators deep`,
          );
        return {
          constant: args.every(({ constant }) => constant),
          readsTime: args.some(({ readsTime }) => readsTime),
          whole:
            op === "int" || (["+", "-", "*", "min", "max", "if"].includes(op) && values.every(({ whole }) => whole)),
          nonNegative:
            op === "exp" ||
            (!["-", "log", "sin", "cos", "tan"].includes(op) && values.every(({ nonNegative }) => nonNegative)),
          depth,
        };
      }
    }
  }

  private learn(formula: KappaFormula & { readonly name: string }): FormulaFacts {
    const { name, place } = formula;
    if (this.open.has(name)) refuse(place, `the variable "${name}" is defined by itself`);
    if (this.open.add(name).size > LIMITS.nesting)
      refuse(place, `more than ${LIMITS.nesting} variables wait for later ones`, "define each before its use");
    const own = this.facts(this.get(formula).value);
    this.open.delete(name);
    const facts = { ...(this.isUpdated(name) ? { ...UNKNOWN, readsTime: own.readsTime } : own), depth: own.depth + 1 };
    this.known.set(name, facts);
    return facts;
  }

  /** Whether `INF` is written in it, in a variable that it reads, or in an update of one. */
  mayBeInfinite(formula: KappaFormula): boolean {
    const reached = new Set([formula]);
    for (const part of reached) {
      if (part.kind === "number" && part.value === Infinity) return true;
      if (part.kind === "apply") for (const arg of part.args) reached.add(arg);
      const variable = part.kind === "variable" && this.all.get(part.name);
      if (variable) for (const { value } of [variable, ...(this.updates.get(part.name) ?? [])]) reached.add(value);
    }
    return false;
  }

  /** The number that the formula is, or that it names for the whole run. */
  literal(formula: KappaFormula): number | undefined {
    if (formula.kind === "variable" && !this.isUpdated(formula.name)) return this.literal(this.get(formula).value);
    return formula.kind === "number" ? formula.value : undefined;
  }
}
