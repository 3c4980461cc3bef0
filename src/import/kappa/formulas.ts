// Kappa's formulas as expressions. A variable is declared only if something reads it: as a param if it is constant,
// as a var if it starts so and is updated, and otherwise as a let, which takes the time as an argument if it reads it.
import { printExpression } from "../../frontend/language/print-expression.ts";
import type { Assignment, BinaryOperator, Declaration, Expr, Name } from "../../model/syntax.ts";
import {
  assign,
  bool,
  call,
  chain,
  choice,
  declare,
  define,
  flow,
  int,
  named,
  negate,
  not,
  number,
  place,
  real,
  ref,
  type Section,
  set,
  TIME,
} from "../build.ts";
import type { Encoding } from "../site-graphs/encoding.ts";
import { embeddings } from "../site-graphs/patterns.ts";
import { graphOf } from "./mixtures.ts";
import { refuseRepeats, refuseUnknown, type Signature } from "./signature.ts";
import { type KappaFile, type KappaFormula, refuse } from "./syntax.ts";
import { isNamed, isTime, type KappaVariables } from "./variables.ts";

export interface FormulaContext {
  /** What `[T]` is. A `condition` of a rule or of a `when` block cannot read the time. Default: `time`. */
  readonly time?: Expr | "condition";
  /** Given within a rule: the value of each counter that it names. */
  readonly counters?: ReadonlyMap<string, () => Expr>;
}

const UNREADABLE: Readonly<Record<string, string>> = {
  "E-": "KaSim's count of null events",
  Tsim: "the processor time",
  Tmax: "a limit on KaSim's command line",
  Emax: "a limit on KaSim's command line",
};

const realVar = (name: string, value: Expr): Declaration => ({
  kind: "var",
  name: named(name),
  type: named("real"),
  value,
  place,
});

export class FormulaTranslator {
  readonly variables: KappaVariables;
  /** The var that counts the rules' firings, once something has read it. */
  eventCount?: string;
  private readonly signature: Signature;
  private readonly encoding: Encoding;
  private readonly names: ReadonlyMap<string, string>;
  private readonly tokens: ReadonlyMap<string, string>;
  private readonly guards: ReadonlyMap<string, boolean>;
  private readonly read = new Set<string>();
  private readonly helpers: Section[] = [];

  constructor(
    variables: KappaVariables,
    { tokens, guards }: Pick<KappaFile, "tokens" | "guards">,
    signature: Signature,
    encoding: Encoding,
  ) {
    this.variables = variables;
    this.signature = signature;
    this.encoding = encoding;
    refuseRepeats(tokens, "the token");
    refuseRepeats(
      guards.map(({ name }) => name),
      "the guard",
    );
    this.guards = new Map(guards.map(({ name, value }) => [name.text, value]));
    const allot = (all: readonly string[]) =>
      new Map(encoding.names.globals.freshAll(all.map(asWord)).map((name, k) => [all[k], name]));
    this.names = allot([...variables.all.keys()]);
    this.tokens = allot(tokens.map(({ text }) => text));
  }

  private helper(wanted: string, section: (name: string) => Section, key = wanted): string {
    return this.encoding.name(wanted, `helper ${key}`, (name) => this.helpers.push(section(name)));
  }

  private function(
    wanted: string,
    parameters: readonly string[],
    body: (...args: Expr[]) => Expr,
    comment?: string,
  ): string {
    return this.helper(wanted, (name) => {
      const names = parameters.map((parameter) => this.encoding.name(parameter));
      return { ...(comment && { comment }), declarations: [define(name, body(...names.map(ref)), names)] };
    });
  }

  infinity = () =>
    ref(this.helper("infinity", (name) => ({ declarations: [declare("param", name, chain("/", int(1), int(0)))] })));

  events(): Expr {
    this.eventCount = this.helper("events", (name) => ({ declarations: [declare("var", name, int(0))] }));
    return ref(this.eventCount);
  }

  justAfter(time: Expr): Expr {
    const comment = "As in KaSim, the row at an intervention's time shows the state before it.";
    const later = (t: Expr) => call("max", chain("*", t, real(1 + 1e-12)), real(1e-30));
    return call(this.function("just_after", ["t"], later, comment), time);
  }

  private time({ time = TIME }: FormulaContext): Expr {
    if (time !== "condition") return time;
    const clock = this.helper("clock", (name) => ({
      comment: "The time, for conditions.",
      declarations: [declare("var", name, real(0)), flow(this.encoding.names.rules.fresh("clock"), [[name, int(1)]])],
    }));
    return ref(clock);
  }

  /** The constant that the formula compares the time with, and whether it holds after that and not before. */
  timeTest(formula: KappaFormula, counters?: FormulaContext["counters"]): { bound: Expr; after: boolean } | undefined {
    if (formula.kind !== "apply" || (formula.op !== "<" && formula.op !== ">")) return undefined;
    const side = formula.args.findIndex(isTime);
    if (side < 0 || !this.variables.facts(formula.args[1 - side], counters).constant) return undefined;
    return { bound: this.expression(formula.args[1 - side]), after: (formula.op === ">") === (side === 0) };
  }

  /** A var that turns true after a fixed time, which is cheaper than a clock that flows. */
  private past(bound: Expr): Expr {
    const text = printExpression(bound);
    const declarations = (name: string): Declaration[] => [
      declare("var", name, bool(false)),
      { kind: "at", value: this.justAfter(bound), body: set([assign(name, "=", bool(true))]), place },
    ];
    return ref(this.helper(asWord(`past ${text}`), (name) => ({ declarations: declarations(name) }), `past ${text}`));
  }

  private guard({ name, place }: KappaFormula & { readonly name: string }): Expr {
    const value =
      this.guards.get(name) ?? refuse(place, `the guard "${name}" has no value`, `add "%guard_param: ${name} [true]"`);
    return ref(
      this.helper(name, (param) => ({ declarations: [declare("param", param, bool(value))] }), `guard ${name}`),
    );
  }

  token(name: Name): string {
    if (!this.tokens.has(name.text) && this.names.has(name.text))
      refuse(name.place, `"${name.text}" is a variable, and not a token`, `read it as '${name.text}'`);
    return this.tokens.get(name.text) ?? refuseUnknown(name, "there is no token", this.tokens.keys());
  }

  private variable(name: string): string {
    this.read.add(name);
    return this.names.get(name) as string;
  }

  /** The vars that say whether a formula has been replaced by a value, and by which. */
  private override = (name: string) =>
    ["updated", "value"].map((word) => this.encoding.name(`${name}_${word}`, `${word} ${name}`));

  update({ text, place }: Name, value: Expr): Assignment[] {
    const formula = this.variables.get({ kind: "variable", name: text, place }).value;
    const name = this.variable(text);
    if (this.variables.facts(formula).constant) return [assign(name, "=", value)];
    const [updated, stored] = this.override(name);
    return [assign(stored, "=", value), assign(updated, "=", bool(true))];
  }

  expression(formula: KappaFormula, context: FormulaContext = {}): Expr {
    const counter = isNamed(formula) && context.counters?.get(formula.name);
    if (counter) return counter();
    switch (formula.kind) {
      case "number":
        if (formula.value === Infinity) return this.infinity();
        return formula.value === Math.PI ? ref("pi") : number(formula.value);
      case "bool":
        return bool(formula.value);
      case "guard":
        return this.guard(formula);
      case "token":
        return ref(this.token({ text: formula.name, place: formula.place }));
      case "count":
        return embeddings(this.encoding, graphOf(this.signature, formula.mixture), context.counters !== undefined);
      case "reading":
        if (formula.name === "T") return this.time(context);
        if (formula.name === "E") return this.events();
        return refuse(formula.place, `[${formula.name}] has no translation: it is ${UNREADABLE[formula.name]}`);
      case "variable": {
        const { readsTime } = this.variables.facts(formula);
        const name = this.variable(formula.name);
        return readsTime ? call(name, this.time(context)) : ref(name);
      }
      case "apply":
        return { ...this.application(formula, context), place: formula.place };
    }
  }

  private application(formula: KappaFormula & { kind: "apply" }, context: FormulaContext): Expr {
    const { op } = formula;
    const facts = () => formula.args.map((arg) => this.variables.facts(arg, context.counters));
    if (context.time === "condition") {
      const test = this.timeTest(formula, context.counters);
      if (test) return test.after ? this.past(test.bound) : not(this.past(test.bound));
      if ((op === "==" || op === "!=") && formula.args.some(isTime)) {
        refuse(
          formula.place,
          "the time can be tested for equality only on an alarm",
          'write "alarm 10 do" or "[T] > 10 do"',
        );
      }
    }
    const args = formula.args.map((arg) => this.expression(arg, context));
    const [a, b, c] = args;
    const truncate = (x: Expr) => choice(chain("<", x, int(0)), call("ceil", x), call("floor", x));
    switch (op) {
      case "if":
        return choice(a, b, c);
      case "not":
        return not(a);
      case "tan":
        return chain("/", call("sin", a), call("cos", a));
      case "int":
        return call(facts()[0].nonNegative ? "floor" : this.function("truncate", ["x"], truncate), a);
      case "%": {
        if (facts().every(({ nonNegative }) => nonNegative)) return chain("%", a, b);
        // Kappa's remainder has the sign of the dividend.
        const remainder = (x: Expr, y: Expr) =>
          chain("*", choice(chain("<", x, int(0)), int(-1), int(1)), chain("%", call("abs", x), call("abs", y)));
        return call(this.function("remainder", ["x", "y"], remainder), a, b);
      }
      case "min":
      case "max":
      case "exp":
      case "log":
      case "sqrt":
      case "sin":
      case "cos":
        return call(op, ...args);
      default:
        return b ? chain(op as BinaryOperator, a, b) : negate(a);
    }
  }

  /** The columns' values. A variable that only its own column reads is written out there. */
  columns(values: readonly KappaFormula[]): Expr[] {
    const own = values.map((value) => (value.kind === "variable" ? this.variables.get(value).value : value));
    const written = own.map((value) => this.expression(value));
    // A set visits what is added to it meanwhile.
    for (const name of this.read) this.declarations(name);
    return values.map((value, k) =>
      value.kind === "variable" && this.read.has(value.name) ? this.expression(value) : written[k],
    );
  }

  private declarations(variable: string): Declaration[] {
    const { value, name: written } = this.variables.get({ kind: "variable", name: variable, place });
    const name = this.variable(variable);
    const { constant, readsTime } = this.variables.facts(value);
    const parameters = readsTime ? [this.encoding.name("t")] : [];
    const formula = this.expression(value, readsTime ? { time: ref(parameters[0]) } : {});
    const placed = (declaration: Declaration) => ({ ...declaration, place: written.place });
    if (!this.variables.isUpdated(variable))
      return [placed(constant ? declare("param", name, formula) : define(name, formula, parameters))];
    if (constant) return [placed(realVar(name, formula))];
    const [updated, stored] = this.override(name);
    const either = define(name, choice(ref(updated), ref(stored), formula), parameters);
    return [declare("var", updated, bool(false)), realVar(stored, int(0)), placed(either)];
  }

  /** Call this last. `shown` are the variables that have a column. */
  finish(shown: ReadonlySet<string>) {
    const all = [...this.variables.all];
    const declared = all.filter(([name]) => this.read.has(name)).flatMap(([name]) => this.declarations(name));
    const [params, lets, vars] = ["param", "let", "var"].map((kind) => declared.filter((each) => each.kind === kind));
    const unused = all.map(([name]) => name).filter((name) => !this.read.has(name) && !shown.has(name));
    return {
      globals: [
        { declarations: [...params, ...vars] },
        { comment: "Tokens.", declarations: [...this.tokens.values()].map((name) => realVar(name, int(0))) },
        ...this.helpers,
      ],
      lets,
      unused,
      labels: new Map(all.flatMap(([name, { remark }]) => (remark ? [[this.names.get(name) as string, remark]] : []))),
    };
  }
}

/** A label with `_` for each run of marks, and none at its ends. */
export const asWord = (label: string) =>
  label
    .normalize()
    .match(/[\p{L}\p{M}\p{Nd}_]+/gu)
    ?.join("_") ?? "unnamed";
