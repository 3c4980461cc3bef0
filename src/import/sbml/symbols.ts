// What each SBML id becomes: a param if nothing changes it, a let if a rule defines it, and otherwise a var.
// A species always becomes its amount. Only what is read gets declared.

import { quoted } from "../../formats/data.ts";
import type { Declaration, Expr } from "../../model/syntax.ts";
import { call, chain, declare, define, int, named, real, ref, TIME } from "../build.ts";
import type { Namespace } from "../names.ts";
import { children, type Element, tagOf, title } from "../xml.ts";
import { listed, type SbmlDocument } from "./document.ts";
import { idOf, type MathScope, translate } from "./mathml.ts";

/** Whether a formula is read as the run goes, or once for the state at time 0. */
type Moment = "live" | "initial";

const VALUE_ATTRIBUTES = new Map([
  ["species", "initialAmount"],
  ["compartment", "size"],
  ["speciesReference", "stoichiometry"],
]);

export class SbmlSymbols {
  private readonly document: SbmlDocument;
  private readonly globals: Namespace;
  private readonly names: Record<Moment, Map<Element, string>>;
  private readonly arguments = new Map<string, string>();
  private readonly wanted = new Map<string, { symbol: Element; moment: Moment }>();

  constructor(document: SbmlDocument, globals: Namespace) {
    this.document = document;
    this.globals = globals;
    const names = globals.freshAll([...document.symbols.keys()]);
    const live = new Map([...document.symbols.values()].map((symbol, i) => [symbol, names[i]]));
    for (const reaction of listed(document.model, "Reactions")) {
      for (const [id, local] of this.locals(reaction))
        live.set(local, globals.fresh(`${reaction.attributes.id}_${id}`));
    }
    this.names = { live, initial: new Map() };
  }

  /** The name that holds a symbol's value, or a species' amount. */
  nameOf(symbol: Element, moment: Moment = "live"): string {
    const { rules } = this.document;
    const id = this.idOf(symbol);
    const changes = id !== undefined && (this.document.varies(id) || rules.has(id) || tagOf(symbol) === "reaction");
    const when = changes ? moment : "live";
    const name = this.names[when].get(symbol) ?? this.globals.fresh(`${id}_0`);
    this.names[when].set(symbol, name);
    this.wanted.set(name, { symbol, moment: when });
    return name;
  }

  symbol(id: string): Element {
    return this.document.symbols.get(id) as Element;
  }

  /** What to store in a symbol so that formulas read `value`. */
  stored(symbol: Element, value: Expr, moment: Moment = "live"): Expr {
    return this.scaled("*", symbol, value, moment);
  }

  translate(formula: Element, special?: MathScope["special"]): Expr {
    return translate(this.document.file, formula, { ...this.scope("live"), special });
  }

  rateOf(reaction: Element, moment: Moment = "live"): Expr {
    const { document } = this;
    const law = document.formula(document.file.needChild(reaction, "kineticLaw"));
    return translate(document.file, law, this.scope(moment, this.locals(reaction)));
  }

  /** Declares all that has been read, in file order, and names what has not. */
  finish(): { declarations: Declaration[]; unread: string[] } {
    const made: { start: number; declaration: Declaration }[] = [];
    // Declaring one may add others.
    for (const [name, { symbol, moment }] of this.wanted) {
      const place = this.document.file.placeOf(symbol);
      const declaration = { ...this.declaration(name, symbol, moment), place, name: { text: name, place } };
      made.push({ start: symbol.start, declaration });
    }
    const read = new Set([...this.wanted.values()].map(({ symbol }) => symbol));
    const unread = [...this.names.live].filter(
      ([symbol]) => !read.has(symbol) && !["reaction", "speciesReference"].includes(tagOf(symbol)),
    );
    return {
      declarations: made.sort((a, b) => a.start - b.start).map(({ declaration }) => declaration),
      unread: unread.map(([, name]) => name),
    };
  }

  /** A local parameter has no id in the model. */
  private idOf(symbol: Element): string | undefined {
    const id = this.document.file.attribute(symbol, "id");
    return this.document.symbols.get(id) === symbol ? id : undefined;
  }

  private locals(reaction: Element): Map<string, Element> {
    const laws = children(reaction, "kineticLaw");
    return this.document.file.index(laws.flatMap((law) => listed(law, "Parameters", "LocalParameters")));
  }

  private scaled(op: "*" | "/", symbol: Element, value: Expr, moment: Moment): Expr {
    const divisor = this.document.divisor(symbol);
    return divisor === undefined ? value : chain(op, value, ref(this.nameOf(this.symbol(divisor), moment)));
  }

  private scope(moment: Moment, locals?: ReadonlyMap<string, Element>): MathScope {
    const { file, symbols } = this.document;
    const find = (ci: Element, callable: boolean) => {
      const symbol = locals?.get(idOf(ci)) ?? symbols.get(idOf(ci));
      if (symbol && (tagOf(symbol) === "functionDefinition") === callable) return symbol;
      return file.refuse(ci, `the model has no ${callable ? "function" : "value"} ${quoted(idOf(ci))}`);
    };
    return {
      value: (ci) => this.scaled("/", find(ci, false), ref(this.nameOf(find(ci, false), moment)), moment),
      apply: (ci, args) => (args.length > 0 ? call : ref)(this.nameOf(find(ci, true)), ...args),
      time: () => (moment === "live" ? TIME : int(0)),
    };
  }

  private declaration(name: string, symbol: Element, moment: Moment): Declaration {
    const { document } = this;
    if (tagOf(symbol) === "functionDefinition") return this.lambda(name, symbol);
    if (tagOf(symbol) === "reaction") return define(name, this.rateOf(symbol, moment));
    const id = this.idOf(symbol) ?? "";
    const assigned = (owner: Element, when: Moment) =>
      this.stored(symbol, translate(document.file, document.formula(owner), this.scope(when)), when);
    const rule = document.rules.get(id);
    if (rule) return define(name, assigned(rule, moment));
    if (moment === "live" && document.varies(id)) return declare("var", name, ref(this.nameOf(symbol, "initial")));
    const assignment = document.initialAssignments.get(id);
    const value = assignment ? assigned(assignment, "initial") : this.stated(symbol);
    const declaration = declare("param", name, value);
    return value.kind === "number" && value.real ? declaration : Object.assign(declaration, { type: named("real") });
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

  private lambda(name: string, definition: Element): Declaration {
    const { file } = this.document;
    const lambda = this.document.formula(definition);
    const parameters = children(lambda, "bvar").map(idOf);
    const body = children(lambda).at(parameters.length);
    if (tagOf(lambda) !== "lambda" || !body)
      return file.refuse(lambda, `${title(definition)} needs a <lambda> with a body`);
    // A parameter of a let may not have a global's name, but two lets may share one.
    const local = (id: string) => {
      const known = this.arguments.get(id) ?? this.globals.fresh(id);
      this.arguments.set(id, known);
      return known;
    };
    const value = translate(file, body, {
      ...this.scope("live"),
      value: (ci) =>
        parameters.includes(idOf(ci))
          ? ref(local(idOf(ci)))
          : file.refuse(ci, `${quoted(idOf(ci))} is not an argument of ${title(definition)}`),
    });
    return define(name, value, parameters.map(local));
  }
}
