// Lowered expressions as JavaScript. A bool is a boolean there, and every other value is a number.

import { seriesKey } from "../../model/curve.ts";
import { Fault } from "../../model/errors.ts";
import { contains, freeVariables, objectOf } from "../../model/expressions.ts";
import type { Distribution, Expr, Series } from "../../model/model.ts";
import { COMPARISONS, divide, exactInt, Missing, modulo } from "../../model/operators.ts";
import { argumentFault, FORMS, type Form } from "../../random/distributions.ts";
import type { Random } from "../../random/random.ts";
import { isDrawable } from "../plan/matching/search.ts";
import { type Memo, ownerTestedBy } from "../plan/matching/watchers.ts";
import type { Mode } from "../plan/planner.ts";
import { componentSize } from "./components.ts";
import { type Emitter, nameOf } from "./emitter.ts";
import { block, type Code, numeral } from "./js/code.ts";
import type { Projections } from "./matching/projections.ts";
import { eachMatch, type Reader, type Scope, tryDraws } from "./matching/search.ts";
import { totalOf } from "./storage/holders.ts";

type Of<K extends Expr["kind"]> = Extract<Expr, { kind: K }>;

function checkedDraw(form: Form, random: Random, a: number, b: number): number {
  const fault = argumentFault(form, a, b);
  if (fault) throw new Fault(fault);
  return form.draw(random, a, b);
}

function living(birth: number, part: number, name: string): number {
  if (birth === 0) throw new Fault(`${name} has been deleted`);
  return part;
}

function present(value: number): number {
  if (Number.isNaN(value)) throw new Missing("no value");
  return value;
}

export function memoCell(g: Emitter, memo: Memo): string {
  return g.unit.once(memo, () => g.unit.real());
}

export function curveOf({ unit }: Emitter, series: Series): string {
  const key = seriesKey(series);
  return unit.once(key, () => unit.bind("curve", `H.curves.get(${unit.constant(key)})`));
}

export interface Options {
  /** The variables whose parts a block may have deleted by now. */
  readonly mayBeGone?: ReadonlySet<number>;
  /** The place of each `delta` in the host's `deltas`. */
  readonly deltas?: ReadonlyMap<Expr, number>;
  /** Links that have names of their own in the function that is being written. */
  readonly projections?: Projections;
  /** In a search: the variables that stay the same throughout, and names for the fields that are read of them. */
  readonly outer?: { readonly ids: ReadonlySet<number>; readonly names: Map<string, string> };
}

export class Expressions implements Scope {
  readonly g: Emitter;
  readonly mode: Mode;
  private readonly options: Options;

  constructor(g: Emitter, mode: Mode, options: Options = {}) {
    this.g = g;
    this.mode = mode;
    this.options = options;
  }

  /** An expression of the model, lowered first. */
  stated(expr: Expr): string {
    return this.value(this.g.planner.lower(expr, this.mode));
  }

  statedNumber(expr: Expr): string {
    return this.number(this.g.planner.lower(expr, this.mode));
  }

  number(expr: Expr): string {
    if (expr.kind === "constant") return this.g.literal(expr.type, expr.value);
    return expr.type.kind === "bool" ? `(${this.value(expr)} ? 1 : 0)` : this.value(expr);
  }

  draw({ form, args }: Distribution): string {
    const values = args.map((arg) => this.value(arg));
    const fixed = args.flatMap((arg) => (arg.kind === "constant" ? [Number(arg.value)] : []));
    const isSound = fixed.length === args.length && !argumentFault(FORMS[form], fixed[0], fixed[1]);
    if (isSound) return `${this.g.unit.constant(FORMS[form].draw)}(R, ${values.join(", ")})`;
    return this.g.risky(checkedDraw, this.g.unit.constant(FORMS[form]), "R", ...values);
  }

  value(expr: Expr): string {
    const { g } = this;
    const stored = (number: string) => (expr.type.kind === "bool" ? `(${number} !== 0)` : number);
    switch (expr.kind) {
      case "constant":
        return typeof expr.value === "boolean" ? String(expr.value) : g.literal(expr.type, expr.value);
      case "variable": {
        const name = nameOf(expr);
        if (expr.type.kind !== "part" || !this.options.mayBeGone?.has(expr.id)) return name;
        return g.risky(living, `${g.births(objectOf(expr))}[${name}]`, name, g.unit.constant(expr.name));
      }
      case "var":
        return stored(this.global(expr.index));
      case "field": {
        const named = this.options.projections?.apply(expr);
        if (named?.kind === "variable") return nameOf(named);
        const read = g.read({ table: expr.object, field: expr.field }, this.value(expr.of));
        const { outer } = this.options;
        if (expr.of.kind !== "variable" || !outer?.ids.has(expr.of.id)) return stored(read);
        if (!outer.names.has(read)) outer.names.set(read, g.unit.fresh("outer"));
        return stored(outer.names.get(read) as string);
      }
      case "apply":
        return this.apply(expr);
      case "aggregate":
        return this.call("search", expr, (inner) => inner.aggregate(expr));
      case "bind":
        return this.call("bind", expr, (inner) => [
          `const ${nameOf(expr.variable)} = ${inner.value(expr.value)};`,
          `return ${inner.value(expr.body)};`,
        ]);
      case "time":
        return g.now;
      case "elapsed":
        return g.elapsed;
      case "random":
        return "R.uniform()";
      case "draw":
        return this.draw(expr.distribution);
      case "series":
        return `${curveOf(g, expr.series)}.at(${this.value(expr.of)})`;
      case "delta":
        return g.risky(present, `H.deltas[${this.options.deltas?.get(expr)}]`);
      case "component_size":
        return componentSize(g, expr, this.value(expr.of), this.mode === "observed");
      case "function": {
        const args = expr.args.map((arg) => this.number(arg));
        g.risks++;
        return stored(
          `H.call(${g.unit.constant(expr)}, [${args.join(", ")}], ${expr.bound ? this.value(expr.bound) : "Infinity"})`,
        );
      }
    }
  }

  global(index: number): string {
    const { g } = this;
    const plan = g.layout.globals[index];
    switch (plan.kind) {
      case "var":
        return `V[${index}]`;
      case "size":
        return `${g.table(plan.table)}.size`;
      case "total":
        return totalOf(g, plan.view);
      case "memo": {
        // NaN stands for a fault, which only a reader may raise.
        const cell = memoCell(g, plan.memo);
        g.risks++;
        return `(${cell} === ${cell} ? ${cell} : memo${plan.memo.id}())`;
      }
    }
  }

  private call(prefix: string, expr: Expr, body: (inner: Expressions) => Code): string {
    const { unit } = this.g;
    const ids = [...freeVariables(expr)];
    const parameters = ids.map((id) => nameOf({ id }));
    // The JavaScript engine would read them again for each match.
    const steady = expr.kind === "aggregate" ? ids.filter((id) => !this.options.mayBeGone?.has(id)) : [];
    const outer = { ids: new Set(steady), names: new Map<string, string>() };
    this.g.risks++;
    const code = body(new Expressions(this.g, this.mode, { ...this.options, projections: undefined, outer }));
    const reads = [...outer.names].map(([read, name]) => `const ${name} = ${read};`);
    return `${unit.define(unit.fresh(prefix), parameters, reads, code)}(${parameters.join(", ")})`;
  }

  private apply(expr: Of<"apply">): string {
    const { op, type, args } = expr;
    const { g } = this;
    const owner = ownerTestedBy(g.layout, expr);
    if (owner) return `(${g.owned({ table: owner.object, field: owner.field }, this.value(owner.of))} !== 0)`;
    // A count that is compared with a constant can stop once it is past it.
    const bound = COMPARISONS.includes(op) ? args.find((arg) => arg.kind === "constant")?.value : undefined;
    const enough = typeof bound === "number" ? Math.floor(bound) + 1 : undefined;
    const [a, b, c] = args.map((arg) =>
      arg.kind === "aggregate" && arg.op === "count"
        ? this.call("search", arg, (inner) => inner.count(arg, enough))
        : this.value(arg),
    );
    const exact = (code: string) => (type.kind === "int" ? g.risky(exactInt, code) : `(${code})`);
    switch (op) {
      case "if":
        return `(${a} ? ${b} : ${c})`;
      case "or":
        return `(${a} || ${b})`;
      case "and":
        return `(${a} && ${b})`;
      case "not":
        return `!${a}`;
      case "==":
      case "!=":
        return `(${a} ${op}= ${b})`;
      case "<":
      case "<=":
      case ">":
      case ">=":
        return `(${a} ${op} ${b})`;
      case "+":
      case "-":
      case "*":
        return exact(`${a} ${op} ${b}`);
      case "/":
        return args.some((arg) => arg.kind === "constant" && arg.value !== 0) ? `(${a} / ${b})` : g.risky(divide, a, b);
      case "%":
        return g.risky(modulo, a, b);
      case "^":
        return `Math.pow(${a}, ${b})`;
      case "negate":
        return type.kind === "int" ? `(0 - ${a})` : `(- ${a})`;
      case "min":
      case "max":
        return `Math.${op}(${a}, ${b})`;
      case "floor":
      case "ceil":
      case "round":
        return exact(`Math.${op}(${a})`);
      default:
        return `Math.${op}(${a})`;
    }
  }

  private count({ pattern }: Of<"aggregate">, enough?: number): Code {
    const search = this.g.planner.searchOf(pattern);
    const last = search.steps.at(-1);
    const stop = enough !== undefined && search.after.length === 0 && `if (n >= ${numeral(enough)}) return n;`;
    const isCheap = (condition: Expr) =>
      !contains(condition, ({ kind }) => kind === "aggregate" || kind === "component_size");
    if (!last || search.after.length > 0 || !last.conditions.every(isCheap)) {
      return ["let n = 0;", eachMatch(this, search, ["n++;", stop]), "return n;"];
    }
    // Adding the last tests up is quicker than branching on each, when their outcomes are a toss-up.
    const steps = [...search.steps.slice(0, -1), { ...last, conditions: [] }];
    const add = (value: Reader) => [
      `n += ${last.conditions.map((condition) => `+${value(condition)}`).join(" & ") || "1"};`,
      stop,
    ];
    return ["let n = 0;", eachMatch(this, { ...search, steps }, add), "return n;"];
  }

  private aggregate(expr: Of<"aggregate">): Code {
    const { op, type, pattern, term } = expr;
    const { g } = this;
    const search = g.planner.searchOf(pattern);
    const each = (body: (value: string) => Code) => eachMatch(this, search, (read) => body(term ? read(term) : ""));
    const missing = () => `if (n === 0) throw new ${g.unit.constant(Missing)}("the ${op} of no matches has no value");`;
    switch (op) {
      case "exists":
        return [each(() => "return true;"), "return false;"];
      case "count":
        return this.count(expr);
      case "sum":
        return [
          "let sum = 0;",
          each((value) => `sum += ${value};`),
          `return ${type.kind === "int" ? g.risky(exactInt, "sum") : "sum"};`,
        ];
      case "mean":
        return ["let sum = 0, n = 0;", each((value) => [`sum += ${value};`, "n++;"]), missing(), "return sum / n;"];
      case "min":
      case "max": {
        const start = `let best = ${op === "min" ? "" : "-"}Infinity, n = 0;`;
        return [start, each((value) => [`best = Math.${op}(best, ${value});`, "n++;"]), missing(), "return best;"];
      }
      case "pick":
        return [
          isDrawable(g.layout, search) && tryDraws(this, search, (read) => `return ${read(term as Expr)};`),
          "let chosen = 0, n = 0;",
          each((value) => `if (R.uniform() * ++n < 1) chosen = ${value};`),
          block("if (n === 0)", g.fault("pick has no match to choose from")),
          "return chosen;",
        ];
    }
  }
}

/** Statements that set `name` to `value`, or to NaN where that fails. */
export function attempt(g: Emitter, name: string, value: () => string): Code {
  const before = g.risks;
  const statement = `${name} = ${value()};`;
  if (g.risks === before) return statement;
  g.risks = before;
  return [block("try", statement), block("catch", `${name} = NaN;`)];
}
