// What each SBML id becomes: a param if nothing changes it, a let if an assignment rule defines it, and otherwise a var.
// A species' name stands for its amount. Only what is read gets declared.

import { quoted } from "../../formats/data.ts";
import type { Declaration, Expr } from "../../model/syntax.ts";
import { call, chain, declare, define, int, named, negate, number, real, ref, sum, TIME, times } from "../build.ts";
import type { Namespace } from "../names.ts";
import { children, type Element, tagOf, title } from "../xml.ts";
import { listed, type Participant, type SbmlDocument } from "./document.ts";
import { SbmlFunctions } from "./functions.ts";
import { csymbolOf, idOf, type MathScope, type MathSort, translate } from "./mathml.ts";

/** Whether a formula is read as the run goes, or once for the state at time 0. */
type Moment = "live" | "initial";

const VALUE_ATTRIBUTES = new Map([
  ["species", "initialAmount"],
  ["compartment", "size"],
  ["speciesReference", "stoichiometry"],
]);

/** An element's name in words, unless it only repeats the id. */
function labelOf({ attributes: { id = "", name = "" } }: Element): string | undefined {
  const letters = (text: string) => text.replace(/[\s_-]+/g, "").toLowerCase();
  return letters(name) && letters(name) !== letters(id) ? name.trim() : undefined;
}

export const captionOf = (element: Element, id: string): string =>
  labelOf(element) ? `${id} (${labelOf(element)})` : id;

export class SbmlSymbols {
  /** The var that stands for the time in conditions, once one needs it. */
  clock?: string;
  private readonly functions: SbmlFunctions;
  private readonly names: Map<Element, string>;
  /** The names made from a symbol's own, such as `X_0`, by that name and their suffix. */
  private readonly derived = new Map<string, string>();
  private readonly wanted = new Map<string, { symbol: Element; make: (name: string) => Declaration }>();
  /** The elements that a condition reads, directly or through lets. */
  private readonly clocked = new Set<Element>();

  constructor(
    private readonly document: SbmlDocument,
    private readonly globals: Namespace,
  ) {
    this.functions = new SbmlFunctions(document, globals);
    const names = globals.freshAll([...document.symbols.keys()]);
    this.names = new Map([...document.symbols.values()].map((symbol, i) => [symbol, names[i]]));
    for (const reaction of document.reactions.keys()) {
      for (const [id, local] of this.locals(reaction))
        this.names.set(local, globals.fresh(`${reaction.attributes.id}_${id}`));
    }
  }

  /** The name that holds a symbol's value, a species' amount or a reaction's rate. */
  nameOf(symbol: Element, moment: Moment = "live"): string {
    const { document } = this;
    const id = this.idOf(symbol);
    const changes = document.varies(id) || document.assignmentRules.has(id) || tagOf(symbol) === "reaction";
    const when = changes ? moment : "live";
    return this.want(symbol, when === "live" ? "" : "_0", (name) => this.declaration(name, symbol, when));
  }

  /**
   * The var that rate rules and events change. It is the amount, but for a concentration that has a rate rule in a
   * compartment that changes: the rule alone does not say how that amount moves.
   */
  holder(symbol: Element): string {
    if (!this.heldAsConcentration(symbol)) return this.nameOf(symbol);
    const start = () => this.scaled("/", symbol, ref(this.nameOf(symbol, "initial")), "initial");
    return this.want(symbol, "_concentration", (name) => declare("var", name, start()));
  }

  /** The rate of change of a symbol's holder, by its rate rule. */
  holderRate(symbol: Element): Expr {
    const rate = this.translate(this.document.formula(this.document.rateRules.get(this.idOf(symbol)) as Element));
    return this.heldAsConcentration(symbol) ? rate : this.scaled("*", symbol, rate, "live");
  }

  /** What to store in holders so that formulas read these values. A change of volume leaves all amounts as they are. */
  stored(values: ReadonlyMap<string, Expr>): Map<string, Expr> {
    const { document } = this;
    const stored = new Map(values);
    for (const [id, value] of values) {
      const symbol = document.symbol(id);
      if (!this.heldAsConcentration(symbol)) stored.set(id, this.scaled("*", symbol, value, "live"));
    }
    for (const id of document.rateRules.keys()) {
      const symbol = document.symbol(id);
      if (!this.heldAsConcentration(symbol)) continue;
      const compartment = document.divisor(symbol) as string;
      const { ids } = document.reach(children(document.assignmentRules.get(compartment), "math"));
      if ([...values.keys()].some((one) => ids.has(one))) {
        const message = `${title(symbol)} has a rate rule, and an event changes its compartment through an assignment rule`;
        document.file.refuse(
          symbol,
          `${message}, which has no translation`,
          "let the event set the compartment itself",
        );
      }
      const size = values.get(compartment);
      if (size)
        stored.set(id, chain("/", this.scaled("*", symbol, values.get(id) ?? this.value(symbol), "live"), size));
    }
    return stored;
  }

  /** A symbol as formulas read it. */
  value(symbol: Element, moment: Moment = "live"): Expr {
    if (moment === "live" && this.heldAsConcentration(symbol)) return ref(this.holder(symbol));
    return this.scaled("/", symbol, ref(this.nameOf(symbol, moment)), moment);
  }

  translate(formula: Element, sort?: MathSort): Expr {
    return translate(this.document.file, formula, this.scope("live"), sort);
  }

  initially(formula: Element, sort?: MathSort): Expr {
    return translate(this.document.file, formula, this.scope("initial"), sort);
  }

  /** For a place that may not read `time`. The formula and the lets behind it read the clock instead. */
  withClock(formula: Element, sort?: MathSort, special?: MathScope["special"]): Expr {
    for (const element of this.document.reach([formula]).elements) if (csymbolOf(element)) this.clocked.add(element);
    return translate(this.document.file, formula, { ...this.scope("live"), special }, sort);
  }

  law(reaction: Element, moment: Moment = "live"): Expr {
    return translate(this.document.file, this.document.law(reaction), this.scope(moment, this.locals(reaction)));
  }

  /** The law with the functions that it calls written out, so that its form can be seen. */
  plainLaw(reaction: Element): Expr {
    const { functions, document } = this;
    const scope = this.scope("live", this.locals(reaction));
    const outermost = {
      ...scope,
      apply: (ci: Element, args: Expr[]) => functions.applied(functions.named(ci), args, scope),
    };
    return translate(document.file, document.law(reaction), outermost);
  }

  /** How much of a species one unit of a reaction makes, from its places in that reaction. It is a number if it can be. */
  change(id: string, participants: readonly Participant[], moment: Moment = "live"): Expr {
    const terms = participants.map(({ sign, reference }) => ({ sign, amount: this.stoichiometry(reference, moment) }));
    const net = terms.reduce(
      (n, { sign, amount }) => n + sign * (amount.kind === "number" ? amount.value : Number.NaN),
      0,
    );
    const change = Number.isNaN(net)
      ? sum(terms.map(({ sign, amount }) => (sign < 0 ? negate(amount) : amount)))
      : number(net);
    const factor = net !== 0 && this.document.conversionFactor(this.document.symbol(id));
    return factor ? times(change, this.value(factor, moment)) : change;
  }

  /** Declares all that has been read, in file order, and names what has not. */
  finish(): {
    declared: { symbol: Element; declaration: Declaration }[];
    labels: Map<string, string>;
    unread: string[];
  } {
    const declared = [];
    // Declaring one may add others.
    for (const [name, { symbol, make }] of this.wanted) {
      const place = this.document.file.placeOf(symbol);
      declared.push({ symbol, declaration: { ...make(name), place, name: { text: name, place } } });
    }
    const read = new Set(declared.map(({ symbol }) => symbol));
    const values = [...this.names].filter(([symbol]) => !["reaction", "speciesReference"].includes(tagOf(symbol)));
    return {
      declared: declared.sort((a, b) => a.symbol.start - b.symbol.start),
      labels: new Map(values.map(([symbol, name]) => [name, labelOf(symbol) ?? ""])),
      unread: values.filter(([symbol]) => !read.has(symbol)).map(([, name]) => name),
    };
  }

  private want(symbol: Element, suffix: string, make: (name: string) => Declaration): string {
    const own = this.names.get(symbol) as string;
    const key = `${own} ${suffix}`;
    const name = suffix ? (this.derived.get(key) ?? this.globals.fresh(this.idOf(symbol) + suffix)) : own;
    this.derived.set(key, name);
    this.wanted.set(name, { symbol, make });
    return name;
  }

  /** Empty for a local parameter, which has no id in the model. */
  private idOf(symbol: Element): string {
    const id = this.document.file.attribute(symbol, "id");
    return this.document.symbols.get(id) === symbol ? id : "";
  }

  private locals(reaction: Element): Map<string, Element> {
    const laws = children(reaction, "kineticLaw");
    return this.document.file.index(laws.flatMap((law) => listed(law, "Parameters", "LocalParameters")));
  }

  private heldAsConcentration(symbol: Element): boolean {
    const { document } = this;
    const divisor = document.rateRules.has(this.idOf(symbol)) ? document.divisor(symbol) : undefined;
    return divisor !== undefined && (document.varies(divisor) || document.assignmentRules.has(divisor));
  }

  private scaled(op: "*" | "/", symbol: Element, value: Expr, moment: Moment): Expr {
    const divisor = this.document.divisor(symbol);
    return divisor === undefined ? value : chain(op, value, ref(this.nameOf(this.document.symbol(divisor), moment)));
  }

  private stoichiometry(reference: Element, moment: Moment): Expr {
    const { document } = this;
    const { file, level } = document;
    const math = file.child(reference, "stoichiometryMath");
    if (math) return translate(file, document.formula(math), this.scope(moment));
    if (document.computes(reference.attributes.id)) return this.value(reference, moment);
    const text =
      reference.attributes.stoichiometry ?? (level === "2" ? "1" : file.attribute(reference, "stoichiometry"));
    return number(file.number(reference, text, `the stoichiometry of ${quoted(reference.attributes.species)}`));
  }

  private scope(moment: Moment, locals?: ReadonlyMap<string, Element>): MathScope {
    const { functions, document } = this;
    const find = (ci: Element) => {
      const symbol = locals?.get(idOf(ci)) ?? document.symbols.get(idOf(ci));
      if (symbol && tagOf(symbol) !== "functionDefinition") return symbol;
      return document.file.refuse(ci, `the model has no value ${quoted(idOf(ci))}`);
    };
    return {
      value: (ci) => this.value(find(ci), moment),
      apply: (ci, args) => (args.length > 0 ? call : ref)(this.nameOf(functions.named(ci)), ...args),
      result: (ci) => functions.result(functions.named(ci)),
      derivative: (ci) => this.derivative(find(ci), moment),
      time: (csymbol) => {
        if (moment === "initial") return int(0);
        if (!this.clocked.has(csymbol)) return TIME;
        this.clock ??= this.globals.fresh("clock");
        return ref(this.clock);
      },
    };
  }

  /** SBML's `rateOf`: the time derivative of a symbol as formulas read it. */
  private derivative(symbol: Element, moment: Moment): Expr {
    const { document } = this;
    const id = this.idOf(symbol);
    if (document.assignmentRules.has(id) || tagOf(symbol) === "reaction") {
      document.file.refuse(
        symbol,
        `the rate of change of ${title(symbol)}, which a formula defines, has no translation`,
      );
    }
    const rate = (): Expr => {
      const rule = document.rateRules.get(id);
      if (rule) return translate(document.file, document.formula(rule), this.scope(moment));
      const terms = [...(document.reacting.get(id) ?? [])].map((reaction) =>
        times(this.change(id, document.reactions.get(reaction)?.get(id) ?? [], moment), this.value(reaction, moment)),
      );
      const divisor = document.divisor(symbol);
      if (divisor !== undefined && (document.rateRules.has(divisor) || document.assignmentRules.has(divisor))) {
        terms.push(times(negate(this.value(symbol, moment)), this.derivative(document.symbol(divisor), moment)));
      }
      return this.scaled("/", symbol, sum(terms), moment);
    };
    if (!id) return int(0);
    return ref(this.want(symbol, moment === "live" ? "_rate" : "_rate_0", (name) => define(name, rate())));
  }

  private declaration(name: string, symbol: Element, moment: Moment): Declaration {
    const { document } = this;
    if (tagOf(symbol) === "functionDefinition") return this.functions.declaration(name, symbol, this.scope("live"));
    if (tagOf(symbol) === "reaction") return define(name, this.law(symbol, moment));
    const id = this.idOf(symbol);
    const assigned = (owner: Element, when: Moment) =>
      this.scaled("*", symbol, translate(document.file, document.formula(owner), this.scope(when)), when);
    const rule = document.assignmentRules.get(id);
    if (rule) return define(name, assigned(rule, moment));
    if (moment === "live" && document.varies(id)) {
      if (this.heldAsConcentration(symbol)) return define(name, this.scaled("*", symbol, this.value(symbol), moment));
      return declare("var", name, ref(this.nameOf(symbol, "initial")));
    }
    const assignment = document.initialAssignments.get(id);
    const value = assignment ? assigned(assignment, "initial") : this.stated(symbol);
    const declaration = declare("param", name, value);
    const isReal = !assignment || (value.kind === "number" && value.real);
    return isReal ? declaration : Object.assign(declaration, { type: named("real") });
  }

  private stated(symbol: Element): Expr {
    const { file } = this.document;
    const read = (attribute: string) =>
      real(file.number(symbol, file.attribute(symbol, attribute), `"${attribute}" of ${title(symbol)}`));
    if (symbol.attributes.initialConcentration === undefined)
      return read(VALUE_ATTRIBUTES.get(tagOf(symbol)) ?? "value");
    if (symbol.attributes.initialAmount) file.refuse(symbol, `${title(symbol)} has an amount and a concentration`);
    return chain("*", read("initialConcentration"), ref(this.nameOf(this.document.compartmentOf(symbol), "initial")));
  }
}
