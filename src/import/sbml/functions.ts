// SBML function definitions, as lets or written out in place.
import { quoted } from "../../formats/data.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Declaration, Expr } from "../../model/syntax.ts";
import { define, ref } from "../build.ts";
import type { Namespace } from "../names.ts";
import { children, type Element, tagOf, title } from "../xml.ts";
import type { SbmlDocument } from "./document.ts";
import { idOf, type MathScope, type MathSort, sortOf, translate } from "./mathml.ts";

export class SbmlFunctions {
  private readonly arguments = new Map<string, string>();
  /** A function has no sort while its body is looked at. */
  private readonly sorts = new Map<Element, MathSort | undefined>();
  private depth = 0;

  constructor(
    private readonly document: SbmlDocument,
    private readonly globals: Namespace,
  ) {}

  named(ci: Element): Element {
    const symbol = this.document.symbols.get(idOf(ci));
    if (symbol && tagOf(symbol) === "functionDefinition") return symbol;
    return this.document.file.refuse(ci, `the model has no function ${quoted(idOf(ci))}`);
  }

  result(definition: Element): MathSort {
    if (!this.sorts.has(definition)) {
      this.sorts.set(definition, undefined);
      const { body } = this.lambda(definition);
      this.sorts.set(
        definition,
        this.within(definition, () => sortOf(body, (ci) => this.result(this.named(ci)))),
      );
    }
    return this.sorts.get(definition) ?? this.document.file.refuse(definition, `${title(definition)} calls itself`);
  }

  declaration(name: string, definition: Element, scope: MathScope): Declaration {
    // A parameter of a let may not have a global's name, but two lets may share one.
    const parameters = this.lambda(definition).parameters.map((id) => {
      const known = this.arguments.get(id) ?? this.globals.fresh(id);
      this.arguments.set(id, known);
      return known;
    });
    return define(name, this.applied(definition, parameters.map(ref), scope), parameters);
  }

  /** The body, with these values for its parameters. */
  applied(definition: Element, args: readonly Expr[], scope: MathScope): Expr {
    const { file } = this.document;
    const { parameters, body } = this.lambda(definition);
    if (args.length !== parameters.length) {
      file.refuse(definition, `${title(definition)} takes ${parameters.length} arguments, but is given ${args.length}`);
    }
    const value = (ci: Element) =>
      args[parameters.indexOf(idOf(ci))] ??
      file.refuse(ci, `${quoted(idOf(ci))} is not an argument of ${title(definition)}`);
    const derivative = (ci: Element) => file.refuse(ci, `"rateOf" in ${title(definition)} has no translation`);
    return this.within(definition, () =>
      translate(file, body, { ...scope, value, derivative }, this.result(definition)),
    );
  }

  private within<T>(definition: Element, work: () => T): T {
    if (++this.depth > LIMITS.nesting)
      this.document.file.refuse(definition, `functions may call each other ${LIMITS.nesting} deep`);
    const result = work();
    this.depth--;
    return result;
  }

  private lambda(definition: Element): { parameters: string[]; body: Element } {
    const lambda = this.document.formula(definition);
    const parameters = children(lambda, "bvar").map(idOf);
    const body = children(lambda).at(parameters.length);
    // COPASI writes what SBML lacks, such as a derivative, as such a function, with its meaning in an annotation.
    if (body && tagOf(body) === "notanumber") {
      this.document.file.refuse(definition, `${title(definition)} is only NaN, which has no translation`);
    }
    if (tagOf(lambda) === "lambda" && body) return { parameters, body };
    return this.document.file.refuse(lambda, `${title(definition)} needs a <lambda> with a body`);
  }
}
